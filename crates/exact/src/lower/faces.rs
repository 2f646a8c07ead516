//! Drawing a pool a face at a time: how many dice show the highest face, how many of the rest the next, and so on.

use std::collections::BTreeMap;

use oddsmith_dice::Meter;
use oddsmith_program::{Binary, Range};

use super::reads::{Plain, Read};
use crate::graph::{Draw, Graph, ListOp, Reading, Term, Value, ZERO};
use crate::stop::{Result, Stop};

/// Each face is a stage, and a plan of more takes seconds to make.
const MOST_FACES: usize = 20_000;

/// For each class of faces, one of them and how many dice show any.
pub type Counts = Vec<(i64, Value)>;

/// How many of the `dice` fall in each class, as a chain of binomial draws from those that are left.
pub fn multinomial(graph: &mut Graph, guard: Value, dice: Value, weights: &[f64]) -> Vec<Value> {
    let (mut left, range) = (dice, Range::new(0, graph[dice].range.high.max(0)));
    let count = |(&hit, miss): (&f64, f64)| {
        let count = match miss > 0.0 {
            true => graph.draw(Draw::Hits { hit, miss }, vec![guard, left], range),
            false => graph.gate(guard, left),
        };
        left = graph.binary(Binary::Sub, left, count);
        graph.describe(left, range, None);
        count
    };
    weights.iter().zip(oddsmith_dice::rests(weights.iter().copied())).map(count).collect()
}

/// Where a pool is only counted, faces that every count treats alike are one class, and the classes come in the
/// order in which they are first counted. Otherwise each face is a class, and the highest comes first.
pub fn draw_faces(graph: &mut Graph, plain: &Plain, reads: &[Read], meter: &mut Meter) -> Result<Counts> {
    meter.spend(plain.die.outcomes.len() as u64 * (50 + reads.len() as u64))?;
    let counted: Option<Vec<Range>> = reads.iter().map(|read| read.faces(graph)).collect();
    let mut classes: Vec<(i64, f64)> = plain.die.outcomes.iter().rev().copied().collect();
    if let Some(counted) = counted {
        let mut alike: BTreeMap<Vec<bool>, (i64, f64)> = BTreeMap::new();
        for (face, weight) in classes {
            alike.entry(counted.iter().map(|range| !range.contains(face)).collect()).or_insert((face, 0.0)).1 += weight;
        }
        classes = alike.into_values().collect();
    }
    if classes.len() > MOST_FACES {
        return Err(Stop::too_large());
    }
    let (faces, weights): (Vec<i64>, Vec<f64>) = classes.into_iter().unzip();
    Ok(faces.into_iter().zip(multinomial(graph, plain.guard, plain.dice, &weights)).collect())
}

pub fn read_counts(graph: &mut Graph, Read { reading, a, b, .. }: Read, mut counts: Counts) -> Value {
    if reading == Reading::Count {
        let term = |(face, count)| {
            let face = graph.word(face);
            Term::gated(graph.between(a, face, b), count)
        };
        let terms = counts.into_iter().map(term).collect();
        return graph.sum(0, terms);
    }
    counts.sort_by_key(|&(face, _)| std::cmp::Reverse(face));
    let everything = graph.is_everything(a, b);
    let (mut terms, mut list, mut placed, mut kept) = (Vec::new(), ZERO, ZERO, ZERO);
    for (face, mut count) in counts {
        if !everything {
            placed = graph.binary(Binary::Add, placed, count);
            let before = std::mem::replace(&mut kept, graph.within(placed, a, b));
            count = graph.binary(Binary::Sub, kept, before);
        }
        if reading == Reading::Whole {
            let face = graph.word(face);
            list = graph.list(ListOp::Put, &[list, face, count]);
        } else {
            terms.push(Term::of(count, face));
        }
    }
    if reading == Reading::Whole { list } else { graph.sum(0, terms) }
}
