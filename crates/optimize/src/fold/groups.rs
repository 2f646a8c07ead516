//! Finds the statements of a block that depend only on each other's dice.
//!
//! Each statement starts a group that takes in the groups whose slots it reads, so groups nest as a forest. One that reads
//! nothing from outside is a closed experiment: its results have the same joint odds in every trial.

use oddsmith_program::{Expr, Kind, Program, Slot, Stmt};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::cost;

/// A group with more results is not followed further.
const MOST_RESULTS: usize = 16;

/// There is a group for nearly every statement, at every point of a sweep.
type Few<T> = smallvec::SmallVec<[T; 4]>;

/// By slot.
pub struct Uses(Vec<Use>);

#[derive(Clone, Default)]
struct Use {
    /// How often the Program mentions it.
    count: usize,
    /// Whether the statements so far have written it.
    is_written: bool,
}

/// A statement, and the earlier groups whose slots it uses.
pub struct Group {
    pub at: usize,
    earlier: Few<usize>,
    /// Its statements in all.
    pub size: usize,
    /// The slots that are used outside it.
    pub results: Few<Slot>,
    is_random: bool,
    /// What it costs if only the earlier groups are folded, and at best.
    pub cost_apart: f64,
    cost: f64,
    pub may_gain: bool,
}

pub struct Grouper {
    pub groups: Vec<Group>,
    /// For each slot that a group holds: that group, and the statement that last wrote it.
    held: FxHashMap<Slot, (usize, usize)>,
    /// How often groups have mentioned each slot.
    counts: FxHashMap<Slot, usize>,
    /// One past the last statement that is in no group.
    unbroken_from: usize,
}

impl Grouper {
    pub fn new(block: &[Stmt]) -> Self {
        let (held, counts) = (
            FxHashMap::with_capacity_and_hasher(block.len(), FxBuildHasher),
            FxHashMap::with_capacity_and_hasher(block.len(), FxBuildHasher),
        );
        Self { groups: Vec::with_capacity(block.len()), held, counts, unbroken_from: 0 }
    }

    pub fn add(&mut self, program: &Program, uses: &Uses, stmt: &Stmt, at: usize, earlier: Few<usize>) {
        let (index, held) = (self.groups.len(), earlier.iter().map(|&group| &self.groups[group]));
        let mut results: Few<Slot> = held.clone().flat_map(|group| group.results.iter().copied()).collect();
        results.iter().for_each(|slot| self.held.get_mut(slot).into_iter().for_each(|held| held.0 = index));
        mentions(stmt, &mut |slot, writes| {
            *self.counts.entry(slot).or_default() += 1;
            if writes && self.held.insert(slot, (index, at)).is_none() {
                results.push(slot);
            }
        });
        results.retain(|slot| self.counts[slot] < uses.0[slot.index()].count);
        let is_random = stmt.any(|stmt| matches!(stmt, Stmt::Let(_, expr) if expr.is_random()));
        let is_random = is_random || held.clone().any(|group| group.is_random);
        let size = 1 + held.clone().map(|group| group.size).sum::<usize>();
        let cost_apart = cost::apart(program, stmt) + held.map(|group| group.cost).sum::<f64>();
        let folded =
            if is_random && can_be_drawn(program, &results) { cost::folded(program, &results, None) } else { f64::MAX };
        let (cost, may_gain) = (folded.min(cost_apart), folded < cost_apart);
        self.groups.push(Group { at, earlier, size, results, is_random, cost_apart, cost, may_gain });
    }

    /// The groups whose slots `stmt` uses, if it uses no others but its own.
    pub fn earlier(&self, uses: &Uses, stmt: &Stmt) -> Option<Few<usize>> {
        let stays_out = |stmt: &Stmt| match stmt {
            Stmt::Let(_, expr) => matches!(expr, Expr::Uniform | Expr::Normal | Expr::Choose(_) | Expr::Follow { .. }),
            _ => !matches!(stmt, Stmt::If { .. } | Stmt::Check { .. }),
        };
        let (mut earlier, mut is_closed) = (Few::new(), !stmt.any(stays_out));
        if is_closed {
            mentions(stmt, &mut |slot, writes| match self.held.get(&slot) {
                // A folded write moves up, and must not pass anything that could see the old value.
                Some(&(_, written)) if writes && written < self.unbroken_from => is_closed = false,
                Some(&(group, _)) => earlier.push(group),
                None => is_closed &= !uses.0[slot.index()].is_written,
            });
        }
        earlier.sort_unstable();
        earlier.dedup();
        let results: usize = earlier.iter().map(|&group| self.groups[group].results.len()).sum();
        (is_closed && results <= MOST_RESULTS).then_some(earlier)
    }

    pub fn leave_out(&mut self, stmt: &Stmt, at: usize) {
        self.unbroken_from = at + 1;
        if self.held.is_empty() {
            return;
        }
        // Once trials may have been sent away by what they rolled, their dice are no longer fresh.
        if stmt.any(|stmt| matches!(stmt, Stmt::Exit(_) | Stmt::Check { .. })) {
            return self.held.clear();
        }
        mentions(stmt, &mut |slot, writes| {
            if writes {
                self.held.remove(&slot);
            }
        });
    }

    /// The positions of all the statements of `group`, in order.
    pub fn members(&self, group: &Group) -> Vec<usize> {
        let (mut members, mut waiting) = (Vec::with_capacity(group.size), vec![group]);
        while let Some(group) = waiting.pop() {
            members.push(group.at);
            waiting.extend(group.earlier.iter().map(|&earlier| &self.groups[earlier]));
        }
        members.sort_unstable();
        members
    }
}

impl Uses {
    pub fn new(program: &Program) -> Self {
        let mut uses = Self(vec![Use::default(); program.slots.len()]);
        uses.count(&program.body);
        uses
    }

    fn count(&mut self, stmts: &[Stmt]) {
        stmts.iter().for_each(|stmt| mentions(stmt, &mut |slot, _| self.of(slot).count += 1));
    }

    /// Folding adds slots.
    fn of(&mut self, slot: Slot) -> &mut Use {
        self.0.resize(self.0.len().max(slot.index() + 1), Use::default());
        &mut self.0[slot.index()]
    }

    pub fn pass(&mut self, stmt: &Stmt) {
        if let Stmt::Let(slot, _) = stmt {
            self.of(*slot).is_written = true;
        }
    }

    pub fn replace(&mut self, old: &Stmt, new: &[Stmt]) {
        mentions(old, &mut |slot, _| self.of(slot).count -= 1);
        self.count(new);
    }
}

fn can_be_drawn(program: &Program, results: &[Slot]) -> bool {
    match results {
        [] => false,
        [only] => matches!(program.slot(*only).kind, Kind::Whole | Kind::Real),
        _ => results.iter().all(|&slot| program.slot(slot).kind == Kind::Whole),
    }
}

/// Calls `each` on every slot that `stmt` and its blocks read, and with `true` on each that they write.
fn mentions(stmt: &Stmt, each: &mut impl FnMut(Slot, bool)) {
    stmt.visit(&mut |stmt| stmt.mentions(each));
}
