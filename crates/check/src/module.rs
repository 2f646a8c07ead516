//! The scenario's files and their declarations, and what a name that is no variable means in each.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use oddsmith_syntax::ast::{self, Declared, Expr, ExprKind, Ident, Name};
use oddsmith_syntax::{Diagnostic, FileId, Span};
use rustc_hash::FxHashMap;

use crate::builtin::{self, Signature};
use crate::foreign;
use crate::table::Table;
use crate::{Builtin, Constant, GlobalId, Type};

/// The scenario's own file. Rule sets follow.
pub const MAIN: usize = 0;

#[derive(Debug, Default)]
pub struct Module {
    pub file: ast::File,
    pub source: FileId,
    pub is_built_in: bool,
    /// Where a rule set was read again only to give it other defaults: the reading that the other files share.
    pub reading_of: Option<usize>,
    /// What goes before its params' names, such as `gieden.`.
    pub prefix: String,
    /// The rule set that each `use` brought in.
    pub uses: Vec<(GlobalId, usize)>,
    first: u32,
    values: FxHashMap<Name, GlobalId>,
    functions: FxHashMap<Name, GlobalId>,
    enum_values: FxHashMap<Name, Vec<Constant>>,
}

#[derive(Debug, Default)]
pub struct Modules {
    modules: Vec<Module>,
    /// By declaration: its module, and its type if it is an enum, a type or a table.
    globals: Vec<(usize, Option<Type>)>,
    tables: BTreeMap<GlobalId, Table>,
}

pub enum Meaning {
    /// A const, param, table or enum.
    Global(GlobalId),
    EnumValue(Constant),
    RuleSet(usize),
}

#[derive(Clone, Copy)]
pub enum Callee<'a> {
    Function(GlobalId, &'a ast::Function),
    Constructor(&'a Type),
    Builtin(Builtin, &'static Signature),
}

pub fn declared_twice(name: &Ident, first: Span) -> Diagnostic {
    let (first, second) = (first.min(name.span), first.max(name.span));
    Diagnostic::new(second, format!("`{}` is declared twice", name.name))
        .related(first, "it is first declared here")
        .help("pick another name; to change a `var`, leave out the word before its name")
}

fn make_type(id: GlobalId, name: &Ident, members: &[&Ident], errors: &mut Vec<Diagnostic>) -> Type {
    let mut seen = FxHashMap::default();
    for member in members {
        errors.extend(seen.insert(&member.name, member.span).map(|first| declared_twice(member, first)));
    }
    Type::new(id, &name.name, members.iter().map(|member| member.name.clone()).collect())
}

impl Index<usize> for Modules {
    type Output = Module;
    fn index(&self, module: usize) -> &Module {
        &self.modules[module]
    }
}

impl IndexMut<usize> for Modules {
    fn index_mut(&mut self, module: usize) -> &mut Module {
        &mut self.modules[module]
    }
}

impl Modules {
    pub fn add(&mut self, source: FileId, file: ast::File, errors: &mut Vec<Diagnostic>) {
        let mut module = Module { source, first: self.globals.len() as u32, ..Module::default() };
        for ast::Declaration { name, kind, .. } in &file.declarations {
            let id = GlobalId(self.globals.len() as u32);
            let callable = matches!(kind, Declared::Function(_) | Declared::Type(_));
            let names = if callable { &mut module.functions } else { &mut module.values };
            if let Some(first) = names.insert(name.name.clone(), id) {
                errors.push(declared_twice(name, file.declarations[(first.0 - module.first) as usize].name.span));
            }
            let members: Option<Vec<&Ident>> = match kind {
                Declared::Enum(values) => Some(values.iter().collect()),
                Declared::Type(fields) => Some(fields.iter().map(|(field, _)| field).collect()),
                _ => None,
            };
            let made = members.map(|members| make_type(id, name, &members, errors));
            if let (Declared::Enum(_), Some(made)) = (kind, &made) {
                for (member, value) in made.members.iter().zip(made.values()) {
                    module.enum_values.entry(member.clone()).or_default().push(value);
                }
            }
            self.globals.push((self.modules.len(), made));
        }
        self.modules.push(Module { file, ..module });
    }

    pub fn add_table(&mut self, table: Table) {
        self.globals[table.of.id.0 as usize].1 = Some(table.of.clone());
        self.tables.insert(table.of.id, table);
    }

    pub fn table(&self, global: GlobalId) -> Option<&Table> {
        self.tables.get(&global)
    }

    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.tables.values()
    }

    pub fn enums(&self) -> impl Iterator<Item = &Type> {
        self.ids()
            .filter(|&id| matches!(self.declaration(id).kind, Declared::Enum(_)))
            .filter_map(|id| self.type_of(id))
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Module> {
        self.modules.iter()
    }

    pub fn ids(&self) -> impl Iterator<Item = GlobalId> + use<> {
        (0..self.globals.len() as u32).map(GlobalId)
    }

    /// That of the declaration at `index` in `module`.
    pub fn id(&self, module: usize, index: usize) -> GlobalId {
        GlobalId(self[module].first + index as u32)
    }

    pub fn file(&self, module: usize) -> &ast::File {
        &self[module].file
    }

    pub fn home(&self, global: GlobalId) -> usize {
        self.globals[global.0 as usize].0
    }

    pub fn declaration(&self, global: GlobalId) -> &ast::Declaration {
        let home = &self[self.home(global)];
        &home.file.declarations[(global.0 - home.first) as usize]
    }

    pub fn type_of(&self, global: GlobalId) -> Option<&Type> {
        self.globals[global.0 as usize].1.as_ref()
    }

    pub fn is_param(&self, global: GlobalId) -> bool {
        matches!(self.declaration(global).kind, Declared::Param { .. })
    }

    pub fn is_function(&self, global: GlobalId) -> bool {
        matches!(self.declaration(global).kind, Declared::Function(_))
    }

    pub fn function(&self, global: GlobalId) -> &ast::Function {
        let Declared::Function(function) = &self.declaration(global).kind else { unreachable!("it is a function") };
        function
    }

    /// The same declaration in the reading of its rule set that files share.
    pub fn shared(&self, global: GlobalId) -> GlobalId {
        let home = &self[self.home(global)];
        home.reading_of.map_or(global, |shared| self.id(shared, (global.0 - home.first) as usize))
    }

    /// The function that a name, or a name inside a rule set, stands for.
    pub fn function_at(&self, module: usize, name: &Expr) -> Option<GlobalId> {
        let found = match &name.kind {
            ExprKind::Field(owner, member) if let Ok(Some(Meaning::RuleSet(used))) = self.path(module, owner) => {
                self.function_named(used, &member.name)
            }
            _ => self.function_named(module, name.as_name()?),
        };
        found.filter(|&global| self.is_function(global))
    }

    pub fn value_named(&self, module: usize, name: &str) -> Option<GlobalId> {
        self[module].values.get(name).copied()
    }

    pub fn function_named(&self, module: usize, name: &str) -> Option<GlobalId> {
        self[module].functions.get(name).copied()
    }

    /// Whether `name` may have been declared in text that could not be read, or a rule set that could not be found.
    pub fn may_be_lost(&self, name: &str) -> bool {
        let is_lost = |id| matches!(self.declaration(id).kind, Declared::Use { .. }) && self.used_by(id).is_none();
        self.iter().any(|module| module.file.skipped.iter().any(|skipped| **skipped == *name))
            || self.ids().any(is_lost)
    }

    /// The rule set that a `use` brought in.
    pub fn used_by(&self, declaration: GlobalId) -> Option<usize> {
        self[self.home(declaration)].uses.iter().find(|&&(user, _)| user == declaration).map(|&(_, used)| used)
    }

    /// `module` and every rule set that it reaches, nearest first.
    pub fn reached(&self, module: usize) -> Vec<usize> {
        let mut reached = vec![module];
        let mut next = 0;
        while let Some(&user) = reached.get(next) {
            for &(_, used) in &self[user].uses {
                if !reached.contains(&used) {
                    reached.push(used);
                }
            }
            next += 1;
        }
        reached
    }

    pub fn meaning(&self, module: usize, name: &str, span: Span) -> Result<Option<Meaning>, Diagnostic> {
        if let Some(global) = self.value_named(module, name) {
            return Ok(Some(self.used_by(global).map_or(Meaning::Global(global), Meaning::RuleSet)));
        }
        let of = |module: usize| self[module].enum_values.get(name);
        let found: Vec<&Constant> = match of(module) {
            Some(own) => own.iter().collect(),
            None => self.reached(module).into_iter().filter_map(of).flatten().collect(),
        };
        let spelt = |value: &Constant| match value {
            Constant::Enum(of, _) => format!("{}{}.{name}", self[self.home(of.id)].prefix, of.name),
            _ => String::new(),
        };
        match found[..] {
            [] => Ok(None),
            [only] => Ok(Some(Meaning::EnumValue(only.clone()))),
            [first, second, ..] => Err(Diagnostic::new(span, format!("more than one enum has a value `{name}`"))
                .help(format!("write {} or {}", spelt(first), spelt(second)))
                .replace(span, found.iter().map(|value| spelt(value)))),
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
                let fix = "`oddsmith rules NAME` prints a built-in one";
                missing("this rule set").suggest(&member.name, self.value_names(used), fix)
            }),
            Some(Meaning::Global(global)) => match (&self.declaration(global).kind, self.type_of(global)) {
                (Declared::Enum(_), Some(of)) => match of.position(&member.name) {
                    Some(position) => Ok(Some(Meaning::EnumValue(Constant::Enum(of.clone(), position)))),
                    None => Err(missing(&of.name).suggest(&member.name, of.members.iter().map(|name| &**name), "")),
                },
                _ => Ok(None),
            },
            _ => Ok(None),
        }
    }

    fn value_names(&self, module: usize) -> impl Iterator<Item = &str> {
        let enum_values = self.reached(module).into_iter().flat_map(|used| self[used].enum_values.keys());
        self[module].values.keys().chain(enum_values).map(|name| &**name)
    }

    pub fn callee(&self, module: usize, within: Option<&Ident>, name: &Ident) -> Result<Callee<'_>, Diagnostic> {
        let home = match within.map(|owner| Ok((owner, self.meaning(module, &owner.name, owner.span)?))).transpose()? {
            None => module,
            Some((_, Some(Meaning::RuleSet(used)))) => used,
            Some((Ident { name: owner, span }, _)) => {
                let usual = || {
                    let name = &name.name;
                    format!("a rule set needs `use {owner}` first; a value goes in the brackets, as {name}({owner})")
                };
                let fix = foreign::function(&name.name).map_or_else(usual, String::from);
                return Err(Diagnostic::new(*span, format!("`{owner}` is not a rule set")).help(fix));
            }
        };
        let found = self.function_named(home, &name.name).and_then(|global| match &self.declaration(global).kind {
            Declared::Function(function) => Some(Callee::Function(global, function)),
            _ => self.type_of(global).map(Callee::Constructor),
        });
        let builtin =
            || builtin::find(&name.name).filter(|_| within.is_none()).map(|(it, takes)| Callee::Builtin(*it, takes));
        found.or_else(builtin).ok_or_else(|| self.unknown_function(home, name))
    }

    fn unknown_function(&self, module: usize, name: &Ident) -> Diagnostic {
        let error = Diagnostic::new(name.span, format!("there is no function called `{}`", name.name));
        if let Some(owner) = self.owner(module, |used| used.functions.contains_key(&name.name)) {
            return error.did_you_mean(&name.name, &format!("{owner}.{}", name.name));
        }
        if let Some(fix) = foreign::function(&name.name) {
            return error.help(fix);
        }
        let own = self[module].functions.keys().map(|name| &**name);
        let known = own.chain(builtin::BUILTINS.iter().map(|(_, signature)| signature.name));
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
            error.did_you_mean(name, &format!("{owner}.{name}"))
        } else if self[module].functions.contains_key(name) {
            error.help(format!("to call it, write {name}(...)"))
        } else if let Some(fix) = foreign::name(name) {
            error
                .help(fix)
                .replace(span, Some(name.to_lowercase()).filter(|it| ["true", "false", "never"].contains(&&**it)))
        } else if let Some((count, sides)) = dice {
            error
                .help(format!("for that many dice, write ({count})d{sides}"))
                .replace(span, [format!("({count})d{sides}")])
        } else {
            let fix = format!("declare it first, as in var {name} = 0; a label needs quotes, as in \"{name}\"");
            error.suggest(name, variables.chain(self.value_names(module)), &fix)
        }
    }

    /// The name under which `module` uses a rule set that `has` something.
    fn owner(&self, module: usize, has: impl Fn(&Module) -> bool) -> Option<&str> {
        let &(declaration, _) = self[module].uses.iter().find(|&&(_, used)| has(&self[used]))?;
        Some(&self.declaration(declaration).name.name)
    }
}

impl Callee<'_> {
    /// The position among the callee's params that each argument goes to. With `...`, they go in order.
    pub fn arrange(&self, name: &Ident, args: &[ast::Arg]) -> Result<Vec<usize>, Diagnostic> {
        let params: Vec<(&str, bool)> = match self {
            Callee::Function(_, function) => {
                function.params.iter().map(|(it, default)| (&*it.name, default.is_none())).collect()
            }
            Callee::Constructor(of) => of.members.iter().map(|field| (&**field, false)).collect(),
            Callee::Builtin(_, it) => {
                it.params.iter().enumerate().map(|(at, &param)| (param, at < it.required)).collect()
            }
        };
        let names = || params.iter().map(|&(param, _)| param);
        let usage = || format!("it goes like this: {}({})", name.name, names().collect::<Vec<_>>().join(", "));
        let open_ended = names().next_back() == Some("...");
        let mut given = vec![false; if open_ended { args.len().max(params.len() - 1) } else { params.len() }];
        let mut places = Vec::new();
        for (position, arg) in args.iter().enumerate() {
            let at = match &arg.name {
                None => position,
                Some(named) => names().position(|param| param == &*named.name).ok_or_else(|| {
                    let error = Diagnostic::new(named.span, format!("`{}` takes no `{}`", name.name, named.name));
                    error.suggest(&named.name, names(), &usage())
                })?,
            };
            places.push(at);
            let fault = match given.get_mut(at).map(|place| std::mem::replace(place, true)) {
                Some(false) => continue,
                Some(true) => format!("`{}` is given this argument twice", name.name),
                None => format!("this is one argument more than `{}` takes", name.name),
            };
            return Err(Diagnostic::new(arg.value.span, fault).help(usage()));
        }
        match params.iter().zip(&given).find(|((_, required), given)| *required && !**given) {
            Some(((param, _), _)) => {
                Err(Diagnostic::new(name.span, format!("`{}` needs a `{param}`", name.name)).help(usage()))
            }
            None => Ok(places),
        }
    }
}
