//! Statements and blocks.

use oddsmith_syntax::Span;
use oddsmith_syntax::ast::{self, Comparison, ExprKind, Ident, StmtKind};

use super::at_once;
use super::expr::{self, number, truth, value};
use crate::infer::context::Context;
use crate::infer::facts::Subject;
use crate::infer::rules::convert::{self, carried, copied, total};
use crate::infer::rules::{cells, places, words};
use crate::infer::scope::Stage;
use crate::module::Callee;
use crate::tree::{Action, Block, Claim, Effects, Expr, Node, Part, Stmt};
use crate::{Constant, Kind};

/// The most values that the message of a failed claim lists, so that it stays a line or two.
const VALUES_SHOWN: usize = 6;

pub const THROWN_AWAY: &str = "this value is worked out and then thrown away";

/// The block, and the kind of its value if that is `wanted`. That is [`Kind::Bottom`] if no trial gets to its end.
pub fn block(cx: &mut Context, block: &ast::Block, wanted: bool) -> (Block, Kind) {
    cx.scoped(|cx| {
        let (last, before) = match block.stmts.split_last() {
            Some((ast::Stmt { kind: StmtKind::Expr(last), .. }, before)) if wanted => (Some(last), before),
            _ => (None, &block.stmts[..]),
        };
        let (stmts, goes_on) = sequence(cx, before);
        let value =
            last.map(|last| expr::check(cx, last, true)).map(|value| places::outliving(cx, cx.scope.level, value));
        let kind =
            if goes_on { value.as_ref().map_or(Kind::Nothing, |value| value.kind.clone()) } else { Kind::Bottom };
        (Block { stmts, value }, kind)
    })
}

/// In the block that is open.
pub fn statements(cx: &mut Context, stmts: &[ast::Stmt]) -> Block {
    Block { stmts: sequence(cx, stmts).0, value: None }
}

/// With whether any trial gets past them.
fn sequence(cx: &mut Context, stmts: &[ast::Stmt]) -> (Vec<Stmt>, bool) {
    let mut checked = Vec::with_capacity(stmts.len());
    let mut goes_on = true;
    for next in stmts {
        goes_on &= stmt(cx, next, &mut checked);
    }
    (checked, goes_on)
}

fn stmt(cx: &mut Context, stmt: &ast::Stmt, out: &mut Vec<Stmt>) -> bool {
    // A loop's errors point at its first line, and not at all of its body.
    let head = stmt.body().and(stmt.exprs().first().map(|head| head.span));
    let span = head.map_or(stmt.span, |head| Span { end: head.end, ..stmt.span });
    let is_always = |test: &Expr, truth| test.node == Node::Constant(Constant::Truth(truth));
    let (action, goes_on) = match &stmt.kind {
        StmtKind::Bind(binding, name, given) => (Action::Bind(bind(cx, *binding, name, given)), true),
        StmtKind::Assign { target, op, value: given } => {
            let (target, given) = (value(cx, target), value(cx, given));
            out.extend(places::assign(cx, target, *op, given, span));
            return true;
        }
        StmtKind::AtOnce(both) => {
            out.extend(at_once::statements(cx, both, span));
            return true;
        }
        StmtKind::While(test, body) => {
            let (test, (body, breaks)) = (truth(cx, test), looping(cx, body));
            let goes_on = breaks || !is_always(&test, true);
            (Action::While(test, body), goes_on)
        }
        StmtKind::Repeat(times, body) => (Action::Repeat(number(cx, times), looping(cx, body).0), true),
        StmtKind::For(name, list, body) => (for_loop(cx, name, list, body, span), true),
        StmtKind::Break | StmtKind::Continue => {
            let is_break = matches!(stmt.kind, StmtKind::Break);
            match &mut cx.scope.frame.breaks {
                Some(breaks) => *breaks |= is_break,
                None => drop(cx.error(span, "this is not inside a loop", "to leave a function, write return")),
            }
            (if is_break { Action::Break } else { Action::Continue }, false)
        }
        StmtKind::Return(given) => {
            let given = returned(cx, given.as_ref(), span);
            (Action::Return(given), false)
        }
        StmtKind::Record(recorded) => (record(cx, recorded, span), true),
        StmtKind::Assert(asserted) => {
            let claim = claim(cx, asserted, "this assertion is false");
            let goes_on = !is_always(&claim.test, false);
            cx.scope.frame.summary.asserts = true;
            (Action::Assert(claim), goes_on)
        }
        StmtKind::Say(parts) => (Action::Say(message(cx, parts)), true),
        StmtKind::Expr(unread) => {
            let done = for_its_effect(cx, unread);
            // What a deck or a list gives has no kind until something is put in it.
            let is_builtin =
                matches!((&unread.kind, &done.node), (ExprKind::Call { .. }, Node::Builtin(..) | Node::Block(_)));
            let goes_on = done.kind != Kind::Bottom || is_builtin;
            (Action::Expr(done), goes_on)
        }
    };
    out.push(Stmt { action, span });
    goes_on
}

fn bind(cx: &mut Context, binding: ast::Binding, name: &Ident, given: &ast::Expr) -> crate::tree::Binding {
    let given = value(cx, given);
    if binding == ast::Binding::Const {
        convert::refuse_rolls(cx, &given);
    }
    if binding == ast::Binding::Var { places::bind_var(cx, name, given) } else { places::bind_let(cx, name, given) }
}

/// With whether it holds a `break`.
fn looping(cx: &mut Context, body: &ast::Block) -> (Block, bool) {
    let outer = cx.scope.frame.breaks.replace(false);
    let (body, _) = block(cx, body, false);
    (body, std::mem::replace(&mut cx.scope.frame.breaks, outer) == Some(true))
}

fn for_loop(cx: &mut Context, name: &Ident, list: &ast::Expr, body: &ast::Block, span: Span) -> Action {
    let list = value(cx, list);
    if let Kind::Pool { .. } = list.kind {
        let (name, roll) = (&name.name, cx.text(list.span));
        let fix = format!(
            "to roll them one at a time, write repeat 6 {{ let {name} = d6 ... }}; to go from the highest down, write for {name} in sorted({roll})"
        );
        cx.error(span, "rolled dice are sorted, so taking them one by one is not like rolling them one by one", fix);
    }
    let (list, item) = convert::items(cx, list);
    cx.scoped(|cx| {
        let (variable, (body, _)) = (places::bind_item(cx, name, &list, item), looping(cx, body));
        let list = if let Kind::Deck(..) = list.kind { steady(list, &body.effects()) } else { list };
        Action::For(variable, list, body)
    })
}

/// A deck is gone through as it was at the start, whatever is done to it `meanwhile`.
pub fn steady(list: Expr, meanwhile: &Effects) -> Expr {
    let is_changed =
        matches!(list.kind, Kind::Deck(..)) && list.origins.roots().any(|root| meanwhile.writes.contains(&root));
    if is_changed { copied(list) } else { list }
}

fn returned(cx: &mut Context, given: Option<&ast::Expr>, span: Span) -> Option<Expr> {
    let Some(wanted) = cx.scope.frame.wanted else {
        return Some(cx.error(span, "this is not inside a function", "to leave a loop, write break"));
    };
    let given =
        given.map(|given| expr::check(cx, given, wanted)).map(|it| places::outliving(cx, cx.scope.frame.level, it));
    cx.scope.frame.word = given.as_ref().and_then(|given| words::written(cx, given)).or(cx.scope.frame.word);
    cx.scope.frame.summary.wastes |=
        !wanted && given.as_ref().is_some_and(|it| !matches!(it.kind, Kind::Nothing | Kind::Bottom));
    let result = given.as_ref().filter(|_| wanted).map(|given| (given.kind.clone(), carried(given), span));
    cx.scope.frame.results.push(result.unwrap_or((Kind::Nothing, Default::default(), span)));
    given
}

fn record(cx: &mut Context, record: &ast::Record, span: Span) -> Action {
    let ast::Record { recording, name, keys, value: given, .. } = record;
    let (keys, given) = (keys.iter().map(|key| total(value(cx, key))).collect::<Vec<_>>(), total(value(cx, given)));
    let given = if *recording == ast::Recording::Total { convert::number(cx, given) } else { given };
    let frame = &cx.scope.frame;
    let metric =
        cx.survey.metric_ids.get(&name.name).filter(|_| frame.stage != Stage::Test || !frame.functions.is_empty());
    let Some(&metric) = metric.filter(|&&metric| cx.survey.metrics[metric].keys.len() == keys.len()) else {
        return Action::Expr(given);
    };
    let meet = |(part, it)| cells::meet(cx, it, &cx.facts.peek(Subject::Metric(metric, part)));
    let (given, keys) = (meet((0, given)), Vec::from_iter((1..).zip(keys).map(meet)));
    for (part, it) in [&given].into_iter().chain(&keys).enumerate() {
        if it.kind.options().iter().any(|kind| kind.has_parts() || matches!(kind, Kind::Range { .. })) {
            let fix = "record a number, a test, an enum or a label; for each item of a list, a series: record hp[i] = foes[i].hp";
            cx.error(span, format!("{} cannot be recorded", it.kind), fix);
        } else if it.kind.can_be_never() && (part > 0 || !convert::is_ranked(&it.kind)) {
            cx.error(it.span, "`never` goes only with numbers, as a metric's value", "use a label here, as \"never\"");
        } else if cx.widen(Subject::Metric(metric, part), &it.kind, it.span).is_err() {
            let message = format!("this is {}, but elsewhere the metric has another kind", it.kind);
            cx.error(span, message, "keep to one kind, or use two metrics");
        }
    }
    Action::Record { metric, keys, value: given }
}

fn message(cx: &mut Context, parts: &[ast::Part]) -> Vec<Part> {
    let part = |part: &ast::Part| match part {
        ast::Part::Text(text) => Part::Text(text.clone()),
        ast::Part::Hole(hole) => {
            let shown = convert::cards(value(cx, hole));
            let Effects { rolls, records, ref writes, .. } = shown.effects;
            if rolls || records || !writes.is_empty() {
                let fix = "do that first, with `let`, and name the result here";
                cx.error(hole.span, "a message may not roll or change anything", fix);
            }
            Part::Hole(shown)
        }
    };
    parts.iter().map(part).collect()
}

/// `plain` is the message if it has none of its own.
pub fn claim(cx: &mut Context, claim: &ast::Claim, plain: &str) -> Claim {
    let test = truth(cx, &claim.test);
    let mut parts = claim.message.as_ref().map_or(vec![Part::Text(plain.into())], |parts| message(cx, parts));
    let (mut names, mut shown) = (Vec::new(), Vec::<Expr>::new());
    named_in(&claim.test, &mut names);
    for name in names.into_iter().take(VALUES_SHOWN) {
        let (named, _) = cx.quietly(|cx| value(cx, name));
        let is_plain = !(named.kind.has_parts() || named.kind == Kind::Bottom || named.is_literal());
        if is_plain && !shown.contains(&named) {
            parts.push(Part::Text(format!("{}{} is ", if shown.is_empty() { " (" } else { ", " }, cx.text(name.span))));
            parts.push(Part::Hole(named.clone()));
            shown.push(named);
        }
    }
    parts.extend((!shown.is_empty()).then(|| Part::Text(")".into())));
    Claim { test, message: parts }
}

/// The names and fields that `expr` reads outside any generator.
fn named_in<'e>(expr: &'e ast::Expr, names: &mut Vec<&'e ast::Expr>) {
    match expr.kind {
        _ if expr.root_name().is_some() => names.push(expr),
        ExprKind::Generator(..) => {}
        _ => expr.children().into_iter().for_each(|child| named_in(child, names)),
    }
}

/// An expression whose value nothing reads is a slip, unless it does something.
fn for_its_effect(cx: &mut Context, unread: &ast::Expr) -> Expr {
    let fix = match &unread.kind {
        ExprKind::If(..) | ExprKind::Match(..) | ExprKind::Broken => return expr::check(cx, unread, false),
        ExprKind::Call { within, name, .. } => match cx.modules.callee(cx.module(), within.as_ref(), name) {
            Ok(Callee::Function(..)) | Err(_) => return expr::check(cx, unread, false),
            Ok(Callee::Builtin(builtin, _)) if builtin.changes() => return expr::check(cx, unread, false),
            Ok(_) => "it gives a new value and changes nothing, so keep the result: hp = max(hp, 0)",
        },
        ExprKind::Compare(Comparison::Equal, ..) => "`==` only compares; to change a variable, write one `=`",
        ExprKind::Negate(_) | ExprKind::Chain(..) => {
            "to change a variable, write hp -= 1; to carry a sum on to the next line, end the line with its operator"
        }
        _ => "give it a name with `let`, or measure it: record total = 3d6",
    };
    if cx.scope.frame.last_values.contains(&unread.span) {
        cx.scope.frame.summary.wastes = true;
        return expr::check(cx, unread, false);
    }
    // It may be the start of a line that is being typed, whose kinds an editor wants.
    cx.quietly(|cx| expr::check(cx, unread, false));
    cx.error(unread.span, THROWN_AWAY, fix)
}
