//! Writes single statements, leaving out those whose outcome is already known.

use std::hash::Hash;
use std::sync::Arc;

use oddsmith_check::ITEM_LIMIT;
use oddsmith_program::hash::stable_hash;
use oddsmith_program::{
    Binary, Blame, Block, Expr, Failure, Fault, Kind, Operand, Program, Range, Site, Slot, Stmt, Unary,
};
use oddsmith_syntax::{Diagnostic, Span};
use oddsmith_walk::arithmetic::Checked;
use oddsmith_walk::complaint::{self, Complaint};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Capacities;

pub const ZERO: Operand = Operand::Const(0);
pub const ONE: Operand = Operand::Const(1);

/// The longest table that later look-ups are composed with.
const COMPOSED: usize = 256;

/// A bound on a length is taken for a real one up to this size.
const NEAR: i64 = 256;

/// Why lowering stopped short of a value.
pub enum Stop {
    Error(Box<Diagnostic>),
    /// No trial gets past here: it has left by `break`, `continue` or `return`, or failed.
    Diverged,
}

pub type Lowered<T> = Result<T, Stop>;

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Stop::Error(Box::new(error))
    }
}

/// `None` if no trial gets there.
pub fn reached<T>(lowered: Lowered<T>) -> Lowered<Option<T>> {
    match lowered {
        Err(Stop::Diverged) => Ok(None),
        other => other.map(Some),
    }
}

#[derive(Default)]
pub struct Emitter {
    pub program: Program,
    /// The block that is being written.
    pub code: Block,
    /// What is being lowered, and the calls that led there.
    pub span: Span,
    pub calls: Arc<[Span]>,
    /// The key of the routine that is being written, or else 0.
    pub routine: u64,
    pub capacities: Capacities,
    /// How many statements have been written, those that were taken back included.
    pub written: usize,
    /// Every word that a slot can hold, in rising order, where they are fewer than its range says.
    pub listed: FxHashMap<Slot, Arc<[i64]>>,
    /// For a slot that is a function of one position: its word for each, and the position.
    tabled: FxHashMap<Slot, (Arc<[i64]>, Operand)>,
    /// How many checks have been written.
    pub checks: usize,
    /// The fractions that are known to be in their lowest terms.
    pub in_lowest_terms: FxHashSet<[Operand; 2]>,
    /// The last mistake of value that every trial to reach it would make.
    pub certain_failure: Option<Failure>,
}

impl Emitter {
    pub fn new(capacities: Capacities) -> Self {
        Self { capacities, ..Self::default() }
    }

    pub fn site(&self) -> Site {
        Site { span: self.span, calls: self.calls.clone() }
    }

    /// Names what plays `role` here, from one pass to the next.
    pub fn key(&self, role: impl Hash) -> u64 {
        stable_hash((self.routine, self.span, &self.calls, role))
    }

    pub fn range(&self, operand: Operand) -> Range {
        self.program.range(operand)
    }

    pub fn emit(&mut self, stmt: Stmt) {
        self.written += 1;
        self.code.push(stmt);
    }

    /// Does `work` with its statements going to the end of `block`.
    pub fn in_block<T>(&mut self, block: Block, work: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = std::mem::replace(&mut self.code, block);
        let done = work(self);
        (std::mem::replace(&mut self.code, outer), done)
    }

    /// A new slot with the value of `expr`, which stays in `range`.
    pub fn slot(&mut self, kind: Kind, range: Range, expr: Expr) -> Slot {
        let slot = self.program.add_slot(kind, if kind.is_real() { Range::ANY } else { range });
        self.emit(Stmt::Let(slot, expr));
        slot
    }

    pub fn whole(&mut self, expr: Expr) -> Operand {
        self.whole_in(Range::ANY, expr)
    }

    /// The whole number that `expr` gives, which the caller knows to be in `bounds`.
    pub fn whole_in(&mut self, bounds: Range, expr: Expr) -> Operand {
        if let Some(known) = expr.reduce(|operand| self.range(operand)) {
            return self.narrowed(known, bounds);
        }
        let range = expr.range(&self.program, |operand| self.range(operand)).intersect(bounds);
        match range.count() {
            0 => Operand::Const(bounds.filler()),
            1 if !matches!(expr, Expr::Choose(_)) => Operand::Const(range.low),
            _ => {
                let tabled = self.as_table(&expr);
                let slot = self.slot(Kind::Whole, range, expr);
                self.tabled.extend(tabled.map(|tabled| (slot, tabled)));
                slot.into()
            }
        }
    }

    /// `expr` as a look-up, if it is one, or is a short one with a constant added.
    fn as_table(&self, expr: &Expr) -> Option<(Arc<[i64]>, Operand)> {
        match expr {
            Expr::Table(words, position) => Some((words.clone(), *position)).filter(|_| words.len() <= COMPOSED),
            &Expr::Binary(op @ (Binary::Add | Binary::Sub), Operand::Slot(slot), Operand::Const(by)) => {
                self.tabled.get(&slot).map(|(words, at)| (words.iter().map(|&word| op.apply(word, by)).collect(), *at))
            }
            _ => None,
        }
    }

    pub fn real(&mut self, expr: Expr) -> Operand {
        match expr.reduce(|_| Range::ANY).filter(|_| !matches!(expr, Expr::Select(Operand::Slot(_), ..))) {
            Some(known) => known,
            None => self.slot(Kind::Real, Range::ANY, expr).into(),
        }
    }

    pub fn op(&mut self, op: Binary, a: Operand, b: Operand) -> Operand {
        if op.gives_real() { self.real(Expr::Binary(op, a, b)) } else { self.whole(Expr::Binary(op, a, b)) }
    }

    pub fn unary(&mut self, op: Unary, a: Operand) -> Operand {
        if op.gives_real() { self.real(Expr::Unary(op, a)) } else { self.whole(Expr::Unary(op, a)) }
    }

    pub fn not(&mut self, test: Operand) -> Operand {
        self.unary(Unary::Not, test)
    }

    pub fn next(&mut self, word: Operand) -> Operand {
        self.op(Binary::Add, word, ONE)
    }

    pub fn is(&mut self, word: Operand, value: usize) -> Operand {
        self.op(Binary::Eq, word, Operand::Const(value as i64))
    }

    /// `word`, which the caller knows to be in `range`.
    pub fn narrowed(&mut self, word: Operand, range: Range) -> Operand {
        let inside = self.range(word).intersect(range);
        match inside.single() {
            _ if inside == self.range(word) || inside.is_empty() => word,
            Some(only) => Operand::Const(only),
            None => self.copy(word, inside),
        }
    }

    /// What the whole number `word` is now, in `range`, whatever is done to its slot later.
    pub fn copy(&mut self, word: Operand, range: Range) -> Operand {
        let copy = self.slot(Kind::Whole, range, Expr::Copy(word));
        if let Some(tabled) = word.slot().and_then(|slot| self.tabled.get(&slot)) {
            self.tabled.insert(copy, tabled.clone());
        }
        if let Some(words) = word.slot().and_then(|slot| self.listed.get(&slot)) {
            self.listed.insert(copy, words.iter().copied().filter(|&word| range.contains(word)).collect());
        }
        copy.into()
    }

    /// The word at `position`, which lies among them.
    pub fn look_up(&mut self, words: impl IntoIterator<Item = i64>, position: Operand) -> Operand {
        let words: Arc<[i64]> = words.into_iter().collect();
        self.written += words.len() / 64;
        // A look-up of a look-up is one look-up, as from a kind of card to its row to its cost.
        if let Some((inner, at)) = position.slot().and_then(|slot| self.tabled.get(&slot)).cloned() {
            let reached = self.range(position).intersect(Range::new(0, words.len() as i64 - 1));
            if !reached.is_empty() {
                return self.look_up(
                    inner.iter().map(|&at| words[at.clamp(reached.low, reached.high) as usize]).collect::<Vec<_>>(),
                    at,
                );
            }
        }
        self.whole_in(Range::spanning(words.iter().copied()), Expr::Table(words, position))
    }

    /// Every word that `word` can be, in rising order, if there are at `most` so many.
    pub fn outcomes(&self, word: Operand, most: usize) -> Option<Arc<[i64]>> {
        let range = self.range(word);
        let listed = word.slot().and_then(|slot| self.listed.get(&slot)).cloned();
        let all = listed.or_else(|| (range.count() <= most as u64).then(|| (range.low..=range.high).collect()));
        all.filter(|words| (1..=most).contains(&words.len()))
    }

    /// `a` if `test` holds, and else `b`. They go in a slot of this `kind` and `range`.
    pub fn select(&mut self, (kind, range): (Kind, Range), test: Operand, a: Operand, b: Operand) -> Operand {
        match (kind, test) {
            (_, Operand::Const(test)) => [b, a][usize::from(test != 0)],
            _ if a == b => a,
            (Kind::Whole, _) => self.whole_in(range, Expr::Select(test, a, b)),
            (Kind::Real, _) => self.real(Expr::Select(test, a, b)),
            _ => {
                let slot = self.program.add_slot(kind, range);
                let [then, otherwise] = [a, b].map(|source| vec![Stmt::Let(slot, Expr::Copy(source))]);
                self.emit(Stmt::If { test, then, otherwise });
                slot.into()
            }
        }
    }

    /// `a` if `test` holds, and else `b`, of two whole numbers.
    pub fn either(&mut self, test: Operand, a: Operand, b: Operand) -> Operand {
        self.select((Kind::Whole, Range::ANY), test, a, b)
    }

    /// The statements that count the rounds of a loop from 0: one before it, and two that give each round its number.
    pub fn counter(&mut self, times: Operand) -> impl Fn(&mut Self) -> Operand + use<> {
        let most = self.range(times).high.max(1);
        let counter = self.slot(Kind::Whole, Range::new(0, most), Expr::Copy(ZERO));
        self.program.slots[counter.index()].name = Some("the count of rounds".into());
        move |emit| {
            let at = emit.copy(counter.into(), Range::new(0, most - 1));
            let next = emit.slot(Kind::Whole, Range::new(1, most), Expr::Binary(Binary::Add, at, ONE));
            emit.emit(Stmt::Let(counter, Expr::Copy(next.into())));
            at
        }
    }

    /// A loop whose `round` only changes slots in place.
    pub fn repeat(&mut self, times: Operand, round: impl FnOnce(&mut Self, Operand) -> Lowered<()>) -> Lowered<()> {
        if self.range(times).high <= 0 {
            return Ok(());
        }
        let count = self.counter(times);
        let (body, lowered) = self.in_block(Block::new(), |emit| {
            let at = count(emit);
            round(emit, at)
        });
        self.emit(Stmt::Loop { times: Some(times), body, site: self.site() });
        reached(lowered).map(drop)
    }

    /// Makes it a mistake of value for `value` to be outside `range`, and gives it back known to be inside.
    pub fn check(&mut self, value: Operand, range: Range, complaint: impl FnOnce() -> Complaint) -> Lowered<Operand> {
        self.check_as(Blame::Scenario, value, range, complaint)
    }

    pub fn check_as(
        &mut self,
        blame: Blame,
        value: Operand,
        range: Range,
        complaint: impl FnOnce() -> Complaint,
    ) -> Lowered<Operand> {
        if range.covers(self.range(value)) {
            return Ok(value);
        }
        self.checks += 1;
        let Complaint { message, fix } = complaint();
        let fault = Arc::new(Fault { blame, site: self.site(), message, fix });
        if self.range(value).intersect(range).is_empty() {
            let mut is_known = true;
            fault.message.reads(&mut |shown| is_known &= shown.constant().is_some());
            self.certain_failure = is_known.then(|| fault.raise(|_| 0));
            self.emit(Stmt::Check { value: ZERO, range: Range::TRUE, fault });
            return Err(Stop::Diverged);
        }
        self.emit(Stmt::Check { value, range, fault });
        Ok(self.narrowed(value, range))
    }

    pub fn assert(&mut self, test: Operand, complaint: impl FnOnce() -> Complaint) -> Lowered<()> {
        self.check(test, Range::TRUE, complaint).map(drop)
    }

    /// A mistake of value for any trial that gets here.
    pub fn fail<T>(&mut self, complaint: Complaint) -> Lowered<T> {
        self.assert(ZERO, || complaint)?;
        Err(Stop::Diverged)
    }

    /// What was worked out from constants, or else its mistake for the trials that get here.
    pub fn sound<T>(&mut self, checked: Checked<T>) -> Lowered<T> {
        checked.or_else(|complaint| self.fail(complaint))
    }

    /// Whether a guess that was made here has proved wrong.
    pub fn has_misspeculated(&self) -> bool {
        self.capacities.level(self.span) > 0
    }

    /// The guess at the length of a list that is made here, where none can be worked out.
    pub fn guess(&self) -> i64 {
        Capacities::LENGTHS[self.capacities.level(self.span)]
    }

    /// Holds the length of a list or deck to `most`, which is a guess if it is under the limit.
    pub fn check_length(&mut self, len: Operand, most: i64) -> Lowered<Operand> {
        let blame = if most < ITEM_LIMIT && self.range(len).low <= ITEM_LIMIT {
            Blame::Misspeculation
        } else {
            Blame::Scenario
        };
        self.check_as(blame, len, Range::new(0, most.min(ITEM_LIMIT)), complaint::too_many_items)
    }

    /// The length to allow a list whose length is in `len`. A bound that is far off, and far past the `longest` list
    /// so far, is most likely no real one.
    pub fn likely(&self, len: Range, longest: i64) -> Range {
        let high = if len.high <= NEAR.max(2 * longest) { len.high } else { len.high.min(len.low.max(self.guess())) };
        Range::new(len.low.clamp(0, ITEM_LIMIT), high.clamp(0, ITEM_LIMIT))
    }
}
