//! A hash that is the same on every machine, for where a collision would change a Program or a plan. FxHash follows the
//! size of a pointer, so in a browser it has only 32 bits.

use std::hash::{Hash, Hasher};

pub fn stable_hash(of: impl Hash) -> u64 {
    let mut hasher = Stable(SEED);
    of.hash(&mut hasher);
    hasher.0
}

/// The first digits of pi.
pub const SEED: u64 = 0x243f_6a88_85a3_08d3;

/// A folded multiplication by 2^64 over the golden ratio.
#[inline]
pub fn mix(hash: u64, word: u64) -> u64 {
    let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

struct Stable(u64);

impl Hasher for Stable {
    fn write(&mut self, bytes: &[u8]) {
        for word in bytes.chunks(8) {
            self.write_u64(word.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        }
    }

    fn write_u64(&mut self, word: u64) {
        self.0 = mix(self.0, word);
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_hashed_in_64_bits() {
        assert_eq!(stable_hash((7usize, Some(3usize))), stable_hash((7u64, 1u64, 3u64)));
    }
}
