//! What the words of each metric stand for, and writing one down.

use oddsmith_check::Constant;
use oddsmith_program::{Binary, Format, Message, Metric, Operand, Stmt, Unary};
use oddsmith_syntax::ast::Recording;
use oddsmith_walk::complaint;

use super::never;
use crate::lower::code::number::{self, Unit};
use crate::lower::code::{Lowered, ZERO};
use crate::lower::data::choices::{Choices, as_pick};
use crate::lower::data::parts;
use crate::lower::data::shape::Class;
use crate::lower::data::value::Value;
use crate::lower::state::{Builder, Scale, flow};

/// The scenario's metrics, and then one for each probe.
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
        let (name, keys, recording) = match probe.map(|probe| input.options.probes[probe]) {
            None => (&*declared[id].name, declared[id].keys.len(), declared[id].recording),
            Some(probe) if probe.events.is_some() => (input.sources.snippet(probe.span), 0, Recording::Each),
            Some(probe) => (input.sources.snippet(probe.span), 0, Recording::Once),
        };
        let can_be_never = can_be_never(b, id);
        let keys = scales[1..=keys].iter().map(format).chain(can_be_never.then_some(Format::Truth)).collect();
        Metric { name: name.into(), format: format(&scales[0]), keys, probe, recording, can_be_never }
    };
    b.memory.scales.iter().enumerate().map(metric).collect()
}

fn can_be_never(b: &Builder, metric: usize) -> bool {
    let declared = &b.input.tree.metrics;
    let probed = || &b.input.options.probes[metric - declared.len()].value.kind;
    declared.get(metric).map_or_else(probed, |metric| &metric.kind).can_be_never()
}

/// The word for `value` as part number `part` of `metric`: its value, or a key.
pub fn on_scale(b: &mut Builder, metric: usize, part: usize, value: &Value) -> Lowered<Operand> {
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
    /// Each number that is recorded among labels becomes a label, and no chart could show more.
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

pub fn write(b: &mut Builder, metric: usize, mut keys: Vec<Operand>, value: &Value) -> Lowered<()> {
    let (is_never, value) = never::split(b, value)?;
    keys.extend(can_be_never(b, metric).then_some(is_never));
    let word = on_scale(b, metric, 0, &value)?;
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
