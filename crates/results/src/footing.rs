//! What each part of a report holds at, and rests on.

use serde::{Deserialize, Serialize};

use crate::{Name, Results, Setting};

/// A part of the results. A number is a position in the list of that name in [`Results`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Part {
    /// The metrics of the base runs, and their policies.
    Metrics,
    /// A stat of the base runs.
    Stat(Name),
    Sweep(usize),
    Sensitivity(usize),
    Balance(usize),
    Tuning(usize),
    Metagame(usize),
    Expect(usize),
    Robustness(usize),
    Conclusion(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Footing {
    /// The params that it reads or `--set` fixes, and that have one value throughout it: the scenario's own that are
    /// not assumed, and any that something set. In the order declared.
    pub settings: Vec<Setting>,
    /// The assumed params that change it, and that it does not itself vary.
    pub assumptions: Vec<Name>,
}

impl Results {
    pub fn footing(&self, part: &Part) -> Option<&Footing> {
        self.footings.iter().find(|(of, _)| of == part).map(|(_, footing)| footing)
    }
}
