//! Reads a table's cell as what its place wants: an enum's value, a list, or whether it is blank.
//!
//! A cell keeps the kind of a label on its way through variables and calls, so any label that is not written out may
//! be one. It is taken for one only if some cell could make sense there, which leaves the other mistakes of kind standing.

use oddsmith_syntax::Span;
use oddsmith_tables::{means_nothing, says_none};

use crate::cell::{self, Item, Reading};
use crate::infer::context::Context;
use crate::infer::facts::Subject;
use crate::table::{self, Table};
use crate::tree::{Expr, Fold, Node};
use crate::{Constant, GlobalId, Kind, Type};

pub fn read(reading: Reading, cell: Expr) -> Expr {
    let (kind, span) = (reading.kind(), cell.span);
    Expr::new(Node::Cell(reading, cell.into()), kind, span)
}

/// The cells of the column that `expr` names.
pub fn column<'a>(cx: &Context<'a>, expr: &Expr) -> Option<impl Iterator<Item = &'a Constant> + Clone + use<'a>> {
    let Node::Field(owner, field) = &expr.node else { return None };
    table_of(cx, &owner.kind).map(|table| table.column(*field))
}

pub fn table_of<'a>(cx: &Context<'a>, record: &Kind) -> Option<&'a Table> {
    if let Kind::Record(of) = record { cx.modules.table(of.id) } else { None }
}

fn may_be_text(expr: &Expr) -> bool {
    expr.kind.options().iter().any(Kind::is_label) && !matches!(expr.node, Node::Constant(_) | Node::Broken)
}

/// `blank(cell)`.
pub fn blank(cx: &mut Context, cell: Expr, span: Span) -> Expr {
    if !matches!(cell.node, Node::Field(..)) && cell.kind != Kind::Bottom {
        let fix = "name the column inside the brackets, as blank(foe.ward); pass a function the whole row";
        return cx.error(cell.span, "only a table's cell can be blank, and this is a value that has been read", fix);
    }
    match cell.kind.has_parts() {
        true => cx.error(cell.span, format!("{} is never blank", cell.kind), "for a list, test len(list) == 0"),
        false => Expr { span, ..read(Reading::IsBlank, cell) },
    }
}

/// Whether any cell of any table names a value of the enum.
pub fn is_in_cells(cx: &Context, of: &Type) -> bool {
    of.members.iter().any(|value| cx.survey.cell_words.contains(&cell::squeezed(value)))
}

/// Whether `expr` is a cell that can name a value of the enum.
pub fn can_name(cx: &Context, expr: &Expr, of: &Type) -> bool {
    let Some(cells) = column(cx, expr) else { return may_be_text(expr) && is_in_cells(cx, of) };
    let mut texts = cells.filter_map(Constant::typed);
    may_be_text(expr)
        && (texts.clone().all(|text| means_nothing(text))
            || texts.any(|text| cell::items(text).any(|item| cell::value_named(of, item).is_some())))
}

/// `expr` as a value of the enum or a list, if that is `wanted` and it is a cell. Anything else stays as it is.
pub fn meet(cx: &Context, expr: Expr, wanted: &Kind) -> Expr {
    match wanted {
        Kind::Enum(of) if can_name(cx, &expr, of) => read(Reading::One(Item::Value(of.clone())), expr),
        Kind::List(item, _) => listed(cx, expr, item),
        _ => expr,
    }
}

/// As [`meet`], for a test of whether it equals something of the `other` kind.
pub fn tested(cx: &Context, expr: Expr, other: &Kind) -> Expr {
    match other {
        Kind::Enum(of) if can_name(cx, &expr, of) => read(Reading::Tested(of.clone()), expr),
        Kind::List(item, _) if column(cx, &expr).is_some() => listed(cx, expr, item),
        _ => expr,
    }
}

/// `expr` as a list of the `item` kind, if it is a cell. With [`Kind::Bottom`], its column says what the items are.
pub fn listed(cx: &Context, expr: Expr, item: &Kind) -> Expr {
    let cells = column(cx, &expr);
    let is_text = may_be_text(&expr) && (cells.is_some() || cx.survey.has_cells);
    let texts = || cells.clone().into_iter().flatten().filter_map(Constant::typed).filter(|text| !says_none(text));
    let has_ranges = texts().any(|text| cell::items(text).all(|item| cell::numbers(item).is_some()));
    let is_unfilled = cells.is_some() && expr.kind == Kind::Bottom;
    let has_words = texts().any(|text| text.contains(char::is_alphabetic));
    let item = match item {
        _ if !(is_text || has_ranges || is_unfilled) => return expr,
        // `"Orc" in foe.name` looks for letters, and `len(foe.name)` counts them.
        _ if matches!(expr.node, Node::Field(_, 0))
            && cells.is_some()
            && !has_ranges
            && !texts().any(|it| it.contains(cell::SEPARATORS)) =>
        {
            return expr;
        }
        Kind::Enum(of) if is_unfilled || can_name(cx, &expr, of) => Item::Value(of.clone()),
        Kind::Number | Kind::Pool { .. } if has_ranges || texts().next().is_none() => Item::Number,
        Kind::Bottom if has_ranges && !has_words => Item::Number,
        _ => Item::Label(cx.survey.spellings.clone()),
    };
    let list = read(Reading::List(item), expr);
    // With no cell to go by, the items may be of any kind.
    if is_unfilled && !has_ranges { Expr { kind: Kind::list_of(Kind::Bottom), ..list } } else { list }
}

/// A list of cells as numbers, if its column is mostly those. A remark in a row that is left out then stops nothing.
pub fn as_numbers(cx: &Context, mut list: Expr) -> Expr {
    let Node::Fold(Fold::List, generator) = &mut list.node else { return list };
    let Some(cells) = column(cx, &generator.item).filter(|_| matches!(generator.item.kind, Kind::Mixed(_))) else {
        return list;
    };
    if 2 * cells.clone().filter_map(Constant::number).count() > cells.count() {
        generator.item = Expr::new(Node::As(generator.item.clone().into()), Kind::Number, generator.item.span);
        list.kind = Kind::list_of(Kind::Number);
    }
    list
}

/// What picks an item of `list`. A cell picks as the enum's value that it names. An enum's value picks the row that
/// has its name, so that sorting the spreadsheet changes nothing.
pub fn position(cx: &Context, list: &Expr, position: Expr) -> Expr {
    let (Kind::List(item, keys), span) = (&list.kind, position.span) else { return position };
    if let (Kind::Enum(of), Some(table)) = (&position.kind, table_of(cx, item)) {
        let value = |name: &Constant| if let Constant::Label(name) = name { cell::value_named(of, name) } else { None };
        let values = || table.column(0).map(value);
        let is_in_order =
            values().eq((0..of.members.len()).map(Some)) && matches!(list.node, Node::Global(id) if id == table.of.id);
        let rows: Vec<_> = values().flatten().collect();
        let is_each_once = rows.iter().enumerate().take(of.members.len() + 1).all(|(at, it)| !rows[..at].contains(it));
        if is_in_order || rows.is_empty() || !is_each_once {
            return position;
        }
        let row = |at| table.column(0).find(|name| value(name) == Some(at)).cloned();
        let names = (0..of.members.len()).map(|at| row(at).unwrap_or(Constant::Label(of.members[at].clone())));
        let names = Expr::new(Node::Constant(Constant::list(names.collect())), Kind::list_of(Kind::LABEL), span);
        return Expr::new(Node::Item(names.into(), position.into()), Kind::LABEL, span);
    }
    let first_field = if let Kind::Record(of) = &**item { Some(cx.facts.peek(Subject::Field(of.id, 0))) } else { None };
    let mut named = cx.modules.enums().filter(|of| can_name(cx, &position, of));
    let wanted = match (first_field, keys) {
        (Some(Kind::Enum(of)), _) => Some(of),
        (Some(first), _) if first.options().iter().any(Kind::is_label) => None,
        (_, Some(keys)) => Some(keys.clone()),
        _ => named.next().filter(|_| named.next().is_none()).cloned(),
    };
    drop(named);
    match wanted {
        Some(of) => meet(cx, position, &Kind::Enum(of)),
        None => position,
    }
}

/// Refuses to let the scenario go through a table one of whose rows may be no record.
pub fn refuse_doubtful_rows(cx: &mut Context, id: GlobalId, span: Span) {
    if let Some((_, doubt)) = cx.modules.table(id).and_then(|table| table.doubt.as_ref()) {
        cx.report(table::diagnostic(Some(span), doubt));
    }
}

/// Takes that back, where `list` is only there for one row to be picked from it: by name, or by a `position` above
/// the doubtful one.
pub fn spare(cx: &mut Context, list: &Expr, position: Option<&Expr>) {
    let Node::Global(id) = list.bare().node else { return };
    let Some((row, doubt)) = cx.modules.table(id).and_then(|table| table.doubt.as_ref()) else { return };
    let is_safe = |position: &Expr| match position.node {
        Node::Number { value, .. } => value.approximate() <= *row as f64,
        _ => position.kind.is_label(),
    };
    if position.is_none_or(is_safe) {
        cx.errors.retain(|error| error.span != Some(list.span) || error.message != doubt.message);
    }
}
