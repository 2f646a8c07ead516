//! Memory for vectors.

/// The bytes in a cache line, and in the widest vector.
const LINE: usize = 64;

/// Bytes that start on a cache line.
#[derive(Default)]
pub struct Aligned(Vec<u8>);

impl Aligned {
    /// What was held is lost if it has to grow.
    #[inline(always)]
    pub fn at_least(&mut self, len: usize) -> &mut [u8] {
        if self.0.len() < len + LINE {
            self.0 = vec![0; len + LINE];
        }
        let start = self.start();
        &mut self.0[start..start + len]
    }

    fn start(&self) -> usize {
        self.0.as_ptr().addr().wrapping_neg() % LINE
    }
}
