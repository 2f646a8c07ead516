//! Merges an operation into the only one that reads its result, which saves a trip through memory.

use crate::code::{Action, Arith, Code, Holds, Op, Reg};

/// How far back the first of a pair may stand.
const REACH: usize = 12;

pub fn fuse(code: &mut Code) {
    let mut mentions = vec![0u32; code.regs.len()];
    code.ops.iter().for_each(|op| op.regs(|reg| mentions[reg.0] += 1));
    drop_unread(code, &mut mentions);
    let passes_through = |reg: Reg| mentions[reg.0] == 2 && code.regs[reg.0].holds == Holds::Temporary;
    let mut fused: Vec<Op> = Vec::with_capacity(code.ops.len());
    for op in code.ops.drain(..) {
        let merge = |operand: usize| {
            let at = Some(op.args[operand]).filter(|&reg| passes_through(reg)).and_then(|reg| movable(&fused, reg))?;
            Some((at, merged(&fused[at], &op, operand)?))
        };
        match merge(1).or_else(|| merge(0)) {
            Some((at, merged)) => {
                fused.remove(at);
                fused.push(merged);
            }
            None => fused.push(op),
        }
    }
    code.ops = fused;
}

/// Lowering can find a way around a value that it has already worked out. A check for overflow stays,
/// since the way around may rely on the range that it guards.
fn drop_unread(code: &mut Code, mentions: &mut [u32]) {
    code.ops.reverse();
    code.ops.retain(|op| {
        let is_pure = matches!(
            op.action,
            Action::Compare { .. }
                | Action::And(_)
                | Action::Arith(_, None)
                | Action::Convert(None)
                | Action::Lookup(_)
                | Action::Divide { .. }
                | Action::Unary(_)
                | Action::Binary(_)
                | Action::Blend(_)
        );
        let is_unread = is_pure && op.out.is_some_and(|out| mentions[out.0] == 1);
        if is_unread {
            op.regs(|reg| mentions[reg.0] -= 1);
        }
        !is_unread
    });
    code.ops.reverse();
}

/// Where `reg` is written, if that operation can be moved to the end.
fn movable(ops: &[Op], reg: Reg) -> Option<usize> {
    let at = ops.len() - 1 - ops.iter().rev().take(REACH).position(|op| op.out == Some(reg))?;
    let (first, between) = (&ops[at], &ops[at + 1..]);
    // Draws keep their order, and so do an overflow and the check that would read a wrapped number.
    let is_plain = matches!(first.action, Action::Compare { .. } | Action::And(_) | Action::Arith(..));
    let is_in_the_way = |op: &Op| op.out.is_none_or(|out| first.reads(out));
    (between.is_empty() || is_plain && !between.iter().any(is_in_the_way)).then_some(at)
}

/// `first` and `second` as one, where `second` reads the result of `first` as that `operand`.
fn merged(first: &Op, second: &Op, operand: usize) -> Option<Op> {
    let retargeted = || Op { out: second.out, ..first.clone() };
    let other = 1 - operand;
    match (&first.action, &second.action) {
        (&Action::Compare { equal, flips: [flip, false] }, Action::And(flips)) if first.mask == Reg::ALL => {
            let action = Action::Compare { equal, flips: [flip ^ flips[operand], flips[other]] };
            Some(Op { action, mask: second.args[other], ..retargeted() })
        }
        (_, Action::And([false, false])) if second.args[other] == Reg::ALL => Some(retargeted()),
        (_, Action::Arith(Arith::Copy, _)) if operand == 0 && second.mask == Reg::ALL => Some(retargeted()),
        (Action::Arith(_, overflow), Action::Arith(Arith::Copy, _)) if operand == 0 && first.args[2] == Reg::ALL => {
            // An overflow must still be seen in just the same lanes.
            let args = [first.args[0], first.args[1], second.args[2]];
            (overflow.is_none() || first.mask == second.mask).then(|| Op { args, mask: second.mask, ..retargeted() })
        }
        _ => None,
    }
}
