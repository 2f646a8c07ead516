//! Counts the runs: ahead of time, in a rehearsal that runs nothing, and then as they are done.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashSet;

use crate::seed::Key;
use crate::{Error, Progress, RUN_LIMIT, Result, Watch};

/// The most settings that one study's generators may look at, those that an `if` turns away included.
const SETTINGS_LIMIT: usize = 10 * RUN_LIMIT;

/// The parts of one run, in which progress is counted.
const PARTS: u64 = 1 << 20;

#[derive(Default)]
pub struct Tally<'a> {
    /// `None` in a rehearsal.
    planned: Option<Planned<'a>>,
    counts: Mutex<Counts>,
    parts_done: AtomicU64,
}

struct Planned<'a> {
    runs: usize,
    shown_runs: usize,
    watch: Watch<'a>,
}

#[derive(Default)]
struct Counts {
    /// Each with whether it is run only for its answers.
    seen: FxHashSet<(Key, bool)>,
    shown_runs: usize,
    runs_before_study: usize,
    settings_in_study: usize,
}

/// One run's share of the progress. What is left of it counts as done when it is dropped.
pub struct Credit<'a> {
    tally: &'a Tally<'a>,
    left: AtomicU64,
}

impl<'a> Tally<'a> {
    /// The tally for doing what `rehearsal` counted.
    pub fn after(rehearsal: &Tally, watch: Watch<'a>) -> Self {
        let counts = rehearsal.counts();
        let planned = Planned { runs: counts.seen.len(), shown_runs: counts.shown_runs, watch };
        let tally = Self { planned: Some(planned), ..Self::default() };
        tally.advance(0);
        tally
    }

    pub fn is_rehearsal(&self) -> bool {
        self.planned.is_none()
    }

    /// Those whose metrics are kept.
    pub fn shown_runs(&self) -> usize {
        self.planned.as_ref().map_or(0, |planned| planned.shown_runs)
    }

    pub fn begin_study(&self) {
        let counts = &mut *self.counts();
        (counts.runs_before_study, counts.settings_in_study) = (counts.seen.len(), 0);
    }

    /// Notes that a generator is about to look at so many more settings.
    pub fn expect_settings(&self, count: usize) -> Result<()> {
        let counts = &mut *self.counts();
        counts.settings_in_study += count;
        if self.is_rehearsal() && counts.settings_in_study > SETTINGS_LIMIT {
            return Err(Error::too_many_runs("over a million"));
        }
        Ok(())
    }

    pub fn visit(&self, key: Key, is_hidden: bool) -> Result<Credit<'_>> {
        let counts = &mut *self.counts();
        let is_new = counts.seen.insert((key, is_hidden));
        counts.shown_runs += usize::from(is_new && !is_hidden);
        if self.is_rehearsal() && counts.seen.len() - counts.runs_before_study > RUN_LIMIT {
            return Err(Error::too_many_runs("too many"));
        }
        Ok(Credit { tally: self, left: AtomicU64::new(if is_new { PARTS } else { 0 }) })
    }

    fn advance(&self, parts: u64) {
        let Some(Planned { runs, watch: Watch { progress: Some(tell), .. }, .. }) = self.planned else { return };
        let done = (self.parts_done.fetch_add(parts, Relaxed) + parts) as f64 / (runs.max(1) as f64 * PARTS as f64);
        tell(Progress { runs: runs as u64, done: done.min(1.0) });
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Credit<'_> {
    /// Counts this share of the run as done.
    pub fn spend(&self, share: f64) {
        let parts = (share * PARTS as f64).ceil() as u64;
        let left = self.left.update(Relaxed, Relaxed, |left| left.saturating_sub(parts));
        if left > 0 {
            self.tally.advance(parts.min(left));
        }
    }
}

impl Drop for Credit<'_> {
    fn drop(&mut self) {
        self.spend(1.0);
    }
}
