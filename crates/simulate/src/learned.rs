//! The speculations that make a block small: how wide each column is, and how many of an array's rows are ever used.
//!
//! Each starts low, and is raised when a run overflows it. None of them changes which dice a trial gets.

use oddsmith_program::{Expr, Interpreter, Operand, Program, Range, Slot, Stmt};
use rustc_hash::FxHashMap;

use crate::analysis::Analysis;
use crate::code::{Overflow, Width};
use crate::kernel::Halt;

/// Once so many slots have overflowed a width, all others start with it, which bounds the restarts.
const MANY_SLOTS: u64 = 24;
/// To compile a statement again takes about as long as narrow lanes save in so many runs of one. So a short run gives
/// up on them after fewer restarts.
const RUNS_FOR_RESTART: u64 = 100_000;
/// Most lists in a game are shorter than this most of the time.
const FEWEST_ROWS: usize = 4;
/// After so many restarts, a few interpreted trials are a quicker way to learn the rest.
const WATCHED_AFTER: [u64; 2] = [2, 8];
/// For each restart so far: the trials, and the steps for each statement of the Program.
const WATCHED: [u64; 2] = [16, 25];

pub struct LearnedSizes {
    widths: Vec<Width>,
    floor: Width,
    /// How many slots have overflowed each width, and how many may before it is given up.
    overflowed: [u64; 5],
    allowed: u64,
    trials: u64,
    /// By the length of an array, since the columns of one list all need the same.
    rows: FxHashMap<usize, usize>,
    restarts: u64,
    pub counts_rounds: bool,
}

impl LearnedSizes {
    /// For a run of so many `trials`.
    pub fn new(slots: usize, trials: u64) -> Self {
        let (widths, rows) = (vec![Width::I8; slots], FxHashMap::default());
        Self {
            widths,
            floor: Width::I8,
            overflowed: [0; 5],
            allowed: MANY_SLOTS,
            trials,
            rows,
            restarts: 0,
            counts_rounds: false,
        }
    }

    pub fn width(&self, slot: Slot) -> Width {
        self.exact_width(slot).max(self.floor)
    }

    /// The width that this very slot has needed.
    pub fn exact_width(&self, slot: Slot) -> Width {
        self.widths[slot.index()]
    }

    /// How many rows to keep of an array that has `len`, where the rest are vacant.
    pub fn rows(&self, len: usize) -> usize {
        self.rows.get(&len).map_or(FEWEST_ROWS, |&rows| rows).min(len)
    }

    /// Whether `halt` was news.
    pub fn learn(&mut self, halt: &Halt, program: &Program, analysis: &Analysis) -> bool {
        match *halt {
            Halt::Overflow(Overflow::Slot(slot, width)) if self.exact_width(slot) <= width => {
                self.widths[slot.index()] = width.wider();
                self.overflowed[width as usize] += 1;
                if self.overflowed[width as usize] >= self.allowed {
                    self.floor = self.floor.max(width.wider());
                }
            }
            Halt::Overflow(Overflow::Rows { len, kept }) if self.rows(len) <= kept => self.allow_row(len, kept),
            Halt::Uncounted => return !std::mem::replace(&mut self.counts_rounds, true),
            _ => return false,
        }
        self.restarts += 1;
        if WATCHED_AFTER.contains(&self.restarts) {
            self.watch(program, analysis);
        }
        true
    }

    /// With as many to spare: a restart costs much, and rows that no trial reaches cost little.
    fn allow_row(&mut self, len: usize, row: usize) {
        let rows = self.rows(len).max(2 * row + 1);
        self.rows.insert(len, rows);
    }

    fn watch(&mut self, program: &Program, analysis: &Analysis) {
        let mut seen = vec![Range::only(0); program.slots.len()];
        let [trials, steps] = WATCHED.map(|each| each * self.restarts);
        let mut interpreter = Interpreter::new(program);
        let watched = interpreter.sample(trials, steps * analysis.stmts.len() as u64, |stmt, words| {
            let read = |operand: Operand| operand.slot().map_or(program.range(operand).low, |slot| words[slot.index()]);
            let mut note = |slot: Slot, word: i64| seen[slot.index()] = seen[slot.index()].union(Range::only(word));
            stmt.reads(&mut |operand| operand.slot().into_iter().for_each(|slot| note(slot, read(operand))));
            if let &Stmt::Let(array, Expr::Store { at, value, .. } | Expr::Adjust { at, by: value, .. }) = stmt {
                note(analysis.slots[array.index()].family, read(value));
                let len = program.slot(array).kind.rows();
                self.allow_row(len, (read(at).max(0) as usize).min(len));
            }
        });
        let runs = self.trials.saturating_mul(interpreter.steps / watched.max(1)) / analysis.stmts.len() as u64;
        self.allowed = (runs / RUNS_FOR_RESTART).min(MANY_SLOTS);
        for ((width, seen), info) in self.widths.iter_mut().zip(seen).zip(&program.slots) {
            if !info.kind.is_real() {
                *width = Width::of(seen).max(*width);
            }
        }
    }
}
