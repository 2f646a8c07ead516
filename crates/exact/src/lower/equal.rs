//! Equality is transitive. "Each card's suit is that of the first" says that the highest suit is the lowest, and put
//! in that way it singles out no card.

use std::collections::{BTreeMap, BTreeSet};

use oddsmith_program::{Binary, UnionFind};

use crate::graph::{Fragment, Pure, Value};

/// Fewer values are quickly taken one at a time.
const FEWEST: usize = 4;

pub fn without_first_among_equals(fragment: &Fragment) -> Option<Fragment> {
    let (graph, mut changed) = (&fragment.graph, None);
    for value in graph.values().filter(|&value| graph[value].args.len() >= FEWEST - 1) {
        let (fold, test) = match graph.pure_op(value) {
            Some(Pure::Fold(Binary::And)) => (Binary::And, Binary::Eq),
            Some(Pure::Fold(Binary::Or)) => (Binary::Or, Binary::Ne),
            _ => continue,
        };
        let is_link = |arg: &Value| {
            graph.pure_op(*arg) == Some(&Pure::Binary(test))
                && graph[*arg].args.iter().all(|&side| graph.constant(side).is_none())
        };
        let (links, mut args): (Vec<Value>, Vec<Value>) = graph[value].args.iter().copied().partition(is_link);
        if links.len() < FEWEST - 1 {
            continue;
        }
        let mut families = UnionFind::new(graph.len());
        links.iter().for_each(|&link| families.union(graph[link].args[0].index(), graph[link].args[1].index()));
        let mut linked: BTreeMap<usize, Vec<Value>> = BTreeMap::new();
        links.iter().for_each(|&link| linked.entry(families.find(graph[link].args[0].index())).or_default().push(link));
        if linked.values().all(|links| links.len() < FEWEST - 1) {
            continue;
        }
        let graph = &mut changed.get_or_insert_with(|| fragment.clone()).graph;
        for links in linked.into_values() {
            let sides = BTreeSet::from_iter(links.iter().flat_map(|&link| graph[link].args.iter().copied()));
            let [lowest, highest] =
                [Binary::Min, Binary::Max].map(|op| graph.fold(op, sides.iter().copied().collect()));
            args.push(graph.binary(test, lowest, highest));
        }
        let rebuilt = graph.fold(fold, args);
        graph.replace(value, rebuilt);
    }
    changed.map(|changed| changed.normalized())
}
