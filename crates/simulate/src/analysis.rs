//! What lowering needs to know about a Program as a whole. None of it depends on the width of a column.
//!
//! Statements are numbered in the order of the text, outer ones first.

use std::ops::Range as Span;

use oddsmith_program::{Expr, Kind, Needed, Operand, Program, Range, Slot, Stmt, UnionFind};

use crate::code::Width;

/// A tail is only left off an array that is longer than this.
const KEPT_WHOLE: usize = 8;

#[derive(Clone, Copy)]
pub struct StmtFacts<'a> {
    pub stmt: &'a Stmt,
    /// The number of the statement that follows it and all that it holds.
    pub end: usize,
    pub needed: bool,
    /// For an assignment: whether a lane that waits elsewhere may still want what the slot held before.
    pub is_masked: bool,
}

#[derive(Clone, Copy)]
pub struct SlotFacts {
    /// The first and the last statement that mention it.
    pub first: usize,
    pub last: usize,
    pub reads: usize,
    pub writes: usize,
    /// Whether it only ever holds one value for all lanes, as the count of a loop's rounds does.
    pub is_uniform: bool,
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

pub struct Analysis<'a> {
    pub program: &'a Program,
    pub stmts: Vec<StmtFacts<'a>>,
    pub slots: Vec<SlotFacts>,
}

impl<'a> Analysis<'a> {
    /// Without `records`, only what can keep a trial going or end it is needed.
    pub fn new(program: &'a Program, records: bool) -> Self {
        let unused = |slot| SlotFacts {
            first: usize::MAX,
            last: 0,
            reads: 0,
            writes: 0,
            is_uniform: true,
            family: Slot(slot),
            least: Width::I8,
            tail: None,
        };
        let mut analysis = Self {
            program,
            stmts: Vec::with_capacity(2 * program.slots.len()),
            slots: (0..program.slots.len() as u32).map(unused).collect(),
        };
        let is_root = |stmt: &Stmt| match stmt {
            Stmt::Record { .. } => records,
            _ => matches!(stmt, Stmt::Loop { .. } | Stmt::Exit(_) | Stmt::Check { .. }),
        };
        analysis.number(&program.body, &Needed::find(program, is_root));
        analysis.find_uses();
        analysis.find_masks(&program.body, 0, [&(0..analysis.stmts.len()); 2], false);
        analysis.find_varying();
        analysis.find_families();
        analysis.find_tails();
        analysis
    }

    /// Says whether anything in `block` is needed.
    fn number(&mut self, block: &'a [Stmt], needed: &Needed<impl Fn(&Stmt) -> bool>) -> bool {
        block.iter().fold(false, |any, stmt| {
            let at = self.stmts.len();
            self.stmts.push(StmtFacts { stmt, end: 0, needed: false, is_masked: false });
            let inside = stmt.blocks().fold(false, |any, inner| self.number(inner, needed) | any);
            (self.stmts[at].end, self.stmts[at].needed) = (self.stmts.len(), needed.keeps(stmt, inside));
            any | self.stmts[at].needed
        })
    }

    /// The statements of `block`, which starts at number `start`.
    pub fn span(&self, block: &[Stmt], start: usize) -> Span<usize> {
        start..block.iter().fold(start, |at, _| self.stmts[at].end)
    }

    /// `outer` and `round` are the two innermost loops, or else the whole trial. If `block` `is_whole_round`, every
    /// lane that is still in the innermost loop runs it.
    fn find_masks(&mut self, block: &[Stmt], start: usize, [outer, round]: [&Span<usize>; 2], is_whole_round: bool) {
        let (span, mut at) = (self.span(block, start), start);
        for stmt in block {
            let mut inner_start = at + 1;
            let is_exit = stmt.blocks().any(|arm| matches!(arm[..], [Stmt::Exit(_)]));
            for inner in stmt.blocks() {
                let inside = self.span(inner, inner_start);
                match stmt {
                    Stmt::Loop { .. } => self.find_masks(inner, inside.start, [round, &inside], true),
                    Stmt::If { .. } => self.find_masks(inner, inside.start, [outer, round], is_whole_round && is_exit),
                    _ => self.find_masks(inner, inside.start, [outer, round], false),
                }
                inner_start = inside.end;
            }
            if let Stmt::Let(slot, _) = *stmt {
                let dies_with_loop = is_whole_round && self.lives_within(slot, &(outer.start..round.end));
                let own = if self.slots[slot.index()].first == at { round } else { &span };
                self.stmts[at].is_masked = !dies_with_loop && !self.lives_within(slot, own);
            }
            at = self.stmts[at].end;
        }
    }

    /// Uniformity analysis, as in compilers for GPUs (Coutinho, Sampaio, Pereira and Meira, "Divergence analysis and
    /// optimizations", 2011). A slot varies if it is ever rolled, written under a mask, or made from one that varies.
    fn find_varying(&mut self) {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for facts in self.stmts.iter().filter(|facts| facts.needed) {
                let Stmt::Let(slot, expr) = facts.stmt else { continue };
                if self.slots[slot.index()].is_uniform {
                    let mut varies = facts.is_masked || !expr.is_arithmetic();
                    expr.reads(&mut |operand| varies |= !self.is_uniform(operand));
                    (self.slots[slot.index()].is_uniform, has_changed) = (!varies, has_changed | varies);
                }
            }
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
    pub fn likely_rows(&self, slot: Slot) -> usize {
        let rows = self.program.slot(slot).kind.rows();
        self.tail(slot).map_or(rows, |tail| tail.start.max(rows / 3))
    }

    /// Whether `operand` is the same in every running lane.
    pub fn is_uniform(&self, operand: Operand) -> bool {
        operand.slot().is_none_or(|slot| self.slots[slot.index()].is_uniform)
    }

    pub fn lives_within(&self, slot: Slot, span: &Span<usize>) -> bool {
        let facts = &self.slots[slot.index()];
        span.start <= facts.first && facts.last < span.end
    }
}
