//! Every state that some way of playing can reach, with the moves that each option leads to.

use std::ops::Range;

use oddsmith_program::{Decision, Format, Operand};

use super::segments::Place;
use crate::chain::{Chain, Components, Edge, Space};
use crate::run::Plan;
use crate::states::Engine;
use crate::stop::{Result, Stop};

/// Options that differ by less than this share of what goes into them are tied.
const TIE: f64 = 2e-13;

/// One component, as a solver sees it.
pub struct Part<'a> {
    pub components: &'a Components,
    pub places: Range<usize>,
    pub states: &'a [u32],
    /// The work of going through it once.
    pub work: u64,
}

impl Part<'_> {
    /// Where `state` is among its states, if it is one of them.
    pub fn place_of(&self, state: u32) -> Option<usize> {
        self.components.place_in(&self.places, state)
    }
}

/// State 0 is the start. A state with no decision has one option, except the end, which has none.
pub struct Game<'p> {
    pub places: Vec<Place<'p>>,
    pub space: Space,
    /// For each state, the numbers of its options.
    spans: Vec<(u32, u32)>,
    /// For each state where both sides pick at once, how many options the opponent has.
    pub widths: Vec<u32>,
    /// For each option, where its edges start, and then where the last ones end.
    starts: Vec<u32>,
    /// For each option, the mean reward on the way to the next state.
    pub rewards: Vec<f64>,
    edges: Vec<Edge>,
}

/// The moves of all the options together.
impl Chain for Game<'_> {
    fn len(&self) -> usize {
        self.spans.len()
    }

    fn edges(&self, state: u32) -> &[Edge] {
        self.edges_of(self.options(state))
    }
}

impl<'p> Game<'p> {
    pub fn explore(places: Vec<Place<'p>>, mut plans: Vec<Plan>, format: &Format, engine: &mut Engine) -> Result<Self> {
        let space = Space::new(places.iter().map(|place| 2..2 + place.keys.len()));
        let mut game = Self {
            places,
            space,
            spans: Vec::new(),
            widths: Vec::new(),
            starts: vec![0],
            rewards: Vec::new(),
            edges: Vec::new(),
        };
        game.space.enter(plans.len() - 1, &[], 1, engine)?;
        // For each place, how many of its states have their moves, and how many moves those are.
        let (mut done, mut moves) = (vec![0; plans.len()], vec![0; plans.len()]);
        while (0..plans.len()).any(|place| done[place] < game.space.states(place).len()) {
            for (place, plan) in plans.iter_mut().enumerate() {
                while done[place] < game.space.states(place).len() {
                    let states = &game.space.states(place)[done[place]..];
                    let options = game.places[place].decision.map_or(1, |decision| decision.options.len().max(1));
                    let batch = states[..states.len().min(plan.batch().div_ceil(options))].to_vec();
                    done[place] += batch.len();
                    let before = game.edges.len();
                    game.add(place, &batch, plan, format, engine).map_err(|stop| game.blame(stop))?;
                    moves[place] += game.edges.len() - before;
                    let waiting = (0..done.len())
                        .map(|place| (game.space.states(place).len() - done[place], moves[place], done[place]));
                    engine
                        .fits(waiting.map(|(states, moves, done)| Edge::bytes_ahead(states, moves, done)).sum())
                        .map_err(|stop| game.blame(stop))?;
                }
            }
        }
        Ok(game)
    }

    pub fn blame(&self, stop: Stop) -> Stop {
        let crowded = (0..self.places.len()).max_by_key(|&place| self.space.states(place).len()).unwrap_or(0);
        let Place { keys, site, .. } = &self.places[crowded];
        let names: Vec<_> = keys.iter().copied().map(Some).collect();
        stop.blaming(self.space.len(), self.space.table(crowded).widest(&names), *site)
    }

    fn add(
        &mut self,
        place: usize,
        states: &[u32],
        plan: &mut Plan,
        format: &Format,
        engine: &mut Engine,
    ) -> Result<()> {
        let columns = self.space.columns(place, states.iter().copied());
        let open_to = |side: Option<&Decision>| -> Vec<i64> {
            let open =
                |row, side: &Decision| self.places[place].read(side.open, &columns, row).min(side.options.len() as i64);
            (0..states.len()).map(|row| side.map_or(1, |side| open(row, side).max(1))).collect()
        };
        let decision = self.places[place].decision;
        let (rival, stride) = (decision.and_then(|it| it.rival.as_deref()), decision.map_or(1, Decision::stride));
        let widths = open_to(rival);
        let open: Vec<i64> = open_to(decision).into_iter().zip(&widths).map(|(rows, columns)| rows * columns).collect();
        let repeated = |column: &Vec<i64>| {
            column.iter().zip(&open).flat_map(|(&value, &open)| (0..open).map(move |_| value)).collect()
        };
        let mut inputs: Vec<Vec<i64>> = columns.iter().map(repeated).collect();
        let options: Vec<i64> = match rival {
            None => open.iter().flat_map(|&open| 0..open).collect(),
            Some(_) => open
                .iter()
                .zip(&widths)
                .flat_map(|(&open, &width)| (0..open).map(move |at| at / width * stride + at % width))
                .collect(),
        };
        let count = options.len();
        inputs.push(options);

        let outcomes = plan.run(count, inputs, engine)?;
        let targets = self.space.enter_all(&outcomes, engine)?;
        engine.meter.spend(500 + 10 * targets.len() as u64)?;
        engine.hold(Edge::BYTES * targets.len() as u64 + 12 * count as u64)?;
        self.spans.resize(self.space.len(), (0, 0));
        if rival.is_some() {
            self.widths.resize(self.space.len(), 0);
            states.iter().zip(widths).for_each(|(&state, width)| self.widths[state as usize] = width as u32);
        }
        let mut first = self.rewards.len() as u32;
        for (&state, &open) in states.iter().zip(&open) {
            self.spans[state as usize] = (first, first + open as u32);
            first += open as u32;
        }
        for option in 0..count {
            if let Some(site) = engine.endless.as_ref().filter(|_| outcomes.lost(option).endless > 0.0) {
                return Err(Stop::trap(site));
            }
            let reward = |outcome: usize| outcomes.chances[outcome] * format.number(outcomes.columns[1][outcome]);
            self.rewards.push(outcomes.list(option).map(reward).sum());
            let edge = |outcome: usize| Edge { to: targets[outcome], gain: 0, chance: outcomes.chances[outcome] };
            self.edges.extend(outcomes.list(option).map(edge));
            self.starts.push(self.edges.len() as u32);
        }
        Ok(())
    }

    #[inline]
    pub fn options(&self, state: u32) -> Range<u32> {
        let (first, end) = self.spans[state as usize];
        first..end
    }

    #[inline]
    pub fn edges_of(&self, options: Range<u32>) -> &[Edge] {
        &self.edges[self.starts[options.start as usize] as usize..self.starts[options.end as usize] as usize]
    }

    /// What an option is worth by these `values`, and how much of that may be rounding.
    #[inline]
    pub fn worth(&self, option: u32, values: &[f64]) -> (f64, f64) {
        let reward = self.rewards[option as usize];
        let parts = self.edges_of(option..option + 1).iter().map(|edge| edge.chance * values[edge.to as usize]);
        let (worth, size) = parts.fold((reward, reward.abs()), |(worth, size), part| (worth + part, size + part.abs()));
        (worth, TIE * size)
    }

    /// Leaves `state` with one option, which is new, and has these moves.
    pub fn replace_options(&mut self, state: u32, reward: f64, edges: &[Edge]) {
        self.spans[state as usize] = (self.rewards.len() as u32, self.rewards.len() as u32 + 1);
        self.rewards.push(reward);
        self.edges.extend(edges);
        self.starts.push(self.edges.len() as u32);
    }

    pub fn place(&self, state: u32) -> &Place<'p> {
        &self.places[self.space.kind(state)]
    }
}

impl Place<'_> {
    /// The word that a constant or one of the keys has, in a row of the `columns` of its states.
    pub fn read(&self, operand: Operand, columns: &[Vec<i64>], row: usize) -> i64 {
        match operand {
            Operand::Const(word) => word,
            Operand::Slot(slot) => columns[self.keys.partition_point(|&key| key < slot)][row],
        }
    }
}
