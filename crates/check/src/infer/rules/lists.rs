//! Making lists, ranges and records, and reading their parts.

use oddsmith_syntax::ast::Ident;
use oddsmith_syntax::{Diagnostic, Span};

use super::convert::{self, carried, copied, in_order, narrowed, plain};
use super::places::{after, cannot_hold, hidden, holding, item_origins};
use super::{cells, folds, words};
use crate::infer::context::Context;
use crate::infer::facts::Subject;
use crate::origin::Step;
use crate::tree::{Expr, Generator, Holds, Node};
use crate::{Builtin, Constant, Kind, Origins, Type};

/// Each item goes to its position.
fn written(positions: Vec<usize>, items: Vec<Expr>, keys: Option<Type>, span: Span) -> Expr {
    let mut items = in_order(items.into_iter().map(plain).collect());
    let item =
        items.iter().fold(Kind::Bottom, |kind, item| if kind == item.kind { kind } else { kind.mix(&item.kind) });
    let item = match item.options() {
        [Kind::Bottom, only] | [only, Kind::Bottom] => only.clone(),
        _ => item,
    };
    if let Kind::Mixed(_) = item {
        items = items.into_iter().map(copied).collect();
    }
    let origins = holding(items.iter().filter(|it| item.has_parts() && it.kind != Kind::Bottom).map(carried));
    Expr::new(Node::List(positions.into_iter().zip(items).collect()), Kind::List(item.into(), keys), span).from(origins)
}

pub fn list(items: Vec<Expr>, span: Span) -> Expr {
    written((0..items.len()).collect(), items, None, span)
}

pub fn keyed_list(cx: &mut Context, pairs: Vec<(Expr, Expr)>, span: Span) -> Expr {
    let (mut keys, mut positions, mut items) = (None, Vec::new(), Vec::new());
    for (key, item) in pairs {
        let (of, position) = match key.node {
            Node::Constant(Constant::Enum(of, position)) => (of, position),
            Node::Broken => return key,
            _ => {
                return cx.error(
                    key.span,
                    "a key must be the value of an enum",
                    "declare them: enum Suit { Cups, Wands }; for so many copies of each, write it inside deck(...) or \
                     d[...]; for chances, write pick([a, b], weights: [3, 1])",
                );
            }
        };
        if *keys.get_or_insert(of.clone()) != of || positions.contains(&position) {
            return cx.error(
                key.span,
                "this key is a repeat, or from another enum",
                "give each value of one enum once",
            );
        }
        positions.push(position);
        items.push(item);
    }
    if let Some(of) = &keys
        && let Some(missing) = (0..of.members.len()).find(|position| !positions.contains(position))
    {
        let message = format!("this list has no item for {}", of.members[missing]);
        return cx.error(span, message, format!("give each value of {} one", of.name));
    }
    written(positions, items, keys, span)
}

pub fn range(cx: &mut Context, low: Expr, high: Expr, step: Option<Expr>, span: Span) -> Expr {
    if matches!((&low.kind, &step), (Kind::Enum(_), None)) && low.kind == high.kind {
        let kind = Kind::list_of(low.kind.clone());
        return Expr::new(Node::Range { low: low.into(), high: high.into(), step: None }, kind, span);
    }
    let is_fraction = |end: &Expr| match &end.node {
        Node::Negate(inner) => {
            matches!(inner.node, Node::Number { value, percent } if percent || value.integer().is_none())
        }
        node => matches!(*node, Node::Number { value, percent } if percent || value.integer().is_none()),
    };
    let countable = step.is_some() || !(is_fraction(&low) || is_fraction(&high));
    let mut end = |end| Box::new(convert::number(cx, end));
    Expr::new(Node::Range { low: end(low), high: end(high), step: step.map(end) }, Kind::Range { countable }, span)
}

pub fn record(cx: &mut Context, of: &Type, fields: Vec<(usize, Expr)>, span: Span) -> Expr {
    let mut origins = Origins::default();
    let mut field = |(position, value): (usize, Expr)| {
        let wanted = cx.facts.peek(Subject::Field(of.id, position));
        let value = convert::stored(cells::meet(cx, value, &wanted));
        if let Err(held) = cx.widen(Subject::Field(of.id, position), &value.kind, value.span) {
            return (position, cannot_hold(cx, &held, &value));
        }
        words::note(cx, Subject::Field(of.id, position), &value);
        origins = origins.union(&carried(&value).inside(Step::Field(of.id, position)));
        (position, value)
    };
    let fields = fields.into_iter().map(&mut field).collect();
    Expr::new(Node::Record(of.clone(), fields), Kind::Record(of.clone()), span).from(origins)
}

pub fn field(cx: &mut Context, owner: Expr, name: &Ident, span: Span) -> Expr {
    cx.facts.see(name.span, &owner.kind);
    let owner = narrowed(owner, |kind| matches!(kind, Kind::Record(_)));
    let of = match &owner.kind {
        Kind::Record(of) => of.clone(),
        Kind::Bottom => {
            let origins = owner.origins.part(Step::UNKNOWN_FIELD);
            return Expr::new(Node::Field(owner.into(), 0), Kind::Bottom, span).from(origins);
        }
        other => {
            let fix = match other {
                Kind::List(..) => "pick an item first, as foes[1].hp; for its length, write len(foes)",
                Kind::Deck(..) => "write len(pile) for its size, and peek(pile) for its top card",
                Kind::Mixed(_) => "keep to one type of record in a list, with a field that says which sort each is",
                _ => "",
            };
            return cx.error(span, format!("{other} has no field `{}`", name.name), fix);
        }
    };
    let Some(position) = of.position(&name.name) else {
        let error = Diagnostic::new(span, format!("{} has no field `{}`", of.name, name.name));
        let all = format!("its fields are {}", of.members.join(", "));
        let notes = cells::table_of(cx, &owner.kind).into_iter().flat_map(|table| table.note.clone()).collect();
        cx.report(Diagnostic { notes, ..error }.suggest(&name.name, of.members.iter().map(|name| &**name), &all));
        return Expr::broken(span);
    };
    let origins = owner.origins.part(Step::Field(of.id, position));
    Expr::new(Node::Field(owner.into(), position), cx.field_kind(of.id, position), span).from(origins)
}

pub fn item(cx: &mut Context, list: Expr, position: Expr, span: Span) -> Expr {
    if let Kind::Deck(..) = list.kind {
        return no_positions(cx, span);
    }
    if let Kind::Range { .. } | Kind::List(..) = position.kind {
        return sliced(cx, list, span, |_, _| position);
    }
    let (list, item) = convert::items(cx, list);
    let position = cells::position(cx, &list, position);
    cells::spare(cx, &list, Some(&position));
    let position = match (&position.kind, &list.kind) {
        (Kind::Enum(of), Kind::List(_, Some(keys))) if of != keys => {
            let message = format!("this list does not have one item for each value of {}", of.name);
            return cx.error(span, message, format!("its keys are values of {}", keys.name));
        }
        (Kind::Label { .. }, _) if !matches!(item, Kind::Record(_) | Kind::Bottom) => {
            return cx.error(
                span,
                "a label picks a row only from a list of records",
                "use a position from 1, or an enum; for a cell to pick an item, give the list keys, as [Str: 0, Dex: 0]",
            );
        }
        (Kind::Enum(_) | Kind::Label { .. }, _) => position,
        // A table's first column may mix numbers and names.
        (Kind::Mixed(options), _) if matches!(item, Kind::Record(_)) && options.iter().any(Kind::is_label) => position,
        (Kind::Truth, _) => convert::needed(cx, "a position", &position),
        _ => convert::number(cx, position),
    };
    let origins = item_origins(&list);
    Expr::new(Node::Item(list.into(), position.into()), item, span).from(origins)
}

fn no_positions(cx: &mut Context, span: Span) -> Expr {
    cx.error(span, "a deck has no positions", "write draw(pile) for a card, or peek(pile, 3) to look at the top three")
}

/// `list[low..high]`, which stops at the end of the list.
pub fn slice(cx: &mut Context, list: Expr, low: Option<Expr>, high: Option<Expr>, span: Span) -> Expr {
    if let Kind::Deck(..) = list.kind {
        return no_positions(cx, span);
    }
    sliced(cx, list, span, |cx, list| {
        let len = folds::fold(cx, Builtin::Len, list.clone(), false, span);
        let high = high.map_or(len.clone(), |high| {
            Expr::new(Node::Builtin(Builtin::Min, vec![convert::number(cx, high), len]), Kind::Number, span)
        });
        range(cx, low.unwrap_or_else(|| convert::whole(1, span)), high, None, span)
    })
}

/// The items at the positions that are made from a name for the list. They stay the originals.
fn sliced(cx: &mut Context, list: Expr, span: Span, positions: impl FnOnce(&mut Context, &Expr) -> Expr) -> Expr {
    cx.scoped(|cx| {
        let (list, _) = convert::items(cx, list);
        let (named, list) = hidden(cx, "(sliced)", Holds::Value, list);
        let positions = copied(positions(cx, &list));
        let Generator { clauses, item, .. } = folds::over(cx, positions, |cx, at| item(cx, list, at, span));
        after(cx, vec![named], folds::collect(clauses, item, span))
    })
}

pub fn join(cx: &mut Context, lists: Vec<Expr>, span: Span) -> Expr {
    let (mut item, mut checked) = (Kind::Bottom, Vec::new());
    for list in in_order(lists) {
        if let Kind::Pool { .. } = list.kind {
            let message = "`join` takes lists, and this is a roll of dice";
            return cx.error(list.span, message, "write sorted(roll) for its dice, or [roll] for its sum");
        }
        let (list, own) = convert::list(cx, list);
        let Some(both) = item.blend(&own) else {
            let message = format!("this is {}, and it is joined to {}", list.kind, Kind::list_of(item));
            return cx.error(list.span, message, "keep to one kind in a list");
        };
        item = both;
        checked.push(list);
    }
    if !item.has_parts() {
        return Expr::new(Node::Builtin(Builtin::Join, checked), Kind::list_of(item), span);
    }
    let origins = holding(checked.iter().filter(|list| list.kind.item() != Some(Kind::Bottom)).map(item_origins));
    Expr::new(Node::Builtin(Builtin::Join, checked), Kind::list_of(item), span).from(origins)
}
