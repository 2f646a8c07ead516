//! Arithmetic on words. A word is an `i64`, and a real travels as the bits of its `f64`.
//!
//! Every operation is total. Wholes saturate, and a `Check` refuses the result long before that.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Not,
    Abs,
    /// A whole as a real.
    ToReal,
    /// The largest whole that is not above a real, at 12 significant digits.
    Floor,
    /// A real at 12 significant digits.
    Tidy,
    /// Whether a real is neither infinite nor undefined.
    IsFinite,
    RealAbs,
    Sqrt,
    Exp,
    Ln,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// Rounds down. Division by 0 gives 0.
    Div,
    /// Takes the sign of the divisor. By 0 it gives 0.
    Mod,
    /// A negative exponent gives 0.
    Pow,
    /// The greatest common divisor of the two sizes. With 0 it gives the other.
    Gcd,
    Min,
    Max,
    Eq,
    Ne,
    Lt,
    Le,
    /// Of two truths.
    And,
    Or,
    RealAdd,
    RealSub,
    RealMul,
    RealDiv,
    RealPow,
    RealMin,
    RealMax,
    RealEq,
    RealLt,
    RealLe,
}

#[inline]
pub fn to_real(word: i64) -> f64 {
    f64::from_bits(word as u64)
}

/// Adding 0 turns -0 into 0, so that equal reals have equal words.
#[inline]
pub fn from_real(real: f64) -> i64 {
    (real + 0.0).to_bits() as i64
}

/// Reals that differ by less than this share agree to 12 significant digits.
pub const NOISE: f64 = 5e-13;

#[inline]
fn same(a: f64, b: f64) -> bool {
    (a - b).abs() <= NOISE * a.abs().max(b.abs())
}

/// What is left when two nearly equal reals cancel is noise.
#[inline]
fn difference(a: f64, b: f64) -> f64 {
    if same(a, b) && a.is_finite() && b.is_finite() { 0.0 } else { a - b }
}

fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// Rounds to 12 significant digits.
pub fn tidy(real: f64) -> f64 {
    const TENS: [f64; 23] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
        1e20, 1e21, 1e22,
    ];
    if real == 0.0 || !real.is_finite() {
        return real;
    }
    // The binary exponent gives the count of digits, or one too few.
    let exponent = ((real.to_bits() >> 52) & 0x7ff) as i32 - 1023;
    let places = 11 - ((exponent * 1233) >> 12);
    if (1..TENS.len() as i32).contains(&places) {
        let scale = TENS[places as usize - usize::from(real.abs() * TENS[places as usize] >= 1e12)];
        return (real * scale).round() / scale;
    }
    format!("{real:.11e}").parse().unwrap_or(real)
}

impl Unary {
    #[inline]
    pub fn apply(self, a: i64) -> i64 {
        let x = to_real(a);
        match self {
            Unary::Not => (a == 0).into(),
            Unary::Abs => a.saturating_abs(),
            Unary::ToReal => from_real(a as f64),
            Unary::Floor => (if same(x, x.round()) { x.round() } else { x.floor() }) as i64,
            Unary::Tidy => from_real(tidy(x)),
            Unary::IsFinite => x.is_finite().into(),
            Unary::RealAbs => from_real(x.abs()),
            Unary::Sqrt => from_real(x.sqrt()),
            Unary::Exp => from_real(libm::exp(x)),
            Unary::Ln => from_real(libm::log(x)),
        }
    }

    pub fn reads_real(self) -> bool {
        !matches!(self, Unary::Not | Unary::Abs | Unary::ToReal)
    }

    pub fn gives_real(self) -> bool {
        !matches!(self, Unary::Not | Unary::Abs | Unary::Floor | Unary::IsFinite)
    }
}

impl Binary {
    #[inline]
    pub fn apply(self, a: i64, b: i64) -> i64 {
        let (x, y) = (to_real(a), to_real(b));
        match self {
            Binary::Add => a.saturating_add(b),
            Binary::Sub => a.saturating_sub(b),
            Binary::Mul => a.saturating_mul(b),
            Binary::Div if b == 0 => 0,
            Binary::Div => a.saturating_div(b) - i64::from(a.wrapping_rem(b) != 0 && (a < 0) != (b < 0)),
            Binary::Mod if b == 0 => 0,
            Binary::Mod => {
                let rest = a.wrapping_rem(b);
                if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest }
            }
            Binary::Pow if b < 0 => 0,
            // Past 64 only the exponent's parity matters.
            Binary::Pow => a.saturating_pow(b.min(64 + b % 2) as u32),
            Binary::Gcd => gcd(a.unsigned_abs(), b.unsigned_abs()).try_into().unwrap_or(i64::MAX),
            Binary::Min => a.min(b),
            Binary::Max => a.max(b),
            Binary::Eq => (a == b).into(),
            Binary::Ne => (a != b).into(),
            Binary::Lt => (a < b).into(),
            Binary::Le => (a <= b).into(),
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::RealAdd => from_real(difference(x, -y)),
            Binary::RealSub => from_real(difference(x, y)),
            Binary::RealMul => from_real(x * y),
            Binary::RealDiv => from_real(x / y),
            Binary::RealPow => from_real(libm::pow(x, y)),
            Binary::RealMin => from_real(x.min(y)),
            Binary::RealMax => from_real(x.max(y)),
            Binary::RealEq => same(x, y).into(),
            Binary::RealLt => (x < y && !same(x, y)).into(),
            Binary::RealLe => (x < y || same(x, y)).into(),
        }
    }

    pub fn reads_real(self) -> bool {
        self.gives_real() || matches!(self, Binary::RealEq | Binary::RealLt | Binary::RealLe)
    }

    pub fn gives_real(self) -> bool {
        use Binary::*;
        matches!(self, RealAdd | RealSub | RealMul | RealDiv | RealPow | RealMin | RealMax)
    }

    pub fn commutes(self) -> bool {
        use Binary::*;
        matches!(self, Add | Mul | Gcd | Min | Max | Eq | Ne | And | Or | RealAdd | RealMul | RealEq)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn division_rounds_down_and_mod_follows_the_divisor() {
        for (a, b, quotient, rest) in [(7, 2, 3, 1), (-7, 2, -4, 1), (7, -2, -4, -1), (-7, -2, 3, -1), (6, -3, -2, 0)] {
            assert_eq!((Binary::Div.apply(a, b), Binary::Mod.apply(a, b)), (quotient, rest));
        }
    }

    #[test]
    fn a_common_divisor_has_no_sign() {
        for (a, b, divisor) in [(12, 18, 6), (-12, 18, 6), (7, -5, 1), (0, -4, 4), (0, 0, 0), (i64::MIN, 0, i64::MAX)] {
            assert_eq!(Binary::Gcd.apply(a, b), divisor);
        }
    }

    #[test]
    fn tidy_keeps_twelve_digits_at_every_size() {
        assert_eq!(tidy(0.1 + 0.2), 0.3);
        assert_eq!(tidy(1.0 / 3.0), 0.333_333_333_333);
        assert_eq!(tidy(-200.0 / 3.0), -66.666_666_666_7);
        assert_eq!(tidy(10.0 / 9.0 * 10.0), 11.111_111_111_1);
        assert_eq!(tidy(2e20 / 3.0), 6.666_666_666_67e19);
        assert_eq!(tidy(2e-30 / 3.0), 6.666_666_666_67e-31);
    }
}
