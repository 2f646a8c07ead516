//! Walks the tree once for each choice of params, and writes the Program.
//!
//! It works out whatever is known before any roll, and writes a statement only for the rest. A variable
//! is a *cell* that holds a [`Value`] whose slots never change: an assignment gives the cell a new value,
//! and where paths meet, the parts that differ are copied into shared slots.

mod call;
mod chance;
mod choice;
mod compare;
mod copies;
mod decision;
mod deck;
mod dice;
mod emit;
mod expr;
mod flow;
mod fold;
mod growth;
mod input;
mod iterate;
mod layout;
mod list;
mod loops;
mod metric;
mod names;
mod number;
mod one_by_one;
mod place;
mod pool;
mod probe;
mod rounding;
mod shape;
mod sort;
mod stmt;
mod stored;
mod story;
mod term;

use std::sync::Arc;

use oddsmith_program::{Block, Failure, Label, Program, Range, Site, Slot};
use oddsmith_syntax::ast::{self, Name};
use oddsmith_syntax::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

pub use expr::rule_set_as_value;
pub use place::Step;
pub use shape::Shape;

use crate::module::MAIN;
use crate::trail::Trail;
use crate::value::Value;
use crate::{Options, Setup};

/// Why compiling stopped short of a value.
pub enum Stop {
    Error(Box<Diagnostic>),
    /// No trial gets past here: it has left by `break`, `continue` or `return`, or failed.
    Left,
    /// A loop that was being written out round by round has grown too long for that.
    TooLong,
}

pub type Built<T> = Result<T, Stop>;

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Stop::Error(Box::new(error))
    }
}

/// Work so far, or a bound on it.
#[derive(Clone, Copy, Default)]
struct Effort {
    statements: usize,
    steps: usize,
}

/// A few seconds of work, and some hundreds of megabytes.
const MOST_EFFORT: Effort = Effort { statements: 2_000_000, steps: 40_000_000 };
const NO_CEILING: Effort = Effort { statements: usize::MAX, steps: usize::MAX };
/// Expressions inside expressions, through calls too. The callers' stacks are sized for it.
const DEPTH_LIMIT: usize = 1_000;

pub struct Compiler<'a> {
    setup: &'a Setup<'a>,
    options: &'a Options<'a>,
    /// Whether the value must be known before any roll.
    constant: bool,
    program: Program,
    /// The block that is being written.
    code: Block,
    /// What is being compiled, and the calls that led there.
    span: Span,
    calls: Arc<[Span]>,
    effort: Effort,
    /// The effort at which the loop that is being written out is given up.
    ceiling: Effort,
    cells: Vec<Value>,
    cell_names: Vec<Name>,
    names: names::Names,
    frame: names::Frame,
    targets: Vec<flow::Target>,
    /// For each `Exit` written so far, its scope and the copies that go before it.
    exits: Vec<(Label, Block)>,
    labels: u32,
    /// How many branches are open that only some trials take.
    branches: usize,
    loops: loops::Memory,
    metrics: metric::Metrics,
    inputs: input::Inputs<'a>,
    /// The last list, record or deck that was read out of a variable.
    copied: Option<copies::Copied>,
    /// The cell that an item of the list being made was copied from.
    copied_item: Option<usize>,
    /// The lists whose items have names of their own, each after the cell that says if it has been replaced since.
    in_use: Vec<(usize, place::Place)>,
    /// The dividend and divisor behind a real, so that rounding it loses nothing.
    quotients: FxHashMap<Slot, [oddsmith_program::Operand; 2]>,
    /// What a number read from a constant list can be.
    listed: FxHashMap<Slot, Arc<[i64]>>,
    /// The `say` statements that have been looked at.
    said: FxHashSet<Span>,
    /// How many rolls and decisions have been written.
    rolls: usize,
    /// The last error of value that every trial to reach it would cause.
    certain_failure: Option<Failure>,
}

impl<'a> Compiler<'a> {
    fn new(setup: &'a Setup, options: &'a Options, module: usize) -> Self {
        Self {
            setup,
            options,
            constant: false,
            program: Program::default(),
            code: Block::new(),
            span: Span::default(),
            calls: Arc::default(),
            effort: Effort::default(),
            ceiling: NO_CEILING,
            cells: Vec::new(),
            cell_names: Vec::new(),
            names: names::Names::default(),
            frame: names::Frame::top(module),
            targets: Vec::new(),
            exits: Vec::new(),
            labels: 0,
            branches: 0,
            loops: loops::Memory::default(),
            metrics: metric::Metrics::default(),
            inputs: input::Inputs::default(),
            copied: None,
            copied_item: None,
            in_use: Vec::new(),
            quotients: FxHashMap::default(),
            listed: FxHashMap::default(),
            said: FxHashSet::default(),
            rolls: 0,
            certain_failure: None,
        }
    }

    pub(crate) fn before_any_roll<T>(
        setup: &Setup,
        module: usize,
        span: Span,
        work: impl FnOnce(&mut Compiler) -> Built<T>,
    ) -> Result<T, Diagnostic> {
        let options = Options::default();
        let mut compiler = Compiler { constant: true, span, ..Compiler::new(setup, &options, module) };
        work(&mut compiler).map_err(|stop| match (stop, compiler.certain_failure) {
            (Stop::Error(error), _) => *error,
            (_, Some(failure)) => *failure.diagnostic,
            (_, None) => Diagnostic::new(span, "this never gives a value"),
        })
    }

    pub(crate) fn program(
        setup: &'a Setup,
        options: &'a Options,
        trail: &mut Option<Trail<'a>>,
        body: impl Fn(&mut Compiler) -> Built<()>,
    ) -> Result<Program, Diagnostic> {
        let mut metrics = metric::Metrics::default();
        loop {
            let inputs = input::Inputs::along(trail.take());
            let mut compiler = Compiler { metrics, inputs, ..Compiler::new(setup, options, MAIN) };
            let built = compiler.open_metrics().and_then(|()| body(&mut compiler));
            *trail = compiler.inputs.trail.take();
            match (built, compiler.certain_failure.take()) {
                (Err(Stop::Error(error)), _) => return Err(*error),
                (Err(_), Some(failure)) if compiler.ends_in(&failure) => return Err(*failure.diagnostic),
                _ if compiler.metrics.is_settled() => return Ok(compiler.finish()),
                _ => metrics = compiler.metrics,
            }
        }
    }

    /// Whether `failure` is a mistake that every trial runs into, so that none needs to be run.
    fn ends_in(&self, failure: &Failure) -> bool {
        failure.blame == oddsmith_program::Blame::Scenario
            && matches!(self.code.last(), Some(oddsmith_program::Stmt::Check { .. }))
    }

    pub(crate) fn trial(&mut self) -> Built<()> {
        let file = self.setup.scenario.file();
        file.trial.iter().try_for_each(|stmt| self.stmt(stmt, false).map(drop))?;
        self.goal(file.play.as_ref())?;
        self.probes()
    }

    pub(crate) fn test(&mut self, test: &ast::Test) -> Built<()> {
        self.block(&test.body, false).map(drop)
    }

    fn finish(mut self) -> Program {
        let mut code = std::mem::take(&mut self.inputs.opening);
        code.append(&mut self.code);
        self.program.body = self.with_exits(code);
        self.program.metrics = self.listed_metrics();
        self.program.drop_unused_slots();
        self.program
    }

    fn site(&self) -> Site {
        Site { span: self.span, calls: self.calls.clone() }
    }

    /// An error in the text, whichever way the dice fall.
    fn mistake<T>(&self, message: impl Into<String>, fix: impl Into<String>) -> Built<T> {
        Err(self.site().error(message).help(fix).into())
    }

    /// Does `work` with `span` as the place of its errors.
    fn at<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Built<T>) -> Built<T> {
        self.step()?;
        let (outer, depth) = (self.span, self.setup.depth.get());
        if span.file != dice::SPELT {
            self.span = span;
        }
        self.setup.depth.set(depth + 1);
        let built = match depth < DEPTH_LIMIT {
            true => work(self),
            false => {
                self.mistake("this is too deep inside other calls and consts", "flatten the chain that leads here")
            }
        };
        self.setup.depth.set(depth);
        self.span = outer;
        built
    }

    fn step(&mut self) -> Built<()> {
        self.effort.steps += 1;
        let past = |bound: Effort| self.effort.statements > bound.statements || self.effort.steps > bound.steps;
        if past(self.ceiling) {
            return Err(Stop::TooLong);
        }
        if past(MOST_EFFORT) { self.too_much_work() } else { Ok(()) }
    }

    fn range(&self, operand: oddsmith_program::Operand) -> Range {
        self.program.range(operand)
    }
}
