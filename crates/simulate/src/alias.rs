//! Tables that turn random bits into the outcomes of a draw, by Walker's alias method.
//!
//! Some bits pick a cell, and the others decide between the cell's own outcome and its alias. Where they
//! land on the very edge between the two, 52 more bits settle it, so a few bits a draw lose no accuracy.

use std::sync::Arc;

use oddsmith_program::{Odds, Range};

use crate::random::Spare;
use crate::width::Width;

/// A draw of up to 64 bytes, from tables that fit in vector registers.
#[derive(Debug)]
pub struct ByteAlias {
    /// 16, 32 or 64. Each table repeats after so many.
    pub cells: usize,
    /// Whether every chance is in 256ths, so that `low` alone decides.
    pub coarse: bool,
    /// The two bytes of each cell's edge, as signed bytes in the same order. The lowest bits are the cell.
    pub high: [i8; 64],
    pub low: [i8; 64],
    pub own: [i8; 64],
    pub alias: [i8; 64],
    /// The chance of the own outcome for a lane on the edge.
    pub edge: [f64; 64],
}

/// A draw of any number of outcomes, one lane at a time.
#[derive(Debug)]
pub struct WideAlias {
    /// A power of two of them.
    cells: Vec<WideCell>,
}

#[derive(Debug)]
struct WideCell {
    outcomes: [i64; 2],
    cut: u32,
    edge: f64,
}

/// How to draw from odds of three outcomes or more.
#[derive(Default)]
pub struct Tables {
    pub common: Option<Common>,
    pub rare: Option<Arc<WideAlias>>,
}

/// The likeliest outcomes, each drawn as a byte.
pub struct Common {
    pub bytes: Arc<ByteAlias>,
    /// The outcome for each byte, unless the bytes are the outcomes.
    pub values: Option<Arc<[i64]>>,
    pub range: Range,
    /// The byte that stands for all the rare outcomes.
    pub escape: i8,
}

impl Tables {
    pub fn new(odds: &Odds) -> Self {
        let mut common = odds.outcomes.clone();
        common.sort_by(|a, b| b.1.total_cmp(&a.1));
        let beyond = |kept: usize| common[kept..].iter().map(|&(_, chance)| chance).sum::<f64>();
        // Fewer cells are quicker to look up without AVX-512.
        let cells = [16, 32].into_iter().find(|&cells| common.len() <= cells || beyond(cells - 1) < 1e-3).unwrap_or(64);
        let kept = if common.len() <= cells { common.len() } else { cells - 1 };
        let escapes = beyond(kept);
        if escapes > 0.5 {
            return Self { common: None, rare: Some(Arc::new(WideAlias::new(&odds.outcomes))) };
        }
        let rare = common.split_off(kept);
        let range = Range::spanning(common.iter().map(|&(value, _)| value));
        let direct = Width::of(range) == Width::I8 && range.low > i8::MIN.into();
        let values = (!direct).then(|| common.iter().map(|&(value, _)| value).collect());
        let escape = if direct { i8::MIN } else { kept as i8 };
        let byte = |(at, &(value, chance)): (usize, &(i64, f64))| (if direct { value as i8 } else { at as i8 }, chance);
        let mut bytes: Vec<(i8, f64)> = common.iter().enumerate().map(byte).collect();
        bytes.extend((!rare.is_empty()).then_some((escape, escapes)));
        Self {
            common: Some(Common { bytes: Arc::new(ByteAlias::new(&bytes, cells)), values, range, escape }),
            rare: (!rare.is_empty()).then(|| Arc::new(WideAlias::new(&rare))),
        }
    }
}

/// For each of `cells` cells: the share that is its own, and the cell that takes the rest.
pub fn pair_up(chances: impl Iterator<Item = f64>, cells: usize) -> Vec<(f64, usize)> {
    let mut shares: Vec<f64> = chances.collect();
    let scale = cells as f64 / shares.iter().sum::<f64>();
    shares.iter_mut().for_each(|share| *share *= scale);
    shares.resize(cells, 0.0);
    let (mut short, mut long): (Vec<usize>, Vec<usize>) = (0..cells).partition(|&cell| shares[cell] < 1.0);
    // A cell that is left over is full, give or take rounding, so it is its own alias.
    let mut pairs: Vec<(f64, usize)> = (0..cells).map(|cell| (0.0, cell)).collect();
    while let (Some(taker), Some(&giver)) = (short.pop(), long.last()) {
        pairs[taker] = (shares[taker], giver);
        shares[giver] = (shares[giver] - 1.0) + shares[taker];
        if shares[giver] < 1.0 {
            short.extend(long.pop());
        }
    }
    pairs
}

impl ByteAlias {
    fn new(outcomes: &[(i8, f64)], cells: usize) -> Self {
        let in_256ths = |chance: f64| (chance * 256.0 + 0.5) as u32 as f64;
        let coarse = outcomes.iter().all(|&(_, chance)| (in_256ths(chance) / (chance * 256.0) - 1.0).abs() < 1e-13);
        let pairs = pair_up(outcomes.iter().map(|&(_, chance)| if coarse { in_256ths(chance) } else { chance }), cells);
        let steps = if coarse { 256 } else { 65536 } / cells;
        let outcome = |cell: usize| outcomes.get(cell).unwrap_or(&outcomes[0]).0;
        let mut table =
            Self { cells, coarse, high: [0; 64], low: [0; 64], own: [0; 64], alias: [0; 64], edge: [0.0; 64] };
        for at in 0..64 {
            let cell = at & (cells - 1);
            let (share, alias) = pairs[cell];
            let cut = (share * steps as f64) as usize;
            [table.high[at], table.low[at]] = ((cut * cells + cell) as u16 ^ 0x8080).to_be_bytes().map(u8::cast_signed);
            (table.own[at], table.alias[at]) = (outcome(cell), outcome(alias));
            table.edge[at] = share * steps as f64 - cut as f64;
        }
        table
    }
}

impl WideAlias {
    fn new(outcomes: &[(i64, f64)]) -> Self {
        let cells = outcomes.len().next_power_of_two();
        let outcome = |cell: usize| outcomes.get(cell).unwrap_or(&outcomes[0]).0;
        let cell = |(own, (share, alias)): (usize, (f64, usize))| {
            let steps = share * ((1 << 32) / cells as u64) as f64;
            WideCell {
                outcomes: [outcome(alias), outcome(own)],
                cut: steps as u32,
                edge: steps - f64::from(steps as u32),
            }
        };
        Self {
            cells: pair_up(outcomes.iter().map(|&(_, chance)| chance), cells)
                .into_iter()
                .enumerate()
                .map(cell)
                .collect(),
        }
    }

    /// Turns 32 random bits into an outcome.
    #[inline(always)]
    pub fn drawer(&self) -> impl Fn(u32, &mut Spare) -> i64 {
        let (cells, cell_bits) = (&self.cells[..], self.cells.len().ilog2());
        move |bits, spare| {
            let (cell, step) = (&cells[bits as usize & (cells.len() - 1)], bits >> cell_bits);
            if step == cell.cut {
                std::hint::cold_path();
                return cell.outcomes[usize::from(spare.chance(cell.edge))];
            }
            cell.outcomes[usize::from(step < cell.cut)]
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The chance of `byte`, from every pair of random bytes.
    fn chance_of(table: &ByteAlias, byte: i8) -> f64 {
        let share = |high: i8, low: i8| {
            let cell = low as usize % table.cells;
            let high = if table.coarse { table.high[cell] } else { high };
            let own = match (high, low).cmp(&(table.high[cell], table.low[cell])) {
                std::cmp::Ordering::Less => 1.0,
                std::cmp::Ordering::Equal => table.edge[cell],
                std::cmp::Ordering::Greater => 0.0,
            };
            own * f64::from(table.own[cell] == byte) + (1.0 - own) * f64::from(table.alias[cell] == byte)
        };
        (i8::MIN..=i8::MAX).flat_map(|high| (i8::MIN..=i8::MAX).map(move |low| share(high, low))).sum::<f64>() / 65536.0
    }

    #[test]
    fn a_table_of_bytes_holds_each_chance_to_twelve_digits_however_small() {
        let skewed = Odds::from_weights([(1, 1.0), (2, 1e-20), (3, 0.3), (4, 1e-11)]);
        let coins = Odds::from_weights([(0, 1.0), (1, 4.0), (2, 6.0), (3, 4.0), (4, 1.0)]);
        for odds in [skewed, coins, Odds::from_weights((1..=40).map(|value| (value, value as f64)))] {
            let table = Tables::new(&odds).common.unwrap().bytes;
            for &(value, chance) in &odds.outcomes {
                assert!((chance_of(&table, value as i8) / chance - 1.0).abs() < 1e-12, "{value} of {odds:?}");
            }
            assert_eq!(chance_of(&table, 99), 0.0);
        }
    }
}
