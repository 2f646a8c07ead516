//! Rolled dice: keeping, joining and counting them.

use oddsmith_program::{Binary, Die, Expr, Kind, Odds, Operand, Range, Slot, Stmt};
use oddsmith_syntax::ast::Comparison;
use oddsmith_walk::complaint;

use super::shape::rescaled;
use super::value::Pool;
use crate::lower::code::number::{self, Number, Unit};
use crate::lower::code::{Emitter, Lowered, ONE, ZERO, rounding};

impl Pool {
    /// The range of one die.
    pub fn faces(self, emit: &Emitter) -> Range {
        emit.range(self.dice.map_or(self.total.word, Operand::Slot))
    }

    /// How many dice it has, and has room for.
    pub fn sizes(self, emit: &Emitter) -> Range {
        match self.dice.map(|dice| emit.program.slot(dice).kind) {
            Some(Kind::Pool { most }) => {
                Range::new(emit.range(self.len).low, emit.range(self.len).high.max(most as i64))
            }
            _ => emit.range(self.len),
        }
    }

    /// That of its dice, where it is a mistake of value to read those if they are not exact.
    pub fn denominator(self, emit: &mut Emitter) -> Lowered<i64> {
        if let Unit::Over(denominator) = self.total.unit() {
            Ok(denominator)
        } else {
            emit.fail(complaint::inexact_die())
        }
    }

    /// The pool in `dice`, of which there are `len`.
    pub fn of(emit: &mut Emitter, dice: Slot, len: Operand, denominator: i64) -> Lowered<Pool> {
        let sum = emit.whole_in(Binary::Mul.range(emit.range(dice.into()), emit.range(len)), Expr::Sum(dice));
        Ok(Pool { dice: Some(dice), total: number::fitted(emit, sum, denominator)?, len })
    }

    /// Its dice, with their faces over `denominator`.
    pub fn dice_over(self, emit: &mut Emitter, denominator: i64) -> Lowered<Slot> {
        let unit = Unit::Over(denominator);
        match self.dice {
            Some(dice) if self.total.unit() == unit => Ok(dice),
            Some(_) => {
                let dice = no_dice(emit, rescaled(self.faces(emit), self.total.unit(), unit), self.sizes(emit).high);
                emit.repeat(self.len, |emit, at| self.die(emit, at).and_then(|die| add_die(emit, dice, die, unit)))?;
                Ok(dice)
            }
            None => number::in_unit(emit, self.total, unit).map(|face| single(emit, face.word)),
        }
    }

    /// The die at `at`, counted from 0 and from the highest.
    pub fn die(self, emit: &mut Emitter, at: Operand) -> Lowered<Number> {
        let denominator = self.denominator(emit)?;
        let Some(dice) = self.dice else { return Ok(self.total) };
        // A sorting network reads each position that there can be, and one past the end gives 0.
        let may_be_past = at.constant().is_some_and(|at| at >= self.sizes(emit).low);
        let faces = emit.range(dice.into());
        let range = if may_be_past { faces.union(Range::only(0)) } else { faces };
        Ok(Number::over(emit.whole_in(range, Expr::Nth { pool: dice, at }), denominator))
    }

    /// The `highest` or lowest `count` dice.
    pub fn kept(self, emit: &mut Emitter, highest: bool, count: Operand) -> Lowered<Pool> {
        if emit.range(count).low >= emit.range(self.len).high {
            return Ok(self);
        }
        let (denominator, len) = (self.denominator(emit)?, emit.op(Binary::Min, count, self.len));
        let keep = Expr::Keep { pool: self.dice_over(emit, denominator)?, highest, dice: count };
        let dice = emit.slot(Kind::Pool { most: emit.range(len).high as u64 }, self.faces(emit), keep);
        Pool::of(emit, dice, len, denominator)
    }

    /// How many dice show from `low` to `high`, which are words over its denominator.
    pub fn between(self, emit: &mut Emitter, low: Operand, high: Operand) -> Operand {
        let (faces, [from, to]) = (self.faces(emit), [low, high].map(|end| emit.range(end)));
        match self.dice {
            _ if Range::new(from.high, to.low).covers(faces) => self.len,
            _ if Range::new(from.low, to.high).intersect(faces).is_empty() => ZERO,
            Some(dice) => {
                emit.whole_in(Range::new(0, emit.range(self.len).high), Expr::Count { pool: dice, low, high })
            }
            None => {
                let (above, below) =
                    (emit.op(Binary::Le, low, self.total.word), emit.op(Binary::Le, self.total.word, high));
                emit.op(Binary::And, above, below)
            }
        }
    }

    /// How many dice are equal to `other`, under it, or the like. `how` is neither `in` nor `!=`.
    pub fn passing(self, emit: &mut Emitter, how: Comparison, other: Number) -> Lowered<Operand> {
        let (below, above) = self.nearest_faces(emit, other)?;
        let (least, most) = (Operand::Const(i64::MIN), Operand::Const(i64::MAX));
        let (low, high) = match how {
            Comparison::Less => (least, emit.op(Binary::Sub, above, ONE)),
            Comparison::AtMost => (least, below),
            Comparison::Greater => (emit.next(below), most),
            Comparison::AtLeast => (above, most),
            _ => (above, below),
        };
        Ok(self.between(emit, low, high))
    }

    /// The nearest faces at or below `number`, and at or above it.
    pub fn nearest_faces(self, emit: &mut Emitter, number: Number) -> Lowered<(Operand, Operand)> {
        let denominator = Number::whole(Operand::Const(self.denominator(emit)?));
        let scaled = number::multiply(emit, number, denominator)?;
        Ok((rounding::floor(emit, scaled)?.word, rounding::ceil(emit, scaled)?.word))
    }
}

fn single(emit: &mut Emitter, face: Operand) -> Slot {
    emit.slot(Kind::Pool { most: 1 }, emit.range(face), Expr::Single(face))
}

/// A pool with no dice yet, and room for `most` in `range`.
pub fn no_dice(emit: &mut Emitter, range: Range, most: i64) -> Slot {
    let die = Die { first: Odds::even([range.low]), explosion: None };
    emit.slot(Kind::Pool { most: most as u64 }, range, Expr::Roll { dice: ZERO, die: die.into() })
}

/// Adds a die to a pool that is still being made, whose faces are in `unit`.
pub fn add_die(emit: &mut Emitter, pool: Slot, face: Number, unit: Unit) -> Lowered<()> {
    let face = number::in_unit(emit, face, unit)?.word;
    let face = emit.narrowed(face, emit.range(pool.into()));
    let die = single(emit, face);
    emit.emit(Stmt::Let(pool, Expr::Join(pool, die)));
    Ok(())
}
