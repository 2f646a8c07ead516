//! Lists: making them, and reading, changing and adding one item.

use std::sync::Arc;

use oddsmith_program::{Binary, Expr as Op, Message, Operand, Range};
use oddsmith_syntax::ast::{Comparison, Expr, ExprKind, Operator};

use super::choice::Choices;
use super::emit::{ONE, ZERO};
use super::number::shown;
use super::{Built, Compiler};
use crate::ITEM_LIMIT;
use crate::constant::text;
use crate::value::{Items, List, Number, Unit, Value};

/// A list up to this long keeps its items in slots of their own.
pub const SHORT: usize = 40;

impl Compiler<'_> {
    pub(super) fn list_of(&mut self, items: &[Expr]) -> Built<Value> {
        let items = items.iter().map(|item| self.new_item(item)).collect::<Built<Vec<_>>>()?;
        self.hold_length(Operand::Const(items.len() as i64), ITEM_LIMIT)?;
        self.packed(List::of(items))
    }

    pub(super) fn keyed_list(&mut self, pairs: &[(Expr, Expr)]) -> Built<Value> {
        let (mut keys, mut items) = (None, Vec::new());
        for (key, item) in pairs {
            let (key_value, item) = (self.value(key)?, self.new_item(item)?);
            let Value::Enum(of, Operand::Const(position)) = key_value else {
                return self.at(key.span, |it| {
                    it.mistake("a key must be the value of an enum", "declare them: enum Suit { Cups, Wands }")
                });
            };
            items.resize(items.len().max(of.members.len()), None);
            if *keys.get_or_insert(of.clone()) != of || items[position as usize].replace(item).is_some() {
                return self.at(key.span, |it| {
                    it.mistake("this key is a repeat, or from another enum", "give each value of one enum once")
                });
            }
        }
        if let (Some(missing), Some(of)) = (items.iter().position(Option::is_none), &keys) {
            return self.mistake(
                format!("this list has no item for {}", of.members[missing]),
                format!("give each value of {} one", of.name),
            );
        }
        Ok(List { keys, ..List::of(items.into_iter().flatten().collect()) }.into())
    }

    pub(super) fn range_of(&mut self, low_expr: &Expr, high_expr: &Expr, step: Option<&Expr>) -> Built<Value> {
        let (first, last) = (self.fixed_of(low_expr)?, self.fixed_of(high_expr)?);
        if let (Value::Enum(of, Operand::Const(low)), Value::Enum(other, Operand::Const(high)), None) =
            (&first, &last, step)
            && of == other
        {
            return Ok(List::of((*low..=*high).map(|position| of.value(position as usize)).collect()).into());
        }
        let (low, high) = (self.number(&first)?, self.number(&last)?);
        let step = step.map(|step| self.number_of(step)).transpose()?.map(|step| self.fixed_number(step));
        let percent = |end: &Expr| matches!(end.kind, ExprKind::Number { percent: true, .. });
        let fraction = |end: Number| end.unit != Unit::WHOLE && end.word.constant().is_some();
        let written_fraction = |end: &Expr| matches!(end.kind, ExprKind::Number { value, .. } if !value.is_integer());
        let countable = step.is_some()
            || !(percent(low_expr) || percent(high_expr) || fraction(low) || written_fraction(high_expr));
        if let Some(step) = step {
            let moves = self.compare(Comparison::NotEqual, step, Number::ZERO)?;
            self.demand(moves, || (Message::new("the step of this range is 0"), "give it a step above 0".into()))?;
        }
        let steps = self
            .subtract(high, low)
            .and_then(|span| self.arithmetic(Operator::Divide, span, step.unwrap_or(Number::ONE)))?;
        let len = self.floor(steps).map(|steps| self.next(steps.word))?;
        self.sized_by(len)?;
        Ok(List {
            len: self.op(Binary::Max, len, ZERO),
            items: Items::Range { low, high, step, countable },
            keys: None,
        }
        .into())
    }

    /// `value` as a list, if it is one or can be read as one.
    pub(super) fn list(&mut self, value: Value) -> Built<Arc<List>> {
        match value {
            Value::List(list) if matches!(list.items, Items::Range { countable: false, .. }) => self
                .mistake("a range with a fraction or a % needs a step to be a list", "write it like 0%..100% step 10%"),
            Value::List(list) => Ok(list),
            Value::Pool(pool) => Ok(Arc::new(List { len: pool.len, items: Items::Dice(pool), keys: None })),
            Value::OneOf(..) if value.has_parts() => self.in_parts(&value).and_then(|parts| self.list(parts)),
            Value::Deck(_) => self.items_of(&value).and_then(|cards| self.list(cards)),
            Value::Number(_) => self.mistake(
                "a list is needed here, but this is a number",
                "a `var` keeps only the sum of dice, so use `let`; to count up to a number, write 1..n",
            ),
            _ => self.needed("a list", &value),
        }
    }

    /// How many items `list` can have.
    pub(super) fn most(&self, list: &List) -> usize {
        let held = match &list.items {
            Items::Apart { items, .. } => items.len(),
            Items::Stored { capacity, .. } => *capacity,
            Items::Range { .. } | Items::Dice(_) => usize::MAX,
        };
        held.min(self.range(list.len).high.max(0) as usize)
    }

    /// `value`, with a range or the dice of a pool made into items that can be kept and changed.
    pub(super) fn written_out(&mut self, value: Value) -> Built<Value> {
        match &value {
            Value::List(list) if matches!(list.items, Items::Range { countable: true, .. } | Items::Dice(_)) => {
                self.items_of(&value)
            }
            _ => Ok(value),
        }
    }

    pub(crate) fn constant_items(&mut self, value: Value) -> Built<Vec<Value>> {
        let list =
            self.list(value).and_then(|list| self.written_out(Value::List(list))).and_then(|list| self.list(list))?;
        match self.fixed_list(list).constants() {
            Some(items) => Ok(items.to_vec()),
            None => self.mistake(
                "this list must be known before any roll",
                "build it from params and consts; to add a rolled card to a deck, use put",
            ),
        }
    }

    /// The place, from 0, that `position` names in `whole`.
    pub(super) fn position_in(&mut self, whole: &Value, position: &Value) -> Built<Operand> {
        if let Value::Deck(_) = whole.example() {
            return self.mistake("a deck has no order, so it has no positions", "write draw(pile) for a card");
        }
        let (list, len) = match whole {
            // A row of a constant grid is read without taking it apart.
            Value::OneOf(options, at)
                if let Some(rows) = constant_rows(options)
                    && !matches!(position.example(), Value::Label(_)) =>
            {
                (self.list(options[0].clone())?, self.look_up(rows.iter().map(|row| row.len() as i64), *at))
            }
            _ => self.list(whole.clone()).map(|list| (list.clone(), list.len))?,
        };
        match position.example() {
            Value::Label(_) => self.row_named(&list, position),
            Value::Enum(of, at)
                if list.keys.as_ref().is_none_or(|keys| keys == of)
                    && self.range(len).contains(of.members.len() as i64) =>
            {
                self.check(len, Range::only(of.members.len() as i64), || {
                    (Message::new("this list does not have one item for each value of the enum"), "".into())
                })?;
                Ok(*at)
            }
            Value::Enum(of, _) => {
                let fix = list.keys.as_ref().map_or(format!("give it {} items", of.members.len()), |keys| {
                    format!("its keys are values of {}", keys.name)
                });
                self.mistake(format!("this list does not have one item for each value of {}", of.name), fix)
            }
            Value::Truth(_) => self.needed("a position", position),
            _ => self.number(position).and_then(|number| self.numbered(number, len)),
        }
    }

    fn numbered(&mut self, position: Number, len: Operand) -> Built<Operand> {
        let word = self.whole_number(position, Range::ANY, "this position", "")?;
        let complaint = || {
            let message = Message::new("there is no item at position ").value(shown(position));
            (
                message.text(" of a list of ").value(shown(Number::whole(len))),
                "positions start at 1, and end at len(list)".into(),
            )
        };
        let word = self.check(word, Range::new(1, self.range(len).high), complaint)?;
        let inside = self.op(Binary::Le, word, len);
        self.demand(inside, complaint)?;
        Ok(self.op(Binary::Sub, word, ONE))
    }

    /// The place of the record whose first field is `label`.
    fn row_named(&mut self, list: &Arc<List>, label: &Value) -> Built<Operand> {
        let mut known = Vec::new();
        let found = match list.constants() {
            Some(rows) => {
                known = rows.iter().map(|row| self.first_field(row)).collect::<Built<_>>()?;
                let (wanted, which) = self.possibilities(label)?;
                let distinct = Choices::of(&known);
                if let Some(twice) = wanted
                    .iter()
                    .find(|name| distinct.list.len() < known.len() && known.iter().filter(|it| it == name).count() > 1)
                {
                    return self.mistake(
                        format!("more than one row is called \"{}\"", text(twice)),
                        "give each row a name of its own",
                    );
                }
                let places = known.iter().zip(0..).collect::<rustc_hash::FxHashMap<_, i64>>();
                self.look_up(wanted.iter().map(|name| places.get(name).copied().unwrap_or(-1)), which)
            }
            None => self.search(list, label)?,
        };
        let message = self.with_value(Message::new("no row is called \""), label).text("\"");
        self.check(found, Range::new(0, i64::MAX), || {
            let names: Vec<String> = known.iter().map(text).collect();
            let near = oddsmith_syntax::closest(&text(label), names.iter().map(String::as_str));
            (
                message,
                near.map_or("a row goes by its first field, capitals and all".into(), |near| {
                    format!("did you mean \"{near}\"?").into()
                }),
            )
        })
    }

    fn search(&mut self, list: &Arc<List>, label: &Value) -> Built<Operand> {
        let found = self.scope(&mut |compiler, end| {
            compiler.rounds(list.len, super::iterate::WRITTEN_OUT, &mut |compiler, at| {
                let name = compiler.item_at(list, at).and_then(|row| compiler.first_field(&row))?;
                let same = compiler.test_holds(Comparison::Equal, &name, label)?;
                compiler.when(same, &mut |compiler| compiler.exit(end, Value::whole(at)))
            })?;
            Ok(Number::of(-1).into())
        })?;
        Ok(self.number(&found)?.word)
    }

    fn first_field(&mut self, row: &Value) -> Built<Value> {
        if !matches!(row.example(), Value::Record(..)) {
            return self
                .mistake("a label picks a row only from a list of records", "use a position from 1, or an enum");
        }
        self.follow(row.clone(), &[super::Step::Field(0)])
    }

    pub(super) fn item_of(&mut self, whole: &Value, at: Operand) -> Built<Value> {
        if let Value::OneOf(options, row) = whole
            && let Some(rows) = constant_rows(options)
            && let Some(stand_in) = rows.iter().find_map(|row| row.first())
        {
            let width = rows.iter().map(|row| row.len()).max().unwrap_or(0);
            let cells = rows.iter().flat_map(|row| (0..width).map(|at| row.get(at).unwrap_or(stand_in).clone()));
            let start = self.op(Binary::Mul, *row, Operand::Const(width as i64));
            let cell = self.op(Binary::Add, start, at);
            return Ok(self.one_of(&cells.collect::<Vec<_>>(), cell));
        }
        self.list(whole.clone()).and_then(|list| self.item_at(&list, at))
    }

    /// The item at `at`, counted from 0.
    pub(super) fn item_at(&mut self, list: &List, at: Operand) -> Built<Value> {
        if self.range(at).low >= self.most(list).min(i64::MAX as usize) as i64 {
            return self.fail(
                Message::new("this item is no longer in the list"),
                "do not shorten a list while one of its items is in use",
            );
        }
        match &list.items {
            Items::Apart { items, rolled: 0 } if at.constant().is_none() => Ok(self.one_of(items, at)),
            Items::Apart { items, .. } => self.select_among(items, at),
            Items::Stored { item, columns, .. } => Ok(self.stored_at(item, columns, at)),
            Items::Range { low, step, .. } => {
                let offset = self.multiply(Number::whole(at), step.unwrap_or(Number::ONE))?;
                self.add(*low, offset).map(Value::Number)
            }
            Items::Dice(pool) => Ok(match pool.dice {
                None => pool.total(),
                Some(dice) => Number::new(
                    self.whole_in(self.range(dice.into()), Op::Nth { pool: dice, at }),
                    Unit::Over(pool.denominator),
                ),
            }
            .into()),
        }
    }

    /// `list` with `item` at `at`, which may be just past its end.
    pub(super) fn with_item(&mut self, list: Arc<List>, at: Operand, item: Value) -> Built<Value> {
        let reached = self.range(at);
        let stays_apart = match &list.items {
            Items::Apart { items, rolled } => {
                reached.high < SHORT as i64 && items.len() <= SHORT
                    || at.constant().is_some() && (*rolled > 0 || item.is_const() || reached.high == items.len() as i64)
                    || matches!(item, Value::Deck(_))
            }
            Items::Stored { .. } => false,
            _ => {
                let list = self.written_out(Value::List(list)).and_then(|list| self.list(list))?;
                return self.with_item(list, at, item);
            }
        };
        if !stays_apart {
            return self.with_stored_item(&list, at, &item);
        }
        self.effort.steps += if Arc::strong_count(&list) > 1 { self.most(&list) / 8 } else { 0 };
        let mut list = Arc::unwrap_or_clone(list);
        if let Items::Apart { items, rolled } = &mut list.items {
            for position in reached.low.max(0) as usize..=(reached.high as usize).min(items.len()) {
                if position == items.len() {
                    items.push(Value::Nothing);
                }
                let here = if items[position] == Value::Nothing {
                    ONE
                } else {
                    self.op(Binary::Eq, at, Operand::Const(position as i64))
                };
                let changed = self.either(here, &item, &items[position])?;
                *rolled = *rolled + usize::from(!changed.is_const()) - usize::from(!items[position].is_const());
                items[position] = changed;
            }
        }
        Ok(list.into())
    }

    /// Adds `item` to the end of the list in `cell`.
    pub(super) fn push(&mut self, cell: usize, item: Value) -> Built<()> {
        let list = std::mem::take(&mut self.cells[cell]);
        let list = self.list(list)?;
        let end = self.narrowed(list.len, Range::new(0, self.most(&list) as i64));
        let len = self.next(end);
        let len = self.hold_length(len, ITEM_LIMIT)?;
        let mut list = self.with_item(list, end, item).and_then(|list| self.list(list)).map(Arc::unwrap_or_clone)?;
        (list.len, list.keys) = (len, None);
        self.cells[cell] = list.into();
        Ok(())
    }
}

fn constant_rows(options: &[Value]) -> Option<Vec<&[Value]>> {
    options.iter().map(|option| if let Value::List(row) = option { row.constants() } else { None }).collect()
}
