//! Turns the statements of a Program into a [`Graph`].

mod arrays;
pub mod decks;
mod exprs;
mod loops;
mod pools;
pub mod remerge;
mod resume;
pub mod rewrite;
mod slice;
pub mod summaries;
pub mod tallies;
pub mod unroll;

use oddsmith_dice::Meter;
use oddsmith_program::{Binary, Kind, Label, Operand, Program, Range, Slot, Stmt};
use rustc_hash::FxHashMap;

use crate::graph::{Graph, ONE, Op, Value, ZERO};
use crate::stop::{Result, Stop};
use arrays::Arrays;
use loops::Loop;
use pools::Pool;
pub use slice::Slice;

/// One way through the Program: the trials that take it, and what their slots hold.
#[derive(Clone, Debug)]
pub struct Path {
    pub guard: Value,
    /// For a pool, a position in [`Lifter::pools`]. In a game, one more slot holds what was recorded of the goal.
    slots: Vec<Value>,
}

/// A graph that takes more work to make is too large to run.
const MOST_WORK: u64 = 400_000_000;

const UNSET: Value = Value(u32::MAX);

/// Where a path goes when it leaves a block early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Target {
    Scope(Label),
    /// A place where a game is cut into segments.
    Stop(usize),
}

/// Its Program has no counted loops: see [`unroll::without_counts`].
pub struct Lifter<'p> {
    program: &'p Program,
    pub graph: Graph,
    pools: Vec<Pool>,
    arrays: Arrays,
    /// Inner loops first.
    loops: Vec<Loop>,
    /// What the nodes of loops need, in place of their arguments, which depend on the slice.
    needs: FxHashMap<Value, Vec<Value>>,
    /// Every check, record and loop.
    pub effects: Vec<Value>,
    /// The effects that belong to the loop being lifted, or else to no loop.
    pub open_effects: Vec<Value>,
    waiting: Vec<(Target, Path)>,
    /// In a game: the decisions and the loops around them, by address.
    stops: FxHashMap<*const Stmt, usize>,
    /// What the branches around a stop say of the values that its segment starts from.
    facts: FxHashMap<Value, Range>,
    /// Work that the meter has not been told of, and the nodes that it has.
    work: u64,
    metered: usize,
    /// What the meter said at the first statement.
    began: Option<u64>,
}

impl<'p> Lifter<'p> {
    pub fn new(program: &'p Program, stops: &[&Stmt]) -> Self {
        Self {
            program,
            graph: Graph::new(),
            pools: Vec::new(),
            arrays: Arrays::default(),
            loops: Vec::new(),
            needs: FxHashMap::default(),
            effects: Vec::new(),
            open_effects: Vec::new(),
            waiting: Vec::new(),
            stops: stops.iter().enumerate().map(|(stop, &stmt)| (std::ptr::from_ref(stmt), stop)).collect(),
            facts: FxHashMap::default(),
            work: 0,
            metered: 0,
            began: None,
        }
    }

    /// The path of every trial, before any slot is set.
    pub fn start(&self) -> Path {
        let mut slots = vec![UNSET; self.program.slots.len()];
        slots.push(ZERO);
        Path { guard: ONE, slots }
    }

    /// Lifts the whole Program, and gives the path that reaches its end.
    pub fn trial(&mut self, meter: &mut Meter) -> Result<Option<Path>> {
        self.block(&self.program.body, self.start(), meter)
    }

    /// Takes the paths that have waited since there were `since`, and joins those with one target.
    fn departures(&mut self, since: usize) -> Vec<(Target, Path)> {
        let mut by_target = std::collections::BTreeMap::<Target, Vec<Path>>::new();
        self.waiting.drain(since..).for_each(|(target, path)| by_target.entry(target).or_default().push(path));
        by_target.into_iter().filter_map(|(target, paths)| Some((target, self.join(ONE, paths, false)?))).collect()
    }

    fn block(&mut self, block: &[Stmt], mut path: Path, meter: &mut Meter) -> Result<Option<Path>> {
        for stmt in block {
            if path.guard == ZERO {
                break;
            }
            if meter.spent() - *self.began.get_or_insert(meter.spent()) > MOST_WORK {
                return Err(Stop::too_large());
            }
            let grown = self.graph.len() - std::mem::replace(&mut self.metered, self.graph.len());
            meter.spend(200 + 20 * grown as u64 + std::mem::take(&mut self.work))?;
            match self.stmt(stmt, path, meter)? {
                Some(next) => path = next,
                None => return Ok(None),
            }
        }
        Ok((path.guard != ZERO).then_some(path))
    }

    fn stmt(&mut self, stmt: &Stmt, mut path: Path, meter: &mut Meter) -> Result<Option<Path>> {
        if let Some(&stop) = self.stops.get(&std::ptr::from_ref(stmt)) {
            self.waiting.push((Target::Stop(stop), path));
            return Ok(None);
        }
        match stmt {
            Stmt::Let(slot, expr) => {
                let value = self.expr(*slot, expr, &path);
                self.assign(&mut path, *slot, value);
            }
            Stmt::If { test, then, otherwise } => return self.branch(*test, [otherwise, then], path, meter),
            Stmt::Loop { body, site, .. } => return self.repeat(body, site, path, meter).map(|()| None),
            Stmt::Scope(label, body) => {
                let (guard, waiting) = (path.guard, self.waiting.len());
                let end = self.block(body, path, meter)?;
                return Ok(self.close_scope(*label, guard, waiting, end));
            }
            Stmt::Exit(label) => {
                self.waiting.push((Target::Scope(*label), path));
                return Ok(None);
            }
            Stmt::Check { value, range, fault } => {
                let known = self.read(&path, *value);
                let known = self.graph.constant(known).map_or(self.program.range(*value), Range::only);
                if !range.covers(known) {
                    self.effect(Op::Check(*range, fault.clone()), stmt, &path);
                }
            }
            Stmt::Record { metric, .. } if self.stops.is_empty() => self.effect(Op::Record(*metric), stmt, &path),
            Stmt::Record { metric, value, .. } => {
                if self.program.goal.as_ref().is_some_and(|goal| goal.metric == *metric) {
                    let value = self.read(&path, *value);
                    path.slots[self.program.slots.len()] = self.graph.binary(Binary::Add, path.earned(), value);
                }
            }
            Stmt::Call(_) => unreachable!("a Program with routines goes straight to the compiled engine"),
            Stmt::Say(_) => {}
        }
        Ok(Some(path))
    }

    fn effect(&mut self, op: Op, stmt: &Stmt, path: &Path) {
        let mut args = vec![path.guard];
        stmt.reads(&mut |operand| args.push(self.read(path, operand)));
        let effect = self.graph.push(op, args, Range::only(0));
        self.effects.push(effect);
        self.open_effects.push(effect);
    }

    fn branch(&mut self, test: Operand, blocks: [&[Stmt]; 2], path: Path, meter: &mut Meter) -> Result<Option<Path>> {
        let (guard, waiting) = (path.guard, self.waiting.len());
        let test = self.truth(&path, test);
        let untrue = self.graph.not(test);
        let then = Path { guard: self.graph.and(guard, test), slots: path.slots.clone() };
        let otherwise = Path { guard: self.graph.and(guard, untrue), ..path };
        self.work += then.slots.len() as u64;
        let ends = [self.block(blocks[1], then, meter)?, self.block(blocks[0], otherwise, meter)?];
        Ok(self.join(guard, ends.into_iter().flatten().collect(), self.waiting.len() == waiting))
    }

    fn close_scope(&mut self, label: Label, guard: Value, waiting: usize, end: Option<Path>) -> Option<Path> {
        let left = self.waiting.extract_if(waiting.., |(target, _)| *target == Target::Scope(label));
        let paths = left.map(|(_, path)| path).chain(end).collect();
        self.join(guard, paths, self.waiting.len() == waiting)
    }

    /// One path out of several that split from one with this `guard`. `whole` if no other way leads from there.
    fn join(&mut self, guard: Value, mut paths: Vec<Path>, whole: bool) -> Option<Path> {
        let guards: Vec<Value> = paths.iter().map(|path| path.guard).collect();
        let (&last, earlier) = guards.split_last()?;
        // The trials that took none of the paths before each.
        let mut gates = vec![guard];
        for &taken in earlier.iter().take(earlier.len().saturating_sub(1)) {
            let untaken = self.graph.not(taken);
            gates.push(self.graph.and(gates[gates.len() - 1], untaken));
        }
        gates.push(last);
        self.work += paths.len() as u64 * paths[0].slots.len() as u64;
        for slot in 0..paths[0].slots.len() {
            if paths[1..].iter().any(|path| path.slots[slot] != paths[0].slots[slot]) {
                let set = gates.iter().zip(&paths).filter(|(_, path)| path.slots[slot] != UNSET);
                let mut values: Vec<(Value, Value)> = set.map(|(&gate, path)| (gate, path.slots[slot])).collect();
                if paths.len() == 2 && values.len() == 2 && values[0].1 > values[1].1 {
                    // The older value makes the better base.
                    values = vec![values[1], (guards[0], values[0].1)];
                }
                paths[0].slots[slot] = self.meet(slot, values[0].1, &values[1..]);
            }
        }
        let guard = if whole { guard } else { self.graph.fold(Binary::Or, guards) };
        Some(Path { guard, ..paths.swap_remove(0) })
    }

    fn meet(&mut self, slot: usize, first: Value, later: &[(Value, Value)]) -> Value {
        self.work += 100 * later.len() as u64;
        if self.is_pool(slot) {
            return later.iter().fold(first, |before, &(gate, pool)| self.either(gate, pool, before));
        }
        let met = self.graph.meet(first, later);
        self.work += 60 * self.graph[met].args.len() as u64;
        if self.program.slots.get(slot).is_some_and(|info| matches!(info.kind, Kind::Array { .. })) {
            self.arrays.meet(met, first, later);
        }
        self.describe(slot, met);
        met
    }

    fn is_pool(&self, slot: usize) -> bool {
        self.program.slots.get(slot).is_some_and(|info| matches!(info.kind, Kind::Pool { .. }))
    }

    fn describe(&mut self, slot: usize, value: Value) {
        if let Some(info) = self.program.slots.get(slot) {
            let range = if info.kind == Kind::Whole { info.range } else { Range::ANY };
            self.graph.describe(value, range, info.name.as_ref().map(|_| Slot(slot as u32)));
        }
    }

    /// Gives `slot` the result of an expression, which for a pool is a position among the pools.
    pub fn assign(&mut self, path: &mut Path, slot: Slot, value: Value) {
        path.slots[slot.index()] = value;
        if let Some(named) = if self.is_pool(slot.index()) { self.roll_of(value) } else { Some(value) } {
            self.describe(slot.index(), named);
        }
    }

    /// Makes `value`, one word, what `slot` holds.
    fn hold(&mut self, path: &mut Path, slot: usize, value: Value) {
        self.describe(slot, value);
        path.slots[slot] = if self.is_pool(slot) { self.pool(Pool::Held(value)) } else { value };
    }

    /// What an operand holds, as one word: a pool is listed whole.
    pub fn read(&mut self, path: &Path, operand: Operand) -> Value {
        match operand {
            Operand::Const(word) => self.graph.word(word),
            Operand::Slot(slot) => self.held(path, slot.index()),
        }
    }

    fn held(&mut self, path: &Path, slot: usize) -> Value {
        match path.slots[slot] {
            UNSET => ZERO,
            pool if self.is_pool(slot) => self.whole(pool),
            value => value,
        }
    }

    fn truth(&mut self, path: &Path, test: Operand) -> Value {
        let value = self.read(path, test);
        if Range::TRUTH.covers(self.program.range(test)) { value } else { self.graph.binary(Binary::Ne, value, ZERO) }
    }
}

impl Path {
    /// The goal, if this path recorded it, and otherwise 0.
    pub fn earned(&self) -> Value {
        self.slots[self.slots.len() - 1]
    }
}
