//! In a template, the whole numbers that are known before any roll but differ from point to point.
//!
//! Such an *input* sits in a slot, as a rolled number would, while it is only added, multiplied, bounded and set
//! against rolls. Anything else *fixes* it: the compiler takes its value at this point, and notes that it asked.
//! A test on inputs is always fixed, so a template takes the same branches as a plain compilation.

use std::sync::Arc;

use oddsmith_program::{Block, Expr, Kind, Operand, Range, Slot, Stmt};
use oddsmith_syntax::ast;
use rustc_hash::FxHashMap;

use super::{Built, Compiler};
use crate::module::Global;
use crate::trail::Trail;
use crate::value::{Items, List, Number, Pool, Value};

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
        let value = self
            .setup
            .global(global)
            .inspect_err(|_| self.inputs.trail.iter_mut().for_each(|trail| trail.is_broken = true))?;
        let trail = self.inputs.trail.as_mut().filter(|_| self.setup.rests_on_params(global));
        Ok(match trail.and_then(|trail| trail.read(global, &value)) {
            Some((number, range)) => Value::whole(self.input(number, range)),
            None => value,
        })
    }

    fn input(&mut self, number: usize, range: Range) -> Operand {
        let slot = *self.inputs.slots.entry(number).or_insert_with(|| {
            let slot = self.program.add_slot(Kind::Whole, range);
            self.inputs.numbers.insert(slot, number);
            self.inputs.opening.push(Stmt::Let(slot, Expr::Input(number)));
            slot
        });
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
        self.inputs.trail.as_ref().filter(|_| matches!(expr, Expr::Unary(..) | Expr::Binary(..)))?;
        let (mut numbered, mut is_rolled) = (expr.clone(), false);
        numbered.reads_mut(&mut |word| match self.input_number(*word) {
            Some(number) => *word = Slot(number as u32).into(),
            None => is_rolled |= word.slot().is_some(),
        });
        let trail = self.inputs.trail.as_mut().filter(|_| !is_rolled)?;
        Some(match trail.work_out(numbered) {
            Ok(number) => self.input(number, range),
            Err(word) => Operand::Const(word),
        })
    }

    /// `word`, as a constant unless it is rolled.
    pub(super) fn fixed(&mut self, word: Operand) -> Operand {
        let (Some(number), Some(trail), Operand::Slot(slot)) = (self.input_number(word), &mut self.inputs.trail, word)
        else {
            return word;
        };
        let value = trail.fix(number);
        self.program.slots[slot.index()].range = Range::only(value);
        Operand::Const(value)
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
