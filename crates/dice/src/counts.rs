//! How many of some dice, or of some cards, are of one kind.

use crate::{Halt, Meter, TINY};

/// `len` probabilities with one peak, from the ratio of each to the one before. Working outwards from the
/// peak needs no factorials, and nothing overflows.
pub(crate) fn from_ratios(len: usize, ratio: impl Fn(f64) -> f64) -> Vec<f64> {
    let peak = (0..len - 1).find(|&at| ratio(at as f64) < 1.0).unwrap_or(len - 1);
    let mut chances = vec![1.0; len];
    for at in peak + 1..len {
        chances[at] = (chances[at - 1] * ratio((at - 1) as f64)).max(TINY);
    }
    for at in (0..peak).rev() {
        chances[at] = (chances[at + 1] / ratio(at as f64)).max(TINY);
    }
    let scale = 1.0 / chances.iter().sum::<f64>();
    chances.iter_mut().for_each(|chance| *chance *= scale);
    chances
}

/// The probability of each number of hits, from 0 to `dice`, where a die hits or misses with these weights.
pub fn binomial(dice: usize, hit: f64, miss: f64) -> Vec<f64> {
    if hit > 0.0 && miss > 0.0 {
        let odds = hit / miss;
        return from_ratios(dice + 1, |hits| (dice as f64 - hits) / (hits + 1.0) * odds);
    }
    let mut chances = vec![0.0; dice + 1];
    chances[if hit > 0.0 { dice } else { 0 }] = 1.0;
    chances
}

/// As [`binomial`], with every count from `most` up taken as `most`.
pub(crate) fn binomial_up_to(most: usize, dice: usize, hit: f64, miss: f64) -> Vec<f64> {
    let mut chances = binomial(dice, hit, miss);
    if most < dice {
        chances[most] = chances[most..].iter().sum();
        chances.truncate(most + 1);
    }
    chances
}

/// How many of `drawn` cards are `wanted` ones, from a deck of those and `others`.
pub fn hypergeometric(drawn: i64, wanted: i64, others: i64) -> Vec<(i64, f64)> {
    let drawn = drawn.min(wanted + others);
    let (least, most) = ((drawn - others).max(0), drawn.min(wanted));
    let (drawn, wanted, others) = (drawn as f64, wanted as f64, others as f64);
    let chances = from_ratios((most - least) as usize + 1, |past| {
        let got = least as f64 + past;
        (wanted - got) * (drawn - got) / ((got + 1.0) * (others - drawn + got + 1.0))
    });
    (least..).zip(chances).collect()
}

/// For each weight, the sum of those after it.
pub fn rests(weights: impl DoubleEndedIterator<Item = f64>) -> Vec<f64> {
    let mut rests: Vec<f64> =
        weights.rev().scan(0.0, |sum, weight| Some(std::mem::replace(sum, *sum + weight))).collect();
    rests.reverse();
    rests
}

/// The highest dice of a pool, which show the same face.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// A position among the faces.
    pub face: usize,
    pub dice: usize,
    /// For each sort of die but the first, how many show less. All 0 if the run is as long as it is counted.
    pub lower: Vec<usize>,
    pub chance: f64,
}

/// The highest face that some dice show, and how many show it, counting no further than `most` (at least 1).
/// Each of `sorts` has the weight of each face, in rising order, and a number of dice. Weights need not add up to 1.
pub fn next_run(sorts: &[(&[f64], usize)], most: usize, meter: &mut Meter) -> Result<Vec<Run>, Halt> {
    let below: Vec<Vec<f64>> = sorts.iter().map(|(weights, _)| rests(weights.iter().rev().copied())).collect();
    let (mut runs, mut none_higher) = (Vec::new(), 1.0);
    for (step, face) in (0..sorts[0].0.len()).rev().enumerate() {
        let mut ways = vec![Run { face, dice: 0, lower: Vec::new(), chance: none_higher }];
        for (sort, &(weights, dice)) in sorts.iter().enumerate() {
            meter.room(dice as u64)?;
            meter.spend(19 * dice as u64 + 80 * ways.len() as u64 * (1 + sort.min(1) * dice.min(most)) as u64)?;
            let shows = binomial_up_to(most, dice, weights[face], below[sort][step]);
            let longer = |way: Run| {
                let possible = shows.iter().enumerate().filter(|&(_, &chance)| chance > 0.0);
                possible.map(move |(more, chance)| Run {
                    face,
                    dice: most.min(way.dice + more),
                    lower: way.lower.iter().copied().chain((sort > 0).then_some(dice - more)).collect(),
                    chance: (way.chance * chance).max(TINY),
                })
            };
            ways = ways.into_iter().flat_map(longer).collect();
        }
        ways.iter_mut().filter(|way| way.dice == most).for_each(|way| way.lower.fill(0));
        let none = ways.iter().find(|way| way.dice == 0).map(|way| way.chance);
        runs.extend(ways.into_iter().filter(|way| way.dice > 0));
        let Some(none) = none else { break };
        none_higher = none;
    }
    Ok(runs)
}
