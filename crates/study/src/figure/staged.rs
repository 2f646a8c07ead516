//! A search among more settings than can all be run in full. The first round has few trials and goes far and wide,
//! and each later round has more trials and looks round the leaders of the last.

use oddsmith_check::study::{Form, Formula};
use oddsmith_check::tree::{Expr, Node};
use oddsmith_compile::Setup;
use oddsmith_results::Basis;
use oddsmith_syntax::ast::Operator;
use rustc_hash::FxHashSet;

use super::{Evaluator, Reader, Reading, rounds};
use crate::Result;
use crate::explore::{self, Axis, Fitness, Objective, Place, Verdict};
use crate::plan::number;

/// The first round runs this share of the settings, within these bounds.
const SHARE_RUN: f64 = 0.015;
const FEWEST_RUNS: usize = 5_000;
pub const MOST_RUNS: usize = 20_000;

/// A dry run looks at so many settings, for their mistakes and their cost.
const DRY_RUN_SETTINGS: usize = 16;

/// All its rounds come to about this share of the trials that its runs would take in full.
const USUAL_SHARE: f64 = 0.03;

/// What a round makes of one setting.
pub struct Judged {
    pub fitness: Fitness,
    /// `None` if it took no run.
    pub basis: Option<Basis>,
}

pub struct Found {
    /// The allowed settings of the last round, best first.
    pub leaders: Vec<Place>,
    pub tried: usize,
}

impl Judged {
    /// Of a setting that falls short of being allowed by so much, as is known without a run.
    pub fn infeasible(shortfall: f64) -> Self {
        Self { fitness: Fitness::Infeasible(-shortfall), basis: None }
    }
}

pub fn size(axes: &[Axis]) -> f64 {
    axes.iter().map(|axis| axis.count as f64).product()
}

/// Starts from `start`. If there are at most [`MOST_RUNS`] settings, the first round goes through them all.
pub fn search(
    evaluator: Evaluator,
    axes: &[Axis],
    start: Place,
    judge: impl Fn(Evaluator, &[Place]) -> Result<Vec<Judged>>,
) -> Result<Found> {
    let (runner, size) = (evaluator.runner, size(axes));
    let is_small = size <= MOST_RUNS as f64;
    let first = if is_small { size as usize } else { ((size * SHARE_RUN) as usize).clamp(FEWEST_RUNS, MOST_RUNS) };
    let (mut leaders, mut tried) = (Vec::new(), FxHashSet::default());
    if runner.workload.is_dry_run() {
        runner.workload.expect_search(if is_small { first } else { first / 2 }, USUAL_SHARE)?;
    }
    for (at, round) in rounds(evaluator, first).into_iter().enumerate() {
        let mut is_sampled = false;
        let mut verdicts = |places: &[Place]| -> Result<Vec<Verdict>> {
            let judged = judge(round, places)?;
            tried.extend(places.iter().zip(&judged).filter(|(_, it)| it.basis.is_some()).map(|(it, _)| it.clone()));
            is_sampled |= judged.iter().any(|it| it.basis == Some(Basis::Sampled));
            Ok(judged.into_iter().map(|it| Verdict { fitness: it.fitness, took_a_run: it.basis.is_some() }).collect())
        };
        let mut objective =
            Objective::new(axes, explore::runs_in(at, first), runner.seed.wrapping_add(at as u64), &mut verdicts);
        match at {
            _ if runner.workload.is_dry_run() => {
                let places: Vec<_> =
                    (0..DRY_RUN_SETTINGS).map(|_| objective.anywhere()).chain([start.clone()]).collect();
                objective.judge(&places)?;
            }
            0 if is_small => objective.judge(&explore::everywhere(axes.iter().map(|axis| axis.count)))?,
            0 => explore::search(&mut objective, &[start.clone(), vec![0; axes.len()]])?,
            _ => explore::refine(&mut objective, &leaders)?,
        }
        leaders = objective.ranking();
        let allowed = leaders.partition_point(|place| matches!(objective.fitness(place), Fitness::Feasible(_)));
        if !(is_sampled && round.is_screening()) {
            leaders.truncate(allowed);
            break;
        }
    }
    Ok(Found { leaders, tried: tried.len() })
}

/// How far the params are from meeting every `require`. `None` if they do.
pub fn shortfall_of_requirements(reader: &Reader) -> Result<Option<f64>> {
    let tests = reader.plan().tree.requirements.iter().map(|claim| &claim.test);
    Ok(reader.ruled_out()?.map(|_| tests.map(|test| shortfall_of_constant(&reader.setup, test)).sum()))
}

/// How far `test` is from holding: 0 if it most likely does, and otherwise 1 and the gap between what it compares.
pub fn shortfall(reader: &Reader, test: &Formula) -> Result<f64> {
    Ok(match &test.form {
        _ if reader.read(test)?.likely() == Some(true) => 0.0,
        Form::Constant(expr) => shortfall_of_constant(&reader.setup, expr),
        Form::Chain(_, rest) if rest.iter().all(|(operator, _)| *operator == Operator::And) => {
            // The far side of an `and` may have no meaning here.
            test.parts().into_iter().map(|part| shortfall(reader, part).unwrap_or(1.0)).sum()
        }
        // A range's gap is to its nearer end.
        Form::Compare(..) | Form::Call(..) => {
            let parts = test.parts().into_iter().map(|part| reader.read(part)).collect::<Result<Vec<Reading>>>()?;
            let gaps = parts[1..].iter().filter_map(|other| Some(parts[0].minus(other).number?.value.abs()));
            1.0 + gaps.reduce(f64::min).unwrap_or(f64::MAX.sqrt())
        }
        _ => 1.0,
    })
}

fn shortfall_of_constant(setup: &Setup, test: &Expr) -> f64 {
    let value = |expr: &Expr| setup.evaluate(expr).ok();
    match &test.bare().node {
        _ if value(test).and_then(|value| value.truth()) == Some(true) => 0.0,
        Node::Chain(first, rest) if rest.iter().all(|(operator, _)| *operator == Operator::And) => {
            let parts = rest.iter().map(|(_, part)| part).chain([&**first]);
            parts.map(|part| shortfall_of_constant(setup, part)).sum()
        }
        Node::Compare(_, left, right) => {
            let ends = if let Node::Range { low, high, .. } = &right.bare().node { [low, high] } else { [right; 2] };
            let gap = |end: &Expr| Some((number(&value(left)?)? - number(&value(end)?)?).abs());
            1.0 + ends.into_iter().filter_map(|end| gap(end)).reduce(f64::min).unwrap_or(0.0)
        }
        _ => 1.0,
    }
}
