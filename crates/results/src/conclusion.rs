//! The author's own findings, with their figures filled in.

use serde::{Deserialize, Serialize};

use crate::{Figure, Name, Part, Setting, Value};

/// One `conclude`. It has one of these for each variant, unless they all read the same.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Conclusion {
    pub description: String,
    pub variant: Option<Name>,
    /// In reading order.
    pub pieces: Vec<Piece>,
    /// Where else the report shows its figures, most telling first. Empty if it quotes no stat or metric.
    pub backing: Vec<Backing>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Piece {
    /// The author's words, as plain text.
    Text(String),
    Figure(Quote),
    /// What no run decides: a param, a const, or arithmetic on them.
    Value(Value),
    /// Items to join with commas and "and". There may be none.
    List(Vec<Vec<Piece>>),
    Choice(Choice),
}

/// A figure that a conclusion quotes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quote {
    /// Named as it is written.
    pub figure: Figure,
    /// The variant that its `of` names.
    pub variant: Option<Name>,
    /// What its `with`, and the `for`s round it, set.
    pub settings: Vec<Setting>,
}

/// Words that a test on figures picked: a branch of an `if`, a comparison's "yes" or "no", or a list's item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// The likelier words. They are empty for an `if` with no `else` that fails.
    pub taken: Vec<Piece>,
    /// Present just when the call is too close: the words that would stand if it went the other way.
    pub otherwise: Option<Vec<Piece>>,
    /// Left side minus right, where the test that settled it is one comparison.
    pub margin: Option<Figure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Backing {
    pub part: Part,
    /// The metric or stat to show of it.
    pub figure: Name,
}

impl Conclusion {
    /// Every piece, those inside lists and the branches taken too.
    pub fn all_pieces(&self) -> Vec<&Piece> {
        fn within(piece: &Piece) -> Vec<&Piece> {
            let inner: Vec<_> = match piece {
                Piece::List(items) => items.iter().flatten().collect(),
                Piece::Choice(choice) => choice.taken.iter().collect(),
                _ => Vec::new(),
            };
            [piece].into_iter().chain(inner.into_iter().flat_map(within)).collect()
        }
        self.pieces.iter().flat_map(within).collect()
    }

    /// Whether more trials could change its words.
    pub fn is_close_call(&self) -> bool {
        self.all_pieces().iter().any(|piece| matches!(piece, Piece::Choice(Choice { otherwise: Some(_), .. })))
    }
}
