//! Two pools, sorted and paired from the highest, with a score for each pair: a dynamic program that goes down the
//! faces of both as a merge goes down two sorted lists.

use oddsmith_program::Odds;

use crate::counts::{binomial_up_to, rests};
use crate::spread::add_scaled;
use crate::{Halt, Meter};

#[derive(Clone, Copy, Debug)]
pub struct Pool<'a> {
    pub die: &'a Odds,
    pub dice: usize,
}

/// One pool, as its faces are gone through from the highest.
struct Side {
    /// How many of its dice have a score.
    scored: usize,
    /// For each face, and each number of dice placed so far, the probability that so many more show it.
    shows: Vec<Vec<Vec<f64>>>,
}

impl Side {
    fn new(pool: Pool, positions: usize) -> Self {
        let scored = pool.dice.min(positions);
        let falling = pool.die.outcomes.iter().rev().map(|&(_, weight)| weight);
        let shows = falling.clone().zip(rests(falling)).map(|(weight, rest)| {
            (0..scored).map(|placed| binomial_up_to(scored - placed, pool.dice - placed, weight, rest)).collect()
        });
        Self { scored, shows: shows.collect() }
    }

    /// How many positions are known on this side once so many dice are placed.
    fn known(&self, placed: usize, positions: usize) -> usize {
        if placed == self.scored { positions } else { placed }
    }
}

/// The totals so far, for every number of dice placed on each side.
#[derive(Clone)]
struct Sheet {
    chances: Vec<f64>,
    used: Vec<bool>,
}

/// The probability of each total, from 0, of `score(position, face of a, face of b)` over the first `positions`.
/// A face is a position among the die's outcomes. Where a pool has no die left, its face must not matter.
///
/// Whichever pool has fewer dice placed goes on to its next face. The other's latest face then holds for every
/// position that this settles, so neither pool is ever listed.
pub fn paired_score(
    [a, b]: [Pool; 2],
    positions: usize,
    score: impl Fn(usize, usize, usize) -> usize,
    meter: &mut Meter,
) -> Result<Vec<f64>, Halt> {
    let (faces_a, faces_b) = (a.die.outcomes.len(), b.die.outcomes.len());
    let (rows, columns) = (a.dice.min(positions) + 1, b.dice.min(positions) + 1);
    let pairs = faces_a as u64 * faces_b as u64;
    meter.room(pairs.saturating_mul(positions as u64 + 1))?;
    for (cells, pool) in [(faces_a * rows, a), (faces_b * columns, b)] {
        meter.room(pool.dice as u64)?;
        meter.room(cells as u64 * pool.dice.min(positions) as u64)?;
        meter.spend(8 * cells as u64 * (pool.dice as u64 + 8))?;
    }
    let cells = meter.room(rows as u64 * columns as u64)? as u64;
    let (a, b) = (Side::new(a, positions), Side::new(b, positions));

    // For each pair of faces, highest first, the running total of its scores; and the most that any total can be.
    let mut running = vec![0; faces_a * faces_b * (positions + 1)];
    let mut most = vec![0; positions + 1];
    for position in 0..positions {
        for (pair, totals) in running.chunks_mut(positions + 1).enumerate() {
            let here = score(position, faces_a - 1 - pair / faces_b, faces_b - 1 - pair % faces_b);
            totals[position + 1] = totals[position] + here;
            most[position + 1] = most[position + 1].max(most[position] + here);
        }
    }

    let known = |cell: usize| (a.known(cell / columns, positions), b.known(cell % columns, positions));
    let settled: Vec<usize> = (0..rows * columns).map(known).map(|(of_a, of_b)| of_a.min(of_b)).collect();
    let size: u64 = settled.iter().map(|&settled| most[settled] as u64 + 1).sum();
    meter.room(size.saturating_mul(faces_b as u64 + 2) / 2)?;
    meter.spend(pairs.saturating_mul((rows + columns) as u64 * (cells + size / 16)))?;
    let mut starts = vec![0];
    settled.iter().for_each(|&settled| starts.push(starts[starts.len() - 1] + most[settled] + 1));

    let blank = Sheet { chances: vec![0.0; starts[rows * columns]], used: vec![false; rows * columns] };
    // One sheet for each number of b's faces that are done, at the current number of a's.
    let mut sheets = vec![blank.clone(); faces_b + 1];
    (sheets[0].chances[0], sheets[0].used[0]) = (1.0, true);
    let (mut here, mut totals) = (blank, vec![0.0; most[positions] + 1]);
    for done_a in 0..=faces_a {
        for done_b in 0..=faces_b {
            std::mem::swap(&mut here, &mut sheets[done_b]);
            for cell in (0..rows * columns).filter(|&cell| here.used[cell]) {
                let so_far = &here.chances[starts[cell]..starts[cell + 1]];
                if settled[cell] == positions {
                    add_scaled(&mut totals, so_far, 1.0);
                    continue;
                }
                let (of_a, of_b) = known(cell);
                let (shows, stride, next, pair) = if of_a <= of_b {
                    (&a.shows[done_a][of_a], columns, done_b, done_a * faces_b + done_b.saturating_sub(1))
                } else {
                    (&b.shows[done_b][of_b], 1, done_b + 1, done_a.saturating_sub(1) * faces_b + done_b)
                };
                let (next, running) = (&mut sheets[next], &running[pair * (positions + 1)..]);
                for (more, &chance) in shows.iter().enumerate().filter(|&(_, &chance)| chance > 0.0) {
                    let to = cell + more * stride;
                    let gain = running[settled[to]] - running[settled[cell]];
                    add_scaled(&mut next.chances[starts[to] + gain..], so_far, chance);
                    next.used[to] = true;
                }
            }
            here.chances.fill(0.0);
            here.used.fill(false);
        }
    }
    Ok(totals)
}
