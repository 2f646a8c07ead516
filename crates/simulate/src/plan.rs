//! What a run is asked for, and why it may stop.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use oddsmith_program::Failure;

use crate::level::SimdLevel;

/// Which trials to run. `Plan::new(trials, seed)` fills in the rest.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub trials: u64,
    /// Already mixed with the run's params.
    pub seed: u64,
    /// Runs with one seed and different streams share no trial.
    pub stream: u64,
    /// The most that the processor is asked for. It changes the speed and never the result.
    pub simd: SimdLevel,
    /// Told, from any thread, how many more trials are done.
    pub progress: Option<&'a (dyn Fn(u64) + Sync)>,
    pub cancel: Option<&'a AtomicBool>,
}

impl Plan<'_> {
    pub fn new(trials: u64, seed: u64) -> Self {
        Self { trials, seed, stream: 0, simd: SimdLevel::from_environment(), progress: None, cancel: None }
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancel.is_some_and(|cancel| cancel.load(Relaxed))
    }
}

/// Why a run gave no distributions.
#[derive(Clone, Debug, PartialEq)]
pub enum Stopped {
    Failed(Failure),
    Interrupted,
}
