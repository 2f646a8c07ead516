//! `sensitivity`: what one step in each ranged param is worth.

use oddsmith_check::study::Formula;
use oddsmith_compile::{Constant, ParamInfo, ParamRange};
use oddsmith_program::tidy;
use oddsmith_results::{Effect, Exchange, Sensitivity, Step};
use oddsmith_syntax::Diagnostic;

use super::params;
use crate::Result;
use crate::figure::{Evaluator, Reading};
use crate::plan::{Point, decimal, number, step_size, value_of};
use crate::runner::{Search, each};
use crate::statistics::{CLEARLY, Uncertain};

/// The steps down and up in one param: where each goes, and how the figure changes.
struct Steps<'a> {
    info: &'a ParamInfo,
    taken: [Option<(Constant, Uncertain)>; 2],
}

pub fn answer(evaluator: Evaluator, point: &Point, formula: &Formula, description: &str) -> Result<Sensitivity> {
    let plan = evaluator.runner.plan;
    let (figure, mut infos) = evaluator.at(point, |reader| {
        Ok((reader.figure(formula, &reader.read(formula)?), params::read_by(plan, &reader.setup)?))
    })?;
    // A step that changes nothing in the trial then shares its run, and is worth exactly 0 and not a little noise.
    let search = Search::default();
    let evaluator = evaluator.searching(&search);
    evaluator.meet(&[point], formula)?;
    let start = evaluator.at(point, |reader| reader.read(formula))?;
    infos.retain(|info| info.range.is_some());
    if infos.is_empty() {
        let error = Diagnostic::unplaced("`sensitivity` steps through the params that have a range, and none has");
        return Err(error.help("give one a range, as in `param skill = 14 in 3..20`").into());
    }
    let mut all = each(&infos, plan.needs(formula).generator, |info| {
        let [down, up] = neighbours(info).map(|to| to.map(|to| step(evaluator, point, formula, &start, (info, to))));
        Ok(Steps { info, taken: [down.transpose()?.flatten(), up.transpose()?.flatten()] })
    })?;
    all.sort_by(|a, b| b.size().total_cmp(&a.size()));
    let (description, variant) = (description.into(), plan.variant_name(point));
    Ok(Sensitivity {
        description,
        variant,
        figure,
        exchanges: exchanges(&all),
        effects: all.iter().map(Steps::effect).collect(),
    })
}

fn neighbours(info: &ParamInfo) -> [Option<Constant>; 2] {
    match (&info.range, number(&info.value)) {
        (&Some(ParamRange::Interval { low, high, step, whole, .. }), Some(from)) => {
            let size = step_size(step, whole, (low, high));
            let to = |by: f64| Uncertain::sum([from, by].map(Uncertain::exact)).value;
            [-size, size].map(to).map(|to| (low..=high).contains(&tidy(to)).then(|| decimal(tidy(to))))
        }
        (Some(ParamRange::Choices(choices)), _) => {
            let mut choices: Vec<_> = choices.iter().collect();
            choices.sort_by(|a, b| number(a).unwrap_or(0.0).total_cmp(&number(b).unwrap_or(0.0)));
            let at = choices.iter().position(|&choice| *choice == info.value);
            [-1, 1].map(|by| choices.get(at?.checked_add_signed(by)?).map(|&choice| choice.clone()))
        }
        _ => [None, None],
    }
}

fn step(
    evaluator: Evaluator,
    from: &Point,
    formula: &Formula,
    start: &Reading,
    (info, to): (&ParamInfo, Constant),
) -> Result<Option<(Constant, Uncertain)>> {
    let point = from.nudged(&info.param, to.clone());
    if !evaluator.runner.plan.admits(&point) {
        return Ok(None);
    }
    let reading = evaluator.if_allowed(&point, |reader| reader.read(formula))?;
    Ok(reading.and_then(|reading| reading.minus(start).number).map(|change| (to, change)))
}

impl Steps<'_> {
    fn size(&self) -> f64 {
        self.taken.iter().flatten().map(|(_, change)| change.value.abs()).fold(0.0, f64::max)
    }

    fn effect(&self) -> Effect {
        let step = |(to, change): &(Constant, Uncertain)| Step { to: value_of(to), change: change.estimate() };
        let [down, up] = self.taken.each_ref().map(|taken| taken.as_ref().map(step));
        Effect { param: self.info.param.to_string().into(), value: value_of(&self.info.value), down, up }
    }

    /// Each step that surely changes the figure, with its size and sign: up, and then down.
    fn moves(&self) -> impl Iterator<Item = (f64, &Uncertain)> {
        self.taken.iter().rev().flatten().filter_map(|(to, change)| {
            let (step, (low, high)) = (tidy(number(to)? - number(&self.info.value)?), change.interval(CLEARLY));
            (low > 0.0 || high < 0.0).then_some((step, change))
        })
    }

    /// The step up. At the top of the range, it is the step down.
    fn lead(&self) -> Option<(f64, &Uncertain)> {
        self.moves().next().filter(|(step, _)| *step > 0.0 || self.taken[1].is_none())
    }
}

/// Prices a step in the strongest param in each of the others, by the step of theirs that goes the same way.
fn exchanges(ranked: &[Steps]) -> Vec<Exchange> {
    let Some((first, (step, gain))) = ranked.iter().enumerate().find_map(|(at, it)| Some((at, it.lead()?))) else {
        return Vec::new();
    };
    let exchange = |other: &Steps| {
        let alike = other.moves().find(|(_, its_gain)| its_gain.value.signum() == gain.value.signum());
        // A range may end before the step that would match. One that is there and falls short prices nothing.
        let is_at_end = other.taken.iter().any(Option::is_none);
        let (its_step, its_gain) = alike.or_else(|| other.moves().next().filter(|_| is_at_end))?;
        let amount = gain.over(its_gain)?.times(its_step * step.signum()).estimate();
        let [param, other] = [&ranked[first], other].map(|steps| steps.info.param.to_string().into());
        Some(Exchange { param, step: step.abs(), other, amount })
    };
    ranked[first + 1..].iter().filter_map(exchange).collect()
}
