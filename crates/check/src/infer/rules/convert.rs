//! A value as the kind that its place needs, or else the mistake.

use oddsmith_syntax::{Diagnostic, Span};

use super::{cells, words};
use crate::infer::context::Context;
use crate::infer::scope::Stage;
use crate::origin::{Lock, Path, Source};
use crate::tree::{Expr, Node};
use crate::{Builtin, Constant, Kind, Number, Order, Origins, VariableId, spells_dice};

const ROLL_IT: &str = "to roll a label that spells dice, write roll(label)";
const NUMBER: &str = "a number";
const TRUTH: &str = "a test, which is true or false,";

pub fn whole(value: i64, span: Span) -> Expr {
    Expr::new(Node::Number { value: Number::whole(value), percent: false }, Kind::Number, span)
}

pub fn constant(value: Constant, span: Span) -> Expr {
    let kind = value.kind();
    Expr::new(Node::Constant(value), kind, span)
}

/// `expr` as `kind`, which the caller knows that it can be.
pub fn to(expr: Expr, kind: &Kind) -> Expr {
    let converts = match (&expr.kind, kind) {
        (Kind::Bottom, _) | (Kind::Pool { .. }, Kind::Pool { .. }) | (Kind::Range { .. }, Kind::Range { .. }) => false,
        (Kind::Mixed(_), Kind::Mixed(_)) | (Kind::Deck(..), Kind::Deck(..)) => false,
        (Kind::Pool { .. } | Kind::Range { .. } | Kind::Deck(..) | Kind::Mixed(_), _) => true,
        (Kind::Truth, Kind::Number) | (_, Kind::Pool { .. }) => true,
        _ => false,
    };
    let span = expr.span;
    if converts { Expr::new(Node::As(expr.into()), kind.clone(), span) } else { expr }
}

pub fn needed(cx: &mut Context, wanted: &str, found: &Expr) -> Expr {
    let label = if let Node::Constant(Constant::Label(label)) = &found.node { Some(label) } else { None };
    let fix = match (&found.kind, wanted) {
        (Kind::Number | Kind::Pool { .. }, TRUTH) => {
            "a number is never true or false by itself, so compare it: hits > 0"
        }
        (Kind::Label { .. }, TRUTH) => {
            "compare it, as flying == \"yes\"; for a cell that has a mark or none, not blank(...)"
        }
        (Kind::List(..), TRUTH) => "write any(...) or all(...), or len(...) > 0",
        (Kind::List(..) | Kind::Range { .. }, NUMBER) => {
            "write sum(...) for its total, or join(a, b) to put two lists together"
        }
        (Kind::Deck(..), NUMBER) => "write len(...) for its size, or draw(...) for a card",
        (Kind::Label { .. }, NUMBER) => label_as_number(cx, found),
        (Kind::Enum(_), NUMBER) => "give each value its number in a list, as [Cups: 5, Wands: 3][suit]",
        (Kind::Unreached, _) => "it can be compared and recorded, but it has no size to do sums with",
        (Kind::Record(_), _) => "name one of its fields, after a dot",
        _ => "",
    };
    let kind = label.map_or_else(|| found.kind.to_string(), |label| format!("the label \"{label}\""));
    cx.error(found.span, format!("{wanted} is needed here, but this is {kind}"), fix)
}

/// The fix for a label where a number is needed, going by what the label can be.
fn label_as_number(cx: &Context, found: &Expr) -> &'static str {
    let labels: Vec<&Constant> = match &found.node {
        Node::Constant(label) => vec![label],
        _ => cells::column(cx, found).into_iter().flatten().collect(),
    };
    let any =
        |test: fn(&str) -> bool| labels.iter().any(|label| matches!(label, Constant::Label(label) if test(label)));
    if any(|label| label.strip_suffix('+').is_some_and(|number| number.parse::<u32>().is_ok())) {
        "a number to reach is written without its plus sign: 3, and not 3+"
    } else if labels.is_empty() || any(spells_dice) {
        ROLL_IT
    } else if any(|label| label.starts_with(|first: char| first.is_ascii_digit())) {
        "write just the number in each cell, with its unit in the column's heading"
    } else {
        "give each label its number with `match`, or in another column"
    }
}

/// The one option of a mixed kind that `fits`, or else `expr` as it is.
pub fn narrowed(expr: Expr, fits: impl Fn(&Kind) -> bool) -> Expr {
    let Kind::Mixed(options) = &expr.kind else { return expr };
    match options.iter().filter(|option| fits(option)).collect::<Vec<_>>()[..] {
        [only] => {
            let only = only.clone();
            to(expr, &only).from(Source::Locked(Lock::Passing).into())
        }
        _ => expr,
    }
}

pub fn is_numeric(kind: &Kind) -> bool {
    kind.options().iter().any(|kind| matches!(kind, Kind::Bottom | Kind::Number | Kind::Pool { .. }))
}

pub fn number(cx: &mut Context, expr: Expr) -> Expr {
    if let Some(word) = words::among_numbers(cx, &expr) {
        let error = Diagnostic::new(expr.span, format!("a number is needed here, but this can be {}", cx.text(word)));
        let fix = if spells_dice(cx.text(word).trim_matches('"')) {
            ROLL_IT
        } else {
            "keep to numbers, or test for the label first"
        };
        cx.report(error.related(word, "it gets that label here").help(fix));
        return Expr::broken(expr.span);
    }
    match is_numeric(&expr.kind) || expr.kind.options().contains(&Kind::Truth) {
        true => to(expr, &Kind::Number),
        false => needed(cx, NUMBER, &expr),
    }
}

/// As something to compare by size: a number, `never`, or an enum's value.
pub fn rank(cx: &mut Context, expr: Expr) -> Expr {
    if is_ranked(&expr.kind) || matches!(expr.kind, Kind::Enum(_)) { expr } else { number(cx, expr) }
}

/// Whether it is `never`, or else can only be a number.
pub fn is_ranked(kind: &Kind) -> bool {
    kind.can_be_never() && kind.options().iter().all(|it| matches!(it, Kind::Number | Kind::Unreached))
}

pub fn truth(cx: &mut Context, expr: Expr) -> Expr {
    match expr.kind.options().iter().any(|kind| matches!(kind, Kind::Bottom | Kind::Truth)) {
        true => to(expr, &Kind::Truth),
        false => needed(cx, TRUTH, &expr),
    }
}

/// A deck without its order, and anything else as it is.
pub fn cards(expr: Expr) -> Expr {
    let Kind::Deck(card, true) = &expr.kind else { return expr };
    let (kind, span, origins) = (Kind::Deck(card.clone(), false), expr.span, expr.origins.clone());
    Expr::new(Node::Field(expr.into(), Order::Cards as usize), kind, span).from(origins)
}

/// A list, a range, a pool or a deck, and the kind of its items.
pub fn items(cx: &mut Context, expr: Expr) -> (Expr, Kind) {
    let expr = cards(narrowed(expr, |kind| kind.item().is_some()));
    let expr = cells::listed(cx, expr, &Kind::Bottom);
    let broken = match (&expr.kind, expr.kind.item()) {
        (Kind::Range { countable: false }, _) => cx.error(
            expr.span,
            "a range with a fraction or a % needs a step to be a list",
            "write it like 0%..100% step 10%",
        ),
        (_, Some(item)) => return (expr, item),
        (Kind::Number, _) => cx.error(
            expr.span,
            "a list is needed here, but this is a number",
            "to count up to a number, write 1..n; a sum, a field and a list's item keep only the total of their dice",
        ),
        _ => needed(cx, "a list", &expr),
    };
    (broken, Kind::Bottom)
}

/// As [`items`], in a plain list.
pub fn list(cx: &mut Context, expr: Expr) -> (Expr, Kind) {
    let (expr, item) = items(cx, expr);
    (to(expr, &Kind::list_of(item.clone())), item)
}

/// Dice as their total, and anything else as it is.
pub fn total(expr: Expr) -> Expr {
    if let Kind::Pool { .. } = expr.kind { to(expr, &Kind::Number) } else { expr }
}

/// As a list's item or a field holds it: dice count as their total, and a range is its numbers.
pub fn plain(expr: Expr) -> Expr {
    if expr.kind == (Kind::Range { countable: true }) { to(expr, &Kind::list_of(Kind::Number)) } else { total(expr) }
}

/// The origins that go along with a value. A number is passed on by itself, wherever it came from.
pub fn carried(expr: &Expr) -> Origins {
    if expr.kind.has_parts() { expr.origins.clone() } else { Origins::default() }
}

/// `expr`, parted from all places but those that it `keeps`.
pub fn copied_but(expr: Expr, keeps: impl Fn(&Path) -> bool) -> Expr {
    if !expr.kind.has_parts() {
        return expr;
    }
    let (patterns, kind, span) = (patterns(&expr), expr.kind.clone(), expr.span);
    let is_meant = |it: &Source| matches!(it, Source::Copy(path, _) if patterns.contains(&path.root));
    let origins = expr.origins.copied(span, &keeps).map(|_, source| Some(source).filter(|it| !is_meant(it)));
    if expr.origins.all_places().all(keeps) {
        return expr.from(origins);
    }
    Expr::new(Node::Copy(expr.into(), origins.roots().collect()), kind, span).from(origins)
}

/// The variables that a list holds several times over, as `[goblin, goblin]` does, where copies are plainly meant.
fn patterns(list: &Expr) -> Vec<VariableId> {
    let variable = |item: &Expr| if let Node::Variable(it) = item.node { Some(it) } else { None };
    match &list.node {
        Node::List(items) => {
            let mut named: Vec<_> = items.iter().filter_map(|(_, item)| variable(item)).collect();
            named.sort_unstable();
            named.chunk_by(|a, b| a == b).filter(|same| same.len() > 1).map(|same| same[0]).collect()
        }
        // The generator's own variables are the roots of no place.
        Node::Fold(_, generator) => Vec::from_iter(variable(&generator.item)),
        Node::Builtin(Builtin::Join, lists) => lists.iter().flat_map(patterns).collect(),
        _ => Vec::new(),
    }
}

pub fn copied(expr: Expr) -> Expr {
    copied_but(expr, |_| false)
}

/// As a field or an item is given it.
pub fn stored(expr: Expr) -> Expr {
    let origins = expr.origins.stored();
    copied(plain(expr.from(origins)))
}

/// Copies each of `exprs` that a later one could change before it is used.
pub fn in_order(mut exprs: Vec<Expr>) -> Vec<Expr> {
    let mut later = crate::tree::Effects::default();
    for expr in exprs.iter_mut().rev() {
        if expr.origins.roots().any(|root| later.writes.contains(&root)) {
            let lock = Origins::from(Source::Locked(Lock::Passing));
            let copy = copied(std::mem::replace(expr, Expr::broken(expr.span)));
            *expr = if copy.kind.has_parts() { Expr { origins: copy.origins.union(&lock), ..copy } } else { copy };
        }
        later.add(&expr.effects);
    }
    exprs
}

/// The kind of a choice between two values. Where one is dice and the other a number, that is one die.
pub fn either(cx: &mut Context, a: &Kind, b: &Kind, span: Span) -> Kind {
    match (a, b) {
        (pool @ Kind::Pool { .. }, Kind::Number) | (Kind::Number, pool @ Kind::Pool { .. }) => pool.clone(),
        (Kind::Pool { .. }, other @ Kind::Label { .. }) | (other @ Kind::Label { .. }, Kind::Pool { .. }) => {
            Kind::Number.mix(other)
        }
        _ if let Some(both) = a.blend(b) => both,
        // Nothing says whether its value is wanted.
        _ if cx.scope.frame.stage == Stage::Uncalled => Kind::Bottom,
        (Kind::Nothing, _) | (_, Kind::Nothing) => {
            let message = "this gives a value in some trials, and none in others";
            cx.error(span, message, "add an `else`, and end every branch with a value").kind
        }
        _ => cx.error(span, format!("this gives {a} in some trials, and {b} in others"), "keep to one kind").kind,
    }
}

/// For what must be known before any roll. A function that it calls may hold dice that it never gets to.
pub fn refuse_rolls(cx: &mut Context, expr: &Expr) {
    expr.visit(&mut |part| {
        if matches!(part.node, Node::Dice(_))
            || matches!(part.node, Node::Builtin(it, _) if it.rolls() && it != Builtin::Roll)
        {
            cx.error(part.span, crate::tree::CANNOT_ROLL.0, crate::tree::CANNOT_ROLL.1);
        }
    });
}
