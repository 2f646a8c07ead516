//! What a statement costs on each sampling engine, leaving out the blocks inside it.
//!
//! These are constants, measured on the benchmarks, so whatever is decided by them is the same on every machine.

use crate::{Binary, Expr, Kind, Operand, Program, Slot, Stmt, Unary};

/// Lock-step costs are cycles for 64 trials, between those with AVX2 and with AVX-512. This is one for a sum of bytes.
pub const SIMPLE: f64 = 3.0;
pub const COIN: f64 = 10.0;
pub const DRAW: f64 = 16.0;
/// For what has to take the trials one at a time.
pub const LANE_BY_LANE: f64 = 140.0;
/// So many outcomes are drawn from vector registers, and any others one trial at a time.
const QUICK_OUTCOMES: usize = 64;
/// A table that is shorter than this is looked up in registers too.
pub const QUICK_TABLE: usize = 128;

pub fn lock_step(program: &Program, stmt: &Stmt) -> f64 {
    match stmt {
        Stmt::Let(slot, expr) => in_lock_step(program, *slot, expr),
        Stmt::Record { .. } => 2.0 * DRAW,
        _ => SIMPLE,
    }
}

/// Of giving `expr` to `slot`.
pub fn in_lock_step(program: &Program, slot: Slot, expr: &Expr) -> f64 {
    use Binary::*;
    let (kind, rows) = (program.slot(slot).kind, |array: Slot| program.slot(array).kind.rows() as f64);
    match *expr {
        Expr::Draw(ref odds) => draw(odds.outcomes.iter().map(|&(_, chance)| chance)),
        Expr::Roll { dice, ref die } => {
            DRAW * program.range(dice).high.min(100) as f64 * if die.explosion.is_some() { 3.0 } else { 1.0 }
        }
        Expr::Chance { .. } => COIN,
        Expr::Weighted { weights: array, .. } => DRAW + SIMPLE * rows(array),
        _ if expr.is_random() => DRAW,
        Expr::Table(ref items, _) => lookup(items.len(), kind),
        Expr::Load { array, at } | Expr::Store { array, at, .. } | Expr::Adjust { array, at, .. } => match at {
            Operand::Const(_) => SIMPLE,
            Operand::Slot(_) => (SIMPLE + rows(array) / 2.0).min(LANE_BY_LANE),
        },
        Expr::Order { keys, .. } => LANE_BY_LANE * rows(keys),
        _ if matches!(kind, Kind::Array { .. }) => SIMPLE * rows(slot),
        Expr::Copy(_) => 0.0,
        Expr::Unary(Unary::Exp | Unary::Ln | Unary::Tidy, _)
        | Expr::Binary(RealPow | Gcd, ..)
        | Expr::Follow { .. } => 2.0 * LANE_BY_LANE,
        Expr::Binary(Mul | Div | Mod | Pow, ..) => 3.0 * SIMPLE,
        Expr::Unary(Unary::Floor, _) => 12.0 * SIMPLE,
        _ if kind == Kind::Real => 12.0 * SIMPLE,
        _ => SIMPLE,
    }
}

/// In lock-step, of a table with so many `items` of this `kind`.
pub fn lookup(items: usize, kind: Kind) -> f64 {
    match (items, kind) {
        (QUICK_TABLE.., _) => LANE_BY_LANE,
        (_, Kind::Real) => LANE_BY_LANE / 2.0,
        _ => 1.5 * SIMPLE,
    }
}

/// In lock-step, of one draw among outcomes with these `chances`.
pub fn draw(chances: impl ExactSizeIterator<Item = f64>) -> f64 {
    match chances.len() {
        ..=1 => 0.0,
        2 => COIN,
        3..=QUICK_OUTCOMES => DRAW,
        _ => wide_draw(chances.collect()),
    }
}

/// Even odds are a die. Otherwise only the trials that get a rare outcome go one at a time.
fn wide_draw(mut chances: Vec<f64>) -> f64 {
    if chances.iter().all(|&chance| chance == chances[0]) {
        return 28.0;
    }
    let rare = chances.len() - QUICK_OUTCOMES;
    25.0 + 400.0 * chances.select_nth_unstable_by(rare, f64::total_cmp).0.iter().sum::<f64>().min(0.7)
}

/// As compiled code, for one trial, in sums of whole numbers.
pub fn compiled(program: &Program, stmt: &Stmt) -> f64 {
    use Binary::*;
    let Stmt::Let(slot, expr) = stmt else { return if let Stmt::Record { .. } = stmt { 25.0 } else { 1.0 } };
    let rows = |array: Slot| program.slot(array).kind.rows() as f64;
    match *expr {
        Expr::Store { array, .. } | Expr::Adjust { array, .. } if array == *slot => 3.0,
        Expr::Weighted { weights: array, .. } | Expr::Order { keys: array, .. } => 12.0 + 2.0 * rows(array),
        _ if expr.is_random() => 12.0,
        _ if matches!(program.slot(*slot).kind, Kind::Array { .. }) => 1.0 + rows(*slot) / 16.0,
        Expr::Copy(_) => 0.0,
        Expr::Binary(Min | Max, ..) | Expr::Select(..) | Expr::Table(..) | Expr::Load { .. } => 2.0,
        Expr::Binary(Div | Mod, _, Operand::Const(_)) => 3.0,
        Expr::Binary(op, ..) if op.reads_real() || matches!(op, Div | Mod | Pow | Gcd) => 10.0,
        Expr::Unary(op, _) if op.reads_real() => 10.0,
        _ => 1.0,
    }
}
