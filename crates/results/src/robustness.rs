//! A verdict, and the assumptions that would overturn it.

use serde::{Deserialize, Serialize};

use crate::{Expect, Figure, Name, Value};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Robustness {
    /// The verdict as things stand. If it is undecided, nothing was tried.
    pub claim: Expect,
    /// Each assumed param that the verdict reads. Those that reverse it come first.
    pub assumptions: Vec<Assumption>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Assumption {
    pub param: Name,
    /// What it is assumed to be.
    pub value: Value,
    /// How many other values it can take. With no range or choices it has none, and so was not tried.
    pub alternatives: usize,
    /// The nearest value at which the verdict is clearly the opposite.
    pub reversed: Option<Shift>,
    /// The nearest value at which it is too close to call, if that is nearer than any that reverses it.
    pub in_doubt: Option<Shift>,
}

/// The verdict's figures at another value of an assumed param.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shift {
    pub to: Value,
    pub figures: Vec<Figure>,
    /// As [`Expect::margin`].
    pub margin: Option<Figure>,
}
