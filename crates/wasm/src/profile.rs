//! How often each statement runs in a few trials. Their seeds are fixed, so a profile follows from the Program alone.

use oddsmith_program::{Interpreter, Program, Stmt};
use rustc_hash::FxHashMap;

/// A trial is cut short after so many statements.
const LONGEST_TRAIL: usize = 500_000;

pub struct Profile {
    pub trials: u64,
    pub steps: u64,
    runs: FxHashMap<*const Stmt, u64>,
}

impl Profile {
    /// Of up to so many trials, of which none starts after so many steps.
    pub fn new(program: &Program, most_trials: u64, most_steps: u64) -> Self {
        let (mut interpreter, mut runs, mut trials) = (Interpreter::new(program), FxHashMap::default(), 0);
        while trials < most_trials && interpreter.steps < most_steps {
            let trail = interpreter.trail(trials, LONGEST_TRAIL);
            trail.into_iter().for_each(|stmt| *runs.entry(std::ptr::from_ref(stmt)).or_default() += 1);
            trials += 1;
        }
        Self { trials, steps: interpreter.steps, runs }
    }

    /// `stmt` lies in the Program that was run, and not in a copy.
    pub fn runs(&self, stmt: &Stmt) -> f64 {
        self.runs.get(&std::ptr::from_ref(stmt)).map_or(0.0, |&runs| runs as f64)
    }
}
