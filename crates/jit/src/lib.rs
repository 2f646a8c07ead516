//! The compiled Monte Carlo engine of oddsmith, for scenarios whose trials part ways too much to run in lock-step.
//!
//! `oddsmith_wasm` writes the Program as WebAssembly, and wasmtime or the browser turns that into machine code. Tasks,
//! seeds and tallies are those of `oddsmith_simulate`.

mod estimate;
#[cfg_attr(not(target_family = "wasm"), path = "runtime/native.rs")]
#[cfg_attr(target_family = "wasm", path = "runtime/browser.rs")]
mod runtime;
mod worker;

use oddsmith_program::{Distribution, Program};
use oddsmith_simulate::shared::Source;
use oddsmith_simulate::{Plan, Stopped};
use oddsmith_wasm::{Profile, flatten};

pub use self::estimate::Estimate;
pub use self::worker::Unable;

/// Enough to tell how often a busy branch is taken, in a small share of the time that compiling takes.
const PROFILED_TRIALS: u64 = 64;
const PROFILED_STEPS: u64 = 200_000;

/// Runs exactly `plan.trials` trials on the current rayon pool. `program` must have no open decisions.
///
/// The outer error says why it could not start.
pub fn simulate(program: &Program, plan: &Plan) -> Result<Result<Vec<Distribution>, Stopped>, Unable> {
    let flattened = flatten(program, &Profile::new(program, PROFILED_TRIALS, PROFILED_STEPS));
    worker::run(&Source::new(&flattened), plan)
}
