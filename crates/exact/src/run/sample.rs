//! A quick no. Once a solve has taken a while, some trials are sampled through its plan, to see how often two of them
//! are in the same state. If next to none are, there are far more states than trials.
//!
//! This is the species problem of ecology. Where `f1` states are seen once and `f2` twice, at least `f1² / 2(f2 + 1)`
//! are likely to be unseen, however uneven their chances (Chao's estimator, 1984). The verdict only ever refuses, so
//! no figure rests on it, and its dice are fixed, so it is the same on every machine.

use oddsmith_program::{Site, Slot};

use super::{Chance, Plan, Stage};
use crate::states::{Arg, Engine, MOST_STATES, Outcomes, Rows, Table, slices};
use crate::stop::{Result, Stop};

/// The work that a solve may take before it is sampled, which is a little more than a first sample costs.
pub const SAMPLED_AFTER: u64 = 80_000_000;

/// The trials of the first sample. A larger one is taken only if it finds next to no repeats.
const FIRST_TRIALS: usize = 128;
/// The most work for the first sample, or so many times that of planning a large graph, and for any sample. A solve
/// that would succeed so loses little, and a refusal comes within seconds.
const FIRST_WORK: u64 = 60_000_000;
const TIMES_PLANNING: u64 = 12;
const MOST_WORK: u64 = 3_000_000_000;

/// A sample of `n` trials can show that there are `n²` states over this. With a third as many, it would only seem to
/// about once in 100,000 times.
const SURE: u64 = 13;

/// A state of a loop takes many times the work of one way through its round: about once for each so many draws, and
/// within these bounds.
const DRAWS_A_WAY: u64 = 4;
const WAYS: [u64; 2] = [4, 64];

pub struct Sampler {
    seed: u64,
    /// The most states that this sample can show there to be.
    shows: u64,
    /// The work that the solve has left.
    work: u64,
    found: Found,
}

enum Found {
    Nothing,
    /// As many states as the sample can show, at a place that has room for so many.
    Many(u64),
    TooMany,
}

/// `planned` gives the plan that is being solved, afresh and without its records.
pub fn give_up_if_hopeless(solve: &mut Engine, planned: impl FnOnce(&mut Engine) -> Result<Plan>) -> Result<()> {
    let mut engine = solve.aside();
    let mut plan = planned(&mut engine)?;
    solve.meter.spend(engine.meter.spent())?;
    let (mut trials, mut work) = (FIRST_TRIALS, FIRST_WORK.max(engine.meter.spent() * TIMES_PLANNING));
    loop {
        let shows = (trials as u64).pow(2) / SURE;
        let mut sampler = Sampler { seed: 0, shows, work: solve.meter.most_left(), found: Found::Nothing };
        // Half of what is allowed is left for the solve.
        engine.meter = solve.meter.aside(work.min(MOST_WORK).min(solve.meter.left() / 2));
        let verdict = sampler.run(&mut plan, trials, Vec::new(), true, &mut engine);
        solve.meter.spend(engine.meter.spent())?;
        match sampler.found {
            Found::Nothing => return Ok(()),
            Found::Many(limit) => {
                let more = (16 * trials).min((limit * SURE).isqrt() as usize + 1);
                (trials, work) = (more, work.saturating_mul(2 * more.div_ceil(trials) as u64));
            }
            Found::TooMany => return verdict.map(drop),
        }
    }
}

impl Sampler {
    /// The outputs of one trial from each of `count` rows of `inputs`. Only the outermost plan holds all its states
    /// `at_once`.
    pub fn run(
        &mut self,
        plan: &mut Plan,
        count: usize,
        inputs: Vec<Vec<i64>>,
        at_once: bool,
        engine: &mut Engine,
    ) -> Result<Vec<Vec<i64>>> {
        let mut rows = Rows::plain(vec![0; count], inputs, vec![1.0; count]);
        for stage in &mut plan.stages {
            if at_once {
                let (columns, weights) = rows.into_columns();
                self.count(&columns, &stage.names[..columns.len()], None, engine)?;
                rows = Rows::plain(vec![0; count], columns[1..].to_vec(), weights);
            }
            let mut chance = stage.chance.take();
            let next = self.stage(stage, chance.as_mut(), &mut rows, engine);
            stage.chance = chance;
            rows = next?;
        }
        Ok(rows.into_columns().0.split_off(1))
    }

    fn stage(
        &mut self,
        stage: &Stage,
        chance: Option<&mut (Box<Chance>, Vec<Arg>)>,
        rows: &mut Rows,
        engine: &mut Engine,
    ) -> Result<Rows> {
        let Some((chance, args)) = chance else { return stage.follow(rows, &Outcomes::default(), &[], engine) };
        let all = 0..rows.len() as u32;
        let column = |&arg| {
            let mut values = Vec::new();
            rows.gather(arg, all.clone(), &mut values);
            values
        };
        let columns = match &mut **chance {
            Chance::Kernel(plan, _) => {
                self.run(plan, all.len(), args[1..].iter().map(column).collect(), false, engine)?
            }
            Chance::Loop(parts) => parts.0.sample(&Vec::from_iter(args.iter().map(column)), self, engine)?,
            Chance::Draw(..) | Chance::Pairs(..) => {
                let (lists, outcomes) = chance.draw(rows, args, stage, engine)?;
                let picked = lists.iter().map(|&list| self.pick(outcomes, list)).collect::<Option<Vec<u32>>>();
                engine
                    .meter
                    .spend(lists.iter().map(|&list| 5 + outcomes.list(list as usize).len() as u64 / 2).sum())?;
                return stage.follow(rows, outcomes, &picked.ok_or_else(Stop::too_large)?, engine);
            }
        };
        let mut outcomes = Outcomes::default();
        outcomes.columns = columns;
        stage.follow(rows, &outcomes, &Vec::from_iter(all), engine)
    }

    fn pick(&mut self, outcomes: &Outcomes, list: u32) -> Option<u32> {
        // Knuth's linear congruential generator, of which only the high bits are read.
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let (mut left, list) = ((self.seed >> 11) as f64 / (1u64 << 53) as f64, outcomes.list(list as usize));
        let is_reached = |&outcome: &usize| {
            left -= outcomes.chances[outcome];
            left < 0.0
        };
        list.clone().find(is_reached).or(list.last()).map(|outcome| outcome as u32)
    }

    /// Stops if the sampled `states` stand for as many as the sample can show. If they are those of a loop, each
    /// would take a run of its `round`.
    pub fn count(
        &mut self,
        states: &[Vec<i64>],
        names: &[Option<Slot>],
        round: Option<(&Plan, &Site)>,
        engine: &mut Engine,
    ) -> Result<()> {
        let work = round.map_or(1, |(Plan { stages, .. }, _)| {
            let ways = (stages.len() as u64 / DRAWS_A_WAY).clamp(WAYS[0], WAYS[1]);
            stages.iter().map(|stage| ways * stage.work(1)).sum()
        });
        let (trials, limit) = (states.first().map_or(0, Vec::len), (MOST_STATES as u64).min(self.work / work));
        if (trials as u64).pow(2) / 2 <= self.shows {
            return Ok(());
        }
        let (mut table, mut ids) = (Table::default(), Vec::new());
        table.intern(&slices(states), trials, &mut ids);
        engine.meter.spend(2 * table.work(trials))?;
        let mut times = vec![0u32; table.len()];
        ids.iter().for_each(|&id| times[id as usize] += 1);
        let [once, twice] = [1, 2].map(|seen| times.iter().filter(|&&times| times == seen).count() as u64);
        if once * once / (2 * (twice + 1)) <= self.shows.min(limit) {
            return Ok(());
        }
        self.found = if limit <= self.shows { Found::TooMany } else { Found::Many(limit) };
        Err(Stop::too_large().blaming(usize::MAX, table.widest(names), round.map(|(_, site)| site)))
    }
}
