//! The sets of states that can all reach one another, by Tarjan's method.

use std::ops::Range;

use super::Chain;

/// A component comes after those that it leads to. Inside one, a state mostly comes after those that it leads to.
#[derive(Default)]
pub struct Components {
    pub states: Vec<u32>,
    ends: Vec<u32>,
    /// For each state, 0 if it was not reached. During the search, the earliest state in progress that it reaches.
    /// In the end, its place in `states` counted down from the top.
    marks: Vec<u32>,
}

struct Visit {
    state: u32,
    turn: u32,
    edge: usize,
    finished_before: usize,
}

impl Components {
    /// Finds those that `starts` lead to, and gives the work that this took.
    pub fn find(&mut self, chain: &impl Chain, starts: impl Iterator<Item = u32>) -> u64 {
        self.states.drain(..).for_each(|state| self.marks[state as usize] = 0);
        self.ends.clear();
        self.marks.resize(chain.len(), 0);
        let (mut path, mut finished, mut turn, mut work) = (Vec::<Visit>::new(), Vec::new(), 0, 0);
        for start in starts {
            let mut next = Some(start).filter(|&start| self.marks[start as usize] == 0);
            loop {
                if let Some(state) = next.take() {
                    turn += 1;
                    self.marks[state as usize] = turn;
                    path.push(Visit { state, turn, edge: 0, finished_before: finished.len() });
                }
                let Some(visit) = path.last_mut() else { break };
                let edges = chain.edges(visit.state);
                let mut earliest = self.marks[visit.state as usize];
                while let Some(edge) = edges.get(visit.edge) {
                    if self.marks[edge.to as usize] == 0 {
                        next = Some(edge.to);
                        break;
                    }
                    earliest = earliest.min(self.marks[edge.to as usize]);
                    visit.edge += 1;
                }
                self.marks[visit.state as usize] = earliest;
                if next.is_none() {
                    work += 30 + 6 * edges.len() as u64;
                    finished.push(visit.state);
                    if earliest == visit.turn {
                        self.add(finished.drain(visit.finished_before..));
                    }
                    path.pop();
                }
            }
        }
        work
    }

    fn add(&mut self, component: impl Iterator<Item = u32>) {
        for state in component {
            self.marks[state as usize] = u32::MAX - self.states.len() as u32;
            self.states.push(state);
        }
        self.ends.push(self.states.len() as u32);
    }

    /// Each as its places in `states`.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = Range<usize>> {
        let start = |number: usize| number.checked_sub(1).map_or(0, |before| self.ends[before] as usize);
        (0..self.ends.len()).map(move |number| start(number)..self.ends[number] as usize)
    }

    /// Where a state is in a component, if it is in it.
    #[inline]
    pub fn place_in(&self, component: &Range<usize>, state: u32) -> Option<usize> {
        let place = (u32::MAX - self.marks[state as usize]) as usize;
        component.contains(&place).then(|| place - component.start)
    }
}
