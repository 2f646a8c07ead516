//! The sizes of lanes.

use oddsmith_program::Range;

/// The size of a lane. Truths and masks are bits, and reals are `I64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Width {
    Bit,
    I8,
    I16,
    I32,
    I64,
}

impl Width {
    pub const WHOLE: [Width; 4] = [Width::I8, Width::I16, Width::I32, Width::I64];

    /// The narrowest whole width that holds `range`.
    pub fn of(range: Range) -> Width {
        Self::WHOLE.into_iter().find(|width| width.range().covers(range)).unwrap_or(Width::I64)
    }

    pub fn range(self) -> Range {
        match self {
            Width::Bit => Range::TRUTH,
            Width::I8 => Range::new(i8::MIN.into(), i8::MAX.into()),
            Width::I16 => Range::new(i16::MIN.into(), i16::MAX.into()),
            Width::I32 => Range::new(i32::MIN.into(), i32::MAX.into()),
            Width::I64 => Range::ANY,
        }
    }

    pub fn bytes(self) -> usize {
        (1 << self as usize) / 2
    }

    /// Whether going through every row of such an array is quicker than going lane by lane.
    pub fn is_short(self, rows: usize) -> bool {
        rows * self.bytes() < 127
    }

    /// Eight bytes of lanes that all hold `value`, wrapped to fit.
    #[inline(always)]
    pub fn splat(self, value: i64) -> u64 {
        const ONES: [u64; 5] = [u64::MAX, 0x0101_0101_0101_0101, 0x0001_0001_0001_0001, 0x0000_0001_0000_0001, 1];
        (value as u64 & u64::MAX >> self.spare_bits()).wrapping_mul(ONES[self as usize])
    }

    /// The value that [`Width::splat`] was given.
    #[inline(always)]
    pub fn unsplat(self, lanes: u64) -> i64 {
        (lanes as i64 >> self.spare_bits()) & if self == Width::Bit { 1 } else { -1 }
    }

    #[inline(always)]
    fn spare_bits(self) -> usize {
        64 - (8 * self.bytes()).max(1)
    }

    pub fn wider(self) -> Width {
        Self::WHOLE[(self as usize).min(3)]
    }
}
