//! The value of a formula, and what the language's operators do to it.

use oddsmith_check::Math;
use oddsmith_check::study::Function;
use oddsmith_program::tidy;
use oddsmith_results::{Basis, Figure, Name, Search};
use oddsmith_syntax::ast::{Comparison, Operator};

use crate::runner::Answer;
use crate::statistics::Uncertain;

#[derive(Clone, Debug)]
pub struct Reading {
    /// `None` where it is undefined. A truth is 0 or 1, and its interval takes in both while it is in doubt.
    pub number: Option<Uncertain>,
    pub unit: Unit,
    /// The least share of trials that a part of it rests on.
    pub recorded: f64,
    pub search: Option<Search>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Truth,
    /// A probability.
    Share,
    /// A constant from -1 to 1, which is a share beside a share.
    Fraction,
    Plain,
    /// Of `never`, which has no number, and is above them all.
    Never,
    /// Of a figure at a point that is ruled out.
    Unknown,
}

impl Unit {
    /// That of a sum, or of a choice between two.
    pub fn beside(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unknown, unit) | (unit, Self::Unknown) => unit,
            (Self::Share, Self::Fraction) | (Self::Fraction, Self::Share) => Self::Share,
            _ if self == other => self,
            _ => Self::Plain,
        }
    }

    fn as_number(self) -> Self {
        if matches!(self, Self::Truth | Self::Never) { Self::Plain } else { self }
    }
}

impl Reading {
    pub const UNKNOWN: Self = Self { number: None, unit: Unit::Unknown, recorded: 1.0, search: None };

    pub fn of(answer: &Answer) -> Self {
        let unit = match answer {
            Answer { is_never: true, .. } => Unit::Never,
            Answer { is_share: true, .. } => Unit::Share,
            _ => Unit::Plain,
        };
        Self { number: answer.number.clone(), unit, recorded: answer.recorded, search: None }
    }

    /// A number worked out from `parts`.
    pub fn from_parts<'a>(parts: impl IntoIterator<Item = &'a Self>, number: Option<Uncertain>) -> Self {
        let parts: Vec<_> = parts.into_iter().collect();
        let mut searches = parts.iter().filter_map(|part| part.search.as_ref());
        Self {
            number: number.filter(|number| number.value.is_finite()),
            unit: parts.iter().fold(Unit::Unknown, |unit, part| unit.beside(part.unit)).as_number(),
            recorded: parts.iter().fold(1.0, |least, part| part.recorded.min(least)),
            search: searches.next().filter(|_| searches.next().is_none()).cloned(),
        }
    }

    fn in_unit(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    pub fn figure(&self, name: Name) -> Figure {
        let estimate = self.number.as_ref().map(Uncertain::estimate);
        Figure {
            name,
            estimate,
            is_never: self.unit == Unit::Never,
            is_share: self.unit == Unit::Share,
            recorded: self.recorded,
        }
    }

    /// More trials could give a blank a value, so it counts as sampled.
    pub fn basis(&self) -> Basis {
        self.number.as_ref().map_or(Basis::Sampled, |number| number.basis)
    }

    /// Of a truth: what it is, unless it is in doubt.
    pub fn certain(&self) -> Option<bool> {
        let (low, high) = self.number.as_ref()?.interval(1.0);
        (low == high).then_some(low != 0.0)
    }

    /// Of a truth: what it most likely is.
    pub fn likely(&self) -> Option<bool> {
        self.number.as_ref().map(|number| number.value != 0.0)
    }

    /// Of a truth in doubt: the likelier of two results, with an interval that takes in the other.
    pub fn either(&self, then: Self, otherwise: Self) -> Self {
        let (taken, other) = if self.likely() == Some(true) { (then, otherwise) } else { (otherwise, then) };
        let number = self.likely().and(taken.number).map(|number| match other.number {
            Some(other) => number.widened_to(other.value),
            None => number,
        });
        Self { number, unit: taken.unit.beside(other.unit), ..taken }
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.apply(Operator::Subtract, other)
    }

    /// 1 for `never`, and 0 for any number.
    fn rank(&self) -> Option<f64> {
        if self.unit == Unit::Never { Some(1.0) } else { self.number.as_ref().map(|_| 0.0) }
    }

    /// Intervals are stretched by `caution` before they settle anything.
    pub fn compare(&self, how: Comparison, other: &Self, caution: f64) -> Self {
        let mut gap = self.minus(other);
        if let [Some(left), Some(right)] = [self, other].map(Self::rank)
            && left + right > 0.0
        {
            gap.number = Some(Uncertain::exact(left - right));
        }
        let truth = gap.number.as_ref().map(|gap| {
            let (low, high) = gap.interval(caution);
            let cases = [low, 0f64.clamp(low, high), high].map(|gap| f64::from(holds(how, gap)));
            Uncertain::between(holds(how, gap.value).into(), span(cases), gap.basis)
        });
        Self { number: truth, unit: Unit::Truth, ..gap }
    }

    pub fn apply(&self, operator: Operator, other: &Self) -> Self {
        let both = self.number.as_ref().zip(other.number.as_ref());
        let from_both = |work: &dyn Fn(&Uncertain, &Uncertain) -> Option<Uncertain>| {
            Self::from_parts([self, other], both.and_then(|(a, b)| work(a, b)))
        };
        match operator {
            // The second side alone can settle it, even if the first is undefined.
            Operator::And | Operator::Or if other.certain() == Some(operator == Operator::Or) => other.clone(),
            Operator::And => from_both(&|a, b| Some(extreme(a, b, f64::min))).in_unit(Unit::Truth),
            Operator::Or => from_both(&|a, b| Some(extreme(a, b, f64::max))).in_unit(Unit::Truth),
            Operator::Add => from_both(&|a, b| Some(Uncertain::sum([a.clone(), b.clone()]))),
            Operator::Subtract => from_both(&|a, b| Some(a.minus(b))),
            Operator::Multiply => from_both(&|a, b| a.combine(b, |a, b| a * b)),
            Operator::Divide => from_both(&Uncertain::over).in_unit(Unit::Plain),
            Operator::Mod => from_both(&|a, b| {
                let times = stepped(&a.over(b)?, f64::floor);
                Some(a.minus(&times.combine(b, |times, b| times * b)?))
            }),
            Operator::Power => from_both(&power).in_unit(self.unit.as_number()),
        }
    }
}

/// Whether a comparison holds when its left side is greater by `gap`.
pub fn holds(how: Comparison, gap: f64) -> bool {
    match how {
        Comparison::Equal | Comparison::In => gap == 0.0,
        Comparison::NotEqual | Comparison::NotIn => gap != 0.0,
        Comparison::Less => gap < 0.0,
        Comparison::AtMost => gap <= 0.0,
        Comparison::Greater => gap > 0.0,
        Comparison::AtLeast => gap >= 0.0,
    }
}

/// `args` are as many as `function` takes.
///
/// An interval must take in every value that the function has over its arguments' intervals. `smooth` and `rounded`
/// try only the ends, so they suit a function that never turns. Any other needs bounds of its own, as in `size`.
pub fn call(function: Function, args: &[Reading], caution: f64) -> Reading {
    let (first, rest) = (&args[0], &args[1..]);
    let unary = |work: &dyn Fn(&Uncertain) -> Option<Uncertain>| {
        Reading::from_parts([first], first.number.as_ref().and_then(work))
    };
    let smooth =
        |work: fn(f64) -> f64| unary(&|a| a.combine(&Uncertain::exact(0.0), |a, _| work(a))).in_unit(Unit::Plain);
    let rounded = |work: fn(f64) -> f64| unary(&|a| Some(stepped(a, work))).in_unit(Unit::Plain);
    let pick = |a: &Reading, b: &Reading, work: fn(f64, f64) -> f64| match a.rank().zip(b.rank()) {
        Some((left, right)) if left + right > 0.0 => if work(left, right) == left { a } else { b }.clone(),
        _ => Reading::from_parts([a, b], a.number.as_ref().zip(b.number.as_ref()).map(|(a, b)| extreme(a, b, work))),
    };
    let test = |how, other| first.compare(how, other, caution);
    match function {
        Function::Negate => unary(&|a| Some(a.times(-1.0))),
        Function::Not => unary(&|a| Some(Uncertain::exact(1.0).minus(a))).in_unit(Unit::Truth),
        Function::Between => {
            test(Comparison::AtLeast, &rest[0]).apply(Operator::And, &test(Comparison::AtMost, &rest[1]))
        }
        Function::Among => {
            let never = Reading { number: Some(Uncertain::exact(0.0)), unit: Unit::Truth, ..Reading::UNKNOWN };
            rest.iter().fold(never, |any, item| any.apply(Operator::Or, &test(Comparison::Equal, item)))
        }
        Function::Math(Math::Abs) => unary(&|a| Some(size(a))),
        Function::Min => rest.iter().fold(first.clone(), |a, b| pick(&a, b, f64::min)),
        Function::Max => rest.iter().fold(first.clone(), |a, b| pick(&a, b, f64::max)),
        Function::Math(Math::Clamp) => pick(&pick(first, &rest[0], f64::max), &rest[1], f64::min),
        Function::Math(Math::Sqrt) => smooth(f64::sqrt),
        Function::Math(Math::Exp) => smooth(libm::exp),
        Function::Math(Math::Ln) => smooth(libm::log),
        Function::Math(Math::Floor) => rounded(f64::floor),
        Function::Math(Math::Ceil) => rounded(f64::ceil),
        Function::Math(Math::Round) => rounded(f64::round),
        Function::Math(Math::Trunc) => rounded(f64::trunc),
    }
}

fn span<const N: usize>(cases: [f64; N]) -> (f64, f64) {
    cases.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), case| (low.min(case), high.max(case)))
}

fn stepped(number: &Uncertain, rising: fn(f64) -> f64) -> Uncertain {
    let step = |real: f64| if real.fract() == 0.0 { real } else { rising(tidy(real)) };
    let (low, high) = number.interval(1.0);
    Uncertain::between(step(number.value), (step(low), step(high)), number.basis)
}

fn size(number: &Uncertain) -> Uncertain {
    match number.interval(1.0) {
        (0.0.., _) | (_, ..=0.0) => number.times(number.value.signum()),
        (low, high) => Uncertain::between(number.value.abs(), (0.0, high.max(-low)), number.basis),
    }
}

fn power(base: &Uncertain, exponent: &Uncertain) -> Option<Uncertain> {
    let (low, high) = base.interval(1.0);
    if exponent.value < 0.0 && low <= 0.0 && high >= 0.0 {
        return None;
    }
    // An even power turns at 0.
    let is_even = exponent.basis == Basis::Exact && exponent.value % 2.0 == 0.0;
    if is_even { size(base).combine(exponent, libm::pow) } else { base.combine(exponent, libm::pow) }
}

/// The lesser or greater of two numbers, as `pick` says.
fn extreme(a: &Uncertain, b: &Uncertain, pick: fn(f64, f64) -> f64) -> Uncertain {
    let (value, basis) = (pick(a.value, b.value), a.basis.max(b.basis));
    let ((a_low, a_high), (b_low, b_high)) = (a.interval(1.0), b.interval(1.0));
    if a_high < b_low || b_high < a_low {
        let mut winner = if value == a.value { a.clone() } else { b.clone() };
        winner.basis = basis;
        return winner;
    }
    Uncertain::between(value, (pick(a_low, b_low), pick(a_high, b_high)), basis)
}
