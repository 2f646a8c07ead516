//! `metagame`: every matchup, and the shares of play at which nobody gains by changing builds.
//!
//! Each player is as likely to get either seat. So a build's edge over another is half of its figure against that one,
//! less that one's against it, and the edges make a symmetric zero-sum game whatever the seats and the draws are worth.

use oddsmith_check::study;
use oddsmith_compile::Constant;
use oddsmith_matrix::{Game, Solver};
use oddsmith_results::{Basis, Build, Estimate, Metagame, Z95};
use oddsmith_syntax::Diagnostic;

use crate::explore::Random;
use crate::figure::{Evaluator, Reading, Unit};
use crate::plan::{Point, some_values, value_of};
use crate::runner::{Search, in_parallel};
use crate::statistics::{CLEARLY, Uncertain};
use crate::{Error, RUN_LIMIT, Result};

/// A sampled chart is drawn again so many times within its intervals, to see how far the shares can move.
const REDRAWS: usize = 400;
/// Past this many builds, it is drawn a quarter as often.
const MANY_BUILDS: usize = 60;

/// Exact matchups that mirror each other to within this share of the largest are taken to agree.
const ROUNDING: f64 = 1e-9;

/// A row for each build.
type Chart<T> = Vec<Vec<T>>;

/// `None` in a dry run.
pub fn answer(
    evaluator: Evaluator,
    from: &Point,
    question: &study::Metagame,
    description: &str,
) -> Result<Option<Metagame>> {
    let (runner, plan) = (evaluator.runner, evaluator.runner.plan);
    let (names, readings) = matchups(evaluator, from, question)?;
    if runner.workload.is_dry_run() {
        return Ok(None);
    }
    let is_share = Reading::from_parts(readings.iter().flatten(), None).unit == Unit::Share;
    let has_figure = |a: usize, b: usize| readings[a][b].number.is_some() || readings[b][a].number.is_some();
    let kept: Vec<_> = (0..names.len()).filter(|&a| (0..names.len()).any(|b| has_figure(a, b))).collect();
    let figures: Chart<_> = chart(kept.len(), |a, b| readings[kept[a]][kept[b]].number.clone());
    let unplayed = pairs(kept.len()).map(|(a, b)| (kept[a], kept[b])).find(|&(a, b)| a != b && !has_figure(a, b));
    if let Some((a, b)) = unplayed.or(kept.is_empty().then_some((0, names.len() - 1))) {
        let error =
            Diagnostic::new(question.figure.span, format!("this has no value for {} against {}", names[a], names[b]));
        return Err(error
            .help("each pair needs one, in one seat at least: see that no `require` rules both out")
            .into());
    }
    let even = if is_share { 0.5 } else { even_figure(&figures) };
    let edges = chart(kept.len(), |a, b| match (&figures[a][b], &figures[b][a]) {
        (Some(ours), Some(theirs)) if a != b => ours.minus(theirs).times(0.5),
        (Some(ours), None) => ours.minus(&Uncertain::exact(even)),
        (None, Some(theirs)) => Uncertain::exact(even).minus(theirs),
        _ => Uncertain::exact(0.0),
    });
    let (shares, is_one_of_several) = shares(&edges, runner.seed)?;
    let tiers = tiers(&edges);
    let build = |at: usize| {
        let figure = |edge: Uncertain| Uncertain::sum([edge, Uncertain::exact(even)]).estimate();
        let weighted = |weight: &dyn Fn(usize) -> f64| {
            figure(Uncertain::sum(edges[at].iter().enumerate().map(|(other, edge)| edge.times(weight(other)))))
        };
        Build {
            name: value_of(&names[kept[at]]),
            share: shares[at],
            tier: tiers[at],
            first_seat: figures[at].iter().map(|figure| figure.as_ref().map(Uncertain::estimate)).collect(),
            matchups: edges[at].iter().cloned().map(figure).collect(),
            average: weighted(&|_| 1.0 / (kept.len() - 1).max(1) as f64),
            against_field: weighted(&|other| shares[other].value),
            outclassed_by: (0..kept.len()).filter(|&other| outclasses(&edges[other], &edges[at])).collect(),
        }
    };
    let seat = |name| Ok::<_, Error>(plan.param(name)?.to_string().into());
    Ok(Some(Metagame {
        description: description.into(),
        variant: plan.variant_name(from),
        figure: plan.text(question.figure.span),
        is_share,
        seats: [seat(&question.seats[0].param)?, seat(&question.seats[1].param)?],
        builds: (0..kept.len()).map(build).collect(),
        even,
        seats_disagree: worst_disagreement(&figures, even),
        is_one_of_several,
    }))
}

fn chart<T>(count: usize, cell: impl Fn(usize, usize) -> T) -> Chart<T> {
    (0..count).map(|a| (0..count).map(|b| cell(a, b)).collect()).collect()
}

/// Each once, a build against itself included.
fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..count).flat_map(move |a| (a..count).map(move |b| (a, b)))
}

/// The builds, and the figure with each in the first seat against each.
fn matchups(evaluator: Evaluator, from: &Point, question: &study::Metagame) -> Result<(Vec<Constant>, Chart<Reading>)> {
    let [first, second] = question.seats.each_ref().map(|seat| {
        evaluator.at(from, |reader| {
            let param = reader.setup.param(&seat.param)?;
            let builds = reader.resting_on(&seat.value).settings(&param, &seat.value)?;
            Ok((some_values(&param, builds, &seat.value)?, param))
        })
    });
    let ((builds, first), (rivals, second)) = (first?, second?);
    if first.overlaps(&second) {
        let error = Diagnostic::new(question.seats[1].param.span, "the two seats need two different params");
        return Err(error.help("declare one for each side, as in `for a in fighters against b`").into());
    }
    if builds.len() * builds.len() > RUN_LIMIT {
        return Err(Error::too_many_runs(&(builds.len() * builds.len()).to_string()));
    }
    // The chart is of every matchup, whatever `--set` or a variant says of the seats.
    let seated = |build: &Constant, rival: &Constant| {
        from.forcing(vec![(first.clone(), build.clone()), (second.clone(), rival.clone())])
    };
    let points: Vec<_> = builds.iter().flat_map(|build| rivals.iter().map(|rival| seated(build, rival))).collect();
    let search = Search::default();
    let evaluator = evaluator.backing_off(&search);
    let readings = evaluator.each(&points, evaluator.runner.plan.needs(&question.figure).generator, |point| {
        Ok(evaluator.if_allowed(point, |reader| reader.read(&question.figure))?.unwrap_or(Reading::UNKNOWN))
    })?;
    Ok((builds, readings.chunks(rivals.len()).map(<[_]>::to_vec).collect()))
}

/// A figure that goes below 0 is a lead, and even at 0. Any other is even at its average.
fn even_figure(figures: &Chart<Option<Uncertain>>) -> f64 {
    let values: Vec<_> = figures.iter().flatten().flatten().map(|figure| figure.value).collect();
    if values.iter().any(|&value| value < 0.0) { 0.0 } else { values.iter().sum::<f64>() / values.len() as f64 }
}

/// The pair whose two figures are furthest from adding up to twice `even`, if chance cannot explain that.
fn worst_disagreement(figures: &Chart<Option<Uncertain>>, even: f64) -> Option<(usize, usize)> {
    let all = pairs(figures.len());
    // The more pairs, the further the furthest strays by chance.
    let caution = CLEARLY.max(((2.0 * libm::log(all.clone().count() as f64)).sqrt() + 1.5) / Z95);
    let slack = ROUNDING * figures.iter().flatten().flatten().fold(0.0, |most, figure| figure.value.abs().max(most));
    let excess = |(a, b): (usize, usize)| {
        let total = Uncertain::sum([figures[a][b].clone()?, figures[b][a].clone()?, Uncertain::exact(-2.0 * even)]);
        let (low, high) = total.interval(caution);
        (low > slack || high < -slack).then_some(((a, b), total.value.abs()))
    };
    all.filter_map(excess)
        .reduce(|worst, next| if next.1 > worst.1 + slack { next } else { worst })
        .map(|(pair, _)| pair)
}

/// Whether the edges of one build are clearly no worse than another's against anyone, and clearly better against some.
fn outclasses(ours: &[Uncertain], theirs: &[Uncertain]) -> bool {
    let leads = || ours.iter().zip(theirs).map(|(ours, theirs)| ours.minus(theirs).estimate());
    let is_sure_lead = |lead: Estimate| lead.low > ROUNDING;
    leads().all(|lead| is_sure_lead(lead) || lead.value.abs() <= ROUNDING) && leads().any(is_sure_lead)
}

/// The most even equilibrium among `builds`, and whether the simplex method found another.
fn equilibrium(edges: &Chart<Uncertain>, builds: &[usize]) -> (Vec<f64>, bool) {
    let payoffs: Vec<_> = builds.iter().flat_map(|&a| builds.iter().map(move |&b| edges[a][b].value)).collect();
    let (game, mut solver) = (Game::new(&payoffs, builds.len()), Solver::default());
    let shares = solver.solve_evenly(game).rows;
    let differs = solver.solve(game).rows.iter().zip(&shares).any(|(a, b)| (a - b).abs() > ROUNDING);
    (shares, differs)
}

/// A sampled share's interval is from a parametric bootstrap.
fn shares(edges: &Chart<Uncertain>, seed: u64) -> Result<(Vec<Estimate>, bool)> {
    let count = edges.len();
    let (shares, is_one_of_several) = equilibrium(edges, &Vec::from_iter(0..count));
    let estimates = chart(count, |a, b| edges[a][b].estimate());
    let basis = estimates.iter().flatten().fold(Basis::Exact, |basis, edge| basis.max(edge.basis));
    let redraws = match count {
        _ if basis != Basis::Sampled => 0,
        ..=MANY_BUILDS => REDRAWS,
        _ => REDRAWS / 4,
    };
    let redrawn = in_parallel(&Vec::from_iter(0..redraws as u64), |&draw| {
        let (mut random, mut payoffs) = (Random::new(seed ^ draw << 32), vec![0.0; count * count]);
        for (a, b) in pairs(count).filter(|(a, b)| a != b) {
            let Estimate { value, low, high, .. } = estimates[a][b];
            payoffs[a * count + b] = value + random.normal() * (high - low) / (2.0 * Z95);
            payoffs[b * count + a] = -payoffs[a * count + b];
        }
        Ok(Solver::default().solve(Game::new(&payoffs, count)).rows.clone())
    })?;
    let estimate = |(at, &value): (usize, &f64)| {
        let mut seen: Vec<_> = redrawn.iter().map(|shares| shares[at]).collect();
        seen.sort_by(f64::total_cmp);
        let (low, high) = (seen.get(redraws / 40), seen.iter().rev().nth(redraws / 40));
        Estimate {
            value,
            low: low.map_or(value, |it| it.min(value)),
            high: high.map_or(value, |it| it.max(value)),
            basis,
        }
    };
    Ok((shares.iter().enumerate().map(estimate).collect(), is_one_of_several))
}

fn tiers(edges: &Chart<Uncertain>) -> Vec<usize> {
    let (mut tiers, mut left, mut tier) = (vec![0; edges.len()], Vec::from_iter(0..edges.len()), 0);
    while !left.is_empty() {
        tier += 1;
        for (&build, share) in left.iter().zip(equilibrium(edges, &left).0) {
            tiers[build] = if share > 0.0 { tier } else { 0 };
        }
        left.retain(|&build| tiers[build] == 0);
    }
    tiers
}
