//! Writes the new Program, leaving out the statements whose outcome is known.

use std::rc::Rc;

use oddsmith_program::{Binary, Block, Expr, Kind, Operand, Program, Range, Slot, SlotInfo, Stmt};
use rustc_hash::FxHashMap;

use super::value::Value;
use crate::facts::Facts;

/// How many definitions deep two values are compared.
const REACH: usize = 4;

pub struct Writer {
    pub program: Program,
    /// The open blocks, one after another.
    pub code: Block,
    pub facts: Facts,
    /// About how many statements the Program will have once copies are gone.
    pub size: usize,
    /// The work done so far, in about the time that a statement takes.
    pub steps: usize,
    pub origins: FxHashMap<Slot, Origin>,
}

/// What is worth knowing of a slot besides its range.
#[derive(Clone)]
pub enum Origin {
    /// It is the item of a split array at a rolled position.
    Item(Rc<[Operand]>, Operand),
    /// It is a pool with at least so many dice.
    Dice(u64),
    /// It is a pool of one die.
    Single(Operand),
}

impl Writer {
    pub fn new(old: &Program) -> Self {
        let slots = Vec::with_capacity(old.slots.len());
        let program = Program { slots, metrics: old.metrics.clone(), goal: old.goal.clone(), ..Program::default() };
        let (facts, code) = (Facts::new(&program), Block::with_capacity(old.body.len()));
        Self { program, code, facts, size: 0, steps: 0, origins: FxHashMap::default() }
    }

    /// What `operand` can be here.
    pub fn range(&self, operand: Operand) -> Range {
        // Facts that contradict each other say only that no trial gets here.
        Some(self.facts.range(operand)).filter(|range| !range.is_empty()).unwrap_or_else(|| self.program.range(operand))
    }

    /// `operand`, as a constant if it can be only one thing here.
    pub fn settled(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Slot(slot) if self.program.slot(slot).kind == Kind::Whole => {
                self.range(operand).single().map_or(operand, Operand::Const)
            }
            _ => operand,
        }
    }

    pub fn origin(&self, operand: Operand) -> Option<&Origin> {
        self.origins.get(&operand.slot()?)
    }

    pub fn push(&mut self, stmt: Stmt) {
        self.size += 1;
        self.code.push(stmt);
    }

    /// A new slot, which has no value yet.
    pub fn slot(&mut self, info: SlotInfo) -> Slot {
        self.facts.add_slot(info.range);
        self.program.slots.push(info);
        Slot(self.program.slots.len() as u32 - 1)
    }

    /// A new slot with the value of `expr`.
    pub fn emit_let(&mut self, kind: Kind, range: Range, expr: Expr) -> Slot {
        let slot = self.slot(SlotInfo { kind, range, name: None });
        if matches!(expr, Expr::Copy(_) | Expr::Unary(..) | Expr::Binary(..) | Expr::Select(..)) && kind == Kind::Whole
        {
            self.facts.assign(slot, &expr);
        }
        // These mostly go again.
        self.size += usize::from(!matches!(expr, Expr::Copy(_) | Expr::Single(_)));
        self.code.push(Stmt::Let(slot, expr));
        slot
    }

    /// What `expr` gives to a slot like `info`, or to an item of it.
    pub fn word(&mut self, info: &SlotInfo, expr: Expr) -> Operand {
        if !info.kind.is_real() {
            return self.whole(info.range, expr);
        }
        let plain = expr.reduce(|_| Range::ANY).filter(|_| !matches!(expr, Expr::Select(Operand::Slot(_), ..)));
        plain.unwrap_or_else(|| self.emit_let(Kind::Real, Range::ANY, expr).into())
    }

    /// The whole number that `expr` gives, which is known to be in `bounds`.
    pub fn whole(&mut self, bounds: Range, expr: Expr) -> Operand {
        let same = expr.reduce(|operand| self.range(operand));
        let reach =
            same.map_or_else(|| expr.range(&self.program, |operand| self.range(operand)), |same| self.range(same));
        let range = reach.intersect(bounds);
        match (range.count(), same) {
            // No trial gets here.
            (0, _) => Operand::Const(bounds.filler()),
            (1, _) => Operand::Const(range.low),
            (_, Some(same)) if range == reach => same,
            _ => self.emit_let(Kind::Whole, range, same.map_or(expr, Expr::Copy)).into(),
        }
    }

    pub fn op(&mut self, op: Binary, a: Operand, b: Operand) -> Operand {
        self.whole(Range::ANY, Expr::Binary(op, a, b))
    }

    /// `a` if `test` holds, and else `b`, for a slot like `info` or an item of it.
    pub fn select(&mut self, info: &SlotInfo, test: Operand, a: Operand, b: Operand) -> Operand {
        if a == b { a } else { self.word(info, Expr::Select(test, a, b)) }
    }

    /// Gives the slot of `operand` the designer's name in `info`, unless it has one.
    pub fn name(&mut self, operand: Operand, info: &SlotInfo) {
        if let (Operand::Slot(slot), Some(name)) = (operand, &info.name) {
            self.program.slots[slot.index()].name.get_or_insert_with(|| name.clone());
        }
    }

    /// What `operand` is a copy of, in the end.
    pub fn source(&self, mut operand: Operand) -> Operand {
        while let Some(&Expr::Copy(source)) = self.facts.definition(operand) {
            operand = source;
        }
        operand
    }

    /// Whether two whole numbers are plainly equal.
    pub fn are_same(&self, a: Operand, b: Operand) -> bool {
        self.are_same_within(a, b, REACH)
    }

    fn are_same_within(&self, a: Operand, b: Operand, reach: usize) -> bool {
        let (a, b) = (self.source(a), self.source(b));
        match (self.facts.definition(a), self.facts.definition(b)) {
            (Some(&Expr::Binary(op, x, y)), Some(&Expr::Binary(other, u, v))) if a != b && op == other && reach > 0 => {
                self.are_same_within(x, u, reach - 1) && self.are_same_within(y, v, reach - 1)
            }
            _ => a == b,
        }
    }

    /// What puts an array or a pool in a slot.
    pub fn contents(value: &Value) -> Expr {
        match value {
            Value::Known(items) => Expr::Array(items.clone()),
            Value::Vacant(word) => Expr::Vacant(*word),
            _ => Expr::Copy(value.operand()),
        }
    }

    /// A slot like `info` that holds the array or pool `value`, to change in place.
    pub fn own(&mut self, info: &SlotInfo, value: &Value) -> Slot {
        if let Value::Owned(slot) = *value {
            return slot;
        }
        let slot = self.slot(info.clone());
        self.push(Stmt::Let(slot, Self::contents(value)));
        slot
    }
}
