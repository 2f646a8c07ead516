//! Drawing a pool a position at a time, from its highest die down. Order statistics are a Markov chain, whose state
//! is the latest face, how many more dice show it, and how many of each sort of die are still lower.

use std::collections::BTreeSet;
use std::sync::Arc;

use oddsmith_program::{Binary, Range};

use super::reads::{Plain, Read};
use crate::graph::{Draw, Graph, ListOp, ONE, Op, Pure, Reading, Source, Term, Value, ZERO, index, size};

/// Each position is a stage, so past this the faces are nearly always fewer.
const MOST_POSITIONS: i64 = 500;

/// Suits a pool of at `most` so many dice that is read at several positions, or that has far more faces than dice.
pub fn draw_positions(graph: &mut Graph, plains: &[Plain], most: i64, reads: &[Read]) -> bool {
    let needed = reads.iter().map(|read| read.end(graph)).max().unwrap_or(0).clamp(0, most);
    let faces = BTreeSet::from_iter(plains.iter().flat_map(|plain| &plain.die.outcomes).map(|&(face, _)| face));
    let by_position = reads.iter().filter(|read| read.reading == Reading::Nth).count() > 1;
    let is_sparse = plains.len() == 1 && needed < faces.len().div_ceil(2) as i64;
    if needed > MOST_POSITIONS || reads.iter().all(|read| read.faces(graph).is_some()) || !(by_position || is_sparse) {
        return false;
    }
    let weights = |plain: &Plain| {
        let find = |face| plain.die.outcomes.binary_search_by_key(face, |&(face, _)| face);
        faces.iter().map(|face| find(face).map_or(0.0, |at| plain.die.outcomes[at].1)).collect()
    };
    let weights: Arc<[Vec<f64>]> = plains.iter().map(weights).collect();
    let table: Arc<[i64]> = [0].into_iter().chain(faces.iter().copied()).collect();
    let guard = Some(plains[0].guard).filter(|&guard| plains.iter().all(|plain| plain.guard == guard)).unwrap_or(ONE);
    let dice_of = |plain: &Plain| if plain.guard == guard { plain.dice } else { graph.gate(plain.guard, plain.dice) };
    let sorts: Vec<Value> = plains.iter().map(dice_of).collect();
    let all = graph.sum(0, sorts.iter().map(|&dice| Term::of(dice, 1)).collect());

    let mut state = [&[graph.word(faces.len() as i64 + 1), ZERO], &sorts[1..]].concat();
    let mut dice = Vec::new();
    for position in 0..needed {
        let next = Source::Draw(Draw::Next { weights: weights.clone(), most: size(needed - position) });
        let args = [&[guard, graph.offset(all, -position)], &state[..]].concat();
        let next = graph.push(Op::Random(next), args, Range::ANY);
        let lower = sorts[1..].iter().map(|&dice| graph[dice].range.high);
        let highs: Vec<i64> = [faces.len() as i64, needed - position - 1].into_iter().chain(lower).collect();
        state = highs.iter().enumerate().map(|(column, &high)| graph.out(next, column, Range::new(0, high))).collect();
        dice.push((graph.binary(Binary::Lt, ZERO, state[0]), graph.pure(Pure::Table(table.clone()), vec![state[0]])));
    }
    for &read in reads {
        let value = read_positions(graph, read, &dice);
        graph.replace(read.node, value);
    }
    true
}

/// `dice` says for each position whether there is a die, and what it shows.
pub fn read_positions(graph: &mut Graph, Read { reading, a, b, .. }: Read, dice: &[(Value, Value)]) -> Value {
    if let (Reading::Nth, Some(at)) = (reading, graph.constant(a)) {
        return dice.get(index(at)).map_or(ZERO, |&(_, die)| die);
    }
    let (mut terms, mut list) = (Vec::new(), ZERO);
    for (position, &(present, die)) in (0..).zip(dice) {
        let wanted = if reading == Reading::Count { graph.between(a, die, b) } else { graph.covers(a, position, b) };
        let kept = graph.and(present, wanted);
        match reading {
            Reading::Sum | Reading::Nth => terms.push(Term::gated(wanted, die)),
            Reading::Count => terms.push(Term::gated(kept, ONE)),
            Reading::Whole if kept == ZERO => {}
            Reading::Whole => list = graph.list(ListOp::Put, &[list, die, kept]),
        }
    }
    if reading == Reading::Whole { list } else { graph.sum(0, terms) }
}
