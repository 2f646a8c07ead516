//! Recording metrics, and keeping what probes read of them.

use oddsmith_check::{Constant, VariableId};
use oddsmith_program::{Binary, Blame, Format, Goal, Message, Metric, Operand, Range, Stmt, Unary};
use oddsmith_walk::complaint::{self, Count};

use super::{compare, story};
use crate::lower::code::number::{self, Unit};
use crate::lower::code::{Lowered, ONE, ZERO, rounding};
use crate::lower::data::choices::{Choices, as_pick};
use crate::lower::data::parts;
use crate::lower::data::shape::Class;
use crate::lower::data::value::{Place, Value};
use crate::lower::state::{Builder, Scale, flow};

/// Makes the cells of each metric, and of each member of one that is `probed`.
pub fn open(b: &mut Builder, probed: Vec<(usize, Vec<Constant>)>) {
    let declared = &b.input.tree.metrics;
    b.memory.scales.resize(declared.len() + b.input.options.probes.len(), Default::default());
    for (id, metric) in declared.iter().enumerate() {
        let seen = b.cell(&metric.name, Value::FALSE);
        b.metrics.cells.push(seen);
        if !metric.keys.is_empty() {
            let keys = b.cell(&metric.name, Constant::list(Vec::new()).into());
            b.names.roots.insert(keys_of(id).variable, keys);
            metric.keys.iter().for_each(|_| _ = b.cell(&metric.name, Value::Unset));
        }
    }
    for (metric, keys) in probed {
        let seen = b.cell(&declared[metric].name, Value::FALSE);
        b.cell(&declared[metric].name, Value::Unset);
        b.metrics.probed.push((metric, keys, seen));
    }
}

/// The list of the keys that `metric` has been recorded under. No variable of the designer's has such a high number.
fn keys_of(metric: usize) -> Place {
    Place { variable: VariableId(u32::MAX - metric as u32), steps: Vec::new() }
}

pub fn listed(b: &Builder) -> Vec<Metric> {
    let format = |scale: &Scale| match scale {
        Scale::Unused => Format::WHOLE,
        Scale::Number(Unit::Over(denominator)) => Format::Exact(*denominator),
        Scale::Number(_) => Format::Real,
        Scale::Truth => Format::Truth,
        Scale::Enum(of) => Format::Names(of.members.clone()),
        Scale::Labels(labels) => Format::Names(labels.all().iter().map(|label| label.to_string().into()).collect()),
    };
    let (declared, input) = (&b.input.tree.metrics, b.input);
    let metric = |(id, scales): (usize, &[Scale; 3])| {
        let probe = id.checked_sub(declared.len());
        let name =
            probe.map_or_else(|| &*declared[id].name, |probe| input.sources.snippet(input.options.probes[probe].span));
        let keys = scales[1..=declared.get(id).map_or(0, |metric| metric.keys.len())].iter().map(format).collect();
        Metric { name: name.into(), format: format(&scales[0]), keys, probe }
    };
    b.memory.scales.iter().enumerate().map(metric).collect()
}

/// The word for `value` as part number `part` of `metric`: its value, or a key.
fn on_scale(b: &mut Builder, metric: usize, part: usize, value: &Value) -> Lowered<Operand> {
    let before = b.memory.scales[metric][part].clone();
    let (scale, word) = match (&before, value, parts::class(value)) {
        (_, Value::Unset, _) => return Ok(ZERO),
        (Scale::Unused | Scale::Truth, _, Class::Truth) => (Scale::Truth, parts::word(&mut b.emit, value)),
        (Scale::Unused | Scale::Enum(_), Value::Enum(of, _) | Value::Const(Constant::Enum(of, _)), _) => {
            (Scale::Enum(of.clone()), parts::word(&mut b.emit, value))
        }
        (Scale::Unused | Scale::Number(_), Value::Number(_) | Value::Const(Constant::Number(_)), _) => {
            let number = parts::number(&mut b.emit, value)?;
            let unit = if let Scale::Number(known) = before { known } else { Unit::WHOLE }.common(number.unit());
            let unit = if unit == Unit::Fraction { Unit::Real } else { unit };
            (Scale::Number(unit), number::in_unit(&mut b.emit, number, unit)?.word)
        }
        // Labels, or labels and numbers mixed.
        _ => {
            let known = if let Scale::Labels(known) = &before { known.clone() } else { Choices::default() };
            b.memory.scales[metric][part] = Scale::Labels(known);
            let word = flow::by_class(b, value, &mut |b, option| label(b, metric, part, option).map(Value::whole))?;
            (b.memory.scales[metric][part].clone(), parts::number(&mut b.emit, &word)?.word)
        }
    };
    // Words have been written in the old scale.
    b.stores.is_stale |= match (&before, &scale) {
        (Scale::Number(old), Scale::Number(new)) => old != new,
        (Scale::Unused, _) => false,
        _ => std::mem::discriminant(&before) != std::mem::discriminant(&scale),
    };
    b.memory.scales[metric][part] = scale;
    Ok(word)
}

fn label(b: &mut Builder, metric: usize, part: usize, value: &Value) -> Lowered<Operand> {
    const MIXED_NUMBERS: usize = 1_000;
    let Some((options, which)) =
        as_pick(value).or_else(|| super::outcomes::outcomes(&mut b.emit, value, MIXED_NUMBERS))
    else {
        return b.refuse("this can be a label, or any of a great many numbers", "keep to one kind, or use two metrics");
    };
    let Scale::Labels(labels) = &mut b.memory.scales[metric][part] else { return Ok(ZERO) };
    if let Some(more) = labels.with(&options.clone().into()) {
        *labels = more;
    }
    Ok(labels.find(&mut b.emit, &options, which, 0))
}

pub fn record(b: &mut Builder, metric: usize, mut keys: Vec<Value>, value: &Value) -> Lowered<()> {
    let (mut words, count) = (Vec::new(), if keys.len() == 1 { Count::SERIES_KEY } else { Count::GRID_KEY });
    for (part, key) in keys.iter_mut().enumerate() {
        if let Value::Number(_) | Value::Const(Constant::Number(_)) = key {
            // Each key is a metric of its own, so there must be an end to them.
            let number = parts::number(&mut b.emit, key)?;
            let is_listed = number.word.slot().is_some_and(|slot| b.emit.listed.contains_key(&slot));
            let are_few =
                is_listed || (number.over.is_some() && b.emit.range(number.word).count() <= count.most as u64);
            *key = Value::whole(rounding::whole(&mut b.emit, number, if are_few { Count::KEY } else { count })?);
        }
        words.push(on_scale(b, metric, part + 1, key)?);
    }
    only_once(b, metric, &keys, &words)?;
    for (_, wanted, seen) in b.metrics.probed.clone().into_iter().filter(|(probed, ..)| *probed == metric) {
        let is_wanted = keys.iter().zip(wanted).try_fold(ONE, |all, (key, wanted)| {
            compare::equal(b, key, &wanted.into()).map(|same| b.emit.op(Binary::And, all, same))
        })?;
        for (cell, new) in [(seen, &Value::truth(ONE)), (seen + 1, value)] {
            b.cells[cell] = parts::select(&mut b.emit, &b.stores, is_wanted, new, &b.cells[cell])?;
        }
    }
    write(b, metric, words, value)?;
    story::tell_change(b, &format!("record {}", b.input.tree.metrics[metric].name), value)
}

pub fn write(b: &mut Builder, metric: usize, keys: Vec<Operand>, value: &Value) -> Lowered<()> {
    let word = on_scale(b, metric, 0, value)?;
    if let Scale::Number(Unit::Real) = b.memory.scales[metric][0] {
        // With room to spare, since the width of a histogram must be a number too.
        let spared = b.emit.op(Binary::RealMul, word, number::real_constant(1e8));
        let fits = b.emit.unary(Unary::IsFinite, spared);
        let message = Message::new("this is past 1e300, which is too large to record");
        b.emit.assert(fits, || complaint::with(message, "record its ln(...)"))?;
    }
    b.emit.emit(Stmt::Record { metric, keys, value: word });
    Ok(())
}

/// Makes it a mistake of value for the trial to have recorded `metric` under these keys before.
fn only_once(b: &mut Builder, metric: usize, keys: &[Value], words: &[Operand]) -> Lowered<()> {
    let (info, first) = (&b.input.tree.metrics[metric], b.metrics.cells[metric]);
    let shown = keys.iter().map(|key| story::brief(&mut b.emit, key)).collect();
    let complaint = || complaint::recorded_twice(&info.name, shown);
    let seen = parts::word(&mut b.emit, &std::mem::replace(&mut b.cells[first], Value::truth(ONE)));
    if keys.is_empty() {
        return b.emit.check(seen, Range::only(0), complaint).map(drop);
    }
    if b.emit.room.level(info.span) > 0 {
        let (key, all) = (Value::items(words.iter().map(|&word| Value::whole(word)).collect(), None), keys_of(metric));
        let is_again = compare::holds(b, oddsmith_syntax::ast::Comparison::In, &key, &Value::Ref(all.clone()))?;
        b.emit.check(is_again, Range::only(0), complaint)?;
        return super::list::append(b, &all, &Value::items(vec![key], None));
    }
    // Keys nearly always rise, and then only the last needs keeping. If they do not, the guess is outgrown.
    let mut rises = ZERO;
    for (part, &word) in words.iter().enumerate().rev() {
        let last =
            parts::number(&mut b.emit, &std::mem::replace(&mut b.cells[first + 2 + part], Value::whole(word)))?.word;
        let (is_higher, is_same) = (b.emit.op(Binary::Lt, last, word), b.emit.op(Binary::Eq, last, word));
        let rises_later = b.emit.op(Binary::And, is_same, rises);
        rises = b.emit.op(Binary::Or, is_higher, rises_later);
    }
    let is_fresh = b.emit.either(seen, rises, ONE);
    b.at(info.span, |b| b.emit.check_as(Blame::Outgrown, is_fresh, Range::TRUE, complaint).map(drop))
}

/// For the end of a trial.
pub fn goal(b: &mut Builder) -> Lowered<()> {
    let Some(goal) = &b.input.tree.goal else { return Ok(()) };
    b.at(goal.span, |b| {
        if let Scale::Enum(_) | Scale::Labels(_) = b.memory.scales[goal.metric][0] {
            return b
                .refuse("the goal needs a mean, so it is a number or a test", "record a test, such as ending == Won");
        }
        b.emit.program.goal = Some(Goal { metric: goal.metric, maximize: goal.maximize, site: b.emit.site() });
        let is_recorded = parts::word(&mut b.emit, &b.cells[b.metrics.cells[goal.metric]]);
        let message = Message::new("a trial ended without recording the goal");
        b.emit.assert(is_recorded, || complaint::with(message, "record it in every trial, outside any `if`"))
    })
}

/// What the trial recorded, for a probe. A trial that did not is left out of the probe.
pub fn read(b: &mut Builder, metric: usize, keys: &[Constant]) -> Lowered<Value> {
    let probed = b.metrics.probed.iter().find(|(probed, wanted, _)| (*probed, &wanted[..]) == (metric, keys));
    let (Some(&(.., seen)), Some((end, in_value))) = (probed, b.metrics.probe) else { return Ok(Value::Unset) };
    let is_recorded = parts::word(&mut b.emit, &b.cells[seen]);
    // Leaving trials out by what an earlier part of the figure came to would slant it.
    if in_value && (b.flow.branches > 0 || b.flow.scopes.len() > end + 1) {
        let message = Message::new(format!(
            "this needs `{}` in a trial that did not record it",
            b.input.tree.metrics[metric].name
        ));
        let fix = "say which trials count, with `if` after the value, or record it in every trial";
        b.emit.assert(is_recorded, || complaint::with(message, fix))?;
    }
    flow::exit_unless(b, is_recorded, end).map(|()| b.cells[seen + 1].clone())
}
