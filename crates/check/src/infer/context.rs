//! What one pass over a scenario has at hand.

use oddsmith_syntax::ast::{Ident, Name, Stmt, StmtKind};
use oddsmith_syntax::{Diagnostic, Sources, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{Facts, Instance, Subject};
use super::scope::{Frame, Scope, Stage, Summary};
use crate::module::{MAIN, Modules, declared_twice};
use crate::origin::{Path, Step};
use crate::survey::Survey;
use crate::tree::{Definition, Expr, Global, Node, Tree};
use crate::{GlobalId, Kind, Origins, VariableId};

/// How many lists deep a value may be. `xs = [xs]` deepens a kind on every pass, so without a limit none would be last.
const NESTING_LIMIT: usize = 20;

pub struct Context<'a> {
    pub sources: &'a Sources,
    pub modules: &'a Modules,
    pub survey: &'a Survey,
    pub facts: &'a mut Facts,
    pub scope: Scope,
    pub tree: Tree,
    pub errors: Vec<Diagnostic>,
    /// The calls that led here, outermost first.
    pub calls: Vec<Span>,
    /// How many expressions are open.
    pub depth: usize,
    /// By declaration: whether this pass has begun on it.
    pub visited: Vec<bool>,
    /// The functions that are called from outside tests.
    pub called: FxHashSet<GlobalId>,
    pub instances: FxHashMap<Instance, Checked>,
    /// By function: where a label is written that it can give, and that nothing tests for.
    pub result_words: FxHashMap<usize, Span>,
    /// How many such names each piece of text has had.
    unwritten: FxHashMap<Span, usize>,
    /// The labels that the command line brings.
    pub asked_labels: Vec<Name>,
    /// Once a `roll(...)` has been met: the labels that name things, which each `roll` reads for itself.
    pub naming_labels: Option<Vec<(Name, oddsmith_syntax::ast::Expr)>>,
}

/// One way of calling a function, as its callers see it.
#[derive(Clone)]
pub struct Checked {
    /// A position among the tree's functions.
    pub function: usize,
    pub origins: Origins,
    pub summary: Summary,
}

impl<'a> Context<'a> {
    pub fn new(sources: &'a Sources, modules: &'a Modules, survey: &'a Survey, facts: &'a mut Facts) -> Self {
        let global = |id| {
            let (declaration, home) = (modules.declaration(id), modules.home(id));
            Global {
                name: format!("{}{}", modules[home].prefix, declaration.name.name).into(),
                span: declaration.name.span,
                title: declaration.title.clone(),
                description: declaration.description.clone(),
                own: home == MAIN,
                definition: Definition::None,
                fields: Vec::new(),
            }
        };
        let globals: Vec<_> = modules.ids().map(global).collect();
        let mut scope = Scope::default();
        let inner =
            |stmt: &'a Stmt| if let StmtKind::AtOnce(both) = &stmt.kind { both } else { std::slice::from_ref(stmt) };
        for stmt in modules.file(MAIN).trial.iter().flat_map(inner) {
            if let StmtKind::Bind(_, Ident { name, span }, _) = &stmt.kind {
                scope.foresee(name, facts.variable(name, *span), *span);
            }
        }
        Self {
            sources,
            modules,
            survey,
            facts,
            scope,
            visited: vec![false; globals.len()],
            tree: Tree { globals, metrics: survey.metrics.clone(), ..Tree::default() },
            errors: Vec::new(),
            calls: Vec::new(),
            depth: 0,
            called: FxHashSet::default(),
            instances: FxHashMap::default(),
            result_words: FxHashMap::default(),
            unwritten: FxHashMap::default(),
            asked_labels: Vec::new(),
            naming_labels: None,
        }
    }

    pub fn finish(mut self) -> (Tree, Vec<Diagnostic>) {
        for (id, of) in self.modules.ids().filter_map(|id| Some((id, self.modules.type_of(id)?))) {
            let fields = (0..of.members.len()).map(|field| self.facts.peek(Subject::Field(id, field)));
            self.tree.globals[id.0 as usize].fields = fields.collect();
        }
        for (id, metric) in self.tree.metrics.iter_mut().enumerate() {
            metric.kind = self.facts.peek(Subject::Metric(id, 0));
        }
        (Tree { variables: self.facts.variables.clone(), ..self.tree }, self.errors)
    }

    pub fn module(&self) -> usize {
        self.scope.frame.module
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.sources.snippet(span)
    }

    pub fn report(&mut self, error: Diagnostic) {
        self.errors.push(error.called_from(&self.calls));
    }

    /// For a `name` that means nothing, which may only be for the sake of another mistake.
    pub fn report_unknown(&mut self, name: &str, error: Diagnostic) {
        if !self.modules.may_be_lost(name) {
            self.report(error);
        }
    }

    /// Reports a mistake, and gives a stand-in that causes no more.
    pub fn error(&mut self, span: Span, message: impl Into<String>, fix: impl Into<String>) -> Expr {
        self.report(Diagnostic::new(span, message).help(fix));
        Expr::broken(span)
    }

    /// Does `work` outside any function, with none of the variables in sight that were.
    pub fn in_stage<T>(&mut self, module: usize, stage: Stage, work: impl FnOnce(&mut Self) -> T) -> T {
        let (calls, level) = (std::mem::take(&mut self.calls), self.scope.level + usize::from(stage != Stage::Trial));
        let (done, _) = self.in_frame(Frame::new(module, stage, level), work);
        self.calls = calls;
        done
    }

    pub fn in_frame<T>(&mut self, frame: Frame, work: impl FnOnce(&mut Self) -> T) -> (T, Frame) {
        let level = std::mem::replace(&mut self.scope.level, frame.level);
        let outer = std::mem::replace(&mut self.scope.frame, frame);
        let done = work(self);
        self.scope.level = level;
        (done, std::mem::replace(&mut self.scope.frame, outer))
    }

    /// Does `work` in a block of its own, whose names end with it.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.scope.open();
        let done = work(self);
        self.scope.close(mark);
        done
    }

    /// What `work` gives, and the mistakes in it, which are not reported.
    pub fn quietly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<Diagnostic>) {
        let before = self.errors.len();
        (work(self), self.errors.split_off(before))
    }

    /// A new name that the designer never sees, for this `role` in brackets. One piece of text may need several.
    pub fn unwritten(&mut self, role: &str, span: Span) -> Ident {
        let count = self.unwritten.entry(span).or_default();
        *count += 1;
        Ident { name: format!("{role} {count}").into(), span }
    }

    pub fn declare(&mut self, name: &Ident, is_var: bool) -> VariableId {
        let variable = self.facts.variable(&name.name, name.span);
        let is_written = !self.facts.variables[variable.0 as usize].name.is_empty();
        if let Some(twin) =
            self.scope.declare(&name.name, variable, is_var).filter(|&twin| twin != variable && is_written)
        {
            self.report(declared_twice(name, self.facts.variables[twin.0 as usize].span));
        }
        variable
    }

    pub fn subject(&self, variable: VariableId) -> Subject {
        Subject::Variable(self.scope.declared(variable).instance, variable)
    }

    /// Says what a name that is not a `var` stands for.
    pub fn define(&mut self, variable: VariableId, kind: Kind, origins: Origins, span: Span) {
        self.facts.change(self.subject(variable), span, |fact| (fact.kind, fact.origins) = (kind, Some(origins)));
    }

    pub fn variable(&mut self, variable: VariableId, span: Span) -> Expr {
        let fact = self.facts.read(self.subject(variable)).clone();
        Expr::new(Node::Variable(variable), fact.kind, span).from(fact.origins.unwrap_or_default())
    }

    pub fn field_kind(&mut self, of: GlobalId, field: usize) -> Kind {
        self.facts.kind(Subject::Field(of, field))
    }

    /// Lets `subject` hold `kind` too. If it cannot, gives the kind that it has.
    pub fn widen(&mut self, subject: Subject, kind: &Kind, span: Span) -> Result<(), Kind> {
        let old = self.facts.peek(subject);
        let joined =
            if let Subject::Variable(..) | Subject::Metric(..) = subject { old.join(kind) } else { old.blend(kind) };
        match joined.ok_or(old)? {
            joined if joined.depth() > NESTING_LIMIT => {
                let message = format!("this puts lists inside lists more than {NESTING_LIMIT} deep");
                self.error(span, message, "to add items to a list, write join(list, [item])");
            }
            joined => self.facts.change(subject, span, |fact| fact.kind = joined),
        }
        Ok(())
    }

    /// Notes a change to `place` at `span`, after which it holds `kind` too.
    pub fn write(&mut self, place: &Path, kind: &Kind, span: Span) {
        self.scope.frame.summary.first_writes.entry(place.root).or_insert(span);
        let field = place.steps.iter().rposition(|step| matches!(step, Step::Field(..)));
        let lists = place.steps.len() - field.map_or(0, |at| at + 1);
        let whole = (0..lists).fold(kind.clone(), |item, _| Kind::list_of(item));
        let subject = match field.map(|at| place.steps[at]) {
            Some(Step::Field(of, field)) => Subject::Field(of, field),
            _ => self.subject(place.root),
        };
        // A clash is reported where the value is given.
        _ = self.widen(subject, &whole, span);
        let (widening, frame) = ((place.clone(), kind.clone()), &self.scope.frame);
        if field.is_none()
            && self.scope.declared(place.root).level < frame.level
            && !frame.summary.widenings.contains(&widening)
        {
            self.scope.frame.summary.widenings.push(widening);
        }
    }
}
