//! Kernels for arithmetic on whole numbers.

use fearless_simd::prelude::*;
use fearless_simd::{i8x64, i16x32};
use oddsmith_program::Expr;

use super::base::{Kernel, Places, kernel, overflowed};
use super::lane::{Lane, by_width, cast, word_bits};
use crate::code::{Arith, Overflow, Width};

/// `$result` for every vector, with `c` wherever a mask is off.
macro_rules! lanewise {
    ($simd:ident, $at:ident, |$a:pat_param, $b:pat_param| $result:expr) => {{
        // Wide lanes wait on memory anyway, so they need no kernel that goes without a mask.
        if const { T::BYTES <= 2 } {
            if $at.mask.is_all() {
                return lanewise!(@ $simd, $at, |$a, $b, _, _| $result);
            }
        }
        lanewise!(@ $simd, $at, |$a, $b, c, mask| mask.select($result, c))
    }};
    (@ $simd:ident, $at:ident, |$a:pat_param, $b:pat_param, $c:pat_param, $mask:pat_param| $result:expr) => {
        kernel!($simd, |frame, _| {
            let (out, mask) = (frame.out::<T>($at.out), frame.bits($at.mask));
            let (a, b, c) = (frame.column::<T>($at.a), frame.column::<T>($at.b), frame.column::<T>($at.c));
            for word in 0..frame.words() {
                let bits = mask.word(word);
                for part in 0..T::BYTES {
                    let ($a, $b) = (a.vector($simd, word, part), b.vector($simd, word, part));
                    let ($c, $mask) = (c.vector($simd, word, part), T::mask($simd, bits, part));
                    out.set_vector::<S>(word, part, $result);
                }
            }
        })
    };
}

/// As `lanewise`, where a result has overflowed if it differs from the `$saturated` one.
macro_rules! checked {
    ($simd:ident, $at:ident, $overflow:ident, |$a:ident, $b:pat_param| $result:expr, $saturated:expr) => {
        kernel!($simd, |frame, _| {
            let (out, mask) = (frame.out::<T>($at.out), frame.bits($at.mask));
            let (a, b, c) = (frame.column::<T>($at.a), frame.column::<T>($at.b), frame.column::<T>($at.c));
            let mut wrong = T::splat($simd, 0);
            for word in 0..frame.words() {
                let bits = mask.word(word);
                for part in 0..T::BYTES {
                    let ($a, $b) = (a.vector($simd, word, part), b.vector($simd, word, part));
                    let (result, mask) = ($result, T::mask($simd, bits, part));
                    wrong |= mask.select(result ^ $saturated, T::splat($simd, 0));
                    out.set_vector::<S>(word, part, mask.select(result, c.vector($simd, word, part)));
                }
            }
            if wrong.simd_eq(T::splat($simd, 0)).any_false() {
                return overflowed($overflow);
            }
        })
    };
}

pub(super) fn arith<S: Simd, T: Lane>(simd: S, mut at: Places, op: Arith, overflow: Option<Overflow>) -> Kernel {
    // An operand that is not used is still read, so it must be a column.
    for unused in [&mut at.b, &mut at.c].into_iter().filter(|place| place.width == Width::Bit) {
        *unused = at.a;
    }
    match (op, overflow) {
        (Arith::Add, Some(overflow)) => checked!(simd, at, overflow, |a, b| a + b, a.saturating_add(b)),
        (Arith::Sub, Some(overflow)) => checked!(simd, at, overflow, |a, b| a - b, a.saturating_sub(b)),
        (Arith::Abs, Some(overflow)) => checked!(simd, at, overflow, |a, _| a.abs(), a.saturating_abs()),
        (Arith::Mul, Some(overflow)) if T::BYTES == 1 => checked_byte_product(simd, at, overflow),
        (Arith::Mul, Some(overflow)) => checked_product::<S, T>(simd, at, overflow),
        (Arith::Copy, _) => lanewise!(simd, at, |a, _| a),
        (Arith::Add, _) => lanewise!(simd, at, |a, b| a + b),
        (Arith::Sub, _) => lanewise!(simd, at, |a, b| a - b),
        (Arith::Abs, _) => lanewise!(@ simd, at, |a, _, c, mask| mask.select(a.abs(), c)),
        (Arith::Mul, _) => lanewise!(@ simd, at, |a, b, c, mask| mask.select(a * b, c)),
        (Arith::Min, _) => lanewise!(simd, at, |a, b| a.min(b)),
        (Arith::Max, _) => lanewise!(simd, at, |a, b| a.max(b)),
        (Arith::BitAnd, _) => lanewise!(@ simd, at, |a, b, c, mask| mask.select(a & b, c)),
        (Arith::ShiftRight(by), _) => lanewise!(@ simd, at, |a, _, c, mask| mask.select(a >> by, c)),
    }
}

/// Works `expr` out once for all lanes.
pub(super) fn scalar<S: Simd>(simd: S, at: Places, expr: Expr, overflow: Option<Overflow>) -> Kernel {
    let fits = at.out.width.range();
    kernel!(simd, |frame, _| {
        let value = expr.apply([frame.uniform(at.a), frame.uniform(at.b), frame.uniform(at.c)]);
        if let Some(overflow) = overflow.filter(|_| !fits.contains(value)) {
            return overflowed(overflow);
        }
        frame.set_uniform(simd, at.out, value);
    })
}

/// No processor multiplies bytes, so the even and the odd ones each go as lanes of 16 bits.
fn checked_byte_product<S: Simd>(simd: S, at: Places, overflow: Overflow) -> Kernel {
    kernel!(simd, |frame, _| {
        let (a, b, out) = (frame.column::<i8>(at.a), frame.column::<i8>(at.b), frame.out::<i8>(at.out));
        let (mask, mut wrong) = (frame.bits(at.mask), 0);
        for word in 0..frame.words() {
            let (a, b): (i16x32<S>, i16x32<S>) = (a.vector(simd, word, 0).bitcast(), b.vector(simd, word, 0).bitcast());
            let (even, odd) = (((a << 8) >> 8) * ((b << 8) >> 8), (a >> 8) * (b >> 8));
            let lows: i8x64<S> = (even & 0xff | odd << 8).bitcast();
            // A product fits if it has no high byte once 128 is added.
            let highs: i8x64<S> = ((even + 128) >> 8 & 0xff | (odd + 128) & !0xff).bitcast();
            wrong |= !highs.simd_eq(0).to_bitmask() & mask.word(word);
            out.set_vector::<S>(word, 0, lows);
        }
        if wrong != 0 {
            return overflowed(overflow);
        }
    })
}

/// Of lanes that have at most 16 bits. Those that are not running get anything.
fn checked_product<S: Simd, T: Lane>(simd: S, at: Places, overflow: Overflow) -> Kernel {
    kernel!(simd, |frame, _| {
        let (a, b, out) = (frame.column::<T>(at.a), frame.column::<T>(at.b), frame.out::<T>(at.out));
        let (mask, mut wrong) = (frame.bits(at.mask), 0);
        for word in 0..frame.words() {
            let (mut lows, mut highs) = (a.lanes(word), b.lanes(word));
            for (low, high) in lows.iter_mut().zip(&mut highs) {
                let product = (*low).into() as i32 * (*high).into() as i32;
                (*low, *high) = (T::wrap(product.into()), T::wrap((product >> (8 * T::BYTES.min(2))).into()));
            }
            // A product fits if its high half is all copies of the sign of its low half.
            let fits = word_bits!(T, part => T::part(simd, &highs, part).simd_eq(T::part(simd, &lows, part) >> (8 * T::BYTES as u32 - 1)));
            wrong |= !fits & mask.word(word);
            out.set_lanes(word, lows);
        }
        if wrong != 0 {
            return overflowed(overflow);
        }
    })
}

pub(super) fn convert<S: Simd>(simd: S, at: Places, overflow: Option<Overflow>) -> Kernel {
    by_width!(at.a.width, From => by_width!(at.out.width, To => convert_to::<S, From, To>(simd, at, overflow)))
}

fn convert_to<S: Simd, From: Lane, To: Lane>(simd: S, at: Places, overflow: Option<Overflow>) -> Kernel {
    kernel!(simd, |frame, _| {
        let (a, out, mask) = (frame.column::<From>(at.a), frame.out::<To>(at.out), frame.bits(at.mask));
        if let Some(overflow) = overflow.filter(|_| To::BYTES < From::BYTES) {
            let (least, most) = (From::splat(simd, To::LEAST.into()), From::splat(simd, To::MOST.into()));
            for word in 0..frame.words() {
                let fits = word_bits!(From, part => {
                    let a = a.vector(simd, word, part);
                    a.max(least).min(most).simd_eq(a)
                });
                if mask.word(word) & !fits != 0 {
                    return overflowed(overflow);
                }
            }
        }
        for word in 0..frame.words() {
            out.set_lanes(word, cast(a.lanes(word)));
        }
    })
}

/// Divides as reals that hold the operands with digits to spare, rounds to the nearest whole, and
/// steps down where that was up.
macro_rules! divide {
    ($simd:ident, $at:ident, $remainder:ident, $lane:ty, $real:ty) => {
        kernel!($simd, |frame, _| {
            // Adding this leaves a whole number in the lowest bits.
            const ROUNDER: $real = 1.5 / <$real>::EPSILON;
            let (a, b, out) = (frame.column::<$lane>($at.a), frame.column::<$lane>($at.b), frame.out($at.out));
            let remainder = $remainder;
            for word in 0..frame.words() {
                let mut lanes = a.lanes(word);
                for (a, &b) in lanes.iter_mut().zip(&b.lanes(word)) {
                    let nearest = (<$real>::from(*a) / <$real>::from(b) + ROUNDER).to_bits() as $lane;
                    let rest = a.wrapping_sub(nearest.wrapping_mul(b));
                    let down = -<$lane>::from((rest != 0) & (rest ^ b < 0));
                    let result = if remainder { rest.wrapping_add(b & down) } else { nearest.wrapping_add(down) };
                    *a = if b == 0 { 0 } else { result };
                }
                out.set_lanes(word, lanes);
            }
        })
    };
}

pub(super) fn divide<S: Simd>(simd: S, at: Places, remainder: bool) -> Kernel {
    match at.out.width {
        Width::I8 => divide!(simd, at, remainder, i8, f32),
        Width::I16 => divide!(simd, at, remainder, i16, f32),
        _ => divide!(simd, at, remainder, i32, f64),
    }
}
