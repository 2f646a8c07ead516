//! The walk through the old Program: its statements, branches and scopes.

use std::mem::take;

use oddsmith_program::{Block, Expr, Kind, Label, Operand, Program, Range, Slot, Stmt};
use rustc_hash::FxHashSet;

use super::analysis::{Analysis, Change};
use super::merge::{self, Path};
use super::value::Value;
use super::writer::Writer;
use super::{Limits, arrays, pools};

/// Why a walk stopped short of the end of a block.
#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    /// No trial gets there.
    Diverged,
    /// An attempt to unroll a loop has passed its budget.
    TooLong,
}

pub type Walked = Result<(), Stop>;

/// What [`Writer::size`] and [`Writer::steps`] may come to.
#[derive(Clone, Copy)]
pub struct Budget {
    pub size: usize,
    pub steps: usize,
}

/// An open scope, and the paths that have left for its end, each with the number of its exit.
pub struct Target<'p> {
    label: Label,
    changes: &'p [Change],
    pub paths: Vec<(usize, Path)>,
}

pub struct Walk<'p> {
    pub old: &'p Program,
    pub analysis: &'p Analysis,
    pub limits: Limits,
    pub writer: Writer,
    /// Of each old slot.
    pub values: Vec<Value>,
    pub targets: Vec<Target<'p>>,
    /// Until the walk ends, an `Exit` holds a position here: its label and its copies are not known before its scope ends.
    exits: Vec<(Label, Block)>,
    labels: u32,
    pub budget: Budget,
    /// The loops that would not unroll, each with its rounds. Trying again would be exponential in their depth.
    pub too_long: FxHashSet<(*const Stmt, i64)>,
}

impl<'p> Walk<'p> {
    pub fn run(old: &'p Program, analysis: &'p Analysis, limits: Limits) -> Program {
        let mut walk = Self {
            old,
            analysis,
            limits,
            writer: Writer::new(old),
            values: vec![Value::Unset; old.slots.len()],
            targets: Vec::new(),
            exits: Vec::new(),
            labels: 0,
            budget: Budget { size: usize::MAX, steps: usize::MAX },
            too_long: FxHashSet::default(),
        };
        // With no budget, it only stops where every trial has failed.
        _ = walk.block(&old.body);
        let Writer { mut program, code, .. } = walk.writer;
        program.body = code;
        place_exits(&mut program.body, &mut walk.exits);
        program.remove_dead_code();
        program.drop_unused_slots();
        program.debug_verify("specialising");
        program
    }

    pub fn block(&mut self, block: &'p [Stmt]) -> Walked {
        block.iter().try_for_each(|stmt| self.stmt(stmt).and_then(|()| self.step()))
    }

    pub fn step(&mut self) -> Walked {
        self.writer.steps += 1;
        if self.writer.size > self.budget.size || self.writer.steps > self.budget.steps {
            Err(Stop::TooLong)
        } else {
            Ok(())
        }
    }

    fn stmt(&mut self, stmt: &'p Stmt) -> Walked {
        match stmt {
            Stmt::Let(slot, expr) => self.values[slot.index()] = self.value(*slot, expr),
            Stmt::If { test, then, otherwise } => {
                let changes = self.changes(stmt);
                let arm = &mut |walk: &mut Self, holds| walk.block(if holds { then } else { otherwise });
                return self.fork(self.read(*test), changes, arm);
            }
            Stmt::Loop { times, body, site } => return self.looping(stmt, *times, body, site),
            Stmt::Scope(label, body) => {
                let changes = self.changes(stmt);
                return self.scope(*label, changes, body);
            }
            Stmt::Exit(label) => return self.exit(*label),
            Stmt::Check { value, range, fault } => {
                let (word, known) = (self.read(*value), self.writer.range(self.read(*value)));
                if range.covers(known) {
                    return Ok(());
                }
                self.write(stmt);
                self.writer.facts.learn(word, *range);
                if range.intersect(known).is_empty() {
                    if word.slot().is_some() {
                        // The later passes see that no trial gets past a check only if it is of a constant.
                        self.write(&Stmt::Check { value: Operand::Const(0), range: Range::TRUE, fault: fault.clone() });
                    }
                    return Err(Stop::Diverged);
                }
            }
            Stmt::Record { .. } | Stmt::Say(_) | Stmt::Call(_) => self.write(stmt),
        }
        Ok(())
    }

    /// The new operand for an old one, which is no array.
    pub fn read(&self, operand: Operand) -> Operand {
        operand.slot().map_or(operand, |slot| self.writer.settled(self.values[slot.index()].operand()))
    }

    fn write(&mut self, stmt: &Stmt) {
        let mut stmt = stmt.clone();
        stmt.reads_mut(&mut |operand| *operand = self.read(*operand));
        self.writer.push(stmt);
    }

    fn translated(&self, expr: &Expr) -> Expr {
        let mut expr = expr.clone();
        expr.reads_mut(&mut |operand| *operand = self.read(*operand));
        expr
    }

    fn value(&mut self, slot: Slot, expr: &Expr) -> Value {
        let info = self.old.slot(slot);
        let value = match info.kind {
            Kind::Whole | Kind::Real => Value::Word(self.word(slot, expr)),
            Kind::Array { .. } => return self.array(slot, expr),
            Kind::Pool { .. } => self.pool(slot, expr),
        };
        self.writer.name(value.operand(), info);
        value
    }

    fn word(&mut self, slot: Slot, expr: &Expr) -> Operand {
        let info = self.old.slot(slot);
        match *expr {
            Expr::Load { array, at } => {
                let (len, at) = (self.old.slot(array).kind.rows(), self.read(at));
                return arrays::load(&mut self.writer, info, &self.values[array.index()], len, at);
            }
            Expr::Weighted { weights, total } => {
                let (counts, total) = (&self.values[weights.index()], self.read(total));
                return arrays::weighted(&mut self.writer, info.range, self.old.slot(weights), counts, total);
            }
            _ => {}
        }
        match self.translated(expr) {
            expr @ (Expr::Sum(pool) | Expr::Len(pool) | Expr::Nth { pool, .. } | Expr::Count { pool, .. }) => {
                pools::read(&mut self.writer, info.range, pool, expr)
            }
            // A decision is reported even where it has one option.
            expr @ Expr::Choose(_) => {
                let range = expr.range(&self.writer.program, |operand| self.writer.range(operand));
                self.writer.emit_let(Kind::Whole, range, expr).into()
            }
            expr => self.writer.word(info, expr),
        }
    }

    fn array(&mut self, slot: Slot, expr: &Expr) -> Value {
        let (info, is_split) = (self.old.slot(slot), self.analysis.is_split[slot.index()]);
        match *expr {
            Expr::Array(ref items) => arrays::constant(&mut self.writer, info, is_split, Value::Known(items.clone())),
            Expr::Vacant(word) => arrays::constant(&mut self.writer, info, is_split, Value::Vacant(word)),
            Expr::Copy(Operand::Slot(array)) => self.array_for(slot, array),
            Expr::Store { array, at, value } | Expr::Adjust { array, at, by: value } => {
                let (at, value, array) = (self.read(at), self.read(value), self.array_for(slot, array));
                arrays::change(&mut self.writer, info, array, at, value, matches!(expr, Expr::Adjust { .. }))
            }
            Expr::Order { keys, len } => {
                let (infos, len) = ([self.old.slot(keys), info], self.read(len));
                arrays::ordered(&mut self.writer, infos, &self.values[keys.index()], len)
            }
            _ => unreachable!("{expr:?} gives no array"),
        }
    }

    /// What `array` holds, for `slot` to have as its own.
    fn array_for(&mut self, slot: Slot, array: Slot) -> Value {
        match &mut self.values[array.index()] {
            value if slot == array => take(value),
            &mut Value::Owned(held) => {
                let copy = self.writer.slot(self.old.slot(slot).clone());
                self.writer.push(Stmt::Let(copy, Expr::Copy(held.into())));
                Value::Owned(copy)
            }
            value => value.clone(),
        }
    }

    fn pool(&mut self, slot: Slot, expr: &Expr) -> Value {
        let new = self.translated(expr);
        if let (&Expr::Join(first, _), &Value::Owned(pool)) = (expr, &self.values[slot.index()])
            && first == slot
        {
            self.writer.push(Stmt::Let(pool, new));
            return Value::Owned(pool);
        }
        let may_share = |pool: Slot| {
            let mut is_owned = false;
            expr.reads(&mut |read| {
                is_owned |= read.slot().is_some_and(|it| self.values[it.index()] == Value::Owned(pool))
            });
            !is_owned
        };
        Value::Pool(pools::make(&mut self.writer, self.old.slot(slot), new, may_share))
    }

    pub fn save(&self, changes: &[Change]) -> Vec<Value> {
        changes.iter().map(|change| self.values[change.slot.index()].clone()).collect()
    }

    /// The slots that `stmt` changes. The new ones lose what an earlier round left in them.
    pub fn changes(&mut self, stmt: &Stmt) -> &'p [Change] {
        let changes = self.analysis.changes(stmt);
        changes
            .iter()
            .filter(|change| change.is_new)
            .for_each(|change| self.values[change.slot.index()] = Value::Unset);
        changes
    }

    pub fn restore(&mut self, changes: &[Change], values: Vec<Value>) {
        changes.iter().zip(values).for_each(|(change, value)| self.values[change.slot.index()] = value);
    }

    /// What the changed slots hold now, of those that live on.
    pub fn lasting(&self, changes: &[Change]) -> Vec<Value> {
        let value =
            |change: &Change| if change.lives_on { self.values[change.slot.index()].clone() } else { Value::Unset };
        changes.iter().map(value).collect()
    }

    /// The path that ends here, if `walked` got here.
    fn path(&mut self, walked: Walked, changes: &[Change]) -> Result<Option<Path>, Stop> {
        match walked {
            Ok(()) => {
                let values = self.lasting(changes);
                Ok(Some(Path::new(&mut self.writer, values)))
            }
            Err(Stop::Diverged) => Ok(None),
            Err(stop) => Err(stop),
        }
    }

    fn meet(&mut self, changes: &[Change], paths: &mut [Path], test: Option<Operand>) {
        for (at, change) in changes.iter().enumerate() {
            self.values[change.slot.index()] =
                merge::meet(&mut self.writer, self.old.slot(change.slot), paths, at, test);
        }
    }

    /// Writes a branch, unless `test` is a constant. `arm` walks the side on which the test is as it is told.
    pub fn fork(
        &mut self,
        test: Operand,
        changes: &[Change],
        arm: &mut dyn FnMut(&mut Self, bool) -> Walked,
    ) -> Walked {
        if let Operand::Const(test) = test {
            return arm(self, test != 0);
        }
        let (mut before, start, mark) = (self.save(changes), self.writer.code.len(), self.writer.facts.mark());
        let (mut paths, mut blocks, mut ends) = (Vec::with_capacity(2), [Block::new(), Block::new()], [false; 2]);
        for (side, holds) in [true, false].into_iter().enumerate() {
            self.writer.facts.assume(test, holds);
            let walked = arm(self, holds);
            paths.extend(self.path(walked, changes)?);
            (blocks[side], ends[side]) = (self.writer.code.split_off(start), walked.is_ok());
            // All that the second arm has learnt still holds if it is the only way on.
            if holds || ends[0] {
                self.writer.facts.forget_since(mark);
            }
            self.restore(changes, take(&mut before));
        }
        if ends == [true, false] {
            self.writer.facts.assume(test, true);
        }
        if !paths.is_empty() {
            let is_plain = paths.len() == 2 && blocks.iter().all(Block::is_empty);
            self.meet(changes, &mut paths, is_plain.then_some(test));
        }
        let ending = blocks.iter_mut().zip(ends).filter(|(_, ends)| *ends);
        ending.zip(paths).for_each(|((block, _), path)| block.extend(path.code));
        let [then, otherwise] = blocks;
        if !then.is_empty() || !otherwise.is_empty() {
            self.writer.push(Stmt::If { test, then, otherwise });
        }
        if ends.contains(&true) { Ok(()) } else { Err(Stop::Diverged) }
    }

    fn exit(&mut self, label: Label) -> Walked {
        let target = self.targets.iter().rposition(|target| target.label == label).expect("an exit has a scope");
        let path = self.path(Ok(()), self.targets[target].changes)?;
        self.targets[target].paths.extend(path.map(|path| (self.exits.len(), path)));
        self.writer.code.push(Stmt::Exit(Label(self.exits.len() as u32)));
        self.exits.push((label, Block::new()));
        Err(Stop::Diverged)
    }

    fn scope(&mut self, label: Label, changes: &'p [Change], body: &'p [Stmt]) -> Walked {
        let (start, mark) = (self.writer.code.len(), self.writer.facts.mark());
        self.targets.push(Target { label, changes, paths: Vec::new() });
        let walked = self.block(body);
        let left = self.targets.pop().map_or(Vec::new(), |target| target.paths);
        match (&left[..], self.writer.code.last(), walked) {
            ([], ..) | (.., Err(Stop::TooLong)) => return walked,
            // The only way out is the last statement, so the walk just goes on from there.
            (&[(exit, _)], Some(&Stmt::Exit(Label(last))), _) if exit == last as usize => {
                self.writer.code.pop();
                self.exits.truncate(exit);
                return Ok(());
            }
            _ => {}
        }
        let (exits, mut paths): (Vec<usize>, Vec<Path>) = left.into_iter().unzip();
        paths.extend(self.path(walked, changes)?);
        self.writer.facts.forget_since(mark);
        self.meet(changes, &mut paths, None);
        let (label, mut body) = (Label(self.labels), self.writer.code.split_off(start));
        self.labels += 1;
        let mut copies = paths.into_iter().map(|path| path.code);
        exits.into_iter().zip(&mut copies).for_each(|(exit, copies)| self.exits[exit] = (label, copies));
        body.extend(copies.flatten());
        self.writer.push(Stmt::Scope(label, body));
        Ok(())
    }
}

/// Gives each exit its label, and puts its copies before it. An exit is the last statement of its block.
fn place_exits(block: &mut Block, exits: &mut [(Label, Block)]) {
    block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| place_exits(inner, exits));
    if let Some(&Stmt::Exit(Label(exit))) = block.last() {
        let (label, copies) = &mut exits[exit as usize];
        block.pop();
        block.append(copies);
        block.push(Stmt::Exit(*label));
    }
}
