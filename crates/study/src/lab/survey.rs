//! What a rehearsal learns of its points, to tell whether they should share templates.

use std::collections::BTreeMap;

use oddsmith_compile::{Spans, Templates};

use super::compiled::template;
use crate::plan::{Bound, Plan, Setting};

/// With fewer runs, templates would save too little time to notice.
const FEWEST_RUNS: usize = 1_000;
/// It looks at one run in so many, since a const may take long to work out.
const EVERY: u128 = 8;
const EXAMPLES: usize = 8;

#[derive(Clone, Default)]
pub struct Survey {
    spans: Spans,
    /// The settings with the lowest keys, which are as good as random and the same on any number of threads.
    examples: BTreeMap<u128, Vec<Setting>>,
}

impl Survey {
    /// That of one point, if it is among those that are looked at.
    pub fn of(key: u128, bound: &Bound) -> Option<Self> {
        let examples = || BTreeMap::from([(key, bound.settings.clone())]);
        key.is_multiple_of(EVERY).then(|| Self { spans: Spans::at(&bound.setup), examples: examples() })
    }

    pub fn add(&mut self, other: Survey) {
        self.spans.widen(other.spans);
        self.examples.extend(other.examples);
        while self.examples.len() > EXAMPLES {
            self.examples.pop_last();
        }
    }

    /// `None` if it seems that few points would share one, since trying costs a compilation.
    pub fn templates(&self, plan: &Plan, runs: usize) -> Option<Templates> {
        let templates = (runs >= FEWEST_RUNS).then(|| Templates::new(self.spans.clone()))?;
        let setups = self.examples.values().filter_map(|settings| plan.scenario.bind(settings).ok());
        let open =
            setups.filter(|setup| template(plan, setup, &templates).is_some_and(|found| found.is_open())).count();
        (4 * open >= self.examples.len()).then_some(templates)
    }
}
