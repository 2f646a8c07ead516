//! Random words, many at a time.

use bytemuck::Pod;
use fearless_simd::prelude::*;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro128PlusPlus};

use crate::aligned::Aligned;

/// Generators that run side by side: two of the widest vectors, so that one hides the other's latency.
const LANES: usize = 32;

pub struct Random {
    /// The four state words of each xoshiro128++ lane.
    state: [[u32; LANES]; 4],
    buffer: Aligned,
    pub spare: Spare,
}

/// A generator for the rare lane that its first few bits leave undecided.
pub struct Spare(Xoshiro128PlusPlus);

impl Spare {
    #[inline(always)]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    #[inline(always)]
    pub fn chance(&mut self, chance: f64) -> bool {
        unit(self.bits()) < chance
    }
}

/// A real strictly between 0 and 1.
#[inline(always)]
pub fn unit(bits: u64) -> f64 {
    f64::from_bits(bits >> 12 | 1f64.to_bits()) - (1.0 - f64::EPSILON / 2.0)
}

/// Where the random sequence of this name starts.
pub fn seed_of(name: [u64; 3]) -> u64 {
    name.iter().fold(0, |mixed, part| SplitMix64::seed_from_u64(mixed ^ part).next_u64())
}

fn seeder(name: [u64; 3]) -> SplitMix64 {
    SplitMix64::seed_from_u64(seed_of(name))
}

impl Random {
    pub fn new() -> Self {
        Self { state: [[0; LANES]; 4], buffer: Aligned::default(), spare: Spare(Xoshiro128PlusPlus::seed_from_u64(0)) }
    }

    /// Starts the sequence that belongs to `name`.
    pub fn seed(&mut self, name: [u64; 3]) {
        let mut seeder = seeder(name);
        for lane in 0..LANES {
            for pair in [0, 2] {
                let bits = seeder.next_u64();
                (self.state[pair][lane], self.state[pair + 1][lane]) = (bits as u32, (bits >> 32) as u32);
            }
        }
        self.spare = Spare(Xoshiro128PlusPlus::from_rng(&mut seeder));
    }

    /// `count` random items. One stale vector follows them, so that they can be read in whole vectors.
    #[inline(always)]
    pub fn take<S: Simd, T: Pod>(&mut self, simd: S, count: usize) -> (&[T], &mut Spare) {
        let rows = (count * size_of::<T>()).div_ceil(size_of::<[u32; LANES]>());
        let count = count + 64usize.div_ceil(size_of::<T>());
        let bytes = self.buffer.at_least(rows * size_of::<[u32; LANES]>() + size_of::<T>().max(64));
        fill(simd, &mut self.state, bytemuck::cast_slice_mut(&mut bytes[..rows * size_of::<[u32; LANES]>()]));
        (bytemuck::cast_slice(&bytes[..count * size_of::<T>()]), &mut self.spare)
    }
}

/// Takes as many lanes at once as fit in registers.
#[inline(never)]
fn fill<S: Simd>(simd: S, state: &mut [[u32; LANES]; 4], rows: &mut [[u32; LANES]]) {
    simd.vectorize(
        #[inline(always)]
        || {
            let len = S::u32s::LEN;
            for start in (0..LANES).step_by(2 * len) {
                let (left, right) = (start..start + len, start + len..start + 2 * len);
                let (mut first, mut second) = ([S::u32s::splat(simd, 0); 4], [S::u32s::splat(simd, 0); 4]);
                for word in 0..4 {
                    first[word] = S::u32s::from_slice(simd, &state[word][left.clone()]);
                    second[word] = S::u32s::from_slice(simd, &state[word][right.clone()]);
                }
                for row in rows.iter_mut() {
                    step::<S>(&mut first).store_slice(&mut row[left.clone()]);
                    step::<S>(&mut second).store_slice(&mut row[right.clone()]);
                }
                for word in 0..4 {
                    first[word].store_slice(&mut state[word][left.clone()]);
                    second[word].store_slice(&mut state[word][right.clone()]);
                }
            }
        },
    );
}

/// xoshiro128++, by Blackman and Vigna.
#[inline(always)]
fn step<S: Simd>(state: &mut [S::u32s; 4]) -> S::u32s {
    let [a, b, c, d] = *state;
    let (sum, mixed) = (a + d, d ^ b);
    *state = [a ^ mixed, b ^ c ^ a, c ^ a ^ (b << 9), (mixed << 11) | (mixed >> 21)];
    ((sum << 7) | (sum >> 25)) + a
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::SimdLevel;

    #[test]
    fn each_lane_is_xoshiro128_plus_plus_at_every_level() {
        for level in SimdLevel::ALL {
            let mut seeder = seeder([1, 2, 3]);
            let mut twins = [(); LANES].map(|()| Xoshiro128PlusPlus::from_rng(&mut seeder));
            let mut random = Random::new();
            random.seed([1, 2, 3]);
            for rows in [1, 7, 100] {
                let words: Vec<u32> = dispatch!(level.available(), simd => random.take(simd, rows * LANES).0.to_vec());
                let expected: Vec<u32> = (0..rows * LANES).map(|at| twins[at % LANES].next_u32()).collect();
                assert_eq!(words[..rows * LANES], expected);
            }
        }
    }

    #[test]
    fn a_unit_is_never_0_or_1() {
        assert_eq!((unit(0), unit(u64::MAX)), (f64::EPSILON / 2.0, 1.0 - f64::EPSILON / 2.0));
    }
}
