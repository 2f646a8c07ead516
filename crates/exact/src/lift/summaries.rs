//! A pool that a loop adds dice to need not be remembered whole. Its sum and its counts add up over a join, so each is
//! a variable of its own. If only its highest few dice are read besides, the rest are dropped as they come.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use oddsmith_program::{Binary, Expr, Kind, Operand, Program, Range, Slot, SlotInfo, Stmt, UnionFind, visit};

use super::rewrite::rewrite;

/// A read that adds up over a join.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Total {
    Sum,
    Len,
    Count(i64, i64),
}

/// What is read of some pools that are joined or copied into one another.
#[derive(Default)]
struct Demand {
    totals: BTreeSet<Total>,
    /// How many of the lowest dice, and of the highest.
    ends: [i64; 2],
    is_whole: bool,
}

impl Total {
    fn of(expr: &Expr) -> Option<(Slot, Self)> {
        match *expr {
            Expr::Sum(pool) => Some((pool, Total::Sum)),
            Expr::Len(pool) => Some((pool, Total::Len)),
            Expr::Count { pool, low: Operand::Const(low), high: Operand::Const(high) } => {
                Some((pool, Total::Count(low, high)))
            }
            _ => None,
        }
    }

    fn read(self, pool: Slot) -> Expr {
        match self {
            Total::Sum => Expr::Sum(pool),
            Total::Len => Expr::Len(pool),
            Total::Count(low, high) => Expr::Count { pool, low: Operand::Const(low), high: Operand::Const(high) },
        }
    }
}

pub fn with_pools_summarised(program: &Program) -> Cow<'_, Program> {
    let (growing, mut program) = (growing(program), Cow::Borrowed(program));
    if growing.is_empty() {
        return program;
    }
    let (mut sets, mut demands) = demands(&program);
    let wanted = BTreeSet::from_iter(growing.keys().map(|pool| sets.find(pool.index())));
    demands.retain(|set, demand| wanted.contains(set) && !demand.is_whole && demand.ends.contains(&0));
    // A counted loop may be unrolled into one pool of alike dice, which dropping any would spoil.
    for (pool, _) in growing.iter().filter(|(_, is_counted)| **is_counted) {
        let set = sets.find(pool.index());
        demands.retain(|own, demand| *own != set || demand.ends == [0, 0]);
    }
    if demands.is_empty() {
        return program;
    }
    let mut shadows = BTreeMap::new();
    let mut shadow = |program: &mut Program, pool: Slot, total: Total| {
        *shadows.entry((pool, total)).or_insert_with(|| {
            let info = program.slot(pool).clone();
            let dice = Range::new(0, if let Kind::Pool { most } = info.kind { most.min(1 << 40) as i64 } else { 0 });
            let range = if total == Total::Sum { Binary::Mul.range(info.range, dice) } else { dice };
            program.slots.push(SlotInfo { kind: Kind::Whole, range, ..info });
            Slot(program.slots.len() as u32 - 1)
        })
    };
    let known = program.slots.len();
    let mut demand_on = |slot: Slot| demands.get(&Some(slot.index()).filter(|&at| at < known).map(|at| sets.find(at))?);
    rewrite(program.to_mut(), &mut |program, stmt, block| {
        let Stmt::Let(slot, ref expr) = stmt else { return block.push(stmt) };
        if let Some((pool, total)) = Total::of(expr).filter(|&(pool, _)| demand_on(pool).is_some()) {
            return block.push(Stmt::Let(slot, Expr::Copy(shadow(program, pool, total).into())));
        }
        block.push(stmt.clone());
        let Some(Demand { totals, ends: [lowest, highest], .. }) = demand_on(slot) else { return };
        for &total in totals {
            let new = match *expr {
                Expr::Copy(Operand::Slot(from)) => Expr::Copy(shadow(program, from, total).into()),
                Expr::Join(a, b) => {
                    Expr::Binary(Binary::Add, shadow(program, a, total).into(), shadow(program, b, total).into())
                }
                _ => total.read(slot),
            };
            block.push(Stmt::Let(shadow(program, slot, total), new));
        }
        if growing.contains_key(&slot) {
            let dice = Operand::Const(*lowest.max(highest));
            block.push(Stmt::Let(slot, Expr::Keep { pool: slot, highest: *lowest == 0, dice }));
        }
    });
    program.to_mut().remove_dead_code();
    program
}

/// The pools that go from round to round of a loop that joins pools, each with whether such a loop is counted.
fn growing(program: &Program) -> BTreeMap<Slot, bool> {
    let mut growing = BTreeMap::new();
    visit(&program.body, &mut |stmt| {
        if matches!(stmt, Stmt::Loop { .. }) && stmt.any(|inner| matches!(inner, Stmt::Let(_, Expr::Join(..)))) {
            let (mut written, mut read_first) = (BTreeSet::new(), BTreeSet::new());
            stmt.visit(&mut |inner| {
                inner.mentions(&mut |slot, writes| match writes {
                    _ if !matches!(program.slot(slot).kind, Kind::Pool { .. }) => {}
                    true => _ = written.insert(slot),
                    false => read_first.extend((!written.contains(&slot)).then_some(slot)),
                })
            });
            let is_counted = matches!(stmt, Stmt::Loop { times: Some(_), .. });
            written.intersection(&read_first).for_each(|&pool| *growing.entry(pool).or_default() |= is_counted);
        }
    });
    growing
}

fn demands(program: &Program) -> (UnionFind, BTreeMap<usize, Demand>) {
    let (mut sets, mut demands) = (UnionFind::new(program.slots.len()), BTreeMap::<usize, Demand>::new());
    let is_pool = |slot: Slot| matches!(program.slot(slot).kind, Kind::Pool { .. });
    let passes_on = |stmt: &Stmt| matches!(*stmt, Stmt::Let(slot, Expr::Copy(_) | Expr::Join(..)) if is_pool(slot));
    visit(&program.body, &mut |stmt| {
        if let (true, Stmt::Let(to, _)) = (passes_on(stmt), stmt) {
            stmt.mentions(&mut |slot, _| sets.union(to.index(), slot.index()));
        }
    });
    visit(&program.body, &mut |stmt| {
        stmt.mentions(&mut |slot, writes| {
            if writes || !is_pool(slot) || passes_on(stmt) {
                return;
            }
            let demand = demands.entry(sets.find(slot.index())).or_default();
            let mut reach = |highest: bool, dice: i64| {
                demand.ends[usize::from(highest)] = dice.max(demand.ends[usize::from(highest)])
            };
            match *stmt {
                Stmt::Let(_, Expr::Keep { highest, dice: Operand::Const(dice), .. }) => reach(highest, dice),
                Stmt::Let(_, Expr::Nth { at: Operand::Const(at), .. }) => reach(true, at.saturating_add(1)),
                Stmt::Let(_, ref expr) if let Some((_, total)) = Total::of(expr) => _ = demand.totals.insert(total),
                _ => demand.is_whole = true,
            }
        })
    });
    (sets, demands)
}
