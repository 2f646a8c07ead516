//! Loops. Each is lifted once with all its variables, and then made into a source for each slice, with only the
//! variables that the slice needs.

use std::collections::BTreeSet;
use std::ops::Range as Span;
use std::rc::Rc;

use oddsmith_dice::Meter;
use oddsmith_program::{Binary, Range, Site, Slot, Stmt, visit};

use super::{Lifter, Path, Slice, UNSET};
use crate::graph::{Body, Fragment, Graph, MOST_GAIN, ONE, Op, Source, Value, ZERO};
use crate::stop::Result;

pub struct Loop {
    pub node: Value,
    /// The nodes of its body.
    pub inside: Span<Value>,
    guard: Value,
    /// Whether a round is followed by another.
    again: Value,
    carried: Vec<Carried>,
    left: Vec<Left>,
    effects: Vec<Value>,
    site: Site,
}

/// A variable that goes from round to round.
#[derive(Clone, Copy)]
struct Carried {
    /// The input that stands for it in the body.
    now: Value,
    first: Value,
    next: Value,
}

/// A value that the loop leaves behind, when it is left by the way with this `guard`.
#[derive(Clone, Copy)]
struct Left {
    guard: Value,
    inner: Value,
    outer: Value,
}

impl Lifter<'_> {
    pub(super) fn repeat(&mut self, body: &[Stmt], site: &Site, path: Path, meter: &mut Meter) -> Result<()> {
        let (touched, written) = self.touched(body);
        let mut firsts: Vec<(usize, Value)> = Vec::new();
        let mut inner = self.start();
        for slot in touched.into_iter().filter(|&slot| path.slots[slot] != UNSET) {
            let first = self.held(&path, slot);
            match self.graph.constant(first) {
                Some(_) if !written.contains(&slot) => self.hold(&mut inner, slot, first),
                _ => firsts.push((slot, first)),
            }
        }
        let node = self.graph.input(Range::ANY);
        let nows: Vec<Value> = firsts.iter().map(|_| self.graph.input(Range::ANY)).collect();
        firsts.iter().zip(&nows).for_each(|(&(slot, _), &now)| self.hold(&mut inner, slot, now));

        let (waiting, open) = (self.waiting.len(), self.open_effects.len());
        let variables = || written.iter().map(|&slot| Slot(slot as u32)).collect();
        let end = self.block(body, inner, meter).map_err(|stop| stop.blaming(0, variables(), Some(site)))?;
        let again = end.as_ref().map_or(ZERO, |end| end.guard);
        let mut carried = Vec::new();
        for ((slot, first), now) in firsts.into_iter().zip(nows) {
            let next = end.as_ref().map_or(now, |end| self.held(end, slot));
            self.needs.insert(now, vec![node, first, next]);
            carried.push(Carried { now, first, next });
        }
        let effects = self.open_effects.split_off(open);
        for &effect in &effects {
            self.needs.entry(effect).or_insert_with(|| self.graph[effect].args.clone()).push(node);
        }
        self.needs.insert(node, vec![path.guard, again]);
        self.effects.push(node);
        self.open_effects.push(node);

        let inside = node..Value(self.graph.len() as u32);
        let left = self.leave(node, &path, &written, waiting);
        self.loops.push(Loop { node, inside, guard: path.guard, again, carried, left, effects, site: site.clone() });
        Ok(())
    }

    /// The slots that a block reads or writes, and those that it writes.
    fn touched(&mut self, body: &[Stmt]) -> (BTreeSet<usize>, BTreeSet<usize>) {
        let (mut touched, mut written) = (BTreeSet::new(), BTreeSet::new());
        visit(body, &mut |stmt| {
            self.work += 50;
            stmt.reads(&mut |operand| touched.extend(operand.slot().map(|slot| slot.index())));
            match stmt {
                Stmt::Let(slot, _) => written.extend([slot.index()]),
                Stmt::Record { .. } if !self.stops.is_empty() => written.extend([self.program.slots.len()]),
                _ => {}
            }
        });
        (&touched | &written, written)
    }

    /// Turns the paths that leave the body into paths that go on from `before` the loop.
    fn leave(&mut self, node: Value, before: &Path, written: &BTreeSet<usize>, waiting: usize) -> Vec<Left> {
        let ways = self.departures(waiting);
        let mut left = Vec::new();
        for (target, way) in &ways {
            let mut result = |lifter: &mut Self, inner: Value| {
                let outer = lifter.graph.input(lifter.graph[inner].range.union(Range::only(0)));
                lifter.needs.insert(outer, vec![node, way.guard, inner]);
                left.push(Left { guard: way.guard, inner, outer });
                outer
            };
            let mut after = before.clone();
            if ways.len() > 1 {
                after.guard = result(self, ONE);
            }
            for &slot in written.iter().filter(|&&slot| way.slots[slot] != UNSET) {
                let inner = self.held(way, slot);
                let outer = if self.graph.constant(inner).is_some() { inner } else { result(self, inner) };
                self.hold(&mut after, slot, outer);
            }
            self.waiting.push((*target, after));
        }
        left
    }
}

impl Loop {
    /// Makes the loop's nodes a source that follows only what is in `slice`. Its inner loops must be closed already.
    pub fn close(&self, graph: &mut Graph, slice: &Slice) {
        let mut part = Part {
            again: self.again,
            carried: self.carried.iter().copied().filter(|var| slice.contains(&var.now)).collect(),
            left: self.left.iter().copied().filter(|left| slice.contains(&left.outer)).collect(),
            effects: self.effects.iter().copied().filter(|effect| slice.contains(effect)).collect(),
        };
        let counter = part.take_counter(graph);
        let round = part.round(graph, counter.as_ref().map_or(ZERO, |counter| counter.gain));
        let records: Vec<Value> = part.effects.iter().copied().filter(|&effect| records(graph, effect)).collect();
        let records = (!records.is_empty()).then(|| graph.fragment(&part.state(), &[], &records));

        let rewards = if counter.is_some() { part.rewards(graph) } else { Vec::new() };
        let body = Body { round, records, counts: counter.is_some(), rewards, site: self.site.clone() };
        graph[self.node].op = Op::Random(Source::Loop(Rc::new(body)));
        graph[self.node].args = [self.guard].into_iter().chain(part.carried.iter().map(|var| var.first)).collect();
        for (column, left) in part.left.iter().enumerate() {
            (graph[left.outer].op, graph[left.outer].args) = (Op::Out(column), vec![self.node]);
        }
        if let Some(Counter { first, totals, .. }) = counter {
            let gained = graph.out(self.node, part.left.len(), Range::ANY);
            let total = graph.binary(Binary::Add, first, gained);
            totals.into_iter().for_each(|outer| graph.replace(outer, total));
        }
    }
}

fn records(graph: &Graph, effect: Value) -> bool {
    match &graph[effect].op {
        Op::Random(Source::Loop(body)) => body.records.is_some(),
        op => matches!(op, Op::Record(_)),
    }
}

/// What a slice needs of a loop.
struct Part {
    again: Value,
    carried: Vec<Carried>,
    left: Vec<Left>,
    effects: Vec<Value>,
}

/// A variable that the loop adds to and never looks at. It need not be part of the state.
struct Counter {
    first: Value,
    /// What one round adds, with the variable itself taken as 0.
    gain: Value,
    /// Where its total is wanted after the loop.
    totals: Vec<Value>,
}

impl Part {
    fn state(&self) -> Vec<Value> {
        self.carried.iter().map(|var| var.now).collect()
    }

    fn round(&self, graph: &mut Graph, gain: Value) -> Fragment {
        let mut outputs = vec![self.again, gain];
        outputs.extend(self.carried.iter().map(|var| graph.gate(self.again, var.next)));
        outputs.extend(self.left.iter().map(|left| graph.gate(left.guard, left.inner)));
        let is_record = |effect: &Value| matches!(graph[*effect].op, Op::Record(_));
        let checks: Vec<Value> = self.effects.iter().copied().filter(|effect| !is_record(effect)).collect();
        graph.fragment(&self.state(), &outputs, &checks)
    }

    /// A round with no gates on what it gives, and the variables that it adds something to.
    fn sums(&self, graph: &Graph) -> (Fragment, Vec<usize>) {
        let mut outputs: Vec<Value> = self.carried.iter().map(|var| var.next).collect();
        outputs.extend(self.left.iter().map(|left| left.inner));
        outputs.extend(self.left.iter().map(|left| left.guard).chain([self.again]));
        let whole = graph.fragment(&self.state(), &outputs, &self.effects);
        let sums = (0..self.carried.len()).filter(|&at| whole.graph.terms(whole.outputs[at]).is_some()).collect();
        (whole, sums)
    }

    /// See [`Body::rewards`].
    fn rewards(&self, graph: &Graph) -> Vec<(usize, usize)> {
        let (whole, candidates) = self.sums(graph);
        let reward = |at: usize| match self.totals_of(at, &whole)?[..] {
            [total] => Some((at, self.left.iter().position(|left| left.outer == total.outer)?)),
            _ => None,
        };
        candidates.into_iter().filter_map(reward).collect()
    }

    /// Takes out the counter that seems to have most values, if there is one.
    fn take_counter(&mut self, graph: &mut Graph) -> Option<Counter> {
        let (whole, mut candidates) = self.sums(graph);
        candidates.sort_by_key(|&at| std::cmp::Reverse(graph[self.carried[at].now].range.count()));
        candidates.into_iter().find_map(|at| {
            let totals = self.totals_of(at, &whole)?;
            let var = self.carried[at];
            // The ways out mostly share their terms with the way round, which then need not wait for a gate.
            let next = if self.again == ZERO { ZERO } else { var.next };
            let gain = totals.iter().fold(next, |gain, left| graph.select(left.guard, left.inner, gain));
            let others: Vec<Value> = self.state().into_iter().filter(|&now| now != var.now).collect();
            let gains = graph.fragment(&others, &[gain], &[]);
            if gains.graph[gains.outputs[0]].range.magnitude() > MOST_GAIN {
                return None;
            }
            let totals: Vec<Value> = totals.iter().map(|left| left.outer).collect();
            self.carried.remove(at);
            self.left.retain(|left| !totals.contains(&left.outer));
            Some(Counter { first: var.first, gain, totals })
        })
    }

    /// If the variable `at` is a counter, the values left behind that hold it: at most one for each way out.
    fn totals_of(&self, at: usize, whole: &Fragment) -> Option<Vec<Left>> {
        let slopes = whole.graph.slopes(whole.inputs[at]);
        let mut totals: Vec<Left> = Vec::new();
        for (place, value) in whole.outputs.iter().chain(&whole.effects).enumerate() {
            let left = place.checked_sub(self.carried.len()).and_then(|place| self.left.get(place));
            match (slopes[value.index()]?, left) {
                (1, Some(left)) if totals.iter().all(|other| other.guard != left.guard) => totals.push(*left),
                (slope, _) if slope == i64::from(place == at) => {}
                _ => return None,
            }
        }
        Some(totals)
    }
}
