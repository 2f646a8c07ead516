//! Making a list item by item, adding to one, and taking from one.

use std::hash::Hash;

use oddsmith_check::{ITEM_LIMIT, Type};
use oddsmith_program::hash::stable_hash;
use oddsmith_program::{Binary, Operand, Range};

use super::builder::Builder;
use super::{homes, loops};
use crate::lower::code::{Lowered, ONE, ZERO};
use crate::lower::data::shape::{Lists, Shape};
use crate::lower::data::value::{Step, Value, View};
use crate::lower::data::{parts, transfer};

/// The most rolled items that are kept apart, and not in arrays. A rolled position costs a select for each.
const MOST_IN_SLOTS: usize = 8;
/// A bound on what is added to a list is taken for a real one up to this size: for a list that is being made, for one
/// in a variable, and for one inside another list. Past it, a guess serves better.
const LIKELY: [i64; 3] = [4_096, 256, 24];

pub fn of_items(b: &mut Builder, items: Vec<Value>, keys: Option<Type>) -> Lowered<Value> {
    b.emit.check_length(Operand::Const(items.len() as i64), ITEM_LIMIT)?;
    match Value::items(items, keys) {
        list if list.parts().len() > MOST_IN_SLOTS => homes::stored(b, "items", &list),
        list => Ok(list),
    }
}

/// A list of `len` items, which are yet to be [`set`].
pub fn sized(b: &mut Builder, role: impl Hash, len: Operand) -> Lowered<View> {
    let (key, name) = (b.emit.key(role), b.text());
    let shape = Shape::List(Lists::new(b.emit.likely(b.emit.range(len), b.stores.longest), Shape::Never, false));
    let view = View::whole(b.stores.add(&mut b.emit, key, &name, None, &shape)?, false);
    let part = b.stores.get(view.store).whole();
    if let Shape::List(list) = part.shape {
        let len = b.emit.check_length(len, list.len.high)?;
        transfer::resize(&mut b.emit, &b.stores, part, list, len)?;
    }
    Ok(view)
}

pub fn set(b: &mut Builder, list: &View, at: Operand, item: &Value) -> Lowered<()> {
    transfer::save(&mut b.emit, &mut b.stores, &list.then(&[Step::Item(at)]), item, false)
}

/// The list of what `item` makes of each position up to `len`.
pub fn tabulated<'a>(
    b: &mut Builder<'a>,
    role: impl Hash,
    len: Operand,
    item: &mut dyn FnMut(&mut Builder<'a>, Operand) -> Lowered<Value>,
) -> Lowered<Value> {
    let list = sized(b, role, len)?;
    let len = length(b, &list)?;
    loops::counted(b, len, &mut |b, at| item(b, at).and_then(|item| set(b, &list, at, &item)))?;
    Ok(Value::Stored(list))
}

pub fn length(b: &mut Builder, list: &View) -> Lowered<Operand> {
    parts::len(&mut b.emit, &b.stores, &Value::Stored(list.clone()))
}

/// Makes room in a list or deck for `more` items in each round of the loops that have opened `since` it was made.
pub fn reserve(b: &mut Builder, view: &View, more: Operand, since: usize) -> Lowered<()> {
    let store = b.stores.get(view.store);
    let bound = b.flow.loops[since..].iter().fold(b.emit.range(more).high, |all, &rounds| all.saturating_mul(rounds));
    let is_likely = bound <= LIKELY[if view.steps.is_empty() { store.owner.is_some().into() } else { 2 }]
        && !b.emit.has_misspeculated();
    let (mut shape, key) = (b.stores.shape_at(view).clone(), store.key);
    // Counting cards takes no more room for there being more of them.
    let (len, guess) = match &mut shape {
        Shape::List(list) => (&mut list.len, b.emit.guess().max(b.emit.range(more).low)),
        Shape::Deck { len, .. } => (len, ITEM_LIMIT),
        _ => return Ok(()),
    };
    // Bounds add up, but one guess serves every place that adds to the list.
    let fields = view.steps.iter().map(|step| if let Step::Field(_, field) = step { Some(*field) } else { None });
    let list = (key, Vec::from_iter(fields), guess);
    let granted = if is_likely { b.emit.key(list) } else { stable_hash(list) };
    let granted = b.memory.granted.entry(granted).or_default();
    let extra = if is_likely { bound } else { guess } - *granted;
    if extra <= 0 {
        return Ok(());
    }
    *granted += extra;
    *len = Range::only(len.high.saturating_add(extra).min(ITEM_LIMIT));
    b.stores.admit(&mut b.emit, view, &shape, false)
}

/// Changes the length of a list or deck `by` so much, and gives the old one.
pub fn lengthen(b: &mut Builder, view: &View, by: Operand) -> Lowered<Operand> {
    let most = match b.stores.shape_at(view) {
        Shape::List(Lists { len, .. }) | Shape::Deck { len, .. } => len.high,
        _ => return Ok(ZERO),
    };
    let old = length(b, view)?;
    let new = b.emit.op(Binary::Add, old, by);
    let new = b.emit.narrowed(new, Range::new(0, i64::MAX));
    let new = b.emit.check_length(new, most)?;
    parts::at_view(&mut b.emit, &b.stores, view, |emit, part| part.write(emit, 0, new));
    Ok(b.emit.narrowed(old, Range::new(0, most - b.emit.range(by).low)))
}

/// Adds `item` to the end of a list that room has been made in.
pub fn push(b: &mut Builder, list: &View, item: &Value) -> Lowered<()> {
    lengthen(b, list, Operand::Const(1)).and_then(|at| set(b, list, at, item))
}

pub fn item(b: &mut Builder, list: &View, at: Operand) -> Lowered<Value> {
    parts::load(&mut b.emit, &b.stores, &list.then(&[Step::Item(at)]))
}

/// Moves the item at `from` to `to`.
pub fn shift(b: &mut Builder, list: &View, from: Operand, to: Operand) -> Lowered<()> {
    let [from, to] = [from, to].map(|at| b.emit.narrowed(at, Range::new(0, i64::MAX)));
    item(b, list, from).and_then(|item| set(b, list, to, &item))
}

/// Takes the item at `place` out of a list that has room to be shorter, and gives it.
pub fn remove(b: &mut Builder, list: &View, place: Operand) -> Lowered<Value> {
    let removed = item(b, list, place).and_then(|item| homes::apart(b, "removed", item))?;
    let last = lengthen(b, list, Operand::Const(-1)).map(|len| b.emit.op(Binary::Sub, len, ONE))?;
    let (last, higher) = (b.emit.narrowed(last, Range::new(0, i64::MAX)), b.emit.op(Binary::Sub, last, place));
    let higher = b.emit.narrowed(higher, Range::new(0, b.emit.range(last).high));
    loops::counted(b, higher, &mut |b, done| {
        let to = b.emit.op(Binary::Add, place, done);
        let from = b.emit.next(to);
        shift(b, list, from, to)
    })?;
    set(b, list, last, &Value::Unset).map(|()| removed)
}
