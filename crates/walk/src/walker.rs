//! The state of a walk.

use oddsmith_check::tree::{Holds, Tree};
use oddsmith_check::{Constant, DEPTH_LIMIT, GlobalId, SPELT, VariableId};
use oddsmith_program::{Blame, Failure, Fault, ROUND_LIMIT, Site};
use oddsmith_syntax::Span;
use rustc_hash::FxHashMap;

use crate::arithmetic::Checked;
use crate::complaint::{self, Complaint};
use crate::place::{Flag, Place, Value};

/// The checker holds the text to its limit, but the tree spells out copies and conversions, which deepens it.
const DEEPEST: usize = 4 * DEPTH_LIMIT;

/// What lies outside a walk.
pub trait World {
    /// `depth` is how many expressions are open.
    fn global(&mut self, id: GlobalId, depth: usize) -> Result<Constant, Halt>;

    /// A variable that is declared outside the walk, if its value is known.
    fn variable(&mut self, _: VariableId) -> Option<Constant> {
        None
    }

    /// One of so many outcomes, picked in proportion to its weight. `None` if there can be no roll.
    fn roll(&mut self, _outcomes: usize, _weight: &dyn Fn(usize) -> f64) -> Option<usize> {
        None
    }

    /// Says whether the trial had yet to record that. `None` if there is no trial.
    fn record(&mut self, _metric: usize, _keys: Vec<Constant>, _value: Constant) -> Option<bool> {
        None
    }
}

/// Why a walk gave no value.
#[derive(Debug)]
pub enum Halt {
    Failed(Failure),
    /// It needs what its world does not have.
    Roll(Site),
    Record(Site),
    Variable(VariableId, Site),
    /// It has used up its steps. With the outermost loop, if it was in one.
    OutOfFuel(Option<Site>),
}

/// Why a block ended early.
pub(crate) enum Stop {
    Halt(Box<Halt>),
    Break,
    Continue,
    Return(Value),
}

pub(crate) type Walked<T> = Result<T, Stop>;

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        Self::Halt(Box::new(halt))
    }
}

pub(crate) struct Bound {
    pub value: Value,
    pub replaced: Option<Flag>,
}

pub struct Walker<'a> {
    pub(crate) tree: &'a Tree,
    pub(crate) world: &'a mut dyn World,
    /// How much more work it may do.
    pub steps: u64,
    pub depth: usize,
    pub(crate) span: Span,
    pub(crate) calls: Vec<Span>,
    pub(crate) variables: FxHashMap<VariableId, Bound>,
    /// The running loops, each with the rounds that it has done.
    loops: Vec<(Site, u64)>,
    rounds: u64,
}

impl<'a> Walker<'a> {
    pub fn new(tree: &'a Tree, world: &'a mut dyn World, steps: u64) -> Self {
        let (span, calls, variables, loops) = Default::default();
        Self { tree, world, steps, depth: 0, span, calls, variables, loops, rounds: 0 }
    }

    pub(crate) fn site(&self) -> Site {
        Site { span: self.span, calls: self.calls.as_slice().into() }
    }

    pub(crate) fn fail(&self, blame: Blame, Complaint { message, fix }: Complaint) -> Stop {
        Halt::Failed(Fault { blame, site: self.site(), message, fix }.raise(|_| 0)).into()
    }

    /// Places a complaint here.
    pub(crate) fn sound<T>(&self, checked: Checked<T>) -> Walked<T> {
        checked.map_err(|complaint| self.fail(Blame::Scenario, complaint))
    }

    pub(crate) fn spend(&mut self, steps: usize) -> Walked<()> {
        let spent = || Halt::OutOfFuel(self.loops.first().map(|(site, _)| site.clone()));
        self.steps = self.steps.checked_sub(steps as u64).ok_or_else(spent)?;
        Ok(())
    }

    /// Does `work` with `span` as the place of its errors.
    pub(crate) fn at<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Walked<T>) -> Walked<T> {
        self.spend(1)?;
        let outer = self.span;
        self.span = if span.file == SPELT { outer } else { span };
        self.depth += 1;
        let done = if self.depth < DEEPEST { work(self) } else { self.sound(Err(complaint::too_deep())) };
        (self.span, self.depth) = (outer, self.depth - 1);
        done
    }

    /// Runs `round` with 0, 1, 2 and so on, while it gives true.
    pub(crate) fn looping(&mut self, round: &mut dyn FnMut(&mut Self, i64) -> Walked<bool>) -> Walked<()> {
        self.loops.push((self.site(), 0));
        let (this, mut done) = (self.loops.len() - 1, 0);
        let ended = loop {
            match round(self, done) {
                Ok(true) => (done, self.rounds, self.loops[this].1) = (done + 1, self.rounds + 1, done as u64 + 1),
                ended => break ended.map(drop),
            }
            if self.rounds > ROUND_LIMIT {
                let (site, _) = self.loops.iter().max_by_key(|(_, rounds)| rounds).unwrap_or(&self.loops[this]);
                break Err(Halt::Failed(Failure::endless(site)).into());
            }
        };
        self.loops.pop();
        ended
    }

    pub(crate) fn roll(&mut self, outcomes: usize, weight: &dyn Fn(usize) -> f64) -> Walked<usize> {
        self.world.roll(outcomes, weight).ok_or_else(|| Halt::Roll(self.site()).into())
    }

    /// How `variable` is to stand for `value`.
    pub(crate) fn holding(&self, variable: VariableId, holds: Holds, value: Value) -> Walked<Bound> {
        let value = match (holds, value) {
            (Holds::Value | Holds::Place, value) | (Holds::Argument | Holds::Either, value @ Value::Place(_)) => value,
            (_, own) => Value::Place(Place::new(variable, self.sound(own.read())?)),
        };
        let replaced = (!matches!(value, Value::Plain(_)) && holds != Holds::Own).then(Flag::default);
        replaced.iter().for_each(|flag| value.watch(flag, holds == Holds::Either));
        Ok(Bound { value, replaced })
    }

    /// What `variable` stands for.
    pub(crate) fn bound(&mut self, variable: VariableId) -> Walked<Value> {
        match self.variables.get(&variable) {
            Some(Bound { replaced: Some(flag), .. }) if flag.get() => {
                self.sound(Err(complaint::replaced(&self.tree.variable(variable).name)))
            }
            Some(bound) => Ok(bound.value.clone()),
            None => self
                .world
                .variable(variable)
                .map(Value::Plain)
                .ok_or_else(|| Halt::Variable(variable, self.site()).into()),
        }
    }
}
