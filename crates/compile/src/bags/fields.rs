//! In which fields two records of one type can differ.

use oddsmith_check::tree::{Action, Expr, Holds, Node, Tree};
use oddsmith_check::{Kind, Type};

use super::bodies;

/// The only field of the type that can differ, so that two records that tie in it are equal.
pub fn only_varying(tree: &Tree, of: &Type) -> Option<usize> {
    let (mut varies, mut first) = (vec![false; of.members.len()], None::<&[(usize, Expr)]>);
    for body in bodies(tree) {
        body.visit(&mut |part| match &part.node {
            Node::Record(own, given) if own == of => {
                let first = *first.get_or_insert(given);
                for (field, varies) in varies.iter_mut().enumerate() {
                    let value = given_to(given, field);
                    *varies |= value != given_to(first, field) || !value.is_none_or(is_fixed);
                }
            }
            // These records were made out of sight.
            Node::Global(_) | Node::Constant(_) | Node::Field(..) | Node::Metric(..) if holds(&part.kind, of) => {
                varies.fill(true)
            }
            _ => {}
        });
        body.visit_stmts(&mut |stmt| {
            let target = match &stmt.action {
                Action::Assign { target, .. } => target,
                Action::Bind(binding) if binding.holds == Holds::Place => &binding.value,
                _ => return,
            };
            if let Node::Field(owner, field) = &target.node
                && owner.kind.record_type() == Some(of)
            {
                varies[*field] = true;
            }
        });
    }
    let is_flat = tree.global(of.id).fields.iter().flat_map(Kind::options).all(|kind| !kind.has_parts());
    let mut varying = (0..varies.len()).filter(|&field| varies[field]);
    varying.next().filter(|_| is_flat && varying.next().is_none())
}

fn given_to(given: &[(usize, Expr)], field: usize) -> Option<&Expr> {
    given.iter().find(|(at, _)| *at == field).map(|(_, value)| value)
}

fn is_fixed(value: &Expr) -> bool {
    let mut is_fixed = value.effects.is_pure();
    value.visit(&mut |part| is_fixed &= !matches!(part.node, Node::Variable(_) | Node::Call(..)));
    is_fixed
}

fn holds(kind: &Kind, of: &Type) -> bool {
    kind.options().iter().any(|kind| match kind {
        Kind::List(item, _) | Kind::Deck(item, _) => holds(item, of),
        _ => kind.record_type() == Some(of),
    })
}
