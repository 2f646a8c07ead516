//! Pools of several parts, some of which may be dice whose faces are given. Each read of one is made a sum over its
//! parts, or a read of a list, or else is left to be drawn a face or a position at a time.

use std::collections::BTreeMap;

use oddsmith_program::Binary;

use super::alike::are_alike;
use super::ranks::read_positions;
use super::reads::{Read, Rolled, rolled, shown};
use crate::graph::{ALL, Fragment, Graph, ListOp, ONE, Op, Pure, Reading, Term, Value, ZERO, size};

/// Rolls that can stand in no more ways than this, by how many dice each has left, are always drawn together: so few
/// states cost less than any list.
const FEW_WAYS: f64 = 256.0;
/// Those of a die with more faces never are, since each face would be a stage.
const MANY_FACES: usize = 2_000;

/// A network with more exchanges costs more to plan and run than a list does.
const MOST_EXCHANGES: usize = 1_600;

/// Rolls of the same die that are never read apart are one roll.
pub fn merge_like_rolls(fragment: &Fragment) -> Option<Fragment> {
    let (mut rolls, mut merged) = (rolled(&fragment.graph), None);
    rolls.retain(|roll| roll.die.explosion.is_none() && roll.reads.iter().all(|read| read.shared));
    while let Some(last) = rolls.pop() {
        let is_like = |other: &mut Rolled| other.reads == last.reads && are_alike(&other.die.first, &last.die.first);
        let mut like = Vec::from_iter(rolls.extract_if(.., is_like));
        if like.is_empty() {
            continue;
        }
        let graph = &mut merged.get_or_insert_with(|| fragment.clone()).graph;
        let guard = Some(last.guard).filter(|&guard| like.iter().all(|roll| roll.guard == guard)).unwrap_or(ONE);
        let kept = like.remove(0).node;
        like.push(last);
        let first = (graph[kept].args[0], graph[kept].args[1]);
        let counts = like.iter().map(|roll| (roll.guard, roll.dice)).chain([first]);
        let dice =
            graph.sum(0, counts.map(|(own, dice)| Term::gated(if own == guard { ONE } else { own }, dice)).collect());
        if let Op::Roll { most, .. } = &mut graph[kept].op {
            *most = like.iter().fold(*most, |most, roll| most.saturating_add(roll.most));
        }
        graph[kept].args = vec![guard, dice];
        for read in &like[0].reads {
            graph[read.node].args.retain(|&part| like.iter().all(|roll| roll.node != part));
        }
    }
    merged.map(|merged| merged.normalized())
}

pub fn split_pools(fragment: &Fragment) -> Option<Fragment> {
    let graph = &fragment.graph;
    let mut pools: BTreeMap<&[Value], Vec<Read>> = BTreeMap::new();
    for read in graph.values().filter_map(|node| Read::at(graph, node)) {
        if !matches!(read.parts(graph), &[only] if shown(graph, only).is_none()) {
            pools.entry(read.parts(graph)).or_default().push(read);
        }
    }
    let mut split = (!pools.is_empty()).then(|| fragment.clone())?;
    for (parts, mut reads) in pools {
        let graph = &mut split.graph;
        let given: Vec<Value> = parts.iter().filter_map(|&part| Some(shown(graph, part)?.1)).collect();
        let by_position = given.is_empty() && reads.iter().filter(|read| read.reading == Reading::Nth).count() > 1;
        let adds_up = |read: &mut Read| {
            let is_sum = read.reading == Reading::Sum && graph.is_everything(read.a, read.b);
            !by_position && (is_sum || read.reading == Reading::Count)
        };
        for read in Vec::from_iter(reads.extract_if(.., adds_up)) {
            let terms = parts.iter().map(|&part| term(graph, read, part)).collect();
            let total = graph.sum(0, terms);
            graph.replace(read.node, total);
        }
        let Some(end) = reads.iter().map(|read| read.end(graph)).max() else { continue };
        let are_single = parts.iter().all(|&part| shown(graph, part).is_some_and(|(dice, _)| dice == ONE));
        let is_rolled = given.iter().any(|&face| graph.constant(face).is_none());
        if is_rolled && are_single && given.len().saturating_mul(given.len().min(size(end))) <= MOST_EXCHANGES {
            let dice = inserted(graph, &given, size(end));
            for read in reads {
                let value = read_positions(graph, read, &dice);
                graph.replace(read.node, value);
            }
        } else if is_rolled || parts.is_empty() || is_smaller(graph, parts, end) {
            let list = highest(graph, parts, end);
            for read in reads {
                let value = graph.read_list(list, read.reading, read.a, read.b);
                graph.replace(read.node, value);
            }
        }
    }
    Some(split.normalized())
}

/// What one part adds to a count, or to the sum of all the dice.
fn term(graph: &mut Graph, Read { reading, a, b, .. }: Read, part: Value) -> Term {
    match (shown(graph, part), reading) {
        (None, _) => Term::of(graph.pure(Pure::Read(reading), vec![a, b, part]), 1),
        (Some((dice, face)), Reading::Count) => Term::gated(graph.between(a, face, b), dice),
        (Some((ONE, face)), _) => Term::of(face, 1),
        (Some((dice, face)), _) => match graph.constant(face) {
            Some(face) => Term::of(dice, face),
            None => Term::of(graph.binary(Binary::Mul, dice, face), 1),
        },
    }
}

/// Whether there are fewer lists of the `end` highest dice than ways for the rolls to stand.
fn is_smaller(graph: &Graph, parts: &[Value], end: i64) -> bool {
    let (mut ways, mut faces) = (1.0, 0);
    for &part in parts {
        if let Op::Roll { die, most } = &graph[part].op {
            (ways, faces) = (ways * (*most + 1) as f64, faces.max(die.first.outcomes.len()));
        }
    }
    faces > MANY_FACES || ways > FEW_WAYS.max(multisets(faces, size(end)))
}

/// In how many ways so many items can be of so many kinds, in no order.
pub fn multisets(kinds: usize, items: usize) -> f64 {
    (1..kinds).fold(1.0, |ways, kind| ways * (items as f64 + kind as f64) / kind as f64)
}

/// The `end` highest of some values, by an insertion network. After each value is in, it holds the highest so far in
/// order, so states merge as they would in a list, and no list is stored.
fn inserted(graph: &mut Graph, values: &[Value], end: usize) -> Vec<(Value, Value)> {
    let mut sorted: Vec<Value> = Vec::new();
    for &value in values {
        let mut sinking = value;
        for held in &mut sorted {
            [*held, sinking] = [Binary::Max, Binary::Min].map(|op| graph.binary(op, *held, sinking));
        }
        sorted.extend((sorted.len() < end).then_some(sinking));
    }
    sorted.into_iter().map(|value| (ONE, value)).collect()
}

/// The list of the `end` highest dice. No die further down its own part can be among them.
fn highest(graph: &mut Graph, parts: &[Value], end: i64) -> Value {
    let end = graph.word(end.min(ALL));
    parts.iter().fold(ZERO, |list, &part| {
        let longer = match shown(graph, part) {
            Some((dice, face)) => graph.list(ListOp::Put, &[list, face, dice]),
            None => {
                let top = graph.pure(Pure::Read(Reading::Whole), vec![ZERO, end, part]);
                graph.list(ListOp::Join, &[list, top])
            }
        };
        graph.read_list(longer, Reading::Whole, ZERO, end)
    })
}
