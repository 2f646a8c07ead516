//! Cards are told apart only for as long as something reads the difference. Before a loop that draws, the kinds that
//! nothing from there on tells apart are merged, whatever was read of the cards before.
//!
//! A card may be compared with something that was rolled earlier, as in "draw until it has the rank of the first".
//! Which kinds are alike then depends on that roll, so the Program works it out as it merges them.

use std::collections::BTreeSet;

use oddsmith_dice::Meter;
use oddsmith_program::{Binary, Block, Expr, Kind, Operand, Program, Range, Slot, Stmt, visit};

use super::decks::{Readings, Test, cards, firsts, kinds};
use crate::stop::Result;

/// Each pair of kinds costs two statements, and each test a bit of a word.
const MOST_KINDS: usize = 64;
const MOST_TESTS: usize = 32;

pub fn is_drawing_loop(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Loop { .. }) && stmt.any(|inner| matches!(inner, Stmt::Let(_, Expr::Weighted { .. })))
}

pub fn merge_before_loops(program: &mut Program, meter: &mut Meter) -> Result<()> {
    let whole = program.clone();
    program.body = merged(&whole, &whole.body, &[], program, meter)?;
    Ok(())
}

/// `block`, which `later` statements of `whole` follow. New slots go into `program`.
fn merged(whole: &Program, block: &[Stmt], later: &[Stmt], program: &mut Program, meter: &mut Meter) -> Result<Block> {
    let mut new = Vec::new();
    for (at, stmt) in block.iter().enumerate() {
        let mut stmt = stmt.clone();
        if stmt.any(is_drawing_loop) {
            let rest = [&block[at..], later].concat();
            meter.spend(600 * whole.slots.len() as u64)?;
            if is_drawing_loop(&stmt) {
                let mut decks = BTreeSet::new();
                stmt.visit(&mut |inner| decks.extend(drawn_from(inner)));
                decks
                    .into_iter()
                    .for_each(|deck| _ = merge(whole, deck, &rest, &mut Writer { program, block: &mut new }));
            } else {
                for inner in stmt.blocks_mut() {
                    *inner = merged(whole, inner, &rest[1..], program, meter)?;
                }
            }
        }
        new.push(stmt);
    }
    Ok(new)
}

fn drawn_from(stmt: &Stmt) -> Option<Slot> {
    if let Stmt::Let(_, Expr::Weighted { weights, .. }) = stmt { Some(*weights) } else { None }
}

/// Writes the merging of a deck that is then read only by `rest`, if that can be done and merges any kinds.
fn merge(whole: &Program, deck: Slot, rest: &[Stmt], to: &mut Writer) -> Option<()> {
    let size = kinds(whole, deck)?;
    let drawn = cards(whole, rest, size).filter(|_| takes_what_it_draws(rest))?;
    let mut written = BTreeSet::new();
    visit(rest, &mut |stmt| stmt.mentions(&mut |slot, writes| written.extend(writes.then_some(slot))));
    let invariants = invariants(whole, rest, &mut written);
    let Readings { seen, mut tests } = Readings::of(whole, rest, &drawn, size, |slot| !written.contains(&slot));
    let always = firsts(size, seen.iter().chain(tests.iter().map(|test| &test.reading)));
    let classes = Vec::from_iter((0..size).filter(|&kind| always[kind] == kind));
    if classes.len() > MOST_KINDS || tests.len() > MOST_TESTS {
        tests.clear();
    }
    let before = cards(whole, &whole.body, size).map_or(Vec::from_iter(0..size), |all| {
        firsts(size, Readings::of(whole, &whole.body, &all, size, |_| false).seen.iter())
    });
    if tests.is_empty() && before == always {
        return None;
    }

    to.block.extend(invariants.into_iter().filter(|_| !tests.is_empty()));
    let total = |&class: &usize| {
        (0..size).filter(|&kind| always[kind] == class).fold(Operand::Const(0), |total, kind| {
            let count = to.whole(Expr::Load { array: deck, at: Operand::Const(kind as i64) });
            to.whole(Expr::Binary(Binary::Add, total, count))
        })
    };
    let totals = Vec::from_iter(classes.iter().map(total));
    let (unless_tested, results) =
        (firsts(size, seen.iter()), Vec::from_iter(classes.iter().map(|&class| to.results(&tests, class))));
    to.block.push(Stmt::Let(deck, Expr::Vacant(0)));
    for (at, (&class, by)) in classes.iter().zip(totals).enumerate() {
        let earlier =
            (0..at).rev().filter(|&other| !tests.is_empty() && unless_tested[classes[other]] == unless_tested[class]);
        let first = earlier.fold(Operand::Const(class as i64), |first, other| {
            let is_alike = to.slot(Range::TRUTH, Expr::Binary(Binary::Eq, results[other], results[at]));
            to.whole(Expr::Select(is_alike, Operand::Const(classes[other] as i64), first))
        });
        to.block.push(Stmt::Let(deck, Expr::Adjust { array: deck, at: first, by }));
    }
    Some(())
}

/// The statements of `rest` that give the same wherever they stand in it. Their slots are taken out of `written`.
fn invariants(whole: &Program, rest: &[Stmt], written: &mut BTreeSet<Slot>) -> Vec<Stmt> {
    let (mut writes, mut found) = (vec![0; whole.slots.len()], Vec::new());
    visit(&whole.body, &mut |stmt| stmt.mentions(&mut |slot, is_write| writes[slot.index()] += u32::from(is_write)));
    visit(rest, &mut |stmt| {
        if let Stmt::Let(slot, Expr::Unary(..) | Expr::Binary(..) | Expr::Table(..)) = stmt {
            let mut is_invariant = writes[slot.index()] == 1;
            stmt.reads(&mut |operand| is_invariant &= operand.slot().is_none_or(|read| !written.contains(&read)));
            found.extend((is_invariant && written.remove(slot)).then(|| stmt.clone()));
        }
    });
    found
}

/// Whether each card that leaves a deck has just been drawn from it. An older one may be of a kind that is gone.
fn takes_what_it_draws(block: &[Stmt]) -> bool {
    let (mut last, mut holds) = (None, true);
    visit(block, &mut |stmt| match *stmt {
        Stmt::Let(card, Expr::Weighted { weights, .. }) => last = Some((Operand::Slot(card), weights)),
        Stmt::Let(_, Expr::Adjust { array, at, by: Operand::Const(..0) }) => holds &= last.take() == Some((at, array)),
        _ => {}
    });
    holds
}

struct Writer<'a> {
    program: &'a mut Program,
    block: &'a mut Block,
}

impl Writer<'_> {
    fn slot(&mut self, range: Range, expr: Expr) -> Operand {
        let slot = self.program.add_slot(Kind::Whole, range);
        self.block.push(Stmt::Let(slot, expr));
        slot.into()
    }

    fn whole(&mut self, expr: Expr) -> Operand {
        self.slot(Range::new(0, i64::MAX), expr)
    }

    /// What each test makes of a kind, as the bits of one word.
    fn results(&mut self, tests: &[Test], kind: usize) -> Operand {
        tests.iter().fold(Operand::Const(0), |bits, Test { op, reading, other, is_left }| {
            let (own, other) = (Operand::Const(reading[kind]), Operand::Slot(*other));
            let bit = self.slot(
                Range::TRUTH,
                if *is_left { Expr::Binary(*op, own, other) } else { Expr::Binary(*op, other, own) },
            );
            let shifted = self.whole(Expr::Binary(Binary::Add, bits, bits));
            self.whole(Expr::Binary(Binary::Add, shifted, bit))
        })
    }
}
