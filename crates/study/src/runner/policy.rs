//! Best play, as results give it: in the designer's own names.

use oddsmith_check::VariableId;
use oddsmith_check::tree::{Action, Binding, Block, Definition, Expr, Node, Stmt};
use oddsmith_compile::Setup;
use oddsmith_exact::{Played, Tactic};
use oddsmith_program::{Format, Side};
use oddsmith_results::{Decision, Name, Policy, Value};
use oddsmith_syntax::Span;
use oddsmith_syntax::ast::Comparison;

use crate::plan::{Plan, number};

pub fn policy(plan: &Plan, setup: &Setup, played: &Played) -> Option<Policy> {
    let goal = played.program.goal.as_ref()?;
    let decisions = played.tactics.iter().cloned().map(|tactic| decision(plan, setup, tactic));
    let metric = &played.program.metrics[goal.metric];
    Some(Policy {
        variant: None,
        goal: metric.name.as_str().into(),
        maximize: goal.maximize,
        is_share: metric.format == Format::Truth,
        error: played.error,
        decisions: decisions.collect(),
    })
}

fn decision(plan: &Plan, setup: &Setup, tactic: Tactic) -> Decision {
    let span = tactic.site.span;
    let name = name_given_to(plan, span);
    let is_elsewhere = plan.tree.goal.as_ref().is_some_and(|goal| goal.span.file != span.file);
    let file = plan.scenario.sources().name(span.file);
    let mut decision = Decision {
        text: plan.text(span),
        option_names: option_names(plan, setup, span, name.as_deref()),
        name,
        line: plan.scenario.sources().line(span),
        file: is_elsewhere.then(|| file.rsplit(['/', '\\']).next().unwrap_or(file).to_owned()),
        opposed: tactic.side != Side::Player,
        variables: tactic.variables,
        rules: tactic.rules,
        omitted: tactic.omitted,
        map: tactic.map,
        uses: tactic.uses,
        sees_the_other: tactic.sees_the_other,
    };
    for (countdown, site) in tactic.countdowns {
        let is_it = |stmt: &&Stmt| stmt.body().is_some() && is_within(site.span, stmt.span);
        let Some((name, last)) = statements(plan).into_iter().find(is_it).and_then(|it| counted(plan, setup, it))
        else {
            continue;
        };
        if !decision.variables.contains(&name) {
            decision.rename(&countdown, name, last);
        }
    }
    decision
}

/// What a designer calls the place in a loop, with its last value if it counts up. Otherwise it counts down to 0.
fn counted(plan: &Plan, setup: &Setup, stmt: &Stmt) -> Option<(Name, Option<f64>)> {
    let to_come = |words: &str| Some((format!("{words} still to come").into(), None));
    let is_named = |expr: &Expr| matches!(expr.bare().node, Node::Global(_) | Node::Variable(_) | Node::Field(..));
    match &stmt.action {
        Action::For(variable, over, _) => {
            let name = &plan.tree.variable(*variable).name;
            match &over.bare().node {
                Node::Range { high, step: None, .. } if let Some(last) = known(setup, high) => {
                    Some((name.to_string().into(), Some(last)))
                }
                _ if is_named(over) => to_come(&plan.text(over.span)),
                _ => to_come(&format!("values of {name}")),
            }
        }
        Action::Repeat(times, _) if is_named(times) => to_come(&plan.text(times.span)),
        _ => to_come("repeats"),
    }
}

/// The value of a whole number that is known before any roll.
fn known(setup: &Setup, expr: &Expr) -> Option<f64> {
    let mut is_known = expr.effects.is_pure();
    expr.visit(&mut |part| is_known &= !matches!(part.node, Node::Variable(_) | Node::Call(..)));
    is_known.then(|| number(&setup.evaluate(expr).ok()?)).flatten().filter(|number| number.fract() == 0.0)
}

/// The consts that stand for an option: those that are listed as one, and those that one is tested for.
fn option_names(plan: &Plan, setup: &Setup, span: Span, holder: Option<&str>) -> Vec<(Value, Name)> {
    let (mut candidates, mut offered) = (Vec::new(), Vec::new());
    let is_holder = |id: &VariableId| holder == Some(&*plan.tree.variable(*id).name);
    for body in bodies(plan) {
        body.visit(&mut |expr| match &expr.node {
            Node::List(items) if is_within(expr.span, span) => candidates.extend(items.iter().map(|(_, item)| item)),
            Node::Fold(_, generator) if is_within(expr.span, span) => {
                offered.extend(if let Node::Variable(id) = generator.item.bare().node { Some(id) } else { None });
            }
            Node::Compare(Comparison::Equal | Comparison::NotEqual, left, right) => {
                if matches!(&left.bare().node, Node::Variable(id) if is_holder(id) || offered.contains(id)) {
                    candidates.push(&**right);
                }
            }
            _ => {}
        });
    }
    let named = |expr: &&Expr| {
        let Node::Global(id) = expr.bare().node else { return None };
        let global = Some(plan.tree.global(id)).filter(|global| matches!(global.definition, Definition::Const(_)))?;
        Some((Value::Number(known(setup, expr)?), global.name.rsplit('.').next()?.into()))
    };
    candidates.iter().filter_map(named).collect()
}

fn is_within(inner: Span, outer: Span) -> bool {
    inner.file == outer.file && outer.range().contains(&inner.range().start)
}

fn bodies<'a>(plan: &'a Plan) -> impl Iterator<Item = &'a Block> {
    plan.tree.functions.iter().map(|function| &function.body).chain([&plan.tree.trial])
}

fn statements<'a>(plan: &'a Plan) -> Vec<&'a Stmt> {
    let mut all = Vec::new();
    bodies(plan).for_each(|body| body.visit_stmts(&mut |stmt| all.push(stmt)));
    all
}

/// What holds the result of the decision at `span`, as in `let rank = choose(1, 3)`.
fn name_given_to(plan: &Plan, span: Span) -> Option<String> {
    let name = |stmt: &Stmt| match &stmt.action {
        Action::Bind(Binding { variable, value, .. }) | Action::Rebind(variable, value) if gives(value, span) => {
            Some(plan.tree.variable(*variable).name.to_string())
        }
        Action::Assign { target, op: None, value } if gives(value, span) => Some(plan.text(target.span)),
        _ => None,
    };
    statements(plan).into_iter().filter_map(name).find(|name| !name.is_empty())
}

/// Whether the result of the decision at `span` is the value of `expr`, or that of one of its branches.
fn gives(expr: &Expr, span: Span) -> bool {
    expr.bare().span == span || expr.bare().blocks().flat_map(|block| &block.value).any(|value| gives(value, span))
}
