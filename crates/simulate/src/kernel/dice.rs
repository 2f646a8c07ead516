//! Kernels that roll a die or a chance whose odds may differ from lane to lane.
//!
//! The sides are multiplied by a random fraction. Its first bits settle nearly every lane, and the rest
//! get more bits one at a time.

use bytemuck::Pod;
use fearless_simd::prelude::*;

use super::base::{Kernel, Places, State, kernel, span};
use super::lane::{Lane, cast, ones, word_bits};
use super::memory::Frame;
use crate::code::WORD;
use crate::random::Spare;

/// A die with more sides would leave too many lanes unsettled by 16 bits.
const SIDES_FOR_16_BITS: i64 = 512;

/// The first bits of a fraction, which are read without their sign.
trait Fraction: Lane + Pod {
    /// The whole part of the product.
    fn times(self, sides: Self) -> Self;
}

impl Fraction for i16 {
    #[inline(always)]
    fn times(self, sides: Self) -> Self {
        ((u32::from(self as u16) * u32::from(sides as u16)) >> 16) as Self
    }
}

impl Fraction for i32 {
    #[inline(always)]
    fn times(self, sides: Self) -> Self {
        ((u64::from(self as u32) * u64::from(sides as u32)) >> 32) as Self
    }
}

/// A die of `a` sides that starts at `first`, or for a `CHANCE` whether such a die from 0 is below `b`.
pub(super) fn roll<S: Simd, T: Lane, const CHANCE: bool>(simd: S, at: Places, first: i64) -> Kernel {
    kernel!(simd, |frame, state| {
        let (sides, mask) = (frame.column::<T>(at.a), frame.bits(at.mask));
        // The bits to spend go by the numbers at hand, so that they are the same at every width.
        let few = if CHANCE { u16::MAX.into() } else { SIDES_FOR_16_BITS };
        let most = match T::MOST.into() <= few || at.a.is_uniform && sides.get(0).into() <= few {
            true => few,
            false => span(simd, sides, frame.words(), |word| mask.word(word)).map_or(0, |(_, most)| most),
        };
        if T::BYTES == 1 || most <= few {
            with_fractions::<S, T, i16, CHANCE>(simd, frame, state, at, first);
        } else if T::BYTES < 8 || most <= i32::MAX.into() {
            with_fractions::<S, T, i32, CHANCE>(simd, frame, state, at, first);
        } else {
            for word in 0..frame.words() {
                let (sides, hits) =
                    (sides.lanes(word), frame.column::<T>(if CHANCE { at.b } else { at.a }).lanes(word));
                let rolled = sides.map(|sides| finish(0, 0, sides.into(), &mut state.random.spare));
                let below = |bits, lane: usize| bits | u64::from(rolled[lane] < hits[lane].into()) << lane;
                match CHANCE {
                    true => frame.bits_out(at.out).set_word(word, (0..WORD).fold(0, below)),
                    false => frame.out(at.out).set_lanes(word, rolled.map(|face| T::wrap(face.wrapping_add(first)))),
                }
            }
        }
    })
}

/// The whole part of `sides` times a fraction whose first `known` bits are the last of `start`.
#[inline(always)]
fn finish(start: i64, known: usize, sides: i64, spare: &mut Spare) -> i64 {
    let fraction = (start as u64).unbounded_shl(64 - known as u32) | spare.bits() >> known;
    ((u128::from(fraction) * u128::from(sides as u64)) >> 64) as i64
}

#[inline(always)]
fn with_fractions<S: Simd, T: Lane, F: Fraction, const CHANCE: bool>(
    simd: S,
    frame: Frame,
    state: &mut State,
    at: Places,
    first: i64,
) {
    let (sides, mask) = (frame.column::<T>(at.a), frame.bits(at.mask));
    let (random, spare) = state.random.take::<S, [F; WORD]>(simd, frame.words());
    let hits = frame.column::<T>(if CHANCE { at.b } else { at.a });
    let (faces, truths) =
        (if CHANCE { None } else { Some(frame.out::<T>(at.out)) }, CHANCE.then(|| frame.bits_out(at.out)));
    for (word, fractions) in random[..frame.words()].iter().enumerate() {
        let (factors, limits) = (cast::<T, F>(sides.lanes(word)), cast::<T, F>(hits.lanes(word)));
        let mut wholes = *fractions;
        for (whole, &factor) in wholes.iter_mut().zip(&factors) {
            *whole = whole.times(factor);
        }
        let vector = |lanes, part| F::part(simd, lanes, part).cast_unsigned();
        let mut open = word_bits!(F, part => {
            let (fraction, factor) = (F::part(simd, fractions, part), F::part(simd, &factors, part));
            (fraction * factor).cast_unsigned().simd_gt((F::splat(simd, 0) - factor).cast_unsigned())
        });
        let mut below = 0;
        if CHANCE {
            below = word_bits!(F, part => vector(&wholes, part).simd_lt(vector(&limits, part)));
            open &= word_bits!(F, part => (F::part(simd, &wholes, part) + F::wrap(1)).simd_eq(F::part(simd, &limits, part)));
        }
        let mut rolled = cast::<F, T>(wholes);
        for lane in ones(open & mask.word(word)) {
            let (sides, hits) = (sides.get(word * WORD + lane).into(), hits.get(word * WORD + lane).into());
            let whole = finish(fractions[lane].into(), 8 * F::BYTES, sides, spare);
            below ^= u64::from(whole >= hits) << lane;
            rolled = with_lane(simd, rolled, lane, whole);
        }
        if let Some(truths) = truths {
            truths.set_word(word, below);
        } else if let Some(faces) = faces {
            for part in 0..T::BYTES {
                faces.set_vector::<S>(word, part, T::part(simd, &rolled, part) + T::wrap(first));
            }
        }
    }
}

/// Sets one lane in a way that lets the others stay in registers.
#[inline(always)]
fn with_lane<S: Simd, T: Lane>(simd: S, mut lanes: [T; WORD], lane: usize, value: i64) -> [T; WORD] {
    for part in 0..T::BYTES {
        let changed = T::mask(simd, 1 << lane, part).select(T::splat(simd, value), T::part(simd, &lanes, part));
        changed.store_slice(&mut lanes[part * T::LEN..][..T::LEN]);
    }
    lanes
}
