//! What a setting means: which param it names, and what it gives that param.

use oddsmith_check::tree::{Definition, Expr, Node, Tree};
use oddsmith_check::{Constant, Kind, Type, spells_dice};
use oddsmith_program::{Blame, Fault, Site};
use oddsmith_syntax::{Diagnostic, Span};
use oddsmith_walk::arithmetic::Checked;
use oddsmith_walk::complaint::{self, Complaint};
use oddsmith_walk::values;

use crate::param::Param;

/// Works out an expression that is known before any roll.
pub type Evaluate<'a> = &'a mut dyn FnMut(&Expr) -> Result<Constant, Diagnostic>;

pub fn placed<T>(checked: Checked<T>, span: Span) -> Result<T, Diagnostic> {
    checked.map_err(|Complaint { message, fix }| {
        let site = Site { span, ..Site::default() };
        *Fault { blame: Blame::Scenario, site, message, fix }.raise(|_| 0).diagnostic
    })
}

/// The part of a param that `name` stands for, with its value. `whole` is the value of all of that param.
pub fn resolve(
    tree: &Tree,
    name: &Expr,
    whole: &Constant,
    evaluate: Evaluate,
) -> Result<(Param, Constant), Diagnostic> {
    match &name.bare().node {
        Node::Global(id) => Ok((Param::whole(tree, *id), whole.clone())),
        Node::Field(owner, at) => match resolve(tree, owner, whole, evaluate)? {
            (owner, Constant::Record(of, fields)) => Ok((owner.field(*at, &of.members[*at]), fields[*at].clone())),
            (_, other) => placed(Err(complaint::wrong_kind("a record", other.shown(), &[])), name.span),
        },
        Node::Item(owner, position) => {
            let ((owner, list), position) = (resolve(tree, owner, whole, evaluate)?, evaluate(position)?);
            let at = placed(values::only_place_in(&list, &position), name.span)?;
            Ok((owner.item(at, &position), placed(values::item(&list, at as i64), name.span)?))
        }
        _ => Err(not_a_param(name)),
    }
}

pub fn not_a_param(name: &Expr) -> Diagnostic {
    Diagnostic::new(name.span, "this is not a param").help("name a param, or a field or an item of one")
}

/// The items of `list`, which is the value of `written`.
pub fn items(list: &Constant, written: &Expr) -> Result<Vec<Constant>, Diagnostic> {
    let is_countable = written.kind != Kind::Range { countable: false };
    placed(if is_countable { values::items(list) } else { Err(complaint::needs_a_step()) }, written.span)
}

/// `value`, which is written at `span`, as one of the kind of `current`. A label picks an enum's value or a row.
pub fn admit(
    tree: &Tree,
    (param, current): (&Param, &Constant),
    (value, span): (Constant, Span),
    evaluate: Evaluate,
) -> Result<Constant, Diagnostic> {
    let range = tree.param(param.global).and_then(|it| it.range.as_ref()).filter(|_| param.is_whole());
    let options = match (current, &value) {
        (Constant::Enum(of, _), Constant::Enum(other, _)) | (Constant::Record(of, _), Constant::Record(other, _))
            if of == other =>
        {
            return Ok(value);
        }
        (Constant::Enum(of, _), _) => of.values().collect(),
        (Constant::Record(of, _), _) => match range.or_else(|| rows(tree, of)) {
            Some(rows) => items(&evaluate(rows)?, rows)?,
            None => Vec::new(),
        },
        (Constant::List(_), Constant::Range(_)) => return placed(values::items(&value), span).map(Constant::list),
        // The checker lets any label stand where a number can, since it may spell dice.
        (Constant::Label(label), Constant::Number(_)) | (Constant::Number(_), Constant::Label(label))
            if range.is_none() && !spells_dice(label) =>
        {
            Vec::new()
        }
        _ => return Ok(value),
    };
    let (wanted, names) = (value.to_string(), options.iter().map(Constant::to_string).collect::<Vec<_>>());
    if let Some(at) = names.iter().position(|name| *name == wanted) {
        return Ok(options[at].clone());
    }
    let error = Diagnostic::new(span, format!("`{param}` is {}, and cannot be set to {wanted}", current.kind()));
    Err(error.suggest(&wanted, names.iter().map(String::as_str), &format!("give it a value like {current}")))
}

/// The table that has this kind of record for its rows.
pub fn rows<'t>(tree: &'t Tree, of: &Type) -> Option<&'t Expr> {
    match &tree.globals.get(of.id.0 as usize)?.definition {
        Definition::Const(rows @ Expr { kind: Kind::List(..), .. }) => Some(rows),
        _ => None,
    }
}
