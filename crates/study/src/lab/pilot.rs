//! How many trials a run gets when nobody has said: a million, or fewer where the whole job would be long.
//!
//! The work is counted in a few trials at a few of the job's points. It is never timed, so every machine agrees.

use oddsmith_compile::{Options, Scalar};
use oddsmith_program::visit;

use super::engine::{steps_per_trial, with_room};
use super::tally::Tally;
use crate::Result;
use crate::plan::{Plan, Setting};

/// Of a large Program, on one core.
const STEPS_A_SECOND: f64 = 4e9;
const FEWEST_TRIALS: u64 = 1_000;

/// The smaller a Program, the more of it trials can run side by side, and the less that a step costs. These fit
/// the scenarios that ship to within a factor of about five.
const LARGE_PROGRAM: f64 = 1_000.0;
const CHEAPEST_STEP: f64 = 0.04;

/// At most `usual`, for the job that `rehearsal` counted to take about so many `seconds`.
pub fn affordable_trials(plan: &Plan, rehearsal: &Tally, usual: u64, seconds: f64) -> u64 {
    // A mistake waits for the run that has it.
    let costs: Vec<_> =
        rehearsal.samples().iter().filter_map(|settings| work_of_a_trial(plan, settings).ok()).collect();
    let work = rehearsal.runs_in_full() * costs.iter().sum::<f64>() / costs.len().max(1) as f64;
    let affordable = seconds * STEPS_A_SECOND / work;
    if affordable < usual as f64 { round_down(affordable) } else { usual }
}

fn work_of_a_trial(plan: &Plan, settings: &[Setting]) -> Result<f64> {
    let setup = plan.scenario.bind(settings)?;
    with_room(|room| {
        let options = Options { room: room.clone(), scalar: Some(Scalar::default()), ..Options::default() };
        let program = setup.compile(&options)?;
        // Nearly all of its work is in finding best play, which takes no trials.
        if plan.tree.goal.is_some() {
            return Ok(Ok(0.0));
        }
        let mut size = 0.0;
        program.blocks().for_each(|block| visit(block, &mut |_| size += 1.0));
        Ok(steps_per_trial(&program)
            .map(|steps| steps * (size * size / (LARGE_PROGRAM * LARGE_PROGRAM)).clamp(CHEAPEST_STEP, 1.0)))
    })
}

/// To 1, 2 or 5 and some zeros, so that a small change to a scenario seldom changes its trials.
fn round_down(trials: f64) -> u64 {
    let round = (0..15).flat_map(|zeros| [1, 2, 5].map(|digit| digit * 10u64.pow(zeros)));
    round.take_while(|&round| round as f64 <= trials).fold(FEWEST_TRIALS, u64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trials_are_round_and_never_too_few() {
        let rounded = [0.3, 1_999.0, 2_000.0, 49_999.0, 999_999.0].map(round_down);
        assert_eq!(rounded, [1_000, 1_000, 2_000, 20_000, 500_000]);
    }
}
