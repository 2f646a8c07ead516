//! The linear equations of states that can recur.
//!
//! Eliminating states one by one is exact however slowly they drain, but can fill a large graph with edges.
//! Sweeping over them is quick where they drain fast. So the two take turns, with more effort each time.
//! As in the method of Grassmann, Taksar and Heyman (1985), nothing is ever subtracted.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use oddsmith_dice::{Meter, TINY};

use super::{Chain, Components, Edge};
use crate::stop::{Result, Stop};

/// The most edges that elimination may make, which take about 200 MB.
const MOST_FILL: usize = 12_000_000;

/// For each state, some others with a number for each.
#[derive(Default)]
struct Links {
    ends: Vec<usize>,
    all: Vec<(u32, f64)>,
}

impl Links {
    fn of(&self, state: usize) -> &[(u32, f64)] {
        &self.all[state.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[state]]
    }

    fn end_state(&mut self) {
        self.ends.push(self.all.len());
    }

    fn pull(&self, state: usize, values: &[f64]) -> f64 {
        self.of(state).iter().map(|&(other, share)| share * values[other as usize]).sum()
    }

    fn push(&self, state: usize, amount: f64, values: &mut [f64]) {
        self.of(state).iter().for_each(|&(other, share)| values[other as usize] += share * amount);
    }
}

/// One component, with its states numbered from 0.
#[derive(Default)]
pub struct Cycle {
    /// The moves to other states of the component.
    moves: Links,
    /// The probability of leaving the component from each state, and of leaving the state.
    escapes: Vec<f64>,
    outflows: Vec<f64>,
}

/// After elimination, each state is what it takes of earlier ones and its moves to later ones.
#[derive(Default)]
pub struct Eliminated {
    earlier: Links,
    later: Cycle,
}

impl Eliminated {
    /// Turns what flows into each state from outside into how often it is visited.
    pub fn visit(&self, inflow: &mut [f64]) {
        for state in 0..inflow.len() {
            inflow[state] /= self.later.outflows[state];
            self.later.moves.push(state, inflow[state], inflow);
        }
        (0..inflow.len()).rev().for_each(|state| self.earlier.push(state, inflow[state], inflow));
    }

    /// The work of one [`Eliminated::visit`].
    pub fn work(&self) -> u64 {
        2 * (4 * self.later.len() + self.earlier.all.len() + self.later.moves.all.len()) as u64
    }
}

impl Cycle {
    pub fn new(chain: &impl Chain, components: &Components, component: &Range<usize>) -> Self {
        Self::of_edges(chain, components, component, |_| true)
    }

    /// An edge that is not `kept` counts as a way out.
    pub fn of_edges(
        chain: &impl Chain,
        components: &Components,
        component: &Range<usize>,
        kept: impl Fn(&Edge) -> bool,
    ) -> Self {
        let mut cycle = Self::default();
        for &state in &components.states[component.clone()] {
            let mut escape = chain.lost(state).total();
            for edge in chain.edges(state).iter().filter(|edge| edge.to != state || !kept(edge)) {
                match components.place_in(component, edge.to).filter(|_| kept(edge)) {
                    Some(place) => cycle.moves.all.push((place as u32, edge.chance)),
                    None => escape += edge.chance,
                }
            }
            cycle.end_state(escape);
        }
        cycle
    }

    fn end_state(&mut self, escape: f64) {
        self.moves.end_state();
        let moving: f64 = self.moves.of(self.len()).iter().map(|&(_, chance)| chance).sum();
        self.outflows.push((escape + moving).max(TINY));
        self.escapes.push(escape);
    }

    fn len(&self) -> usize {
        self.escapes.len()
    }

    pub fn is_closed(&self) -> bool {
        self.escapes.iter().all(|&escape| escape == 0.0)
    }

    /// The states eliminated, if that makes few more edges.
    pub fn eliminated(&self, meter: &mut Meter) -> Result<Option<Eliminated>> {
        self.eliminate(self.first_effort(), meter)
    }

    fn size(&self) -> u64 {
        (self.len() + self.moves.all.len()) as u64
    }

    fn first_effort(&self) -> u64 {
        10 * self.size() + 1000
    }

    /// Eliminates the states, or else calls `sweep` until it says that it is done.
    fn solve(&self, meter: &mut Meter, mut sweep: impl FnMut() -> bool) -> Result<Option<Eliminated>> {
        let (size, mut effort) = (self.size(), self.first_effort());
        loop {
            if let Some(eliminated) = self.eliminate(effort, meter)? {
                return Ok(Some(eliminated));
            }
            for _ in 0..10 * effort / size {
                meter.spend(2 * size)?;
                if sweep() {
                    return Ok(None);
                }
            }
            effort = effort.checked_mul(4).ok_or_else(Stop::too_large)?;
        }
    }

    /// Gives up past this much `effort`.
    fn eliminate(&self, effort: u64, meter: &mut Meter) -> Result<Option<Eliminated>> {
        let (mut done, mut spent) = (Eliminated::default(), 0);
        let (mut row, mut earlier, mut later) = (vec![0.0; self.len()], BinaryHeap::new(), Vec::new());
        for state in 0..self.len() as u32 {
            let (mut escape, mut next) = (self.escapes[state as usize], (self.moves.of(state as usize), 1.0));
            loop {
                for &(other, chance) in next.0.iter().filter(|&&(other, _)| other != state) {
                    if row[other as usize] == 0.0 {
                        if other < state { earlier.push(Reverse(other)) } else { later.push(other) }
                    }
                    row[other as usize] += next.1 * chance;
                }
                spent += 2 + next.0.len() as u64;
                let Some(Reverse(other)) = earlier.pop() else { break };
                let share = std::mem::take(&mut row[other as usize]) / done.later.outflows[other as usize];
                done.earlier.all.push((other, share));
                escape += share * done.later.escapes[other as usize];
                next = (done.later.moves.of(other as usize), share);
            }
            done.earlier.end_state();
            done.later.moves.all.extend(later.drain(..).map(|other| (other, std::mem::take(&mut row[other as usize]))));
            done.later.end_state(escape);
            if spent > effort || done.earlier.all.len() + done.later.moves.all.len() > MOST_FILL {
                break;
            }
        }
        meter.spend(20 * self.size() + 4 * spent)?;
        Ok(Some(done).filter(|done| done.later.len() == self.len()))
    }

    /// How often each state is visited, given what flows into each from outside; and how much of that was not
    /// followed, which is under the share `cut`.
    pub fn visits(&self, mut inflow: Vec<f64>, cut: f64, meter: &mut Meter) -> Result<(Vec<f64>, f64)> {
        let (mut visits, mut going) = (vec![0.0; self.len()], inflow.clone());
        let enough = cut * inflow.iter().sum::<f64>();
        let sweep = || {
            for state in (0..self.len()).rev() {
                let stays = std::mem::take(&mut going[state]) / self.outflows[state];
                visits[state] += stays;
                self.moves.push(state, stays, &mut going);
            }
            going.iter().sum::<f64>() <= enough
        };
        let Some(eliminated) = self.solve(meter, sweep)? else { return Ok((visits, going.iter().sum())) };
        eliminated.visit(&mut inflow);
        Ok((inflow, 0.0))
    }

    /// The mean total from each state on, given the mean `gains` of one move, with all that follows if it escapes.
    /// Every state must be able to escape.
    pub fn values(&self, mut gains: Vec<f64>, meter: &mut Meter) -> Result<Vec<f64>> {
        // What is missing from a value is the largest value times the chance of not having escaped, at most.
        const STAYING: f64 = 1e-17;
        let (mut values, mut staying) = (vec![0.0; self.len()], vec![1.0; self.len()]);
        let sweep = || {
            for state in 0..self.len() {
                values[state] = (gains[state] + self.moves.pull(state, &values)) / self.outflows[state];
                staying[state] = self.moves.pull(state, &staying) / self.outflows[state];
            }
            staying.iter().all(|&staying| staying < STAYING)
        };
        let Some(Eliminated { earlier, later }) = self.solve(meter, sweep)? else { return Ok(values) };
        (0..self.len()).for_each(|state| gains[state] += earlier.pull(state, &gains));
        for state in (0..self.len()).rev() {
            gains[state] = (gains[state] + later.moves.pull(state, &gains)) / later.outflows[state];
        }
        Ok(gains)
    }
}
