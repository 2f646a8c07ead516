//! `robustness`: which assumed params, one at a time, would reverse a verdict.

use oddsmith_check::study::Formula;
use oddsmith_compile::{Param, ParamInfo};
use oddsmith_results::{Assumption, Figure, Robustness, Shift, Verdict};

use super::expect;
use crate::Result;
use crate::figure::{Evaluator, VisitLog, rounds};
use crate::footing::Dependencies;
use crate::plan::{Point, Ticks, number, value_of};
use crate::runner::Search;

/// A longer range is tried at about so many of its values, and then more closely where the verdict turns.
const MOST_VALUES: usize = 200;
const CUTS: usize = 10;

/// So many values are tried side by side, before it looks whether one has reversed the verdict.
const AT_ONCE: usize = 4;

struct Judge<'a> {
    evaluator: Evaluator<'a>,
    /// The rounds of a race, each with the figures as things stand.
    rounds: Vec<(Evaluator<'a>, Vec<Figure>)>,
    from: &'a Point,
    verdict: &'a Formula,
    holds: bool,
}

enum Outcome {
    /// The figures are the same, or the value is ruled out.
    NoNews,
    Stands,
    InDoubt(Shift),
    Reversed(Shift),
}

/// What the values of one param have shown so far. Each shift comes with its distance from the assumed value.
#[derive(Default)]
struct Found {
    has_changed: bool,
    in_doubt: Option<(f64, Shift)>,
    reversed: Option<(f64, Shift)>,
}

/// `log` is that of `evaluator`, and gets only the verdict as things stand.
pub fn answer(
    evaluator: Evaluator,
    (dependencies, log): (&mut Dependencies, &VisitLog),
    from: &Point,
    verdict: &Formula,
    description: &str,
) -> Result<Robustness> {
    let (runner, claim) = (evaluator.runner, expect::answer(evaluator, from, verdict, description)?);
    if claim.verdict == Verdict::Undecided && !runner.workload.is_dry_run() {
        return Ok(Robustness { claim, assumptions: Vec::new() });
    }
    let (setup, read) = (runner.plan.bind(from)?, dependencies.assumptions_read(log)?);
    // Reading a rule set's param puts it among the setup's.
    read.iter().try_for_each(|&id| setup.value(&Param::whole(runner.plan.tree, id)).map(drop))?;
    let infos: Vec<_> = setup.params()?.into_iter().filter(|info| read.contains(&info.param.global())).collect();
    // A value that changes nothing in the trial then shares its runs.
    let search = Search::default();
    let evaluator = evaluator.logging(None).searching(&search);
    evaluator.meet(&[from], verdict)?;
    let start = |round: Evaluator| round.at(from, |reader| expect::figures(reader, verdict));
    let tries = infos.iter().filter_map(Ticks::of).map(|ticks| ticks.count() / stride(&ticks)).sum();
    let rounds = rounds(evaluator, tries).into_iter().map(|round| Ok((round, start(round)?))).collect::<Result<_>>()?;
    let judge = Judge { evaluator, rounds, from, verdict, holds: claim.verdict == Verdict::Holds };
    let rests_on = if runner.workload.is_dry_run() { Vec::new() } else { dependencies.footing(log)?.assumptions };
    let mut assumptions = Vec::new();
    for info in &infos {
        let (param, ticks) = (info.param.to_string().into(), Ticks::of(info));
        let found = ticks.as_ref().map(|ticks| judge.search(info, ticks)).transpose()?;
        // A verdict that reads only variants cannot move what they all set.
        let is_set = |at: &Point| runner.plan.variant_sets(at.variant, &info.param);
        let is_out_of_reach = from.variant.is_none() && runner.plan.base_points().iter().all(is_set);
        if found.as_ref().is_some_and(|found| found.has_changed) || (rests_on.contains(&param) && !is_out_of_reach) {
            let Found { in_doubt, reversed, .. } = found.unwrap_or_default();
            let in_doubt = in_doubt.filter(|(near, _)| reversed.as_ref().is_none_or(|(far, _)| near < far));
            let [in_doubt, reversed] = [in_doubt, reversed].map(|shift| shift.map(|(_, shift)| shift));
            let alternatives = ticks.map_or(0, |ticks| (ticks.count() - 1) / ticks.stride());
            assumptions.push(Assumption { param, value: value_of(&info.value), alternatives, reversed, in_doubt });
        }
    }
    assumptions.sort_by_key(|it| (it.reversed.is_none(), it.in_doubt.is_none(), it.alternatives == 0));
    Ok(Robustness { claim, assumptions })
}

fn stride(ticks: &Ticks) -> usize {
    if matches!(ticks, Ticks::Listed(_)) { 1 } else { ticks.stride().max(ticks.count().div_ceil(MOST_VALUES)) }
}

impl Judge<'_> {
    /// Goes outward from the assumed value, down and then up.
    fn search(&self, info: &ParamInfo, ticks: &Ticks) -> Result<Found> {
        let (place, last) = (ticks.place(&info.value).unwrap_or(-1.0), ticks.count() - 1);
        let distance = |tick: usize| match number(&ticks.at(tick)).zip(number(&info.value)) {
            Some((there, here)) => (there - here).abs(),
            None => (tick as f64 - place).abs(),
        };
        let mut found = Found::default();
        for (way, end) in [(-1.0, 0), (1.0, last)] {
            let (mut inner, mut outer, mut stride) = (place, end, stride(ticks));
            loop {
                let (low, high) = (inner.min(outer as f64) as usize, inner.max(outer as f64) as usize);
                let between = (low.next_multiple_of(stride)..=high).step_by(stride).filter(|&tick| tick != outer);
                let mut ahead: Vec<_> = between.chain([outer]).filter(|&at| (at as f64 - inner) * way > 0.0).collect();
                ahead.sort_by(|&a, &b| (a as f64 * way).total_cmp(&(b as f64 * way)));
                // The verdict may turn just short of the first value that is farther than a reversal on the other side.
                let is_near = |&at: &usize| found.reversed.as_ref().is_none_or(|(far, _)| distance(at) < *far);
                ahead.truncate(ahead.partition_point(is_near) + 1);
                let Some(at) = self.first_reversal(info, (ticks, &ahead), &distance, &mut found)? else { break };
                if stride == 1 {
                    break;
                }
                (inner, outer) = (at.checked_sub(1).map_or(inner, |before| ahead[before] as f64), ahead[at]);
                stride = stride.div_ceil(CUTS);
            }
        }
        Ok(found)
    }

    /// Its position in `ahead`.
    fn first_reversal(
        &self,
        info: &ParamInfo,
        (ticks, ahead): (&Ticks, &[usize]),
        distance: &dyn Fn(usize) -> f64,
        found: &mut Found,
    ) -> Result<Option<usize>> {
        let at_once = if self.evaluator.runner.plan.needs(self.verdict).generator { 1 } else { AT_ONCE };
        for (before, batch) in (0..).step_by(at_once).zip(ahead.chunks(at_once)) {
            let points: Vec<_> = batch.iter().map(|&tick| self.from.nudged(&info.param, ticks.at(tick))).collect();
            let points: Vec<_> = points.iter().collect();
            let outcomes = self.evaluator.at_each(&points, self.verdict, |point| self.outcome(point))?;
            for (at, outcome) in (before..).zip(outcomes) {
                let keep = |kept: &mut Option<(f64, Shift)>, shift| {
                    if kept.as_ref().is_none_or(|(far, _)| distance(ahead[at]) < *far) {
                        *kept = Some((distance(ahead[at]), shift));
                    }
                };
                found.has_changed |= !matches!(outcome, Outcome::NoNews);
                match outcome {
                    Outcome::NoNews | Outcome::Stands => {}
                    Outcome::InDoubt(shift) => keep(&mut found.in_doubt, shift),
                    Outcome::Reversed(shift) => {
                        keep(&mut found.reversed, shift);
                        return Ok(Some(at));
                    }
                }
            }
        }
        Ok(None)
    }

    /// A value gets more trials only until the verdict clearly stands there.
    fn outcome(&self, point: &Point) -> Result<Outcome> {
        let (plan, mut outcome) = (self.evaluator.runner.plan, Outcome::NoNews);
        let Some(nudge) = point.nudge.as_ref().filter(|_| plan.admits(point)) else { return Ok(outcome) };
        for (round, start) in &self.rounds {
            let stands;
            (outcome, stands) = round.at(point, |reader| {
                if plan.needs(self.verdict).own_variant && reader.ruled_out()?.is_some() {
                    return Ok((Outcome::NoNews, true));
                }
                let (truth, figures) = (reader.read(self.verdict)?, expect::figures(reader, self.verdict)?);
                let (stands, is_news) = (truth.certain() == Some(self.holds), figures != *start);
                let shift =
                    Shift { to: value_of(&nudge.setting.1), figures, margin: expect::margin(reader, self.verdict)? };
                let outcome = match truth.certain() {
                    _ if !is_news || truth.number.is_none() => Outcome::NoNews,
                    _ if stands => Outcome::Stands,
                    Some(_) => Outcome::Reversed(shift),
                    None => Outcome::InDoubt(shift),
                };
                Ok((outcome, stands))
            })?;
            if stands {
                break;
            }
        }
        Ok(outcome)
    }
}
