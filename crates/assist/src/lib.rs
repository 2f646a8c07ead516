//! Colour, completion, help and fixes for an editor, on text that need not parse or check.
//! Offsets that go in or come out count UTF-16 units, as editors do. Inside, they are bytes.
//!
//! The checker reads the text as a [draft](oddsmith_check::Draft). One walk through that finds each name, what it
//! stands for and what else could stand there (`names`), and every answer is read off those.

mod about;
mod analysis;
mod answer;
mod choices;
mod keywords;
mod mistake;
mod names;
mod symbol;
mod utf16;

pub use analysis::Analysis;
pub use answer::{Category, Choice, Colour, Completions, Hover};
pub use mistake::{Fix, Mistake};
pub use oddsmith_check::Files;
