//! Statements and blocks.

use oddsmith_program::{Binary, Blame, Operand, Range, Unary};
use oddsmith_syntax::Diagnostic;
use oddsmith_syntax::ast::{Binding, Block, Claim, Expr, ExprKind, Ident, Operator, Stmt, StmtKind};

use super::iterate::{PARTY, WRITTEN_OUT};
use super::names::{Bound, Lock};
use super::place::{Place, Step};
use super::{Built, Compiler};
use crate::value::{Items, Number, Value};

/// A `repeat` has no position to gain from being written out, so only a very short one is.
const REPEAT_WRITTEN_OUT: usize = WRITTEN_OUT / 10;
/// In a template it must be shorter still, since every point pays to set up each statement.
const REPEAT_WRITTEN_OUT_IN_TEMPLATE: usize = REPEAT_WRITTEN_OUT / 5;

impl Compiler<'_> {
    /// The value of the last statement, if it is `wanted`.
    pub(super) fn block(&mut self, block: &Block, wanted: bool) -> Built<Value> {
        let Some((last, before)) = block.stmts.split_last() else { return Ok(Value::Nothing) };
        self.scoped(|compiler| {
            before.iter().try_for_each(|stmt| compiler.stmt(stmt, false).map(drop))?;
            compiler.stmt(last, wanted)
        })
    }

    pub(super) fn stmt(&mut self, stmt: &Stmt, wanted: bool) -> Built<Value> {
        if let StmtKind::Expr(expr) = &stmt.kind {
            return self.expr(expr, wanted).map(|value| if wanted { value } else { Value::Nothing });
        }
        // A loop's errors point at its first line, and not at all of its body.
        let span = stmt
            .body()
            .and(stmt.exprs().first())
            .map_or(stmt.span, |head| oddsmith_syntax::Span { end: head.span.end, ..stmt.span });
        self.at(span, |compiler| compiler.perform(&stmt.kind)).map(|()| Value::Nothing)
    }

    fn perform(&mut self, stmt: &StmtKind) -> Built<()> {
        match stmt {
            StmtKind::Bind(binding, name, value) => self.declare(*binding, name, value),
            StmtKind::Assign { target, op, value } => self.assign(target, *op, value),
            StmtKind::While(test, body) => self.breakable(&mut |compiler, end| {
                compiler.until_left(&mut |compiler| {
                    let done = compiler.truth_of(test).map(|holds| compiler.unary(Unary::Not, holds))?;
                    compiler.exit_if(done, end)?;
                    compiler.loop_body(body, end)
                })
            }),
            StmtKind::Repeat(times, body) => {
                let times = self.number_of(times)?;
                let times = self.whole_number(
                    times,
                    Range::new(0, i64::MAX),
                    "the count of repeats",
                    "it cannot be below 0: write max(0, ...)",
                )?;
                self.breakable(&mut |compiler, end| {
                    compiler
                        .rounds(times, compiler.repeat_written_out(), &mut |compiler, _| compiler.loop_body(body, end))
                })
            }
            StmtKind::For(name, list, body) => self.for_loop(name, list, body),
            StmtKind::Break => self.leave(self.frame.breaks, Value::Nothing),
            StmtKind::Continue => self.leave(self.frame.continues, Value::Nothing),
            StmtKind::Return(value) => {
                let value = value.as_ref().map(|value| self.expr(value, self.frame.wanted)).transpose()?;
                self.leave(self.frame.returns, value.filter(|_| self.frame.wanted).unwrap_or_default())
            }
            StmtKind::Record { name, keys, value, .. } => self.record(name, keys, value),
            StmtKind::Assert(claim) => {
                let fails = self.truth_of(&claim.test).map(|holds| self.unary(Unary::Not, holds))?;
                self.when(fails, &mut |compiler| {
                    let message = compiler.grievance(claim, "this assertion is false")?;
                    compiler.check_as(Blame::Assert, Operand::Const(0), Range::TRUE, || (message, "".into())).map(drop)
                })
            }
            StmtKind::Say(parts) => self.say(parts),
            StmtKind::Expr(expr) => self.expr(expr, false).map(drop),
        }
    }

    /// The error for a `require` that is not met.
    pub(crate) fn requirement(&mut self, claim: &Claim) -> Built<Option<Diagnostic>> {
        if self.truth_of(&claim.test)? != Operand::Const(0) {
            return Ok(None);
        }
        let message = self.grievance(claim, "this requirement is not met")?;
        let message = message.fill(|shown| shown.format.text(shown.value.constant().unwrap_or(0)));
        Ok(Some(self.site().error(message).help("set the params to values that meet it")))
    }

    fn leave(&mut self, target: Option<usize>, value: Value) -> Built<()> {
        match target {
            Some(target) => self.exit(target, value),
            None => self.mistake("there is no loop or function here to leave", ""),
        }
    }

    fn declare(&mut self, binding: Binding, name: &Ident, expr: &Expr) -> Built<()> {
        self.copied = None;
        let value = match binding {
            Binding::Var => self.item(expr)?,
            Binding::Let => self.value(expr)?,
            Binding::Const => self.fixed_of(expr)?,
        };
        self.name_slots(&value, &name.name);
        let bound = match binding {
            Binding::Const if !value.is_const() => {
                return self.mistake("a `const` is known before any roll, and this is not", "write `let` in its place");
            }
            Binding::Const | Binding::Let => Bound::Fixed(value, Lock::Let),
            Binding::Var => {
                self.refuse_lost_copy(&name.name, &value)?;
                self.tell_change(&name.name, &value)?;
                Bound::Place(Place::whole(self.cell(&name.name, value)))
            }
        };
        self.bind(&name.name, bound);
        Ok(())
    }

    fn assign(&mut self, target: &Expr, operator: Option<Operator>, expr: &Expr) -> Built<()> {
        let place = self.changeable(target)?;
        let value = match operator {
            None => self.item(expr)?,
            Some(operator) => {
                let change = self.number_of(expr)?;
                self.loops.totals.insert(place.cell);
                if matches!(operator, Operator::Add | Operator::Subtract)
                    && self.change_each(&place, operator, change)?
                {
                    return self.load(&place).and_then(|value| {
                        self.tell_change(self.setup.scenario.sources().snippet(target.span), &value)
                    });
                }
                let old = self.load(&place).and_then(|old| self.filled(old))?;
                let old = self.at(target.span, |compiler| compiler.number(&old))?;
                self.arithmetic(operator, old, change)?.into()
            }
        };
        self.name_slots(&value, &self.cell_names[place.cell].clone());
        self.tell_change(self.setup.scenario.sources().snippet(target.span), &value)?;
        self.store(&place, value)?;
        // Adding to the end of a list leaves its items where they were.
        let spelt = |expr: &Expr| self.setup.scenario.sources().snippet(expr.span);
        if !matches!(&expr.kind, ExprKind::Call { name, args, .. } if &*name.name == "join" && args.first().is_some_and(|first| spelt(&first.value) == spelt(target)))
        {
            self.note_replaced(&place);
        }
        Ok(())
    }

    /// For `foes[rolled].hp -= damage` on a few foes: takes either the damage or 0 from each, so that each
    /// stays a plain total. Says whether `place` is of that form.
    fn change_each(&mut self, place: &Place, operator: Operator, change: Number) -> Built<bool> {
        let rolled = |step: &Step| matches!(step, Step::Item(Operand::Slot(_)));
        let Some(depth) =
            place.steps.iter().position(rolled).filter(|&depth| !place.steps[depth + 1..].iter().any(rolled))
        else {
            return Ok(false);
        };
        let (Value::List(list), Step::Item(at)) =
            (self.follow(self.cells[place.cell].clone(), &place.steps[..depth])?, place.steps[depth])
        else {
            return Ok(false);
        };
        let mut totals = Vec::new();
        for position in self.range(at).low.max(0)..=self.range(at).high.min(self.most(&list) as i64 - 1) {
            let mut each = place.clone();
            each.steps[depth] = Step::Item(Operand::Const(position));
            let plain = self.most(&list) <= 2 * PARTY
                && each.steps[depth + 1..].iter().all(|step| matches!(step, Step::Field(_)));
            let Some(Value::Number(old)) = plain.then(|| self.load(&each)).transpose()? else { return Ok(false) };
            totals.push((each, position, old));
        }
        for (each, position, old) in totals {
            let here = self.op(Binary::Eq, at, Operand::Const(position));
            let new = self
                .either_number(here, change, Number::ZERO)
                .and_then(|change| self.arithmetic(operator, old, change))?;
            self.store(&each, new.into())?;
        }
        Ok(true)
    }

    fn repeat_written_out(&self) -> usize {
        if self.inputs.trail.is_some() { REPEAT_WRITTEN_OUT_IN_TEMPLATE } else { REPEAT_WRITTEN_OUT }
    }

    fn breakable(&mut self, run: &mut dyn FnMut(&mut Self, usize) -> Built<()>) -> Built<()> {
        self.scope(&mut |compiler, end| run(compiler, end).map(|()| Value::Nothing)).map(drop)
    }

    fn loop_body(&mut self, body: &Block, end: usize) -> Built<()> {
        self.breakable(&mut |compiler, next| {
            let outer = (compiler.frame.breaks.replace(end), compiler.frame.continues.replace(next));
            let built = compiler.block(body, false);
            (compiler.frame.breaks, compiler.frame.continues) = outer;
            built.map(drop)
        })
    }

    fn for_loop(&mut self, name: &Ident, list: &Expr, body: &Block) -> Built<()> {
        let source = self.source(list)?;
        if let Value::Pool(_) = source.value {
            let (name, roll) = (&name.name, self.setup.scenario.sources().snippet(list.span));
            let fix = format!(
                "to roll them one at a time, write repeat 6 {{ let {name} = d6 ... }}; to go from the highest down, write for {name} in sorted({roll})"
            );
            return self
                .mistake("rolled dice are sorted, so taking them one by one is not like rolling them one by one", fix);
        }
        // Counting up to a number is no different from a `repeat`, unless the count picks items out.
        let counts = matches!(&source.value, Value::List(list) if matches!(list.items, Items::Range { .. }))
            && !picks_with(&name.name, body);
        let statements = if counts { self.repeat_written_out() } else { WRITTEN_OUT };
        self.breakable(&mut |compiler, end| {
            compiler.each_within(statements, &source, &mut |compiler, item, _| {
                compiler.bind(&name.name, item);
                compiler.loop_body(body, end)
            })
        })
    }
}

/// Whether `name` goes into a position, a call or a dice term in `body`, where a constant serves far better.
fn picks_with(name: &str, body: &Block) -> bool {
    body.any(&mut |expr| {
        matches!(expr.kind, ExprKind::Index(..) | ExprKind::Call { .. } | ExprKind::Dice(_))
            && expr.any(&mut |part| part.as_name() == Some(name))
    })
}
