//! Changing a list where it is: `put`, `take`, `remove` and `shuffle`.

use oddsmith_syntax::Span;

use super::convert::{self, carried, plain};
use super::places::{self, changeable, hidden};
use super::{cells, compare, decks, lists};
use crate::infer::context::Context;
use crate::tree::{Action, Block, Expr, Holds, Node, Stmt};
use crate::{Builtin, Kind};

/// `list` is a list. Its place is found first, and once.
pub fn change(cx: &mut Context, builtin: Builtin, list: Expr, other: Option<Expr>, span: Span) -> Expr {
    let places = changeable(cx, &list);
    if places.is_empty() {
        return Expr::broken(span);
    }
    cx.scoped(|cx| {
        let mut stmts = Vec::new();
        let mut named = |cx: &mut Context, role: &str, holds: Holds, value: Expr| {
            let (stmt, name) = hidden(cx, role, holds, value);
            stmts.push(stmt);
            name
        };
        let is_upset =
            other.as_ref().is_some_and(|it| list.origins.roots().any(|root| it.effects.writes.contains(&root)));
        let list = if is_upset || !list.effects.is_pure() { named(cx, "(list)", Holds::Place, list) } else { list };
        let other = other.map(|other| match builtin {
            Builtin::Remove => position(cx, other),
            _ => items(cx, builtin, &list, other),
        });
        let other = other.map(|other| if is_upset { named(cx, "(items)", Holds::Value, other) } else { other });
        let added = other.as_ref().filter(|_| builtin == Builtin::Put);
        for place in &places {
            cx.write(place, added.map_or(&Kind::Bottom, |items| &items.kind), list.span);
            let copies = added.map(carried).unwrap_or_default();
            cx.scope.note_copies(place.root, &place.steps.iter().rev().fold(copies, |all, &step| all.inside(step)));
        }
        let mut value = None;
        match (builtin, other) {
            (Builtin::Put, Some(items)) => stmts.push(Stmt { action: Action::Append { target: list, items }, span }),
            (_, Some(other)) => {
                let kind =
                    if builtin == Builtin::Remove { list.kind.item().unwrap_or_default() } else { Kind::Nothing };
                value = Some(Expr::new(Node::Builtin(builtin, vec![list, other]), kind, span));
            }
            (_, None) => {
                let mixed = shuffled(cx, list.clone(), span);
                stmts.extend(places::assign(cx, list, None, mixed, span));
            }
        }
        let kind = value.as_ref().map_or(Kind::Nothing, |value| value.kind.clone());
        Expr::new(Node::Block(Block { stmts, value }.into()), kind, span)
    })
}

fn position(cx: &mut Context, position: Expr) -> Expr {
    if convert::is_numeric(&position.kind) {
        return convert::number(cx, position);
    }
    let fix = "to remove the first item that equals it, write take(list, item)";
    cx.error(position.span, format!("`remove` goes by position, and this is {}", position.kind), fix)
}

/// The list of what is put in or taken out. A list stands for its items, unless those of `list` are lists like it.
fn items(cx: &mut Context, builtin: Builtin, list: &Expr, given: Expr) -> Expr {
    let (held, span, text) = (list.kind.item().unwrap_or_default(), given.span, cx.text(given.span));
    let given = match &given.kind {
        Kind::Pool { several: true } => return decks::refuse_dice(cx, &given, "an item"),
        Kind::Deck(..) if !matches!(held, Kind::Deck(..)) => {
            let fix =
                format!("write draw({text}, len({text})) for all its cards, or [{text}] for the deck as one item");
            return cx.error(span, "this could be the deck's cards, or the deck itself", fix);
        }
        _ => plain(cells::meet(cx, given, &held)),
    };
    if held == Kind::Bottom && builtin == Builtin::Put && matches!(&given.node, Node::List(items) if items.len() > 1) {
        let fix = format!("put them in one at a time, or write [{text}] for one item that is a list");
        return cx.error(span, "this could be several items, or one item that is a list", fix);
    }
    let is_many = matches!(given.kind, Kind::List(..)) && (held.depth() == 0 || given.kind.depth() > held.depth());
    let items = convert::stored(if is_many { given } else { lists::list(vec![given], span) });
    let (item, keyless) = (items.kind.item().unwrap_or_default(), Kind::list_of(items.kind.item().unwrap_or_default()));
    if builtin == Builtin::Take {
        compare::refuse_unknown_labels(cx, items.bare(), &held);
    }
    match list.kind.join(&keyless).filter(|_| builtin == Builtin::Put || held.join(&item).is_some()) {
        Some(_) => Expr { kind: keyless, ..items },
        None => cx.error(span, format!("each item of this list is {held}, and this is {item}"), "keep to one kind"),
    }
}

/// The items stay the originals.
pub fn shuffled(cx: &mut Context, list: Expr, span: Span) -> Expr {
    let (list, item) = convert::list(cx, list);
    let origins = places::holding(item.has_parts().then(|| places::item_origins(&list)));
    Expr::new(Node::Builtin(Builtin::Shuffled, vec![list]), Kind::list_of(item), span).from(origins)
}
