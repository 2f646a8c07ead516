//! Lowers arrays. An array is a column for each of its items.

use oddsmith_program::{Binary, Expr, Kind, Operand, Range, Slot};

use super::Lowerer;
use super::values::{Value, overlap};
use crate::code::{Action, Holds, Op, Overflow, Reg, Width};

impl Lowerer<'_> {
    /// The rows that are kept of `array`, their width and their number.
    fn rows(&mut self, array: Slot) -> (Reg, Width, usize) {
        let Kind::Array { len, real } = self.program.slot(array).kind else { unreachable!("only arrays have rows") };
        let len = self.analysis.tail(array).map_or(len, |tail| self.learned.rows(len).max(tail.start));
        if let Some(Value::Column { reg, .. }) = self.values[array.index()] {
            return (reg, self.width(reg), len);
        }
        let family = self.family(array);
        let guess = self.learned.exact_width(family).max(self.analysis.slots[family.index()].least);
        let width = if real { Width::I64 } else { guess };
        let reg = self.reg(width, Holds::Rows(len));
        self.values[array.index()] = Some(Value::column(reg, overlap(self.program.slot(array).range, width.range())));
        (reg, width, len)
    }

    fn family(&self, array: Slot) -> Slot {
        self.analysis.slots[array.index()].family
    }

    fn row(&mut self, at: Value, width: Width, len: usize) -> Reg {
        self.position(at, if width.is_short(len) { width } else { Width::I32 })
    }

    pub(super) fn assign_array(&mut self, slot: Slot, len: usize, expr: &Expr, masked: bool) {
        let (out, width, kept) = self.rows(slot);
        let mask = if masked { self.running } else { Reg::ALL };
        if let Expr::Copy(Operand::Slot(array)) | Expr::Store { array, .. } | Expr::Adjust { array, .. } = *expr
            && array != slot
        {
            let (from, ..) = self.rows(array);
            self.code.ops.push(Op::new(Action::CopyRows, Some(out), &[from], mask));
        }
        let op = match *expr {
            Expr::Copy(_) => return,
            Expr::Array(ref items) => {
                Op::new(Action::Fill(items[..kept.min(items.len())].into(), 1), Some(out), &[], mask)
            }
            Expr::Vacant(word) => Op::new(Action::Fill([word].into(), kept), Some(out), &[], mask),
            Expr::Store { at, value, .. } | Expr::Adjust { at, by: value, .. } => {
                let adds = matches!(expr, Expr::Adjust { .. });
                let may_overflow = adds && width < Width::of(self.program.slot(slot).range);
                let overflow = may_overflow.then_some(Overflow::Slot(self.family(slot), width));
                let operands = [
                    self.row(self.read(at), width, kept),
                    self.narrow_checked(self.read(value), width, self.family(slot)),
                ];
                let past_end = (kept < len).then_some(Overflow::Rows { len, kept });
                Op::new(Action::Store { adds, overflow, past_end }, Some(out), &operands, self.running)
            }
            Expr::Order { keys, len } => {
                let real = matches!(self.program.slot(keys).kind, Kind::Array { real: true, .. });
                let operands = [self.rows(keys).0, self.whole(self.read(len))];
                Op::new(
                    Action::Order { real, clears: !self.source.owns_slot(slot) },
                    Some(out),
                    &operands,
                    self.running,
                )
            }
            _ => unreachable!("{expr:?} gives no array"),
        };
        self.code.ops.push(op);
    }

    pub(super) fn load(&mut self, array: Slot, at: Value) -> Value {
        let ((rows, width, kept), len) = (self.rows(array), self.program.slot(array).kind.rows());
        let rest = self.analysis.tail(array).filter(|_| kept < len).map_or(0, |tail| tail.word);
        let (row, range) = (self.row(at, width, kept), self.read(array.into()).range().union(Range::only(0)));
        let item = Value::column(self.emit(Action::Load(rest), width, &[rows, row], self.running), range);
        if rest == 0 {
            return item;
        }
        let above = self.compare(Binary::Le, Value::Constant(0), at);
        let below = self.compare(Binary::Lt, at, Value::Constant(len as i64));
        let is_inside = self.and(above, below);
        self.select(is_inside, item, Value::Constant(0))
    }

    pub(super) fn weighted(&mut self, weights: Slot, total: Value) -> Value {
        let (rows, width, len) = self.rows(weights);
        let ticket = self.die(total, 0);
        let ticket = self.narrow_checked(ticket, width, self.family(weights));
        Value::column(
            self.emit(Action::Pick, width, &[rows, ticket], self.running),
            Range::new(0, len.max(1) as i64 - 1),
        )
    }
}
