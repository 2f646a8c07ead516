//! A `balance`: of one param, or of several params or goals.

use oddsmith_results as found;
use serde::Serialize;

use super::figures::{Estimate, Object, Plain};

/// `params` and `first` are those of the first meeting, and null if there is none.
#[derive(Serialize)]
pub struct Balance<'a> {
    variant: Option<&'a str>,
    params: Option<Object<'a, Plain>>,
    #[serde(flatten)]
    first: Estimate,
    left: &'a str,
    right: &'a str,
    recorded: f64,
    crossings: Vec<Crossing<'a>>,
    points: Vec<Point<'a>>,
}

#[derive(Serialize)]
struct Crossing<'a> {
    params: Object<'a, Plain>,
    #[serde(flatten)]
    left: Estimate,
    tied: Option<[Plain; 2]>,
}

#[derive(Serialize)]
struct Point<'a> {
    params: Object<'a, Plain>,
    left: f64,
    right: f64,
    gap: Estimate,
}

impl<'a> Balance<'a> {
    pub fn new(balance: &'a found::Balance) -> Self {
        let points = &balance.points;
        let params = |point: &'a found::BalancePoint| Object::values([(&*balance.param, &point.setting)]);
        let crossings = balance.crossings.iter().map(|crossing| Crossing {
            params: params(&points[crossing.closest]),
            left: Estimate::new(points[crossing.closest].left),
            tied: crossing.tied.map(|(first, last)| [first, last].map(|at| Plain::new(&points[at].setting))),
        });
        let point = |point: &'a found::BalancePoint| Point {
            params: params(point),
            left: point.left.value,
            right: point.right.value,
            gap: Estimate::new(point.gap),
        };
        let first = balance.crossings.first().map(|crossing| &points[crossing.closest]);
        Self {
            variant: balance.variant.as_deref(),
            params: first.map(params),
            first: Estimate::new(first.map(|point| point.left)),
            left: &balance.left,
            right: &balance.right,
            recorded: balance.recorded,
            crossings: crossings.collect(),
            points: points.iter().map(point).collect(),
        }
    }
}

/// `params` and `goals` are those of the nearest settings, and `first` is the first goal's left side there.
#[derive(Serialize)]
pub struct Tuning<'a> {
    variant: Option<&'a str>,
    params: Option<Object<'a, Plain>>,
    #[serde(flatten)]
    first: Estimate,
    goals: Option<Vec<Goal<'a>>>,
    tried: usize,
    out_of: Option<f64>,
    tried_all: bool,
    nearest: Vec<Fit<'a>>,
}

#[derive(Serialize)]
struct Fit<'a> {
    params: Object<'a, Plain>,
    goals: Vec<Goal<'a>>,
}

#[derive(Serialize)]
struct Goal<'a> {
    left: &'a str,
    until: &'static str,
    right: &'a str,
    #[serde(flatten)]
    reached: Estimate,
    target: f64,
    gap: Estimate,
    met: Option<bool>,
}

impl<'a> Tuning<'a> {
    pub fn new(tuning: &'a found::Tuning) -> Self {
        let fit = |fit: &'a found::Fit| {
            let goals = tuning.goals.iter().zip(&fit.attempts).map(|(goal, attempt)| Goal {
                left: &goal.left,
                until: goal.until.sign(),
                right: &goal.right,
                reached: Estimate::new(attempt.left),
                target: attempt.right.value,
                gap: Estimate::new(attempt.gap),
                met: attempt.is_met,
            });
            Fit { params: Object::settings(&fit.settings), goals: goals.collect() }
        };
        let best = tuning.nearest.first();
        let (params, goals) = best.map(fit).map(|fit| (fit.params, fit.goals)).unzip();
        Self {
            variant: tuning.variant.as_deref(),
            params,
            first: Estimate::new(best.map(|fit| fit.attempts[0].left)),
            goals,
            tried: tuning.tried,
            out_of: tuning.out_of,
            tried_all: tuning.out_of.is_none(),
            nearest: tuning.nearest.iter().map(fit).collect(),
        }
    }
}
