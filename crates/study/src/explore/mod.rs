//! Looks for the best place in a grid that is too large to go through. It knows nothing of scenarios.
//!
//! Differential evolution finds a peak, a local search climbs to its top, and both start afresh until the same top
//! keeps coming up or the runs are spent. Places are judged in batches that depend only on the seed and on earlier
//! verdicts, so a search is the same on any number of threads.

mod climb;
mod evolve;
mod objective;
mod random;
#[cfg(test)]
mod tests;

pub use objective::{Axis, Fitness, Objective, Place, Verdict};
pub use random::Random;

/// It stops once so many starts have led to the best top, and it has spent a fair part of its runs.
const CONFIRMATIONS: usize = 4;
const FAIR_PART: usize = 4;

/// The part of the runs that is kept for the last climb.
const RESERVE: usize = 8;

/// The second round of a search has so many runs, and each later one so many times fewer.
const SECOND_ROUND: usize = 1_500;
const SHRINKING: usize = 3;
const FEWEST_LATER: usize = 60;

/// The runs of a round, counted from 0, where the first has so many and each has four times the trials of the last.
pub fn runs_in(round: usize, first: usize) -> usize {
    let later = || (1..round).fold(SECOND_ROUND.min(first / 2), |runs, _| runs / SHRINKING).max(FEWEST_LATER);
    if round == 0 { first } else { later() }
}

/// In order, with the last axis turning fastest.
pub fn everywhere(counts: impl IntoIterator<Item = usize>) -> Vec<Place> {
    counts.into_iter().fold(vec![Vec::new()], |places, count| {
        places.iter().flat_map(|place| (0..count).map(move |at| [&place[..], &[at]].concat())).collect()
    })
}

/// `hints` are judged first.
pub fn search<E>(objective: &mut Objective<E>, hints: &[Place]) -> Result<(), E> {
    let (runs, mut size) = (objective.runs_left, 12 + 5 * objective.axes.len());
    objective.judge(hints)?;
    objective.runs_left = objective.runs_left.saturating_sub(runs / RESERVE);
    let (mut record, mut confirmed, mut first) = (None, 0, hints);
    while !objective.is_spent() && (confirmed < CONFIRMATIONS || objective.tried() < runs / FAIR_PART) {
        let mut population: Vec<_> = (first.len()..size).map(|_| objective.anywhere()).collect();
        population.extend_from_slice(std::mem::take(&mut first));
        let peak = evolve::evolve(objective, population)?;
        let mut top = climb::climb(objective, peak, false)?;
        if record.is_none_or(|record| objective.fitness(&top) > record) {
            top = climb::climb(objective, top, true)?;
            (record, confirmed) = (Some(objective.fitness(&top)), 0);
        }
        confirmed += usize::from(record == Some(objective.fitness(&top)));
        size += size / 4;
    }
    objective.runs_left += runs / RESERVE;
    climb_from_best(objective)
}

/// Goes on from the `leaders` of an earlier search, best first, whose judge was less sure.
pub fn refine<E>(objective: &mut Objective<E>, leaders: &[Place]) -> Result<(), E> {
    let leaders = &leaders[..leaders.len().min(objective.runs_left / 3)];
    objective.judge(&[&middles(objective.axes, leaders)[..], leaders].concat())?;
    let population: Vec<_> = objective.ranking().into_iter().take(4 * objective.axes.len()).collect();
    let reserve = objective.runs_left / 3;
    objective.runs_left -= reserve;
    evolve::evolve(objective, population)?;
    objective.runs_left += reserve;
    objective.judge(&middles(objective.axes, &objective.ranking()))?;
    climb_from_best(objective)
}

fn climb_from_best<E>(objective: &mut Objective<E>) -> Result<(), E> {
    objective.ranking().into_iter().take(1).try_for_each(|best| climb::climb(objective, best, true).map(drop))
}

/// The middle of the first 4, 8, 16 and so on. Luck scatters the leaders round a top, and it averages out.
fn middles(axes: &[Axis], leaders: &[Place]) -> Vec<Place> {
    let middle = |group: &[Place]| {
        let mean = |at: usize| (group.iter().map(|place| place[at]).sum::<usize>() + group.len() / 2) / group.len();
        axes.iter().enumerate().map(|(at, axis)| if axis.is_ordered { mean(at) } else { group[0][at] }).collect()
    };
    (2..9).filter_map(|power| leaders.get(..1 << power)).map(middle).collect()
}
