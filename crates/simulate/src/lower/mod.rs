//! Turns a Program into operations on columns. This file has the control flow, which becomes masks.

mod arrays;
mod chains;
mod chance;
mod numbers;
mod values;

use std::ops::Range as Span;
use std::sync::Arc;

use oddsmith_program::{
    Binary, Expr, Fault, Format, Label, Operand, Program, ROUND_LIMIT, Range, Site, Slot, Stmt, cost,
};
use rustc_hash::FxHashMap;

use self::chains::Chains;
pub use self::chance::TableCache;
use self::values::{UNUSED, Value};
use crate::analysis::Analysis;
use crate::code::{Action, Arith, Code, Holds, Op, Overflow, Packing, Reg, RegInfo, Region, Repeats, Width};
use crate::learned::LearnedSizes;
use crate::pools::Source;
use crate::regions::Regions;

/// A segment that costs less is run without first looking whether any lane is in it.
const WORTH_A_LOOK: f64 = 6.0 * cost::SIMPLE;
/// How often one block looks again after some lanes have left it.
const MOST_LOOKS: usize = 16;

/// A branch, scope or loop that is being lowered, and the lanes that are still in it.
struct Level {
    mask: Reg,
    label: Option<Label>,
    /// Whether an `Exit` has taken lanes from the mask since the last look at it.
    thinned: bool,
}

struct Lowerer<'a> {
    source: &'a Source<'a>,
    program: &'a Program,
    analysis: &'a Analysis<'a>,
    regions: &'a Regions<'a>,
    learned: &'a LearnedSizes,
    tables: &'a mut TableCache,
    code: Code,
    constants: FxHashMap<(i64, Width), Reg>,
    values: Vec<Option<Value>>,
    levels: Vec<Level>,
    /// The lanes for which the current operation counts.
    running: Reg,
    /// For a slot that is 0 unless a test holds: the test, and its value then.
    gated: FxHashMap<Slot, (Operand, Operand)>,
    chains: Chains,
    /// Each trial's loop rounds, set to overflow at the limit.
    rounds: Option<Reg>,
}

pub fn lower(
    source: &Source,
    analysis: &Analysis,
    regions: &Regions,
    learned: &LearnedSizes,
    tables: &mut TableCache,
) -> Code {
    let mut regs = Vec::with_capacity(3 * analysis.stmts.len());
    regs.extend([(Holds::Constant(1), true), (Holds::Variable, false)].map(|(holds, is_uniform)| RegInfo {
        width: Width::Bit,
        holds,
        is_uniform,
    }));
    let mut lowerer = Lowerer {
        source,
        program: &source.program,
        analysis,
        regions,
        learned,
        tables,
        code: Code { regs, ops: Vec::with_capacity(2 * analysis.stmts.len()) },
        constants: FxHashMap::from_iter([((1, Width::Bit), Reg::ALL)]),
        values: vec![None; analysis.slots.len()],
        levels: Vec::new(),
        running: Reg::TRIALS,
        gated: FxHashMap::default(),
        chains: Chains::default(),
        rounds: None,
    };
    if learned.counts_rounds {
        lowerer.rounds = Some(lowerer.counter(Value::Constant(i64::from(i32::MAX) - ROUND_LIMIT as i64), Width::I32));
    }
    lowerer.within(Reg::TRIALS, None, |lowerer| lowerer.block(&source.program.body, 0));
    lowerer.code
}

impl Lowerer<'_> {
    fn within(&mut self, mask: Reg, label: Option<Label>, lower: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.running, mask);
        self.levels.push(Level { mask, label, thinned: false });
        lower(self);
        self.levels.pop();
        self.running = outer;
    }

    fn block(&mut self, block: &[Stmt], start: usize) {
        let span = self.analysis.span(block, start);
        let (mut at, mut looks) = (start, 0);
        for stmt in block {
            let facts = &self.analysis.stmts[at];
            if facts.needed {
                let thinned = self.levels.last_mut().is_some_and(|level| std::mem::take(&mut level.thinned));
                if thinned && self.regions.cost(at) >= WORTH_A_LOOK && looks < MOST_LOOKS {
                    self.open(at..span.end, None);
                    looks += 1;
                }
                self.stmt(stmt, at);
            }
            if matches!(stmt, Stmt::Exit(_)) {
                break;
            }
            at = facts.end;
        }
        (0..looks).for_each(|_| self.close());
    }

    fn open(&mut self, span: Span<usize>, repeats: Option<Repeats>) {
        let (cost, packing) = match span.is_empty() {
            true => (0.0, Packing { columns: f64::INFINITY, ..Packing::default() }),
            false => (self.regions.cost(span.start), self.regions.packing(span.start)),
        };
        let region = Region { cost, packing, repeats };
        self.effect(Action::Open(Box::new(region)), &[], self.running);
    }

    fn close(&mut self) {
        self.effect(Action::Close, &[], self.running);
    }

    fn stmt(&mut self, stmt: &Stmt, at: usize) {
        match stmt {
            Stmt::Let(slot, expr) => self.assign(*slot, expr, self.analysis.stmts[at].is_masked),
            Stmt::If { test, then, otherwise } => self.branch(*test, [then, otherwise], at),
            Stmt::Loop { times, body, site } => {
                let mask = self.submask(Value::Constant(1));
                self.within(mask, None, |lowerer| lowerer.repeat(*times, body, Some(site), at));
            }
            Stmt::Scope(label, body) => {
                let mask = self.submask(Value::Constant(1));
                self.within(mask, Some(*label), |lowerer| match &body[..] {
                    [Stmt::Loop { times, body, site }] => {
                        lowerer.repeat(*times, body, (!lowerer.source.owns_label(*label)).then_some(site), at + 1);
                    }
                    _ => lowerer.block(body, at + 1),
                });
            }
            Stmt::Exit(label) => self.exit(*label, Value::Constant(1)),
            Stmt::Check { value, range, fault } => self.check(*value, *range, fault),
            Stmt::Record { metric, keys, value } => {
                let keys = keys.iter().map(|&key| self.whole(self.read(key))).collect();
                let value = match self.program.metrics[*metric].format {
                    Format::Real => self.fitted(self.read(*value), Width::I64),
                    _ => self.stored(self.read(*value)),
                };
                self.effect(Action::Record(*metric), &[value], self.running).more = keys;
            }
            Stmt::Call(_) => unreachable!("a Program with routines goes straight to the compiled engine"),
            Stmt::Say(_) => {}
        }
    }

    fn branch(&mut self, test: Operand, blocks: [&[Stmt]; 2], at: usize) {
        let test = self.truth(self.read(test));
        let starts = [at + 1, self.analysis.span(blocks[0], at + 1).end];
        for (side, leaves) in [(0, test), (1, test.not())] {
            if let [Stmt::Exit(label)] = blocks[side] {
                self.exit(*label, leaves);
                return self.block(blocks[1 - side], starts[1 - side]);
            }
        }
        let mut takes = test;
        for (block, start) in blocks.into_iter().zip(starts) {
            let span = self.analysis.span(block, start);
            if !self.analysis.stmts[span.clone()].iter().any(|facts| facts.needed) {
                takes = takes.not();
                continue;
            }
            let mask = self.submask(takes);
            let looks = self.regions.cost(start) >= WORTH_A_LOOK;
            self.within(mask, None, |lowerer| {
                if looks {
                    lowerer.open(span, None);
                }
                lowerer.block(block, start);
                if looks {
                    lowerer.close();
                }
            });
            // The first block may have changed the test. Lanes that it took away are in neither mask.
            takes = Value::bits(mask).not();
        }
    }

    /// Takes the running lanes for which `test` holds out of every level up to the scope `label`.
    fn exit(&mut self, label: Label, test: Value) {
        let scope = self.levels.iter().rposition(|level| level.label == Some(label)).expect("an exit has a scope");
        let leaving = match test {
            _ if scope + 1 == self.levels.len() => test,
            // The running mask is the last to change.
            Value::Constant(1) => Value::bits(self.running),
            _ => Value::bits(self.submask(test)),
        };
        for level in scope..self.levels.len() {
            self.levels[level].thinned = true;
            self.keep_in(self.levels[level].mask, leaving.not());
        }
    }

    /// Lowers a loop that owns the running mask.
    fn repeat(&mut self, times: Option<Operand>, body: &[Stmt], site: Option<&Site>, at: usize) {
        let (times, count) = match times.map(|times| (times, self.read(times))) {
            None => (u64::MAX, None),
            Some((Operand::Const(times), _)) => (times.max(0) as u64, None),
            Some((_, times)) => (u64::MAX, Some(self.start_count(times))),
        };
        self.go_on_while_short(count);
        self.chains.forget(|_| true);
        self.open(self.analysis.span(body, at + 1), Some(Repeats { times, site: site.cloned() }));
        self.block(body, at + 1);
        if let (Some(rounds), Some(_)) = (self.rounds, site) {
            let one = self.constant(1, Width::I32);
            let raise = Action::Arith(Arith::Add, Some(Overflow::Rounds));
            self.code.ops.push(Op::new(raise, Some(rounds), &[rounds, one, rounds], self.running));
        }
        if let Some([done, _]) = count {
            let (raise, one) = (Expr::Binary(Binary::Add, UNUSED, UNUSED), self.constant(1, Width::I8));
            self.scalar(raise, done, &[done, one], None);
        }
        self.go_on_while_short(count);
        self.close();
        self.chains.forget(|_| true);
    }

    /// The rounds that a loop has done, which are the same in all its lanes, and those that each lane is to do.
    fn start_count(&mut self, times: Value) -> [Reg; 2] {
        let width = self.width_of(times);
        let times = if self.lasts(times) { self.whole(times) } else { self.counter(times, width) };
        let (done, zero) = (self.uniform_reg(width, Holds::Variable), self.constant(0, Width::I8));
        self.scalar(Expr::Copy(UNUSED), done, &[zero], None);
        [done, times]
    }

    fn counter(&mut self, start: Value, width: Width) -> Reg {
        let (start, counter) = (self.fitted(start, width), self.reg(width, Holds::Variable));
        self.code.ops.push(Op::new(Action::Arith(Arith::Copy, None), Some(counter), &[start], Reg::ALL));
        counter
    }

    fn go_on_while_short(&mut self, count: Option<[Reg; 2]>) {
        if let Some([done, times]) = count.map(|count| count.map(|reg| Value::column(reg, self.width(reg).range()))) {
            let more = self.compare(Binary::Lt, done, times);
            self.keep_in(self.running, more);
        }
    }

    fn check(&mut self, value: Operand, range: Range, fault: &Arc<Fault>) {
        let (reg, range) = match self.read(value) {
            value if range.covers(value.range()) => return,
            value if range.intersect(value.range()).is_empty() => (Reg::ALL, Range::only(0)),
            Value::Bits { reg, flip } => (reg, Range::only((range.contains(1) != flip).into())),
            value => (self.whole(value), range),
        };
        let mut slots: Vec<Slot> = Vec::new();
        fault.message.reads(&mut |operand| slots.extend(operand.slot()));
        let shown = slots.iter().map(|&slot| self.stored(self.read(slot.into()))).collect();
        self.effect(Action::Check(range, fault.clone(), slots), &[reg], self.running).more = shown;
    }
}
