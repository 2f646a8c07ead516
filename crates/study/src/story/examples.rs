//! Example trials for a report: a typical one, and the extremes of the first metric that varies.

use oddsmith_program::{Failure, Interpreter};
use oddsmith_results::{Example, ExampleChoice, Kind, Metric, Run};

use super::{Narrator, Script};
use crate::plan::Plan;
use crate::runner::{in_parallel, with_capacities};
use crate::{Error, Result, Watch};

const MOST_VARIANTS: usize = 4;
const MOST_TRIALS: u64 = 1_000;
const MOST_STEPS: u64 = 300_000;
const MOST_LINES: usize = 120;

/// A game that takes more work than this is not solved a second time for the sake of its examples.
const MOST_WORK: u64 = 300_000_000;

/// `base` has the run of each variant.
pub fn examples(plan: &Plan, base: &[Run], seed: u64, watch: Watch) -> Result<Vec<Example>> {
    let runs: Vec<_> = plan.base_points().into_iter().zip(base).take(MOST_VARIANTS).collect();
    let told = in_parallel(&runs, |(point, run)| {
        let script = Script { setup: &plan.bind(point)?, verbose: false, condition: None, work: MOST_WORK };
        with_capacities(|capacities| match script.narrator(capacities, seed, watch) {
            Ok(narrator) => Ok(narrator.and_then(|narrator| pick(&narrator, run))),
            Err(Error::Mistake(_)) => Ok(Ok(Vec::new())),
            Err(error) => Err(error),
        })
        .map_err(|error| plan.at_point(error, point))
    })?;
    Ok(told.concat())
}

fn pick(narrator: &Narrator, run: &Run) -> Result<Vec<Example>, Failure> {
    let program = &narrator.silent;
    let plain = |name: &str| run.metrics.iter().find(|metric| *metric.name == *name && metric.key.is_empty());
    let metrics: Vec<_> = program.metrics.iter().map(|metric| plain(&metric.name)).collect();
    let varied = |kind: Kind| {
        metrics.iter().position(|metric| metric.is_some_and(|metric| metric.kind == kind && metric.outcomes.len() > 1))
    };
    let shown = varied(Kind::Number).or_else(|| varied(Kind::Truth));
    let (mut interpreter, mut oddness, mut values) = (Interpreter::new(program), Vec::new(), Vec::new());
    for trial in 0..MOST_TRIALS {
        narrator.run(&mut interpreter, trial)?;
        let mut numbers = vec![None; metrics.len()];
        for recorded in &interpreter.recorded {
            numbers[recorded.metric] = Some(program.metrics[recorded.metric].format.number(recorded.value));
        }
        let odd = metrics.iter().zip(&numbers).filter_map(|(metric, number)| Some(how_odd((*metric)?, *number)));
        oddness.push((odd.sum::<f64>(), trial));
        values.extend(shown.and_then(|metric| numbers[metric]).map(|value| (value, trial)));
        if interpreter.steps > MOST_STEPS {
            break;
        }
    }
    let least = |trials: &[(f64, u64)], sign: f64| {
        trials.iter().min_by(|a, b| (sign * a.0).total_cmp(&(sign * b.0))).map(|&(_, trial)| trial)
    };
    let mut chosen = Vec::from_iter(least(&oddness, 1.0).map(|trial| (trial, ExampleChoice::Typical)));
    if let Some(metric) = shown.and_then(|metric| metrics[metric]) {
        let value_in = |trial: u64| values.iter().find(|(_, found)| *found == trial).map(|(value, _)| *value);
        for (sign, choice) in
            [(1.0, ExampleChoice::Lowest(metric.name.clone())), (-1.0, ExampleChoice::Highest(metric.name.clone()))]
        {
            let is_new = |trial: &u64| chosen.iter().all(|(other, _)| value_in(*other) != value_in(*trial));
            chosen.extend(least(&values, sign).filter(is_new).map(|trial| (trial, choice)));
        }
    }
    let tell = |(trial, choice)| Example { variant: run.variant.clone(), choice, ..narrator.tell(trial, MOST_LINES).0 };
    Ok(chosen.into_iter().map(tell).collect())
}

/// From 0 for the usual value of a metric, to about 1 for an unusual one.
fn how_odd(metric: &Metric, number: Option<f64>) -> f64 {
    let Some(number) = number else { return metric.recorded };
    let off = match (&metric.kind, &metric.spread) {
        (Kind::Number, Some(spread)) => {
            let median = spread.percentiles[spread.percentiles.len() / 2];
            (number - median).abs() / spread.sd.max(f64::MIN_POSITIVE)
        }
        _ => 1.0 - metric.outcomes.iter().find(|outcome| outcome.value == number).map_or(0.0, |same| same.probability),
    };
    1.0 - metric.recorded + off
}
