//! Counts the runs: ahead of time, in a dry run that runs nothing, and then as they are done.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use crate::plan::Setting;
use crate::seed::Key;
use crate::{Error, Progress, RUN_LIMIT, Result, Watch};

/// The most settings that one study's generators may look at, those that an `if` turns away included.
pub const SETTINGS_LIMIT: usize = 10 * RUN_LIMIT;

/// The parts of one run in full, in which progress is counted.
const PARTS: f64 = (1 << 20) as f64;

const SAMPLES: usize = 4;

/// A race may take more than was planned, so the job is not done until it ends.
const NEARLY_DONE: f64 = 0.99;

#[derive(Default)]
pub struct Workload<'a> {
    /// `None` in a dry run.
    planned: Option<Planned<'a>>,
    counts: Mutex<Counts>,
    parts_done: AtomicU64,
}

struct Planned<'a> {
    runs: usize,
    shown_runs: usize,
    parts: u64,
    watch: Watch<'a>,
}

#[derive(Default)]
struct Counts {
    /// The parts of each run that is still to begin, by its settings and whether it is only for its answers.
    runs: FxHashMap<(Key, bool), u64>,
    parts: u64,
    shown_runs: usize,
    /// The runs of large searches, whose settings are not known ahead, and the parts of each.
    unnamed: usize,
    parts_of_unnamed: u64,
    /// The settings with the lowest keys, which are as good as random and the same on any number of threads.
    samples: BTreeMap<Key, Vec<Setting>>,
    runs_before_study: usize,
    settings_in_study: usize,
}

/// One run's share of the progress.
pub struct ProgressShare<'a> {
    workload: &'a Workload<'a>,
    planned: u64,
    /// What its trials come to, if it makes them.
    most: u64,
    spent: AtomicU64,
}

impl<'a> Workload<'a> {
    /// The workload for doing what `dry_run` counted.
    pub fn after(dry_run: &Workload, watch: Watch<'a>) -> Self {
        let counts = std::mem::take(&mut *dry_run.counts());
        let planned = Planned { runs: counts.all_runs(), shown_runs: counts.shown_runs, parts: counts.parts, watch };
        let workload = Self { planned: Some(planned), counts: counts.into(), ..Self::default() };
        workload.advance(0);
        workload
    }

    pub fn is_dry_run(&self) -> bool {
        self.planned.is_none()
    }

    /// Those whose metrics are kept.
    pub fn shown_runs(&self) -> usize {
        self.planned.as_ref().map_or(0, |planned| planned.shown_runs)
    }

    /// How many runs in full the trials of a dry run come to.
    pub fn runs_in_full(&self) -> f64 {
        self.counts().parts as f64 / PARTS
    }

    /// The settings of a few of a dry run's runs.
    pub fn samples(&self) -> Vec<Vec<Setting>> {
        self.counts().samples.values().cloned().collect()
    }

    pub fn begin_study(&self) {
        let counts = &mut *self.counts();
        (counts.runs_before_study, counts.settings_in_study) = (counts.all_runs(), 0);
    }

    /// Notes that a generator is about to look at so many more settings.
    pub fn expect_settings(&self, count: usize) -> Result<()> {
        let counts = &mut *self.counts();
        counts.settings_in_study += count;
        if self.is_dry_run() && counts.settings_in_study > SETTINGS_LIMIT {
            return Err(Error::too_many_runs("over a million"));
        }
        Ok(())
    }

    /// In a dry run: notes a run that will take about this `share` of the trials of one in full.
    pub fn expect_run(&self, (key, is_hidden): (Key, bool), share: f64, settings: &[Setting]) -> Result<()> {
        let counts = &mut *self.counts();
        counts.shown_runs += usize::from(!is_hidden && !counts.runs.contains_key(&(key, is_hidden)));
        let planned = counts.runs.entry((key, is_hidden)).or_default();
        let more = parts(share).saturating_sub(*planned);
        (*planned, counts.parts) = (*planned + more, counts.parts + more);
        if counts.samples.len() < SAMPLES || counts.samples.last_key_value().is_some_and(|(last, _)| key < *last) {
            counts.samples.insert(key, settings.to_vec());
        }
        if counts.samples.len() > SAMPLES {
            counts.samples.pop_last();
        }
        counts.within_limit()
    }

    /// In a dry run: notes a large search of about so many runs, each with this `share` of the trials.
    pub fn expect_search(&self, runs: usize, share: f64) -> Result<()> {
        let counts = &mut *self.counts();
        (counts.unnamed, counts.parts_of_unnamed) = (counts.unnamed + runs, parts(share));
        counts.parts += runs as u64 * parts(share);
        counts.within_limit()
    }

    /// For a run with this `share` of the trials of one in full.
    pub fn begin_run(&self, run: (Key, bool), share: f64) -> ProgressShare<'_> {
        let counts = &mut *self.counts();
        let planned = counts.runs.remove(&run).unwrap_or_else(|| {
            let is_left = counts.unnamed > 0;
            counts.unnamed -= usize::from(is_left);
            if is_left { counts.parts_of_unnamed } else { 0 }
        });
        ProgressShare { workload: self, planned, most: parts(share), spent: AtomicU64::new(0) }
    }

    pub fn finish(&self) {
        self.tell(1.0);
    }

    fn advance(&self, parts: u64) {
        let done = self.parts_done.fetch_add(parts, Relaxed) + parts;
        let planned = self.planned.as_ref().map_or(0, |planned| planned.parts);
        self.tell((done as f64 / planned.max(1) as f64).min(NEARLY_DONE));
    }

    fn tell(&self, done: f64) {
        if let Some(Planned { runs, watch: Watch { progress: Some(tell), .. }, .. }) = self.planned {
            tell(Progress { runs: runs as u64, done });
        }
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Counts {
    fn all_runs(&self) -> usize {
        self.runs.len() + self.unnamed
    }

    fn within_limit(&self) -> Result<()> {
        if self.all_runs() - self.runs_before_study > RUN_LIMIT {
            Err(Error::too_many_runs("too many"))
        } else {
            Ok(())
        }
    }
}

fn parts(share: f64) -> u64 {
    (share * PARTS).ceil() as u64
}

impl ProgressShare<'_> {
    /// Counts this share of a run in full as done.
    pub fn spend(&self, share: f64) {
        self.raise(|spent| self.most.min(spent + parts(share)));
    }

    /// Counts what was planned for the run as done. If it is to be `raced` on, half waits for the later rounds.
    pub fn settle(self, raced: bool) {
        self.raise(|spent| spent.max(if raced { self.planned / 2 } else { self.planned }));
    }

    fn raise(&self, to: impl Fn(u64) -> u64) {
        let before = self.spent.update(Relaxed, Relaxed, &to);
        if to(before) > before {
            self.workload.advance(to(before) - before);
        }
    }
}
