//! Keeps each list whose order cannot matter in the canonical form that [`crate::bags`] has chosen for it.

use oddsmith_check::tree::Expr;
use oddsmith_check::{Kind, VariableId};
use oddsmith_program::Message;
use oddsmith_syntax::ast::Comparison;
use oddsmith_walk::complaint;

use crate::bags::{Point, Sort};
use crate::lower::code::Lowered;
use crate::lower::code::number::{self, Number};
use crate::lower::data::parts;
use crate::lower::data::value::{Place, Step, Value};
use crate::lower::ops::items::{Items, is_deck};
use crate::lower::ops::{deck, sort};
use crate::lower::state::{Builder, loops, names, places};

/// Whether the list at `place` is kept as a deck.
pub fn is_counted(b: &Builder, place: &Place) -> bool {
    place.steps.is_empty() && b.input.bags.decks.contains(&place.variable)
}

/// A value of this `kind`, in the form in which `variable` keeps it.
pub fn conformed(b: &mut Builder, variable: VariableId, value: Value, kind: &Kind) -> Lowered<Value> {
    if b.input.bags.decks.is_empty() || !matches!(kind, Kind::List(..)) || matches!(value, Value::Ref(_)) {
        return Ok(value);
    }
    match (b.input.bags.decks.contains(&variable), is_deck(&value)) {
        (true, false) => deck::new(b, &value),
        (false, true) => Items::of(b, &value)?.mapped(b, "listed", &mut |_, item| Ok(item)),
        _ => Ok(value),
    }
}

pub fn sort_at(b: &mut Builder, point: Point) -> Lowered<()> {
    for Sort { list, field, kind } in b.input.bags.sorts.get(&point).into_iter().flatten() {
        let place = Place { variable: *list, steps: Vec::new() };
        let held = places::read(b, &Value::Ref(place.clone()))?;
        if held.constant().is_some() {
            continue;
        }
        let Some((of, field)) = *field else {
            sort::sorted(b, &held, kind).and_then(|sorted| places::write(b, &place, &sorted, false))?;
            continue;
        };
        let items = Items::of(b, &held)?;
        let keys = items.mapped(b, "keys", &mut |b, item| parts::field(&mut b.emit, &b.stores, &item, of, field))?;
        let sorted = sort::sorted(b, &keys, kind)?;
        loops::counted(b, items.len, &mut |b, at| {
            let key = parts::item(&mut b.emit, &b.stores, &sorted, at)?;
            places::write(b, &place.then(Step::Item(at)).then(Step::Field(of, field)), &key, false)
        })?;
    }
    Ok(())
}

/// Checks what the proof took for granted at `expr`, where `number` works out an expression.
pub fn check_length(b: &mut Builder, expr: &Expr, number: fn(&mut Builder, &Expr) -> Lowered<Number>) -> Lowered<()> {
    let Some((length, list)) = b.input.bags.lengths.get(&std::ptr::from_ref(expr)) else { return Ok(()) };
    let (length, list) = (number(b, length)?, names::look_up(b, *list)?);
    let held = Items::of(b, &list).map(|items| Number::whole(items.len))?;
    let fits = number::compare(&mut b.emit, Comparison::Equal, length, held)?;
    b.emit.assert(fits, || complaint::with(Message::default().text("this is not the length of the list"), ""))
}
