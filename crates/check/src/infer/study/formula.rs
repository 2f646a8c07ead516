//! From a study's syntax to its [`Formula`], with the messages for what cannot be one.

use oddsmith_syntax::ast::{self, Arg, Clause, Comparison, ExprKind, Ident, Operator, StmtKind};
use oddsmith_syntax::{Diagnostic, Span};

use crate::infer::context::Context;
use crate::infer::rules::convert::{self, total};
use crate::infer::scope::Stage;
use crate::infer::{body, facts, setting};
use crate::module::MAIN;
use crate::study::{Form, Formula, Function, Gather, Generator, Probe, Question, Statistic, Step, Subject};
use crate::tree::{Expr, Node};
use crate::{Builtin, Kind, Number, builtin};

/// What a built-in function does to figures, if it can take them.
fn on_figures(builtin: Builtin) -> Option<Function> {
    Some(match builtin {
        Builtin::Math(math) => Function::Math(math),
        Builtin::Min => Function::Min,
        Builtin::Max => Function::Max,
        _ => return None,
    })
}

fn is_statistic(name: &Ident) -> bool {
    builtin::figure(&name.name).is_some()
}

/// Adds to the tree the questions and probes that it meets.
pub fn formula(cx: &mut Context, expr: &ast::Expr) -> Formula {
    let formula = Formula { form: form(cx, expr), span: expr.span };
    if let Form::Compare(..) | Form::Call(Function::Between, _) = formula.form {
        refuse_missing_percent_sign(cx, &formula.parts());
    }
    formula
}

/// `prob(wins) < 55` would hold whatever the design.
pub fn refuse_missing_percent_sign(cx: &mut Context, compared: &[&Formula]) {
    let questions = &cx.tree.studies.questions;
    let is_chance = |it: &&Formula| matches!(it.form, Form::Question(at) if questions[at].statistic == Statistic::Prob);
    let is_past_one = |it: &&&Formula| matches!(it.form, Form::Constant(Expr { node: Node::Number { value, percent: false }, .. }) if value.order(Number::whole(1)).is_gt());
    if let Some(number) = compared.iter().find(is_past_one).filter(|_| compared.iter().any(is_chance)) {
        let text = cx.text(number.span);
        let error = Diagnostic::new(number.span, format!("a chance is from 0 to 1, so it is never {text}"));
        cx.report(error.did_you_mean(text, &format!("{text}%")));
    }
}

fn formulas<'e>(cx: &mut Context, exprs: impl IntoIterator<Item = &'e ast::Expr>) -> Vec<Formula> {
    exprs.into_iter().map(|expr| formula(cx, expr)).collect()
}

fn refuse(cx: &mut Context, span: Span, message: impl Into<String>, fix: impl Into<String>) -> Form {
    Form::Constant(cx.error(span, message, fix))
}

fn form(cx: &mut Context, expr: &ast::Expr) -> Form {
    // A figure is blank where it divides by zero, which in a const is an error.
    let divides = matches!(&expr.kind, ExprKind::Chain(_, rest) if rest.iter().any(|(op, _)| *op == Operator::Divide));
    if !divides && !has_figure(cx, expr) {
        return constant(cx, expr);
    }
    if let Some(stat) = stat(cx, expr) {
        return Form::Stat(stat);
    }
    match &expr.kind {
        ExprKind::Of(inner, name) => match cx.tree.studies.variant_named(&name.name) {
            Ok(variant) => Form::Of(formula(cx, inner).into(), variant),
            Err(error) => {
                cx.report_unknown("variant", Diagnostic { span: Some(name.span), ..error });
                Form::Constant(Expr::broken(expr.span))
            }
        },
        ExprKind::With(inner, settings) => with(cx, inner, settings),
        ExprKind::Negate(inner) => Form::Call(Function::Negate, formulas(cx, [&**inner])),
        ExprKind::Not(inner) => Form::Call(Function::Not, formulas(cx, [&**inner])),
        ExprKind::Chain(first, rest) => {
            Form::Chain(formula(cx, first).into(), rest.iter().map(|(op, next)| (*op, formula(cx, next))).collect())
        }
        ExprKind::Compare(Comparison::In, item, among) => membership(cx, item, among),
        ExprKind::Compare(Comparison::NotIn, item, among) => {
            Form::Call(Function::Not, vec![Formula { form: membership(cx, item, among), span: expr.span }])
        }
        ExprKind::Compare(how, left, right) => Form::Compare(*how, Box::new([formula(cx, left), formula(cx, right)])),
        ExprKind::If(arms, Some(otherwise)) => Form::If(
            arms.iter().map(|(test, then)| (formula(cx, test), block(cx, then))).collect(),
            block(cx, otherwise).into(),
        ),
        ExprKind::Call { within: None, name, args } => call(cx, name, args, expr.span),
        _ => no_figure_here(cx, expr.span),
    }
}

fn with(cx: &mut Context, inner: &ast::Expr, settings: &[ast::Setting]) -> Form {
    if let Some(setting) = settings.iter().find(|setting| has_figure(cx, &setting.value)) {
        let fix = "give it a number, a param or a const; `balance` finds the setting that gives a figure";
        return refuse(cx, setting.value.span, "a param cannot be set to a figure of many trials", fix);
    }
    Form::With(formula(cx, inner).into(), settings.iter().map(|it| setting::setting(cx, it)).collect())
}

pub fn has_figure(cx: &mut Context, expr: &ast::Expr) -> bool {
    expr.any(&mut |part| is_figure(cx, part))
}

fn stat(cx: &Context, expr: &ast::Expr) -> Option<usize> {
    cx.tree.studies.stats.iter().position(|stat| expr.as_name() == Some(&stat.name))
}

fn is_own_function(cx: &Context, name: &Ident) -> bool {
    cx.modules.function_named(MAIN, &name.name).is_some()
}

fn is_figure(cx: &mut Context, expr: &ast::Expr) -> bool {
    match &expr.kind {
        ExprKind::Of(..) | ExprKind::With(..) => true,
        ExprKind::Call { within: None, name, args } => match generator(name, args) {
            Some((gather, _, clauses)) => {
                gather == Gather::Mean
                    || clauses.iter().any(|it| matches!(it, Clause::For(name, _) if setting::is_param(cx, name)))
            }
            None => is_statistic(name) && !is_own_function(cx, name),
        },
        _ => stat(cx, expr).is_some(),
    }
}

/// What has no figure in it, and so is known before any run.
pub fn known(cx: &mut Context, expr: &ast::Expr) -> Expr {
    let (checked, errors) = cx.quietly(|cx| body::constant(cx, MAIN, expr));
    for error in errors {
        let mut better = None;
        expr.any(&mut |part| {
            better = match &part.kind {
                ExprKind::Call { within: None, name, .. } if error.span == Some(name.span) => {
                    let figures = "the figures of a study are prob, mean, sd, median and percentile";
                    Some(error.clone().suggest(&name.name, builtin::FIGURES.iter().map(|it| it.name), figures))
                }
                ExprKind::Name(name) if error.span == Some(part.span) && cx.survey.metric_ids.contains_key(name) => {
                    let is_truth = cx.facts.peek(facts::Subject::Metric(cx.survey.metric_ids[name], 0)) == Kind::Truth;
                    let figure = format!("{}({name})", if is_truth { "prob" } else { "mean" });
                    let message = format!("`{name}` has a value in each trial, and a study needs one figure");
                    let help = format!("write `prob({name})` for a truth, or `mean({name})` for a number");
                    Some(Diagnostic::new(part.span, message).help(help).replace(part.span, [figure]))
                }
                ExprKind::Name(name) if error.span == Some(part.span) => {
                    oddsmith_syntax::closest(name, cx.tree.studies.stats.iter().map(|stat| &*stat.name))
                        .map(|near| error.clone().did_you_mean(name, near))
                }
                _ => None,
            };
            better.is_some()
        });
        cx.errors.push(better.unwrap_or(error));
    }
    checked
}

fn constant(cx: &mut Context, expr: &ast::Expr) -> Form {
    let checked = known(cx, expr);
    match checked.kind {
        Kind::Truth | Kind::Bottom => Form::Constant(checked),
        _ if checked.kind.can_be_never() => Form::Constant(checked),
        _ if convert::is_numeric(&checked.kind) => Form::Constant(convert::number(cx, checked)),
        other => {
            let message = format!("this is {other}, and a figure is a number or a truth");
            refuse(cx, expr.span, message, "use a number from it, or compare it with something")
        }
    }
}

fn block(cx: &mut Context, block: &ast::Block) -> Formula {
    if let [ast::Stmt { kind: StmtKind::Expr(expr), .. }] = &block.stmts[..] {
        return formula(cx, expr);
    }
    let message = "in a study, each branch of an `if` is one figure";
    Formula { form: refuse(cx, block.span, message, "give the steps names of their own with `stat`"), span: block.span }
}

fn membership(cx: &mut Context, item: &ast::Expr, among: &ast::Expr) -> Form {
    match &among.kind {
        ExprKind::Range { low: Some(low), high: Some(high), step: None } => {
            Form::Call(Function::Between, formulas(cx, [item, low, high]))
        }
        ExprKind::List(items) => Form::Call(Function::Among, formulas(cx, [item].into_iter().chain(items))),
        _ => refuse(
            cx,
            among.span,
            "a figure can be `in` only a range or a list that is written out",
            "write both ends and no step, as in `prob(wins) in 45%..55%`",
        ),
    }
}

fn call(cx: &mut Context, name: &Ident, args: &[Arg], span: Span) -> Form {
    if let Some((gather, body, clauses)) = generator(name, args) {
        let steps: Vec<_> = clauses.iter().map(|clause| step(cx, clause)).collect();
        if steps.iter().any(Step::is_broken) {
            return Form::Constant(Expr::broken(span));
        }
        return Form::Over(Box::new(Generator { gather, body: formula(cx, body), steps }));
    }
    if is_own_function(cx, name) || args.iter().any(|arg| arg.name.is_some()) {
        return no_figure_here(cx, span);
    }
    let args: Vec<_> = match args {
        [Arg { value: ast::Expr { kind: ExprKind::List(items), .. }, .. }] if matches!(&*name.name, "min" | "max") => {
            items.iter().collect()
        }
        _ => args.iter().map(|arg| &arg.value).collect(),
    };
    if is_statistic(name) {
        return question(cx, &name.name, &args, span);
    }
    let Some((function, takes)) = builtin::find(&name.name).and_then(|(it, takes)| Some((on_figures(*it)?, takes)))
    else {
        return no_figure_here(cx, span);
    };
    let (fewest, is_open_ended) = (takes.params.len(), takes.params.ends_with(&["..."]));
    if args.len() == fewest || (is_open_ended && args.len() > fewest) {
        return Form::Call(function, formulas(cx, args));
    }
    let or_more = if is_open_ended { " or more" } else { "" };
    let message = format!("`{}` takes {fewest}{or_more} in its brackets, and this has {}", name.name, args.len());
    refuse(cx, span, message, "put a comma between the figures")
}

pub fn step(cx: &mut Context, clause: &Clause) -> Step {
    match clause {
        Clause::If(test) => Step::If(formula(cx, test)),
        Clause::For(name, values) => {
            let (setting, errors) = cx.quietly(|cx| setting::settings(cx, name, values));
            let why = "in a study, `for` runs the scenario again at each value of a param, so it needs no `with`";
            cx.errors.extend(
                errors.into_iter().map(|error| if error.span == Some(name.span) { error.note(why) } else { error }),
            );
            Step::For(setting)
        }
    }
}

fn question(cx: &mut Context, name: &str, args: &[&ast::Expr], span: Span) -> Form {
    let statistic = match (name, args) {
        ("prob", [_]) => Statistic::Prob,
        ("mean", [_]) => Statistic::Mean,
        ("sd", [_]) => Statistic::Sd,
        ("median", [_]) => Statistic::Median,
        ("percentile", [_, level]) => {
            let level = body::constant(cx, MAIN, level);
            Statistic::Percentile(convert::number(cx, level).into())
        }
        ("percentile", _) => {
            let message = "`percentile` takes what to measure, and a number from 0 to 100";
            return refuse(cx, span, message, "write it like `percentile(rounds, 95)`");
        }
        _ => {
            let fix = format!("for a condition, write `{name}(this if that)`");
            return refuse(cx, span, format!("`{name}` takes one thing to measure"), fix);
        }
    };
    if let Some(refused) = refuse_figures_inside(cx, name, args[0]) {
        return refused;
    }
    let probe = probe(cx, args[0]);
    refuse_kind(cx, &statistic, &probe);
    let studies = &mut cx.tree.studies;
    let subject = match &probe.value.node {
        Node::Metric(metric, keys) if keys.is_empty() && probe.tests.is_empty() => Subject::Metric(*metric),
        _ => Subject::Probe(position_or_push(&mut studies.probes, probe)),
    };
    Form::Question(position_or_push(&mut studies.questions, Question { statistic, subject }))
}

fn position_or_push<T: PartialEq>(all: &mut Vec<T>, new: T) -> usize {
    all.iter().position(|known| *known == new).unwrap_or_else(|| {
        all.push(new);
        all.len() - 1
    })
}

fn refuse_figures_inside(cx: &mut Context, statistic: &str, subject: &ast::Expr) -> Option<Form> {
    if matches!(&subject.kind, ExprKind::Generator(_, clauses) if clauses.iter().any(|it| matches!(it, Clause::For(..))))
    {
        let fix = "only `max`, `min`, `mean` and `sum` can, as in `mean(prob(wins) for foe in units)`";
        return Some(refuse(cx, subject.span, format!("`{statistic}` cannot go over a `for`"), fix));
    }
    let mut nested = subject.span;
    let is_gathering = |part: &ast::Expr| matches!(&part.kind, ExprKind::Call { name, .. } if !is_statistic(name));
    let has_figure = subject.any(&mut |part| {
        nested = part.span;
        !is_gathering(part) && is_figure(cx, part)
    });
    has_figure.then(|| {
        let message = format!("`{statistic}` looks at one trial at a time, and this is a figure of many");
        refuse(
            cx,
            nested,
            message,
            "put metrics, params and consts inside the brackets; `of`, `with` and stats go outside them",
        )
    })
}

/// An expression on metrics, maybe with an `if` after it.
pub fn probe(cx: &mut Context, expr: &ast::Expr) -> Probe {
    let (value, clauses) = match &expr.kind {
        ExprKind::Generator(value, clauses) if clauses.iter().all(|it| matches!(it, Clause::If(_))) => {
            (&**value, &clauses[..])
        }
        _ => (expr, &[][..]),
    };
    let mut probe = cx.in_stage(MAIN, Stage::Probe, |cx| {
        let mut test = |(Clause::If(test) | Clause::For(_, test)): &Clause| {
            let test = body::value(cx, test);
            convert::truth(cx, test)
        };
        let tests = clauses.iter().map(&mut test).collect();
        Probe { tests, value: total(body::value(cx, value)), events: None, span: expr.span }
    });
    if probe.tests.iter().chain([&probe.value]).any(|part| part.effects.rolls) {
        let message = "a figure only reads what the trials recorded, so it cannot roll";
        cx.error(expr.span, message, "roll in the trial, and record the result");
    }
    probe.events = events(cx, &probe);
    probe
}

/// The `record each` metric that `probe` reads, where it is a mistake to read any other with it.
fn events(cx: &mut Context, probe: &Probe) -> Option<usize> {
    let mut read = Vec::new();
    for part in probe.tests.iter().chain([&probe.value]) {
        part.visit(&mut |part| read.extend(if let Node::Metric(id, _) = part.node { Some((id, part)) } else { None }));
    }
    let &(id, event) = read.iter().find(|(id, _)| cx.survey.metrics[*id].recording == ast::Recording::Each)?;
    if let Some((_, other)) = read.iter().find(|(_, other)| *other != event) {
        let message = format!("`{}` has a value for each event, and this does not go with it", cx.text(event.span));
        cx.error(other.span, message, "work that out in the trial, in a `record each` of its own or as a key");
    }
    Some(id)
}

fn refuse_kind(cx: &mut Context, statistic: &Statistic, Probe { tests, value: subject, .. }: &Probe) {
    let text = cx.text(subject.span);
    let (kind, fix) = match (&subject.kind, statistic) {
        (Kind::Truth | Kind::Bottom, _) => return,
        (kind, Statistic::Mean | Statistic::Sd) if kind.can_be_never() && tests.is_empty() => (
            "sometimes `never`, so it has no plain mean".into(),
            format!("ask for median({text}), prob({text} == never), or mean({text} if {text} != never)"),
        ),
        (kind, Statistic::Prob) if *kind == Kind::Number || kind.can_be_never() => (
            "a number, and `prob` needs something true or false".into(),
            format!("compare it, as in `prob({text} >= 1)`, or ask for `mean({text})`"),
        ),
        (kind, _) if *kind == Kind::Number || kind.can_be_never() => return,
        (other, _) => {
            let (kind, value) = match other {
                Kind::Enum(of) => ("a label".into(), of.members.first().map_or(String::new(), |name| name.to_string())),
                other => (other.to_string(), "\"...\"".into()),
            };
            (
                format!("{kind}, which has no figure of its own"),
                format!("ask for the chance of one value, as in `prob({text} == {value})`"),
            )
        }
    };
    cx.error(subject.span, format!("`{text}` is {kind}"), fix);
}

/// The parts of a call such as `max(body for ...)`.
fn generator<'e>(name: &Ident, args: &'e [Arg]) -> Option<(Gather, &'e ast::Expr, &'e [Clause])> {
    let gather = match &*name.name {
        "max" => Gather::Max,
        "min" => Gather::Min,
        "mean" => Gather::Mean,
        "sum" => Gather::Sum,
        _ => return None,
    };
    let [Arg { value: ast::Expr { kind: ExprKind::Generator(body, clauses), .. }, .. }] = args else { return None };
    clauses.iter().any(|clause| matches!(clause, Clause::For(..))).then_some((gather, body, clauses))
}

fn no_figure_here(cx: &mut Context, span: Span) -> Form {
    let names: Vec<_> =
        builtin::BUILTINS.iter().filter(|(it, _)| on_figures(*it).is_some()).map(|(_, it)| it.name).collect();
    let fix =
        format!("figures go with arithmetic, comparisons, `if` with `else`, and the built-in {}", names.join(", "));
    refuse(cx, span, "a study cannot do this with a figure", fix)
}
