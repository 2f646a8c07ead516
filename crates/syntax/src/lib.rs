//! Reads oddsmith scenario text into a tree, and says where it is wrong.

pub mod ast;
mod count;
mod diagnostic;
mod foreign;
mod lex;
mod parse;
mod pieces;
mod source;
mod walk;

pub use count::trial_count;
pub use diagnostic::{Diagnostic, Fix, closest};
pub use parse::{parse, parse_draft, parse_expression, parse_setting};
pub use pieces::{Piece, pieces};
pub use source::{FileId, Sources, Span};
pub use walk::holes;
