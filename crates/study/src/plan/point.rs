//! A point of a study, and whose setting of a param wins there: `with`, then `--set`, then the variant's, then the study's.

use oddsmith_compile::{Constant, Param, Setup};

use super::Plan;
use super::value::Setting;
use super::variant::Follower;
use crate::{Error, Result};

#[derive(Clone, Default)]
pub struct Point {
    pub variant: Option<usize>,
    /// The studies' own, outermost first.
    pub settings: Vec<Setting>,
    pub nudge: Option<Nudge>,
    /// Those that have the last word, as a `with` does.
    pub forced: Vec<Setting>,
}

/// A step of a sensitivity or a robustness. It moves the value that one variant starts from, whoever set that.
#[derive(Clone)]
pub struct Nudge {
    pub variant: Option<usize>,
    pub setting: Setting,
}

impl Point {
    pub fn with(&self, param: &Param, value: &Constant) -> Self {
        let mut point = self.clone();
        point.forced.retain(|(forced, _)| forced != param);
        point.settings.push((param.clone(), value.clone()));
        point
    }

    pub fn forcing(&self, settings: Vec<Setting>) -> Self {
        Self { forced: [&self.forced[..], &settings].concat(), ..self.clone() }
    }

    pub fn is_forced(&self, param: &Param) -> bool {
        self.forced.iter().any(|(forced, _)| forced == param)
    }

    pub fn nudged(&self, param: &Param, to: Constant) -> Self {
        Self { nudge: Some(Nudge { variant: self.variant, setting: (param.clone(), to) }), ..self.clone() }
    }

    /// All that studies have set.
    pub fn moved(&self) -> impl Iterator<Item = &Setting> {
        self.nudge.iter().map(|nudge| &nudge.setting).chain(&self.settings).chain(&self.forced)
    }
}

impl<'s> Plan<'s> {
    /// The scenario with the settings of `point` in force.
    pub fn bind(&self, point: &Point) -> Result<Setup<'s>> {
        let bind = |variant: &[Setting]| Ok(self.scenario.bind(&self.layered(point, variant))?);
        let Some(variant) = point.variant.map(|at| &self.variants[at]) else { return bind(&[]) };
        let mut own = variant.settings.clone();
        for Follower { param, value, .. } in variant.followers.iter().filter(|it| !point.is_forced(&it.param)) {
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

    /// The point at which a sweep or a balance has `value` for a param that is not [settled](Plan::is_settled).
    pub fn varied(&self, from: &Point, param: &Param, value: &Constant) -> Point {
        let point = from.with(param, value);
        if self.is_fixed(param) { point.forcing(vec![(param.clone(), value.clone())]) } else { point }
    }

    /// Whether each param is within its range there, which may follow another param.
    pub fn admits(&self, point: &Point) -> bool {
        self.bind(point).is_ok_and(|setup| setup.params().is_ok())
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
        settings.extend_from_slice(&point.forced);
        in_force(settings)
    }

    /// The settings in force, and those of the params that follow them.
    pub fn changed(&self, setup: &Setup) -> Vec<Setting> {
        let settings = setup.settings_in_force();
        let unset = self.own_params.iter().filter(|(param, _)| !settings.iter().any(|(set, _)| param.contains(set)));
        let followers = unset.filter_map(|(param, before)| {
            setup.value(param).ok().filter(|now| Some(now) != before.as_ref()).map(|now| (param.clone(), now))
        });
        settings.iter().cloned().chain(followers).collect()
    }

    /// Says where in a study an error came up, unless a study inside this one has.
    pub fn at_point(&self, error: Error, point: &Point) -> Error {
        const OPENING: &str = "this happened";
        if error.diagnostic().is_some_and(|error| error.notes.iter().any(|note| note.starts_with(OPENING))) {
            return error;
        }
        let settings = in_force(point.moved().cloned().collect());
        let settings: Vec<_> = settings.iter().map(|(param, value)| format!("{param} = {value}")).collect();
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
    let overlaps = |(at, (param, _)): (usize, &Setting)| settings[..at].iter().any(|(other, _)| other.overlaps(param));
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
