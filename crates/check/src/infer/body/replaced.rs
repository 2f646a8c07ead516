//! A call of a function that a [house rule](crate::infer::house) may replace.

use oddsmith_syntax::ast::Comparison;
use oddsmith_syntax::{Diagnostic, Span};

use super::call::called;
use super::expr::{choice, value};
use crate::infer::context::Context;
use crate::infer::facts::HouseRule;
use crate::infer::house;
use crate::infer::rules::convert;
use crate::tree::{Action, Block, Expr, Node, Stmt};
use crate::{GlobalId, Kind};

/// `given` are the arguments, each with its position among the params of `id`.
pub fn call(cx: &mut Context, id: GlobalId, given: Vec<(usize, Expr)>, wanted: bool, span: Span) -> Expr {
    let rule = cx.modules.shared(id);
    let rules: Vec<HouseRule> = cx.facts.house_rules().iter().copied().filter(|it| it.rule == rule).collect();
    // Inside a replacement, the rule's name stands for the original.
    if rules.is_empty() || rules.iter().any(|it| cx.scope.frame.functions.contains(&it.replacement)) {
        return called(cx, id, given, wanted, span);
    }
    let arm = |call: Expr| match wanted {
        true => (call.kind.clone(), Block { stmts: Vec::new(), value: Some(call) }),
        false => (Kind::Nothing, Block { stmts: vec![Stmt { action: Action::Expr(call), span }], value: None }),
    };
    let (kind, original) = arm(called(cx, id, given.clone(), wanted, span));
    let mut arms = Vec::new();
    for it in rules {
        let Some(given) = handed_on(cx, id, it, &given) else { return Expr::broken(span) };
        let (own_kind, block) = arm(called(cx, it.replacement, given, wanted, span));
        if !cx.quietly(|cx| convert::either(cx, &kind, &own_kind, span)).1.is_empty() {
            let message = format!("this gives {own_kind}, but `{}` gives {kind}", cx.tree.global(rule).name);
            return cx.error(
                it.span,
                message,
                "a house rule gives the same kind of value as the rule that it replaces",
            );
        }
        let (param, label) = (house::param(cx, rule, span), house::label(cx, it.replacement, span));
        let test = Expr::new(Node::Compare(Comparison::Equal, param.into(), label.into()), Kind::Truth, span);
        arms.push((test, (block, own_kind)));
    }
    choice(cx, arms, (original, kind), span)
}

/// The arguments as the replacement takes them. Where it has no default for one that is left out, the original's serves.
fn handed_on(cx: &mut Context, id: GlobalId, it: HouseRule, given: &[(usize, Expr)]) -> Option<Vec<(usize, Expr)>> {
    let (original, replacement) = (cx.modules.function(id), cx.modules.function(it.replacement));
    let places = house::places(original, replacement);
    let mut handed: Vec<_> = given.iter().map(|(at, arg)| (places[*at], arg.clone())).collect();
    for (at, (param, default)) in original.params.iter().enumerate() {
        let is_needed = given.iter().all(|(own, _)| *own != at) && replacement.params[places[at]].1.is_none();
        let Some(default) = default.as_ref().filter(|_| is_needed) else { continue };
        if default.any(&mut |part| original.params.iter().any(|(it, _)| part.as_name() == Some(&it.name))) {
            let error =
                Diagnostic::new(it.span, format!("this needs a default for `{}`, as the original has", param.name));
            cx.report(error.help(format!("write it as fn {}({})", cx.text(it.span), house::params(cx, original))));
            return None;
        }
        let (home, stage) = (cx.modules.home(id), cx.scope.frame.stage);
        handed.push((places[at], cx.in_stage(home, stage, |cx| value(cx, default))));
    }
    Some(handed)
}
