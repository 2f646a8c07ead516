//! Makes an oddsmith Program faster without changing what it means. No pass follows a `Call`, so a Program that has
//! routines is left as it is.

mod dead;
mod facts;
mod fold;
mod simplify;
mod specialize;

use oddsmith_program::Program;

pub use fold::{FoldCache, fold_chance};
pub use simplify::streamline;
pub use specialize::{Limits, specialize};

/// A Program with the same odds and the same errors, and less to do.
pub fn simplify(program: Program) -> Program {
    streamline(specialize(program, Limits::default()))
}
