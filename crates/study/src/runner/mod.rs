//! Runs the scenario at the points that studies ask for, and never the same one twice.

mod backoff;
mod compiled;
mod engine;
mod fingerprint;
mod pilot;
mod policy;
mod portfolio;
mod precision;
mod sampling;
mod search;
mod signature;
mod workload;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use oddsmith_compile::Setup;
use oddsmith_optimize::FoldCache;
use oddsmith_results::{Engine, Metric, Policy};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::plan::{Plan, Setting};
use crate::seed::{Effort, Key};
use crate::statistics::Uncertain;
use crate::{EngineChoice, Options, Result, Watch};
use compiled::{Compiled, Prepared};
pub use compiled::{Form, compile, lower_noting};
pub use engine::{play, steps_per_trial, with_capacities};
use precision::Precision;
pub use precision::RAREST;
pub use search::{Identity, Search};
pub use signature::Signature;
pub use workload::{SETTINGS_LIMIT, Workload};

const USUAL_TRIALS: u64 = 1_000_000;

/// How many outcomes of numbers all the points of a scenario's studies may keep between them.
const OUTCOMES_KEPT: usize = 2_000_000;

pub struct Runner<'a> {
    pub plan: &'a Plan<'a>,
    pub workload: Workload<'a>,
    /// That of a run in full.
    pub effort: Effort,
    pub watch: Watch<'a>,
    /// What a run has unless the job is long. The exact engine's budget follows this, so a long job is no less exact.
    usual_trials: u64,
    /// `None` where the trials are not for the job to choose.
    budget_seconds: Option<f64>,
    engine: EngineChoice,
    pub seed: u64,
    pub precision: Option<Precision>,
    folds: FoldCache,
    has_bags: OnceLock<bool>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By their settings, and whether they are only for their answers.
    runs: FxHashMap<(Key, bool), Vec<Made>>,
    identities: FxHashMap<Key, Identity>,
    /// What was compiled to identify the latest settings, until their runs take it.
    prepared: FxHashMap<Key, Prepared>,
    /// For the key of each identity: settings that have it.
    settings: FxHashMap<Key, Vec<Setting>>,
    has_sampled: bool,
    is_uncompiled: bool,
}

struct Made {
    effort: Effort,
    tried_exact: bool,
    run: Arc<Measured>,
}

/// What a run is for, and so what it keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// Everything.
    Base,
    /// Its metrics, with their outcomes if the studies are small.
    Study,
    /// Only its answers, for a [`Search`]. Settings that differ only in what no trial reads, such as a budget, share it.
    Answers,
}

pub struct Measured {
    /// Tells its trials from those of any other run.
    pub id: u128,
    pub engine: Engine,
    /// One for each of the tree's questions.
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
    pub is_never: bool,
}

impl<'a> Runner<'a> {
    /// One that only counts the runs that it is asked for.
    pub fn for_dry_run(plan: &'a Plan<'a>, options: &Options, watch: Watch<'a>) -> Result<Self> {
        let (engine, trials) = options.engine_and_trials()?;
        let trials = trials.or(plan.scenario.trials());
        let usual_trials = trials.unwrap_or(USUAL_TRIALS);
        let precision = options.precision.filter(|_| options.draft.is_none());
        Ok(Self {
            plan,
            workload: Workload::default(),
            effort: Effort { trials: usual_trials, generation: 0 },
            watch,
            usual_trials,
            budget_seconds: (trials.is_none() && engine != EngineChoice::Exact).then_some(options.budget_seconds),
            engine,
            seed: options.seed,
            precision: precision.map(|share| Precision { share, trials: usual_trials }),
            folds: FoldCache::default(),
            has_bags: OnceLock::new(),
            state: Mutex::default(),
        })
    }

    /// The one that makes the runs that this one counted.
    pub fn into_real_run(mut self) -> Self {
        if let Some(seconds) = self.budget_seconds {
            self.effort.trials = pilot::affordable_trials(self.plan, &self.workload, self.usual_trials, seconds);
        }
        Self { workload: Workload::after(&self.workload, self.watch), ..self }
    }

    /// Whether the job is too long for the usual trials.
    pub fn is_shortened(&self) -> bool {
        self.effort.trials < self.usual_trials
    }

    /// The trials of a run, if it has made any with fewer than usual.
    pub fn fewer_trials(&self) -> Option<u64> {
        (self.is_shortened() && self.state().has_sampled).then_some(self.effort.trials)
    }

    /// Whether a run has had other dice than on other systems, since this one lets no new code run.
    pub fn is_uncompiled(&self) -> bool {
        self.state().is_uncompiled
    }

    pub fn is_screening(&self, effort: Effort) -> bool {
        effort.trials < self.effort.trials
    }

    /// The run is the same whether or not it, or any other, has been made before.
    pub fn measure(
        &self,
        setup: &Setup,
        purpose: Purpose,
        effort: Effort,
        search: Option<&Search>,
    ) -> Result<Arc<Measured>> {
        self.watch.go_on()?;
        let key = Key::of(self.plan.tree, setup, |_| true)?;
        let (counted, share) = ((key, purpose == Purpose::Answers), effort.trials as f64 / self.effort.trials as f64);
        if self.workload.is_dry_run() {
            self.workload.expect_run(counted, share, setup.settings_in_force())?;
            let (engine, answers) = (Engine::Simulate { trials: 0 }, vec![Answer::default(); self.plan.asks.len()]);
            return Ok(Arc::new(Measured { id: 0, engine, answers, metrics: Arc::default(), policy: None }));
        }
        let (key, first) = match search {
            Some(search) if purpose == Purpose::Answers => self.first_like(search, setup)?,
            _ => (key, None),
        };
        let setup = first.as_ref().unwrap_or(setup);
        let (try_exact, progress) =
            (search.is_none_or(|it| it.tries_exact(key)), self.workload.begin_run(counted, share));
        let job = |effort| engine::Job { runner: self, setup, key, purpose, effort, try_exact, progress: &progress };
        let (mut run, precision) = (self.run_once(job(effort))?, self.precision.filter(|_| !self.is_screening(effort)));
        while let Some(trials) = precision.and_then(|it| it.more_trials(run.engine, &run.metrics, &run.answers)) {
            run = self.run_once(job(Effort { trials, ..effort }))?;
        }
        search.filter(|_| try_exact).inspect(|search| search.note(run.is_exact()));
        progress.settle(self.is_screening(effort) && !run.is_exact());
        Ok(run)
    }

    /// The key of the run that `setup` shares, and the setup for that if it is another's. Settings with one Program in the
    /// usual form may differ in another form, and a run must be the same whichever of them makes it.
    fn first_like(&self, search: &Search, setup: &Setup) -> Result<(Key, Option<Setup<'a>>)> {
        let identity = self.identify(setup)?;
        let key = search.first_like(identity);
        let settings = self.state().settings.get(&key).filter(|_| key != identity.key).cloned();
        Ok((key, settings.map(|settings| self.plan.scenario.bind(&settings)).transpose()?))
    }

    fn run_once(&self, mut job: engine::Job) -> Result<Arc<Measured>> {
        let cache_key = (job.key, job.purpose == Purpose::Answers);
        if let Some(earlier) = self.state().runs.get(&cache_key) {
            job.try_exact &= !earlier.iter().any(|made| made.tried_exact && !made.run.is_exact());
            let serves = |made: &&Made| match made.tried_exact && made.run.is_exact() {
                true => job.try_exact,
                false => !job.try_exact && made.effort == job.effort,
            };
            if let Some(made) = earlier.iter().find(serves) {
                return Ok(made.run.clone());
            }
        }
        // Nobody waits for a run that another thread has begun: under rayon that can deadlock.
        let run = Arc::new(job.run()?);
        let made = Made { effort: job.effort, tried_exact: job.try_exact, run: run.clone() };
        let state = &mut *self.state();
        state.has_sampled |= !run.is_exact();
        state.runs.entry(cache_key).or_default().push(made);
        Ok(run)
    }

    pub fn identify(&self, setup: &Setup) -> Result<Identity> {
        let key = Key::of(self.plan.tree, setup, |_| true)?;
        if let Some(&known) = self.state().identities.get(&key) {
            return Ok(known);
        }
        let (identity, prepared) = compiled::identify(self.plan, setup)?;
        let state = &mut *self.state();
        state.identities.insert(key, identity);
        state.settings.entry(identity.key).or_insert_with(|| setup.settings_in_force().to_vec());
        state.prepared.insert(identity.key, prepared);
        Ok(identity)
    }

    fn take_prepared(&self, key: Key, probes: &[usize]) -> Option<Compiled> {
        self.state().prepared.remove(&key).filter(|(compiled_with, _)| compiled_with == probes).map(|(_, it)| it)
    }

    /// Frees the Programs of settings that shared the runs of others.
    pub fn drop_prepared(&self) {
        self.state().prepared.clear();
    }

    /// Does `work` for each item on all cores, in the waves between which `search` may give up on the exact engine.
    pub fn in_waves<'t, T: Sync, R: Send>(
        &self,
        search: &Search,
        items: &'t [T],
        work: impl Fn(&'t T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        if self.engine != EngineChoice::Auto {
            return in_parallel(items, work);
        }
        let mut done = Vec::with_capacity(items.len());
        while done.len() < items.len() {
            let size = search.next_wave(items.len() - done.len());
            done.extend(in_parallel(&items[done.len()..][..size], &work)?);
        }
        Ok(done)
    }

    fn room_for_outcomes(&self, purpose: Purpose) -> usize {
        if purpose == Purpose::Base { usize::MAX } else { OUTCOMES_KEPT / self.workload.shown_runs().max(1) }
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

/// Does `work` for each item, on all cores unless it `has_generator`, whose settings then get them.
pub fn each<'t, T: Sync, R: Send>(
    items: &'t [T],
    has_generator: bool,
    work: impl Fn(&'t T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    if has_generator { items.iter().map(work).collect() } else { in_parallel(items, work) }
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
