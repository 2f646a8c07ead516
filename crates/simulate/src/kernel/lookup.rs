//! Kernels that read constant tables.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{i8x64, u8x64};
use oddsmith_program::Policy;

use super::base::{Kernel, Places, kernel, running, span};
use super::lane::Lane;
use super::memory::Place;
use crate::code::WORD;

/// The bytes of `table` at positions below `LEN`. The table repeats after so many.
#[inline(always)]
pub fn permute<S: Simd, const LEN: usize>(table: i8x64<S>, at: u8x64<S>) -> i8x64<S> {
    if LEN == 16 {
        table.swizzle_dyn_within_blocks(at)
    } else if LEN == 32 && S::u8s::LEN < 64 {
        let ((table, _), (low, high)) = (table.split(), at.split());
        table.swizzle_dyn(low).combine(table.swizzle_dyn(high))
    } else {
        table.swizzle_dyn(at)
    }
}

pub(super) fn short<S: Simd, T: Lane>(simd: S, at: Places, items: &[i64]) -> Kernel {
    match items.len() {
        0..=16 => in_registers::<S, T, 16>(simd, at, items),
        17..=64 => in_registers::<S, T, 64>(simd, at, items),
        _ => in_registers::<S, T, 128>(simd, at, items),
    }
}

/// Looks up one byte of the items at a time.
fn in_registers<S: Simd, T: Lane, const LEN: usize>(simd: S, at: Places, items: &[i64]) -> Kernel {
    let plane = |byte: usize, start: usize| -> [i8; 64] {
        std::array::from_fn(|at| items.get((start + at) % LEN).map_or(0, |item| (item >> (8 * byte)) as i8))
    };
    let planes: Vec<[[i8; 64]; 2]> = (0..T::BYTES).map(|byte| [plane(byte, 0), plane(byte, 64)]).collect();
    kernel!(simd, |frame, _| {
        let (positions, out, planes) = (frame.column::<i8>(at.a), frame.out::<T>(at.out), &planes[..T::BYTES]);
        let mask = frame.bits(at.mask);
        for word in 0..frame.words() {
            let positions: u8x64<S> = positions.vector(simd, word, 0).bitcast();
            let inside = positions.simd_lt(LEN as u8);
            let mut lanes = [T::wrap(0); WORD];
            // Narrow vectors take a step for every 16 items, and a long table is often read only near its start.
            let is_near = LEN > 32 && S::u8s::LEN < 64 && positions.simd_gt(31).to_bitmask() & mask.word(word) == 0;
            for (byte, [low, high]) in planes.iter().enumerate() {
                let (low, high) = (i8x64::load_array_ref(simd, low), i8x64::load_array_ref(simd, high));
                let found = match is_near {
                    true => permute::<S, 32>(low, positions),
                    false if LEN > 64 => low.concat_swizzle_dyn(high, positions),
                    false => permute::<S, LEN>(low, positions),
                };
                for (lane, &found) in lanes.iter_mut().zip(inside.select(found, i8x64::splat(simd, 0)).as_array()) {
                    *lane = T::wrap((*lane).into() | i64::from(found as u8) << (8 * byte));
                }
            }
            out.set_lanes(word, lanes);
        }
    })
}

pub(super) fn long<S: Simd, T: Lane>(simd: S, at: Places, items: &[i64]) -> Kernel {
    // The last item stands for every position that is out of bounds.
    let items: Vec<T> = items.iter().chain([&0]).map(|&item| T::wrap(item)).collect();
    kernel!(simd, |frame, _| {
        let (positions, out, mask) = (frame.column::<i32>(at.a), frame.out::<T>(at.out), frame.bits(at.mask));
        let (last, items) = items.split_last().expect("the table ends with a 0");
        let item = |at: i32| *items.get(at as usize).unwrap_or(last);
        match span(simd, positions, frame.words(), |word| mask.word(word)) {
            Some((least, most)) if least < most => {
                (0..frame.words()).for_each(|word| out.set_lanes(word, positions.lanes(word).map(item)));
            }
            Some((only, _)) => {
                let lanes = [item(only as i32); WORD];
                for word in 0..frame.words() {
                    out.set_lanes(word, lanes);
                }
            }
            None => {}
        }
    })
}

pub(super) fn follow(at: Places, policy: Arc<Policy>, keys: Vec<Place>) -> Kernel {
    Box::new(move |frame, _| {
        let (out, mut situation) = (frame.out(at.out), Vec::with_capacity(keys.len()));
        for lane in running(frame, at.mask) {
            situation.clear();
            situation.extend(keys.iter().map(|&key| frame.get(key, 0, lane)));
            out.set(lane, policy.option(&situation));
        }
        Ok(())
    })
}
