//! Roughly the simulator's cycles for 64 trials.

use oddsmith_program::{Expr, Kind, Program, Slot, Stmt};

/// It draws so many outcomes from vector registers, and any others one trial at a time.
const QUICK_OUTCOMES: usize = 64;
/// It looks up tables shorter than this in registers too.
const QUICK_TABLE: usize = 128;
const COIN: f64 = 10.0;
const DRAW: f64 = 16.0;

pub fn apart(program: &Program, stmt: &Stmt) -> f64 {
    let mut cost = 0.0;
    stmt.visit(&mut |stmt| {
        cost += match stmt {
            Stmt::Let(_, Expr::Draw(odds)) => draw(odds.outcomes.iter().map(|&(_, chance)| chance)),
            Stmt::Let(_, Expr::Copy(_)) => 0.0,
            Stmt::Let(_, Expr::Roll { dice, die }) => {
                DRAW * program.range(*dice).high.min(100) as f64 * if die.explosion.is_some() { 3.0 } else { 1.0 }
            }
            Stmt::Let(_, Expr::Chance { .. }) => COIN,
            Stmt::Let(_, expr) if expr.is_random() => DRAW,
            Stmt::Let(slot, _) if program.slot(*slot).kind == Kind::Real => 40.0,
            _ => 3.0,
        }
    });
    cost
}

/// One draw that gives `results`. Before its `chances` are known, the least that it can cost.
pub fn folded(program: &Program, results: &[Slot], chances: Option<&[f64]>) -> f64 {
    let lookup = |&slot: &Slot| match (chances.map_or(0, <[f64]>::len), program.slot(slot).kind) {
        (QUICK_TABLE.., _) => 140.0,
        (_, Kind::Real) => 70.0,
        _ => 4.5,
    };
    let draw = |least: f64| chances.map_or(least, |chances| draw(chances.iter().copied()));
    match *results {
        [only] if program.slot(only).kind == Kind::Whole => {
            draw(if program.slot(only).range.count() <= 2 { COIN } else { DRAW })
        }
        _ => draw(DRAW) + results.iter().map(lookup).sum::<f64>(),
    }
}

fn draw(chances: impl ExactSizeIterator<Item = f64>) -> f64 {
    match chances.len() {
        ..=1 => 0.0,
        2 => COIN,
        3..=QUICK_OUTCOMES => DRAW,
        _ => wide_draw(chances.collect()),
    }
}

fn wide_draw(mut chances: Vec<f64>) -> f64 {
    if chances.iter().all(|&chance| chance == chances[0]) {
        return 28.0;
    }
    let rare = chances.len() - QUICK_OUTCOMES;
    25.0 + 400.0 * chances.select_nth_unstable_by(rare, f64::total_cmp).0.iter().sum::<f64>().min(0.7)
}
