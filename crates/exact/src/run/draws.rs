//! The outcomes of each kind of draw.

use std::cmp::Ordering;

use oddsmith_dice::{Cut, binomial, exploding_sum, extra_dice, hypergeometric, kept_sum, next_run};
use oddsmith_program::{Odds, to_real};

use crate::graph::{Draw, size};
use crate::states::{Engine, LostMass, Outcomes};
use crate::stop::{Result, Stop};

/// Adds the list of outcomes for these `args`. They may be junk after a failed check, which is reported elsewhere.
pub fn push(draw: &Draw, args: &[i64], outcomes: &mut Outcomes, engine: &mut Engine) -> Result<()> {
    let count = |at: usize| size(args[at]);
    if let Draw::Next { weights, most } = draw {
        match *args {
            [..=0, ..] => outcomes.push(&vec![0; args.len() - 1], 1.0),
            [_, face, run @ (1..), ..] => outcomes.push(&[&[face, run - 1], &args[3..]].concat(), 1.0),
            _ => {
                let first = args[3..].iter().fold(args[0], |first, &others| first.saturating_sub(others));
                let dice = [first].into_iter().chain(args[3..].iter().copied()).map(size);
                let lower = weights.iter().map(|weights| &weights[..count(1).saturating_sub(1)]);
                let mut row = Vec::new();
                for run in next_run(&Vec::from_iter(lower.zip(dice)), *most, &mut engine.meter)? {
                    row.clear();
                    row.extend([run.face + 1, run.dice - 1].iter().chain(&run.lower).map(|&count| count as i64));
                    outcomes.push(&row, run.chance);
                }
            }
        }
        outcomes.end_list(LostMass::default());
        return Ok(());
    }
    let Cut { odds, lost } = match draw {
        Draw::ExplodingSum(die) => exploding_sum(die, count(0), engine.cut, &mut engine.meter)?,
        Draw::Extra(chance) => extra_dice(count(0), *chance, engine.cut, &mut engine.meter)?,
        Draw::Cut(lost) => Cut { odds: Odds::even([args[0]]), lost: lost * count(0) as f64 },
        Draw::KeptSum(die) => Cut { odds: kept_sum(die, count(0), count(1)..count(2), &mut engine.meter)?, lost: 0.0 },
        _ => Cut { odds: Odds { outcomes: plain(draw, args, engine)? }, lost: 0.0 },
    };
    engine.meter.spend(100 + 10 * odds.outcomes.len() as u64)?;
    for (value, chance) in odds.outcomes.into_iter().filter(|&(_, chance)| chance > 0.0) {
        outcomes.push(&[value], chance);
    }
    outcomes.end_list(LostMass::cut(lost));
    Ok(())
}

fn plain(draw: &Draw, args: &[i64], engine: &mut Engine) -> Result<Vec<(i64, f64)>> {
    let either = |miss: f64, hit: f64| vec![(0, miss.clamp(0.0, 1.0)), (1, hit.clamp(0.0, 1.0))];
    let mut hits = |hit, miss| -> Result<_> {
        Ok((0..).zip(binomial(engine.meter.room(args[0].max(0) as u64)?, hit, miss)).collect())
    };
    Ok(match draw {
        Draw::Odds(odds) => odds.outcomes.clone(),
        Draw::Die => {
            let sides = engine.meter.room(args[0].max(1) as u64)?;
            (1..=sides as i64).map(|face| (face, 1.0 / sides as f64)).collect()
        }
        Draw::Chance => {
            let (hits, out_of) = (args[0], args[1].max(1));
            either(out_of.saturating_sub(hits) as f64 / out_of as f64, hits as f64 / out_of as f64)
        }
        Draw::RealChance => either(1.0 - to_real(args[0]), to_real(args[0])),
        Draw::Weighted(_) => {
            Odds::from_weights((0..).zip(engine.lists.items(args[0]).into_iter().map(|weight| weight as f64))).outcomes
        }
        Draw::Hits { hit, miss } => hits(*hit, *miss)?,
        Draw::Count(die) => {
            let mut weights = [0.0; 2];
            die.outcomes
                .iter()
                .for_each(|(face, weight)| weights[usize::from((args[1]..=args[2]).contains(face))] += weight);
            hits(weights[1], weights[0])?
        }
        Draw::Share { classes, class } => {
            engine.meter.spend(2 * classes.len() as u64)?;
            let deck = engine.lists.items(args[0]);
            let cards = |order| classes.iter().zip(&deck).filter(move |(of, _)| (*of).cmp(class) == order);
            let [wanted, others] = [(Ordering::Equal, args[2]), (Ordering::Greater, args[3])].map(|(order, gone)| {
                cards(order).fold(gone.saturating_neg(), |sum, (_, &count)| count.max(0).saturating_add(sum)).max(0)
            });
            engine.meter.room(args[1].clamp(0, wanted) as u64)?;
            hypergeometric(args[1].max(0), wanted, others)
        }
        Draw::GiveUp => return Err(Stop::too_large()),
        Draw::Continuous => return Err(Stop::NotDiscrete),
        _ => unreachable!("{draw:?} is no plain draw"),
    })
}
