//! How many trials run side by side. It follows from the Program alone, since it changes which dice a trial gets.

use oddsmith_program::{Kind, Program, Range, Slot, SlotInfo};

use crate::analysis::Analysis;
use crate::code::{WORD, Width};

/// Trials in a block. More make the last rounds of a loop cheaper, and fewer keep columns in the cache.
const LANES: [usize; 2] = [1 << 13, 1 << 15];
/// A large Program has many rare branches, whose kernels take as long for a few lanes as for a word. So it gets at
/// least so many lanes for each statement, though they overflow the cache.
const LANES_FOR_STATEMENT: usize = 32;
/// What the columns of a block may take of the second-level cache.
const COLUMN_BYTES: usize = 1 << 18;
/// Its arrays are likely to stay within the first figure, and with its columns are sure to stay within the second.
const ARRAY_BYTES: [usize; 2] = [12 << 20, 96 << 20];

/// The most trials that run side by side.
pub fn trials_in_block(program: &Program) -> usize {
    lanes(&Analysis::new(program, true))
}

pub fn lanes(analysis: &Analysis) -> usize {
    let columns = peak(analysis, |_, info| match info.kind {
        Kind::Whole if !Range::TRUTH.covers(info.range) => Width::of(info.range).min(Width::I16).bytes(),
        Kind::Real => Width::I64.bytes(),
        _ => 0,
    });
    let likely = peak(analysis, |slot, info| match info.kind {
        Kind::Array { real: false, .. } => analysis.likely_rows(slot) * Width::of(info.range).min(Width::I16).bytes(),
        Kind::Array { real: true, .. } => analysis.likely_rows(slot) * Width::I64.bytes(),
        _ => 0,
    });
    let most = peak(analysis, |_, info| match info.kind {
        Kind::Array { len, .. } => len * Width::of(info.range).bytes(),
        _ => 0,
    });
    let (cached, allowed) = (ARRAY_BYTES[0] / likely.max(1), ARRAY_BYTES[1] / (most + columns).max(1));
    let lanes = (COLUMN_BYTES / (columns + 2))
        .max(LANES_FOR_STATEMENT * analysis.stmts.len())
        .clamp(LANES[0], LANES[1])
        .min(cached.max(8 * WORD))
        .min(allowed);
    if lanes < WORD { lanes.max(1) } else { lanes / WORD * WORD }
}

/// About the most bytes that a trial has in use at once.
fn peak(analysis: &Analysis, bytes: impl Fn(Slot, &SlotInfo) -> usize) -> usize {
    let mut changes = vec![0isize; analysis.stmts.len() + 1];
    for (slot, facts) in (0..).map(Slot).zip(&analysis.slots).filter(|(_, facts)| facts.writes > 0 && !facts.is_uniform)
    {
        let bytes = bytes(slot, analysis.program.slot(slot)) as isize;
        changes[facts.first] += bytes;
        changes[facts.last + 1] -= bytes;
    }
    let in_use = changes.iter().scan(0, |in_use, change| {
        *in_use += change;
        Some(*in_use as usize)
    });
    in_use.max().unwrap_or(0)
}
