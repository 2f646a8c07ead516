//! Settings of params: from the command line, a study or a `use`.

use oddsmith_syntax::ast::{self, Declared, ExprKind};
use oddsmith_syntax::{Diagnostic, Span};

use super::context::Context;
use super::facts::Subject;
use super::rules::{cells, convert, lists};
use super::{body, house};
use crate::module::{MAIN, Meaning};
use crate::study::Setting;
use crate::tree::{Definition, Expr, Node};
use crate::{Constant, Kind, spelling};

/// Gives each rule set's params what `use` lines say of them. The scenario's own have the last word.
pub fn use_lines(cx: &mut Context) {
    let modules = cx.modules;
    for (writer, module) in modules.iter().enumerate().rev() {
        for &(declaration, used) in &module.uses {
            let Declared::Use { defaults, .. } = &modules.declaration(declaration).kind else { continue };
            for default in defaults {
                let setting = setting_in(cx, used, writer, default);
                let whole = setting.param.param();
                if let Some(Definition::Param(it)) = whole.map(|id| &mut cx.tree.globals[id.0 as usize].definition) {
                    it.overrides.push(setting);
                }
            }
        }
    }
    modules.ids().filter(|&id| modules.is_function(id)).for_each(|rule| house::refuse_rivals(cx, rule));
}

pub fn setting(cx: &mut Context, setting: &ast::Setting) -> Setting {
    setting_in(cx, MAIN, MAIN, setting)
}

/// Its name is looked up in `home`, and its value is worked out in `writer`.
fn setting_in(cx: &mut Context, home: usize, writer: usize, ast::Setting { param, value }: &ast::Setting) -> Setting {
    if let Some(rule) = house::rule_named(cx, (home, param), (writer, value)) {
        return Setting { param: house::param(cx, rule, param.span), value: house::value(cx, rule, writer, value) };
    }
    let param = param_in(cx, home, writer, param);
    Setting { value: one(cx, writer, &param, value), param }
}

/// A setting whose value is a list or a range of what the param is to be.
pub fn settings(cx: &mut Context, param: &ast::Expr, values: &ast::Expr) -> Setting {
    if let Some(rule) = house::rule_named(cx, (MAIN, param), (MAIN, values)) {
        let items = if let ExprKind::List(items) = &values.kind { &items[..] } else { std::slice::from_ref(values) };
        let items = items.iter().map(|item| house::value(cx, rule, MAIN, item)).collect();
        return Setting { param: house::param(cx, rule, param.span), value: lists::list(items, values.span) };
    }
    let param = param_in(cx, MAIN, MAIN, param);
    let value = match &values.kind {
        ExprKind::List(items) => {
            lists::list(items.iter().map(|item| one(cx, MAIN, &param, item)).collect(), values.span)
        }
        _ => match written(cx, MAIN, &Kind::Bottom, values) {
            list @ Expr { kind: Kind::List(..) | Kind::Range { .. }, .. } => {
                admit(cx, &param, &Expr { kind: list.kind.item().unwrap_or_default(), ..list.clone() });
                list
            }
            _ => lists::list(vec![one(cx, MAIN, &param, values)], values.span),
        },
    };
    Setting { param, value }
}

pub fn is_param(cx: &mut Context, name: &ast::Expr) -> bool {
    let is_rule = name.as_name().is_none() && cx.modules.function_at(MAIN, name).is_some();
    is_rule || cx.quietly(|cx| param_in(cx, MAIN, MAIN, name)).0.param().is_some()
}

/// `name` is looked up in `home`, and a position in it is worked out in `writer`.
fn param_in(cx: &mut Context, home: usize, writer: usize, name: &ast::Expr) -> Expr {
    match (cx.modules.path(home, name), &name.kind) {
        (Ok(Some(Meaning::Global(id))), _) if cx.modules.is_param(id) => return body::global_value(cx, id, name.span),
        (Ok(None), ExprKind::Field(owner, field)) => {
            let owner = param_in(cx, home, writer, owner);
            return lists::field(cx, owner, field, name.span);
        }
        (Ok(None), ExprKind::Index(owner, positions)) if let [position] = &positions[..] => {
            let (owner, position) = (param_in(cx, home, writer, owner), body::constant(cx, writer, position));
            return lists::item(cx, owner, position, name.span);
        }
        (Err(_), ExprKind::Field(owner, member))
            if let Ok(Some(Meaning::RuleSet(used))) = cx.modules.path(home, owner) =>
        {
            cx.report(not_a_param(cx, used, member.span));
        }
        (Err(error), _) => cx.report(error),
        _ => cx.report_unknown(cx.text(name.span), not_a_param(cx, home, name.span)),
    }
    Expr::broken(name.span)
}

fn not_a_param(cx: &Context, home: usize, span: Span) -> Diagnostic {
    let (modules, spelt) = (cx.modules, cx.text(span));
    let names = |module: usize, with_functions: bool| {
        let is_set = move |it: &&ast::Declaration| {
            matches!(it.kind, Declared::Param { .. }) || (with_functions && matches!(it.kind, Declared::Function(_)))
        };
        modules.file(module).declarations.iter().filter(is_set).map(|it| &*it.name.name)
    };
    let error = Diagnostic::new(span, format!("`{spelt}` is not a param"));
    if let Some(used) = modules.reached(home).into_iter().skip(1).find(|&it| names(it, true).any(|it| it == spelt)) {
        let prefix = &modules[used].prefix;
        return error
            .did_you_mean(spelt, &format!("{}{spelt}", prefix.strip_prefix(&modules[home].prefix).unwrap_or(prefix)));
    }
    if modules.function_named(home, spelt).is_some_and(|id| modules.is_function(id)) {
        return error.help("it is a function, so it can only be set to the name of another function");
    }
    let fix = match names(home, false).take(20).collect::<Vec<_>>() {
        none if none.is_empty() => format!("declare it in the scenario: param {spelt} = 1"),
        params => format!("the params are {}", params.join(", ")),
    };
    error.suggest(spelt, names(home, true), &fix)
}

fn one(cx: &mut Context, writer: usize, param: &Expr, value: &ast::Expr) -> Expr {
    let value = written(cx, writer, &param.kind, value);
    let value = cells::meet(cx, value, &param.kind);
    admit(cx, param, &value);
    value
}

/// What `value` sets a param of this `kind` to. The shell takes the quotes off a label, so words and dice may be one.
fn written(cx: &mut Context, writer: usize, kind: &Kind, value: &ast::Expr) -> Expr {
    let meaning = |name: &str| cx.modules.meaning(writer, name, value.span);
    let takes_labels = kind.options().iter().any(Kind::is_label);
    let is_label = match (&value.kind, kind) {
        (ExprKind::Name(name), Kind::Enum(of)) if let Some(position) = of.position(name) => {
            return convert::constant(Constant::Enum(of.clone(), position), value.span);
        }
        (ExprKind::Name(name), _) => match meaning(name) {
            Ok(Some(Meaning::Global(id))) if takes_labels => {
                kind.blend(&body::global_value(cx, id, value.span).kind).is_none()
            }
            Ok(Some(Meaning::Global(_))) => false,
            Ok(Some(_)) | Err(_) => takes_labels || matches!(kind, Kind::Record(_)),
            Ok(None) => true,
        },
        // Such as Half-Orc.
        (ExprKind::Chain(first, _), _) if let Some(name) = first.as_name() => {
            matches!(meaning(name), Ok(None)) && !matches!(kind, Kind::Number) || spelling::has_dice(value)
        }
        _ => spelling::has_dice(value),
    };
    let value = match is_label {
        true => convert::constant(Constant::Label(cx.text(value.span).into()), value.span),
        false => body::constant(cx, writer, value),
    };
    value.visit(&mut |part| match &part.node {
        Node::Constant(Constant::Label(label))
            if !cx.survey.labels.contains(label) && !cx.asked_labels.contains(label) =>
        {
            cx.asked_labels.push(label.clone());
            // They are read again, with this one among them.
            cx.naming_labels = None;
        }
        _ => {}
    });
    value
}

/// Lets `param` hold `value`, unless that is of another kind.
fn admit(cx: &mut Context, param: &Expr, value: &Expr) {
    let kind = convert::plain(value.clone()).kind;
    let kind = if param.kind.join(&value.kind).is_some() && matches!(param.kind, Kind::Range { .. }) {
        &value.kind
    } else {
        &kind
    };
    let spells_no_dice = matches!(&value.node, Node::Constant(Constant::Label(label)) if !spelling::spells_dice(label));
    let is_name = !kind.has_parts() && matches!(param.kind, Kind::Enum(_) | Kind::Record(_));
    if param.kind.join(kind).is_some() || (param.kind.blend(kind).is_some() && !spells_no_dice) {
        widen(cx, param, kind.clone(), value);
    } else if !is_name {
        let (name, wanted) = (cx.text(param.span), cx.text(value.span));
        let message = format!("`{name}` is {}, and cannot be set to {wanted}", param.kind);
        let default = param.param().and_then(|id| cx.tree.param(id)).filter(|_| matches!(param.node, Node::Global(_)));
        let fix = default.map(|it| format!("give it a value like {}", cx.text(it.default.span)));
        cx.error(value.span, message, fix.unwrap_or_default());
    }
}

fn widen(cx: &mut Context, part: &Expr, kind: Kind, value: &Expr) {
    let subject = match &part.node {
        Node::Global(id) => Subject::Global(*id),
        Node::Field(owner, field) if let Kind::Record(of) = &owner.kind => Subject::Field(of.id, *field),
        Node::Item(list, _) => return widen(cx, list, Kind::list_of(kind), value),
        _ => return,
    };
    _ = cx.widen(subject, &kind, value.span);
}
