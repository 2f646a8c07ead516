//! Best play, as results give it.

use oddsmith_check::VariableId;
use oddsmith_check::tree::{Action, Binding, Expr};
use oddsmith_exact::Played;
use oddsmith_program::{Format, Side};
use oddsmith_results::{Decision, Policy};
use oddsmith_syntax::Span;

use crate::plan::Plan;

pub fn policy(plan: &Plan, played: &Played) -> Option<Policy> {
    let goal = played.program.goal.as_ref()?;
    let decisions = played.tactics.iter().cloned().map(|tactic| Decision {
        text: plan.text(tactic.site.span),
        name: name_given_to(plan, tactic.site.span),
        line: plan.scenario.sources().line(tactic.site.span),
        opposed: tactic.side != Side::Player,
        variables: tactic.variables,
        rules: tactic.rules,
        omitted: tactic.omitted,
        map: tactic.map,
    });
    let metric = &played.program.metrics[goal.metric];
    Some(Policy {
        variant: None,
        goal: metric.name.as_str().into(),
        maximize: goal.maximize,
        is_share: metric.format == Format::Truth,
        decisions: decisions.collect(),
    })
}

/// What holds the result of the decision at `span`, as in `let rank = choose(1, 3)`.
fn name_given_to(plan: &Plan, span: Span) -> Option<String> {
    let name = |variable: &VariableId| plan.tree.variable(*variable).name.to_string();
    let mut names = Vec::new();
    for body in plan.tree.functions.iter().map(|function| &function.body).chain([&plan.tree.trial]) {
        body.visit_stmts(&mut |stmt| match &stmt.action {
            Action::Bind(Binding { variable, value, .. }) | Action::Rebind(variable, value) if gives(value, span) => {
                names.push(name(variable))
            }
            Action::Assign { target, op: None, value } if gives(value, span) => names.push(plan.text(target.span)),
            _ => {}
        });
    }
    names.into_iter().find(|name| !name.is_empty())
}

/// Whether the result of the decision at `span` is the value of `expr`, or that of one of its branches.
fn gives(expr: &Expr, span: Span) -> bool {
    expr.bare().span == span || expr.bare().blocks().flat_map(|block| &block.value).any(|value| gives(value, span))
}
