//! Chance without dice: `chance`, `pick`, `uniform` and `normal`.

use oddsmith_program::{Binary, Expr, Message, Odds, Operand, Range};
use oddsmith_syntax::ast::{Comparison, Operator};
use oddsmith_walk::{complaint, values};

use super::fold::Total;
use super::items::Items;
use crate::lower::code::number::{self, Number, Unit, shown_whole};
use crate::lower::code::{Emitter, Lowered, ONE, ZERO};
use crate::lower::data::parts;
use crate::lower::data::transfer::Counts;
use crate::lower::data::value::Value;
use crate::lower::state::{Builder, loops, places};

pub fn chance(emit: &mut Emitter, probability: Number) -> Lowered<Operand> {
    let shown = number::shown(emit, probability);
    let complaint = || complaint::not_a_chance(shown.clone());
    if let Unit::Over(out_of) = probability.unit() {
        let hits = emit.check(probability.word, Range::new(0, out_of), complaint)?;
        return Ok(emit.whole(Expr::Chance { hits, out_of: Operand::Const(out_of) }));
    }
    for (low, high) in [(Number::ZERO, probability), (probability, Number::ONE)] {
        let is_inside = number::compare(emit, Comparison::AtMost, low, high)?;
        emit.assert(is_inside, complaint)?;
    }
    if let Some(out_of) = probability.over {
        let hits = emit.narrowed(probability.word, Range::new(0, emit.range(out_of).high));
        return Ok(emit.whole(Expr::Chance { hits, out_of }));
    }
    // A real that is 1 but for its noise is certain.
    let is_certain = number::compare(emit, Comparison::AtLeast, probability, Number::ONE)?;
    let drawn = emit.whole(Expr::RealChance(probability.word));
    Ok(emit.op(Binary::Or, drawn, is_certain))
}

/// One of `len` positions, of which there is at least one.
pub fn any_position(b: &mut Builder, len: Operand) -> Operand {
    let side = b.emit.whole(Expr::Die(len));
    b.emit.op(Binary::Sub, side, ONE)
}

/// The kind of a card that is picked from a deck of `total`, which is at least 1.
pub fn any_kind(b: &mut Builder, counts: &Counts, total: Operand) -> Lowered<Operand> {
    let weights = counts.weights(&mut b.emit)?;
    Ok(b.emit.whole(Expr::Weighted { weights, total }))
}

pub fn pick(b: &mut Builder, list: &Value, weights: Option<&Value>) -> Lowered<Value> {
    let items = Items::of(b, list)?;
    let len = b.emit.check(items.len, Range::new(1, i64::MAX), complaint::nothing_to_pick)?;
    let at = match (&items.counts, weights) {
        (Some(counts), _) => return any_kind(b, counts, len).map(|kind| counts.card(&mut b.emit, kind)),
        (_, Some(weights)) => places::read(b, weights).and_then(|weights| weighted(b, &weights, len))?,
        _ => any_position(b, len),
    };
    items.at(b, at)
}

/// One of `len` positions, picked in proportion to `weights`.
fn weighted(b: &mut Builder, weights: &Value, len: Operand) -> Lowered<Operand> {
    let items = Items::of(b, weights)?;
    let is_matched = b.emit.op(Binary::Eq, items.len, len);
    b.emit.assert(is_matched, || complaint::unmatched_weights(shown_whole(items.len), shown_whole(len)))?;
    let known = weights
        .constant()
        .and_then(|all| all.parts().iter().map(|it| values::number(it).ok()).collect::<Option<Vec<_>>>());
    let known = known.map(|all| all.into_iter().map(|weight| weight.approximate()).collect::<Vec<_>>());
    if let Some(known) = known.filter(|all| all.iter().all(|&it| it >= 0.0) && all.iter().any(|&it| it > 0.0)) {
        return Ok(b.emit.whole(Expr::Draw(Odds::from_weights((0..).zip(known)).into())));
    }
    // Each item takes the place of the pick so far, with its share of the weight so far (Chao, 1982).
    let [picked] = b.gather([Value::whole(ZERO)], |b, [picked]| {
        let total = Total::of(b, |b, total| {
            loops::counted(b, items.len, &mut |b, at| {
                let weight = items.read(b, at).and_then(|weight| parts::number(&mut b.emit, &weight))?;
                let (counts, shown) = (
                    number::compare(&mut b.emit, Comparison::AtLeast, weight, Number::ZERO)?,
                    number::shown(&mut b.emit, weight),
                );
                b.emit.assert(counts, || complaint::negative_weight(shown))?;
                let is_taken = total.add(b, weight, ONE).and_then(|total| share_of(&mut b.emit, weight, total))?;
                b.cells[picked] = parts::select(&mut b.emit, &b.stores, is_taken, &Value::whole(at), &b.cells[picked])?;
                Ok(())
            })
        })?;
        let has_weight = number::compare(&mut b.emit, Comparison::Greater, total, Number::ZERO)?;
        b.emit.assert(has_weight, complaint::no_weight)
    })?;
    parts::number(&mut b.emit, &picked)
        .map(|picked| b.emit.narrowed(picked.word, Range::new(0, b.emit.range(len).high - 1)))
}

/// True with the chance `part / total`, and false if both are 0.
fn share_of(emit: &mut Emitter, part: Number, total: Number) -> Lowered<Operand> {
    if let (hits, out_of, Some(_)) = number::aligned(emit, part, total)? {
        let (hits, out_of) = (emit.narrowed(hits, Range::new(0, i64::MAX)), emit.op(Binary::Max, out_of, ONE));
        return Ok(emit.whole(Expr::Chance { hits, out_of }));
    }
    let has_weight = number::compare(emit, Comparison::Greater, total, Number::ZERO)?;
    let total = number::either(emit, has_weight, total, Number::ONE)?;
    number::apply(emit, Operator::Divide, part, total).and_then(|share| chance(emit, share))
}

pub fn uniform(b: &mut Builder, low: Number, high: Number) -> Lowered<Number> {
    let width = number::subtract(&mut b.emit, high, low)?;
    spread(b, Expr::Uniform, low, width, "the high end is below the low end, by ")
}

pub fn normal(b: &mut Builder, mean: Number, deviation: Number) -> Lowered<Number> {
    spread(b, Expr::Normal, mean, deviation, "the deviation is below 0, by ")
}

fn spread(b: &mut Builder, draw: Expr, from: Number, scale: Number, fault: &'static str) -> Lowered<Number> {
    if b.input.tree.goal.is_some() {
        return b.refuse(
            "best play is solved exactly, so it cannot go with `uniform` or `normal`",
            "use dice, such as d100",
        );
    }
    let emit = &mut b.emit;
    let (is_sound, size) =
        (number::compare(emit, Comparison::AtLeast, scale, Number::ZERO)?, number::absolute(emit, scale));
    let size = number::shown(emit, size);
    emit.assert(is_sound, || complaint::with(Message::new(fault).value(size), ""))?;
    let drawn = Number::real(emit.real(draw));
    number::multiply(emit, drawn, scale).and_then(|offset| number::add(emit, from, offset))
}
