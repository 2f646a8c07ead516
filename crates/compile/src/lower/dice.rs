//! Dice terms, and labels that spell them.

use std::sync::Arc;

use oddsmith_program::{Binary, Die, Explosion, Expr as Op, Kind, Message, Odds, Operand, Range};
use oddsmith_syntax::FileId;
use oddsmith_syntax::ast::{Comparison, Dice, Expr, ExprKind, Faces, Showing};

use super::choice::Choices;
use super::emit::{Complaint, ONE, ZERO};
use super::term::{Term, Test};
use super::{Built, Compiler, Shape};
use crate::ITEM_LIMIT;
use crate::value::{List, Number, Pool, Unit, Value};

/// The file of a tree that was read from a label. Its errors are placed at the `roll(...)`.
pub const SPELT: FileId = FileId(u32::MAX);

const CASES: usize = 12;
const SIDES_LIMIT: i64 = 1_000_000_000;
/// A die with up to this many faces has the odds of each worked out ahead.
const LISTED_FACES: i64 = 100_000;

pub fn endless(what: &str) -> Complaint {
    (
        Message::new(format!("every face of this die {what}, so it would be rolled for ever")),
        "leave out at least one face".into(),
    )
}

impl Compiler<'_> {
    pub(super) fn may_roll(&self) -> Built<()> {
        if !self.constant {
            return Ok(());
        }
        self.mistake(
            "this must be known before any roll, so it cannot roll",
            "keep the dice as a label, such as \"2d6+4\", and roll that in the trial with roll(label); or use `let` for one result",
        )
    }

    pub(super) fn dice(&mut self, dice: &Dice) -> Built<Value> {
        self.may_roll()?;
        let term = self.term(dice)?;
        let mut pool = self.roll_term(&term, CASES)?;
        if let Some(keep) = &dice.keep {
            let mut count = self.dice_count(keep.count.as_ref(), "the count of dice to keep or drop")?;
            if keep.drops {
                let left = self.op(Binary::Sub, pool.len, count);
                count = self.op(Binary::Max, left, ZERO);
            }
            pool = self.kept(pool, keep.highest != keep.drops, count)?;
        }
        self.tell_roll(&Value::Pool(pool)).map(|()| Value::Pool(pool))
    }

    /// Where the die itself rests on a roll with few outcomes, such as a trait die that steps up, each
    /// outcome gets a die whose odds are known ahead. There are at most so many `cases`.
    fn roll_term(&mut self, term: &Term, cases: usize) -> Built<Pool> {
        let known = |test: &Option<(Test, bool)>| test.as_ref().is_none_or(|((_, against), _)| against.is_const());
        let listed = Value::List(term.faces.clone()).is_const() && self.range(term.faces.len).high <= LISTED_FACES;
        if listed && known(&term.reroll) && known(&term.explode) {
            return self.roll_listed(term);
        }
        let is_plain = term.count == ONE && term.reroll.is_none() && term.explode.is_none();
        let Some(slot) = term.rolled_part().filter(|_| !is_plain) else { return self.roll_one_by_one(term) };
        self.sized_by(slot.into())?;
        let Some(outcomes) = self.outcomes_of(slot, cases) else { return self.roll_one_by_one(term) };
        let roll = |compiler: &mut Self, case: usize| {
            compiler.roll_term(&term.given(slot, outcomes[case]), cases / outcomes.len()).map(Value::Pool)
        };
        let last = outcomes.len() - 1;
        let pool = self.first_of(
            last,
            &mut |compiler, case| Ok(compiler.op(Binary::Eq, slot.into(), Operand::Const(outcomes[case]))),
            &mut |compiler, case| roll(compiler, case),
            &mut |compiler| roll(compiler, last),
        )?;
        self.pool(&pool)
    }

    fn term(&mut self, dice: &Dice) -> Built<Term> {
        let count = dice.count.as_ref().map_or(Ok(Number::ONE), |count| self.number_of(count))?;
        let count = self.whole_number(
            count,
            Range::new(0, ITEM_LIMIT),
            "the count of dice",
            "a term rolls from 0 to 100,000 dice; max(0, ...) keeps a count from going below 0",
        )?;
        self.sized_by(count)?;
        let numbered = |compiler: &mut Self, low: i64, high: Operand| {
            let len = compiler.op(Binary::Add, high, Operand::Const(1 - low));
            let items = crate::value::Items::Range {
                low: Number::of(low),
                high: Number::whole(high),
                step: None,
                countable: true,
            };
            (
                Arc::new(List { len, items, keys: None }),
                (Unit::WHOLE, Range::new(low, compiler.range(high).high)),
                Value::whole(high),
            )
        };
        let (faces, shape, top) = match &dice.faces {
            Faces::Fate => numbered(self, -1, ONE),
            Faces::Sides(sides) => {
                let sides = self.number_of(sides)?;
                let sides = self.whole_number(
                    sides,
                    Range::new(1, SIDES_LIMIT),
                    "the count of sides",
                    "a die has from 1 to a billion sides",
                )?;
                numbered(self, 1, sides)
            }
            Faces::Custom(faces) => self.custom_faces(faces)?,
        };
        let reroll = dice.reroll.as_ref().map(|it| self.showing(&it.faces).map(|test| (test, it.once))).transpose()?;
        let explode = dice.explode.as_ref().map(|it| {
            it.faces
                .as_ref()
                .map_or(Ok((Comparison::Equal, top)), |faces| self.showing(faces))
                .map(|test| (test, it.compounds))
        });
        Ok(Term { count, faces, shape, reroll, explode: explode.transpose()? })
    }

    /// The faces, their unit and range, and the top one.
    fn custom_faces(&mut self, expr: &Expr) -> Built<(Arc<List>, (Unit, Range), Value)> {
        // `d[faces]` with a list in the brackets has that list's items for faces.
        let faces = match (self.item(expr)?, &expr.kind) {
            (Value::List(outer), ExprKind::List(items)) if items.len() == 1 => {
                Some(self.item_at(&outer, ZERO)?).filter(Value::has_parts).unwrap_or(Value::List(outer))
            }
            (faces, _) => faces,
        };
        let faces = self.list(faces).map(|faces| self.fixed_list(faces))?;
        self.check(faces.len, Range::new(1, i64::MAX), || {
            (Message::new("this die has no faces"), "list them: d[0, 0, 1]".into())
        })?;
        let (unit, range) = match self.stored_item(&faces, None)? {
            Shape::Number(unit @ Unit::Over(_), range) => (unit, range),
            Shape::Same(Value::Number(only)) if only.unit != Unit::Real => (only.unit, self.range(only.word)),
            _ => return self.mistake("the faces of a die are exact numbers", "for labels or enums, write pick([...])"),
        };
        let first = self.item_at(&faces, ZERO)?;
        let top = self.gather(first, &mut |compiler, top| {
            compiler.each_kind(&Value::List(faces.clone()), true, &mut |compiler, face, _| {
                compiler.better(true, &compiler.cells[top].clone(), &face).map(|higher| compiler.cells[top] = higher)
            })
        })?;
        Ok((faces, (unit, range), top))
    }

    fn showing(&mut self, faces: &Showing) -> Built<Test> {
        let against = match self.fixed_of(faces.expr())? {
            Value::Pool(pool) => pool.total().into(),
            other => other,
        };
        let comparison = match faces {
            Showing::AtMost(_) => Comparison::AtMost,
            Showing::AtLeast(_) => Comparison::AtLeast,
            Showing::Among(_) if against.has_parts() => Comparison::In,
            Showing::Among(_) => Comparison::Equal,
        };
        Ok((comparison, against))
    }

    pub(super) fn shows(&mut self, term: &Term, face: Operand, (comparison, against): &Test) -> Built<Operand> {
        self.test_holds(*comparison, &Number::new(face, term.shape.0).into(), against)
    }

    pub(super) fn face_at(&mut self, term: &Term, at: Operand) -> Built<Operand> {
        let face = self.item_at(&term.faces, at).and_then(|face| self.number(&face))?;
        self.in_unit(face, term.shape.0)
    }

    fn make_die(&mut self, term: &Term) -> Built<Die> {
        let plain = match &term.faces.items {
            crate::value::Items::Range { .. } => Odds::even(term.shape.1.low..=term.shape.1.high),
            _ => {
                let faces = (0..self.most(&term.faces)).map(|at| self.face_at(term, Operand::Const(at as i64)));
                Odds::even(faces.collect::<Built<Vec<_>>>()?.into_iter().filter_map(Operand::constant))
            }
        };
        let passing = |compiler: &mut Self, test: &Test| -> Built<Vec<bool>> {
            plain
                .outcomes
                .iter()
                .map(|&(face, _)| Ok(compiler.shows(term, Operand::Const(face), test)? != ZERO))
                .collect()
        };
        let mut die = Die { first: plain.clone(), explosion: None };
        if let Some((test, once)) = &term.reroll {
            let rerolled = passing(self, test)?;
            self.demand(Operand::Const((*once || rerolled.contains(&false)).into()), || endless("is rerolled"))?;
            let faces = plain.outcomes.iter().zip(&rerolled);
            let again: f64 =
                faces.clone().filter(|(_, rerolled)| *once && **rerolled).map(|((_, chance), _)| chance).sum();
            die.first = Odds::from_weights(
                faces.map(|(&(face, chance), &rerolled)| (face, chance * (f64::from(u8::from(!rerolled)) + again))),
            );
        }
        if let Some((test, compounds)) = &term.explode {
            let exploding = passing(self, test)?;
            self.demand(Operand::Const(exploding.contains(&false).into()), || endless("explodes"))?;
            let faces: Vec<i64> = plain
                .outcomes
                .iter()
                .zip(exploding)
                .filter(|(_, explodes)| *explodes)
                .map(|(&(face, _), _)| face)
                .collect();
            die.explosion =
                (!faces.is_empty()).then(|| Explosion { faces, again: plain.clone(), compounds: *compounds });
        }
        Ok(die)
    }

    fn roll_listed(&mut self, term: &Term) -> Built<Pool> {
        let (die, denominator) = (self.make_die(term)?, term.denominator());
        if term.count == ONE && die.explosion.is_none() {
            return Ok(Pool { dice: None, sum: self.whole(Op::Draw(die.first.into())), len: ONE, denominator });
        }
        let (range, each, count) = (die.range(), die.most() as i64, self.range(term.count));
        let most = count.high.saturating_mul(each);
        let dice = self.hold(Kind::Pool { most: most as u64 }, range, Op::Roll { dice: term.count, die: die.into() });
        let len = if each == 1 { term.count } else { self.whole_in(Range::new(count.low, most), Op::Len(dice)) };
        self.summed(dice, len, denominator)
    }

    /// `roll(label)`.
    pub(super) fn roll_label(&mut self, value: &Value) -> Built<Value> {
        match value {
            Value::Number(_) | Value::Pool(_) => Ok(value.clone()),
            Value::Label(label) => {
                let spells_dice = |part: &Expr| {
                    part.as_name().is_none_or(|name| self.variable(name).is_some() || self.is_global(name, part))
                };
                match oddsmith_syntax::parse_expression(SPELT, label) {
                    Ok(expr) if !expr.any(&mut |part| !spells_dice(part) || matches!(part.kind, ExprKind::Text(_))) => {
                        self.value(&expr)
                    }
                    Ok(_) => self.fail(
                        Message::new(format!("\"{label}\" does not spell dice")),
                        "write dice and arithmetic, such as \"2d6+4\"",
                    ),
                    Err(error) => self.fail(
                        Message::new(format!("\"{label}\" does not spell dice: {}", error.message)),
                        error.help.unwrap_or_default(),
                    ),
                }
            }
            Value::OneOf(options, _) => {
                let labels = Choices::of(options);
                let which = self.position_among(value, &labels)?;
                let last = labels.list.len() - 1;
                self.first_of(
                    last,
                    &mut |compiler, case| Ok(compiler.op(Binary::Eq, which, Operand::Const(case as i64))),
                    &mut |compiler, case| compiler.roll_label(&labels.list[case]),
                    &mut |compiler| compiler.roll_label(&labels.list[last]),
                )
            }
            _ => self.needed("a label that spells dice", value),
        }
    }

    fn is_global(&self, name: &str, expr: &Expr) -> bool {
        matches!(self.setup.scenario.modules.meaning(self.frame.module, name, expr.span), Ok(Some(_)))
    }
}
