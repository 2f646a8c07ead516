//! `balance` with several params or several goals: the settings that come nearest to them all.

use oddsmith_check::study::{self, Goal};
use oddsmith_compile::Param;
use oddsmith_results::{Attempt, Basis, Fit, Tuning};
use oddsmith_syntax::ast::Comparison;

use super::balance::{is_open, relation};
use crate::Result;
use crate::explore::{Axis, Fitness, Place};
use crate::figure::staged::{self, Judged, MOST_RUNS};
use crate::figure::{Evaluator, Reader, Reading, Unit, holds};
use crate::plan::{Plan, Point, Ticks, number, params_once_each, shown};
use crate::runner::Search;
use crate::statistics::Uncertain;

const LISTED: usize = 5;

/// What it costs to miss a goal such as `>=` at all, and how little it counts to pass one by more than is needed.
const UNMET: f64 = 1e6;
const SPARE: f64 = 1e-12;

struct Tuner<'a> {
    plan: &'a Plan<'a>,
    from: &'a Point,
    dials: Vec<(Param, Ticks)>,
    goals: &'a [Goal],
}

pub fn answer(evaluator: Evaluator, from: &Point, question: &study::Balance, description: &str) -> Result<Tuning> {
    let (plan, search) = (evaluator.runner.plan, Search::default());
    let evaluator = evaluator.searching(&search);
    let (tuner, axes, start) = evaluator.at(from, |reader| {
        let (mut dials, mut axes, mut start) = (Vec::new(), Vec::new(), Vec::new());
        for (param, written) in params_once_each(&reader.setup, &question.over)? {
            if is_open(plan, question, from, &param) {
                let ticks = Ticks::within(reader.resting_on(written), &param, written)?;
                let now = reader.setup.value(&param)?;
                axes.push(Axis { count: ticks.count(), is_ordered: number(&now).is_some() });
                start.push((ticks.place(&now).unwrap_or(0.0) as usize).min(ticks.count() - 1));
                dials.push((param, ticks));
            }
        }
        Ok((Tuner { plan, from, dials, goals: &question.goals }, axes, start))
    })?;
    let found = staged::search(evaluator, &axes, start, |round, places| tuner.judge(round, places))?;
    let (mut nearest, mut units) = (Vec::new(), vec![Unit::Unknown; tuner.goals.len()]);
    for point in found.leaders.iter().take(LISTED).map(|place| tuner.point(place)) {
        // The trials that picked a setting flatter it.
        let sides = evaluator.afresh().at(&point, |reader| tuner.sides(reader))?;
        units.iter_mut().zip(&sides).for_each(|(unit, [left, right])| *unit = unit.beside(left.minus(right).unit));
        let attempts: Option<Vec<_>> = tuner.goals.iter().zip(&sides).map(attempt).collect();
        let settings = point.settings[from.settings.len()..].iter().map(shown).collect();
        nearest.extend(attempts.map(|attempts| Fit { settings, attempts }));
    }
    let told = |(goal, unit): (&Goal, Unit)| oddsmith_results::Goal {
        left: plan.text(goal.sides[0].span),
        right: plan.text(goal.sides[1].span),
        until: relation(goal.until),
        has_target: goal.sides[1].is_literal(),
        is_share: unit == Unit::Share,
    };
    Ok(Tuning {
        description: description.into(),
        variant: plan.variant_name(from),
        params: tuner.dials.iter().map(|(param, _)| param.to_string().into()).collect(),
        goals: tuner.goals.iter().zip(units).map(told).collect(),
        nearest,
        tried: found.tried,
        out_of: Some(staged::size(&axes)).filter(|&size| size > MOST_RUNS as f64),
    })
}

impl Tuner<'_> {
    fn point(&self, place: &Place) -> Point {
        self.dials
            .iter()
            .zip(place)
            .fold(self.from.clone(), |point, ((param, ticks), &at)| self.plan.varied(&point, param, &ticks.at(at)))
    }

    fn sides(&self, reader: &Reader) -> Result<Vec<[Reading; 2]>> {
        self.goals.iter().map(|goal| Ok([reader.read(&goal.sides[0])?, reader.read(&goal.sides[1])?])).collect()
    }

    fn judge(&self, round: Evaluator, places: &[Place]) -> Result<Vec<Judged>> {
        let points: Vec<_> = places.iter().map(|place| self.point(place)).collect();
        let has_generator =
            self.goals.iter().flat_map(|goal| &goal.sides).any(|it| round.runner.plan.needs(it).generator);
        round.each(&points, has_generator, |point| {
            round.at(point, |reader| {
                if let Some(gap) = staged::shortfall_of_requirements(reader)? {
                    return Ok(Judged::infeasible(gap));
                }
                let sides = self.sides(reader)?;
                let miss: Option<f64> = self.goals.iter().zip(&sides).map(miss).sum();
                let basis = sides.iter().flatten().map(Reading::basis).max().or(Some(Basis::Exact));
                Ok(Judged { fitness: miss.map_or(Fitness::Infeasible(0.0), |miss| Fitness::Feasible(-miss)), basis })
            })
        })
    }
}

/// The square of the gap as a share of the target, so that goals in different units weigh alike.
fn miss((goal, [left, right]): (&Goal, &[Reading; 2])) -> Option<f64> {
    let (left, right) = (left.number.as_ref()?, right.number.as_ref()?);
    let (gap, target) = (left.minus(right).value, if goal.sides[0].is_literal() { left.value } else { right.value });
    let square = (gap / if target == 0.0 { 1.0 } else { target }).powi(2);
    Some(match goal.until {
        Comparison::Equal => square,
        until if holds(until, gap) => SPARE * square,
        _ => UNMET + square,
    })
}

fn attempt((goal, [left, right]): (&Goal, &[Reading; 2])) -> Option<Attempt> {
    let estimate = |reading: &Reading| reading.number.as_ref().map(Uncertain::estimate);
    let (gap, is_met) = (estimate(&left.minus(right))?, left.compare(goal.until, right, 1.0).certain());
    Some(Attempt { left: estimate(left)?, right: estimate(right)?, gap, is_met })
}
