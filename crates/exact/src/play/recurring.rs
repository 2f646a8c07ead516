//! Secret moves in states that can come again: one component of a zero-sum stochastic game (Shapley, 1953).
//!
//! Every state counts as a matrix game, in which a side with no say has one option. Newton's method is tried first:
//! solve each matrix at the present values, and then find the exact values of those mixes (Pollatschek and Avi-Itzhak,
//! 1969). It mostly takes a few steps, and what it finds is kept only if neither side can gain by leaving it.
//!
//! Otherwise the player improves, again and again, on a mix whose worth against the best reply is known (Hoffman and
//! Karp, 1966). That rises to the value from below, with the player as the side that must see that the trial ends.
//! The best reply to each side's last mix then bounds the error.

use oddsmith_dice::Meter;
use oddsmith_matrix::Solver;
use oddsmith_program::{Side, Site};

use super::game::{Game, Part};
use super::matrix::Matrix;
use crate::chain::{Chain, Cycle, Edge};
use crate::stop::{Result, Stop};

/// Where Newton's method converges it doubles its digits at each step, so one that needs more is going round in
/// circles.
const NEWTON_STEPS: usize = 12;
/// Improvement gains a fixed share of what is left at each step, unless best play is only a limit.
const IMPROVEMENTS: usize = 2_000;
/// Small enough to cost next to nothing, and large enough for what it gains to stand clear of rounding.
const TREMBLE: f64 = 1e-7;

pub struct Recurring<'a, 'p> {
    game: &'a Game<'p>,
    part: &'a Part<'a>,
    /// 1 if the player wants the goal high, and else -1.
    sign: f64,
    /// Of every state of the game.
    values: &'a mut [f64],
    /// For each state of the part: its matrix, and where its chances start.
    pub matrices: Vec<(Matrix, usize)>,
    /// For each state, those of its rows and then those of its columns.
    pub chances: Vec<f64>,
    /// The moves at those chances, with where each state's start.
    edges: Vec<Edge>,
    starts: Vec<usize>,
    payoffs: Vec<f64>,
}

impl Chain for Recurring<'_, '_> {
    fn len(&self) -> usize {
        self.game.len()
    }

    fn edges(&self, state: u32) -> &[Edge] {
        self.part.place_of(state).map_or(&[], |at| &self.edges[self.starts[at]..self.starts[at + 1]])
    }
}

impl<'a, 'p> Recurring<'a, 'p> {
    pub fn new(game: &'a Game<'p>, part: &'a Part<'a>, sign: f64, values: &'a mut [f64]) -> Self {
        let mut chances = Vec::new();
        let placed = |&state: &u32| {
            let (matrix, at) = (Matrix::of(game, state), chances.len());
            chances.resize(at + matrix.rows + matrix.columns, 0.0);
            (matrix, at)
        };
        let matrices = part.states.iter().map(placed).collect();
        Self { game, part, sign, values, matrices, chances, edges: Vec::new(), starts: Vec::new(), payoffs: Vec::new() }
    }

    /// Leaves the chances and values at best play, and gives the most that a value can be out by, past rounding.
    pub fn solve(&mut self, solver: &mut Solver, site: &Site, meter: &mut Meter) -> Result<f64> {
        self.make_even(&[Side::Player, Side::Opponent]);
        let can_be_forced = self.ends(true, meter)?;
        if !can_be_forced && !self.ends(false, meter)? {
            return Err(Stop::trap(site));
        }
        self.evaluate(meter)?;
        for _ in 0..NEWTON_STEPS {
            self.solve_each(solver, &[Side::Player, Side::Opponent], |_| true, meter)?;
            if !self.ends(false, meter)? {
                break;
            }
            self.evaluate(meter)?;
            if (0..self.matrices.len()).all(|at| self.replies(at) == [None; 2]) {
                if !can_be_forced || self.ends(true, meter)? || self.outlasts_stalling(site, meter)? {
                    return Ok(0.0);
                }
                break;
            }
        }
        self.solve_from_below(solver, site, meter)
    }

    /// Whether the values hold if the player now and then takes any option, which leaves the opponent no way to stall.
    /// If they do not, this is a standoff, in which it is the opponent who has given way.
    fn outlasts_stalling(&mut self, site: &Site, meter: &mut Meter) -> Result<bool> {
        let (settled, values) = (self.chances.clone(), self.own_values());
        for at in 0..self.matrices.len() {
            self.mix(at, Side::Player).iter_mut().for_each(|chance| *chance += TREMBLE);
            let total: f64 = self.mix(at, Side::Player).iter().sum();
            self.mix(at, Side::Player).iter_mut().for_each(|chance| *chance /= total);
        }
        let (shaken, size) = (self.reply(Side::Opponent, site, meter)?, self.size());
        self.chances = settled;
        self.part.states.iter().zip(&values).for_each(|(&state, &value)| self.values[state as usize] = value);
        Ok(values.iter().zip(shaken).all(|(value, shaken)| (value - shaken).abs() <= 100.0 * TREMBLE * size))
    }

    fn own_values(&self) -> Vec<f64> {
        self.part.states.iter().map(|&state| self.values[state as usize]).collect()
    }

    /// Of the largest worth of any move.
    pub fn size(&self) -> f64 {
        let options = self.part.states.iter().flat_map(|&state| self.game.options(state));
        options.map(|option| self.game.worth(option, self.values).0.abs()).fold(0.0, f64::max)
    }

    fn solve_from_below(&mut self, solver: &mut Solver, site: &Site, meter: &mut Meter) -> Result<f64> {
        self.make_even(&[Side::Player]);
        let mut low = Vec::new();
        for _ in 0..IMPROVEMENTS {
            self.make_even(&[Side::Opponent]);
            low = self.reply(Side::Opponent, site, meter)?;
            // A mix that is changed only for a clear gain still sees that the trial ends.
            if !self.solve_each(solver, &[Side::Player], |is_gain| is_gain, meter)? {
                break;
            }
        }
        self.solve_each(solver, &[Side::Opponent], |_| true, meter)?;
        if !self.ends(false, meter)? {
            for (matrix, at) in self.matrices.clone() {
                matrix.payoffs(self.game, self.values, self.sign, &mut self.payoffs);
                let even = solver.solve_evenly(oddsmith_matrix::Game::new(&self.payoffs, matrix.columns));
                self.chances[at + matrix.rows..][..matrix.columns].copy_from_slice(&even.columns);
            }
            if !self.ends(false, meter)? {
                return Err(Stop::standoff(site));
            }
        }
        let settled = self.chances.clone();
        let high = self.reply(Side::Player, site, meter)?;
        self.chances = settled;
        self.evaluate(meter)?;
        Ok(low.iter().zip(high).map(|(low, high)| (high - low).abs()).fold(0.0, f64::max))
    }

    fn mix(&mut self, at: usize, side: Side) -> &mut [f64] {
        let (matrix, start) = self.matrices[at];
        let (rows, columns) = self.chances[start..][..matrix.rows + matrix.columns].split_at_mut(matrix.rows);
        if side == Side::Player { rows } else { columns }
    }

    fn make_even(&mut self, sides: &[Side]) {
        for at in 0..self.matrices.len() {
            for &side in sides {
                let mix = self.mix(at, side);
                mix.fill(1.0 / mix.len() as f64);
            }
        }
    }

    /// Solves each matrix at the present values, and gives `sides` its mixes where that is `wanted`, going by whether
    /// the player clearly gains. Says whether it was anywhere.
    fn solve_each(
        &mut self,
        solver: &mut Solver,
        sides: &[Side],
        wanted: fn(bool) -> bool,
        meter: &mut Meter,
    ) -> Result<bool> {
        meter.spend(4 * self.part.work)?;
        let mut changed = false;
        for at in 0..self.matrices.len() {
            let matrix = self.matrices[at].0;
            let noise = matrix.payoffs(self.game, self.values, self.sign, &mut self.payoffs);
            let solution = solver.solve(oddsmith_matrix::Game::new(&self.payoffs, matrix.columns));
            if wanted(solution.low - self.sign * self.values[self.part.states[at] as usize] > noise) {
                changed = true;
                for &side in sides {
                    self.mix(at, side).copy_from_slice(if side == Side::Player {
                        &solution.rows
                    } else {
                        &solution.columns
                    });
                }
            }
        }
        Ok(changed)
    }

    /// For the player and then the opponent: the best option against the other's mix, if it is clearly better than theirs.
    fn replies(&mut self, at: usize) -> [Option<usize>; 2] {
        let (matrix, start) = self.matrices[at];
        let noise = matrix.payoffs(self.game, self.values, self.sign, &mut self.payoffs);
        let value = self.sign * self.values[self.part.states[at] as usize];
        matrix.gains(&self.payoffs, &self.chances[start..], value).map(|gains| {
            gains.enumerate().filter(|&(_, gain)| gain > noise).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(best, _)| best)
        })
    }

    /// Gives `side` its best reply to the other's mixes, by policy iteration, and gives the values that this makes.
    fn reply(&mut self, side: Side, site: &Site, meter: &mut Meter) -> Result<Vec<f64>> {
        loop {
            if !self.ends(false, meter)? {
                return Err(Stop::endless_gain(site));
            }
            self.evaluate(meter)?;
            let mut changed = false;
            for at in 0..self.matrices.len() {
                if let Some(best) = self.replies(at)[side as usize] {
                    let mix = self.mix(at, side);
                    mix.fill(0.0);
                    (mix[best], changed) = (1.0, true);
                }
            }
            if !changed {
                return Ok(self.own_values());
            }
        }
    }

    /// Gives each state its value at the present chances, at which every state can leave the part.
    fn evaluate(&mut self, meter: &mut Meter) -> Result<()> {
        meter.spend(4 * self.part.work)?;
        self.part.states.iter().for_each(|&state| self.values[state as usize] = 0.0);
        (self.starts, _) = (vec![0], self.edges.clear());
        let mut gains = Vec::with_capacity(self.matrices.len());
        for &(matrix, at) in &self.matrices {
            let start = self.edges.len();
            let reward = matrix.blend(self.game, &self.chances[at..], &mut self.edges);
            gains.push(
                reward + self.edges[start..].iter().map(|it| it.chance * self.values[it.to as usize]).sum::<f64>(),
            );
            self.starts.push(self.edges.len());
        }
        let values = Cycle::new(self, self.part.components, &self.part.places).values(gains, meter)?;
        self.part.states.iter().zip(values).for_each(|(&state, value)| self.values[state as usize] = value);
        Ok(())
    }

    /// Whether every state can leave the part at the present chances or, if `is_forced`, whatever the opponent does.
    fn ends(&self, is_forced: bool, meter: &mut Meter) -> Result<bool> {
        let (mut leaves, mut stuck) = (vec![false; self.matrices.len()], Vec::from_iter(0..self.matrices.len()));
        loop {
            meter.spend(20 * stuck.len() as u64)?;
            let before = stuck.len();
            stuck.retain(|&at| {
                let (matrix, start) = self.matrices[at];
                let (rows, columns) = self.chances[start..].split_at(matrix.rows);
                let is_out = |edge: &Edge| self.part.place_of(edge.to).is_none_or(|to| leaves[to]);
                let leads_out = |column: usize| {
                    (0..matrix.rows)
                        .any(|row| rows[row] > 0.0 && matrix.edges(self.game, row, column).iter().any(is_out))
                };
                leaves[at] = match is_forced {
                    true => (0..matrix.columns).all(leads_out),
                    false => (0..matrix.columns).any(|column| columns[column] > 0.0 && leads_out(column)),
                };
                !leaves[at]
            });
            if stuck.is_empty() || stuck.len() == before {
                return Ok(stuck.is_empty());
            }
            // A way out spreads along a row of states in one sweep only if the sweep runs the same way.
            stuck.reverse();
        }
    }
}
