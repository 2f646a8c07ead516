//! A long chain of arithmetic on one small number, such as a `match` or a formula of a level, becomes
//! one look-up in a table. What the chain had worked out on the way is then dropped as unread.

use std::sync::Arc;

use oddsmith_program::{Expr, Kind, Operand, Range, Slot, cost};
use rustc_hash::FxHashMap;

use super::Lowerer;
use super::numbers::is_small;
use super::values::Value;
use crate::code::{Reg, Width};

/// What a chain must cost for a look-up to be worth it, for a whole and for a real.
const WORTH_A_TABLE: [f64; 2] = [4.0 * cost::SIMPLE, 24.0 * cost::SIMPLE];

/// The slots whose value follows from one small column alone.
#[derive(Default)]
pub struct Chains(FxHashMap<Slot, Link>);

pub struct Link {
    /// The column, and the most that it holds.
    base: (Reg, i64),
    expr: Expr,
    cost: f64,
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
    pub(super) fn link(&self, slot: Slot, expr: &Expr) -> Option<Link> {
        let mut cost = expr.is_arithmetic().then(|| cost::in_lock_step(self.program, slot, expr))?;
        let (mut base, mut is_chain) = (None, true);
        expr.reads(&mut |operand| {
            let (own, before) = match (operand.slot().and_then(|slot| self.chains.0.get(&slot)), self.read(operand)) {
                (_, Value::Constant(_)) => return,
                (Some(link), _) => (Some(link.base), link.cost),
                (None, value @ Value::Column { reg, range }) => (is_small(value).then_some((reg, range.high)), 0.0),
                (None, Value::Bits { .. }) => (None, 0.0),
            };
            is_chain &= own.is_some() && *base.get_or_insert(own) == own;
            cost += before;
        });
        base.flatten().filter(|_| is_chain).map(|base| Link { base, expr: expr.clone(), cost, table: None })
    }

    /// The value of `slot` from a table, if its chain is long enough.
    pub(super) fn looked_up(&mut self, slot: Slot, link: &mut Link) -> Option<Value> {
        let info = self.program.slot(slot);
        // A truth takes a comparison as well.
        let worth = WORTH_A_TABLE[usize::from(info.kind == Kind::Real)]
            + 2.0 * cost::SIMPLE * f64::from(Range::TRUTH.covers(info.range));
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
        let item =
            |at: usize| expr.apply(std::array::from_fn(|which| operands.get(which).map_or(0, |words| words[at])));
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
