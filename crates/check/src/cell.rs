//! What a table's cell is where more than a label is wanted of it: an enum's value, a list, or whether it is blank.

use std::collections::BTreeMap;
use std::sync::Arc;

use oddsmith_syntax::ast::Name;
use oddsmith_tables::{plain_spelling, says_none};

use crate::constant::{Held, Refusal};
use crate::{Constant, ITEM_LIMIT, Kind, Type};

/// Between the items of a list in one cell.
pub const SEPARATORS: [char; 7] = [',', ';', '/', '|', '，', '；', '、'];

#[derive(Clone, Debug, PartialEq)]
pub enum Reading {
    IsBlank,
    One(Item),
    /// For a test of equality: a value of the enum, or else a label such as `none`, which equals no value.
    Tested(Type),
    List(Item),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Value(Type),
    Label(Spellings),
    /// A whole one. In a list, `4-6` is three of them.
    Number,
}

/// By plain spelling: the one to use, for each label that is written in more ways than one.
pub type Spellings = Arc<BTreeMap<String, Name>>;

fn refusal(message: String, fix: impl Into<Name>) -> Refusal {
    Refusal { message: message.into(), fix: fix.into() }
}

/// The items of a list in one cell.
pub fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split(SEPARATORS).map(str::trim).filter(|item| !item.is_empty())
}

/// What `Extra effort` and `ExtraEffort` have in common.
pub fn squeezed(text: &str) -> String {
    plain_spelling(text).replace([' ', '-', '_', '\'', '’'], "")
}

/// The position of the one value of `of` that `text` names.
pub fn value_named(of: &Type, text: &str) -> Option<usize> {
    of.position(text).or_else(|| {
        let wanted = squeezed(text);
        let mut alike = (0..of.members.len()).filter(|&at| squeezed(&of.members[at]) == wanted);
        alike.next().filter(|_| alike.next().is_none())
    })
}

/// The numbers in `4` or `4-6`.
pub fn numbers(text: &str) -> Option<std::ops::RangeInclusive<i64>> {
    let whole = |end: &str| end.trim().parse::<i32>().ok().map(i64::from);
    let ends = |(low, high)| Some(whole(low)?..=whole(high)?);
    let range = whole(text).map(|only| only..=only).or_else(|| text.split_once(['-', '–']).and_then(ends))?;
    (0..ITEM_LIMIT).contains(&(range.end() - range.start())).then_some(range)
}

impl Constant {
    /// What was typed into a cell that is no number or truth.
    pub(crate) fn typed(&self) -> Option<&Name> {
        match self {
            Self::Label(text) => Some(text),
            Self::Blank(gap) if let Held::Text(text) = &gap.holds => Some(text),
            _ => None,
        }
    }
}

impl Reading {
    pub fn kind(&self) -> Kind {
        match self {
            Self::IsBlank => Kind::Truth,
            Self::One(item) => item.kind(),
            Self::Tested(of) => Kind::Enum(of.clone()).mix(&Kind::LABEL),
            Self::List(item) => Kind::list_of(item.kind()),
        }
    }

    pub fn of(&self, cell: &Constant) -> Result<Constant, Refusal> {
        let is_empty = matches!(cell, Constant::Blank(gap) if gap.is_empty());
        let says_none = |of: Option<&Type>| {
            cell.typed().is_some_and(|text| says_none(text) && of.is_none_or(|of| value_named(of, text).is_none()))
        };
        match (self, cell) {
            (Self::IsBlank, _) if is_empty || says_none(None) => Ok(Constant::Truth(true)),
            (Self::List(item), _) if is_empty || says_none(item.of_enum()) => Ok(Constant::list(Vec::new())),
            (_, Constant::Blank(gap)) if cell.typed().is_none() => Err(gap.refusal.clone()),
            (Self::IsBlank, _) => Ok(Constant::Truth(false)),
            (Self::Tested(of), _) if says_none(Some(of)) => Ok(Constant::Label("none".into())),
            (Self::Tested(of), _) => Item::Value(of.clone()).of(cell),
            (Self::One(item), _) => item.of(cell),
            (Self::List(item), _) => item.list(cell).map(Constant::list),
        }
    }
}

impl Item {
    fn kind(&self) -> Kind {
        match self {
            Self::Value(of) => Kind::Enum(of.clone()),
            Self::Label(_) => Kind::LABEL,
            Self::Number => Kind::Number,
        }
    }

    fn of_enum(&self) -> Option<&Type> {
        if let Self::Value(of) = self { Some(of) } else { None }
    }

    fn of(&self, cell: &Constant) -> Result<Constant, Refusal> {
        match (self, cell.typed()) {
            (Self::Value(of), Some(text)) if let Some(at) = value_named(of, text) => Ok(Constant::Enum(of.clone(), at)),
            (Self::Value(of), _) if !matches!(cell, Constant::Enum(own, _) if own == of) => {
                let fix = format!(
                    "its values are {}; correct the cell, add a value to the enum, or test the cell first, with blank(...); a cell that lists several goes after `in`",
                    of.members.join(", ")
                );
                Err(refusal(format!("a cell holds \"{cell}\", which is no value of {}", of.name), fix))
            }
            (Self::Label(spellings), Some(text)) => {
                Ok(Constant::Label(spellings.get(&plain_spelling(text)).unwrap_or(text).clone()))
            }
            _ => Ok(cell.clone()),
        }
    }

    fn list(&self, cell: &Constant) -> Result<Vec<Constant>, Refusal> {
        let text = cell.to_string();
        if *self != Self::Number {
            return items(&text).map(|item| self.of(&Constant::Label(item.into()))).collect();
        }
        let ranges = items(&text).map(numbers).collect::<Option<Vec<_>>>();
        let is_short = |ranges: &Vec<_>| ranges.iter().cloned().flatten().nth(ITEM_LIMIT as usize).is_none();
        // A number that is not whole shows as a fraction or a decimal.
        match ranges.filter(is_short).filter(|_| cell.number().is_none_or(|number| number.integer().is_some())) {
            Some(ranges) => Ok(ranges.into_iter().flatten().map(Constant::whole).collect()),
            None => Err(refusal(
                format!("a cell holds \"{text}\", which is no list of whole numbers"),
                "write it like 1, 2, 5-8: a space after each comma, and both ends to each range",
            )),
        }
    }
}
