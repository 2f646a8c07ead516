//! Kernels that make and read truths.

use std::sync::Arc;

use fearless_simd::prelude::*;
use oddsmith_program::{Fault, Range, Slot};

use super::base::{Flow, Halt, Kernel, Places, kernel, running};
use super::lane::{Lane, by_width, word_bits};
use super::memory::{Frame, Place};
use crate::code::Width;

/// With fewer words, a vector would wait on the single words that were just stored.
pub const FEW_WORDS: usize = 3;

fn flipper(flip: bool) -> u64 {
    if flip { u64::MAX } else { 0 }
}

/// `$result` for every word, where each `$input` is the bits at that place.
macro_rules! bitwise {
    ($simd:ident, $at:ident, |$($input:ident),*| $result:expr) => {
        kernel!($simd, |frame, _| {
            let (out, $($input),*) = (frame.bits_out($at.out), $(frame.bits($at.$input)),*);
            if frame.words() < FEW_WORDS {
                for word in 0..frame.words() {
                    $(let $input = $input.word(word);)*
                    out.set_word(word, $result);
                }
            } else {
                for eight in 0..frame.words().div_ceil(8) {
                    $(let $input = $input.vector($simd, 8 * eight);)*
                    out.set_vector(8 * eight, $result);
                }
            }
        })
    };
}

pub(super) fn and<S: Simd>(simd: S, at: Places, flips: [bool; 3]) -> Kernel {
    let [flip_a, flip_b, flip_c] = flips.map(flipper);
    if at.c.is_all() && flip_c == 0 {
        return bitwise!(simd, at, |a, b| (a ^ flip_a) & (b ^ flip_b));
    }
    bitwise!(simd, at, |a, b, c| (a ^ flip_a) & (b ^ flip_b) & (c ^ flip_c))
}

pub(super) fn blend<S: Simd>(simd: S, at: Places, flips: [bool; 2]) -> Kernel {
    let [flip_a, flip_b] = flips.map(flipper);
    bitwise!(simd, at, |a, b, mask| mask & (a ^ flip_a) | !mask & (b ^ flip_b))
}

pub(super) fn compare<S: Simd, T: Lane, const EQUAL: bool>(simd: S, at: Places, flips: [bool; 2]) -> Kernel {
    let [flip, flip_mask] = flips.map(flipper);
    kernel!(simd, |frame, _| {
        let (flip, flip_mask) = (flip, flip_mask);
        let (a, b) = (frame.column::<T>(at.a), frame.column::<T>(at.b));
        let (out, mask) = (frame.bits_out(at.out), frame.bits(at.mask));
        for word in 0..frame.words() {
            let bits = word_bits!(T, part => {
                let (a, b) = (a.vector(simd, word, part), b.vector(simd, word, part));
                if EQUAL { a.simd_eq(b) } else { a.simd_lt(b) }
            });
            out.set_word(word, (bits ^ flip) & (mask.word(word) ^ flip_mask));
        }
    })
}

/// `range` holds some of the numbers that `a` can be, and not all.
pub(super) fn check<S: Simd>(
    simd: S,
    at: Places,
    range: Range,
    fault: Arc<Fault>,
    shown: Vec<(Slot, Place)>,
) -> Kernel {
    let fail = Box::new(move |frame: &Frame| -> Flow {
        let lane = running(frame, at.mask).find(|&lane| !range.contains(frame.get(at.a, 0, lane))).unwrap_or(0);
        let read = |slot| shown.iter().find(|shown| shown.0 == slot).map_or(0, |shown| frame.get(shown.1, 0, lane));
        Err(Box::new(Halt::Failed(fault.raise(read))))
    });
    macro_rules! failing {
        (|$frame:ident, $word:ident| $wrong:expr) => {
            kernel!(simd, |$frame, _| {
                let (mask, mut wrong) = ($frame.bits(at.mask), 0);
                for $word in 0..$frame.words() {
                    wrong |= $wrong & mask.word($word);
                }
                if wrong != 0 {
                    return fail(&$frame);
                }
            })
        };
    }
    match at.a.width {
        Width::Bit => failing!(|frame, word| frame.bits(at.a).word(word) ^ flipper(range.contains(1))),
        width => by_width!(width, T => {
            let Range { low, high } = range.intersect(width.range());
            failing!(|frame, word| !word_bits!(T, part => {
                let a = frame.column::<T>(at.a).vector(simd, word, part);
                a.max(T::splat(simd, low)).min(T::splat(simd, high)).simd_eq(a)
            }))
        }),
    }
}
