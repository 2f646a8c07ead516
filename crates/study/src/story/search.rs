//! Looks through trials in order, on all threads, for the first that records something.

use std::ops::Range;

use oddsmith_program::{Interpreter, Recorded};
use rayon::prelude::*;

use super::Narrator;
use crate::runner::steps_per_trial;
use crate::{Result, Watch};

/// Unless it is told otherwise, a search gives up after about so many steps.
const MOST_STEPS: f64 = 1e9;
/// The steps of one thread's turn.
const STEPS_A_TURN: f64 = 2e5;

pub struct Search<'a> {
    narrator: &'a Narrator,
    /// The trials in all, and in one turn.
    pub most: u64,
    turn: u64,
    watch: Watch<'a>,
}

impl<'a> Search<'a> {
    pub fn new(narrator: &'a Narrator, most: Option<u64>, watch: Watch<'a>) -> Self {
        let steps = steps_per_trial(&narrator.silent).unwrap_or(STEPS_A_TURN).max(20.0);
        let (turn, most) = ((STEPS_A_TURN / steps).ceil() as u64, most.unwrap_or((MOST_STEPS / steps).ceil() as u64));
        Self { narrator, most, turn, watch }
    }

    pub fn all_turns(&self) -> u64 {
        self.most.div_ceil(self.turn)
    }

    /// The first trial of these turns that records what `is_wanted`, or goes wrong.
    pub fn turns(&self, turns: Range<u64>, is_wanted: &(impl Fn(&Recorded) -> bool + Sync)) -> Option<Result<u64>> {
        let look = |nth: u64| {
            let mut interpreter = Interpreter::new(&self.narrator.silent);
            let found = (nth * self.turn..self.most.min((nth + 1) * self.turn)).find(|&trial| {
                self.narrator.run(&mut interpreter, trial).is_err() || interpreter.recorded.iter().any(is_wanted)
            });
            self.watch.go_on().map(|()| found).transpose()
        };
        // In waves, so that every thread works near the start, where the answer most likely is.
        let (end, wave) = (turns.end, 4 * rayon::current_num_threads());
        let mut waves = turns.step_by(wave).map(|first| first..end.min(first + wave as u64));
        waves.find_map(|wave| wave.into_par_iter().find_map_first(look))
    }
}
