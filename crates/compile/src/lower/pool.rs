//! Rolled dice: keeping, joining and counting them.

use oddsmith_program::{Binary, Expr as Op, Kind, Operand, Range, Slot, Stmt};
use oddsmith_syntax::ast::{Block, Comparison, Expr, ExprKind, StmtKind};

use super::choice::Choices;
use super::emit::{ONE, ZERO};
use super::iterate::Beside;
use super::names::Bound;
use super::{Built, Compiler};
use crate::builtin::Builtin;
use crate::module::Callee;
use crate::value::{Items, Number, Pool, Unit, Value};

/// With up to this many faces, counting the dice on each costs less than sorting them.
const FEW_FACES: u64 = 20;
const CALLS_FOLLOWED: usize = 2;

impl Compiler<'_> {
    /// `value` as a pool. A number is one die.
    pub(super) fn pool(&mut self, value: &Value) -> Built<Pool> {
        match value {
            Value::Pool(pool) => Ok(*pool),
            _ if value.has_parts() => self.pool_of(std::slice::from_ref(value)),
            _ => match self.number(value)? {
                Number { word, unit: Unit::Over(denominator) } => {
                    Ok(Pool { dice: None, sum: word, len: ONE, denominator })
                }
                _ => {
                    self.mistake("a die must show an exact number", "round it with floor(...), ceil(...) or round(...)")
                }
            },
        }
    }

    /// Where one branch of `expr` gives dice and another a number, the number is a pool of one die. That
    /// must hold too where a param picks the branch, and the other is never compiled.
    pub(super) fn as_die_among_dice(&self, expr: &Expr, value: Value) -> Value {
        match (value, &expr.kind) {
            (
                Value::Number(Number { word, unit: Unit::Over(denominator) }),
                ExprKind::If(..) | ExprKind::Match(..) | ExprKind::Call { .. },
            ) if self.may_give_dice(self.frame.module, expr, 0) => {
                Value::Pool(Pool { dice: None, sum: word, len: ONE, denominator })
            }
            (value, _) => value,
        }
    }

    fn may_give_dice(&self, module: usize, expr: &Expr, calls: usize) -> bool {
        match &expr.kind {
            ExprKind::Dice(_) => true,
            ExprKind::Name(name) => calls == 0 && matches!(self.variable(name), Some(Bound::Fixed(Value::Pool(_), _))),
            ExprKind::Call { within, name, .. } => {
                match self.setup.scenario.modules.callee(module, within.as_ref(), name) {
                    Ok(Callee::Builtin(it)) => matches!(it.builtin, Builtin::Highest | Builtin::Lowest | Builtin::Pool),
                    Ok(Callee::Function(global, function)) if calls < CALLS_FOLLOWED => {
                        self.ends_in_dice(global.module, &function.body, calls + 1, true)
                    }
                    _ => false,
                }
            }
            _ => expr.blocks().into_iter().any(|block| self.ends_in_dice(module, block, calls, true)),
        }
    }

    /// Whether a `return` in `block` may give dice or, if its value is `wanted`, its last statement.
    fn ends_in_dice(&self, module: usize, block: &Block, calls: usize, wanted: bool) -> bool {
        block.stmts.iter().enumerate().any(|(position, stmt)| match &stmt.kind {
            StmtKind::Return(Some(value)) => self.may_give_dice(module, value, calls),
            StmtKind::Expr(value) if wanted && position + 1 == block.stmts.len() => {
                self.may_give_dice(module, value, calls)
            }
            StmtKind::Expr(value) => {
                value.blocks().into_iter().any(|inner| self.ends_in_dice(module, inner, calls, false))
            }
            _ => false,
        })
    }

    pub(super) fn dice_of(&mut self, pool: Pool) -> Slot {
        pool.dice.unwrap_or_else(|| self.hold(Kind::Pool { most: 1 }, self.range(pool.sum), Op::Single(pool.sum)))
    }

    fn die_range(&self, pool: Pool) -> Range {
        self.range(pool.dice.map_or(pool.sum, Operand::Slot))
    }

    /// The pool that `expr` makes, of `len` dice in `range`.
    pub(super) fn new_pool(&mut self, expr: Op, range: Range, len: Operand, denominator: i64) -> Built<Pool> {
        let dice = self.hold(Kind::Pool { most: self.range(len).high as u64 }, range, expr);
        self.summed(dice, len, denominator)
    }

    pub(super) fn summed(&mut self, dice: Slot, len: Operand, denominator: i64) -> Built<Pool> {
        let sum = self.whole_in(Binary::Mul.range(self.range(dice.into()), self.range(len)), Op::Sum(dice));
        self.fitted(sum, denominator)?;
        Ok(Pool { dice: Some(dice), sum, len, denominator })
    }

    /// The `highest` or lowest `count` dice.
    pub(super) fn kept(&mut self, pool: Pool, highest: bool, count: Operand) -> Built<Pool> {
        if self.range(count).low >= self.range(pool.len).high {
            return Ok(pool);
        }
        let (len, dice) = (self.op(Binary::Min, count, pool.len), self.dice_of(pool));
        self.new_pool(Op::Keep { pool: dice, highest, dice: count }, self.die_range(pool), len, pool.denominator)
    }

    pub(super) fn highest_or_lowest(&mut self, highest: bool, roll: &Expr, count: Option<&Expr>) -> Built<Value> {
        let pool = self.value(roll).and_then(|roll| self.pool(&roll))?;
        let count = self.dice_count(count, "the count of dice to keep")?;
        self.kept(pool, highest, count).map(Value::Pool)
    }

    /// A count that may be left out for 1.
    pub(super) fn dice_count(&mut self, count: Option<&Expr>, what: &'static str) -> Built<Operand> {
        let count = count.map_or(Ok(Number::ONE), |count| self.number_of(count))?;
        let count =
            self.whole_number(count, Range::new(0, i64::MAX), what, "it cannot be below 0: write max(0, ...)")?;
        self.sized_by(count).map(|()| count)
    }

    /// One pool out of pools, numbers and lists.
    pub(super) fn pool_of(&mut self, parts: &[Value]) -> Built<Pool> {
        let mut lists = Vec::new();
        for part in parts {
            lists.push(if part.has_parts() {
                self.list(part.clone()).and_then(|list| self.written_out(Value::List(list)))?
            } else {
                Value::Pool(self.pool(part)?)
            });
        }
        let (mut unit, mut len) = (Unit::WHOLE, ZERO);
        let mut ranges = Vec::new();
        for part in &lists {
            let list = self.list(part.clone())?;
            let (own, range) = match (part, self.stored_item(&list, None)?) {
                (Value::Pool(pool), _) => (Unit::Over(pool.denominator), self.die_range(*pool)),
                (_, super::Shape::Number(unit, range)) => (unit, range),
                (_, super::Shape::Same(same)) => {
                    self.number(&same).map(|number| (number.unit, self.range(number.word)))?
                }
                (_, super::Shape::Unknown) => continue,
                _ => return self.mistake("a pool holds only numbers", ""),
            };
            (unit, len) = (unit.common(own), self.op(Binary::Add, len, list.len));
            ranges.push((own, range));
        }
        let Unit::Over(denominator) = unit else { return self.pool(&Number::real(0.5).into()) };
        let scaled = |&(own, range)| super::shape::rescaled(range, own, unit);
        let range = ranges.iter().map(scaled).fold(Range::EMPTY, Range::union);
        let mut joined = self.no_dice(if range.is_empty() { Range::only(0) } else { range }, self.range(len).high);
        for part in &lists {
            joined = self.join_part(joined, part, unit)?;
        }
        self.summed(joined, len, denominator)
    }

    /// A pool with no dice yet, and room for `most` in `range`.
    pub(super) fn no_dice(&mut self, range: Range, most: i64) -> Slot {
        let die = oddsmith_program::Die { first: oddsmith_program::Odds::even([range.low]), explosion: None };
        self.hold(Kind::Pool { most: most as u64 }, range, Op::Roll { dice: ZERO, die: die.into() })
    }

    fn join_part(&mut self, joined: Slot, part: &Value, unit: Unit) -> Built<Slot> {
        match part {
            Value::Pool(pool) if Unit::Over(pool.denominator) == unit => {
                let (dice, info) = (self.dice_of(*pool), self.program.slot(joined));
                Ok(self.hold(info.kind, info.range, Op::Join(joined, dice)))
            }
            _ => {
                let add = &mut |compiler: &mut Self, item: Value, _| {
                    let face = compiler.number(&item).and_then(|number| compiler.in_unit(number, unit))?;
                    compiler.add_die(joined, face);
                    Ok(())
                };
                self.each_in(part, Beside::Position, add).map(|()| joined)
            }
        }
    }

    /// Adds a die to a pool that is still being made.
    pub(super) fn add_die(&mut self, pool: Slot, face: Operand) {
        let die = self.hold(Kind::Pool { most: 1 }, self.range(face), Op::Single(face));
        self.write(Stmt::Let(pool, Op::Join(pool, die)));
    }

    pub(super) fn has_few_faces(&self, pool: Pool) -> bool {
        self.die_range(pool).count() <= FEW_FACES && self.range(pool.len).high > 2
    }

    /// Each face, and how many dice show it.
    pub(super) fn faces_of(&mut self, pool: Pool) -> Vec<(Number, Operand)> {
        let (range, unit) = (self.die_range(pool), Unit::Over(pool.denominator));
        let faces = (range.low..=range.high).rev().map(Operand::Const);
        faces.map(|face| (Number::new(face, unit), self.between(pool, face, face))).collect()
    }

    fn between(&mut self, pool: Pool, low: Operand, high: Operand) -> Operand {
        let (faces, [from, to]) = (self.die_range(pool), [low, high].map(|end| self.range(end)));
        match pool.dice {
            _ if Range::new(from.high, to.low).covers(faces) => pool.len,
            _ if Range::new(from.low, to.high).intersect(faces).is_empty() => ZERO,
            Some(dice) => self.whole_in(Range::new(0, self.range(pool.len).high), Op::Count { pool: dice, low, high }),
            None => {
                let (above, below) = (self.op(Binary::Le, low, pool.sum), self.op(Binary::Le, pool.sum, high));
                self.op(Binary::And, above, below)
            }
        }
    }

    /// How many dice pass the test against `other`. `None` where each die must be tested by itself.
    pub(super) fn dice_passing(&mut self, pool: Pool, comparison: Comparison, other: &Value) -> Built<Option<Operand>> {
        let passed = match (comparison, other) {
            (Comparison::In | Comparison::NotIn, Value::List(list)) => match (&list.items, list.constants()) {
                (&Items::Range { low, high, step: None, .. }, _) => {
                    let ((_, low), (high, _)) = (self.face_bounds(pool, low)?, self.face_bounds(pool, high)?);
                    self.between(pool, low, high)
                }
                (_, Some(faces)) if faces.len() as u64 <= FEW_FACES => {
                    Choices::of(faces).list.iter().try_fold(ZERO, |total, face| {
                        let passed = self.dice_passing(pool, Comparison::Equal, face)?.unwrap_or(ZERO);
                        Built::Ok(self.op(Binary::Add, total, passed))
                    })?
                }
                _ => return Ok(None),
            },
            (Comparison::In | Comparison::NotIn, _) | (_, Value::Truth(_)) => return Ok(None),
            _ => {
                let (below, above) = self.number(other).and_then(|other| self.face_bounds(pool, other))?;
                let (least, most) = (Operand::Const(i64::MIN), Operand::Const(i64::MAX));
                let (low, high) = match comparison {
                    Comparison::Less => (least, self.op(Binary::Sub, above, ONE)),
                    Comparison::AtMost => (least, below),
                    Comparison::Greater => (self.next(below), most),
                    Comparison::AtLeast => (above, most),
                    _ => (above, below),
                };
                self.between(pool, low, high)
            }
        };
        let failed = Op::Binary(Binary::Sub, pool.len, passed);
        let negated = matches!(comparison, Comparison::NotEqual | Comparison::NotIn);
        Ok(Some(if negated { self.whole_in(Range::new(0, self.range(pool.len).high), failed) } else { passed }))
    }

    /// The nearest faces at or below `number`, and at or above it.
    fn face_bounds(&mut self, pool: Pool, number: Number) -> Built<(Operand, Operand)> {
        let scaled = self.multiply(number, Number::of(pool.denominator))?;
        Ok((self.floor(scaled)?.word, self.ceil(scaled)?.word))
    }
}
