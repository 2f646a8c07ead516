//! Makes an oddsmith Program faster without changing what it means. No pass follows a `Call`, so a Program that has
//! routines is left as it is.

mod facts;
mod fold;
mod simplify;
mod specialize;

use oddsmith_program::Program;

pub use fold::{FoldCache, fold_chance};
pub use simplify::{needs_wide_numbers, streamline};
pub use specialize::{Limits, specialize};

/// The engine that a Program is to suit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// The exact engine above all, and the others well enough.
    Any,
    LockStep,
    /// Where it `guesses`, a trial with a very large number fails in a way that [`needs_wide_numbers`] tells.
    Compiled {
        guesses: bool,
    },
}

/// A Program with the same odds and the same errors, and less to do.
pub fn optimize(program: Program, target: Target) -> Program {
    streamline(specialize(program, Limits::of(target)), target)
}

/// For any engine.
pub fn simplify(program: Program) -> Program {
    optimize(program, Target::Any)
}
