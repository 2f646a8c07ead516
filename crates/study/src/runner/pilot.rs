//! How many trials a run gets when nobody has said: a million, or fewer where the whole job would be long.
//!
//! The work is counted in a few trials at a few of the job's points. It is never timed, so every machine agrees.

use oddsmith_compile::Options;
use oddsmith_jit::Estimate;
use oddsmith_optimize::{FoldCache, fold_chance};
use oddsmith_program::Program;

use super::compiled::Form;
use super::engine::{steps_per_trial, with_capacities};
use super::workload::Workload;
use crate::Result;
use crate::plan::{Plan, Setting};

const FEWEST_TRIALS: u64 = 1_000;
/// The nanoseconds that a run takes before its first trial, for each statement of its Program.
const SET_UP: f64 = 35e3;

/// At most `usual`, for the job that `dry_run` counted to take about so many `seconds` of one core.
pub fn affordable_trials(plan: &Plan, dry_run: &Workload, usual: u64, seconds: f64) -> u64 {
    // Nearly all the work of best play is in finding it, which takes no trials. A mistake waits for the run that has it.
    let samples = if plan.tree.goal.is_some() { Vec::new() } else { dry_run.samples() };
    let programs: Vec<_> = samples.iter().filter_map(|settings| program_for(plan, settings).ok()).collect();
    let runs = dry_run.runs_in_full();
    let estimates: Vec<_> = programs.iter().filter_map(|program| Estimate::new(program, runs * usual as f64)).collect();
    let in_all = |of_a_run: &dyn Fn(&Estimate) -> f64| {
        runs * estimates.iter().map(of_a_run).sum::<f64>() / programs.len().max(1) as f64
    };
    // Where setting up takes most of the time, fewer trials would save little.
    let time = (1e9 * seconds - in_all(&|estimate| SET_UP * estimate.size())).max(0.5e9 * seconds);
    let running =
        |estimate: &Estimate, trials| estimate.lock_step(trials).min(estimate.compiled(trials) - estimate.compiling());
    choices(usual)
        .find(|&trials| in_all(&|estimate| running(estimate, trials)) <= time)
        .unwrap_or(FEWEST_TRIALS.min(usual))
}

/// In the form that is quickest to make.
fn program_for(plan: &Plan, settings: &[Setting]) -> Result<Program> {
    let (setup, form) = (plan.scenario.bind(settings)?, Form::Scalar { guesses: false });
    with_capacities(|capacities| {
        let program =
            setup.compile(&Options { capacities: capacities.clone(), scalar: form.scalar(), ..Options::default() })?;
        let program = fold_chance(form.optimize(program), &FoldCache::default());
        Ok(steps_per_trial(&program).map(|_| program))
    })
}

/// `usual`, and then 5, 2 or 1 and some zeros, so that a small change to a scenario seldom changes its trials.
fn choices(usual: u64) -> impl Iterator<Item = u64> {
    let round = (0..15).rev().flat_map(|zeros| [5, 2, 1].map(|digit| digit * 10u64.pow(zeros)));
    std::iter::once(usual).chain(round.filter(move |trials| (FEWEST_TRIALS..usual).contains(trials)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trials_are_round_and_never_too_few() {
        assert_eq!(Vec::from_iter(choices(30_000)), [30_000, 20_000, 10_000, 5_000, 2_000, 1_000]);
    }
}
