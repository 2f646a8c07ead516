//! Gives each register a place in a frame. Places are used again as soon as they are free, so that a
//! block's columns stay in the cache.

use crate::code::{Action, Code, Holds, Reg, WORD};
use crate::kernel::{Extent, Place};

pub struct Layout {
    pub places: Vec<Place>,
    pub extent: Extent,
    /// What the uniform words hold as a block starts.
    pub uniforms: Vec<u64>,
    /// The first and the last operation that need each register.
    lives: Vec<(usize, usize)>,
}

impl Layout {
    /// `lanes` is the size of a block.
    pub fn new(code: &Code, lanes: usize) -> Self {
        let places = code.regs.iter().enumerate().map(|(reg, &info)| Place::new(Reg(reg), info)).collect();
        let mut layout = Self { places, extent: Extent::default(), uniforms: Vec::new(), lives: lives(code) };
        layout.place_uniforms(code);
        layout.place_columns(code, lanes);
        layout
    }

    fn place_uniforms(&mut self, code: &Code) {
        const UNIT: usize = WORD / size_of::<u64>();
        for (info, place) in code.regs.iter().zip(&mut self.places).filter(|(info, _)| info.is_uniform) {
            let value = if let Holds::Constant(value) = info.holds { value } else { 0 };
            place.offset = (self.uniforms.len() / UNIT) as u32;
            self.uniforms.extend(std::iter::repeat_n(info.width.splat(value), UNIT * info.width.bytes().max(1)));
        }
    }

    fn place_columns(&mut self, code: &Code, lanes: usize) {
        // A kernel reads a word before it writes it, so a result may take the place of an operand.
        // That is not so for the rows of an array.
        let mut events = Vec::with_capacity(2 * code.regs.len());
        for (reg, (info, &(first, last))) in code.regs.iter().zip(&self.lives).enumerate() {
            if first <= last && !info.is_uniform {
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

    /// What crosses the ends of the region between two operations.
    pub fn crossing(&self, code: &Code, open: usize, close: usize) -> Crossing {
        let ops = &code.ops[open..=close];
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        let is_array = |reg: &Reg| matches!(code.regs[reg.0].holds, Holds::Rows(_));
        let is_input = |reg: &Reg| self.lives[reg.0].0 <= open && !code.regs[reg.0].is_uniform && !is_array(reg);
        for op in ops {
            op.regs(|reg| inputs.extend(Some(reg).filter(is_input)));
            outputs.extend(op.out.filter(|reg| !code.regs[reg.0].is_uniform && self.lives[reg.0].1 > close));
        }
        let arrays = outputs.extract_if(.., |reg| is_array(reg)).collect();
        let [inputs, outputs, arrays] = [inputs, outputs, arrays].map(|mut regs| {
            regs.sort_unstable_by_key(|&reg| (reg == ops[0].mask, reg.0));
            regs.dedup();
            regs.iter().map(|reg| self.places[reg.0]).collect()
        });
        Crossing { inputs, outputs, arrays }
    }
}

/// Each list is in the order of its registers, but that the region's own mask is the last, since it guides the others.
pub struct Crossing {
    /// The columns that go into a region, and those that come out of it.
    pub inputs: Vec<Place>,
    pub outputs: Vec<Place>,
    /// The arrays that it may change, and that are read after it.
    pub arrays: Vec<Place>,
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
