//! Decks. One is a count for each card that it can hold or, where those are too many to list, a list that is kept
//! lowest first. Either way, two decks with the same cards are the same state to the exact engine.

use oddsmith_program::{Binary, Expr, Operand, Range, Stmt};
use oddsmith_walk::{complaint, values};

use super::items::Items;
use super::outcomes::outcomes;
use super::{chance, compare, story};
use crate::lower::code::number::shown_whole;
use crate::lower::code::{Lowered, ONE, ZERO};
use crate::lower::data::choices::Choices;
use crate::lower::data::parts;
use crate::lower::data::shape::{FEW, Lists, Shape};
use crate::lower::data::transfer::Counts;
use crate::lower::data::value::{Place, Value, View};
use crate::lower::state::{Builder, homes, loops, new_list, places, search};

const LESS: Operand = Operand::Const(-1);

fn empty() -> Value {
    values::deck(Vec::new()).into()
}

/// The deck of the items of a list.
pub fn new(b: &mut Builder, cards: &Value) -> Lowered<Value> {
    if let Value::Const(cards) = places::read(b, cards)? {
        return Ok(values::deck(cards.parts().to_vec()).into());
    }
    let (deck, cards) = (homes::stored(b, "new deck", &empty())?, Items::of(b, cards)?);
    if let Value::Stored(view) = &deck {
        add_all(b, view, &cards, b.flow.loops.len())?;
    }
    Ok(deck)
}

/// `cards` is a card, or a list or deck of them, and points into no cell but by a deck's view.
pub fn put(b: &mut Builder, pile: &Place, cards: &Value, is_many: bool) -> Lowered<()> {
    let (deck, since) = places::in_arrays(b, pile, true)?;
    if is_many {
        return Items::of(b, cards).and_then(|cards| add_all(b, &deck, &cards, since));
    }
    expect(b, &deck, ONE, since)?;
    add(b, &deck, cards, ONE, (ONE, since))
}

/// Keeps the deck at `pile` as a list, if it can hold more than so many different cards.
pub fn keep_as_list(b: &mut Builder, pile: &Place, kinds: usize) -> Lowered<()> {
    let (deck, _) = places::in_arrays(b, pile, true)?;
    match b.stores.shape_at(&deck) {
        Shape::Deck { cards, len, .. } if cards.all().len() > kinds => {
            let list = Shape::List(Lists::new(Range::only(len.low), Shape::Never, true));
            b.stores.admit(&mut b.emit, &deck, &list, false)
        }
        _ => Ok(()),
    }
}

/// Moves all the cards of `from`.
pub fn pour(b: &mut Builder, pile: &Place, from: &Place) -> Lowered<()> {
    let cards = places::read(b, &Value::Ref(from.clone()))?;
    if from.variable != pile.variable {
        return put(b, pile, &cards, true).and_then(|()| places::write(b, from, &empty(), false));
    }
    // Emptied first, so that a deck put into itself keeps its cards.
    let cards = homes::pinned(b, "poured", &cards)?;
    places::write(b, from, &empty(), false).and_then(|()| put(b, pile, &cards, true))
}

/// Makes room for `more` cards. A deck that counts its cards gets its new length at once, so that this stays a plain sum.
fn expect(b: &mut Builder, deck: &View, more: Operand, since: usize) -> Lowered<()> {
    new_list::reserve(b, deck, more, since)?;
    if let Shape::Deck { .. } = b.stores.shape_at(deck) { new_list::lengthen(b, deck, more).map(drop) } else { Ok(()) }
}

fn add_all(b: &mut Builder, deck: &View, cards: &Items, since: usize) -> Lowered<()> {
    expect(b, deck, cards.len, since)?;
    cards.each_kind(b, false, &mut |b, card, copies| {
        places::read(b, &card).and_then(|card| add(b, deck, &card, copies, (cards.len, since)))
    })
}

/// Adds so many `copies` of `card`, which is one of `all` that the deck [`expect`]s.
fn add(b: &mut Builder, deck: &View, card: &Value, copies: Operand, (all, since): (Operand, usize)) -> Lowered<()> {
    let listed = outcomes(&mut b.emit, card, 4 * FEW);
    if let &Shape::Deck { len, .. } = b.stores.shape_at(deck) {
        let shape = match &listed {
            Some((options, _)) => Shape::Deck { cards: Choices::from(options.clone()).sorted(), len, grown: 0 },
            None => Shape::List(Lists::new(Range::only(len.low), b.stores.shape_of(&b.emit, card), true)),
        };
        b.stores.admit(&mut b.emit, deck, &shape, false)?;
        if let Shape::List(_) = b.stores.shape_at(deck) {
            new_list::reserve(b, deck, all, since)?;
        }
    }
    match (b.stores.shape_at(deck), listed) {
        (Shape::Deck { cards, .. }, Some((options, which))) => {
            let kind = cards.find(&mut b.emit, &options, which, 0);
            adjust(b, deck, kind, copies);
            Ok(())
        }
        _ => homes::pinned(b, "added", card)
            .and_then(|card| loops::counted(b, copies, &mut |b, _| insert(b, deck, &card))),
    }
}

/// Takes one card of a kind that a deck has.
fn lose(b: &mut Builder, deck: &View, kind: Operand) -> Lowered<()> {
    new_list::lengthen(b, deck, LESS).map(|_| adjust(b, deck, kind, LESS))
}

/// Changes the count of one kind of card.
fn adjust(b: &mut Builder, deck: &View, kind: Operand, by: Operand) {
    parts::at_view(&mut b.emit, &b.stores, deck, |emit, part| {
        if let (Shape::Deck { cards, .. }, array) = (part.shape, part.slots[1]) {
            let at = part.index(emit, cards.all().len().max(1), kind);
            emit.emit(Stmt::Let(array, Expr::Adjust { array, at, by }));
        }
    });
}

/// For a deck that is a list.
fn insert(b: &mut Builder, deck: &View, card: &Value) -> Lowered<()> {
    let len = new_list::lengthen(b, deck, ONE)?;
    new_list::set(b, deck, len, card)?;
    let found = search::first(b, len, &mut |b, at| {
        new_list::item(b, deck, at).and_then(|other| compare::precedes(b, card, &other))
    })?;
    let is_last = b.emit.op(Binary::Lt, found, ZERO);
    let place = b.emit.either(is_last, len, found);
    let (place, higher) = (b.emit.narrowed(place, Range::new(0, i64::MAX)), b.emit.op(Binary::Sub, len, place));
    let higher = b.emit.narrowed(higher, Range::new(0, b.emit.range(len).high));
    loops::counted(b, higher, &mut |b, done| {
        let to = b.emit.op(Binary::Sub, len, done);
        let from = b.emit.op(Binary::Sub, to, ONE);
        new_list::shift(b, deck, from, to)
    })?;
    new_list::set(b, deck, place, card)
}

/// The deck at `pile`, ready to lose cards.
fn shrinking(b: &mut Builder, pile: &Place) -> Lowered<View> {
    let (deck, _) = places::in_arrays(b, pile, true)?;
    let none = Shape::Deck { cards: Choices::default(), len: Range::only(0), grown: 0 };
    b.stores.admit(&mut b.emit, &deck, &none, false).map(|()| deck)
}

fn counts(b: &mut Builder, deck: &View) -> Option<Counts> {
    Counts::of(&mut b.emit, &b.stores, &Value::Stored(deck.clone()))
}

/// A card, or a list of so many.
pub fn draw(b: &mut Builder, pile: &Place, count: Option<Operand>) -> Lowered<Value> {
    let deck = shrinking(b, pile)?;
    let Some(count) = count else { return draw_one(b, &deck) };
    let count = new_list::length(b, &deck).and_then(|held| at_most(b, count, held))?;
    new_list::tabulated(b, "hand", count, &mut |b, _| draw_one(b, &deck))
}

/// All the items of a list, drawn one by one from a deck of them.
pub fn dealt(b: &mut Builder, cards: &Value) -> Lowered<Value> {
    let (len, deck) = (Items::of(b, cards)?.len, homes::stored(b, "dealt", &empty())?);
    let Value::Stored(deck) = deck else { return Ok(cards.clone()) };
    Items::of(b, cards).and_then(|cards| add_all(b, &deck, &cards, b.flow.loops.len()))?;
    new_list::tabulated(b, "hand", len, &mut |b, _| draw_one(b, &deck))
}

/// The `count` of cards to draw, where it is a mistake of value for fewer to be `held`.
pub fn at_most(b: &mut Builder, count: Operand, held: Operand) -> Lowered<Operand> {
    let is_enough = b.emit.op(Binary::Le, count, held);
    b.emit.assert(is_enough, || complaint::too_few_cards(shown_whole(count), shown_whole(held)))?;
    Ok(b.emit.narrowed(count, Range::new(0, b.emit.range(held).high)))
}

fn draw_one(b: &mut Builder, deck: &View) -> Lowered<Value> {
    let len =
        new_list::length(b, deck).and_then(|len| b.emit.check(len, Range::new(1, i64::MAX), complaint::empty_deck))?;
    if let Some(counts) = counts(b, deck) {
        let kind = chance::any_kind(b, &counts, len)?;
        return lose(b, deck, kind).map(|()| counts.card(&mut b.emit, kind));
    }
    let place = chance::any_position(b, len);
    new_list::remove(b, deck, place)
}

/// `cards` is a card, or a list of them.
pub fn take(b: &mut Builder, pile: &Place, cards: &Value, is_many: bool) -> Lowered<()> {
    let deck = shrinking(b, pile)?;
    if is_many {
        Items::of(b, cards)?.each(b, &mut |b, card, _| take_one(b, &deck, &card))
    } else {
        take_one(b, &deck, cards)
    }
}

fn take_one(b: &mut Builder, deck: &View, card: &Value) -> Lowered<()> {
    let shown = story::brief(&mut b.emit, card);
    let held = |b: &mut Builder, word, least| {
        b.emit.check(word, Range::new(least, i64::MAX), || complaint::not_there(shown.clone(), "deck"))
    };
    if let Some(counts) = counts(b, deck) {
        let kind = compare::kind_of(b, &counts.cards, card).and_then(|kind| held(b, kind, 0))?;
        let copies = counts.copies(&mut b.emit, kind);
        return held(b, copies, 1).and_then(|_| lose(b, deck, kind));
    }
    let len = new_list::length(b, deck)?;
    let place = search::first(b, len, &mut |b, at| {
        new_list::item(b, deck, at).and_then(|other| compare::equal(b, card, &other))
    })?;
    held(b, place, 0).and_then(|place| new_list::remove(b, deck, place)).map(drop)
}
