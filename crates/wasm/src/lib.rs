//! Writes a Program as a WebAssembly module that runs one trial at a time, in plain scalar code.
//!
//! Numbers live in locals and arrays in linear memory, each item as narrow as its range allows. This crate runs
//! nothing: [`Module`] holds the bytes and all that a host needs to know of them, whichever runtime it uses.
//!
//! A Program is written in one of two [`Mode`]s, and **both roll the same dice**. So a host can run the fast one, and
//! turn to the careful one for the trials where that gives up.

mod arrays;
mod code;
mod control;
mod counters;
mod draws;
mod flatten;
mod fuel;
mod host;
mod lifetimes;
mod liveness;
mod memory;
mod pins;
mod profile;
mod reals;
mod wholes;

use oddsmith_simulate::shared::Source;

pub use self::flatten::flatten;
pub use self::host::{Ending, Mode, Module};
pub use self::memory::Memory;
pub use self::profile::Profile;

/// `None` if the Program is too large for a module. It must have no open decisions.
pub fn generate(source: &Source, mode: Mode) -> Option<Module> {
    let mut code = code::Code::new(&source.program)?;
    for routine in &source.program.routines {
        code.function(|code| control::routine(code, source, mode, routine));
    }
    code.function(|code| control::trials(code, source, mode));
    code.finish()
}
