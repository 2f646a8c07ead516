//! One run: a scenario at one setting of its params.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Basis, Estimate, Figure, Name, Setting, Value};

/// The percentiles that [`Spread`] keeps.
pub const PERCENTILES: [u8; 7] = [5, 10, 25, 50, 75, 90, 95];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    /// The variant's name or, for `dice`, the expression.
    pub variant: Option<Name>,
    /// The params that a variant or study set, and any others whose values differ from [`crate::Results::params`].
    pub settings: Vec<Setting>,
    pub engine: Engine,
    /// In the order declared. The members of a series or grid stand together, in the order of their keys.
    pub metrics: Arc<[Metric]>,
    pub stats: Vec<Stat>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Engine {
    Simulate {
        trials: u64,
    },
    Exact {
        /// The probability that was not followed to an end.
        unresolved: f64,
        converged: bool,
    },
}

impl Engine {
    pub fn basis(self) -> Basis {
        match self {
            Self::Simulate { .. } => Basis::Sampled,
            Self::Exact { converged: true, .. } => Basis::Exact,
            Self::Exact { converged: false, .. } => Basis::Unconverged,
        }
    }
}

/// What a `record` gave over a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Metric {
    /// Without the key.
    pub name: Name,
    /// Empty for a plain metric, one value for a member of a series, two for a cell of a grid.
    pub key: Vec<Value>,
    pub kind: Kind,
    /// The share of trials that recorded it. It is 1 for events, if there were any.
    pub recorded: f64,
    /// For `record each`: how many events a trial has. Every other figure is then over events, and not trials.
    pub events: Option<Estimate>,
    /// For a metric that can be `never`. Its `outcomes` are then only the numbers.
    pub never: Option<Box<Never>>,
    /// A truth's is its probability. `None` for labels, where nothing was recorded, and where `never` was.
    pub mean: Option<Estimate>,
    /// `None` just when `mean` is.
    pub spread: Option<Spread>,
    /// Lowest value first. A very large sweep may leave a number's outcomes out.
    pub outcomes: Vec<Outcome>,
    /// Whether each outcome stands for a small range of values around its own.
    pub binned: bool,
}

impl Metric {
    /// The name with its key: `hp_left[3]`, `wins[1,2]`.
    pub fn full_name(&self) -> String {
        if self.key.is_empty() {
            return self.name.to_string();
        }
        format!("{}[{}]", self.name, self.key.iter().map(Value::to_string).collect::<Vec<_>>().join(","))
    }

    /// An outcome as the designer would write it.
    pub fn value_of(&self, outcome: &Outcome) -> Value {
        match &self.kind {
            Kind::Number => Value::Number(outcome.value),
            Kind::Truth => Value::Truth(outcome.value != 0.0),
            Kind::Label(labels) => Value::Label(labels[outcome.value as usize].clone()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Number,
    /// Outcomes are 0 and 1.
    Truth,
    /// An enum or text. Outcomes are positions in this list, from 0.
    Label(Arc<[Name]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub sd: f64,
    pub min: f64,
    pub max: f64,
    /// At each of [`PERCENTILES`].
    pub percentiles: [f64; PERCENTILES.len()],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Never {
    /// Of the trials that recorded the metric.
    pub share: Estimate,
    /// `None` if there is no rest.
    pub mean_of_rest: Option<Estimate>,
    /// At each of [`PERCENTILES`], over them all. `None` is `never`.
    pub percentiles: [Option<f64>; PERCENTILES.len()],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub value: f64,
    /// A share of the trials that recorded the metric.
    pub probability: f64,
}

/// A `stat` at one run's settings.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stat {
    pub figure: Figure,
    /// Present when a `max` or `min` over params decides it.
    pub search: Option<Search>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Search {
    /// The `max` or `min` as written, where it is only a part of the stat's formula. The winner is then that part's.
    pub part: Option<Name>,
    pub is_max: bool,
    /// Whether the score and the rivals' figures are probabilities.
    pub is_share: bool,
    pub winner: Vec<Setting>,
    /// The winner's own figure, to set beside its rivals'. The stat's differs if it does more sums on that.
    pub score: Option<Estimate>,
    /// The best of the settings that tie with the winner or are too close to call, best first.
    pub rivals: Vec<Candidate>,
    /// How many such rivals there are, listed or not.
    pub rival_count: usize,
    /// How many settings were tried.
    pub tried: usize,
    /// How many settings there are, where that is too many to try them all. A better one may then have been missed.
    pub out_of: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Candidate {
    pub settings: Vec<Setting>,
    pub estimate: Estimate,
}
