//! A point of a study, and whose setting of a param wins there: `--set`, then the variant's, then the study's.

use std::hash::Hash;

use oddsmith_compile::{Constant, Param, Setup};
use oddsmith_results::Value;
use oddsmith_syntax::ast::Expr;
use siphasher::sip128::{Hasher128, SipHasher13};

use super::Plan;
use crate::{Error, Result};

pub type Setting = (Param, Constant);

#[derive(Clone, Default)]
pub struct Point {
    pub variant: Option<usize>,
    /// The studies' own, outermost first.
    pub settings: Vec<Setting>,
    pub nudge: Option<Nudge>,
}

/// A step of a sensitivity. It moves the value that one variant starts from, whoever set that.
#[derive(Clone)]
pub struct Nudge {
    pub variant: Option<usize>,
    pub setting: Setting,
}

/// A scenario with the settings of a point in force.
pub struct Bound<'s> {
    pub setup: Setup<'s>,
    pub settings: Vec<Setting>,
}

impl Point {
    pub fn with(&self, param: &Param, value: &Constant) -> Self {
        self.clone().and(param, value)
    }

    pub fn and(mut self, param: &Param, value: &Constant) -> Self {
        self.settings.push((param.clone(), value.clone()));
        self
    }
}

impl<'s> Plan<'s> {
    pub fn bind(&self, point: &Point) -> Result<Bound<'s>> {
        let bind = |variant: &[Setting]| {
            let settings = self.layered(point, variant);
            Ok::<_, Error>(Bound { setup: self.scenario.bind(&settings)?, settings })
        };
        let Some(variant) = point.variant.map(|at| &self.variants[at]) else { return bind(&[]) };
        let mut own = variant.settings.clone();
        for (param, value) in &variant.followers {
            // The nudge comes after, or `skill = skill + 2` would be added to it.
            let comes_after = |nudge: &Nudge| {
                nudge.setting.0 == *param && (self.is_fixed(param) || self.variant_sets(nudge.variant, param))
            };
            let plain = Point { nudge: point.nudge.clone().filter(|nudge| !comes_after(nudge)), ..point.clone() };
            let value = self.scenario.bind(&self.layered(&plain, &own))?.setting(param, value)?;
            own.push((param.clone(), value));
        }
        bind(&own)
    }

    fn layered(&self, point: &Point, variant: &[Setting]) -> Vec<Setting> {
        let mut settings = [&point.settings[..], variant, &self.sets].concat();
        if let Some(Nudge { variant, setting }) = &point.nudge {
            if self.is_fixed(&setting.0) || (*variant == point.variant && self.variant_sets(*variant, &setting.0)) {
                settings.push(setting.clone());
            } else if !self.variant_sets(*variant, &setting.0) {
                settings.insert(0, setting.clone());
            }
        }
        in_force(settings)
    }

    pub fn variant_sets(&self, variant: Option<usize>, param: &Param) -> bool {
        variant.map(|at| &self.variants[at]).is_some_and(|variant| {
            variant.settings.iter().any(|(own, _)| own == param)
                || variant.followers.iter().any(|(own, _)| own == param)
        })
    }

    /// Whether the variant gives `param` one value whatever a study says, as `skill = skill + 2` does not.
    pub fn variant_pins(&self, variant: Option<usize>, param: &Param) -> bool {
        let mut followers = variant.iter().flat_map(|&at| &self.variants[at].followers);
        self.variant_sets(variant, param) && !followers.any(|(own, value)| own == param && self.reads(value, param))
    }

    /// Whether `value` names `param`.
    pub(super) fn reads(&self, value: &Expr, param: &Param) -> bool {
        let name = param.to_string();
        value.any(&mut |part| self.scenario.sources().snippet(part.span) == name)
    }

    /// The same for two points just when every param has the same value at both, however it got it.
    pub fn key(&self, bound: &Bound) -> u128 {
        let own: Vec<_> = self.own_params.iter().map(|(param, _)| bound.setup.value(param).ok()).collect();
        let matters = |(param, value): &&Setting| {
            let others = || bound.settings.iter().filter(|(other, _)| other != param).cloned().collect::<Vec<_>>();
            let unset = || self.scenario.bind(&others()).and_then(|setup| setup.value(param)).ok();
            !self.own_params.iter().any(|(own, _)| own.contains(param)) && unset().as_ref() != Some(value)
        };
        let mut of_rule_sets: Vec<_> = bound.settings.iter().filter(matters).collect();
        of_rule_sets.sort_by(|a, b| a.0.cmp(&b.0));
        digest(&(own, of_rule_sets))
    }

    /// The settings in force, and those of the params that follow them.
    pub fn changed(&self, bound: &Bound) -> Vec<Setting> {
        let unset =
            self.own_params.iter().filter(|(param, _)| !bound.settings.iter().any(|(set, _)| param.contains(set)));
        let followers = unset.filter_map(|(param, before)| {
            bound.setup.value(param).ok().filter(|now| Some(now) != before.as_ref()).map(|now| (param.clone(), now))
        });
        bound.settings.iter().cloned().chain(followers).collect()
    }

    /// Says where in a study an error came up, unless a study inside this one has.
    pub fn at_point(&self, error: Error, point: &Point) -> Error {
        const OPENING: &str = "this happened";
        if error.diagnostic().is_some_and(|error| error.notes.iter().any(|note| note.starts_with(OPENING))) {
            return error;
        }
        let settings = point.nudge.iter().map(|nudge| &nudge.setting).chain(&point.settings);
        let settings: Vec<_> = settings.map(|(param, value)| format!("{param} = {value}")).collect();
        let variant = self.variant_name(point).map(|name| format!("in variant \"{name}\""));
        let with = (!settings.is_empty()).then(|| format!("with {}", settings.join(", ")));
        match variant.into_iter().chain(with).collect::<Vec<_>>().join(" ") {
            nowhere if nowhere.is_empty() => error,
            place => error.amend(|error| error.note(format!("{OPENING} {place}"))),
        }
    }
}

/// The last setting of each param, with parts after their wholes: a sweep of `boss.hp` holds whoever the boss is.
pub fn in_force(settings: Vec<Setting>) -> Vec<Setting> {
    let overlaps = |(at, (param, _)): (usize, &Setting)| {
        settings[..at].iter().any(|(other, _)| other.contains(param) || param.contains(other))
    };
    if !settings.iter().enumerate().any(overlaps) {
        return settings;
    }
    let is_last = |at: &usize| settings[at + 1..].iter().all(|(later, _)| *later != settings[*at].0);
    let mut kept: Vec<_> = (0..settings.len()).filter(is_last).collect();
    let within = |at: usize| {
        settings.iter().filter(|(whole, _)| *whole != settings[at].0 && whole.contains(&settings[at].0)).count()
    };
    kept.sort_by_key(|&at| within(at));
    kept.into_iter().map(|at| settings[at].clone()).collect()
}

/// A hash that is the same on every run, and too wide for two different things to share.
pub fn digest(thing: &impl Hash) -> u128 {
    let mut hasher = SipHasher13::new();
    thing.hash(&mut hasher);
    hasher.finish128().as_u128()
}

pub fn value_of(constant: &Constant) -> Value {
    let plain = constant.truth().map(Value::Truth).or_else(|| constant.number().map(Value::Number));
    plain.unwrap_or_else(|| Value::label(&constant.to_string()))
}

pub fn shown((param, value): &Setting) -> oddsmith_results::Setting {
    oddsmith_results::Setting { name: param.to_string().into(), value: value_of(value) }
}
