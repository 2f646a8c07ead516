//! A generator over params: which settings it goes through, and what `max`, `min`, `mean` and `sum` make of them.

use oddsmith_check::study::{Formula, Gather, Generator, Step};
use oddsmith_check::tree::Expr;
use oddsmith_compile::{Constant, Param};

use super::{Bench, Reading, Unit, race};
use crate::lab::{Search, in_parallel};
use crate::plan::Point;
use crate::statistics::Uncertain;
use crate::{Error, RUN_LIMIT, Result};

struct Candidate {
    point: Point,
    /// Whether its `if`s most likely let it through, and whether that is sure.
    passes: bool,
    sure: bool,
}

pub fn gather(bench: Bench, from: &Point, generator: &Generator) -> Result<Reading> {
    let search = Search::default();
    let bench = bench.searching(&search);
    let mut candidates = vec![Candidate { point: from.clone(), passes: true, sure: true }];
    for (at, step) in generator.steps.iter().enumerate() {
        candidates = match step {
            Step::For(over) => {
                let (param, values) = (&bench.lab.plan.param(&over.param)?, &over.value);
                let is_filtered = generator.steps[at..].iter().any(|step| matches!(step, Step::If(_)));
                let reads_others = bench.lab.plan.needs(&generator.body).other_variant;
                let is_fixed = bench.lab.plan.is_fixed(param)
                    || (!reads_others && bench.lab.plan.variant_pins(from.variant, param));
                spread(bench, &candidates, param, (!is_fixed).then_some(values), is_filtered)?
            }
            Step::If(test) => sift(bench, candidates, test)?,
        };
    }
    let over = |keep: fn(&Candidate) -> bool| {
        let points: Vec<_> = candidates.iter().filter(|candidate| keep(candidate)).map(|kept| &kept.point).collect();
        match generator.gather {
            Gather::Max | Gather::Min => race::best(bench, &points, generator, from.settings.len()),
            Gather::Mean | Gather::Sum => total(bench, &points, generator),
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

/// Each candidate at each value. Without `values`, somebody else has the last word on the param.
fn spread(
    bench: Bench,
    candidates: &[Candidate],
    param: &Param,
    values: Option<&Expr>,
    is_filtered: bool,
) -> Result<Vec<Candidate>> {
    let lists: Vec<Vec<Constant>> = in_parallel(candidates, |candidate| {
        bench.at(&candidate.point, |reader| {
            let list = match values {
                Some(values) => reader.setup.settings(param, values)?,
                None => vec![reader.setup.value(param)?],
            };
            bench.lab.tally.expect_settings(list.len())?;
            Ok(list)
        })
    })?;
    let count: usize = lists.iter().map(Vec::len).sum();
    if count > RUN_LIMIT && !is_filtered {
        return Err(Error::too_many_runs(&count.to_string()));
    }
    let each = candidates.iter().zip(&lists).flat_map(|(candidate, list)| {
        list.iter().map(|value| Candidate { point: candidate.point.with(param, value), ..*candidate })
    });
    Ok(each.collect())
}

/// Keeps those that `test` does not surely turn away. A test on figures gets more trials only while it is in doubt.
fn sift(bench: Bench, candidates: Vec<Candidate>, test: &Formula) -> Result<Vec<Candidate>> {
    let (lab, needs) = (bench.lab, bench.lab.plan.needs(test));
    let judge = |point: &Point| {
        if !needs.runs {
            return bench.at(point, |reader| {
                reader.read(test).map(Some).or_else(|error| reader.ruled_out()?.map(|_| None).ok_or(error))
            });
        }
        let mut truth = None;
        for bench in race::ladder(bench, candidates.len()) {
            truth = bench.if_allowed(point, |reader| reader.read(test))?;
            if truth.as_ref().is_none_or(|truth| truth.certain().is_some()) {
                break;
            }
        }
        Ok(truth)
    };
    let truths = bench.at_each(&candidates.iter().map(|it| &it.point).collect::<Vec<_>>(), test, judge)?;
    let kept = candidates.into_iter().zip(truths).filter_map(|(candidate, truth)| {
        let truth = truth.filter(|truth| truth.certain() != Some(false))?;
        // A rehearsal has no figures, so it counts every setting that might pass.
        let Some(passes) = truth.likely() else { return (needs.runs && lab.tally.is_rehearsal()).then_some(candidate) };
        Some(Candidate {
            passes: candidate.passes && passes,
            sure: candidate.sure && truth.certain().is_some(),
            ..candidate
        })
    });
    Ok(kept.collect())
}

fn total(bench: Bench, points: &[&Point], generator: &Generator) -> Result<Reading> {
    let readings: Vec<_> = race::read_all(bench, points, &generator.body)?.into_iter().flatten().collect();
    let numbers: Option<Vec<_>> = readings.iter().map(|reading| reading.number.clone()).collect();
    let sum = numbers.map(Uncertain::sum);
    let reading = match generator.gather {
        Gather::Mean => Reading::from_parts(&readings, sum.map(|sum| sum.times(1.0 / readings.len() as f64))),
        _ => Reading { unit: Unit::Plain, ..Reading::from_parts(&readings, sum) },
    };
    Ok(Reading { search: None, ..reading })
}
