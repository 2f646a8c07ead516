//! Runs the scenario at the points that studies ask for, and never the same one twice.

mod compiled;
mod engine;
mod fingerprint;
mod patience;
mod survey;
mod tally;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use oddsmith_compile::Templates;
use oddsmith_optimize::FoldCache;
use oddsmith_results::{Engine, Metric, Policy};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::plan::{Bound, Plan};
use crate::statistics::Uncertain;
use crate::{EngineChoice, Options, Result, Watch};
use compiled::Compiled;
pub use compiled::compile;
pub use engine::{play, steps_per_trial, with_room};
use patience::Patience;
pub use tally::Tally;

/// How many outcomes of numbers all the points of a scenario's studies may keep between them.
const OUTCOMES_KEPT: usize = 2_000_000;

pub struct Lab<'a> {
    pub plan: &'a Plan<'a>,
    pub tally: Tally<'a>,
    /// That of a run in full.
    pub effort: Effort,
    pub watch: Watch<'a>,
    engine: EngineChoice,
    seed: u64,
    folds: FoldCache,
    /// `None` where they would not pay.
    templates: Option<Templates>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By the key of the settings or, for [`Purpose::Answers`], by the fingerprint of their Program.
    runs: FxHashMap<u128, Vec<(Effort, Arc<Measured>)>>,
    fingerprints: FxHashMap<u128, u128>,
    patience: Patience,
}

/// Runs at different efforts share no trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Effort {
    pub trials: u64,
    /// How many times over the trials are fresh ones.
    pub generation: u32,
}

/// What a run is for, and so what it keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// Everything.
    Base,
    /// Its metrics, with their outcomes if the studies are small.
    Study,
    /// Only its answers. Settings that differ in nothing that a trial reads, such as a budget, share one run.
    Answers,
}

pub struct Measured {
    /// Tells its trials from those of any other run.
    pub id: u128,
    pub engine: Engine,
    /// One for each of the plan's questions.
    pub answers: Vec<Answer>,
    pub metrics: Arc<[Metric]>,
    pub policy: Option<Policy>,
}

#[derive(Clone, Default)]
pub struct Answer {
    /// `None` if no trial recorded it.
    pub number: Option<Uncertain>,
    pub recorded: f64,
    pub is_share: bool,
}

impl<'a> Lab<'a> {
    pub fn new(plan: &'a Plan<'a>, options: &Options, tally: Tally<'a>, watch: Watch<'a>) -> Result<Self> {
        let (engine, trials) = options.engine_and_trials()?;
        let (effort, seed) = (Effort { trials, generation: 0 }, options.seed);
        let templates = tally.templates(plan);
        Ok(Self {
            plan,
            tally,
            effort,
            watch,
            engine,
            seed,
            folds: FoldCache::default(),
            templates,
            state: Mutex::default(),
        })
    }

    pub fn is_scouting(&self, effort: Effort) -> bool {
        effort.trials < self.effort.trials
    }

    pub fn measure(&self, bound: &Bound, purpose: Purpose, effort: Effort) -> Result<Arc<Measured>> {
        self.watch.go_on()?;
        let key = self.plan.key(bound);
        let credit = self.tally.visit(key, purpose == Purpose::Answers)?;
        if self.tally.is_rehearsal() {
            self.tally.survey(key, bound);
            let (engine, answers) =
                (Engine::Simulate { trials: 0 }, vec![Answer::default(); self.plan.questions.len()]);
            return Ok(Arc::new(Measured { id: key, engine, answers, metrics: Arc::default(), policy: None }));
        }
        let (identity, compiled) =
            if purpose == Purpose::Answers { self.fingerprint(key, bound)? } else { (key, None) };
        let try_exact = {
            let state = self.state();
            let earlier = state.runs.get(&identity).map_or(&[][..], Vec::as_slice);
            if let Some((_, run)) = earlier.iter().find(|(made, run)| *made == effort || run.is_exact()) {
                return Ok(run.clone());
            }
            earlier.is_empty() && (purpose == Purpose::Base || state.patience.is_trying())
        };
        let job = engine::Job { lab: self, bound, identity, purpose, effort, try_exact, credit: &credit };
        let run = Arc::new(job.run(compiled.or_else(|| self.templated(bound, purpose)))?);
        // Nobody waits for a run that another thread has begun: under rayon that can deadlock.
        let state = &mut *self.state();
        let runs = state.runs.entry(identity).or_default();
        if runs.is_empty() && try_exact {
            state.patience.note(run.is_exact());
        }
        runs.push((effort, run.clone()));
        Ok(run)
    }

    fn templated(&self, bound: &Bound, purpose: Purpose) -> Option<Compiled> {
        // A base run rolls the same dice whatever studies come with it.
        let templates = self.templates.as_ref().filter(|_| purpose != Purpose::Base)?;
        compiled::from_template(self.plan, bound, templates, purpose)
    }

    /// With the Program, if it had to be compiled for this.
    fn fingerprint(&self, key: u128, bound: &Bound) -> Result<(u128, Option<Compiled>)> {
        if let Some(&known) = self.state().fingerprints.get(&key) {
            return Ok((known, None));
        }
        let compiled = self
            .templated(bound, Purpose::Answers)
            .map_or_else(|| compile(self.plan, bound, &Default::default()), Ok)?;
        let fingerprint = compiled.fingerprint();
        self.state().fingerprints.insert(key, fingerprint);
        Ok((fingerprint, Some(compiled)))
    }

    /// Does `work` for each item, on all cores unless it `has_generator`, whose settings then get them.
    ///
    /// Whether to try the exact engine changes only between waves of items, so threads cannot sway it.
    pub fn each<'t, T: Sync, R: Send>(
        &self,
        items: &'t [T],
        has_generator: bool,
        work: impl Fn(&'t T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        if has_generator {
            return items.iter().map(work).collect();
        }
        if self.engine != EngineChoice::Auto || self.tally.is_rehearsal() {
            return in_parallel(items, work);
        }
        let mut done = Vec::with_capacity(items.len());
        while done.len() < items.len() {
            let size = self.state().patience.next_wave(items.len() - done.len());
            done.extend(in_parallel(&items[done.len()..][..size], &work)?);
        }
        Ok(done)
    }

    fn room_for_outcomes(&self, purpose: Purpose) -> usize {
        if purpose == Purpose::Base { usize::MAX } else { OUTCOMES_KEPT / self.tally.shown_runs().max(1) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Measured {
    fn is_exact(&self) -> bool {
        matches!(self.engine, Engine::Exact { .. })
    }
}

/// The error is that of the first item to fail in the list, whichever failed first in time.
pub fn in_parallel<'t, T: Sync, R: Send>(items: &'t [T], work: impl Fn(&'t T) -> Result<R> + Sync) -> Result<Vec<R>> {
    let first_failed = AtomicUsize::new(usize::MAX);
    let attempt = |(at, item)| {
        let result = (at < first_failed.load(Ordering::Relaxed)).then(|| work(item))?;
        Some(result.inspect_err(|_| _ = first_failed.fetch_min(at, Ordering::Relaxed)))
    };
    let results: Vec<_> = items.par_iter().enumerate().map(attempt).collect();
    results.into_iter().flatten().collect()
}
