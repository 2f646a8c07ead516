//! The kinds that each built-in function takes and gives.

use oddsmith_syntax::Span;

use super::convert::{self, copied, in_order, is_numeric, total, whole};
use super::places::{self, after, hidden};
use super::{cells, decks, edits, folds, lists};
use crate::infer::context::Context;
use crate::infer::scope::Stage;
use crate::module::MAIN;
use crate::tree::{Expr, Generator, Holds, Node};
use crate::{Builtin, Kind, Number, Origins};

/// `args` are in the order of the function's params. With `is_bare`, the first is a generator with no square brackets.
pub fn call(cx: &mut Context, builtin: Builtin, args: Vec<Expr>, is_bare: bool, span: Span) -> Expr {
    use Builtin::*;
    let made = |args, kind| Expr::new(Node::Builtin(builtin, args), kind, span);
    match builtin {
        Math(_) | Uniform | Normal | Chance => {
            let kind = if builtin == Chance { Kind::Truth } else { Kind::Number };
            made(args.into_iter().map(|arg| convert::number(cx, arg)).collect(), kind)
        }
        Min | Max if args.len() > 1 && args.iter().any(|arg| arg.kind.can_be_never()) => {
            folds::fold(cx, builtin, lists::list(args, span), false, span)
        }
        Min | Max if args.len() > 1 => {
            let wanted = args.iter().map(|arg| arg.kind.clone()).find(|kind| matches!(kind, Kind::Enum(_)));
            let args: Vec<_> =
                args.into_iter().map(|arg| cells::meet(cx, arg, wanted.as_ref().unwrap_or(&Kind::Bottom))).collect();
            let kind = args.iter().try_fold(Kind::Bottom, |kind, arg| kind.join(&arg.kind));
            match kind {
                Some(kind @ (Kind::Enum(_) | Kind::Bottom)) => made(args, kind),
                _ => made(args.into_iter().map(|arg| convert::number(cx, arg)).collect(), Kind::Number),
            }
        }
        Pool => made(in_order(args).into_iter().map(|part| dice(cx, part)).collect(), Kind::Pool { several: true }),
        Join => lists::join(cx, args, span),
        Choose | Oppose => decision(cx, builtin, args, span),
        Blank => cells::blank(cx, first(args), span),
        Copy => copied(first(args)).from(Origins::default()),
        Sorted => sorted(cx, first(args), span),
        Highest | Lowest => kept(cx, builtin, first_two(args), span),
        Pick => match first_two(args) {
            (Expr { kind: Kind::List(_, Some(keys)), span: list, .. }, None) => {
                let (list, keys) = (cx.text(list), &keys.name);
                let fix = format!(
                    "write pick({keys}, weights: {list}) for a key by weight, or {list}[pick({keys})] for a value"
                );
                cx.error(span, "this could pick a key by its weight, or one of the values", fix)
            }
            (list, weights) => pick(cx, list, weights, span),
        },
        Shuffled => edits::shuffled(cx, first(args), span),
        Put | Take | Remove | Shuffle if matches!(args[0].kind, Kind::List(..)) => {
            let (list, other) = first_two(args);
            edits::change(cx, builtin, list, other, span)
        }
        Put | Take | Remove | Shuffle | Draw | Peek | PutTop | PutBottom => {
            let (deck, other) = first_two(args);
            decks::change(cx, builtin, deck, other, span)
        }
        Len | Sum | Count | Any | All | Min | Max | Argmin | Argmax | Argsort => {
            folds::fold(cx, builtin, first(args), is_bare, span)
        }
        Best | Deck | Roll => unreachable!("`body/call.rs` reads its arguments as they are written"),
        Copies | AtOnce => unreachable!("it has no name to be called by"),
    }
}

fn first(args: Vec<Expr>) -> Expr {
    first_two(args).0
}

fn first_two(args: Vec<Expr>) -> (Expr, Option<Expr>) {
    let mut args = args.into_iter();
    (args.next().expect("its signature requires one"), args.next())
}

fn sorted(cx: &mut Context, list: Expr, span: Span) -> Expr {
    match convert::items(cx, cells::as_numbers(cx, list)) {
        (broken @ Expr { node: Node::Broken, .. }, _) => broken,
        (pool @ Expr { kind: Kind::Pool { .. }, .. }, item) => convert::to(pool, &Kind::list_of(item)),
        (list, item @ (Kind::Number | Kind::Truth | Kind::Enum(_) | Kind::Bottom)) => {
            Expr::new(Node::Builtin(Builtin::Sorted, vec![convert::list(cx, list).0]), Kind::list_of(item), span)
        }
        _ => folds::unsortable(cx, span),
    }
}

/// `highest` or `lowest`.
fn kept(cx: &mut Context, builtin: Builtin, (roll, count): (Expr, Option<Expr>), span: Span) -> Expr {
    if matches!(roll.kind, Kind::Number | Kind::Truth) {
        return folds::one_number(cx, builtin, span);
    }
    let count = count.map_or(whole(1, span), |count| convert::number(cx, count));
    let kind = Kind::Pool { several: !is_one(&count) && roll.kind != Kind::Pool { several: false } };
    let pool = match dice(cx, roll) {
        pool @ Expr { kind: Kind::Pool { .. }, .. } => pool,
        list => Expr::new(Node::Builtin(Builtin::Pool, vec![list]), Kind::Pool { several: true }, span),
    };
    Expr::new(Node::Builtin(builtin, vec![pool, count]), kind, span)
}

pub fn is_one(count: &Expr) -> bool {
    matches!(count.node, Node::Number { value, .. } if value == Number::whole(1))
}

/// A pool, or a list of numbers. A number is one die.
fn dice(cx: &mut Context, part: Expr) -> Expr {
    match part.kind {
        Kind::Pool { .. } | Kind::Bottom => part,
        _ if part.kind.item().is_none() => convert::to(convert::number(cx, part), &Kind::Pool { several: false }),
        _ => match convert::list(cx, part) {
            (list, item) if is_numeric(&item) => list,
            (list, _) => cx.error(list.span, "a pool holds only numbers", "for labels or enums, write pick([...])"),
        },
    }
}

pub fn pick(cx: &mut Context, list: Expr, weights: Option<Expr>, span: Span) -> Expr {
    let picked = |list: Expr, weights: Option<Expr>, item: Kind| {
        let origins = places::item_origins(&list);
        Expr::new(Node::Builtin(Builtin::Pick, [list].into_iter().chain(weights).collect()), item, span).from(origins)
    };
    let Some(weights) = weights else {
        let (list, item) = convert::items(cx, list);
        return picked(list, None, item);
    };
    let ((list, item), (weights, weight)) = (convert::list(cx, list), convert::list(cx, total(weights)));
    convert::number(cx, Expr { kind: weight, ..Expr::broken(weights.span) });
    if !matches!((&item, &weights.kind), (Kind::Enum(of), Kind::List(_, Some(keys))) if of == keys) {
        return picked(list, Some(weights), item);
    }
    // Weights that are written with keys go by them.
    cx.scoped(|cx| {
        let (first, list) = hidden(cx, "(items)", Holds::Value, copied(list));
        let (second, weights) = hidden(cx, "(weights)", Holds::Value, weights);
        let Generator { clauses, item: weight, .. } =
            folds::over(cx, list.clone(), |cx, key| lists::item(cx, weights, key, span));
        after(cx, vec![first, second], picked(list, Some(folds::collect(clauses, weight, span)), item))
    })
}

fn decision(cx: &mut Context, builtin: Builtin, mut options: Vec<Expr>, span: Span) -> Expr {
    if cx.modules.file(MAIN).play.is_none() && cx.scope.frame.stage != Stage::Uncalled {
        let error = oddsmith_syntax::Diagnostic::new(span, "a decision needs a goal to play for");
        cx.report_unknown("play", error.help("add a line such as: play to maximize wins"));
    }
    let options = if options.len() == 1 { options.remove(0) } else { lists::list(options, span) };
    let (options, item) = convert::list(cx, options);
    let origins = places::item_origins(&options);
    Expr::new(Node::Builtin(builtin, vec![options]), item, span).from(origins)
}
