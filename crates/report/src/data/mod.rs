//! Results rearranged for showing: tables, grids of figures, and histograms.

pub mod aspect;
pub mod counted;
pub mod cube;
pub mod curves;
pub mod grid;
pub mod headline;
pub mod histogram;
mod ranges;
pub mod table;

use oddsmith_results::{Engine, Estimate, Kind, Metric, Name, PERCENTILES, Results, Run, Z95};

use crate::number::{self, NEVER, Unit};

/// A metric together with the run that gave it.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub run: &'a Run,
    pub metric: &'a Metric,
}

impl<'a> Sample<'a> {
    /// Every metric of a run.
    pub fn all(run: &'a Run) -> impl Iterator<Item = Self> + Clone {
        run.metrics.iter().map(move |metric| Self { run, metric })
    }

    pub fn variant(&self) -> Name {
        self.run.variant.clone().unwrap_or_default()
    }

    /// The unit of its mean, or of each label's chance.
    pub fn unit(&self) -> Unit {
        Unit::of(self.metric.kind != Kind::Number)
    }

    /// A share of the trials that recorded the metric, or of its events, with its interval.
    pub fn chance(&self, share: f64) -> Estimate {
        let (Some(events), Engine::Simulate { trials }) = (self.metric.events, self.run.engine) else {
            return chance(self.run, self.metric.recorded, share);
        };
        // Events that share a trial may all go one way, so they count as one, or as less if the mean's interval says so.
        let worth = self.metric.mean.zip(self.metric.spread).map(|(mean, spread)| {
            let ratio = 2.0 * Z95 * spread.sd / (mean.high - mean.low);
            ratio * ratio
        });
        let counted = (trials as f64 * events.value.min(1.0)).min(worth.filter(|&it| it > 0.0).unwrap_or(f64::MAX));
        Estimate::share(share.min(1.0) * counted.max(1.0), counted.max(1.0))
    }

    /// The share that is `never`.
    pub fn never(&self) -> f64 {
        self.metric.never.as_ref().map_or(0.0, |never| never.share.value)
    }

    /// Whether it has more than one outcome.
    pub fn varies(&self) -> bool {
        self.metric.outcomes.len() + usize::from(self.never() > 0.0) > 1
    }

    /// One of [`PERCENTILES`], which may be [`NEVER`].
    pub fn percentile(&self, which: u8) -> Option<f64> {
        let at = PERCENTILES.iter().position(|&kept| kept == which)?;
        let never = self.metric.never.as_ref().map(|never| never.percentiles[at].unwrap_or(NEVER));
        self.metric.spread.map(|spread| spread.percentiles[at]).or(never)
    }

    /// The lowest and highest outcome, either of which may be [`NEVER`].
    pub fn ends(&self) -> Option<(f64, f64)> {
        let lowest = self.metric.outcomes.first().map(|outcome| outcome.value);
        let lowest = lowest.or((self.never() == 1.0).then_some(NEVER)).filter(|_| self.never() > 0.0);
        self.metric.spread.map(|spread| (spread.min, spread.max)).or(lowest.map(|lowest| (lowest, NEVER)))
    }
}

/// A `share` of the part `among` of a run's trials, with its interval.
pub fn chance(run: &Run, among: f64, share: f64) -> Estimate {
    match run.engine {
        Engine::Simulate { trials } => {
            let counted = (trials as f64 * among).round().max(1.0);
            Estimate::share((share * counted).round().min(counted), counted)
        }
        Engine::Exact { .. } => Estimate { basis: run.engine.basis(), ..Estimate::exact(share.min(1.0)) },
    }
}

/// What to call the axes of a series or grid.
pub fn key_names<'a>(results: &'a Results, metric: &Metric) -> Vec<&'a str> {
    let written = results.key_names.iter().find(|(name, keys)| *name == metric.name && keys.len() == metric.key.len());
    let name = |(at, unnamed): (usize, &'a str)| {
        written.map(|(_, keys)| keys[at].as_str()).filter(|key| !key.is_empty()).unwrap_or(unnamed)
    };
    ["key", "second key"].into_iter().take(metric.key.len()).enumerate().map(name).collect()
}

/// The chance of each share or any later one, and of each or any earlier one.
/// Each is summed from its own end, so that rare tails keep their digits.
pub fn running_totals(shares: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let add = |total: &mut f64, share: &f64| {
        *total += share;
        Some(total.min(1.0))
    };
    let mut at_least: Vec<f64> = shares.iter().rev().scan(0.0, add).collect();
    at_least.reverse();
    (at_least, shares.iter().scan(0.0, add).collect())
}

/// How some runs were worked out: `Exact`, `Sampled, 1,000,000 trials`.
pub fn method<'a>(runs: impl IntoIterator<Item = &'a Run>) -> String {
    let (mut exact, mut unsettled, mut trials) = (false, false, None);
    for run in runs {
        match run.engine {
            Engine::Simulate { trials: these } => trials = Some(these.min(trials.unwrap_or(these))),
            Engine::Exact { converged: true, .. } => exact = true,
            Engine::Exact { converged: false, .. } => unsettled = true,
        }
    }
    let sampled = trials.map(|trials| format!("sampled, {} trials a run", number::count(trials)));
    let unsettled = unsettled.then(|| "calculated but not settled".to_owned());
    let ways: Vec<_> = [exact.then(|| "exact".to_owned()), unsettled, sampled].into_iter().flatten().collect();
    if ways.len() > 1 { format!("Partly {}", ways.join(", partly ")) } else { crate::text::heading(&ways.concat()) }
}

/// Items with the same name together, in the order in which the names first come.
pub fn grouped<T, N: Eq + std::hash::Hash>(items: impl Iterator<Item = T>, name: impl Fn(&T) -> N) -> Vec<Vec<T>> {
    let (mut groups, mut places) = (Vec::<Vec<T>>::new(), std::collections::HashMap::new());
    for item in items {
        let place = *places.entry(name(&item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(item);
    }
    groups
}
