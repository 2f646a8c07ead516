//! All that one compilation asked about the params. At any point that gives the same answers, compiling would
//! write the same template.

use oddsmith_program::{Binary, Operand, Unary};
use oddsmith_syntax::Diagnostic;
use rustc_hash::FxHashMap;

use crate::module::Global;
use crate::value::{Number, Unit, Value};
use crate::{Setup, Spans};

/// A chance that is an input is so many in a billion.
pub const PARTS: i64 = 1_000_000_000;

/// Inputs are numbered in the order in which steps make them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Makes an input of a whole number within its span. Any other value is an answer.
    Read(Global),
    /// Makes an input of a chance that is neither 0 nor 1, in [`PARTS`]. Any other value is an answer.
    Chance(Global),
    /// These make an input. Their slots are numbers of inputs.
    Unary(Unary, Operand),
    Binary(Binary, Operand, Operand),
    /// The value of this input is an answer.
    Fix(usize),
}

impl Step {
    /// The value of the input that it makes at a point, or else its answer. `words` are the inputs so far.
    pub fn at(&self, setup: &Setup, spans: &Spans, words: &[i64]) -> Result<Result<i64, Value>, Diagnostic> {
        let word = |operand| match operand {
            Operand::Slot(input) => words[input.index()],
            Operand::Const(word) => word,
        };
        Ok(match *self {
            Step::Read(global) => setup.global(global).map(|value| spans.word(global, &value).ok_or(value))?,
            Step::Chance(global) => setup.global(global).map(|value| parts(&value).ok_or(value))?,
            Step::Unary(op, a) => Ok(op.apply(word(a))),
            Step::Binary(op, a, b) => Ok(op.apply(word(a), word(b))),
            Step::Fix(input) => Err(Value::whole(Operand::Const(words[input]))),
        })
    }
}

fn parts(chance: &Value) -> Option<i64> {
    let Value::Number(Number { word: Operand::Const(hits), unit: Unit::Over(out_of) }) = *chance else { return None };
    (0 < hits && hits < out_of && PARTS % out_of == 0).then(|| PARTS / out_of * hits)
}

pub struct Trail<'a> {
    pub spans: &'a Spans,
    /// Each with its answer, if it has one.
    pub steps: Vec<(Step, Option<Value>)>,
    /// The values of the inputs at this point.
    pub words: Vec<i64>,
    /// Whether a declaration had a mistake. That is no answer, so the trail does not tell this point from others.
    pub is_broken: bool,
    /// The input that each step so far has made, if it made one.
    taken: FxHashMap<Step, Option<usize>>,
}

impl<'a> Trail<'a> {
    pub fn new(spans: &'a Spans) -> Self {
        Self { spans, steps: Vec::new(), words: Vec::new(), is_broken: false, taken: FxHashMap::default() }
    }

    /// The input that `step` makes, if it makes one.
    pub fn take(&mut self, setup: &Setup, step: Step) -> Option<usize> {
        if let Some(&input) = self.taken.get(&step) {
            return input;
        }
        let found = step.at(setup, self.spans, &self.words).inspect_err(|_| self.is_broken = true).ok()?;
        let input = found.is_ok().then_some(self.words.len());
        self.words.extend(found.as_ref().ok());
        self.steps.push((step, found.err()));
        self.taken.insert(step, input);
        input
    }
}
