//! Giving a value that differs between paths one set of slots: the phi nodes of SSA form, as copies.

use oddsmith_check::Type;
use oddsmith_program::{Expr, Kind, Operand, Slot, Stmt};

use super::builder::{Builder, Plan, Target};
use super::homes;
use crate::lower::code::Lowered;
use crate::lower::data::parts;
use crate::lower::data::shape::{Growth, Shape};
use crate::lower::data::transfer::expanded_shape;
use crate::lower::data::value::{Value, View};

type Copies = Vec<(Slot, Operand)>;

fn field(b: &mut Builder, record: &Value, of: &Type, at: usize) -> Lowered<Value> {
    parts::field(&mut b.emit, &b.stores, record, of.id, at)
}

/// Lets `plan` hold `value` as well as `base`, and says whether it had to change. What it writes is of no use.
pub fn absorb(b: &mut Builder, plan: &mut Plan, base: &Value, value: &Value, growth: Growth) -> Lowered<bool> {
    let is_record = |of: &Type, it: &Value| *it == Value::Unset || it.record_type().as_ref() == Some(of);
    let by_field = |of: &Type| Plan::Fields(of.clone(), vec![Plan::Same; of.members.len()]);
    *plan = match plan {
        Plan::Same if value == base => return Ok(false),
        Plan::Same => match (base, value) {
            (Value::Record(of, _), other) | (other, Value::Record(of, _)) if is_record(of, other) => by_field(of),
            _ => Plan::Flat(b.stores.shape_of(&b.emit, base)),
        },
        Plan::Flat(shape) => match (shape.absorb(&b.stores.shape_of(&b.emit, value), growth), shape) {
            (grew, shape) if shape.is_flat() => return Ok(grew),
            (_, Shape::Record(of, _)) => by_field(of),
            _ => Plan::Stored,
        },
        Plan::Fields(of, plans) if is_record(of, base) && is_record(of, value) => {
            return plans.iter_mut().enumerate().try_fold(false, |grew, (at, plan)| {
                let (base, value) = (field(b, base, of, at)?, field(b, value, of, at)?);
                Ok(absorb(b, plan, &base, &value, growth)? || grew)
            });
        }
        Plan::Fields(..) => Plan::Stored,
        Plan::Stored => return Ok(false),
    };
    absorb(b, plan, base, value, growth).map(|_| true)
}

impl Target {
    /// For the part of `cell` that `fields` lead to. With no cell, it is for a result.
    pub fn new(b: &mut Builder, plan: &Plan, base: &Value, cell: Option<usize>, fields: &[usize]) -> Lowered<Self> {
        Ok(match (plan, cell) {
            (Plan::Same, _) => Self::Same(base.clone()),
            (Plan::Flat(shape), _) => {
                let slots = shape.leaves().into_iter().map(|(kind, range)| b.emit.program.add_slot(kind, range));
                Self::Flat(shape.clone(), slots.collect())
            }
            (Plan::Fields(of, plans), _) => {
                let targets = plans.iter().enumerate().map(|(at, plan)| {
                    field(b, base, of, at).and_then(|base| Self::new(b, plan, &base, cell, &[fields, &[at]].concat()))
                });
                Self::Fields(of.clone(), targets.collect::<Lowered<_>>()?)
            }
            (Plan::Stored, Some(cell)) => Self::Stored(homes::own_store(b, cell, fields, base)?),
            (Plan::Stored, None) => {
                let (key, name) = (b.emit.key(("result", b.flow.scopes.len(), b.flow.branches, fields)), b.text());
                let shape = expanded_shape(&b.emit, &b.stores, base);
                Self::Stored(b.stores.add(&mut b.emit, key, &name, None, &shape)?)
            }
        })
    }

    /// Puts the lists of `value` here, and adds the `copies` that put the rest.
    fn fill(&self, b: &mut Builder, value: &Value, copies: &mut Copies) -> Lowered<()> {
        match self {
            Self::Same(_) => {}
            Self::Flat(shape, slots) => {
                let mut words = Vec::with_capacity(slots.len());
                parts::encode(&mut b.emit, &b.stores, shape, value, &mut words)?;
                copies.extend(slots.iter().copied().zip(words));
            }
            Self::Fields(of, targets) => {
                for (at, target) in targets.iter().enumerate().filter(|(_, it)| !matches!(it, Self::Same(_))) {
                    field(b, value, of, at).and_then(|field| target.fill(b, &field, copies))?;
                }
            }
            Self::Stored(store) => homes::move_into(b, *store, value)?,
        }
        Ok(())
    }

    /// Once it has been filled, gives `cell` what is here. With no cell, it is given back.
    pub fn land(&self, b: &mut Builder, cell: Option<usize>) -> Lowered<Option<Value>> {
        let value = self.value(b)?;
        let Some(cell) = cell else { return Ok(Some(value)) };
        b.name_slots(&value, &b.infos[cell].name.clone());
        b.cells[cell] = value;
        Ok(None)
    }

    pub fn value(&self, b: &mut Builder) -> Lowered<Value> {
        Ok(match self {
            Self::Same(value) => value.clone(),
            Self::Flat(shape, slots) => parts::decode(&mut b.emit, shape, &mut slots.iter().map(|&slot| slot.into())),
            Self::Fields(of, targets) => {
                Value::record(of, targets.iter().map(|it| it.value(b)).collect::<Lowered<_>>()?)
            }
            Self::Stored(store) => parts::load(&mut b.emit, &b.stores, &View::whole(*store, false))?,
        })
    }
}

/// Lands each target, and gives the values of those that have no cell.
pub fn land_all(b: &mut Builder, targets: &[(Option<usize>, Target)]) -> Lowered<Vec<Value>> {
    targets.iter().filter_map(|(cell, target)| target.land(b, *cell).transpose()).collect()
}

/// Puts each value in its target, all at once.
pub fn fill_all<'v>(b: &mut Builder, filled: impl IntoIterator<Item = (&'v Target, &'v Value)>) -> Lowered<()> {
    let mut copies = Copies::new();
    filled.into_iter().try_for_each(|(target, value)| target.fill(b, value, &mut copies))?;
    copy_all(b, copies);
    Ok(())
}

fn copy_all(b: &mut Builder, mut copies: Copies) {
    let program = &b.emit.program;
    let is_fixed = |slot: Slot| program.slot(slot).kind == Kind::Whole && program.slot(slot).range.single().is_some();
    copies.retain(|&(slot, source)| source != slot.into() && !is_fixed(slot));
    let overwritten: rustc_hash::FxHashSet<Slot> = copies.iter().map(|&(slot, _)| slot).collect();
    for (_, source) in &mut copies {
        // As in a swap, where a slot is both read and written.
        if let Some(old) = source.slot().filter(|slot| overwritten.contains(slot)) {
            let info = b.emit.program.slot(old);
            *source = b.emit.slot(info.kind, info.range, Expr::Copy(*source)).into();
        }
    }
    copies.into_iter().for_each(|(slot, source)| b.emit.emit(Stmt::Let(slot, Expr::Copy(source))));
}
