//! What several values have in common, so that one set of slots can hold any of them.
//!
//! Shapes form a lattice, and [`Shape::absorb`] is its join. Where a shape feeds back into itself, through a loop or
//! a store, it is widened so that it stops growing after a few rounds.

use std::sync::Arc;

use oddsmith_check::{Constant, GlobalId, ITEM_LIMIT, Type, VariableId};
use oddsmith_program::{Binary, Range};

use super::choices::{Choices, exact_words};
use crate::Capacities;
use crate::lower::code::number::Unit;

/// The most different numbers that are kept track of one by one.
pub const FEW: usize = 256;
/// How often a unit, a length or a deck's cards may grow before that is taken to go on for ever.
const WIDENING_DELAY: u8 = 3;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Shape {
    /// Of no value yet.
    #[default]
    Never,
    /// With only one, it needs no slot.
    OneOf(Choices),
    Number(Numbers),
    Truth,
    Enum(Type),
    Record(Type, Vec<Shape>),
    /// Three numbers.
    Range(Vec<Shape>),
    /// The dice, which are in `die`, are only kept while the total has a fixed denominator.
    Pool {
        total: Numbers,
        die: Range,
        len: Range,
    },
    List(Lists),
    /// A count for each card that it can hold, lowest first.
    Deck {
        cards: Choices,
        len: Range,
        grown: u8,
    },
    /// With the range of each position on the way.
    Ref(VariableId, Vec<Route>),
    /// Shapes of different classes.
    Either(Vec<Shape>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Numbers {
    pub unit: Unit,
    pub range: Range,
    /// Every word, in rising order, if they all come from a few constants.
    pub listed: Option<Arc<[i64]>>,
    grown: u8,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lists {
    /// Its high end is the capacity, which may be a guess.
    pub len: Range,
    pub item: Box<Shape>,
    /// Whether it is a deck whose cards are too many to count by kind, and so are kept in order.
    pub is_deck: bool,
    grown: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    Field(GlobalId, usize),
    Item(Range),
}

/// Shapes of one class can be joined without a tag to tell them apart.
#[derive(Clone, Debug, PartialEq)]
pub enum Class {
    /// Labels, empty cells and `never`.
    Atom,
    Number,
    Truth,
    Enum(GlobalId),
    Record(GlobalId),
    Range,
    Pool,
    List,
    Deck,
    /// With its fields, and `None` for each item.
    Ref(VariableId, Vec<Option<usize>>),
}

/// How a shape is to grow.
#[derive(Clone, Copy)]
pub struct Growth {
    /// `None` where nothing feeds back, so that the join is exact.
    pub feedback: Option<Feedback>,
    /// The guess at the length of a list.
    pub guess: i64,
}

#[derive(Clone, Copy)]
pub struct Feedback {
    /// Whether a range that grows is to jump to its limit.
    pub widens: bool,
    /// Whether even a few constants are only the start of a running total.
    pub is_total: bool,
    /// What a number becomes whose unit keeps getting finer.
    pub compounded: Unit,
}

impl Class {
    pub fn of(constant: &Constant) -> Self {
        match constant {
            Constant::Number(_) => Self::Number,
            Constant::Truth(_) => Self::Truth,
            Constant::Enum(of, _) => Self::Enum(of.id),
            Constant::Record(of, _) => Self::Record(of.id),
            Constant::Range(_) => Self::Range,
            Constant::List(_) => Self::List,
            Constant::Deck(_) => Self::Deck,
            Constant::Nothing | Constant::Unreached | Constant::Blank(_) | Constant::Label(_) | Constant::Pool(_) => {
                Self::Atom
            }
        }
    }
}

impl Numbers {
    pub fn new(unit: Unit, range: Range, listed: Option<Arc<[i64]>>) -> Self {
        match unit {
            Unit::Over(_) => Self { unit, range, listed: listed.filter(|words| words.len() <= FEW), grown: 0 },
            _ => Self { unit, range: unit.limits(), listed: None, grown: 0 },
        }
    }

    fn of(constants: &[&Constant]) -> Self {
        let Some((over, mut words)) = exact_words(constants.iter().filter_map(|constant| constant.number())) else {
            return Self::new(Unit::Real, Range::ANY, None);
        };
        words.sort_unstable();
        words.dedup();
        Self::new(Unit::Over(over), Range::spanning(words.iter().copied()), Some(words.into()))
    }

    fn counted_in(&self, unit: Unit) -> Self {
        let (Unit::Over(from), Unit::Over(to)) = (self.unit, unit) else { return Self::new(unit, Range::ANY, None) };
        let scaled = |words: &Arc<[i64]>| {
            words.iter().map(|word| word.saturating_mul(to / from)).filter(|&it| unit.limits().contains(it)).collect()
        };
        if from == to {
            self.clone()
        } else {
            Self::new(unit, rescaled(self.range, self.unit, unit), self.listed.as_ref().map(scaled))
        }
    }

    fn absorb(&mut self, other: &Numbers, feedback: Option<Feedback>) -> bool {
        let mut unit = self.unit.common(other.unit);
        let grown = self.grown + u8::from(unit != self.unit && feedback.is_some());
        if let Some(feedback) = feedback.filter(|_| unit != self.unit && grown > WIDENING_DELAY) {
            unit = unit.common(feedback.compounded);
        }
        let (old, new) = (self.counted_in(unit), other.counted_in(unit));
        let listed = old.listed.as_ref().zip(new.listed.as_ref()).map(|(a, b)| {
            let mut words = [&a[..], b].concat();
            words.sort_unstable();
            words.dedup();
            words.into()
        });
        let is_total = feedback.is_some_and(|it| it.is_total);
        let mut joined = Self::new(
            unit,
            old.range.union(new.range),
            listed.filter(|all| !is_total || old.listed.as_ref() == Some(all)),
        );
        if joined.listed.is_none() && feedback.is_some_and(|it| it.widens || it.is_total) {
            joined.range = widened(old.range, joined.range, unit.limits());
        }
        joined.grown = grown;
        std::mem::replace(self, joined) != *self
    }
}

/// `now`, with each end that has moved from `before` taken to its `limit`.
fn widened(before: Range, now: Range, limit: Range) -> Range {
    Range::new(
        if now.low < before.low { limit.low } else { now.low },
        if now.high > before.high { limit.high } else { now.high },
    )
}

/// The range of the numerators when numbers in `from` are counted in `to`.
pub fn rescaled(range: Range, from: Unit, to: Unit) -> Range {
    let (Unit::Over(old), Unit::Over(new)) = (from, to) else { return Range::only(0) };
    let scaled = Binary::Mul.range(range, Range::only(new / old));
    Range::new(
        scaled.low.clamp(to.limits().low, to.limits().high),
        scaled.high.clamp(to.limits().low, to.limits().high),
    )
}

fn grow(range: &mut Range, to: Range) -> bool {
    std::mem::replace(range, range.union(to)) != *range
}

impl Lists {
    pub fn new(len: Range, item: Shape, is_deck: bool) -> Self {
        Self { len, item: Box::new(item), is_deck, grown: 0 }
    }

    pub fn capacity(&self) -> usize {
        self.len.high.max(1) as usize
    }

    fn absorb(&mut self, other: &Lists, growth: Growth) -> bool {
        let mut len = other.len;
        let is_open = len.high > len.low.max(self.len.high) && !Capacities::LENGTHS.contains(&len.high);
        if is_open && growth.feedback.is_some() {
            self.grown = self.grown.saturating_add(1);
            len.high = if self.grown > WIDENING_DELAY { len.low.max(growth.guess) } else { len.high };
        }
        grow(&mut self.len, len) | self.item.absorb(&other.item, growth)
    }
}

impl Shape {
    /// That of any of `constants`, with the records, lists and decks among them still whole.
    pub fn of_all<'c>(constants: impl IntoIterator<Item = &'c Constant>) -> Shape {
        Self::one_of(Choices::distinct(constants))
    }

    fn one_of(choices: Choices) -> Shape {
        let Some((first, rest)) = choices.all().split_first() else { return Shape::Never };
        let class = Class::of(first);
        let is_plain = matches!(class, Class::Number | Class::Truth | Class::Enum(_) | Class::Range);
        match is_plain && !rest.is_empty() && rest.iter().all(|other| Class::of(other) == class) {
            true => Self::expanded(&choices.all().iter().collect::<Vec<_>>()),
            false => Shape::OneOf(choices),
        }
    }

    /// That of `constants`, which are of one class, with their outermost parts spelt out.
    fn expanded(constants: &[&Constant]) -> Shape {
        let len = || Range::spanning(constants.iter().map(|constant| constant.parts().len() as i64));
        let parts = || constants.iter().flat_map(|constant| constant.parts());
        match constants[0] {
            Constant::Number(_) => Shape::Number(Numbers::of(constants)),
            Constant::Truth(_) => Shape::Truth,
            Constant::Enum(of, _) => Shape::Enum(of.clone()),
            Constant::Record(of, fields) => {
                let field = |field| Self::of_all(constants.iter().map(|record| &record.parts()[field]));
                Shape::Record(of.clone(), (0..fields.len()).map(field).collect())
            }
            Constant::Range(_) => {
                let ends: Vec<[Constant; 3]> = constants.iter().map(|range| ends_of(range)).collect();
                Shape::Range((0..3).map(|end| Self::of_all(ends.iter().map(|ends| &ends[end]))).collect())
            }
            Constant::List(_) => Shape::List(Lists::new(len(), Self::of_all(parts()), false)),
            Constant::Deck(_) => Shape::Deck { cards: Choices::distinct(parts()).sorted(), len: len(), grown: 0 },
            _ => Shape::OneOf(Choices::distinct(constants.iter().copied())),
        }
    }

    /// Its options, one for each class, with no constants left whole but labels.
    pub fn alternatives(&self) -> Vec<Shape> {
        match self {
            Shape::Never => Vec::new(),
            Shape::Either(options) => options.clone(),
            Shape::OneOf(choices) => {
                let mut classes: Vec<(Class, Vec<&Constant>)> = Vec::new();
                for constant in choices.all() {
                    let class = Class::of(constant);
                    match classes.iter_mut().find(|(known, _)| *known == class) {
                        Some((_, alike)) => alike.push(constant),
                        None => classes.push((class, vec![constant])),
                    }
                }
                classes.iter().map(|(_, alike)| Self::expanded(alike)).collect()
            }
            only => vec![only.clone()],
        }
    }

    fn from_alternatives(mut options: Vec<Shape>) -> Shape {
        if options.len() > 1 { Shape::Either(options) } else { options.pop().unwrap_or_default() }
    }

    /// Spells out its outermost parts, so that one of them can change. Says whether it had to.
    pub fn expand(&mut self) -> bool {
        let Shape::OneOf(choices) = self else { return false };
        let has_parts = choices.all().iter().any(|constant| Class::of(constant) != Class::Atom);
        *self = Self::from_alternatives(self.alternatives());
        has_parts
    }

    /// Of one that is neither `Never` nor `Either`, and whose constants are of one class.
    pub fn class(&self) -> Class {
        match self {
            Shape::OneOf(choices) => Class::of(&choices.all()[0]),
            Shape::Never | Shape::Either(_) => Class::Atom,
            Shape::Number(_) => Class::Number,
            Shape::Truth => Class::Truth,
            Shape::Enum(of) => Class::Enum(of.id),
            Shape::Record(of, _) => Class::Record(of.id),
            Shape::Range(_) => Class::Range,
            Shape::Pool { .. } => Class::Pool,
            Shape::List(Lists { is_deck: false, .. }) => Class::List,
            Shape::List(_) | Shape::Deck { .. } => Class::Deck,
            Shape::Ref(variable, route) => Class::Ref(
                *variable,
                route.iter().map(|it| if let Route::Field(_, field) = it { Some(*field) } else { None }).collect(),
            ),
        }
    }

    /// Makes room for the values of `other` too, and says whether it had to.
    pub fn absorb(&mut self, other: &Shape, growth: Growth) -> bool {
        match (&mut *self, other) {
            (_, Shape::Never) => return false,
            (Shape::Never, _) => *self = other.clone(),
            (Shape::OneOf(own), Shape::OneOf(more)) => match own.with(more) {
                // Numbers may be the start of a total.
                Some(all) if all.all().iter().all(|it| it.number().is_some()) => {
                    return self.absorb_expanded(other, growth);
                }
                Some(all) => *self = Self::one_of(all),
                None => return false,
            },
            (Shape::OneOf(_) | Shape::Either(_), _) | (_, Shape::OneOf(_) | Shape::Either(_)) => {
                return self.absorb_expanded(other, growth);
            }
            (own, _) if own.class() != other.class() => return self.absorb_expanded(other, growth),
            _ => return self.absorb_alike(other, growth),
        }
        true
    }

    fn absorb_expanded(&mut self, other: &Shape, growth: Growth) -> bool {
        let mut grew = self.expand();
        let mut options = match std::mem::take(self) {
            Shape::Either(options) => options,
            only => vec![only],
        };
        for new in other.alternatives() {
            grew |= match options.iter_mut().find(|old| old.class() == new.class()) {
                Some(old) => old.absorb(&new, growth),
                None => {
                    options.push(new);
                    true
                }
            };
        }
        *self = Self::from_alternatives(options);
        grew
    }

    fn absorb_alike(&mut self, other: &Shape, growth: Growth) -> bool {
        let widens = growth.feedback.is_some_and(|it| it.widens || it.is_total);
        let stretch = |range: &mut Range, to: Range, limit: Range| {
            let joined = range.union(to);
            grow(range, if widens { widened(*range, joined, limit) } else { joined })
        };
        match (&mut *self, other) {
            (Shape::Number(own), Shape::Number(more)) => own.absorb(more, growth.feedback),
            (Shape::Record(_, own), Shape::Record(_, more)) | (Shape::Range(own), Shape::Range(more)) => {
                own.iter_mut().zip(more).fold(false, |grew, (own, more)| own.absorb(more, growth) | grew)
            }
            (Shape::Pool { total, die, len }, Shape::Pool { total: other_total, die: other_die, len: other_len }) => {
                let (unit, grew) = (total.unit, total.absorb(other_total, growth.feedback));
                *die = rescaled(*die, unit, total.unit);
                let other_die = rescaled(*other_die, other_total.unit, total.unit);
                grew | stretch(die, other_die, total.unit.limits()) | stretch(len, *other_len, Range::new(0, 1 << 40))
            }
            (Shape::List(own), Shape::List(more)) => own.absorb(more, growth),
            (Shape::Deck { cards, len, grown }, Shape::Deck { cards: more, len: other_len, .. }) => {
                let (all, grew) = (cards.with(more), stretch(len, *other_len, Range::new(0, ITEM_LIMIT)));
                let Some(all) = all else { return grew };
                *grown = grown.saturating_add(u8::from(widens));
                *cards = all.sorted();
                if *grown > 4 * WIDENING_DELAY {
                    *self = self.in_order(growth);
                }
                true
            }
            (Shape::Deck { .. }, Shape::List(_)) => {
                *self = self.in_order(growth);
                self.absorb(other, growth) | true
            }
            (Shape::List(_), Shape::Deck { .. }) => self.absorb(&other.in_order(growth), growth),
            (Shape::Ref(_, own), Shape::Ref(_, more)) => {
                own.iter_mut().zip(more).fold(false, |grew, step| match step {
                    (Route::Item(own), Route::Item(more)) => grow(own, *more) | grew,
                    _ => grew,
                })
            }
            _ => false,
        }
    }

    /// A deck's shape, with its cards in a list.
    fn in_order(&self, growth: Growth) -> Shape {
        let Shape::Deck { cards, len, .. } = self else { return self.clone() };
        let most = if len.high < ITEM_LIMIT { len.high } else { len.low.max(growth.guess) };
        Shape::List(Lists::new(Range::new(len.low, most), Self::of_all(cards.all()), true))
    }

    /// Whether it, or an item of it, can be a place in a variable that passes `test`.
    pub fn points_into(&self, test: &impl Fn(VariableId) -> bool) -> bool {
        match self {
            Shape::Ref(variable, _) => test(*variable),
            Shape::List(list) => list.item.points_into(test),
            Shape::Either(options) => options.iter().any(|option| option.points_into(test)),
            _ => false,
        }
    }

    /// Whether it needs no arrays.
    pub fn is_flat(&self) -> bool {
        match self {
            Shape::List(_) | Shape::Deck { .. } => false,
            Shape::Record(_, parts) | Shape::Either(parts) => parts.iter().all(Shape::is_flat),
            _ => true,
        }
    }
}

/// Of a constant range: its low end, its high end, and its step or else 0.
pub fn ends_of(range: &Constant) -> [Constant; 3] {
    let Constant::Range(range) = range else { return [0; 3].map(Constant::whole) };
    [range.low.into(), range.high.into(), range.step.map_or(Constant::whole(0), Constant::Number)]
}
