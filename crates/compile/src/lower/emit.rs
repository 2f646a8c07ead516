//! Writes single statements, leaving out those whose outcome is already known.

use std::borrow::Cow;
use std::sync::Arc;

use oddsmith_program::{Binary, Blame, Expr, Fault, Kind, Message, Operand, Range, Slot, Stmt, Unary};

use super::layout::filler;
use super::{Built, Compiler, Stop};
use crate::{ITEM_LIMIT, Room};

pub const ZERO: Operand = Operand::Const(0);
pub const ONE: Operand = Operand::Const(1);

/// What is wrong, and the fix.
pub type Complaint = (Message, Cow<'static, str>);

impl Compiler<'_> {
    pub(super) fn write(&mut self, stmt: Stmt) {
        self.effort.statements += 1;
        self.code.push(stmt);
    }

    /// A new slot with the value of `expr`, which stays in `range`.
    pub(super) fn hold(&mut self, kind: Kind, range: Range, expr: Expr) -> Slot {
        let real = kind.is_real();
        let slot = self.program.add_slot(kind, if real { Range::ANY } else { range });
        self.rolls += usize::from(expr.is_random());
        self.write(Stmt::Let(slot, expr));
        slot
    }

    pub(super) fn whole(&mut self, expr: Expr) -> Operand {
        self.whole_in(Range::ANY, expr)
    }

    /// The whole number that `expr` gives, which the caller knows to be in `bounds`.
    pub(super) fn whole_in(&mut self, bounds: Range, mut expr: Expr) -> Operand {
        self.put_in_fixed(&mut expr);
        if let Some(known) = expr.reduce(|operand| self.range(operand)) {
            return known;
        }
        let reach = expr.range(&self.program, |operand| self.range(operand));
        let range = reach.intersect(bounds);
        match range.count() {
            0 => Operand::Const(filler(bounds)),
            1 => Operand::Const(range.low),
            _ => self.on_inputs(&expr, reach).unwrap_or_else(|| self.hold(Kind::Whole, range, expr).into()),
        }
    }

    pub(super) fn real(&mut self, expr: Expr) -> Operand {
        match expr.reduce(|_| Range::ANY).filter(|_| !matches!(expr, Expr::Select(Operand::Slot(_), ..))) {
            Some(known) => known,
            None => self.hold(Kind::Real, Range::ANY, expr).into(),
        }
    }

    pub(super) fn op(&mut self, op: Binary, a: Operand, b: Operand) -> Operand {
        if op.gives_real() { self.real(Expr::Binary(op, a, b)) } else { self.whole(Expr::Binary(op, a, b)) }
    }

    pub(super) fn unary(&mut self, op: Unary, a: Operand) -> Operand {
        if op.gives_real() { self.real(Expr::Unary(op, a)) } else { self.whole(Expr::Unary(op, a)) }
    }

    /// `a` if `test` holds, and else `b`. They go in a slot of this `kind` and `range`.
    pub(super) fn select(&mut self, (kind, range): (Kind, Range), test: Operand, a: Operand, b: Operand) -> Operand {
        match (kind, test) {
            (_, Operand::Const(test)) => {
                if test != 0 {
                    a
                } else {
                    b
                }
            }
            _ if a == b => a,
            (Kind::Whole, _) => self.whole_in(range, Expr::Select(test, a, b)),
            (Kind::Real, _) => self.real(Expr::Select(test, a, b)),
            _ => {
                let slot = self.program.add_slot(kind, range);
                let [then, otherwise] = [a, b].map(|source| vec![Stmt::Let(slot, Expr::Copy(source))]);
                self.write(Stmt::If { test, then, otherwise });
                slot.into()
            }
        }
    }

    /// Makes it an error of value for `value` to be outside `range`, and gives it back known to be inside.
    pub(super) fn check(
        &mut self,
        value: Operand,
        range: Range,
        complaint: impl FnOnce() -> Complaint,
    ) -> Built<Operand> {
        self.check_as(Blame::Scenario, value, range, complaint)
    }

    pub(super) fn check_as(
        &mut self,
        blame: Blame,
        value: Operand,
        range: Range,
        complaint: impl FnOnce() -> Complaint,
    ) -> Built<Operand> {
        if range.covers(self.range(value)) {
            return Ok(value);
        }
        if let Operand::Slot(_) = value
            && let known @ Operand::Const(_) = self.fixed(value)
        {
            return self.check_as(blame, known, range, complaint);
        }
        let inside = self.range(value).intersect(range);
        let (message, fix) = complaint();
        let fault = Arc::new(Fault { blame, site: self.site(), message, fix });
        if inside.is_empty() {
            let mut known = true;
            fault.message.reads(&mut |shown| known &= shown.constant().is_some());
            self.certain_failure = known.then(|| fault.raise(|_| 0));
            self.write(Stmt::Check { value: ZERO, range: Range::TRUE, fault });
            return Err(Stop::Left);
        }
        self.write(Stmt::Check { value, range, fault });
        Ok(inside.single().map_or_else(|| self.hold(Kind::Whole, inside, Expr::Copy(value)).into(), Operand::Const))
    }

    pub(super) fn demand(&mut self, test: Operand, complaint: impl FnOnce() -> Complaint) -> Built<()> {
        self.check(test, Range::TRUE, complaint).map(drop)
    }

    /// An error of value for any trial that gets here.
    pub(super) fn fail<T>(&mut self, message: Message, fix: impl Into<Cow<'static, str>>) -> Built<T> {
        self.demand(ZERO, || (message, fix.into()))?;
        Err(Stop::Left)
    }

    /// Whether a guess that was made here has proved wrong.
    pub(super) fn outgrown(&self) -> bool {
        self.options.room.level(self.span) > 0
    }

    /// The guess at the length of a list that is made here, where none can be worked out.
    pub(super) fn room(&self) -> i64 {
        Room::LENGTHS[self.options.room.level(self.span)]
    }

    /// Holds the length of a list or deck to `most`, which is a guess if it is under the limit.
    pub(super) fn hold_length(&mut self, len: Operand, most: i64) -> Built<Operand> {
        let guessed = most < ITEM_LIMIT;
        let blame = if guessed { Blame::Outgrown } else { Blame::Scenario };
        self.check_as(blame, len, Range::new(0, most.min(ITEM_LIMIT)), || {
            let message = Message::new("this makes a list or deck of more than 100,000 items, which is the limit");
            (message, "keep a count or a total in place of every item".into())
        })
    }

    pub(super) fn too_much_work<T>(&self) -> Built<T> {
        match self.loops.outermost.as_ref().filter(|_| self.constant) {
            Some(site) => Err(site
                .error("this loop is worked out before any roll, and it goes on too long for that")
                .help("check that something inside it changes what its condition reads")
                .into()),
            None => self.mistake(
                "the scenario is too large once its calls are written out",
                "call a function from one loop, and not many times over from other functions",
            ),
        }
    }
}
