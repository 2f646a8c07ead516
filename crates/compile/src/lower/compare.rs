//! Comparisons and `in`.

use oddsmith_program::{Binary, Operand, Unary};
use oddsmith_syntax::ast::{Comparison, Declared, Expr, ExprKind, Name, Operator};

use super::choice::Choices;
use super::emit::{ONE, ZERO};
use super::{Built, Compiler};
use crate::value::{Items, List, Number, Unit, Value};

/// The comparison that says the same with its sides swapped.
pub fn mirrored(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Less => Comparison::Greater,
        Comparison::Greater => Comparison::Less,
        Comparison::AtMost => Comparison::AtLeast,
        Comparison::AtLeast => Comparison::AtMost,
        other => other,
    }
}

impl Compiler<'_> {
    /// `comparison` is not `in`.
    pub(super) fn compare(&mut self, comparison: Comparison, a: Number, b: Number) -> Built<Operand> {
        let (exact, real) = match comparison {
            Comparison::Greater | Comparison::AtLeast => return self.compare(mirrored(comparison), b, a),
            Comparison::Less => (Binary::Lt, Binary::RealLt),
            Comparison::AtMost => (Binary::Le, Binary::RealLe),
            Comparison::NotEqual => (Binary::Ne, Binary::RealEq),
            _ => (Binary::Eq, Binary::RealEq),
        };
        // Against a constant, the other side's numerator is compared as it is.
        for (fixed, other, fixed_is_right) in [(b, a, true), (a, b, false)] {
            if let (Some(bound), Unit::Over(over), true) = (fixed.ratio(), other.unit, a.unit != b.unit) {
                let bound = bound * i128::from(over);
                if matches!(exact, Binary::Eq | Binary::Ne) && !bound.is_integer() {
                    return Ok(Operand::Const((exact == Binary::Ne).into()));
                }
                let bound = if (exact == Binary::Lt) == fixed_is_right { bound.ceil() } else { bound.floor() };
                let bound = Operand::Const(bound.to_integer().clamp(i64::MIN.into(), i64::MAX.into()) as i64);
                return Ok(if fixed_is_right {
                    self.op(exact, other.word, bound)
                } else {
                    self.op(exact, bound, other.word)
                });
            }
        }
        let (x, y, unit) = if a.unit == b.unit { (a.word, b.word, a.unit) } else { self.aligned(a, b)? };
        let holds = self.op(if unit == Unit::Real { real } else { exact }, x, y);
        Ok(if unit == Unit::Real && exact == Binary::Ne { self.unary(Unary::Not, holds) } else { holds })
    }

    pub(super) fn test_holds(&mut self, comparison: Comparison, a: &Value, b: &Value) -> Built<Operand> {
        let holds = match (comparison, a, b) {
            (Comparison::In | Comparison::NotIn, ..) => self.is_among(a, b.clone())?,
            (Comparison::Equal | Comparison::NotEqual, ..) => self.equal(a, b)?,
            (_, Value::Enum(of, a), Value::Enum(other, b)) if of == other => {
                return self.compare(comparison, Number::whole(*a), Number::whole(*b));
            }
            _ if is_number(a) && is_number(b) => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                return self.compare(comparison, a, b);
            }
            _ => return self.unlike(a, b),
        };
        Ok(if matches!(comparison, Comparison::NotEqual | Comparison::NotIn) {
            self.unary(Unary::Not, holds)
        } else {
            holds
        })
    }

    fn unlike<T>(&self, a: &Value, b: &Value) -> Built<T> {
        let fix = match (a.example(), b.example()) {
            (Value::List(_) | Value::Deck(_), _) | (_, Value::List(_) | Value::Deck(_)) => {
                "to test each item, make the test the whole argument of count, any or all; for the total, write sum(...)"
            }
            (Value::Truth(_), _) | (_, Value::Truth(_)) => {
                "a test is true or false by itself: write `if hit`, or `if not hit`"
            }
            (Value::Enum(..), Value::Label(_)) | (Value::Label(_), Value::Enum(..)) => {
                "write the enum's value without quotes"
            }
            (Value::Record(..), _) | (_, Value::Record(..)) => "compare one of its fields",
            _ => "only numbers and enums have an order, and a label that spells dice needs roll(label)",
        };
        self.mistake(format!("this compares {} with {}", a.kind(), b.kind()), fix)
    }

    fn equal(&mut self, a: &Value, b: &Value) -> Built<Operand> {
        let chosen = |value: &Value| matches!(value, Value::OneOf(..)) || value.is_const();
        let alike = |a: &Value, b: &Value| match a {
            Value::OneOf(options, _) => options.iter().any(|option| option.same_kind(b)),
            _ => a.same_kind(b),
        };
        match (a, b) {
            (Value::Number(_) | Value::Pool(_), Value::Number(_) | Value::Pool(_)) => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                self.compare(Comparison::Equal, a, b)
            }
            (Value::Blank(_), _) | (_, Value::Blank(_)) => Ok(Operand::Const((a == b).into())),
            _ if !alike(a, b) && !alike(b, a) => self.unlike(a, b),
            (Value::Truth(a), Value::Truth(b)) | (Value::Enum(_, a), Value::Enum(_, b)) => {
                Ok(self.op(Binary::Eq, *a, *b))
            }
            (Value::Label(a), Value::Label(b)) => Ok(Operand::Const((a == b).into())),
            (Value::Record(_, a), Value::Record(_, b)) => a.iter().zip(b.iter()).try_fold(ONE, |all, (a, b)| {
                // A table's column may mix numbers and labels.
                let same = if a.is_const() && b.is_const() && !a.same_kind(b) { ZERO } else { self.equal(a, b)? };
                Ok(self.op(Binary::And, all, same))
            }),
            (Value::List(a), Value::List(b)) => self.equal_lists(a, b),
            (Value::Deck(_), _) => {
                self.mistake("two decks cannot be compared", "compare len(...) or count(...) of each")
            }
            _ if (chosen(a) && chosen(b)) || !a.has_parts() => {
                let ((a, a_at), (b, b_at)) = (self.possibilities(a)?, self.possibilities(b)?);
                let all = Choices::of(&a);
                let (x, y) = (
                    self.look_up(a.iter().map(|it| all.position(it)), a_at),
                    self.look_up(b.iter().map(|it| all.position(it)), b_at),
                );
                Ok(self.op(Binary::Eq, x, y))
            }
            _ => {
                let (a, b) = (self.in_parts(a)?, self.in_parts(b)?);
                self.equal(&a, &b)
            }
        }
    }

    fn equal_lists(&mut self, a: &List, b: &List) -> Built<Operand> {
        let same_length = self.op(Binary::Eq, a.len, b.len);
        let shared = self.op(Binary::Min, a.len, b.len);
        let all = self.gather(Value::Truth(same_length), &mut |compiler, all| {
            compiler.rounds(shared, super::iterate::WRITTEN_OUT, &mut |compiler, at| {
                let (x, y) = (compiler.item_at(a, at)?, compiler.item_at(b, at)?);
                let same = compiler.equal(&x, &y)?;
                compiler.combine_truth(all, Binary::And, same)
            })
        })?;
        self.truth(&all)
    }

    pub(crate) fn is_among(&mut self, value: &Value, among: Value) -> Built<Operand> {
        if let Value::List(list) = &among
            && let Items::Range { low, high, step, .. } = list.items
        {
            return match is_number(value) {
                true => self.number(value).and_then(|number| self.in_range(number, low, high, step)),
                false => self.unlike(value, &low.into()),
            };
        }
        if let (Value::List(list), Value::Number(Number { word, unit: Unit::WHOLE }), false) =
            (&among, value, value.is_const())
            && let Some(items) =
                list.constants().filter(|items| items.len() > 2 && items.iter().all(|item| item.same_kind(value)))
            && self.range(*word).count() <= 1_024
        {
            let (range, items) = (self.range(*word), Choices::of(items));
            let listed = (range.low..=range.high).map(|it| (items.position(&Number::of(it).into()) >= 0).into());
            let position = self.op(Binary::Sub, *word, Operand::Const(range.low));
            return Ok(self.look_up(listed, position));
        }
        let found = self.gather(Value::truth(false), &mut |compiler, found| {
            compiler.each_kind(&among, true, &mut |compiler, item, _| {
                // A list may mix flat numbers with labels that spell dice.
                let mixed =
                    matches!((value, &item), (Value::Label(_), Value::Number(_)) | (Value::Number(_), Value::Label(_)));
                let same = if mixed && compiler.constant { ZERO } else { compiler.equal(value, &item)? };
                compiler.combine_truth(found, Binary::Or, same)
            })
        })?;
        self.truth(&found)
    }

    fn in_range(&mut self, number: Number, low: Number, high: Number, step: Option<Number>) -> Built<Operand> {
        let backwards =
            step.map(|step| self.compare(Comparison::Less, step, Number::ZERO)).transpose()?.unwrap_or(ZERO);
        let (least, most) = (self.either_number(backwards, high, low)?, self.either_number(backwards, low, high)?);
        let (above, below) =
            (self.compare(Comparison::AtMost, least, number)?, self.compare(Comparison::AtMost, number, most)?);
        let inside = self.op(Binary::And, above, below);
        let Some(step) = step else { return Ok(inside) };
        let rest = self.subtract(number, low).and_then(|offset| self.arithmetic(Operator::Mod, offset, step))?;
        let on_a_step = self.compare(Comparison::Equal, rest, Number::ZERO)?;
        Ok(self.op(Binary::And, inside, on_a_step))
    }

    /// Whether `value` matches the pattern of a `match` arm.
    pub(super) fn matches(&mut self, value: &Value, pattern: &Expr) -> Built<Operand> {
        self.at(pattern.span, |compiler| {
            let open_end = match &pattern.kind {
                ExprKind::Range { low: None, high: Some(end), .. } => Some((Comparison::AtMost, end)),
                ExprKind::Range { low: Some(end), high: None, .. } => Some((Comparison::AtLeast, end)),
                _ => None,
            };
            let against = compiler.value(open_end.map_or(pattern, |(_, end)| end))?;
            compiler.check_labels(pattern, value)?;
            let listed = matches!(against.example(), Value::List(_)) && !matches!(value.example(), Value::List(_));
            let plain = if listed { Comparison::In } else { Comparison::Equal };
            compiler.test_holds(open_end.map_or(plain, |(comparison, _)| comparison), value, &against)
        })
    }

    /// Whether `set`, which the scenario never writes, is a slip for `label`.
    fn is_miscased(&self, set: &Name, label: &str) -> bool {
        **set != *label && !self.setup.scenario.labels.contains(set) && set.to_lowercase() == label.to_lowercase()
    }

    /// Refuses a label in `written` that nothing in the scenario can be, when it is compared with `other`.
    pub(super) fn check_labels(&mut self, written: &Expr, other: &Value) -> Built<()> {
        let label = match &written.kind {
            ExprKind::List(items) => return items.iter().try_for_each(|item| self.check_labels(item, other)),
            ExprKind::Text(label) if matches!(other, Value::Label(set) if self.is_miscased(set, label)) => {
                let message = format!(
                    "a param is set to \"{}\", and this differs from it only in its capitals",
                    crate::constant::text(other)
                );
                return self.at(written.span, |compiler| compiler.mistake(message, format!("set it to \"{label}\"")));
            }
            ExprKind::Text(label) if !self.setup.scenario.labels.contains(label) => label,
            _ => return Ok(()),
        };
        // A param with no range can be set to any label.
        let modules = &self.setup.scenario.modules;
        let is_open = |global| matches!(modules.declaration(global).kind, Declared::Param { range: None, .. });
        let open: Vec<Value> = self
            .setup
            .values()
            .iter()
            .filter(|(global, _)| is_open(**global))
            .map(|(_, value)| value.clone())
            .collect();
        let options = match other {
            Value::OneOf(options, _) => options,
            Value::List(list) => list.constants().unwrap_or(&[]),
            Value::Deck(deck) => &deck.cards[..],
            _ => std::slice::from_ref(other),
        };
        if !options.iter().all(|option| matches!(option, Value::Label(_)))
            || options.iter().any(|option| open.contains(option) || *option == Value::Label(label.clone()))
        {
            return Ok(());
        }
        let error = oddsmith_syntax::Diagnostic::new(
            written.span,
            format!("nothing can be \"{label}\", so this never matches"),
        );
        let known = self.setup.scenario.labels.iter().map(|label| &**label);
        Err(error.called_from(&self.calls).suggest(label, known, "check its spelling and its capitals").into())
    }
}

/// Whether it is a number in some trial, at least.
fn is_number(value: &Value) -> bool {
    match value {
        Value::OneOf(options, _) => options.iter().any(is_number),
        _ => matches!(value, Value::Number(_) | Value::Pool(_)),
    }
}
