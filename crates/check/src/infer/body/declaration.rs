//! Consts, params, tables, enums and types. Each is checked when it is first named.

use oddsmith_syntax::ast::{self, Declared};

use super::expr::value;
use crate::infer::context::Context;
use crate::infer::facts::Subject;
use crate::infer::rules::convert::{self, copied, refuse_rolls, total};
use crate::infer::rules::{cells, lists, words};
use crate::infer::scope::Stage;
use crate::tree::{Definition, Expr, Node, Param};
use crate::{Constant, GlobalId, Kind};

/// `expr` as it stands in `module`, where it must be known before any roll.
pub fn constant(cx: &mut Context, module: usize, expr: &ast::Expr) -> Expr {
    let checked = cx.in_stage(module, Stage::Constant, |cx| copied(total(value(cx, expr))));
    refuse_rolls(cx, &checked);
    checked
}

pub fn global(cx: &mut Context, id: GlobalId) {
    let is_function = matches!(cx.modules.declaration(id).kind, Declared::Function(_));
    if is_function || std::mem::replace(&mut cx.visited[id.0 as usize], true) {
        return;
    }
    let (modules, module) = (cx.modules, cx.modules.home(id));
    let (declaration, span) = (modules.declaration(id), modules.declaration(id).name.span);
    let value = match (&declaration.kind, modules.type_of(id)) {
        (Declared::Param { default, range }, _) => return param(cx, id, default, range.as_ref()),
        (Declared::Const(value), _) => constant(cx, module, value),
        (Declared::Enum(_), Some(of)) => convert::constant(Constant::list(of.values().collect()), span),
        (Declared::Type(fields), Some(of)) => {
            let defaults = fields.iter().map(|(_, default)| constant(cx, module, default)).enumerate().collect();
            lists::record(cx, of, defaults, span)
        }
        (_, Some(of)) if let Some(table) = modules.table(id) => {
            for field in 0..of.members.len() {
                let cells = table.column(field).map(Constant::kind).filter(|kind| *kind != Kind::Bottom);
                let column = cells.reduce(|all, cell| if all == cell { all } else { all.mix(&cell) });
                _ = cx.widen(Subject::Field(id, field), &column.unwrap_or_default(), span);
            }
            Expr::new(Node::Constant(table.rows.clone()), Kind::list_of(Kind::Record(of.clone())), span)
        }
        _ => return,
    };
    cx.facts.change(Subject::Global(id), span, |fact| fact.kind = value.kind.clone());
    words::note(cx, Subject::Global(id), &value);
    cx.tree.globals[id.0 as usize].definition = Definition::Const(value);
}

fn param(cx: &mut Context, id: GlobalId, default: &ast::Expr, range: Option<&ast::Expr>) {
    let module = cx.modules.home(id);
    let (default, range) = (constant(cx, module, default), range.map(|range| constant(cx, module, range)));
    let mut kind = if range.is_some() { default.kind.clone() } else { default.kind.opened() };
    if let Some(range) = &range {
        cells::spare(cx, range, None);
        let item = if let Kind::Range { .. } = range.kind { Kind::Number } else { convert::items(cx, range.clone()).1 };
        kind = kind.blend(&item).unwrap_or_else(|| {
            let message = format!("this is {kind}, and its range holds {item}");
            cx.error(default.span, message, "give it a value from its range").kind
        });
    }
    _ = cx.widen(Subject::Global(id), &kind, default.span);
    cx.tree.globals[id.0 as usize].definition =
        Definition::Param(Param { default, range, overrides: Vec::new() }.into());
}
