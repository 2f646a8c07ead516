//! A `balance` of several params, or against several goals.

use serde::{Deserialize, Serialize};

use crate::{Estimate, Name, Relation, Setting};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tuning {
    pub description: String,
    pub variant: Option<Name>,
    pub params: Vec<Name>,
    pub goals: Vec<Goal>,
    /// The nearest settings, and then a few that come next. Empty if none is allowed and gives each goal a value.
    /// Sampled ones are measured again on fresh trials, so they may seem out of order.
    pub nearest: Vec<Fit>,
    /// How many settings were run.
    pub tried: usize,
    /// How many there are, where that is too many to try them all. A nearer one may then have been missed.
    pub out_of: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Goal {
    /// As written.
    pub left: String,
    pub right: String,
    pub until: Relation,
    /// Whether the right side is a number that is written out.
    pub has_target: bool,
    pub is_share: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fit {
    pub settings: Vec<Setting>,
    /// One for each goal.
    pub attempts: Vec<Attempt>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Attempt {
    pub left: Estimate,
    pub right: Estimate,
    /// `left` minus `right`.
    pub gap: Estimate,
    /// `None` if it is too close to call.
    pub is_met: Option<bool>,
}
