//! A local search that tries the cheapest kinds of move first, and goes back to those after each gain.

use super::objective::{Axis, Objective, Place};

/// An axis is tried at about so many even steps, or at five times as many in a thorough climb.
const STEPS: usize = 24;

/// Each is how many axes move at once, and by how much at most. Points that leave one param must enter another.
const TRADES: [(usize, isize); 8] = [(2, 1), (3, 1), (2, 3), (4, 1), (2, 7), (3, 3), (5, 1), (4, 2)];

/// A kind of trade is left out if it has more moves than this, and the climb ends once one has taken so many runs
/// in vain. A tight budget bars most moves without a run, so there the wider kinds are gone through.
const MOST_MOVES: usize = 10_000;
const MOST_RUNS: usize = 400;
const BATCH: usize = 200;

/// Gives a place that no move improves on. Unless it `is_thorough`, it makes only the simplest trades.
pub fn climb<E>(objective: &mut Objective<E>, mut best: Place, is_thorough: bool) -> Result<Place, E> {
    let (trades, steps) = if is_thorough { (&TRADES[..], 5 * STEPS) } else { (&TRADES[..1], STEPS) };
    'climbing: loop {
        for trade in [None].into_iter().chain(trades.iter().map(Some)) {
            let near =
                trade.map_or_else(|| along(objective.axes, &best, steps), |&it| traded(objective.axes, &best, it));
            let before = objective.tried();
            for batch in near.chunks(BATCH) {
                if objective.is_spent() || (trade.is_some() && objective.tried() - before > MOST_RUNS) {
                    return Ok(best);
                }
                objective.judge(batch)?;
                let leader = batch.iter().min_by(|a, b| objective.fitness(a).before(objective.fitness(b)));
                if let Some(better) = leader.filter(|leader| objective.fitness(leader) > objective.fitness(&best)) {
                    best = better.clone();
                    continue 'climbing;
                }
            }
        }
        return Ok(best);
    }
}

/// The places that differ on one axis, nearest first.
fn along(axes: &[Axis], from: &Place, steps: usize) -> Vec<Place> {
    let on_axis = |(at, axis): (usize, &Axis)| {
        let (here, last) = (from[at], axis.count - 1);
        let strides = (0..=axis.count.ilog2() + 1).map(|power| 1 << power);
        let near = strides.flat_map(move |stride| [here.saturating_sub(stride), last.min(here + stride)]);
        let step = if axis.is_ordered { axis.count.div_ceil(steps) } else { 1 };
        near.chain((here % step..=last).step_by(step)).map(move |position| (position.abs_diff(here), at, position))
    };
    let mut moves: Vec<_> = axes.iter().enumerate().flat_map(on_axis).collect();
    moves.sort_unstable();
    moves.into_iter().map(|(_, at, position)| moved(from, at, position)).collect()
}

fn traded(axes: &[Axis], from: &Place, (count, reach): (usize, isize)) -> Vec<Place> {
    // Each with the first axis that it may still move on.
    let mut places = vec![(from.clone(), 0)];
    for _ in 0..count {
        let further = |(place, first): (Place, usize)| {
            let moves = (first..axes.len()).flat_map(|at| (1..=reach).flat_map(move |by| [(at, -by), (at, by)]));
            moves.filter_map(move |(at, by)| {
                let position = place[at].checked_add_signed(by).filter(|&position| position < axes[at].count)?;
                Some((moved(&place, at, position), at + 1))
            })
        };
        places = places.into_iter().flat_map(further).take(MOST_MOVES + 1).collect();
        if places.len() > MOST_MOVES {
            return Vec::new();
        }
    }
    places.into_iter().map(|(place, _)| place).collect()
}

fn moved(from: &Place, at: usize, position: usize) -> Place {
    let mut place = from.clone();
    place[at] = position;
    place
}
