//! The kinds of value, and what two kinds have in common.

use std::fmt::{self, Display};
use std::sync::Arc;

use crate::{Constant, Order, Type};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Kind {
    /// No value ever gets here: the item of a list that stays empty, or what follows a `return` or a mistake. It joins
    /// with every kind, so that one mistake causes no more.
    #[default]
    Bottom,
    /// What a statement gives.
    Nothing,
    Number,
    /// `never`, which mixes with numbers and ranks above them.
    Unreached,
    Truth,
    /// It is `open` if it can come from a param that may be set to any label.
    Label {
        open: bool,
    },
    Enum(Type),
    /// The kinds of its fields belong to the type.
    Record(Type),
    /// With the enum that its keys were written in.
    List(Arc<Kind>, Option<Type>),
    /// Only one that is `countable` is also a list.
    Range {
        countable: bool,
    },
    /// Rolled dice, and whether there can be `several`.
    Pool {
        several: bool,
    },
    /// With whether it keeps an [`Order`], and so is a record at heart.
    Deck(Arc<Kind>, bool),
    /// Any one of these, as in a column of dice and flat damage. Using it as the wrong one is a mistake of value.
    Mixed(Arc<[Kind]>),
}

impl Kind {
    pub const LABEL: Kind = Kind::Label { open: false };

    pub fn list_of(item: Kind) -> Self {
        Self::List(item.into(), None)
    }

    /// Whether a name for it can stand for the original.
    pub fn has_parts(&self) -> bool {
        matches!(self, Self::Record(_) | Self::List(..) | Self::Deck(..))
    }

    /// What going through it gives, if it can be gone through.
    pub fn item(&self) -> Option<Kind> {
        match self {
            Self::List(item, _) | Self::Deck(item, _) => Some((**item).clone()),
            Self::Range { .. } | Self::Pool { .. } => Some(Self::Number),
            Self::Bottom => Some(Self::Bottom),
            _ => None,
        }
    }

    /// The type of its fields.
    pub fn record_type(&self) -> Option<&Type> {
        match self {
            Self::Record(of) => Some(of),
            Self::Deck(_, true) => Some(Order::record_type()),
            _ => None,
        }
    }

    /// The type of a record, or of the records in a list or a deck.
    pub fn innermost_record(&self) -> Option<&Type> {
        match self {
            Self::Record(of) => Some(of),
            Self::List(item, _) | Self::Deck(item, _) => item.innermost_record(),
            _ => None,
        }
    }

    /// The kinds that it can turn out to be.
    pub fn options(&self) -> &[Kind] {
        if let Self::Mixed(options) = self { options } else { std::slice::from_ref(self) }
    }

    pub fn can_be_never(&self) -> bool {
        self.options().contains(&Self::Unreached)
    }

    pub fn is_label(&self) -> bool {
        matches!(self, Self::Label { .. })
    }

    /// How many lists and decks deep it is.
    pub(crate) fn depth(&self) -> usize {
        match self {
            Self::List(item, _) | Self::Deck(item, _) => 1 + item.depth(),
            Self::Mixed(options) => options.iter().map(Self::depth).max().unwrap_or(0),
            _ => 0,
        }
    }

    /// The kind of a variable that is given both. Dice that meet a number count as their total.
    pub fn join(&self, other: &Kind) -> Option<Kind> {
        use Kind::*;
        Some(match (self, other) {
            (Bottom, only) | (only, Bottom) => only.clone(),
            _ if self == other => self.clone(),
            (Label { .. }, Label { .. }) => Label { open: true },
            (Pool { .. }, Pool { .. }) => Pool { several: true },
            (Pool { .. }, Number | Mixed(_) | Unreached) => return Number.join(other),
            (Number | Mixed(_) | Unreached, Pool { .. }) => return self.join(&Number),
            (Number, Unreached) | (Unreached, Number) => self.mix(other),
            (Range { .. }, Range { .. }) => Range { countable: false },
            (Range { countable: true }, list @ List(..)) | (list @ List(..), Range { countable: true }) => {
                return list.join(&Kind::list_of(Number));
            }
            (List(a, keys), List(b, other_keys)) => List(a.blend(b)?.into(), keys.clone().or(other_keys.clone())),
            (Deck(a, ordered), Deck(b, also)) => Deck(a.join(b)?.into(), ordered | also),
            (Mixed(_), _) | (_, Mixed(_)) => {
                let meets = self.options().iter().any(|a| other.options().iter().any(|b| a.join(b).is_some()));
                return meets.then(|| self.mix(other));
            }
            _ => return None,
        })
    }

    /// As [`Kind::join`], but numbers go with labels, which may spell dice.
    pub(crate) fn blend(&self, other: &Kind) -> Option<Kind> {
        let fits = |kind: &Kind| kind.options().iter().all(|it| matches!(it, Kind::Number | Kind::Label { .. }));
        self.join(other).or_else(|| (fits(self) && fits(other)).then(|| self.mix(other)))
    }

    /// The kind of the items of a list that is written with both.
    pub(crate) fn mix(&self, other: &Kind) -> Kind {
        let mut options = self.options().to_vec();
        for new in other.options() {
            let joined = |old: &Kind| match (old, new) {
                (Kind::List(a, keys), Kind::List(b, _)) => {
                    old.join(new).or(Some(Kind::List(a.mix(b).into(), keys.clone())))
                }
                (Kind::Number, Kind::Unreached) | (Kind::Unreached, Kind::Number) => None,
                _ => old.join(new),
            };
            match options.iter().enumerate().find_map(|(at, old)| Some((at, joined(old)?))) {
                Some((at, joined)) => options[at] = joined,
                None => options.push(new.clone()),
            }
        }
        if options.len() == 1 { options.remove(0) } else { Kind::Mixed(options.into()) }
    }

    /// With every label in it open.
    pub(crate) fn opened(&self) -> Kind {
        match self {
            Kind::Label { .. } => Kind::Label { open: true },
            Kind::List(item, keys) => Kind::List(item.opened().into(), keys.clone()),
            Kind::Mixed(options) => Kind::Mixed(options.iter().map(Kind::opened).collect()),
            other => other.clone(),
        }
    }
}

impl Constant {
    pub fn kind(&self) -> Kind {
        let items = || self.parts().iter().fold(Kind::Bottom, |kind, item| kind.mix(&item.kind()));
        match self {
            Self::Nothing => Kind::Nothing,
            // Reading it is an error, so it has no kind to clash with.
            Self::Blank(_) => Kind::Bottom,
            Self::Number(_) => Kind::Number,
            Self::Unreached => Kind::Unreached,
            Self::Truth(_) => Kind::Truth,
            Self::Enum(of, _) => Kind::Enum(of.clone()),
            Self::Label(_) => Kind::LABEL,
            Self::Record(of, _) => Kind::Record(of.clone()),
            Self::List(list) => Kind::List(items().into(), list.keys.clone()),
            Self::Range(range) => Kind::Range { countable: range.step.is_some() || range.low.integer().is_some() },
            Self::Pool(dice) => Kind::Pool { several: dice.len() != 1 },
            Self::Deck(_) => Kind::Deck(items().into(), false),
        }
    }
}

/// As a message speaks of it.
impl Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bottom => out.write_str("an empty cell"),
            Self::Nothing => out.write_str("nothing"),
            Self::Number => out.write_str("a number"),
            Self::Unreached => out.write_str("`never`"),
            Self::Truth => out.write_str("true or false"),
            Self::Label { .. } => out.write_str("a label"),
            Self::Enum(of) => write!(out, "a value of {}", of.name),
            Self::Record(of) => write!(out, "a record of {}", of.name),
            Self::List(item, _) | Self::Deck(item, _) => {
                out.write_str(if let Self::List(..) = self { "a list" } else { "a deck" })?;
                match &**item {
                    Self::Number => out.write_str(" of numbers"),
                    Self::Truth => out.write_str(" of truths"),
                    Self::Label { .. } => out.write_str(" of labels"),
                    Self::List(..) => out.write_str(" of lists"),
                    Self::Enum(of) | Self::Record(of) => write!(out, " of {}", of.name),
                    _ => Ok(()),
                }
            }
            Self::Range { .. } => out.write_str("a range"),
            Self::Pool { .. } => out.write_str("a roll of dice"),
            Self::Mixed(options) => {
                out.write_str(&options.iter().map(Kind::to_string).collect::<Vec<_>>().join(" or "))
            }
        }
    }
}
