//! Dice that explode without a limit. The endless tail is cut where it is rare enough, and what was cut is reported.

use oddsmith_program::{Die, Odds};

use crate::counts::from_ratios;
use crate::{Halt, Meter, Spread, kept_sum};

#[derive(Clone, Debug)]
pub struct Cut {
    pub odds: Odds,
    /// At least the probability of the outcomes that are left out.
    pub lost: f64,
}

/// The total of one die and of all that it adds, followed until less than `cut` is left.
pub fn chain_total(die: &Die, cut: f64, meter: &mut Meter) -> Result<Cut, Halt> {
    let Some(explosion) = &die.explosion else { return Ok(Cut { odds: die.first.clone(), lost: 0.0 }) };
    let widest = die.first.range().union(explosion.again.range()).magnitude() as u64;
    let (mut going, mut stopped) = (Spread::point(0, 1.0), Spread::default());
    let mut faces = &die.first;
    while going.total() >= cut {
        meter.room(widest.saturating_mul(2).saturating_add(stopped.len() as u64))?;
        meter.spend(faces.outcomes.len() as u64 * (20 + going.len() as u64 / 4))?;
        let before = std::mem::take(&mut going);
        for &(face, chance) in &faces.outcomes {
            if explosion.explodes(face) { &mut going } else { &mut stopped }.add(&before, face, chance);
        }
        faces = &explosion.again;
    }
    Ok(Cut { odds: Odds { outcomes: stopped.outcomes().collect() }, lost: going.total() })
}

/// The sum of `dice` dice and of all that they add.
pub fn exploding_sum(die: &Die, dice: usize, cut: f64, meter: &mut Meter) -> Result<Cut, Halt> {
    let one = chain_total(die, cut, meter)?;
    let mut odds = kept_sum(&one.odds, dice, 0..dice, meter)?;
    let mut lost = one.lost * dice as f64;
    if lost > 0.0 && die.range().low >= 0 {
        // Totals that are rarer than the cut have lost some of their ways already.
        while let Some((_, chance)) = odds.outcomes.pop_if(|(_, chance)| *chance < cut) {
            lost += chance;
        }
    }
    Ok(Cut { odds, lost })
}

/// How many dice explode, each with this `chance`, before `dice` chains have all stopped.
pub fn extra_dice(dice: usize, chance: f64, cut: f64, meter: &mut Meter) -> Result<Cut, Halt> {
    if dice == 0 || chance == 0.0 {
        return Ok(Cut { odds: Odds::even([0]), lost: 0.0 });
    }
    let ratio = |extra: f64| (dice as f64 + extra) / (extra + 1.0) * chance;
    // Past the peak the ratios only fall, so a geometric series bounds what is left.
    let (mut len, mut of_peak) = (1, 1.0);
    let lost = loop {
        let next = ratio((len - 1) as f64);
        of_peak *= next.min(1.0);
        if next < 1.0 && of_peak / (1.0 - next) < cut {
            break of_peak / (1.0 - next);
        }
        len += 1;
        if len % 4096 == 0 {
            meter.room(len as u64)?;
        }
    };
    meter.spend(20 * len as u64)?;
    Ok(Cut { odds: Odds { outcomes: (0..).zip(from_ratios(len, ratio)).collect() }, lost })
}
