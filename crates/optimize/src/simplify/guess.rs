//! Guesses that the numbers which a trial keeps are small, and checks that guess where they are kept.
//!
//! A variable that nothing bounds, such as hit points, could reach the limit on whole numbers for all that the compiler
//! knows, so every sum that reads one is checked. With the guess, ranges show those checks to be needless.

use std::sync::Arc;

use oddsmith_program::{
    Blame, Block, Expr, Failure, Fault, Kind, Message, Operand, Program, Range, Site, Slot, Stmt, WHOLE_LIMIT,
};

use super::ranges::carried_slots;

/// The product of two such numbers still fits a word.
pub const SMALL: i64 = i32::MAX as i64;
const WRONG: &str = "a number is larger than was guessed";

/// Whether a run must start again without the guess.
pub fn needs_wide_numbers(failure: &Failure) -> bool {
    failure.blame == Blame::Misspeculation && failure.diagnostic.message == WRONG
}

pub fn guard_carried(program: &mut Program) {
    let mut is_guessed = vec![false; program.slots.len()];
    for slot in carried_slots(program) {
        let info = &program.slots[slot];
        is_guessed[slot] = !info.kind.is_real() && info.range.magnitude() >= WHOLE_LIMIT - 1;
    }
    let kept = |stmt: &Stmt| match *stmt {
        Stmt::Let(slot, _) if !is_guessed[slot.index()] => None,
        Stmt::Let(_, Expr::Store { value, .. }) => value.slot(),
        Stmt::Let(slot, Expr::Copy(value)) if program.slots[slot.index()].kind == Kind::Whole => value.slot(),
        _ => None,
    };
    let fault =
        Fault { blame: Blame::Misspeculation, site: Site::default(), message: Message::new(WRONG), fix: "".into() };
    guard(&mut program.body, &kept, &Arc::new(fault));
}

fn guard(block: &mut Block, kept: &impl Fn(&Stmt) -> Option<Slot>, fault: &Arc<Fault>) {
    for mut stmt in std::mem::take(block) {
        stmt.blocks_mut().for_each(|inner| guard(inner, kept, fault));
        let check =
            |slot| Stmt::Check { value: Operand::Slot(slot), range: Range::new(-SMALL, SMALL), fault: fault.clone() };
        block.extend(kept(&stmt).map(check));
        block.push(stmt);
    }
}
