//! Makes a template the Program of one point.

use oddsmith_program::{Expr, Kind, Operand, Program, Stmt, visit_mut};

use crate::simplify::{count_writes, tidy};

/// The Program that a simplified `template` stands for, where its inputs have these values.
pub fn fill_in(template: &Program, inputs: &[i64]) -> Program {
    let (mut program, writes) = (template.clone(), count_writes(template));
    let mut body = std::mem::take(&mut program.body);
    // Whether each slot has a tighter range than in the template.
    let mut narrowed = vec![false; writes.len()];
    let mut decides = false;
    visit_mut(&mut body, &mut |stmt| {
        let mut is_touched = false;
        stmt.reads(&mut |operand| is_touched |= operand.slot().is_some_and(|slot| narrowed[slot.index()]));
        if let Stmt::Let(_, expr) = stmt
            && let Expr::Input(input) = *expr
        {
            (*expr, is_touched) = (Expr::Copy(Operand::Const(inputs[input])), true);
        }
        if !is_touched {
            return;
        }
        stmt.reads_mut(&mut |operand| *operand = known(&program, *operand).map_or(*operand, Operand::Const));
        match stmt {
            Stmt::Let(slot, expr) if writes[slot.index()] == 1 && program.slot(*slot).kind == Kind::Whole => {
                let before = program.slot(*slot).range;
                let range = expr.range(&program, |operand| program.range(operand)).intersect(before);
                if range != before && !range.is_empty() {
                    (program.slots[slot.index()].range, narrowed[slot.index()]) = (range, true);
                }
            }
            Stmt::If { test, .. } => decides |= test.constant().is_some(),
            Stmt::Check { value, range, .. } => decides |= range.covers(program.range(*value)),
            _ => {}
        }
    });
    // Every read of such a slot is a constant by now.
    body.retain(|stmt| !matches!(*stmt, Stmt::Let(slot, Expr::Copy(Operand::Const(_))) if narrowed[slot.index()]));
    program.body = body;
    // A whole pass takes longer than all of the above, and gains little unless a branch or a check goes.
    if decides {
        tidy(&mut program);
    }
    program.drop_unused_slots();
    program
}

fn known(program: &Program, operand: Operand) -> Option<i64> {
    operand.slot().map(|slot| program.slot(slot)).filter(|info| info.kind == Kind::Whole)?.range.single()
}
