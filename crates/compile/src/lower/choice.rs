//! One of several constants, picked by a rolled position: a label, a card, a row of a table.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use oddsmith_program::{Binary, Expr, Format, Message, Operand, Range, Shown, Slot, from_real};
use rustc_hash::FxHashMap;

use super::emit::ZERO;
use super::{Built, Compiler};
use crate::constant::{order, text};
use crate::value::{List, Number, Unit, Value};

/// Different constants, each with its position.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    pub list: Vec<Value>,
    positions: FxHashMap<Value, usize>,
}

impl Choices {
    pub fn of(values: &[Value]) -> Self {
        values.iter().cloned().fold(Self::default(), Self::with)
    }

    pub fn with(mut self, value: Value) -> Self {
        if !self.positions.contains_key(&value) {
            self.positions.insert(value.clone(), self.list.len());
            self.list.push(value);
        }
        self
    }

    pub fn sorted(mut self) -> Self {
        self.list.sort_by(order);
        Self::of(&self.list)
    }

    /// -1 for a value that is not there.
    pub fn position(&self, value: &Value) -> i64 {
        self.positions.get(value).map_or(-1, |&position| position as i64)
    }
}

impl PartialEq for Choices {
    fn eq(&self, other: &Self) -> bool {
        self.list == other.list
    }
}

impl Eq for Choices {}

impl Hash for Choices {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.list.hash(state);
    }
}

/// Shows the constant that `position` picks.
pub fn shown_choice(options: &[Value], position: Operand) -> Shown {
    let name = |option: &Value| if let Value::Blank(place) = option { place.clone() } else { text(option).into() };
    Shown { value: position, format: Format::Names(options.iter().map(name).collect()) }
}

impl Compiler<'_> {
    /// The constant at `position` among `options`, of which there is at least one.
    pub(super) fn one_of(&mut self, options: &[Value], position: Operand) -> Value {
        self.effort.steps += options.len() / 8;
        let reached = self.range(position).intersect(Range::new(0, options.len() as i64 - 1));
        let reached =
            if reached.is_empty() { &options[..1] } else { &options[reached.low as usize..=reached.high as usize] };
        if reached.iter().all(|option| *option == reached[0]) {
            return reached[0].clone();
        }
        let word = |option: &Value| match option {
            Value::Truth(word) | Value::Enum(_, word) => word.constant().unwrap_or(0),
            _ => 0,
        };
        match &options[0] {
            first if !options.iter().all(|option| option.same_kind(first)) => Value::OneOf(options.into(), position),
            Value::Number(_) => self.number_at(options, position).into(),
            Value::Truth(_) => Value::Truth(self.look_up(options.iter().map(word), position)),
            Value::Enum(of, _) => Value::Enum(of.clone(), self.look_up(options.iter().map(word), position)),
            _ => Value::OneOf(options.into(), position),
        }
    }

    pub(super) fn look_up(&mut self, words: impl Iterator<Item = i64>, position: Operand) -> Operand {
        let words: Arc<[i64]> = words.collect();
        self.whole_in(Range::spanning(words.iter().copied()), Expr::Table(words, position))
    }

    /// An option that is no number counts as 0.
    fn number_at(&mut self, options: &[Value], position: Operand) -> Number {
        let numbers =
            options.iter().map(|option| if let Value::Number(number) = option { *number } else { Number::ZERO });
        let unit = numbers.clone().fold(Unit::WHOLE, |unit, number| unit.common(number.unit));
        let numerator = |number: Number| {
            let (Unit::Over(to), ratio) = (unit, number.ratio()?) else { return None };
            let word = i64::try_from(ratio.numer() * (i128::from(to) / ratio.denom())).ok()?;
            super::number::limits(to).contains(word).then_some(word)
        };
        let Some(words) = numbers.clone().map(numerator).collect::<Option<Arc<[i64]>>>() else {
            let words = numbers.map(|number| from_real(number.approximate().unwrap_or(0.0)));
            return Number::new(self.real(Expr::Table(words.collect(), position)), Unit::Real);
        };
        let word = self.look_up(words.iter().copied(), position);
        if let Some(slot) = word.slot().filter(|_| word != position) {
            self.listed.insert(slot, words);
        }
        Number::new(word, unit)
    }

    /// The pick among `options`, where it is an error to land on one that is not `wanted`.
    pub(super) fn only(
        &mut self,
        options: &[Value],
        position: Operand,
        wanted: &str,
        fits: impl Fn(&Value) -> bool,
    ) -> Built<Value> {
        let Some(stand_in) = options.iter().find(|option| fits(option)) else {
            return self.mistake(
                format!("{wanted} is needed here, but this is {}", options[0].kind()),
                super::expr::fix_for(&options[0], wanted),
            );
        };
        let fitting = self.look_up(options.iter().map(|option| fits(option).into()), position);
        self.demand(fitting, || {
            let (shown, blank) =
                (shown_choice(options, position), options.iter().any(|it| matches!(it, Value::Blank(_))));
            match blank && options.iter().all(|option| fits(option) || matches!(option, Value::Blank(_))) {
                true => (Message::default().value(shown).text(" is empty"), EMPTY_CELL.into()),
                false => (
                    Message::new(format!("{wanted} is needed here, but this is \"")).value(shown).text("\""),
                    "to roll a label that spells dice, write roll(label)".into(),
                ),
            }
        })?;
        let options: Vec<Value> =
            options.iter().map(|option| if fits(option) { option } else { stand_in }.clone()).collect();
        Ok(self.one_of(&options, position))
    }

    /// `value`, where it is an error for it to be an empty cell.
    pub(super) fn filled(&mut self, value: Value) -> Built<Value> {
        let is_filled = |value: &Value| !matches!(value, Value::Blank(_));
        match &value {
            Value::Blank(place) => self.fail(Message::new(format!("{place} is empty")), EMPTY_CELL),
            Value::OneOf(options, position) if !options.iter().any(is_filled) => {
                self.fail(Message::default().value(shown_choice(options, *position)).text(" is empty"), EMPTY_CELL)
            }
            Value::OneOf(options, position) if !options.iter().all(is_filled) => {
                self.only(options, *position, "a value", is_filled)
            }
            _ => Ok(value),
        }
    }

    /// A pick among whole records or lists, as a record or list of picks.
    pub(super) fn in_parts(&mut self, value: &Value) -> Built<Value> {
        let Value::OneOf(options, position) = value else { return Ok(value.clone()) };
        let first = value.example();
        if let Some(other) = options.iter().find(|option| !option.same_kind(first)) {
            return self.mistake(
                format!("this is {} in some trials, and {} in others", first.kind(), other.kind()),
                "keep to one kind",
            );
        }
        match first {
            Value::Record(of, fields) => {
                let fields = (0..fields.len()).map(|field| self.part_of_each(options, field, *position)).collect();
                Ok(Value::Record(of.clone(), Arc::new(fields)))
            }
            Value::List(list)
                if options.iter().all(|option| !matches!(option, Value::List(it) if it.constants().is_none())) =>
            {
                let longest = options.iter().map(|option| parts(option).len()).max().unwrap_or(0);
                let len = self.look_up(options.iter().map(|option| parts(option).len() as i64), *position);
                let items = (0..longest).map(|item| self.part_of_each(options, item, *position)).collect();
                Ok(List::apart(len, items, list.keys.clone()).into())
            }
            Value::List(_) | Value::Deck(_) => {
                let options =
                    options.iter().map(|option| self.written_out(option.clone())).collect::<Built<Vec<_>>>()?;
                self.select_among(&options, *position)
            }
            _ => match self.one_of(options, *position) {
                Value::OneOf(..) => self.mistake(format!("{} has no parts", first.kind()), ""),
                plain => Ok(plain),
            },
        }
    }

    /// The field or item `part` of the pick among `options`.
    pub(super) fn part_of_each(&mut self, options: &[Value], part: usize, position: Operand) -> Value {
        let stand_in = options.iter().find_map(|option| parts(option).get(part)).cloned().unwrap_or_default();
        let column: Vec<Value> =
            options.iter().map(|option| parts(option).get(part).unwrap_or(&stand_in).clone()).collect();
        self.one_of(&column, position)
    }

    /// The value at `position` among `values`, which need not be constants.
    pub(super) fn select_among(&mut self, values: &[Value], position: Operand) -> Built<Value> {
        let reached = self.range(position).intersect(Range::new(0, values.len() as i64 - 1));
        let Some(mut picked) = values.get(reached.low as usize).or(values.first()).cloned() else {
            return Ok(Value::Nothing);
        };
        for at in reached.low.saturating_add(1)..=reached.high {
            let here = self.op(Binary::Eq, position, Operand::Const(at));
            picked = self.either(here, &values[at as usize], &picked)?;
        }
        Ok(picked)
    }

    /// Where `value` is among `choices`, or -1.
    pub(super) fn position_among(&mut self, value: &Value, choices: &Choices) -> Built<Operand> {
        let (options, position) = self.possibilities(value)?;
        let found: Vec<i64> = options.iter().map(|option| choices.position(option)).collect();
        Ok(self.look_up(found.into_iter(), position))
    }

    /// Every constant that `value` can be, and which of them it is.
    pub(super) fn possibilities(&mut self, value: &Value) -> Built<(Arc<[Value]>, Operand)> {
        let value = &self.fixed_value(value.clone());
        match value {
            Value::OneOf(options, position) => Ok((options.clone(), *position)),
            _ if value.is_const() => Ok(([value.clone()].into(), ZERO)),
            Value::Truth(word) => Ok(([Value::truth(false), Value::truth(true)].into(), *word)),
            Value::Enum(of, word) => Ok(((0..of.members.len()).map(|position| of.value(position)).collect(), *word)),
            Value::Pool(pool) => self.possible_numbers(pool.total()),
            Value::Number(number) => self.possible_numbers(*number),
            Value::Record(of, fields) => {
                let (mut rows, mut position) = (vec![Vec::new()], ZERO);
                for field in fields.iter() {
                    let (options, which) = self.possibilities(field)?;
                    let distinct = Choices::of(&options);
                    let which = self.look_up(options.iter().map(|option| distinct.position(option)), which);
                    if rows.len() * distinct.list.len() > crate::ITEM_LIMIT as usize {
                        return self.too_many_cards();
                    }
                    let with = |row: &Vec<Value>| {
                        distinct.list.iter().map(|it| [&row[..], std::slice::from_ref(it)].concat()).collect::<Vec<_>>()
                    };
                    rows = rows.iter().flat_map(with).collect();
                    let scaled = self.op(Binary::Mul, position, Operand::Const(distinct.list.len() as i64));
                    position = self.op(Binary::Add, scaled, which);
                }
                Ok((rows.into_iter().map(|row| Value::Record(of.clone(), Arc::new(row))).collect(), position))
            }
            _ => self.too_many_cards(),
        }
    }

    /// Every word that `slot` can hold, in rising order, if there are at `most` so many.
    pub(super) fn outcomes_of(&self, slot: Slot, most: usize) -> Option<Vec<i64>> {
        let range = self.range(slot.into());
        let mut words = match self.listed.get(&slot) {
            Some(words) => words.to_vec(),
            None => (range.low..=range.high).take(most.saturating_add(1)).collect(),
        };
        words.sort_unstable();
        words.dedup();
        (1..=most).contains(&words.len()).then_some(words)
    }

    fn possible_numbers(&mut self, number: Number) -> Built<(Arc<[Value]>, Operand)> {
        let value = |word: i64| Number::new(Operand::Const(word), number.unit).into();
        self.sized_by(number.word)?;
        let range = self.range(number.word);
        if number.unit == Unit::Real {
            return self.too_many_cards();
        }
        let listed = number.word.slot().filter(|slot| self.listed.contains_key(slot));
        if let Some(words) = listed
            .and_then(|slot| self.outcomes_of(slot, FEW_LISTED))
            .filter(|words| range.count() > words.len() as u64)
        {
            let position = words[1..].iter().fold(ZERO, |below, &word| {
                let reached = self.op(Binary::Le, Operand::Const(word), number.word);
                self.op(Binary::Add, below, reached)
            });
            return Ok((words.into_iter().map(value).collect(), position));
        }
        // A number with no known bound, such as the round, is guessed to stay near 0.
        let guess = if range.count() > crate::ITEM_LIMIT as u64 { self.room() } else { i64::MAX / 4 };
        let near = super::layout::filler(range);
        let range = range.intersect(Range::new(near.saturating_sub(guess), near.saturating_add(guess)));
        let word = self.check_as(oddsmith_program::Blame::Outgrown, number.word, range, || {
            (Message::new(TOO_MANY), FEWER.into())
        })?;
        Ok(((range.low..=range.high).map(value).collect(), self.op(Binary::Sub, word, Operand::Const(range.low))))
    }

    fn too_many_cards<T>(&self) -> Built<T> {
        self.mistake(TOO_MANY, FEWER)
    }
}

/// Each of these costs a comparison.
const FEW_LISTED: usize = 2_000;
const EMPTY_CELL: &str = "fill it in, with 0 if it stands for none";
const TOO_MANY: &str = "this could be too many different values to keep count of";
const FEWER: &str = "round it, or pick it from a list that is written out";

fn parts(value: &Value) -> &[Value] {
    match value {
        Value::Record(_, fields) => fields,
        Value::List(list) => list.constants().unwrap_or(&[]),
        _ => &[],
    }
}
