//! `dice[1] + dice[2] + dice[3]` is the sum of the highest three, which can be drawn without listing any of them.

use std::collections::BTreeMap;

use oddsmith_dice::Meter;
use oddsmith_program::{Binary, Range};

use super::reads::Read;
use super::totals::{parts as parts_of, rebuild};
use crate::graph::{Fragment, ONE, Pure, Reading, Term, Value};
use crate::stop::Result;

/// Rewrites one pool that is read only by adding up neighbouring positions.
pub fn sum_positions(fragment: &Fragment, meter: &mut Meter) -> Result<Option<Fragment>> {
    let graph = &fragment.graph;
    let mut pools: BTreeMap<&[Value], Vec<Read>> = BTreeMap::new();
    for read in graph.values().filter_map(|node| Read::at(graph, node)) {
        pools.entry(read.parts(graph)).or_default().push(read);
    }
    pools.retain(|_, reads| reads.len() > 1 && reads.iter().all(|read| read.reading == Reading::Nth));
    if pools.is_empty() {
        return Ok(None);
    }
    meter.spend(20 * graph.len() as u64)?;
    let mut uses = graph.uses();
    fragment.outputs.iter().for_each(|output| uses[output.index()] += 1);
    // The sum that is the only use of a value, and its multiplier there.
    let mut added = vec![None; graph.len()];
    for (sum, (_, terms)) in graph.values().filter_map(|value| Some((value, graph.terms(value)?))) {
        for Term { value, times, .. } in terms.filter(|term| term.gate == ONE && uses[term.value.index()] == 1) {
            added[value.index()] = Some((sum, times));
        }
    }
    for (parts, mut reads) in pools {
        reads.sort_by_key(|read| graph.constant(read.a));
        let (first, last) = (reads[0], reads[reads.len() - 1]);
        let is_run = |start: i64| {
            let is_next = |(at, read): (i64, &Read)| {
                graph.constant(read.a) == Some(at) && added[read.node.index()] == added[first.node.index()]
            };
            (start..).zip(&reads).all(is_next)
        };
        if let Some((sum, times)) = added[first.node.index()]
            && graph.constant(first.a).is_some_and(|start| start >= 0 && is_run(start))
        {
            let mut summed = fragment.clone();
            let graph = &mut summed.graph;
            let window = graph.pure(Pure::Read(Reading::Sum), [&[first.a, last.b], parts].concat());
            let range = reads.iter().fold(Range::only(0), |all, read| Binary::Add.range(all, graph[read.node].range));
            graph.describe(window, range, graph[first.node].name);
            let is_other = |term: &Term| reads.iter().all(|read| read.node != term.value);
            let others = parts_of(graph, sum).into_iter().filter(is_other).collect();
            rebuild(graph, sum, others, [Term::of(window, times)]);
            return Ok(Some(summed));
        }
    }
    Ok(None)
}
