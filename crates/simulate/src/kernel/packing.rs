//! Moves the few lanes that are still running into a shorter frame, and back. Lanes keep their order.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x64, u64x8};

use super::lane::{Lane, by_width, ones};
use super::memory::{Bits, Frame, Out, Place};
use crate::code::{WORD, Width};

#[inline(always)]
pub fn count<S: Simd>(simd: S, frame: &Frame, mask: Place) -> usize {
    let (bits, words) = (frame.bits(mask), frame.words());
    let (mut count, mut done) = (0, 0);
    // Only AVX-512 counts the bits of a vector in one step.
    if S::u8s::LEN == 64 && words >= 8 {
        let mut counts = u64x8::splat(simd, 0);
        while done + 8 <= words {
            counts += bits.vector(simd, done).count_ones();
            done += 8;
        }
        count = counts.reduce_sum() as usize;
    }
    for word in done..words {
        count += bits.word(word).count_ones() as usize;
    }
    count
}

/// Makes `lanes` the list of those in `mask`, of which there are so `many`.
pub fn list<S: Simd>(simd: S, frame: Frame, mask: Place, many: usize, lanes: &mut Vec<u16>) {
    lanes.resize(many + WORD, 0);
    simd.vectorize(
        #[inline(always)]
        || {
            let (mask, mut done) = (frame.bits(mask), 0);
            let numbers: [i16; WORD] = std::array::from_fn(|lane| lane as i16);
            for word in 0..frame.words() {
                let (mut bits, first) = (mask.word(word), (word * WORD) as u16);
                if const { S::u8s::LEN == 64 } {
                    for part in 0..i16::BYTES {
                        let found =
                            (i16::part(simd, &numbers, part) + first as i16).compress(i16::mask(simd, bits, part));
                        found.store_slice(bytemuck::cast_slice_mut(&mut lanes[done..][..32]));
                        done += ((bits >> (32 * part)) as u32).count_ones() as usize;
                    }
                    continue;
                }
                // Four at a time whether there are so many or not, which leaves few branches to mispredict.
                let end = done + bits.count_ones() as usize;
                while done < end {
                    for lane in &mut lanes[done..][..4] {
                        (*lane, bits) = (first + bits.trailing_zeros() as u16, bits & bits.wrapping_sub(1));
                    }
                    done += 4;
                }
                done = end;
            }
        },
    );
    lanes.truncate(many);
}

/// For each lane of a packed frame, the lane of its parent that it came from.
pub fn sources<'a, S: Simd>(simd: S, short: Frame<'a>) -> &'a [u16] {
    let link = short.link();
    link.lanes.get_or_init(|| {
        let mut lanes = Vec::new();
        list(simd, link.parent, link.mask, link.count, &mut lanes);
        lanes
    })
}

/// The lanes in a word that take as long to move one by one as its bytes do as vectors.
pub const fn lanes_for_a_move<S: Simd>() -> usize {
    if S::u8s::LEN == 64 { 2 } else { 6 }
}

/// Moves one row of `place` into a packed frame from its parent if it `PACKS`, and otherwise back.
pub fn shift<S: Simd, const PACKS: bool>(simd: S, short: Frame, place: Place, row: usize) {
    let (long, mask, count) = (short.link().parent, short.link().mask, short.link().count);
    match place.width {
        Width::Bit if PACKS => pack_bits(simd, long, short, mask, place),
        Width::Bit => unpack_bits(simd, long, short, mask, place),
        width if count <= lanes_for_a_move::<S>() * width.bytes() * long.words() => by_width!(width, T => {
            shift_lanes::<T, PACKS>(long.rows(place).row(row), short.rows(place).row(row), sources(simd, short))
        }),
        width => by_width!(width, T => shift_vectors::<S, T, PACKS>(simd, short, place, row)),
    }
}

#[inline(never)]
fn shift_lanes<T: Lane, const PACKS: bool>(spread: Out<T>, packed: Out<T>, lanes: &[u16]) {
    for (at, &lane) in lanes.iter().enumerate() {
        if PACKS { packed.set(at, spread.get(lane.into())) } else { spread.set(lane.into(), packed.get(at)) }
    }
}

fn shift_vectors<S: Simd, T: Lane, const PACKS: bool>(simd: S, short: Frame, place: Place, row: usize) {
    simd.vectorize(
        #[inline(always)]
        move || {
            let (long, mask) = (short.link().parent, short.link().mask);
            let (spread, packed) = (long.rows::<T>(place).row(row), short.rows::<T>(place).row(row));
            if const { S::u8s::LEN == 64 } {
                compress::<S, T, PACKS>(simd, spread, packed, long.bits(mask), long.words());
            } else {
                shuffle::<S, T, PACKS>(simd, spread, packed, long.bits(mask), long.words());
            }
        },
    );
}

#[inline(always)]
fn compress<S: Simd, T: Lane, const PACKS: bool>(simd: S, spread: Out<T>, packed: Out<T>, mask: Bits, words: usize) {
    let mut lane = 0;
    for word in 0..words {
        let bits = mask.word(word);
        for part in 0..T::BYTES {
            let (values, mask) = (spread.vector(simd, word, part), T::mask(simd, bits, part));
            if PACKS {
                packed.set_bytes(lane, values.compress(mask).to_bytes().to_array());
            } else {
                let moved = T::Vector::<S>::from_bytes(u8x64::load_array(simd, packed.bytes(lane)));
                spread.set_vector::<S>(word, part, moved.expand_merge(mask, values));
            }
            lane += (bits >> (part * T::LEN) << (WORD - T::LEN)).count_ones() as usize;
        }
    }
}

/// For each mask of a few lanes of `bytes` each: where each of 16 bytes comes from, or `STAYS`.
const fn shuffles(bytes: usize, packs: bool) -> [[u8; 16]; 256] {
    let (mut all, mut mask) = ([[if packs { 0 } else { STAYS }; 16]; 256], 0);
    while mask < 256 {
        let (mut spread, mut packed) = (0, 0);
        while spread < 16 {
            if mask >> (spread / bytes) & 1 == 1 {
                let (to, from) = if packs { (packed, spread) } else { (spread, packed) };
                all[mask][to] = from as u8;
                packed += 1;
            }
            spread += 1;
        }
        mask += 1;
    }
    all
}

const STAYS: u8 = 0x80;

/// Without AVX-512, up to 8 lanes are moved at a time.
#[inline(always)]
fn shuffle<S: Simd, T: Lane, const PACKS: bool>(simd: S, spread: Out<T>, packed: Out<T>, mask: Bits, words: usize) {
    let (shuffles, step, mut lane) = (&const { shuffles(T::BYTES, PACKS) }, (16 / T::BYTES).min(8), 0);
    for word in 0..words {
        let bits = mask.word(word);
        for first in (0..WORD / step).map(|part| part * step) {
            let (at, few) = (word * WORD + first, (bits >> first) as usize % (1 << step));
            let (shuffle, values) =
                (u8x16::load_array_ref(simd, &shuffles[few]), u8x16::load_array(simd, spread.bytes(at)));
            if PACKS {
                packed.set_bytes(lane, values.swizzle_dyn_within_blocks(shuffle).to_array());
            } else {
                let moved = u8x16::load_array(simd, packed.bytes(lane)).swizzle_dyn_within_blocks(shuffle);
                match shuffle.simd_eq(STAYS).select(values, moved).to_array() {
                    bytes if T::BYTES == 1 => spread.set_bytes(at, bytes.as_chunks::<8>().0[0]),
                    bytes => spread.set_bytes(at, bytes),
                }
            }
            lane += few.count_ones() as usize;
        }
    }
}

/// The lanes after the last are cleared, so a packed mask has only its own lanes.
fn pack_bits<S: Simd>(simd: S, long: Frame, short: Frame, mask: Place, place: Place) {
    simd.vectorize(
        #[inline(always)]
        move || {
            let (mask, spread, packed) = (long.bits(mask), long.bits(place), short.bits_out(place));
            let (mut lane, mut pending) = (0, 0u64);
            for word in 0..long.words() {
                let mask = mask.word(word);
                let both = u128::from(pending) | u128::from(extract(simd, spread.word(word), mask)) << (lane % WORD);
                packed.set_word(lane / WORD, both as u64);
                let next = lane + mask.count_ones() as usize;
                pending = if next / WORD > lane / WORD { (both >> WORD) as u64 } else { both as u64 };
                lane = next;
            }
            packed.set_word(lane / WORD, pending);
        },
    );
}

fn unpack_bits<S: Simd>(simd: S, long: Frame, short: Frame, mask: Place, place: Place) {
    simd.vectorize(
        #[inline(always)]
        move || {
            let (mask, packed) = (long.bits(mask), short.bits(place));
            let (old, spread) = (long.bits(place), long.bits_out(place));
            let mut lane = 0;
            for word in 0..long.words() {
                let (mask, next) = (mask.word(word), short.words().min(lane / WORD + 1));
                let both = u128::from(packed.word(lane / WORD)) | u128::from(packed.word(next)) << WORD;
                spread.set_word(word, old.word(word) & !mask | deposit(simd, (both >> (lane % WORD)) as u64, mask));
                lane += mask.count_ones() as usize;
            }
        },
    );
}

/// The bits of `bits` that `mask` picks, moved to the low end.
#[inline(always)]
fn extract<S: Simd>(simd: S, bits: u64, mask: u64) -> u64 {
    match simd.level() {
        #[cfg(target_arch = "x86_64")]
        level if let Some(avx2) = level.as_avx2() => bmi::extract(avx2, bits, mask),
        _ => ones(mask).enumerate().fold(0, |packed, (to, from)| packed | (bits >> from & 1) << to),
    }
}

/// The low bits of `bits`, moved to the places that `mask` picks.
#[inline(always)]
fn deposit<S: Simd>(simd: S, bits: u64, mask: u64) -> u64 {
    match simd.level() {
        #[cfg(target_arch = "x86_64")]
        level if let Some(avx2) = level.as_avx2() => bmi::deposit(avx2, bits, mask),
        _ => ones(mask).enumerate().fold(0, |spread, (from, to)| spread | (bits >> from & 1) << to),
    }
}

#[cfg(target_arch = "x86_64")]
mod bmi {
    use std::arch::x86_64::{_pdep_u64, _pext_u64};

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn extract(_avx2: Avx2, bits: u64, mask: u64) -> u64 {
            _pext_u64(bits, mask)
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn deposit(_avx2: Avx2, bits: u64, mask: u64) -> u64 {
            _pdep_u64(bits, mask)
        }
    );
}
