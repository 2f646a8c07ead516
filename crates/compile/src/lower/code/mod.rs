//! Writing a Program's statements, and arithmetic on its words.

mod emitter;
pub mod number;
pub mod rounding;

pub use emitter::{Emitter, Lowered, ONE, Stop, ZERO, reached};
