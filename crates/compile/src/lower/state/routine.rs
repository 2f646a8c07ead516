//! Routines: one copy of a large function for all its calls, so that code grows with the source and not with the
//! number of paths through its calls.
//!
//! What a routine reads is put in slots of its own before each call, and what it gives is copied out after. Like a
//! store, those slots must hold what any call brings, so a pass in which they grow after use is done again.

use std::collections::BTreeSet;
use std::mem::{Discriminant, discriminant};
use std::rc::Rc;

use oddsmith_check::{Constant, VariableId};
use oddsmith_program::hash::stable_hash;
use oddsmith_program::{Block, Stmt};

use super::builder::{Bound, Builder, Meaning, Plan, Reach, Routine, Target};
use super::{merge, names, places};
use crate::lower::code::number::{Number, Unit};
use crate::lower::code::{Lowered, Stop, reached};
use crate::lower::data::shape::{Feedback, Growth};
use crate::lower::data::value::Value;

/// A value on its way into or out of a routine, with its cell if it has one.
type Passed = (Option<usize>, Value);

/// Calls the routine for `function`, which `body` lowers from its arguments if there is none yet. `None` where a name
/// outside it could be affected in a way that only a call that is written out can follow.
pub fn call<'a>(
    b: &mut Builder<'a>,
    (function, reach): (usize, &Reach),
    args: &[Value],
    body: &mut dyn FnMut(&mut Builder<'a>, Vec<Value>) -> Lowered<Value>,
) -> Lowered<Option<Value>> {
    let Some(named) =
        reach.reads.iter().map(|&variable| names::settled(b, variable, &reach.rebinds)).collect::<Option<Vec<_>>>()
    else {
        return Ok(None);
    };
    if names::is_watched(b, &reach.replaces) {
        return Ok(None);
    }
    let values: Vec<Value> = args.iter().cloned().chain(named).collect();
    let is_reached = |root: &VariableId| values.iter().any(|value| places::points_into(b, value, &|it| it == *root));
    let roots: BTreeSet<VariableId> = b.names.roots.keys().copied().filter(is_reached).collect();
    let cells: Vec<usize> = roots.iter().map(|root| b.names.roots[root]).collect();
    let inputs: Vec<Passed> = values
        .into_iter()
        .map(|value| (None, value))
        .chain(cells.iter().map(|&cell| (Some(cell), b.cells[cell].clone())))
        .collect();
    let mut units = Vec::new();
    inputs.iter().for_each(|(_, value)| note_units(value, &mut units));
    let function = stable_hash((function, units));
    let key = stable_hash((function, cells.iter().map(|&cell| b.infos[cell].key).collect::<Vec<_>>()));
    let identity = (function, cells.iter().map(|&cell| b.infos[cell].serial).collect::<Vec<_>>());
    let known = b.flow.routines.get(&identity).cloned();
    let has_grown = b.in_block(Block::new(), |b| admit(b, key, &inputs, known.is_some())).1?;
    let routine = match known {
        Some(routine) => routine,
        None => Rc::new(lower(b, key, reach, &inputs, body)?),
    };
    if b.flow.routines.insert(identity, routine.clone()).is_some() && has_grown {
        b.stores.is_stale = true;
    } else {
        fill(b, &routine.entry, &inputs)?;
    }
    b.emit.emit(Stmt::Call(routine.at));
    // The next call overwrites what this one gave.
    let exit = routine.exit.as_ref().ok_or(Stop::Diverged)?;
    let outputs = exit.iter().map(|(cell, target)| Ok((*cell, target.value(b)?))).collect::<Lowered<Vec<_>>>()?;
    kept(b, &outputs).and_then(|targets| merge::land_all(b, &targets)).map(|mut result| result.pop())
}

/// The sort of unit of each number that is not whole. Calls that differ in these get a routine each,
/// since a whole number that shared its slot with a fraction could no longer be a die.
fn note_units(value: &Value, units: &mut Vec<Option<Discriminant<Unit>>>) {
    let unit = match value {
        Value::Number(number) => number.unit(),
        Value::Pool(pool) => pool.total.unit(),
        Value::Const(Constant::Number(number)) => Number::from(*number).unit(),
        Value::Const(Constant::Record(_, fields)) => {
            return fields.iter().for_each(|field| note_units(&field.clone().into(), units));
        }
        Value::Record(_, fields) => return fields.iter().for_each(|field| note_units(field, units)),
        _ => Unit::WHOLE,
    };
    units.push((unit != Unit::WHOLE).then(|| discriminant(&unit)));
}

/// Lets the routine's slots hold `inputs`, and says whether they had to grow.
fn admit(b: &mut Builder, key: u64, inputs: &[Passed], is_used: bool) -> Lowered<bool> {
    let feedback = Feedback { widens: true, is_total: false, compounded: Unit::Fraction };
    let growth = Growth { feedback: is_used.then_some(feedback), guess: b.emit.guess() };
    (0..).zip(inputs).try_fold(false, |grew, (at, (_, value))| {
        let mut plan = b.memory.heads.remove(&(key, at)).unwrap_or_default();
        let has_grown = merge::absorb(b, &mut plan, &Value::Unset, value, growth)?;
        b.memory.heads.insert((key, at), plan);
        Ok(grew || has_grown)
    })
}

fn targets(b: &mut Builder, passed: &[Passed], plans: &[Plan]) -> Lowered<Vec<(Option<usize>, Target)>> {
    let target = |(at, ((cell, _), plan)): (usize, (&Passed, &Plan))| {
        let fields = if cell.is_some() { &[][..] } else { &[at] };
        Target::new(b, plan, &Value::Unset, *cell, fields).map(|target| (*cell, target))
    };
    passed.iter().zip(plans).enumerate().map(target).collect()
}

fn fill(b: &mut Builder, targets: &[(Option<usize>, Target)], passed: &[Passed]) -> Lowered<()> {
    merge::fill_all(b, targets.iter().zip(passed).map(|((_, target), (_, value))| (target, value)))
}

/// Copies each value into slots of its own.
fn kept(b: &mut Builder, passed: &[Passed]) -> Lowered<Vec<(Option<usize>, Target)>> {
    let (mut plans, growth) = (vec![Plan::Same; passed.len()], Growth { feedback: None, guess: b.emit.guess() });
    for (plan, (_, value)) in plans.iter_mut().zip(passed) {
        b.in_block(Block::new(), |b| merge::absorb(b, plan, &Value::Unset, value, growth)).1?;
    }
    let targets = targets(b, passed, &plans)?;
    fill(b, &targets, passed).map(|()| targets)
}

fn lower<'a>(
    b: &mut Builder<'a>,
    key: u64,
    reach: &Reach,
    inputs: &[Passed],
    body: &mut dyn FnMut(&mut Builder<'a>, Vec<Value>) -> Lowered<Value>,
) -> Lowered<Routine> {
    let plans: Vec<Plan> = (0..inputs.len() as u64).map(|at| b.memory.heads[&(key, at)].clone()).collect();
    let outer = (b.cells.clone(), b.names.bound.clone(), b.emit.calls.clone(), b.emit.routine);
    // It may be called any number of times, and its errors cannot say from where.
    (b.emit.calls, b.emit.routine) = (Default::default(), key);
    b.flow.loops.push(i64::MAX);
    let entry = targets(b, inputs, &plans)?;
    let (code, exit) = b.in_block(Block::new(), |b| {
        let mut values = merge::land_all(b, &entry)?;
        let named = values.split_off(values.len() - reach.reads.len());
        let bound = |(&variable, value)| (variable, Bound { meaning: Meaning::Fixed(value), replaced: None });
        b.names.bound.extend(reach.reads.iter().zip(named).map(bound));
        let before = b.cells.clone();
        let result = body(b, values)?;
        // A list that is changed in place leaves its cell as it was.
        let is_changed = |&cell: &usize| b.cells[cell] != before[cell] || !b.infos[cell].stores.is_empty();
        let changed = inputs.iter().filter_map(|(cell, _)| cell.filter(is_changed));
        let outputs: Vec<Passed> =
            changed.map(|cell| (Some(cell), b.cells[cell].clone())).chain([(None, result)]).collect();
        b.emit.routine = !key;
        kept(b, &outputs)
    });
    b.flow.loops.pop();
    (b.cells, b.names.bound, b.emit.calls, b.emit.routine) = outer;
    b.emit.program.routines.push(code);
    Ok(Routine { at: b.emit.program.routines.len() - 1, entry, exit: reached(exit)? })
}
