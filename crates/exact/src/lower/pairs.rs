//! Two sorted pools that are read only in sums over their pairs, as in "count the pairs that I win", become one
//! draw of those sums.

use std::rc::Rc;

use oddsmith_dice::Meter;
use oddsmith_program::{Binary, Range};

use super::ranks::read_positions;
use super::reads::{Read, Rolled, rolled};
use super::totals::{Swaps, Totals, parts, rebuild};
use crate::graph::{Fragment, Graph, Op, Pairs, Pure, Reading, Source, Term, Value, size};
use crate::stop::Result;

/// Fewer positions are quickly read a die at a time.
const FEWEST_POSITIONS: usize = 3;
/// The most combinations of the sums. They are kept side by side, in 8 MB for each number of dice placed.
const MOST_TOTALS: u64 = 1_000_000;

/// The position that a read of one roll is of.
fn position(graph: &Graph, read: &Read) -> Option<usize> {
    graph.constant(read.a).filter(|&at| at >= 0 && read.reading == Reading::Nth && !read.shared).map(size)
}

/// A pool's reads with their positions, if it is read in no other way.
fn positions(graph: &Graph, pool: &Rolled) -> Option<Vec<(Value, usize)>> {
    let reads: Vec<_> =
        pool.reads.iter().map(|read| Some((read.node, position(graph, read)?))).collect::<Option<_>>()?;
    let close = reads.iter().all(|&(_, position)| position < 4 * reads.len());
    (close && reads.len() >= FEWEST_POSITIONS && pool.die.explosion.is_none()).then_some(reads)
}

/// Where two or more pools are read at many positions, their counts and sums become sums over positions too.
fn by_position(fragment: &Fragment) -> Option<Fragment> {
    let graph = &fragment.graph;
    let is_paired = |pool: &Rolled| {
        let positions = pool.reads.iter().filter_map(|read| position(graph, read)).count();
        let is_plain = pool.reads.iter().all(|read| !read.shared && read.reading != Reading::Whole);
        is_plain && positions >= FEWEST_POSITIONS && pool.most <= 4 * positions as i64
    };
    let pools: Vec<Rolled> = rolled(graph).into_iter().filter(is_paired).collect();
    let others =
        |pool: &Rolled| Vec::from_iter(pool.reads.iter().copied().filter(|read| position(graph, read).is_none()));
    let mut changed =
        (pools.len() > 1 && pools.iter().any(|pool| !others(pool).is_empty())).then(|| fragment.clone())?;
    for pool in &pools {
        let graph = &mut changed.graph;
        let die = |at: i64| {
            let ends = vec![graph.word(at), graph.word(at + 1), pool.node];
            let (present, die) =
                (graph.binary(Binary::Lt, ends[0], pool.dice), graph.pure(Pure::Read(Reading::Nth), ends));
            graph.describe(die, pool.die.range().union(Range::only(0)), None);
            (graph.and(pool.guard, present), die)
        };
        let dice: Vec<(Value, Value)> = (0..pool.most).map(die).collect();
        for read in others(pool) {
            let value = read_positions(graph, read, &dice);
            graph.replace(read.node, value);
        }
    }
    Some(changed.normalized())
}

pub fn pair_two_pools(fragment: &Fragment, meter: &mut Meter) -> Result<Option<Fragment>> {
    let paired = pair_neighbours(fragment, meter)?;
    match paired.is_none().then(|| by_position(fragment)).flatten() {
        Some(changed) => meter
            .spend(200 * changed.graph.len() as u64)
            .map_err(Into::into)
            .and_then(|()| pair_neighbours(&changed, meter)),
        None => Ok(paired),
    }
}

fn pair_neighbours(fragment: &Fragment, meter: &mut Meter) -> Result<Option<Fragment>> {
    let graph = &fragment.graph;
    let pools: Vec<_> = rolled(graph).into_iter().filter_map(|pool| Some((positions(graph, &pool)?, pool))).collect();
    for ((of_a, a), (of_b, b)) in pools.iter().zip(pools.iter().skip(1)) {
        meter.spend(50 * graph.len() as u64)?;
        if let Some(paired) = pair(fragment, [a, b], &[&of_a[..], of_b].concat()) {
            return Ok(Some(paired));
        }
    }
    Ok(None)
}

fn pair(fragment: &Fragment, pools: [&Rolled; 2], reads: &[(Value, usize)]) -> Option<Fragment> {
    let found = Totals::find(fragment, reads).filter(|found| !found.totals.is_empty())?;
    let positions = reads.iter().map(|&(_, position)| position + 1).max()?;
    let ranges: Vec<Range> =
        found.totals.iter().map(|&total| range(&fragment.graph, &found, total)).collect::<Option<_>>()?;
    let context = context(&fragment.graph, &found, pools)?;
    if pools[0].guard != pools[1].guard
        || ranges.iter().fold(1, |all, range| range.count().saturating_mul(all)) > MOST_TOTALS
    {
        return None;
    }

    let mut fragment = fragment.clone();
    let graph = &mut fragment.graph;
    let inputs: Vec<Value> = (0..4 + context.len()).map(|_| graph.input(Range::ANY)).collect();
    let mut swaps = Swaps(context.iter().copied().zip(inputs[4..].iter().copied()).collect());
    for &(read, position) in reads {
        let side = usize::from(graph[read].args[2] == pools[1].node);
        let position = graph.word(position as i64);
        let present = graph.binary(Binary::Lt, position, inputs[2 + side]);
        swaps.0.insert(read, graph.gate(present, inputs[side]));
    }
    swaps.redo(graph, found.nodes().map(|(value, _)| value));
    let mut scores = Vec::new();
    for (&total, position) in
        found.totals.iter().flat_map(|total| (0..positions).map(move |position| (total, position)))
    {
        let parts = found.parts_at(graph, total, Some(position));
        scores.push(swaps.combine(graph, total, &parts));
    }

    let pairs =
        Pairs { dice: pools.map(|pool| pool.die.clone()), scores: graph.fragment(&inputs, &scores, &[]), positions };
    let args = [pools[0].guard, pools[0].dice, pools[1].dice].into_iter().chain(context).collect();
    let source = graph.push(Op::Random(Source::Pairs(Rc::new(pairs))), args, Range::ANY);
    for (column, (&total, range)) in found.totals.iter().zip(ranges).enumerate() {
        let drawn = graph.out(source, column, range);
        rebuild(graph, total, found.parts_at(graph, total, None), [Term::of(drawn, 1)]);
    }
    Some(fragment)
}

/// The range of what the pools add to `total`, if that is a sum.
fn range(graph: &Graph, found: &Totals, total: Value) -> Option<Range> {
    let others = found.parts_at(graph, total, None);
    let terms = graph.terms(total)?.1.filter(|term| !others.contains(term));
    Some(terms.fold(Range::only(0), |range, term| Binary::Add.range(range, graph.term_range(term))))
}

/// What else the sums read along with the dice. `None` if that, or a pool's size, waits for one of the sums.
fn context(graph: &Graph, found: &Totals, pools: [&Rolled; 2]) -> Option<Vec<Value>> {
    let of_pair = |value: &Value| found.positions[value.index()].is_some();
    let worked_out = found.nodes().filter(|&(value, _)| !matches!(graph.pure_op(value), Some(Pure::Read(_))));
    let terms = found.totals.iter().flat_map(|&total| parts(graph, total)).map(|term| [term.gate, term.value]);
    let mut context: Vec<Value> = worked_out.flat_map(|(value, _)| graph[value].args.clone()).collect();
    context.extend(terms.filter(|args| args.iter().any(of_pair)).flatten());
    context.retain(|value| !of_pair(value) && graph.constant(*value).is_none());
    context.sort_unstable();
    context.dedup();
    let before = graph.after_arguments(context.iter().copied().chain(pools.map(|pool| pool.node)).collect());
    (!before.iter().any(of_pair)).then_some(context)
}
