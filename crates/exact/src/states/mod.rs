//! Sets of states with their probabilities, and the stores that they refer to.

mod engine;
mod lists;
mod outcomes;
mod rows;
mod table;
mod tally;

pub use engine::Engine;
pub use lists::Lists;
pub use outcomes::{LostMass, Outcomes};
pub use rows::{Arg, CHUNK, MOST_STATES, Rows, guarded, slices};
pub use table::Table;
