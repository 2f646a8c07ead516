//! One value out of many: `len`, `sum`, `count`, `any`, `all`, `min`, `max`, `argmin`, `argmax`, `argsort`
//! and `best`. Each becomes a fold over a generator.

use oddsmith_syntax::Span;
use oddsmith_syntax::ast::Comparison;

use super::compare::compare;
use super::convert::{self, carried, in_order, is_numeric, plain, whole};
use super::places::{after, bind_item, hidden, holding};
use crate::infer::context::Context;
use crate::tree::{Clause, Expr, Fold, Generator, Holds, Node};
use crate::{Builtin, Constant, Kind};

/// The list of a generator's items.
pub fn collect(clauses: Vec<Clause>, item: Expr, span: Span) -> Expr {
    let item = plain(item);
    let (kind, origins) = (Kind::list_of(item.kind.clone()), holding([carried(&item)]));
    Expr::new(Node::Fold(Fold::List, Generator { clauses, item, by: None }.into()), kind, span).from(origins)
}

/// A generator with what `item` makes of each item of `list`.
pub fn over(cx: &mut Context, list: Expr, item: impl FnOnce(&mut Context, Expr) -> Expr) -> Generator {
    let (list, kind) = convert::items(cx, list);
    cx.scoped(|cx| {
        let name = cx.unwritten("(item)", list.span);
        let variable = bind_item(cx, &name, &list, kind);
        let each = cx.variable(variable, list.span);
        Generator { item: item(cx, each), clauses: vec![Clause::For(variable, list)], by: None }
    })
}

/// With `is_bare`, `list` is a generator that has no square brackets of its own.
pub fn fold(cx: &mut Context, builtin: Builtin, list: Expr, is_bare: bool, span: Span) -> Expr {
    let call = |builtin, list: Expr, kind| Expr::new(Node::Builtin(builtin, vec![list]), kind, span);
    let is_pure = matches!(&list.node, Node::Fold(_, generator) if generator.item.effects.is_pure());
    let Generator { clauses, item, .. } = match (builtin, &list.kind) {
        (Builtin::Len, _) if !(is_bare && is_pure) => return call(builtin, convert::items(cx, list).0, Kind::Number),
        (Builtin::Sum, Kind::Pool { .. } | Kind::Number) => return convert::to(list, &Kind::Number),
        (Builtin::Min | Builtin::Max, Kind::Pool { .. }) => return call(builtin, list, Kind::Number),
        (Builtin::Min | Builtin::Max, Kind::Number) => return one_number(cx, builtin, span),
        (Builtin::Count | Builtin::Any | Builtin::All, Kind::Truth) => return one_test(cx, builtin, span),
        _ => match list.node {
            Node::Fold(Fold::List, generator) if is_bare => *generator,
            _ => over(cx, list, |_, item| item),
        },
    };
    let ordered = |cx: &mut Context, item: Expr| match item.kind {
        Kind::Enum(_) => item,
        _ if builtin != Builtin::Argsort => convert::rank(cx, item),
        _ if is_numeric(&item.kind) || item.kind == Kind::Truth => convert::number(cx, item),
        _ => unsortable(cx, span),
    };
    let (fold, item) = match builtin {
        Builtin::Len => (Fold::Count, convert::constant(Constant::Truth(true), item.span)),
        Builtin::Sum => (Fold::Sum, convert::number(cx, item)),
        Builtin::Count => (Fold::Count, convert::truth(cx, item)),
        Builtin::Any => (Fold::Any, convert::truth(cx, item)),
        Builtin::All => (Fold::All, convert::truth(cx, item)),
        Builtin::Min => (Fold::Min, ordered(cx, item)),
        Builtin::Max => (Fold::Max, ordered(cx, item)),
        _ if clauses.iter().filter(|clause| matches!(clause, Clause::For(..))).count() > 1 => {
            let message = "with more than one `for`, there is no one list to give a position in";
            return cx.error(span, message, "put the generator in square brackets first");
        }
        Builtin::Argmin => (Fold::Argmin, ordered(cx, item)),
        Builtin::Argmax => (Fold::Argmax, ordered(cx, item)),
        Builtin::Argsort => (Fold::Argsort, ordered(cx, item)),
        _ => unreachable!("{builtin:?} needs its `Fold` here"),
    };
    let kind = match fold {
        Fold::Any | Fold::All => Kind::Truth,
        Fold::Min | Fold::Max => item.kind.clone(),
        Fold::Argsort => Kind::list_of(Kind::Number),
        _ => Kind::Number,
    };
    Expr::new(Node::Fold(fold, Generator { clauses, item, by: None }.into()), kind, span)
}

/// `best`, or `sorted` with a score.
pub fn ranked(cx: &mut Context, builtin: Builtin, Generator { clauses, item, by }: Generator, span: Span) -> Expr {
    let by = match by {
        Some(by @ Expr { kind: Kind::Enum(_), .. }) => by,
        Some(Expr { kind: Kind::List(..), span, .. }) => {
            cx.error(span, "a score is one number", "to break ties, weigh the parts: by: 100 * foe.rank + foe.hp")
        }
        Some(by) if builtin == Builtin::Best => convert::rank(cx, by),
        by => convert::number(cx, by.unwrap_or_else(|| Expr::broken(span))),
    };
    let Ok([item, by]) = <[Expr; 2]>::try_from(in_order(vec![plain(item), by])) else { unreachable!() };
    let (fold, kind, origins) = match builtin {
        Builtin::Best => (Fold::Best, item.kind.clone(), carried(&item)),
        _ => (Fold::Sorted, Kind::list_of(item.kind.clone()), holding([carried(&item)])),
    };
    Expr::new(Node::Fold(fold, Generator { clauses, item, by: Some(by) }.into()), kind, span).from(origins)
}

pub fn unsortable(cx: &mut Context, span: Span) -> Expr {
    cx.error(
        span,
        "only numbers and enums can be sorted",
        "say what to go by: sorted(foe for foe in foes, by: foe.speed)",
    )
}

pub fn one_number(cx: &mut Context, builtin: Builtin, span: Span) -> Expr {
    let fix = "keep the dice in a `let`, or in a `var` that is only given dice: a sum, a field and a list's item hold \
               only their total; to compare numbers, give them all, as max(a, b)";
    cx.error(span, format!("`{}` is given one plain number here, which has no dice to pick among", builtin.name()), fix)
}

fn one_test(cx: &mut Context, builtin: Builtin, span: Span) -> Expr {
    let name = builtin.name();
    cx.error(
        span,
        format!("`{name}` is given one test here, and not one for each die or item"),
        format!("write a generator, as {name}(die + 1 >= 5 for die in roll); a sum or a field keeps only the total of its dice"),
    )
}

/// How plainly a side of a test is the one to go through.
fn plurality(kind: &Kind) -> u8 {
    match kind {
        Kind::List(..) | Kind::Deck(..) | Kind::Range { .. } => 3,
        Kind::Pool { several } => 1 + u8::from(*several),
        Kind::Bottom => 1,
        _ => 0,
    }
}

fn is_dice(side: &Expr) -> bool {
    matches!(side.bare().kind, Kind::Pool { .. })
}

fn is_numbers(side: &Expr) -> bool {
    matches!(&side.kind, Kind::List(item, _) if **item == Kind::Number)
}

/// `count`, `any` or `all` of a test that goes die by die, or item by item.
pub fn tally(cx: &mut Context, builtin: Builtin, how: Comparison, sides: [Expr; 2], span: Span) -> Expr {
    let is_membership = matches!(how, Comparison::In | Comparison::NotIn);
    let goes_through = match sides.each_ref().map(|side| plurality(&side.kind)) {
        [0, _] if is_membership => return one_test(cx, builtin, span),
        _ if is_membership => 0,
        [0, 0] => return one_test(cx, builtin, span),
        [2 | 3, 2 | 3] if sides.iter().all(is_dice) || sides.iter().all(is_numbers) => {
            let ([a, b], name) = (sides.each_ref().map(|side| cx.text(side.span)), builtin.name());
            let sign = how.sign();
            let fix = format!(
                "with both rolls named by `let`, write {name}(a[i] {sign} b[i] for i in 1..min(len(a), len(b))) to pair them from the highest; or {name}({a} {sign} sum({b})) for the total"
            );
            return cx.error(span, "this could set die against die, or each die against a total", fix);
        }
        [left, right] => usize::from(right > left),
    };
    cx.scoped(|cx| {
        let mut named =
            in_order(sides.into()).into_iter().zip(["(left)", "(right)"]).map(|(side, role)| match side.node {
                // A label stays in sight of the test for labels that nothing can be.
                _ if side.is_literal() && side.effects.is_pure() => (None, side),
                _ => {
                    let (stmt, side) = hidden(cx, role, Holds::Value, side);
                    (Some(stmt), side)
                }
            });
        let (Some((first, left)), Some((second, right))) = (named.next(), named.next()) else { unreachable!() };
        let (how, many, other) = if goes_through == 0 { (how, left, right) } else { (how.mirrored(), right, left) };
        let counted = match many.kind {
            Kind::Pool { .. } => dice_passing(cx, builtin, how, many, other, span),
            _ => {
                let Generator { clauses, item, .. } = over(cx, many, |cx, item| compare(cx, how, item, other, span));
                fold(cx, builtin, collect(clauses, item, span), true, span)
            }
        };
        after(cx, first.into_iter().chain(second).collect(), counted)
    })
}

fn dice_passing(cx: &mut Context, builtin: Builtin, how: Comparison, pool: Expr, other: Expr, span: Span) -> Expr {
    let Node::Compare(_, _, other) = compare(cx, how, whole(0, pool.span), other, span).node else {
        return Expr::broken(span);
    };
    let how = if builtin == Builtin::All { how.negated() } else { how };
    let passed = Expr::new(Node::CountDice(how, pool.into(), other), Kind::Number, span);
    match builtin {
        Builtin::Any => compare(cx, Comparison::Greater, passed, whole(0, span), span),
        Builtin::All => compare(cx, Comparison::Equal, passed, whole(0, span), span),
        _ => passed,
    }
}
