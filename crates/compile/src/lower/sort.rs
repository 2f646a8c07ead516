//! `sorted` and `argsort`, highest first.

use std::sync::Arc;

use oddsmith_program::{Binary, Expr as Op, Kind, Operand, Range, Unary, exchanges};
use oddsmith_syntax::ast::Expr;

use super::iterate::{Beside, Source};
use super::list::SHORT;
use super::{Built, Compiler, Shape};
use crate::constant::order;
use crate::value::{Items, List, Number, Unit, Value};

impl Compiler<'_> {
    pub(super) fn sorted(&mut self, expr: &Expr) -> Built<Value> {
        let list = self.value(expr).and_then(|value| self.list(value))?;
        if let Items::Dice(_) = list.items {
            return Ok(Value::List(list));
        }
        let list = self.written_out(Value::List(list)).and_then(|list| self.list(list))?;
        let (shape, len) = (self.key_shape(&list)?, list.len);
        if let Some(words) = self.short_keys(&list, &shape)? {
            let (range, words) = (shape.leaves()[0].1, self.network(words, len));
            let items = words.into_iter().map(|word| shape.rebuild(&mut std::iter::once(self.narrowed(word, range))));
            return Ok(List::apart(len, items.collect(), None).into());
        }
        self.reordered(&list, &list)
    }

    pub(super) fn argsort(&mut self, expr: &Expr) -> Built<Value> {
        self.one_list_only(expr)?;
        let mut keys = Value::Nothing;
        let positions = self.gather(List::of(Vec::new()).into(), &mut |compiler, positions| {
            keys = compiler.gather(List::of(Vec::new()).into(), &mut |compiler, keys| {
                compiler.each_of(expr, Beside::Position, &mut |compiler, key, at| {
                    let position = Value::whole(compiler.next(at));
                    compiler.push(keys, key).and_then(|()| compiler.push(positions, position))
                })
            })?;
            Ok(())
        })?;
        let (keys, positions) = (self.list(keys)?, self.list(positions)?);
        let (shape, places) = (self.key_shape(&keys)?, self.key_shape(&positions)?);
        let last = places.leaves().first().map_or(1, |(_, range)| range.high);
        let packs = shape.leaves().iter().all(|(_, range)| range.magnitude() < i64::MAX / 4 / (last + 1));
        let (Some(words), Some(places)) =
            (self.short_keys(&keys, &shape)?.filter(|_| packs), self.short_keys(&positions, &places)?)
        else {
            return self.reordered(&keys, &positions);
        };
        // With its position in the low digits, each key is different, and a tie goes to the earlier.
        let (base, top) = (Operand::Const((last as u64 + 1).next_power_of_two() as i64), Operand::Const(last));
        let pack = |(key, place)| {
            let (high, low) = (self.op(Binary::Mul, key, base), self.op(Binary::Sub, top, place));
            self.op(Binary::Add, high, low)
        };
        let packed = words.into_iter().zip(places).map(pack).collect();
        let positions = self.network(packed, keys.len).into_iter().map(|word| {
            let low = self.op(Binary::Mod, word, base);
            let position = self.op(Binary::Sub, top, low);
            Value::whole(self.narrowed(position, Range::new(1, last)))
        });
        Ok(List::apart(keys.len, positions.collect(), None).into())
    }

    fn key_shape(&self, list: &List) -> Built<Shape> {
        let shape = self.stored_item(list, None)?;
        match shape {
            Shape::Unknown | Shape::Number(..) | Shape::Truth | Shape::Enum(_) => Ok(shape),
            Shape::Same(Value::Number(_) | Value::Truth(_) | Value::Enum(..)) => Ok(shape),
            _ => self.mistake(
                "only numbers and enums can be sorted",
                "sort by a field, as argsort(foe.speed for foe in foes)",
            ),
        }
    }

    /// The word of each item, if the list is short, rolled and exact.
    fn short_keys(&mut self, list: &List, shape: &Shape) -> Built<Option<Vec<Operand>>> {
        let Items::Apart { items, .. } = &list.items else { return Ok(None) };
        if items.len() > SHORT || !matches!(shape.leaves()[..], [(Kind::Whole, _)]) {
            return Ok(None);
        }
        let mut words = Vec::new();
        items.iter().try_for_each(|item| self.flatten(item, shape, &mut words))?;
        Ok(Some(words))
    }

    /// Sorts the first `len` of `words`.
    fn network(&mut self, mut words: Vec<Operand>, len: Operand) -> Vec<Operand> {
        let lowest = Operand::Const(words.iter().map(|&word| self.range(word).low).min().unwrap_or(0));
        for (at, word) in words.iter_mut().enumerate() {
            let inside = self.op(Binary::Lt, Operand::Const(at as i64), len);
            *word = self.select((Kind::Whole, Range::ANY), inside, *word, lowest);
        }
        for (a, b) in exchanges(words.len()) {
            [words[a], words[b]] = [Binary::Max, Binary::Min].map(|op| self.op(op, words[a], words[b]));
        }
        words
    }

    /// The items of `list`, in the order of their `keys`.
    fn reordered(&mut self, keys: &Arc<List>, list: &Arc<List>) -> Built<Value> {
        let keys = &self.fixed_list(keys.clone());
        if let (Some(keys), Some(items)) = (keys.constants(), list.constants()) {
            let mut places: Vec<usize> = (0..keys.len()).collect();
            places.sort_by(|&a, &b| order(&keys[b], &keys[a]));
            return Ok(List::of(places.into_iter().map(|at| items[at].clone()).collect()).into());
        }
        // Reals that differ only by noise are a tie.
        let tidied = self.mapped(&Source::from(Value::List(keys.clone())), &mut |compiler, key| {
            Ok(match compiler.value_at(&key)? {
                Value::Number(Number { word, unit: Unit::Real }) => {
                    Number::new(compiler.unary(Unary::Tidy, word), Unit::Real).into()
                }
                exact => exact,
            })
        });
        let (keys, most) = (tidied.and_then(|keys| self.list(keys))?, self.most(list));
        let Items::Stored { columns, .. } = self.stored(&keys, most.max(1), None)?.items else {
            return Ok(Value::List(list.clone()));
        };
        let Some(&column) = columns.first() else { return Ok(Value::List(list.clone())) };
        let range = Range::new(0, most.max(1) as i64 - 1);
        let places =
            self.hold(Kind::Array { len: most.max(1), real: false }, range, Op::Order { keys: column, len: list.len });
        let places = List {
            len: list.len,
            items: Items::Stored { item: Shape::Number(Unit::WHOLE, range), capacity: most, columns: vec![places] },
            keys: None,
        };
        self.mapped(&Source::from(Value::from(places)), &mut |compiler, place| {
            let at = compiler.value_at(&place).and_then(|at| compiler.number(&at))?;
            compiler.item_at(list, at.word)
        })
    }
}
