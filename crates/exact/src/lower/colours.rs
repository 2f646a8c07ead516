//! Guesses which items are read symmetrically, by colour refinement (Weisfeiler and Leman, 1968): an item's colour
//! is a hash of all that is worked out from it. A guess is only acted on once [`super::symmetry`] has proved it.

use oddsmith_program::hash::stable_hash;

use std::collections::BTreeMap;

use super::totals::parts;
use crate::graph::{Graph, Pure, Value};

/// Sets of positions among `items`, which start with these colours. Uses by the `ignored` nodes do not count.
///
/// Items of one colour come first. Then come those that also go into the very same totals, which tells apart two
/// hands that are read in the same way.
pub fn groups(graph: &Graph, items: &[(Value, u64)], ignored: &[bool]) -> Vec<Vec<usize>> {
    let mut shapes: Vec<Option<u64>> = vec![None; graph.len()];
    items.iter().for_each(|&(item, colour)| shapes[item.index()] = Some(colour));
    let mut uses: Vec<(Value, Value, u64)> = Vec::new();
    for user in graph.values().filter(|value| !ignored[value.index()]) {
        if graph[user].args.iter().all(|arg| shapes[arg.index()].is_none()) {
            continue;
        }
        let shape_of = |arg: Value| shapes[arg.index()].unwrap_or_else(|| stable_hash(graph.constant(arg)));
        let mut shape = 0u64;
        for (arg, role) in roles(graph, user) {
            shape = shape.wrapping_add(stable_hash((role, shape_of(arg))));
            uses.extend(shapes[arg.index()].map(|_| (arg, user, role)));
        }
        shapes[user.index()] = Some(match graph.pure_op(user) {
            Some(Pure::Sum(constant, _)) => stable_hash((shape, constant)),
            pure => stable_hash((shape, pure)),
        });
    }

    let mut colours = [(); 2].map(|()| vec![0u64; graph.len()]);
    for of_user in uses.chunk_by(|a, b| a.1 == b.1).rev() {
        for &(arg, user, role) in of_user {
            let identities = [None, (of_user.len() > 2).then_some(user)];
            for (colours, identity) in colours.iter_mut().zip(identities) {
                let colour = stable_hash((colours[user.index()], shapes[user.index()], role, identity));
                colours[arg.index()] = colours[arg.index()].wrapping_add(colour);
            }
        }
    }
    let mut groups = Vec::new();
    for colours in colours {
        let mut by_colour: BTreeMap<(u64, u64), Vec<usize>> = BTreeMap::new();
        for (at, &(item, colour)) in items.iter().enumerate() {
            by_colour.entry((colour, colours[item.index()])).or_default().push(at);
        }
        let mut new: Vec<Vec<usize>> = by_colour.into_values().filter(|group| !groups.contains(group)).collect();
        new.sort_by(|a, b| b.last().cmp(&a.last()));
        groups.extend(new);
    }
    groups
}

/// Each argument of a node, with a number that is the same for those that could change places.
fn roles(graph: &Graph, user: Value) -> Vec<(Value, u64)> {
    let args = graph[user].args.iter().copied();
    match graph.pure_op(user) {
        Some(Pure::Sum(..)) => {
            let roles = |term: crate::graph::Term| [(term.gate, !term.times as u64), (term.value, term.times as u64)];
            parts(graph, user).into_iter().flat_map(roles).collect()
        }
        Some(Pure::Fold(_)) => args.map(|arg| (arg, 0)).collect(),
        Some(Pure::Binary(op)) if op.commutes() => args.map(|arg| (arg, 0)).collect(),
        Some(Pure::Read(_)) => args.zip([0, 1].into_iter().chain(std::iter::repeat(2))).collect(),
        _ => args.zip(0..).collect(),
    }
}
