//! A long chain of arithmetic on one small number, such as a `match` or a formula of a level, becomes
//! one look-up in a table. What the chain had worked out on the way is then dropped as unread.

use std::sync::Arc;

use oddsmith_program::{Binary, Expr, Kind, Operand, Range, Slot, Unary};
use rustc_hash::FxHashMap;

use super::Lowerer;
use super::numbers::is_small;
use super::values::Value;
use crate::code::{Reg, Width};

/// The plain operations that a look-up is worth, for a whole and for a real.
const WORTH_A_TABLE: [u32; 2] = [4, 24];

/// The slots whose value follows from one small column alone.
#[derive(Default)]
pub struct Chains(FxHashMap<Slot, Link>);

pub struct Link {
    /// The column, and the most that it holds.
    base: (Reg, i64),
    expr: Expr,
    cost: u32,
    table: Option<Arc<[i64]>>,
}

impl Chains {
    /// Forgets what follows from the columns that have `changed`.
    pub fn forget(&mut self, changed: impl Fn(Reg) -> bool) {
        if !self.0.is_empty() {
            self.0.retain(|_, link| !changed(link.base.0));
        }
    }

    pub fn add(&mut self, slot: Slot, link: Link) {
        self.0.insert(slot, link);
    }
}

impl Lowerer<'_> {
    /// How `expr` follows from one small column, if it does.
    pub(super) fn link(&self, expr: &Expr) -> Option<Link> {
        let mut cost = match expr {
            Expr::Copy(_) => 0,
            Expr::Unary(Unary::Exp | Unary::Ln | Unary::Tidy, _) | Expr::Binary(Binary::RealPow | Binary::Gcd, ..) => {
                100
            }
            Expr::Unary(Unary::Not | Unary::Abs, _) | Expr::Select(..) | Expr::Table(..) => 1,
            Expr::Binary(Binary::Mul | Binary::Div | Binary::Mod | Binary::Pow, ..) => 3,
            Expr::Binary(op, ..) if !op.gives_real() => 1,
            Expr::Unary(..) | Expr::Binary(..) => 12,
            _ => return None,
        };
        let (mut base, mut is_chain) = (None, true);
        expr.reads(&mut |operand| {
            let (own, before) = match (operand.slot().and_then(|slot| self.chains.0.get(&slot)), self.read(operand)) {
                (_, Value::Constant(_)) => return,
                (Some(link), _) => (Some(link.base), link.cost),
                (None, value @ Value::Column { reg, range }) => (is_small(value).then_some((reg, range.high)), 0),
                (None, Value::Bits { .. }) => (None, 0),
            };
            is_chain &= own.is_some() && *base.get_or_insert(own) == own;
            cost = before.saturating_add(cost);
        });
        base.flatten().filter(|_| is_chain).map(|base| Link { base, expr: expr.clone(), cost, table: None })
    }

    /// The value of `slot` from a table, if its chain is long enough.
    pub(super) fn looked_up(&mut self, slot: Slot, link: &mut Link) -> Option<Value> {
        let info = self.program.slot(slot);
        // A truth takes a comparison as well.
        let worth =
            WORTH_A_TABLE[usize::from(info.kind == Kind::Real)] + 2 * u32::from(Range::TRUTH.covers(info.range));
        if link.cost < worth || matches!(link.expr, Expr::Copy(_)) {
            return None;
        }
        let (reg, most) = link.base;
        let table = self.table(slot, &link.expr, most);
        Some(self.lookup(link.table.insert(table), Value::column(reg, Range::new(0, most))))
    }

    /// What `expr` gives to `slot` for each number of the base, up to `most`.
    fn table(&mut self, slot: Slot, expr: &Expr, most: i64) -> Arc<[i64]> {
        let mut operands = Vec::new();
        expr.reads(&mut |operand| operands.push(self.table_of(operand, most)));
        let range = Width::of(self.program.slot(slot).range).range();
        let item = |at: usize| match expr {
            Expr::Unary(op, _) => op.apply(operands[0][at]),
            Expr::Binary(op, ..) => op.apply(operands[0][at], operands[1][at]),
            Expr::Select(..) => operands[if operands[0][at] != 0 { 1 } else { 2 }][at],
            Expr::Table(items, _) => items.get(operands[0][at] as usize).copied().unwrap_or(0),
            _ => operands[0][at],
        };
        // No trial reads an item outside the slot's range, so those need not widen the table.
        (0..=most as usize).map(|at| item(at).max(range.low).min(range.high)).collect()
    }

    fn table_of(&mut self, operand: Operand, most: i64) -> Arc<[i64]> {
        let link = operand.slot().and_then(|slot| Some((slot, self.chains.0.remove(&slot)?)));
        match (self.read(operand), link) {
            (_, Some((slot, mut link))) => {
                let table = link.table.take().unwrap_or_else(|| self.table(slot, &link.expr, most));
                self.chains.add(slot, Link { table: Some(table.clone()), ..link });
                table
            }
            (Value::Constant(value), None) => (0..=most).map(|_| value).collect(),
            _ => (0..=most).collect(),
        }
    }
}
