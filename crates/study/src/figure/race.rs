//! Finds the best of many settings. All get a few trials, and only those that have not clearly lost get more.

use oddsmith_check::study::{Formula, Gather, Generator};
use oddsmith_results::{Basis, Candidate, Search, Setting};

use super::{Evaluator, Reading, Unit};
use crate::Result;
use crate::plan::{Point, shown};
use crate::seed::Effort;
use crate::statistics::{CLEARLY, Uncertain};

/// Each round has this many times the trials of the last.
const GROWTH: u64 = 4;
const FEWEST_TRIALS: u64 = 1_500;

/// Fewer settings than this are all run in full: a race would save little.
const FEWEST_RACED: usize = 10;

/// A race takes about this share of the trials, and runs about so many settings in full besides.
const USUAL_SHARE: f64 = 0.1;
const USUAL_FINALISTS: f64 = 3.0;

const RIVALS_LISTED: usize = 10;

struct Contender<'a> {
    point: &'a Point,
    reading: Reading,
    /// The figure, turned so that more is better.
    score: Option<Uncertain>,
}

/// The rounds of a race among so many settings. The last is `evaluator` itself, but a dry run gets one round that
/// stands for them all.
pub fn rounds(evaluator: Evaluator, settings: usize) -> Vec<Evaluator> {
    let fewer =
        |trials: &u64| Some(trials / GROWTH).filter(|&trials| settings >= FEWEST_RACED && trials >= FEWEST_TRIALS);
    let mut trials: Vec<_> = std::iter::successors(Some(evaluator.effort.trials), fewer).collect();
    if evaluator.runner.workload.is_dry_run() && trials.len() > 1 {
        trials = vec![(evaluator.effort.trials as f64 * (USUAL_SHARE + USUAL_FINALISTS / settings as f64)) as u64];
    }
    trials
        .into_iter()
        .rev()
        .map(|trials| Evaluator { effort: Effort { trials, ..evaluator.effort }, ..evaluator })
        .collect()
}

/// `None` at the points that are ruled out.
pub fn read_all(evaluator: Evaluator, points: &[&Point], formula: &Formula) -> Result<Vec<Option<Reading>>> {
    evaluator.at_each(points, formula, |point| evaluator.if_allowed(point, |reader| reader.read(formula)))
}

/// The first `inherited` settings of each point are not the generator's own.
pub fn best(evaluator: Evaluator, points: &[&Point], generator: &Generator, inherited: usize) -> Result<Reading> {
    let sign = if generator.gather == Gather::Max { 1.0 } else { -1.0 };
    let (mut field, mut tried) = (Vec::new(), 0);
    let mut left = points.to_vec();
    for round in rounds(evaluator, points.len()) {
        let readings = left.iter().zip(read_all(round, &left, &generator.body)?);
        let contender = |(&point, reading): (_, Option<Reading>)| {
            reading.map(|reading| Contender {
                point,
                score: reading.number.as_ref().map(|number| number.times(sign)),
                reading,
            })
        };
        field = readings.filter_map(contender).collect();
        tried = tried.max(field.len());
        drop_losers(&mut field);
        left = field.iter().map(|contender| contender.point).collect();
        if left.len() <= 1 || field.iter().all(|contender| contender.score.as_ref().is_some_and(is_settled)) {
            break;
        }
    }
    // It is above every number.
    let never = field.iter().find(|contender| contender.reading.unit == Unit::Never);
    if let Some(never) = never.filter(|_| sign > 0.0 || leader(&field).is_none()) {
        let winner = never.point.settings[inherited..].iter().map(shown).collect();
        let search = (sign > 0.0).then(|| Search { winner, is_max: true, tried, ..Search::default() });
        return Ok(Reading { search, ..never.reading.clone() });
    }
    let Some((winner, score)) = leader(&field) else {
        return Ok(Reading {
            search: None,
            ..Reading::from_parts(field.iter().map(|contender| &contender.reading), None)
        });
    };
    let mut reading = winner.reading.clone();
    // The trials that picked the winner flatter it.
    if points.len() > 1 && !is_settled(score) {
        reading = evaluator.afresh().at(winner.point, |reader| reader.read(&generator.body))?;
    }
    let is_nested = generator.body.is_search(&evaluator.runner.plan.tree.studies.stats);
    let settings = |point: &Point, reading: &Reading| {
        let inner = reading.search.iter().filter(|_| is_nested).flat_map(|search| search.winner.iter().cloned());
        point.settings[inherited..].iter().map(shown).chain(inner).collect::<Vec<Setting>>()
    };
    let rivals = rivals(&field, winner, score);
    let listed = rivals.iter().take(RIVALS_LISTED).filter_map(|rival| {
        let estimate = rival.reading.number.as_ref()?.estimate();
        Some(Candidate { settings: settings(rival.point, &rival.reading), estimate })
    });
    let search = Search {
        part: None,
        is_max: generator.gather == Gather::Max,
        is_share: reading.unit == Unit::Share,
        winner: settings(winner.point, &reading),
        score: reading.number.as_ref().map(Uncertain::estimate),
        rivals: listed.collect(),
        rival_count: rivals.len(),
        tried,
        out_of: None,
    };
    Ok(Reading { search: Some(search), ..reading })
}

fn is_settled(score: &Uncertain) -> bool {
    score.basis != Basis::Sampled
}

/// One that is undefined so far stays: more trials may reach its condition.
fn drop_losers(field: &mut Vec<Contender>) {
    let intervals: Vec<_> =
        field.iter().map(|contender| contender.score.as_ref().map(|score| score.interval(CLEARLY))).collect();
    let bar = intervals.iter().flatten().map(|&(low, _)| low).reduce(f64::max).map(Uncertain::exact);
    let mut reaches = intervals.iter().map(|interval| match (interval, &bar) {
        (Some((_, high)), Some(bar)) => Uncertain::exact(*high).minus(bar).value >= 0.0,
        _ => true,
    });
    field.retain(|_| reaches.next() == Some(true));
}

/// The first of those with the best score.
fn leader<'a>(field: &'a [Contender]) -> Option<(&'a Contender<'a>, &'a Uncertain)> {
    let scored = field.iter().filter_map(|contender| Some((contender, contender.score.as_ref()?)));
    scored.reduce(|best, next| if next.1.minus(best.1).value > 0.0 { next } else { best })
}

/// Those that tie with the winner or are too close to call, best first.
fn rivals<'a>(field: &'a [Contender], winner: &Contender, best: &Uncertain) -> Vec<&'a Contender<'a>> {
    let others = field.iter().filter(|&contender| !std::ptr::eq(contender, winner));
    let gaps = others.filter_map(|contender| Some((contender, best.minus(contender.score.as_ref()?).estimate())));
    let mut close: Vec<_> = gaps.filter(|(_, gap)| gap.contains(0.0)).collect();
    close.sort_by(|a, b| a.1.value.total_cmp(&b.1.value));
    close.into_iter().map(|(contender, _)| contender).collect()
}
