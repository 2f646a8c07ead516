//! From any number to a whole one.

use oddsmith_program::{Binary, Operand, Range, Unary};
use oddsmith_syntax::ast::Comparison;
use oddsmith_walk::complaint::Count;

use super::number::{self, Number, Unit, absolute, compare, fitted, negate};
use super::{Emitter, Lowered};

pub fn floor(emit: &mut Emitter, a: Number) -> Lowered<Number> {
    let word = match a.over {
        Some(over) => emit.op(Binary::Div, a.word, over),
        None => emit.unary(Unary::Floor, a.word),
    };
    fitted(emit, word, 1)
}

pub fn ceil(emit: &mut Emitter, a: Number) -> Lowered<Number> {
    if let Unit::Over(over) = a.unit() {
        let raised = emit.op(Binary::Add, a.word, Operand::Const(over - 1));
        return Ok(Number::whole(emit.op(Binary::Div, raised, Operand::Const(over))));
    }
    let lowered = negate(emit, a).and_then(|negated| floor(emit, negated))?;
    negate(emit, lowered)
}

pub fn trunc(emit: &mut Emitter, a: Number) -> Lowered<Number> {
    let is_negative = compare(emit, Comparison::Less, a, Number::ZERO)?;
    let (up, down) = (ceil(emit, a)?, floor(emit, a)?);
    number::either(emit, is_negative, up, down)
}

/// Halves go away from zero.
pub fn round(emit: &mut Emitter, a: Number) -> Lowered<Number> {
    if a.unit() == Unit::WHOLE {
        return Ok(a);
    }
    let (is_negative, size) = (compare(emit, Comparison::Less, a, Number::ZERO)?, absolute(emit, a));
    let size = number::add(emit, size, Number::over(Operand::Const(1), 2)).and_then(|raised| floor(emit, raised))?;
    let negated = negate(emit, size)?;
    number::either(emit, is_negative, negated, size)
}

/// `a`, where it is a mistake of value for it not to be a whole number that `count` allows.
pub fn whole(emit: &mut Emitter, a: Number, count: Count) -> Lowered<Operand> {
    let (floor, shown) = (floor(emit, a)?, number::shown(emit, a));
    let is_whole = compare(emit, Comparison::Equal, floor, a)?;
    emit.assert(is_whole, || count.not_whole(shown.clone()))?;
    emit.check(floor.word, Range::new(count.least, count.most), || count.outside(shown))
}
