//! The walk of the typed tree. Expressions, statements and generators hold each other, so these call each other.

mod ahead;
mod builtin;
mod expr;
mod generator;
pub mod probe;
mod roll;
pub mod stmt;
