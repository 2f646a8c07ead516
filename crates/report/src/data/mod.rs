//! Results rearranged for showing: tables, grids of figures, and histograms.

pub mod cube;
pub mod curves;
pub mod grid;
pub mod histogram;
mod ranges;
pub mod table;

use oddsmith_results::{Basis, Engine, Estimate, Kind, Metric, Name, Results, Run};

use crate::number::{self, Unit};

/// A metric together with the run that gave it.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub run: &'a Run,
    pub metric: &'a Metric,
}

impl<'a> Sample<'a> {
    /// Every metric of a run.
    pub fn all(run: &'a Run) -> impl Iterator<Item = Self> {
        run.metrics.iter().map(move |metric| Self { run, metric })
    }

    pub fn variant(&self) -> Name {
        self.run.variant.clone().unwrap_or_default()
    }

    /// The unit of its mean, or of each label's chance.
    pub fn unit(&self) -> Unit {
        Unit::of(self.metric.kind != Kind::Number)
    }

    /// A share of the trials that recorded the metric, with its interval.
    pub fn chance(&self, share: f64) -> Estimate {
        chance(self.run, self.metric.recorded, share)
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
    let unnamed = || ["key", "second key"].into_iter().take(metric.key.len()).collect();
    written.map_or_else(unnamed, |(_, keys)| keys.iter().map(String::as_str).collect())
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

/// How the base runs were worked out and how to read their figures, in a sentence or two.
pub fn provenance(results: &Results) -> String {
    let is_sampled = |run: &Run| matches!(run.engine, Engine::Simulate { .. });
    let mut sentence = method(&results.base);
    if results.base.iter().any(is_sampled) {
        sentence += &format!(", seed {}. ± is the 95% interval", results.seed);
    } else if results.base.iter().all(|run| run.engine.basis() == Basis::Exact) {
        sentence += ": worked out, with no sampling";
    }
    let unsettled = results.base.iter().filter_map(|run| match run.engine {
        Engine::Exact { converged: false, unresolved } => Some(unresolved),
        _ => None,
    });
    if let Some(unresolved) = unsettled.reduce(f64::max) {
        let share = number::percent(unresolved);
        sentence += &format!(". The {share} of trials that were not followed to an end could change these figures");
    }
    if let Some(trials) = results.fewer_trials {
        let trials = number::count(trials);
        sentence += &format!(". To keep this job short, a sampled run has {trials} trials; --trials gives more");
    }
    sentence + "."
}
