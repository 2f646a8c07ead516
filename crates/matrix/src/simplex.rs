//! The simplex method on a condensed tableau (Dantzig, 1951).
//!
//! With its payoffs moved into 1..2, a game is the linear program "make the sum of y greatest, while no row of the
//! payoffs times y passes 1". It starts feasible at y = 0. At its end y is the mix of columns, and the prices of the
//! rows are the mix of rows.

use crate::real::Real;
use crate::{Game, Solution};

#[derive(Default)]
pub struct Tableau<T> {
    /// A row for each of the game's, and then the gains. Each ends in its right-hand side.
    cells: Vec<T>,
    width: usize,
    /// The variable of each row and of each column: the game's columns first, and then the slacks of its rows.
    basic: Vec<usize>,
    nonbasic: Vec<usize>,
}

impl<T: Real> Tableau<T> {
    /// `extremes` are those of the payoffs, and must differ.
    pub fn solve(&mut self, game: Game, extremes: (f64, f64), solution: &mut Solution) {
        self.fill(game, extremes);
        let size = game.rows + game.columns;
        // The greatest gain is quick but can go round in circles on ties, which Bland's rule cannot.
        for turn in 0..50 * size {
            let is_blands = turn > 10 * size;
            let Some(column) = self.entering(is_blands) else { break };
            let Some(row) = self.leaving(column, is_blands) else { break };
            self.pivot(row, column);
        }
        solution.clear(game);
        let weight = |cell: T| if cell.into() > T::NOISE { cell.into() } else { 0.0 };
        for (row, &variable) in self.basic.iter().enumerate().filter(|&(_, &variable)| variable < game.columns) {
            solution.columns[variable] = weight(self.row(row)[game.columns]);
        }
        for (column, &variable) in self.nonbasic.iter().enumerate().filter(|&(_, &variable)| variable >= game.columns) {
            solution.rows[variable - game.columns] = weight(self.row(game.rows)[column]);
        }
        solution.settle(game);
    }

    fn fill(&mut self, game: Game, (least, most): (f64, f64)) {
        let (one, scale) = (T::from(1.0), T::from(1.0) / (most - least).into());
        self.width = game.columns + 1;
        self.cells.clear();
        for row in 0..game.rows {
            self.cells.extend(game.row(row).iter().map(|&payoff| one + (T::from(payoff) - least.into()) * scale));
            self.cells.push(one);
        }
        self.cells.extend(std::iter::repeat_n(-one, game.columns));
        self.cells.push(T::default());
        self.nonbasic.clear();
        self.nonbasic.extend(0..game.columns);
        self.basic.clear();
        self.basic.extend(game.columns..game.columns + game.rows);
    }

    fn row(&self, row: usize) -> &[T] {
        &self.cells[row * self.width..][..self.width]
    }

    fn entering(&self, is_blands: bool) -> Option<usize> {
        let costs = &self.row(self.basic.len())[..self.width - 1];
        let gaining = (0..costs.len()).filter(|&column| costs[column].into() < -T::NOISE);
        match is_blands {
            true => gaining.min_by_key(|&column| self.nonbasic[column]),
            false => gaining.reduce(|best, next| if costs[next] < costs[best] { next } else { best }),
        }
    }

    /// Harris's ratio test: a row may go below 0 by a little noise, for the sake of a larger pivot.
    fn leaving(&self, column: usize, is_blands: bool) -> Option<usize> {
        let rows = self.cells.chunks_exact(self.width).take(self.basic.len()).enumerate();
        let limits = rows.map(|(row, cells)| (row, cells[column], at_least_0(cells[self.width - 1])));
        let limits = limits.filter(|&(_, pivot, _)| pivot.into() > T::SMALLEST_PIVOT);
        let reaches = limits.clone().map(|(_, pivot, room)| (room + (2.0 * T::NOISE).into()) / pivot);
        let reach = reaches.reduce(|least, next| if next < least { next } else { least })?;
        let binding = limits.filter(|&(_, pivot, room)| room <= reach * pivot);
        let found = match is_blands {
            true => binding.min_by_key(|&(row, ..)| self.basic[row]),
            false => binding.reduce(|best, next| if next.1 > best.1 { next } else { best }),
        };
        Some(found?.0)
    }

    fn pivot(&mut self, row: usize, column: usize) {
        let width = self.width;
        let (above, rest) = self.cells.split_at_mut(row * width);
        let (own, below) = rest.split_at_mut(width);
        own[width - 1] = at_least_0(own[width - 1]);
        let inverse = T::from(1.0) / std::mem::replace(&mut own[column], 1.0.into());
        own.iter_mut().for_each(|cell| *cell = inverse * *cell);
        for other in above.chunks_exact_mut(width).chain(below.chunks_exact_mut(width)) {
            let factor = other[column];
            other.iter_mut().zip(&*own).for_each(|(cell, &own)| *cell = *cell - factor * own);
            other[column] = -factor * inverse;
        }
        std::mem::swap(&mut self.basic[row], &mut self.nonbasic[column]);
    }
}

fn at_least_0<T: Real>(number: T) -> T {
    if number < T::default() { T::default() } else { number }
}
