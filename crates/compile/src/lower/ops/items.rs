//! Going through the items of a list, a range, a pool or a deck.

use oddsmith_program::{Binary, Operand, Range};

use super::sieve::Sieve;
use crate::lower::code::number::Number;
use crate::lower::code::{Lowered, ONE, ZERO};
use crate::lower::data::parts;
use crate::lower::data::shape::Class;
use crate::lower::data::transfer::Counts;
use crate::lower::data::value::Value;
use crate::lower::state::{Builder, flow, homes, loops, new_list, places};

/// With up to this many faces, counting the dice on each costs less than sorting them.
pub const FEW_FACES: u64 = 20;

/// Takes an item, with its position from 0 or the number of times that it stands.
pub type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Builder<'a>, Value, Operand) -> Lowered<()>;

/// A list, a range, a pool or a deck, with its length as it was at the start.
pub struct Items {
    /// It is still a place if its items are to be changed where they are.
    source: Value,
    pub len: Operand,
    /// The most that its length can be.
    pub most: i64,
    pub counts: Option<Counts>,
    sieve: Option<Sieve>,
}

impl Items {
    pub fn of(b: &mut Builder, list: &Value) -> Lowered<Self> {
        let mut held = places::read(b, list)?;
        let is_deck = is_deck(&held);
        if is_deck && matches!(held, Value::Either(..)) {
            held = homes::stored(b, "deck", &held)?;
        }
        let len = parts::len(&mut b.emit, &b.stores, &held)?;
        let counts = is_deck.then(|| Counts::of(&mut b.emit, &b.stores, &held)).flatten();
        let sieve = Sieve::of(b, &held);
        Ok(Self {
            sieve,
            source: if is_deck { held } else { list.clone() },
            len,
            most: b.emit.range(len).high.max(0),
            counts,
        })
    }

    /// Not for a deck that has `counts`.
    pub fn at(&self, b: &mut Builder, at: Operand) -> Lowered<Value> {
        let item = parts::item(&mut b.emit, &b.stores, &self.source, at)?;
        homes::pinned(b, "card", &item)
    }

    /// What the item at `at` holds now.
    pub fn read(&self, b: &mut Builder, at: Operand) -> Lowered<Value> {
        parts::item(&mut b.emit, &b.stores, &self.source, at).and_then(|item| places::read(b, &item))
    }

    /// Visits each item in order, with its position.
    pub fn each<'a>(&self, b: &mut Builder<'a>, visit: Visit<'_, 'a>) -> Lowered<()> {
        let Some(counts) = self.counts.as_ref().filter(|_| self.most > 0) else {
            return loops::counted(b, self.len, &mut |b, at| self.at(b, at).and_then(|item| visit(b, item, at)));
        };
        let positions = Range::new(0, self.most - 1);
        let all = b.gather([Value::whole(ZERO)], |b, [seen]| {
            loops::counted(b, counts.kinds(), &mut |b, kind| {
                let (card, copies) = (counts.card(&mut b.emit, kind), counts.copies(&mut b.emit, kind));
                loops::counted(b, copies, &mut |b, _| {
                    let at =
                        parts::number(&mut b.emit, &b.cells[seen]).map(|at| b.emit.narrowed(at.word, positions))?;
                    (b.cells[seen], b.infos[seen].is_total) = (Value::whole(b.emit.next(at)), true);
                    visit(b, card.clone(), at)
                })
            })
        });
        all.map(drop)
    }

    /// Visits each different card of a deck or face of a pool, or else each item, with its number of copies.
    /// With `skips`, those that have none are passed over.
    pub fn each_kind<'a>(&self, b: &mut Builder<'a>, skips: bool, visit: Visit<'_, 'a>) -> Lowered<()> {
        let mut counted = |b: &mut Builder<'a>, item: Value, copies: Operand| {
            let is_there = if skips { b.emit.op(Binary::Lt, ZERO, copies) } else { ONE };
            flow::when(b, is_there, &mut |b| visit(b, item.clone(), copies))
        };
        match (&self.counts, &self.source) {
            (Some(counts), _) => loops::counted(b, counts.kinds(), &mut |b, kind| {
                let (card, copies) = (counts.card(&mut b.emit, kind), counts.copies(&mut b.emit, kind));
                counted(b, card, copies)
            }),
            (_, &Value::Pool(pool)) if pool.faces(&b.emit).count() <= FEW_FACES && b.emit.range(pool.len).high > 2 => {
                let (faces, denominator) = (pool.faces(&b.emit), pool.denominator(&mut b.emit)?);
                (faces.low..=faces.high).rev().map(Operand::Const).try_for_each(|face| {
                    let copies = pool.between(&mut b.emit, face, face);
                    counted(b, Number::over(face, denominator).into(), copies)
                })
            }
            _ => self.each_in_any_order(b, visit),
        }
    }

    /// Visits each item as one copy.
    pub fn each_in_any_order<'a>(&self, b: &mut Builder<'a>, visit: Visit<'_, 'a>) -> Lowered<()> {
        let Some(sieve) = self.sieve.clone() else { return self.each(b, &mut |b, item, _| visit(b, item, ONE)) };
        let items = Self::of(b, &Value::Stored(sieve.items))?;
        Self::of(b, &Value::Stored(sieve.passed))?.each(b, &mut |b, passed, at| {
            let passed = parts::word(&mut b.emit, &passed);
            flow::when(b, passed, &mut |b| items.at(b, at).and_then(|item| visit(b, item, ONE)))
        })
    }

    /// The list of what `make` makes of each item.
    pub fn mapped<'a>(
        &self,
        b: &mut Builder<'a>,
        role: &str,
        make: &mut dyn FnMut(&mut Builder<'a>, Value) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let list = new_list::sized(b, role, self.len)?;
        let (len, counts) = (new_list::length(b, &list)?, self.counts.clone());
        Self { source: self.source.clone(), len, counts, sieve: None, ..*self }
            .each(b, &mut |b, item, at| make(b, item).and_then(|item| new_list::set(b, &list, at, &item)))?;
        Ok(Value::Stored(list))
    }
}

pub fn is_deck(value: &Value) -> bool {
    if let Value::Either(options, _) = value { options.iter().any(is_deck) } else { parts::class(value) == Class::Deck }
}
