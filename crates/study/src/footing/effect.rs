//! Whether another value of an assumed param would change a run. No trial is run: the scenario is compiled at that
//! value, and the param changes nothing there if that gives the same Program, or the same exact odds.

use std::sync::Arc;

use oddsmith_check::{GlobalId, List};
use oddsmith_compile::{Constant, ParamInfo, Setup};
use rayon::prelude::*;

use crate::figure::Visit;
use crate::plan::{Plan, Setting, Ticks, decimal};
use crate::runner::Signature;

/// Of more choices than this, only the first and the last are tried.
const MOST_CHOICES: usize = 8;

#[derive(Clone, Default)]
pub struct Examined {
    pub read: Vec<ParamInfo>,
    behaviour: Behaviour,
    /// The assumed params that have been tried, each with whether it changed anything.
    tried: Vec<(GlobalId, bool)>,
}

#[derive(Clone, Default)]
enum Behaviour {
    #[default]
    Fails,
    Trial(Arc<Signature>),
    Gives(Constant),
}

impl Behaviour {
    fn is_equivalent(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Fails, Self::Fails) => true,
            (Self::Trial(ours), Self::Trial(theirs)) => ours.is_equivalent(theirs),
            (Self::Gives(ours), Self::Gives(theirs)) => ours == theirs,
            _ => false,
        }
    }
}

impl Examined {
    pub fn changed_by(&self) -> impl Iterator<Item = GlobalId> {
        self.tried.iter().filter(|(_, changes)| *changes).map(|(id, _)| *id)
    }
}

/// Adds to what is `known` of a visit the effect of each assumed param that it reads, if that `is_open`.
pub fn examine(plan: &Plan, visit: &Visit, known: Option<&Examined>, is_open: impl Fn(GlobalId) -> bool) -> Examined {
    let mut examined = known.cloned().or_else(|| as_it_stands(plan, visit)).unwrap_or_default();
    let is_new = |id| plan.is_assumed(id) && is_open(id) && examined.tried.iter().all(|(tried, _)| *tried != id);
    let open = examined.read.iter().filter(|info| is_new(info.param.global()));
    let open: Vec<_> = open.map(|info| (&info.param, other_values(info))).collect();
    let differs = |settings: Vec<Setting>| {
        let setup = plan.bind(&visit.point.forcing(settings));
        !examined.behaviour.is_equivalent(&setup.map_or(Behaviour::Fails, |setup| behaviour(plan, visit, &setup)))
    };
    // After a study's first point, those still open seldom change anything, so they are first tried all at once.
    let together = |turn: usize| {
        let each = open.iter().filter_map(|(param, values)| Some(((*param).clone(), values.get(turn)?.clone())));
        differs(each.collect())
    };
    let turns = open.iter().map(|(_, values)| values.len()).max().unwrap_or(0);
    let any_may = open.len() == 1 || (0..turns).any(together);
    let tried = open.par_iter().map(|(param, values)| {
        let changes = |value: &Constant| differs(vec![((*param).clone(), value.clone())]);
        (param.global(), values.is_empty() || (any_may && values.iter().any(changes)))
    });
    let tried: Vec<_> = tried.collect();
    examined.tried.extend(tried);
    examined
}

fn as_it_stands(plan: &Plan, visit: &Visit) -> Option<Examined> {
    let setup = plan.bind(&visit.point).ok()?;
    let behaviour = behaviour(plan, visit, &setup);
    // What the variant works out was read before this setup was made.
    let followers = visit.point.variant.iter().flat_map(|&at| &plan.variants[at].followers);
    let followed: Vec<_> = followers.flat_map(|follower| setup.params_read(follower.value)).collect();
    let mut read = setup.params().ok()?;
    if let Some(constant) = &visit.constant {
        let named = [setup.params_read(constant), followed].concat();
        read.retain(|info| named.iter().any(|param| info.param.contains(param)));
    }
    Some(Examined { read, behaviour, tried: Vec::new() })
}

fn behaviour(plan: &Plan, visit: &Visit, setup: &Setup) -> Behaviour {
    match &visit.constant {
        Some(constant) => setup.evaluate(constant).map_or(Behaviour::Fails, Behaviour::Gives),
        None => Signature::of(plan, setup).map(Arc::new).map_or(Behaviour::Fails, Behaviour::Trial),
    }
}

/// Empty where there is no telling what else it could be, as with a label.
fn other_values(info: &ParamInfo) -> Vec<Constant> {
    let mut values = match Ticks::of(info) {
        Some(Ticks::Listed(choices)) if choices.len() <= MOST_CHOICES => choices,
        Some(ticks) => vec![ticks.at(ticks.count() - 1), ticks.at(0)],
        None => vec![altered(&info.value, |number| 4.0 * number.abs() + 1.0), altered(&info.value, |_| 0.0)],
    };
    values.retain(|value| *value != info.value);
    values
}

/// With each number in it changed, and each truth reversed.
fn altered(value: &Constant, change: fn(f64) -> f64) -> Constant {
    let parts = || value.parts().iter().map(|part| altered(part, change)).collect();
    match value {
        Constant::Number(number) => decimal(change(number.approximate())),
        Constant::Truth(truth) => Constant::Truth(!truth),
        Constant::Record(of, _) => Constant::Record(of.clone(), Arc::new(parts())),
        Constant::List(list) => Constant::List(Arc::new(List { items: parts(), keys: list.keys.clone() })),
        other => other.clone(),
    }
}
