//! Sums of gated terms, which stand for both arithmetic and the meeting of branches.
//!
//! This is if-conversion (Allen, Kennedy, Porterfield and Warren, 1983), with the select written as arithmetic:
//! `if hit { hp -= damage }` becomes `hp + [hit] * (hp - damage - hp)`, and what the arms share cancels, which leaves
//! `hp - [hit] * damage`. A select would have to wait for all its inputs, but terms can be added in any order and
//! forgotten as they become known. A variable that is only ever added to shows itself as such: see [`Graph::slopes`].

use std::collections::{BTreeMap, BinaryHeap};

use oddsmith_program::{Binary, Range};

use super::{Graph, ONE, Pure, Value};

/// `times * value` where the lowest bit of `gate` is set, and otherwise 0. Arithmetic wraps, so junk cancels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    pub gate: Value,
    pub value: Value,
    pub times: i64,
}

/// How far back to look for what two values have in common. It is done at every branch, and a miss only costs a term.
const SEARCH: usize = 64;

/// The most gated terms that `a - b` copies from sums as old as `b`, and from newer ones. Where branch after branch
/// overwrites a variable, or adds others to it, its terms would otherwise double each time.
const MOST_OLD_TERMS: usize = 32;
const MOST_NEW_TERMS: usize = 2_000;

impl Term {
    pub fn of(value: Value, times: i64) -> Self {
        Self { gate: ONE, value, times }
    }

    pub fn gated(gate: Value, value: Value) -> Self {
        Self { gate, value, times: 1 }
    }

    pub fn list(times: &[i64], args: &[Value]) -> impl Iterator<Item = Term> {
        times.iter().zip(args.chunks(2)).map(|(&times, pair)| Term { gate: pair[0], value: pair[1], times })
    }

    pub fn scaled(self, by: i64) -> Self {
        Self { times: self.times.wrapping_mul(by), ..self }
    }
}

impl Graph {
    /// The constant and the terms of `value`, if it is a sum.
    pub fn terms(&self, value: Value) -> Option<(i64, impl Iterator<Item = Term>)> {
        let Pure::Sum(constant, times) = self.pure_op(value)? else { return None };
        Some((*constant, Term::list(times, &self[value].args)))
    }

    pub fn term_range(&self, term: Term) -> Range {
        let range = Binary::Mul.range(self[term.value].range, Range::only(term.times));
        if term.gate == ONE { range } else { range.union(Range::only(0)) }
    }

    pub fn sum(&mut self, mut constant: i64, mut terms: Vec<Term>) -> Value {
        terms.retain_mut(|term| {
            match self.constant(term.gate) {
                Some(gate) if gate & 1 == 0 => return false,
                Some(_) => term.gate = ONE,
                None => {}
            }
            if let Some(word) = self.constant(term.value) {
                *term = Term { value: ONE, ..term.scaled(word) };
            }
            let plain = term.gate == ONE && term.value == ONE;
            constant = constant.wrapping_add(if plain { term.times } else { 0 });
            !plain
        });
        terms.sort_by_key(|term| (term.value.max(term.gate), *term));
        terms.dedup_by(|next, kept| {
            let same = (next.gate, next.value) == (kept.gate, kept.value);
            kept.times = kept.times.wrapping_add(if same { next.times } else { 0 });
            same
        });
        terms.retain(|term| term.times != 0);
        match terms[..] {
            [] => self.word(constant),
            [Term { gate: ONE, value, times: 1 }] if constant == 0 => value,
            _ => {
                let add = |range, &term| Binary::Add.range(range, self.term_range(term));
                let range = terms.iter().fold(Range::only(constant), add);
                let args = terms.iter().flat_map(|term| [term.gate, term.value]).collect();
                self.intern(Pure::Sum(constant, terms.iter().map(|term| term.times).collect()), args, range)
            }
        }
    }

    /// The size of `a - b` as the higher less the lower, which is the same form either way round. Running totals are
    /// left as one difference, since that is one value to keep and not two.
    pub fn distance(&mut self, difference: Value) -> Option<Value> {
        let (0, terms) = self.terms(difference)? else { return None };
        let [a, b] = Vec::from_iter(terms)[..] else { return None };
        let is_single =
            |term: Term| term.gate == ONE && term.times.unsigned_abs() == 1 && self.terms(term.value).is_none();
        (is_single(a) && is_single(b) && a.times != b.times).then(|| {
            let [high, low] = [Binary::Max, Binary::Min].map(|op| self.binary(op, a.value, b.value));
            self.binary(Binary::Sub, high, low)
        })
    }

    pub fn offset(&mut self, value: Value, by: i64) -> Value {
        self.sum(by, vec![Term::of(value, 1)])
    }

    /// `value` where `gate` is true, and otherwise 0.
    pub fn gate(&mut self, gate: Value, value: Value) -> Value {
        self.sum(0, vec![Term::gated(gate, value)])
    }

    pub fn select(&mut self, gate: Value, then: Value, otherwise: Value) -> Value {
        self.meet(otherwise, &[(gate, then)])
    }

    /// The last of `later` whose gate is true, or else `first`. A gate is true only if those before it are.
    pub fn meet(&mut self, first: Value, later: &[(Value, Value)]) -> Value {
        let mut terms = vec![Term::of(first, 1)];
        let (mut before, mut range) = (first, self[first].range);
        for &(gate, value) in later {
            for term in self.difference(value, before) {
                terms.push(Term { gate: self.both(gate, term.gate), ..term });
            }
            (before, range) = (value, range.union(self[value].range));
        }
        let met = self.sum(0, terms);
        self.describe(met, range, None);
        met
    }

    /// Whether two guards are true, which is `inner` itself if that lies inside `outer`.
    pub fn both(&mut self, outer: Value, inner: Value) -> Value {
        if self.implies(inner, outer) { inner } else { self.and(outer, inner) }
    }

    /// Whether `inner` is the guard of a branch inside that of `outer`.
    fn implies(&self, inner: Value, outer: Value) -> bool {
        let mut open = vec![inner];
        for _ in 0..SEARCH {
            match open.pop() {
                Some(guard) if guard == outer => return true,
                Some(guard) if self.pure_op(guard) == Some(&Pure::Fold(Binary::And)) => {
                    open.extend(self[guard].args.iter().filter(|&&arg| arg >= outer));
                }
                Some(_) => {}
                None => break,
            }
        }
        false
    }

    /// `a - b`, with what they have in common cancelled.
    fn difference(&self, a: Value, b: Value) -> Vec<Term> {
        if a == b {
            return Vec::new();
        }
        let common = self.oldest_common(a, b).unwrap_or(a.max(b));
        let mut open = BTreeMap::from([(a, 1i64), (b, -1)]);
        let (mut terms, mut old_room, mut new_room) = (Vec::new(), MOST_OLD_TERMS, MOST_NEW_TERMS);
        while let Some((value, times)) = open.pop_last() {
            let has_room = |_: &_| {
                let gated = self[value].args.chunks(2).filter(|term| term[0] != ONE).count();
                let room = if value > b { &mut new_room } else { &mut old_room };
                room.checked_sub(gated).map(|left| *room = left).is_some()
            };
            match self.terms(value).filter(|_| value > common && times != 0).filter(has_room) {
                Some((constant, inner)) => {
                    terms.push(Term::of(ONE, constant.wrapping_mul(times)));
                    for term in inner.map(|term| term.scaled(times)) {
                        if term.gate == ONE {
                            let so_far = open.entry(term.value).or_default();
                            *so_far = so_far.wrapping_add(term.times);
                        } else {
                            terms.push(term);
                        }
                    }
                }
                None => terms.push(Term::of(value, times)),
            }
        }
        terms.retain(|term| term.times != 0);
        terms
    }

    /// The oldest value that was added into both.
    fn oldest_common(&self, a: Value, b: Value) -> Option<Value> {
        let mut sides = [BinaryHeap::from([a]), BinaryHeap::from([b])];
        let mut common = None;
        for _ in 0..SEARCH {
            let (Some(&a), Some(&b)) = (sides[0].peek(), sides[1].peek()) else { break };
            if a == b {
                common = sides[0].pop();
                sides[1].pop();
                continue;
            }
            let side = &mut sides[usize::from(b > a)];
            side.pop();
            if let Some((_, terms)) = self.terms(a.max(b)) {
                side.extend(terms.filter(|term| term.gate == ONE).map(|term| term.value));
            }
        }
        common
    }

    /// For each node, how much it rises when `input` rises by 1. `None` where it depends on it in some other way.
    /// The nodes must be in order.
    pub fn slopes(&self, input: Value) -> Vec<Option<i64>> {
        let mut slopes: Vec<Option<i64>> = Vec::with_capacity(self.len());
        for value in self.values() {
            let slope = match self.terms(value) {
                _ if value == input => Some(1),
                _ if self[value].args.iter().all(|arg| slopes[arg.index()] == Some(0)) => Some(0),
                Some((_, terms)) => slope_of_sum(terms, &slopes),
                None => None,
            };
            slopes.push(slope);
        }
        slopes
    }
}

fn slope_of_sum(terms: impl Iterator<Item = Term>, slopes: &[Option<i64>]) -> Option<i64> {
    let mut by_gate: BTreeMap<Value, i64> = BTreeMap::new();
    for term in terms {
        slopes[term.gate.index()].filter(|&slope| slope == 0)?;
        let slope = by_gate.entry(term.gate).or_default();
        *slope = slope.checked_add(slopes[term.value.index()]?.checked_mul(term.times)?)?;
    }
    let ungated = by_gate.remove(&ONE).unwrap_or(0);
    by_gate.values().all(|&slope| slope == 0).then_some(ungated)
}
