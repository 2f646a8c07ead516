//! Variants side by side: the difference in each metric's mean and in each stat.

use std::sync::Arc;

use oddsmith_results::{Comparison, Kind, Metric};

use crate::figure::Reading;
use crate::plan::Plan;
use crate::runner::{Answer, Measured};
use crate::statistics::{Sample, Source, Uncertain};

/// Past this many variants, each is held against the first only.
const MOST_FOR_EVERY_PAIR: usize = 5;

/// `runs` and `stats` have an item for each variant.
pub fn variants(plan: &Plan, runs: &[Arc<Measured>], stats: &[Vec<Reading>]) -> Vec<Comparison> {
    let count = plan.variants.len();
    let firsts = if count <= MOST_FOR_EVERY_PAIR { count } else { 1 };
    let pairs = (0..firsts).flat_map(|first| (first + 1..count).map(move |second| (first, second)));
    let compare = |(first, second): (usize, usize)| {
        let means = runs[first].metrics.iter().filter(|metric| metric.key.is_empty()).filter_map(move |metric| {
            let other = runs[second].metrics.iter().find(|other| other.name == metric.name && other.key.is_empty())?;
            Some(mean(&runs[first], metric)?.minus(&mean(&runs[second], other)?).figure(metric.name.clone()))
        });
        let stats = plan.stats.iter().zip(stats[first].iter().zip(&stats[second]));
        let differences = means.chain(stats.map(|((_, stat), (a, b))| a.minus(b).figure(stat.name.clone())));
        let name = |variant: usize| plan.variants[variant].name.clone();
        differences.filter(|difference| difference.estimate.is_some()).map(move |difference| Comparison {
            difference,
            first: name(first),
            second: name(second),
        })
    };
    pairs.flat_map(compare).collect()
}

fn mean(run: &Measured, metric: &Metric) -> Option<Reading> {
    let sample = Sample { estimate: metric.mean?, pattern: None };
    let number = Some(Uncertain::sampled(&sample, Source { run: run.id, question: 0 }));
    Some(Reading::of(&Answer {
        number,
        recorded: metric.recorded,
        is_share: metric.kind == Kind::Truth,
        is_never: false,
    }))
}
