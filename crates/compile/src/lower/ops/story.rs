//! Values as text: for `say`, for `trace -v`, and for messages.

use std::borrow::Cow;

use oddsmith_check::Constant;
use oddsmith_program::{Binary, Format, Message, Shown, Stmt};

use super::items::Items;
use crate::Story;
use crate::lower::code::number::{self, Unit};
use crate::lower::code::{Emitter, Lowered, ZERO};
use crate::lower::data::shape::Class;
use crate::lower::data::value::{Pool, Value};
use crate::lower::data::{choices, parts};
use crate::lower::state::{Builder, flow, places};

/// A value in one word, as an engine can show it. A record goes by its first field.
pub fn brief(emit: &mut Emitter, value: &Value) -> Shown {
    match value {
        Value::Const(constant) => constant.shown(),
        Value::Number(number) | Value::Pool(Pool { total: number, .. }) => number::shown(emit, *number),
        Value::Truth(word) => Shown { value: *word, format: Format::Truth },
        Value::Enum(of, word) => Shown { value: *word, format: Format::Names(of.members.clone()) },
        Value::OneOf(options, position) => choices::shown(&options.items, *position),
        Value::Record(_, fields) if !fields.is_empty() => brief(emit, &fields[0]),
        Value::Either(options, which) => {
            let name = |option: &Value| option.constant().cloned().unwrap_or_else(|| called(option));
            choices::shown(&options.iter().map(name).collect::<Vec<_>>(), *which)
        }
        _ => called(value).shown(),
    }
}

/// What kind of thing `value` is.
fn called(value: &Value) -> Constant {
    Constant::Label(match parts::class(value) {
        Class::List => "a list".into(),
        Class::Deck => "a deck".into(),
        Class::Range => "a range".into(),
        Class::Number => "a number".into(),
        _ => "a value".into(),
    })
}

/// The dice of a pool, one by one, if it has several.
pub fn dice(value: &Value) -> Option<Shown> {
    let Value::Pool(Pool { dice: Some(dice), total, .. }) = value else { return None };
    let Unit::Over(denominator) = total.unit() else { return None };
    Some(Shown { value: (*dice).into(), format: Format::Dice(denominator) })
}

pub fn tell(b: &mut Builder, text: impl Into<Cow<'static, str>>) {
    b.emit.emit(Stmt::Say(Message::new(text)));
}

pub fn tell_value(b: &mut Builder, value: &Value) -> Lowered<()> {
    let value = places::read(b, value)?;
    flow::by_class(b, &value, &mut |b, value| tell_alike(b, value).map(|()| Value::NOTHING)).map(drop)
}

/// For a value of one class.
fn tell_alike(b: &mut Builder, value: &Value) -> Lowered<()> {
    let field = |b: &mut Builder, of: &oddsmith_check::Type, at| parts::field(&mut b.emit, &b.stores, value, of.id, at);
    match (parts::class(value), value.record_type()) {
        (_, Some(of)) if !of.members.is_empty() && parts::class(&field(b, &of, 0)?) != Class::Atom => {
            for (at, name) in of.members.iter().enumerate() {
                tell(b, if at == 0 { format!("{}({name}: ", of.name) } else { format!(", {name}: ") });
                field(b, &of, at).and_then(|field| tell_value(b, &field))?;
            }
            tell(b, ")");
        }
        _ if let Value::Const(constant) = value => tell(b, constant.to_string()),
        (Class::List | Class::Deck | Class::Range, _) => {
            tell(b, "[");
            Items::of(b, value)?.each(b, &mut |b, item, at| {
                let is_later = b.emit.op(Binary::Lt, ZERO, at);
                flow::when(b, is_later, &mut |b| {
                    tell(b, ", ");
                    Ok(())
                })?;
                tell_value(b, &item)
            })?;
            tell(b, "]");
        }
        _ => {
            let shown = brief(&mut b.emit, value);
            b.emit.emit(Stmt::Say(Message::default().value(shown)));
        }
    }
    Ok(())
}

/// For `trace -v`: what the dice or the draw that is being lowered gave.
pub fn tell_roll(b: &mut Builder, value: &Value) -> Lowered<()> {
    if b.input.options.story == Story::Everything {
        let spelt = b.input.sources.snippet(b.emit.span).split_whitespace().collect::<Vec<_>>().join(" ");
        start_line(b, &format!("{spelt} gives "));
        tell_value(b, value)?;
        dice(value).into_iter().for_each(|dice| b.emit.emit(Stmt::Say(Message::new(" (").value(dice).text(")"))));
        tell(b, "\n");
    }
    Ok(())
}

/// For `trace -v`: what `name` has become.
pub fn tell_change(b: &mut Builder, name: &str, value: &Value) -> Lowered<()> {
    if b.input.options.story == Story::Everything {
        start_line(b, &format!("{name} = "));
        tell_value(b, value)?;
        tell(b, "\n");
    }
    Ok(())
}

/// Starts a line with the line of the scenario's own file that led to it.
fn start_line(b: &mut Builder, text: &str) {
    let own = [b.emit.span].into_iter().chain(b.emit.calls.iter().rev().copied()).find(|span| span.file.0 == 0);
    tell(b, format!("  line {}: {text}", b.input.sources.line(own.unwrap_or(b.emit.span))));
}
