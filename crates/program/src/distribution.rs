//! What an engine found out about one metric.

use crate::MetricId;

/// One metric under one set of keys. An engine lists them by metric and then by keys, and leaves out
/// those that no trial recorded.
///
/// Values are the designer's numbers ([`crate::Format::number`]), and reals are tidied to 12 digits.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Distribution {
    pub metric: MetricId,
    pub keys: Vec<i64>,
    /// The share of trials that recorded it or, for events, the mean number of them in a trial.
    pub recorded: f64,
    /// How many trials or events that is. `None` from the exact engine.
    pub count: Option<u64>,
    /// From the values themselves, never from bins.
    pub mean: f64,
    pub sd: f64,
    pub min: f64,
    pub max: f64,
    /// In rising order, as shares of the trials that recorded it.
    pub outcomes: Vec<Outcome>,
    /// Whether there were too many distinct values to keep, so that each outcome is a bin.
    pub binned: bool,
    /// Sums over up to 32 groups of trials, the same groups for every metric of a run, for jackknife
    /// intervals. Empty from the exact engine, and for a series that is not of events.
    pub groups: Vec<GroupSums>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    /// The value, or the start of a bin.
    pub value: f64,
    /// The end of a bin, and otherwise `value`.
    pub up_to: f64,
    pub probability: f64,
}

/// Taken about the run's mean, so that large values lose no digits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GroupSums {
    pub count: u64,
    /// The sum of `value - mean`.
    pub deviations: f64,
    /// The sum of their squares.
    pub squares: f64,
}
