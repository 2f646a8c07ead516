//! Kinds of card that a Program never tells apart are one kind. To "draw until the first ace", a deck has two.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use oddsmith_program::{Expr, Kind, Odds, Operand, Program, Slot, Stmt, visit, visit_mut};
use rustc_hash::FxHashMap;

/// The most values to work out in telling kinds apart.
const MOST_VALUES: usize = 1_000_000;

/// The Program with the cards of like kinds all given the first of those kinds. It tells other stories, but its
/// records have the same odds.
pub fn with_like_cards_merged(mut program: Cow<Program>) -> Cow<Program> {
    let mut sizes = BTreeSet::new();
    visit(&program.body, &mut |stmt| {
        if let Stmt::Let(_, Expr::Weighted { weights, .. }) = stmt {
            sizes.extend(kinds(&program, *weights));
        }
    });
    for size in sizes {
        let Some((cards, firsts)) =
            cards(&program, size).and_then(|cards| Some((cards.clone(), first_alike(&program, &cards, size)?)))
        else {
            continue;
        };
        let is_deck: Vec<bool> =
            program.slots.iter().map(|info| info.kind == Kind::Array { len: size, real: false }).collect();
        visit_mut(&mut program.to_mut().body, &mut |stmt| match stmt {
            Stmt::Let(slot, Expr::Array(counts)) if is_deck[slot.index()] => {
                let mut merged = vec![0; size];
                counts.iter().zip(&firsts).for_each(|(count, &first)| merged[first] += count);
                *counts = merged.into();
            }
            Stmt::Let(slot, Expr::Draw(odds)) if cards.contains(slot) => {
                *odds = Arc::new(Odds::from_weights(
                    odds.outcomes.iter().map(|&(kind, chance)| (firsts[kind as usize] as i64, chance)),
                ));
            }
            _ => {}
        });
    }
    program
}

fn kinds(program: &Program, deck: Slot) -> Option<usize> {
    if let Kind::Array { len, real: false } = program.slot(deck).kind { Some(len) } else { None }
}

/// The slots that hold cards drawn from the decks with so many kinds. `None` if anything is done with those decks but
/// to draw cards and to put some in.
fn cards(program: &Program, size: usize) -> Option<BTreeSet<Slot>> {
    let is_deck = |slot: Slot| kinds(program, slot) == Some(size);
    let (mut cards, mut plain) = (BTreeSet::new(), true);
    visit(&program.body, &mut |stmt| match *stmt {
        Stmt::Let(card, Expr::Weighted { weights, .. }) if is_deck(weights) => _ = cards.insert(card),
        Stmt::Let(_, Expr::Adjust { array, at, by }) if is_deck(array) => match (at, by) {
            (_, Operand::Const(0..)) => {}
            (Operand::Slot(card), Operand::Const(-1)) => _ = cards.insert(card),
            _ => plain = false,
        },
        Stmt::Let(_, Expr::Copy(_) | Expr::Array(_) | Expr::Vacant(0)) => {}
        Stmt::Let(slot, ref expr) => {
            plain &= !is_deck(slot);
            expr.reads(&mut |operand| plain &= !operand.slot().is_some_and(is_deck));
        }
        _ => {}
    });
    visit(&program.body, &mut |stmt| match stmt {
        Stmt::Let(slot, expr) if cards.contains(slot) => {
            plain &= match expr {
                Expr::Weighted { weights, .. } => is_deck(*weights),
                Expr::Draw(odds) => odds.range().low >= 0 && odds.range().high < size as i64,
                _ => false,
            }
        }
        _ => {}
    });
    plain.then_some(cards)
}

/// For each kind, the first that gives the same wherever a card is read. `None` if no two are alike.
fn first_alike(program: &Program, cards: &BTreeSet<Slot>, size: usize) -> Option<Vec<usize>> {
    let mut assignments = vec![0; program.slots.len()];
    visit(&program.body, &mut |stmt| {
        if let Stmt::Let(slot, _) = stmt {
            assignments[slot.index()] += 1;
        }
    });
    // What the slots that follow from one card alone are for each kind, and which of those lists the rest reads.
    let every: Arc<[i64]> = (0..size as i64).collect();
    let mut of_card: FxHashMap<Slot, Arc<[i64]>> = cards.iter().map(|&card| (card, every.clone())).collect();
    let (mut seen, mut values) = (BTreeSet::new(), 0);
    visit(&program.body, &mut |stmt| match stmt {
        Stmt::Say(_) | Stmt::Call(_) => {}
        Stmt::Let(_, Expr::Adjust { array, at: Operand::Slot(card), .. })
            if cards.contains(card) && kinds(program, *array) == Some(size) => {}
        Stmt::Let(slot, expr)
            if values < MOST_VALUES
                && let Some(result) = for_each_kind(expr, &of_card) =>
        {
            values += size;
            if assignments[slot.index()] == 1 { _ = of_card.insert(*slot, result) } else { _ = seen.insert(result) }
        }
        _ => stmt.reads(&mut |operand| seen.extend(operand.slot().and_then(|slot| of_card.get(&slot)).cloned())),
    });
    let mut firsts = BTreeMap::new();
    let first = |kind: usize| *firsts.entry(Vec::from_iter(seen.iter().map(|values| values[kind]))).or_insert(kind);
    let alike: Vec<usize> = (0..size).map(first).collect();
    (firsts.len() < size).then_some(alike)
}

/// The result of `expr` for each kind of card, if it follows from one card alone.
fn for_each_kind(expr: &Expr, of_card: &FxHashMap<Slot, Arc<[i64]>>) -> Option<Arc<[i64]>> {
    let each = |slot: Slot, result: &dyn Fn(i64) -> i64| {
        Some(of_card.get(&slot)?.iter().map(|&value| result(value)).collect())
    };
    match *expr {
        Expr::Copy(Operand::Slot(slot)) => each(slot, &|value| value),
        Expr::Unary(op, Operand::Slot(slot)) => each(slot, &|value| op.apply(value)),
        Expr::Binary(op, Operand::Slot(slot), Operand::Const(right)) => each(slot, &|value| op.apply(value, right)),
        Expr::Binary(op, Operand::Const(left), Operand::Slot(slot)) => each(slot, &|value| op.apply(left, value)),
        Expr::Table(ref items, Operand::Slot(slot)) => each(slot, &|at| items.get(at as usize).copied().unwrap_or(0)),
        _ => None,
    }
}
