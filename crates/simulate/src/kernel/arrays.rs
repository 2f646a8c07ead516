//! Kernels on arrays, which are a column for each item.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use fearless_simd::prelude::*;

use super::lane::{Lane, ones, span};
use super::{Frame, Kernel, Place, Places, kernel, overflowed, running};
use crate::code::{Overflow, WORD};
use crate::tally::ordered;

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

pub(super) fn fill<S: Simd, T: Lane>(simd: S, at: Places, items: Arc<[i64]>, times: usize) -> Kernel {
    kernel!(simd, |frame, _| {
        for (row, &item) in items.iter().cycle().take(items.len() * times).enumerate() {
            set_row!(simd, frame, at, row, |word, part| T::splat(simd, item));
        }
    })
}

pub(super) fn copy<S: Simd, T: Lane>(simd: S, at: Places) -> Kernel {
    kernel!(simd, |frame, _| {
        for row in 0..at.out.rows.min(at.a.rows) as usize {
            let from = frame.rows::<T>(at.a).row(row);
            set_row!(simd, frame, at, row, |word, part| from.vector(simd, word, part));
        }
    })
}

/// The rows, of `len`, that the running lanes' positions can reach.
#[inline(always)]
fn reach<S: Simd, P: Lane>(simd: S, frame: &Frame, positions: Place, mask: Place, len: usize) -> Range<usize> {
    let mask = frame.bits(mask);
    let (least, most) =
        span(simd, frame.column::<P>(positions), frame.words(), |word| mask.word(word)).unwrap_or((0, -1));
    least.clamp(0, len as i64) as usize..most.saturating_add(1).clamp(0, len as i64) as usize
}

/// The row of a long array at which every running lane is, if there is one.
#[inline(always)]
fn shared<S: Simd>(simd: S, frame: &Frame, positions: Place, mask: Place, len: usize) -> Option<usize> {
    let mask = frame.bits(mask);
    let (least, most) = span(simd, frame.column::<i32>(positions), frame.words(), |word| mask.word(word))?;
    (least == most && (0..len as i64).contains(&least)).then_some(least as usize)
}

pub(super) fn load<S: Simd, T: Lane>(simd: S, at: Places) -> Kernel {
    if at.a.width.is_short(at.a.rows as usize) { load_short::<S, T>(simd, at) } else { load_long::<S, T>(simd, at) }
}

fn load_short<S: Simd, T: Lane>(simd: S, at: Places) -> Kernel {
    kernel!(simd, |frame, _| {
        let (rows, positions, out) = (frame.rows::<T>(at.a), frame.column::<T>(at.b), frame.out::<T>(at.out));
        let reached = reach::<S, T>(simd, &frame, at.b, at.mask, rows.len);
        for word in 0..frame.words() {
            for part in 0..T::BYTES {
                let (position, mut found) = (positions.vector(simd, word, part), T::splat(simd, 0));
                for row in reached.clone() {
                    found = position.simd_eq(T::wrap(row as i64)).select(rows.row(row).vector(simd, word, part), found);
                }
                out.set_vector::<S>(word, part, found);
            }
        }
    })
}

fn load_long<S: Simd, T: Lane>(simd: S, at: Places) -> Kernel {
    kernel!(simd, |frame, _| {
        let (rows, positions, out) = (frame.rows::<T>(at.a), frame.column::<i32>(at.b), frame.out::<T>(at.out));
        let (shared, mask) = (shared(simd, &frame, at.b, at.mask, rows.len), frame.bits(at.mask));
        for word in 0..frame.words() {
            if let Some(row) = shared {
                out.set_lanes(word, rows.row(row).lanes(word));
                continue;
            }
            for lane in ones(mask.word(word)).map(|lane| word * WORD + lane) {
                let row = positions.get(lane) as usize;
                out.set(lane, if row < rows.len { rows.row(row).get(lane) } else { T::wrap(0) });
            }
        }
    })
}

pub(super) fn store<S: Simd, T: Lane>(simd: S, at: Places, adds: bool, overflow: Option<Overflow>) -> Kernel {
    let is_short = at.out.width.is_short(at.out.rows as usize);
    kernel!(simd, |frame, _| {
        let shared = if is_short { None } else { shared(simd, &frame, at.a, at.mask, at.out.rows as usize) };
        let wrapped = match shared {
            None if !is_short => store_lanes::<T>(frame, at, adds),
            _ => store_rows::<S, T>(simd, frame, at, adds, shared),
        };
        if let Some(overflow) = overflow.filter(|_| wrapped) {
            return overflowed(overflow);
        }
    })
}

/// Goes through the `shared` row, or else all that are reached. Tells whether a sum has wrapped.
#[inline(always)]
fn store_rows<S: Simd, T: Lane>(simd: S, frame: Frame, at: Places, adds: bool, shared: Option<usize>) -> bool {
    let (rows, values, mask) = (frame.rows::<T>(at.out), frame.column::<T>(at.b), frame.bits(at.mask));
    let (reached, positions) = match shared {
        Some(row) => (row..row + 1, None),
        None => (reach::<S, T>(simd, &frame, at.a, at.mask, rows.len), Some(frame.column::<T>(at.a))),
    };
    let (zero, keeps, first) = (T::splat(simd, 0), T::splat(simd, -i64::from(adds)), T::wrap(reached.start as i64));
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
                out.set_vector::<S>(word, part, here.select((old & keeps) + value, old));
                (replaced, left) = (replaced | here.select(old, zero), left - T::wrap(1));
            }
            wrong |= (replaced + value) ^ replaced.saturating_add(value);
        }
    }
    wrong.simd_eq(zero).any_false()
}

/// Goes lane by lane. Tells whether a sum has wrapped.
#[inline(never)]
fn store_lanes<T: Lane>(frame: Frame, at: Places, adds: bool) -> bool {
    let (rows, positions, values) = (frame.rows::<T>(at.out), frame.column::<i32>(at.a), frame.column::<T>(at.b));
    running(&frame, at.mask).filter(|&lane| (positions.get(lane) as usize) < rows.len).fold(false, |wrapped, lane| {
        let out = rows.row(positions.get(lane) as usize);
        let value = values.get(lane).into().saturating_add(if adds { out.get(lane).into() } else { 0 });
        out.set(lane, T::wrap(value));
        wrapped || T::wrap(value).into() != value
    })
}

pub(super) fn pick<S: Simd, T: Lane>(simd: S, at: Places) -> Kernel {
    kernel!(simd, |frame, _| {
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

pub(super) fn order(at: Places, real: bool, clears: bool) -> Kernel {
    Box::new(move |frame, _| {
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
