//! Kernels that count what trials record.

use fearless_simd::prelude::*;
use oddsmith_program::MetricId;

use super::base::{Kernel, Places, span};
use super::lane::{Lane, by_width, ones, word_bits};
use super::memory::{Frame, Place};
use crate::code::{WORD, Width};
use crate::tally::Counts;

/// The keys of a series that are each counted with vectors, before the rest goes lane by lane.
const COMMON_KEYS: usize = 32;

pub(super) fn record<S: Simd>(simd: S, at: Places, metric: MetricId, keys: Vec<Place>) -> Kernel {
    let count = match at.a.width {
        Width::Bit => count_truths::<S>,
        width => by_width!(width, T => count_numbers::<S, T>),
    };
    Box::new(move |frame, state| {
        let mask = frame.bits(at.mask);
        let mut left: Vec<u64> = (0..frame.words()).map(|word| mask.word(word)).collect();
        if keys.is_empty() {
            if left.iter().any(|&bits| bits != 0) {
                count(simd, frame, at.a, &left, state.tally.counts(metric, &[]));
            }
            return Ok(());
        }
        let read_keys = |lane: usize| keys.iter().map(move |&key| frame.get(key, 0, lane));
        let mut found = Vec::new();
        for _ in 0..COMMON_KEYS {
            let Some(first) = lanes(&left).next() else { return Ok(()) };
            found.clear();
            found.extend(read_keys(first));
            let mut alike = left.clone();
            for (&key, &value) in keys.iter().zip(&found) {
                by_width!(key.width, T => keep_equal::<S, T>(simd, frame, key, value, &mut alike));
            }
            count(simd, frame, at.a, &alike, state.tally.counts(metric, &found));
            left.iter_mut().zip(alike).for_each(|(left, counted)| *left &= !counted);
        }
        for lane in lanes(&left) {
            found.clear();
            found.extend(read_keys(lane));
            state.tally.counts(metric, &found).add(frame.get(at.a, 0, lane));
        }
        Ok(())
    })
}

#[inline(always)]
fn lanes(mask: &[u64]) -> impl Iterator<Item = usize> {
    mask.iter().enumerate().flat_map(|(word, &bits)| ones(bits).map(move |lane| word * WORD + lane))
}

fn keep_equal<S: Simd, T: Lane>(simd: S, frame: &Frame, place: Place, value: i64, mask: &mut [u64]) {
    simd.vectorize(
        #[inline(always)]
        || {
            let column = frame.column::<T>(place);
            for (word, bits) in mask.iter_mut().enumerate() {
                *bits &= word_bits!(T, part => column.vector(simd, word, part).simd_eq(T::wrap(value)));
            }
        },
    );
}

fn count_truths<S: Simd>(simd: S, frame: &Frame, place: Place, mask: &[u64], counts: &mut Counts) {
    let (all, hits) = simd.vectorize(
        #[inline(always)]
        || {
            let (truths, mut all, mut hits) = (frame.bits(place), 0, 0);
            for (word, &bits) in mask.iter().enumerate() {
                (all, hits) = (all + bits.count_ones(), hits + (bits & truths.word(word)).count_ones());
            }
            (all, hits)
        },
    );
    // As `count_numbers` would, since a truth can be either kind of column.
    let (least, most) = (i64::from(hits == all), i64::from(hits > 0));
    match counts.window(least, most) {
        Some([only]) => *only += u64::from(all),
        Some(both) => (both[0], both[1]) = (both[0] + u64::from(all - hits), both[1] + u64::from(hits)),
        None => counts.add_all(&lanes(mask).map(|lane| frame.get(place, 0, lane)).collect::<Vec<_>>()),
    }
}

fn count_numbers<S: Simd, T: Lane>(simd: S, frame: &Frame, place: Place, mask: &[u64], counts: &mut Counts) {
    simd.vectorize(
        #[inline(always)]
        || {
            let (column, words) = (frame.column::<T>(place), frame.words());
            let mask = &mask[..words];
            let Some((least, most)) = span(simd, column, words, |word| mask[word]) else { return };
            let Some(window) = counts.window(least, most) else {
                let mut values = Vec::with_capacity(words * WORD);
                lanes(mask).for_each(|lane| values.push(column.get(lane).into()));
                return counts.add_all(&values);
            };
            let running = mask.iter().map(|bits| bits.count_ones() as usize).sum::<usize>();
            if window.len() * T::BYTES * words * WORD <= running * S::u8s::LEN {
                for (value, count) in (least..=most).zip(window) {
                    let mut hits = 0;
                    for (word, bits) in mask.iter().enumerate() {
                        let equal = word_bits!(T, part => column.vector(simd, word, part).simd_eq(T::wrap(value)));
                        hits += u64::from((equal & bits).count_ones());
                    }
                    *count += hits;
                }
                return;
            }
            for (word, &bits) in mask.iter().enumerate() {
                let values = column.lanes(word);
                match bits {
                    u64::MAX => values.iter().for_each(|&value| window[(value.into() - least) as usize] += 1),
                    _ => ones(bits).for_each(|lane| window[(values[lane].into() - least) as usize] += 1),
                }
            }
        },
    );
}
