//! Store-to-load forwarding. An item at a known position, of an array that started as a constant, is worked out from
//! what was stored since. An array that is only read in that way is then never held whole, so `seen[d20] += 1` is
//! twenty totals like any others.

use oddsmith_program::Binary;
use rustc_hash::FxHashMap;

use super::Lifter;
use crate::graph::{ListOp, Pure, Term, Value};

/// An array that has been changed more often is held whole, since each read goes back through every change.
const MOST_CHANGES: usize = 2_000;
/// A branch counts as so many changes: a read follows it by recursion.
const BRANCH: usize = 10;

#[derive(Default)]
pub struct Arrays {
    /// For each array that is followed, its length and how far it is from a constant.
    followed: FxHashMap<Value, (usize, usize)>,
    /// Those in which branches met: see [`crate::graph::Graph::meet`].
    met: FxHashMap<Value, (Value, Vec<(Value, Value)>)>,
    items: FxHashMap<(Value, Value), Value>,
}

impl Arrays {
    pub fn start(&mut self, array: Value, len: usize) -> Value {
        self.followed.insert(array, (len, 0));
        array
    }

    pub fn meet(&mut self, met: Value, first: Value, later: &[(Value, Value)]) {
        let sources =
            later.iter().map(|(_, array)| array).chain([&first]).map(|array| self.followed.get(array).copied());
        let furthest = sources.collect::<Option<Vec<_>>>().and_then(|sources| sources.into_iter().max());
        if let (Some((len, changes @ ..MOST_CHANGES)), false) = (furthest, self.followed.contains_key(&met)) {
            self.followed.insert(met, (len, changes + BRANCH));
            self.met.insert(met, (first, later.to_vec()));
        }
    }
}

impl Lifter<'_> {
    /// `op` is a `Store` or an `Adjust`. To store an item with something added to it is to adjust it.
    pub(super) fn change(&mut self, mut op: ListOp, [array, at, mut value]: [Value; 3]) -> Value {
        let graph = &self.graph;
        let is_old = |term: &Term| {
            *term == Term::of(term.value, 1)
                && graph.pure_op(term.value) == Some(&Pure::List(ListOp::Load))
                && graph[term.value].args == [array, at]
        };
        if let (ListOp::Store, Some(old)) = (&op, graph.terms(value).and_then(|(_, mut terms)| terms.find(is_old))) {
            let (constant, terms) = graph.terms(value).expect("it has a term");
            let gain = terms.filter(|&term| term != old).collect();
            (op, value) = (ListOp::Adjust, self.graph.sum(constant, gain));
        }
        let changed = self.graph.list(op, &[array, at, value]);
        if let Some(&(len, changes @ ..MOST_CHANGES)) = self.arrays.followed.get(&array) {
            self.arrays.followed.insert(changed, (len, changes + 1));
        }
        changed
    }

    pub(super) fn load(&mut self, array: Value, at: Value) -> Value {
        match (self.arrays.followed.get(&array), self.graph.constant(at)) {
            (Some(&(len, _)), Some(position)) if (0..len as i64).contains(&position) => self.forwarded(array, at),
            _ => self.graph.list(ListOp::Load, &[array, at]),
        }
    }

    fn forwarded(&mut self, latest: Value, at: Value) -> Value {
        // The changes that may be to this item, latest first: whether each adds, whether it is here, and its value.
        let (mut array, mut changes) = (latest, Vec::new());
        let mut item = loop {
            self.work += 20;
            if let Some(&item) = self.arrays.items.get(&(array, at)) {
                break item;
            }
            if let Some((first, later)) = self.arrays.met.get(&array).cloned() {
                let first = self.forwarded(first, at);
                let later: Vec<_> = later.into_iter().map(|(gate, array)| (gate, self.forwarded(array, at))).collect();
                let item = self.graph.meet(first, &later);
                self.arrays.items.insert((array, at), item);
                break item;
            }
            let &[before, place, value] = &self.graph[array].args[..] else {
                break self.graph.list(ListOp::Load, &[array, at]);
            };
            let adds = self.graph.pure_op(array) == Some(&Pure::List(ListOp::Adjust));
            let is_here = self.graph.binary(Binary::Eq, place, at);
            match self.graph.constant(is_here) {
                Some(0) => {}
                Some(_) if !adds => break value,
                _ => changes.push((adds, is_here, value)),
            }
            array = before;
        };
        // The order of additions does not matter, nor that of stores of one value, so it is not written down.
        for run in changes.chunk_by(|a, b| a.0 == b.0 && (a.0 || a.2 == b.2)).rev() {
            item = if run[0].0 {
                let gains = run.iter().map(|&(_, is_here, value)| Term::gated(is_here, value));
                self.graph.sum(0, gains.chain([Term::of(item, 1)]).collect())
            } else {
                let is_here = self.graph.fold(Binary::Or, run.iter().map(|&(_, is_here, _)| is_here).collect());
                self.graph.select(is_here, run[0].2, item)
            };
        }
        self.arrays.items.insert((latest, at), item);
        item
    }
}
