//! Operations on columns: what a Program is lowered to.

use std::sync::Arc;

use oddsmith_program::{Binary, Expr, Fault, MetricId, Policy, Range, Site, Slot, Unary};

use crate::alias::{ByteAlias, WideAlias};
pub use crate::width::Width;

/// Columns are cut into words of this many lanes, so that the mask of a word is a `u64`.
pub const WORD: usize = 64;

/// A column, or the rows of an array, before it is given a place in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg(pub usize);

impl Reg {
    /// The mask of every lane. It also stands for an operand that is not used.
    pub const ALL: Reg = Reg(0);
    /// The mask of the lanes that hold a trial.
    pub const TRIALS: Reg = Reg(1);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Constant(i64),
    /// Written once, so it can stand for several slots.
    Temporary,
    Variable,
    Rows(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct RegInfo {
    pub width: Width,
    pub holds: Holds,
    /// Whether all lanes hold the same: it is a constant, or only [`Action::Scalar`] writes it.
    pub is_uniform: bool,
}

/// What it means when a running lane's number does not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    /// The slot needs more than this width.
    Slot(Slot, Width),
    /// An array of this length needs more rows than are kept of it.
    Rows { len: usize, kept: usize },
    /// A trial has passed the limit on loop rounds.
    Rounds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arith {
    Copy,
    Add,
    Sub,
    Abs,
    Mul,
    Min,
    Max,
    BitAnd,
    ShiftRight(u32),
}

/// What an operation does with its operands `a`, `b` and `c`. Lanes that are not running hold
/// anything at all, so whatever can fail, costs much or draws extra words looks at `mask`.
#[derive(Clone, Debug)]
pub enum Action {
    /// This arithmetic, with the uniform `a`, `b` and `c` in place of its operands.
    Scalar(Expr, Option<Overflow>),
    /// Bits: `a`, `b` and `c`, each maybe flipped.
    And([bool; 3]),
    /// Bits: `a` under the mask and `b` elsewhere, each maybe flipped.
    Blend([bool; 2]),
    /// `a == b` or `a < b`, and the mask, each maybe flipped.
    Compare {
        equal: bool,
        flips: [bool; 2],
    },
    /// The result under the mask, and `c` elsewhere. It wraps, unless an overflow has a meaning.
    Arith(Arith, Option<Overflow>),
    /// `a` at the width of the result.
    Convert(Option<Overflow>),
    /// Division, rounding down, or its remainder, at up to 32 bits.
    Divide {
        remainder: bool,
    },
    /// At 64 bits, just as the Program has it.
    Unary(Unary),
    Binary(Binary),
    /// The item at position `a`, which is 8 bits wide for a short table and 32 for a long one.
    Lookup(Arc<[i64]>),
    /// The option for the situation in `more`.
    Follow(Arc<Policy>),

    /// True with this chance.
    Coin(f64),
    Draw(Arc<ByteAlias>),
    /// Replaces the lanes under the mask.
    DrawWide(Arc<WideAlias>, Overflow),
    /// One of `a` numbers that start at this one.
    Die(i64),
    /// True in `b` cases out of `a`.
    Chance,
    Uniform,
    Normal,

    /// Sets the first rows of an array to these items, so many times over, under the mask.
    Fill(Arc<[i64]>, usize),
    /// Copies the array `a`, under the mask.
    CopyRows,
    /// Row `b` of the array `a`. Positions are as wide as the items, or else 32 bits. Where there is no such row, it
    /// gives this word.
    Load(i64),
    /// Sets row `a` to `b`, or adds `b` to it.
    Store {
        adds: bool,
        overflow: Option<Overflow>,
        /// What it means for the row to be past the last. Otherwise nothing happens then.
        past_end: Option<Overflow>,
    },
    /// The row of the array `a` at which its running total passes `b`.
    Pick,
    /// The positions of the first `b` rows of `a`, highest first. `clears` sets the other rows to 0.
    Order {
        real: bool,
        clears: bool,
    },

    /// Counts `a` under the keys in `more`.
    Record(MetricId),
    /// Ends the run if `a` is out of this range under the mask. `more` holds these slots, which the message shows.
    Check(Range, Arc<Fault>, Vec<Slot>),

    /// Starts a segment that only the lanes of the mask run.
    Open(Box<Region>),
    Close,
}

#[derive(Clone, Debug)]
pub struct Region {
    /// Roughly the cycles that each idle word costs in one pass.
    pub cost: f64,
    pub packing: Packing,
    pub repeats: Option<Repeats>,
}

/// Roughly the cycles that it takes to pack the running lanes of a region, and to put them back.
#[derive(Clone, Copy, Debug, Default)]
pub struct Packing {
    /// For each word: to move its columns and the rows at uniform positions.
    pub columns: f64,
    /// For each word, to move the arrays that it reaches at other positions.
    pub arrays: f64,
    /// For each word of running lanes, to reach their items one by one instead.
    pub items: f64,
}

impl Packing {
    /// For each word, where this `share` of the lanes is running.
    pub fn cost(self, share: f64) -> f64 {
        self.columns + self.arrays.min(self.items * share)
    }
}

/// A loop goes on until its mask is empty or it has run so many `times`.
#[derive(Clone, Debug)]
pub struct Repeats {
    pub times: u64,
    /// `None` for a loop of the engine's own, whose rounds do not count.
    pub site: Option<Site>,
}

#[derive(Clone, Debug)]
pub struct Op {
    pub action: Action,
    pub out: Option<Reg>,
    pub args: [Reg; 3],
    pub more: Vec<Reg>,
    pub mask: Reg,
}

impl Op {
    pub fn new(action: Action, out: Option<Reg>, operands: &[Reg], mask: Reg) -> Self {
        let args = std::array::from_fn(|at| operands.get(at).copied().unwrap_or(Reg::ALL));
        Self { action, out, args, more: Vec::new(), mask }
    }

    pub fn reads(&self, reg: Reg) -> bool {
        self.mask == reg || self.args.contains(&reg) || self.more.contains(&reg)
    }

    /// Calls `each` on all that it reads or writes.
    #[inline]
    pub fn regs(&self, mut each: impl FnMut(Reg)) {
        self.args.into_iter().for_each(&mut each);
        self.more.iter().copied().for_each(&mut each);
        each(self.mask);
        self.out.into_iter().for_each(each);
    }
}

pub struct Code {
    pub regs: Vec<RegInfo>,
    pub ops: Vec<Op>,
}
