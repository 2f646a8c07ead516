//! A grid of runs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Name, Run, Value};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sweep {
    pub description: String,
    /// At least one. The first is the x axis; if its values are not numbers, the sweep is shown ranked.
    pub axes: Vec<Axis>,
    /// What follows `show`, in order: each is the name of a metric or a stat of the points' runs. Empty without one.
    pub show: Vec<Name>,
    /// Every setting, for every variant.
    pub points: Vec<Point>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Axis {
    pub param: Name,
    pub values: Vec<Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Point {
    pub variant: Option<Name>,
    /// A position in each axis's values, from 0.
    pub place: Vec<usize>,
    /// The run, or the message of the `require` that rules it out.
    pub run: Result<Arc<Run>, Name>,
}
