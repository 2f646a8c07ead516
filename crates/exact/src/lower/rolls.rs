//! Three ways to draw a pool, none of which lists the orders that its dice could fall in: a single read straight
//! from its odds, the dice one position at a time, or how many dice show each face.

use std::collections::BTreeMap;
use std::sync::Arc;

use oddsmith_dice::{Meter, chain_total, is_dense};
use oddsmith_program::{Binary, Odds, Range};

use super::faces::{Counts, draw_faces, read_counts};
use super::ranks::draw_positions;
use super::reads::{Plain, Read, Rolled, rolled, shown};
use crate::graph::{Draw, Fragment, Graph, Reading, Term, Value};
use crate::stop::{Result, Stop};

/// Any dice that are given must show constants.
pub fn draw_rolls(fragment: &Fragment, cut: f64, meter: &mut Meter) -> Result<Option<Fragment>> {
    let (graph, mut by_face) = (&fragment.graph, BTreeMap::<Value, (Read, Counts)>::new());
    for read in graph.values().filter_map(|node| Read::at(graph, node)) {
        for (dice, face) in read.parts(graph).iter().filter_map(|&part| shown(graph, part)) {
            let face = graph.constant(face).expect("other dice have been put in lists");
            by_face.entry(read.node).or_insert((read, Vec::new())).1.push((face, dice));
        }
    }
    let mut pools = rolled(graph);
    if pools.is_empty() && by_face.is_empty() {
        return Ok(None);
    }
    let mut fragment = fragment.clone();
    let graph = &mut fragment.graph;
    pools.reverse();
    while let Some(pool) = pools.pop() {
        let (before, name) = (graph.len(), graph[pool.node].name);
        let blame = |stop: Stop| stop.blaming(0, name.into_iter().collect(), None);
        if draw_together(graph, &pool, &pools, cut, meter).map_err(blame)? {
            pools.retain(|other| other.reads != pool.reads);
        } else {
            let mut reads = from_whole(graph, pool.reads.clone());
            if let Some(counts) = draw_roll(graph, &pool, &mut reads, cut, meter).map_err(blame)? {
                reads.iter().for_each(|&read| by_face.entry(read.node).or_insert((read, Vec::new())).1.extend(&counts));
            }
        }
        graph.values().skip(before).for_each(|value| graph.describe(value, Range::ANY, name));
        meter.spend(200 * (graph.len() - before) as u64)?;
    }
    for (read, counts) in by_face.into_values() {
        meter.spend(500 * counts.len() as u64)?;
        let value = read_counts(graph, read, counts);
        graph.replace(read.node, value);
    }
    Ok(Some(fragment))
}

/// Draws a pool a position at a time, if it is made of `first` and some `later` rolls which are never read apart.
fn draw_together(graph: &mut Graph, first: &Rolled, later: &[Rolled], cut: f64, meter: &mut Meter) -> Result<bool> {
    if !first.reads.iter().all(|read| read.shared) {
        return Ok(false);
    }
    let rolls = Vec::from_iter([first].into_iter().chain(later.iter().filter(|other| other.reads == first.reads)));
    if first.reads.iter().any(|read| read.parts(graph).len() != rolls.len())
        || !first.reads.is_sorted_by(|a, b| a.node < b.node)
    {
        return Ok(false);
    }
    let mut plains = Vec::new();
    for roll in &rolls {
        plains.extend(plain_dice(graph, roll, cut, meter)?);
    }
    let most = rolls.iter().fold(0, |most, roll| roll.most.saturating_add(most));
    Ok(draw_positions(graph, &plains, most, &first.reads))
}

/// A pool that is listed anyway is read from that list. Gives the reads that are left.
fn from_whole(graph: &mut Graph, mut reads: Vec<Read>) -> Vec<Read> {
    if let Some(whole) = reads.iter().find(|read| read.is_all(Reading::Whole, graph)).map(|read| read.node) {
        for read in reads.extract_if(.., |read| read.node != whole && !read.shared) {
            let value = graph.read_list(whole, read.reading, read.a, read.b);
            graph.replace(read.node, value);
        }
    }
    reads
}

/// Replaces the reads of a pool, or gives the counts of its faces for them to be made from.
fn draw_roll(
    graph: &mut Graph,
    pool: &Rolled,
    reads: &mut Vec<Read>,
    cut: f64,
    meter: &mut Meter,
) -> Result<Option<Counts>> {
    if let ([read], Some(_)) = (&reads[..], &pool.die.explosion)
        && read.is_all(Reading::Sum, graph)
    {
        let sum = graph.draw(Draw::ExplodingSum(pool.die.clone()), vec![pool.guard, pool.dice], Range::ANY);
        graph.replace(read.node, sum);
        return Ok(None);
    }
    let plains = plain_dice(graph, pool, cut, meter)?;
    let is_length =
        |read: &mut Read| !read.shared && read.faces(graph).is_some_and(|faces| faces.covers(pool.die.range()));
    for read in Vec::from_iter(reads.extract_if(.., is_length)) {
        let length = graph.sum(0, plains.iter().map(|plain| Term::gated(plain.guard, plain.dice)).collect());
        graph.replace(read.node, length);
    }
    if reads.iter().all(|read| !read.shared)
        && (matches!(&plains[..], [plain] if draw_directly(graph, plain, reads))
            || draw_positions(graph, &plains, pool.most, reads))
    {
        return Ok(None);
    }
    let counts: Result<Vec<Counts>> = plains.iter().map(|plain| draw_faces(graph, plain, reads, meter)).collect();
    Ok(Some(counts?.concat()))
}

/// A die that adds others is a chain: some dice that explode, and then one that does not.
fn plain_dice(graph: &mut Graph, pool: &Rolled, cut: f64, meter: &mut Meter) -> Result<Vec<Plain>> {
    let (guard, die) = (pool.guard, &pool.die);
    let plain = |dice, die: Odds| Plain { guard, dice, die: Arc::new(die) };
    let Some(explosion) = &die.explosion else { return Ok(vec![plain(pool.dice, die.first.clone())]) };
    let range = graph[pool.dice].range;
    if explosion.compounds {
        let total = chain_total(die, cut, meter)?;
        return Ok(vec![plain(graph.draw(Draw::Cut(total.lost), vec![guard, pool.dice], range), total.odds)]);
    }
    let split = |odds: &Odds| {
        let (going, stopping) = odds.outcomes.iter().partition(|&&(face, _)| explosion.explodes(face));
        [Odds { outcomes: going }, Odds { outcomes: stopping }]
    };
    let ([first_going, first_stopping], [going, stopping]) = (split(&die.first), split(&explosion.again));
    let mut plains = Vec::new();
    let mut chains = pool.dice;
    if die.first != explosion.again {
        let hits = Draw::Hits { hit: weight(&first_going.outcomes), miss: weight(&first_stopping.outcomes) };
        chains = graph.draw(hits, vec![guard, pool.dice], range.union(Range::only(0)));
        plains
            .extend([plain(chains, first_going), plain(graph.binary(Binary::Sub, pool.dice, chains), first_stopping)]);
    }
    let extra = graph.draw(Draw::Extra(explosion.chance()), vec![guard, chains], Range::new(0, 100));
    plains.extend([plain(extra, going), plain(chains, stopping)]);
    Ok(plains)
}

fn weight(faces: &[(i64, f64)]) -> f64 {
    faces.iter().map(|&(_, weight)| weight).sum()
}

fn draw_directly(graph: &mut Graph, plain: &Plain, reads: &[Read]) -> bool {
    let draw = match reads {
        [Read { reading: Reading::Count, .. }] => Draw::Count(plain.die.clone()),
        [Read { reading: Reading::Sum | Reading::Nth, .. }] if is_dense(&plain.die) => Draw::KeptSum(plain.die.clone()),
        _ => return false,
    };
    let drawn = graph.draw(draw, vec![plain.guard, plain.dice, reads[0].a, reads[0].b], Range::ANY);
    graph.replace(reads[0].node, drawn);
    true
}
