//! Params and their parts, as studies name them.

use std::fmt::{self, Display};

use oddsmith_syntax::ast::Name;

use crate::Constant;
use crate::lower::Step;
use crate::module::Global;

/// A param, or a part of one such as `gieden.rank_cost[3]`.
#[derive(Clone, Debug)]
pub struct Param {
    pub(crate) global: Global,
    pub(crate) steps: Vec<Step>,
    pub(crate) name: Name,
}

#[derive(Clone, Debug)]
pub struct ParamInfo {
    pub param: Param,
    pub description: String,
    /// Whether the scenario declares it, and not a rule set.
    pub own: bool,
    pub value: Constant,
    pub range: Option<ParamRange>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ParamRange {
    Interval { low: f64, high: f64, step: Option<f64>, whole: bool, percent: bool },
    Choices(Vec<Constant>),
}

impl Param {
    /// Whether `other` is this param or a part of it.
    pub fn contains(&self, other: &Param) -> bool {
        self.global == other.global && other.steps.starts_with(&self.steps)
    }

    /// Two spellings of one part, such as `cost[Cups]` and `cost[1]`, are the same param.
    fn identity(&self) -> (Global, &[Step]) {
        (self.global, &self.steps)
    }

    pub(crate) fn then(&self, step: Step, spelling: String) -> Param {
        let (steps, name) = ([&self.steps[..], &[step]].concat(), format!("{}{spelling}", self.name));
        Param { global: self.global, steps, name: name.into() }
    }
}

impl Display for Param {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.name)
    }
}

impl PartialEq for Param {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Param {}

impl PartialOrd for Param {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Param {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.identity().cmp(&other.identity())
    }
}

impl std::hash::Hash for Param {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}
