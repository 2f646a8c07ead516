//! What a node does, and what it takes its arguments to be.

use std::rc::Rc;
use std::sync::Arc;

use oddsmith_program::{Binary, Die, Fault, MetricId, Odds, Policy, Range, Site, Slot, Unary};

use super::Fragment;

#[derive(Clone, Debug)]
pub enum Op {
    Input,
    Pure(Pure),
    /// Guard, dice: a pool of at `most` so many, before its reads have been turned into draws.
    Roll {
        die: Arc<Die>,
        most: i64,
    },
    /// Guard, and what the source reads. Where the guard is false, every result is 0.
    Random(Source),
    /// A source: one of its results.
    Out(usize),
    /// Guard, value, and the slots of the message.
    Check(Range, Arc<Fault>),
    /// Guard, keys, value.
    Record(MetricId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pure {
    Const(i64),
    Unary(Unary),
    Binary(Binary),
    /// A constant, and a multiplier for each pair of gate and value: see [`super::Term`].
    Sum(i64, Vec<i64>),
    /// An operation for which order does not matter, over any number of values.
    Fold(Binary),
    Table(Arc<[i64]>),
    /// Guard, keys.
    Follow(Arc<Policy>),
    List(ListOp),
    /// Two numbers, and the parts of the pool, each of which is a roll or a `Shown`.
    Read(Reading),
    /// Dice, face: so many dice that show this value.
    Shown,
}

/// Work on an array, or on a pool that is held whole, highest first. A list travels as its number in a store.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ListOp {
    Array(Arc<[i64]>),
    /// One word, so many times.
    Vacant(i64, usize),
    /// List, position.
    Load,
    /// List, position, value.
    Store,
    /// List, position, amount.
    Adjust,
    /// Keys, length.
    Order {
        real: bool,
    },
    /// Pool, face, dice: adds so many dice that show the face.
    Put,
    Join,
    /// Pool, from, to.
    Slice,
    Sum,
    /// Pool, low, high.
    Count,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    /// The total of the dice from one position up to another.
    Sum,
    /// The same dice, as a list.
    Whole,
    /// A `Sum` that is known to be of one position.
    Nth,
    /// How many dice show from one face to another.
    Count,
}

#[derive(Clone, Debug)]
pub enum Source {
    Draw(Draw),
    Pairs(Rc<Pairs>),
    Loop(Rc<Body>),
}

#[derive(Clone, Debug)]
pub enum Draw {
    Odds(Arc<Odds>),
    /// Sides.
    Die,
    /// Hits, out of.
    Chance,
    RealChance,
    Continuous,
    /// A trial that gets here shows that the plan will not do.
    GiveUp,
    /// Weights, of which there are so many.
    Weighted(usize),
    /// Dice: how many of them hit, by these weights.
    Hits {
        hit: f64,
        miss: f64,
    },
    /// Dice, low, high.
    Count(Arc<Odds>),
    /// Dice, from, to.
    KeptSum(Arc<Odds>),
    /// Dice.
    ExplodingSum(Arc<Die>),
    /// Chains of dice, which each go on with this chance: how many times they do.
    Extra(f64),
    /// Dice, which it gives back. Each has lost this much of its tail.
    Cut(f64),
    /// Dice left, the last die's face, how many more show it, and how many of each sort but the first are lower: all
    /// but the first of those for the next die of a sorted pool. Faces are numbered from 1, and 0 is no die. A run is
    /// counted no further than `most`.
    Next {
        /// For each sort of die, the weight of each face.
        weights: Arc<[Vec<f64>]>,
        most: usize,
    },
    /// Deck, cards still to draw, and how many of this class and of later ones have left the deck since: how many
    /// are of this class, where none is of an earlier one.
    Share {
        classes: Arc<[usize]>,
        class: usize,
    },
}

/// Two sorted pools that are read only in sums over their pairs. It reads the dice of each and then what else the
/// sums need, and gives the sums.
#[derive(Debug)]
pub struct Pairs {
    pub dice: [Arc<Die>; 2],
    /// From a face of each pool and what the source reads, each sum's term at each position.
    pub scores: Fragment,
    pub positions: usize,
}

/// A loop. It reads the first state, and gives the values that it leaves and then what it added to its counter.
#[derive(Debug)]
pub struct Body {
    /// From a state: whether it goes on, what the counter gains, the next state, and the values that it leaves.
    pub round: Fragment,
    /// From a state: the records of one round.
    pub records: Option<Fragment>,
    pub counts: bool,
    /// Other variables that are only added to, but stay in the state: the position of each there, and among the values
    /// that the loop leaves.
    pub rewards: Vec<(usize, usize)>,
    pub site: Site,
}

/// A counter that can gain more in a round is kept with the state, as a list of all its totals would be mostly gaps.
pub const MOST_GAIN: i64 = 20_000;

/// The output of a round that is its counter's gain.
pub const GAIN: usize = 1;

impl Body {
    /// The designer's variables in its state.
    pub fn variables(&self) -> Vec<Slot> {
        self.round.inputs.iter().filter_map(|&input| self.round.graph[input].name).collect()
    }
}

impl Source {
    /// How many results it has.
    pub fn width(&self) -> usize {
        match self {
            Source::Draw(Draw::Next { weights, .. }) => 1 + weights.len(),
            Source::Draw(_) => 1,
            Source::Pairs(pairs) => pairs.scores.outputs.len() / pairs.positions,
            Source::Loop(body) => body.round.outputs.len() - 2 - body.round.inputs.len() + usize::from(body.counts),
        }
    }
}

impl Op {
    pub fn is_continuous(&self) -> bool {
        matches!(self, Op::Random(Source::Draw(Draw::Continuous)))
    }
}
