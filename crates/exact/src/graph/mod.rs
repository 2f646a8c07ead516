//! A trial as a graph of values. There are no branches: each draw and effect has a guard that says in which
//! trials it happens, and where branches met there is a sum of gated terms. So any order of work is as good as
//! the Program's, and the engine can pick the one that keeps the fewest values in hand.
//!
//! In a trial that does not take its branch, a value holds junk that nothing goes on to use.

mod fragment;
mod op;
mod positions;
mod sum;

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};

use hashbrown::HashTable;
use oddsmith_program::{Binary, Range, Slot, Unary};
use rustc_hash::FxBuildHasher;

pub use fragment::Fragment;
pub use op::{Body, Draw, GAIN, ListOp, MOST_GAIN, Op, Pairs, Pure, Reading, Source};
pub use sum::Term;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub u32);

pub const ZERO: Value = Value(0);
/// Also the guard of what always happens.
pub const ONE: Value = Value(1);

/// A position past the end of every pool.
pub const ALL: i64 = 1 << 40;

/// A count or a position as a size. It saturates at the same point whatever the size of a pointer, far past any list.
pub fn size(count: i64) -> usize {
    count.clamp(0, i32::MAX.into()) as usize
}

/// A position as an index, which is out of bounds if it is negative.
#[inline]
pub fn index(at: i64) -> usize {
    usize::try_from(at).unwrap_or(usize::MAX)
}

/// The item at a position, or 0 where there is none.
#[inline]
pub fn item(items: &[i64], at: i64) -> i64 {
    items.get(index(at)).copied().unwrap_or(0)
}

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub args: Vec<Value>,
    /// A guess at its size, for planning. No answer depends on it.
    pub range: Range,
    /// The designer's variable, for messages.
    pub name: Option<Slot>,
}

#[derive(Clone, Debug)]
pub struct Graph {
    nodes: Vec<Node>,
    /// The pure nodes, so that the same working on the same values is one node.
    known: HashTable<(u64, Value)>,
}

impl Index<Value> for Graph {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}

impl IndexMut<Value> for Graph {
    fn index_mut(&mut self, value: Value) -> &mut Node {
        &mut self.nodes[value.index()]
    }
}

impl Graph {
    pub fn new() -> Self {
        let mut graph = Self { nodes: Vec::with_capacity(32), known: HashTable::with_capacity(28) };
        for word in [0, 1] {
            graph.intern(Pure::Const(word), Vec::new(), Range::only(word));
        }
        graph
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + use<> {
        (0..self.len() as u32).map(Value)
    }

    /// For each node, how often it is an argument.
    pub fn uses(&self) -> Vec<usize> {
        let mut uses = vec![0; self.len()];
        self.nodes.iter().flat_map(|node| &node.args).for_each(|arg| uses[arg.index()] += 1);
        uses
    }

    /// A node that is like no other.
    pub fn push(&mut self, op: Op, args: Vec<Value>, range: Range) -> Value {
        self.nodes.push(Node { op, args, range, name: None });
        Value(self.len() as u32 - 1)
    }

    /// A node like one of another graph.
    pub fn add(&mut self, op: Op, args: Vec<Value>, range: Range) -> Value {
        if let Op::Pure(pure) = op { self.pure(pure, args) } else { self.push(op, args, range) }
    }

    pub fn input(&mut self, range: Range) -> Value {
        self.push(Op::Input, Vec::new(), range)
    }

    /// One of the results of a source.
    pub fn out(&mut self, source: Value, column: usize, range: Range) -> Value {
        self.push(Op::Out(column), vec![source], range)
    }

    /// The result of a draw. `args` start with its guard.
    pub fn draw(&mut self, draw: Draw, args: Vec<Value>, range: Range) -> Value {
        let source = self.push(Op::Random(Source::Draw(draw)), args, Range::ANY);
        self.out(source, 0, range)
    }

    fn intern(&mut self, pure: Pure, args: Vec<Value>, range: Range) -> Value {
        let hash = FxBuildHasher.hash_one((&pure, &args));
        let same = |&(_, value): &(u64, Value)| self[value].args == args && self.pure_op(value) == Some(&pure);
        if let Some(&(_, value)) = self.known.find(hash, same) {
            return value;
        }
        let value = self.push(Op::Pure(pure), args, range);
        self.known.insert_unique(hash, (hash, value), |&(hash, _)| hash);
        value
    }

    pub fn pure_op(&self, value: Value) -> Option<&Pure> {
        if let Op::Pure(pure) = &self[value].op { Some(pure) } else { None }
    }

    pub fn word(&mut self, word: i64) -> Value {
        match word {
            0 => ZERO,
            1 => ONE,
            _ => self.intern(Pure::Const(word), Vec::new(), Range::only(word)),
        }
    }

    pub fn constant(&self, value: Value) -> Option<i64> {
        if let Op::Pure(Pure::Const(word)) = self[value].op { Some(word) } else { None }
    }

    /// The result of `pure` on `args`, worked out now if it can be.
    pub fn pure(&mut self, pure: Pure, mut args: Vec<Value>) -> Value {
        if matches!(pure, Pure::Binary(op) if op.commutes()) {
            args.sort_unstable();
        }
        let known = |at: usize| self.constant(args[at]);
        let range = |at: usize| self[args[at]].range;
        let (word, range) = match &pure {
            Pure::Const(word) => (Some(*word), Range::ANY),
            Pure::Unary(op) => (known(0).map(|a| op.apply(a)), op.range(range(0))),
            Pure::Binary(op) => (known(0).zip(known(1)).map(|(a, b)| op.apply(a, b)), op.range(range(0), range(1))),
            Pure::Table(items) => match known(0) {
                Some(at) => (Some(item(items, at)), Range::ANY),
                None => (None, Range::spanning(items.iter().copied().chain(items.is_empty().then_some(0)))),
            },
            Pure::Sum(constant, times) => return self.sum(*constant, Term::list(times, &args).collect()),
            Pure::Fold(op) => return self.fold(*op, args),
            Pure::List(ListOp::Array(_) | ListOp::Vacant(..)) => (None, Range::only(0)),
            Pure::List(ListOp::Load) => match (self.pure_op(args[0]), known(1).map(index)) {
                (Some(Pure::List(ListOp::Array(items))), Some(at)) => (items.get(at).copied(), Range::ANY),
                (Some(&Pure::List(ListOp::Vacant(word, len))), Some(at)) => ((at < len).then_some(word), Range::ANY),
                _ => (None, Range::ANY),
            },
            Pure::Shown if args[0] == ZERO => return self.intern(pure, vec![ZERO; 2], Range::ANY),
            Pure::Shown | Pure::Follow(_) | Pure::List(_) | Pure::Read(_) => (None, Range::ANY),
        };
        match word {
            Some(word) => self.word(word),
            None => self.intern(pure, args, range),
        }
    }

    pub fn list(&mut self, op: ListOp, args: &[Value]) -> Value {
        self.pure(Pure::List(op), args.to_vec())
    }

    pub fn not(&mut self, truth: Value) -> Value {
        self.pure(Pure::Unary(Unary::Not), vec![truth])
    }

    /// Sums wrap here, where the Program's saturate. Its checks refuse both long before they differ.
    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        match op {
            Binary::Add => self.sum(0, vec![Term::of(a, 1), Term::of(b, 1)]),
            Binary::Sub => self.sum(0, vec![Term::of(a, 1), Term::of(b, -1)]),
            Binary::And | Binary::Or | Binary::Min | Binary::Max => self.fold(op, vec![a, b]),
            Binary::Eq | Binary::Le if a == b => ONE,
            Binary::Ne | Binary::Lt if a == b => ZERO,
            _ => self.pure(Pure::Binary(op), vec![a, b]),
        }
    }

    pub fn and(&mut self, a: Value, b: Value) -> Value {
        self.fold(Binary::And, vec![a, b])
    }

    /// Whether `low <= value <= high`.
    pub fn between(&mut self, low: Value, value: Value, high: Value) -> Value {
        let ends = vec![self.binary(Binary::Le, low, value), self.binary(Binary::Le, value, high)];
        self.fold(Binary::And, ends)
    }

    /// `And`, `Or`, `Min` or `Max` of at least one value.
    pub fn fold(&mut self, op: Binary, mut args: Vec<Value>) -> Value {
        let known = args.iter().filter_map(|&arg| self.constant(arg)).reduce(|a, b| op.apply(a, b));
        args.retain(|&arg| self.constant(arg).is_none());
        match (op, known) {
            (Binary::And, Some(0)) => return ZERO,
            (Binary::Or, Some(1)) => return ONE,
            (Binary::And, Some(1)) | (Binary::Or, Some(0)) if !args.is_empty() => {}
            _ => args.extend(known.map(|word| self.word(word))),
        }
        args.sort_unstable();
        args.dedup();
        if let [only] = args[..] {
            return only;
        }
        let range = args.iter().map(|&arg| self[arg].range).reduce(|a, b| op.range(a, b));
        self.intern(Pure::Fold(op), args, range.unwrap_or(Range::ANY))
    }

    /// "`then` if `test`, and else `before`" as one more step of an `And` or an `Or`, if `then` is such a step. A
    /// fold over a filter then stays one fold.
    pub fn fold_if(&mut self, test: Value, then: Value, before: Value) -> Option<Value> {
        let (&Pure::Fold(op @ (Binary::And | Binary::Or)), &[a, b]) = (self.pure_op(then)?, &self[then].args[..])
        else {
            return None;
        };
        let more = [(a, b), (b, a)].into_iter().find(|&(first, _)| first == before)?.1;
        let step = if op == Binary::Or {
            self.and(test, more)
        } else {
            // The optimiser writes the opposite of a comparison as another.
            let skipped = match (self.pure_op(test), &self[test].args[..]) {
                (Some(Pure::Binary(Binary::Lt)), &[a, b]) => self.binary(Binary::Le, b, a),
                (Some(Pure::Binary(Binary::Le)), &[a, b]) => self.binary(Binary::Lt, b, a),
                (Some(Pure::Binary(Binary::Eq)), &[a, b]) => self.binary(Binary::Ne, a, b),
                (Some(Pure::Binary(Binary::Ne)), &[a, b]) => self.binary(Binary::Eq, a, b),
                _ => self.not(test),
            };
            self.binary(Binary::Or, skipped, more)
        };
        Some(self.binary(op, before, step))
    }

    /// Adds what is known from elsewhere about a value.
    pub fn describe(&mut self, value: Value, range: Range, name: Option<Slot>) {
        let node = &mut self[value];
        if !node.range.intersect(range).is_empty() {
            node.range = node.range.intersect(range);
        }
        node.name = node.name.or(name);
    }

    /// Makes `old` stand for `new` from now on, which leaves the nodes out of order.
    pub fn replace(&mut self, old: Value, new: Value) {
        (self[old].op, self[old].args) = (Op::Pure(Pure::Sum(0, vec![1])), vec![ONE, new]);
    }
}
