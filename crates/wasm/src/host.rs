//! What a module and its host agree on.
//!
//! A module exports its `memory`, and `run(trials: i32) -> i32`, which does at most so many trials and gives a number
//! for [`Module::ending`]. It imports two functions from `host`:
//!
//! - `serve(service: i32, a: i64, b: i64) -> i64`, which is [`Module::serve`].
//! - `pause() -> i32`, in which the host must [`Module::drain`] the log. It gives 0 to go on and 1 to give up.

use std::cmp::Reverse;
use std::sync::Arc;

use oddsmith_program::{Binary, Failure, Fault, MetricId, Policy, Site, Slot, Unary, from_real};
use oddsmith_simulate::shared::{ordered, seed_of, unit};

use crate::memory::{Array, GENERATOR, LOG, LOG_END, Memory, READY, SCRATCH};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Only bounds the rounds of a trial, and gives up wherever one may have gone wrong or may take long.
    Fast,
    /// Counts every round, says what went wrong, and pauses now and then.
    Careful,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// So many trials are done, and the log has the rest of what they recorded.
    Done(u32),
    /// The memory is in the middle of a trial, and the trials since the last seed must start again.
    GaveUp,
    Failed(Failure),
}

/// What `run` gives in place of a count. Each fault has a number from `FIRST_FAULT` down.
pub const GAVE_UP: i32 = -1;
pub const ENDLESS: i32 = -2;
pub const FIRST_FAULT: i32 = -3;

/// Work that is too rare or too long to write out in the module.
#[derive(Clone, Debug)]
pub enum Service {
    Unary(Unary),
    Binary(Binary),
    /// Of two random words.
    Normal,
    /// Of a random word and a bound.
    Below,
    /// Of so many keys, in the scratch words.
    Follow(Arc<Policy>, usize),
    /// Of a length. The rest of `order` is left as it is.
    Order {
        keys: Array,
        order: Array,
    },
}

#[derive(Default)]
pub struct Module {
    pub bytes: Vec<u8>,
    pub(crate) services: Vec<Service>,
    /// Each with the slots whose values it leaves in the scratch words.
    pub(crate) faults: Vec<(Arc<Fault>, Vec<Slot>)>,
    /// The loops whose rounds are counted, those of a routine before those of its callers.
    pub(crate) loops: Vec<Loop>,
    /// How many keys each metric has.
    pub(crate) keys: Vec<usize>,
}

pub struct Loop {
    pub site: Site,
    /// The address of its rounds so far.
    pub rounds: u32,
    /// The one around it in its function.
    pub outer: Option<usize>,
}

impl Loop {
    /// The address of a word that a failed trial sets, if this was the innermost running loop of its function.
    pub fn mark(&self) -> u32 {
        self.rounds + 8
    }
}

impl Module {
    /// Starts a random sequence, with an empty log.
    pub fn seed(&self, memory: &mut (impl Memory + ?Sized), seed: u64) {
        memory.set_word(GENERATOR, seed as i64);
        memory.set_word(READY, seed_of([seed; 3]) as i64);
        memory.set_word(LOG_END, LOG.into());
    }

    /// Empties the log, and gives `each` its metrics, keys and values in the order in which they were recorded.
    #[inline]
    pub fn drain(&self, memory: &mut (impl Memory + ?Sized), mut each: impl FnMut(MetricId, &[i64], i64)) {
        let count = (memory.word(LOG_END) as usize - LOG as usize) / 8;
        let mut log = memory.words(LOG, count);
        while let [metric, value, rest @ ..] = log {
            let keys;
            (keys, log) = rest.split_at(self.keys[*metric as usize]);
            each(*metric as usize, keys, *value);
        }
        memory.set_word(LOG_END, LOG.into());
    }

    pub fn ending(&self, memory: &mut (impl Memory + ?Sized), number: i32) -> Ending {
        match number {
            0.. => Ending::Done(number as u32),
            GAVE_UP => Ending::GaveUp,
            ENDLESS => {
                let innermost: Vec<_> = self.loops.iter().filter(|counted| memory.word(counted.mark()) != 0).collect();
                let running = innermost
                    .into_iter()
                    .flat_map(|it| std::iter::successors(Some(it), |it| Some(&self.loops[it.outer?])));
                let longest = running.min_by_key(|running| Reverse(memory.word(running.rounds)));
                Ending::Failed(Failure::endless(&longest.expect("a round is inside a loop").site))
            }
            _ => {
                let (fault, slots) = &self.faults[(FIRST_FAULT - number) as usize];
                let values = memory.words(SCRATCH, slots.len());
                Ending::Failed(fault.raise(|slot| values[slots.partition_point(|&other| other < slot)]))
            }
        }
    }

    #[inline]
    pub fn serve(&self, memory: &mut (impl Memory + ?Sized), service: u32, a: i64, b: i64) -> i64 {
        match &self.services[service as usize] {
            Service::Unary(op) => op.apply(a),
            Service::Binary(op) => op.apply(a, b),
            Service::Normal => {
                // The Box-Muller transform.
                let radius = (-2.0 * libm::log(unit(a as u64))).sqrt();
                from_real(radius * libm::cos(std::f64::consts::TAU * unit(b as u64)))
            }
            Service::Below => ((u128::from(a as u64) * b.max(1) as u128) >> 64) as i64,
            Service::Follow(policy, keys) => policy.option(memory.words(SCRATCH, *keys)),
            Service::Order { keys, order } => {
                let key = |word| Reverse(if keys.real { ordered(word) } else { word });
                let mut sorted: Vec<(_, i64)> = keys.read(memory, a as usize).map(key).zip(0..).collect();
                sorted.sort_unstable();
                memory.write(order.address, &order.item.encode(sorted.into_iter().map(|(_, at)| at)));
                0
            }
        }
    }
}
