//! `balance` of one param against one goal: every place where two figures meet.
//!
//! It runs each setting, so the curve may have any shape. Sampled settings are raced: one gets more trials only until
//! it is clear which side is ahead there.

use std::cmp::Ordering;

use oddsmith_check::study;
use oddsmith_compile::{Constant, Param};
use oddsmith_results::{Balance, BalancePoint, Basis, Crossing, Relation};
use oddsmith_syntax::ast::Comparison;

use crate::figure::{Evaluator, Reading, Unit, holds, rounds};
use crate::plan::{Plan, Point, Ticks, value_of};
use crate::runner::Search;
use crate::statistics::CLEARLY;
use crate::{Error, RUN_LIMIT, Result};

/// A param with no step is looked at more closely round each crossing, by cutting the gap in so many.
const CUTS: usize = 10;

/// A balance as it is asked of one variant.
#[derive(Clone, Copy)]
struct Asked<'a> {
    from: &'a Point,
    param: &'a Param,
    goal: &'a study::Goal,
}

struct Measured {
    value: Constant,
    shown: BalancePoint,
    gap: Reading,
    /// Whether the sides differ by more than chance would make them anywhere in a long range.
    clearly_apart: bool,
    /// Whether it has had only some of its trials.
    is_rough: bool,
}

pub fn answer(evaluator: Evaluator, from: &Point, question: &study::Balance, description: &str) -> Result<Balance> {
    let (over, goal) = (&question.over[0], &question.goals[0]);
    let param = &evaluator.runner.plan.param(&over.param)?;
    let (plan, asked, search) = (evaluator.runner.plan, Asked { from, param, goal }, Search::default());
    let evaluator = evaluator.backing_off(&search);
    let written = &over.value;
    let ticks = evaluator.at(from, |reader| Ticks::within(reader.resting_on(written), param, written))?;
    let mut stride = ticks.stride();
    if ticks.count() / stride > RUN_LIMIT {
        return Err(Error::too_many_runs(&ticks.count().to_string()));
    }
    let mut found =
        race(evaluator, asked, &(0..ticks.count()).step_by(stride).map(|at| ticks.at(at)).collect::<Vec<_>>())?;
    while stride > 1 {
        stride /= CUTS;
        let place = |point: &Measured| ticks.place(&point.value).unwrap_or_default().round() as usize;
        let pairs = found.windows(2).filter(|pair| change_places(side(&pair[0].shown), side(&pair[1].shown)));
        let finer = pairs.flat_map(|pair| (place(&pair[0]) + stride..place(&pair[1])).step_by(stride));
        found.extend(race(evaluator, asked, &finer.map(|at| ticks.at(at)).collect::<Vec<_>>())?);
        found.sort_by_key(place);
    }
    polish(evaluator, asked, &mut found)?;
    let gaps = Reading::from_parts(found.iter().map(|point| &point.gap), None);
    Ok(Balance {
        description: description.into(),
        variant: plan.variant_name(from),
        param: param.to_string().into(),
        left: plan.text(goal.sides[0].span),
        right: plan.text(goal.sides[1].span),
        until: relation(goal.until),
        has_target: goal.sides[1].is_literal(),
        is_share: gaps.unit == Unit::Share,
        recorded: gaps.recorded,
        crossings: crossings(&found, goal.until),
        points: found.into_iter().map(|point| point.shown).collect(),
    })
}

/// `--set` settles a param, and so does a variant that pins it, unless the goals read other variants too.
pub fn is_open(plan: &Plan, question: &study::Balance, from: &Point, param: &Param) -> bool {
    let reads_others = question.goals.iter().flat_map(|goal| &goal.sides).any(|side| plan.needs(side).other_variant);
    !plan.is_settled(param) && (reads_others || !plan.variant_pins(from.variant, param))
}

pub fn relation(until: Comparison) -> Relation {
    match until {
        Comparison::Less => Relation::Less,
        Comparison::AtMost => Relation::AtMost,
        Comparison::Greater => Relation::Greater,
        Comparison::AtLeast => Relation::AtLeast,
        _ => Relation::Equal,
    }
}

/// Leaves out the settings that are ruled out, or where a side is blank.
fn race(evaluator: Evaluator, asked: Asked, values: &[Constant]) -> Result<Vec<Measured>> {
    let mut found: Vec<Option<Measured>> = values.iter().map(|_| None).collect();
    for round in rounds(evaluator, values.len()) {
        let is_open = |&at: &usize| found[at].as_ref().is_none_or(|point| point.is_rough && !point.clearly_apart);
        let open: Vec<_> = (0..values.len()).filter(is_open).collect();
        let measured = measure(round, asked, open.iter().map(|&at| &values[at]).collect())?;
        open.into_iter().zip(measured).for_each(|(at, point)| found[at] = point);
    }
    Ok(found.into_iter().flatten().collect())
}

/// Runs in full the settings that a report quotes: those at and beside each crossing, or else round the nearest miss.
fn polish(evaluator: Evaluator, asked: Asked, found: &mut Vec<Measured>) -> Result<()> {
    loop {
        let distance = |&at: &usize| found[at].shown.gap.value.abs();
        let stretch = |crossing: Crossing| crossing.tied.unwrap_or((crossing.closest, crossing.closest));
        let mut stretches: Vec<_> = crossings(found, asked.goal.until).into_iter().map(stretch).collect();
        if stretches.is_empty() {
            stretches.extend((0..found.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|at| (at, at)));
        }
        let is_quoted = |at: usize| stretches.iter().any(|&(first, last)| first <= at + 1 && at <= last + 1);
        let rough: Vec<_> = (0..found.len()).filter(|&at| found[at].is_rough && is_quoted(at)).collect();
        if rough.is_empty() {
            return Ok(());
        }
        let measured = measure(evaluator, asked, rough.iter().map(|&at| &found[at].value).collect())?;
        for (at, point) in rough.into_iter().zip(measured).rev() {
            found.splice(at..=at, point);
        }
    }
}

fn measure(evaluator: Evaluator, asked: Asked, values: Vec<&Constant>) -> Result<Vec<Option<Measured>>> {
    let Asked { from, param, goal } = asked;
    let has_generator = goal.sides.iter().any(|side| evaluator.runner.plan.needs(side).generator);
    evaluator.each(&values, has_generator, |&value| {
        let point = evaluator.runner.plan.varied(from, param, value);
        let sides =
            evaluator.if_allowed(&point, |reader| Ok((reader.read(&goal.sides[0])?, reader.read(&goal.sides[1])?)))?;
        Ok(sides.and_then(|(left, right)| {
            let gap = left.minus(&right);
            let (low, high) = gap.number.as_ref()?.interval(CLEARLY);
            let [left, right, between] =
                [&left, &right, &gap].map(|side| side.number.as_ref().map(|number| number.estimate()));
            let shown = BalancePoint { setting: value_of(value), left: left?, right: right?, gap: between? };
            let is_rough =
                evaluator.is_screening() && [shown.left, shown.right].iter().any(|side| side.basis == Basis::Sampled);
            Some(Measured { value: value.clone(), shown, gap, clearly_apart: low > 0.0 || high < 0.0, is_rough })
        }))
    })
}

/// How the left side stands to the right. `Equal` takes in too close to call.
fn side(point: &BalancePoint) -> Ordering {
    if point.gap.contains(0.0) { Ordering::Equal } else { point.gap.value.total_cmp(&0.0) }
}

fn change_places(a: Ordering, b: Ordering) -> bool {
    a.is_ne() && a == b.reverse()
}

fn crossings(found: &[Measured], until: Comparison) -> Vec<Crossing> {
    let gap = |at: usize| found[at].shown.gap.value;
    // With `>=` and its like, a setting that meets the goal comes before a nearer one that misses it.
    let closest = |first: usize, last: usize| {
        let rank = |&at: &usize| (!holds(until, gap(at)), gap(at).abs());
        (first..=last).min_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(Ordering::Equal)).unwrap_or(first)
    };
    let (mut crossings, mut at) = (Vec::new(), 0);
    while at < found.len() {
        let here = side(&found[at].shown);
        if here.is_eq() {
            // One point in twenty of a level stretch seems to differ by chance, and does not end it.
            let stretch = (at..found.len()).take_while(|&next| !found[next].clearly_apart);
            let last = stretch.filter(|&next| side(&found[next].shown).is_eq()).last().unwrap_or(at);
            crossings.push(Crossing { closest: closest(at, last), tied: Some((at, last)) });
            at = last;
        } else if found.get(at + 1).is_some_and(|next| change_places(here, side(&next.shown))) {
            crossings.push(Crossing { closest: closest(at, at + 1), tied: None });
        }
        at += 1;
    }
    crossings
}
