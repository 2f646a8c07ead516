//! Lowers arithmetic, at the narrowest width that its ranges allow or that is worth a try.

use std::sync::Arc;

use oddsmith_program::cost::QUICK_TABLE;
use oddsmith_program::{Binary, Expr, Kind, Range, Slot, Unary};

use super::Lowerer;
use super::values::{Value, overlap};
use crate::code::{Action, Arith, Overflow, Reg, Width};

impl Lowerer<'_> {
    /// The whole or real that `expr` gives to `slot`.
    pub(super) fn evaluate(&mut self, slot: Slot, expr: &Expr) -> Value {
        match *expr {
            Expr::Copy(a) => self.read(a),
            Expr::Unary(op, a) => self.unary(slot, op, self.read(a)),
            Expr::Binary(op, a, b) => self.binary(slot, op, self.read(a), self.read(b)),
            Expr::Select(test, a, b) => self.select(self.read(test), self.read(a), self.read(b)),
            Expr::Table(ref items, at) => self.lookup(items, self.read(at)),
            Expr::Draw(ref odds) => self.draw(slot, odds),
            Expr::Die(sides) => self.die(self.read(sides), 1),
            Expr::Chance { hits, out_of } => self.chance(hits, out_of),
            Expr::RealChance(chance) => self.real_chance(chance),
            Expr::Uniform => self.wide(Action::Uniform, &[]),
            Expr::Normal => self.wide(Action::Normal, &[]),
            Expr::Load { array, at } => self.load(array, self.read(at)),
            Expr::Weighted { weights, total } => self.weighted(weights, self.read(total)),
            Expr::Follow { ref policy, ref keys } => {
                let keys = keys.iter().map(|&key| self.stored(self.read(key))).collect();
                let option = self.wide(Action::Follow(policy.clone()), &[]);
                self.code.ops.last_mut().expect("it was just added").more = keys;
                self.narrow_for(slot, option)
            }
            _ => unreachable!("{expr:?} gives no word that a simulation can know"),
        }
    }

    /// An operation on 64-bit lanes.
    pub(super) fn wide(&mut self, action: Action, operands: &[Value]) -> Value {
        let operands: Vec<Reg> = operands.iter().map(|&value| self.fitted(value, Width::I64)).collect();
        Value::column(self.emit(action, Width::I64, &operands, self.running), Range::ANY)
    }

    /// A 64-bit result at the width to try for `slot`, so that what follows need not be wide.
    fn narrow_for(&mut self, slot: Slot, value: Value) -> Value {
        let width = self.guess(slot, Width::I8);
        Value::column(self.narrow_checked(value, width, slot), overlap(value.range(), width.range()))
    }

    fn unary(&mut self, slot: Slot, op: Unary, a: Value) -> Value {
        match (op, a) {
            (_, Value::Constant(a)) => Value::Constant(op.apply(a)),
            (Unary::Not, _) => self.truth(a).not(),
            (Unary::Abs, _) if a.range().low >= 0 => a,
            (Unary::Abs, _) => {
                self.speculative(slot, Arith::Abs, [a, Value::Constant(0)], op.range(a.range()), Action::Unary(op))
            }
            _ => {
                let result = self.wide(Action::Unary(op), &[a]);
                self.finished(slot, result)
            }
        }
    }

    /// A 64-bit result as the kind of value that `slot` holds.
    fn finished(&mut self, slot: Slot, result: Value) -> Value {
        match self.program.slot(slot) {
            info if info.kind == Kind::Real => result,
            info if Range::TRUTH.covers(info.range) => self.truth(result),
            _ => self.narrow_for(slot, result),
        }
    }

    fn binary(&mut self, slot: Slot, op: Binary, a: Value, b: Value) -> Value {
        use Binary::*;
        let range = overlap(op.range(a.range(), b.range()), self.program.slot(slot).range);
        let is_bits = |value| matches!(value, Value::Bits { .. });
        match (op, a, b) {
            (_, Value::Constant(a), Value::Constant(b)) => Value::Constant(op.apply(a, b)),
            (Eq | Ne | Lt | Le, ..) => self.compare(op, a, b),
            (And, ..) => self.and(a, b),
            (Or, ..) => {
                let (a, b) = (self.truth(a), self.truth(b));
                self.and(a.not(), b.not()).not()
            }
            (Mul, test, other) | (Mul, other, test) if is_bits(test) => self.select(test, other, Value::Constant(0)),
            (Add, ..) => {
                self.speculative(slot, Arith::Add, if is_bits(a) { [b, a] } else { [a, b] }, range, Action::Binary(op))
            }
            (Sub, ..) => self.speculative(slot, Arith::Sub, [a, b], range, Action::Binary(op)),
            (Min | Max, ..) => self.extreme(op, a, b),
            (Mul, _, Value::Constant(2)) => self.binary(slot, Add, a, a),
            // A bound that is far off is most likely no real one.
            (Mul, ..)
                if Width::of(self.program.slot(slot).range) > Width::I16
                    && self.width_of(a).max(self.width_of(b)).max(self.learned.width(slot)) <= Width::I16 =>
            {
                self.speculative(slot, Arith::Mul, [a, b], range, Action::Binary(op))
            }
            (Mul, ..) if range.magnitude() < i64::MAX => self.arith(Arith::Mul, a, b, range),
            (Pow, _, Value::Constant(2)) => self.binary(slot, Mul, a, a),
            (Div | Mod, _, Value::Constant(by @ 1..)) if by.count_ones() == 1 => match op {
                Div => self.arith(
                    Arith::ShiftRight(by.ilog2().min(8 * self.width_of(a).bytes() as u32 - 1)),
                    a,
                    Value::Constant(0),
                    range,
                ),
                _ => self.arith(Arith::BitAnd, a, Value::Constant(by - 1), range),
            },
            (Div | Mod | Pow | Gcd, _, Value::Constant(b)) if is_small(a) => self.tabulated(a, |a| op.apply(a, b)),
            (Div | Mod | Pow | Gcd, Value::Constant(a), _) if is_small(b) => self.tabulated(b, |b| op.apply(a, b)),
            (Div | Mod, ..) if self.width_for(a, b, range) < Width::I64 => {
                let width = self.width_for(a, b, range);
                let operands = [self.fitted(a, width), self.fitted(b, width)];
                let result = self.emit(Action::Divide { remainder: op == Mod }, width, &operands, Reg::ALL);
                Value::column(self.fitted(Value::column(result, range), Width::of(range)), range)
            }
            _ => {
                let result = self.wide(Action::Binary(op), &[a, b]);
                self.finished(slot, result)
            }
        }
    }

    fn width_for(&self, a: Value, b: Value, result: Range) -> Width {
        self.width_of(a).max(self.width_of(b)).max(Width::of(result))
    }

    /// An operation whose result is known to lie in `range`.
    fn arith(&mut self, op: Arith, a: Value, b: Value, range: Range) -> Value {
        let width = self.width_for(a, b, range);
        let operands = [self.fitted(a, width), self.fitted(b, width)];
        Value::column(self.emit(Action::Arith(op, None), width, &operands, Reg::ALL), range)
    }

    /// An operation that seldom needs more room than its operands. `saturating` is its widest form.
    fn speculative(&mut self, slot: Slot, op: Arith, [a, b]: [Value; 2], range: Range, saturating: Action) -> Value {
        let width = self.width_of(a).max(self.width_of(b)).max(self.learned.width(slot).min(Width::of(range)));
        if width == Width::I64 && range.magnitude() == i64::MAX {
            return self.wide(saturating, &[a, b]);
        }
        let overflow = (!width.range().covers(range)).then_some(Overflow::Slot(slot, width));
        let first = self.fitted(a, width);
        let (second, mask) = match (b, overflow) {
            (Value::Bits { .. }, Some(_)) => (self.constant(1, width), self.submask(b)),
            (Value::Bits { .. }, None) => (self.constant(1, width), self.stored(b)),
            (_, Some(_)) => (self.fitted(b, width), self.running),
            (_, None) => (self.fitted(b, width), Reg::ALL),
        };
        let kept = if matches!(b, Value::Bits { .. }) { first } else { Reg::ALL };
        let result = self.emit(Action::Arith(op, overflow), width, &[first, second, kept], mask);
        Value::column(result, overlap(range, width.range()))
    }

    fn extreme(&mut self, op: Binary, a: Value, b: Value) -> Value {
        for (low, high) in [(a, b), (b, a)] {
            if low.range().high <= high.range().low {
                return if op == Binary::Min { low } else { high };
            }
        }
        self.arith(if op == Binary::Min { Arith::Min } else { Arith::Max }, a, b, op.range(a.range(), b.range()))
    }

    /// `op` is `Eq`, `Ne`, `Lt` or `Le`. The result is bits or a constant.
    pub(super) fn compare(&mut self, op: Binary, a: Value, b: Value) -> Value {
        if let Some(known) = op.range(a.range(), b.range()).single() {
            return Value::Constant(known);
        }
        match (op, a, b) {
            // The test is not settled, so it is the truth itself or its opposite.
            (_, Value::Bits { .. }, Value::Constant(b)) => {
                if op.apply(1, b) == 1 {
                    a
                } else {
                    a.not()
                }
            }
            (_, Value::Constant(a), Value::Bits { .. }) => {
                if op.apply(a, 1) == 1 {
                    b
                } else {
                    b.not()
                }
            }
            (Binary::Ne, ..) => self.compare(Binary::Eq, a, b).not(),
            (Binary::Le, ..) => self.compare(Binary::Lt, b, a).not(),
            (Binary::Eq, Value::Bits { .. }, Value::Bits { .. }) => self.select(a, b, b.not()),
            _ => {
                let width = self.width_of(a).max(self.width_of(b));
                let operands = [self.fitted(a, width), self.fitted(b, width)];
                let action = Action::Compare { equal: op == Binary::Eq, flips: [false; 2] };
                Value::bits(self.emit(action, Width::Bit, &operands, Reg::ALL))
            }
        }
    }

    pub(super) fn select(&mut self, test: Value, yes: Value, no: Value) -> Value {
        let range = yes.range().union(no.range());
        let is_truth = |value| matches!(value, Value::Bits { .. } | Value::Constant(0 | 1));
        match (self.truth(test), yes, no) {
            (Value::Constant(0), ..) => no,
            (Value::Constant(_), ..) => yes,
            (test, _, Value::Constant(0)) if is_truth(yes) => self.and(test, yes),
            (test, Value::Constant(1), _) if is_truth(no) => self.and(test.not(), no.not()).not(),
            (test, Value::Constant(0), _) if is_truth(no) => self.and(test.not(), no),
            (test, ..) if is_truth(yes) && is_truth(no) => Value::bits(self.blend(test, yes, no, Width::Bit)),
            (test, ..) => Value::column(self.blend(test, yes, no, self.width_for(yes, no, range)), range),
        }
    }

    fn tabulated(&mut self, operand: Value, apply: impl Fn(i64) -> i64) -> Value {
        self.lookup(&(0..=operand.range().high).map(apply).collect(), operand)
    }

    pub(super) fn lookup(&mut self, items: &Arc<[i64]>, at: Value) -> Value {
        let item = |at: i64| items.get(at as usize).copied().unwrap_or(0);
        if !matches!(at, Value::Column { .. }) {
            let Range { low, high } = at.range();
            return self.select(
                at,
                Value::Constant(item(high)),
                Value::Constant(item(if low < high { low } else { high })),
            );
        }
        let reached = items.len().min(at.range().high.clamp(0, i32::MAX.into()) as usize + 1);
        let items: Arc<[i64]> = if reached < items.len() { items[..reached].into() } else { items.clone() };
        let range = Range::spanning(items.iter().copied().chain([0]));
        let at = self
            .position(at, if reached < QUICK_TABLE || self.width_of(at) == Width::I8 { Width::I8 } else { Width::I32 });
        Value::column(self.emit(Action::Lookup(items), Width::of(range), &[at], self.running), range)
    }

    /// A position at `width`. One that does not fit becomes the nearest that does, which is out of bounds too.
    pub(super) fn position(&mut self, at: Value, width: Width) -> Reg {
        let at = self.extreme(Binary::Min, at, Value::Constant(width.range().high));
        let at = self.extreme(Binary::Max, at, Value::Constant(width.range().low));
        self.fitted(at, width)
    }
}

pub fn is_small(value: Value) -> bool {
    Range::new(0, QUICK_TABLE as i64 - 1).covers(value.range())
}
