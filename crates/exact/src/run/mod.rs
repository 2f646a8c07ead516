//! Runs a plan. The states are columns, and each step is one loop over many of them. A draw splits every state, and
//! at the end of its stage equal states merge.

mod chance;
mod draws;
mod lists;
mod outcomes;
mod pairs;
mod rows;
mod sample;
mod stage;
mod step;
mod table;

use std::rc::Rc;

use oddsmith_dice::Meter;
use oddsmith_program::Site;

use crate::Budget;
use crate::graph::Fragment;
use crate::stop::{Result, Stop};
use crate::tally::Tally;
pub use chance::Chance;
pub use lists::Lists;
pub use outcomes::{Leak, Outcomes};
pub use rows::{Arg, Rows, slices};
pub use sample::Sampler;
pub use stage::Stage;
pub use step::{Job, Step};
pub use table::Table;

/// The most states in one place.
pub const MOST_STATES: usize = 20_000_000;

/// The most bytes in states, moves and lists. With the slack of growing vectors, a run stays within 1 GB.
const MOST_BYTES: u64 = 640 << 20;

/// A plan is measured no further than so many outcomes.
const MOST_MEASURED: usize = 100_000;

/// What every plan of one run shares.
pub struct Engine<'a> {
    pub meter: Meter<'a>,
    /// An endless tail is followed until less than this is left.
    pub cut: f64,
    pub lists: Lists,
    pub tally: Tally,
    /// The first loop found that may never end.
    pub endless: Option<Site>,
    /// What is being solved and the work before it, until it has been sampled for signs that it is hopeless.
    pub unsampled: Option<(Rc<Fragment>, u64)>,
    bytes: u64,
    /// Room for the values of one stage.
    places: Vec<Vec<i64>>,
}

impl<'a> Engine<'a> {
    pub fn new(budget: &Budget<'a>, cut: f64) -> Self {
        Self::metered(
            Meter::new(budget.work, budget.cancel).stretching_to(budget.if_bounded).telling(budget.progress),
            cut,
        )
    }

    fn metered(meter: Meter<'a>, cut: f64) -> Self {
        let (lists, tally, endless, unsampled, bytes, places) = Default::default();
        Self { meter, cut, lists, tally, endless, unsampled, bytes, places }
    }

    /// Whether there is memory for so many more bytes.
    pub fn fits(&self, bytes: u64) -> Result<()> {
        if bytes.saturating_add(self.bytes + self.lists.bytes()) > MOST_BYTES { Err(Stop::too_large()) } else { Ok(()) }
    }

    /// Accounts for memory that is kept.
    pub fn hold(&mut self, bytes: u64) -> Result<()> {
        self.bytes += bytes;
        self.fits(0)
    }

    pub fn free(&mut self, bytes: u64) {
        self.bytes = self.bytes.saturating_sub(bytes);
    }

    /// Call it when the plans that have run are gone.
    pub fn release(&mut self) {
        (self.bytes, self.lists) = Default::default();
    }

    /// The error for a trial that leaks so much, if some of that is into a loop that never ends.
    pub fn must_end(&self, leak: Leak) -> Result<()> {
        self.endless
            .as_ref()
            .filter(|_| leak.endless > 0.0)
            .map_or(Ok(()), |site| Err(Stop::endless(site, leak.endless)))
    }
}

pub struct Plan {
    stages: Vec<Stage>,
    /// How many inputs to take at once, for their states to fit in the processor's cache.
    batch: usize,
}

impl Plan {
    pub fn new(stages: Vec<Stage>) -> Self {
        Self { stages, batch: 16 }
    }

    pub fn batch(&self) -> usize {
        self.batch
    }

    /// The outcomes of each of `count` inputs, which are given as columns.
    pub fn run(&mut self, count: usize, inputs: Vec<Vec<i64>>, engine: &mut Engine) -> Result<Outcomes> {
        self.push(Rows::plain((0..count as i64).collect(), inputs, vec![1.0; count]), count, engine)
    }

    /// Runs it for its records, from states with these real probabilities.
    pub fn record(&mut self, inputs: Vec<Vec<i64>>, weights: Vec<f64>, engine: &mut Engine) -> Result<Leak> {
        Ok(self.push(Rows::plain(vec![0; weights.len()], inputs, weights), 1, engine)?.leak(0))
    }

    /// After each stage: how many outcomes these `inputs` have in all, and how many different states those are.
    pub fn sizes(&mut self, inputs: Vec<Vec<i64>>, engine: &mut Engine) -> Result<Vec<(usize, usize)>> {
        let count = inputs.first().map_or(0, Vec::len);
        let (mut rows, mut sizes) = (Rows::plain((0..count as i64).collect(), inputs, vec![1.0; count]), Vec::new());
        for stage in &mut self.stages {
            stage.unmerged_runs = 0;
            rows = stage.run(&mut rows, count, &mut Vec::new(), engine)?;
            let kept = (1..stage.kept.len()).filter(|&column| Some(column - 1) != stage.gain);
            let (states, _) = rows.projected(&Vec::from_iter(kept.map(Arg::Column)))?;
            engine.meter.spend(rows.len() as u64 * (10 + stage.kept.len() as u64))?;
            sizes.push((rows.len(), states.len()));
            if rows.len() > MOST_MEASURED {
                break;
            }
        }
        Ok(sizes)
    }

    /// Takes away the stages after `last`. Also gives how many columns they start from, and which has the gain.
    pub fn split_after(&mut self, last: usize) -> (Plan, usize, Option<usize>) {
        let rest = Plan::new(self.stages.split_off(last + 1));
        (rest, self.stages[last].kept.len() - 1, self.stages[last].gain)
    }

    fn push(&mut self, mut rows: Rows, origins: usize, engine: &mut Engine) -> Result<Outcomes> {
        const IN_CACHE: usize = 8192;
        let (mut leaks, mut most) = (Vec::new(), 1);
        for stage in &mut self.stages {
            let held = rows.bytes();
            let next = engine.hold(held).and_then(|()| stage.run(&mut rows, origins, &mut leaks, engine));
            engine.free(held);
            rows = next.map_err(|stop| stop.crowded(rows.len(), rows.widest(&stage.names), None))?;
            most = most.max(rows.len());
        }
        let fitting = IN_CACHE as u64 * origins as u64 / most as u64;
        self.batch = fitting.clamp(1, IN_CACHE.min(4 * self.batch) as u64) as usize;
        engine
            .fits(rows.bytes() + 8 * rows.len() as u64 * self.stages.last().map_or(0, |last| last.kept.len() as u64))?;
        Ok(Outcomes::by_origin(rows, origins, leaks))
    }
}
