//! The segments of a game: from its start, a decision or the head of a loop around one, to the next of those.
//!
//! The state at each stop is only what can still sway a decision. A variable that is just added into the goal is
//! left out, and what it gains along a segment is a reward.

use std::collections::{BTreeMap, BTreeSet};

use oddsmith_dice::Meter;
use oddsmith_program::{Decision, Expr, Program, Range, Site, Slot, Stmt};
use oddsmith_syntax::Span;
use rustc_hash::FxHashSet;

use crate::graph::{ONE, Term, Value};
use crate::lift::rewrite::is_decision;
use crate::lift::{Lifter, Path, Slice};
use crate::plan::plan;
use crate::run::Plan;
use crate::states::Engine;
use crate::stop::Result;

/// A kind of state. After those of the Program come its start and then its end.
#[derive(Default)]
pub struct Place<'p> {
    pub decision: Option<&'p Decision>,
    pub site: Option<&'p Site>,
    /// The slots that make up the state, in rising order.
    pub keys: Vec<Slot>,
}

impl<'p> Place<'p> {
    /// The designer's variables at a decision, each with the text of the decision and its name.
    fn in_sight(&self) -> impl Iterator<Item = ((Span, &'p str), Slot)> + use<'p> {
        self.decision.into_iter().flat_map(|decision| {
            decision
                .situation
                .iter()
                .filter_map(|(name, shown)| Some(((decision.site.span, &**name), shown.value.slot()?)))
        })
    }
}

struct Segment {
    /// Where it can lead.
    arrivals: Vec<(usize, Path)>,
    checks: Vec<Value>,
}

struct Segments<'p> {
    lifter: Lifter<'p>,
    places: Vec<Place<'p>>,
    segments: Vec<Segment>,
    /// What stands for each slot at the start of a segment, and then for the option taken.
    inputs: Vec<Value>,
    /// For each place, once known: what a unit of each slot outside the state adds to the goal.
    coefficients: Vec<Option<BTreeMap<Slot, i64>>>,
    /// A real goal is not a sum of whole rewards.
    real: bool,
}

/// The places, and a plan for each but the end. From a state and an option, it gives the next place, the reward
/// and the next state.
pub fn plans<'p>(program: &'p Program, real: bool, engine: &mut Engine) -> Result<(Vec<Place<'p>>, Vec<Plan>)> {
    let mut segments = Segments::lift(program, real, &mut engine.meter)?;
    segments.find_keys(&mut engine.meter)?;
    segments.share_keys();
    segments.find_keys(&mut engine.meter)?;
    let plans = (0..segments.segments.len()).map(|place| segments.plan(place, engine)).collect::<Result<_>>()?;
    Ok((segments.places, plans))
}

/// Adds each stop in `block` to `nests`, with the statements around it.
fn find_stops<'p>(block: &'p [Stmt], around: &mut Vec<&'p Stmt>, nests: &mut Vec<Vec<&'p Stmt>>) {
    for stmt in block.iter().filter(|stmt| stmt.any(is_decision)) {
        around.push(stmt);
        if matches!(stmt, Stmt::Let(..) | Stmt::Loop { .. }) {
            nests.push(around.clone());
        }
        stmt.blocks().for_each(|inner| find_stops(inner, around, nests));
        around.pop();
    }
}

impl<'p> Segments<'p> {
    fn lift(program: &'p Program, real: bool, meter: &mut Meter) -> Result<Self> {
        let mut nests = Vec::new();
        find_stops(&program.body, &mut Vec::new(), &mut nests);
        let stops: Vec<&Stmt> = nests.iter().map(|nest| nest[nest.len() - 1]).collect();
        let mut lifter = Lifter::new(program, &stops);
        let (anywhere, mut inputs) = lifter.anywhere();
        let option = lifter.graph.input(Range::TRUTH);
        inputs.push(option);

        nests.push(Vec::new());
        let (mut places, mut segments) = (Vec::new(), Vec::new());
        for nest in &nests {
            let (mut place, mut path) = (Place::default(), anywhere.clone());
            match nest.last() {
                Some(Stmt::Let(slot, Expr::Choose(decision))) => {
                    lifter.assign(&mut path, *slot, option);
                    let shown =
                        decision.sides().flat_map(|it| it.options.iter().map(|option| option.value).chain([it.open]));
                    let keys = BTreeSet::from_iter(shown.filter_map(|operand| operand.slot())).into_iter().collect();
                    place = Place { decision: Some(decision), site: Some(&decision.site), keys };
                }
                Some(Stmt::Loop { site, .. }) => place.site = Some(site),
                _ => path = lifter.start(),
            }
            let before = lifter.effects.len();
            let arrivals = lifter.segment(nest, path, nests.len(), meter)?;
            segments.push(Segment { arrivals, checks: lifter.effects[before..].to_vec() });
            places.push(place);
        }
        places.push(Place::default());
        let coefficients = nests.iter().map(|_| None).chain([Some(BTreeMap::new())]).collect();
        Ok(Self { lifter, places, segments, inputs, coefficients, real })
    }

    /// What a segment gives: the next place and then the next state; and the reward on the way to each place whose
    /// coefficients are known, with its guard.
    fn results(&mut self, place: usize) -> (Vec<Value>, Vec<Term>) {
        let (mut columns, mut rewards) = (vec![Vec::new()], Vec::new());
        for (target, path) in &self.segments[place].arrivals {
            columns[0].push(Term { gate: path.guard, value: ONE, times: *target as i64 });
            let keys = &self.places[*target].keys;
            columns.resize(columns.len().max(1 + keys.len()), Vec::new());
            for (column, &key) in columns[1..].iter_mut().zip(keys) {
                column.push(Term::gated(path.guard, self.lifter.read(path, key.into())));
            }
            if let Some(coefficients) = &self.coefficients[*target] {
                let terms = coefficients
                    .iter()
                    .map(|(&slot, &coefficient)| Term::of(self.lifter.read(path, slot.into()), coefficient));
                let terms = terms.chain([Term::of(path.earned(), 1)]).collect();
                rewards.push(Term::gated(path.guard, self.lifter.graph.sum(0, terms)));
            }
        }
        (columns.into_iter().map(|terms| self.lifter.graph.sum(0, terms)).collect(), rewards)
    }

    /// The slots that `values` depend on.
    fn slots_behind(&self, values: &[Value]) -> Vec<Slot> {
        let slots = &self.inputs[..self.inputs.len() - 1];
        let needed = self.lifter.extend(&mut Slice::default(), values);
        needed.iter().filter_map(|value| Some(Slot(slots.binary_search(value).ok()? as u32))).collect()
    }

    fn inputs(&self, slots: &[Slot]) -> Vec<Value> {
        slots.iter().map(|slot| self.inputs[slot.index()]).chain(self.inputs.last().copied()).collect()
    }

    /// Goes over the places, last first, until none changes.
    fn find_keys(&mut self, meter: &mut Meter) -> Result<()> {
        let mut stale = vec![true; self.segments.len()];
        while let Some(place) = stale.iter().rposition(|&stale| stale) {
            stale[place] = false;
            if self.update(place, meter)? {
                for (stale, segment) in stale.iter_mut().zip(&self.segments) {
                    *stale |= segment.arrivals.iter().any(|&(target, _)| target == place);
                }
            }
        }
        Ok(())
    }

    /// Whether anything changed.
    fn update(&mut self, place: usize, meter: &mut Meter) -> Result<bool> {
        let (mut outputs, rewards) = self.results(place);
        let steering = outputs.len() + if self.real { rewards.len() } else { 0 };
        outputs.extend(rewards.iter().map(|reward| reward.value));
        let slots = self.slots_behind(&outputs);
        let fragment = self.lifter.cut(&self.inputs(&slots), &outputs, &[], meter)?;
        meter.spend((300 + 10 * slots.len() as u64) * fragment.graph.len() as u64)?;

        let (mut keys, mut coefficients) =
            (BTreeSet::from_iter(self.places[place].keys.iter().copied()), BTreeMap::new());
        for (&slot, &input) in slots.iter().zip(&fragment.inputs) {
            let slopes = fragment.graph.slopes(input);
            let mut slopes = fragment.outputs.iter().map(|output| slopes[output.index()]);
            let steers = !slopes.by_ref().take(steering).all(|slope| slope == Some(0));
            let coefficient =
                slopes.next().unwrap_or(Some(0)).filter(|&coefficient| slopes.all(|other| other == Some(coefficient)));
            match coefficient.filter(|_| !steers && !keys.contains(&slot)) {
                Some(0) => {}
                Some(coefficient) => _ = coefficients.insert(slot, coefficient),
                None => _ = keys.insert(slot),
            }
        }
        let (keys, coefficients) = (Vec::from_iter(keys), (!rewards.is_empty()).then_some(coefficients));
        let changed = keys != self.places[place].keys || coefficients != self.coefficients[place];
        (self.places[place].keys, self.coefficients[place]) = (keys, coefficients);
        Ok(changed)
    }

    /// A variable that matters at one copy of a decision is kept at the others too, so that they can be shown as
    /// one, unless that would add to the state anywhere else.
    fn share_keys(&mut self) {
        let mut matter = FxHashSet::default();
        for place in &self.places {
            matter.extend(place.in_sight().filter(|(_, slot)| place.keys.contains(slot)).map(|(variable, _)| variable));
        }
        let mut shared = Vec::new();
        for (target, place) in self.places.iter().enumerate() {
            shared.extend(
                place.in_sight().filter(|(variable, _)| matter.contains(variable)).map(|(_, slot)| (target, slot)),
            );
        }
        shared.retain(|&(target, slot)| self.follows_from_keys(target, slot));
        for (target, slot) in shared {
            let keys = &mut self.places[target].keys;
            if let Err(at) = keys.binary_search(&slot) {
                keys.insert(at, slot);
            }
        }
    }

    /// Whether every segment that leads to `target` can work out `slot` from the state that it has.
    fn follows_from_keys(&mut self, target: usize, slot: Slot) -> bool {
        (0..self.segments.len()).all(|from| {
            let arrival = self.segments[from].arrivals.iter().find(|&&(to, _)| to == target);
            let value = arrival.map(|(_, path)| self.lifter.read(path, slot.into()));
            self.is_known(from, value.as_slice())
        })
    }

    /// Whether `values` depend on no slot outside the state at `place`.
    fn is_known(&self, place: usize, values: &[Value]) -> bool {
        self.slots_behind(values).iter().all(|slot| self.places[place].keys.contains(slot))
    }

    fn plan(&mut self, place: usize, engine: &mut Engine) -> Result<Plan> {
        let (mut outputs, rewards) = self.results(place);
        outputs.insert(1, self.lifter.graph.sum(0, rewards));
        // The other checks have no bearing on the play, and are made when it is followed.
        let bears = |check: &Value| self.is_known(place, &[*check]);
        let checks: Vec<Value> = self.segments[place].checks.iter().copied().filter(bears).collect();
        let fragment = self.lifter.cut(&self.inputs(&self.places[place].keys), &outputs, &checks, &mut engine.meter)?;
        plan(&fragment, engine)
    }
}
