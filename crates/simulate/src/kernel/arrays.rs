//! Kernels on arrays, which are a column for each item.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use fearless_simd::prelude::*;

use super::base::{Kernel, Places, State, kernel, overflowed, running, span};
use super::lane::Lane;
use super::memory::{Frame, Place};
use super::packing;
use super::paging::Access;
use crate::code::Overflow;
use crate::cost;
use crate::tally::ordered;

/// So many rows of bytes take about as long to go through as it does to find which of them the lanes name.
const FEW_ROWS: usize = 10;

/// Sets the lanes of the mask in one row of the result to `$value`.
macro_rules! set_row {
    ($simd:ident, $frame:ident, $at:ident, $row:expr, |$word:ident, $part:ident| $value:expr) => {
        let (out, mask) = ($frame.rows::<T>($at.out).row($row), $frame.bits($at.mask));
        for $word in 0..$frame.words() {
            for $part in 0..T::BYTES {
                let mask = T::mask($simd, mask.word($word), $part);
                out.set_vector::<S>($word, $part, mask.select($value, out.vector($simd, $word, $part)));
            }
        }
    };
}

fn overwriting(mask: Place) -> Access {
    if mask.is_all() { Access::Replace } else { Access::Change }
}

pub(super) fn fill<S: Simd, T: Lane>(simd: S, at: Places, items: Arc<[i64]>, times: usize) -> Kernel {
    kernel!(simd, |frame, state| {
        state.pages.fetch(simd, frame, at.out, 0..items.len() * times, overwriting(at.mask));
        for (row, &item) in items.iter().cycle().take(items.len() * times).enumerate() {
            set_row!(simd, frame, at, row, |word, part| T::splat(simd, item));
        }
    })
}

pub(super) fn copy<S: Simd, T: Lane>(simd: S, at: Places) -> Kernel {
    let rows = at.out.rows.min(at.a.rows) as usize;
    kernel!(simd, |frame, state| {
        state.pages.fetch(simd, frame, at.a, 0..rows, Access::Read);
        state.pages.fetch(simd, frame, at.out, 0..rows, overwriting(at.mask));
        for row in 0..rows {
            let from = frame.rows::<T>(at.a).row(row);
            set_row!(simd, frame, at, row, |word, part| from.vector(simd, word, part));
        }
    })
}

/// The rows that the running lanes of a load or a store name.
struct Reach {
    /// The least and the most position, which may be out of bounds.
    ends: (i64, i64),
    rows: Range<usize>,
    running: usize,
    /// Whether the frame has those rows, to go through as vectors.
    is_fetched: bool,
}

impl Reach {
    /// `None` if no lane is running. If the array `is_whole`, a position past its end means nothing.
    #[inline(always)]
    fn of<S: Simd, T: Lane>(
        simd: S,
        frame: Frame,
        state: &mut State,
        [array, positions, mask]: [Place; 3],
        (access, is_whole): (Access, bool),
    ) -> Option<Self> {
        let (len, bits, words) = (array.rows as usize, frame.bits(mask), frame.words());
        // Where few rows can be meant, and the frame has them, it is quicker to go through them than to look at the lanes.
        let known = match positions.is_uniform.then(|| frame.uniform(positions)) {
            Some(at) => (0..len as i64).contains(&at).then_some((at, at)),
            None => (is_whole && len > 1 && len * T::BYTES <= FEW_ROWS).then_some((0, len as i64 - 1)),
        };
        if let Some(ends) = known {
            let rows = ends.0 as usize..(ends.1 + 1) as usize;
            state.work += (rows.len() * T::BYTES * words) as u64;
            if state.pages.has(frame, array, rows.clone(), access) {
                return Some(Self { ends, rows, running: 0, is_fetched: true });
            }
        }
        let (running, is_short) = (packing::count(simd, &frame, mask), array.width.is_short(len));
        let ends = match (positions.is_uniform, is_short) {
            _ if running == 0 => return None,
            (true, _) => (frame.uniform(positions), frame.uniform(positions)),
            (_, true) => span(simd, frame.column::<T>(positions), words, |word| bits.word(word))?,
            (_, false) => span(simd, frame.column::<i32>(positions), words, |word| bits.word(word))?,
        };
        let rows = ends.0.clamp(0, len as i64) as usize..ends.1.saturating_add(1).clamp(0, len as i64) as usize;
        let has_vectors = is_short || ends.0 == ends.1 && !rows.is_empty();
        if known.is_none() {
            state.work += cost::access(has_vectors.then_some(rows.len() * T::BYTES * words), running, frame.depth());
        }
        let is_fetched = has_vectors && state.pages.fetch_for(simd, frame, (array, rows.clone()), running, access);
        Some(Self { ends, rows, running, is_fetched })
    }
}

pub(super) fn load<S: Simd, T: Lane>(simd: S, at: Places, rest: i64) -> Kernel {
    kernel!(simd, |frame, state| {
        let (rows, out) = (frame.rows::<T>(at.a), frame.out::<T>(at.out));
        let Some(reach) = Reach::of::<S, T>(simd, frame, state, [at.a, at.b, at.mask], (Access::Read, true)) else {
            return Ok(());
        };
        if !reach.is_fetched {
            let load = if at.a.width.is_short(rows.len) { load_lanes::<S, T, T> } else { load_lanes::<S, T, i32> };
            load(simd, frame, state, at, reach, rest);
        } else if reach.ends.0 == reach.ends.1 && !reach.rows.is_empty() {
            let row = rows.row(reach.rows.start);
            for word in 0..frame.words() {
                out.set_lanes(word, row.lanes(word));
            }
        } else {
            let (positions, first) = (frame.column::<T>(at.b), T::wrap(reach.rows.start as i64));
            for word in 0..frame.words() {
                for part in 0..T::BYTES {
                    let (mut left, mut found) = (positions.vector(simd, word, part) - first, T::splat(simd, rest));
                    for row in reach.rows.clone() {
                        found = left.simd_eq(T::wrap(0)).select(rows.row(row).vector(simd, word, part), found);
                        left -= T::splat(simd, 1);
                    }
                    out.set_vector::<S>(word, part, found);
                }
            }
        }
    })
}

#[inline(never)]
fn load_lanes<S: Simd, T: Lane, P: Lane>(
    simd: S,
    frame: Frame,
    state: &mut State,
    at: Places,
    reach: Reach,
    rest: i64,
) {
    let (positions, out) = (frame.column::<P>(at.b), frame.out::<T>(at.out));
    state.pages.each_lane::<S, T>(
        (simd, frame),
        (at.a, reach.rows),
        (at.mask, reach.running),
        Access::Read,
        |lane| positions.get(lane).into() as u64,
        |lane, item| out.set(lane, item.map_or(T::wrap(rest), |(row, there)| row.get(there))),
    );
}

/// `overflows` say what it means for a sum to wrap, and for a position to be past the last row.
pub(super) fn store<S: Simd, T: Lane>(simd: S, at: Places, adds: bool, overflows: [Option<Overflow>; 2]) -> Kernel {
    let (len, [wraps, past_end]) = (at.out.rows as usize, overflows);
    kernel!(simd, |frame, state| {
        let Some(reach) =
            Reach::of::<S, T>(simd, frame, state, [at.out, at.a, at.mask], (Access::Change, past_end.is_none()))
        else {
            return Ok(());
        };
        if let Some(overflow) = past_end.filter(|_| reach.ends.1 >= len as i64) {
            return overflowed(overflow);
        }
        let is_shared = reach.ends.0 == reach.ends.1;
        let wrapped = if !reach.is_fetched {
            let store = if at.out.width.is_short(len) { store_lanes::<S, T, T> } else { store_lanes::<S, T, i32> };
            store(simd, frame, state, at, reach, adds)
        } else if wraps.is_some() {
            store_rows::<S, T, true, true>(simd, frame, at, reach.rows, is_shared)
        } else if adds {
            store_rows::<S, T, true, false>(simd, frame, at, reach.rows, is_shared)
        } else {
            store_rows::<S, T, false, false>(simd, frame, at, reach.rows, is_shared)
        };
        if let Some(overflow) = wraps.filter(|_| wrapped) {
            return overflowed(overflow);
        }
    })
}

/// Goes through all the rows that are `reached`. If it `CHECKS`, it tells whether a sum has wrapped.
#[inline(always)]
fn store_rows<S: Simd, T: Lane, const ADDS: bool, const CHECKS: bool>(
    simd: S,
    frame: Frame,
    at: Places,
    reached: Range<usize>,
    is_shared: bool,
) -> bool {
    let (rows, values, mask) = (frame.rows::<T>(at.out), frame.column::<T>(at.b), frame.bits(at.mask));
    let positions = if is_shared { None } else { Some(frame.column::<T>(at.a)) };
    let (zero, first) = (T::splat(simd, 0), T::wrap(reached.start as i64));
    let mut wrong = zero;
    for word in 0..frame.words() {
        for part in 0..T::BYTES {
            let (value, mut replaced) = (values.vector(simd, word, part), zero);
            let left = if let Some(positions) = positions { positions.vector(simd, word, part) - first } else { zero };
            // A lane that is not running counts down from -1, and so meets no row.
            let mut left = T::mask(simd, mask.word(word), part).select(left, T::splat(simd, -1));
            for row in reached.clone() {
                let (out, here) = (rows.row(row), left.simd_eq(zero));
                let old = out.vector(simd, word, part);
                out.set_vector::<S>(
                    word,
                    part,
                    if ADDS { old + here.select(value, zero) } else { here.select(value, old) },
                );
                (replaced, left) = (here.select(old, replaced), left - T::wrap(1));
            }
            wrong |= (replaced + value) ^ replaced.saturating_add(value);
        }
    }
    CHECKS && wrong.simd_eq(zero).any_false()
}

/// Goes lane by lane. Tells whether a sum has wrapped.
#[inline(never)]
fn store_lanes<S: Simd, T: Lane, P: Lane>(
    simd: S,
    frame: Frame,
    state: &mut State,
    at: Places,
    reach: Reach,
    adds: bool,
) -> bool {
    let (positions, values, mut wrapped) = (frame.column::<P>(at.a), frame.column::<T>(at.b), false);
    state.pages.each_lane::<S, T>(
        (simd, frame),
        (at.out, reach.rows),
        (at.mask, reach.running),
        Access::Change,
        |lane| positions.get(lane).into() as u64,
        |lane, item| {
            let Some((row, there)) = item else { return };
            let value = values.get(lane).into().saturating_add(if adds { row.get(there).into() } else { 0 });
            row.set(there, T::wrap(value));
            wrapped |= T::wrap(value).into() != value;
        },
    );
    wrapped
}

pub(super) fn pick<S: Simd, T: Lane>(simd: S, at: Places) -> Kernel {
    kernel!(simd, |frame, state| {
        state.pages.fetch(simd, frame, at.a, 0..at.a.rows as usize, Access::Read);
        let (rows, tickets, out) = (frame.rows::<T>(at.a), frame.column::<T>(at.b), frame.out::<T>(at.out));
        let zero = T::splat(simd, 0);
        for word in 0..frame.words() {
            for part in 0..T::BYTES {
                let (mut left, mut passed) = (tickets.vector(simd, word, part), zero);
                for row in 0..rows.len.saturating_sub(1) {
                    left = left.saturating_sub(rows.row(row).vector(simd, word, part));
                    passed = left.simd_lt(zero).select(passed, passed + T::wrap(1));
                }
                out.set_vector::<S>(word, part, passed);
            }
        }
    })
}

pub(super) fn order<S: Simd>(simd: S, at: Places, real: bool, clears: bool) -> Kernel {
    Box::new(move |frame, state| {
        state.pages.fetch(simd, *frame, at.a, 0..at.a.rows as usize, Access::Read);
        state.pages.fetch(simd, *frame, at.out, 0..at.out.rows as usize, Access::Change);
        let mut items = Vec::new();
        for lane in running(frame, at.mask) {
            let len = (frame.get(at.b, 0, lane) as usize).min(at.a.rows as usize);
            let key = |row| if real { ordered(frame.get(at.a, row, lane)) } else { frame.get(at.a, row, lane) };
            items.clear();
            items.extend((0..len).map(|row| (Reverse(key(row)), row)));
            items.sort_unstable();
            for row in 0..if clears { at.out.rows as usize } else { len } {
                frame.set(at.out, row, lane, items.get(row).map_or(0, |&(_, position)| position as i64));
            }
        }
        Ok(())
    })
}
