//! What the trials recorded, and the distributions that this makes.

use oddsmith_program::{Distribution, Format, MetricId, Outcome, Program, tidy};

use super::rows::{Rows, guarded, slices};
use crate::stop::Result;

/// For each metric, the probability of each of its keys and values.
#[derive(Default)]
pub struct Tally {
    metrics: Vec<Rows>,
    /// The probability that the records inside loops have missed.
    pub cut: f64,
}

impl Tally {
    /// `args` are the guard, the keys and the value. Gives the work that this took.
    pub fn record(&mut self, metric: MetricId, args: &[&[i64]], weights: &[f64]) -> Result<u64> {
        self.metrics.resize_with(self.metrics.len().max(metric + 1), Rows::merged);
        let guards = args[0];
        if guards.iter().all(|&guard| guard != 0) {
            return self.metrics[metric].add(&args[1..], weights);
        }
        let columns: Vec<Vec<i64>> = args[1..].iter().map(|column| guarded(guards, column)).collect();
        self.metrics[metric].add(&slices(&columns), &guarded(guards, weights))
    }

    pub fn outcomes(&self) -> u64 {
        self.metrics.iter().map(|rows| rows.len() as u64).sum()
    }

    pub fn distributions(self, program: &Program) -> Vec<Distribution> {
        let mut distributions = Vec::new();
        for (metric, rows) in self.metrics.into_iter().enumerate() {
            let (mut keys, weights) = rows.into_columns();
            let (Some(words), format) = (keys.pop(), &program.metrics[metric].format) else { continue };
            let number = |word| if *format == Format::Real { tidy(format.number(word)) } else { format.number(word) };
            let values: Vec<f64> = words.into_iter().map(number).collect();
            let keys_of = |row: usize| keys.iter().map(move |key| key[row]);
            let mut order: Vec<usize> = (0..values.len()).collect();
            order.sort_by(|&a, &b| keys_of(a).cmp(keys_of(b)).then(values[a].total_cmp(&values[b])));
            for rows in order.chunk_by(|&a, &b| keys_of(a).eq(keys_of(b))) {
                let outcome = |same: &[usize]| (values[same[0]], same.iter().map(|&row| weights[row]).sum());
                let outcomes: Vec<(f64, f64)> = rows.chunk_by(|&a, &b| values[a] == values[b]).map(outcome).collect();
                distributions.push(Distribution { metric, keys: keys_of(rows[0]).collect(), ..summarise(&outcomes) });
            }
        }
        distributions
    }
}

/// `weights` are for rising values.
fn summarise(weights: &[(f64, f64)]) -> Distribution {
    // What the rounding of a long run of sums can leave of a share that is 1.
    const NOISE: f64 = 1e-12;
    let share: f64 = weights.iter().map(|&(_, weight)| weight).sum();
    let outcomes: Vec<Outcome> =
        weights.iter().map(|&(value, weight)| Outcome { value, up_to: value, probability: weight / share }).collect();
    let (min, max) = (weights[0].0, weights[weights.len() - 1].0);
    let mean = outcomes.iter().map(|outcome| outcome.probability * outcome.value).sum::<f64>().clamp(min, max);
    let variance: f64 =
        outcomes.iter().map(|outcome| outcome.probability * (outcome.value - mean) * (outcome.value - mean)).sum();
    let recorded = if (share - 1.0).abs() < NOISE { 1.0 } else { share };
    Distribution { recorded, mean, sd: variance.sqrt(), min, max, outcomes, ..Distribution::default() }
}
