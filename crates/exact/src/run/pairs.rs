//! Draws the sums over two paired pools, all packed into one score.

use std::rc::Rc;

use num_integer::gcd;
use oddsmith_dice::{Pool, paired_score};
use oddsmith_program::Range;

use super::Plan;
use crate::graph::{Pairs, size};
use crate::states::{Engine, LostMass, Outcomes};
use crate::stop::{Result, Stop};

pub struct Paired {
    pairs: Rc<Pairs>,
    scores: Plan,
}

/// One sum's digit in the packed score.
struct Digit {
    least: i64,
    unit: i64,
    values: i64,
}

impl Paired {
    pub fn new(pairs: &Rc<Pairs>, scores: Plan) -> Self {
        Self { pairs: pairs.clone(), scores }
    }

    /// Adds the list of outcomes for the sizes of the pools and the other `args`.
    pub fn push(&mut self, args: &[i64], outcomes: &mut Outcomes, engine: &mut Engine) -> Result<()> {
        let [a, b] = [0, 1].map(|side| Pool { die: &self.pairs.dice[side].first, dice: size(args[side]) });
        let (faces_b, positions) = (b.die.outcomes.len(), self.pairs.positions);
        let pairs = engine.meter.room(a.die.outcomes.len() as u64 * faces_b as u64)?;
        engine.meter.room(pairs as u64 * (args.len() + self.pairs.scores.outputs.len()) as u64)?;
        let mut inputs: Vec<Vec<i64>> = vec![
            (0..pairs).map(|pair| a.die.outcomes[pair / faces_b].0).collect(),
            (0..pairs).map(|pair| b.die.outcomes[pair % faces_b].0).collect(),
        ];
        inputs.extend(args.iter().map(|&arg| vec![arg; pairs]));
        let terms = self.scores.run(pairs, inputs, engine)?.columns;
        let (digits, mut scores) = pack(&terms, positions).ok_or_else(Stop::too_large)?;

        // Where one side's loss is the other's gain, the packed scores lie far apart but evenly.
        let mut base = 0;
        for scores in &mut scores {
            let least = scores.iter().copied().min().unwrap_or(0);
            scores.iter_mut().for_each(|score| *score -= least);
            base += least;
        }
        let step = scores.iter().flatten().fold(0, |step, &score| gcd(step, score)).max(1);
        let scored =
            scores.iter().rposition(|scores| scores.iter().any(|&score| score != 0)).map_or(0, |last| last + 1);
        let most = scores.iter().map(|scores| scores.iter().max().map_or(0, |most| most / step)).sum::<i64>();
        engine.meter.room(most as u64)?;
        let score = |position: usize, x, y| (scores[position][x * faces_b + y] / step) as usize;
        let totals = paired_score([a, b], scored, score, &mut engine.meter)?;
        for (total, chance) in (0..).zip(totals).filter(|&(_, chance)| chance > 0.0) {
            let sum = |digit: &Digit| digit.least.wrapping_add((base + total * step) / digit.unit % digit.values);
            outcomes.push(&digits.iter().map(sum).collect::<Vec<_>>(), chance);
        }
        outcomes.end_list(LostMass::default());
        Ok(())
    }
}

/// From each sum's term at each position, for every pair of faces: one score at each position. `None` on overflow.
fn pack(terms: &[Vec<i64>], positions: usize) -> Option<(Vec<Digit>, Vec<Vec<i64>>)> {
    let (mut digits, mut scores) = (Vec::new(), vec![vec![0i64; terms[0].len()]; positions]);
    let mut unit = 1i64;
    for sum in terms.chunks(positions) {
        let mut digit = Digit { least: 0, unit, values: 1 };
        for (terms, scores) in sum.iter().zip(&mut scores) {
            let range = Range::spanning(terms.iter().copied());
            digit.least = digit.least.wrapping_add(range.low);
            digit.values = digit.values.checked_add(range.high.checked_sub(range.low)?)?;
            unit.checked_mul(digit.values)?;
            scores.iter_mut().zip(terms).for_each(|(score, term)| *score += (term - range.low) * unit);
        }
        unit *= digit.values;
        digits.push(digit);
    }
    Some((digits, scores))
}
