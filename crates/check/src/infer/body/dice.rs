//! Dice terms, and labels that spell them.

use oddsmith_syntax::Span;
use oddsmith_syntax::ast::{self, Added, Comparison, ExprKind, Name};

use super::expr::{counted, number, value};
use crate::infer::context::Context;
use crate::infer::rules::builtins::{is_one, pick};
use crate::infer::rules::convert::{self, copied, is_numeric, narrowed, total, whole};
use crate::infer::rules::places::{after, hidden};
use crate::infer::rules::{copies, explosions, folds, lists};
use crate::tree::{Dice, Expr, Faces, Holds, Keep, Node, Showing};
use crate::{Constant, Kind, spelling};

pub fn term(cx: &mut Context, dice: &ast::Dice, span: Span) -> Expr {
    let or_one =
        |cx: &mut Context, count: &Option<ast::Expr>| count.as_ref().map_or(whole(1, span), |it| number(cx, it));
    let count = or_one(cx, &dice.count);
    let faces = match &dice.faces {
        ast::Faces::Fate => {
            Faces::Listed(convert::constant(Constant::list([-1, 0, 1].map(Constant::whole).into()), span))
        }
        ast::Faces::Sides(sides) => Faces::Sides(match value(cx, sides) {
            Expr { kind: Kind::List(..) | Kind::Range { .. }, span, .. } => {
                let fix = format!("for a die with these faces, use square brackets: d[{}]", cx.text(span));
                cx.error(span, "round brackets take the number of sides, and this is a list", fix)
            }
            sides => convert::number(cx, sides),
        }),
        ast::Faces::Custom(faces) => match listed_faces(cx, dice.count.as_ref(), faces) {
            faces if has_numbers(&faces) => Faces::Listed(faces),
            faces => return symbols(cx, dice, count, faces, span),
        },
    };
    let reroll = dice.reroll.as_ref().map(|reroll| (showing(cx, &reroll.faces), reroll.once));
    let explode = dice.explode.as_ref().map(|it| (it.faces.as_ref().map(|faces| showing(cx, faces)), it.compounds));
    let keep = dice.keep.as_ref().map(|it| Keep { drops: it.drops, highest: it.highest, count: or_one(cx, &it.count) });
    let keeps_one = keep.as_ref().is_some_and(|keep| !keep.drops && is_one(&keep.count));
    let several = !keeps_one && (!is_one(&count) || matches!(explode, Some((_, false))));
    let term = Dice { count, faces, reroll, explode, keep };
    match dice.explode.as_ref().map(|explode| explode.added) {
        None | Some(Added::Explodes) => Expr::new(Node::Dice(term.into()), Kind::Pool { several }, span),
        Some(added) => explosions::limited(cx, term, added, span),
    }
}

/// A list that may only be a mix, as a table's column can, is taken for numbers.
fn has_numbers(faces: &Expr) -> bool {
    let face = faces.kind.item().unwrap_or_default();
    is_numeric(&face) && !(matches!(face, Kind::Mixed(_)) && faces.is_literal())
}

/// Dice whose faces are no numbers give one face or, with a count, a list of them in the order rolled.
fn symbols(cx: &mut Context, dice: &ast::Dice, count: Expr, faces: Expr, span: Span) -> Expr {
    if dice.reroll.is_some() || dice.explode.is_some() || dice.keep.is_some() {
        let fix =
            "go through the faces, as [if face == Miss { d[faces] } else { face } for face in roll], or sort them";
        return cx.error(span, "only dice with numbers can be rerolled, exploded or kept", fix);
    }
    if dice.count.is_none() {
        return pick(cx, faces, None, span);
    }
    cx.scoped(|cx| {
        let [(first, count), (second, faces)] =
            [("(count)", count), ("(faces)", faces)].map(|(role, it)| hidden(cx, role, Holds::Value, it));
        let rolled = folds::collect(copies::times(cx, count), pick(cx, faces, None, span), span);
        after(cx, vec![first, second], rolled)
    })
}

fn listed_faces(cx: &mut Context, count: Option<&ast::Expr>, written: &ast::Expr) -> Expr {
    let (faces, is_dice) = match &written.kind {
        // `d[faces]`, with a list in the brackets, has that list's items for faces.
        ExprKind::List(items) if let [only] = &items[..] => match counted(cx, only) {
            list @ Expr { kind: Kind::List(..) | Kind::Range { .. } | Kind::Deck(..) | Kind::Bottom, .. } => {
                (list, false)
            }
            face => (lists::list(vec![face.clone()], written.span), matches!(face.kind, Kind::Pool { .. })),
        },
        _ => (counted(cx, written), false),
    };
    if is_dice && !faces.effects.rolls {
        let roll = cx.text(written.span).trim_matches(['[', ']']);
        let fix = format!(
            "a name holds one result: write d[sorted({roll})] for its dice as faces, or roll a function for each die"
        );
        return cx.error(written.span, "these dice have been rolled, so they are not a die to roll again", fix);
    }
    if faces.effects.rolls {
        let (count, inner) = (count.map_or("1", |count| cx.text(count.span)), cx.text(written.span));
        let one = if matches!(&faces.node, Node::List(items) if items.len() == 1) {
            inner.trim_matches(['[', ']']).into()
        } else {
            format!("pick({inner})")
        };
        let fix =
            format!("write pool({one} for i in 1..{count}) to roll it for each die, or roll it once with `let` first");
        return cx.error(written.span, "this could be rolled once for all the dice, or afresh for each", fix);
    }
    copied(convert::list(cx, faces).0)
}

fn showing(cx: &mut Context, faces: &ast::Showing) -> Showing {
    let against = copied(total(value(cx, faces.expr())));
    let how = match faces {
        ast::Showing::AtMost(_) => Comparison::AtMost,
        ast::Showing::AtLeast(_) => Comparison::AtLeast,
        ast::Showing::Among(_) if against.kind.item().is_some() => Comparison::In,
        ast::Showing::Among(_) => Comparison::Equal,
    };
    let span = against.span;
    match crate::infer::rules::compare::compare(cx, how, whole(0, span), against, span).node {
        Node::Compare(_, _, against) => (how, *against),
        _ => (how, Expr::broken(span)),
    }
}

/// `roll(label)`.
pub fn roll(cx: &mut Context, label: Expr, span: Span) -> Expr {
    let is_rollable = |kind: &Kind| kind.is_label() || is_numeric(kind);
    let label = if label.kind.options().iter().all(is_rollable) { label } else { narrowed(label, is_rollable) };
    if !label.kind.options().iter().any(Kind::is_label) {
        return if is_numeric(&label.kind) { label } else { convert::needed(cx, "a label that spells dice", &label) };
    }
    if cx.naming_labels.is_none() {
        spell_all(cx);
    }
    let only = if let Node::Constant(Constant::Label(only)) = &label.node { Some(only) } else { None };
    let naming = cx.naming_labels.clone().unwrap_or_default();
    let naming = naming.iter().filter(|(name, _)| only.is_none_or(|only| only == name));
    let named: Vec<_> = naming.filter_map(|(name, expr)| Some((name.clone(), spelt(cx, expr)?))).collect();
    let kind = match only.map(|only| cx.tree.spellings.get(only).or(named.first().map(|(_, expr)| expr))) {
        Some(Some(expr)) => expr.kind.clone(),
        Some(None) => {
            let (message, fix) = spelling::why_not_dice(&only.map(Name::to_string).unwrap_or_default());
            return cx.error(span, message, fix);
        }
        None => {
            let is_several = |expr: &Expr| expr.kind == Kind::Pool { several: true };
            Kind::Pool { several: cx.tree.spellings.values().chain(named.iter().map(|(_, it)| it)).any(is_several) }
        }
    };
    Expr::new(Node::Roll(label.into(), named), kind, span)
}

/// Reads every label that the scenario has. Those that name something are left for each `roll` to read.
fn spell_all(cx: &mut Context) {
    cx.naming_labels = Some(Vec::new());
    let labels = cx.survey.labels.iter().cloned().chain(cx.asked_labels.clone());
    let mut naming = Vec::new();
    for (label, expr) in labels.filter_map(|label| Some((label.clone(), spelling::read(&label).ok()?))) {
        if !expr.any(&mut |part| matches!(part.kind, ExprKind::Name(_))) {
            let checked = spelt(cx, &expr);
            cx.tree.spellings.extend(checked.map(|checked| (label, checked)));
        } else if spelling::has_dice(&expr) {
            naming.push((label, expr));
        }
    }
    cx.naming_labels = Some(naming);
}

/// `None` unless it is a number here, and changes nothing.
fn spelt(cx: &mut Context, expr: &ast::Expr) -> Option<Expr> {
    let (checked, errors) = cx.quietly(|cx| value(cx, expr));
    let mut is_sound = errors.is_empty() && checked.effects.writes.is_empty() && is_numeric(&checked.kind);
    checked.visit(&mut |part| is_sound &= !matches!(part.node, Node::Broken | Node::Call(..)));
    is_sound.then_some(checked)
}
