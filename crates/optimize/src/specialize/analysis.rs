//! What the walk needs to know ahead: which arrays to split, and which slots each branch, scope or loop changes.

use oddsmith_program::{Expr, Kind, Operand, Program, Slot, Stmt, UnionFind, visit};
use rustc_hash::FxHashMap;

use super::Limits;

/// The longest array that is split if all its positions are constants.
const LONGEST_SPLIT: usize = 320;

/// A slot that a statement gives a value somewhere inside it, and that is mentioned outside it too.
#[derive(Clone, Copy)]
pub struct Change {
    pub slot: Slot,
    /// Whether nothing before the statement mentions it, so that it has no value on the way in.
    pub is_new: bool,
    /// Whether it may be read after the statement ends or, in a loop, after a round does.
    pub lives_on: bool,
}

pub struct Analysis {
    /// Of each statement that holds blocks, by its address.
    changes: FxHashMap<*const Stmt, Vec<Change>>,
    /// Whether each slot is an array that becomes a slot for each item.
    pub is_split: Vec<bool>,
    /// Whether each slot is a pool that has dice added in place.
    pub grows: Vec<bool>,
    /// Whether each slot goes into a position, a key, or a count of dice or rounds.
    pub picks: Vec<bool>,
}

impl Analysis {
    pub fn new(program: &Program, limits: Limits) -> Self {
        let (mut spans, mut grows) = (vec![(u32::MAX, 0); program.slots.len()], vec![false; program.slots.len()]);
        let mut at = 0;
        visit(&program.body, &mut |stmt| {
            stmt.mentions(&mut |slot, _| spans[slot.index()] = (spans[slot.index()].0.min(at), at));
            if let Stmt::Let(slot, Expr::Join(pool, _)) = stmt {
                grows[slot.index()] |= slot == pool;
            }
            at += 1;
        });
        let mut finder = Finder { spans, at: 0, written: Vec::new(), changes: FxHashMap::default() };
        finder.block(&program.body, 0);
        let mut picks = vec![false; program.slots.len()];
        find_picks(&program.body, &mut picks);
        Self { changes: finder.changes, is_split: split_arrays(program, limits), grows, picks }
    }

    pub fn changes(&self, stmt: &Stmt) -> &[Change] {
        self.changes.get(&std::ptr::from_ref(stmt)).map_or(&[], Vec::as_slice)
    }
}

/// Statements are numbered in the order of the text. A slot has a value on every path before it is read, so one that
/// is first mentioned inside a loop never carries a value from one round to the next.
struct Finder {
    /// The first and the last statement that mention each slot.
    spans: Vec<(u32, u32)>,
    at: u32,
    /// What the open statements have changed so far.
    written: Vec<Slot>,
    changes: FxHashMap<*const Stmt, Vec<Change>>,
}

impl Finder {
    /// `round` is the first statement in the innermost loop around `block`.
    fn block(&mut self, block: &[Stmt], round: u32) {
        for stmt in block {
            self.at += 1;
            match stmt {
                Stmt::Let(slot, _) => self.written.push(*slot),
                Stmt::If { .. } | Stmt::Loop { .. } | Stmt::Scope(..) => self.compound(stmt, round),
                _ => {}
            }
        }
    }

    fn compound(&mut self, stmt: &Stmt, round: u32) {
        let (start, mark, is_loop) = (self.at, self.written.len(), matches!(stmt, Stmt::Loop { .. }));
        stmt.blocks().for_each(|inner| self.block(inner, if is_loop { start } else { round }));
        let change = |slot: Slot| {
            let (first, last) = self.spans[slot.index()];
            let lives_on = if is_loop { first < start } else { last >= self.at || first < round };
            (first < start || last >= self.at).then_some(Change { slot, is_new: first >= start, lives_on })
        };
        let mut changes: Vec<Change> = self.written.drain(mark..).filter_map(change).collect();
        changes.sort_unstable_by_key(|change| change.slot);
        changes.dedup_by_key(|change| change.slot);
        self.written.extend(changes.iter().map(|change| change.slot));
        self.changes.insert(stmt, changes);
    }
}

/// Walks backwards, from each use to what it is worked out from.
fn find_picks(block: &[Stmt], picks: &mut [bool]) {
    for stmt in block.iter().rev() {
        stmt.blocks().for_each(|inner| find_picks(inner, picks));
        let is_picking = matches!(stmt, Stmt::Let(slot, expr) if picks[slot.index()] && !expr.is_random());
        let mut mark = |operand: Operand| operand.slot().into_iter().for_each(|slot| picks[slot.index()] = true);
        match stmt {
            _ if is_picking => stmt.reads(&mut mark),
            Stmt::Let(
                _,
                Expr::Table(_, at)
                | Expr::Load { at, .. }
                | Expr::Store { at, .. }
                | Expr::Adjust { at, .. }
                | Expr::Nth { at, .. }
                | Expr::Count { low: at, .. }
                | Expr::Die(at)
                | Expr::Roll { dice: at, .. }
                | Expr::Keep { dice: at, .. },
            )
            | Stmt::Loop { times: Some(at), .. } => mark(*at),
            Stmt::Record { keys, .. } => keys.iter().copied().for_each(mark),
            _ => {}
        }
    }
}

/// Whether each slot is an array to split. Those that are copied into one another go together, and the counts of a
/// deck and the keys of a sort stay whole, since the engines have their own ways with those.
pub fn split_arrays(program: &Program, limits: Limits) -> Vec<bool> {
    let is_array = |slot: usize| matches!(program.slots[slot].kind, Kind::Array { .. });
    if !(0..program.slots.len()).any(is_array) {
        return vec![false; program.slots.len()];
    }
    let (mut families, mut bounds) = (UnionFind::new(program.slots.len()), Vec::new());
    let mut is_rolled = vec![false; program.slots.len()];
    visit(&program.body, &mut |stmt| {
        let Stmt::Let(slot, expr) = stmt else { return };
        let mut reads_rolled = !expr.is_arithmetic();
        expr.reads(&mut |operand| reads_rolled |= operand.slot().is_some_and(|read| is_rolled[read.index()]));
        is_rolled[slot.index()] |= reads_rolled;
        if let Expr::Copy(Operand::Slot(array)) | Expr::Store { array, .. } | Expr::Adjust { array, .. } = *expr
            && is_array(array.index())
        {
            families.union(array.index(), slot.index());
        }
        match *expr {
            Expr::Weighted { weights: array, .. } | Expr::Adjust { array, at: Operand::Slot(_), .. } => {
                bounds.push((array, 0));
            }
            Expr::Load { array, at: Operand::Slot(at) } | Expr::Store { array, at: Operand::Slot(at), .. } => {
                bounds.push((array, if is_rolled[at.index()] { limits.split } else { limits.split_in_loops }));
            }
            Expr::Order { keys, .. } => bounds.extend([(keys, 0), (*slot, 0)]),
            _ => {}
        }
    });
    let mut longest = vec![LONGEST_SPLIT; program.slots.len()];
    for (array, most) in bounds {
        let leader = families.find(array.index());
        longest[leader] = longest[leader].min(most);
    }
    let is_split = |slot: usize| is_array(slot) && program.slots[slot].kind.rows() <= longest[families.find(slot)];
    (0..program.slots.len()).map(is_split).collect()
}
