//! Whether two settings of the params give the same odds, as far as that is quick to tell.

use std::sync::OnceLock;

use oddsmith_compile::Setup;
use oddsmith_exact::Budget;
use oddsmith_program::{Distribution, Outcome};

use super::compiled::{Compiled, identify};
use crate::Result;
use crate::plan::Plan;

/// About a hundredth of a second.
const BUDGET: Budget = Budget::of(10_000_000);

/// Exact figures that differ by less than this share differ by rounding.
const ROUNDING: f64 = 1e-10;

pub struct Signature {
    fingerprint: u128,
    compiled: Compiled,
    /// `None` if the exact engine cannot give them within the budget.
    odds: OnceLock<Option<Vec<Distribution>>>,
}

impl Signature {
    pub fn of(plan: &Plan, setup: &Setup) -> Result<Self> {
        let (identity, (_, compiled)) = identify(plan, setup)?;
        Ok(Self { fingerprint: identity.fingerprint, compiled, odds: OnceLock::new() })
    }

    /// True if the two have the same Program, or are small enough to solve and have the same odds.
    pub fn is_equivalent(&self, other: &Self) -> bool {
        let same_odds = || {
            let (ours, theirs) = (self.odds()?, other.odds()?);
            Some(ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| are_alike(a, b)))
        };
        self.fingerprint == other.fingerprint
            || (self.compiled.targets == other.compiled.targets && same_odds() == Some(true))
    }

    fn odds(&self) -> Option<&[Distribution]> {
        let program = Some(&self.compiled.program).filter(|it| it.routines.is_empty() && !it.has_decisions());
        let solve = || oddsmith_exact::solve(program?, &BUDGET).ok().filter(|solved| solved.converged);
        self.odds.get_or_init(|| Some(solve()?.distributions)).as_deref()
    }
}

fn are_alike(a: &Distribution, b: &Distribution) -> bool {
    let is_near = |a: f64, b: f64| (a - b).abs() <= ROUNDING * a.abs().max(b.abs());
    // An endless tail is cut off wherever each solve happens to leave it.
    let [ours, theirs] = [a, b].map(|it| Vec::from_iter(it.outcomes.iter().filter(|it| it.probability > ROUNDING)));
    let is_same =
        |(a, b): (&&Outcome, &&Outcome)| a.value == b.value && (a.probability - b.probability).abs() < ROUNDING;
    (a.metric, &a.keys, ours.len()) == (b.metric, &b.keys, theirs.len())
        && [(a.recorded, b.recorded), (a.mean, b.mean), (a.sd, b.sd)].into_iter().all(|(a, b)| is_near(a, b))
        && ours.iter().zip(&theirs).all(is_same)
}
