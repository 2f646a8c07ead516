//! Slices: the part of a trial that some results depend on. Metrics with little in common are solved apart, so
//! that their states add up and do not multiply.

use oddsmith_dice::Meter;

use super::Lifter;
use crate::graph::{Fragment, Op, Pure, Value};
use crate::stop::{Result, Stop};

/// A set of nodes.
#[derive(Default)]
pub struct Slice(Vec<bool>);

impl Slice {
    pub fn contains(&self, value: &Value) -> bool {
        self.0.get(value.index()) == Some(&true)
    }
}

/// Effects that are sure to be solved together, with all that they need and the sources of chance among that.
struct Bundle {
    effects: Vec<Value>,
    needed: Vec<Value>,
    chance: Vec<Value>,
}

/// An effect is solved along with others if it adds no chance to them and so few values to keep. Each value can
/// multiply their states, where solving it apart only repeats their draws.
const FEW_MORE: usize = 6;
/// A check is solved apart from effects with this many times its sources of chance.
const MANY: usize = 4;
/// With fewer sources of chance, a slice for each effect is cheap enough to make.
const MUCH_CHANCE: usize = 64;

impl Lifter<'_> {
    /// Adds what `roots` depend on to `slice`, and gives what is new to it.
    pub fn extend(&self, slice: &mut Slice, roots: &[Value]) -> Vec<Value> {
        let (mut open, mut added) = (roots.to_vec(), Vec::new());
        slice.0.resize(self.graph.len(), false);
        while let Some(value) = open.pop() {
            if !std::mem::replace(&mut slice.0[value.index()], true) {
                added.push(value);
                let args = self.needs.get(&value).unwrap_or(&self.graph[value].args);
                open.extend(args.iter().filter(|arg| !slice.0[arg.index()]));
            }
        }
        added
    }

    /// The slice of `outputs` and `effects`, ready to plan.
    pub fn cut(
        &mut self,
        inputs: &[Value],
        outputs: &[Value],
        effects: &[Value],
        meter: &mut Meter,
    ) -> Result<Fragment> {
        let mut slice = Slice::default();
        let mut needed = self.extend(&mut slice, &[outputs, effects].concat());
        meter.spend(100 * needed.len() as u64 + self.graph.len() as u64)?;
        for each in self.loops.iter().filter(|each| slice.contains(&each.node)) {
            meter.spend(200 * u64::from(each.inside.end.0 - each.inside.start.0) + 4 * self.graph.len() as u64)?;
            each.close(&mut self.graph, &slice);
        }
        needed.retain(|value| self.open_effects.binary_search(value).is_ok());
        Ok(self.graph.fragment(inputs, outputs, &needed))
    }

    /// The effects, in groups to solve together. Those with checks come first, because a trial that has failed
    /// one goes on to make junk in the others.
    pub fn groups(&self, meter: &mut Meter) -> Result<Vec<Vec<Value>>> {
        let mut in_loop = vec![false; self.graph.len()];
        self.loops.iter().for_each(|each| in_loop[each.inside.start.index()..each.inside.end.index()].fill(true));
        let mut bundles = self.bundles(&in_loop, meter)?;
        bundles.sort_by_key(|bundle| std::cmp::Reverse((bundle.chance.len(), bundle.needed.len())));

        // Each with its effects, and how many sources of chance it has.
        let mut groups: Vec<(Slice, Vec<Value>, usize)> = Vec::new();
        for Bundle { effects, needed, chance } in bundles {
            meter.spend(10 * groups.len() as u64 + 4 * needed.len() as u64)?;
            let simple = chance.iter().filter(|value| !in_loop[value.index()]).count() <= 3;
            let is_check = matches!(self.graph[effects[0]].op, Op::Check(..)) && !in_loop[effects[0].index()];
            let fits = |(slice, _, most): &(Slice, _, usize)| {
                // A check of one item among many would tell it from the rest.
                if is_check && (1..=most / MANY).contains(&chance.len()) {
                    return false;
                }
                let more = needed.iter().filter(|value| !slice.contains(value) && self.combines(**value));
                chance.iter().all(|value| slice.contains(value)) && (simple || more.count() <= FEW_MORE)
            };
            let place = groups.iter().position(fits).unwrap_or_else(|| {
                groups.push((Slice::default(), Vec::new(), chance.len()));
                groups.len() - 1
            });
            self.extend(&mut groups[place].0, &effects);
            groups[place].1.extend(effects);
        }
        let mut groups: Vec<Vec<Value>> = groups.into_iter().map(|(_, effects, _)| effects).collect();
        groups.sort_by_key(|effects| !effects.iter().any(|&effect| matches!(self.graph[effect].op, Op::Check(..))));
        Ok(groups)
    }

    /// A loop, or a check in one, goes with the effect that needs most chance, if that is much and it adds none. A long
    /// trial has hundreds of those, which each need nearly all of it.
    fn bundles(&self, in_loop: &[bool], meter: &mut Meter) -> Result<Vec<Bundle>> {
        // The inputs here are loops and their variables.
        let is_chance = |value: &Value| match self.graph[*value].op {
            Op::Input => in_loop[value.index()],
            Op::Roll { .. } | Op::Random(_) | Op::Pure(Pure::Read(_)) => true,
            _ => false,
        };
        let (mut bundles, mut longest) = (Vec::<Bundle>::new(), None::<(Slice, usize)>);
        for &effect in self.effects.iter().rev() {
            let is_record = matches!(self.graph[effect].op, Op::Record(_));
            if let Some((slice, place)) = longest.as_mut().filter(|_| !is_record && in_loop[effect.index()]) {
                let added = self.extend(slice, &[effect]);
                meter.spend(10 * added.len() as u64)?;
                if !added.iter().any(is_chance) {
                    bundles[*place].effects.push(effect);
                    bundles[*place].needed.extend(added);
                    continue;
                }
                added.iter().for_each(|value| slice.0[value.index()] = false);
            }
            let mut slice = Slice::default();
            let needed = self.extend(&mut slice, &[effect]);
            meter.spend(15 * needed.len() as u64 + self.graph.len() as u64 / 16)?;
            if needed.iter().any(|&value| self.graph[value].op.is_continuous()) {
                return Err(Stop::NotDiscrete);
            }
            let chance: Vec<Value> = needed.iter().copied().filter(is_chance).collect();
            if chance.len() > longest.as_ref().map_or(MUCH_CHANCE, |&(_, place)| bundles[place].chance.len()) {
                longest = Some((slice, bundles.len()));
            }
            bundles.push(Bundle { effects: vec![effect], needed, chance });
        }
        bundles.reverse();
        Ok(bundles)
    }

    fn combines(&self, value: Value) -> bool {
        self.graph[value].args.iter().filter(|&&arg| self.graph.constant(arg).is_none()).count() > 1
    }
}
