//! Runs a plan. The states are columns, and each step is one loop over many of them. A draw splits every state, and
//! at the end of its stage equal states merge.

mod chance;
mod draws;
mod looping;
mod ops;
mod pairs;
mod phases;
mod sample;
mod stage;

use crate::states::{Arg, Engine, LostMass, Outcomes, Rows};
use crate::stop::Result;
pub use chance::Chance;
pub use looping::Looping;
pub use ops::{ColumnOp, Opcode};
pub use pairs::Paired;
pub use sample::{SAMPLED_AFTER, give_up_if_hopeless};
pub use stage::Stage;

/// A plan is measured no further than so many outcomes, so that measuring takes only milliseconds.
const MOST_MEASURED: usize = 100_000;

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
    pub fn record(&mut self, inputs: Vec<Vec<i64>>, weights: Vec<f64>, engine: &mut Engine) -> Result<LostMass> {
        Ok(self.push(Rows::plain(vec![0; weights.len()], inputs, weights), 1, engine)?.lost(0))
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
        // So many states of a few columns, with their index, fit in the second level of cache.
        const IN_CACHE: usize = 8192;
        let (mut losses, mut most) = (Vec::new(), 1);
        for stage in &mut self.stages {
            let held = rows.bytes();
            let next = engine.hold(held).and_then(|()| stage.run(&mut rows, origins, &mut losses, engine));
            engine.free(held);
            rows = next.map_err(|stop| stop.blaming(rows.len(), rows.widest(&stage.names), None))?;
            most = most.max(rows.len());
        }
        let fitting = IN_CACHE as u64 * origins as u64 / most as u64;
        self.batch = fitting.clamp(1, IN_CACHE.min(4 * self.batch) as u64) as usize;
        engine
            .fits(rows.bytes() + 8 * rows.len() as u64 * self.stages.last().map_or(0, |last| last.kept.len() as u64))?;
        Ok(Outcomes::by_origin(rows, origins, losses))
    }
}
