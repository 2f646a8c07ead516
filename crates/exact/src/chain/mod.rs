//! Markov chains. A loop's body is run once from each state that comes up, and then probability flows through the
//! graph of those moves, in one pass wherever states cannot recur.

mod components;
mod counter;
mod cycle;
mod flow;
mod looping;
mod phases;
mod space;

use crate::run::Leak;
pub use components::Components;
pub use cycle::Cycle;
pub use flow::Flow;
pub use looping::Looping;
pub use space::Space;

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub to: u32,
    /// What the counter gains.
    pub gain: i32,
    pub chance: f64,
}

impl Edge {
    pub const BYTES: u64 = 16;

    /// A low guess at the memory for the edges of so many `states`, when `done` states have had `edges`. It lets a
    /// hopeless search stop early.
    pub fn bytes_ahead(states: usize, edges: usize, done: usize) -> u64 {
        states as u64 * (Self::BYTES * edges as u64 / (2 * done as u64 + 8))
    }
}

/// States are numbered from 0. One with no edges and no leak keeps what reaches it.
pub trait Chain {
    fn len(&self) -> usize;

    fn edges(&self, state: u32) -> &[Edge];

    fn leak(&self, _state: u32) -> Leak {
        Leak::default()
    }
}
