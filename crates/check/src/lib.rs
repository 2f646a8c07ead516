//! Works out what a scenario means, whatever its params are and whatever is rolled.
//!
//! The result is a [`tree::Tree`], in which every name is an id, every expression has a [`Kind`], and every copy and
//! conversion is spelt out. All mistakes of kind are found here, in every branch. What reads the tree reports only
//! mistakes of value.

pub mod builtin;
mod cell;
mod constant;
mod draft;
mod files;
mod foreign;
mod forks;
mod infer;
mod kind;
mod load;
pub mod module;
mod origin;
mod reading;
mod scenario;
mod spelling;
mod stale;
pub mod study;
mod survey;
mod table;
pub mod tree;

pub use builtin::{Builtin, Math};
pub use cell::{Item, Reading};
pub use constant::{Constant, GlobalId, List, Number, Order, Range, Refusal, Type};
pub use draft::Draft;
pub use files::{Files, NoFiles};
pub use kind::Kind;
pub use origin::{Origins, VariableId};
pub use reading::describe as dice_in_words;
pub use scenario::{Rejected, Request, Scenario};
pub use spelling::{SPELT, spells_dice, why_not_dice};

/// The most items in a list or deck, and the most dice in a term.
pub const ITEM_LIMIT: i64 = 100_000;

/// How deep expressions may lie inside each other, through calls and consts too. Callers' stacks are sized for it.
pub const DEPTH_LIMIT: usize = 1_000;
