//! Chance without dice: `chance`, `pick`, `uniform` and `normal`.

use std::sync::Arc;

use oddsmith_program::{Binary, Expr as Op, Message, Odds, Operand, Range};
use oddsmith_syntax::ast::{Comparison, Expr, Operator};

use super::emit::{ONE, ZERO};
use super::iterate::{Beside, Source, WRITTEN_OUT};
use super::number::shown;
use super::{Built, Compiler};
use crate::value::{List, Number, Unit, Value};

impl Compiler<'_> {
    pub(super) fn chance(&mut self, probability: Number) -> Built<Operand> {
        let complaint = || {
            let message =
                Message::new("this chance is ").value(shown(probability)).text(", but a chance is from 0 to 1");
            (message, "write a percentage with its sign, as 30%, or hold it in with clamp(p, 0, 1)".into())
        };
        if let Unit::Over(out_of) = probability.unit {
            let hits = self.check(probability.word, Range::new(0, out_of), complaint)?;
            return Ok(self.whole(Op::Chance { hits, out_of: Operand::Const(out_of) }));
        }
        for (low, high) in [(Number::ZERO, probability), (probability, Number::ONE)] {
            let inside = self.compare(Comparison::AtMost, low, high)?;
            self.demand(inside, complaint)?;
        }
        // A real that is 1 but for its noise is certain.
        let (drawn, certain) = (
            self.whole(Op::RealChance(probability.word)),
            self.compare(Comparison::AtLeast, probability, Number::ONE)?,
        );
        Ok(self.op(Binary::Or, drawn, certain))
    }

    pub(super) fn pick(&mut self, list: &Expr, weights: Option<&Expr>) -> Built<Value> {
        let (list, from) = self.picked_from(list)?;
        if let (Value::Deck(deck), None) = (&list, weights) {
            let at = self.any_card(deck)?;
            return Ok(self.one_of(&deck.cards, at));
        }
        let list = self.list(list)?;
        let len = self.check(list.len, Range::new(1, i64::MAX), || {
            (Message::new("there is nothing here to pick from"), "test for that first, with len(...) > 0".into())
        })?;
        let at = match weights {
            Some(weights) => self.weights_for(&list, weights).and_then(|weights| self.weighted(&weights, len))?,
            None => {
                let side = self.whole(Op::Die(len));
                self.op(Binary::Sub, side, ONE)
            }
        };
        let item = self.item_at(&list, at)?;
        self.note_pick(from, &item);
        Ok(item)
    }

    /// One weight for each item. Weights that are written with keys go by them, where the items are such keys.
    fn weights_for(&mut self, list: &Arc<List>, weights: &Expr) -> Built<Arc<List>> {
        let weights =
            self.item(weights).and_then(|weights| self.list(weights)).map(|weights| self.fixed_list(weights))?;
        if !matches!((self.item_at(list, ZERO)?, &weights.keys), (Value::Enum(of, _), Some(keys)) if of == *keys) {
            return Ok(weights);
        }
        let (items, weights) = (Source::from(Value::List(list.clone())), Value::List(weights));
        let by_key = self.mapped(&items, &mut |compiler, key| {
            let at = compiler.value_at(&key).and_then(|key| compiler.position_in(&weights, &key))?;
            compiler.item_of(&weights, at)
        })?;
        self.list(by_key)
    }

    /// A position among `len`, picked in proportion to `weights`.
    fn weighted(&mut self, weights: &Arc<List>, len: Operand) -> Built<Operand> {
        let matched = self.op(Binary::Eq, weights.len, len);
        self.demand(matched, || {
            let message = Message::new("there are ").value(shown(Number::whole(weights.len))).text(" weights for ");
            (message.value(shown(Number::whole(len))).text(" items"), "give each item one weight".into())
        })?;
        let total = self.total(&mut |compiler, add| {
            compiler.each_in(&Value::List(weights.clone()), Beside::Copies, &mut |compiler, weight, copies| {
                let weight = compiler.number(&weight)?;
                let counts = compiler.compare(Comparison::AtLeast, weight, Number::ZERO)?;
                compiler.demand(counts, || {
                    (Message::new("a weight here is ").value(shown(weight)), "a weight cannot be below 0".into())
                })?;
                add(compiler, weight, copies)
            })
        })?;
        let some = self.compare(Comparison::Greater, total, Number::ZERO)?;
        self.demand(some, || {
            (Message::new("every weight here is 0"), "give at least one item a weight above 0".into())
        })?;
        if let Some(known) = weights.constants() {
            let known = known
                .iter()
                .map(|weight| Ok(self.number(weight)?.approximate().unwrap_or(0.0)))
                .collect::<Built<Vec<_>>>()?;
            return Ok(self.whole(Op::Draw(Odds::from_weights((0..).zip(known)).into())));
        }
        self.weighted_by_rolls(weights)
    }

    /// Each item takes the place of the pick so far, with its share of the weight so far.
    fn weighted_by_rolls(&mut self, weights: &List) -> Built<Operand> {
        let picked = self.gather(Value::whole(ZERO), &mut |compiler, picked| {
            let seen = compiler.gather(Number::ZERO.into(), &mut |compiler, seen| {
                compiler.rounds(weights.len, WRITTEN_OUT, &mut |compiler, at| {
                    let weight = compiler.item_at(weights, at).and_then(|weight| compiler.number(&weight))?;
                    let total = compiler.number_in(seen).and_then(|so_far| compiler.add(so_far, weight))?;
                    let taken = compiler.share_of(weight, total)?;
                    compiler.cells[picked] =
                        compiler.either(taken, &Value::whole(at), &compiler.cells[picked].clone())?;
                    compiler.cells[seen] = total.into();
                    Ok(())
                })
            });
            seen.map(drop)
        })?;
        let picked = self.number(&picked)?.word;
        Ok(self.narrowed(picked, Range::new(0, self.most(weights) as i64 - 1)))
    }

    /// True with the chance `part / total`, and false if both are 0.
    fn share_of(&mut self, part: Number, total: Number) -> Built<Operand> {
        if let (hits, out_of, Unit::Over(_)) = self.aligned(part, total)? {
            let (hits, out_of) = (self.narrowed(hits, Range::new(0, i64::MAX)), self.op(Binary::Max, out_of, ONE));
            return Ok(self.whole(Op::Chance { hits, out_of }));
        }
        let some = self.compare(Comparison::Greater, total, Number::ZERO)?;
        let total = self.either_number(some, total, Number::ONE)?;
        self.arithmetic(Operator::Divide, part, total).and_then(|share| self.chance(share))
    }

    pub(super) fn uniform(&mut self, low: Number, high: Number) -> Built<Number> {
        let width = self.subtract(high, low)?;
        self.spread(Op::Uniform, low, width, "the high end is below the low end, by ")
    }

    pub(super) fn normal(&mut self, mean: Number, deviation: Number) -> Built<Number> {
        self.spread(Op::Normal, mean, deviation, "the deviation is below 0, by ")
    }

    fn spread(&mut self, draw: Op, from: Number, scale: Number, fault: &'static str) -> Built<Number> {
        if self.setup.scenario.file().play.is_some() {
            return self.mistake(
                "best play is solved exactly, so it cannot go with `uniform` or `normal`",
                "use dice, such as d100",
            );
        }
        let (sound, size) = (self.compare(Comparison::AtLeast, scale, Number::ZERO)?, self.absolute(scale));
        self.demand(sound, || (Message::new(fault).value(shown(size)), "".into()))?;
        let drawn = Number::new(self.real(draw), Unit::Real);
        self.multiply(drawn, scale).and_then(|offset| self.add(from, offset))
    }
}
