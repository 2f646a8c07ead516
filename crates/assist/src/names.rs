//! Finds each name in the file that is being typed, with what it stands for and its place.

use oddsmith_check::module::{MAIN, Meaning};
use oddsmith_check::{Constant, Draft, GlobalId, Kind, builtin};
use oddsmith_syntax::Span;
use oddsmith_syntax::ast::{
    Arg, Binding, Block, Claim, Clause, Declared, Expr, ExprKind, Ident, Phrase, Record, RuleSet, Setting, Stmt,
    StmtKind, StudyKind,
};

use crate::keywords::Stands;
use crate::symbol::{Opens, Place, Scope, Symbol};

pub struct Mention {
    pub span: Span,
    /// `None` for a name that means nothing yet, and for a label.
    pub symbol: Option<Symbol>,
    pub place: Place,
}

#[derive(Default)]
pub struct Names {
    /// In the order of the text.
    pub mentions: Vec<Mention>,
    /// Each with those that are in sight where it is declared.
    pub variables: Vec<(Symbol, Scope)>,
    /// A term comes before those inside its brackets.
    pub dice: Vec<Expr>,
}

impl Names {
    pub fn of(draft: &Draft) -> Self {
        let mut walk = Walk { draft, names: Self::default(), scope: None, in_study: false };
        walk.file();
        let mut names = walk.names;
        names.mentions.retain(|mention| !mention.span.range().is_empty());
        names.mentions.sort_by_key(|mention| mention.span);
        names.mentions.dedup_by_key(|mention| mention.span);
        names
    }

    /// The one that has the byte at `offset`.
    pub fn at(&self, offset: usize) -> Option<&Mention> {
        let next = self.mentions.partition_point(|mention| mention.span.end as usize <= offset);
        self.mentions.get(next).filter(|mention| mention.span.start as usize <= offset)
    }

    /// The innermost first.
    pub fn in_sight(&self, scope: Scope) -> impl Iterator<Item = &Symbol> {
        std::iter::successors(scope, |&at| self.variables[at].1).map(|at| &self.variables[at].0)
    }
}

struct Walk<'d> {
    draft: &'d Draft,
    names: Names,
    scope: Scope,
    in_study: bool,
}

impl Walk<'_> {
    fn file(&mut self) {
        let (modules, module) = (&self.draft.modules, self.draft.typed);
        let file = modules.file(module);
        file.trial.iter().for_each(|stmt| self.stmt(stmt, Stands::Top));
        let of_trial = self.scope;
        for id in (0..file.declarations.len()).map(|index| modules.id(module, index)) {
            self.scope = of_trial.filter(|_| modules.is_function(id));
            self.declaration(id);
        }
        self.scope = None;
        file.requirements.iter().for_each(|claim| self.claim(claim));
        file.tests.iter().for_each(|test| self.block(&test.body));
        if let Some(play) = &file.play {
            self.mention(play.metric.span, self.metric(&play.metric.name), Place::Metric(None));
        }
        self.in_study = true;
        file.studies.iter().for_each(|study| self.study(&study.kind));
    }

    fn mention(&mut self, span: Span, symbol: Option<Symbol>, place: Place) -> Option<Symbol> {
        self.names.mentions.push(Mention { span, symbol: symbol.clone(), place });
        symbol
    }

    fn declare(&mut self, word: Option<&'static str>, name: &Ident, place: Place) {
        let variable = Symbol::Variable(word, name.clone());
        self.names.variables.push((variable.clone(), self.scope));
        self.scope = Some(self.names.variables.len() - 1);
        self.mention(name.span, Some(variable), place);
    }

    fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = self.scope;
        walk(self);
        self.scope = outer;
    }

    fn declaration(&mut self, id: GlobalId) {
        let modules = &self.draft.modules;
        let (declaration, of) = (modules.declaration(id), modules.type_of(id));
        match &declaration.kind {
            Declared::Const(value) => self.value(value),
            Declared::Param { default, range } => [default].into_iter().chain(range).for_each(|it| self.value(it)),
            Declared::Table { .. } => {}
            Declared::Enum(values) => {
                for (name, value) in values.iter().zip(of.into_iter().flat_map(Symbol::values)) {
                    self.mention(name.span, Some(value), Place::New);
                }
            }
            Declared::Type(fields) => {
                for ((name, default), field) in fields.iter().zip(of.into_iter().flat_map(Symbol::fields)) {
                    self.mention(name.span, Some(field), Place::New);
                    self.value(default);
                }
            }
            Declared::Function(function) => {
                for (name, default) in &function.params {
                    default.iter().for_each(|default| self.value(default));
                    self.declare(None, name, Place::New);
                }
                self.block(&function.body);
            }
            Declared::Use { source, span, defaults } => {
                if let RuleSet::BuiltIn(_) = source {
                    self.mention(*span, Some(Symbol::Global(id)), Place::RuleSet);
                }
                modules.used_by(id).into_iter().for_each(|used| self.settings(used, defaults));
            }
        }
        self.mention(declaration.name.span, Some(Symbol::Global(id)), Place::New);
    }

    fn study(&mut self, study: &StudyKind) {
        match study {
            StudyKind::Conclude(words) => return self.phrase(words),
            StudyKind::Stat { name, .. } => drop(self.mention(name.span, self.stat(&name.name), Place::New)),
            StudyKind::Balance { over, .. } | StudyKind::Metagame { seats: over, .. } => self.settings(MAIN, over),
            _ => self.settings(MAIN, study.settings()),
        }
        study.exprs().into_iter().for_each(|expr| self.value(expr));
    }

    fn phrase(&mut self, words: &Phrase) {
        for phrase in words.all() {
            self.clauses(phrase.clauses());
            match phrase {
                Phrase::Value(value) => self.value(value),
                Phrase::If(arms, _) => arms.iter().for_each(|(test, _)| self.value(test)),
                _ => {}
            }
        }
        self.scope = None;
    }

    fn settings(&mut self, module: usize, settings: &[Setting]) {
        for Setting { param, value } in settings {
            self.setting(module, param);
            self.value(value);
        }
    }

    /// A param of `module`, a part of one, or a function.
    fn setting(&mut self, module: usize, name: &Expr) -> Option<Symbol> {
        match &name.kind {
            ExprKind::Name(word) => {
                let symbol = self.global(module, word).or_else(|| self.function(module, word));
                self.mention(name.span, symbol, Place::Setting(module, module != self.draft.typed))
            }
            ExprKind::Field(owner, member) => match self.setting(module, owner) {
                Some(Symbol::Global(id)) if let Some(used) = self.draft.modules.used_by(id) => {
                    let symbol = self.global(used, &member.name).or_else(|| self.function(used, &member.name));
                    self.mention(member.span, symbol, Place::Setting(used, true))
                }
                symbol => self.member(owner, symbol, member),
            },
            ExprKind::Index(owner, positions) => {
                self.setting(module, owner);
                positions.iter().for_each(|position| self.value(position));
                None
            }
            _ => None,
        }
    }

    fn block(&mut self, block: &Block) {
        self.scoped(|walk| block.stmts.iter().for_each(|stmt| walk.stmt(stmt, Stands::Inside)));
    }

    fn claim(&mut self, claim: &Claim) {
        self.value(&claim.test);
        claim.message.iter().flat_map(|parts| oddsmith_syntax::holes(parts)).for_each(|hole| self.value(hole));
    }

    fn stmt(&mut self, stmt: &Stmt, stands: Stands) {
        match &stmt.kind {
            StmtKind::Expr(expr) => return drop(self.expr(expr, Opens::Statement(stands))),
            StmtKind::AtOnce(both) => return both.iter().for_each(|stmt| self.stmt(stmt, Stands::Inside)),
            StmtKind::Record(record) => {
                let Record { name, .. } = &**record;
                self.mention(name.span, self.metric(&name.name), Place::Metric(self.scope));
            }
            _ => {}
        }
        stmt.exprs().into_iter().for_each(|expr| self.value(expr));
        match &stmt.kind {
            StmtKind::Bind(Binding::Const, name, _) => self.declare(Some("const"), name, Place::New),
            StmtKind::Bind(Binding::Let, name, _) => self.declare(Some("let"), name, Place::New),
            StmtKind::Bind(Binding::Var, name, _) => self.declare(Some("var"), name, Place::New),
            StmtKind::For(name, _, body) => self.scoped(|walk| {
                walk.declare(Some("for"), name, Place::New);
                walk.block(body);
            }),
            _ => stmt.body().into_iter().for_each(|body| self.block(body)),
        }
    }

    /// What they declare stays in sight.
    fn clauses(&mut self, clauses: &[Clause]) {
        for clause in clauses {
            let (Clause::If(value) | Clause::For(_, value)) = clause;
            self.value(value);
            let Clause::For(item, _) = clause else { continue };
            let is_param = |name| self.in_study && self.draft.modules.value_named(MAIN, name).is_some();
            match &item.kind {
                ExprKind::Name(name) if !is_param(name) => {
                    let place = if self.in_study { Place::Setting(MAIN, false) } else { Place::New };
                    self.declare(Some("for"), &Ident { name: name.clone(), span: item.span }, place);
                }
                _ => drop(self.setting(self.draft.typed, item)),
            }
        }
    }

    fn value(&mut self, expr: &Expr) {
        self.expr(expr, Opens::Nothing);
    }

    /// Gives what it stands for, if it is a name or ends with a field.
    fn expr(&mut self, expr: &Expr, opens: Opens) -> Option<Symbol> {
        match &expr.kind {
            ExprKind::Name(name) => return self.name(name, expr.span, opens),
            ExprKind::Field(owner, member) => {
                let symbol = self.expr(owner, Opens::Nothing);
                return self.member(owner, symbol, member);
            }
            ExprKind::Call { within, name, args } => self.call(within.as_ref(), name, args),
            ExprKind::Generator(item, clauses) => self.scoped(|walk| {
                walk.clauses(clauses);
                walk.value(item);
            }),
            ExprKind::With(inner, settings) => {
                self.value(inner);
                self.settings(MAIN, settings);
            }
            ExprKind::Of(inner, variant) => {
                self.value(inner);
                self.mention(variant.span, None, Place::Variant);
            }
            ExprKind::Index(list, positions) if let [label @ Expr { kind: ExprKind::Text(_), .. }] = &positions[..] => {
                if let Some(Symbol::Global(table)) = self.expr(list, Opens::Nothing) {
                    self.mention(label.span, None, Place::Cell(table, 0));
                }
            }
            ExprKind::Compare(_, cell, label) if let ExprKind::Text(_) = label.kind => {
                if let Some(Symbol::Field(table, column)) = self.expr(cell, Opens::Nothing) {
                    self.mention(label.span, None, Place::Cell(table.id, column));
                }
            }
            kind => {
                self.names.dice.extend(matches!(kind, ExprKind::Dice(_)).then(|| expr.clone()));
                expr.children().into_iter().for_each(|child| self.value(child));
                expr.blocks().into_iter().for_each(|block| self.block(block));
            }
        }
        None
    }

    fn here(&self, opens: Opens) -> Place {
        Place::Value { scope: self.scope, in_study: self.in_study, opens }
    }

    /// `span` takes in any brackets round it.
    fn name(&mut self, name: &str, span: Span, opens: Opens) -> Option<Symbol> {
        let start = span.start + self.draft.sources.snippet(span).find(name)? as u32;
        let variable = self.names.in_sight(self.scope).find(|it| it.name(self.draft) == name).cloned();
        let figure = || self.stat(name).or_else(|| self.metric(name)).filter(|_| self.in_study);
        let module = self.draft.typed;
        let symbol =
            variable.or_else(figure).or_else(|| self.global(module, name)).or_else(|| self.function(module, name));
        self.mention(Span { start, end: start + name.len() as u32, ..span }, symbol, self.here(opens))
    }

    /// The `owner` before the dot stands for `symbol`.
    fn member(&mut self, owner: &Expr, symbol: Option<Symbol>, member: &Ident) -> Option<Symbol> {
        let (modules, name) = (&self.draft.modules, &*member.name);
        let record = |kind: &Kind| if let Kind::Record(of) = kind { Some(of.clone()) } else { None };
        let (symbol, place) = match (symbol, self.draft.owner_of(member)) {
            (Some(Symbol::Global(id)), _) if let Some(used) = modules.used_by(id) => {
                (self.global(used, name).or_else(|| self.function(used, name)), Place::Inside(used))
            }
            (Some(Symbol::Global(id)), _) if let Some(of) = modules.enums().find(|of| of.id == id) => {
                (of.position(name).map(|at| Symbol::Value(of.clone(), at)), Place::ValueOf(of.clone()))
            }
            (_, Some(kind)) => {
                let types: Vec<_> = kind.options().iter().filter_map(record).collect();
                (types.iter().find_map(|of| Some(Symbol::Field(of.clone(), of.position(name)?))), Place::FieldOf(types))
            }
            // The dot of a fraction or a range.
            _ if matches!(owner.kind, ExprKind::Number { .. }) => (None, Place::New),
            _ => (None, Place::AnyField(owner.as_name().map(Into::into))),
        };
        self.mention(member.span, symbol, place)
    }

    fn call(&mut self, within: Option<&Ident>, name: &Ident, args: &[Arg]) {
        let owner = within.map(|owner| self.name(&owner.name, owner.span, Opens::Nothing));
        let (callee, place) = match owner {
            Some(Some(Symbol::Global(id))) if let Some(used) = self.draft.modules.used_by(id) => {
                (self.function(used, &name.name), Place::Inside(used))
            }
            Some(_) => (None, Place::New),
            None => {
                let builtin = builtin::find(&name.name).map(|(_, it)| it).or(builtin::figure(&name.name));
                (
                    self.function(self.draft.typed, &name.name).or(builtin.map(Symbol::Builtin)),
                    self.here(Opens::Nothing),
                )
            }
        };
        self.mention(name.span, callee.clone(), place);
        self.scoped(|walk| args.iter().for_each(|arg| walk.argument(callee.as_ref(), arg)));
    }

    fn argument(&mut self, callee: Option<&Symbol>, Arg { name, value, .. }: &Arg) {
        if let (Some(name), Some(callee)) = (name, callee) {
            let symbol = callee.arguments(self.draft).into_iter().find(|it| *it.name(self.draft) == *name.name);
            self.mention(name.span, symbol, Place::ArgumentOf(callee.clone()));
        }
        match (&value.kind, callee) {
            // A score sees the items that it ranks.
            (ExprKind::Generator(item, clauses), Some(Symbol::Builtin(it))) if it.params.contains(&"by") => {
                self.clauses(clauses);
                self.value(item);
            }
            (_, Some(callee)) if name.is_none() => drop(self.expr(value, Opens::ArgumentOf(callee.clone()))),
            _ => self.value(value),
        }
    }

    fn global(&self, module: usize, name: &str) -> Option<Symbol> {
        match self.draft.modules.meaning(module, name, Span::default()).ok()?? {
            Meaning::EnumValue(Constant::Enum(of, at)) => Some(Symbol::Value(of, at)),
            _ => self.draft.modules.value_named(module, name).map(Symbol::Global),
        }
    }

    fn function(&self, module: usize, name: &str) -> Option<Symbol> {
        self.draft.modules.function_named(module, name).map(Symbol::Global)
    }

    fn metric(&self, name: &str) -> Option<Symbol> {
        self.draft.tree.metrics.iter().position(|metric| *metric.name == *name).map(Symbol::Metric)
    }

    fn stat(&self, name: &str) -> Option<Symbol> {
        self.draft.tree.studies.stats.iter().position(|stat| *stat.name == *name).map(Symbol::Stat)
    }
}
