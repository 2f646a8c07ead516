//! An array of tallies that a loop adds to, and that is only read at known positions, is a variable for each item. A
//! metric then follows just the items that it reads, and those that are only added to are rewards.

use std::borrow::Cow;

use oddsmith_program::{Binary, Expr, Kind, Operand, Program, Range, Slot, SlotInfo, Stmt, UnionFind, any, visit};

use super::rewrite::rewrite;
use crate::graph::{index, item};

/// Adding at a rolled position takes a step for each item. Past this, one step on the whole array is quicker.
const MOST_ITEMS: usize = 64;

pub fn with_tallies_split(mut program: Cow<Program>) -> Cow<Program> {
    let adds = |stmt: &Stmt| matches!(stmt, Stmt::Let(_, Expr::Adjust { at: Operand::Slot(_), .. }));
    if !any(&program.body, |stmt| matches!(stmt, Stmt::Loop { .. }) && stmt.any(adds)) {
        return program;
    }
    let is_split = splittable(&program);
    if !is_split.contains(&true) {
        return program;
    }
    let items = |(slot, is_split): (usize, bool)| {
        let (info, slots) = (program.slots[slot].clone(), &mut program.to_mut().slots);
        let (first, len) = (slots.len() as u32, if is_split { info.kind.rows() } else { 0 });
        slots.resize(slots.len() + len, SlotInfo { kind: Kind::Whole, ..info });
        Vec::from_iter((first..slots.len() as u32).map(Slot))
    };
    let items: Vec<Vec<Slot>> = is_split.into_iter().enumerate().map(items).collect();
    rewrite(program.to_mut(), &mut |program, stmt, block| {
        let Stmt::Let(slot, expr) = &stmt else { return block.push(stmt) };
        if let Expr::Load { array, at: Operand::Const(at) } = *expr
            && !items[array.index()].is_empty()
        {
            let item = items[array.index()].get(index(at)).map_or(Operand::Const(0), |&item| item.into());
            return block.push(Stmt::Let(*slot, Expr::Copy(item)));
        }
        if items[slot.index()].is_empty() {
            return block.push(stmt);
        }
        for (place, &target) in (0..).zip(&items[slot.index()]) {
            let old = |array: Slot| Operand::Slot(items[array.index()][index(place)]);
            let new = match *expr {
                Expr::Array(ref words) => Expr::Copy(Operand::Const(item(words, place))),
                Expr::Vacant(word) => Expr::Copy(Operand::Const(word)),
                Expr::Copy(Operand::Slot(array)) => Expr::Copy(old(array)),
                Expr::Store { array, at, value } => {
                    Expr::Copy(if at == Operand::Const(place) { value } else { old(array) })
                }
                Expr::Adjust { array, at, by } => {
                    let is_here = program.add_slot(Kind::Whole, Range::TRUTH);
                    let gain = program.add_slot(Kind::Whole, program.range(by).union(Range::only(0)));
                    block.push(Stmt::Let(is_here, Expr::Binary(Binary::Eq, at, Operand::Const(place))));
                    block.push(Stmt::Let(gain, Expr::Select(is_here.into(), by, Operand::Const(0))));
                    Expr::Binary(Binary::Add, old(array), gain.into())
                }
                _ => unreachable!("{expr:?} gives no array that is split"),
            };
            block.push(Stmt::Let(target, new));
        }
    });
    program
}

/// For each slot, whether it is such an array. Those that are copied into one another go together.
fn splittable(program: &Program) -> Vec<bool> {
    let is_short = |info: &SlotInfo| matches!(info.kind, Kind::Array { len: 1..=MOST_ITEMS, real: false });
    let (mut copies, mut whole) = (UnionFind::new(program.slots.len()), Vec::new());
    visit(&program.body, &mut |stmt| match *stmt {
        Stmt::Let(_, Expr::Array(_) | Expr::Vacant(_) | Expr::Load { at: Operand::Const(_), .. }) => {}
        Stmt::Let(
            slot,
            Expr::Copy(Operand::Slot(array))
            | Expr::Adjust { array, .. }
            | Expr::Store { array, at: Operand::Const(_), .. },
        ) if program.slot(array).kind == program.slot(slot).kind => copies.union(array.index(), slot.index()),
        _ => stmt.mentions(&mut |slot, _| whole.push(slot.index())),
    });
    let mut is_split = Vec::from_iter(program.slots.iter().map(is_short));
    whole.into_iter().for_each(|slot| is_split[copies.find(slot)] = false);
    (0..is_split.len()).map(|slot| is_split[copies.find(slot)]).collect()
}
