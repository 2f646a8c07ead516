//! How often each state of a chain is visited.

use oddsmith_dice::{Spread, TINY};

use super::{Chain, Components, Cycle};
use crate::states::{Engine, LostMass};
use crate::stop::Result;

/// Room to work in, kept so that a flow costs no more than the states that it reaches.
#[derive(Default)]
pub struct Flow {
    pub(super) components: Components,
    inflow: Vec<f64>,
    /// For a chain with a counter, what flows into each state with each total.
    pub(super) totals: Vec<Spread>,
}

impl Flow {
    /// Calls `each` with every state that `starts` lead to and its mean number of visits.
    pub fn visits(
        &mut self,
        chain: &impl Chain,
        starts: &[(u32, f64)],
        engine: &mut Engine,
        mut each: impl FnMut(u32, f64),
    ) -> Result<LostMass> {
        engine.meter.spend(self.components.find(chain, starts.iter().map(|&(state, _)| state)))?;
        let (components, inflow, mut lost) = (&self.components, &mut self.inflow, LostMass::default());
        inflow.resize(chain.len(), 0.0);
        components.states.iter().for_each(|&state| inflow[state as usize] = 0.0);
        starts.iter().for_each(|&(state, weight)| inflow[state as usize] += weight);
        let mut visit = |state: u32, visits: f64, inflow: &mut [f64], lost: &mut LostMass| {
            let visits = visits.max(TINY);
            chain.edges(state).iter().for_each(|edge| inflow[edge.to as usize] += visits * edge.chance);
            lost.add(chain.lost(state), visits);
            each(state, visits);
        };
        for component in components.all().rev() {
            let states = &components.states[component.clone()];
            if let &[state] = states {
                let (edges, arriving) = (chain.edges(state), inflow[state as usize]);
                let leaving = || edges.iter().filter(|edge| edge.to != state).map(|edge| edge.chance).sum::<f64>();
                let recurs = edges.iter().any(|edge| edge.to == state);
                match if recurs { leaving() + chain.lost(state).total() } else { 1.0 } {
                    0.0 => lost.endless += arriving.max(TINY),
                    outflow => visit(state, arriving / outflow, inflow, &mut lost),
                }
                continue;
            }
            let cycle = Cycle::new(chain, components, &component);
            let arriving: Vec<f64> = states.iter().map(|&state| inflow[state as usize]).collect();
            if cycle.is_closed() {
                lost.endless += arriving.iter().sum::<f64>().max(TINY);
                continue;
            }
            let (visits, unfollowed) = cycle.visits(arriving, engine.cut, &mut engine.meter)?;
            lost.cut += unfollowed;
            states.iter().zip(visits).for_each(|(&state, visits)| visit(state, visits, inflow, &mut lost));
        }
        Ok(lost)
    }
}
