//! Reads oddsmith scenario text into a tree, and says where it is wrong.

pub mod ast;
mod count;
mod diagnostic;
mod lex;
mod parse;
mod source;
mod walk;

pub use count::trial_count;
pub use diagnostic::{Diagnostic, closest};
pub use parse::{parse, parse_expression, parse_setting};
pub use source::{FileId, Sources, Span};
pub use walk::holes;
