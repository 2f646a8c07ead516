//! Where the figures of one part of a report were read: all the points of a small study, and a sample of a large one.
//!
//! The sample does not depend on the order in which the points come, and so not on threads, nor on the machine.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use oddsmith_check::tree::Expr;
use oddsmith_compile::Param;
use oddsmith_program::hash::stable_hash;

use crate::plan::Point;

/// How many points are kept at random, beside the first and the last of each grid.
const SAMPLED: usize = 32;

/// A run, or the working out of a constant.
#[derive(Clone)]
pub struct Visit {
    pub id: u64,
    pub point: Point,
    pub constant: Option<Expr>,
}

#[derive(Default)]
pub struct VisitLog(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    /// The first and the last of the visits that differ only in the values of their settings.
    ends: BTreeMap<u64, [Visit; 2]>,
    /// Those with the lowest ids.
    sample: BTreeMap<u64, Visit>,
    overridden: Vec<Param>,
}

impl VisitLog {
    pub fn note(&self, point: &Point, constant: Option<&Expr>) {
        let place = constant.map(|expr| (expr.span.file.0, expr.span.start, expr.span.end));
        let shape = (point.variant, place, point.settings.len(), point.nudge.as_ref().map(|nudge| nudge.variant));
        let grid = point.moved().fold(stable_hash(shape), |hash, (param, _)| stable_hash((hash, param.to_string())));
        let id = point.moved().fold(grid, |hash, (_, value)| stable_hash((hash, value)));
        let visit = || Visit { id, point: point.clone(), constant: constant.cloned() };
        let kept = &mut *self.kept();
        let ends = kept.ends.entry(grid).or_insert_with(|| [visit(), visit()]);
        for (end, past) in ends.iter_mut().zip([Ordering::Less, Ordering::Greater]) {
            let mut orders = point.moved().zip(end.point.moved()).map(|((_, new), (_, old))| new.order(old));
            if orders.find(|order| order.is_ne()) == Some(past) {
                drop(orders);
                *end = visit();
            }
        }
        if kept.sample.len() < SAMPLED || kept.sample.last_key_value().is_some_and(|(&last, _)| id < last) {
            kept.sample.entry(id).or_insert_with(visit);
        }
        if kept.sample.len() > SAMPLED {
            kept.sample.pop_last();
        }
    }

    /// Notes params that one of its figures sets for itself, so that their usual values do not hold for them all.
    pub fn note_overridden(&self, params: Vec<Param>) {
        self.kept().overridden.extend(params);
    }

    pub fn overridden(&self) -> Vec<Param> {
        self.kept().overridden.clone()
    }

    /// Each once, the ends first.
    pub fn visits(&self) -> Vec<Visit> {
        let kept = self.kept();
        let ends: BTreeMap<_, _> = kept.ends.values().flatten().map(|visit| (visit.id, visit)).collect();
        let others = kept.sample.values().filter(|visit| !ends.contains_key(&visit.id));
        ends.values().copied().chain(others).cloned().collect()
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
