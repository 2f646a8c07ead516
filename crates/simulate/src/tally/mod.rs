//! Counts what trials record: a [`Tally`] for each task, and the [`Totals`] of a run.

mod bins;
mod counts;
mod moments;
mod totals;

pub use self::bins::{mix_bits, ordered};
pub use self::counts::{Counts, Tally};
pub use self::totals::Totals;
