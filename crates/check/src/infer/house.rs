//! House rules: a function that is set to another.
//!
//! Such a function is also a param, whose value is the name of the function in force. Each call of it is a choice on
//! that param, so that variants, sweeps and consts follow a house rule as they follow any other setting.

use oddsmith_syntax::ast::{self, Declared, ExprKind, Function, Ident};
use oddsmith_syntax::{Diagnostic, Span};

use super::context::Context;
use super::facts::HouseRule;
use super::rules::convert;
use crate::module::{MAIN, Meaning};
use crate::tree::{Definition, Expr, Node, Param};
use crate::{Constant, GlobalId, Kind};

/// The value of the param while no house rule is in force.
const AS_WRITTEN: &str = "as written";

/// The function that a setting of `name` replaces, if it sets no param. `value` is what it is set to, or a list of those.
pub fn rule_named(
    cx: &Context,
    (home, name): (usize, &ast::Expr),
    (writer, value): (usize, &ast::Expr),
) -> Option<GlobalId> {
    let rule = cx.modules.function_at(home, name)?;
    let first = if let ExprKind::List(items) = &value.kind { items.first()? } else { value };
    let means = |module, expr| cx.modules.path(module, expr).ok().flatten();
    let is_function = cx.modules.function_at(writer, first).is_some() && means(writer, first).is_none();
    // A bare name may also be that of a study's own variable.
    let can_be_other = matches!(means(home, name), Some(Meaning::Global(id)) if cx.modules.is_param(id))
        || cx.modules.home(rule) == MAIN;
    (is_function || !can_be_other).then(|| cx.modules.shared(rule))
}

/// The param that stands for `rule`, as named at `span`.
pub fn param(cx: &mut Context, rule: GlobalId, span: Span) -> Expr {
    let global = &mut cx.tree.globals[rule.0 as usize];
    if let Definition::None = global.definition {
        let default = convert::constant(Constant::Label(AS_WRITTEN.into()), global.span);
        global.definition = Definition::Param(Param { default, range: None, overrides: Vec::new() }.into());
    }
    Expr::new(Node::Global(rule), Kind::LABEL, span)
}

/// The value of a rule's param while `replacement` is in force.
pub fn label(cx: &Context, replacement: GlobalId, span: Span) -> Expr {
    convert::constant(Constant::Label(cx.tree.global(replacement).name.clone()), span)
}

/// What `value`, in the file `writer`, sets the param of `rule` to.
pub fn value(cx: &mut Context, rule: GlobalId, writer: usize, value: &ast::Expr) -> Expr {
    let (modules, span) = (cx.modules, value.span);
    let (name, original) = (cx.tree.global(rule).name.clone(), modules.function(rule));
    let Some(replacement) = modules.function_at(writer, value) else {
        let own = modules.file(writer).declarations.iter().filter(|it| matches!(it.kind, Declared::Function(_)));
        let error =
            Diagnostic::new(span, format!("`{name}` is a function, so it can only be set to the name of another"));
        let fix =
            format!("write fn my_rule({}) {{ ... }}, and set it to my_rule, with no brackets", params(cx, original));
        cx.report_unknown(cx.text(span), error.suggest(cx.text(span), own.map(|it| &*it.name.name), &fix));
        return Expr::broken(span);
    };
    if modules.shared(replacement) == rule {
        return convert::constant(Constant::Label(AS_WRITTEN.into()), span);
    }
    let own = &modules.function(replacement).params;
    let places = places(original, modules.function(replacement));
    let is_left_out = |(at, (_, default)): (usize, &(Ident, Option<_>))| default.is_none() && !places.contains(&at);
    if own.len() < original.params.len() || own.iter().enumerate().any(is_left_out) {
        let message = format!("`{}` does not take the arguments that `{name}` is given", cx.text(span));
        return cx.error(span, message, format!("write it as fn {}({})", cx.text(span), params(cx, original)));
    }
    cx.facts.add_house_rule(HouseRule { rule, replacement, span });
    label(cx, replacement, span)
}

/// As they are written.
pub fn params(cx: &Context, function: &Function) -> String {
    let spelt = |(name, default): &(Ident, Option<ast::Expr>)| {
        cx.text(default.as_ref().map_or(name.span, |default| name.span.to(default.span)))
    };
    function.params.iter().map(spelt).collect::<Vec<_>>().join(", ")
}

/// Where each of the original's arguments goes in the replacement: by name if it has them all, and else in order.
pub fn places(original: &Function, replacement: &Function) -> Vec<usize> {
    let namesake = |(name, _): &(Ident, _)| replacement.params.iter().position(|(own, _)| own.name == name.name);
    original.params.iter().map(namesake).collect::<Option<_>>().unwrap_or_else(|| (0..original.params.len()).collect())
}

/// Refuses two `use` lines that replace one function differently, unless the scenario has the last word.
pub fn refuse_rivals(cx: &mut Context, rule: GlobalId) {
    let Some([earlier @ .., last]) = cx.tree.param(rule).map(|param| &param.overrides[..]) else { return };
    let file = last.param.span.file;
    let is_rival = |it: &&crate::study::Setting| {
        it.value != last.value && (file != cx.modules[MAIN].source || it.param.span.file == file)
    };
    if let Some(rival) = earlier.iter().find(is_rival) {
        let error = Diagnostic::new(last.value.span, format!("`{}` is replaced twice", cx.tree.global(rule).name));
        let fix = "keep one of them, or settle it in the scenario's own `use` line";
        cx.report(error.related(rival.value.span, "it is replaced here too").help(fix));
    }
}

/// For each function that looks like a house rule, and changes nothing.
pub fn warnings(cx: &Context) -> Vec<Diagnostic> {
    let modules = cx.modules;
    let is_called = |id: GlobalId| cx.called.contains(&modules.shared(id));
    let idle = cx.facts.house_rules().iter().filter(|it| !is_called(it.rule)).map(|it| {
        let message =
            format!("nothing in this scenario calls `{}`, so this changes nothing", cx.tree.global(it.rule).name);
        Diagnostic::new(it.span, message).help("replace a function that the trial reaches")
    });
    let is_house_rule = |id: GlobalId| cx.facts.house_rules().iter().any(|it| it.replacement == id);
    let unset = |id: GlobalId| {
        let (name, home) = (&modules.declaration(id).name, modules.home(id));
        let mut namesakes =
            modules.reached(home).into_iter().skip(1).filter_map(|it| modules.function_named(it, &name.name));
        // A rule set of one's own may hold functions for other scenarios.
        let rule = namesakes.find(|&rule| modules.is_function(rule) && (home == MAIN || is_called(rule)))?;
        let rule = &cx.tree.global(rule).name;
        let (rule_set, rest) = rule.strip_prefix(&modules[home].prefix).unwrap_or(rule).split_once('.')?;
        let message = format!("nothing calls this `{}`, and it does not replace `{rule}`", name.name);
        let fix = format!("to make it a house rule, add {{ {rest} = {} }} to the line that uses {rule_set}", name.name);
        Some(Diagnostic::new(name.span, message).help(fix))
    };
    let own = modules.ids().filter(|&id| modules.is_function(id) && !modules[modules.home(id)].is_built_in);
    idle.chain(own.filter(|&id| !is_called(id) && !is_house_rule(id)).filter_map(unset)).collect()
}
