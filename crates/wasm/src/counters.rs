//! Finds the induction variable of a counted loop. Its slot's range also holds the value after the last round, which
//! would make every array that it runs through check its bounds.

use oddsmith_program::{Binary, Expr, Operand, Range, Slot, Stmt, visit};

/// How far before a loop its counter is looked for.
const MOST_BEFORE: usize = 16;

#[derive(Clone, Copy)]
pub struct Counter {
    pub slot: Slot,
    pub start: i64,
    /// Its values at the start of a round.
    pub range: Range,
}

impl Counter {
    /// A slot that the statements `before` a loop leave with a constant, and that each round raises by 1.
    pub fn find(before: &[Stmt], times: Range, body: &[Stmt]) -> Option<Self> {
        let lets =
            before.iter().rev().take(MOST_BEFORE).take_while(|stmt| matches!(stmt, Stmt::Let(..) | Stmt::Check { .. }));
        let mut later = Vec::new();
        lets.filter_map(as_let).find_map(|(slot, expr)| {
            let is_last = !later.contains(&slot);
            later.push(slot);
            let &Expr::Copy(Operand::Const(start)) = expr else { return None };
            let range = Range::new(start, start.checked_add(times.high.max(1))? - 1);
            (is_last && is_raised(body, slot)).then_some(Self { slot, start, range })
        })
    }
}

fn as_let(stmt: &Stmt) -> Option<(Slot, &Expr)> {
    if let Stmt::Let(slot, expr) = stmt { Some((*slot, expr)) } else { None }
}

fn is_raised(body: &[Stmt], slot: Slot) -> bool {
    let step = Expr::Binary(Binary::Add, slot.into(), Operand::Const(1));
    match only_write(body, slot) {
        Some((at, &Expr::Copy(Operand::Slot(next)))) => {
            only_write(body, next).is_some_and(|(first, expr)| first < at && *expr == step)
        }
        found => found.is_some_and(|(_, expr)| *expr == step),
    }
}

/// The position and value of the one statement in `body` that can set `slot`, if every round runs it.
fn only_write(body: &[Stmt], slot: Slot) -> Option<(usize, &Expr)> {
    let sets = |stmt: &Stmt| as_let(stmt).is_some_and(|(set, _)| set == slot);
    let (at, mut writes) = (body.iter().position(sets)?, 0);
    visit(body, &mut |stmt| writes += usize::from(sets(stmt) || matches!(stmt, Stmt::Call(_))));
    as_let(&body[at]).filter(|_| writes == 1).map(|(_, expr)| (at, expr))
}
