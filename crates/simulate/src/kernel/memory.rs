//! Where columns live, and how kernels reach them.
//!
//! This is the engine's only unsafe code. A kernel's result often takes the place of one of its operands,
//! which slices cannot express. Every access is checked against a bound that the kernel's loop makes free.
#![allow(unsafe_code)]

use std::cell::OnceCell;
use std::marker::PhantomData;

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::lane::{Lane, by_width};
use crate::aligned::Aligned;
use crate::code::{Holds, Reg, RegInfo, WORD, Width};

/// How many columns of bytes and of bits a frame has.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub bytes: usize,
    pub bits: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// In columns of bytes or of bits, or if it is uniform in words of bytes.
    pub offset: u32,
    pub rows: u32,
    /// The register that lies there.
    pub reg: u32,
    pub width: Width,
    /// Whether it is one word that stands for all, and that every frame shares.
    pub is_uniform: bool,
}

impl Place {
    pub fn new(reg: Reg, RegInfo { width, holds, is_uniform }: RegInfo) -> Self {
        let rows = if let Holds::Rows(rows) = holds { rows as u32 } else { 1 };
        Self { offset: 0, rows, reg: reg.0 as u32, width, is_uniform }
    }

    pub fn is_all(self) -> bool {
        Reg(self.reg as usize) == Reg::ALL
    }
}

/// Memory that is cut into equal units: columns of one byte or one bit a lane, or uniform words.
#[derive(Clone, Copy)]
struct Zone {
    start: *mut u8,
    units: usize,
    unit_bytes: usize,
    /// 1, or 0 where every word is the same.
    advance: usize,
}

/// The memory for the columns of some trials. Each has one spare word, which packing may write to.
pub struct Space<'a> {
    /// For bytes and for bits: the columns, and then the uniform words.
    zones: [[Zone; 2]; 2],
    words: usize,
    pitch: usize,
    /// How many frames it was packed out of, and the last of those.
    depth: usize,
    link: Option<Link<'a>>,
    memory: PhantomData<&'a mut [u8]>,
}

/// Where the lanes of a packed frame come from.
pub struct Link<'a> {
    pub parent: Frame<'a>,
    pub mask: Place,
    pub count: usize,
    /// The parent's lane for each, once that has been needed.
    pub lanes: OnceCell<Vec<u16>>,
}

impl<'a> Space<'a> {
    /// For a block's trials. `block` is the most that any block has.
    pub fn new(memory: &'a mut Aligned, uniforms: &'a mut [u8], extent: Extent, trials: usize, block: usize) -> Self {
        let uniforms =
            Zone { start: uniforms.as_mut_ptr(), units: uniforms.len() / WORD, unit_bytes: WORD, advance: 0 };
        let space = Self::with(memory, uniforms, extent, trials.div_ceil(WORD));
        Self { pitch: if block < WORD { block } else { space.pitch }, ..space }
    }

    pub fn packed(memory: &'a mut Aligned, extent: Extent, link: Link<'a>) -> Self {
        let parent = link.parent.space;
        let space = Self::with(memory, parent.zones[0][1], extent, link.count.div_ceil(WORD));
        Self { depth: parent.depth + 1, link: Some(link), ..space }
    }

    fn with(memory: &'a mut Aligned, uniforms: Zone, extent: Extent, words: usize) -> Self {
        // Bits are read in whole vectors, so their columns are padded to that.
        let (bit_column, pitch) = ((words + 1).next_multiple_of(8) * size_of::<u64>(), (words + 1) * WORD);
        let start = memory.at_least(extent.bits * bit_column + extent.bytes * pitch).as_mut_ptr();
        let bits = Zone { start, units: extent.bits, unit_bytes: bit_column, advance: 1 };
        let start = start.wrapping_add(extent.bits * bit_column);
        let bytes = Zone { start, units: extent.bytes, unit_bytes: pitch, advance: 1 };
        Self { zones: [[bytes, uniforms], [bits, uniforms]], words, pitch, depth: 0, link: None, memory: PhantomData }
    }

    pub fn frame(&self) -> Frame<'_> {
        Frame { space: self, words: self.words }
    }
}

/// A kernel's handle on a [`Space`], which is small enough to stay in registers.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    space: &'a Space<'a>,
    words: usize,
}

impl<'a> Frame<'a> {
    #[inline(always)]
    pub fn words(&self) -> usize {
        self.words
    }

    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.space.depth
    }

    #[inline(always)]
    pub fn link(&self) -> &'a Link<'a> {
        self.space.link.as_ref().expect("only a packed frame is asked for its parent")
    }

    /// The value at a uniform place.
    #[inline(always)]
    pub fn uniform(&self, place: Place) -> i64 {
        place.width.unsplat(Bits(self.view(&self.space.zones[1][1], place.offset, 1, 0)).word(0))
    }

    #[inline(always)]
    pub fn set_uniform<S: Simd>(&self, simd: S, place: Place, value: i64) {
        let lanes = u64x8::splat(simd, place.width.splat(value));
        for unit in 0..place.width.bytes().max(1) as u32 {
            BitsOut(Bits(self.view(&self.space.zones[1][1], place.offset + unit, 1, 0))).set_vector(0, lanes);
        }
    }

    /// `units` of a zone, with `step` items to a word.
    #[inline(always)]
    fn view<T>(&self, zone: &Zone, offset: u32, units: usize, step: usize) -> View<'a, T> {
        assert!(offset as usize + units <= zone.units);
        let start = zone.start.wrapping_add(offset as usize * zone.unit_bytes).cast();
        View { start, step, words: self.words, memory: PhantomData }
    }

    /// A column or a uniform word, to read.
    #[inline(always)]
    pub fn column<T: Lane>(&self, place: Place) -> Column<'a, T> {
        let zone = &self.space.zones[0][usize::from(place.is_uniform)];
        Column(self.view(zone, place.offset, T::BYTES, zone.advance * WORD))
    }

    #[inline(always)]
    pub fn out<T: Lane>(&self, place: Place) -> Out<'a, T> {
        Out(Column(self.view(&self.space.zones[0][0], place.offset, T::BYTES, WORD)))
    }

    /// The rows of an array. In a block of less than a word, they overlap beyond its trials.
    #[inline(always)]
    pub fn rows<T: Lane>(&self, array: Place) -> Rows<'a, T> {
        let (zone, len, pitch) = (&self.space.zones[0][0], array.rows as usize, self.space.pitch);
        let end =
            array.offset as usize * zone.unit_bytes + (len.saturating_sub(1) * pitch + zone.unit_bytes) * T::BYTES;
        assert!(end <= zone.units * zone.unit_bytes);
        Rows { first: self.out(array), len, pitch }
    }

    #[inline(always)]
    pub fn bits(&self, place: Place) -> Bits<'a> {
        let zone = &self.space.zones[1][usize::from(place.is_uniform)];
        Bits(self.view(zone, place.offset, 1, zone.advance))
    }

    #[inline(always)]
    pub fn bits_out(&self, place: Place) -> BitsOut<'a> {
        BitsOut(Bits(self.view(&self.space.zones[1][0], place.offset, 1, 1)))
    }

    /// One lane of a row of any width, where speed matters little.
    pub fn get(&self, place: Place, row: usize, lane: usize) -> i64 {
        match place.width {
            Width::Bit => (self.bits(place).word(lane / WORD) >> (lane % WORD) & 1) as i64,
            width => by_width!(width, T => self.lane::<T>(place, row, lane)),
        }
    }

    fn lane<T: Lane>(&self, place: Place, row: usize, lane: usize) -> i64 {
        if place.is_uniform { self.column::<T>(place) } else { *self.rows(place).row(row) }.get(lane).into()
    }

    pub fn set(&self, place: Place, row: usize, lane: usize, value: i64) {
        by_width!(place.width, T => self.rows(place).row(row).set(lane, T::wrap(value)));
    }
}

/// Word `w` is at `start + w * step`, and is there to read for every `w` up to and including `words`.
/// No reference to a frame's memory is ever made, so views may overlap.
#[derive(Clone, Copy)]
struct View<'a, T> {
    start: *mut T,
    step: usize,
    words: usize,
    memory: PhantomData<&'a [u8]>,
}

impl<T> View<'_, T> {
    #[inline(always)]
    fn word(&self, word: usize) -> *mut T {
        assert!(word <= self.words);
        self.start.wrapping_add(word * self.step)
    }
}

#[derive(Clone, Copy)]
pub struct Column<'a, T>(View<'a, T>);

/// A column that is not uniform, and so can be written.
#[derive(Clone, Copy)]
pub struct Out<'a, T>(Column<'a, T>);

#[derive(Clone, Copy)]
pub struct Rows<'a, T> {
    first: Out<'a, T>,
    pub len: usize,
    pitch: usize,
}

impl<'a, T: Lane> Rows<'a, T> {
    #[inline(always)]
    pub fn row(&self, row: usize) -> Out<'a, T> {
        assert!(row < self.len);
        let view = self.first.0.0;
        Out(Column(View { start: view.start.wrapping_add(row * self.pitch), ..view }))
    }
}

impl<'a, T> std::ops::Deref for Out<'a, T> {
    type Target = Column<'a, T>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: Lane> Column<'_, T> {
    #[inline(always)]
    fn part(&self, word: usize, part: usize) -> *mut T {
        assert!(part < T::BYTES);
        self.0.word(word).wrapping_add(part * T::LEN)
    }

    /// One of the `T::BYTES` vectors of a word.
    #[inline(always)]
    pub fn vector<S: Simd>(&self, simd: S, word: usize, part: usize) -> T::Vector<S> {
        // SAFETY: the vector lies within the word, and any bytes are a valid array of integers.
        T::Vector::load_array(simd, unsafe { self.part(word, part).cast::<Items<S, T>>().read_unaligned() })
    }

    #[inline(always)]
    pub fn lanes(&self, word: usize) -> [T; WORD] {
        // SAFETY: as `View` says.
        unsafe { self.0.word(word).cast::<[T; WORD]>().read_unaligned() }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> T {
        // SAFETY: the lane lies within the word.
        unsafe { self.0.word(lane / WORD).add(lane % WORD).read_unaligned() }
    }
}

type Items<S, T> = <<T as Lane>::Vector<S> as SimdBase<S>>::Array;

impl<T: Lane> Out<'_, T> {
    #[inline(always)]
    pub fn set_vector<S: Simd>(&self, word: usize, part: usize, vector: T::Vector<S>) {
        // SAFETY: the vector lies within the word, which is the frame's own memory.
        unsafe { self.part(word, part).cast::<Items<S, T>>().write_unaligned(vector.to_array()) }
    }

    /// The start of `len` bytes from any lane on. They may reach into the spare word.
    #[inline(always)]
    fn straddling(&self, lane: usize, len: usize) -> *mut T {
        assert!(len <= WORD && lane <= self.0.0.words * WORD);
        self.0.0.start.wrapping_add(lane)
    }

    #[inline(always)]
    pub fn bytes<const LEN: usize>(&self, lane: usize) -> [u8; LEN] {
        // SAFETY: `straddling` has checked it.
        unsafe { self.straddling(lane, LEN).cast::<[u8; LEN]>().read_unaligned() }
    }

    #[inline(always)]
    pub fn set_bytes<const LEN: usize>(&self, lane: usize, bytes: [u8; LEN]) {
        // SAFETY: `straddling` has checked it, and it is the frame's own memory.
        unsafe { self.straddling(lane, LEN).cast::<[u8; LEN]>().write_unaligned(bytes) }
    }

    #[inline(always)]
    pub fn set_lanes(&self, word: usize, lanes: [T; WORD]) {
        // SAFETY: as `View` says, and it is the frame's own memory.
        unsafe { self.0.0.word(word).cast::<[T; WORD]>().write_unaligned(lanes) }
    }

    /// As [`Column::get`], which must allow for a uniform one.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> T {
        // SAFETY: `straddling` has checked it.
        unsafe { self.straddling(lane, 1).read_unaligned() }
    }

    #[inline(always)]
    pub fn set(&self, lane: usize, value: T) {
        // SAFETY: `straddling` has checked it, and it is the frame's own memory.
        unsafe { self.straddling(lane, 1).write_unaligned(value) }
    }
}

/// A bit for each lane. Words past the frame's hold anything.
#[derive(Clone, Copy)]
pub struct Bits<'a>(View<'a, u64>);

#[derive(Clone, Copy)]
pub struct BitsOut<'a>(Bits<'a>);

impl Bits<'_> {
    #[inline(always)]
    pub fn word(&self, word: usize) -> u64 {
        // SAFETY: as `View` says.
        unsafe { self.0.word(word).read_unaligned() }
    }

    /// Eight words, from the multiple of 8 at or below `word`.
    #[inline(always)]
    pub fn vector<S: Simd>(&self, simd: S, word: usize) -> u64x8<S> {
        // SAFETY: columns of bits are padded to a multiple of 8 words, and a uniform one has 8.
        u64x8::load_array(simd, unsafe { self.0.word(word & !7).cast::<[u64; 8]>().read_unaligned() })
    }
}

impl BitsOut<'_> {
    #[inline(always)]
    pub fn set_word(&self, word: usize, bits: u64) {
        // SAFETY: as `View` says, and it is the frame's own memory.
        unsafe { self.0.0.word(word).write_unaligned(bits) }
    }

    #[inline(always)]
    pub fn set_vector<S: Simd>(&self, word: usize, vector: u64x8<S>) {
        // SAFETY: columns of bits are padded to a multiple of 8 words.
        unsafe { self.0.0.word(word & !7).cast::<[u64; 8]>().write_unaligned(vector.to_array()) }
    }
}
