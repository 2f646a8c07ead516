//! The grid, and what is known of its places.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::Random;

/// For each run that it may make, it may look at so many places that need none, or that it has seen before.
const LOOKS_FOR_A_RUN: usize = 20;

/// A position on each axis.
pub type Place = Vec<usize>;

#[derive(Clone, Copy)]
pub struct Axis {
    pub count: usize,
    /// Whether neighbours are alike, as numbers are and labels are not.
    pub is_ordered: bool,
}

/// More is better, and any place that is allowed beats any that is not.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Fitness {
    Unknown,
    /// Minus how far it is from being allowed, which leads a search to the places that are.
    Infeasible(f64),
    Feasible(f64),
}

impl Fitness {
    /// Orders the best first.
    pub(super) fn before(self, other: Self) -> Ordering {
        other.partial_cmp(&self).expect("no fitness is NaN")
    }
}

#[derive(Clone, Copy)]
pub struct Verdict {
    pub fitness: Fitness,
    pub took_a_run: bool,
}

/// Gives a verdict for each place.
pub type Judge<'a, E> = &'a mut dyn FnMut(&[Place]) -> Result<Vec<Verdict>, E>;

pub struct Objective<'a, E> {
    pub(super) axes: &'a [Axis],
    judge: Judge<'a, E>,
    pub(super) random: Random,
    known: FxHashMap<Place, Fitness>,
    tried: usize,
    pub(super) runs_left: usize,
    looks_left: usize,
}

impl<'a, E> Objective<'a, E> {
    pub fn new(axes: &'a [Axis], runs: usize, seed: u64, judge: Judge<'a, E>) -> Self {
        let (random, looks_left) = (Random::new(seed), runs * LOOKS_FOR_A_RUN);
        Self { axes, judge, random, known: FxHashMap::default(), tried: 0, runs_left: runs, looks_left }
    }

    /// Has those judged that are new, in order, for as long as the runs last.
    pub fn judge(&mut self, places: &[Place]) -> Result<(), E> {
        self.looks_left = self.looks_left.saturating_sub(places.len().max(1));
        let mut places = places.iter();
        loop {
            let is_new = |place: &&Place| {
                !self.known.contains_key(*place) && self.known.insert((*place).clone(), Fitness::Unknown).is_none()
            };
            let batch: Vec<_> = places.by_ref().filter(is_new).take(self.runs_left).cloned().collect();
            if batch.is_empty() {
                return Ok(());
            }
            for (verdict, place) in (self.judge)(&batch)?.into_iter().zip(batch) {
                let runs = usize::from(verdict.took_a_run);
                (self.tried, self.runs_left) = (self.tried + runs, self.runs_left - runs);
                self.known.insert(place, verdict.fitness);
            }
        }
    }

    /// All that it has judged, best first, and in the grid's order where they tie.
    pub fn ranking(&self) -> Vec<Place> {
        let mut ranked: Vec<_> = self.known.iter().collect();
        ranked.sort_unstable_by(|a, b| a.1.before(*b.1).then_with(|| a.0.cmp(b.0)));
        ranked.into_iter().map(|(place, _)| place.clone()).collect()
    }

    pub fn fitness(&self, place: &Place) -> Fitness {
        self.known.get(place).copied().unwrap_or(Fitness::Unknown)
    }

    pub fn anywhere(&mut self) -> Place {
        self.axes.iter().map(|axis| self.random.below(axis.count)).collect()
    }

    pub(super) fn tried(&self) -> usize {
        self.tried
    }

    pub(super) fn is_spent(&self) -> bool {
        self.runs_left == 0 || self.looks_left == 0
    }
}
