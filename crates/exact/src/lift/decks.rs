//! Kinds of card that a Program never tells apart are one kind. To "draw until the first ace", a deck has two.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use oddsmith_dice::Meter;
use oddsmith_program::{Binary, Expr, Kind, MetricId, Odds, Operand, Program, Slot, Stmt, any, visit, visit_mut};
use rustc_hash::FxHashMap;

use super::rewrite::slice;
use crate::graph::item;
use crate::stop::Result;

/// The most values to work out in telling kinds apart, which takes some milliseconds.
const MOST_VALUES: usize = 1_000_000;
/// The most different readings of a card that one slot is followed with. In a loop, a slot could gain them for ever.
const MOST_READINGS: usize = 4;

/// What each kind of card gives.
pub type Reading = Arc<[i64]>;

/// For each size of deck, the slots that hold its cards, and for each kind the first that is like it.
type Alike = Vec<(BTreeSet<Slot>, Vec<usize>)>;

/// Programs that between them record the metrics of `program`, each with the cards of like kinds all given the first
/// of those kinds. They tell other stories, but their records have the same odds.
///
/// A hand is counted by what each metric reads anyway. Where the cards decide how many are drawn, metrics that tell
/// them apart in different ways get a Program each.
pub fn with_like_cards_merged<'p>(program: Cow<'p, Program>, meter: &mut Meter) -> Result<Vec<Cow<'p, Program>>> {
    let is_draw = |stmt: &Stmt| matches!(stmt, Stmt::Let(_, Expr::Weighted { .. }));
    let in_loop = |stmt: &Stmt| matches!(stmt, Stmt::Loop { .. } | Stmt::If { .. }) && stmt.any(is_draw);
    let mut ways: BTreeMap<Alike, Vec<MetricId>> = BTreeMap::new();
    if program.metrics.len() > 1 && any(&program.body, in_loop) && !plain_decks(&program).is_empty() {
        let mut length = 0;
        visit(&program.body, &mut |_| length += 1);
        for metric in 0..program.metrics.len() {
            meter.spend(600 * length)?;
            ways.entry(alike(&slice(&program, &[metric]))).or_default().push(metric);
        }
    }
    let programs = match ways.len() {
        0 | 1 => vec![program],
        _ => ways.values().map(|metrics| Cow::Owned(slice(&program, metrics))).collect(),
    };
    Ok(programs.into_iter().map(merged).collect())
}

/// The sizes of the decks that are only drawn from and added to, each with the slots that hold its cards.
fn plain_decks(program: &Program) -> Vec<(usize, BTreeSet<Slot>)> {
    let mut sizes = BTreeSet::new();
    visit(&program.body, &mut |stmt| {
        if let Stmt::Let(_, Expr::Weighted { weights, .. }) = stmt {
            sizes.extend(kinds(program, *weights));
        }
    });
    sizes.into_iter().filter_map(|size| Some((size, cards(program, &program.body, size)?))).collect()
}

fn alike(program: &Program) -> Alike {
    let merging = |(size, cards)| {
        let firsts = firsts(size, Readings::of(program, &program.body, &cards, size, |_| false).seen.iter());
        (!firsts.iter().copied().eq(0..size)).then_some((cards, firsts))
    };
    plain_decks(program).into_iter().filter_map(merging).collect()
}

fn merged(mut program: Cow<Program>) -> Cow<Program> {
    for (cards, firsts) in alike(&program) {
        let size = firsts.len();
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

pub fn kinds(program: &Program, deck: Slot) -> Option<usize> {
    if let Kind::Array { len, real: false } = program.slot(deck).kind { Some(len) } else { None }
}

/// The slots that hold cards drawn from the decks with so many kinds. `None` if anything is done with those decks but
/// to draw cards and to put some in.
pub fn cards(program: &Program, block: &[Stmt], size: usize) -> Option<BTreeSet<Slot>> {
    let is_deck = |slot: Slot| kinds(program, slot) == Some(size);
    let (mut cards, mut plain) = (BTreeSet::new(), true);
    visit(block, &mut |stmt| match *stmt {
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
    visit(block, &mut |stmt| match stmt {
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

/// What some statements read of a card.
#[derive(Default)]
pub struct Readings {
    pub seen: BTreeSet<Reading>,
    pub tests: Vec<Test>,
}

/// A comparison of a card with a slot that keeps its value.
#[derive(PartialEq)]
pub struct Test {
    pub op: Binary,
    pub reading: Reading,
    pub other: Slot,
    /// Whether the card is on the left.
    pub is_left: bool,
}

impl Readings {
    pub fn of(
        program: &Program,
        block: &[Stmt],
        cards: &BTreeSet<Slot>,
        size: usize,
        is_fixed: impl Fn(Slot) -> bool,
    ) -> Self {
        // What the slots that follow from one card alone can be for each kind. One that has had too many readings is
        // followed no further.
        let every: Reading = (0..size as i64).collect();
        let mut of_card: FxHashMap<Slot, Vec<Reading>> =
            cards.iter().map(|&card| (card, vec![every.clone()])).collect();
        let (Self { mut seen, mut tests }, mut values, mut grew) = (Self::default(), 0, true);
        while std::mem::take(&mut grew) {
            visit(block, &mut |stmt| match stmt {
                Stmt::Say(_) | Stmt::Call(_) => {}
                Stmt::Let(_, Expr::Adjust { array, at: Operand::Slot(card), .. })
                    if cards.contains(card) && kinds(program, *array) == Some(size) => {}
                Stmt::Let(slot, expr)
                    if values < MOST_VALUES
                        && let Some(results) = for_each_kind(expr, &of_card) =>
                {
                    values += size * results.len();
                    let held = of_card.entry(*slot).or_default();
                    for result in results.into_iter().filter(|result| !held.contains(result)).collect::<Vec<_>>() {
                        grew |= held.len() < MOST_READINGS;
                        if held.len() < MOST_READINGS { held.push(result) } else { _ = seen.insert(result) }
                    }
                }
                &Stmt::Let(
                    _,
                    Expr::Binary(
                        op @ (Binary::Eq | Binary::Ne | Binary::Lt | Binary::Le),
                        Operand::Slot(a),
                        Operand::Slot(b),
                    ),
                ) if is_fixed(a) || is_fixed(b) => {
                    let (own, other) = if is_fixed(b) { (a, b) } else { (b, a) };
                    for reading in of_card.get(&own).into_iter().flatten().cloned() {
                        let test = Test { op, reading, other, is_left: own == a };
                        tests.extend((!tests.contains(&test)).then_some(test));
                    }
                }
                _ => stmt.reads(&mut |operand| {
                    seen.extend(operand.slot().and_then(|slot| of_card.get(&slot)).into_iter().flatten().cloned());
                }),
            });
        }
        Self { seen, tests }
    }
}

/// For each of so many kinds, the first that all these readings give the same for.
pub fn firsts<'r>(size: usize, readings: impl Iterator<Item = &'r Reading> + Clone) -> Vec<usize> {
    let mut firsts = BTreeMap::new();
    (0..size)
        .map(|kind| *firsts.entry(Vec::from_iter(readings.clone().map(|values| values[kind]))).or_insert(kind))
        .collect()
}

/// The readings that `expr` can give, if it follows from one card alone.
fn for_each_kind(expr: &Expr, of_card: &FxHashMap<Slot, Vec<Reading>>) -> Option<Vec<Reading>> {
    let each = |slot: Slot, result: &dyn Fn(i64) -> i64| {
        Some(of_card.get(&slot)?.iter().map(|reading| reading.iter().map(|&value| result(value)).collect()).collect())
    };
    match *expr {
        Expr::Copy(Operand::Slot(slot)) => each(slot, &|value| value),
        Expr::Unary(op, Operand::Slot(slot)) => each(slot, &|value| op.apply(value)),
        Expr::Binary(op, Operand::Slot(slot), Operand::Const(right)) => each(slot, &|value| op.apply(value, right)),
        Expr::Binary(op, Operand::Const(left), Operand::Slot(slot)) => each(slot, &|value| op.apply(left, value)),
        Expr::Table(ref items, Operand::Slot(slot)) => each(slot, &|at| item(items, at)),
        _ => None,
    }
}
