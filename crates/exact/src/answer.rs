//! What the engine gives.

use oddsmith_program::{Distribution, Program, Side, Site};
use oddsmith_results::{Name, OptionUse, PolicyMap, Rule};

#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    pub distributions: Vec<Distribution>,
    /// The probability that was not followed to an end.
    pub unresolved: f64,
    /// Whether every mean and deviation has settled. If not, the figures must not be called exact.
    pub converged: bool,
    /// In the units of [`crate::Budget::work`].
    pub work: u64,
}

/// A game with its decisions made.
#[derive(Clone, Debug)]
pub struct Played {
    /// The Program with a `Follow` for every `Choose`.
    pub program: Program,
    /// The mean of the goal under best play.
    pub value: f64,
    /// The most that this can be out by, past rounding.
    pub error: f64,
    /// One for each `choose` or `oppose` that comes up, in the order of the text.
    pub tactics: Vec<Tactic>,
    pub work: u64,
}

/// Best play at one `choose` or `oppose`. The fields mean what they do in [`oddsmith_results::Decision`].
#[derive(Clone, Debug)]
pub struct Tactic {
    pub site: Site,
    pub side: Side,
    pub variables: Vec<Name>,
    /// The variables that count how many rounds of a loop are still to come, each with its loop.
    pub countdowns: Vec<(Name, Site)>,
    pub rules: Vec<Rule>,
    pub omitted: usize,
    pub map: Option<PolicyMap>,
    pub uses: Vec<OptionUse>,
    pub sees_the_other: bool,
}
