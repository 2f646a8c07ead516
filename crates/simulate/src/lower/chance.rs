//! Lowers draws. Which kind of draw is used depends on the Program alone, never on a width.

use std::sync::Arc;

use oddsmith_program::{Binary, Odds, Operand, Range, Slot, to_real};
use rustc_hash::FxHashMap;

use super::Lowerer;
use super::values::{Value, overlap};
use crate::alias::Tables;
use crate::code::{Action, Arith, Op, Overflow, Reg, Width};

/// The tables made so far, by the address of their odds in the Program.
#[derive(Default)]
pub struct TableCache(FxHashMap<usize, Arc<Tables>>);

impl Lowerer<'_> {
    pub(super) fn draw(&mut self, slot: Slot, odds: &Arc<Odds>) -> Value {
        let (range, count) = (odds.range(), odds.outcomes.len());
        match odds.outcomes[..] {
            [] => Value::Constant(0),
            [(only, _)] => Value::Constant(only),
            [(low, misses), (high, hits)] => {
                let hit = self.coin(hits, misses);
                self.select(hit, Value::Constant(high), Value::Constant(low))
            }
            [(_, first), ..]
                if range.count() == count as u64
                    && (count > 64 || !count.is_power_of_two())
                    && odds.outcomes.iter().all(|&(_, chance)| chance == first) =>
            {
                self.die(Value::Constant(count as i64), range.low)
            }
            _ => {
                let cached = self.tables.0.entry(Arc::as_ptr(odds) as usize);
                let tables = cached.or_insert_with(|| Arc::new(Tables::new(odds))).clone();
                self.draw_from(slot, &tables, range)
            }
        }
    }

    fn draw_from(&mut self, slot: Slot, tables: &Tables, range: Range) -> Value {
        let (mut value, mut escaped) = (Value::Constant(0), Value::Constant(1));
        if let Some(common) = &tables.common {
            let bytes = self.emit(Action::Draw(common.bytes.clone()), Width::I8, &[], self.running);
            value = match &common.values {
                Some(values) => self.lookup(values, Value::column(bytes, Range::new(0, values.len() as i64))),
                None => Value::column(bytes, common.range),
            };
            if tables.rare.is_some() {
                let escape = Value::Constant(common.escape.into());
                escaped = self.compare(Binary::Eq, Value::column(bytes, Width::I8.range()), escape);
            }
        }
        let Some(rare) = &tables.rare else { return value };
        let mask = self.submask(escaped);
        let width = if tables.common.is_some() { self.guess(slot, Width::I8) } else { Width::of(range) };
        let width = width.max(self.width_of(value));
        let out = self.fitted(value, width);
        let out = if tables.common.is_some() {
            out
        } else {
            self.emit(Action::Arith(Arith::Copy, None), width, &[out], Reg::ALL)
        };
        self.code.ops.push(Op::new(Action::DrawWide(rare.clone(), Overflow::Slot(slot, width)), Some(out), &[], mask));
        Value::column(out, overlap(range, width.range()))
    }

    /// True in proportion to `hits`. The rarer side is drawn, since a real keeps more digits of it.
    fn coin(&mut self, hits: f64, misses: f64) -> Value {
        if hits <= 0.0 || misses <= 0.0 {
            return Value::Constant((hits > 0.0).into());
        }
        let reg = self.emit(Action::Coin(hits.min(misses) / (hits + misses)), Width::Bit, &[], self.running);
        Value::Bits { reg, flip: misses < hits }
    }

    /// One of `sides` numbers that start at `first`.
    pub(super) fn die(&mut self, sides: Value, first: i64) -> Value {
        let range = Range::new(first, first.saturating_add(sides.range().high.max(1) - 1));
        let width = self.width_of(sides).max(Width::of(range));
        let sides = self.fitted(sides, width);
        Value::column(self.emit(Action::Die(first), width, &[sides], self.running), range)
    }

    pub(super) fn chance(&mut self, hits: Operand, out_of: Operand) -> Value {
        if let (Operand::Const(hits), Operand::Const(out_of)) = (hits, out_of) {
            return self.coin(hits as f64, out_of.saturating_sub(hits) as f64);
        }
        let (hits, out_of) = (self.read(hits), self.read(out_of));
        let width = self.width_of(hits).max(self.width_of(out_of));
        let operands = [self.fitted(out_of, width), self.fitted(hits, width)];
        Value::bits(self.emit(Action::Chance, Width::Bit, &operands, self.running))
    }

    pub(super) fn real_chance(&mut self, chance: Operand) -> Value {
        if let Operand::Const(chance) = chance {
            return self.coin(to_real(chance), 1.0 - to_real(chance));
        }
        // Reals that are not negative have the order of their bits.
        let unit = self.wide(Action::Uniform, &[]);
        self.compare(Binary::Lt, unit, self.read(chance))
    }
}
