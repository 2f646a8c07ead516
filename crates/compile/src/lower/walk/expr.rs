//! Expressions.

use oddsmith_check::tree::{Binding, Block, Expr, Fold, Holds, Node};
use oddsmith_check::{Constant, Kind, Type};
use oddsmith_program::Operand;
use oddsmith_syntax::ast::Operator;
use oddsmith_walk::complaint;

use super::{ahead, bags, builtin, call, generator, probe, roll, stmt};
use crate::lower::code::number::{self, Number};
use crate::lower::code::{Lowered, ONE};
use crate::lower::data::parts;
use crate::lower::data::value::Value;
use crate::lower::ops::{cell, compare, list, pool, story};
use crate::lower::state::{Builder, flow, names, new_list, places};

/// The value of `expr`, which is the original if it has parts.
pub fn value(b: &mut Builder, expr: &Expr) -> Lowered<Value> {
    let found = locate(b, expr)?;
    if expr.kind.has_parts() || !matches!(expr.node, Node::Variable(_) | Node::Field(..) | Node::Item(..)) {
        return Ok(found);
    }
    b.at(expr.span, |b| places::copied(b, &found, &[], 0).and_then(|held| parts::filled(&mut b.emit, &b.stores, held)))
}

pub fn number(b: &mut Builder, expr: &Expr) -> Lowered<Number> {
    value(b, expr).and_then(|value| parts::number(&mut b.emit, &value))
}

/// Of a truth, or of an enum's value.
pub fn word(b: &mut Builder, expr: &Expr) -> Lowered<Operand> {
    value(b, expr).map(|value| parts::word(&mut b.emit, &value))
}

/// As [`value`], but even a number is left in its place.
pub fn locate(b: &mut Builder, expr: &Expr) -> Lowered<Value> {
    bags::check_length(b, expr, number)?;
    b.at(expr.span, |b| match &expr.node {
        Node::Broken => Ok(Value::Unset),
        Node::Number { value, .. } => Ok(Value::Const((*value).into())),
        Node::Constant(value) => Ok(value.clone().into()),
        Node::Global(id) => Ok((b.input.globals)(*id)?.into()),
        Node::Variable(variable) => names::look_up(b, *variable),
        Node::Metric(metric, keys) => probe::read(b, *metric, keys),
        Node::Call(..) | Node::Fold(..) | Node::Builtin(..) if let Some(known) = ahead::value(b, expr) => Ok(known),
        Node::Call(function, args) => call::call(b, *function, args),
        Node::Fold(fold, generator) => generator::fold(b, *fold, generator),
        Node::Builtin(builtin, args) => builtin::call(b, *builtin, args, &expr.kind),
        Node::If(arms, otherwise) => {
            let block = |case: usize| arms.get(case).map_or(&**otherwise, |(_, block)| block);
            flow::first_of(b, arms.len(), &mut |b, case| word(b, &arms[case].0), &mut |b, case| {
                result(b, block(case), &expr.kind)
            })
        }
        Node::Block(block) => stmt::block(b, block),
        Node::Dice(dice) => roll::term(b, dice),
        Node::Roll(label, named) => roll::label(b, label, named, &expr.kind),
        _ => operation(b, expr),
    })
}

/// For the nodes that work on the values of their parts. They are kept out of the frames of a deep walk.
#[inline(never)]
fn operation(b: &mut Builder, expr: &Expr) -> Lowered<Value> {
    match &expr.node {
        Node::List(given) => {
            let items = in_place(b, given, vec![Value::Unset; given.len()])?;
            new_list::of_items(b, items, if let Kind::List(_, keys) = &expr.kind { keys.clone() } else { None })
        }
        Node::Record(of, given) => record(b, of, given),
        Node::Range { low, high, .. } if let Kind::Enum(of) = &low.kind => {
            let (low, high) = (word(b, low)?, word(b, high)?);
            list::enum_range(b, of, low, high)
        }
        Node::Range { low, high, step } => {
            let (low, high, step) =
                (number(b, low)?, number(b, high)?, step.as_ref().map(|step| number(b, step)).transpose()?);
            list::range(b, low, high, step)
        }
        Node::Field(owner, field) => match (value(b, owner)?, owner.kind.record_type()) {
            (record, Some(of)) => parts::field(&mut b.emit, &b.stores, &record, of.id, *field),
            _ => Ok(Value::Unset),
        },
        Node::Item(items, position) => {
            let (list, position) = (value(b, items)?, value(b, position)?);
            list::item(b, &list, &position, !items.origins.is_live())
        }
        Node::As(inner) => value(b, inner).and_then(|value| list::convert(b, value, &inner.kind, &expr.kind)),
        Node::Copy(inner, keeps) => {
            let given = match &inner.node {
                // With nothing changed meanwhile, each item can be copied as it comes.
                Node::Fold(Fold::List, generator) if keeps.is_empty() && inner.effects.writes.is_empty() => {
                    ahead::value(b, expr).map_or_else(|| generator::copies(b, generator), Ok)?
                }
                _ => value(b, inner)?,
            };
            places::copied(b, &given, keeps, 1)
        }
        Node::Cell(reading, inner) => locate(b, inner).and_then(|found| cell::read(b, reading, &found)),
        Node::Negate(inner) => number(b, inner).and_then(|inner| number::negate(&mut b.emit, inner)).map(Value::from),
        Node::Not(inner) => word(b, inner).map(|holds| Value::truth(b.emit.not(holds))),
        Node::Chain(first, rest) => chain(b, first, rest),
        Node::Compare(how, left, right) => {
            let (left, right) = (value(b, left)?, value(b, right)?);
            compare::holds(b, *how, &left, &right).map(Value::truth)
        }
        Node::CountDice(how, dice, other) => {
            let (dice, other) = (value(b, dice).and_then(|dice| pool::of(b, &dice))?, value(b, other)?);
            places::read(b, &other).and_then(|other| pool::passing(b, dice, *how, &other)).map(Value::whole)
        }
        Node::Unmatched(subject) => {
            let subject = value(b, subject).map(|subject| story::brief(&mut b.emit, &subject))?;
            b.emit.fail(complaint::unmatched(subject))
        }
        _ => b.emit.fail(complaint::no_result()),
    }
}

/// `all`, with each of `given` worked out in its turn and put in its position.
fn in_place(b: &mut Builder, given: &[(usize, Expr)], mut all: Vec<Value>) -> Lowered<Vec<Value>> {
    given.iter().try_for_each(|(at, part)| value(b, part).map(|part| all[*at] = part)).map(|()| all)
}

fn record(b: &mut Builder, of: &Type, given: &[(usize, Expr)]) -> Lowered<Value> {
    let defaults = match given.len() == of.members.len() {
        true => vec![Value::Unset; given.len()],
        false => (b.input.globals)(of.id)?.parts().iter().cloned().map(Value::Const).collect(),
    };
    in_place(b, given, defaults).map(|fields| Value::record(of, fields))
}

fn chain(b: &mut Builder, first: &Expr, rest: &[(Operator, Expr)]) -> Lowered<Value> {
    rest.iter().try_fold(value(b, first)?, |so_far, (op, next)| match op {
        Operator::And | Operator::Or => {
            let (test, next) = (parts::word(&mut b.emit, &so_far), &mut |b: &mut Builder| value(b, next));
            match op {
                Operator::And => flow::branch(b, test, next, &mut |_| Ok(Value::FALSE)),
                _ => flow::branch(b, test, &mut |_| Ok(Value::truth(ONE)), next),
            }
        }
        _ => {
            let (left, right) = (parts::number(&mut b.emit, &so_far)?, number(b, next)?);
            b.at(first.span.to(next.span), |b| number::apply(&mut b.emit, *op, left, right)).map(Value::from)
        }
    })
}

/// The value of `block`, as one of this `kind`.
pub fn result(b: &mut Builder, block: &Block, kind: &Kind) -> Lowered<Value> {
    let value = stmt::block(b, block)?;
    converted(b, value, block.value.as_ref(), kind)
}

/// `value`, which `expr` gave, as one of this `kind`.
pub fn converted(b: &mut Builder, value: Value, expr: Option<&Expr>, kind: &Kind) -> Lowered<Value> {
    match expr {
        Some(expr) if *kind != Kind::Nothing => b.at(expr.span, |b| {
            // A mixed value is never a place.
            let value = if let Kind::Mixed(_) = kind { places::copied(b, &value, &[], 2)? } else { value };
            list::convert(b, value, &expr.kind, kind)
        }),
        _ => Ok(Constant::Nothing.into()),
    }
}

/// The value for `binding`, with its [`names::watch`].
pub fn given(b: &mut Builder, binding: &Binding) -> Lowered<(Value, Option<usize>)> {
    let given = if binding.holds == Holds::Place { locate(b, &binding.value) } else { value(b, &binding.value) }?;
    let given = if matches!(binding.holds, Holds::Value | Holds::Place) {
        given
    } else {
        bags::conformed(b, binding.variable, given, &binding.value.kind)?
    };
    let replaced = (binding.holds != Holds::Either).then(|| names::watch(b, &given, false)).flatten();
    Ok((given, replaced))
}
