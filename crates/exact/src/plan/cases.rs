//! Rolls that share a rolled bonus or size of die are not independent, and so are no pool. For each value of what they
//! share they are, so the trial is solved once for each. This is cutset conditioning (Pearl, 1988).

use super::modules::{self, Module, Planner};
use crate::graph::{Fragment, ONE, Value};
use crate::states::Engine;
use crate::stop::Result;

/// Each case is planned afresh, in about a millisecond.
const MOST_CASES: usize = 256;
/// Fewer dice are quickly listed with what they share.
const FEWEST_FREED: usize = 6;
/// So many of the most shared values are tried. A try costs a copy of the graph.
const CANDIDATES: usize = 3;

/// Fragments that stand for that of a whole trial, each with its probability.
pub fn cases(fragment: Fragment, plan: Planner, engine: &mut Engine) -> Result<Vec<(f64, Fragment)>> {
    let (mut done, mut open) = (Vec::new(), vec![(1.0, MOST_CASES, fragment)]);
    while let Some((weight, room, fragment)) = open.pop() {
        let shared = shared(&fragment, engine)?.filter(|it| fragment.graph[it.root].range.count() <= room as u64);
        let odds = shared.as_ref().map(|shared| shared.odds(&fragment.graph, plan, engine)).transpose()?.flatten();
        let Some((shared, odds)) = shared.zip(odds) else {
            done.push((weight, fragment));
            continue;
        };
        for &(word, chance) in &odds.outcomes {
            engine.meter.spend(200 * fragment.graph.len() as u64)?;
            open.push((weight * chance, room / odds.outcomes.len(), shared.fixed(&fragment, word)));
        }
    }
    Ok(done)
}

/// A module that, once fixed, leaves many others that are dice of a pool.
fn shared(fragment: &Fragment, engine: &mut Engine) -> Result<Option<Module>> {
    let uses = fragment.graph.uses();
    let is_shared = |value: &Value| uses[value.index()] >= FEWEST_FREED && fragment.graph.constant(*value).is_none();
    if !fragment.graph.values().any(|value| is_shared(&value)) {
        return Ok(None);
    }
    engine.meter.spend(20 * fragment.graph.len() as u64)?;
    let mut candidates = modules::under(fragment, ONE);
    let before = dice(fragment, &candidates);
    candidates.retain(|module| is_shared(&module.root));
    candidates.sort_by_key(|module| std::cmp::Reverse(uses[module.root.index()]));
    for candidate in candidates.into_iter().take(CANDIDATES) {
        engine.meter.spend(100 * fragment.graph.len() as u64)?;
        let fixed = candidate.fixed(fragment, fragment.graph[candidate.root].range.high);
        if dice(&fixed, &modules::under(&fixed, ONE)) >= before + FEWEST_FREED - 1 {
            return Ok(Some(candidate));
        }
    }
    Ok(None)
}

/// How many of its modules are sorted, or read often enough to be counted by face.
fn dice(fragment: &Fragment, modules: &[Module]) -> usize {
    let (uses, is_sorted) = (fragment.graph.uses(), modules::sorted(&fragment.graph));
    modules
        .iter()
        .map(|module| module.root.index())
        .filter(|&root| is_sorted[root] || uses[root] >= FEWEST_FREED)
        .count()
}
