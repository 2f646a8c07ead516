//! A number together with how far it can be trusted.

use serde::{Deserialize, Serialize};

/// The normal quantile of a two-sided 95% interval.
pub const Z95: f64 = 1.959_963_984_540_054;

/// Where a number comes from, most trustworthy first: the `max` of its parts' is a derived number's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Basis {
    Exact,
    Sampled,
    /// The exact engine stopped before the number had settled.
    Unconverged,
}

/// A number and its 95% interval. Unless it is sampled, `low` and `high` equal `value`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
    pub basis: Basis,
}

impl Estimate {
    pub fn exact(value: f64) -> Self {
        Self { value, low: value, high: value, basis: Basis::Exact }
    }

    pub fn sampled(value: f64, low: f64, high: f64) -> Self {
        Self { value, low, high, basis: Basis::Sampled }
    }

    /// The chance of something seen `hits` times in `trials` (at least 1), with Wilson's score interval.
    pub fn share(hits: f64, trials: f64) -> Self {
        let spread = Z95 * (hits * (trials - hits) / trials + Z95 * Z95 / 4.0).sqrt();
        let end = |spread: f64| (hits + Z95 * Z95 / 2.0 + spread) / (trials + Z95 * Z95);
        let low = if hits == 0.0 { 0.0 } else { end(-spread) };
        let high = if hits == trials { 1.0 } else { end(spread) };
        Self::sampled(hits / trials, low, high)
    }

    pub fn contains(&self, number: f64) -> bool {
        (self.low..=self.high).contains(&number)
    }
}

/// The answer to one question about many trials, such as `prob(wins)`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    /// A stat's name, or the question as written.
    pub name: crate::Name,
    /// `None` where it is undefined.
    pub estimate: Option<Estimate>,
    /// Whether it is `never`, as a median can be. It then has no `estimate`.
    pub is_never: bool,
    /// Whether it is a probability, or a difference of them, and so reads best as a percentage.
    pub is_share: bool,
    /// The share of trials that it rests on: 1 unless it reads a metric that only some record.
    pub recorded: f64,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wilson_interval_matches_its_closed_forms() {
        let never = Estimate::share(0.0, 1e9);
        assert_eq!(never.low, 0.0);
        assert!((never.high / (Z95 * Z95 / (1e9 + Z95 * Z95)) - 1.0).abs() < 1e-12);
        let half = Estimate::share(50.0, 100.0);
        assert!((half.high - (0.5 + Z95 / 2.0 / (100.0 + Z95 * Z95).sqrt())).abs() < 1e-12);
        assert_eq!(Estimate::share(7.0, 7.0).high, 1.0);
    }
}
