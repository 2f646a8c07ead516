//! What the runs of one search, sensitivity or balance share.
//!
//! It starts empty, and it learns only between batches of runs. So what a search finds depends neither on threads
//! nor on the studies that came before it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::backoff::Backoff;
use crate::seed::Key;

/// What makes two settings the same trial.
#[derive(Clone, Copy)]
pub struct Identity {
    /// That of the settings that the trial reads.
    pub key: Key,
    /// That of its Program.
    pub fingerprint: u128,
}

#[derive(Default)]
pub struct Search(Mutex<State>);

#[derive(Default)]
struct State {
    /// The first settings that gave each Program.
    firsts: FxHashMap<u128, Key>,
    /// Whether each run tries the exact engine. It is settled when the run is first asked for.
    tries: FxHashMap<Key, bool>,
    backoff: Backoff,
}

impl Search {
    /// Before their runs, so that settings that play alike can share the run of the first.
    pub fn meet(&self, identities: impl IntoIterator<Item = Identity>) {
        let state = &mut *self.state();
        for Identity { key, fingerprint } in identities {
            state.firsts.entry(fingerprint).or_insert(key);
        }
    }

    /// The settings whose run `identity` shares.
    pub fn first_like(&self, identity: Identity) -> Key {
        self.state().firsts.get(&identity.fingerprint).copied().unwrap_or(identity.key)
    }

    pub fn tries_exact(&self, key: Key) -> bool {
        let state = &mut *self.state();
        *state.tries.entry(key).or_insert(state.backoff.is_trying())
    }

    /// Of a run that tried the exact engine.
    pub fn note(&self, solved: bool) {
        self.state().backoff.note(solved);
    }

    /// How many of the `left` items to run next, side by side.
    pub fn next_wave(&self, left: usize) -> usize {
        self.state().backoff.next_wave(left)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
