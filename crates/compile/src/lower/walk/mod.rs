//! The walk of the typed tree. Expressions, statements and generators hold each other, so these call each other.

mod ahead;
mod bags;
mod builtin;
pub mod call;
mod expr;
mod generator;
mod hands;
pub mod probe;
mod roll;
mod series;
pub mod stmt;
