//! One walk that folds constants, follows copies, reuses values, and drops the tests and checks whose
//! outcome the ranges decide. Reuse is value numbering over the dominator tree, which in a structured Program is just the
//! open blocks (Briggs, Cooper and Simpson, "Value numbering", 1997).

use oddsmith_program::{Block, Expr, Kind, Operand, Program, Range, Slot, Stmt};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::exits::{always_leaves, leaves_for};
use crate::facts::Facts;

pub fn rewrite(program: &mut Program) {
    let (facts, body) = (Facts::new(program), std::mem::take(&mut program.body));
    let slots = program.slots.len();
    let (known, trail) = (FxHashMap::with_capacity_and_hasher(slots, FxBuildHasher), Vec::with_capacity(slots));
    program.body = Rewriter { program, facts, known, trail, out: Block::new() }.block(body, None);
}

pub struct Rewriter<'p> {
    program: &'p mut Program,
    pub facts: Facts,
    /// The slot that holds each value that every trial to get here has worked out.
    known: FxHashMap<Expr, Slot>,
    trail: Vec<Slot>,
    out: Block,
}

impl Rewriter<'_> {
    /// `given` is the test that leads into the block, and its outcome.
    fn block(&mut self, block: Block, given: Option<(Operand, bool)>) -> Block {
        let (facts, known) = (self.facts.mark(), self.trail.len());
        let outer = std::mem::replace(&mut self.out, Block::with_capacity(block.len()));
        given.into_iter().for_each(|(test, holds)| self.facts.assume(test, holds));
        self.extend(block);
        self.facts.forget_since(facts);
        for slot in self.trail.drain(known..) {
            self.facts.last_definition(slot).and_then(|expr| self.known.remove(expr));
        }
        std::mem::replace(&mut self.out, outer)
    }

    fn extend(&mut self, block: Block) {
        for stmt in block {
            if always_leaves(&self.out) {
                break;
            }
            self.stmt(stmt);
        }
    }

    /// The simplest operand with the same value here.
    fn resolved(&self, operand: Operand) -> Operand {
        let Operand::Slot(slot) = operand else { return operand };
        match (self.facts.range(operand).single(), self.facts.definition(operand)) {
            (Some(value), _) if self.program.slot(slot).kind == Kind::Whole => Operand::Const(value),
            (_, Some(&Expr::Copy(source))) => source,
            _ => operand,
        }
    }

    fn stmt(&mut self, mut stmt: Stmt) {
        if let Stmt::Loop { body, times, .. } = &mut stmt {
            *times = times.map(|times| self.resolved(times)).map(|times| self.tight(times));
            self.facts.enter_loop(body);
        } else if !self.is_needless_check(&stmt) {
            stmt.reads_mut(&mut |operand| *operand = self.resolved(*operand));
        }
        match stmt {
            Stmt::Let(slot, expr) => self.assign(slot, expr),
            Stmt::If { test: Operand::Const(test), then, otherwise } => {
                self.extend(if test != 0 { then } else { otherwise })
            }
            Stmt::If { test, then, otherwise } => {
                let (then, otherwise) =
                    (self.block(then, Some((test, true))), self.block(otherwise, Some((test, false))));
                if always_leaves(&then) != always_leaves(&otherwise) {
                    self.facts.assume(test, always_leaves(&otherwise));
                }
                self.out.push(match self.negated(test) {
                    Some(test) => Stmt::If { test, then: otherwise, otherwise: then },
                    None => Stmt::If { test, then, otherwise },
                });
            }
            Stmt::Loop { times: Some(Operand::Const(0)), .. } => {}
            Stmt::Loop { times, body, site } => {
                let body = self.block(body, None);
                self.out.push(Stmt::Loop { times, body, site });
            }
            Stmt::Scope(label, body) => match self.block(body, None) {
                body if leaves_for(label, &body) => self.out.push(Stmt::Scope(label, body)),
                body => self.out.extend(body),
            },
            Stmt::Check { .. } if self.is_needless_check(&stmt) => {}
            Stmt::Check { value, range, .. } => {
                self.facts.learn(value, range);
                self.out.push(stmt);
            }
            Stmt::Exit(_) | Stmt::Record { .. } | Stmt::Say(_) | Stmt::Call(_) => self.out.push(stmt),
        }
    }

    fn is_needless_check(&self, stmt: &Stmt) -> bool {
        matches!(stmt, Stmt::Check { value, range, .. } if range.covers(self.facts.range(*value)))
    }

    /// `operand` in a slot whose range is as tight as what is known here, since engines size their work by it.
    fn tight(&mut self, operand: Operand) -> Operand {
        let range = self.facts.range(operand);
        if range == self.program.range(operand) || range.is_empty() {
            return operand;
        }
        let slot = self.new_slot();
        (self.program.slots[slot.index()].range, self.facts.ranges[slot.index()]) = (range, range);
        self.out.push(Stmt::Let(slot, Expr::Copy(operand)));
        slot.into()
    }

    fn new_slot(&mut self) -> Slot {
        self.facts.add_slot(Range::ANY);
        self.program.add_slot(Kind::Whole, Range::ANY)
    }

    /// An operand for the whole number that `expr` gives.
    pub fn value(&mut self, expr: Expr) -> Operand {
        let slot = self.new_slot();
        self.assign(slot, expr);
        self.resolved(slot.into())
    }

    fn assign(&mut self, slot: Slot, mut expr: Expr) {
        let (at, kind) = (slot.index(), self.program.slot(slot).kind);
        if let Expr::Roll { dice: count, .. }
        | Expr::Keep { dice: count, .. }
        | Expr::Die(count)
        | Expr::Chance { hits: count, .. } = &mut expr
        {
            *count = self.tight(*count);
        }
        if kind == Kind::Whole {
            while let Some(simpler) = self.simpler(&expr) {
                expr = simpler;
            }
        }
        // The same words may be wholes or reals, and a vacant array is as long as its slot.
        let is_alike = |held: &&Slot| matches!(kind, Kind::Pool { .. }) || self.program.slot(**held).kind == kind;
        let held = self
            .known
            .get(&expr)
            .filter(is_alike)
            .map(|&held| Operand::Slot(held))
            .filter(|&held| self.facts.definition(held).is_some());
        let of = |operand| self.facts.range(operand);
        let plain = match kind {
            Kind::Whole => expr.reduce(of),
            _ => expr.reduce(|_| Range::ANY).filter(|_| !matches!(expr, Expr::Select(Operand::Slot(_), ..))),
        };
        if let Some(same) = held.or(plain) {
            // A constant is only outside the range where no trial gets to it.
            let range = self.program.slot(slot).range;
            let is_outside = same.constant().is_some_and(|word| !range.contains(word));
            expr = Expr::Copy(if is_outside { Operand::Const(range.filler()) } else { same });
        }
        if self.facts.writes[at] == 1 {
            // The range of a copy is all that says that a loop's counter is short of its end.
            if let (Expr::Copy(source), Kind::Whole) = (&expr, kind) {
                self.facts.learn(*source, self.program.slot(slot).range);
            }
            self.narrow(slot, &expr);
            if !expr.is_random() && !matches!(expr, Expr::Copy(_)) {
                self.known.insert(expr.clone(), slot);
                self.trail.push(slot);
            }
        }
        self.facts.assign(slot, &expr);
        let stored = if let Expr::Store { at, value, .. } = expr { Some((at, value)) } else { None };
        self.out.push(Stmt::Let(slot, expr));
        if let Some((at, value)) = stored.filter(|_| !kind.is_real())
            && Range::new(0, kind.rows() as i64 - 1).covers(self.facts.range(at))
        {
            self.forward(Expr::Load { array: slot, at }, value);
        }
    }

    /// Lets `value` stand for what `load` reads, until that changes.
    fn forward(&mut self, load: Expr, value: Operand) {
        let (slot, copy) = (self.new_slot(), Expr::Copy(value));
        self.narrow(slot, &copy);
        self.facts.assign(slot, &load);
        self.known.insert(load, slot);
        self.trail.push(slot);
        self.out.push(Stmt::Let(slot, copy));
    }

    /// Tightens a slot that only `expr` gives a value.
    fn narrow(&mut self, slot: Slot, expr: &Expr) {
        let mut reached = !self.program.slot(slot).kind.is_real();
        expr.reads(&mut |operand| reached &= !self.facts.range(operand).is_empty());
        if !reached {
            return;
        }
        let range = expr.range(self.program, |operand| self.facts.range(operand));
        let info = &mut self.program.slots[slot.index()];
        info.range = Some(range.intersect(info.range)).filter(|range| !range.is_empty()).unwrap_or(info.range);
        if let Kind::Pool { most } = &mut info.kind {
            *most = (*most).min(match expr {
                Expr::Roll { dice, die } => (self.facts.range(*dice).high.max(0) as u64).saturating_mul(die.most()),
                Expr::Keep { dice, .. } => self.facts.range(*dice).high.max(0) as u64,
                _ => u64::MAX,
            });
        }
        self.facts.ranges[slot.index()] = info.range;
        if let Expr::Copy(Operand::Slot(source)) = *expr
            && self.program.slot(source).name.is_none()
        {
            self.program.slots[source.index()].name = self.program.slot(slot).name.clone();
        }
    }
}
