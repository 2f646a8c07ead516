//! Finds the mistakes that need no params: unknown names, wrong arguments and values that go nowhere.
//! It reads every branch and function once, and reports several at a time.

use oddsmith_syntax::ast::{
    Block, Clause, Comparison, Declared, Expr, ExprKind, Ident, Name, Stmt, StmtKind, StudyKind,
};
use oddsmith_syntax::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::MetricInfo;
use crate::module::{Callee, MAIN, Meaning, Modules, declared_twice};
use crate::value::Value;

const ERROR_LIMIT: usize = 10;

/// Gives the scenario's metrics, and every label that it writes as a value.
pub fn check(modules: &Modules) -> Result<(Vec<MetricInfo>, FxHashSet<Name>), Vec<Diagnostic>> {
    let mut checker =
        Checker { modules, module: MAIN, scopes: Vec::new(), place: Place::default(), found: Found::default() };
    (0..modules.0.len()).for_each(|module| checker.file(module));
    let Found { mut errors, metrics, labels, .. } = checker.found;
    if let Some(play) = &modules.0[MAIN].file.play
        && !metrics.iter().any(|metric| *metric.name == *play.metric.name && metric.keys == 0)
    {
        let error = Diagnostic::new(play.metric.span, format!("no plain metric is called `{}`", play.metric.name));
        errors.push(error.suggest(
            &play.metric.name,
            metrics.iter().map(|it| &*it.name),
            "record the goal in every trial",
        ));
    }
    errors.sort_by_key(|error| error.span);
    errors.dedup();
    if errors.is_empty() { Ok((metrics, labels)) } else { Err(errors) }
}

struct Checker<'a> {
    modules: &'a Modules,
    module: usize,
    scopes: Vec<FxHashMap<&'a str, Span>>,
    place: Place,
    found: Found,
}

#[derive(Clone, Copy, Default)]
struct Place {
    in_function: bool,
    in_loop: bool,
    in_test: bool,
}

#[derive(Default)]
struct Found {
    errors: Vec<Diagnostic>,
    metrics: Vec<MetricInfo>,
    metric_ids: FxHashMap<Name, usize>,
    labels: FxHashSet<Name>,
}

impl<'a> Checker<'a> {
    fn report(&mut self, error: Diagnostic) {
        if self.found.errors.len() < ERROR_LIMIT {
            self.found.errors.push(error);
        }
    }

    fn file(&mut self, module: usize) {
        let file = &self.modules.0[module].file;
        (self.module, self.scopes, self.place) = (module, vec![FxHashMap::default()], Place::default());
        // The trial comes first, so that its variables are in sight of the functions.
        file.trial.iter().for_each(|stmt| self.stmt(stmt, false));
        for (declaration, settled) in file.declarations.iter().zip(&self.modules.0[module].settled) {
            if let Some(&variable) = self.scopes[0].get(&*declaration.name.name)
                && let Some(first) = self.modules.0[module].declaration_named(&declaration.name.name)
            {
                self.report(declared_twice(&first.name, variable));
            }
            self.declaration(&declaration.kind);
            settled.value.get().into_iter().for_each(|table| self.labels_in(table));
        }
        file.requirements.iter().for_each(|claim| self.expr(&claim.test));
        for study in &file.studies {
            if let StudyKind::Variant { settings, .. } | StudyKind::Sweep(settings) = &study.kind {
                settings.iter().for_each(|setting| self.labels_written(&setting.value));
            }
        }
        (self.scopes, self.place) = (Vec::new(), Place { in_test: true, ..Place::default() });
        file.tests.iter().for_each(|test| self.block(&test.body, false));
    }

    fn declaration(&mut self, declared: &'a Declared) {
        match declared {
            Declared::Const(value) => self.expr(value),
            Declared::Param { default, range } => [default].into_iter().chain(range).for_each(|expr| self.expr(expr)),
            Declared::Type(fields) => fields.iter().for_each(|(_, default)| self.expr(default)),
            Declared::Use { defaults, .. } => defaults.iter().for_each(|setting| self.labels_written(&setting.value)),
            Declared::Function(function) => {
                self.place.in_function = true;
                self.scoped(|checker| {
                    for (param, default) in &function.params {
                        default.iter().for_each(|default| checker.expr(default));
                        checker.declare(&param.name, param.span);
                    }
                    checker.block(&function.body, true);
                });
                self.place.in_function = false;
            }
            Declared::Table { .. } | Declared::Enum(_) => {}
        }
    }

    fn labels_in(&mut self, value: &Value) {
        match value {
            Value::Label(label) => drop(self.found.labels.insert(label.clone())),
            Value::Record(_, parts) => parts.iter().for_each(|part| self.labels_in(part)),
            Value::List(list) => list.constants().into_iter().flatten().for_each(|item| self.labels_in(item)),
            _ => {}
        }
    }

    fn labels_written(&mut self, expr: &Expr) {
        expr.any(&mut |part| {
            if let ExprKind::Text(label) = &part.kind {
                self.found.labels.insert(label.clone());
            }
            false
        });
    }

    fn scoped(&mut self, check: impl FnOnce(&mut Self)) {
        self.scopes.push(FxHashMap::default());
        check(self);
        self.scopes.pop();
    }

    fn declare(&mut self, name: &'a Name, span: Span) {
        if let Some(first) = self.scopes.last_mut().and_then(|scope| scope.insert(name, span)) {
            self.report(declared_twice(&Ident { name: name.clone(), span }, first));
        }
    }

    fn is_variable(&self, name: &str) -> bool {
        self.scopes.iter().any(|scope| scope.contains_key(name))
    }

    /// `wanted` says whether anything may read the value of the last statement.
    fn block(&mut self, block: &'a Block, wanted: bool) {
        self.scoped(|checker| {
            for (position, stmt) in block.stmts.iter().enumerate() {
                checker.stmt(stmt, wanted && position + 1 == block.stmts.len());
            }
        });
    }

    fn stmt(&mut self, stmt: &'a Stmt, wanted: bool) {
        if let StmtKind::Expr(expr) = &stmt.kind
            && !wanted
        {
            return self.unread(expr);
        }
        stmt.exprs().into_iter().for_each(|expr| self.expr(expr));
        match &stmt.kind {
            StmtKind::Bind(_, name, _) => self.declare(&name.name, name.span),
            StmtKind::Break | StmtKind::Continue if !self.place.in_loop => {
                self.report(
                    Diagnostic::new(stmt.span, "this is not inside a loop").help("to leave a function, write return"),
                );
            }
            StmtKind::Return(_) if !self.place.in_function => self.report(
                Diagnostic::new(stmt.span, "this is not inside a function").help("to leave a loop, write break"),
            ),
            StmtKind::Record { name, keys, description, .. } if !self.place.in_test => {
                self.metric(name, keys.len(), description);
            }
            _ => {}
        }
        if let Some(body) = stmt.body() {
            let was_in_loop = std::mem::replace(&mut self.place.in_loop, true);
            self.scoped(|checker| {
                if let StmtKind::For(name, ..) = &stmt.kind {
                    checker.declare(&name.name, name.span);
                }
                checker.block(body, false);
            });
            self.place.in_loop = was_in_loop;
        }
    }

    fn metric(&mut self, name: &Ident, keys: usize, description: &str) {
        let Found { metrics, metric_ids, .. } = &mut self.found;
        let id = *metric_ids.entry(name.name.clone()).or_insert(metrics.len());
        if id == metrics.len() {
            metrics.push(MetricInfo { name: name.name.to_string(), description: String::new(), keys, span: name.span });
        }
        let metric = &mut metrics[id];
        if metric.description.is_empty() {
            metric.description = description.into();
        }
        if metric.keys != keys {
            let error =
                Diagnostic::new(name.span, format!("`{}` is recorded with another number of keys here", name.name));
            let error = error.related(metric.span, "it is first recorded here").help("give the two different names");
            self.report(error);
        }
    }

    /// An expression whose value nothing reads is a slip, unless it does something.
    fn unread(&mut self, expr: &'a Expr) {
        let fix = match &expr.kind {
            ExprKind::If(..) | ExprKind::Match(..) => return self.branches(expr, false),
            ExprKind::Call { within, name, .. } => match self.modules.callee(self.module, within.as_ref(), name) {
                Ok(Callee::Function(..)) | Err(_) => return self.expr(expr),
                Ok(Callee::Builtin(it)) if it.builtin.changes_a_deck() => return self.expr(expr),
                Ok(_) => "it gives a new value and changes nothing, so keep the result: hp = max(hp, 0)",
            },
            ExprKind::Compare(Comparison::Equal, ..) => "`==` only compares; to change a variable, write one `=`",
            ExprKind::Negate(_) | ExprKind::Chain(..) => {
                "to change a variable, write hp -= 1; to carry a sum on to the next line, end the line with its operator"
            }
            _ => "give it a name with `let`, or measure it: record total = 3d6",
        };
        self.report(Diagnostic::new(expr.span, "this value is worked out and then thrown away").help(fix));
    }

    fn branches(&mut self, expr: &'a Expr, wanted: bool) {
        for (position, part) in expr.children().into_iter().enumerate() {
            if position > 0 && matches!(expr.kind, ExprKind::Match(..)) { self.compared(part) } else { self.expr(part) }
        }
        expr.blocks().into_iter().for_each(|block| self.block(block, wanted));
    }

    /// A label that is only compared with is no value of the scenario's.
    fn compared(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Text(_) => {}
            ExprKind::List(items) => items.iter().for_each(|item| self.compared(item)),
            _ => self.expr(expr),
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        if self.found.errors.len() >= ERROR_LIMIT {
            return;
        }
        match &expr.kind {
            ExprKind::Text(label) => drop(self.found.labels.insert(label.clone())),
            ExprKind::Name(_) | ExprKind::Field(..) => self.named(expr),
            ExprKind::Compare(_, left, right) => [left, right].into_iter().for_each(|side| self.compared(side)),
            ExprKind::If(..) | ExprKind::Match(..) => self.branches(expr, true),
            ExprKind::Generator(item, clauses) => self.generator(item, clauses),
            ExprKind::Of(_, variant) => self.report(
                Diagnostic::new(variant.span, "a trial cannot read another variant")
                    .help("use `of` in a stat or another study"),
            ),
            _ => {
                if let ExprKind::Call { within, name, args } = &expr.kind
                    && let Err(error) =
                        self.modules.callee(self.module, within.as_ref(), name).and_then(|it| it.arrange(name, args))
                {
                    self.report(error);
                }
                expr.children().into_iter().for_each(|child| self.expr(child));
            }
        }
    }

    fn named(&mut self, expr: &'a Expr) {
        if expr.root_name().is_some_and(|root| self.is_variable(root)) {
            return;
        }
        match (self.modules.path(self.module, expr), &expr.kind) {
            (Err(error), _) => self.report(error),
            (Ok(None), ExprKind::Field(owner, _)) => self.expr(owner),
            (Ok(None), ExprKind::Name(name)) => {
                let variables = self.scopes.iter().flat_map(|scope| scope.keys().copied());
                self.report(self.modules.unknown_name(self.module, name, expr.span, variables));
            }
            (Ok(Some(Meaning::RuleSet(_))), _) => self.report(crate::lower::rule_set_as_value(expr.span)),
            _ => {}
        }
    }

    fn generator(&mut self, item: &'a Expr, clauses: &'a [Clause]) {
        let (depth, place) = (self.scopes.len(), self.place);
        self.place = Place { in_test: place.in_test, ..Place::default() };
        for clause in clauses {
            match clause {
                Clause::If(test) => self.expr(test),
                Clause::For(name, list) => {
                    self.expr(list);
                    self.scopes.push(FxHashMap::default());
                    if let ExprKind::Name(bound) = &name.kind {
                        self.declare(bound, name.span);
                    }
                }
            }
        }
        self.expr(item);
        self.scopes.truncate(depth);
        self.place = place;
    }
}
