//! The four sizes of whole number, and what kernels of any size share.

use fearless_simd::prelude::*;
use fearless_simd::{SimdIntElement, i8x64, i16x32, i32x16, i64x8, u8x64};

use crate::code::WORD;

pub trait Lane: SimdIntElement + Ord + Into<i64> + Send + Sync + 'static {
    const BYTES: usize = size_of::<Self>();
    /// The lanes in a vector. A word is `BYTES` vectors.
    const LEN: usize = 64 / Self::BYTES;
    const LEAST: Self;
    const MOST: Self;
    type Vector<S: Simd>: SimdInt<S, Element = Self, ByteVector = u8x64<S>>;

    fn wrap(value: i64) -> Self;

    #[inline(always)]
    fn splat<S: Simd>(simd: S, value: i64) -> Self::Vector<S> {
        Self::Vector::splat(simd, Self::wrap(value))
    }

    /// One of the vectors of a word.
    #[inline(always)]
    fn part<S: Simd>(simd: S, lanes: &[Self; WORD], part: usize) -> Self::Vector<S> {
        Self::Vector::from_slice(simd, &lanes[part * Self::LEN..][..Self::LEN])
    }

    /// The share of a word's `bits` that belongs to one of its vectors.
    #[inline(always)]
    fn mask<S: Simd>(simd: S, bits: u64, part: usize) -> Mask<S, Self> {
        Mask::<S, Self>::from_bitmask(simd, bits >> (part * Self::LEN))
    }
}

pub type Mask<S, T> = <<T as Lane>::Vector<S> as SimdBase<S>>::Mask;

macro_rules! lanes {
    ($($lane:ty: $vector:ident),*) => {$(
        impl Lane for $lane {
            const LEAST: Self = Self::MIN;
            const MOST: Self = Self::MAX;
            type Vector<S: Simd> = $vector<S>;

            #[inline(always)]
            fn wrap(value: i64) -> Self {
                value as Self
            }
        }
    )*};
}
lanes!(i8: i8x64, i16: i16x32, i32: i32x16, i64: i64x8);

/// Evaluates `$body` with `$lane` as the type of that width.
macro_rules! by_width {
    ($width:expr, $lane:ident => $body:expr) => {
        match $width {
            $crate::code::Width::Bit => unreachable!("bits have kernels of their own"),
            $crate::code::Width::I8 => by_width!(@ $lane = i8, $body),
            $crate::code::Width::I16 => by_width!(@ $lane = i16, $body),
            $crate::code::Width::I32 => by_width!(@ $lane = i32, $body),
            $crate::code::Width::I64 => by_width!(@ $lane = i64, $body),
        }
    };
    (@ $lane:ident = $type:ty, $body:expr) => {{
        type $lane = $type;
        $body
    }};
}
pub(super) use by_width;

/// The bits of a word, from a test on each of its vectors.
macro_rules! word_bits {
    ($lane:ty, $part:ident => $test:expr) => {{
        let mut bits = 0u64;
        for $part in 0..<$lane>::BYTES {
            bits |= $test.to_bitmask() << ($part * <$lane>::LEN);
        }
        bits
    }};
}
pub(super) use word_bits;

/// A word at another width. It wraps where it does not fit.
#[inline(always)]
pub fn cast<From: Lane, To: Lane>(from: [From; WORD]) -> [To; WORD] {
    let mut lanes = [To::LEAST; WORD];
    for (to, &from) in lanes.iter_mut().zip(&from) {
        *to = To::wrap(from.into());
    }
    lanes
}

/// The positions of the set bits.
#[inline(always)]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        at
    })
}
