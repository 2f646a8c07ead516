//! A file's declarations, and what a name that is no variable means in it.

use std::sync::{Arc, OnceLock};

use oddsmith_syntax::ast::{self, Declared, Expr, ExprKind, Ident, Name};
use oddsmith_syntax::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::builtin::{self, Signature};
use crate::value::{Type, TypeInfo, Value};

/// The scenario's own file. Rule sets follow.
pub const MAIN: usize = 0;

/// One declaration of one module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Global {
    pub module: usize,
    pub index: usize,
}

#[derive(Debug, Default)]
pub struct Module {
    pub file: ast::File,
    /// What goes before its params' names, such as `gieden.`.
    pub prefix: String,
    /// The rule set that each `use` brought in, by the position of its declaration.
    pub uses: Vec<(usize, usize)>,
    /// By declaration, for enums and record types.
    pub types: Vec<Option<Type>>,
    /// By declaration.
    pub settled: Vec<Settled>,
    values: FxHashMap<Name, usize>,
    functions: FxHashMap<Name, usize>,
    enum_values: FxHashMap<Name, Vec<Value>>,
}

/// What is worked out once for every choice of params.
#[derive(Debug, Default)]
pub struct Settled {
    /// If it rests on no param. For a param, this is its value while it is not set.
    pub value: OnceLock<Value>,
    /// A param's range, if that rests on no param.
    pub range: OnceLock<Value>,
}

pub enum Meaning {
    /// A const, param, table or enum.
    Global(Global),
    EnumValue(Value),
    RuleSet(usize),
}

#[derive(Clone, Copy)]
pub enum Callee<'a> {
    Function(Global, &'a ast::Function),
    Constructor(Global, &'a Type),
    Builtin(&'static Signature),
}

pub fn declared_twice(name: &Ident, first: Span) -> Diagnostic {
    let (first, second) = (first.min(name.span), first.max(name.span));
    Diagnostic::new(second, format!("`{}` is declared twice", name.name))
        .related(first, "it is first declared here")
        .help("pick another name; to change a `var`, leave out the word before its name")
}

impl Module {
    pub fn new(id: usize, file: ast::File, errors: &mut Vec<Diagnostic>) -> Self {
        let mut module = Module::default();
        for (index, ast::Declaration { name, kind, .. }) in file.declarations.iter().enumerate() {
            let callable = matches!(kind, Declared::Function(_) | Declared::Type(_));
            let names = if callable { &mut module.functions } else { &mut module.values };
            if let Some(first) = names.insert(name.name.clone(), index) {
                errors.push(declared_twice(name, file.declarations[first].name.span));
            }
            let members: Option<Vec<&Ident>> = match kind {
                Declared::Enum(values) => Some(values.iter().collect()),
                Declared::Type(fields) => Some(fields.iter().map(|(field, _)| field).collect()),
                _ => None,
            };
            let made = members.map(|members| make_type(Global { module: id, index }, name, &members, errors));
            if let (Declared::Enum(_), Some(made)) = (kind, &made) {
                for (position, member) in made.members.iter().enumerate() {
                    module.enum_values.entry(member.clone()).or_default().push(made.value(position));
                }
            }
            module.types.push(made);
            module.settled.push(Settled::default());
        }
        Module { file, ..module }
    }

    pub fn declaration_named(&self, name: &str) -> Option<&ast::Declaration> {
        self.values.get(name).map(|&index| &self.file.declarations[index])
    }
}

fn make_type(id: Global, name: &Ident, members: &[&Ident], errors: &mut Vec<Diagnostic>) -> Type {
    let mut seen = FxHashMap::default();
    for member in members {
        errors.extend(seen.insert(&member.name, member.span).map(|first| declared_twice(member, first)));
    }
    let members = members.iter().map(|member| member.name.clone()).collect();
    Type(Arc::new(TypeInfo { id, name: name.name.clone(), members }))
}

/// The scenario and its rule sets.
#[derive(Debug, Default)]
pub struct Modules(pub Vec<Module>);

impl Modules {
    pub fn declaration(&self, global: Global) -> &ast::Declaration {
        &self.0[global.module].file.declarations[global.index]
    }

    pub fn is_param(&self, global: Global) -> bool {
        matches!(self.declaration(global).kind, Declared::Param { .. })
    }

    pub fn settled(&self, global: Global) -> &Settled {
        &self.0[global.module].settled[global.index]
    }

    /// `module` and every rule set that it reaches, nearest first.
    fn reached(&self, module: usize) -> Vec<usize> {
        let mut reached = vec![module];
        let mut next = 0;
        while let Some(&user) = reached.get(next) {
            for &(_, used) in &self.0[user].uses {
                if !reached.contains(&used) {
                    reached.push(used);
                }
            }
            next += 1;
        }
        reached
    }

    pub fn meaning(&self, module: usize, name: &str, span: Span) -> Result<Option<Meaning>, Diagnostic> {
        let home = &self.0[module];
        if let Some(&index) = home.values.get(name) {
            let used = home.uses.iter().find(|&&(declaration, _)| declaration == index);
            return Ok(Some(
                used.map_or(Meaning::Global(Global { module, index }), |&(_, used)| Meaning::RuleSet(used)),
            ));
        }
        let found: Vec<&Value> = match home.enum_values.get(name) {
            Some(own) => own.iter().collect(),
            None => self
                .reached(module)
                .into_iter()
                .filter_map(|used| self.0[used].enum_values.get(name))
                .flatten()
                .collect(),
        };
        let spelt = |value: &Value| match value {
            Value::Enum(of, _) => format!("{}{}.{name}", self.0[of.id.module].prefix, of.name),
            _ => String::new(),
        };
        match found[..] {
            [] => Ok(None),
            [only] => Ok(Some(Meaning::EnumValue(only.clone()))),
            [first, second, ..] => Err(Diagnostic::new(span, format!("more than one enum has a value `{name}`"))
                .help(format!("write {} or {}", spelt(first), spelt(second)))),
        }
    }

    /// What a name, or a name inside a rule set or an enum, means. `None` if `expr` is anything else.
    pub fn path(&self, module: usize, expr: &Expr) -> Result<Option<Meaning>, Diagnostic> {
        let (owner, member) = match &expr.kind {
            ExprKind::Name(name) => return self.meaning(module, name, expr.span),
            ExprKind::Field(owner, member) => (owner, member),
            _ => return Ok(None),
        };
        let missing = |owner: &str| Diagnostic::new(member.span, format!("{owner} has no `{}`", member.name));
        match self.path(module, owner)? {
            Some(Meaning::RuleSet(used)) => self.meaning(used, &member.name, member.span)?.map(Some).ok_or_else(|| {
                missing("this rule set").suggest(
                    &member.name,
                    self.value_names(used),
                    "`oddsmith rules NAME` prints a built-in one",
                )
            }),
            Some(Meaning::Global(global)) => match &self.0[global.module].types[global.index] {
                Some(of) => match of.position(&member.name) {
                    Some(position) => Ok(Some(Meaning::EnumValue(of.value(position)))),
                    None => Err(missing(&of.name).suggest(&member.name, of.members.iter().map(|name| &**name), "")),
                },
                None => Ok(None),
            },
            _ => Ok(None),
        }
    }

    pub fn value_names(&self, module: usize) -> impl Iterator<Item = &str> {
        let enum_values = self.reached(module).into_iter().flat_map(|used| self.0[used].enum_values.keys());
        self.0[module].values.keys().chain(enum_values).map(|name| &**name)
    }

    pub fn callee(&self, module: usize, within: Option<&Ident>, name: &Ident) -> Result<Callee<'_>, Diagnostic> {
        let home = match within {
            None => module,
            Some(owner) => match self.meaning(module, &owner.name, owner.span)? {
                Some(Meaning::RuleSet(used)) => used,
                _ => {
                    let fix = format!(
                        "a rule set needs `use {0}` first; a value goes in the brackets, as {1}({0})",
                        owner.name, name.name
                    );
                    return Err(Diagnostic::new(owner.span, format!("`{}` is not a rule set", owner.name)).help(fix));
                }
            },
        };
        let declared = self.0[home].functions.get(&name.name).map(|&index| Global { module: home, index });
        let found = declared.and_then(|global| match &self.declaration(global).kind {
            Declared::Function(function) => Some(Callee::Function(global, function)),
            _ => self.0[home].types[global.index].as_ref().map(|of| Callee::Constructor(global, of)),
        });
        let builtin = || builtin::find(&name.name).filter(|_| within.is_none()).map(Callee::Builtin);
        found.or_else(builtin).ok_or_else(|| self.unknown_function(home, name))
    }

    fn unknown_function(&self, module: usize, name: &Ident) -> Diagnostic {
        let error = Diagnostic::new(name.span, format!("there is no function called `{}`", name.name));
        if let Some(owner) = self.owner(module, |used| used.functions.contains_key(&name.name)) {
            return error.help(format!("did you mean `{owner}.{}`?", name.name));
        }
        if ["prob", "mean", "sd", "median", "percentile"].contains(&&*name.name) {
            return error
                .help("it is a figure over many trials, so it belongs in a study: stat average = mean(damage)");
        }
        let own = self.0[module].functions.keys().map(|name| &**name);
        let known = own.chain(builtin::SIGNATURES.iter().map(|signature| signature.name));
        error.suggest(&name.name, known, &format!("define it with fn {}(...) {{ ... }}", name.name))
    }

    /// The error for a name that means nothing, where `variables` are in sight.
    pub fn unknown_name<'a>(
        &'a self,
        module: usize,
        name: &str,
        span: Span,
        variables: impl Iterator<Item = &'a str>,
    ) -> Diagnostic {
        let error = Diagnostic::new(span, format!("nothing here is called `{name}`"));
        let dice = name.rsplit_once('d').filter(|(_, sides)| sides.parse::<u32>().is_ok());
        if let Some(owner) = self.owner(module, |used| used.values.contains_key(name)) {
            error.help(format!("did you mean `{owner}.{name}`?"))
        } else if self.0[module].functions.contains_key(name) {
            error.help(format!("to call it, write {name}(...)"))
        } else if let Some((count, sides)) = dice {
            error.help(format!("for that many dice, write ({count})d{sides}"))
        } else {
            let fix = format!("declare it first, as in var {name} = 0; a label needs quotes, as in \"{name}\"");
            error.suggest(name, variables.chain(self.value_names(module)), &fix)
        }
    }

    /// The name under which `module` uses a rule set that `has` something.
    fn owner(&self, module: usize, has: impl Fn(&Module) -> bool) -> Option<&str> {
        let &(index, _) = self.0[module].uses.iter().find(|&&(_, used)| has(&self.0[used]))?;
        Some(&self.declaration(Global { module, index }).name.name)
    }
}

impl Callee<'_> {
    /// The argument that goes to each of the callee's params. With `...`, all of them in order.
    pub fn arrange<'e>(&self, name: &Ident, args: &'e [ast::Arg]) -> Result<Vec<Option<&'e Expr>>, Diagnostic> {
        let params: Vec<(&str, bool)> = match self {
            Callee::Function(_, function) => {
                function.params.iter().map(|(it, default)| (&*it.name, default.is_none())).collect()
            }
            Callee::Constructor(_, of) => of.members.iter().map(|field| (&**field, false)).collect(),
            Callee::Builtin(it) => it.params.iter().enumerate().map(|(at, &param)| (param, at < it.required)).collect(),
        };
        let names = || params.iter().map(|&(param, _)| param);
        let usage = || format!("it goes like this: {}({})", name.name, names().collect::<Vec<_>>().join(", "));
        let open_ended = names().next_back() == Some("...");
        let mut given = vec![None; if open_ended { args.len().max(params.len() - 1) } else { params.len() }];
        for (position, arg) in args.iter().enumerate() {
            let at = match &arg.name {
                None => position,
                Some(named) => names().position(|param| param == &*named.name).ok_or_else(|| {
                    Diagnostic::new(named.span, format!("`{}` takes no `{}`", name.name, named.name)).suggest(
                        &named.name,
                        names(),
                        &usage(),
                    )
                })?,
            };
            let fault = match given.get_mut(at).map(|place| place.replace(&arg.value)) {
                Some(None) => continue,
                Some(Some(_)) => format!("`{}` is given this argument twice", name.name),
                None => format!("this is one argument more than `{}` takes", name.name),
            };
            return Err(Diagnostic::new(arg.value.span, fault).help(usage()));
        }
        match params.iter().zip(&given).find(|((_, required), given)| *required && given.is_none()) {
            Some(((param, _), _)) => {
                Err(Diagnostic::new(name.span, format!("`{}` needs a `{param}`", name.name)).help(usage()))
            }
            None => Ok(given),
        }
    }
}
