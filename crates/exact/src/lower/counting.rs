//! Writes a fragment that reads some items symmetrically in terms of how many items there are of each class.
//!
//! The counts can then be drawn one class at a time, and each forgotten once its totals have it. This is the idea of
//! Icepool (Liu, 2022), and of counting elimination in lifted inference.

use std::collections::BTreeMap;

use oddsmith_dice::Meter;
use oddsmith_program::{Binary, Range};
use rustc_hash::FxHashMap;

use super::symmetry::{Free, Symmetry, fold_of};
use crate::graph::{Fragment, Graph, ONE, Pure, Term, Value, ZERO};
use crate::stop::Result;

/// The most nodes to make in working out what each outcome, or each pair of classes, counts for: about a quarter of a
/// second.
const MOST_NODES: u64 = 1_500_000;
const WORK_A_NODE: u64 = 150;

/// An item, and the position among the outcomes of what it shows. One past the last means that its guard is false.
type Case = (usize, usize);

pub struct Counting<'a> {
    pub fragment: Fragment,
    symmetry: &'a Symmetry,
    outcomes: &'a [i64],
    /// The positions of outcomes that nothing tells apart, in the order in which to draw them.
    pub classes: Vec<Vec<usize>>,
    /// For each total with no free item, the first and last class that counts towards it.
    pub spans: Vec<(Value, usize, usize)>,
    /// Whether items are compared with one another, or with their own totals.
    pub is_nested: bool,
    /// An outcome of each class, and how many items are of that class.
    counts: Vec<(usize, Value)>,
    known: FxHashMap<(Value, [usize; 2]), Value>,
}

impl<'a> Counting<'a> {
    /// `None` if there are too many `outcomes`, which are those of one item.
    pub fn new(
        fragment: &Fragment,
        symmetry: &'a Symmetry,
        outcomes: &'a [i64],
        meter: &mut Meter,
    ) -> Result<Option<Self>> {
        let of_first = |free: Free| symmetry.free.iter().filter(|&&own| own == free).count() as u64;
        let singles = outcomes.len() as u64 * (of_first(Free::One(0)) + symmetry.totals.len() as u64);
        if singles > MOST_NODES {
            return Ok(None);
        }
        meter.spend(WORK_A_NODE * (singles + fragment.graph.len() as u64))?;
        let (classes, spans, counts, known) = Default::default();
        let fragment = fragment.clone();
        let mut counting = Self { fragment, symmetry, outcomes, classes, spans, is_nested: false, counts, known };
        counting.classify();
        let inner = symmetry.totals.keys().filter(|total| symmetry.free[total.index()] == Free::One(0)).count();
        let pairs = (counting.classes.len() as u64).pow(2).saturating_mul(2 * of_first(Free::Two(0, 1)) + inner as u64);
        if pairs > MOST_NODES {
            return Ok(None);
        }
        meter.spend(WORK_A_NODE * pairs)?;
        Ok(Some(counting))
    }

    fn graph(&mut self) -> &mut Graph {
        &mut self.fragment.graph
    }

    /// The totals with no free item.
    fn outer(&self) -> impl Iterator<Item = Value> + use<'a> {
        let Symmetry { totals, free, .. } = self.symmetry;
        totals.keys().copied().filter(|total| free[total.index()] == Free::None)
    }

    fn is_read(&self, total: Value) -> bool {
        matches!(self.fragment.graph.pure_op(total), Some(Pure::Read(_)))
    }

    /// For each node, whether it follows from one item and no total over the items. And one such node of each form
    /// that a node or a part of any other sort reads.
    fn features(&self) -> (Vec<bool>, Vec<Value>) {
        let (graph, Symmetry { free, totals, .. }) = (&self.fragment.graph, self.symmetry);
        let (mut simple, mut features) = (vec![false; graph.len()], BTreeMap::new());
        for value in (0..free.len() as u32).map(Value) {
            let fits = |arg: &Value| simple[arg.index()] || free[arg.index()] == Free::None;
            let read: Vec<Value> = match (free[value.index()], totals.get(&value)) {
                (Free::One(_), None) if graph[value].args.iter().all(fits) => {
                    simple[value.index()] = true;
                    continue;
                }
                (Free::None, None) => continue,
                (Free::None, Some(total)) => {
                    let others = total.each.iter().filter(|term| !(fits(&term.gate) && fits(&term.value)));
                    others.chain(&total.pair).flat_map(|term| [term.gate, term.value]).collect()
                }
                _ => graph[value].args.clone(),
            };
            features
                .extend(read.into_iter().filter(|arg| simple[arg.index()]).map(|arg| (self.symmetry.form(arg), arg)));
        }
        (simple, features.into_values().collect())
    }

    /// The classes that count towards a narrow total, such as the number of aces, come together, so that it is
    /// finished and forgotten soon. A pool's faces come from the highest.
    fn classify(&mut self) {
        let (symmetry, outcomes) = (self.symmetry, 0..self.outcomes.len());
        let (simple, features) = self.features();
        let is_simple = |arg: Value| simple[arg.index()] || symmetry.free[arg.index()] == Free::None;
        // What each outcome makes of each total and feature, and the sets of outcomes that should come together.
        let (mut columns, mut supports, mut faces) = (Vec::<Vec<Value>>::new(), Vec::new(), Vec::new());
        for total in self.outer() {
            let mut each = symmetry.totals[&total].each.clone();
            each.retain(|term| is_simple(term.gate) && is_simple(term.value));
            if self.is_read(total) {
                for part in each {
                    faces = outcomes.clone().map(|outcome| self.value(part.value, &[(0, outcome)])).collect();
                    columns.push(faces.clone());
                }
            } else if !each.is_empty() {
                let coefficients: Vec<Value> =
                    outcomes.clone().map(|at| self.worth(total, &each, &[(0, at)])).collect();
                let neutral = neutral(fold_of(self.graph(), total)).unwrap_or(ZERO);
                supports.push((Some(total), outcomes.clone().filter(|&at| coefficients[at] != neutral).collect()));
                columns.push(coefficients);
            }
        }
        self.is_nested = !features.is_empty();
        for feature in features {
            let item = symmetry.free[feature.index()].items().next().expect("a feature has an item");
            let column: Vec<Value> = outcomes.clone().map(|outcome| self.value(feature, &[(item, outcome)])).collect();
            let mut alike: BTreeMap<Value, Vec<usize>> = BTreeMap::new();
            column.iter().enumerate().for_each(|(outcome, &value)| alike.entry(value).or_default().push(outcome));
            let mut alike = Vec::from_iter(alike.into_values());
            alike.sort_unstable();
            supports.extend(alike.into_iter().map(|outcomes| (None, outcomes)));
            columns.push(column);
        }

        supports.sort_by_key(|(_, support): &(_, Vec<usize>)| support.len());
        let mut order: Vec<usize> = supports.iter().flat_map(|(_, support)| support).copied().chain(outcomes).collect();
        let graph = &self.fragment.graph;
        order.sort_by_key(|&at| faces.get(at).map(|&shown| std::cmp::Reverse(graph.constant(graph[shown].args[1]))));
        let (mut numbers, mut class_of) = (FxHashMap::default(), vec![usize::MAX; self.outcomes.len()]);
        for outcome in order {
            if class_of[outcome] == usize::MAX {
                let (coefficients, next) =
                    (Vec::from_iter(columns.iter().map(|column| column[outcome])), numbers.len());
                class_of[outcome] = *numbers.entry(coefficients).or_insert(next);
                self.classes.resize(numbers.len(), Vec::new());
                self.classes[class_of[outcome]].push(outcome);
            }
        }
        for (total, support) in supports {
            let classes = support.iter().map(|&outcome| class_of[outcome]);
            self.spans
                .extend(total.zip(classes.clone().min().zip(classes.max())).map(|(at, ends)| (at, ends.0, ends.1)));
        }
    }

    /// If the items are dice of pools, and are the same dice in each: the face that each class shows, if any.
    /// `Some` of nothing if they are in no pool, and `None` if a face is not a constant.
    pub fn faces(&mut self) -> Option<Vec<Option<i64>>> {
        let mut shown = Vec::new();
        for total in self.outer().filter(|&total| self.is_read(total)) {
            shown.push(&self.symmetry.totals[&total].each[..]);
        }
        let Some(&[first]) = shown.first().copied() else { return shown.is_empty().then(Vec::new) };
        if self.is_nested || shown.iter().any(|&each| each != [first]) {
            return None;
        }
        let is_guarded = self.symmetry.items[0].guard != ONE;
        let examples = Vec::from_iter(self.classes.iter().map(|class| class[0]));
        let absent = self.outcomes.len();
        let mut face = |outcome: usize| {
            let shown = self.value(first.value, &[(0, outcome)]);
            let graph = &self.fragment.graph;
            match graph[shown].args[..] {
                [ZERO, _] => Some(None),
                [ONE, face] => graph.constant(face).map(Some),
                _ => None,
            }
        };
        (!is_guarded || face(absent)?.is_none()).then(|| examples.into_iter().map(face).collect())?
    }

    /// The fragment with so many items in each class. Where they are the dice of a `roll`, pools read that.
    pub fn finish(mut self, counts: Vec<Value>, roll: Option<Value>) -> Fragment {
        let items = &self.symmetry.items;
        self.counts = self.classes.iter().map(|class| class[0]).zip(counts).collect();
        if items[0].guard != ONE {
            let present = items.iter().map(|item| Term::gated(item.guard, ONE).scaled(-1)).collect();
            let absent = self.graph().sum(items.len() as i64, present);
            self.counts.push((self.outcomes.len(), absent));
        }
        for total in self.outer() {
            let rebuilt = if self.is_read(total) { self.read(total, roll) } else { self.total(total, None) };
            self.graph().replace(total, rebuilt);
        }
        self.fragment
    }

    fn read(&mut self, read: Value, roll: Option<Value>) -> Value {
        let total = &self.symmetry.totals[&read];
        let mut args = self.graph()[read].args[..2].to_vec();
        args.extend(total.own.iter().map(|part| part.value).chain(roll));
        for part in total.each.iter().filter(|_| roll.is_none()) {
            for (shown, count) in self.by_worth(None, |counting, case| counting.value(part.value, &[(0, case)])) {
                let graph = self.graph();
                let (dice, face) = (graph[shown].args[0], graph[shown].args[1]);
                let dice = product(graph, count, dice);
                args.extend((dice != ZERO).then(|| graph.pure(Pure::Shown, vec![dice, face])));
            }
        }
        let reading = self.graph().pure_op(read).cloned().expect("a read is pure");
        self.graph().pure(reading, args)
    }

    /// What `value` is where its items show these outcomes.
    fn value(&mut self, value: Value, cases: &[Case]) -> Value {
        let (symmetry, absent) = (self.symmetry, self.outcomes.len());
        let own: Vec<Case> = (symmetry.free[value.index()].items())
            .filter_map(|item| cases.iter().copied().find(|case| case.0 == item))
            .collect();
        let Some(&(item, outcome)) = own.first() else {
            let guarded = cases.iter().find(|&&(item, _)| symmetry.guards(value, item));
            return guarded.map_or(value, |&(_, outcome)| if outcome == absent { ZERO } else { ONE });
        };
        if value == symmetry.items[item].value {
            let word = self.outcomes.get(outcome).copied().unwrap_or(0);
            return self.graph().word(word);
        }
        let key = (value, [outcome, own[own.len() - 1].1]);
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let result = if symmetry.totals.contains_key(&value) {
            self.total(value, Some(own[0]))
        } else {
            let args = self.graph()[value].args.clone().into_iter().map(|arg| self.value(arg, &own)).collect();
            let pure = self.graph().pure_op(value).cloned().expect("only a pure node has free items");
            self.graph().pure(pure, args)
        };
        self.known.insert(key, result);
        result
    }

    fn terms(&mut self, parts: &[Term], cases: &[Case]) -> Vec<Term> {
        let term =
            |term: &Term| Term { gate: self.value(term.gate, cases), value: self.value(term.value, cases), ..*term };
        parts.iter().map(term).collect()
    }

    /// What some parts of a sum or a fold come to.
    fn worth(&mut self, total: Value, parts: &[Term], cases: &[Case]) -> Value {
        let terms = self.terms(parts, cases);
        combine(self.graph(), total, 0, terms)
    }

    /// Each worth that an item can have, and how many items have it, leaving out the one in `apart`.
    fn by_worth(
        &mut self,
        apart: Option<Case>,
        mut worth: impl FnMut(&mut Self, usize) -> Value,
    ) -> Vec<(Value, Value)> {
        let mut counted = Vec::new();
        for (outcome, count) in self.counts.clone() {
            let worth = worth(self, outcome);
            counted.push((worth, Term::of(count, 1)));
            counted.extend(apart.filter(|case| case.1 == outcome).map(|_| (worth, Term::of(ONE, -1))));
        }
        add_up(self.graph(), counted)
    }

    /// A sum or a fold from the counts, where its free item, if it has one, is as in `case`.
    fn total(&mut self, value: Value, case: Option<Case>) -> Value {
        let (total, fold) = (&self.symmetry.totals[&value], fold_of(self.graph(), value));
        let mut terms = self.terms(&total.own, case.as_slice());
        if !total.each.is_empty() {
            let coefficients = self.by_worth(case, |counting, outcome| {
                counting.worth(value, &total.each, &[case.as_slice(), &[(total.example, outcome)]].concat())
            });
            terms.extend(weighed(self.graph(), fold, &coefficients));
        }
        if !total.pair.is_empty() {
            let (counts, mut counted) = (self.counts.clone(), Vec::new());
            let pairs_of = Pure::Table((0..=self.symmetry.items.len() as i64).map(|n| n * (n - 1) / 2).collect());
            for (first, &(a, of_a)) in counts.iter().enumerate() {
                for &(b, of_b) in &counts[first..] {
                    let (worth, graph) = (self.worth(value, &total.pair, &[(0, a), (1, b)]), self.graph());
                    if Some(worth) != neutral(fold) {
                        let pairs =
                            if a == b { graph.pure(pairs_of.clone(), vec![of_a]) } else { product(graph, of_a, of_b) };
                        counted.push((worth, Term::of(pairs, 1)));
                    }
                }
            }
            let coefficients = add_up(self.graph(), counted);
            terms.extend(weighed(self.graph(), fold, &coefficients));
        }
        let constant = self.graph().terms(value).map_or(0, |(constant, _)| constant);
        combine(self.graph(), value, constant, terms)
    }
}

/// The worth that adds nothing to a sum, or to a fold that has one.
fn neutral(fold: Option<Binary>) -> Option<Value> {
    match fold {
        None | Some(Binary::Or) => Some(ZERO),
        Some(Binary::And) => Some(ONE),
        Some(_) => None,
    }
}

/// A sum or a fold like `total`.
fn combine(graph: &mut Graph, total: Value, constant: i64, terms: Vec<Term>) -> Value {
    match fold_of(graph, total) {
        Some(op) => graph.fold(op, terms.iter().map(|term| term.value).chain(neutral(Some(op))).collect()),
        None => graph.sum(constant, terms),
    }
}

fn product(graph: &mut Graph, count: Value, worth: Value) -> Value {
    match graph.constant(worth) {
        Some(times) => graph.sum(0, vec![Term::of(count, times)]),
        None => graph.binary(Binary::Mul, count, worth),
    }
}

/// Each worth once, in the order in which they first come, with the sum of its terms.
fn add_up(graph: &mut Graph, counted: Vec<(Value, Term)>) -> Vec<(Value, Value)> {
    let (mut places, mut sums) = (FxHashMap::default(), Vec::new());
    for (worth, term) in counted {
        let place = *places.entry(worth).or_insert(sums.len());
        sums.resize(places.len(), (worth, Vec::new()));
        sums[place].1.push(term);
    }
    sums.into_iter().map(|(worth, terms)| (worth, graph.sum(0, terms))).collect()
}

/// The parts that so many items of each worth give. Some count is above 0.
fn weighed(graph: &mut Graph, fold: Option<Binary>, coefficients: &[(Value, Value)]) -> Vec<Term> {
    let known: Option<Vec<i64>> = coefficients.iter().map(|&(worth, _)| graph.constant(worth)).collect();
    let extremes = known.map_or(Range::ANY, Range::spanning);
    let part = |&(worth, count): &(Value, Value)| {
        let (held, absent) = (graph.binary(Binary::Lt, ZERO, count), graph.binary(Binary::Le, count, ZERO));
        let value = match fold {
            None => product(graph, count, worth),
            Some(Binary::And) => graph.binary(Binary::Or, absent, worth),
            Some(Binary::Or) => graph.and(held, worth),
            Some(op) => {
                let worst = if op == Binary::Max { extremes.low } else { extremes.high };
                graph.sum(worst, vec![Term::gated(held, worth), Term::gated(held, ONE).scaled(worst.wrapping_neg())])
            }
        };
        Term::of(value, 1)
    };
    coefficients.iter().filter(|&&(worth, _)| Some(worth) != neutral(fold)).map(part).collect()
}
