//! `--precision`: more trials where only some record a metric, or its events come in clusters.

use oddsmith_results::{Engine, Estimate, Metric};

use super::Answer;

/// A run gets at most so many times the trials for the sake of one metric. A series' tail is as rare as you like,
/// so its members get less.
const MOST_GROWTH: f64 = 1_000.0;
const MOST_GROWTH_FOR_A_KEY: f64 = 10.0;

/// The least share of trials that a figure can rest on, and still be made precise.
pub const RAREST: f64 = 1.0 / MOST_GROWTH;

/// A shortfall is itself an estimate, and smaller ones than this are let pass.
const ENOUGH: f64 = 1.001;

#[derive(Clone, Copy)]
pub struct Precision {
    /// Of a standard deviation.
    pub share: f64,
    /// What that takes, if every trial records the metric.
    pub trials: u64,
}

impl Precision {
    /// The trials to run in place of those of `engine`, if these were too few.
    pub fn more_trials(self, engine: Engine, metrics: &[Metric], answers: &[Answer]) -> Option<u64> {
        let Engine::Simulate { trials } = engine else { return None };
        let most = |metric: &Metric| if metric.key.is_empty() { MOST_GROWTH } else { MOST_GROWTH_FOR_A_KEY };
        let of_metrics = metrics.iter().map(|metric| (self.shortfall(trials, metric), most(metric)));
        let of_answers = answers.iter().map(|answer| (self.rarity(trials, answer.recorded), MOST_GROWTH));
        let within_reach = |&(shortfall, most): &(f64, f64)| shortfall * trials as f64 <= most * self.trials as f64;
        let shortfall = of_metrics.chain(of_answers).filter(within_reach).map(|(it, _)| it).reduce(f64::max)?;
        // Enough over that the next run seldom falls short again.
        let spare = 1.02 + 3.0 * (shortfall / self.trials as f64).sqrt();
        (shortfall > ENOUGH).then(|| (trials as f64 * shortfall * spare).ceil() as u64)
    }

    pub fn is_missed(self, engine: Engine, metric: &Metric) -> bool {
        matches!(engine, Engine::Simulate { trials } if self.shortfall(trials, metric) > ENOUGH)
    }

    /// How many times the trials it needs.
    fn shortfall(self, trials: u64, metric: &Metric) -> f64 {
        match (metric.events, metric.mean, metric.spread) {
            (Some(_), Some(Estimate { low, high, .. }), Some(spread)) if spread.sd > 0.0 => {
                ((high - low) / 2.0 / (self.share * spread.sd)).powi(2)
            }
            _ => self.rarity(trials, metric.recorded),
        }
    }

    /// What no trial records has no mean to be precise about.
    fn rarity(self, trials: u64, recorded: f64) -> f64 {
        if recorded > 0.0 { self.trials as f64 / (trials as f64 * recorded) } else { 0.0 }
    }
}
