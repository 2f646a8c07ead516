//! What `max`, `min`, `mean` and `sum` make of the settings of a generator over params.

use oddsmith_check::study::{Gather, Generator};
use oddsmith_results::Search as Found;

use super::large::Space;
use super::steps::{Candidate, Stage, WhenFixed, candidates, sift};
use super::{Evaluator, Reading, Unit, race};
use crate::Result;
use crate::plan::Point;
use crate::runner::Search;
use crate::statistics::Uncertain;

pub fn gather(evaluator: Evaluator, from: &Point, generator: &Generator) -> Result<Reading> {
    let (plan, search) = (evaluator.runner.plan, Search::default());
    let evaluator = evaluator.searching(&search);
    let when_fixed = if plan.needs(&generator.body).other_variant { WhenFixed::YieldsToSet } else { WhenFixed::Yields };
    let stages = &Stage::all(plan, from, &generator.steps, when_fixed)?;
    if matches!(generator.gather, Gather::Mean | Gather::Sum) {
        let all = candidates(evaluator, from, stages)?.map_err(|too_many| too_many.into_error())?;
        return over_all(evaluator, from, generator, &all);
    }
    let space = Space::new(evaluator, from, stages)?;
    if space.is_empty() {
        return over_all(evaluator, from, generator, &[]);
    }
    if !space.is_large()
        && let Ok(all) = candidates(evaluator, from, stages)?
    {
        return over_all(evaluator, from, generator, &all);
    }
    let (mut finalists, tried) = space.finalists(evaluator, generator)?;
    for stage in stages.iter().rev() {
        let Stage::If(test) = stage else { break };
        finalists = sift(evaluator, finalists, test)?;
    }
    let reading = over_all(evaluator, from, generator, &finalists)?;
    Ok(Reading { search: reading.search.map(|found| Found { tried, out_of: Some(space.size), ..found }), ..reading })
}

fn over_all(evaluator: Evaluator, from: &Point, generator: &Generator, candidates: &[Candidate]) -> Result<Reading> {
    let over = |keep: fn(&Candidate) -> bool| {
        let points: Vec<_> = candidates.iter().filter(|candidate| keep(candidate)).map(|kept| &kept.point).collect();
        match generator.gather {
            Gather::Max | Gather::Min => race::best(evaluator, &points, generator, from.settings.len()),
            Gather::Mean | Gather::Sum => total(evaluator, &points, generator),
        }
    };
    let mut reading = over(|candidate| candidate.passes)?;
    // The answer is only as sure as the `if`s are, so its interval takes in what else they could have given.
    if candidates.iter().any(|candidate| !candidate.sure) {
        for other in [over(|_| true)?, over(|candidate| candidate.sure)?].into_iter().filter_map(|other| other.number) {
            reading.number = reading.number.map(|number| number.widened_to(other.value));
        }
    }
    Ok(reading)
}

fn total(evaluator: Evaluator, points: &[&Point], generator: &Generator) -> Result<Reading> {
    let readings: Vec<_> = race::read_all(evaluator, points, &generator.body)?.into_iter().flatten().collect();
    if let Some(never) = readings.iter().find(|reading| reading.unit == Unit::Never) {
        return Ok(Reading { search: None, ..never.clone() });
    }
    let numbers: Option<Vec<_>> = readings.iter().map(|reading| reading.number.clone()).collect();
    let sum = numbers.map(Uncertain::sum);
    let reading = match generator.gather {
        Gather::Mean => Reading::from_parts(&readings, sum.map(|sum| sum.times(1.0 / readings.len() as f64))),
        _ => Reading { unit: Unit::Plain, ..Reading::from_parts(&readings, sum) },
    };
    Ok(Reading { search: None, ..reading })
}
