//! Absorbing Markov chains (Kemeny and Snell, 1960): how probability flows through a graph of moves.
//!
//! The states are split into strongly connected [`components`], and [`flow`] takes those in topological order. Most
//! are single states, which just pass on what reaches them. One whose states recur is a linear system for how often
//! each is visited, which [`cycle`] solves. With a counter, what flows is a probability for each total: see
//! [`counter`].

mod components;
mod counter;
mod cycle;
mod flow;
mod space;

use crate::states::LostMass;
pub use components::Components;
pub use cycle::Cycle;
pub use flow::Flow;
pub use space::Space;

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub to: u32,
    /// What the counter gains.
    pub gain: i32,
    pub chance: f64,
}

impl Edge {
    /// Its size, written out so that it is the same on every platform.
    pub const BYTES: u64 = 16;

    /// A low guess at the memory for the edges of so many `states`, when `done` states have had `edges`. It lets a
    /// hopeless search stop early.
    pub fn bytes_ahead(states: usize, edges: usize, done: usize) -> u64 {
        states as u64 * (Self::BYTES * edges as u64 / (2 * done as u64 + 8))
    }
}

/// States are numbered from 0. One with no edges and no loss keeps what reaches it.
pub trait Chain {
    fn len(&self) -> usize;

    fn edges(&self, state: u32) -> &[Edge];

    fn lost(&self, _state: u32) -> LostMass {
        LostMass::default()
    }
}
