//! The best option in every state, among the ways of playing that let the trial end.
//!
//! Components are solved from the end backwards. Where states recur, the sides take turns to improve on a strategy
//! whose values are solved for exactly (Hoffman and Karp, 1966), so the answer does not rest on a stopping rule.

use oddsmith_dice::Meter;
use oddsmith_matrix::Solver;
use oddsmith_program::{Side, Site};
use rustc_hash::FxHashMap;

use super::game::{Game, Part};
use super::matrix::{Matrix, Mixed};
use super::recurring::Recurring;
use crate::chain::{Chain, Components, Cycle, Edge};
use crate::stop::{Result, Stop};

/// How many sweeps to spend on a first guess at the strategy. A sweep costs far less than the exact solve that it may
/// save.
const GUESSES: u64 = 4;

/// The most that a value may be out by, as a share of the values around it, where it was only approached.
const MOST_ERROR: f64 = 1e-7;

pub struct Strategy<'p> {
    pub game: Game<'p>,
    /// 1 if the player wants the goal high, and else -1.
    sign: f64,
    /// For each place, 1 if it wants the goal high, -1 if low, and 0 if it has no say.
    wants: Vec<f64>,
    /// For each state, the number of its option.
    choices: Vec<u32>,
    /// For each state, the mean of the rewards still to come.
    values: Vec<f64>,
    /// For each state where both sides pick at once.
    mixed: FxHashMap<u32, Mixed>,
    /// The most that a value can be out by, past rounding.
    pub error: f64,
}

/// The moves of the chosen options.
impl Chain for Strategy<'_> {
    fn len(&self) -> usize {
        self.choices.len()
    }

    fn edges(&self, state: u32) -> &[Edge] {
        let choice = self.choices[state as usize];
        self.game.edges_of(choice..self.game.options(state).end.min(choice + 1))
    }
}

impl<'p> Strategy<'p> {
    pub fn solve(game: Game<'p>, maximize: bool, meter: &mut Meter) -> Result<Self> {
        let sign = if maximize { 1.0 } else { -1.0 };
        let wants = |side| if side == Side::Player { sign } else { -sign };
        let wants =
            game.places.iter().map(|place| place.decision.map_or(0.0, |decision| wants(decision.side))).collect();
        let choices = (0..game.len() as u32).map(|state| game.options(state).start).collect();
        let (values, mixed) = (vec![0.0; game.len()], FxHashMap::default());
        let mut strategy = Self { game, sign, wants, choices, values, mixed, error: 0.0 };
        strategy.solve_all(meter).map_err(|stop| strategy.game.blame(stop))?;
        Ok(strategy)
    }

    fn solve_all(&mut self, meter: &mut Meter) -> Result<()> {
        let (mut components, mut solver, mut payoffs) = (Components::default(), Solver::default(), Vec::new());
        meter.spend(2 * components.find(&self.game, [0].into_iter()))?;
        for places in components.all() {
            let states = &components.states[places.clone()];
            match *states {
                [state] if self.game.edges(state).iter().all(|edge| edge.to != state) => {
                    if self.is_secret(state) {
                        let matrix = Matrix::of(&self.game, state);
                        matrix.payoffs(&self.game, &self.values, self.sign, &mut payoffs);
                        meter.spend(100 + 10 * payoffs.len() as u64)?;
                        let solution = solver.solve(oddsmith_matrix::Game::new(&payoffs, matrix.columns));
                        self.mix(state, Mixed { matrix, chances: [&solution.rows[..], &solution.columns].concat() });
                    }
                    self.choose(state)
                }
                _ => {
                    let work = states.iter().map(|&state| 5 + 2 * self.game.edges(state).len() as u64).sum();
                    let part = Part { components: &components, places, states, work };
                    match states.iter().any(|&state| self.is_secret(state)) {
                        true => self.solve_secret_cycle(&part, &mut solver, meter)?,
                        false => self.solve_cycle(&part, meter)?,
                    }
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn is_secret(&self, state: u32) -> bool {
        !self.game.widths.is_empty() && self.game.place(state).decision.is_some_and(|it| it.rival.is_some())
    }

    /// From here on, nobody has a say in `state`: its moves are those of the mixes.
    fn mix(&mut self, state: u32, mixed: Mixed) {
        let mut edges = Vec::new();
        let reward = mixed.matrix.blend(&self.game, &mixed.chances, &mut edges);
        self.game.replace_options(state, reward, &edges);
        self.choices[state as usize] = self.game.options(state).start;
        self.mixed.insert(state, mixed);
    }

    fn solve_secret_cycle(&mut self, part: &Part, solver: &mut Solver, meter: &mut Meter) -> Result<()> {
        let site = self.loop_of(part);
        let mut recurring = Recurring::new(&self.game, part, self.sign, &mut self.values);
        let mut error = recurring.solve(solver, &site, meter)?;
        let (size, Recurring { matrices, chances, .. }) = (recurring.size(), recurring);
        for (&state, (matrix, at)) in part.states.iter().zip(matrices) {
            if self.is_secret(state) {
                self.mix(state, Mixed { matrix, chances: chances[at..][..matrix.rows + matrix.columns].to_vec() });
            }
        }
        let found: Vec<f64> = part.states.iter().map(|&state| self.values[state as usize]).collect();
        // The open decisions among them still need one option each.
        if part.states.iter().any(|&state| self.game.options(state).len() > 1) {
            self.solve_cycle(part, meter)?;
            let gaps =
                part.states.iter().zip(&found).map(|(&state, found)| (self.values[state as usize] - found).abs());
            error += gaps.fold(0.0, f64::max);
        }
        self.error += error;
        if error > MOST_ERROR * size { Err(Stop::standoff(&site)) } else { Ok(()) }
    }

    fn loop_of(&self, part: &Part) -> Site {
        let places = part.states.iter().map(|&state| self.game.place(state));
        places.filter(|place| place.decision.is_none()).find_map(|place| place.site).cloned().unwrap_or_default()
    }

    /// Of a state where both pick at once.
    pub fn mixed(&self, state: u32) -> &Mixed {
        &self.mixed[&state]
    }

    /// For each open option of one side in such a state: its chance, and whether it is clearly worse than the mix.
    pub fn weighed(&self, state: u32, side: Side) -> Vec<(f64, bool)> {
        let (mixed, mut payoffs) = (self.mixed(state), Vec::new());
        let noise = self.error + mixed.matrix.payoffs(&self.game, &self.values, self.sign, &mut payoffs);
        let gains = mixed.matrix.gains(&payoffs, &mixed.chances, self.sign * self.values[state as usize]);
        let gains = gains.into_iter().skip(side as usize).flatten();
        mixed.of(side).iter().zip(gains).map(|(&chance, gain)| (chance, gain < -noise)).collect()
    }

    pub fn value(&self) -> f64 {
        self.values[0]
    }

    /// The position of the chosen option, and how much the next best gives up.
    pub fn verdict(&self, state: u32) -> (u32, Option<f64>) {
        let (options, choice, wants) = (self.game.options(state), self.choices[state as usize], self.wants(state));
        let (chosen, noise) = self.worth(choice);
        let losses =
            options.clone().filter(|&option| option != choice).map(|option| wants * (chosen - self.worth(option).0));
        (choice - options.start, losses.reduce(f64::min).map(|loss| if loss > 2.0 * noise { loss } else { 0.0 }))
    }

    fn wants(&self, state: u32) -> f64 {
        self.wants[self.game.space.kind(state)]
    }

    #[inline]
    fn worth(&self, option: u32) -> (f64, f64) {
        self.game.worth(option, &self.values)
    }

    /// The worth of the best option, and the first that is better than all before it, starting from `first`.
    #[inline]
    fn best(&self, state: u32, first: u32) -> (f64, u32) {
        let (mut best, mut choice) = (self.worth(first), first);
        for option in self.game.options(state).filter(|&option| option != first) {
            let other = self.worth(option);
            if self.wants(state) * (other.0 - best.0) > best.1.max(other.1) {
                (best, choice) = (other, option);
            }
        }
        (best.0, choice)
    }

    /// Takes the first of the best options, by the present values.
    fn choose(&mut self, state: u32) {
        if let Some(first) = self.game.options(state).next() {
            (self.values[state as usize], self.choices[state as usize]) = self.best(state, first);
        }
    }

    fn solve_cycle(&mut self, part: &Part, meter: &mut Meter) -> Result<()> {
        meter.spend(GUESSES * part.work)?;
        (0..GUESSES).for_each(|_| part.states.iter().for_each(|&state| self.choose(state)));
        let site = self.loop_of(part);
        if !self.make_it_end(part, |_, _, _| true, meter)? {
            return Err(Stop::trap(&site));
        }
        loop {
            self.evaluate(part, meter)?;
            if !self.improve(part, -1.0, meter)? && !self.improve(part, 1.0, meter)? {
                break;
            }
            if !self.make_it_end(part, |_, _, _| false, meter)? {
                return Err(Stop::endless_gain(&site));
            }
        }
        self.break_ties(part, meter)
    }

    /// Gives each state its value under the present choices.
    fn evaluate(&mut self, part: &Part, meter: &mut Meter) -> Result<()> {
        part.states.iter().for_each(|&state| self.values[state as usize] = 0.0);
        let gains = part.states.iter().map(|&state| self.worth(self.choices[state as usize]).0).collect();
        let values = Cycle::new(self, part.components, &part.places).values(gains, meter)?;
        part.states.iter().zip(values).for_each(|(&state, value)| self.values[state as usize] = value);
        Ok(())
    }

    /// Lets the side that `wants` this take any option that is clearly better, and says whether one was.
    fn improve(&mut self, part: &Part, wants: f64, meter: &mut Meter) -> Result<bool> {
        meter.spend(part.work)?;
        let mut changed = false;
        for &state in part.states {
            let (own, choice) = (self.wants(state) == wants, self.choices[state as usize]);
            if own || changed {
                // Passing a gain on at once saves rounds. The side that wants it high must expect the best reply.
                let (value, best) =
                    if own || wants > 0.0 { self.best(state, choice) } else { (self.worth(choice).0, choice) };
                changed |= own && best != choice;
                if changed {
                    (self.values[state as usize], self.choices[state as usize]) =
                        (value, if own { best } else { choice });
                }
            }
        }
        Ok(changed)
    }

    /// Changes choices to `allowed` options until every state can leave the component. Whether that can be done.
    fn make_it_end(
        &mut self,
        part: &Part,
        allowed: impl Fn(&Self, u32, u32) -> bool,
        meter: &mut Meter,
    ) -> Result<bool> {
        let (mut leaves, mut stuck) = (vec![false; part.states.len()], Vec::from_iter(0..part.states.len()));
        let mut forcing = false;
        while !stuck.is_empty() {
            meter.spend(20 * stuck.len() as u64)?;
            let before = stuck.len();
            stuck.retain(|&place| {
                let state = part.states[place];
                let is_out = |edge: &Edge| part.place_of(edge.to).is_none_or(|to| leaves[to]);
                let leads_out = |option: &u32| self.game.edges_of(*option..option + 1).iter().any(is_out);
                let others = self.game.options(state).filter(|&option| forcing && allowed(self, state, option));
                let way_out = [self.choices[state as usize]].into_iter().chain(others).find(leads_out);
                way_out.inspect(|&option| (self.choices[state as usize], leaves[place]) = (option, true)).is_none()
            });
            if forcing && stuck.len() == before {
                return Ok(false);
            }
            forcing = stuck.len() == before;
            if !forcing && before < part.states.len() {
                // A way out spreads along a row of states in one sweep only if the sweep runs the same way.
                stuck.reverse();
            } else if forcing {
                stuck.sort_unstable();
            }
        }
        Ok(true)
    }

    /// A tie goes to the first option that lets the trial end.
    fn break_ties(&mut self, part: &Part, meter: &mut Meter) -> Result<()> {
        meter.spend(2 * part.work)?;
        let is_best = |strategy: &Self, state: u32, option: u32| {
            let (worth, noise) = strategy.worth(option);
            strategy.wants(state) * (strategy.values[state as usize] - worth) <= noise
        };
        let sound: Vec<u32> = part.states.iter().map(|&state| self.choices[state as usize]).collect();
        let mut changed = false;
        for (&state, &choice) in part.states.iter().zip(&sound) {
            if let Some(first) = (self.game.options(state).start..choice).find(|&option| is_best(self, state, option)) {
                (self.choices[state as usize], changed) = (first, true);
            }
        }
        if changed && !self.make_it_end(part, is_best, meter)? {
            part.states.iter().zip(sound).for_each(|(&state, choice)| self.choices[state as usize] = choice);
        }
        Ok(())
    }
}
