//! Kernels that draw from known odds. Each spends as few random bits as settle nearly every lane, and then finishes the
//! running lanes that are left one at a time, so that no chance is rounded.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{i8x64, u64x8};

use super::base::{Kernel, Places, kernel, overflowed};
use super::lane::{Lane, ones};
use super::logic::FEW_WORDS;
use super::lookup::permute;
use crate::alias::{ByteAlias, WideAlias};
use crate::code::{Overflow, WORD};

/// The binary digits of a coin's chance that are compared in all lanes.
const COIN_DIGITS: u32 = 12;

/// Compares a random number with `chance` digit by digit, with one random bit a lane for each.
pub(super) fn coin<S: Simd>(simd: S, at: Places, chance: f64) -> Kernel {
    let scaled = chance * f64::from(1 << COIN_DIGITS);
    let (cut, edge) = (scaled as u32, scaled.fract());
    let skipped = if edge == 0.0 { cut.trailing_zeros() } else { 0 };
    let digits: Vec<u64> = (skipped..COIN_DIGITS).map(|digit| u64::from(cut >> digit & 1).wrapping_neg()).collect();
    kernel!(simd, |frame, state| {
        let (out, mask, words) = (frame.bits_out(at.out), frame.bits(at.mask), frame.words());
        let (random, spare) = state.random.take::<S, u64>(simd, digits.len() * words);
        let mut settle = |word: usize, hits: u64, ties: u64| {
            out.set_word(word, ones(ties).fold(hits, |hits, lane| hits | u64::from(spare.chance(edge)) << lane));
        };
        macro_rules! compare {
            ($none:expr, $mask:expr, |$plane:ident| $zeros:expr) => {{
                let (mut hits, mut ties) = ($none, if edge == 0.0 { $none } else { $mask });
                for ($plane, &digit) in digits.iter().enumerate() {
                    let zeros = $zeros;
                    (hits, ties) = (hits & zeros | (hits | zeros) & digit, ties & (zeros ^ digit));
                }
                (hits, ties)
            }};
        }
        if words < FEW_WORDS {
            for word in 0..words {
                let (hits, ties) = compare!(0, mask.word(word), |plane| random[plane * words + word]);
                settle(word, hits, ties);
            }
            return Ok(());
        }
        for first in (0..words).step_by(8) {
            let (none, random) = (u64x8::splat(simd, 0), &random[first..]);
            let (hits, ties) = compare!(none, mask.vector(simd, first), |plane| u64x8::from_slice(
                simd,
                &random[plane * words..][..8]
            ));
            out.set_vector(first, hits);
            for word in ones(!ties.simd_eq(0).to_bitmask() & ((1 << (words - first).min(8)) - 1)) {
                settle(first + word, hits[word], ties[word]);
            }
        }
    })
}

pub(super) fn bytes<S: Simd>(simd: S, at: Places, table: Arc<ByteAlias>) -> Kernel {
    match table.cells {
        16 => aliased::<S, 16>(simd, at, table),
        32 => aliased::<S, 32>(simd, at, table),
        _ => aliased::<S, 64>(simd, at, table),
    }
}

fn aliased<S: Simd, const CELLS: usize>(simd: S, at: Places, table: Arc<ByteAlias>) -> Kernel {
    kernel!(simd, |frame, state| {
        let (out, mask, words) = (frame.out::<i8>(at.out), frame.bits(at.mask), frame.words());
        let (own, alias) = (i8x64::load_array_ref(simd, &table.own), i8x64::load_array_ref(simd, &table.alias));
        let (highs, lows) = (i8x64::load_array_ref(simd, &table.high), i8x64::load_array_ref(simd, &table.low));
        if table.coarse {
            for (word, low) in state.random.take::<S, [i8; WORD]>(simd, words).0[..words].iter().enumerate() {
                let low = i8x64::load_array_ref(simd, low);
                let cells = (low & (CELLS - 1) as i8).bitcast();
                let is_own = low.simd_lt(permute::<S, CELLS>(lows, cells));
                out.set_vector::<S>(
                    word,
                    0,
                    is_own.select(permute::<S, CELLS>(own, cells), permute::<S, CELLS>(alias, cells)),
                );
            }
            return Ok(());
        }
        let (random, spare) = state.random.take::<S, [[i8; WORD]; 2]>(simd, words);
        for (word, [high, low]) in random[..words].iter().enumerate() {
            let (high_bytes, low_bytes) = (i8x64::load_array_ref(simd, high), i8x64::load_array_ref(simd, low));
            let cells = (low_bytes & (CELLS - 1) as i8).bitcast();
            let (high_edge, low_edge) = (permute::<S, CELLS>(highs, cells), permute::<S, CELLS>(lows, cells));
            let near = high_bytes.simd_eq(high_edge);
            let is_own = high_bytes.simd_lt(high_edge) | near & low_bytes.simd_lt(low_edge);
            out.set_vector::<S>(
                word,
                0,
                is_own.select(permute::<S, CELLS>(own, cells), permute::<S, CELLS>(alias, cells)),
            );
            for lane in ones((near & low_bytes.simd_eq(low_edge)).to_bitmask() & mask.word(word)) {
                let cell = low[lane] as usize % CELLS;
                out.set(
                    word * WORD + lane,
                    if spare.chance(table.edge[cell]) { table.own[cell] } else { table.alias[cell] },
                );
            }
        }
    })
}

pub(super) fn wide<S: Simd, T: Lane>(simd: S, at: Places, table: Arc<WideAlias>, overflow: Overflow) -> Kernel {
    kernel!(simd, |frame, state| {
        let (out, mask) = (frame.out::<T>(at.out), frame.bits(at.mask));
        let (random, spare) = state.random.take::<S, u32>(simd, super::packing::count(simd, &frame, at.mask));
        let (mut random, draw) = (random.iter(), table.drawer());
        for word in 0..frame.words() {
            for (lane, &bits) in ones(mask.word(word)).zip(&mut random) {
                let value = draw(bits, spare);
                if T::wrap(value).into() != value {
                    return overflowed(overflow);
                }
                out.set(word * WORD + lane, T::wrap(value));
            }
        }
    })
}
