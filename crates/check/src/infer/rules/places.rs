//! Giving a value a name, and changing what a name holds, so that no change is lost.

use oddsmith_syntax::ast::{Ident, Operator};
use oddsmith_syntax::{Diagnostic, Span};

use super::convert::{self, carried, copied, copied_but, plain};
use super::{cells, words};
use crate::infer::context::Context;
use crate::infer::facts::Subject;
use crate::infer::scope::Stage;
use crate::origin::{Lock, Path, Source, Step};
use crate::tree::{Action, Binding, Block, Expr, Holds, Node, Stmt};
use crate::{Builtin, Kind, Origins, VariableId};

pub fn bind_let(cx: &mut Context, name: &Ident, value: Expr) -> Binding {
    let (value, variable) = (copied(value), cx.declare(name, false));
    words::note(cx, cx.subject(variable), &value);
    let lock = Origins::from(Source::Locked(Lock::Let(name.name.clone())));
    let origins = carried(&value).map(|_, source| matches!(source, Source::Copy(..)).then_some(source));
    cx.define(
        variable,
        value.kind.clone(),
        lock.entries().chain(origins.entries().filter(is_copy)).collect(),
        name.span,
    );
    Binding { variable, holds: Holds::Value, value }
}

fn is_copy((_, source): &(Vec<crate::origin::Step>, Source)) -> bool {
    matches!(source, Source::Copy(..))
}

pub fn bind_var(cx: &mut Context, name: &Ident, value: Expr) -> Binding {
    let variable = cx.declare(name, true);
    let value = given_to(cx, variable, value);
    Binding { variable, holds: if is_reference(cx, variable) { Holds::Either } else { Holds::Own }, value }
}

/// Whether the `var` is ever given a record of another variable's.
fn is_reference(cx: &mut Context, variable: VariableId) -> bool {
    cx.facts.read(cx.subject(variable)).origins.as_ref().is_some_and(|it| it.roots().any(|root| root != variable))
}

/// `value` as the `var` is to hold it. A record that is picked out of something stays that record.
fn given_to(cx: &mut Context, variable: VariableId, value: Expr) -> Expr {
    let value = if let Kind::Pool { .. } = value.kind { value } else { plain(value) };
    let (level, span, is_name) =
        (cx.scope.declared(variable).level, value.span, matches!(value.node, Node::Variable(_)));
    let named = named_variable(&value);
    let is_picked = named.is_none_or(|named| cx.scope.declared(named).is_var && is_reference(cx, named));
    let places: Vec<Path> = value.origins.places().filter(|_| matches!(value.kind, Kind::Record(_))).cloned().collect();
    let is_picked = is_picked || places.iter().any(Path::is_in_list);
    let can_keep = |path: &Path| {
        let is_own_record = path.steps.is_empty() && cx.scope.declared(path.root).is_var && is_reference(cx, path.root);
        is_picked && path.root != variable && !is_own_record && cx.scope.declared(path.root).level <= level
    };
    let kept: Vec<Path> = places.into_iter().filter(can_keep).collect();
    let origins = if is_name { value.origins.stored() } else { value.origins.clone() };
    let mut value = copied_but(value.from(origins), |path| kept.contains(path));
    if is_name {
        // `var mine = party` is how a copy is asked for.
        value.origins = value.origins.map(|at, it| {
            Some(it).filter(|it| !(at.is_empty() && matches!(it, Source::Copy(_, made) if *made == span)))
        });
    }
    let own = carried(&value).whole().any(|source| !matches!(source, Source::Place(_))).then(|| Path::of(variable));
    let origins: Origins = kept.into_iter().chain(own).map(|path| (Vec::new(), Source::Place(path))).collect();
    let subject = cx.subject(variable);
    if let Err(held) = cx.widen(subject, &value.kind, span) {
        return cannot_hold(cx, &held, &value);
    }
    cx.facts.change(subject, span, |fact| {
        fact.origins = Some(fact.origins.as_ref().map_or(origins.clone(), |known| known.union(&origins)))
    });
    cx.scope.note_copies(variable, &carried(&value));
    words::note(cx, subject, &value);
    if let Kind::Pool { .. } = value.kind { convert::to(value, &cx.facts.kind(subject)) } else { value }
}

/// The variable that `expr` is, or is a field of.
fn named_variable(expr: &Expr) -> Option<VariableId> {
    match &expr.node {
        Node::Variable(variable) => Some(*variable),
        Node::Field(owner, _) => named_variable(owner),
        _ => None,
    }
}

/// Declares the variable of a `for` that goes through `list`.
pub fn bind_item(cx: &mut Context, name: &Ident, list: &Expr, item: Kind) -> VariableId {
    let locked = |_: &[_], source| match source {
        Source::Locked(_) | Source::Fresh => Some(Source::Locked(Lock::Item(name.name.clone()))),
        other => Some(other),
    };
    let variable = cx.declare(name, false);
    cx.define(variable, item, item_origins(list).map(locked), name.span);
    variable
}

/// A name for `value` that the designer never sees, and a way to read it. Its `role` is in brackets.
pub fn hidden(cx: &mut Context, role: &str, holds: Holds, value: Expr) -> (Stmt, Expr) {
    let (span, variable) = (value.span, cx.declare(&Ident { name: role.into(), span: value.span }, false));
    let origins = match holds {
        Holds::Argument => as_argument(&value, variable).0,
        Holds::Place => value.origins.clone(),
        _ => carried(&value),
    };
    let kind = value.kind.join(&cx.facts.peek(cx.subject(variable))).filter(|_| holds == Holds::Argument);
    cx.define(variable, kind.unwrap_or(value.kind.clone()), origins, span);
    (Stmt { action: Action::Bind(Binding { variable, holds, value }), span }, cx.variable(variable, span))
}

/// `value`, after the statements that it rests on.
pub fn after(cx: &Context, stmts: Vec<Stmt>, value: Expr) -> Expr {
    let value = outliving(cx, cx.scope.level, value);
    let (kind, span, origins) = (value.kind.clone(), value.span, carried(&value));
    Expr::new(Node::Block(Block { stmts, value: Some(value) }.into()), kind, span).from(origins)
}

/// `value` as it leaves the block at `level`, whose variables end there.
pub fn outliving(cx: &Context, level: usize, value: Expr) -> Expr {
    if !value.kind.has_parts() {
        return value;
    }
    let ends = |path: &Path| cx.scope.declared(path.root).level >= level;
    let inherited = value
        .origins
        .places()
        .filter(|path| ends(path))
        .map(|path| path.steps.iter().fold(cx.scope.declared(path.root).copies, |copies, &step| copies.part(step)));
    let inherited: Vec<_> = inherited.flat_map(|copies| copies.entries().filter(is_copy).collect::<Vec<_>>()).collect();
    let is_own_let = named_variable(&value).is_some_and(|named| cx.scope.declared(named).level >= level);
    let lock = value.origins.lock().filter(|lock| !(is_own_let && matches!(lock, Lock::Let(_)))).cloned();
    let value = copied_but(value, |path| !ends(path));
    let origins = value.origins.entries().chain(inherited).chain(lock.map(|lock| (Vec::new(), Source::Locked(lock))));
    let origins = origins.collect();
    value.from(origins)
}

/// How the function's `param` stands for `value`: its origins, and what it holds.
pub fn as_argument(value: &Expr, param: VariableId) -> (Origins, Holds) {
    let is_list_of_places = value.origins.whole().any(|source| *source == Source::Places);
    let source = |at: &[_], source| match source {
        Source::Copy(..) => None,
        Source::Fresh | Source::Locked(_) if at.is_empty() && !is_list_of_places => {
            Some(Source::Place(Path::of(param)))
        }
        other => Some(other),
    };
    (value.origins.map(source), if is_list_of_places { Holds::Value } else { Holds::Argument })
}

/// The places that `target` can be, where it is a mistake for it to be anything else.
pub fn changeable(cx: &mut Context, target: &Expr) -> Vec<Path> {
    let lock = match target.origins.lock() {
        Some(lock) if target.kind != Kind::Bottom || matches!(lock, Lock::Let(_) | Lock::Global(_)) => lock,
        _ if target.kind == Kind::Bottom || target.origins.whole().all(|source| matches!(source, Source::Place(_))) => {
            return target.origins.places().cloned().collect();
        }
        _ => &Lock::Passing,
    };
    // In a function that nothing calls, it may well be a part of an argument.
    if *lock == Lock::Passing && cx.scope.frame.stage == Stage::Uncalled {
        return Vec::new();
    }
    let (message, fix) = match lock {
        Lock::Let(name) => (
            format!("`{name}` is a `let`, so it cannot change"),
            "declare it with `var`: a `let` is a snapshot, and a `var` that is given an item of a list is that item",
        ),
        Lock::Global(name) => {
            (format!("`{name}` is fixed before any roll, so it cannot change"), "copy it into a `var`, and change that")
        }
        Lock::Argument(name) => (
            format!("`{name}` is a copy of what the function was given, so this change would be lost"),
            "return the new value, or pass in a record that holds it",
        ),
        Lock::Item(name) => {
            (format!("`{name}` comes from a list that cannot change"), "loop over a list that is declared with `var`")
        }
        Lock::Passing => (
            "this can be a passing copy, so a change to it would be lost".into(),
            "keep it in a `var`, and change that",
        ),
    };
    let error = Diagnostic::new(target.span, message).help(fix);
    cx.report(match let_keyword(cx, lock) {
        Some(keyword) => error.replace(keyword, ["var"]),
        None => error,
    });
    Vec::new()
}

/// Where the `let` is written that is the cause of `lock`.
fn let_keyword(cx: &Context, lock: &Lock) -> Option<Span> {
    let Lock::Let(name) = lock else { return None };
    let variable = cx.scope.find(name).or_else(|| Some(cx.scope.top_level_named(name)?.0))?;
    let declared = cx.facts.variables[variable.0 as usize].span;
    let start =
        cx.text(Span { start: 0, end: declared.start, ..declared }).trim_end().strip_suffix("let")?.len() as u32;
    Some(Span { start, end: start + 3, ..declared })
}

/// The statements for `target = value`, or `target += value` and its like.
pub fn assign(cx: &mut Context, target: Expr, op: Option<Operator>, value: Expr, span: Span) -> Vec<Stmt> {
    let (mut stmts, value) = (Vec::new(), cells::meet(cx, value, &target.kind));
    let target = with_named_owner(cx, target, &mut stmts);
    stmts.extend(assign_to_place(cx, target, op, value, span));
    stmts
}

/// Where `target` is a part of what is an original in some trials and fresh in others, gives that a variable to be changed in.
fn with_named_owner(cx: &mut Context, mut target: Expr, stmts: &mut Vec<Stmt>) -> Expr {
    let (owner, step) = match &mut target.node {
        Node::Field(owner, field) if let Kind::Record(of) = &owner.kind => {
            let step = Step::Field(of.id, *field);
            (owner, step)
        }
        Node::Item(list, _) if matches!(list.kind, Kind::List(..)) => (list, Step::Item),
        _ => return target,
    };
    let whole = std::mem::replace(&mut **owner, Expr::broken(target.span));
    let is_either = whole.origins.places().next().is_some() && whole.origins.whole().any(|it| *it == Source::Fresh);
    **owner = if is_either && whole.origins.lock().is_none() {
        let (stmt, name) = hidden(cx, "(owner)", Holds::Argument, whole);
        stmts.push(stmt);
        name
    } else {
        with_named_owner(cx, whole, stmts)
    };
    if stmts.is_empty() {
        return target;
    }
    let origins = owner.origins.part(step);
    Expr::new(target.node, target.kind, target.span).from(origins)
}

fn assign_to_place(cx: &mut Context, target: Expr, op: Option<Operator>, value: Expr, span: Span) -> Vec<Stmt> {
    let places = changeable(cx, &target);
    let value = match (op, &target.node) {
        (Some(_), _) => {
            convert::number(cx, target.clone());
            let value = convert::number(cx, value);
            if target.kind == Kind::Truth { cannot_hold(cx, &target.kind, &value) } else { value }
        }
        (None, &Node::Variable(variable)) if cx.scope.declared(variable).is_var => given_to(cx, variable, value),
        (None, node) => {
            let value = convert::stored(value);
            let is_field = matches!(node, Node::Field(..));
            if let Node::Field(owner, field) = node
                && let Kind::Record(of) = &owner.kind
            {
                words::note(cx, Subject::Field(of.id, *field), &value);
            }
            for place in &places {
                let copies = place.steps.iter().rev().fold(carried(&value), |copies, &step| copies.inside(step));
                cx.scope.note_copies(place.root, &copies);
            }
            match if is_field { target.kind.blend(&value.kind) } else { target.kind.join(&value.kind) } {
                Some(_) => value,
                None => cannot_hold(cx, &target.kind, &value),
            }
        }
    };
    if let (None, Node::Variable(variable)) = (op, &target.node)
        && cx.scope.declared(*variable).is_var
        && is_reference(cx, *variable)
    {
        return vec![Stmt { action: Action::Rebind(*variable, value), span }];
    }
    places.iter().for_each(|place| cx.write(place, &value.kind, target.span));
    if !target.origins.roots().any(|root| value.effects.writes.contains(&root)) {
        let action = match appended(&target, &value) {
            Some(items) => Action::Append { target, items },
            None => Action::Assign { target, op, value },
        };
        return vec![Stmt { action, span }];
    }
    // Working out the value may replace the list that the target lies in, which only a name is watched for.
    let (first, target) = hidden(cx, "(target)", Holds::Place, target);
    let (second, value) = hidden(cx, "(value)", Holds::Value, value);
    vec![first, second, Stmt { action: Action::Assign { target, op, value }, span }]
}

/// The `more` of `list = join(list, more)`.
fn appended(target: &Expr, value: &Expr) -> Option<Expr> {
    let Node::Builtin(Builtin::Join, lists) = &value.bare().node else { return None };
    let rest = match &lists[..] {
        [first, ..] if first != target || !target.effects.is_pure() => return None,
        [_, only] => only.clone(),
        [_, rest @ ..] if !rest.is_empty() => {
            Expr::new(Node::Builtin(Builtin::Join, rest.to_vec()), value.kind.clone(), value.span)
        }
        _ => return None,
    };
    let copy = Expr::new(Node::Copy(rest.into(), Vec::new()), value.kind.clone(), value.span);
    Some(copy.from(value.origins.clone()))
}

/// The origins of a new list whose items have these.
pub fn holding(items: impl IntoIterator<Item = Origins>) -> Origins {
    items
        .into_iter()
        .map(|item| item.stored())
        .reduce(|all, next| all.union(&next))
        .map_or_else(Origins::default, |all| all.inside(Step::Item))
}

/// The origins of any item of `list`.
pub fn item_origins(list: &Expr) -> Origins {
    match list.kind {
        // Nothing can look at this list again, so an item that was made for it is as fresh as it was.
        Kind::List(..) if list.origins.is_live() && matches!(list.node, Node::List(_)) => {
            let freed = |at: &[_], source| {
                Some(if at.is_empty() && source == Source::Locked(Lock::Passing) { Source::Fresh } else { source })
            };
            list.origins.part(Step::Item).map(freed)
        }
        Kind::List(..) | Kind::Bottom => list.origins.part(Step::Item),
        _ => Source::Locked(Lock::Passing).into(),
    }
}

pub fn cannot_hold(cx: &mut Context, held: &Kind, value: &Expr) -> Expr {
    let message = format!("this holds {held}, and cannot be given {}", value.kind);
    cx.error(value.span, message, "a variable or a field keeps its kind, so use another for this")
}
