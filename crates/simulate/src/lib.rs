//! The batch Monte Carlo engine of oddsmith.
//!
//! A block of trials runs side by side. Each slot is a column with one lane for each trial, each
//! operation is a SIMD loop over columns, and a branch is a mask. A Program goes through these steps:
//!
//! 1. `pools` rewrites pools of dice as plain numbers and arrays.
//! 2. `analysis` finds what is needed, where each slot lives, and which slots are the same in every trial.
//!    `regions` prices each branch and loop, which says when to pack the few trials that take it into a shorter frame.
//! 3. `lower` gives operations on columns, which `fuse` merges and `layout` finds room for.
//! 4. `kernel` turns each operation into a loop for the processor at hand.
//! 5. `machine` runs a block, `tally` counts what it records, and `tasks` shares blocks out over threads.
//!
//! Columns start as narrow as might do. When a number outgrows one, `learned` widens it and the
//! trials start again. They then roll the same dice, or the restart would favour small numbers. So
//! **which random words a trial gets must never depend on a width**, nor on the SIMD level.

mod alias;
mod aligned;
mod analysis;
mod block_size;
mod code;
mod compiler;
mod cost;
mod fuse;
mod kernel;
mod layout;
mod learned;
mod level;
mod lower;
mod machine;
mod plan;
mod pools;
mod random;
mod regions;
mod run;
mod tally;
mod tasks;
mod width;

use oddsmith_program::{Distribution, Program};

pub use level::SimdLevel;
pub use plan::{Plan, Stopped};

/// What the compiled engine has in common with this one.
pub mod shared {
    pub use crate::alias::pair_up;
    pub use crate::block_size::trials_in_block;
    pub use crate::pools::Source;
    pub use crate::random::{seed_of, unit};
    pub use crate::tally::{Tally, ordered};
    pub use crate::tasks::{Task, Worker, share_out};
}

/// Runs exactly `plan.trials` trials on the current rayon pool. `program` must have no open decisions.
pub fn simulate(program: &Program, plan: &Plan) -> Result<Vec<Distribution>, Stopped> {
    run::run(&pools::Source::new(program), plan, None).expect("with no limit, no run is too slow")
}

/// As [`simulate`], unless one block of trials shows that each would take more than so many `nanoseconds`. That block
/// has dice of its own and its work is counted, so the answer follows from the Program and the number of trials.
pub fn simulate_within(program: &Program, plan: &Plan, nanoseconds: f64) -> Option<Result<Vec<Distribution>, Stopped>> {
    run::run(&pools::Source::new(program), plan, Some(nanoseconds))
}
