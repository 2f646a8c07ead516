//! Merges an operation into the only one that reads its result, which saves a trip through memory.

use crate::code::{Action, Arith, Code, Holds, Op, Reg};

/// How far back the first of a pair may stand.
const REACH: usize = 12;
/// How far back an equal result is looked for.
const SIGHT: usize = 24;

pub fn fuse(code: &mut Code) {
    reuse(code);
    let mut mentions = vec![0u32; code.regs.len()];
    code.ops.iter().for_each(|op| op.regs(|reg| mentions[reg.0] += 1));
    drop_unread(code, &mut mentions);
    let passes_through =
        |reg: Reg| mentions[reg.0] == 2 && code.regs[reg.0].holds == Holds::Temporary && !code.regs[reg.0].is_uniform;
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

/// Drops each operation whose result an earlier one in its region still holds (local value numbering).
fn reuse(code: &mut Code) {
    let mut writes = vec![0u32; code.regs.len()];
    code.ops.iter().flat_map(|op| op.out).for_each(|out| writes[out.0] += 1);
    writes[Reg::TRIALS.0] += 1;
    let (mut names, mut kept): (Vec<Reg>, Vec<Op>) =
        ((0..code.regs.len()).map(Reg).collect(), Vec::with_capacity(code.ops.len()));
    let is_fixed = |reg: Option<Reg>| reg.is_some_and(|reg| writes[reg.0] == 1);
    for mut op in code.ops.drain(..) {
        op.args.iter_mut().chain(&mut op.more).chain([&mut op.mask]).for_each(|reg| *reg = names[reg.0]);
        let is_same = |other: &&Op| {
            let widths = [op.out, other.out].map(|out| out.map(|out| code.regs[out.0].width));
            (op.args, op.mask, widths[0]) == (other.args, other.mask, widths[1])
                && is_fixed(other.out)
                && is_alike(&op.action, &other.action)
        };
        let is_in_sight = |other: &&Op| {
            !matches!(other.action, Action::Open(_) | Action::Close) && other.out.is_none_or(|out| !op.reads(out))
        };
        let earlier =
            is_fixed(op.out).then(|| kept.iter().rev().take(SIGHT).take_while(is_in_sight).find(is_same)).flatten();
        match op.out.zip(earlier.and_then(|earlier| earlier.out)) {
            Some((out, held)) => names[out.0] = held,
            None => kept.push(op),
        }
    }
    code.ops = kept;
}

fn is_alike(a: &Action, b: &Action) -> bool {
    match (a, b) {
        (Action::And(a), Action::And(b)) => a == b,
        (Action::Compare { equal, flips }, Action::Compare { equal: other, flips: others }) => {
            (equal, flips) == (other, others)
        }
        (Action::Convert(None), Action::Convert(None)) => true,
        _ => false,
    }
}

/// Lowering can find a way around a value that it has already worked out. A check for overflow stays,
/// since the way around may rely on the range that it guards.
fn drop_unread(code: &mut Code, mentions: &mut [u32]) {
    code.ops.reverse();
    code.ops.retain(|op| {
        let is_pure = matches!(
            op.action,
            Action::Compare { .. }
                | Action::Scalar(_, None)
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
    let (other, has_two) =
        (1 - operand, |and: &Op| and.args[2] == Reg::ALL && matches!(and.action, Action::And([_, _, false])));
    match (&first.action, &second.action) {
        (&Action::Compare { equal, flips: [flip, false] }, Action::And(flips))
            if first.mask == Reg::ALL && has_two(second) =>
        {
            let action = Action::Compare { equal, flips: [flip ^ flips[operand], flips[other]] };
            Some(Op { action, mask: second.args[other], ..retargeted() })
        }
        (_, Action::And([false, false, false])) if second.args[other] == Reg::ALL && has_two(second) => {
            Some(retargeted())
        }
        (&Action::And([a, b, _]), Action::And(flips)) if has_two(first) && has_two(second) && !flips[operand] => {
            let args = [first.args[0], first.args[1], second.args[other]];
            Some(Op { action: Action::And([a, b, flips[other]]), args, ..retargeted() })
        }
        (_, Action::Arith(Arith::Copy, _)) if operand == 0 && second.mask == Reg::ALL => Some(retargeted()),
        (Action::Arith(_, overflow), Action::Arith(Arith::Copy, _)) if operand == 0 && first.args[2] == Reg::ALL => {
            // An overflow must still be seen in just the same lanes.
            let args = [first.args[0], first.args[1], second.args[2]];
            (overflow.is_none() || first.mask == second.mask).then(|| Op { args, mask: second.mask, ..retargeted() })
        }
        _ => None,
    }
}
