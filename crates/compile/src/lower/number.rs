//! Arithmetic as on paper. A number is a whole numerator over a denominator that is known here, and
//! a real only where no denominator fits.

use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, CheckedSub, Signed};
use oddsmith_program::{Binary, Blame, Expr, Message, Operand, Range, Shown, Unary, WHOLE_LIMIT};
use oddsmith_syntax::ast::{Operator, Ratio};

use super::emit::{Complaint, ONE, ZERO};
use super::{Built, Compiler};
use crate::value::{Number, Unit};

/// Two numerators below this can be added without leaving a word.
const NUMERATOR_LIMIT: i64 = 1 << 62;

/// The numerators that are kept exact over `denominator`.
pub fn limits(denominator: i64) -> Range {
    let limit = WHOLE_LIMIT.saturating_mul(denominator).min(NUMERATOR_LIMIT);
    Range::new(1 - limit, limit - 1)
}

pub fn shown(number: Number) -> Shown {
    Shown { value: number.word, format: number.unit.format() }
}

fn too_large() -> Complaint {
    let message =
        Message::new("this reaches 2^53 (about 9,000,000,000,000,000), past which whole numbers are not exact");
    (message, "count in larger units, or cap it with min(...)".into())
}

impl Compiler<'_> {
    pub(super) fn exactly(&mut self, ratio: Ratio) -> Built<Number> {
        let fits = ratio.to_integer().abs() < WHOLE_LIMIT.into();
        self.demand(Operand::Const(fits.into()), too_large)?;
        Ok(Number::from_ratio(ratio))
    }

    /// `numerator` over `denominator`, where it is an error for it to be too large.
    pub(super) fn fitted(&mut self, numerator: Operand, denominator: i64) -> Built<Number> {
        // A fine fraction that runs out of digits is tried again as a real.
        let guessed = WHOLE_LIMIT.saturating_mul(denominator) > NUMERATOR_LIMIT;
        let blame = if guessed { Blame::Outgrown } else { Blame::Scenario };
        Ok(Number::new(self.check_as(blame, numerator, limits(denominator), too_large)?, Unit::Over(denominator)))
    }

    /// `unit`, unless a fraction here has proved too large for it.
    fn usable(&self, unit: Unit) -> Unit {
        if matches!(unit, Unit::Over(1024..)) && self.outgrown() { Unit::Real } else { unit }
    }

    /// The word for `number` in `unit`, which is as fine as its own or finer.
    pub(super) fn in_unit(&mut self, number: Number, unit: Unit) -> Built<Operand> {
        let number = if unit == Unit::WHOLE { number } else { self.fixed_number(number) };
        Ok(match (number.unit, unit) {
            (Unit::Real, _) => number.word,
            (Unit::Over(from), Unit::Over(to)) => {
                let scaled = self.op(Binary::Mul, number.word, Operand::Const(to / from));
                self.fitted(scaled, to)?.word.slot().map_or(scaled, Operand::Slot)
            }
            (Unit::Over(1), Unit::Real) => self.unary(Unary::ToReal, number.word),
            (Unit::Over(from), Unit::Real) => {
                let numerator = self.unary(Unary::ToReal, number.word);
                self.op(Binary::RealDiv, numerator, Number::real(from as f64).word)
            }
        })
    }

    /// Both words in one unit.
    pub(super) fn aligned(&mut self, a: Number, b: Number) -> Built<(Operand, Operand, Unit)> {
        let unit = self.usable(a.unit.common(b.unit));
        Ok((self.in_unit(a, unit)?, self.in_unit(b, unit)?, unit))
    }

    pub(super) fn arithmetic(&mut self, operator: Operator, a: Number, b: Number) -> Built<Number> {
        let whole =
            a.unit == Unit::WHOLE && b.unit == Unit::WHOLE && !matches!(operator, Operator::Divide | Operator::Power);
        // A fraction is only as exact, and its unit as coarse, as constants make it.
        let [a, b] = if whole { [a, b] } else { [a, b].map(|number| self.fixed_number(number)) };
        if matches!(operator, Operator::Divide | Operator::Mod) {
            let nonzero = self.nonzero(b);
            self.demand(nonzero, || {
                (
                    Message::new("this divides by zero"),
                    "test the divisor first: if n == 0 { 0 } else { total / n }".into(),
                )
            })?;
        }
        if let (false, Some(a), Some(b)) = (whole, a.ratio(), b.ratio())
            && let Some(known) = on_paper(operator, a, b)
        {
            return self.exactly(known);
        }
        match operator {
            Operator::Subtract => self.pairwise(Binary::Sub, Binary::RealSub, a, b),
            Operator::Multiply => self.product(a, b),
            Operator::Divide => self.quotient(a, b),
            Operator::Mod => self.remainder(a, b),
            Operator::Power => self.power(a, b),
            _ => self.pairwise(Binary::Add, Binary::RealAdd, a, b),
        }
    }

    pub(super) fn add(&mut self, a: Number, b: Number) -> Built<Number> {
        self.arithmetic(Operator::Add, a, b)
    }

    pub(super) fn subtract(&mut self, a: Number, b: Number) -> Built<Number> {
        self.arithmetic(Operator::Subtract, a, b)
    }

    pub(super) fn multiply(&mut self, a: Number, b: Number) -> Built<Number> {
        self.arithmetic(Operator::Multiply, a, b)
    }

    pub(super) fn negate(&mut self, a: Number) -> Built<Number> {
        self.subtract(Number::ZERO, a)
    }

    /// The larger of two numbers, or the smaller.
    pub(super) fn extreme(&mut self, larger: bool, a: Number, b: Number) -> Built<Number> {
        if larger {
            self.pairwise(Binary::Max, Binary::RealMax, a, b)
        } else {
            self.pairwise(Binary::Min, Binary::RealMin, a, b)
        }
    }

    pub(super) fn absolute(&mut self, a: Number) -> Number {
        Number::new(self.unary(if a.unit == Unit::Real { Unary::RealAbs } else { Unary::Abs }, a.word), a.unit)
    }

    /// A real 0 is the word 0 too.
    fn nonzero(&mut self, a: Number) -> Operand {
        if a.unit != Unit::Real {
            return self.op(Binary::Ne, a.word, ZERO);
        }
        let zero = self.op(Binary::RealEq, a.word, ZERO);
        self.unary(Unary::Not, zero)
    }

    fn pairwise(&mut self, exact: Binary, real: Binary, a: Number, b: Number) -> Built<Number> {
        match self.aligned(a, b)? {
            (a, b, Unit::Real) => Ok(Number::new(self.op(real, a, b), Unit::Real)),
            (a, b, Unit::Over(denominator)) => {
                let word = self.op(exact, a, b);
                self.fitted(word, denominator)
            }
        }
    }

    fn with_reals(&mut self, op: Binary, a: Number, b: Number) -> Built<Number> {
        let (x, y) = (self.in_unit(a, Unit::Real)?, self.in_unit(b, Unit::Real)?);
        let result = self.op(op, x, y);
        if op != Binary::RealPow && a.unit != Unit::Real && b.unit != Unit::Real {
            return Ok(Number::new(result, Unit::Real));
        }
        self.finite(result, || {
            let sign = if op == Binary::RealPow {
                " ^ "
            } else if op == Binary::RealMul {
                " * "
            } else {
                " / "
            };
            Message::default().value(shown(a)).text(sign).value(shown(b))
        })
    }

    /// The real `word`, where it is an error for the sum that `spell` gives to have no finite value.
    pub(super) fn finite(&mut self, word: Operand, spell: impl FnOnce() -> Message) -> Built<Number> {
        let finite = self.unary(Unary::IsFinite, word);
        self.demand(finite, || {
            (spell().text(" has no value, or one too large to hold"), "test for this case first, with `if`".into())
        })?;
        Ok(Number::new(word, Unit::Real))
    }

    fn product(&mut self, a: Number, b: Number) -> Built<Number> {
        let (Unit::Over(mut a_over), Unit::Over(mut b_over)) = (a.unit, b.unit) else {
            return self.with_reals(Binary::RealMul, a, b);
        };
        let cancel = |word: Operand, over: &mut i64| {
            let Operand::Const(factor) = word else { return word };
            let shared = num_integer::gcd(factor, *over);
            *over /= shared;
            Operand::Const(factor / shared)
        };
        let (x, y) = (cancel(a.word, &mut b_over), cancel(b.word, &mut a_over));
        match self.usable(Unit::over(i128::from(a_over) * i128::from(b_over))) {
            Unit::Real => self.with_reals(Binary::RealMul, a, b),
            Unit::Over(denominator) => {
                let word = self.op(Binary::Mul, x, y);
                self.fitted(word, denominator)
            }
        }
    }

    fn quotient(&mut self, a: Number, b: Number) -> Built<Number> {
        if let Some(divisor) = b.ratio() {
            return self.product(a, Number::from_ratio(divisor.recip()));
        }
        let quotient = self.with_reals(Binary::RealDiv, a, b)?;
        if let (Some(slot), Unit::Over(..1024)) = (quotient.word.slot(), a.unit.common(b.unit)) {
            let (a, b, _) = self.aligned(a, b)?;
            self.quotients.insert(slot, [a, b]);
        }
        Ok(quotient)
    }

    fn remainder(&mut self, a: Number, b: Number) -> Built<Number> {
        if let (a, b, unit @ Unit::Over(_)) = self.aligned(a, b)? {
            return Ok(Number::new(self.op(Binary::Mod, a, b), unit));
        }
        let times = self.quotient(a, b).and_then(|quotient| self.floor(quotient))?;
        let taken = self.multiply(times, b)?;
        self.subtract(a, taken)
    }

    fn power(&mut self, base: Number, exponent: Number) -> Built<Number> {
        let (Unit::Over(over), Unit::WHOLE) = (base.unit, exponent.unit) else {
            return self.with_reals(Binary::RealPow, base, exponent);
        };
        if let Operand::Const(times @ 0..=4) = exponent.word {
            return (0..times).try_fold(Number::ONE, |power, _| self.multiply(power, base));
        }
        if over > 1 || self.range(exponent.word).high < 0 || self.outgrown() {
            return self.with_reals(Binary::RealPow, base, exponent);
        }
        // A power stays whole, and so exact, until some trial has a negative exponent.
        let times = self.check_as(Blame::Outgrown, exponent.word, Range::new(0, i64::MAX), too_large)?;
        let word = self.op(Binary::Pow, base.word, times);
        self.fitted(word, 1)
    }

    /// `sqrt`, `exp` or `ln`.
    pub(super) fn function(&mut self, op: Unary, name: &'static str, a: Number) -> Built<Number> {
        let real = self.in_unit(a, Unit::Real)?;
        let result = self.real(Expr::Unary(op, real));
        self.finite(result, || Message::new(name).text("(").value(shown(a)).text(")"))
    }

    /// `a` if `test` holds, and else `b`.
    pub(super) fn either_number(&mut self, test: Operand, a: Number, b: Number) -> Built<Number> {
        self.either(test, &a.into(), &b.into()).and_then(|picked| self.number(&picked))
    }

    pub(super) fn next(&mut self, word: Operand) -> Operand {
        self.op(Binary::Add, word, ONE)
    }
}

/// `None` where the exact answer is too long, or is no fraction.
fn on_paper(operator: Operator, a: Ratio, b: Ratio) -> Option<Ratio> {
    match operator {
        Operator::Subtract => a.checked_sub(&b),
        Operator::Multiply => a.checked_mul(&b),
        Operator::Divide => a.checked_div(&b),
        Operator::Mod => a.checked_sub(&a.checked_div(&b)?.floor().checked_mul(&b)?),
        Operator::Power if b.is_integer() => {
            let times = u32::try_from(b.numer().abs()).ok()?;
            let power = Ratio::new_raw(a.numer().checked_pow(times)?, a.denom().checked_pow(times)?);
            if b.is_negative() { Ratio::from(1).checked_div(&power) } else { Some(power) }
        }
        Operator::Power => None,
        _ => a.checked_add(&b),
    }
}
