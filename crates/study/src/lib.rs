//! Runs an oddsmith scenario and answers its studies. It prints nothing and touches no file.
//!
//! A `plan` holds the questions. The `runner` runs the scenario at a point, once, and `statistics` puts
//! intervals on what it finds. A `figure` is worked out from such runs, and `studies` are built on figures.
//! `footing` finds what each of them rests on, and `explore` searches grids too large to go through.

mod check;
mod error;
mod explore;
mod figure;
mod footing;
mod options;
mod plan;
mod runner;
mod seed;
mod statistics;
mod story;
mod studies;

pub use check::{TestResult, check};
pub use error::Error;
pub use options::{EngineChoice, Options, Progress, Watch};
pub use story::{Trace, TraceOptions, story_of, trace};
pub use studies::{Declared, declared_params, run};

/// The most runs in one study.
pub const RUN_LIMIT: usize = 100_000;

type Result<T, E = Error> = std::result::Result<T, E>;
