//! Kernels on 64-bit lanes: reals, and the widest wholes. None uses a fused multiply-add, so every
//! processor rounds alike.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, LN_2};
use std::hash::BuildHasher;

use fearless_simd::prelude::*;
use oddsmith_program::{Binary, Unary, from_real, to_real};
use rustc_hash::FxBuildHasher;

use super::base::{Kernel, Places, kernel, running};
use super::lane::{Lane, ones, word_bits};
use crate::code::WORD;
use crate::random::unit;
use crate::tally::mix_bits;

/// Lets the compiler vectorise `$result` over every lane.
macro_rules! every_lane {
    ($simd:ident, $at:ident, $second:ident, |$a:ident, $b:pat_param| $result:expr) => {
        kernel!($simd, |frame, _| {
            let (a, b, out) = (frame.column::<i64>($at.a), frame.column::<i64>($at.$second), frame.out($at.out));
            for word in 0..frame.words() {
                let mut lanes = a.lanes(word);
                for (lane, &$b) in lanes.iter_mut().zip(&b.lanes(word)) {
                    let $a = *lane;
                    *lane = $result;
                }
                out.set_lanes(word, lanes);
            }
        })
    };
}

/// For what has no vector form. Operands that come from dice repeat, so results are remembered.
fn running_lanes(at: Places, apply: impl Fn(i64, i64) -> i64 + Send + Sync + 'static) -> Kernel {
    Box::new(move |frame, _| {
        let (a, b, out) = (frame.column::<i64>(at.a), frame.column::<i64>(at.b), frame.out(at.out));
        let mut known = [((0, 0), apply(0, 0)); 128];
        running(frame, at.mask).for_each(|lane| {
            let operands = (a.get(lane), b.get(lane));
            let entry = &mut known[FxBuildHasher.hash_one((mix_bits(operands.0), mix_bits(operands.1))) as usize % 128];
            if entry.0 != operands {
                *entry = (operands, apply(operands.0, operands.1));
            }
            out.set(lane, entry.1);
        });
        Ok(())
    })
}

/// Rounds by adding a number so large that only whole ones are left. Huge reals go lane by lane.
fn floor<S: Simd>(simd: S, at: Places) -> Kernel {
    const ROUNDER: f64 = 1.5 / f64::EPSILON;
    kernel!(simd, |frame, _| {
        let (a, out, mask) = (frame.column::<i64>(at.a), frame.out(at.out), frame.bits(at.mask));
        for word in 0..frame.words() {
            let (reals, mut lanes) = (a.lanes(word), [0; WORD]);
            for (lane, &real) in lanes.iter_mut().zip(&reals) {
                let raised = to_real(real) + ROUNDER;
                let is_above = Binary::RealLt.apply(real, from_real(raised - ROUNDER));
                *lane = raised.to_bits().wrapping_sub(ROUNDER.to_bits() + is_above as u64) as i64;
            }
            let huge = word_bits!(i64, part => (a.vector(simd, word, part) & i64::MAX).simd_gt(from_real(1e11)));
            ones(huge & mask.word(word)).for_each(|lane| lanes[lane] = Unary::Floor.apply(reals[lane]));
            out.set_lanes(word, lanes);
        }
    })
}

pub(super) fn unary<S: Simd>(simd: S, at: Places, op: Unary) -> Kernel {
    macro_rules! vectorised {
        ($($op:ident)*) => {
            match op {
                Unary::Floor => floor(simd, at),
                $(Unary::$op => every_lane!(simd, at, a, |a, _| Unary::$op.apply(a)),)*
                _ => running_lanes(Places { b: at.a, ..at }, move |a, _| op.apply(a)),
            }
        };
    }
    vectorised!(ToReal IsFinite RealAbs Sqrt)
}

pub(super) fn binary<S: Simd>(simd: S, at: Places, op: Binary) -> Kernel {
    macro_rules! vectorised {
        ($($op:ident)*) => {
            match op {
                $(Binary::$op => every_lane!(simd, at, b, |a, b| Binary::$op.apply(a, b)),)*
                _ => running_lanes(at, move |a, b| op.apply(a, b)),
            }
        };
    }
    vectorised!(Add Sub RealAdd RealSub RealMul RealDiv RealMin RealMax RealEq RealLt RealLe)
}

pub(super) fn uniform<S: Simd>(simd: S, at: Places) -> Kernel {
    kernel!(simd, |frame, state| {
        let (out, (random, _)) = (frame.out::<i64>(at.out), state.random.take::<S, [u64; WORD]>(simd, frame.words()));
        for (word, random) in random[..frame.words()].iter().enumerate() {
            let mut lanes = [0; WORD];
            for (lane, &bits) in lanes.iter_mut().zip(random) {
                *lane = unit(bits).to_bits() as i64;
            }
            out.set_lanes(word, lanes);
        }
    })
}

/// The Box-Muller transform, which gives two lanes for each radius and angle.
pub(super) fn normal<S: Simd>(simd: S, at: Places) -> Kernel {
    const HALF: usize = WORD / 2;
    kernel!(simd, |frame, state| {
        let (out, (random, _)) = (frame.out::<i64>(at.out), state.random.take::<S, [u64; WORD]>(simd, frame.words()));
        for (word, random) in random[..frame.words()].iter().enumerate() {
            let mut lanes = [0; WORD];
            for lane in 0..HALF {
                let (radius, angle) = ((-2.0 * ln(unit(random[lane]))).sqrt(), random[HALF + lane]);
                // The angle lies in one quadrant, and its two spare bits give the signs.
                let (sine, cosine) = sine_and_cosine(unit(angle) * FRAC_PI_2);
                lanes[lane] = from_real(f64::from_bits((radius * sine).to_bits() ^ angle << 63));
                lanes[HALF + lane] = from_real(f64::from_bits((radius * cosine).to_bits() ^ angle >> 1 << 63));
            }
            out.set_lanes(word, lanes);
        }
    })
}

/// The logarithm of a normal real above 0, by the series of atanh.
#[inline(always)]
fn ln(x: f64) -> f64 {
    let exponent = ((x.to_bits() as i64 - FRAC_1_SQRT_2.to_bits() as i64) >> 32) as i32 >> 20;
    let near_one = f64::from_bits((x.to_bits() as i64 - (i64::from(exponent) << 52)) as u64);
    let s = (near_one - 1.0) / (near_one + 1.0);
    let mut series = 0.0;
    for odd in [17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = series * (s * s) + 2.0 / odd;
    }
    f64::from(exponent) * LN_2 + s * series
}

/// For an angle up to a right one, by Taylor's series.
#[inline(always)]
fn sine_and_cosine(angle: f64) -> (f64, f64) {
    let (mut sine, mut cosine) = (1.0, 1.0);
    for even in [18.0, 16.0, 14.0, 12.0, 10.0, 8.0, 6.0, 4.0, 2.0] {
        sine = 1.0 - sine * (angle * angle * (1.0 / (even * (even + 1.0))));
        cosine = 1.0 - cosine * (angle * angle * (1.0 / (even * (even - 1.0))));
    }
    (angle * sine, cosine)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_agree_with_the_standard_library() {
        for x in (1..1000).map(|step| f64::from(step) / 1000.0).chain([1e-16, 1.0 - 1e-16]) {
            assert!((ln(x) / x.ln() - 1.0).abs() < 1e-14, "ln {x}");
            let (sine, cosine) = sine_and_cosine(x * FRAC_PI_2);
            assert!((sine - (x * FRAC_PI_2).sin()).abs() + (cosine - (x * FRAC_PI_2).cos()).abs() < 1e-13, "angle {x}");
        }
    }
}
