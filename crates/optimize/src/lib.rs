//! Makes an oddsmith Program faster without changing what it means.

mod fill;
mod fold;
mod simplify;

pub use fill::fill_in;
pub use fold::{FoldCache, fold_chance};
pub use simplify::simplify;
