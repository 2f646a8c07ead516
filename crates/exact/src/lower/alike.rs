//! Independent draws with the same odds are a pool, however they were rolled, if their order cannot matter.

use std::collections::BTreeSet;
use std::sync::Arc;

use oddsmith_dice::Meter;
use oddsmith_program::{Die, Odds, Range};
use rustc_hash::FxHashMap;

use super::colours::groups;
use super::counting::Counting;
use super::faces::multinomial;
use super::reads::{Read, rolled};
use super::symmetry::{Free, Item, Symmetry};
use crate::graph::{Draw, Fragment, Graph, ONE, Op, Pure, Reading, Source, Term, Value};
use crate::stop::Result;

/// Fewer draws are as quickly made one at a time, unless they are sorted.
const FEWEST: usize = 4;
/// Items that are each compared with so many other draws keep those in hand, and cannot be taken one at a time.
const MANY_RIVALS: usize = 4;

/// Whether two lists of odds differ only by rounding.
pub fn are_alike(a: &Odds, b: &Odds) -> bool {
    let same = |(a, b): (&(i64, f64), &(i64, f64))| a.0 == b.0 && (a.1 - b.1).abs() <= 1e-13 * a.1;
    a.outcomes.len() == b.outcomes.len() && a.outcomes.iter().zip(&b.outcomes).all(same)
}

/// Rewrites one set of alike draws, if it finds one that gains by being counted.
pub fn pool_alike_draws(fragment: &Fragment, meter: &mut Meter) -> Result<Option<Fragment>> {
    let graph = &fragment.graph;
    let draws: Vec<(Item, &Arc<Odds>)> = graph.values().filter_map(|value| plain_draw(graph, value)).collect();
    let has_pools = graph.values().any(|value| graph.pure_op(value) == Some(&Pure::Shown));
    if draws.len() < if has_pools { 1 } else { FEWEST } {
        return Ok(None);
    }
    meter.spend(60 * graph.len() as u64)?;
    let (ignored, sorted) = (vec![false; graph.len()], only_sorted(fragment));
    let mut groups = groups(graph, &first_colours(&draws, meter)?, &ignored);
    groups.extend((0..draws.len()).map(|at| vec![at]));
    groups.retain(|group| group.len() >= FEWEST || sorted[draws[group[0]].0.value.index()]);
    for group in groups {
        meter.spend(30 * graph.len() as u64)?;
        let Some(symmetry) = Symmetry::find(fragment, group.iter().map(|&at| draws[at].0).collect(), &ignored) else {
            continue;
        };
        if let Some(pooled) = pool(fragment, &symmetry, draws[group[0]].1, meter)? {
            return Ok(Some(pooled));
        }
    }
    Ok(None)
}

/// A roll whose every die is read, but in no order, need not be sorted: its dice are alike draws.
pub fn count_listed_dice(fragment: &Fragment, meter: &mut Meter) -> Result<Option<Fragment>> {
    let graph = &fragment.graph;
    for roll in rolled(graph).iter().filter(|roll| roll.reads.len() >= FEWEST && roll.die.explosion.is_none()) {
        let position = |read: &Read| graph.constant(read.a).filter(|_| read.reading == Reading::Nth && !read.shared);
        let (positions, dice) = (BTreeSet::from_iter(roll.reads.iter().map(position)), roll.reads.len() as i64);
        if graph.constant(roll.dice) != Some(dice) || !positions.into_iter().eq((0..dice).map(Some)) {
            continue;
        }
        meter.spend(30 * graph.len() as u64)?;
        let items = roll.reads.iter().map(|read| Item { value: read.node, guard: roll.guard }).collect();
        if let Some(symmetry) = Symmetry::find(fragment, items, &vec![false; graph.len()])
            && let Some(pooled) = pool(fragment, &symmetry, &roll.die.first, meter)?
        {
            return Ok(Some(pooled));
        }
    }
    Ok(None)
}

fn plain_draw(graph: &Graph, value: Value) -> Option<(Item, &Arc<Odds>)> {
    let source = &graph[*graph[value].args.first().filter(|_| matches!(graph[value].op, Op::Out(_)))?];
    let Op::Random(Source::Draw(Draw::Odds(odds))) = &source.op else { return None };
    Some((Item { value, guard: source.args[0] }, odds))
}

/// Draws have one colour if they have the same odds, and either share a guard or each have their own.
fn first_colours(draws: &[(Item, &Arc<Odds>)], meter: &mut Meter) -> Result<Vec<(Value, u64)>> {
    let (mut dice, mut keys) = (Vec::<&Arc<Odds>>::new(), Vec::new());
    for &(item, odds) in draws {
        meter.spend(4 * dice.len() as u64 + odds.outcomes.len() as u64)?;
        let die = dice.iter().position(|die| Arc::ptr_eq(die, odds) || are_alike(die, odds)).unwrap_or(dice.len());
        dice.resize(dice.len().max(die + 1), odds);
        keys.push((die as u64, item.guard));
    }
    let mut sharing: FxHashMap<(u64, Value), usize> = FxHashMap::default();
    keys.iter().for_each(|&key| *sharing.entry(key).or_default() += 1);
    let colour = |key @ (die, guard): (u64, Value)| {
        die << 32 | if guard == ONE || sharing[&key] > 1 { guard.0.into() } else { 0 }
    };
    Ok(draws.iter().zip(keys).map(|((item, _), key)| (item.value, colour(key))).collect())
}

/// For each node, whether all that comes of it goes into pools.
fn only_sorted(fragment: &Fragment) -> Vec<bool> {
    let graph = &fragment.graph;
    let mut sorted = vec![true; graph.len()];
    fragment.outputs.iter().for_each(|output| sorted[output.index()] = false);
    for value in graph.values().rev() {
        let passes_on = graph.pure_op(value).is_some_and(|pure| sorted[value.index()] || matches!(pure, Pure::Read(_)));
        graph[value].args.iter().for_each(|arg| sorted[arg.index()] &= passes_on);
    }
    sorted
}

fn pool(fragment: &Fragment, symmetry: &Symmetry, odds: &Odds, meter: &mut Meter) -> Result<Option<Fragment>> {
    let is_read = |total: &Value| matches!(fragment.graph.pure_op(*total), Some(Pure::Read(_)));
    let (is_sorted, keeps_items) = (symmetry.totals.keys().any(is_read), keeps_items(&fragment.graph, symmetry));
    let has_pairs = symmetry.free.iter().any(|free| matches!(free, Free::Two(..)));
    if !(is_sorted || keeps_items || has_pairs || symmetry.totals.len() > 2) {
        return Ok(None);
    }
    let outcomes: Vec<i64> = odds.outcomes.iter().map(|&(outcome, _)| outcome).collect();
    let Some(mut counting) = Counting::new(fragment, symmetry, &outcomes, meter)? else { return Ok(None) };
    let (faces, items) = (counting.faces(), &symmetry.items);
    let pays = match &faces {
        Some(faces) if is_sorted => !faces.is_empty(),
        _ => keeps_items || counting.is_nested || (!is_sorted && is_narrower(&counting, items.len())),
    };
    if !pays {
        return Ok(None);
    }

    let weight = |class: &Vec<usize>| class.iter().map(|&at| odds.outcomes[at].1).sum();
    let weights: Vec<f64> = counting.classes.iter().map(weight).collect();
    let graph = &mut counting.fragment.graph;
    let (guard, dice) = match items.iter().all(|item| item.guard == items[0].guard) {
        true => (items[0].guard, graph.word(items.len() as i64)),
        false => (ONE, graph.sum(0, items.iter().map(|item| Term::gated(item.guard, ONE)).collect())),
    };
    let (before, name) = (graph.len(), graph[items[0].value].name);
    let are_distinct = |faces: &Vec<Option<i64>>| {
        let shown = faces.iter().flatten();
        (1..=BTreeSet::from_iter(shown.clone()).len()).contains(&shown.count())
    };
    let (counts, roll) = match faces.filter(are_distinct) {
        Some(faces) => roll(graph, [guard, dice], items.len() as i64, &faces, &weights),
        None => (multinomial(graph, guard, dice, &weights), None),
    };
    graph.values().skip(before).for_each(|value| graph.describe(value, Range::ANY, name));
    Ok(Some(counting.finish(counts, roll)))
}

/// A roll of the classes that have `faces`, and the count of every class.
fn roll(
    graph: &mut Graph,
    [guard, dice]: [Value; 2],
    most: i64,
    faces: &[Option<i64>],
    weights: &[f64],
) -> (Vec<Value>, Option<Value>) {
    let classes = faces.iter().copied().zip(weights.iter().copied());
    let shown = classes.clone().filter_map(|(face, weight)| Some((face?, weight)));
    let mut shares = vec![shown.clone().map(|(_, weight)| weight).sum()];
    shares.extend(classes.filter(|(face, _)| face.is_none()).map(|(_, weight)| weight));
    let mut shares = if shares.len() > 1 { multinomial(graph, guard, dice, &shares) } else { vec![dice] }.into_iter();
    let die = Arc::new(Die { first: Odds::from_weights(shown), explosion: None });
    let roll = graph.push(Op::Roll { die, most }, [guard].into_iter().chain(shares.next()).collect(), Range::ANY);
    let count = |face: &Option<i64>| {
        let Some(face) = face.map(|face| graph.word(face)) else { return shares.next() };
        let count = graph.pure(Pure::Read(Reading::Count), vec![face, face, roll]);
        graph.describe(count, Range::new(0, most), None);
        Some(count)
    };
    (faces.iter().filter_map(count).collect(), Some(roll))
}

/// Whether no item can be forgotten as it is drawn, because it is compared with a total over them all; or whether
/// many other draws cannot be, because each item is compared with them.
fn keeps_items(graph: &Graph, symmetry: &Symmetry) -> bool {
    let (mut is_late, mut is_drawn, mut rivals) = (vec![false; graph.len()], vec![false; graph.len()], BTreeSet::new());
    for value in graph.values() {
        let args = graph[value].args.iter().copied();
        if symmetry.free[value.index()] == Free::One(0) && value != symmetry.items[0].value {
            rivals.extend(
                args.clone().filter(|&arg| symmetry.free[arg.index()] == Free::None && !symmetry.guards(arg, 0)),
            );
        }
        is_late[value.index()] = symmetry.totals.contains_key(&value) || args.clone().any(|arg| is_late[arg.index()]);
        is_drawn[value.index()] =
            matches!(graph[value].op, Op::Out(_) | Op::Roll { .. }) || args.clone().any(|arg| is_drawn[arg.index()]);
    }
    rivals.iter().any(|rival| is_late[rival.index()])
        || rivals.iter().filter(|rival| is_drawn[rival.index()]).count() >= MANY_RIVALS
}

/// Whether a class at a time leaves clearly fewer bits of totals open than an item at a time, when all are.
fn is_narrower(counting: &Counting, items: usize) -> bool {
    let bits = |count: u64| u64::BITS - (count.clamp(1, 256) - 1).leading_zeros();
    let (mut open, mut all) = (vec![0; counting.classes.len()], 0);
    for &(total, first, last) in &counting.spans {
        let bits = bits(counting.fragment.graph[total].range.count());
        open[first..=last].iter_mut().for_each(|open| *open += bits);
        all += bits;
    }
    open.into_iter().max().unwrap_or(0) + bits(items as u64) + 1 < all
}
