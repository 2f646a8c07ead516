//! What the machine does between kernels.

use fearless_simd::Simd;

use super::memory::{Frame, Place};
use super::packing;
use super::paging::Pages;

/// For one SIMD level.
pub trait Packer: Send + Sync {
    fn count(&self, frame: &Frame, mask: Place) -> usize;
    /// Fills `columns` of a new packed frame from its parent.
    fn pack(&self, short: Frame, columns: &[Place], pages: &mut Pages);
    /// Gives a packed frame's `columns` back to its parent, and whatever it has changed of `arrays`.
    fn unpack(&self, short: Frame, columns: &[Place], arrays: &[Place], pages: &mut Pages);
}

impl<S: Simd> Packer for S {
    fn count(&self, frame: &Frame, mask: Place) -> usize {
        self.vectorize(
            #[inline(always)]
            || packing::count(*self, frame, mask),
        )
    }

    fn pack(&self, short: Frame, columns: &[Place], pages: &mut Pages) {
        pages.enter::<S>(short);
        columns.iter().for_each(|&column| packing::shift::<S, true>(*self, short, column, 0));
    }

    fn unpack(&self, short: Frame, columns: &[Place], arrays: &[Place], pages: &mut Pages) {
        pages.leave(*self, short, arrays);
        columns.iter().for_each(|&column| packing::shift::<S, false>(*self, short, column, 0));
    }
}
