//! The Program: one trial of a scenario, with its params fixed, as every engine sees it.
//!
//! This crate says what each operation means ([`Unary::apply`], [`Binary::apply`] and the plain
//! one-trial [`Interpreter`]) and holds the types that the engines share.

pub mod cost;
mod dead;
mod distribution;
mod expr;
mod fault;
pub mod hash;
mod interpret;
mod odds;
mod ops;
mod print;
mod program;
mod range;
mod reduce;
mod shown;
mod sorting;
mod union_find;
mod verify;

pub use dead::Needed;
pub use distribution::{Distribution, GroupSums, Outcome};
pub use expr::{Decision, Expr, Operand, Policy, Side, Slot};
pub use fault::{Blame, Failure, Fault, Site};
pub use interpret::{Interpreter, Recorded};
pub use odds::{Die, Explosion, Odds};
pub use ops::{Binary, NOISE, Unary, from_real, tidy, to_real};
pub use program::{Block, Goal, Kind, Label, Metric, MetricId, Program, SlotInfo, Stmt, any, visit, visit_mut};
pub use range::Range;
pub use shown::{Format, Message, Piece, Shown, decimal};
pub use sorting::{exchanges, order};
pub use union_find::UnionFind;

/// Whole numbers are exact below this size, and an error from there on.
pub const WHOLE_LIMIT: i64 = 1 << 53;

/// The most loop rounds in one trial, over all its loops. A round counts when it reaches the end of the loop's body.
pub const ROUND_LIMIT: u64 = 10_000_000;
