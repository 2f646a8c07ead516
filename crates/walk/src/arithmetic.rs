//! Arithmetic as on paper: exact fractions where they fit in words, and else reals at 12 significant digits.

use std::cmp::Ordering;

use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, CheckedSub, Signed};
use oddsmith_check::{Builtin, Math, Number};
use oddsmith_program::{Binary, Unary, WHOLE_LIMIT, from_real, to_real};
use oddsmith_syntax::ast::{Operator, Ratio};

use crate::complaint::{self, Complaint, Count};

pub type Checked<T> = Result<T, Complaint>;

pub const ZERO: Number = Number::whole(0);
pub const ONE: Number = Number::whole(1);

fn exactly(ratio: Ratio) -> Checked<Number> {
    if ratio.to_integer().abs() < WHOLE_LIMIT.into() {
        Ok(Number::from_ratio(ratio))
    } else {
        Err(complaint::too_large())
    }
}

fn bits(number: Number) -> i64 {
    from_real(number.approximate())
}

/// `operator` is not `and` or `or`.
pub fn apply(operator: Operator, a: Number, b: Number) -> Checked<Number> {
    if let (Some(x), Some(y), Operator::Add | Operator::Subtract) = (a.integer(), b.integer(), operator) {
        let sum = if operator == Operator::Add { x + y } else { x - y };
        return if sum.abs() < WHOLE_LIMIT { Ok(Number::whole(sum)) } else { Err(complaint::too_large()) };
    }
    if matches!(operator, Operator::Divide | Operator::Mod) && b.approximate() == 0.0 {
        return Err(complaint::divides_by_zero());
    }
    if let Some(known) = a.ratio().zip(b.ratio()).and_then(|(a, b)| on_paper(operator, a, b)) {
        return exactly(known);
    }
    let (op, sign) = match operator {
        Operator::Mod => {
            let times = floor(apply(Operator::Divide, a, b)?)?;
            return apply(Operator::Subtract, a, apply(Operator::Multiply, times, b)?);
        }
        Operator::Subtract => (Binary::RealSub, " - "),
        Operator::Multiply => (Binary::RealMul, " * "),
        Operator::Divide => (Binary::RealDiv, " / "),
        Operator::Power if a.integer().is_some() && b.integer().is_some_and(|times| times > 0) => {
            return Err(complaint::too_large());
        }
        Operator::Power => (Binary::RealPow, " ^ "),
        _ => (Binary::RealAdd, " + "),
    };
    let real = to_real(op.apply(bits(a), bits(b)));
    if real.is_finite() { Ok(Number::Real(real)) } else { Err(complaint::no_finite_result(a.shown(), sign, b.shown())) }
}

/// `None` where the exact answer is too long, or is no fraction.
fn on_paper(operator: Operator, a: Ratio, b: Ratio) -> Option<Ratio> {
    match operator {
        Operator::Subtract => a.checked_sub(&b),
        Operator::Multiply => a.checked_mul(&b),
        Operator::Divide => a.checked_div(&b),
        Operator::Mod => a.checked_sub(&a.checked_div(&b)?.floor().checked_mul(&b)?),
        Operator::Power if b.is_integer() => {
            // Past 128 a power fits only if it is that of 0, 1 or -1, where just its parity matters.
            let times = b.numer().abs().min(128 + b.numer().abs() % 2) as u32;
            let power = Ratio::new_raw(a.numer().checked_pow(times)?, a.denom().checked_pow(times)?);
            if b.is_negative() { Ratio::from(1).checked_div(&power) } else { Some(power) }
        }
        Operator::Power => None,
        _ => a.checked_add(&b),
    }
}

pub fn order(a: Number, b: Number) -> Ordering {
    let is_real = a.ratio().is_none() || b.ratio().is_none();
    if is_real && Binary::RealEq.apply(bits(a), bits(b)) == 1 { Ordering::Equal } else { a.order(b) }
}

pub fn negate(a: Number) -> Checked<Number> {
    apply(Operator::Subtract, ZERO, a)
}

pub fn floor(a: Number) -> Checked<Number> {
    exactly(a.ratio().map_or_else(|| i128::from(Unary::Floor.apply(bits(a))).into(), |ratio| ratio.floor()))
}

/// `a` as a whole number that `count` allows.
pub fn whole(a: Number, count: Count) -> Checked<i64> {
    let floor = floor(a)?;
    let whole = floor.integer().filter(|_| order(floor, a).is_eq()).ok_or_else(|| count.not_whole(a.shown()))?;
    if (count.least..=count.most).contains(&whole) { Ok(whole) } else { Err(count.outside(a.shown())) }
}

/// The first of `all` than which none lies further that `way`.
pub fn extreme(way: Ordering, all: &[Number]) -> Number {
    all.iter().fold(all[0], |best, &it| if it.order(best) == way { it } else { best })
}

pub fn math(function: Math, args: &[Number]) -> Checked<Number> {
    let (x, is_negative) = (args[0], order(args[0], ZERO).is_lt());
    let signed = |size: Number| if is_negative { negate(size) } else { Ok(size) };
    let real = |op: Unary| match to_real(op.apply(bits(x))) {
        result if result.is_finite() => Ok(Number::Real(result)),
        _ => Err(complaint::no_finite_call(Builtin::Math(function).name(), x.shown())),
    };
    match function {
        Math::Floor => floor(x),
        Math::Ceil => negate(floor(negate(x)?)?),
        Math::Trunc => signed(floor(signed(x)?)?),
        Math::Round => signed(floor(apply(Operator::Add, signed(x)?, Number::from_ratio(Ratio::new(1, 2)))?)?),
        Math::Sqrt => real(Unary::Sqrt),
        Math::Exp => real(Unary::Exp),
        Math::Ln => real(Unary::Ln),
        Math::Clamp if order(args[1], args[2]).is_gt() => {
            Err(complaint::backward_clamp(args[1].shown(), args[2].shown()))
        }
        Math::Clamp => Ok(extreme(Ordering::Less, &[extreme(Ordering::Greater, &args[..2]), args[2]])),
        Math::Abs => signed(x),
    }
}
