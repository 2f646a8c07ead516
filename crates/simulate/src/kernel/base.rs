//! What all kernels are made of.

use fearless_simd::prelude::*;
use oddsmith_program::{Failure, Site};

use super::lane::{Lane, ones};
use super::memory::{Column, Frame, Place};
use super::paging::Pages;
use crate::code::{Overflow, WORD};
use crate::random::Random;
use crate::tally::Tally;

/// What kernels share, besides their columns.
pub struct State {
    pub random: Random,
    pub tally: Tally,
    pub pages: Pages,
    /// The cycles that kernels have taken beyond what [`crate::cost::of`] knows ahead.
    pub work: u64,
}

/// Why a block did not run to its end.
#[derive(Debug)]
pub enum Halt {
    Overflow(Overflow),
    /// The block has done so many loop rounds that each trial's must be counted.
    Uncounted,
    /// A trial passed the limit on rounds. Of its loops so far, this one has done the most.
    Endless(Site, u64),
    Failed(Failure),
    Abandoned,
}

pub type Flow = Result<(), Box<Halt>>;
pub type Kernel = Box<dyn Fn(&Frame, &mut State) -> Flow + Send + Sync>;

/// Compiles `body` for the level of `simd`. Whatever it calls on vectors must be inlined.
pub fn vectorised<S: Simd>(simd: S, body: impl Fn(Frame, &mut State) -> Flow + Send + Sync + 'static) -> Kernel {
    Box::new(move |frame, state| {
        simd.vectorize(
            #[inline(always)]
            || body(*frame, state),
        )
    })
}

macro_rules! kernel {
    ($simd:ident, |$frame:ident, $state:pat_param| $body:block) => {
        $crate::kernel::base::vectorised(
            $simd,
            #[inline(always)]
            move |$frame, $state| {
                $body;
                Ok(())
            },
        )
    };
}
pub(super) use kernel;

#[cold]
pub fn overflowed(overflow: Overflow) -> Flow {
    Err(Box::new(Halt::Overflow(overflow)))
}

/// The lanes of a mask, for work that goes one at a time.
#[inline(always)]
pub fn running(frame: &Frame, mask: Place) -> impl Iterator<Item = usize> {
    let bits = frame.bits(mask);
    (0..frame.words()).flat_map(move |word| ones(bits.word(word)).map(move |lane| word * WORD + lane))
}

/// The places of an operation's registers.
#[derive(Clone, Copy)]
pub struct Places {
    pub out: Place,
    pub a: Place,
    pub b: Place,
    pub c: Place,
    pub mask: Place,
}

/// The least and the most in the lanes of `mask`, or `None` if it has none.
#[inline(always)]
pub fn span<S: Simd, T: Lane>(
    simd: S,
    column: Column<T>,
    words: usize,
    mask: impl Fn(usize) -> u64,
) -> Option<(i64, i64)> {
    let (mut least, mut most) = (T::Vector::splat(simd, T::MOST), T::Vector::splat(simd, T::LEAST));
    for word in 0..words {
        let bits = mask(word);
        for part in 0..T::BYTES {
            let (values, mask) = (column.vector(simd, word, part), T::mask(simd, bits, part));
            (least, most) = (mask.select(least.min(values), least), mask.select(most.max(values), most));
        }
    }
    Some((least.reduce_min().into(), most.reduce_max().into())).filter(|(least, most)| least <= most)
}
