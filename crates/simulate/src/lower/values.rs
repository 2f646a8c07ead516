//! Values while they are lowered, the columns that hold them, and the writing of slots.

use oddsmith_program::{Binary, Expr, Kind, Operand, Range, Slot};

use super::Lowerer;
use crate::code::{Action, Arith, Holds, Op, Overflow, Reg, RegInfo, Width};

/// Stands in the expression of an [`Action::Scalar`], whose operands are registers.
pub const UNUSED: Operand = Operand::Const(0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Constant(i64),
    /// `range` holds what running lanes have, so long as no column overflows.
    Column {
        reg: Reg,
        range: Range,
    },
    /// A truth, maybe stored as its opposite.
    Bits {
        reg: Reg,
        flip: bool,
    },
}

impl Value {
    pub fn column(reg: Reg, range: Range) -> Self {
        Value::Column { reg, range }
    }

    pub fn bits(reg: Reg) -> Self {
        Value::Bits { reg, flip: false }
    }

    pub fn range(self) -> Range {
        match self {
            Value::Constant(value) => Range::only(value),
            Value::Column { range, .. } => range,
            Value::Bits { .. } => Range::TRUTH,
        }
    }

    /// The opposite of what [`Lowerer::truth`] gave.
    pub fn not(self) -> Self {
        match self {
            Value::Constant(value) => Value::Constant((value == 0).into()),
            Value::Bits { reg, flip } => Value::Bits { reg, flip: !flip },
            Value::Column { .. } => unreachable!("a truth is bits or a constant"),
        }
    }

    /// The same value, known to lie in `bounds`.
    fn within(self, bounds: Range) -> Self {
        match self {
            Value::Column { reg, range } => Value::column(reg, overlap(range, bounds)),
            _ => self,
        }
    }
}

/// What two ranges share. Where that is nothing no trial comes, and any range will do.
pub fn overlap(a: Range, b: Range) -> Range {
    Some(a.intersect(b)).filter(|both| !both.is_empty()).unwrap_or(Range::only(0))
}

impl Lowerer<'_> {
    pub(super) fn reg(&mut self, width: Width, holds: Holds) -> Reg {
        self.code.regs.push(RegInfo { width, holds, is_uniform: false });
        Reg(self.code.regs.len() - 1)
    }

    pub(super) fn uniform_reg(&mut self, width: Width, holds: Holds) -> Reg {
        self.code.regs.push(RegInfo { width, holds, is_uniform: true });
        Reg(self.code.regs.len() - 1)
    }

    pub(super) fn scalar(&mut self, expr: Expr, out: Reg, operands: &[Reg], overflow: Option<Overflow>) {
        self.code.ops.push(Op::new(Action::Scalar(expr, overflow), Some(out), operands, Reg::ALL));
    }

    pub(super) fn width(&self, reg: Reg) -> Width {
        self.code.regs[reg.0].width
    }

    /// The width at which arithmetic can read `value` as it is.
    pub(super) fn width_of(&self, value: Value) -> Width {
        match value {
            Value::Column { reg, .. } => self.width(reg),
            _ => Width::of(value.range()),
        }
    }

    pub(super) fn constant(&mut self, value: i64, width: Width) -> Reg {
        let next = Reg(self.code.regs.len());
        let reg = *self.constants.entry((value, width)).or_insert(next);
        if reg == next { self.uniform_reg(width, Holds::Constant(value)) } else { reg }
    }

    pub(super) fn emit(&mut self, action: Action, width: Width, operands: &[Reg], mask: Reg) -> Reg {
        let out = self.reg(width, Holds::Temporary);
        self.code.ops.push(Op::new(action, Some(out), operands, mask));
        out
    }

    pub(super) fn effect(&mut self, action: Action, operands: &[Reg], mask: Reg) -> &mut Op {
        self.code.ops.push_mut(Op::new(action, None, operands, mask))
    }

    pub(super) fn read(&self, operand: Operand) -> Value {
        match operand {
            Operand::Const(value) => Value::Constant(value),
            // Only a statement that no trial reaches can read a slot that was never written.
            Operand::Slot(slot) => self.values[slot.index()].unwrap_or(Value::Constant(0)),
        }
    }

    /// `value` as a column of `width`. It wraps where it does not fit.
    pub(super) fn fitted(&mut self, value: Value, width: Width) -> Reg {
        match value {
            Value::Constant(value) => self.constant(value, width),
            Value::Column { reg, .. } if self.width(reg) == width => reg,
            Value::Column { reg, .. } | Value::Bits { reg, flip: false } if self.code.regs[reg.0].is_uniform => {
                let out = self.uniform_reg(width, Holds::Temporary);
                self.scalar(Expr::Copy(UNUSED), out, &[reg], None);
                out
            }
            Value::Column { reg, .. } => self.emit(Action::Convert(None), width, &[reg], Reg::ALL),
            Value::Bits { .. } => self.blend(value, Value::Constant(1), Value::Constant(0), width),
        }
    }

    /// `value` as a column of `width`, which is a guess at what `slot` needs.
    pub(super) fn narrow_checked(&mut self, value: Value, width: Width, slot: Slot) -> Reg {
        if width.range().covers(value.range()) {
            return self.fitted(value, width);
        }
        let wide = self.whole(value);
        self.emit(Action::Convert(Some(Overflow::Slot(slot, width))), width, &[wide], self.running)
    }

    pub(super) fn whole(&mut self, value: Value) -> Reg {
        self.fitted(value, self.width_of(value))
    }

    /// `value` as whichever kind of column is at hand.
    pub(super) fn stored(&mut self, value: Value) -> Reg {
        match value {
            Value::Bits { reg, flip: false } => reg,
            Value::Bits { reg, flip: true } => {
                self.emit(Action::And([false, true, false]), Width::Bit, &[Reg::ALL, reg], Reg::ALL)
            }
            _ => self.whole(value),
        }
    }

    /// Whether `value` is not 0, as bits or a constant.
    pub(super) fn truth(&mut self, value: Value) -> Value {
        self.compare(Binary::Ne, value, Value::Constant(0))
    }

    /// A truth's column, and whether to flip it.
    pub(super) fn bits(&mut self, value: Value) -> (Reg, bool) {
        match self.truth(value) {
            Value::Bits { reg, flip } => (reg, flip),
            constant => (Reg::ALL, constant == Value::Constant(0)),
        }
    }

    pub(super) fn and(&mut self, a: Value, b: Value) -> Value {
        match (self.truth(a), self.truth(b)) {
            (Value::Bits { reg: a, flip: flip_a }, Value::Bits { reg: b, flip: flip_b }) => {
                Value::bits(self.emit(Action::And([flip_a, flip_b, false]), Width::Bit, &[a, b], Reg::ALL))
            }
            (Value::Constant(0), _) | (_, Value::Constant(0)) => Value::Constant(0),
            (Value::Constant(_), other) | (other, _) => other,
        }
    }

    /// A new mask: the running lanes for which `test` holds.
    pub(super) fn submask(&mut self, test: Value) -> Reg {
        let ((test, flip), mask) = (self.bits(test), self.reg(Width::Bit, Holds::Variable));
        self.code.ops.push(Op::new(Action::And([false, flip, false]), Some(mask), &[self.running, test], Reg::ALL));
        mask
    }

    pub(super) fn keep_in(&mut self, mask: Reg, test: Value) {
        let (test, flip) = self.bits(test);
        self.code.ops.push(Op::new(Action::And([false, flip, false]), Some(mask), &[mask, test], Reg::ALL));
    }

    pub(super) fn blend(&mut self, test: Value, yes: Value, no: Value, width: Width) -> Reg {
        let (test, flip) = self.bits(test);
        let (yes, no) = if flip { (no, yes) } else { (yes, no) };
        if width == Width::Bit {
            let ((yes, flip_yes), (no, flip_no)) = (self.bits(yes), self.bits(no));
            return self.emit(Action::Blend([flip_yes, flip_no]), width, &[yes, no], test);
        }
        let (no, yes) = (self.fitted(no, width), self.fitted(yes, width));
        self.emit(Action::Arith(Arith::Copy, None), width, &[yes, Reg::ALL, no], test)
    }

    /// The width to try for `slot`, given values of `at_least` this width.
    pub(super) fn guess(&self, slot: Slot, at_least: Width) -> Width {
        let info = self.program.slot(slot);
        if info.kind == Kind::Real {
            Width::I64
        } else {
            self.learned.width(slot).max(at_least).min(Width::of(info.range))
        }
    }

    pub(super) fn assign(&mut self, slot: Slot, expr: &Expr, masked: bool) {
        if let Kind::Array { len, .. } = self.program.slot(slot).kind {
            return self.assign_array(slot, len, expr, masked);
        }
        if self.analysis.is_uniform(slot.into()) {
            return self.assign_uniform(slot, expr);
        }
        if let Some((test, change)) = self.conditional(slot, expr) {
            let submask = self.submask(test);
            let outer = std::mem::replace(&mut self.running, submask);
            self.assign(slot, &change, true);
            self.running = outer;
            return;
        }
        let mut link = self.link(slot, expr);
        let value = link.as_mut().and_then(|link| self.looked_up(slot, link));
        let value = value.unwrap_or_else(|| self.evaluate(slot, expr)).within(self.program.slot(slot).range);
        if masked || !self.lasts(value) || self.analysis.slots[slot.index()].writes > 1 {
            return self.write(slot, value, if masked { self.running } else { Reg::ALL });
        }
        let value = match value {
            // What several operations read is worth making as narrow as it can be.
            Value::Column { reg, range }
                if Width::of(range) < self.width(reg) && self.analysis.slots[slot.index()].reads > 1 =>
            {
                Value::column(self.fitted(value, Width::of(range)), range)
            }
            _ => value,
        };
        self.values[slot.index()] = Some(value);
        if let Some(link) = link.filter(|_| !matches!(value, Value::Constant(_))) {
            self.chains.add(slot, link);
        }
        if let Expr::Select(test, then, Operand::Const(0)) = *expr
            && [test, then].iter().all(|&operand| self.lasts(self.read(operand)))
        {
            self.gated.insert(slot, (test, then));
        }
    }

    fn assign_uniform(&mut self, slot: Slot, expr: &Expr) {
        let (range, is_variable) = (self.program.slot(slot).range, self.analysis.slots[slot.index()].writes > 1);
        let mut words = Vec::new();
        expr.reads(&mut |operand| words.push(self.read(operand)));
        let operands: Vec<Reg> = words.iter().map(|&word| self.stored(word)).collect();
        let out = match self.values[slot.index()] {
            Some(Value::Column { reg, .. } | Value::Bits { reg, .. }) => reg,
            _ => {
                // A wide operand mostly makes a wide result, and it saves a restart to take that for granted.
                let least = match *expr {
                    Expr::Table(ref items, _) => Width::of(Range::spanning(items.iter().copied())),
                    _ => words.iter().map(|&word| self.width_of(word)).fold(Width::I8, Width::max),
                };
                let width = if Range::TRUTH.covers(range) { Width::Bit } else { self.guess(slot, least) };
                self.uniform_reg(width, if is_variable { Holds::Variable } else { Holds::Temporary })
            }
        };
        let width = self.width(out);
        let overflow = (!width.range().covers(range)).then_some(Overflow::Slot(slot, width));
        self.scalar(expr.clone(), out, &operands, overflow);
        self.chains.forget(|base| base == out);
        let value =
            if width == Width::Bit { Value::bits(out) } else { Value::column(out, overlap(range, width.range())) };
        self.values[slot.index()] = Some(value);
    }

    /// Whether no later write changes `value`.
    pub(super) fn lasts(&self, value: Value) -> bool {
        match value {
            Value::Constant(_) => true,
            Value::Column { reg, .. } | Value::Bits { reg, .. } => self.code.regs[reg.0].holds == Holds::Temporary,
        }
    }

    /// Where `expr` changes `slot` only if a test holds: the test, and the change.
    fn conditional(&mut self, slot: Slot, expr: &Expr) -> Option<(Value, Expr)> {
        let own = Operand::Slot(slot);
        let is_bits = |operand| matches!(self.read(operand), Value::Bits { .. });
        let (test, holds, change) = match *expr {
            Expr::Select(test, changed, kept) if kept == own => (test, true, Expr::Copy(changed)),
            Expr::Select(test, kept, changed) if kept == own => (test, false, Expr::Copy(changed)),
            Expr::Binary(op @ (Binary::Add | Binary::Sub), kept, test) if kept == own && is_bits(test) => {
                (test, true, Expr::Binary(op, own, Operand::Const(1)))
            }
            Expr::Binary(op @ (Binary::Add | Binary::Sub), kept, Operand::Slot(by)) if kept == own => {
                let &(test, by) = self.gated.get(&by)?;
                (test, true, Expr::Binary(op, own, by))
            }
            _ => return None,
        };
        let test = self.truth(self.read(test));
        Some((if holds { test } else { test.not() }, change))
    }

    fn write(&mut self, slot: Slot, value: Value, mask: Reg) {
        let variable = self.values[slot.index()].unwrap_or_else(|| self.variable(slot, value));
        self.values[slot.index()] = Some(variable);
        let op = match variable {
            Value::Bits { reg, .. } => match (self.bits(value), mask) {
                ((value, flip), Reg::ALL) => {
                    Op::new(Action::And([false, flip, false]), Some(reg), &[mask, value], mask)
                }
                ((value, flip), _) => Op::new(Action::Blend([flip, false]), Some(reg), &[value, reg], mask),
            },
            Value::Column { reg, .. } => {
                let value = self.narrow_checked(value, self.width(reg), slot);
                self.chains.forget(|base| base == reg);
                let kept = if mask == Reg::ALL { Reg::ALL } else { reg };
                Op::new(Action::Arith(Arith::Copy, None), Some(reg), &[value, Reg::ALL, kept], mask)
            }
            Value::Constant(_) => unreachable!("a slot that is written again has a column"),
        };
        self.code.ops.push(op);
    }

    fn variable(&mut self, slot: Slot, first: Value) -> Value {
        let range = self.program.slot(slot).range;
        if Range::TRUTH.covers(range) {
            return Value::bits(self.reg(Width::Bit, Holds::Variable));
        }
        let width = self.guess(slot, self.width_of(first));
        Value::column(self.reg(width, Holds::Variable), overlap(range, width.range()))
    }
}
