//! Picks one of the two sampling engines for a run. The choice follows from the scenario and the number of trials.

use oddsmith_jit::{Estimate, Unable};
use oddsmith_optimize::{FoldCache, fold_chance, needs_wide_numbers};
use oddsmith_program::{Distribution, Program};
use oddsmith_simulate::{Plan, Stopped};

use super::compiled::{Form, Outline};
use crate::Result;

/// An estimate is seldom out by more than this factor, and another form of a Program is seldom so much quicker.
const DOUBT: f64 = 4.0;
/// A run is worth a form for lock-step, and a block of trials to try it, if it takes so many times as long as compiling
/// that form would. Trying takes about four times as long as compiling.
const LONG: f64 = 10.0;

pub struct Sampled {
    pub outline: Outline,
    pub found: Result<Vec<Distribution>, Stopped>,
    /// Whether it was to be compiled, and this system would not have that. Its dice are then not those of other systems.
    pub is_uncompiled: bool,
}

/// Gives the Program in another form.
pub type Recompile<'a> = &'a dyn Fn(Form) -> Result<Program>;

struct Sampler<'a> {
    /// In the usual form.
    usual: &'a Ready,
    recompile: Recompile<'a>,
    folds: &'a FoldCache,
    plan: &'a Plan<'a>,
}

struct Ready {
    outline: Outline,
    program: Program,
}

pub fn sample(program: Program, recompile: Recompile, folds: &FoldCache, plan: &Plan) -> Result<Sampled> {
    let usual = Ready::new(program, folds);
    let sampler = Sampler { usual: &usual, recompile, folds, plan };
    match Estimate::new(&usual.program, plan.trials as f64) {
        Some(estimate) => sampler.quickest(&estimate),
        None => Ok(usual.in_lock_step(plan)),
    }
}

impl Ready {
    fn new(program: Program, folds: &FoldCache) -> Self {
        Self { outline: Outline::of(&program), program: fold_chance(program, folds) }
    }

    fn gave(&self, found: Result<Vec<Distribution>, Stopped>) -> Sampled {
        Sampled { outline: self.outline.clone(), found, is_uncompiled: false }
    }

    fn in_lock_step(&self, plan: &Plan) -> Sampled {
        self.gave(oddsmith_simulate::simulate(&self.program, plan))
    }
}

impl Sampler<'_> {
    /// `estimate` is that of the usual form.
    fn quickest(&self, estimate: &Estimate) -> Result<Sampled> {
        let trials = self.plan.trials;
        let (lock_step, compiled) = (estimate.lock_step(trials), estimate.compiled(trials));
        if lock_step.min(compiled) > LONG * estimate.compiling_inlined() {
            return self.long_run(estimate);
        }
        if lock_step < 2.0 * estimate.compiling() || DOUBT * lock_step < compiled {
            return Ok(self.usual.in_lock_step(self.plan));
        }
        let scalar = self.reformed(Form::Scalar { guesses: true });
        let scalar = scalar.as_ref().unwrap_or(self.usual);
        match Estimate::new(&scalar.program, trials as f64).map_or(estimate.compiling(), |it| it.compiled(trials)) {
            compiled if compiled < lock_step => self.compiled(scalar),
            _ => Ok(self.usual.in_lock_step(self.plan)),
        }
    }

    /// In lock-step, unless a block of trials shows that to be slower.
    fn long_run(&self, of_usual: &Estimate) -> Result<Sampled> {
        let (trials, reformed) = (self.plan.trials, self.reformed(Form::LockStep));
        let ready = reformed.as_ref().unwrap_or(self.usual);
        if !ready.program.routines.is_empty() {
            return self.compiled(self.reformed(Form::Scalar { guesses: true }).as_ref().unwrap_or(ready));
        }
        let estimate = reformed.as_ref().and_then(|ready| Estimate::new(&ready.program, trials as f64));
        let compiled = estimate.as_ref().unwrap_or(of_usual).compiled(trials);
        if let Some(found) = oddsmith_simulate::simulate_within(&ready.program, self.plan, compiled / trials as f64) {
            return Ok(ready.gave(found));
        }
        // Routines are not optimised, and the run is long enough to pay for doing without them.
        let scalar = self.usual.program.routines.is_empty().then(|| self.reformed(Form::Scalar { guesses: true }));
        self.compiled(scalar.flatten().as_ref().unwrap_or(ready))
    }

    fn compiled(&self, ready: &Ready) -> Result<Sampled> {
        match oddsmith_jit::simulate(&ready.program, self.plan) {
            Ok(Err(Stopped::Failed(failure))) if needs_wide_numbers(&failure) => {
                self.compiled(self.reformed(Form::Scalar { guesses: false }).as_ref().unwrap_or(self.usual))
            }
            Ok(found) => Ok(ready.gave(found)),
            Err(unable) => {
                let sampled = match self.usual.program.routines.is_empty() {
                    true => self.usual.in_lock_step(self.plan),
                    false => Ready::new((self.recompile)(Form::Inlined)?, self.folds).in_lock_step(self.plan),
                };
                Ok(Sampled { is_uncompiled: unable == Unable::Forbidden, ..sampled })
            }
        }
    }

    /// `None` where the usual form must do, as for best play, whose policy holds only for the Program that it was found on.
    fn reformed(&self, form: Form) -> Option<Ready> {
        let program = self.usual.program.goal.is_none().then(|| (self.recompile)(form).ok())??;
        Some(Ready::new(program, self.folds))
    }
}
