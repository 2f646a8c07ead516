//! `trace`: tells one trial, or the first that meets a condition.

use oddsmith_check::study::Probe;
use oddsmith_compile::Scenario;
use oddsmith_exact::Budget;
use oddsmith_program::Interpreter;
use oddsmith_results::Example;
use oddsmith_syntax::Diagnostic;
use rayon::prelude::*;

use super::{Narrator, Script};
use crate::plan::{Plan, Point, Wanted};
use crate::runner::{steps_per_trial, with_room};
use crate::{Error, Options, Result, Watch};

const MOST_LINES: usize = 10_000;

/// Unless `trials` says otherwise, the search for a condition gives up after about so many steps.
const MOST_STEPS: f64 = 1e9;

/// The steps of one thread's turn, and of the look that comes before the exact engine is asked.
const STEPS_A_TURN: f64 = 2e5;
const EXACT_WORK: u64 = 200_000_000;

#[derive(Clone, Debug, Default)]
pub struct TraceOptions {
    /// The first, unless it is given.
    pub variant: Option<String>,
    /// On metrics.
    pub condition: Option<String>,
    /// Whether to tell every roll and change.
    pub verbose: bool,
}

#[derive(Clone, Debug)]
pub struct Trace {
    pub example: Example,
    /// How many trials were looked at, this one included.
    pub trial: u64,
    /// What the trial ended in, if it went wrong.
    pub error: Option<Error>,
}

/// Of `options` it reads the sets, the seed, and the trials, which are the most to look through.
pub fn trace(scenario: &mut Scenario, options: &Options, trace: &TraceOptions, watch: Watch) -> Result<Trace> {
    Wanted::ask(scenario, options, trace.condition.as_deref())?;
    let plan = Plan::new(scenario, Wanted::Nothing)?;
    let condition = plan.tree.studies.condition.as_ref();
    let named = trace.variant.as_ref().map(|name| plan.tree.studies.variant_named(name)).transpose()?;
    let point = Point { variant: named.or(plan.base_points()[0].variant), ..Point::default() };
    let setup = plan.bind(&point)?;
    if let Some(why) = setup.ruled_out()? {
        return Err(plan.at_point(why.into(), &point));
    }
    let script = Script { setup: &setup, verbose: trace.verbose, condition, work: Budget::FULL.work };
    with_room(|room| {
        let narrator = match script.narrator(room, options.seed, watch)? {
            Ok(narrator) => narrator,
            Err(failure) => return Ok(Err(failure)),
        };
        let trial = condition.map_or(Ok(0), |condition| find(&narrator, condition, options.trials, watch))?;
        Ok(match narrator.tell(trial, MOST_LINES) {
            (_, Some(failure)) if room.more(&failure).is_some() => Err(failure),
            (example, failure) => {
                let example = Example { variant: plan.variant_name(&point), ..example };
                Ok(Trace { example, trial: trial + 1, error: failure.map(Error::from) })
            }
        })
    })
}

/// The first trial that meets the condition or goes wrong.
fn find(narrator: &Narrator, condition: &Probe, most: Option<u64>, watch: Watch) -> Result<u64> {
    let (program, probe) = (&narrator.silent, narrator.silent.metrics.len() - 1);
    let refuse = |message: String, help: &str| Err(Diagnostic::new(condition.span, message).help(help).into());
    let steps = steps_per_trial(program).unwrap_or(STEPS_A_TURN).max(20.0);
    let (turn, most) = ((STEPS_A_TURN / steps).ceil() as u64, most.unwrap_or((MOST_STEPS / steps).ceil() as u64));
    let look = |nth: u64| {
        let mut interpreter = Interpreter::new(program);
        let found = (nth * turn..most.min((nth + 1) * turn)).find(|&trial| {
            narrator.run(&mut interpreter, trial).is_err()
                || interpreter.recorded.iter().any(|recorded| recorded.metric == probe && recorded.value != 0)
        });
        watch.go_on().map(|()| found).transpose()
    };
    if let Some(found) = look(0) {
        return found;
    }
    if program.routines.is_empty()
        && let Ok(solved) = oddsmith_exact::solve(program, &Budget { cancel: watch.cancel, ..Budget::of(EXACT_WORK) })
    {
        let met = solved.distributions.iter().find(|distribution| distribution.metric == probe);
        let chance = met.map_or(0.0, |met| met.recorded * met.mean);
        if chance == 0.0 && solved.unresolved == 0.0 {
            return refuse(
                "no trial can meet this condition".into(),
                "`oddsmith run` shows the values that each metric takes",
            );
        } else if chance * (most as f64) < 0.01 {
            let odds = if chance > 0.0 { format!("1 trial in {:.0}", 1.0 / chance) } else { "next to no trial".into() };
            return refuse(format!("this is too rare to find: it happens in {odds}"), LOOK_FURTHER);
        }
    }
    // In waves, so that every thread works near the start, where the answer most likely is.
    let (turns, wave) = (most.div_ceil(turn), 4 * rayon::current_num_threads() as u64);
    let mut waves = (1..turns).step_by(wave as usize).map(|first| first..turns.min(first + wave));
    let found = waves.find_map(|wave| wave.into_par_iter().find_map_first(look));
    found.unwrap_or_else(|| refuse(format!("none of {most} trials met this condition"), LOOK_FURTHER))
}

const LOOK_FURTHER: &str = "loosen the condition, make it likelier with --set, or look further with --trials";
