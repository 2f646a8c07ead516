//! Demand paging of arrays into packed frames.
//!
//! A branch mostly touches a few rows of an array that may have hundreds, so packing moves none. The open frames work
//! as an inclusive write-back cache: a row is brought down through each of them when it is first needed, and goes back
//! up when its frame ends, if it has changed. A kernel with few lanes can instead reach each item where it lies.
//! Rows are brought once going without them has cost as much as that would (the ski-rental rule: Karlin, Manasse,
//! Rudolph and Sleator, "Competitive snoopy caching", 1988). None of this changes a value or a roll.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::lane::Lane;
use super::memory::{Frame, Out, Place};
use super::packing;
use crate::code::WORD;

/// Costs here are in steps of a vector through one row. This is one to reach the item of one lane.
const LANE: usize = 5;
/// To move one lane between frames.
const MOVE: usize = 2;
/// To list the running lanes of a word, and to set about going lane by lane at all.
const LISTING: [usize; 2] = [6, 60];

/// What a kernel does with the rows that it asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Change,
    /// It writes every lane, and no trial wants what was there.
    Replace,
}

#[derive(Default)]
pub struct Pages {
    /// By register.
    arrays: Vec<Array>,
    /// For each open packed frame.
    levels: Vec<Level>,
    /// How many frames there have been.
    frames: u64,
    /// The running lanes of a kernel, and the same in the frame that it has gone up to.
    lanes: [Vec<u16>; 2],
}

#[derive(Default)]
struct Array {
    /// For each row, the depth of the deepest frame that has it.
    held: Vec<u8>,
    /// For each row, the depth of the shallowest frame that has its latest value.
    fresh: Vec<u8>,
    /// A frame, and what going lane by lane has lost there since rows were last brought.
    rent: (u64, usize),
}

struct Level {
    number: u64,
    /// To bring a row of bytes here from the whole block's frame.
    cost: usize,
    brought: Vec<(Place, usize)>,
}

impl Pages {
    /// Forgets the frames of a block that was cut short.
    pub fn reset(&mut self) {
        if !self.levels.is_empty() {
            *self = Self::default();
        }
    }

    pub fn enter<S: Simd>(&mut self, short: Frame) {
        let link = short.link();
        let moved = link.count.min(packing::lanes_for_a_move::<S>() * link.parent.words());
        self.frames += 1;
        let cost = self.cost_at(link.parent.depth()) + MOVE * moved + LISTING[1];
        self.levels.push(Level { number: self.frames, cost, brought: Vec::new() });
    }

    /// Ends a packed frame. Only the arrays that are `wanted` are read again.
    pub fn leave<S: Simd>(&mut self, simd: S, short: Frame, wanted: &[Place]) {
        let depth = short.depth() as u8;
        for (place, row) in self.levels.pop().expect("a frame that ends was entered").brought {
            let array = &mut self.arrays[place.reg as usize];
            array.held[row] = depth - 1;
            if array.fresh[row] == depth {
                array.fresh[row] = depth - 1;
                if wanted.binary_search_by_key(&place.reg, |wanted| wanted.reg).is_ok() {
                    packing::shift::<S, false>(simd, short, place, row);
                }
            }
        }
    }

    fn cost_at(&self, depth: usize) -> usize {
        depth.checked_sub(1).map_or(0, |level| self.levels[level].cost)
    }

    #[inline(always)]
    fn array(&mut self, place: Place) -> &mut Array {
        let (reg, rows) = (place.reg as usize, place.rows as usize);
        if self.arrays.get(reg).is_none_or(|array| array.held.len() < rows) {
            self.arrays.resize_with(self.arrays.len().max(reg + 1), Array::default);
            (self.arrays[reg].held, self.arrays[reg].fresh) = (vec![0; rows], vec![0; rows]);
        }
        &mut self.arrays[reg]
    }

    /// Whether `frame` has these `rows` already. If so, they count as fetched.
    #[inline(always)]
    pub fn has(&mut self, frame: Frame, place: Place, rows: Range<usize>, access: Access) -> bool {
        let depth = frame.depth() as u8;
        if depth == 0 {
            return true;
        }
        let array = self.array(place);
        let has_all = array.held[rows.clone()].iter().all(|&held| held == depth);
        if has_all && access != Access::Read {
            array.fresh[rows].fill(depth);
        }
        has_all
    }

    /// Sees to it that `frame` has these `rows` of the array at `place`.
    #[inline(never)]
    pub fn fetch<S: Simd>(&mut self, simd: S, frame: Frame, place: Place, rows: Range<usize>, access: Access) {
        if !self.has(frame, place, rows.clone(), access) {
            self.bring(simd, frame, place, rows.clone(), access);
            self.has(frame, place, rows, access);
        }
    }

    fn bring<S: Simd>(&mut self, simd: S, frame: Frame, place: Place, rows: Range<usize>, access: Access) {
        let (depth, array) = (frame.depth(), place.reg as usize);
        if self.arrays[array].held[rows.clone()].iter().any(|&held| usize::from(held) < depth - 1) {
            self.bring(simd, frame.link().parent, place, rows.clone(), access);
        }
        for (row, held) in rows.clone().zip(&mut self.arrays[array].held[rows]) {
            if usize::from(*held) < depth {
                *held = depth as u8;
                self.levels[depth - 1].brought.push((place, row));
                if access != Access::Replace {
                    packing::shift::<S, true>(simd, frame, place, row);
                }
            }
        }
    }

    /// Fetches `rows` and gives `true`, unless taking so many `running` lanes one by one is quicker.
    #[inline(never)]
    pub fn fetch_for<S: Simd>(
        &mut self,
        simd: S,
        frame: Frame,
        (place, rows): (Place, Range<usize>),
        running: usize,
        access: Access,
    ) -> bool {
        let (depth, bytes) = (frame.depth(), place.width.bytes());
        let by_row = rows.len() * bytes * (WORD / S::u8s::LEN) * frame.words();
        let by_lane = LANE * running + LISTING[0] * frame.words() + LISTING[1];
        if by_row >= by_lane || depth == 0 {
            return by_row < by_lane;
        }
        self.array(place);
        let (array, level) = (&self.arrays[place.reg as usize], &self.levels[depth - 1]);
        let moves: usize = array.held[rows.clone()].iter().map(|&held| level.cost - self.cost_at(held.into())).sum();
        let lost = if array.rent.0 == level.number { array.rent.1 } else { 0 } + by_lane - by_row;
        let buys = moves * bytes * if access == Access::Read { 1 } else { 2 } <= lost + depth * (running + LISTING[1]);
        if moves > 0 {
            self.arrays[place.reg as usize].rent = (level.number, if buys { 0 } else { lost });
        }
        if buys {
            self.fetch(simd, frame, place, rows, access);
        }
        buys
    }

    /// Calls `each` on the `running` lanes of `mask` with the row that each names, and its lane in that row, or with
    /// `None` if the array has no such row. The others lie within `rows`.
    #[inline(always)]
    pub fn each_lane<S: Simd, T: Lane>(
        &mut self,
        (simd, frame): (S, Frame),
        (place, rows): (Place, Range<usize>),
        (mask, running): (Place, usize),
        access: Access,
        row_of: impl Fn(usize) -> u64,
        mut each: impl FnMut(usize, Option<(Out<T>, usize)>),
    ) {
        packing::list(simd, frame, mask, running, &mut self.lanes[0]);
        let (len, mut level) = (u64::from(place.rows), frame);
        if frame.depth() == 0 {
            let items = frame.rows::<T>(place);
            for lane in self.lanes[0].iter().map(|&lane| usize::from(lane)) {
                each(lane, Some(row_of(lane)).filter(|&row| row < len).map(|row| (items.row(row as usize), lane)));
            }
            return;
        }
        self.array(place);
        let (Array { held, fresh, .. }, [lanes, there]) = (&mut self.arrays[place.reg as usize], &mut self.lanes);
        let (top, bottom) =
            held[rows].iter().fold((frame.depth() as u8, 0), |(a, b), &held| (held.min(a), held.max(b)));
        there.clone_from(lanes);
        loop {
            let (depth, items) = (level.depth() as u8, level.rows::<T>(place));
            let mut visit = |lane: u16, there: u16, row: u64| {
                each(lane.into(), (row < len).then(|| (items.row(row as usize), there.into())));
                if access != Access::Read && row < len {
                    fresh[row as usize] = depth;
                }
            };
            if depth == top {
                return lanes.iter().zip(&*there).for_each(|(&lane, &there)| visit(lane, there, row_of(lane.into())));
            }
            if depth <= bottom {
                let mut left = 0;
                for at in 0..lanes.len() {
                    let row = row_of(lanes[at].into());
                    if row < len && held[row as usize] == depth {
                        visit(lanes[at], there[at], row);
                    } else {
                        (lanes[left], there[left], left) = (lanes[at], there[at], left + 1);
                    }
                }
                lanes.truncate(left);
                there.truncate(left);
            }
            let sources = packing::sources(simd, level);
            there.iter_mut().for_each(|lane| *lane = sources[usize::from(*lane)]);
            level = level.link().parent;
        }
    }
}
