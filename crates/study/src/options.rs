//! What the caller asks for, and how it follows the work.

use std::num::NonZeroU64;
use std::sync::atomic::{AtomicBool, Ordering};

use oddsmith_results::Results;
use oddsmith_syntax::Diagnostic;

use crate::{Error, Result};

#[derive(Clone, Debug)]
pub struct Options {
    /// Each is `NAME=VALUE`.
    pub sets: Vec<String>,
    /// Whether a `sweep` or a `balance` still goes through a param that `sets` names, as it should under a slider.
    pub studies_vary_sets: bool,
    /// Each is `NAME=VALUES`. Together they make one grid.
    pub sweeps: Vec<String>,
    /// Studies in the language's own words.
    pub studies: Vec<String>,
    pub no_studies: bool,
    pub engine: EngineChoice,
    /// Trials a run. Turns [`EngineChoice::Auto`] into [`EngineChoice::Simulate`]. Without it or a precision, a run
    /// gets the scenario's `trials`, or else a million, or fewer if the job is long.
    pub trials: Option<u64>,
    /// For a quick look: so many trials a run whatever else is asked, or exact figures where those are as quick.
    pub draft: Option<NonZeroU64>,
    /// Sets the trials so that every mean is within this share of its standard deviation.
    pub precision: Option<f64>,
    /// A job is long if it would take one core more than about this. It goes by counted work, and never the clock.
    pub budget_seconds: f64,
    pub seed: u64,
    /// Whether to narrate example trials.
    pub examples: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EngineChoice {
    /// Exact where that is cheap.
    #[default]
    Auto,
    Simulate,
    Exact,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            sets: Vec::new(),
            studies_vary_sets: false,
            sweeps: Vec::new(),
            studies: Vec::new(),
            no_studies: false,
            engine: EngineChoice::Auto,
            trials: None,
            draft: None,
            precision: None,
            budget_seconds: 5.0,
            seed: 1,
            examples: false,
        }
    }
}

impl Options {
    pub(crate) fn engine_and_trials(&self) -> Result<(EngineChoice, Option<u64>)> {
        let refuse = |message, help| Err(Diagnostic::unplaced(message).help(help).into());
        match (self.engine, self.trials, self.precision) {
            _ if self.draft.is_some() => Ok((EngineChoice::Auto, self.draft.map(u64::from))),
            (EngineChoice::Exact, Some(_), _) => {
                refuse("the exact engine runs no trials", "leave out --trials or --engine exact")
            }
            (_, Some(_), Some(_)) => refuse("--trials and --precision both set the trials", "leave one of them out"),
            (_, Some(0), _) => refuse("a run needs at least one trial", "try --trials 1M"),
            (_, Some(trials), _) => Ok((EngineChoice::Simulate, Some(trials))),
            (engine, _, Some(share @ 1e-7..=1.0)) => {
                Ok((engine, Some(oddsmith_program::tidy((1.96 / share) * (1.96 / share)).ceil() as u64)))
            }
            (_, _, Some(_)) => refuse("the precision must be from 0.00001% to 100%", "try --precision 0.1%"),
            (engine, None, None) => Ok((engine, None)),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Watch<'a> {
    /// Called from any thread, and first with nothing done, before any run.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
    /// Given the results so far, after the base runs and after each study but the last.
    pub partial: Option<&'a (dyn Fn(Results) + Sync)>,
    pub cancel: Option<&'a AtomicBool>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// How many different settings there are to run.
    pub runs: u64,
    /// From 0 to 1.
    pub done: f64,
}

impl Watch<'_> {
    pub(crate) fn go_on(&self) -> Result<()> {
        if self.cancel.is_some_and(|cancel| cancel.load(Ordering::Relaxed)) { Err(Error::Interrupted) } else { Ok(()) }
    }
}
