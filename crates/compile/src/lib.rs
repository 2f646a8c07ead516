//! Turns an oddsmith scenario and its params into a Program.
//!
//! A [`Scenario`] is read and checked once. Each choice of params is a [`Setup`], which compiles anew,
//! since params are constants to the compiler.
//!
//! ```
//! use oddsmith_compile::{NoFiles, Options, Scenario};
//!
//! let scenario = Scenario::from_text("luck.odds", "record lucky = d20 == 20", &NoFiles).unwrap();
//! let program = scenario.bind(&[]).unwrap().compile(&Options::default()).unwrap();
//! assert_eq!(program.metrics[0].name, "lucky");
//! ```

mod bags;
mod globals;
mod lower;
mod options;
mod param;
mod scenario;
mod setting;
mod setup;

pub use oddsmith_check::{Constant, Files, NoFiles, Rejected, Request};
pub use options::{Capacities, Options, Scalar, Story};
pub use param::{Param, ParamInfo, ParamRange};
pub use scenario::Scenario;
pub use setup::Setup;
