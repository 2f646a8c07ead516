//! Best play, in the designer's own variables.

use crate::{Axis, Name, Value};

#[derive(Clone, Debug)]
pub struct Policy {
    pub variant: Option<Name>,
    /// The metric after `play to`.
    pub goal: Name,
    pub maximize: bool,
    /// Whether the goal is a truth, so that margins read best as percentages.
    pub is_share: bool,
    pub decisions: Vec<Decision>,
}

/// One `choose` or `oppose`.
#[derive(Clone, Debug)]
pub struct Decision {
    /// As written: `choose(Roll, Hold)`.
    pub text: String,
    /// What holds its result, as `rank` does in `let rank = choose(1, 3)`.
    pub name: Option<String>,
    pub line: usize,
    /// Whether it is the other side's.
    pub opposed: bool,
    /// The variables that the best option depends on. None, if it is always the same.
    pub variables: Vec<Name>,
    /// They do not overlap. Most frequent first.
    pub rules: Vec<Rule>,
    /// How many rarer rules there are beyond those listed.
    pub omitted: usize,
    /// Present when just two variables matter.
    pub map: Option<PolicyMap>,
}

/// A set of situations with one best option.
#[derive(Clone, Debug)]
pub struct Rule {
    /// One for each of the decision's variables.
    pub conditions: Vec<Condition>,
    pub best: Value,
    /// How much of the goal the next best option gives up, averaged by how often each situation comes up.
    /// `None` if there is no other option.
    pub margin: Option<f64>,
    /// How many times these situations come up in an average trial.
    pub frequency: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Any,
    AtMost(f64),
    AtLeast(f64),
    /// Both ends included.
    Between(f64, f64),
    OneOf(Vec<Value>),
}

/// The best option at each pair of values of two variables.
#[derive(Clone, Debug)]
pub struct PolicyMap {
    pub across: Axis,
    pub up: Axis,
    pub options: Vec<Value>,
    /// A position in `options`, at `up * across.values.len() + across`. `None` where the situation never comes up.
    pub cells: Vec<Option<usize>>,
}
