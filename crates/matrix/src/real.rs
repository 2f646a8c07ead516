//! The numbers of a tableau: plain floats, or pairs of them for twice the digits (Dekker's double-double).

use std::ops::{Add, Div, Mul, Neg, Sub};

pub trait Real: Copy + Default + PartialOrd + From<f64> + Into<f64>
where
    Self: Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>,
{
    /// A cell that is smaller than this is rounding.
    const NOISE: f64;
    /// Dividing by less would make noise as large as a real cell.
    const SMALLEST_PIVOT: f64;
}

impl Real for f64 {
    const NOISE: f64 = 2e-15;
    const SMALLEST_PIVOT: f64 = 1e-11;
}

/// A float, and what rounding it left out.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Wide(f64, f64);

impl Real for Wide {
    const NOISE: f64 = 1e-17;
    const SMALLEST_PIVOT: f64 = 1e-15;
}

impl Wide {
    fn sum(a: f64, b: f64) -> Self {
        let sum = a + b;
        let of_b = sum - a;
        Self(sum, (a - (sum - of_b)) + (b - of_b))
    }
}

impl From<f64> for Wide {
    fn from(number: f64) -> Self {
        Self(number, 0.0)
    }
}

impl From<Wide> for f64 {
    fn from(number: Wide) -> Self {
        number.0
    }
}

impl Neg for Wide {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

impl Add for Wide {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let Self(sum, left_out) = Self::sum(self.0, other.0);
        Self::sum(sum, left_out + (self.1 + other.1))
    }
}

impl Sub for Wide {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Wide {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let product = self.0 * other.0;
        Self::sum(product, self.0.mul_add(other.0, -product) + (self.0 * other.1 + self.1 * other.0))
    }
}

impl Div for Wide {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        let rough = self.0 / other.0;
        Self::sum(rough, (self - other * rough.into()).0 / other.0)
    }
}
