//! What a cell means.

use crate::error::TableError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cell {
    /// With its place, such as "cell C7 of units.csv".
    Empty(String),
    /// In lowest terms, with a positive denominator.
    Number {
        numerator: i128,
        denominator: i128,
    },
    Truth(bool),
    Label(String),
    Flawed(Box<Flaw>),
}

/// A cell that cannot be trusted as it stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    pub error: TableError,
    /// Its text, if that is what the designer typed. It may still be sound as a list or as an enum's value.
    pub typed: Option<String>,
    /// How the rest of its column spells it, if that is all that is wrong.
    pub usual: Option<String>,
}

impl From<TableError> for Cell {
    fn from(error: TableError) -> Self {
        Self::Flawed(Flaw { error, typed: None, usual: None }.into())
    }
}
