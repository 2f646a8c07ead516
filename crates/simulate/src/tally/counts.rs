//! What one task has recorded.

use std::hash::BuildHasher;

use oddsmith_program::{Format, MetricId, Program, to_real};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::bins::{Bins, mix_bits};
use super::moments::Moments;

/// The most distinct values that are kept of a metric, and of each key of a series.
const MOST_VALUES: usize = 1 << 14;
const MOST_VALUES_IN_SERIES: usize = 1 << 11;
/// Only so many metrics and keys keep a window between tasks, since each can take far more room than its values.
pub(super) const MOST_WINDOWS: usize = 256;
/// The size of a cache of values that have no window. It stays in the first-level cache.
const RECENT: usize = 1 << 9;
/// Several times the members of a real scenario, so that few collide.
const GUESSES: usize = 1 << 10;

/// A thread keeps its tally from task to task, emptied, since a short task would spend its time on making one.
pub struct Tally {
    pub(super) metrics: Vec<Metric>,
    pub(super) members: Vec<Member>,
    /// By a quick hash of a metric and its keys: the position that its member most likely has.
    guesses: Box<[u32; GUESSES]>,
}

pub(super) struct Metric {
    /// How to start counting it.
    pub(super) empty: Bins,
    /// The position of the member for each set of keys.
    series: FxHashMap<Box<[i64]>, usize>,
}

pub(super) struct Member {
    pub(super) metric: MetricId,
    pub(super) keys: Box<[i64]>,
    pub(super) counts: Counts,
    /// Its position among the run's totals, once it has been added to them.
    pub(super) total: Option<usize>,
}

impl Tally {
    pub fn new(program: &Program) -> Self {
        let metrics = program.metrics.iter().map(|metric| {
            let limit = if metric.keys.is_empty() { MOST_VALUES } else { MOST_VALUES_IN_SERIES };
            Metric { empty: Bins::new(metric.format == Format::Real, limit), series: FxHashMap::default() }
        });
        Self {
            metrics: metrics.collect(),
            members: Vec::with_capacity(program.metrics.len()),
            guesses: Box::new([0; GUESSES]),
        }
    }

    pub fn counts(&mut self, metric: MetricId, keys: &[i64]) -> &mut Counts {
        let at = self.position(metric, keys);
        &mut self.members[at].counts
    }

    /// Counts one value.
    #[inline]
    pub fn record(&mut self, metric: MetricId, keys: &[i64], word: i64) {
        let hash = keys.iter().fold(metric, |hash, &key| hash.wrapping_mul(619).wrapping_add(key as usize)) % GUESSES;
        match self.members.get_mut(self.guesses[hash] as usize) {
            Some(member) if member.metric == metric && member.keys.iter().zip(keys).all(|(a, b)| a == b) => {
                member.counts.add(word)
            }
            _ => {
                let at = self.position(metric, keys);
                self.guesses[hash] = at as u32;
                self.members[at].counts.add(word);
            }
        }
    }

    fn position(&mut self, metric: MetricId, keys: &[i64]) -> usize {
        let Metric { empty, series } = &mut self.metrics[metric];
        series.get(keys).copied().unwrap_or_else(|| {
            series.insert(keys.into(), self.members.len());
            self.members.push(Member { metric, keys: keys.into(), counts: Counts::new(empty.clone()), total: None });
            self.members.len() - 1
        })
    }

    /// Lets go of what a series with many keys has taken up. The tally must be empty.
    pub(super) fn shed(&mut self) {
        if self.members.len() <= MOST_WINDOWS {
            return;
        }
        self.metrics.iter_mut().for_each(|metric| metric.series = FxHashMap::default());
        for member in std::mem::take(&mut self.members).into_iter().filter(|member| member.counts.bins.dropped_bits > 0)
        {
            self.counts(member.metric, &member.keys).bins = member.counts.bins;
        }
    }

    /// Forgets the trials of a task that starts again.
    pub fn clear(&mut self) {
        self.members.iter_mut().for_each(|member| member.counts.clear());
    }
}

/// One metric under one set of keys.
pub struct Counts {
    /// Whole values that lie close together are counted here, from the value `start` on.
    window: Vec<u64>,
    start: i64,
    /// All other values, and their moments.
    bins: Bins,
    moments: Moments,
}

impl Counts {
    pub(super) fn new(bins: Bins) -> Self {
        Self { window: Vec::new(), start: 0, bins, moments: Moments::default() }
    }

    /// The counters of the values from `least` to `most`, unless that would take too many.
    pub fn window(&mut self, least: i64, most: i64) -> Option<&mut [u64]> {
        if self.window.is_empty() {
            self.start = least;
        }
        let (start, last) = (self.start.min(least), most.max(self.start + (self.window.len().max(1) - 1) as i64));
        if self.bins.real || last.abs_diff(start) >= self.bins.limit as u64 {
            return None;
        }
        if start < self.start {
            self.window.splice(0..0, std::iter::repeat_n(0, (self.start - start) as usize));
            self.start = start;
        }
        self.window.resize((last - start) as usize + 1, 0);
        Some(&mut self.window[(least - start) as usize..=(most - start) as usize])
    }

    #[inline]
    pub fn add(&mut self, word: i64) {
        match word.checked_sub(self.start).and_then(|at| self.window.get_mut(usize::try_from(at).ok()?)) {
            Some(times) => *times += 1,
            None => self.add_outside(word),
        }
    }

    fn add_outside(&mut self, word: i64) {
        match self.window(word, word) {
            Some(window) => window[0] += 1,
            None => self.add_all(&[word]),
        }
    }

    /// Counts values that have no window.
    pub fn add_all(&mut self, words: &[i64]) {
        let real = self.bins.real;
        self.moments.merge(Moments::of(words.iter().map(|&word| (if real { to_real(word) } else { word as f64 }, 1))));
        if self.bins.dropped_bits > 0 || words.len() < RECENT {
            return words.iter().for_each(|&word| self.bins.add(word, 1));
        }
        // Values that come from dice repeat, and each needs to be tidied only once.
        let mut recent = [(0, 0); RECENT];
        for &word in words {
            let entry = &mut recent[FxBuildHasher.hash_one(mix_bits(word)) as usize % RECENT];
            if entry.0 != word && entry.1 > 0 {
                self.bins.add(entry.0, std::mem::take(&mut entry.1));
            }
            *entry = (word, entry.1 + 1);
        }
        recent.into_iter().filter(|&(_, times)| times > 0).for_each(|(word, times)| self.bins.add(word, times));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.window.is_empty() && self.moments.count == 0
    }

    /// Which values get the window must not depend on the tasks that a thread did before.
    fn clear(&mut self) {
        self.window.clear();
        if std::mem::take(&mut self.moments).count > 0 {
            self.bins = self.bins.emptied();
        }
    }

    /// The values in the window that came at all, and how often.
    fn counted(&self) -> impl Iterator<Item = (i64, u64)> + Clone {
        let counted = self.window.iter().enumerate().filter(|&(_, &times)| times > 0);
        counted.map(|(at, &times)| (self.start + at as i64, times))
    }

    /// Moves these counts to `total`, and gives their moments.
    pub(super) fn pour(&mut self, total: &mut Counts, into_window: bool) -> Moments {
        let mut moments = self.moments;
        moments.merge(Moments::of(self.counted().map(|(value, times)| (value as f64, times))));
        if self.moments.count > 0 {
            total.bins.merge(&self.bins);
            // What is already binned starts out so next time, which saves time and changes nothing.
            self.bins.dropped_bits = total.bins.dropped_bits;
        }
        if let Some(last) = self.window.len().checked_sub(1) {
            match into_window.then(|| total.window(self.start, self.start + last as i64)).flatten() {
                Some(sums) => sums.iter_mut().zip(&self.window).for_each(|(sum, times)| *sum += times),
                None => self.counted().for_each(|(value, times)| total.bins.add(value, times)),
            }
        }
        self.clear();
        moments
    }

    /// All the values, those of the window too.
    pub(super) fn binned(&self) -> Bins {
        let mut bins = self.bins.clone();
        self.counted().for_each(|(value, times)| bins.add(value, times));
        bins
    }
}
