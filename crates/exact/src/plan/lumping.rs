//! A loop need only remember what is read of its variables. This is exact lumping of a Markov chain (Kemeny and Snell,
//! 1960), found from the graph.
//!
//! In "roll six scores again until two are 15 or more, and then price them", the pricing sinks into the loop. A round
//! then reads only the test and the price, so those become the state, and are worked out as the scores are rolled.

use std::rc::Rc;

use oddsmith_dice::Meter;
use oddsmith_program::Range;
use rustc_hash::FxHashMap;

use crate::graph::{Body, Fragment, GAIN, Graph, MOST_GAIN, ONE, Op, Pure, Source, Term, Value, ZERO};
use crate::stop::Result;

/// With fewer variables there is too little to forget to pay for the search.
const FEWEST: usize = 3;

pub fn with_loops_lumped(fragment: &Fragment, meter: &mut Meter) -> Result<Option<Fragment>> {
    let mut lumped: Option<Fragment> = None;
    for pass in [add_rewards, sink, rotate] {
        // Each change numbers the nodes afresh, but leaves as many loops.
        for done in 0.. {
            let fragment = lumped.as_ref().unwrap_or(fragment);
            let body = |node: Value| match &fragment.graph[node].op {
                Op::Random(Source::Loop(body))
                    if body.round.outputs.len() >= 2 + FEWEST || !body.rewards.is_empty() =>
                {
                    Some((node, body))
                }
                _ => None,
            };
            let Some((node, body)) = fragment.graph.values().filter_map(body).nth(done) else { break };
            meter.spend(10 * fragment.graph.len() as u64 + 40 * body.round.graph.len() as u64)?;
            if let Some(changed) = pass(fragment, node, body) {
                meter.spend(200 * (changed.graph.len() as u64 + body.round.graph.len() as u64))?;
                lumped = Some(changed.normalized());
            }
        }
    }
    Ok(lumped)
}

/// All that follows from some values alone.
struct Function<'g> {
    graph: &'g Graph,
    arguments: Vec<Value>,
    is_inside: Vec<bool>,
    /// What the rest of the fragment reads of it.
    results: Vec<Value>,
}

impl<'g> Function<'g> {
    fn of(fragment: &'g Fragment, arguments: Vec<Value>) -> Self {
        let graph = &fragment.graph;
        let (mut is_inside, mut is_read) = (vec![false; graph.len()], vec![false; graph.len()]);
        arguments.iter().for_each(|argument| is_inside[argument.index()] = true);
        fragment.outputs.iter().for_each(|output| is_read[output.index()] = true);
        for value in graph.values() {
            let mut args = graph[value].args.iter().filter(|&&arg| graph.constant(arg).is_none()).peekable();
            if graph.pure_op(value).is_some() && args.peek().is_some() && args.clone().all(|arg| is_inside[arg.index()])
            {
                is_inside[value.index()] = true;
            } else {
                args.for_each(|arg| is_read[arg.index()] = true);
            }
        }
        let results = graph.values().filter(|value| is_inside[value.index()] && is_read[value.index()]).collect();
        Self { graph, arguments, is_inside, results }
    }

    /// Whether it gives fewer numbers than it takes, truths aside, or else sorts them.
    fn forgets(&self) -> bool {
        let numbers = |values: &[Value]| values.iter().filter(|&&value| self.graph[value].range.count() > 2).count();
        let is_die = |value: &Value| self.graph.pure_op(*value) == Some(&Pure::Shown);
        let sorts = self.graph.values().any(|value| self.is_inside[value.index()] && is_die(&value));
        numbers(&self.arguments) >= FEWEST
            && !self.results.iter().any(|result| is_die(result) || self.arguments.contains(result))
            && numbers(&self.results) < numbers(&self.arguments) + usize::from(sorts)
    }

    /// Its results in another graph, for these arguments there.
    fn apply(&self, to: &mut Graph, arguments: &[Value]) -> Vec<Value> {
        let mut copies = FxHashMap::from_iter(self.arguments.iter().copied().zip(arguments.iter().copied()));
        for value in
            self.graph.values().filter(|value| self.is_inside[value.index()] && !self.arguments.contains(value))
        {
            let node = &self.graph[value];
            let args =
                node.args.iter().map(|arg| self.graph.constant(*arg).map_or_else(|| copies[arg], |word| to.word(word)));
            let args = args.collect();
            let copy = to.add(node.op.clone(), args, node.range);
            if to.constant(copy).is_none() {
                to.describe(copy, node.range.union(Range::only(0)), node.name);
            }
            copies.insert(value, copy);
        }
        self.results.iter().map(|result| copies[result]).collect()
    }

    /// As [`Function::apply`]. A gate that the arguments share is put on the results instead.
    fn apply_gated(&self, to: &mut Graph, arguments: &[Value]) -> Vec<Value> {
        let only_term =
            |&value: &Value| match to.terms(value).map(|(constant, terms)| (constant, Vec::from_iter(terms))) {
                Some((0, terms)) if terms.len() == 1 => Some(terms[0]),
                _ => None,
            };
        let terms: Option<Vec<Term>> = arguments.iter().map(only_term).collect();
        let Some(terms) = terms.filter(|terms| terms.iter().all(|term| term.gate == terms[0].gate)) else {
            return self.apply(to, arguments);
        };
        let inner = Vec::from_iter(terms.iter().map(|&term| to.sum(0, vec![Term { gate: ONE, ..term }])));
        let results = self.apply(to, &inner);
        self.where_true(to, terms[0].gate, results)
    }

    /// `results` where `gate` is true, and otherwise those for arguments that are all 0.
    fn where_true(&self, to: &mut Graph, gate: Value, results: Vec<Value>) -> Vec<Value> {
        let otherwise = self.apply(to, &vec![ZERO; self.arguments.len()]);
        let either = |(result, otherwise): (Value, Value)| {
            let terms = [Term::gated(gate, result), Term::of(otherwise, 1), Term::gated(gate, otherwise).scaled(-1)];
            let either = to.sum(0, terms.into());
            to.describe(either, to[result].range.union(to[otherwise].range), None);
            either
        };
        results.into_iter().zip(otherwise).map(either).collect()
    }
}

fn with_round(body: &Body, round: Fragment) -> Op {
    let Body { records, counts, site, .. } = body;
    Op::Random(Source::Loop(Rc::new(Body {
        round,
        records: records.clone(),
        counts: *counts,
        rewards: Vec::new(),
        site: site.clone(),
    })))
}

/// Where only a sum of the loop's counter and other rewards is read, the counter takes their gains too.
fn add_rewards(fragment: &Fragment, node: Value, body: &Body) -> Option<Fragment> {
    let (graph, left) = (&fragment.graph, 2 + body.round.inputs.len());
    let outs = Vec::from_iter(
        graph.values().filter(|&value| matches!(graph[value].op, Op::Out(_)) && graph[value].args == [node]),
    );
    // The one sum that reads a column, and its term.
    let term = |column: usize| {
        let out = *outs.iter().find(|&&out| matches!(graph[out].op, Op::Out(own) if own == column))?;
        let mut uses =
            graph.values().flat_map(|user| graph[user].args.iter().filter(move |&&arg| arg == out).map(move |_| user));
        let sum = uses.next().filter(|_| uses.next().is_none() && !fragment.outputs.contains(&out))?;
        Some((sum, graph.terms(sum)?.1.find(|term| term.value == out)?))
    };
    let (sum, counted) = term(body.round.outputs.len() - left).filter(|_| body.records.is_none())?;
    let joins = |&(at, column): &(usize, usize)| {
        term(column).filter(|&(own, term)| own == sum && term.gate == counted.gate).map(|(_, term)| (at, column, term))
    };
    let joined = Some(Vec::from_iter(body.rewards.iter().filter_map(joins))).filter(|joined| !joined.is_empty())?;

    // A variable that is not among a fragment's inputs is 0, which leaves what it gains. Its columns stay, as zeros.
    let Fragment { graph: mut round, mut inputs, mut outputs, effects } = body.round.clone();
    let mut gains = vec![Term::of(outputs[GAIN], counted.times)];
    for &(at, column, term) in &joined {
        gains.extend(
            [2 + at, left + column].map(|place| Term::of(std::mem::replace(&mut outputs[place], ZERO), term.times)),
        );
        inputs[at] = round.input(Range::only(0));
    }
    outputs[GAIN] = round.sum(0, gains);
    let round = round.fragment(&inputs, &outputs, &effects);
    if round.graph[round.outputs[GAIN]].range.magnitude() > MOST_GAIN {
        return None;
    }

    let (mut added, (constant, terms)) = (fragment.clone(), graph.terms(sum)?);
    let rewritten = |term: Term| match joined.iter().find(|joined| joined.2 == term) {
        Some(&(at, ..)) => Term { value: std::mem::replace(&mut added.graph[node].args[1 + at], ZERO), ..term },
        None if term == counted => Term { times: 1, ..term },
        None => term,
    };
    let terms = terms.map(rewritten).collect();
    let total = added.graph.sum(constant, terms);
    added.graph.replace(sum, total);
    added.graph[node].op = with_round(body, round);
    Some(added)
}

/// Lets the loop at `node` leave what is worked out from the values that it leaves, in place of those.
fn sink(fragment: &Fragment, node: Value, body: &Body) -> Option<Fragment> {
    let (graph, left) = (&fragment.graph, 2 + body.round.inputs.len());
    let column = |value: Value| match graph[value].op {
        Op::Out(column) if graph[value].args == [node] => Some((value, body.round.outputs.get(left + column).copied())),
        _ => None,
    };
    let (outs, inner): (Vec<Value>, Vec<Value>) =
        graph.values().filter_map(column).filter_map(|(out, inner)| Some((out, inner?))).unzip();
    let function = Some(Function::of(fragment, outs)).filter(Function::forgets)?;

    let mut round = body.round.clone();
    let (results, ends) = (function.apply_gated(&mut round.graph, &inner), round.graph.not(round.outputs[0]));
    round.outputs.truncate(left);
    round.outputs.extend(results.into_iter().map(|result| round.graph.gate(ends, result)));

    let mut sunk = fragment.clone();
    sunk.graph[node].op = with_round(body, round.normalized());
    for (counter, _) in graph.values().filter_map(column).filter(|(_, inner)| inner.is_none()) {
        sunk.graph[counter].op = Op::Out(function.results.len());
    }
    let outs =
        function.results.iter().enumerate().map(|(column, &result)| sunk.graph.out(node, column, graph[result].range));
    let outs = outs.collect();
    for (&old, new) in function.results.iter().zip(function.where_true(&mut sunk.graph, graph[node].args[0], outs)) {
        sunk.graph.replace(old, new);
    }
    Some(sunk)
}

/// Lets the loop at `node` carry what a round reads of the variables that it rolls afresh, in place of those.
fn rotate(fragment: &Fragment, node: Value, body: &Body) -> Option<Fragment> {
    // Each try is a pass over the round, and nearly all that succeed do so in the first two.
    const TRIES: usize = 4;
    let old = body.records.is_none().then_some(&body.round)?;
    let (mut fresh, mut tries) = (Vec::from_iter(0..old.inputs.len()), 0..TRIES);
    let function = loop {
        let (function, before) = (Function::of(old, fresh.iter().map(|&at| old.inputs[at]).collect()), fresh.len());
        fresh.retain(|&at| {
            !function.results.contains(&old.inputs[at]) && !function.is_inside[old.outputs[2 + at].index()]
        });
        if fresh.len() == before {
            break Some(function).filter(Function::forgets)?;
        }
        tries.next().filter(|_| fresh.len() >= FEWEST)?;
    };
    // The fresh variables' own items of a list that has one for each variable, and the rest.
    let apart = |items: &[Value]| -> [Vec<Value>; 2] {
        [true, false]
            .map(|is_fresh| (0..items.len()).filter(|at| fresh.contains(at) == is_fresh).map(|at| items[at]).collect())
    };

    let (mut graph, left) = (old.graph.clone(), 2 + old.inputs.len());
    let ([nexts, mut state], [_, mut inputs]) = (apart(&old.outputs[2..left]), apart(&old.inputs));
    state.extend(function.apply_gated(&mut graph, &nexts));
    for &result in &function.results {
        let input = graph.input(old.graph[result].range);
        graph.describe(input, Range::ANY, old.graph[function.arguments[0]].name);
        graph.replace(result, input);
        inputs.push(input);
    }
    let round = graph.fragment(&inputs, &[&old.outputs[..2], &state, &old.outputs[left..]].concat(), &old.effects);

    let (mut rotated, args) = (fragment.clone(), &fragment.graph[node].args);
    let [firsts, others] = apart(&args[1..]);
    let firsts = function.apply(&mut rotated.graph, &firsts);
    (rotated.graph[node].op, rotated.graph[node].args) =
        (with_round(body, round), [&args[..1], &others, &firsts].concat());
    Some(rotated)
}
