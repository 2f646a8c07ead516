//! Roughly the cycles that the machine takes, between those with AVX2 and with AVX-512.
//!
//! They are counted and never timed, so what is decided by them is the same on every processor.

use crate::code::{Action, Code, Holds, Op, Width};

/// To call a kernel, however few words it has.
pub const CALL: u64 = 28;
pub const CYCLES_A_NANOSECOND: f64 = 3.0;
/// For one vector of bytes.
const SIMPLE: u64 = 4;
/// For a word whose lanes go one by one.
const LANE_BY_LANE: u64 = 120;

/// For each word.
pub fn of(op: &Op, code: &Code) -> u64 {
    let regs = || op.out.iter().chain(&op.args).map(|reg| code.regs[reg.0]);
    let simple = SIMPLE * regs().map(|reg| reg.width).max().unwrap_or(Width::Bit).bytes() as u64;
    let rows = regs().map(|reg| if let Holds::Rows(rows) = reg.holds { rows as u64 } else { 1 }).max().unwrap_or(1);
    match &op.action {
        Action::Scalar(..) => 0,
        Action::And(_) | Action::Blend(_) | Action::Open(_) | Action::Close => 1,
        Action::Check(..)
        | Action::Compare { .. }
        | Action::Arith(..)
        | Action::Convert(_)
        | Action::Unary(_)
        | Action::Binary(_) => simple,
        Action::Lookup(_) if code.regs[op.args[0].0].width == Width::I8 => 2 * simple,
        Action::Divide { .. } => 4 * simple.max(2 * SIMPLE),
        Action::Coin(_) | Action::Draw(_) | Action::Die(_) | Action::Chance => 32 + simple,
        Action::Fill(..) | Action::CopyRows | Action::Pick => rows * simple,
        Action::Load(_) | Action::Store { .. } => simple,
        Action::Lookup(_) | Action::DrawWide(..) | Action::Uniform | Action::Record(_) => LANE_BY_LANE,
        Action::Normal | Action::Follow(_) => 8 * LANE_BY_LANE,
        Action::Order { .. } => 4 * rows * LANE_BY_LANE,
    }
}

/// To reach the items of so many `running` lanes, or else so many `vectors` if those will do, from a frame at `depth`.
pub fn access(vectors: Option<usize>, running: usize, depth: usize) -> u64 {
    let (by_row, by_lane) = (vectors.map_or(u64::MAX, |vectors| vectors as u64), (3 + depth as u64) * running as u64);
    CALL + by_row.saturating_mul(if depth == 0 { 1 } else { 2 }).min(by_lane)
}

/// To move the `running` lanes of so many `columns` out of so many `words`, or back.
pub fn packing(columns: u64, words: usize, running: usize) -> u64 {
    columns * (CALL / 2 + (3 * SIMPLE * words as u64).min(2 * running as u64))
}
