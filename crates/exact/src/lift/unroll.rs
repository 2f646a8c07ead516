//! Counted loops, which are either unrolled or run on a countdown.

use std::borrow::Cow;
use std::collections::BTreeSet;

use oddsmith_program::{Binary, Block, Expr, Kind, Label, Operand, Program, Range, Site, Slot, Stmt, any, visit};

use super::rewrite::{is_decision, rewrite};
use crate::graph::size;

/// The most statements that unrolling one loop may give, and one that rolls nothing, much of which is never reached.
/// Either takes about a tenth of a second to lift and plan.
const MOST_UNROLLED: usize = 20_000;
const MOST_WITHOUT_ROLLS: usize = 120_000;
/// The most rounds to unroll where that is likely to pay, and where their number is rolled, so that they nest.
const MOST_ROUNDS: usize = 500;
const MOST_NESTED: usize = 200;
/// Nesting takes quadratic time, which for so few rounds is nothing.
const FEW_NESTED: u64 = 16;

/// The name of the slot that counts a loop's rounds still to come.
pub const COUNTDOWN: &str = "rounds left";

/// The Program with each counted loop whose body is `wanted` unrolled, or else run on a countdown.
pub fn without_counts(program: &Program, wanted: impl Fn(&[Stmt]) -> bool) -> Cow<'_, Program> {
    if !any(&program.body, |stmt| matches!(stmt, Stmt::Loop { times: Some(_), .. })) {
        return Cow::Borrowed(program);
    }
    let mut label = Label(0);
    visit(&program.body, &mut |stmt| {
        if let Stmt::Scope(used, _) = stmt {
            label = label.max(*used);
        }
    });
    let mut program = program.clone();
    rewrite(&mut program, &mut |program, stmt, block| match stmt {
        Stmt::Loop { times: Some(times), body, site } if wanted(&body) => {
            let rounds = program.range(times);
            let left = program.add_slot(Kind::Whole, Range::new(0, rounds.high.max(0)));
            program.slots[left.index()].name = Some(COUNTDOWN.into());
            block.push(Stmt::Let(left, Expr::Copy(times)));
            label.0 += 1;
            let over = program.add_slot(Kind::Whole, Range::TRUTH);
            if !unrolls(program, &body, rounds) {
                block.push(counting_down(over, left, body, site, label));
            } else if rounds.count() <= FEW_NESTED || any(&body, adds_an_item) {
                block.extend(nested(over, left, &body, rounds));
            } else {
                let round = |done| leaving(over, left, done, label).into_iter().chain(body.iter().cloned());
                block.push(Stmt::Scope(label, (0..rounds.high).flat_map(round).collect()));
            }
        }
        stmt => block.push(stmt),
    });
    Cow::Owned(program)
}

fn adds_an_item(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Let(_, expr) if expr.is_random() || matches!(expr, Expr::Join(..)))
}

/// Each round that may not be due stands inside the one before, so that an item has the same guard in every such
/// loop. That takes quadratic time to lift.
fn nested(due: Slot, times: Slot, body: &[Stmt], rounds: Range) -> Block {
    let certain = rounds.low.max(0);
    let uncertain = (certain..rounds.high).rev().fold(Block::new(), |later, done| {
        let round =
            Stmt::If { test: due.into(), then: body.iter().cloned().chain(later).collect(), otherwise: Vec::new() };
        vec![Stmt::Let(due, Expr::Binary(Binary::Lt, Operand::Const(done), times.into())), round]
    });
    (0..certain).flat_map(|_| body.iter().cloned()).chain(uncertain).collect()
}

/// Leaves `label` if no more than so many rounds are `left`.
fn leaving(over: Slot, left: Slot, most: i64, label: Label) -> [Stmt; 2] {
    let leave = Stmt::If { test: over.into(), then: vec![Stmt::Exit(label)], otherwise: Vec::new() };
    [Stmt::Let(over, Expr::Binary(Binary::Le, left.into(), Operand::Const(most))), leave]
}

fn counting_down(over: Slot, left: Slot, body: Block, site: Site, label: Label) -> Stmt {
    let count = Stmt::Let(left, Expr::Binary(Binary::Sub, left.into(), Operand::Const(1)));
    let body = leaving(over, left, 0, label).into_iter().chain([count]).chain(body).collect();
    Stmt::Scope(label, vec![Stmt::Loop { times: None, body, site }])
}

/// A loop holds the pools, decks and lists that it reads whole, while its unrolled rounds can take an item at a time.
/// What it gains in return is that a counter stays out of the state.
fn unrolls(program: &Program, body: &[Stmt], rounds: Range) -> bool {
    let (mut length, mut made, mut reads_whole, mut positions) = (2, Vec::new(), false, 1);
    visit(body, &mut |stmt| {
        length += 1;
        match stmt {
            Stmt::Let(_, Expr::Nth { pool, .. } | Expr::Count { pool, .. }) => reads_whole |= !made.contains(pool),
            Stmt::Let(_, Expr::Weighted { .. }) => reads_whole = true,
            // A short list is read by comparing the round with each position.
            Stmt::Let(_, Expr::Binary(Binary::Eq, _, Operand::Const(_))) => positions += 1,
            Stmt::Let(slot, _) => made.push(*slot),
            _ => {}
        }
    });
    let (most, nested) = (size(rounds.high), size(rounds.high.saturating_sub(rounds.low.max(0))));
    let rolls = any(body, |stmt| matches!(stmt, Stmt::Let(_, expr) if expr.is_random()));
    if most.saturating_mul(length) > if rolls { MOST_UNROLLED } else { MOST_WITHOUT_ROLLS }
        || nested > MOST_NESTED
        || any(body, is_decision)
    {
        return false;
    }
    most <= positions.max(4) || (most <= MOST_ROUNDS && (reads_whole || !rolls || gathers(program, body, most)))
}

/// Whether the rounds are independent, and fill a list, a pool or several tallies. Their order may then not matter,
/// and that can only be seen once they are unrolled.
fn gathers(program: &Program, body: &[Stmt], rounds: usize) -> bool {
    let (mut written, mut read_first) = (BTreeSet::new(), BTreeSet::new());
    visit(body, &mut |stmt| {
        stmt.mentions(&mut |slot, writes| match writes {
            true => _ = written.insert(slot),
            false => read_first.extend((!written.contains(&slot)).then_some(slot)),
        })
    });
    let mut state = following(body, BTreeSet::new(), Expr::is_random);
    state.retain(|slot| read_first.contains(slot));
    let is_tally = |slot: &&Slot| program.slot(**slot).range.count() <= 64 * rounds as u64;
    let is_list = |slot: &Slot| matches!(program.slot(*slot).kind, Kind::Array { .. } | Kind::Pool { .. });
    if !(state.iter().any(is_list) || state.iter().filter(is_tally).count() > 2) {
        return false;
    }
    let state = following(body, state, |_| false);
    !any(body, |stmt| matches!(stmt, Stmt::Let(_, expr) if expr.is_random()) && reads(stmt, &state))
        && !any(body, |stmt| matches!(stmt, Stmt::If { .. }) && reads(stmt, &state) && stmt.any(steers))
}

/// Whether it matters to other rounds that this statement is reached.
fn steers(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Exit(_)) || matches!(stmt, Stmt::Let(_, expr) if expr.is_random())
}

fn reads(stmt: &Stmt, slots: &BTreeSet<Slot>) -> bool {
    let mut found = false;
    stmt.reads(&mut |operand| found |= operand.slot().is_some_and(|slot| slots.contains(&slot)));
    found
}

/// `slots`, the results of the expressions that are `sources`, and what one round works out from either.
fn following(body: &[Stmt], mut slots: BTreeSet<Slot>, sources: impl Fn(&Expr) -> bool) -> BTreeSet<Slot> {
    visit(body, &mut |stmt| {
        if reads(stmt, &slots) || matches!(stmt, Stmt::Let(_, expr) if sources(expr)) {
            stmt.visit(&mut |inner| slots.extend(if let Stmt::Let(slot, _) = inner { Some(slot) } else { None }));
        }
    });
    slots
}
