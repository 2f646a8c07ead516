//! `trace`: tells one trial, or the first that meets a condition or ends in some way.

use oddsmith_check::study::{Probe, StudyKind};
use oddsmith_compile::Scenario;
use oddsmith_exact::Budget;
use oddsmith_program::{Program, Recorded};
use oddsmith_results::{Ending, Example, RunPlace};
use oddsmith_syntax::Diagnostic;

use super::search::Search;
use super::{Narrator, Script};
use crate::plan::{Plan, Point, SweepGrid, Wanted};
use crate::runner::with_capacities;
use crate::statistics::value;
use crate::{Error, Options, Result, Watch};

const MOST_LINES: usize = 10_000;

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
    let plan = Plan::new(scenario, Wanted::Nothing, options)?;
    let condition = plan.tree.studies.condition.as_ref();
    let named = trace.variant.as_ref().map(|name| plan.tree.studies.variant_named(name)).transpose()?;
    let point = Point { variant: named.or(plan.base_points()[0].variant), ..Point::default() };
    let pick = |narrator: &Narrator| condition.map_or(Ok(0), |it| meeting(narrator, it, options.trials, watch));
    tell(&plan, &point, trace.verbose, options.seed, watch, pick)
}

/// Tells a trial of one run of the results of `options`, that has this `ending`. Each seed gives another.
pub fn story_of(
    scenario: &mut Scenario,
    options: &Options,
    (run, ending): (&RunPlace, &Ending),
    watch: Watch,
) -> Result<Trace> {
    let wanted = Wanted::ask(scenario, options, None)?;
    let plan = Plan::new(scenario, wanted, options)?;
    let point = point_of(&plan, run)?.ok_or_else(|| Diagnostic::unplaced("the scenario has no such run"))?;
    tell(&plan, &point, false, options.seed, watch, |narrator| {
        let (search, program) = (Search::new(narrator, None, watch), &narrator.silent);
        let is_wanted = |recorded: &Recorded| ends_in(program, recorded, ending);
        search.turns(0..search.all_turns(), &is_wanted).unwrap_or_else(|| {
            let error =
                Diagnostic::unplaced(format!("this is too rare to find: none of {} trials ended so", search.most));
            Err(error.help("pick a likelier outcome, or change a param to make this one likelier").into())
        })
    })
}

fn point_of(plan: &Plan, run: &RunPlace) -> Result<Option<Point>> {
    let base = plan.base_points().get(run.variant).cloned();
    let Some((nth, place)) = &run.sweep else { return Ok(base) };
    let mut grids = Vec::new();
    for study in &plan.studies {
        if let StudyKind::Sweep(written) = &study.kind {
            grids.extend(SweepGrid::new(plan, written)?);
        }
    }
    let has_place = |grid: &&SweepGrid| grid.axes.iter().zip(place).all(|((_, values), &at)| at < values.len());
    Ok(grids.get(*nth).filter(has_place).zip(base).map(|(grid, base)| grid.point(plan, &base, place)))
}

fn ends_in(program: &Program, recorded: &Recorded, ending: &Ending) -> bool {
    let metric = &program.metrics[recorded.metric];
    let (keys, is_never) = metric.split(&recorded.keys);
    metric.probe.is_none()
        && *metric.name == *ending.metric
        && metric.keys.iter().zip(keys).map(|(format, &word)| value(format, word)).eq(ending.key.iter().cloned())
        && ending.value.by((!is_never).then(|| value(&metric.format, recorded.value)).as_ref())
}

/// Tells the trial that `pick` finds at `point`.
fn tell(
    plan: &Plan,
    point: &Point,
    verbose: bool,
    seed: u64,
    watch: Watch,
    pick: impl Fn(&Narrator) -> Result<u64>,
) -> Result<Trace> {
    let (setup, condition) = (plan.bind(point)?, plan.tree.studies.condition.as_ref());
    if let Some(why) = setup.ruled_out()? {
        return Err(plan.at_point(why.into(), point));
    }
    let script = Script { setup: &setup, verbose, condition, work: Budget::FULL.work };
    with_capacities(|capacities| {
        let narrator = match script.narrator(capacities, seed, watch)? {
            Ok(narrator) => narrator,
            Err(failure) => return Ok(Err(failure)),
        };
        let trial = pick(&narrator)?;
        Ok(match narrator.tell(trial, MOST_LINES) {
            (_, Some(failure)) if capacities.raised_for(&failure).is_some() => Err(failure),
            (example, failure) => {
                let example = Example { variant: plan.variant_name(point), ..example };
                Ok(Trace { example, trial: trial + 1, error: failure.map(Error::from) })
            }
        })
    })
}

/// The first trial that meets the condition or goes wrong.
fn meeting(narrator: &Narrator, condition: &Probe, most: Option<u64>, watch: Watch) -> Result<u64> {
    let (program, probe) = (&narrator.silent, narrator.silent.metrics.len() - 1);
    let refuse = |message: String, help: &str| Err(Diagnostic::new(condition.span, message).help(help).into());
    let search = Search::new(narrator, most, watch);
    let (most, is_wanted) = (search.most, |recorded: &Recorded| recorded.metric == probe && recorded.value != 0);
    if let Some(found) = search.turns(0..1, &is_wanted) {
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
    let found = search.turns(1..search.all_turns(), &is_wanted);
    found.unwrap_or_else(|| refuse(format!("none of {most} trials met this condition"), LOOK_FURTHER))
}

const LOOK_FURTHER: &str = "loosen the condition, make it likelier with --set, or look further with --trials";
