//! The answers to studies other than sweeps. Each study has one answer for each variant.

use serde::{Deserialize, Serialize};

use crate::{Estimate, Figure, Name, Value};

/// One metric's mean, or one stat, in two variants.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparison {
    /// The metric's full name or the stat's name, and `first` minus `second`.
    pub difference: Figure,
    pub first: Name,
    pub second: Name,
}

/// What one step in each ranged param is worth.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sensitivity {
    pub description: String,
    pub variant: Option<Name>,
    /// The figure before any step.
    pub figure: Figure,
    /// Largest first.
    pub effects: Vec<Effect>,
    pub exchanges: Vec<Exchange>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Effect {
    pub param: Name,
    /// The value that it steps from.
    pub value: Value,
    /// `None` where the step leaves the range, is ruled out, or makes the figure undefined.
    pub down: Option<Step>,
    pub up: Option<Step>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub to: Value,
    /// The figure there, minus the figure before.
    pub change: Estimate,
}

/// Raising `param` by `step` does as much as raising `other` by `amount`, which is negative if they pull apart.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exchange {
    pub param: Name,
    pub step: f64,
    pub other: Name,
    pub amount: Estimate,
}

/// Where two figures meet as one param changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Balance {
    pub description: String,
    pub variant: Option<Name>,
    pub param: Name,
    /// The two sides of the goal, as written.
    pub left: String,
    pub right: String,
    pub until: Relation,
    /// Whether the right side is a number that is written out, and so the same at every setting.
    pub has_target: bool,
    /// Whether the sides are probabilities.
    pub is_share: bool,
    /// The least share of trials that a side rests on, at any point.
    pub recorded: f64,
    /// The settings that were run and have both sides defined, in order.
    pub points: Vec<BalancePoint>,
    /// In order. Empty if the sides never meet.
    pub crossings: Vec<Crossing>,
}

/// How a goal wants its left side to stand to its right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Relation {
    Equal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Relation {
    pub fn sign(self) -> &'static str {
        ["==", "<", "<=", ">", ">="][self as usize]
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BalancePoint {
    pub setting: Value,
    pub left: Estimate,
    pub right: Estimate,
    /// `left` minus `right`.
    pub gap: Estimate,
}

/// A meeting of the two sides. Its fields are positions in [`Balance::points`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crossing {
    /// The setting with the smallest gap. Unless the goal is [`Relation::Equal`], one that meets the goal comes
    /// before a nearer one that misses it.
    pub closest: usize,
    /// The first and last of a stretch where the sides are equal, or too close to call.
    /// `None` if they change places between `closest` and a neighbour.
    pub tied: Option<(usize, usize)>,
}

/// A design goal and whether it is met.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expect {
    pub description: String,
    pub variant: Option<Name>,
    /// What follows `expect` or `robustness`, as written.
    pub condition: String,
    pub verdict: Verdict,
    /// The figures that the condition reads.
    pub figures: Vec<Figure>,
    /// Left side minus right, where the condition is one comparison.
    pub margin: Option<Figure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Holds,
    Fails,
    Undecided,
}
