//! What a group costs in lock-step, as it is and as one draw.

use oddsmith_program::{Kind, Program, Slot, Stmt, cost};

pub fn apart(program: &Program, stmt: &Stmt) -> f64 {
    let mut total = 0.0;
    stmt.visit(&mut |stmt| total += cost::lock_step(program, stmt));
    total
}

/// One draw that gives `results`. Before its `chances` are known, the least that it can cost.
pub fn folded(program: &Program, results: &[Slot], chances: Option<&[f64]>) -> f64 {
    let lookup = |&slot: &Slot| cost::lookup(chances.map_or(0, <[f64]>::len), program.slot(slot).kind);
    let draw = |least: f64| chances.map_or(least, |chances| cost::draw(chances.iter().copied()));
    match *results {
        [only] if program.slot(only).kind == Kind::Whole => {
            draw(if program.slot(only).range.count() <= 2 { cost::COIN } else { cost::DRAW })
        }
        _ => draw(cost::DRAW) + results.iter().map(lookup).sum::<f64>(),
    }
}
