//! The sum of a pool, or of the dice that are kept from it.

use std::ops::Range;

use num_integer::gcd;
use oddsmith_program::Odds;

use crate::counts::{binomial_up_to, rests};
use crate::spread::add_scaled;
use crate::{Halt, Meter, Spread, TINY};

/// The lowest face, and the largest step that reaches every other from it.
fn grid(die: &Odds) -> (i64, i64) {
    let low = die.range().low;
    (low, die.outcomes.iter().fold(0, |step, &(face, _)| gcd(step, face.saturating_sub(low))).max(1))
}

/// Whether the faces lie close enough together for [`kept_sum`] to be quick.
pub fn is_dense(die: &Odds) -> bool {
    die.range().count() / grid(die).1 as u64 <= 20 * die.outcomes.len() as u64 + 100
}

/// The sum of the dice at the positions `kept`, highest first and from 0, in a pool of `dice` dice.
pub fn kept_sum(die: &Odds, dice: usize, kept: Range<usize>, meter: &mut Meter) -> Result<Odds, Halt> {
    let kept = kept.start..kept.end.min(dice);
    if kept.is_empty() {
        return Ok(Odds::even([0]));
    }
    let (low, step) = grid(die);
    let faces: Vec<(i64, f64)> = die.outcomes.iter().map(|&(face, chance)| ((face - low) / step, chance)).collect();
    let highest = faces.last().map_or(0, |&(face, _)| face);
    meter.room((highest as u64).saturating_mul(kept.len() as u64))?;
    let spread = if kept.len() == dice {
        sum(&faces, dice, meter)?
    } else if dice - kept.start < kept.end {
        // Walk from whichever end is nearer to the kept dice.
        walk(&faces, dice, dice - kept.end..dice - kept.start, meter)?
    } else {
        // Counted down from the top, the sums only ever grow at their far end, where nothing has to move.
        let mirrored = Vec::from_iter(faces.iter().rev().map(|&(face, chance)| (highest - face, chance)));
        let mut sums = walk(&mirrored, dice, kept.clone(), meter)?;
        sums.chances.reverse();
        Spread { low: highest * kept.len() as i64 - (sums.end() - 1), ..sums }
    };
    let base = low.saturating_mul(kept.len() as i64);
    let value = |(steps, chance): (i64, f64)| (base.saturating_add(steps.saturating_mul(step)), chance);
    Ok(Odds { outcomes: spread.outcomes().map(value).collect() })
}

/// Goes through the faces in order, deciding how many dice show each, until the kept positions are filled. This is the
/// dynamic program of Icepool (Liu, 2022), with the sums so far side by side.
fn walk(faces: &[(i64, f64)], dice: usize, kept: Range<usize>, meter: &mut Meter) -> Result<Spread, Halt> {
    let highest = faces.iter().map(|&(face, _)| face).max().unwrap_or(0);
    meter.room((highest as u64).saturating_mul((kept.len() as u64).pow(2)) / 8)?;
    meter.room(dice as u64)?;
    // The sum so far, for each number of dice that have a face.
    let mut placed = vec![Spread::default(); kept.end + 1];
    placed[0] = Spread::point(0, 1.0);
    for (&(face, weight), rest) in faces.iter().zip(rests(faces.iter().map(|&(_, weight)| weight))) {
        for before in (0..kept.end).rev() {
            let sums = std::mem::take(&mut placed[before]);
            if sums.is_empty() {
                continue;
            }
            meter.spend(100 + 6 * (dice - before) as u64 + (kept.end - before) as u64 * (8 + sums.len() as u64 / 4))?;
            let shows = binomial_up_to(kept.end - before, dice - before, weight, rest);
            for (after, chance) in (before..).zip(shows) {
                let counted = after.max(kept.start) - before.max(kept.start);
                placed[after].add(&sums, face * counted as i64, chance);
            }
        }
    }
    Ok(placed.swap_remove(kept.end))
}

/// The sum of all the dice. The lowest face is 0.
fn sum(faces: &[(i64, f64)], dice: usize, meter: &mut Meter) -> Result<Spread, Halt> {
    let mut die = Spread::default();
    faces.iter().for_each(|&(face, chance)| die.add_at(face, chance));
    let even = die.chances.iter().all(|&chance| chance == die.chances[0]);
    let chances = if even && die.len() > 30 {
        meter.spend((2 * (dice as u64).pow(2)).saturating_mul(die.len() as u64))?;
        (1..dice).fold(die.chances.clone(), |sums, _| add_even_die(&sums, die.len()))
    } else {
        power(&die.chances, dice, meter)?
    };
    Ok(Spread { low: 0, chances })
}

/// The sum of `dice` (at least 1) like dice, by doubling.
fn power(die: &[f64], dice: usize, meter: &mut Meter) -> Result<Vec<f64>, Halt> {
    if dice == 1 {
        return Ok(die.to_vec());
    }
    let half = power(die, dice / 2, meter)?;
    let doubled = convolve(&half, &half, meter)?;
    if dice % 2 == 1 { convolve(die, &doubled, meter) } else { Ok(doubled) }
}

fn convolve(a: &[f64], b: &[f64], meter: &mut Meter) -> Result<Vec<f64>, Halt> {
    // Products of two tails round to nothing, and slowly. These find the part of `b` where they do not.
    let highest = |most: &mut f64, &chance: &f64| {
        *most = most.max(chance);
        Some(*most)
    };
    let (rising, falling): (Vec<f64>, Vec<f64>) =
        (b.iter().scan(0.0, highest).collect(), b.iter().rev().scan(0.0, highest).collect());
    let counts = |chance: f64| {
        let too_rare = |most: &f64| *most < TINY / chance;
        rising.partition_point(too_rare)..b.len() - falling.partition_point(too_rare)
    };
    let parts: Vec<Range<usize>> = a.iter().map(|&chance| if chance < TINY { 0..0 } else { counts(chance) }).collect();
    meter.spend(parts.iter().map(|part| 10 + part.len() as u64 / 4).sum())?;
    let mut sums = vec![0.0; a.len() + b.len() - 1];
    for (at, part) in parts.into_iter().enumerate().filter(|(_, part)| !part.is_empty()) {
        add_scaled(&mut sums[at + part.start..], &b[part], a[at]);
    }
    Ok(sums)
}

/// Each result is the mean of `sides` neighbours: the end of one block of that length and the start of the next.
/// A running sum would be as quick, but its subtractions would cost the tails their digits.
fn add_even_die(chances: &[f64], sides: usize) -> Vec<f64> {
    let share = 1.0 / sides as f64;
    let mut sums = vec![0.0; chances.len() + sides - 1];
    for (block, start) in chances.chunks(sides).zip((0..).step_by(sides)) {
        let mut rising = 0.0;
        for (at, sum) in sums[start..start + sides].iter_mut().enumerate() {
            rising += block.get(at).unwrap_or(&0.0);
            *sum += rising * share;
        }
        let mut falling = 0.0;
        for at in (1..block.len()).rev() {
            falling += block[at];
            sums[start + sides + at - 1] += falling * share;
        }
    }
    sums
}
