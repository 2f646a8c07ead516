//! Guess and verify. Where every die is compared with something that takes all the dice to work out, such as their
//! highest, their mean or the position of the lowest, no die can be forgotten until the last is rolled.
//!
//! So that value is guessed first, with a weight of 1 for each that it can take, and the dice are compared with the
//! guess as they come. The real value is worked out beside them, and only the states that guessed right are recorded.
//! Just one guess is right for each way that the dice can fall, so the odds are the same. In the terms of automata,
//! an unambiguous nondeterministic one stands in for a deterministic one that is exponentially larger.

use oddsmith_dice::Meter;
use oddsmith_program::{Binary, Odds, Range};

use super::order::estimate;
use crate::graph::{Draw, Fragment, ONE, Op, Pure, Source, Value};
use crate::stop::Result;

/// A plan that seems to have fewer states takes a few milliseconds as it is.
const LARGE: f64 = (1 << 24) as f64;
/// Estimates are rough, so one must fall by this much to be believed.
const GAIN: f64 = 64.0;
/// Each guess multiplies the states by the values that it can take.
const MOST_GUESSES: u64 = 2_000;
/// A value that is read less often keeps few others waiting.
const FEWEST_USES: usize = 4;
/// Each of so many values is tried alone, and the first of them together. A try costs as much as a plan.
const CANDIDATES: usize = 5;
const MOST_TOGETHER: usize = 3;

/// For the lowered fragment of a whole trial, whose only results are its effects.
pub fn with_guesses(fragment: &Fragment, meter: &mut Meter) -> Result<Option<Fragment>> {
    let graph = &fragment.graph;
    let is_record = |effect: &Value| matches!(graph[*effect].op, Op::Record(_));
    // From a wrong guess, a loop might never end.
    if graph.values().any(|value| matches!(graph[value].op, Op::Random(Source::Loop(_))))
        || !fragment.effects.iter().any(is_record)
    {
        return Ok(None);
    }
    let candidates = candidates(fragment);
    if candidates.is_empty() {
        return Ok(None);
    }
    let (plain, mut best) = (estimate(fragment, meter)?, None);
    let mut least = plain / GAIN;
    let together = (2..=MOST_TOGETHER).filter_map(|count| candidates.get(..count));
    for values in candidates.chunks(1).chain(together).filter(|_| plain > LARGE) {
        if values.iter().fold(1, |all, &value| graph[value].range.count().saturating_mul(all)) <= MOST_GUESSES {
            let guessed = guessing(fragment, values);
            let states = estimate(&guessed, meter)?;
            if states < least {
                (least, best) = (states, Some(guessed));
            }
        }
    }
    Ok(best)
}

/// The values that follow from several draws and are read most often.
fn candidates(Fragment { graph, .. }: &Fragment) -> Vec<Value> {
    let (uses, mut draws) = (graph.uses(), vec![0usize; graph.len()]);
    for value in graph.values() {
        let own = usize::from(matches!(graph[value].op, Op::Random(_)));
        draws[value.index()] = graph[value].args.iter().fold(own, |all, arg| all.saturating_add(draws[arg.index()]));
    }
    let is_candidate = |value: &Value| {
        matches!(graph.pure_op(*value), Some(Pure::Sum(..) | Pure::Fold(_) | Pure::Binary(_) | Pure::Table(_)))
            && uses[value.index()].min(draws[value.index()]) >= FEWEST_USES
            && (2..=MOST_GUESSES).contains(&graph[*value].range.count())
    };
    let mut candidates = Vec::from_iter(graph.values().filter(is_candidate));
    candidates.sort_by_key(|value| std::cmp::Reverse(uses[value.index()]));
    candidates.truncate(CANDIDATES);
    candidates
}

fn guessing(fragment: &Fragment, values: &[Value]) -> Fragment {
    let Fragment { mut graph, mut effects, .. } = fragment.clone();
    let (mut guesses, mut right, mut covered) = (Vec::new(), ONE, ONE);
    for &value in values {
        let node = graph[value].clone();
        let (real, guess) = (graph.push(node.op, node.args, node.range), graph.input(node.range));
        graph.describe(guess, node.range, node.name);
        graph.replace(value, guess);
        guesses.push(guess);
        let [low, high] = [node.range.low, node.range.high].map(|end| graph.word(end));
        let (is_right, is_covered) = (graph.binary(Binary::Eq, real, guess), graph.between(low, real, high));
        (right, covered) = (graph.and(right, is_right), graph.and(covered, is_covered));
    }
    for &effect in &effects {
        if matches!(graph[effect].op, Op::Record(_) | Op::Check(..)) {
            graph[effect].args[0] = graph.and(graph[effect].args[0], right);
        }
    }
    // A range is itself a guess. Where a value is outside it no guess is right, and the trial would be lost unseen.
    let missed = graph.not(covered);
    effects.push(graph.push(Op::Random(Source::Draw(Draw::GiveUp)), vec![missed], Range::ANY));

    // As inputs the guesses come first, and there they become draws.
    let mut guessed = graph.fragment(&guesses, &[], &effects);
    for guess in std::mem::take(&mut guessed.inputs) {
        let range = guessed.graph[guess].range;
        let each = Odds { outcomes: (range.low..=range.high).map(|word| (word, 1.0)).collect() };
        let source = guessed.graph.push(Op::Random(Source::Draw(Draw::Odds(each.into()))), vec![ONE], Range::ANY);
        (guessed.graph[guess].op, guessed.graph[guess].args) = (Op::Out(0), vec![source]);
    }
    guessed.normalized()
}
