//! Bounds the work of a trial, at next to no cost to it.
//!
//! A unit of fuel is about one statement. A counted loop is paid for in one go unless it could be very long, and only the
//! others pay round by round. Every round costs at least [`ROUND`], so a trial that does not use up a [`TANK`]
//! is within the limit on rounds, and is over in a moment.

use oddsmith_program::{Expr, Kind, Operand, Program, ROUND_LIMIT, Stmt};

/// About the statements in a short round. It makes a full tank a few tenths of a second.
const ROUND: i64 = 32;
pub const TANK: i64 = ROUND * ROUND_LIMIT as i64;
/// A call starts no trial with less than this.
pub const RESERVE: i64 = TANK - TANK / 16;
/// A loop that cannot cost more is paid for even where it is skipped, which wastes little fuel.
const MOST_AHEAD: i64 = 64 * ROUND;
/// A loop that cannot cost more is over within a millisecond, so it need not listen for a stop.
const MOST_ON_ENTRY: i64 = 1 << 20;

#[derive(Clone, Copy)]
pub enum Payment {
    /// With the block around the loop, for the most rounds that it could have.
    Ahead(i64),
    /// So much for each round that it is to have.
    OnEntry(i64),
    EachRound(i64),
}

impl Payment {
    pub fn of(program: &Program, times: Option<Operand>, body: &[Stmt]) -> Self {
        let round = round(program, body);
        match times.map(|times| program.range(times).high.max(0).saturating_mul(round)) {
            Some(all) if all <= MOST_AHEAD => Self::Ahead(all),
            Some(all) if all <= MOST_ON_ENTRY => Self::OnEntry(round),
            _ => Self::EachRound(round),
        }
    }
}

/// The most that one run of `body` costs, besides the loops and routines in it that pay for themselves.
pub fn round(program: &Program, body: &[Stmt]) -> i64 {
    ROUND + cost(program, body)
}

fn cost(program: &Program, block: &[Stmt]) -> i64 {
    let len = |slot| if let Kind::Array { len, .. } = program.slot(slot).kind { len as i64 } else { 0 };
    let of = |stmt: &Stmt| match *stmt {
        Stmt::Let(slot, Expr::Store { array, .. } | Expr::Adjust { array, .. }) if slot == array => 0,
        Stmt::Let(_, Expr::Order { keys, len: used }) => {
            len(keys) + 16 * len(keys).min(program.range(used).high.max(0))
        }
        Stmt::Let(_, Expr::Weighted { weights, .. }) => len(weights),
        Stmt::Let(slot, _) => len(slot) / 8,
        Stmt::Loop { times, ref body, .. } => match Payment::of(program, times, body) {
            Payment::Ahead(all) => all,
            Payment::OnEntry(_) | Payment::EachRound(_) => 0,
        },
        _ => stmt.blocks().map(|inner| cost(program, inner)).max().unwrap_or(0),
    };
    block.iter().map(|stmt| 1 + of(stmt)).sum()
}
