//! Two sorted hands that are paired card by card, summed a face at a time (threshold decomposition).
//!
//! Go down the faces, and take each card that has not come up yet to show the next face. A pair's score then changes
//! at each face by a step, and its steps add up to its real score. For most scores, such as who wins and by how much,
//! a step depends only on whether each card is above that face, on it or below it. That follows from how many cards of
//! each hand have come up so far, so neither hand is ever listed.

use std::collections::{BTreeMap, BTreeSet};

use oddsmith_dice::Meter;
use oddsmith_program::Binary;

use super::reads::{Read, shown};
use super::totals::{Swaps, Totals, rebuild};
use crate::graph::{Fragment, Graph, ONE, Reading, Term, Value, ZERO, size};
use crate::stop::Result;

/// Shorter hands are quickly listed.
const FEWEST_POSITIONS: usize = 3;
/// The score of each pair of faces is worked out ahead, which for so many nodes takes a tenth of a second.
const MOST_NODES: u64 = 1_000_000;

/// A pool that is given as so many of each face.
struct Hand {
    counts: Vec<(i64, Value)>,
    /// Its reads of one position.
    reads: Vec<(Value, usize)>,
}

pub fn pair_two_hands(fragment: &Fragment, meter: &mut Meter) -> Result<Option<Fragment>> {
    let hands = hands(&fragment.graph);
    for [a, b] in hands.array_windows() {
        meter.spend(50 * fragment.graph.len() as u64)?;
        let Some(found) = Totals::find(fragment, &[&a.reads[..], &b.reads].concat()) else { continue };
        let faces = BTreeSet::from_iter(a.counts.iter().chain(&b.counts).map(|&(face, _)| face));
        // Past the end of a hand, a read gives 0.
        let faces = Vec::from_iter(faces.into_iter().rev().chain([0]));
        let nodes = (faces.len() as u64).pow(2).saturating_mul(found.nodes().count() as u64);
        if nodes <= MOST_NODES && !found.totals.is_empty() {
            meter.spend(100 * nodes)?;
            if let Some(paired) = pair(fragment, [a, b], &found, &faces) {
                return Ok(Some(paired));
            }
        }
    }
    Ok(None)
}

fn hands(graph: &Graph) -> Vec<Hand> {
    let mut reads: BTreeMap<&[Value], Vec<(Value, usize)>> = BTreeMap::new();
    for read in graph.values().filter_map(|node| Read::at(graph, node)).filter(|read| read.reading == Reading::Nth) {
        let position = graph.constant(read.a).filter(|&at| at >= 0);
        reads.entry(read.parts(graph)).or_default().extend(position.map(|at| (read.node, size(at))));
    }
    let count = |&part: &Value| shown(graph, part).and_then(|(dice, face)| Some((graph.constant(face)?, dice)));
    let hand =
        |(parts, reads): (&[Value], _)| Some(Hand { counts: parts.iter().map(count).collect::<Option<_>>()?, reads });
    reads.into_iter().filter_map(hand).filter(|hand| hand.reads.len() >= FEWEST_POSITIONS).collect()
}

fn pair(fragment: &Fragment, hands: [&Hand; 2], found: &Totals, faces: &[i64]) -> Option<Fragment> {
    let mut fragment = fragment.clone();
    let graph = &mut fragment.graph;
    // For each pair of faces, what every node is if all the cards show those.
    let mut cases = Vec::new();
    for shows in faces.iter().flat_map(|&a| faces.iter().map(move |&b| [a, b])) {
        let mut swaps = Swaps::default();
        for (hand, face) in hands.into_iter().zip(shows) {
            swaps.0.extend(hand.reads.iter().map(|&(read, _)| (read, graph.word(face))));
        }
        swaps.redo(graph, found.nodes().map(|(value, _)| value));
        cases.push(swaps);
    }
    // For each hand, how many cards come before each face.
    let before = hands.map(|hand| {
        let mut before = vec![ZERO];
        for face in &faces[..faces.len() - 1] {
            let counts = hand.counts.iter().filter(|(own, _)| own == face).map(|&(_, count)| count);
            before.push(graph.sum(0, counts.chain(before.last().copied()).map(|count| Term::of(count, 1)).collect()));
        }
        before
    });
    let positions = BTreeSet::from_iter(found.nodes().map(|(_, position)| position));
    for &total in &found.totals {
        graph.terms(total).map(drop)?;
        let mut terms = Vec::new();
        for &position in &positions {
            let parts = found.parts_at(graph, total, Some(position));
            let score =
                |swaps: &Swaps| Some(swaps.combine(graph, total, &parts)).and_then(|score| graph.constant(score));
            let scores: Vec<i64> = cases.iter().map(score).collect::<Option<_>>()?;
            terms.extend(steps(graph, &scores, &before, position)?);
        }
        rebuild(graph, total, found.parts_at(graph, total, None), terms);
    }
    Some(fragment)
}

/// The terms that add up to the score of the pair at a position. `None` if a step depends on which higher face came up.
fn steps(graph: &mut Graph, scores: &[i64], before: &[Vec<Value>; 2], position: usize) -> Option<Vec<Term>> {
    let (faces, position) = (before[0].len(), graph.word(position as i64));
    let mut terms = vec![Term::of(ONE, scores[0])];
    for face in 0..faces - 1 {
        let [reaches, is_below] =
            [face, face + 1].map(|end| before.each_ref().map(|before| graph.binary(Binary::Le, before[end], position)));
        let mut add = |graph: &mut Graph, tests: Vec<Value>, times: i64| {
            terms.push(Term { gate: graph.fold(Binary::And, tests), value: ONE, times });
        };
        add(graph, is_below.into(), scores[(face + 1) * (faces + 1)].wrapping_sub(scores[face * (faces + 1)]));
        for (own, other, [down, across]) in [(0, 1, [faces, 1]), (1, 0, [1, faces])] {
            let step = |rival: usize| {
                scores[(face + 1) * down + rival * across].wrapping_sub(scores[face * down + rival * across])
            };
            (1..face).all(|rival| step(rival) == step(0)).then_some(())?;
            let (is_above, is_not_below) = (graph.not(reaches[other]), graph.not(is_below[other]));
            add(graph, vec![is_below[own], reaches[other], is_not_below], step(face));
            add(graph, vec![is_below[own], is_above], step(0));
        }
    }
    Some(terms)
}
