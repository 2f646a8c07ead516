//! The `for`s and `if`s of a generator over params, and the settings that they let through.

use oddsmith_check::study::{Formula, Setting, Step};
use oddsmith_check::tree::Expr;
use oddsmith_compile::{Constant, Param, Setup};

use super::{Evaluator, Reader, race};
use crate::plan::{Plan, Point, names};
use crate::runner::in_parallel;
use crate::{Error, RUN_LIMIT, Result};

pub struct Candidate {
    pub point: Point,
    /// Whether its `if`s most likely let it through, and whether that is sure.
    pub passes: bool,
    pub sure: bool,
}

/// What a `for` does where `--set` or the variant has fixed its param.
#[derive(Clone, Copy, PartialEq)]
pub enum WhenFixed {
    /// It keeps to that one value.
    Yields,
    /// It does so for `--set`. The figure reads other variants, which may leave the param open.
    YieldsToSet,
    Insists,
}

pub enum Stage<'a> {
    For(Loop<'a>),
    If(&'a Formula),
}

impl<'a> Stage<'a> {
    pub fn all(plan: &Plan, from: &Point, steps: &'a [Step], when_fixed: WhenFixed) -> Result<Vec<Self>> {
        let stage = |step: &'a Step| match step {
            Step::For(over) => Loop::new(plan, from, over, when_fixed).map(Self::For),
            Step::If(test) => Ok(Self::If(test)),
        };
        steps.iter().map(stage).collect()
    }

    pub fn as_loop(&self) -> Option<&Loop<'a>> {
        if let Self::For(over) = self { Some(over) } else { None }
    }
}

/// The settings of a list in a conclusion, which says what it says whatever else is set.
pub fn settings_listed(evaluator: Evaluator, from: &Point, steps: &[Step]) -> Result<Vec<Candidate>> {
    let stages = Stage::all(evaluator.runner.plan, from, steps, WhenFixed::Insists)?;
    candidates(evaluator, from, &stages)?.map_err(TooMany::into_error)
}

/// There are more settings to run than a study may have.
pub struct TooMany(usize);

impl TooMany {
    pub fn into_error(self) -> Error {
        Error::too_many_runs(&self.0.to_string())
    }
}

pub fn candidates(evaluator: Evaluator, from: &Point, stages: &[Stage]) -> Result<Result<Vec<Candidate>, TooMany>> {
    let mut candidates = vec![Candidate { point: from.clone(), passes: true, sure: true }];
    for (at, stage) in stages.iter().enumerate() {
        // Only a test that needs no run can still bring their number down in time.
        let is_free = |stage: &Stage| matches!(stage, Stage::If(test) if !evaluator.runner.plan.needs(test).runs);
        let is_too_many = |count: usize| count > RUN_LIMIT && !stages[at..].iter().any(is_free);
        candidates = match stage {
            Stage::For(over) => {
                let lists = lists(evaluator, &candidates, over)?;
                let count = lists.iter().map(Vec::len).sum();
                if is_too_many(count) {
                    return Ok(Err(TooMany(count)));
                }
                let each = candidates.iter().zip(&lists).flat_map(|(candidate, list)| {
                    list.iter().map(|value| Candidate { point: over.enter(&candidate.point, value), ..*candidate })
                });
                each.collect()
            }
            Stage::If(_) if candidates.len() > RUN_LIMIT && !is_free(stage) => break,
            Stage::If(test) => sift(evaluator, candidates, test)?,
        };
    }
    Ok(if candidates.len() > RUN_LIMIT { Err(TooMany(candidates.len())) } else { Ok(candidates) })
}

/// One `for`.
pub struct Loop<'a> {
    pub param: Param,
    /// `None` where somebody else has the last word on the param.
    values: Option<&'a Expr>,
    is_forced: bool,
}

impl<'a> Loop<'a> {
    fn new(plan: &Plan, from: &Point, over: &'a Setting, when_fixed: WhenFixed) -> Result<Self> {
        let setup = plan.unvaried()?;
        let param = setup.param(&over.param)?;
        let is_fixed =
            plan.is_fixed(&param) || (when_fixed != WhenFixed::YieldsToSet && plan.variant_pins(from.variant, &param));
        // `for rank in 1..rank - 1` starts from the value that was fixed, and a `with` has already overruled it.
        let is_forced = is_fixed
            && (when_fixed == WhenFixed::Insists || from.is_forced(&param) || names(&setup, &over.value, &param));
        Ok(Self { param, values: (!is_fixed || is_forced).then_some(&over.value), is_forced })
    }

    /// Whether its values rest on `param`.
    pub fn reads(&self, setup: &Setup, param: &Param) -> bool {
        self.values.is_some_and(|values| setup.params_read(values).iter().any(|read| read.overlaps(param)))
    }

    pub fn values(&self, reader: &Reader) -> Result<Vec<Constant>> {
        Ok(match self.values {
            Some(values) => reader.resting_on(values).settings(&self.param, values)?,
            None => vec![reader.setup.value(&self.param)?],
        })
    }

    pub fn enter(&self, from: &Point, value: &Constant) -> Point {
        let point = from.with(&self.param, value);
        if self.is_forced { point.forcing(vec![(self.param.clone(), value.clone())]) } else { point }
    }
}

/// The values of a `for` at each candidate.
fn lists(evaluator: Evaluator, candidates: &[Candidate], over: &Loop) -> Result<Vec<Vec<Constant>>> {
    in_parallel(candidates, |candidate| {
        let list = evaluator.at(&candidate.point, |reader| over.values(reader))?;
        evaluator.runner.workload.expect_settings(list.len())?;
        Ok(list)
    })
}

/// Keeps those that `test` does not surely turn away. A test on figures gets more trials only while it is in doubt.
pub fn sift(evaluator: Evaluator, candidates: Vec<Candidate>, test: &Formula) -> Result<Vec<Candidate>> {
    let (runner, needs) = (evaluator.runner, evaluator.runner.plan.needs(test));
    let judge = |point: &Point| {
        if !needs.runs {
            return evaluator.at(point, |reader| {
                reader.read(test).map(Some).or_else(|error| reader.ruled_out()?.map(|_| None).ok_or(error))
            });
        }
        let mut truth = None;
        for evaluator in race::rounds(evaluator, candidates.len()) {
            truth = evaluator.if_allowed(point, |reader| reader.read(test))?;
            if truth.as_ref().is_none_or(|truth| truth.certain().is_some()) {
                break;
            }
        }
        Ok(truth)
    };
    let truths = evaluator.at_each(&candidates.iter().map(|it| &it.point).collect::<Vec<_>>(), test, judge)?;
    let kept = candidates.into_iter().zip(truths).filter_map(|(candidate, truth)| {
        let truth = truth.filter(|truth| truth.certain() != Some(false))?;
        // A dry run has no figures, so it counts every setting that might pass.
        let Some(passes) = truth.likely() else {
            return (needs.runs && runner.workload.is_dry_run()).then_some(candidate);
        };
        Some(Candidate {
            passes: candidate.passes && passes,
            sure: candidate.sure && truth.certain().is_some(),
            ..candidate
        })
    });
    Ok(kept.collect())
}
