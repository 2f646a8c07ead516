//! Paths that part and meet again: branches, and scopes that can be left early.

use std::mem::{replace, take};

use oddsmith_program::{Binary, Block, Label, Operand, Stmt};

use super::builder::{Builder, Path, Plan, Scope, Target, Work};
use super::merge;
use crate::lower::code::{Lowered, Stop, reached};
use crate::lower::data::parts;
use crate::lower::data::shape::Growth;
use crate::lower::data::value::Value;

/// Lowers the case with this number.
pub type Case<'w, 'a, T> = &'w mut dyn FnMut(&mut Builder<'a>, usize) -> Lowered<T>;

pub fn branch<'a>(
    b: &mut Builder<'a>,
    test: Operand,
    then: Work<'_, 'a, Value>,
    otherwise: Work<'_, 'a, Value>,
) -> Lowered<Value> {
    if let Operand::Const(known) = test {
        return if known != 0 { then(b) } else { otherwise(b) };
    }
    b.spend(b.cells.len() / 8)?;
    let before = b.cells.clone();
    let (then, then_value) = arm(b, then)?;
    let then_cells = replace(&mut b.cells, before);
    let (otherwise, otherwise_value) = arm(b, otherwise)?;
    match (then_value, otherwise_value) {
        (Some(first), Some(second)) => {
            let mut paths = [
                Path { cells: then_cells, value: first, code: then },
                Path { cells: b.cells.clone(), value: second, code: otherwise },
            ];
            let targets = meet(b, &mut paths)?;
            let [then, otherwise] = paths.map(|path| path.code);
            write_if(b, test, then, otherwise);
            go_on(b, targets)
        }
        (first, second) => {
            if first.is_some() {
                b.cells = then_cells;
            }
            write_if(b, test, then, otherwise);
            first.or(second).ok_or(Stop::Diverged)
        }
    }
}

fn arm<'a>(b: &mut Builder<'a>, work: Work<'_, 'a, Value>) -> Lowered<(Block, Option<Value>)> {
    b.flow.branches += 1;
    let (block, lowered) = b.in_block(Block::new(), |b| b.scoped(work));
    b.flow.branches -= 1;
    Ok((block, reached(lowered)?))
}

fn write_if(b: &mut Builder, test: Operand, then: Block, otherwise: Block) {
    if !then.is_empty() || !otherwise.is_empty() {
        b.emit.emit(Stmt::If { test, then, otherwise });
    }
}

/// Does `work` only in the trials where `test` holds.
pub fn when<'a>(b: &mut Builder<'a>, test: Operand, work: Work<'_, 'a, ()>) -> Lowered<()> {
    branch(b, test, &mut |b| work(b).map(|()| Value::NOTHING), &mut |_| Ok(Value::NOTHING)).map(drop)
}

/// Does `work`, which may [`exit`] from the scope that it is given.
pub fn scope<'a>(b: &mut Builder<'a>, work: Case<'_, 'a, Value>) -> Lowered<Value> {
    let (start, this) = (b.emit.code.len(), b.flow.scopes.len());
    b.flow.scopes.push(Scope { cells: b.cells.len(), paths: Vec::new() });
    let lowered = b.scoped(|b| work(b, this));
    let (exits, mut paths): (Vec<usize>, Vec<Path>) = b.flow.scopes.remove(this).paths.into_iter().unzip();
    let value = reached(lowered)?;
    if paths.is_empty() {
        return value.ok_or(Stop::Diverged);
    }
    let ends_in_exit =
        matches!((&exits[..], b.emit.code.last()), ([only], Some(Stmt::Exit(last))) if *only == last.0 as usize);
    if value.is_none() && ends_in_exit {
        b.emit.code.pop();
        b.cells = take(&mut paths[0].cells);
        return Ok(take(&mut paths[0].value));
    }
    paths.extend(value.map(|value| Path { cells: b.cells.clone(), value, code: Block::new() }));
    let (label, mut body) = (Label(b.flow.labels), b.emit.code.split_off(start));
    b.flow.labels += 1;
    let targets = meet(b, &mut paths)?;
    let mut copies = paths.into_iter().map(|path| path.code);
    for (exit, copies) in exits.into_iter().zip(&mut copies) {
        b.flow.exits[exit] = (label, copies);
    }
    body.extend(copies.flatten());
    b.emit.emit(Stmt::Scope(label, body));
    go_on(b, targets)
}

/// As [`scope`], with no value.
pub fn leavable<'a>(b: &mut Builder<'a>, work: Case<'_, 'a, ()>) -> Lowered<()> {
    scope(b, &mut |b, this| work(b, this).map(|()| Value::NOTHING)).map(drop)
}

/// Goes to the end of `scope` with `value`.
pub fn exit<T>(b: &mut Builder, scope: usize, value: Value) -> Lowered<T> {
    let cells = b.cells[..b.flow.scopes[scope].cells].to_vec();
    b.spend(cells.len() / 8)?;
    // The copies that belong here are not known until the scope ends, so this only marks the spot.
    b.emit.emit(Stmt::Exit(Label(b.flow.exits.len() as u32)));
    b.flow.scopes[scope].paths.push((b.flow.exits.len(), Path { cells, value, code: Block::new() }));
    b.flow.exits.push((Label(0), Block::new()));
    Err(Stop::Diverged)
}

pub fn exit_unless(b: &mut Builder, test: Operand, scope: usize) -> Lowered<()> {
    let fails = b.emit.not(test);
    when(b, fails, &mut |b| exit(b, scope, Value::NOTHING))
}

/// The value of the first case whose `test` holds. Case number `last` has no test.
pub fn first_of<'a>(
    b: &mut Builder<'a>,
    last: usize,
    test: Case<'_, 'a, Operand>,
    then: Case<'_, 'a, Value>,
) -> Lowered<Value> {
    if last == 1 {
        let (test, then) = (test(b, 0)?, std::cell::RefCell::new(then));
        return branch(b, test, &mut |b| then.borrow_mut()(b, 0), &mut |b| then.borrow_mut()(b, 1));
    }
    // Exits keep a long chain flat.
    scope(b, &mut |b, end| {
        for case in 0..last {
            let test = test(b, case)?;
            when(b, test, &mut |b| then(b, case).and_then(|value| exit(b, end, value)))?;
        }
        then(b, last)
    })
}

/// The value of case number `which`, one of `cases`. It is found by halving them.
pub fn switch<'a>(
    b: &mut Builder<'a>,
    which: Operand,
    cases: std::ops::Range<usize>,
    then: Case<'_, 'a, Value>,
) -> Lowered<Value> {
    if cases.len() == 1 {
        return then(b, cases.start);
    }
    let middle = cases.start.midpoint(cases.end);
    let is_lower = &mut |b: &mut Builder, _| Ok(b.emit.op(Binary::Lt, which, Operand::Const(middle as i64)));
    first_of(b, 1, is_lower, &mut |b, half| {
        switch(b, which, if half == 0 { cases.start..middle } else { middle..cases.end }, then)
    })
}

/// What `work` makes of whichever class `value` turns out to be of.
pub fn by_class<'a>(
    b: &mut Builder<'a>,
    value: &Value,
    work: &mut dyn FnMut(&mut Builder<'a>, &Value) -> Lowered<Value>,
) -> Lowered<Value> {
    match &parts::options(&mut b.emit, value)[..] {
        [] => Ok(Value::Unset),
        [(_, only)] => work(b, only),
        all => first_of(b, all.len() - 1, &mut |_, case| Ok(all[case].0), &mut |b, case| work(b, &all[case].1)),
    }
}

/// For each cell that differs between the paths, and then for the result: where it is, whichever path was taken.
type Targets = Vec<(Option<usize>, Target)>;

fn meet(b: &mut Builder, paths: &mut [Path]) -> Lowered<Targets> {
    let growth = Growth { feedback: None, guess: b.emit.guess() };
    b.cells.clone_from(&paths[0].cells);
    let mut targets = Targets::new();
    for cell in (0..b.cells.len()).map(Some).chain([None]) {
        let base = paths[0].part(cell);
        if cell.is_some() && paths[1..].iter().all(|path| path.part(cell) == base) {
            continue;
        }
        let (_, target) = b.in_block(Block::new(), |b| {
            let mut plan = Plan::Same;
            let mut absorb_all = |b: &mut Builder| {
                paths.iter().try_fold(false, |grew, path| {
                    Lowered::Ok(merge::absorb(b, &mut plan, base, path.part(cell), growth)? || grew)
                })
            };
            while absorb_all(b)? {}
            Target::new(b, &plan, base, cell, &[])
        });
        targets.push((cell, target?));
    }
    for path in paths {
        let filled;
        (path.code, filled) = b.in_block(take(&mut path.code), |b| {
            merge::fill_all(b, targets.iter().map(|(cell, target)| (target, path.part(*cell))))
        });
        reached(filled)?;
    }
    Ok(targets)
}

impl Path {
    fn part(&self, cell: Option<usize>) -> &Value {
        cell.map_or(&self.value, |cell| &self.cells[cell])
    }
}

/// Goes on from where paths have met, and gives the result.
fn go_on(b: &mut Builder, targets: Targets) -> Lowered<Value> {
    merge::land_all(b, &targets).map(|mut result| result.pop().unwrap_or_default())
}

/// `block` with each exit's mark replaced by its copies and the exit itself.
pub fn with_exits(b: &mut Builder, block: Block) -> Block {
    let mut finished = Block::with_capacity(block.len());
    for mut stmt in block {
        if let Stmt::Exit(mark) = &mut stmt {
            let (label, copies) = &mut b.flow.exits[mark.0 as usize];
            *mark = *label;
            finished.append(copies);
        }
        stmt.blocks_mut().for_each(|inner| *inner = with_exits(b, take(inner)));
        finished.push(stmt);
    }
    finished
}
