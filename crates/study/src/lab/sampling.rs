//! Picks one of the two sampling engines for a run. The choice follows from the scenario and the number of trials.

use oddsmith_jit::Estimate;
use oddsmith_optimize::{FoldCache, fold_chance};
use oddsmith_program::{Distribution, Program};
use oddsmith_simulate::{Plan, Stopped};

use super::compiled::{Form, Outline};
use crate::Result;

/// The scalar form of a Program is seldom so many times quicker to run than the usual one.
const MOST_GAIN: f64 = 4.0;

pub type Sampled = Result<(Outline, Vec<Distribution>), Stopped>;

/// Gives the Program in another form.
pub type Recompile<'a> = &'a dyn Fn(Form) -> Result<Program>;

/// With `may_reform`, the compiled engine gets a form of its own.
pub fn sample(
    program: Program,
    recompile: Recompile,
    may_reform: bool,
    folds: &FoldCache,
    plan: &Plan,
) -> Result<Sampled> {
    let prepared = |program: Program| (Outline::of(&program), fold_chance(program, folds));
    let mut usual = prepared(program);
    if let Some(Estimate { lock_step, compiled }) = Estimate::new(&usual.1, plan.trials)
        && compiled < MOST_GAIN * lock_step
    {
        let scalar = may_reform.then(|| recompile(Form::Scalar).ok()).flatten().map(prepared);
        let (outline, program) = scalar.as_ref().unwrap_or(&usual);
        if Estimate::new(program, plan.trials).is_none_or(|scalar| scalar.compiled < lock_step)
            && let Some(found) = oddsmith_jit::simulate(program, plan)
        {
            return Ok(found.map(|found| (outline.clone(), found)));
        }
    }
    if !usual.1.routines.is_empty() {
        usual = prepared(recompile(Form::WrittenOut)?);
    }
    Ok(oddsmith_simulate::simulate(&usual.1, plan).map(|found| (usual.0, found)))
}
