//! Flow through a chain with a counter. What reaches a state is a probability for each total so far, and an edge
//! shifts them all at once. These are generating functions in the counter, and the totals are their coefficients.
//!
//! Where states recur and the counter never falls, the visits at each total follow from those at lower totals, as in
//! a renewal equation. Where it can fall, probability is swept to and fro until next to none is left.

use std::ops::Range;

use oddsmith_dice::{Spread, TINY};

use super::cycle::Eliminated;
use super::{Chain, Components, Cycle, Edge, Flow};
use crate::states::{Engine, LostMass};
use crate::stop::Result;

/// The visits at every total are kept for each state of a component, if it has no more than so many. With more, that
/// takes too much memory.
const MOST_RENEWED: usize = 64;

struct Propagation<'a, 'e, C> {
    chain: &'a C,
    components: &'a Components,
    totals: &'a mut [Spread],
    /// Every gain is a multiple of this. Totals are counted in it, so that they rise if the counter only falls.
    unit: i32,
    lost: LostMass,
    /// About how many probabilities `totals` hold.
    held: u64,
    engine: &'a mut Engine<'e>,
}

impl Flow {
    /// Calls `each` with every state that has no edges, and the probability of ending there with each total.
    pub fn totals(
        &mut self,
        chain: &impl Chain,
        unit: i32,
        starts: &[(u32, f64)],
        engine: &mut Engine,
        mut each: impl FnMut(u32, &Spread),
    ) -> Result<LostMass> {
        engine.meter.spend(self.components.find(chain, starts.iter().map(|&(state, _)| state)))?;
        self.totals.resize(chain.len(), Spread::default());
        starts.iter().for_each(|&(state, weight)| self.totals[state as usize].add_at(0, weight));
        let (components, totals) = (&self.components, &mut self.totals[..]);
        let mut propagation =
            Propagation { chain, components, totals, unit, lost: LostMass::default(), held: 0, engine };
        for component in components.all().rev() {
            let state = components.states[component.start];
            let edges = chain.edges(state);
            if component.len() > 1 || edges.iter().any(|edge| edge.to == state && edge.gain / unit < 0) {
                propagation.solve_component(&component)?;
            } else {
                let totals = propagation.pass(state)?;
                if edges.is_empty() {
                    each(state, &totals);
                }
            }
        }
        Ok(propagation.lost)
    }
}

impl<C: Chain> Propagation<'_, '_, C> {
    fn gain(&self, edge: &Edge) -> i64 {
        (edge.gain / self.unit).into()
    }

    fn take(&mut self, state: u32) -> Spread {
        let totals = std::mem::take(&mut self.totals[state as usize]);
        self.held = self.held.saturating_sub(totals.len() as u64);
        totals
    }

    /// Moves on all that has reached a state which, once left, is never reached again. Gives its visits.
    fn pass(&mut self, state: u32) -> Result<Spread> {
        let (chain, mut totals) = (self.chain, self.take(state));
        let (onward, lost) = (chain.edges(state).iter().filter(|edge| edge.to != state), chain.lost(state));
        if onward.clone().count() < chain.edges(state).len() && !totals.is_empty() {
            match lost.total() + onward.clone().map(|edge| edge.chance).sum::<f64>() {
                0.0 => self.lost.endless += std::mem::take(&mut totals).total().max(TINY),
                leaving => self.solve_self_loop(state, leaving, &mut totals)?,
            }
        }
        self.send(state, &totals, |edge| edge.to != state).map(|()| totals)
    }

    /// Moves the `totals` of all the visits to a state along its edges that are `onward`.
    fn send(&mut self, state: u32, totals: &Spread, onward: impl Fn(&Edge) -> bool) -> Result<()> {
        let (chain, lost) = (self.chain, self.chain.lost(state));
        self.engine.meter.spend(50 + chain.edges(state).len() as u64 * (20 + totals.len() as u64 / 3))?;
        for edge in chain.edges(state).iter().filter(|edge| onward(edge)) {
            let (gain, to) = (self.gain(edge), &mut self.totals[edge.to as usize]);
            let before = to.len();
            to.add(totals, gain, edge.chance);
            self.held += (to.len() - before) as u64;
        }
        if lost != LostMass::default() {
            self.lost.add(lost, totals.total());
        }
        self.engine.fits(16 * self.held)
    }

    /// Turns what reaches a state into its visits, where it can lead straight back to itself with no loss.
    fn solve_self_loop(&mut self, state: u32, leaving: f64, totals: &mut Spread) -> Result<()> {
        // The meter is told of so many totals at a time, to keep it out of the inner loop.
        const STRIDE: usize = 1 << 16;
        let gaining = self.chain.edges(state).iter().filter(|edge| edge.to == state && edge.gain != 0);
        let mut returns: Vec<(usize, f64)> = gaining.map(|edge| (self.gain(edge) as usize, edge.chance)).collect();
        let stays = 1.0 / (leaving + returns.iter().map(|&(_, chance)| chance).sum::<f64>());
        returns.iter_mut().for_each(|(_, chance)| *chance *= stays);
        let (visits, cut) = (&mut totals.chances, self.engine.cut);
        visits.iter_mut().for_each(|visits| *visits *= stays);
        let Some(longest) = returns.iter().map(|&(gain, _)| gain).max() else { return Ok(()) };

        let (arrived, mut at, mut counts_until) = (visits.len(), 0, 0);
        while at < arrived.max(counts_until) {
            if at % STRIDE == 0 {
                self.engine.meter.spend(at.min(STRIDE) as u64 * 2 * returns.len() as u64)?;
                self.engine.fits(40 * (self.held + at as u64))?;
            }
            if visits.len() <= at + longest {
                visits.resize(at + longest + 64, 0.0);
            }
            let here = visits[at];
            returns.iter().for_each(|&(gain, chance)| visits[at + gain] += here * chance);
            at += 1;
            if here >= cut {
                counts_until = at + longest;
            }
        }
        self.engine.meter.spend((at % STRIDE) as u64 * 2 * returns.len() as u64)?;
        // What is dropped would have come back for more visits, each of which leaves with the same chance.
        let kept = counts_until.clamp(1, at);
        let waiting: f64 = visits[at..].iter().sum();
        self.lost.cut += waiting / stays + visits[kept..at].iter().sum::<f64>() * leaving;
        visits.truncate(kept);
        while visits.len() > 1 && visits.pop_if(|last| *last == 0.0).is_some() {}
        Ok(())
    }

    /// Goes through the totals from the lowest, moving on what each state of a component has at that total.
    fn solve_component(&mut self, component: &Range<usize>) -> Result<()> {
        let states = &self.components.states[component.clone()];
        let arrived = || states.iter().map(|&state| &self.totals[state as usize]).filter(|totals| !totals.is_empty());
        let (mut total, mut end) =
            arrived().fold((i64::MAX, i64::MIN), |(low, end), totals| (low.min(totals.low), end.max(totals.end())));
        if Cycle::new(self.chain, self.components, component).is_closed() {
            self.lost.endless += arrived().map(Spread::total).sum::<f64>().max(TINY);
            end = total;
        }
        let edges = || states.iter().flat_map(|&state| self.chain.edges(state));
        let falls = edges().any(|edge| self.gain(edge) < 0);
        if !falls && total < end && states.len() <= MOST_RENEWED {
            let level = Cycle::of_edges(self.chain, self.components, component, |edge| edge.gain == 0);
            if let Some(level) = level.eliminated(&mut self.engine.meter)? {
                return self.renew(component, &level, total..end);
            }
        }
        let work = 3 * (states.len() + edges().count()) as u64;
        let (mut seen, mut fallen_to) = (vec![false; states.len()], i64::MAX);
        for sweep in 1.. {
            if total >= end {
                total = std::mem::replace(&mut fallen_to, i64::MAX);
                if total >= end {
                    break;
                }
            }
            self.engine.meter.spend(work)?;
            let gains = self.sweep(component, total, &mut seen);
            end = end.max(total + gains.high + 1);
            fallen_to = if gains.low < 0 { fallen_to.min(total + gains.low) } else { fallen_to };
            total += i64::from(!gains.behind);
            if sweep % 64 == 0 && !falls {
                states.iter().for_each(|&state| self.totals[state as usize].forget_below(total));
            }
            if sweep % 64 == 0 {
                let touched = states.iter().flat_map(|&state| self.chain.edges(state));
                let outside =
                    touched.filter(|edge| self.components.place_in(component, edge.to).is_none()).map(|edge| &edge.to);
                let held: u64 = outside.chain(states).map(|&state| self.totals[state as usize].len() as u64).sum();
                self.engine.fits(8 * (self.held + held))?;
            }
        }
        states.iter().for_each(|&state| _ = self.take(state));
        Ok(())
    }

    /// As [`Propagation::solve_component`], where `level` solves the moves inside the component that gain nothing, and
    /// probability has arrived at these `totals`.
    fn renew(&mut self, component: &Range<usize>, level: &Eliminated, mut totals: Range<i64>) -> Result<()> {
        let (components, states) = (self.components, &self.components.states[component.clone()]);
        let is_inside = |edge: &Edge| components.place_in(component, edge.to).is_some();
        let gaining = |(place, &state): (usize, &u32)| {
            let edges = self.chain.edges(state).iter().filter(|edge| edge.gain != 0 && is_inside(edge));
            edges.map(move |&edge| (place, edge))
        };
        let gaining: Vec<(usize, Edge)> = states.iter().enumerate().flat_map(gaining).collect();
        let (mut visits, mut here) = (vec![Spread::default(); states.len()], vec![0.0; states.len()]);
        let mut held = 0;
        while let Some(total) = totals.next() {
            here.iter_mut().zip(states).for_each(|(here, &state)| *here = self.totals[state as usize].take(total));
            let arriving: f64 = here.iter().sum();
            let is_known = || here.iter().zip(&visits).all(|(&here, visits)| here == 0.0 || !visits.is_empty());
            if arriving == 0.0 || (arriving < self.engine.cut && !gaining.is_empty() && is_known()) {
                self.lost.cut += arriving;
                continue;
            }
            level.visit(&mut here);
            for (visits, &here) in visits.iter_mut().zip(&here).filter(|&(_, &here)| here > 0.0) {
                visits.add_at(total, here);
            }
            for (from, edge) in gaining.iter().filter(|&&(from, _)| here[from] > 0.0) {
                let next = total + self.gain(edge);
                self.totals[edge.to as usize].add_at(next, here[*from] * edge.chance);
                totals.end = totals.end.max(next + 1);
            }
            held += 2 * states.len() as u64;
            self.engine.meter.spend(level.work() + 4 * gaining.len() as u64)?;
            self.engine.fits(16 * (self.held + held))?;
        }
        for (&state, visits) in states.iter().zip(visits) {
            self.take(state);
            self.send(state, &visits, |edge| !is_inside(edge))?;
        }
        Ok(())
    }

    /// Moves on what each state has at one total. What is too rare is dropped, except on a state's first visit,
    /// so that the least total that can come up is never lost.
    fn sweep(&mut self, component: &Range<usize>, total: i64, seen: &mut [bool]) -> Gains {
        let mut gains = Gains { high: -1, low: 0, behind: false };
        for (place, &state) in self.components.states[component.clone()].iter().enumerate().rev() {
            let visits = self.totals[state as usize].take(total);
            if visits == 0.0 || (std::mem::replace(&mut seen[place], true) && visits < self.engine.cut) {
                self.lost.cut += visits;
                continue;
            }
            self.lost.add(self.chain.lost(state), visits);
            for edge in self.chain.edges(state) {
                let gain = self.gain(edge);
                self.totals[edge.to as usize].add_at(total + gain, visits * edge.chance);
                if let Some(to) = self.components.place_in(component, edge.to) {
                    (gains.low, gains.high) = (gains.low.min(gain), gains.high.max(gain));
                    gains.behind |= gain == 0 && to >= place;
                }
            }
        }
        gains
    }
}

/// Where one sweep sent probability inside its component.
struct Gains {
    low: i64,
    high: i64,
    /// Whether some went back, at the same total, to a state that the sweep had passed.
    behind: bool,
}
