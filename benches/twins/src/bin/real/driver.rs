//! Dice, a sum for each recorded value, and the command line.

use std::fmt::Display;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

pub struct Dice(Xoshiro256PlusPlus);

/// A random word that gives several dice, one multiplication each. Take 40 bits at most.
pub struct Word(pub u64);

impl Dice {
    #[inline(always)]
    pub fn word(&mut self) -> Word {
        Word(self.0.next_u64())
    }
}

impl Word {
    #[inline(always)]
    pub fn below(&mut self, bound: usize) -> usize {
        let product = u128::from(self.0) * bound as u128;
        self.0 = product as u64;
        (product >> 64) as usize
    }
    #[inline(always)]
    pub fn sum(&mut self, count: i32, sides: usize) -> i32 {
        (0..count).map(|_| self.below(sides) as i32 + 1).sum()
    }
}

const SLOTS: usize = 1024;

/// What the scenario records, a slot for each metric and for each key of a series.
pub struct Sums {
    total: [i64; SLOTS],
    count: [u32; SLOTS],
}

impl Sums {
    /// A value that every trial records.
    #[inline(always)]
    pub fn always(&mut self, slot: usize, value: impl Into<i64>) {
        self.total[slot] += value.into();
    }
    /// A value that only some trials record.
    #[inline(always)]
    pub fn sometimes(&mut self, slot: usize, value: impl Into<i64>) {
        self.total[slot] += value.into();
        self.count[slot] += 1;
    }
}

/// The name that oddsmith gives to each slot.
#[derive(Default)]
pub struct Names(Vec<(String, usize)>);

impl Names {
    /// Metrics in slots from `first` on.
    pub fn metrics(mut self, first: usize, names: impl IntoIterator<Item = impl Display>) -> Self {
        self.0.extend(names.into_iter().map(|name| name.to_string()).zip(first..));
        self
    }
    /// The keys of a series in slots from `first` on.
    pub fn series(self, first: usize, name: &str, keys: impl IntoIterator<Item = impl Display>) -> Self {
        self.metrics(first, keys.into_iter().map(|key| format!("{name}[{key}]")))
    }
}

/// Runs the trials on one thread, and prints each metric's name, its mean and the trials that recorded it.
pub fn simulate(trials: u32, names: Names, mut trial: impl FnMut(&mut Dice, &mut Sums)) {
    let mut dice = Dice(Xoshiro256PlusPlus::seed_from_u64(1));
    let mut sums = Sums { total: [0; SLOTS], count: [0; SLOTS] };
    for _ in 0..trials {
        trial(&mut dice, &mut sums);
    }
    for (name, slot) in names.0 {
        let count = if sums.count[slot] > 0 { sums.count[slot] } else { trials };
        println!("{name} {} {count}", sums.total[slot] as f64 / f64::from(count));
    }
}

/// Defines `main` for `PROGRAM WORKLOAD TRIALS`.
macro_rules! workloads {
    ($($name:ident),+) => {
        fn main() {
            let args: Vec<String> = std::env::args().skip(1).collect();
            let [workload, trials] = args.as_slice() else {
                panic!("usage: WORKLOAD TRIALS");
            };
            let trials = trials.parse().expect("TRIALS is a whole number");
            match workload.as_str() {
                $(stringify!($name) => driver::simulate(trials, $name::names(), $name::trial()),)+
                _ => panic!("no workload {workload}"),
            }
        }
    };
}
pub(crate) use workloads;
