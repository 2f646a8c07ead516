//! Which store holds a list or a deck.
//!
//! A cell's *own* store is changed in place, so no other value may point into it. Any other store is written once
//! where it is made, and a cell can hold a view of it until the cell is changed.

use std::hash::Hash;

use oddsmith_program::hash::stable_hash;

use super::builder::Builder;
use crate::lower::code::Lowered;
use crate::lower::data::parts;
use crate::lower::data::transfer::{self, expanded_shape};
use crate::lower::data::value::{StoreId, Value, View};

/// The own store of the part of `cell` that `fields` lead to. If it is new, it has room for `first`.
pub fn own_store(b: &mut Builder, cell: usize, fields: &[usize], first: &Value) -> Lowered<StoreId> {
    let info = &b.infos[cell];
    if let Some((_, store)) = info.stores.iter().find(|(path, _)| path == fields) {
        return Ok(*store);
    }
    let key = stable_hash((info.key, fields));
    let shape = expanded_shape(&b.emit, &b.stores, first);
    let store = b.stores.add(&mut b.emit, key, &info.name, Some(cell), &shape)?;
    b.infos[cell].stores.push((fields.to_vec(), store));
    Ok(store)
}

/// Makes `store` hold `value`, which may already lie in it.
pub fn move_into(b: &mut Builder, store: StoreId, value: &Value) -> Lowered<()> {
    if matches!(value, Value::Stored(view) if view.store == store && view.steps.is_empty()) {
        return Ok(());
    }
    let overlaps = value.any(&|part| matches!(part, Value::Stored(view) if view.store == store));
    let value = if overlaps { pinned(b, "overlap", value)? } else { value.clone() };
    transfer::save(&mut b.emit, &mut b.stores, &View::whole(store, false), &value, false)
}

/// `value` in a new store, which plays this `role` here.
pub fn stored(b: &mut Builder, role: impl Hash, value: &Value) -> Lowered<Value> {
    let (key, name) = (b.emit.key(role), b.text());
    let store = transfer::stored(&mut b.emit, &mut b.stores, key, &name, None, value)?;
    parts::load(&mut b.emit, &b.stores, &View::whole(store, false))
}

/// `item`, out of whichever store it lies in.
pub fn apart(b: &mut Builder, role: impl Hash, item: Value) -> Lowered<Value> {
    if item.any(&|part| matches!(part, Value::Stored(_))) { stored(b, role, &item) } else { Ok(item) }
}

/// `value` as it is now, whatever is done to any cell later.
pub fn pinned(b: &mut Builder, role: impl Hash, value: &Value) -> Lowered<Value> {
    if !value.any(&|part| matches!(part, Value::Stored(view) if b.stores.get(view.store).owner.is_some())) {
        return Ok(value.clone());
    }
    let key = b.emit.key(role);
    match value {
        Value::Record(..) | Value::Items(_) => value.map_parts(|at, part| pinned(b, (key, at), part)),
        _ => stored(b, key, value),
    }
}
