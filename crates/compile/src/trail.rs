//! All that one compilation asked about the params. At any point that gives the same answers, compiling would
//! write the same template.

use oddsmith_program::{Expr, Operand, Range};
use rustc_hash::FxHashMap;

use crate::Spans;
use crate::module::Global;
use crate::value::Value;

/// Past so many inputs, as in a long loop on a param, working them out at each point would save little.
const MOST_INPUTS: usize = 2_000;

/// Inputs are numbered in the order in which steps make them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Makes an input of a whole number within its span. Any other value is an answer.
    Read(Global),
    /// Makes an input. The slots of the expression are numbers of inputs.
    Work(Expr),
    /// The value of this input is an answer.
    Fix(usize),
}

pub struct Trail<'a> {
    spans: &'a Spans,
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

    /// The input that stands for `global`, which has this `value` here, and its span.
    pub fn read(&mut self, global: Global, value: &Value) -> Option<(usize, Range)> {
        let word = self.spans.word(global, value).ok_or_else(|| value.clone());
        self.take(Step::Read(global), word).zip(self.spans.of(global))
    }

    /// The input that stands for `expr`, or else its value.
    pub fn work_out(&mut self, expr: Expr) -> Result<usize, i64> {
        let word = work_out(&expr, &self.words);
        if self.words.len() >= MOST_INPUTS {
            expr.reads(&mut |read| read.slot().into_iter().for_each(|input| _ = self.fix(input.index())));
            return Err(word);
        }
        self.take(Step::Work(expr), Ok(word)).ok_or(word)
    }

    pub fn fix(&mut self, input: usize) -> i64 {
        let word = self.words[input];
        self.take(Step::Fix(input), Err(Value::whole(Operand::Const(word))));
        word
    }

    /// `found` is the value of a new input, or else an answer.
    fn take(&mut self, step: Step, found: Result<i64, Value>) -> Option<usize> {
        *self.taken.entry(step.clone()).or_insert_with(|| {
            let input = found.as_ref().ok().map(|&word| {
                self.words.push(word);
                self.words.len() - 1
            });
            self.steps.push((step, found.err()));
            input
        })
    }
}

pub fn work_out(expr: &Expr, words: &[i64]) -> i64 {
    let word = |operand| match operand {
        Operand::Slot(input) => words[input.index()],
        Operand::Const(word) => word,
    };
    match *expr {
        Expr::Unary(op, a) => op.apply(word(a)),
        Expr::Binary(op, a, b) => op.apply(word(a), word(b)),
        _ => unreachable!("only arithmetic makes an input"),
    }
}
