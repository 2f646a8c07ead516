//! Gives each register a place in a frame. Places are used again as soon as they are free, so that a
//! block's columns stay in the cache.

use crate::code::{Action, Code, Holds, Reg, WORD, Width};
use crate::kernel::{Aligned, Extent, Place};

pub struct Layout {
    pub places: Vec<Place>,
    pub extent: Extent,
    pub constants: Aligned,
    /// The first and the last operation that need each register.
    lives: Vec<(usize, usize)>,
}

impl Layout {
    /// `lanes` is the size of a block.
    pub fn new(code: &Code, lanes: usize) -> Self {
        let places = code.regs.iter().map(|info| Place::new(info.width, info.holds)).collect();
        let mut layout = Self { places, extent: Extent::default(), constants: Aligned::default(), lives: lives(code) };
        layout.place_constants(code);
        layout.place_columns(code, lanes);
        layout
    }

    fn place_constants(&mut self, code: &Code) {
        let size = |width: Width| WORD * width.bytes().max(1);
        let constants = || {
            code.regs.iter().enumerate().filter_map(|(reg, info)| match info.holds {
                Holds::Constant(value) => Some((reg, info.width, value)),
                _ => None,
            })
        };
        let bytes = self.constants.at_least(constants().map(|(_, width, _)| size(width)).sum());
        let mut offset = 0;
        for (reg, width, value) in constants() {
            let lanes = &mut bytes[offset..offset + size(width)];
            match width {
                Width::Bit => lanes.fill(if value == 0 { 0 } else { u8::MAX }),
                Width::I8 => lanes.fill(value as u8),
                Width::I16 => bytemuck::cast_slice_mut(lanes).fill(value as i16),
                Width::I32 => bytemuck::cast_slice_mut(lanes).fill(value as i32),
                Width::I64 => bytemuck::cast_slice_mut(lanes).fill(value),
            }
            self.places[reg].offset = (offset / WORD) as u32;
            offset += size(width);
        }
    }

    fn place_columns(&mut self, code: &Code, lanes: usize) {
        // A kernel reads a word before it writes it, so a result may take the place of an operand.
        // That is not so for the rows of an array.
        let mut events = Vec::with_capacity(2 * code.regs.len());
        for (reg, (info, &(first, last))) in code.regs.iter().zip(&self.lives).enumerate() {
            if first <= last && !matches!(info.holds, Holds::Constant(_)) {
                let ends_early = first < last && !matches!(info.holds, Holds::Rows(_));
                events.extend([(3 * first + 1, reg, true), (3 * last + if ends_early { 0 } else { 2 }, reg, false)]);
            }
        }
        events.sort_unstable();
        // The size in columns of bytes, where 0 is a column of bits, and the offset.
        let mut free: Vec<(usize, u32)> = Vec::with_capacity(16);
        for (_, reg, starts) in events {
            let place = &mut self.places[reg];
            let size = match code.regs[reg].holds {
                Holds::Rows(rows) if lanes < WORD => (rows * lanes).div_ceil(2 * WORD) + 1,
                Holds::Rows(rows) => rows.max(1),
                _ => 1,
            } * place.width.bytes();
            if !starts {
                free.push((size, place.offset));
            } else if let Some(at) = free.iter().rposition(|&(free, _)| free == size) {
                place.offset = free.remove(at).1;
            } else {
                let used = if size == 0 { &mut self.extent.bits } else { &mut self.extent.bytes };
                place.offset = *used as u32;
                *used += size.max(1);
            }
        }
    }

    /// The places that go into the region between two operations, and those that come out of it.
    /// The region's own mask is the last of both, since it guides the others.
    pub fn crossing(&self, code: &Code, open: usize, close: usize) -> [Vec<Place>; 2] {
        let ops = &code.ops[open..=close];
        let (mut inputs, mut outputs) = (Vec::with_capacity(ops.len()), Vec::with_capacity(ops.len()));
        let is_column = |reg: &Reg| !self.places[reg.0].constant;
        for op in ops {
            op.regs(|reg| inputs.extend(Some(reg).filter(|reg| is_column(reg) && self.lives[reg.0].0 <= open)));
            outputs.extend(op.out.filter(|reg| is_column(reg) && self.lives[reg.0].1 > close));
        }
        [inputs, outputs].map(|mut regs| {
            regs.sort_unstable_by_key(|&reg| (reg == ops[0].mask, reg.0));
            regs.dedup();
            regs.iter().map(|reg| self.places[reg.0]).collect()
        })
    }
}

fn lives(code: &Code) -> Vec<(usize, usize)> {
    let mut lives = vec![(usize::MAX, 0); code.regs.len()];
    lives[Reg::TRIALS.0] = (0, code.ops.len());
    let (mut open, mut loops) = (Vec::new(), Vec::new());
    for (at, op) in code.ops.iter().enumerate() {
        op.regs(|reg| lives[reg.0] = (lives[reg.0].0.min(at), lives[reg.0].1.max(at)));
        match &op.action {
            Action::Open(region) => open.push(region.repeats.as_ref().map(|_| at)),
            Action::Close => loops.extend(open.pop().flatten().map(|start| (start, at))),
            _ => {}
        }
    }
    // What crosses an end of a loop is needed in all its rounds.
    for (start, end) in loops {
        for op in &code.ops[start..end] {
            op.regs(|reg| {
                let (first, last) = lives[reg.0];
                if first <= start || last >= end {
                    lives[reg.0] = (first.min(start), last.max(end));
                }
            });
        }
    }
    lives
}
