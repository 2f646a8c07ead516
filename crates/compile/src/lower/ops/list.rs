//! Lists and ranges: positions, joining, adding to one, and turning other values into them.

use oddsmith_check::{Constant, Kind, Type};
use oddsmith_program::{Binary, Operand, Range};
use oddsmith_syntax::ast::Comparison;
use oddsmith_walk::complaint::{self, Count};
use oddsmith_walk::values;

use super::items::Items;
use super::{compare, story};
use crate::lower::code::number::{self, Number, shown_whole};
use crate::lower::code::{Lowered, ONE, ZERO, rounding};
use crate::lower::data::choices::as_pick;
use crate::lower::data::parts;
use crate::lower::data::shape::Class;
use crate::lower::data::value::{Place, Pool, Value};
use crate::lower::state::{Builder, flow, new_list, places, search};

/// `value`, which is of kind `from`, as one of kind `to`.
pub fn convert(b: &mut Builder, value: Value, from: &Kind, to: &Kind) -> Lowered<Value> {
    Ok(match (from, to) {
        (Kind::Bottom, _) | (_, Kind::Bottom | Kind::Nothing) | (Kind::Pool { .. }, Kind::Pool { .. }) => value,
        (_, Kind::Number) | (Kind::Pool { .. }, Kind::Mixed(_)) => parts::number(&mut b.emit, &value)?.into(),
        (_, Kind::Pool { .. }) => Value::Pool(Pool::single(parts::number(&mut b.emit, &value)?)),
        (Kind::Range { .. } | Kind::Pool { .. } | Kind::Deck(..), Kind::List(..) | Kind::Mixed(_))
            if !to.options().contains(from) =>
        {
            match places::read(b, &value)? {
                Value::Pool(pool) => pool.denominator(&mut b.emit).map(|_| Value::Dice(pool))?,
                Value::Const(known) => Constant::list(b.emit.sound(values::items(&known))?).into(),
                rolled => Items::of(b, &rolled)?.mapped(b, "listed", &mut |_, item| Ok(item))?,
            }
        }
        (Kind::Mixed(_), _) if !matches!(to, Kind::Mixed(_)) => {
            let fitting = parts::only(&mut b.emit, &value, &to.to_string(), |class| is_of(class, to))?;
            parts::first_of(&mut b.emit, &b.stores, fitting)?
        }
        _ => value,
    })
}

fn is_of(class: &Class, kind: &Kind) -> bool {
    match (class, kind) {
        (Class::Enum(id), Kind::Enum(of)) => *id == of.id,
        (Class::Record(id), _) => kind.record_type().is_some_and(|of| of.id == *id),
        (Class::Atom, Kind::Label { .. }) | (Class::Truth, Kind::Truth) | (Class::Range, Kind::Range { .. }) => true,
        (Class::List, Kind::List(..)) | (Class::Deck, Kind::Deck(..)) => true,
        _ => false,
    }
}

pub fn range(b: &mut Builder, low: Number, high: Number, step: Option<Number>) -> Lowered<Value> {
    if let Some(step) = step {
        let moves = number::compare(&mut b.emit, Comparison::NotEqual, step, Number::ZERO)?;
        b.emit.assert(moves, complaint::step_of_zero)?;
    }
    Ok(Value::range([low, high, step.unwrap_or(Number::ZERO)]))
}

/// The values of an enum from `low` to `high`.
pub fn enum_range(b: &mut Builder, of: &Type, low: Operand, high: Operand) -> Lowered<Value> {
    if let (Operand::Const(low), Operand::Const(high)) = (low, high) {
        return Ok(Constant::list(of.values().take(high as usize + 1).skip(low as usize).collect()).into());
    }
    let (steps, values) = (b.emit.op(Binary::Sub, high, low), Range::new(0, of.members.len() as i64 - 1));
    let len = b.emit.next(steps);
    let len = b.emit.op(Binary::Max, len, ZERO);
    new_list::tabulated(b, "range", len, &mut |b, at| {
        let word = b.emit.op(Binary::Add, low, at);
        Ok(Value::of_enum(of, b.emit.narrowed(word, values)))
    })
}

/// The item that `position` names. If the list `is_fixed`, a name that two rows have is a slip.
pub fn item(b: &mut Builder, list: &Value, position: &Value, is_fixed: bool) -> Lowered<Value> {
    let held = places::read(b, list)?;
    self::position(b, &held, position, is_fixed).and_then(|at| parts::item(&mut b.emit, &b.stores, list, at))
}

/// The place, from 0, that `position` names in `list`.
pub fn position(b: &mut Builder, list: &Value, position: &Value, is_fixed: bool) -> Lowered<Operand> {
    if let (Value::Const(list), Value::Const(position)) = (list, position) {
        let find = if is_fixed { values::only_place_in } else { values::place_in };
        return Ok(Operand::Const(b.emit.sound(find(list, position))? as i64));
    }
    let len = parts::len(&mut b.emit, &b.stores, list)?;
    let at =
        flow::by_class(b, position, &mut |b, position| place_in(b, (list, len), position, is_fixed).map(Value::whole))?;
    Ok(parts::number(&mut b.emit, &at)?.word)
}

fn place_in(b: &mut Builder, (list, len): (&Value, Operand), position: &Value, is_fixed: bool) -> Lowered<Operand> {
    match position {
        Value::Enum(of, _) | Value::Const(Constant::Enum(of, _)) => {
            let has_each = b.emit.is(len, of.members.len());
            b.emit.assert(has_each, || complaint::not_one_for_each(of))?;
            Ok(parts::word(&mut b.emit, position))
        }
        _ if parts::class(position) == Class::Atom => row_called(b, (list, len), position, is_fixed),
        _ => {
            let at = parts::number(&mut b.emit, position)
                .and_then(|at| rounding::whole(&mut b.emit, at, Count::POSITION))?;
            let complaint = || complaint::no_item(shown_whole(at), shown_whole(len));
            let inside = b.emit.check(at, Range::new(1, b.emit.range(len).high), complaint)?;
            let fits = b.emit.op(Binary::Le, inside, len);
            b.emit.assert(fits, complaint)?;
            Ok(b.emit.op(Binary::Sub, inside, ONE))
        }
    }
}

fn row_called(b: &mut Builder, (list, len): (&Value, Operand), name: &Value, is_fixed: bool) -> Lowered<Operand> {
    let (shown, rows) = (story::brief(&mut b.emit, name), list.constant().map_or(&[][..], Constant::parts));
    let (at, is_shared) = match (list, as_pick(name)) {
        (Value::Const(_), Some((names, which))) => {
            let mut places = rustc_hash::FxHashMap::<&Constant, (i64, bool)>::default();
            for (at, name) in (0..).zip(rows).filter_map(|(at, row)| Some((at, row.parts().first()?))) {
                places.entry(name).and_modify(|(_, is_shared)| *is_shared = is_fixed).or_insert((at, false));
            }
            let found = || names.items.iter().map(|name| places.get(name).copied().unwrap_or((-1, false)));
            (b.emit.look_up(found().map(|(at, _)| at), which), b.emit.look_up(found().map(|(_, it)| it.into()), which))
        }
        _ => {
            let mut is_called = |b: &mut Builder, at: Operand| {
                let row = parts::item(&mut b.emit, &b.stores, list, at).and_then(|row| places::read(b, &row))?;
                let Some(of) = row.record_type().filter(|of| !of.members.is_empty()) else { return Ok(ZERO) };
                parts::field(&mut b.emit, &b.stores, &row, of.id, 0).and_then(|first| compare::equal(b, &first, name))
            };
            let first = search::first(b, len, &mut is_called)?;
            let is_shared = search::any(b, if is_fixed { len } else { ZERO }, &mut |b, at| {
                let (is_later, is_namesake) = (b.emit.op(Binary::Lt, first, at), is_called(b, at)?);
                Ok(b.emit.op(Binary::And, is_later, is_namesake))
            })?;
            (first, is_shared)
        }
    };
    let at = b.emit.check(at, Range::new(0, i64::MAX), || complaint::no_row(shown.clone(), rows))?;
    b.emit.check(is_shared, Range::only(0), || complaint::rows_share_a_name(shown))?;
    Ok(at)
}

/// The items of a list that is written out or constant.
fn materialised(list: &Value) -> Option<Vec<Value>> {
    match list {
        Value::Items(items) => Some(items.to_vec()),
        Value::Const(list) => Some(list.parts().iter().cloned().map(Value::Const).collect()),
        _ => None,
    }
}

/// With `has_parts`, the items stay the originals.
pub fn join(b: &mut Builder, lists: &[Value], has_parts: bool) -> Lowered<Value> {
    let lists = lists
        .iter()
        .map(|list| if has_parts { Ok(list.clone()) } else { places::read(b, list) })
        .collect::<Lowered<Vec<_>>>()?;
    let is_short =
        lists.iter().all(|list| list.constant().is_some()) || lists.iter().all(|list| matches!(list, Value::Items(_)));
    if let Some(all) = lists.iter().map(materialised).collect::<Option<Vec<_>>>().filter(|_| is_short) {
        return new_list::of_items(b, all.concat(), None);
    }
    let lists = lists.iter().map(|list| Items::of(b, list)).collect::<Lowered<Vec<_>>>()?;
    let len = lists.iter().fold(ZERO, |len, list| b.emit.op(Binary::Add, len, list.len));
    let (joined, mut start) = (new_list::sized(b, "joined", len)?, ZERO);
    for list in lists {
        list.each(b, &mut |b, item, at| {
            let at = b.emit.op(Binary::Add, start, at);
            new_list::set(b, &joined, at, &item)
        })?;
        start = b.emit.op(Binary::Add, start, list.len);
    }
    Ok(Value::Stored(joined))
}

/// Adds the items of `more`, which points into no cell, to the end of the list at `place`.
pub fn append(b: &mut Builder, place: &Place, more: &Value) -> Lowered<()> {
    if places::is_straight(b, place)
        && let old @ Value::Const(_) = places::read(b, &Value::Ref(place.clone()))?
        && more.constant().is_some()
    {
        return join(b, &[old, more.clone()], false).and_then(|all| places::write(b, place, &all, false));
    }
    let ((list, since), items) = (places::in_arrays(b, place, false)?, Items::of(b, more)?);
    new_list::reserve(b, &list, items.len, since)?;
    match more {
        Value::Items(items) => items.iter().try_for_each(|item| new_list::push(b, &list, item)),
        _ => items.each(b, &mut |b, item, _| new_list::push(b, &list, &item)),
    }
}
