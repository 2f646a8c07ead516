//! Works out tight ranges for the slots that loops carry from round to round.
//!
//! The compiler's ranges hold, but a variable that moves at all has the widest. This is interval analysis
//! (Cousot and Cousot, "Abstract interpretation", 1977). Ranges start empty and grow under the tests that guard each
//! change, by widening with thresholds, until they hold still. Narrowing then takes back what widening overshot.

use oddsmith_program::{Kind, Program, Range, Stmt, visit};

use super::counters;
use super::exits::always_leaves;
use crate::facts::Facts;

/// Where a range that keeps growing is tried next: the ends of the simulator's lanes, and of small counts.
const THRESHOLDS: [i64; 4] = [0, 15, 127, 32_767];
/// A range can feed one that stands before it only in the next pass. Past so many, the compiler's ranges stay.
const MOST_PASSES: usize = 32;

/// `guess` is one more size that a growing range is tried at.
pub fn tighten(program: &mut Program, guess: Option<i64>) {
    let carried = carried_slots(program);
    if carried.is_empty() {
        return;
    }
    let mut walk =
        Walk { program, facts: Facts::new(program), given: Vec::new(), is_carried: vec![false; program.slots.len()] };
    for &slot in &carried {
        (walk.is_carried[slot], walk.facts.ranges[slot]) = (true, Range::EMPTY);
    }
    if !(0..MOST_PASSES).any(|pass| walk.widen(&carried, pass, guess)) {
        carried.iter().for_each(|&slot| walk.facts.ranges[slot] = program.slots[slot].range);
    }
    walk.narrow(&carried);
    counters::bound(program, &mut walk.facts.ranges);
    walk.narrow(&carried);
    let ranges = walk.facts.ranges;
    for (slot, range) in program.slots.iter_mut().zip(ranges).filter(|(_, range)| !range.is_empty()) {
        slot.range = range;
    }
}

/// The slots that are given a value further on than where they are first read.
pub fn carried_slots(program: &Program) -> Vec<usize> {
    let (mut read, mut carried) = (vec![false; program.slots.len()], Vec::new());
    visit(&program.body, &mut |stmt| {
        stmt.reads(&mut |operand| operand.slot().into_iter().for_each(|slot| read[slot.index()] = true));
        if let Stmt::Let(slot, _) = stmt {
            carried.extend(Some(slot.index()).filter(|&slot| read[slot]));
        }
    });
    carried
}

struct Walk<'p> {
    program: &'p Program,
    facts: Facts,
    /// All that this pass has given each slot.
    given: Vec<Range>,
    is_carried: Vec<bool>,
}

impl Walk<'_> {
    /// Says whether the ranges hold all that a pass gives them.
    fn widen(&mut self, carried: &[usize], pass: usize, guess: Option<i64>) -> bool {
        let before: Vec<Range> = carried.iter().map(|&slot| self.facts.ranges[slot]).collect();
        self.pass();
        let mut settled = true;
        for (&slot, before) in carried.iter().zip(before) {
            let mut range = self.facts.ranges[slot];
            settled &= range == before;
            if pass > 0 && !before.is_empty() {
                let stop = |end: i64| THRESHOLDS.into_iter().chain(guess).find(|&stop| stop >= end).unwrap_or(i64::MAX);
                range.high = if range.high > before.high { stop(range.high) } else { range.high };
                range.low = if range.low < before.low { -stop(range.low.saturating_neg()) } else { range.low };
            }
            self.facts.ranges[slot] = range.intersect(self.program.slots[slot].range);
        }
        settled
    }

    fn narrow(&mut self, carried: &[usize]) {
        let before: Vec<Range> = carried.iter().map(|&slot| self.facts.ranges[slot]).collect();
        self.pass();
        carried
            .iter()
            .zip(before)
            .for_each(|(&slot, before)| self.facts.ranges[slot] = self.given[slot].intersect(before));
    }

    fn pass(&mut self) {
        self.given.clear();
        self.given.resize(self.program.slots.len(), Range::EMPTY);
        self.block(&self.program.body);
    }

    fn block(&mut self, block: &[Stmt]) {
        let mark = self.facts.mark();
        block.iter().for_each(|stmt| self.stmt(stmt));
        self.facts.forget_since(mark);
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(slot, expr) => {
                let (info, at) = (self.program.slot(*slot), slot.index());
                let mut reached = true;
                expr.reads(&mut |operand| reached &= !self.facts.range(operand).is_empty());
                let range = match info.kind {
                    Kind::Real | Kind::Array { real: true, .. } => Range::ANY,
                    _ if reached => expr.range(self.program, |operand| self.facts.range(operand)).intersect(info.range),
                    _ => Range::EMPTY,
                };
                // An array with no items, or a pool with no dice, is still a value.
                let range = if range.is_empty() && reached && info.kind != Kind::Whole { info.range } else { range };
                self.given[at] = self.given[at].union(range);
                self.facts.ranges[at] =
                    if self.is_carried[at] { self.facts.ranges[at].union(range) } else { self.given[at] };
                self.facts.assign(*slot, expr);
            }
            Stmt::If { test, then, otherwise } => {
                for (holds, branch) in [(true, then), (false, otherwise)] {
                    let mark = self.facts.mark();
                    self.facts.assume(*test, holds);
                    self.block(branch);
                    self.facts.forget_since(mark);
                }
                if always_leaves(then) != always_leaves(otherwise) {
                    self.facts.assume(*test, always_leaves(otherwise));
                }
            }
            Stmt::Loop { body, .. } => {
                self.facts.enter_loop(body);
                self.block(body);
            }
            Stmt::Scope(_, body) => self.block(body),
            Stmt::Check { value, range, .. } => self.facts.learn(*value, *range),
            Stmt::Exit(_) | Stmt::Record { .. } | Stmt::Say(_) | Stmt::Call(_) => {}
        }
    }
}
