//! Variants, stats and studies.

mod foresee;
mod formula;
mod phrase;

use oddsmith_syntax::ast::{self, Comparison, ExprKind, Name};
use oddsmith_syntax::{Diagnostic, Span};

use super::context::Context;
use super::{Asked, setting};
use crate::Kind;
use crate::module::MAIN;
use crate::study::{
    Balance, Form, Formula, Function, Gather, Goal, Metagame, Needs, Setting, Shown, Stat, Step, Study, StudyKind,
    Sweep, Variant,
};
use crate::tree::Expr;
pub use foresee::foresee;
use formula::formula;

pub fn all(cx: &mut Context, asked: &Asked) {
    cx.tree.studies.sets = asked.sets.iter().map(|set| setting::setting(cx, set)).collect();
    let studies = in_force(&cx.modules.file(MAIN).studies, &asked.studies);
    for (study, _) in &studies {
        if let ast::StudyKind::Variant { name, settings } = &study.kind {
            variant(cx, name, settings, study.span);
        }
    }
    let are_sound = stats(cx, &studies);
    for (study, is_asked) in studies {
        let Some(kind) = question(cx, &study.kind) else { continue };
        if are_sound {
            let (stats, mut numbers) = (&cx.tree.studies.stats, Vec::new());
            numbers.extend(kind.tests().into_iter().filter(|test| !is_truth(test, stats)).map(|test| test.span));
            kind.formulas().into_iter().for_each(|formula| numbers_as_tests(formula, stats, &mut numbers));
            report_numbers(cx, numbers);
        }
        cx.tree.studies.studies.push(Study {
            kind,
            description: study.description.clone(),
            span: study.span,
            is_asked,
        });
    }
    cx.tree.studies.condition = asked.condition.as_ref().map(|condition| {
        let probe = formula::probe(cx, condition);
        if !matches!(probe.value.kind, Kind::Truth | Kind::Bottom) {
            cx.error(
                condition.span,
                "--where needs something true or false",
                "compare it, as in --where \"rounds > 10\"",
            );
        }
        probe
    });
}

/// The file's studies that the `asked` ones leave standing, and then those, each with whether it was asked for.
fn in_force<'s>(own: &'s [ast::Study], asked: &'s [ast::Study]) -> Vec<(&'s ast::Study, bool)> {
    let stat = |study: &ast::Study| {
        if let ast::StudyKind::Stat { name, .. } = &study.kind { Some(name.name.clone()) } else { None }
    };
    let is_variant = |study: &ast::Study| matches!(study.kind, ast::StudyKind::Variant { .. });
    let (has_variants, asked_stats) = (asked.iter().any(is_variant), asked.iter().filter_map(stat).collect::<Vec<_>>());
    let is_replaced = |study: &ast::Study| {
        (has_variants && is_variant(study)) || stat(study).is_some_and(|name| asked_stats.contains(&name))
    };
    let mut kept: Vec<&ast::Study> = own.iter().filter(|study| !is_replaced(study)).collect();
    // What reads a variant that has gone goes too, and so does what reads that.
    let mut gone: Vec<Name> = Vec::new();
    let reads_gone = |study: &ast::Study, gone: &[Name]| {
        let mut is_gone = |part: &ast::Expr| {
            (has_variants && matches!(part.kind, ExprKind::Of(..)))
                || gone.iter().any(|name| part.as_name() == Some(name))
        };
        study.kind.exprs().into_iter().any(|expr| expr.any(&mut is_gone))
    };
    while let Some(at) = kept.iter().position(|study| reads_gone(study, &gone)) {
        gone.extend(stat(kept.remove(at)));
    }
    kept.into_iter().map(|study| (study, false)).chain(asked.iter().map(|study| (study, true))).collect()
}

fn variant(cx: &mut Context, name: &str, settings: &[ast::Setting], span: Span) {
    if let Some(first) = cx.tree.studies.variants.iter().find(|variant| *variant.name == *name) {
        let error = Diagnostic::new(span, format!("there are two variants named \"{name}\""));
        cx.report(error.related(first.span, "the first is here").help("rename one of them"));
    }
    let settings = settings.iter().map(|it| setting::setting(cx, it)).collect();
    cx.tree.studies.variants.push(Variant { name: name.into(), span, settings });
}

/// A stat may read any other, above or below it, so all are named before any is read. False if one reads itself.
fn stats(cx: &mut Context, studies: &[(&ast::Study, bool)]) -> bool {
    let mut values = Vec::new();
    for (study, _) in studies {
        let ast::StudyKind::Stat { name, title, value } = &study.kind else { continue };
        refuse_taken_name(cx, name);
        let formula = Formula { form: Form::Constant(Expr::broken(value.span)), span: value.span };
        let (name, description) = (name.name.clone(), study.description.clone());
        cx.tree.studies.stats.push(Stat { name, title: title.clone(), description, formula, needs: Needs::default() });
        values.push(value);
    }
    let formulas: Vec<_> = values.into_iter().map(|value| formula(cx, value)).collect();
    let mut settled = vec![false; formulas.len()];
    while let Some(first) = settled.iter().position(|settled| !settled) {
        let Some(at) = (first..settled.len()).find(|&at| !settled[at] && reads_only(&formulas[at], &settled)) else {
            let message = format!("`{}` rests on a stat that reads itself", cx.tree.studies.stats[first].name);
            cx.error(formulas[first].span, message, "work one of them out from `prob`, `mean` and the like");
            return false;
        };
        (cx.tree.studies.stats[at].needs, settled[at]) = (Needs::of(&formulas[at], &cx.tree.studies.stats), true);
    }
    cx.tree.studies.stats.iter_mut().zip(formulas).for_each(|(stat, formula)| stat.formula = formula);
    let mut numbers = Vec::new();
    cx.tree.studies.stats.iter().for_each(|stat| numbers_as_tests(&stat.formula, &cx.tree.studies.stats, &mut numbers));
    report_numbers(cx, numbers);
    true
}

fn reads_only(formula: &Formula, stats: &[bool]) -> bool {
    match formula.form {
        Form::Stat(stat) => stats[stat],
        _ => formula.parts().into_iter().all(|part| reads_only(part, stats)),
    }
}

fn refuse_taken_name(cx: &mut Context, name: &ast::Ident) {
    let is_type = |id| cx.modules.type_of(id).is_some();
    let other = if cx.tree.studies.stats.iter().any(|stat| stat.name == name.name) {
        "another stat"
    } else if cx.survey.metric_ids.contains_key(&name.name) {
        "a metric"
    } else if cx.modules.value_named(MAIN, &name.name).is_some()
        || cx.modules.function_named(MAIN, &name.name).is_some_and(is_type)
    {
        "something else in the scenario"
    } else {
        return;
    };
    cx.error(name.span, format!("`{}` is already the name of {other}", name.name), "give this stat a name of its own");
}

fn question(cx: &mut Context, study: &ast::StudyKind) -> Option<StudyKind> {
    Some(match study {
        ast::StudyKind::Variant { .. } | ast::StudyKind::Stat { .. } => return None,
        ast::StudyKind::Sweep { axes, show } => StudyKind::Sweep(Sweep {
            axes: axes.iter().map(|axis| values(cx, axis)).collect(),
            show: show.iter().map(|figure| shown(cx, figure)).collect(),
        }),
        ast::StudyKind::Conclude(words) => StudyKind::Conclude(phrase::phrase(cx, words)),
        ast::StudyKind::Robustness(verdict) => StudyKind::Robustness(formula(cx, verdict)),
        ast::StudyKind::Expect(condition) => StudyKind::Expect(formula(cx, condition)),
        ast::StudyKind::Sensitivity(figure) => StudyKind::Sensitivity(formula(cx, figure)),
        ast::StudyKind::Balance { over, until } => StudyKind::Balance(Balance {
            over: over.iter().map(|it| values(cx, it)).collect(),
            goals: goals(cx, until)?,
        }),
        ast::StudyKind::Metagame { figure, seats } => {
            let seats = [0, 1].map(|seat| values(cx, &seats[seat]));
            StudyKind::Metagame(Box::new(Metagame { figure: formula(cx, figure), seats }))
        }
    })
}

fn values(cx: &mut Context, over: &ast::Setting) -> Setting {
    setting::settings(cx, &over.param, &over.value)
}

/// The comparisons that `and` joins. A range is two of them.
fn goals(cx: &mut Context, until: &ast::Expr) -> Option<Vec<Goal>> {
    let mut goal = |until, left, right| {
        let sides = [formula(cx, left), formula(cx, right)];
        formula::refuse_missing_percent_sign(cx, &sides.each_ref());
        Goal { until, sides }
    };
    match &until.kind {
        ExprKind::Chain(_, rest) if matches!(rest[..], [(ast::Operator::And, _), ..]) => {
            let each: Option<Vec<_>> = until.children().into_iter().map(|part| goals(cx, part)).collect();
            Some(each?.into_iter().flatten().collect())
        }
        ExprKind::Compare(Comparison::In, figure, range)
            if let ExprKind::Range { low: Some(low), high: Some(high), step: None } = &range.kind =>
        {
            Some(vec![goal(Comparison::AtLeast, figure, low), goal(Comparison::AtMost, figure, high)])
        }
        ExprKind::Compare(how, left, right)
            if !matches!(how, Comparison::In | Comparison::NotIn | Comparison::NotEqual) =>
        {
            Some(vec![goal(*how, left, right)])
        }
        _ => {
            let fix = "write `until` with `==`, as in `until prob(wins) == 50%`, and join several goals with `and`";
            cx.error(until.span, "`balance` looks for where two figures meet", fix);
            None
        }
    }
}

fn shown(cx: &mut Context, figure: &ast::Expr) -> Shown {
    if let Some(&metric) = figure.as_name().and_then(|name| cx.survey.metric_ids.get(name)) {
        return Shown::Metric(metric);
    }
    let (formula, errors) = cx.quietly(|cx| formula(cx, figure));
    let metrics = || cx.survey.metrics.iter().map(|metric| &*metric.name);
    let slip = figure.as_name().and_then(|name| Some((name, oddsmith_syntax::closest(name, metrics())?)));
    let better = |error| slip.iter().fold(error, |error: Diagnostic, (name, near)| error.did_you_mean(name, near));
    cx.errors.extend(errors.into_iter().map(better));
    Shown::Figure(formula)
}

fn is_truth(formula: &Formula, stats: &[Stat]) -> bool {
    match &formula.form {
        Form::Constant(expr) => matches!(expr.kind, Kind::Truth | Kind::Bottom),
        Form::Stat(stat) => is_truth(&stats[*stat].formula, stats),
        Form::Of(inner, _) | Form::With(inner, _) => is_truth(inner, stats),
        Form::Compare(..) | Form::Call(Function::Not | Function::Between | Function::Among, _) => true,
        Form::Chain(_, rest) => is_logic(rest),
        Form::If(arms, otherwise) => {
            arms.iter().map(|(_, then)| then).chain([&**otherwise]).all(|it| is_truth(it, stats))
        }
        Form::Over(over) => matches!(over.gather, Gather::Max | Gather::Min) && is_truth(&over.body, stats),
        Form::Question(_) | Form::Call(..) => false,
    }
}

fn is_logic(rest: &[(ast::Operator, Formula)]) -> bool {
    matches!(rest.first(), Some((ast::Operator::And | ast::Operator::Or, _)))
}

/// Adds the places inside `formula` where a number stands for something true or false.
fn numbers_as_tests(formula: &Formula, stats: &[Stat], found: &mut Vec<Span>) {
    let tests: Vec<&Formula> = match &formula.form {
        Form::Chain(_, rest) if is_logic(rest) => formula.parts(),
        Form::Call(Function::Not, _) => formula.parts(),
        Form::If(arms, _) => arms.iter().map(|(test, _)| test).collect(),
        Form::Over(generator) => generator.steps.iter().filter_map(Step::test).collect(),
        _ => Vec::new(),
    };
    found.extend(tests.into_iter().filter(|test| !is_truth(test, stats)).map(|test| test.span));
    formula.parts().into_iter().for_each(|part| numbers_as_tests(part, stats, found));
}

fn report_numbers(cx: &mut Context, numbers: Vec<Span>) {
    for span in numbers {
        let text = cx.text(span);
        let message = format!("`{text}` is a number, where something true or false is needed");
        cx.error(span, message, format!("compare it, as in `{text} >= 50%`"));
    }
}
