//! What one look through the text finds: the metrics that it records, and the labels that a value can be.

use std::collections::{BTreeMap, BTreeSet};

use oddsmith_syntax::Diagnostic;
use oddsmith_syntax::ast::{Declared, Expr, ExprKind, Name, Record, Stmt, StmtKind};
use oddsmith_tables::plain_spelling;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cell::{self, Spellings};
use crate::module::Modules;
use crate::tree::Metric;
use crate::{Constant, Kind, builtin};

#[derive(Debug, Default)]
pub struct Survey {
    /// In the order of the text, the trial's before the functions'.
    pub metrics: Vec<Metric>,
    pub metric_ids: FxHashMap<Name, usize>,
    /// Every label that is written as a value, and not only compared with.
    pub labels: BTreeSet<Name>,
    /// Every label that something is compared with.
    pub compared: BTreeSet<Name>,
    /// Whether anything looks at the top or the bottom of a deck.
    pub orders_decks: bool,
    /// Whether any table has text in it.
    pub has_cells: bool,
    /// What the cells and the items in them say, [squeezed](cell::squeezed).
    pub cell_words: FxHashSet<String>,
    pub spellings: Spellings,
    pub errors: Vec<Diagnostic>,
}

impl Survey {
    pub fn of(modules: &Modules) -> Self {
        let mut survey = Self::default();
        for module in modules.iter() {
            survey.stmts(&module.file.trial);
            module.file.declarations.iter().for_each(|declaration| survey.declared(&declaration.kind));
            for study in &module.file.studies {
                study.kind.settings().iter().for_each(|setting| survey.expr(&setting.value));
            }
        }
        // What a test records is no metric.
        let mut tests = Self::default();
        modules.iter().flat_map(|module| &module.file.tests).for_each(|test| tests.stmts(&test.body.stmts));
        survey.labels.extend(tests.labels);
        survey.orders_decks |= tests.orders_decks;
        modules.tables().flat_map(|table| table.rows.parts()).flat_map(Constant::parts).for_each(|it| survey.cell(it));
        survey.spellings = survey.respelt().into();
        survey
    }

    fn declared(&mut self, declared: &Declared) {
        match declared {
            Declared::Const(value) => self.expr(value),
            Declared::Param { default, range } => [default].into_iter().chain(range).for_each(|expr| self.expr(expr)),
            Declared::Type(fields) => fields.iter().for_each(|(_, default)| self.expr(default)),
            Declared::Use { defaults, .. } => defaults.iter().for_each(|setting| self.expr(&setting.value)),
            Declared::Function(function) => {
                function.params.iter().flat_map(|(_, default)| default).for_each(|default| self.expr(default));
                self.stmts(&function.body.stmts);
            }
            Declared::Table { .. } | Declared::Enum(_) => {}
        }
    }

    fn cell(&mut self, value: &Constant) {
        let Some(text) = value.typed() else { return };
        if matches!(value, Constant::Label(_)) {
            self.labels.insert(text.clone());
        }
        self.labels.extend(cell::items(text).filter(|item| *item != &**text).map(Name::from));
        self.cell_words.extend(cell::items(text).map(cell::squeezed));
        self.has_cells = true;
    }

    /// Of the spellings of one label, that which the scenario compares with.
    fn respelt(&self) -> BTreeMap<String, Name> {
        let mut all = BTreeMap::<String, Vec<&Name>>::new();
        self.labels.iter().for_each(|label| all.entry(plain_spelling(label)).or_default().push(label));
        let chosen =
            |ways: Vec<&Name>| Name::clone(ways.iter().find(|it| self.compared.contains(**it)).unwrap_or(&ways[0]));
        all.into_iter().filter(|(_, ways)| ways.len() > 1).map(|(plain, ways)| (plain, chosen(ways))).collect()
    }

    fn stmts(&mut self, stmts: &[Stmt]) {
        for stmt in stmts {
            stmt.exprs().into_iter().for_each(|expr| self.expr(expr));
            stmt.body().into_iter().for_each(|body| self.stmts(&body.stmts));
            if let StmtKind::Record(record) = &stmt.kind {
                self.record(record);
            }
        }
    }

    fn record(&mut self, Record { recording, name, title, description, keys, .. }: &Record) {
        let id = *self.metric_ids.entry(name.name.clone()).or_insert(self.metrics.len());
        if id == self.metrics.len() {
            let (keys, description) = (keys.iter().map(|key| key.span).collect(), String::new());
            let (name, span, kind) = (name.name.clone(), name.span, Kind::Bottom);
            self.metrics.push(Metric { name, title: None, description, recording: *recording, kind, keys, span });
        }
        let metric = &mut self.metrics[id];
        if metric.description.is_empty() {
            metric.description.clone_from(description);
        }
        let (difference, fix) = match title {
            _ if metric.keys.len() != keys.len() => ("with another number of keys", "give the two different names"),
            _ if metric.recording != *recording => {
                ("in another way", "write it with `each`, with `+=` or with `=` throughout")
            }
            Some(title) if metric.title.get_or_insert_with(|| title.clone()) != title => {
                ("under another name", "keep one `as`")
            }
            _ => return,
        };
        let error = Diagnostic::new(name.span, format!("`{}` is recorded {difference} here", name.name));
        self.errors.push(error.related(metric.span, "it is first recorded here").help(fix));
    }

    fn expr(&mut self, expr: &Expr) {
        if let ExprKind::Text(label) = &expr.kind {
            self.labels.insert(label.clone());
        }
        if let ExprKind::Call { name, .. } = &expr.kind {
            self.orders_decks |= builtin::find(&name.name).is_some_and(|(builtin, _)| builtin.needs_order());
        }
        for (position, child) in expr.children().into_iter().enumerate() {
            match expr.kind {
                ExprKind::Compare(..) => self.compared(child),
                ExprKind::Match(..) if position > 0 => self.compared(child),
                _ => self.expr(child),
            }
        }
        expr.blocks().into_iter().for_each(|block| self.stmts(&block.stmts));
    }

    fn compared(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Text(label) => drop(self.compared.insert(label.clone())),
            ExprKind::List(items) => items.iter().for_each(|item| self.compared(item)),
            _ => self.expr(expr),
        }
    }
}
