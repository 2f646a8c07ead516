//! Calls. A function is checked once for each way that it is called, as in Agesen's Cartesian product
//! algorithm (1995). Each further call of that sort reuses its summary: what it reads, changes and gives.

use oddsmith_syntax::ast::{self, Arg, Declared, ExprKind, Ident, StmtKind};
use oddsmith_syntax::{Diagnostic, Span};

use super::expr::{counted, out_of_sight, value};
use super::{declaration, dice, generator, replaced, stmt};
use crate::infer::context::{Checked, Context};
use crate::infer::facts::{HouseRule, Instance, Signature};
use crate::infer::rules::convert::{self, carried};
use crate::infer::rules::places::{as_argument, outliving};
use crate::infer::rules::{builtins, decks, folds, lists, words};
use crate::infer::scope::{Frame, Stage, Summary};
use crate::module::Callee;
use crate::origin::{Lock, Path, Source};
use crate::tree::{Action, Binding, Block, Effects, Expr, Function, Holds, Node, Stmt};
use crate::{Builtin, GlobalId, Kind, Origins, VariableId};

/// The ways of calling can double with each level of calls. This stops that while the tree still fits in memory.
const INSTANCE_LIMIT: usize = 100_000;

pub fn call(cx: &mut Context, within: Option<&Ident>, name: &Ident, args: &[Arg], wanted: bool, span: Span) -> Expr {
    let callee = cx.modules.callee(cx.module(), within, name);
    let (callee, places) = match callee.and_then(|callee| Ok((callee, callee.arrange(name, args)?))) {
        Ok(found) => found,
        Err(error) => {
            cx.report_unknown(&name.name, error);
            args.iter().for_each(|arg| drop(value(cx, &arg.value)));
            return Expr::broken(span);
        }
    };
    if let Callee::Builtin(builtin, _) = callee
        && let Some(call) = of_unchecked(cx, builtin, args, &places, span)
    {
        return call;
    }
    if let Callee::Constructor(of) = callee {
        declaration::global(cx, of.id);
    }
    let mut given: Vec<(usize, Expr)> =
        places.into_iter().zip(args).map(|(at, arg)| (at, value(cx, &arg.value))).collect();
    match callee {
        Callee::Function(id, _) => replaced::call(cx, id, given, wanted, span),
        Callee::Constructor(of) => lists::record(cx, of, given, span),
        Callee::Builtin(Builtin::Roll, _) => dice::roll(cx, given.remove(0).1, span),
        Callee::Builtin(builtin, _) => {
            given.sort_by_key(|&(at, _)| at);
            let is_bare = matches!(args, [Arg { is_bare: true, .. }]);
            builtins::call(cx, builtin, given.into_iter().map(|(_, arg)| arg).collect(), is_bare, span)
        }
    }
}

/// For the calls whose meaning rests on how an argument is written. `places` has the param that each goes to.
fn of_unchecked(cx: &mut Context, builtin: Builtin, args: &[Arg], places: &[usize], span: Span) -> Option<Expr> {
    Some(match (builtin, args) {
        (Builtin::Count | Builtin::Any | Builtin::All, [test])
            if let ExprKind::Compare(how, left, right) = &test.value.kind =>
        {
            let sides = [left, right].map(|side| value(cx, side));
            folds::tally(cx, builtin, *how, sides, span)
        }
        (Builtin::Best | Builtin::Sorted, [_, _]) => {
            generator::ranked(cx, builtin, &args[places[0]].value, &args[places[1]].value, span)
        }
        (Builtin::Deck, [cards]) => {
            let cards = counted(cx, &cards.value);
            decks::deck(cx, cards, span)
        }
        _ => return None,
    })
}

/// How `param` stands for `value`.
fn passing(param: &Ident, variable: VariableId, value: &Expr) -> (Kind, Origins, Holds) {
    let (origins, holds) = match value.kind.has_parts() || value.kind == Kind::Bottom {
        true => as_argument(value, variable),
        false => (Source::Locked(Lock::Argument(param.name.clone())).into(), Holds::Value),
    };
    (value.kind.clone(), origins, holds)
}

fn calls_itself(cx: &mut Context, id: GlobalId, span: Span) -> Expr {
    let is_open = |it: &HouseRule| it.replacement != id && cx.scope.frame.functions.contains(&it.replacement);
    let fix = match cx.facts.house_rules().iter().any(is_open) {
        true => "a house rule may call the rule that it replaces, but not a function that has led to it",
        false => "write a loop in its place: while test { ... }; a die that rolls again on its top face is d6!",
    };
    cx.error(span, format!("`{}` calls itself", cx.modules.declaration(id).name.name), fix)
}

/// A call of this very function, whatever house rules there are.
pub fn called(cx: &mut Context, id: GlobalId, given: Vec<(usize, Expr)>, wanted: bool, span: Span) -> Expr {
    if cx.scope.frame.functions.contains(&id) {
        return calls_itself(cx, id, span);
    }
    if cx.scope.frame.stage != Stage::Test {
        cx.called.insert(cx.modules.shared(id));
    }
    let function = cx.modules.function(id);
    let (mut args, mut bindings) = (vec![None; function.params.len()], Vec::new());
    for (at, value) in given {
        let (param, _) = &function.params[at];
        let variable = cx.facts.variable(&param.name, param.span);
        let passed = args[at].insert(passing(param, variable, &value));
        bindings.push(Binding { variable, holds: passed.2, value });
    }
    if cx.instances.len() > INSTANCE_LIMIT {
        return cx.error(
            span,
            "the functions are called with over 100,000 mixes of kinds",
            "keep each argument to one kind",
        );
    }
    let replacements = cx.facts.house_rules().iter().map(|it| it.replacement);
    let inside = replacements.filter(|it| cx.scope.frame.functions.contains(it)).collect();
    let signature = cx.facts.widened(Signature { function: id, args, wanted, inside });
    let instance = cx.facts.instance(signature.clone());
    if !cx.instances.contains_key(&instance) {
        cx.calls.push(span);
        let checked = check(cx, instance, &signature, function);
        cx.calls.pop();
        cx.instances.insert(instance, checked);
    }
    let checked = cx.instances[&instance].clone();
    // A house rule can lead back into a function by a way that was checked before that function began.
    if let Some(&open) = cx.scope.frame.functions.iter().find(|open| checked.summary.reaches.contains(open)) {
        return calls_itself(cx, open, span);
    }
    if !cx.facts.house_rules().is_empty() {
        cx.scope.frame.summary.reaches.extend(checked.summary.reaches.iter().chain([&id]));
    }
    apply(cx, &checked, &bindings, span);
    let (origins, Function { kind, effects, .. }) =
        (result_origins(&checked, &bindings), &cx.tree.functions[checked.function]);
    let mut call = Expr::new(Node::Call(checked.function, bindings), kind.clone(), span).from(origins);
    call.effects.add(effects);
    let Summary { wastes, asserts, first_writes, .. } = &checked.summary;
    let Effects { rolls, records, says, writes, .. } = &call.effects;
    let does_nothing = first_writes.is_empty() && writes.is_empty() && !(*asserts || *rolls || *records || *says);
    if *wastes && does_nothing && !cx.scope.frame.last_values.contains(&span) {
        let fix =
            "the function changes nothing, so keep its result, as in hp = healed(hp); or have it assign, with -= or =";
        cx.error(span, stmt::THROWN_AWAY, fix);
    }
    call
}

fn check(cx: &mut Context, instance: Instance, signature: &Signature, function: &ast::Function) -> Checked {
    let (id, outer) = (signature.function, &cx.scope.frame);
    let mut frame = Frame::new(cx.modules.home(id), outer.stage, cx.scope.level + 1);
    (frame.instance, frame.functions, frame.wanted) =
        (instance, [&outer.functions[..], &[id]].concat(), Some(signature.wanted));
    if !signature.wanted {
        last_values(&function.body, &mut frame.last_values);
    }
    cx.visited[id.0 as usize] = true;
    let ((body, kind, origins, params), frame) = cx.in_frame(frame, |cx| {
        let (mut defaults, mut params) = (Vec::new(), Vec::new());
        for ((param, default), arg) in function.params.iter().zip(&signature.args) {
            // One that is not needed is still looked at for its mistakes.
            let default = default.as_ref().map(|default| value(cx, default)).filter(|_| arg.is_none());
            let variable = cx.declare(param, false);
            let passed = arg.clone().or_else(|| default.as_ref().map(|default| passing(param, variable, default)));
            let (kind, origins, holds) = passed.unwrap_or((Kind::Bottom, Origins::default(), Holds::Value));
            let grown = Some(cx.facts.peek(cx.subject(variable))).filter(|_| holds == Holds::Argument);
            cx.define(variable, grown.and_then(|grown| kind.join(&grown)).unwrap_or(kind), origins, param.span);
            defaults.extend(
                default
                    .map(|value| Stmt { span: value.span, action: Action::Bind(Binding { variable, holds, value }) }),
            );
            params.push(variable);
        }
        let (mut body, kind, origins) = body(cx, function, signature.wanted);
        body.stmts.splice(0..0, defaults);
        let last = body.value.as_ref().and_then(|value| words::written(cx, value));
        cx.scope.frame.word = cx.scope.frame.word.or(last);
        (body, kind, origins, params)
    });
    let mut effects = body.effects();
    effects.writes.retain(|variable| !params.contains(variable));
    effects.leaves = false;
    let (mut size, name) = (0u64, cx.modules.declaration(id).name.name.clone());
    body.visit(&mut |part| {
        let called = if let Node::Call(callee, _) = part.node { cx.tree.functions[callee].size } else { 0 };
        size = size.saturating_add(called).saturating_add(1);
    });
    cx.facts.see(function.body.span, &kind);
    cx.result_words.extend(frame.word.map(|word| (cx.tree.functions.len(), word)));
    cx.tree.functions.push(Function { name, body, kind, effects, size });
    Checked { function: cx.tree.functions.len() - 1, origins, summary: frame.summary }
}

/// Adds the places of the expressions that `block` can end with.
fn last_values(block: &ast::Block, found: &mut Vec<Span>) {
    if let Some(ast::Stmt { kind: StmtKind::Expr(last), .. }) = block.stmts.last() {
        found.push(last.span);
        last.blocks().into_iter().for_each(|inner| last_values(inner, found));
    }
}

/// The body of a function, and the kind and origins of its result.
fn body(cx: &mut Context, function: &ast::Function, wanted: bool) -> (Block, Kind, Origins) {
    let (mut body, mut kind) = stmt::block(cx, &function.body, wanted);
    let results = std::mem::take(&mut cx.scope.frame.results);
    let last = function.body.stmts.last();
    let is_search =
        matches!(last.map(|last| &last.kind), Some(StmtKind::For(..) | StmtKind::While(..) | StmtKind::Repeat(..)));
    let end = last.map_or(function.body.span, |last| last.span);
    // A loop that looks for something may be sure to find it.
    if kind == Kind::Nothing && is_search && results.iter().any(|(kind, ..)| *kind != Kind::Nothing) {
        (body.value, kind) = (Some(Expr::new(Node::NoResult, Kind::Bottom, end)), Kind::Bottom);
    }
    body.value = body.value.map(|value| outliving(cx, cx.scope.frame.level, value));
    let mut origins = body.value.as_ref().filter(|_| kind != Kind::Bottom).map(carried);
    for (other, more, span) in results.iter().filter(|(kind, ..)| *kind != Kind::Bottom) {
        kind = convert::either(cx, &kind, other, if kind == Kind::Nothing { end } else { *span });
        origins = Some(origins.map_or(more.clone(), |origins| origins.union(more)));
    }
    (body, kind, origins.unwrap_or_default())
}

/// Does to the caller what the function does to it.
fn apply(cx: &mut Context, checked: &Checked, bindings: &[Binding], span: Span) {
    let summary = &checked.summary;
    summary.widenings.iter().for_each(|(place, kind)| cx.write(place, kind, span));
    for Binding { variable, value, .. } in bindings.iter().filter(|binding| binding.value.origins.lock().is_some()) {
        if let Some(&changed) = summary.first_writes.get(variable).filter(|_| value.kind != Kind::Bottom) {
            let message = "the function changes this, but it is not a `var`, so the change would be lost";
            let fix = "declare it with `var`; if a copy is meant, write copy(...)";
            cx.report(Diagnostic::new(value.span, message).related(changed, "it is changed here").help(fix));
        }
    }
    let frame = &mut cx.scope.frame;
    for (&variable, &changed) in &summary.first_writes {
        frame.summary.first_writes.entry(variable).or_insert(changed);
    }
    frame.summary.asserts |= summary.asserts;
    let (stage, is_called) = (frame.stage, !frame.functions.is_empty());
    for (&variable, &named) in &summary.needs {
        if is_called {
            cx.scope.frame.summary.needs.entry(variable).or_insert(named);
        } else if stage != Stage::Constant && !(stage == Stage::Trial && cx.scope.is_declared(variable)) {
            let crate::tree::Variable { name, span: declared } = &cx.facts.variables[variable.0 as usize];
            let error = out_of_sight(name, stage, named, *declared).called_from(&[span]);
            cx.report(error);
        }
    }
}

/// What the function gives back of an argument that it had a value of its own for is still a copy of what that was.
fn result_origins(checked: &Checked, bindings: &[Binding]) -> Origins {
    let entry = |(at, source): (Vec<_>, Source)| match &source {
        Source::Copy(Path { root, steps }, _)
            if let Some(binding) = bindings.iter().find(|it| it.variable == *root) =>
        {
            let given = steps.iter().fold(binding.value.origins.clone(), |origins, &step| origins.part(step));
            let lasts = |(_, it): &(_, Source)| {
                matches!(it, Source::Copy(..)) || (at.is_empty() && matches!(it, Source::Locked(Lock::Let(_))))
            };
            given.entries().filter(lasts).map(|(inner, source)| ([&at[..], &inner].concat(), source)).collect()
        }
        Source::Locked(Lock::Global(_) | Lock::Passing | Lock::Item(_)) if at.is_empty() => vec![(at, Source::Fresh)],
        _ => vec![(at, source)],
    };
    checked.origins.entries().flat_map(entry).collect()
}

/// Looks for mistakes in the functions that nothing calls, as far as they do not rest on their arguments.
pub fn uncalled_functions(cx: &mut Context) {
    let modules = cx.modules;
    for id in modules.ids() {
        let Declared::Function(function) = &modules.declaration(id).kind else { continue };
        if cx.visited[id.0 as usize] {
            continue;
        }
        cx.in_stage(modules.home(id), Stage::Uncalled, |cx| {
            let mut unknown = |(param, _): &(Ident, _)| {
                Some(passing(param, cx.facts.variable(&param.name, param.span), &Expr::broken(param.span)))
            };
            let args = function.params.iter().map(&mut unknown).collect();
            let signature = Signature { function: id, args, wanted: true, inside: Vec::new() };
            let instance = cx.facts.instance(signature.clone());
            check(cx, instance, &signature, function);
        });
    }
}
