//! Arithmetic as on paper. A number is a whole numerator over a denominator, which is known here unless a divisor was
//! rolled. It is a real only where no fraction fits in words.

use oddsmith_check::{self as check, Builtin};
use oddsmith_program::{Binary, Blame, Expr, Format, Operand, Range, Shown, Unary, WHOLE_LIMIT, from_real, to_real};
use oddsmith_syntax::ast::{Comparison, Operator, Ratio};
use oddsmith_walk::{arithmetic, complaint};

use super::{Emitter, Lowered, ONE, ZERO, rounding};

/// Two numerators below this can be added without leaving a word.
const NUMERATOR_LIMIT: i64 = 1 << 62;
pub const NUMERATORS: Range = Range::new(1 - NUMERATOR_LIMIT, NUMERATOR_LIMIT - 1);
pub const DENOMINATORS: Range = Range::new(1, NUMERATOR_LIMIT - 1);

/// A finer fixed denominator would leave too few digits for the numerator.
const FINEST: i128 = 1_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub word: Operand,
    /// Above 0. `None` if the word is the bits of a real.
    pub over: Option<Operand>,
}

/// How a number is counted, wherever it is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Over(i64),
    /// Its denominator is in a word of its own.
    Fraction,
    Real,
}

impl Unit {
    pub const WHOLE: Unit = Unit::Over(1);

    fn over(denominator: i128) -> Unit {
        if denominator <= FINEST { Unit::Over(denominator as i64) } else { Unit::Real }
    }

    /// The coarsest unit that can stand for both.
    pub fn common(self, other: Unit) -> Unit {
        match (self, other) {
            (Unit::Over(1), Unit::Over(1)) => self,
            (Unit::Over(a), Unit::Over(b)) => Unit::over(num_integer::lcm(i128::from(a), i128::from(b))),
            (Unit::Real, _) | (_, Unit::Real) => Unit::Real,
            _ => Unit::Fraction,
        }
    }

    /// The words that are kept exact in it.
    pub fn limits(self) -> Range {
        match self {
            Unit::Over(denominator) => {
                let limit = WHOLE_LIMIT.saturating_mul(denominator).min(NUMERATOR_LIMIT);
                Range::new(1 - limit, limit - 1)
            }
            Unit::Fraction => NUMERATORS,
            Unit::Real => Range::ANY,
        }
    }
}

impl From<check::Number> for Number {
    fn from(number: check::Number) -> Self {
        let (word, over) = number.words();
        Self { word: Operand::Const(word), over: (over > 0).then_some(Operand::Const(over)) }
    }
}

impl Number {
    pub const ZERO: Number = Number::whole(ZERO);
    pub const ONE: Number = Number::whole(ONE);

    pub const fn whole(word: Operand) -> Self {
        Self { word, over: Some(ONE) }
    }

    pub fn over(word: Operand, denominator: i64) -> Self {
        Self { word, over: Some(Operand::Const(denominator)) }
    }

    pub fn real(word: Operand) -> Self {
        Self { word, over: None }
    }

    pub fn unit(self) -> Unit {
        match self.over {
            Some(Operand::Const(denominator)) => Unit::Over(denominator),
            Some(Operand::Slot(_)) => Unit::Fraction,
            None => Unit::Real,
        }
    }

    pub fn constant(self) -> Option<check::Number> {
        match (self.word.constant()?, self.over) {
            (word, Some(ONE)) => Some(check::Number::whole(word)),
            (word, Some(over)) => Some(check::Number::from_ratio(Ratio::new(word.into(), over.constant()?.into()))),
            (word, None) => Some(check::Number::Real(to_real(word))),
        }
    }
}

pub fn shown(emit: &mut Emitter, number: Number) -> Shown {
    match number.unit() {
        Unit::Over(denominator) => Shown { value: number.word, format: Format::Exact(denominator) },
        _ => Shown { value: as_real(emit, number), format: Format::Real },
    }
}

pub fn shown_whole(word: Operand) -> Shown {
    Shown { value: word, format: Format::WHOLE }
}

/// `numerator` over `denominator`, where it is an error for it to be too large.
pub fn fitted(emit: &mut Emitter, numerator: Operand, denominator: i64) -> Lowered<Number> {
    // A fine fraction that runs out of digits is tried again as a real.
    let blame =
        if WHOLE_LIMIT.saturating_mul(denominator) > NUMERATOR_LIMIT { Blame::Misspeculation } else { Blame::Scenario };
    let word = emit.check_as(blame, numerator, Unit::Over(denominator).limits(), complaint::too_large)?;
    Ok(Number::over(word, denominator))
}

/// `unit`, unless a fraction here has proved too large for it.
pub fn usable(emit: &Emitter, unit: Unit) -> Unit {
    if matches!(unit, Unit::Over(513..) | Unit::Fraction) && emit.has_misspeculated() { Unit::Real } else { unit }
}

fn as_real(emit: &mut Emitter, number: Number) -> Operand {
    let Some(over) = number.over else { return number.word };
    let numerator = emit.unary(Unary::ToReal, number.word);
    if over == ONE {
        return numerator;
    }
    let denominator = emit.unary(Unary::ToReal, over);
    emit.op(Binary::RealDiv, numerator, denominator)
}

/// `number` in `unit`, which is as fine as its own or finer. Equal numbers then have equal words.
pub fn in_unit(emit: &mut Emitter, number: Number, unit: Unit) -> Lowered<Number> {
    let number = number.constant().map_or(number, Number::from);
    match (number.unit(), unit) {
        (Unit::Over(from), Unit::Over(to)) if from == to => Ok(number),
        (Unit::Over(from), Unit::Over(to)) => {
            let scaled = emit.op(Binary::Mul, number.word, Operand::Const(to / from));
            fitted(emit, scaled, to)
        }
        (Unit::Over(_) | Unit::Fraction, Unit::Fraction) => Ok(in_lowest_terms(emit, number)),
        _ => Ok(Number::real(as_real(emit, number))),
    }
}

fn in_lowest_terms(emit: &mut Emitter, number: Number) -> Number {
    let (word, over) = (number.word, number.over.unwrap_or(ONE));
    if over == ONE || word == ONE || number.constant().is_some() || emit.in_lowest_terms.contains(&[word, over]) {
        return number;
    }
    let shared = emit.whole_in(Range::new(1, emit.range(over).high), Expr::Binary(Binary::Gcd, word, over));
    let word = emit.whole_in(emit.range(word).union(Range::only(0)), Expr::Binary(Binary::Div, word, shared));
    let over = emit.whole_in(Range::new(1, emit.range(over).high), Expr::Binary(Binary::Div, over, shared));
    emit.in_lowest_terms.insert([word, over]);
    Number { word, over: Some(over) }
}

/// A part of a fraction. If it outgrows its word, the sum is tried again in reals.
fn part(emit: &mut Emitter, op: Binary, a: Operand, b: Operand) -> Lowered<Operand> {
    let word = emit.op(op, a, b);
    emit.check_as(Blame::Misspeculation, word, NUMERATORS, complaint::too_large)
}

/// Both words over one denominator, which is `None` for reals.
pub fn aligned(emit: &mut Emitter, a: Number, b: Number) -> Lowered<(Operand, Operand, Option<Operand>)> {
    match (usable(emit, a.unit().common(b.unit())), a.over, b.over) {
        (Unit::Fraction, ..) if a.over == b.over => Ok((a.word, b.word, a.over)),
        (Unit::Fraction, Some(a_over), Some(b_over)) => Ok((
            part(emit, Binary::Mul, a.word, b_over)?,
            part(emit, Binary::Mul, b.word, a_over)?,
            Some(part(emit, Binary::Mul, a_over, b_over)?),
        )),
        (unit, ..) => {
            let (a, b) = (in_unit(emit, a, unit)?, in_unit(emit, b, unit)?);
            Ok((a.word, b.word, a.over))
        }
    }
}

/// `operator` is not `and` or `or`.
pub fn apply(emit: &mut Emitter, operator: Operator, a: Number, b: Number) -> Lowered<Number> {
    let [a, b] = [a, b].map(|number| number.constant().map_or(number, Number::from));
    if let (Some(a), Some(b)) = (a.constant(), b.constant()) {
        return emit.sound(arithmetic::apply(operator, a, b)).map(Number::from);
    }
    if matches!(operator, Operator::Divide | Operator::Mod) {
        let nonzero = compare(emit, Comparison::NotEqual, b, Number::ZERO)?;
        emit.assert(nonzero, complaint::divides_by_zero)?;
    }
    match operator {
        Operator::Subtract => pairwise(emit, Binary::Sub, Binary::RealSub, a, b),
        Operator::Multiply => product(emit, a, b),
        Operator::Divide => quotient(emit, a, b),
        Operator::Mod => remainder(emit, a, b),
        Operator::Power => power(emit, a, b),
        _ => pairwise(emit, Binary::Add, Binary::RealAdd, a, b),
    }
}

pub fn add(emit: &mut Emitter, a: Number, b: Number) -> Lowered<Number> {
    apply(emit, Operator::Add, a, b)
}

pub fn subtract(emit: &mut Emitter, a: Number, b: Number) -> Lowered<Number> {
    apply(emit, Operator::Subtract, a, b)
}

pub fn multiply(emit: &mut Emitter, a: Number, b: Number) -> Lowered<Number> {
    apply(emit, Operator::Multiply, a, b)
}

pub fn negate(emit: &mut Emitter, a: Number) -> Lowered<Number> {
    subtract(emit, Number::ZERO, a)
}

/// The larger of two numbers, or the smaller.
pub fn extreme(emit: &mut Emitter, larger: bool, a: Number, b: Number) -> Lowered<Number> {
    match larger {
        true => pairwise(emit, Binary::Max, Binary::RealMax, a, b),
        false => pairwise(emit, Binary::Min, Binary::RealMin, a, b),
    }
}

pub fn absolute(emit: &mut Emitter, a: Number) -> Number {
    Number { word: emit.unary(if a.over.is_none() { Unary::RealAbs } else { Unary::Abs }, a.word), ..a }
}

fn pairwise(emit: &mut Emitter, exact: Binary, real: Binary, a: Number, b: Number) -> Lowered<Number> {
    match aligned(emit, a, b)? {
        (x, y, None) => Ok(Number::real(emit.op(real, x, y))),
        (x, y, Some(Operand::Const(denominator))) => {
            let word = emit.op(exact, x, y);
            fitted(emit, word, denominator)
        }
        (x, y, over) => {
            let sum = Number { word: part(emit, exact, x, y)?, over };
            // Two rolled denominators multiply, so a long sum would soon outgrow them.
            Ok(if a.unit() == b.unit() && a.over != b.over { in_lowest_terms(emit, sum) } else { sum })
        }
    }
}

fn with_reals(emit: &mut Emitter, op: Binary, sign: &'static str, a: Number, b: Number) -> Lowered<Number> {
    let (x, y) = (as_real(emit, a), as_real(emit, b));
    let result = emit.op(op, x, y);
    if op == Binary::RealPow || a.over.is_none() || b.over.is_none() {
        let (finite, a, b) = (emit.unary(Unary::IsFinite, result), shown(emit, a), shown(emit, b));
        emit.assert(finite, || complaint::no_finite_result(a, sign, b))?;
    }
    Ok(Number::real(result))
}

fn product(emit: &mut Emitter, a: Number, b: Number) -> Lowered<Number> {
    let (Some(mut a_over), Some(mut b_over)) = (a.over, b.over) else {
        return with_reals(emit, Binary::RealMul, " * ", a, b);
    };
    let cancel = |word: Operand, over: &mut Operand| match (word, *over) {
        (Operand::Const(factor), Operand::Const(denominator)) => {
            let shared = num_integer::gcd(factor, denominator);
            *over = Operand::Const(denominator / shared);
            Operand::Const(factor / shared)
        }
        _ if word == *over => {
            *over = ONE;
            ONE
        }
        _ => word,
    };
    let (x, y) = (cancel(a.word, &mut b_over), cancel(b.word, &mut a_over));
    let known = a_over.constant().zip(b_over.constant());
    match usable(emit, known.map_or(Unit::Fraction, |(a, b)| Unit::over(i128::from(a) * i128::from(b)))) {
        Unit::Real => with_reals(emit, Binary::RealMul, " * ", a, b),
        Unit::Over(denominator) => {
            let word = emit.op(Binary::Mul, x, y);
            fitted(emit, word, denominator)
        }
        Unit::Fraction => {
            Ok(Number { word: part(emit, Binary::Mul, x, y)?, over: Some(part(emit, Binary::Mul, a_over, b_over)?) })
        }
    }
}

/// `b` is not 0.
fn quotient(emit: &mut Emitter, a: Number, b: Number) -> Lowered<Number> {
    if let Some(divisor) = b.constant().and_then(check::Number::ratio) {
        return product(emit, a, check::Number::from_ratio(divisor.recip()).into());
    }
    let (Some(_), Some(over), false) = (a.over, b.over, emit.has_misspeculated()) else {
        return with_reals(emit, Binary::RealDiv, " / ", a, b);
    };
    let (is_negative, negated, size) =
        (emit.op(Binary::Lt, b.word, ZERO), emit.op(Binary::Sub, ZERO, over), emit.unary(Unary::Abs, b.word));
    let inverse =
        Number { word: emit.either(is_negative, negated, over), over: Some(emit.narrowed(size, DENOMINATORS)) };
    product(emit, a, inverse)
}

fn remainder(emit: &mut Emitter, a: Number, b: Number) -> Lowered<Number> {
    if let (x, y, over @ Some(_)) = aligned(emit, a, b)? {
        return Ok(Number { word: emit.op(Binary::Mod, x, y), over });
    }
    let times = with_reals(emit, Binary::RealDiv, " / ", a, b).and_then(|quotient| rounding::floor(emit, quotient))?;
    let taken = multiply(emit, times, b)?;
    subtract(emit, a, taken)
}

fn power(emit: &mut Emitter, base: Number, exponent: Number) -> Lowered<Number> {
    match (base.unit(), exponent.unit(), exponent.word) {
        (Unit::Over(_) | Unit::Fraction, Unit::WHOLE, Operand::Const(times @ -4..=4)) => {
            let power = (0..times.abs()).try_fold(Number::ONE, |power, _| multiply(emit, power, base))?;
            if times < 0 { apply(emit, Operator::Divide, Number::ONE, power) } else { Ok(power) }
        }
        (Unit::WHOLE, Unit::WHOLE, times) if emit.range(times).high >= 0 && !emit.has_misspeculated() => {
            // A power stays whole, and so exact, until some trial has a negative exponent.
            let times = emit.check_as(Blame::Misspeculation, times, Range::new(0, i64::MAX), complaint::too_large)?;
            let word = emit.op(Binary::Pow, base.word, times);
            fitted(emit, word, 1)
        }
        _ => with_reals(emit, Binary::RealPow, " ^ ", base, exponent),
    }
}

/// `sqrt`, `exp` or `ln`.
pub fn function(emit: &mut Emitter, op: Unary, builtin: Builtin, a: Number) -> Lowered<Number> {
    let real = as_real(emit, a);
    let result = emit.unary(op, real);
    let (finite, a) = (emit.unary(Unary::IsFinite, result), shown(emit, a));
    emit.assert(finite, || complaint::no_finite_call(builtin.name(), a))?;
    Ok(Number::real(result))
}

/// `how` is not `in`.
pub fn compare(emit: &mut Emitter, how: Comparison, a: Number, b: Number) -> Lowered<Operand> {
    let (exact, real) = match how {
        Comparison::Greater | Comparison::AtLeast => return compare(emit, how.mirrored(), b, a),
        Comparison::Less => (Binary::Lt, Binary::RealLt),
        Comparison::AtMost => (Binary::Le, Binary::RealLe),
        Comparison::NotEqual => (Binary::Ne, Binary::RealEq),
        _ => (Binary::Eq, Binary::RealEq),
    };
    // Against a constant, the other side's numerator is compared as it is.
    for (fixed, other, fixed_is_right) in [(b, a, true), (a, b, false)] {
        let bound = match (fixed.constant().and_then(check::Number::ratio), other.unit()) {
            (Some(bound), Unit::Over(over)) => bound * i128::from(over),
            (Some(bound), Unit::Fraction) if *bound.numer() == 0 => bound,
            _ => continue,
        };
        if matches!(exact, Binary::Eq | Binary::Ne) && !bound.is_integer() {
            return Ok(Operand::Const((exact == Binary::Ne).into()));
        }
        let bound = if (exact == Binary::Lt) == fixed_is_right { bound.ceil() } else { bound.floor() };
        let bound = Operand::Const(bound.to_integer().clamp(i64::MIN.into(), i64::MAX.into()) as i64);
        return Ok(if fixed_is_right { emit.op(exact, other.word, bound) } else { emit.op(exact, bound, other.word) });
    }
    let (x, y, over) = if a.over == b.over { (a.word, b.word, a.over) } else { aligned(emit, a, b)? };
    let holds = emit.op(if over.is_none() { real } else { exact }, x, y);
    Ok(if over.is_none() && exact == Binary::Ne { emit.not(holds) } else { holds })
}

/// `a` if `test` holds, and else `b`.
pub fn either(emit: &mut Emitter, test: Operand, a: Number, b: Number) -> Lowered<Number> {
    if let Operand::Const(known) = test {
        return Ok(if known != 0 { a } else { b });
    }
    Ok(match aligned(emit, a, b)? {
        (x, y, None) => Number::real(emit.select((oddsmith_program::Kind::Real, Range::ANY), test, x, y)),
        (x, y, over) => Number { word: emit.either(test, x, y), over },
    })
}

pub fn real_constant(real: f64) -> Operand {
    Operand::Const(from_real(real))
}
