//! Follows a label that is written where there are numbers too, as in `if hard { "two" } else { 2 }`.
//!
//! Numbers and labels may mix, since a label can spell dice and a card's rank can be "King". But if the scenario
//! never tests for such a label, using the mix as a number is a mistake whichever branch is taken.

use oddsmith_syntax::Span;

use crate::infer::context::Context;
use crate::infer::facts::Subject;
use crate::tree::{Expr, Node};
use crate::{Constant, Kind, spells_dice};

/// Where a label is written that `expr` can be, though it can be a number too.
pub fn among_numbers(cx: &mut Context, expr: &Expr) -> Option<Span> {
    if let Kind::Mixed(_) = expr.kind { written(cx, expr) } else { None }
}

/// Where a label is written that `expr` can be, and that nothing tests for.
pub fn written(cx: &mut Context, expr: &Expr) -> Option<Span> {
    let subject = match &expr.node {
        _ if !expr.kind.options().iter().any(Kind::is_label) => return None,
        Node::Constant(Constant::Label(label)) => return (!cx.survey.compared.contains(label)).then_some(expr.span),
        Node::If(..) | Node::Block(_) => return expr.blocks().find_map(|block| written(cx, block.value.as_ref()?)),
        Node::Call(function, _) => return cx.result_words.get(function).copied(),
        Node::Variable(variable) => cx.subject(*variable),
        Node::Global(id) => Subject::Global(*id),
        Node::Field(owner, field) if let Kind::Record(of) = &owner.kind => Subject::Field(of.id, *field),
        _ => return None,
    };
    cx.facts.read(subject).word
}

/// Notes that `subject` is given `value`. A field may hold dice in some records, and a number in the one that is read.
pub fn note(cx: &mut Context, subject: Subject, value: &Expr) {
    let is_field = matches!(subject, Subject::Field(..));
    if let Some(word) = written(cx, value).filter(|&word| !(is_field && spells_dice(cx.text(word).trim_matches('"')))) {
        cx.facts.change(subject, word, |fact| fact.word = fact.word.or(Some(word)));
    }
}
