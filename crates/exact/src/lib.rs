//! The exact engine of oddsmith, and best play.
//!
//! A Program is lifted into a graph of values and sliced by metric. Its pools and hands are lowered into draws that
//! suit how they are read. A plan orders those draws so that few values are in hand at once, and then a distribution
//! of states is pushed through it. Loops and games become chains of states, which are solved as such.
//!
//! Each module uses only those before it: `graph`, `lift` and `lower`; `states`, `chain` and `run`; `plan`, `solve` and
//! `play`.

mod answer;
mod budget;
mod chain;
mod graph;
mod lift;
mod lower;
mod plan;
mod play;
mod run;
mod solve;
mod states;
mod stop;

use oddsmith_program::{Odds, Program, Slot};

pub use answer::{Played, Solution, Tactic};
pub use budget::{Budget, Unsolved};

/// The distribution of every metric. `program` must have no open decisions.
pub fn solve(program: &Program, budget: &Budget) -> Result<Solution, Unsolved> {
    solve::solve(program, budget).map_err(|stop| stop.explain(program))
}

/// The words that the whole or real `slot` holds at the end of `program`, which records nothing.
///
/// An endless tail is cut where under 1e-14 is left. `None` if a trial can fail or the budget runs out.
pub fn odds_of(program: &Program, slot: Slot, budget: &Budget) -> Option<Odds> {
    solve::odds_of(program, slot, budget).ok()?
}

/// Solves every `choose` and `oppose` for the goal of `program`.
pub fn best_play(program: &Program, budget: &Budget) -> Result<Played, Unsolved> {
    play::best_play(program, budget, true).map_err(|stop| stop.explain(program))
}

/// As [`best_play`], without the work of putting it into `tactics`.
pub fn unexplained_play(program: &Program, budget: &Budget) -> Result<Played, Unsolved> {
    play::best_play(program, budget, false).map_err(|stop| stop.explain(program))
}
