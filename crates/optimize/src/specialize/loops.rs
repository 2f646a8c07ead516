//! Loops: unrolled where that is short, and otherwise kept.

use oddsmith_program::{Binary, Expr, Operand, Site, Stmt, visit};

use super::analysis::Change;
use super::value::Value;
use super::walk::{Budget, Stop, Walk, Walked};
use super::{Limits, merge};

/// The steps that one attempt to unroll a counted loop may take.
const ATTEMPT_STEPS: usize = 2_000_000;
/// The steps that go to a `while` on constants before it is left to the trials.
const WHILE_STEPS: usize = 200_000;
/// Past this, no more loops are tried.
const IN_ALL: Budget = Budget { size: 200_000, steps: 20_000_000 };
/// A party's turns are long and few, so up to this many rounds get several times the allowance.
const FEW_ROUNDS: i64 = 8;
const FEW_ROUNDS_FACTOR: usize = 4;
/// A round this short is mostly a roll against a number, and folds into one draw once that number is known.
const SHORT_ROUND: usize = 16;

/// What becomes constant in each round of an unrolled loop.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gain {
    None,
    Numbers,
    Positions,
}

impl<'p> Walk<'p> {
    pub(super) fn looping(&mut self, stmt: &'p Stmt, times: Option<Operand>, body: &'p [Stmt], site: &Site) -> Walked {
        let (changes, times) = (self.changes(stmt), times.map(|times| self.read(times)));
        let most = times.map_or(-1, |times| self.writer.range(times).high.max(0));
        if most == 0 {
            return Ok(());
        }
        let is_short = match times {
            Some(Operand::Slot(_)) => most <= self.limits.rolled,
            _ => most <= ATTEMPT_STEPS as i64,
        };
        let has_budget = self.writer.size < IN_ALL.size && self.writer.steps < IN_ALL.steps;
        if is_short && has_budget && !self.too_long.contains(&(stmt, most)) {
            let walked = match times {
                Some(times) => {
                    let mut length = 0;
                    visit(body, &mut |stmt| length += usize::from(!matches!(stmt, Stmt::Let(_, Expr::Copy(_)))));
                    let allowance =
                        Budget { size: self.allowance(most, Gain::Positions, length), steps: ATTEMPT_STEPS };
                    self.attempt(changes, allowance, |walk| walk.unroll(times, most, changes, (body, length)))
                }
                // A loop that rolls nothing, such as one that works out a cost, is done here and now.
                None => self.attempt(changes, Budget { size: 0, steps: WHILE_STEPS }, |walk| {
                    std::iter::repeat(()).try_for_each(|()| walk.block(body).and_then(|()| walk.step()))
                }),
            };
            if walked != Err(Stop::TooLong) {
                return walked;
            }
            self.too_long.insert((stmt, most));
        }
        self.keep(times, changes, body, site)
    }

    /// The statements that so many rounds of a body of this `length` may come to.
    fn allowance(&self, rounds: i64, gain: Gain, length: usize) -> usize {
        let Limits { repeated, counted, .. } = self.limits;
        let usual = match gain {
            Gain::None => repeated,
            Gain::Numbers => (rounds as usize * SHORT_ROUND).min(counted).max(repeated),
            Gain::Positions => counted,
        };
        let allowance = usual * if rounds <= FEW_ROUNDS && gain > Gain::None { FEW_ROUNDS_FACTOR } else { 1 };
        // Where each round keeps only its own arm of a `match`, all of them together are hardly longer than the loop.
        allowance.max(if gain > Gain::None { (2 * length).min(FEW_ROUNDS_FACTOR * counted) } else { 0 })
    }

    /// Does `work`, and takes it back if it needs more than `allowance`.
    fn attempt(&mut self, changes: &[Change], allowance: Budget, work: impl FnOnce(&mut Self) -> Walked) -> Walked {
        let (before, outer) = (self.save(changes), self.budget);
        let (code, size, facts) = (self.writer.code.len(), self.writer.size, self.writer.facts.mark());
        let paths: Vec<usize> = self.targets.iter().map(|target| target.paths.len()).collect();
        // Whether a loop unrolls does not depend on the allowance that one around it has left.
        self.budget =
            Budget { size: size + allowance.size, steps: outer.steps.min(self.writer.steps + allowance.steps) };
        let walked = work(self);
        let walked = self.step().and(walked);
        self.budget = outer;
        if walked == Err(Stop::TooLong) {
            self.writer.code.truncate(code);
            self.writer.size = size;
            self.writer.facts.forget_since(facts);
            self.targets.iter_mut().zip(paths).for_each(|(target, paths)| target.paths.truncate(paths));
            self.restore(changes, before);
        }
        walked
    }

    /// Writes `most` rounds, each for the trials that have that many. It gives up once they are on course to be too long.
    fn unroll(&mut self, times: Operand, most: i64, changes: &[Change], (body, length): (&'p [Stmt], usize)) -> Walked {
        let (size, steps) = (self.writer.size, self.writer.steps);
        let constant =
            |walk: &Self, change: &Change| walk.values[change.slot.index()].constant().filter(|_| change.lives_on);
        // The slots that are constants after each round so far, in the trials that ran it.
        let starts: Vec<Option<i64>> = changes.iter().map(|change| constant(self, change)).collect();
        let (mut known, mut counts_rounds, mut gain) = (starts.clone(), vec![true; changes.len()], Gain::None);
        for done in 0..most {
            let mut round = |walk: &mut Self| {
                for (change, known) in changes.iter().zip(&known) {
                    known.inspect(|&known| walk.values[change.slot.index()] = Value::Word(Operand::Const(known)));
                }
                walk.block(body)?;
                for (at, change) in changes.iter().enumerate() {
                    let now = constant(walk, change);
                    if now.zip(known[at]).is_some_and(|(now, before)| now != before) {
                        gain = gain.max(if walk.analysis.picks[change.slot.index()] {
                            Gain::Positions
                        } else {
                            Gain::Numbers
                        });
                    }
                    counts_rounds[at] &=
                        now.is_some() && now == starts[at].and_then(|start| start.checked_add(done + 1));
                    known[at] = now;
                }
                Ok(())
            };
            match self.writer.op(Binary::Lt, Operand::Const(done), times) {
                Operand::Const(0) => break,
                due => self.fork(due, changes, &mut |walk, holds| if holds { round(walk) } else { Ok(()) })?,
            }
            let projected = |so_far: usize| so_far as u64 * most as u64 / (done as u64 + 1);
            if most > 1 && projected(self.writer.size - size) > self.allowance(most, gain, length) as u64
                || done >= FEW_ROUNDS && projected(self.writer.steps - steps) > 4 * ATTEMPT_STEPS as u64
            {
                return Err(Stop::TooLong);
            }
        }
        // What went up by one in each round, such as the length of a list, needs no chain of selects.
        for (at, change) in changes.iter().enumerate().filter(|&(at, _)| counts_rounds[at]) {
            if let (Some(start), info) = (starts[at], self.old.slot(change.slot))
                && !info.kind.is_real()
                && self.writer.range(times).low >= 0
            {
                let total = self.writer.word(info, Expr::Binary(Binary::Add, times, Operand::Const(start)));
                self.writer.name(total, info);
                self.values[change.slot.index()] = Value::Word(total);
            }
        }
        Ok(())
    }

    fn keep(&mut self, times: Option<Operand>, changes: &[Change], body: &'p [Stmt], site: &Site) -> Walked {
        let firsts = self.save(changes);
        let enter = |(change, value): (&Change, Value)| {
            let slot = change.slot;
            merge::enter(&mut self.writer, self.old.slot(slot), self.analysis.grows[slot.index()], &value)
        };
        let heads: Vec<Value> = changes.iter().zip(firsts).map(enter).collect();
        self.restore(changes, heads.clone());
        let (start, mark) = (self.writer.code.len(), self.writer.facts.mark());
        match self.block(body) {
            Ok(()) => {
                let ends = self.lasting(changes);
                merge::carry(&mut self.writer, &heads, &ends);
            }
            Err(Stop::Diverged) => {}
            too_long => return too_long,
        }
        self.writer.facts.forget_since(mark);
        self.restore(changes, heads);
        let body = self.writer.code.split_off(start);
        self.writer.push(Stmt::Loop { times, body, site: site.clone() });
        if times.is_some() { Ok(()) } else { Err(Stop::Diverged) }
    }
}
