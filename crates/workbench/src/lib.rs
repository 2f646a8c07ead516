//! What the workbench's page asks of the engines. Each call stands alone, so a worker can be ended at any moment.
//!
//! Only `api` knows of JavaScript. `page/src/engine/types.ts` has the other side of each type that crosses to it.

#[cfg(target_family = "wasm")]
mod api;
pub mod controls;
pub mod import;
pub mod model;
pub mod rewrite;
pub mod run;
pub mod sheets;
