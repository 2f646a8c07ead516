//! One draw, and the ops that follow it.

use oddsmith_dice::TINY;
use oddsmith_program::{Range, Slot};

use super::{Chance, ColumnOp};
use crate::states::{Arg, CHUNK, Engine, LostMass, MOST_STATES, Outcomes, Rows, Table};
use crate::stop::Result;

/// More states than this are always merged, since a few that are alike could be many by the next stage.
const MOST_UNMERGED: usize = 100_000;

/// A place holds one value for a chunk of states.
#[derive(Default)]
pub struct Stage {
    /// With its guard and what it reads. Only the first stage has none.
    pub chance: Option<(Box<Chance>, Vec<Arg>)>,
    pub places: usize,
    pub loads: Vec<(usize, Arg)>,
    /// The places of the draw's results.
    pub drawn: Vec<usize>,
    pub ops: Vec<ColumnOp>,
    /// The places that become the columns of the next stage.
    pub kept: Vec<usize>,
    /// Which of those after the origin has what a loop's counter has gained so far, if that is only ever added to.
    pub gain: Option<usize>,
    /// For each of those after the origin, some values that it is likely to take.
    pub expected: Vec<Range>,
    /// Of the columns that it starts from, and then of the draw's results.
    pub names: Vec<Option<Slot>>,
    /// For how many more runs to leave equal states apart, because next to none merged when it last looked.
    pub unmerged_runs: u32,
}

/// States after a draw, each as the state that it came from and an outcome.
#[derive(Default)]
struct Chunk {
    rows: Vec<u32>,
    outcomes: Vec<u32>,
    weights: Vec<f64>,
}

impl Stage {
    /// Gives the states that follow `rows`, and adds to the `losses` of the inputs that they came from.
    pub fn run(
        &mut self,
        rows: &mut Rows,
        origins: usize,
        losses: &mut Vec<LostMass>,
        engine: &mut Engine,
    ) -> Result<Rows> {
        engine.meter.spend(500 + 20 * self.places as u64)?;
        let Some((mut chance, args)) = self.chance.take() else { return self.run_first(rows, origins, engine) };
        let drawn = chance.draw(rows, &args, self, engine);
        let next = drawn.and_then(|(lists, outcomes)| {
            if outcomes.loses() {
                add_losses(rows, &lists, outcomes, losses);
            }
            self.split(rows, origins, &lists, outcomes, engine)
        });
        self.chance = Some((chance, args));
        next
    }

    fn run_first(&self, rows: &Rows, origins: usize, engine: &mut Engine) -> Result<Rows> {
        // No two states from different inputs merge.
        let mut next = if origins == rows.len() { Rows::unmerged(self.kept.len()) } else { Rows::merged() };
        engine.meter.spend(self.work(rows.len() as u64))?;
        for span in rows.chunks() {
            let weights = rows.weights[span.start as usize..span.end as usize].to_vec();
            let chunk = Chunk { rows: span.collect(), outcomes: Vec::new(), weights };
            self.finish(&chunk, rows, &Outcomes::default(), &mut next, engine)?;
        }
        Ok(next.sealed())
    }

    /// Takes each of `rows` on by the outcome that is `picked` for it, and merges none.
    pub fn follow(&self, rows: &Rows, outcomes: &Outcomes, picked: &[u32], engine: &mut Engine) -> Result<Rows> {
        engine.meter.spend(500 + 20 * self.places as u64 + 2 * self.work(rows.len() as u64))?;
        let mut next = Rows::unmerged(self.kept.len());
        for span in rows.chunks() {
            let picked = picked.get(span.start as usize..span.end as usize).unwrap_or_default().to_vec();
            let chunk = Chunk { weights: vec![1.0; span.len()], rows: span.collect(), outcomes: picked };
            self.finish(&chunk, rows, outcomes, &mut next, engine)?;
        }
        Ok(next)
    }

    pub fn work(&self, states: u64) -> u64 {
        states.saturating_mul((4 + self.loads.len() + self.ops.len()) as u64) / 2
    }

    fn split(
        &mut self,
        rows: &Rows,
        origins: usize,
        lists: &[u32],
        outcomes: &Outcomes,
        engine: &mut Engine,
    ) -> Result<Rows> {
        let states: u64 = lists.iter().map(|&list| outcomes.list(list as usize).len() as u64).sum();
        engine.meter.spend(self.work(states))?;
        engine.ring_alarm()?;
        // All that follows only asks whether they are many.
        let states = states.min(16 * MOST_STATES as u64) as usize;
        let room = states.min(CHUNK);
        let mut chunk = Chunk { rows: vec![0; room], outcomes: vec![0; room], weights: vec![0.0; room] };
        let merges = self.unmerged_runs == 0 || states > MOST_UNMERGED;
        let mut next = match (merges, states > CHUNK) {
            (false, _) => Rows::unmerged(self.kept.len()),
            (true, false) => Rows::merged(),
            (true, true) => {
                let ranges = [&[Range::new(0, origins as i64 - 1)], &self.expected[..]].concat();
                Rows::merged_in(Table::expecting(states.min(2 * rows.len()), ranges))
            }
        };
        let mut filled = 0;
        for ((row, &list), &weight) in (0..).zip(lists).zip(&rows.weights) {
            for outcome in outcomes.list(list as usize) {
                (chunk.rows[filled], chunk.outcomes[filled]) = (row, outcome as u32);
                chunk.weights[filled] = (weight * outcomes.chances[outcome]).max(TINY);
                filled += 1;
                if filled == room {
                    self.finish(&chunk, rows, outcomes, &mut next, engine)?;
                    filled = 0;
                }
            }
        }
        if filled > 0 {
            chunk.rows.truncate(filled);
            chunk.outcomes.truncate(filled);
            chunk.weights.truncate(filled);
            self.finish(&chunk, rows, outcomes, &mut next, engine)?;
        }
        let in_vain = merges && states >= CHUNK / 2 && next.len() > states - states / 16;
        self.unmerged_runs = if in_vain { 8 } else { self.unmerged_runs.saturating_sub(1) };
        Ok(next.sealed())
    }

    /// Takes a chunk through the ops and adds it to `next`.
    fn finish(
        &self,
        chunk: &Chunk,
        rows: &Rows,
        outcomes: &Outcomes,
        next: &mut Rows,
        engine: &mut Engine,
    ) -> Result<()> {
        let mut places = std::mem::take(&mut engine.places);
        if places.len() < self.places {
            places.resize(self.places, Vec::new());
        }
        for &(place, arg) in &self.loads {
            rows.gather(arg, chunk.rows.iter().copied(), &mut places[place]);
        }
        for (&place, column) in self.drawn.iter().zip(&outcomes.columns) {
            places[place].clear();
            places[place].extend(chunk.outcomes.iter().map(|&outcome| column[outcome as usize]));
        }
        for op in &self.ops {
            op.run(&mut places, &chunk.weights, engine)?;
        }
        let kept: Vec<&[i64]> = self.kept.iter().map(|&place| &places[place][..]).collect();
        engine.meter.spend(next.add(&kept, &chunk.weights)?)?;
        engine.places = places;
        engine.fits(next.bytes())
    }
}

fn add_losses(rows: &Rows, lists: &[u32], outcomes: &Outcomes, losses: &mut Vec<LostMass>) {
    let mut origins = Vec::new();
    for span in rows.chunks() {
        rows.gather(Arg::Column(0), span.clone(), &mut origins);
        for (row, origin) in span.map(|row| row as usize).zip(origins.iter().map(|&origin| origin as usize)) {
            losses.resize(losses.len().max(origin + 1), LostMass::default());
            losses[origin].add(outcomes.lost(lists[row] as usize), rows.weights[row]);
        }
    }
}
