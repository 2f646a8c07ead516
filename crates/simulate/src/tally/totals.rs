//! Adds up the tallies of a run's tasks. The result does not depend on the order in which they finish.

use std::collections::BTreeMap;

use oddsmith_program::{Distribution, Format, GroupSums, Metric, Outcome, Program, tidy, to_real};

use super::bins::{Bins, ordered};
use super::counts::{Counts, MOST_WINDOWS, Member, Tally};
use super::moments::Moments;

pub struct Totals<'a> {
    program: &'a Program,
    groups: usize,
    tasks_in_group: usize,
    /// For each metric and set of keys, its position in `totals`.
    positions: Vec<BTreeMap<Box<[i64]>, usize>>,
    totals: Vec<Total>,
    /// Reals must be added in a fixed order, so a task's moments wait here for those of earlier tasks.
    waiting: BTreeMap<usize, Vec<(usize, Moments)>>,
    next_task: usize,
}

struct Total {
    counts: Counts,
    groups: Vec<Moments>,
}

impl<'a> Totals<'a> {
    pub fn new(program: &'a Program, groups: usize, tasks_in_group: usize) -> Self {
        let positions = vec![BTreeMap::new(); program.metrics.len()];
        Self { program, groups, tasks_in_group, positions, totals: Vec::new(), waiting: BTreeMap::new(), next_task: 0 }
    }

    /// Leaves `tally` empty.
    pub fn add(&mut self, task: usize, tally: &mut Tally) {
        let (is_next, mut early) = (task == self.next_task, Vec::new());
        for Member { metric, keys, counts, total } in
            tally.members.iter_mut().filter(|member| !member.counts.is_empty())
        {
            let position = *total.get_or_insert_with(|| {
                *self.positions[*metric].entry(keys.clone()).or_insert_with(|| {
                    let counts = Counts::new(tally.metrics[*metric].empty.clone());
                    let groups = if has_groups(&self.program.metrics[*metric]) { self.groups } else { 1 };
                    self.totals.push(Total { counts, groups: vec![Moments::default(); groups] });
                    self.totals.len() - 1
                })
            });
            let moments = counts.pour(&mut self.totals[position].counts, position < MOST_WINDOWS);
            if is_next { self.merge(position, moments) } else { early.push((position, moments)) }
        }
        tally.shed();
        if is_next {
            self.next_task += 1
        } else {
            _ = self.waiting.insert(task, early)
        }
        while let Some(early) = self.waiting.remove(&self.next_task) {
            early.into_iter().for_each(|(position, moments)| self.merge(position, moments));
            self.next_task += 1;
        }
    }

    /// Adds the moments of the next task.
    fn merge(&mut self, position: usize, moments: Moments) {
        match &mut self.totals[position].groups[..] {
            [all] => all.merge(moments),
            groups => groups[self.next_task / self.tasks_in_group].merge(moments),
        }
    }

    pub fn distributions(&self, trials: u64) -> Vec<Distribution> {
        let mut distributions = Vec::with_capacity(self.totals.len());
        for (metric, positions) in self.positions.iter().enumerate() {
            distributions.extend(positions.iter().map(|(keys, &position)| {
                let found = self.totals[position].distribution(&self.program.metrics[metric], trials);
                Distribution { metric, keys: keys.to_vec(), ..found }
            }));
        }
        distributions
    }
}

/// Groups serve a study's figures, which read a series through a probe, and events. They would be most of the memory of
/// a grid with a million cells.
fn has_groups(metric: &Metric) -> bool {
    metric.keys.len() == usize::from(metric.can_be_never) || metric.is_of_events()
}

impl Total {
    fn distribution(&self, metric: &Metric, trials: u64) -> Distribution {
        let ref bins @ Bins { real, dropped_bits, ends: (least, most), .. } = self.counts.binned();
        // Moments are taken of words, and `scale` of them make one of the designer's.
        let plain = |key: i64| if real { tidy(to_real(ordered(key))) } else { key as f64 };
        let scale = if let Format::Exact(denominator) = metric.format { denominator as f64 } else { 1.0 };
        let bins = bins.sorted();
        let mut all = Moments::default();
        match dropped_bits {
            0 => all = Moments::of(bins.iter().map(|&(key, times)| (plain(key), times))),
            _ => self.groups.iter().for_each(|&group| all.merge(group)),
        }
        let (min, max) = (plain(least) / scale, plain(most) / scale);
        let outcome = |&(bin, times): &(i64, u64)| {
            let [value, up_to] = [0, (1 << dropped_bits) - 1]
                .map(|step| (plain((bin << dropped_bits) + step) / scale).max(min).min(max));
            Outcome { value, up_to, probability: times as f64 / all.count as f64 }
        };
        let sums = |group: &Moments| match group.mean - all.mean {
            _ if min == max || group.count == 0 => GroupSums { count: group.count, ..GroupSums::default() },
            gap => GroupSums {
                count: group.count,
                deviations: gap * group.count as f64 / scale,
                squares: (group.squares + gap * gap * group.count as f64) / (scale * scale),
            },
        };
        Distribution {
            recorded: all.count as f64 / trials as f64,
            count: Some(all.count),
            mean: all.mean / scale,
            sd: (all.squares / all.count as f64).sqrt() / scale,
            min,
            max,
            outcomes: bins.iter().map(outcome).collect(),
            binned: dropped_bits > 0,
            groups: if has_groups(metric) { self.groups.iter().map(sums).collect() } else { Vec::new() },
            ..Distribution::default()
        }
    }
}
