//! A module is a value whose draws nothing else sees, as in the analysis of fault trees (Dutuit and Rauzy, 1996). It
//! can be solved on its own and replaced by one draw. That is done where it makes a die of a pool out of a roll of the
//! designer's own, such as `4d6kh3` or a function with a loop in it.
//!
//! A value is a module if it post-dominates every node that it draws on. The guard of the branch that it stands in is
//! the one thing that it may share.

use std::collections::BTreeSet;

use oddsmith_program::hash::stable_hash;
use oddsmith_program::{Odds, Range};
use rustc_hash::FxHashMap;

use crate::graph::{Draw, Fragment, Graph, ONE, Op, Pure, Source, Term, Value, ZERO};
use crate::run::Plan;
use crate::states::Engine;
use crate::stop::{Result, Stop};

/// A module that is not sorted is worth solving if so many have its shape, since only then can they be a pool.
const FEWEST_ALIKE: usize = 4;

/// What is known of a node that follows from one guard and from draws under it.
#[derive(Clone, Copy, Default)]
struct Closed {
    /// The same for modules that are written alike.
    shape: u64,
    /// The latest post-dominator of a node that it draws on. 0 if it has no chance in it.
    reach: usize,
    is_random: bool,
}

/// Plans the fragment of a module, which is smaller than the one that it lies in.
pub type Planner = fn(&Fragment, &mut Engine) -> Result<Plan>;

pub struct Module {
    pub root: Value,
    guard: Value,
    shape: u64,
}

pub fn with_modules_solved(fragment: &Fragment, plan: Planner, engine: &mut Engine) -> Result<Option<Fragment>> {
    let graph = &fragment.graph;
    let is_start = |value: &Value| {
        is_source(graph, *value) && graph[*value].args[1..].iter().all(|&arg| graph.constant(arg).is_some())
    };
    let starts: Vec<Value> = graph.values().filter(is_start).collect();
    let (uses, is_sorted) = (graph.uses(), sorted(graph));
    if starts.len() < FEWEST_ALIKE && !is_sorted.contains(&true) {
        return Ok(None);
    }
    let (dominators, mut modules) = (post_dominators(fragment), Vec::new());
    for guard in BTreeSet::from_iter(starts.iter().map(|&start| graph[start].args[0])) {
        engine.meter.spend(8 * graph.len() as u64)?;
        modules.extend(find(graph, guard, &dominators));
    }
    // A value that is used once is added in as it is drawn, which is as quick.
    modules.retain(|module| uses[module.root.index()] > 1 || is_sorted[module.root.index()]);
    let mut alike: FxHashMap<u64, usize> = FxHashMap::default();
    modules.iter().for_each(|module| *alike.entry(module.shape).or_default() += 1);
    modules.retain(|module| alike[&module.shape] >= FEWEST_ALIKE || is_sorted[module.root.index()]);
    modules.sort_by_key(|module| std::cmp::Reverse(module.root));

    let (mut solved, mut is_taken) = (None, vec![false; graph.len()]);
    for module in modules {
        if is_taken[module.root.index()] {
            continue;
        }
        let nodes = module.nodes(graph);
        engine.meter.spend(100 * nodes.len() as u64)?;
        let sources: Vec<Value> = nodes.iter().copied().filter(|&value| is_source(graph, value)).collect();
        if matches!(sources[..], [only] if matches!(graph[only].op, Op::Random(Source::Draw(Draw::Odds(_))))) {
            continue;
        }
        let Some(odds) = module.solve(graph, &nodes, plan, engine)? else { continue };
        nodes.iter().for_each(|value| is_taken[value.index()] = true);
        let solved = solved.get_or_insert_with(|| fragment.clone());
        solved.effects.retain(|effect| !sources.contains(effect));
        module.replace(solved, odds);
    }
    Ok(solved.map(|solved| solved.normalized()))
}

/// For each node, whether it is a die of a pool.
pub fn sorted(graph: &Graph) -> Vec<bool> {
    let mut is_sorted = vec![false; graph.len()];
    for value in graph.values().filter(|&value| graph.pure_op(value) == Some(&Pure::Shown)) {
        is_sorted[graph[value].args[1].index()] = true;
    }
    is_sorted
}

pub fn under(fragment: &Fragment, guard: Value) -> Vec<Module> {
    find(&fragment.graph, guard, &post_dominators(fragment))
}

/// Whether a node draws, and does nothing else.
fn is_source(graph: &Graph, value: Value) -> bool {
    match &graph[value].op {
        Op::Random(Source::Loop(body)) => body.records.is_none(),
        op => matches!(op, Op::Random(_) | Op::Roll { .. }),
    }
}

/// For each node, the first that all its uses lead through, or the number of nodes if there is none. The nodes are in
/// order, so one pass back will do (Cooper, Harvey and Kennedy, 2001).
fn post_dominators(fragment: &Fragment) -> Vec<usize> {
    let (graph, end) = (&fragment.graph, fragment.graph.len());
    let mut dominators = vec![0; end];
    fragment.outputs.iter().for_each(|output| dominators[output.index()] = end);
    for user in graph.values().rev().map(Value::index) {
        if dominators[user] == 0 {
            dominators[user] = end;
        }
        for arg in graph[Value(user as u32)].args.iter().filter(|&&arg| graph.constant(arg).is_none()) {
            let (mut a, mut b) = (user, dominators[arg.index()]);
            while b != 0 && a != b && a.max(b) < end {
                if a < b { a = dominators[a] } else { b = dominators[b] }
            }
            dominators[arg.index()] = a.max(b);
        }
    }
    dominators
}

/// The modules under `guard`.
fn find(graph: &Graph, guard: Value, dominators: &[usize]) -> Vec<Module> {
    let (mut closed, mut modules) = (Vec::<Option<Closed>>::with_capacity(graph.len()), Vec::new());
    for value in graph.values() {
        let node = &graph[value];
        let draws = is_source(graph, value);
        let can_be = draws || matches!(node.op, Op::Pure(_) | Op::Out(_));
        if value == guard || !can_be || node.args.iter().any(|arg| closed[arg.index()].is_none()) {
            closed.push((value == guard).then(Closed::default));
            continue;
        }
        let mut own = Closed { is_random: draws, ..Closed::default() };
        for (arg, of_arg) in node.args.iter().filter_map(|arg| Some((arg, closed[arg.index()]?))) {
            own.shape = own.shape.wrapping_add(of_arg.shape);
            if of_arg.is_random {
                (own.is_random, own.reach) = (true, own.reach.max(of_arg.reach).max(dominators[arg.index()]));
            }
        }
        own.shape = stable_hash((own.shape, std::mem::discriminant(&node.op), graph.constant(value)));
        // What is drawn outside the branch belongs to that outer guard.
        let is_outside = draws && node.args[0] != guard && graph.constant(node.args[0]).is_some();
        closed.push((!is_outside).then_some(own));
        if own.is_random && own.reach <= value.index() && !draws && graph.pure_op(value) != Some(&Pure::Shown) {
            modules.push(Module { root: value, guard, shape: own.shape });
        }
    }
    modules
}

/// A module's odds where its guard is true, how much of them is missing, and its value where that is false.
struct Solved {
    odds: Odds,
    lost: f64,
    otherwise: i64,
}

impl Module {
    /// Where its guard is true, if all of them are known.
    pub fn odds(&self, graph: &Graph, plan: Planner, engine: &mut Engine) -> Result<Option<Odds>> {
        let solved = self.solve(graph, &self.nodes(graph), plan, engine)?;
        Ok(solved.filter(|solved| solved.lost == 0.0).map(|solved| solved.odds))
    }

    /// The fragment in which it gives this word.
    pub fn fixed(&self, fragment: &Fragment, word: i64) -> Fragment {
        let (mut fixed, nodes) = (fragment.clone(), self.nodes(&fragment.graph));
        fixed.effects.retain(|effect| !nodes.contains(effect));
        let word = fixed.graph.word(word);
        fixed.graph.replace(self.root, word);
        fixed.normalized()
    }

    /// In order, without its guard.
    fn nodes(&self, graph: &Graph) -> BTreeSet<Value> {
        let (mut nodes, mut open) = (BTreeSet::new(), vec![self.root]);
        while let Some(value) = open.pop() {
            if value != self.guard && nodes.insert(value) {
                open.extend(&graph[value].args);
            }
        }
        nodes
    }

    /// `None` if it can fail or run for ever, which is an error only if some trial takes its branch.
    fn solve(
        &self,
        graph: &Graph,
        nodes: &BTreeSet<Value>,
        plan: Planner,
        engine: &mut Engine,
    ) -> Result<Option<Solved>> {
        let mut alone = Graph::new();
        let inputs = Vec::from_iter((self.guard != ONE).then(|| alone.input(Range::TRUTH)));
        let mut copies = FxHashMap::from_iter([(self.guard, inputs.first().copied().unwrap_or(ONE))]);
        for &value in nodes {
            let node = &graph[value];
            let copy = alone.add(node.op.clone(), node.args.iter().map(|arg| copies[arg]).collect(), node.range);
            alone.describe(copy, node.range, node.name);
            copies.insert(value, copy);
        }
        let (alone, endless) = (alone.fragment(&inputs, &[copies[&self.root]], &[]), engine.endless.clone());
        let guards = Vec::from_iter(inputs.iter().map(|_| vec![1, 0]));
        let outcomes = match plan(&alone, engine).and_then(|mut plan| plan.run(1 + inputs.len(), guards, engine)) {
            Err(Stop::Failed { .. }) => None,
            outcomes => Some(outcomes?),
        };
        engine.endless = endless;
        let Some(outcomes) = outcomes.filter(|all| all.lost(0).endless == 0.0 && !all.list(0).is_empty()) else {
            return Ok(None);
        };
        let odds = Odds::from_weights(outcomes.list(0).map(|at| (outcomes.columns[0][at], outcomes.chances[at])));
        let otherwise = match (inputs.is_empty(), &outcomes.columns[0][outcomes.list(0).end..]) {
            (true, _) => 0,
            (false, &[only]) if outcomes.lost(1).total() == 0.0 => only,
            _ => return Ok(None),
        };
        Ok(Some(Solved { odds, lost: outcomes.lost(0).cut, otherwise }))
    }

    fn replace(&self, fragment: &mut Fragment, Solved { odds, lost, otherwise }: Solved) {
        let (graph, range) = (&mut fragment.graph, odds.range());
        if lost > 0.0 {
            fragment.effects.push(graph.push(
                Op::Random(Source::Draw(Draw::Cut(lost))),
                vec![self.guard, ONE],
                Range::ANY,
            ));
        }
        let drawn = graph.draw(Draw::Odds(odds.into()), vec![self.guard], range);
        let unguarded = if otherwise == 0 { ZERO } else { self.guard };
        let value = graph
            .sum(otherwise, vec![Term::of(drawn, 1), Term::gated(unguarded, ONE).scaled(otherwise.wrapping_neg())]);
        graph.replace(self.root, value);
    }
}
