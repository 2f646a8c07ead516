//! A probability analyzer for game designers. This is its face for Rust programs; most people use the command.
//!
//! ```
//! use oddsmith::{Options, Scenario};
//!
//! let mut scenario = Scenario::from_text("attack.odds", "record hits = d20 + 5 >= 15")?;
//! let results = scenario.run(&Options::default())?;
//!
//! let chance = results.base[0].metrics[0].mean.unwrap();
//! assert!((chance.value - 0.55).abs() < 0.005);
//! println!("{}", oddsmith::report::markdown(&results));
//! # Ok::<(), oddsmith::Error>(())
//! ```

mod dice;
mod disk;
mod error;
mod pool;
mod scenario;

pub use dice::Dice;
pub use disk::Disk;
pub use error::{Cause, Error};
pub use oddsmith_compile::{Constant, Files, ParamInfo, ParamRange};
pub use oddsmith_report as report;
pub use oddsmith_results as results;
pub use oddsmith_study::{Declared, EngineChoice, Options, Progress, TraceOptions, Watch};
pub use oddsmith_syntax::{Diagnostic, Sources, Span};
pub use pool::thread_pool;
pub use scenario::{Scenario, Test, Trace};
