//! In a template, the whole numbers that are known before any roll but differ from point to point.
//!
//! Such an *input* sits in a slot, as a rolled number would, while it is only added, multiplied, bounded and set
//! against rolls. Anything else *fixes* it: the compiler takes its value at this point, and notes that it asked.
//! A test on inputs alone is always fixed, so only rolls ever part a template's paths.

use std::sync::Arc;

use oddsmith_program::{Block, Expr, Kind, Operand, Range, Slot, Stmt};
use oddsmith_syntax::ast;
use rustc_hash::FxHashMap;

use super::{Built, Compiler};
use crate::module::{Global, Meaning};
use crate::trail::{Known, PARTS, Question, Trail};
use crate::value::{Items, List, Number, Pool, Value};

/// Past so many inputs, as in a long loop on a param, working them out at each point would save little.
const MOST_INPUTS: usize = 2_000;

#[derive(Default)]
pub struct Inputs<'a> {
    /// `None` unless this is a template.
    pub trail: Option<Trail<'a>>,
    numbers: FxHashMap<Slot, usize>,
    slots: FxHashMap<usize, Slot>,
    /// Gives each slot its value, before anything else runs.
    pub opening: Block,
}

impl<'a> Inputs<'a> {
    pub fn along(trail: Option<Trail<'a>>) -> Self {
        Self { trail, ..Self::default() }
    }
}

impl Compiler<'_> {
    /// The value of a const, param or table, or the default record of a type.
    pub(super) fn declared(&mut self, global: Global) -> Built<Value> {
        let Some(trail) = &self.inputs.trail else { return Ok(self.setup.global(global)?) };
        let span = trail.spans.of(global);
        Ok(match self.ask_about(global, Question::Read(global)).zip(span) {
            Some((number, span)) => Value::whole(self.input(number, span)),
            None => self.setup.on_trail(global)?,
        })
    }

    /// `chance(probability)`, if that names a param or const that can be an input. No other fraction can.
    pub(super) fn open_chance(&mut self, probability: &ast::Expr) -> Option<Operand> {
        if self.inputs.trail.is_none() || self.variable(probability.root_name()?).is_some() {
            return None;
        }
        let Ok(Some(Meaning::Global(global))) = self.setup.scenario.modules.path(self.frame.module, probability) else {
            return None;
        };
        let hits = self
            .ask_about(global, Question::Chance(global))
            .map(|number| self.input(number, Range::new(1, PARTS - 1)))?;
        Some(self.whole(Expr::Chance { hits, out_of: Operand::Const(PARTS) }))
    }

    /// Asks `question` if `global` can differ from point to point.
    fn ask_about(&mut self, global: Global, question: Question) -> Option<usize> {
        let trail = self.inputs.trail.as_mut()?;
        let is_settled = self.setup.on_trail(global).is_ok() && !self.setup.rests_on_params(global);
        if is_settled { None } else { trail.ask(self.setup, question) }
    }

    fn input(&mut self, number: usize, range: Range) -> Operand {
        let slot = *self.inputs.slots.entry(number).or_insert_with(|| {
            let slot = self.program.add_slot(Kind::Whole, range);
            self.inputs.numbers.insert(slot, number);
            self.inputs.opening.push(Stmt::Let(slot, Expr::Input(number)));
            slot
        });
        // It may be a test, and no test is left open.
        if Range::TRUTH.covers(range) { self.fixed(slot.into()) } else { self.if_fixed(slot.into()) }
    }

    pub(super) fn input_number(&self, word: Operand) -> Option<usize> {
        self.inputs.numbers.get(&word.slot()?).copied()
    }

    /// `word`, as a constant if it is an input that has been fixed.
    fn if_fixed(&self, word: Operand) -> Operand {
        self.input_number(word).and_then(|_| self.range(word).single()).map_or(word, Operand::Const)
    }

    /// Gives `expr` the value of each input that is fixed, or that it fixes.
    pub(super) fn put_in_fixed(&mut self, expr: &mut Expr) {
        match expr {
            _ if self.inputs.numbers.is_empty() => {}
            Expr::Table(_, at) => *at = self.fixed(*at),
            _ => expr.reads_mut(&mut |word| *word = self.if_fixed(*word)),
        }
    }

    /// The input that stands for `expr`, if it is arithmetic on inputs and constants alone.
    pub(super) fn on_inputs(&mut self, expr: &Expr, range: Range) -> Option<Operand> {
        self.inputs.trail.as_ref()?;
        let known = |word: Operand| match word {
            Operand::Const(word) => Some(Known::Constant(word)),
            Operand::Slot(_) => self.input_number(word).map(Known::Input),
        };
        let question = match *expr {
            Expr::Unary(op, a) => Question::Unary(op, known(a)?),
            Expr::Binary(op, a, b) => Question::Binary(op, known(a)?, known(b)?),
            _ => return None,
        };
        let number = self.inputs.trail.as_mut()?.ask(self.setup, question)?;
        let input = self.input(number, range);
        Some(if number < MOST_INPUTS { input } else { self.fixed(input) })
    }

    /// `word`, as a constant unless it is rolled.
    pub(super) fn fixed(&mut self, word: Operand) -> Operand {
        let (Some(number), Some(trail), Operand::Slot(slot)) = (self.input_number(word), &mut self.inputs.trail, word)
        else {
            return word;
        };
        trail.ask(self.setup, Question::Fix(number));
        let value = trail.inputs[number];
        self.program.slots[slot.index()].range = Range::only(value);
        Operand::Const(value)
    }

    /// Gives a template up if `word` is rolled. Its range then sets a size, such as the kinds of card in a deck,
    /// and over all the points of a study that can be far wider than at any one.
    pub(super) fn sized_by(&self, word: Operand) -> Built<()> {
        if self.inputs.trail.is_some() && word.slot().is_some() {
            return self.mistake("a roll sets a size here, so each point needs a Program of its own", "");
        }
        Ok(())
    }

    pub(super) fn fixed_number(&mut self, number: Number) -> Number {
        Number { word: self.fixed(number.word), ..number }
    }

    pub(super) fn fixed_of(&mut self, expr: &ast::Expr) -> Built<Value> {
        self.value(expr).map(|value| self.fixed_value(value))
    }

    /// `value` with no input left in it.
    pub(super) fn fixed_value(&mut self, value: Value) -> Value {
        if self.inputs.numbers.is_empty() {
            return value;
        }
        let mut each = |parts: &[Value]| parts.iter().map(|part| self.fixed_value(part.clone())).collect();
        match value {
            Value::Record(of, fields) => Value::Record(of, Arc::new(each(&fields))),
            Value::List(list) => Value::List(self.fixed_list(list)),
            Value::Number(number) => self.fixed_number(number).into(),
            Value::Pool(pool) => Value::Pool(Pool { sum: self.fixed(pool.sum), ..pool }),
            other => other,
        }
    }

    pub(super) fn fixed_list(&mut self, list: Arc<List>) -> Arc<List> {
        match &list.items {
            Items::Apart { items, rolled: 1.. } if !self.inputs.numbers.is_empty() => {
                let items = items.iter().map(|item| self.fixed_value(item.clone())).collect();
                Arc::new(List::apart(list.len, items, list.keys.clone()))
            }
            _ => list,
        }
    }
}
