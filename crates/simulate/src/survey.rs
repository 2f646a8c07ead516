//! What lowering needs to know about a Program as a whole. None of it depends on the width of a column.
//!
//! Statements are numbered in the order of the text, outer ones first.

use std::ops::Range as Span;

use oddsmith_program::{Binary, Expr, Kind, Operand, Program, Range, Slot, SlotInfo, Stmt, Unary, UnionFind};

use crate::code::{WORD, Width};

/// Trials in a block. More make the last rounds of a loop cheaper, and fewer keep columns in the cache.
const LANES: [usize; 2] = [1 << 13, 1 << 15];
/// What the columns of a block may take of the second-level cache.
const COLUMN_BYTES: usize = 1 << 18;
/// Its arrays are likely to stay within the first figure, and with its columns are sure to stay within the second.
const ARRAY_BYTES: [usize; 2] = [1 << 21, 16 << 20];
/// A tail is only left off an array that is longer than this.
const KEPT_WHOLE: usize = 8;
/// A guess at the rounds of a loop.
const ROUNDS: u64 = 8;

#[derive(Clone, Copy)]
pub struct StmtFacts<'a> {
    stmt: &'a Stmt,
    parent: Option<usize>,
    /// The number of the statement that follows it and all that it holds.
    pub end: usize,
    pub needed: bool,
    /// Roughly the cycles for each word of this statement and the rest of its block.
    pub cost_onward: u64,
}

#[derive(Clone, Copy)]
pub struct SlotFacts {
    /// The first and the last statement that mention it.
    pub first: usize,
    pub last: usize,
    pub reads: usize,
    pub writes: usize,
    /// Arrays that are copied to each other share the width of this one.
    pub family: Slot,
    /// For the head of a family: the width that its constants and positions need.
    pub least: Width,
    /// For the head of a family whose arrays need not be kept whole.
    pub tail: Option<Tail>,
}

/// The end of an array, in which every item is the same word until a trial puts another there.
#[derive(Clone, Copy)]
pub struct Tail {
    pub start: usize,
    pub word: i64,
}

pub struct Survey<'a> {
    program: &'a Program,
    pub stmts: Vec<StmtFacts<'a>>,
    pub slots: Vec<SlotFacts>,
}

/// The most trials that run side by side.
pub fn trials_in_block(program: &Program) -> usize {
    Survey::new(program, true).lanes()
}

impl<'a> Survey<'a> {
    /// Without `records`, only what can keep a trial going or end it is needed.
    pub fn new(program: &'a Program, records: bool) -> Self {
        let unused = |slot| SlotFacts {
            first: usize::MAX,
            last: 0,
            reads: 0,
            writes: 0,
            family: Slot(slot),
            least: Width::I8,
            tail: None,
        };
        let mut survey = Self {
            program,
            stmts: Vec::with_capacity(2 * program.slots.len()),
            slots: (0..program.slots.len() as u32).map(unused).collect(),
        };
        survey.number(&program.body, None);
        survey.find_needed(records);
        survey.find_costs(&program.body, 0);
        survey.find_uses();
        survey.find_families();
        survey.find_tails();
        survey
    }

    fn number(&mut self, block: &'a [Stmt], parent: Option<usize>) {
        for stmt in block {
            let at = self.stmts.len();
            self.stmts.push(StmtFacts { stmt, parent, end: 0, needed: false, cost_onward: 0 });
            stmt.blocks().for_each(|inner| self.number(inner, Some(at)));
            self.stmts[at].end = self.stmts.len();
        }
    }

    /// The statements of `block`, which starts at number `start`.
    pub fn span(&self, block: &[Stmt], start: usize) -> Span<usize> {
        start..block.iter().fold(start, |at, _| self.stmts[at].end)
    }

    fn find_needed(&mut self, records: bool) {
        // The writes of each slot, as a chain from its last one.
        let mut last_write = vec![None; self.slots.len()];
        let mut write_before = vec![None; self.stmts.len()];
        let mut waiting = Vec::with_capacity(self.stmts.len());
        for (at, facts) in self.stmts.iter().enumerate() {
            match facts.stmt {
                Stmt::Let(slot, _) => write_before[at] = last_write[slot.index()].replace(at),
                Stmt::Loop { .. } | Stmt::Exit(_) | Stmt::Check { .. } => waiting.push(at),
                Stmt::Record { .. } if records => waiting.push(at),
                _ => {}
            }
        }
        while let Some(at) = waiting.pop() {
            if !std::mem::replace(&mut self.stmts[at].needed, true) {
                waiting.extend(self.stmts[at].parent);
                self.stmts[at].stmt.reads(&mut |operand| {
                    let last = operand.slot().and_then(|slot| last_write[slot.index()].take());
                    waiting.extend(std::iter::successors(last, |&write| write_before[write]));
                });
            }
        }
    }

    fn find_costs(&mut self, block: &[Stmt], start: usize) -> u64 {
        let (mut at, mut total) = (start, 0u64);
        for stmt in block {
            let (mut inner, mut cost) = (at + 1, 2);
            for block in stmt.blocks() {
                cost += self.find_costs(block, inner);
                inner = self.span(block, inner).end;
            }
            let cost = match stmt {
                _ if !self.stmts[at].needed => 0,
                Stmt::Let(slot, expr) => self.cost(*slot, expr),
                Stmt::Loop { times: Some(Operand::Const(times)), .. } => cost * (*times).clamp(1, 1000) as u64,
                Stmt::Loop { .. } => cost * ROUNDS,
                Stmt::Record { .. } => 10,
                _ => cost,
            };
            self.stmts[at].cost_onward = total;
            total += cost.min(1 << 24);
            at = self.stmts[at].end;
        }
        block.iter().fold(start, |at, _| {
            self.stmts[at].cost_onward = total - self.stmts[at].cost_onward;
            self.stmts[at].end
        });
        total
    }

    fn cost(&self, slot: Slot, expr: &Expr) -> u64 {
        match expr {
            Expr::Draw(odds) if odds.outcomes.len() <= 2 => 5,
            Expr::Draw(_) | Expr::Die(_) | Expr::Chance { .. } => 12,
            Expr::RealChance(_) | Expr::Uniform | Expr::Normal => 40,
            Expr::Unary(Unary::Exp | Unary::Ln, _)
            | Expr::Binary(Binary::RealPow | Binary::Gcd, ..)
            | Expr::Follow { .. } => 40,
            Expr::Table(..) | Expr::Binary(Binary::Mul | Binary::Div | Binary::Mod | Binary::Pow, ..) => 5,
            Expr::Load { array, .. } | Expr::Store { array, .. } | Expr::Adjust { array, .. } => {
                2 * self.rows(*array).min(64)
            }
            Expr::Weighted { weights: array, .. } | Expr::Order { keys: array, .. } => 12 + 2 * self.rows(*array),
            _ if self.program.slot(slot).kind == Kind::Real => 12,
            _ => 2 * self.rows(slot),
        }
    }

    fn rows(&self, slot: Slot) -> u64 {
        self.program.slot(slot).kind.rows() as u64
    }

    fn find_uses(&mut self) {
        for (at, facts) in self.stmts.iter().enumerate().filter(|(_, facts)| facts.needed) {
            facts.stmt.mentions(&mut |slot, is_written| {
                let slot = &mut self.slots[slot.index()];
                (slot.first, slot.last) = (slot.first.min(at), at);
                *(if is_written { &mut slot.writes } else { &mut slot.reads }) += 1;
            });
        }
    }

    fn find_families(&mut self) {
        let mut families = UnionFind::new(self.slots.len());
        let mut holds = Vec::new();
        for facts in &self.stmts {
            let Stmt::Let(slot, expr) = facts.stmt else { continue };
            let positions = |array: Slot| Range::new(0, self.rows(array) as i64);
            match *expr {
                Expr::Copy(Operand::Slot(array)) | Expr::Store { array, .. } | Expr::Adjust { array, .. }
                    if matches!(self.program.slot(array).kind, Kind::Array { .. }) =>
                {
                    families.union(array.index(), slot.index());
                }
                Expr::Array(ref items) => holds.push((*slot, Range::spanning(items.iter().copied()))),
                Expr::Vacant(word) => holds.push((*slot, Range::only(word))),
                Expr::Order { .. } => holds.push((*slot, positions(*slot))),
                Expr::Weighted { weights, .. } => holds.push((weights, positions(weights))),
                _ => {}
            }
        }
        for (slot, range) in holds {
            let head = &mut self.slots[families.find(slot.index())];
            head.least = head.least.max(Width::of(range));
        }
        self.slots.iter_mut().for_each(|slot| slot.family = Slot(families.find(slot.family.index()) as u32));
    }

    fn find_tails(&mut self) {
        let mut whole = Vec::new();
        for facts in &self.stmts {
            let Stmt::Let(slot, expr) = facts.stmt else { continue };
            let tail = match *expr {
                Expr::Vacant(word) => Tail { start: 0, word },
                Expr::Array(ref items) => {
                    let word = items.last().copied().unwrap_or(0);
                    Tail { start: items.iter().rposition(|&item| item != word).map_or(0, |at| at + 1), word }
                }
                Expr::Order { keys: array, .. } | Expr::Weighted { weights: array, .. } => {
                    whole.extend([*slot, array]);
                    continue;
                }
                _ => continue,
            };
            let head = self.slots[slot.index()].family.index();
            let known = self.slots[head].tail.get_or_insert(tail);
            known.start = known.start.max(tail.start);
            if known.word != tail.word || self.program.slot(*slot).kind.rows() <= KEPT_WHOLE {
                whole.push(*slot);
            }
        }
        for slot in whole {
            let head = self.slots[slot.index()].family.index();
            self.slots[head].tail = None;
        }
    }

    pub fn tail(&self, array: Slot) -> Option<Tail> {
        self.slots[self.slots[array.index()].family.index()].tail
    }

    /// A guess at how many of a slot's rows are kept. A list is mostly far short of its capacity.
    fn likely_rows(&self, slot: Slot) -> usize {
        let rows = self.program.slot(slot).kind.rows();
        self.tail(slot).map_or(rows, |tail| tail.start.max(rows / 3))
    }

    /// How many columns cross the ends of a stretch.
    pub fn carried(&self, span: Span<usize>) -> u64 {
        let mut crossing = Vec::with_capacity(span.len());
        for facts in self.stmts[span.clone()].iter().filter(|facts| facts.needed) {
            facts.stmt.mentions(&mut |slot, _| crossing.extend((!self.lives_within(slot, &span)).then_some(slot)));
        }
        crossing.sort_unstable();
        crossing.dedup();
        crossing.into_iter().map(|slot| self.likely_rows(slot) as u64).sum()
    }

    pub fn lives_within(&self, slot: Slot, span: &Span<usize>) -> bool {
        let facts = &self.slots[slot.index()];
        span.start <= facts.first && facts.last < span.end
    }

    /// The trials in a block.
    pub fn lanes(&self) -> usize {
        let columns = self.peak(|_, info| match info.kind {
            Kind::Whole if !Range::TRUTH.covers(info.range) => Width::of(info.range).min(Width::I16).bytes(),
            Kind::Real => Width::I64.bytes(),
            _ => 0,
        });
        let likely = self.peak(|slot, info| match info.kind {
            Kind::Array { real: false, .. } => self.likely_rows(slot) * Width::of(info.range).min(Width::I16).bytes(),
            Kind::Array { real: true, .. } => self.likely_rows(slot) * Width::I64.bytes(),
            _ => 0,
        });
        let most = self.peak(|_, info| match info.kind {
            Kind::Array { len, .. } => len * Width::of(info.range).bytes(),
            _ => 0,
        });
        let (cached, allowed) = (ARRAY_BYTES[0] / likely.max(1), ARRAY_BYTES[1] / (most + columns).max(1));
        let lanes = (COLUMN_BYTES / (columns + 2)).clamp(LANES[0], LANES[1]).min(cached.max(8 * WORD)).min(allowed);
        if lanes < WORD { lanes.max(1) } else { lanes / WORD * WORD }
    }

    /// About the most bytes that a trial has in use at once.
    fn peak(&self, bytes: impl Fn(Slot, &SlotInfo) -> usize) -> usize {
        let mut changes = vec![0isize; self.stmts.len() + 1];
        for (slot, facts) in (0..).map(Slot).zip(&self.slots).filter(|(_, facts)| facts.writes > 0) {
            let bytes = bytes(slot, self.program.slot(slot)) as isize;
            changes[facts.first] += bytes;
            changes[facts.last + 1] -= bytes;
        }
        let in_use = changes.iter().scan(0, |in_use, change| {
            *in_use += change;
            Some(*in_use as usize)
        });
        in_use.max().unwrap_or(0)
    }
}
