//! Expressions.

use oddsmith_program::WHOLE_LIMIT;
use oddsmith_syntax::ast::{self, Arm, Comparison, ExprKind, Operator};
use oddsmith_syntax::{Diagnostic, Span};

use super::{call, declaration, dice, generator, stmt};
use crate::infer::context::Context;
use crate::infer::facts::Subject;
use crate::infer::rules::compare::compare;
use crate::infer::rules::convert::{self, copied, total};
use crate::infer::rules::{cells, copies, lists, places};
use crate::infer::scope::Stage;
use crate::module::{MAIN, Meaning};
use crate::origin::{Lock, Source};
use crate::tree::{Block, Expr, Holds, Node, TOO_LARGE};
use crate::{Constant, DEPTH_LIMIT, GlobalId, Kind, Number, Origins};

/// `expr`, which must give a value.
pub fn value(cx: &mut Context, expr: &ast::Expr) -> Expr {
    match check(cx, expr, true) {
        Expr { kind: Kind::Nothing, .. } => cx.error(
            expr.span,
            "this gives no value",
            "end the function or the branch with the value that it should give",
        ),
        value => value,
    }
}

pub fn number(cx: &mut Context, expr: &ast::Expr) -> Expr {
    let value = value(cx, expr);
    convert::number(cx, value)
}

pub fn truth(cx: &mut Context, expr: &ast::Expr) -> Expr {
    let value = value(cx, expr);
    convert::truth(cx, value)
}

/// `wanted` says whether anything reads the value.
pub fn check(cx: &mut Context, expr: &ast::Expr, wanted: bool) -> Expr {
    if cx.depth >= DEPTH_LIMIT {
        return cx.error(
            expr.span,
            "this is too deep inside other calls and consts",
            "flatten the chain that leads here",
        );
    }
    cx.depth += 1;
    let checked = node(cx, expr, wanted);
    cx.depth -= 1;
    checked
}

fn node(cx: &mut Context, expr: &ast::Expr, wanted: bool) -> Expr {
    let span = expr.span;
    match &expr.kind {
        ExprKind::Broken => Expr::broken(span),
        ExprKind::Number { value, .. } if value.to_integer() >= WHOLE_LIMIT.into() => {
            cx.error(span, TOO_LARGE.0, TOO_LARGE.1)
        }
        ExprKind::Number { value, percent } => {
            Expr::new(Node::Number { value: Number::from_ratio(*value), percent: *percent }, Kind::Number, span)
        }
        ExprKind::Truth(truth) => convert::constant(Constant::Truth(*truth), span),
        ExprKind::Text(label) => convert::constant(Constant::Label(label.clone()), span),
        ExprKind::Name(_) | ExprKind::Field(..) => named(cx, expr),
        ExprKind::List(items) => lists::list(items.iter().map(|item| value(cx, item)).collect(), span),
        ExprKind::KeyedList(pairs) => {
            let pairs = both(cx, pairs);
            lists::keyed_list(cx, pairs, span)
        }
        ExprKind::Range { low: Some(low), high: Some(high), step } => {
            let (low, high, step) = (value(cx, low), value(cx, high), step.as_ref().map(|step| value(cx, step)));
            lists::range(cx, low, high, step, span)
        }
        ExprKind::Range { .. } => {
            cx.error(span, "this range needs both ends", "only a slice or a `match` arm may leave one off")
        }
        ExprKind::Generator(item, clauses) => generator::list(cx, item, clauses, span),
        ExprKind::Dice(term) => dice::term(cx, term, span),
        ExprKind::Index(list, keys) if let Some(id) = list.as_name().and_then(|name| metric_named(cx, name)) => {
            metric(cx, id, keys, span)
        }
        ExprKind::Index(list, positions) => match &positions[..] {
            [ast::Expr { kind: ExprKind::Range { low, high, step: None }, .. }] => {
                let (list, [low, high]) =
                    (value(cx, list), [low, high].map(|end| end.as_ref().map(|end| value(cx, end))));
                lists::slice(cx, list, low, high, span)
            }
            [position] => {
                let (list, position) = (value(cx, list), value(cx, position));
                lists::item(cx, list, position, span)
            }
            _ => cx.error(span, "a list takes one position", "for a list of lists, write grid[row][column]"),
        },
        ExprKind::Call { within, name, args } => call::call(cx, within.as_ref(), name, args, wanted, span),
        ExprKind::Negate(inner) => Expr::new(Node::Negate(number(cx, inner).into()), Kind::Number, span),
        ExprKind::Not(inner) => Expr::new(Node::Not(truth(cx, inner).into()), Kind::Truth, span),
        ExprKind::Chain(first, rest) => {
            let is_logic = matches!(rest.first(), Some((Operator::And | Operator::Or, _)));
            let (side, kind): (fn(&mut Context, &ast::Expr) -> Expr, _) =
                if is_logic { (truth, Kind::Truth) } else { (number, Kind::Number) };
            let first = side(cx, first).into();
            Expr::new(Node::Chain(first, rest.iter().map(|(op, next)| (*op, side(cx, next))).collect()), kind, span)
        }
        ExprKind::Compare(how, left, right) => {
            let (left, right) = (value(cx, left), value(cx, right));
            compare(cx, *how, left, right, span)
        }
        ExprKind::If(arms, otherwise) => {
            let arms = arms.iter().map(|(test, body)| (truth(cx, test), stmt::block(cx, body, wanted))).collect();
            let nothing = (Block::default(), Kind::Nothing);
            let otherwise = otherwise.as_ref().map_or(nothing, |body| stmt::block(cx, body, wanted));
            choice(cx, arms, otherwise, span)
        }
        ExprKind::Match(subject, arms) => cx.scoped(|cx| matching(cx, subject, arms, wanted, span)),
        ExprKind::Of(_, variant) => {
            cx.error(variant.span, "a trial cannot read another variant", "use `of` in a stat or another study")
        }
        ExprKind::With(..) => {
            cx.error(span, "a trial cannot read other settings", "use `with` in a stat or another study")
        }
    }
}

fn both(cx: &mut Context, pairs: &[(ast::Expr, ast::Expr)]) -> Vec<(Expr, Expr)> {
    pairs.iter().map(|(key, item)| (value(cx, key), value(cx, item))).collect()
}

/// The cards of a deck or the faces of a die, where `key: number` is so many copies.
pub fn counted(cx: &mut Context, expr: &ast::Expr) -> Expr {
    if let ExprKind::KeyedList(pairs) = &expr.kind {
        let pairs = both(cx, pairs);
        return copies::written(cx, pairs, expr.span);
    }
    let list = value(cx, expr);
    copies::by_key(cx, list)
}

fn named(cx: &mut Context, expr: &ast::Expr) -> Expr {
    let (span, frame) = (expr.span, &cx.scope.frame);
    let (is_called, stage, module) = (!frame.functions.is_empty(), frame.stage, frame.module);
    let root = expr.root_name();
    let of_trial = root.and_then(|root| cx.scope.top_level_named(root)).filter(|_| module == MAIN);
    let variable = root.and_then(|root| cx.scope.find(root)).or(of_trial.filter(|_| is_called).map(|(it, _)| it));
    let metric_id = root.and_then(|root| metric_named(cx, root));
    let meaning = if variable.is_some() || metric_id.is_some() { Ok(None) } else { cx.modules.path(module, expr) };
    let name = match (meaning, &expr.kind) {
        (Err(error), kind) => {
            cx.report_unknown(if let ExprKind::Field(_, member) = kind { &member.name } else { "" }, error);
            return Expr::broken(span);
        }
        (Ok(Some(Meaning::Global(id))), _) => return global_value(cx, id, span),
        (Ok(Some(Meaning::EnumValue(value))), _) => return convert::constant(value, span),
        (Ok(Some(Meaning::RuleSet(_))), _) => {
            return cx.error(span, "this is a rule set, not a value", "name something in it, after a dot");
        }
        (_, ExprKind::Field(owner, field)) => {
            let owner = value(cx, owner);
            return lists::field(cx, owner, field, span);
        }
        _ => root.unwrap_or_default(),
    };
    if let Some(variable) = variable {
        if cx.scope.find(name).is_none() {
            cx.scope.frame.summary.needs.entry(variable).or_insert(span);
        }
        return cx.variable(variable, span);
    }
    if let Some(id) = metric_id {
        return metric(cx, id, &[], span);
    }
    if name == "never" && of_trial.is_none() {
        return convert::constant(Constant::Unreached, span);
    }
    let error = match (cx.survey.metric_ids.contains_key(name) && stage == Stage::Constant, of_trial) {
        (false, Some((_, declared))) => out_of_sight(name, stage, span, declared),
        (is_metric, _) => {
            let metrics = cx.survey.metrics.iter().filter(|_| stage == Stage::Probe).map(|metric| &*metric.name);
            let error = cx.modules.unknown_name(module, name, span, cx.scope.names().chain(metrics));
            if is_metric {
                error.help(format!("it is a metric: a study reads it inside a figure, as mean({name})"))
            } else {
                error
            }
        }
    };
    cx.report_unknown(name, error);
    Expr::broken(span)
}

/// The error for naming a variable of the trial's where it has no value.
pub fn out_of_sight(name: &str, stage: Stage, span: Span, declared: Span) -> Diagnostic {
    let fix = match stage {
        Stage::Constant => {
            "a const or param is known before any trial, so it cannot read a trial's variables; write `let`".into()
        }
        Stage::Probe => format!("a study reads only metrics, so add: record {name}"),
        Stage::Test => "a test has only its own variables, so pass it in as an argument".into(),
        _ => "declare it further up, or pass it in as an argument".to_owned(),
    };
    Diagnostic::new(span, format!("`{name}` has no value here")).related(declared, "it is declared here").help(fix)
}

pub fn global_value(cx: &mut Context, id: GlobalId, span: Span) -> Expr {
    declaration::global(cx, id);
    cells::refuse_doubtful_rows(cx, id, span);
    let lock = Lock::Global(cx.tree.global(id).name.clone());
    Expr::new(Node::Global(id), cx.facts.kind(Subject::Global(id)), span).from(Source::Locked(lock).into())
}

fn metric_named(cx: &Context, name: &str) -> Option<usize> {
    let frame = &cx.scope.frame;
    let is_in_sight = frame.stage == Stage::Probe && frame.functions.is_empty() && cx.scope.find(name).is_none();
    cx.survey.metric_ids.get(name).copied().filter(|_| is_in_sight)
}

fn metric(cx: &mut Context, id: usize, keys: &[ast::Expr], span: Span) -> Expr {
    let (name, count) = (&cx.survey.metrics[id].name, cx.survey.metrics[id].keys.len());
    if keys.len() != count {
        return cx.error(
            span,
            format!("`{name}` has {count} keys"),
            format!("write {name}{}", ["", "[1]", "[1, 2]"][count]),
        );
    }
    let mut key = |(part, key): (usize, &ast::Expr)| {
        let key = declaration::constant(cx, MAIN, key);
        let recorded = Expr { kind: cx.facts.kind(Subject::Metric(id, part + 1)), ..Expr::broken(key.span) };
        compare(cx, Comparison::Equal, recorded, key.clone(), key.span);
        key
    };
    let keys = keys.iter().enumerate().map(&mut key).collect();
    Expr::new(Node::Metric(id, keys), cx.facts.kind(Subject::Metric(id, 0)), span)
}

pub fn choice(
    cx: &mut Context,
    mut arms: Vec<(Expr, (Block, Kind))>,
    mut otherwise: (Block, Kind),
    span: Span,
) -> Expr {
    let mut all: Vec<_> = arms.iter_mut().map(|(_, arm)| arm).chain([&mut otherwise]).collect();
    let wanted = all.iter().map(|(_, kind)| kind).find(|kind| matches!(kind, Kind::Enum(_))).cloned();
    for (block, kind) in all.iter_mut().filter(|(_, kind)| kind.options().iter().any(Kind::is_label)) {
        block.value = block.value.take().map(|value| cells::meet(cx, value, wanted.as_ref().unwrap_or(kind)));
        block.value.iter().for_each(|value| kind.clone_from(&value.kind));
    }
    let all = || arms.iter().map(|(_, arm)| arm).chain([&otherwise]);
    let kind = all().fold(Kind::Bottom, |kind, (_, next)| convert::either(cx, &kind, next, span));
    let values = all().filter_map(|(block, _)| block.value.as_ref()).filter(|value| value.kind != Kind::Bottom);
    let origins = values.map(convert::carried).reduce(|all, next| all.union(&next)).unwrap_or_else(Origins::default);
    let arms = arms.into_iter().map(|(test, (block, _))| (test, block)).collect();
    Expr::new(Node::If(arms, otherwise.0.into()), kind, span).from(origins)
}

fn matching(cx: &mut Context, subject: &ast::Expr, arms: &[Arm], wanted: bool, span: Span) -> Expr {
    let subject = copied(total(value(cx, subject)));
    let (binding, subject) = places::hidden(cx, "(subject)", Holds::Value, subject);
    let unmatched = Expr::new(Node::Unmatched(subject.clone().into()), Kind::Bottom, span);
    let (mut checked, mut otherwise) =
        (Vec::new(), (Block { stmts: Vec::new(), value: Some(unmatched) }, Kind::Bottom));
    for Arm { pattern, body } in arms {
        let Some(pattern) = pattern else {
            otherwise = stmt::block(cx, body, wanted);
            continue;
        };
        let (how, against) = match &pattern.kind {
            ExprKind::Range { low: None, high: Some(end), .. } => (Comparison::AtMost, value(cx, end)),
            ExprKind::Range { low: Some(end), high: None, .. } => (Comparison::AtLeast, value(cx, end)),
            _ => (Comparison::Equal, value(cx, pattern)),
        };
        let is_listed =
            matches!(against.kind, Kind::List(..) | Kind::Range { .. }) && !matches!(subject.kind, Kind::List(..));
        let how = if is_listed && how == Comparison::Equal { Comparison::In } else { how };
        checked.push((compare(cx, how, subject.clone(), against, pattern.span), stmt::block(cx, body, wanted)));
    }
    let choice = choice(cx, checked, otherwise, span);
    places::after(cx, vec![binding], choice)
}
