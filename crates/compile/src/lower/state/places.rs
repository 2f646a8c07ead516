//! Reading and changing a variable, or a part of one.

use oddsmith_check::VariableId;

use super::builder::Builder;
use super::{flow, homes, new_list};
use crate::lower::code::Lowered;
use crate::lower::data::parts;
use crate::lower::data::shape::Class;
use crate::lower::data::transfer::{self, expanded_shape};
use crate::lower::data::value::{Place, Step, Value, View};

/// What `value` holds now, if it is a place. Its lists stay where they are, and their items may be places.
pub fn read(b: &mut Builder, value: &Value) -> Lowered<Value> {
    match value {
        Value::Ref(place) => {
            let whole = b.cells[b.names.roots[&place.variable]].clone();
            parts::follow(&mut b.emit, &b.stores, whole, &place.steps)
        }
        Value::Either(options, which) if value.any(&|part| matches!(part, Value::Ref(_))) => {
            let options = options.iter().map(|option| read(b, option)).collect::<Lowered<_>>()?;
            parts::either(&mut b.emit, &b.stores, options, *which)
        }
        _ => Ok(value.clone()),
    }
}

/// Whether `value`, or a part of it, can be a place in a variable that passes `test`.
pub fn points_into(b: &Builder, value: &Value, test: &impl Fn(VariableId) -> bool) -> bool {
    value.any(&|part| match part {
        Value::Ref(place) => test(place.variable),
        Value::Stored(view) => b.stores.shape_at(view).points_into(test),
        _ => false,
    })
}

/// `value`, parted from every variable but those that it `keeps`.
pub fn copied(b: &mut Builder, value: &Value, keeps: &[VariableId], role: u64) -> Lowered<Value> {
    if !points_into(b, value, &|variable| !keeps.contains(&variable)) {
        return Ok(value.clone());
    }
    let role = b.emit.key(("copy", role));
    match value {
        Value::Ref(_) => read(b, value).and_then(|value| homes::pinned(b, role, &value)),
        Value::Stored(view) => {
            let len = new_list::length(b, view)?;
            new_list::tabulated(b, role, len, &mut |b, at| {
                parts::item(&mut b.emit, &b.stores, value, at).and_then(|item| copied(b, &item, keeps, role))
            })
        }
        _ => match value.map_parts(|at, part| copied(b, part, keeps, role.wrapping_add(at as u64)))? {
            Value::Either(options, which) => parts::either(&mut b.emit, &b.stores, options, which),
            parted => Ok(parted),
        },
    }
}

/// What `work` makes of whichever place `target` is.
pub fn at_place<'a>(
    b: &mut Builder<'a>,
    target: &Value,
    work: &mut dyn FnMut(&mut Builder<'a>, &Place) -> Lowered<Value>,
) -> Lowered<Value> {
    flow::by_class(b, target, &mut |b, option| {
        if let Value::Ref(place) = option { work(b, place) } else { Ok(Value::Unset) }
    })
}

/// Puts `value`, which points into no cell, at `place`. With `is_total`, it is the old value added to.
pub fn write(b: &mut Builder, place: &Place, value: &Value, is_total: bool) -> Lowered<()> {
    if place.is_in_list() {
        let view = home(b, place)?;
        return transfer::save(&mut b.emit, &mut b.stores, &view, value, is_total);
    }
    let cell = b.names.roots[&place.variable];
    b.infos[cell].is_total |= is_total;
    let whole = replaced(b, &b.cells[cell].clone(), &place.steps, value)?;
    b.name_slots(&whole, &b.infos[cell].name.clone());
    b.cells[cell] = whole;
    Ok(())
}

/// `whole`, with `part` in the field that `steps` lead to.
fn replaced(b: &mut Builder, whole: &Value, steps: &[Step], part: &Value) -> Lowered<Value> {
    let Some((&Step::Field(_, changed), rest)) = steps.split_first() else { return Ok(part.clone()) };
    let Some(of) = whole.record_type() else { return Ok(whole.clone()) };
    let fields = (0..of.members.len()).map(|at| {
        let field = parts::field(&mut b.emit, &b.stores, whole, of.id, at)?;
        if at == changed { replaced(b, &field, rest, part) } else { Ok(field) }
    });
    Ok(Value::record(&of, fields.collect::<Lowered<_>>()?))
}

/// Moves the outermost list or deck on the way to `place` into its own store, and gives where `place` lies in that.
fn home(b: &mut Builder, place: &Place) -> Lowered<View> {
    let field = |step: &Step| if let Step::Field(_, field) = step { Some(*field) } else { None };
    let fields: Vec<usize> = place.steps.iter().map_while(field).collect();
    let (outer, inner) = place.steps.split_at(fields.len());
    let outer = Place { variable: place.variable, steps: outer.to_vec() };
    let list = read(b, &Value::Ref(outer.clone()))?;
    let store = homes::own_store(b, b.names.roots[&place.variable], &fields, &list)?;
    homes::move_into(b, store, &list)?;
    let whole = View::whole(store, b.stores.get(store).shape.class() == Class::Deck);
    write(b, &outer, &Value::Stored(whole.clone()), false)?;
    Ok(whole.then(inner))
}

/// Where the list or deck at `place` can be changed, with how many loops were open when its variable was made.
pub fn in_arrays(b: &mut Builder, place: &Place, is_deck: bool) -> Lowered<(View, usize)> {
    let view = View { is_deck, ..home(b, place)? };
    let held = parts::load(&mut b.emit, &b.stores, &view)?;
    if !matches!(held, Value::Stored(_)) {
        let shape = expanded_shape(&b.emit, &b.stores, &held);
        b.stores.admit(&mut b.emit, &view, &shape, false)?;
    }
    Ok((view, b.infos[b.names.roots[&place.variable]].loops))
}

/// Whether every trial that made the variable of `place` gets here once, and `place` lies in no list.
pub fn is_straight(b: &Builder, place: &Place) -> bool {
    let info = &b.infos[b.names.roots[&place.variable]];
    (info.loops, info.branches) == (b.flow.loops.len(), b.flow.branches) && !place.is_in_list()
}
