//! All that one compilation asked about the params. At any point that gives the same answers, compiling would
//! write the same template.

use oddsmith_program::{Binary, Operand, Unary};
use rustc_hash::FxHashMap;

use crate::module::Global;
use crate::value::{Number, Unit, Value};
use crate::{Setup, Spans};

/// A chance that is an input is so many in a billion.
pub const PARTS: i64 = 1_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    /// A whole number within its span is an input.
    Read(Global),
    /// A chance that is neither 0 nor 1 is an input, in [`PARTS`].
    Chance(Global),
    Unary(Unary, Known),
    Binary(Binary, Known, Known),
    /// The value of an input.
    Fix(usize),
}

/// Inputs are numbered in the order in which they are made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Known {
    Input(usize),
    Constant(i64),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Answer {
    /// A new input. The template serves whatever its value.
    Input,
    Value(Value),
}

impl Question {
    /// Its answer at a point, where it adds to the values of the `inputs` so far. `None` if a declaration has a mistake.
    pub fn ask(self, setup: &Setup, spans: &Spans, inputs: &mut Vec<i64>) -> Option<Answer> {
        let word = |known| match known {
            Known::Input(input) => inputs[input],
            Known::Constant(word) => word,
        };
        let (input, value) = match self {
            Question::Read(global) => setup.on_trail(global).ok().map(|value| (spans.word(global, &value), value))?,
            Question::Chance(global) => setup.on_trail(global).ok().map(|value| (parts(&value), value))?,
            Question::Unary(op, a) => (Some(op.apply(word(a))), Value::Nothing),
            Question::Binary(op, a, b) => (Some(op.apply(word(a), word(b))), Value::Nothing),
            Question::Fix(input) => (None, Value::whole(Operand::Const(inputs[input]))),
        };
        inputs.extend(input);
        Some(if input.is_some() { Answer::Input } else { Answer::Value(value) })
    }
}

fn parts(chance: &Value) -> Option<i64> {
    let Value::Number(Number { word: Operand::Const(hits), unit: Unit::Over(out_of) }) = *chance else { return None };
    (0 < hits && hits < out_of && PARTS % out_of == 0).then(|| PARTS / out_of * hits)
}

pub struct Trail<'a> {
    pub spans: &'a Spans,
    pub steps: Vec<(Question, Answer)>,
    /// The values of the inputs at this point.
    pub inputs: Vec<i64>,
    /// Whether a question had no answer, so that the trail does not tell this point from others.
    pub is_broken: bool,
    /// The input that each question so far has made, if it made one.
    asked: FxHashMap<Question, Option<usize>>,
}

impl<'a> Trail<'a> {
    pub fn new(spans: &'a Spans) -> Self {
        Self { spans, steps: Vec::new(), inputs: Vec::new(), is_broken: false, asked: FxHashMap::default() }
    }

    /// The input that `question` makes, if it makes one.
    pub fn ask(&mut self, setup: &Setup, question: Question) -> Option<usize> {
        *self.asked.entry(question).or_insert_with(|| {
            let answer = question.ask(setup, self.spans, &mut self.inputs);
            self.is_broken |= answer.is_none();
            let input = (answer == Some(Answer::Input)).then(|| self.inputs.len() - 1);
            self.steps.extend(answer.map(|answer| (question, answer)));
            input
        })
    }
}
