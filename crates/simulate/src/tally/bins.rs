//! How often each value came, in bounded memory.
//!
//! When there are too many distinct values, low bits are dropped until few enough are left. How many bits
//! go depends on the values alone, and not on the order in which they came.

use oddsmith_program::{from_real, tidy, to_real};
use rustc_hash::FxHashMap;

/// Tidying a real moves it by fewer steps than this.
const TIDY_STEPS: i64 = 1 << 16;

/// The bits of a real as a whole number in the same order, and back.
#[inline]
pub fn ordered(word: i64) -> i64 {
    word ^ (word >> 63 & i64::MAX)
}

/// Round reals differ only in their highest bits, which a quick hash loses. This folds them down, or back up.
#[inline]
pub fn mix_bits(word: i64) -> i64 {
    word ^ (word as u64 >> 32) as i64
}

#[derive(Clone)]
pub struct Bins {
    pub real: bool,
    /// The most that are kept.
    pub limit: usize,
    pub dropped_bits: u32,
    /// By bin, with its bits mixed.
    counts: FxHashMap<i64, u64>,
    /// The least and the most key, with all their bits. Reals are not tidied here.
    pub ends: (i64, i64),
}

impl Bins {
    pub fn new(real: bool, limit: usize) -> Self {
        Self { real, limit, dropped_bits: 0, counts: FxHashMap::default(), ends: (i64::MAX, i64::MIN) }
    }

    pub fn emptied(&self) -> Self {
        Self { dropped_bits: self.dropped_bits, ..Self::new(self.real, self.limit) }
    }

    #[inline]
    pub fn add(&mut self, word: i64, times: u64) {
        let (mut key, bits) = (if self.real { ordered(word) } else { word }, self.dropped_bits);
        self.ends = (self.ends.0.min(key), self.ends.1.max(key));
        if self.real && key.wrapping_sub(TIDY_STEPS) >> bits != key.wrapping_add(TIDY_STEPS) >> bits {
            key = ordered(from_real(tidy(to_real(word))));
        }
        *self.counts.entry(mix_bits(key >> bits)).or_default() += times;
        if self.counts.len() > self.limit {
            self.rebin(self.sorted(), bits);
        }
    }

    pub fn merge(&mut self, other: &Bins) {
        self.ends = (self.ends.0.min(other.ends.0), self.ends.1.max(other.ends.1));
        if other.dropped_bits > self.dropped_bits {
            self.rebin(self.sorted(), other.dropped_bits);
        }
        #[expect(clippy::iter_over_hash_type, reason = "counts add up alike in any order")]
        for (&bin, &times) in &other.counts {
            *self.counts.entry(mix_bits(mix_bits(bin) >> (self.dropped_bits - other.dropped_bits))).or_default() +=
                times;
        }
        if self.counts.len() > self.limit {
            self.rebin(self.sorted(), self.dropped_bits);
        }
    }

    /// Each bin and its count, in rising order.
    pub fn sorted(&self) -> Vec<(i64, u64)> {
        let mut bins: Vec<(i64, u64)> = self.counts.iter().map(|(&bin, &times)| (mix_bits(bin), times)).collect();
        bins.sort_unstable();
        bins
    }

    /// Drops at least `bits` bits in all, and as many more as it takes.
    #[cold]
    fn rebin(&mut self, sorted: Vec<(i64, u64)>, bits: u32) {
        let distinct = |by: u32| 1 + sorted.windows(2).filter(|pair| pair[0].0 >> by != pair[1].0 >> by).count();
        let by = (bits - self.dropped_bits..63).find(|&by| distinct(by) <= self.limit).unwrap_or(63);
        self.counts.clear();
        sorted.into_iter().for_each(|(bin, times)| *self.counts.entry(mix_bits(bin >> by)).or_default() += times);
        self.dropped_bits += by;
    }
}
