//! Turning words back into what the designer wrote: numbers, truths, names and messages with values in them.

use std::borrow::Cow;
use std::sync::Arc;

use crate::{Operand, tidy, to_real};

/// What a word stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// The numerator of an exact number with this denominator.
    Exact(i64),
    Real,
    Truth,
    /// A position among the values of an enum, or among labels.
    Names(Arc<[Arc<str>]>),
    /// A pool, shown die by die. Only in a `Say` or a decision's situation.
    Dice(i64),
}

impl Format {
    pub const WHOLE: Format = Format::Exact(1);

    /// The number that `word` stands for. A name counts as its position, from 0.
    pub fn number(&self, word: i64) -> f64 {
        match self {
            Format::Exact(denominator) | Format::Dice(denominator) => word as f64 / *denominator as f64,
            Format::Real => to_real(word),
            Format::Truth | Format::Names(_) => word as f64,
        }
    }

    pub fn text(&self, word: i64) -> String {
        match self {
            Format::Truth => (word != 0).to_string(),
            Format::Names(names) => names.get(word as usize).map_or_else(String::new, |name| name.to_string()),
            Format::Exact(1) | Format::Dice(1) => word.to_string(),
            _ => decimal(self.number(word)),
        }
    }
}

/// A number as a designer writes it, without binary noise.
pub fn decimal(number: f64) -> String {
    match number.abs() {
        size if size < crate::WHOLE_LIMIT as f64 && number.fract() == 0.0 => (number + 0.0).to_string(),
        1e-7..1e16 => tidy(number).to_string(),
        _ => format!("{:e}", tidy(number)),
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shown {
    pub value: Operand,
    pub format: Format,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Text(Cow<'static, str>),
    Value(Shown),
}

/// Text with holes that a trial fills.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Message(pub Vec<Piece>);

impl Message {
    pub fn new(text: impl Into<Cow<'static, str>>) -> Self {
        Self::default().text(text)
    }

    pub fn text(mut self, text: impl Into<Cow<'static, str>>) -> Self {
        self.0.push(Piece::Text(text.into()));
        self
    }

    pub fn value(mut self, shown: Shown) -> Self {
        self.0.push(Piece::Value(shown));
        self
    }

    /// The text, with each hole filled by `show`.
    pub fn fill(&self, mut show: impl FnMut(&Shown) -> String) -> String {
        let text = |piece: &Piece| match piece {
            Piece::Text(text) => text.to_string(),
            Piece::Value(shown) => show(shown),
        };
        self.0.iter().map(text).collect()
    }

    pub fn holes(&self) -> impl Iterator<Item = &Shown> {
        self.0.iter().filter_map(|piece| if let Piece::Value(shown) = piece { Some(shown) } else { None })
    }

    pub fn has_holes(&self) -> bool {
        self.holes().next().is_some()
    }

    pub fn reads(&self, each: &mut impl FnMut(Operand)) {
        self.holes().for_each(|shown| each(shown.value));
    }

    pub fn reads_mut(&mut self, each: &mut impl FnMut(&mut Operand)) {
        for piece in &mut self.0 {
            if let Piece::Value(shown) = piece {
                each(&mut shown.value);
            }
        }
    }
}
