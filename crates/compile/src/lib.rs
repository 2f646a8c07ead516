//! Turns an oddsmith scenario and its params into a Program.
//!
//! A [`Scenario`] is read and checked once. Each choice of params is a [`Setup`], which compiles anew,
//! since params are constants to the compiler. The many points of a large study share [`Templates`].
//!
//! ```
//! use oddsmith_compile::{NoFiles, Options, Scenario};
//!
//! let scenario = Scenario::from_text("luck.odds", "record lucky = d20 == 20", &NoFiles).unwrap();
//! let program = scenario.bind(&[]).unwrap().compile(&Options::default()).unwrap();
//! assert_eq!(program.metrics[0].name, "lucky");
//! ```

mod builtin;
mod check;
mod constant;
mod load;
mod lower;
mod module;
mod options;
mod param;
mod reading;
mod scenario;
mod setting;
mod setup;
mod spans;
mod table;
mod template;
mod trail;
mod value;

pub use constant::Constant;
pub use load::{Files, NoFiles, Rejected};
pub use options::{Options, Room, Story};
pub use param::{Param, ParamInfo, ParamRange};
pub use scenario::{MetricInfo, Scenario};
pub use setup::Setup;
pub use spans::Spans;
pub use template::{Template, Templates};

/// The most items in a list or deck, and the most dice in a term.
const ITEM_LIMIT: i64 = 100_000;
