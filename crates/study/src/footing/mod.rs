//! What each part of a report holds at, and which assumed params it rests on.

mod effect;
mod held;

use std::collections::BTreeSet;

use oddsmith_check::GlobalId;
use oddsmith_compile::{Param, ParamInfo};
use oddsmith_results::Footing;
use rustc_hash::FxHashMap;

use crate::figure::{Visit, VisitLog};
use crate::plan::Plan;
use crate::runner::in_parallel;
use crate::{Result, Watch};
use effect::Examined;
pub use held::always_set;

/// Keeps what it learns of one part for the next, since many share their runs.
pub struct Dependencies<'a> {
    plan: &'a Plan<'a>,
    watch: Watch<'a>,
    examined: FxHashMap<u64, Examined>,
    run_reads: held::RunReads,
    /// The params that it has seen read.
    pub read: Vec<ParamInfo>,
    /// The assumed params that change something.
    pub matter: BTreeSet<GlobalId>,
}

impl<'a> Dependencies<'a> {
    pub fn new(plan: &'a Plan<'a>, watch: Watch<'a>) -> Self {
        let (examined, run_reads) = Default::default();
        Self { plan, watch, examined, run_reads, read: Vec::new(), matter: BTreeSet::new() }
    }

    pub fn footing(&mut self, log: &VisitLog) -> Result<Footing> {
        let (tree, visits) = (self.plan.tree, log.visits());
        let mut rests_on = BTreeSet::new();
        let mut left = if self.plan.has_assumptions() { &visits[..] } else { &[] };
        // Most assumptions show at the first point, so the waves start small.
        while !left.is_empty() {
            let (wave, rest) = left.split_at(left.len().min(1 + visits.len() - left.len()));
            let is_varied = |visit: &Visit, id| visit.point.moved().any(|(param, _)| *param == Param::whole(tree, id));
            let is_open =
                |visit: &Visit, id| !if is_varied(visit, id) { &self.matter } else { &rests_on }.contains(&id);
            for (visit, examined) in wave.iter().zip(self.examine(wave, is_open)?) {
                self.matter.extend(examined.changed_by());
                rests_on.extend(examined.changed_by().filter(|&id| !is_varied(visit, id)));
                self.keep(visit, examined);
            }
            left = rest;
        }
        let assumptions = rests_on.into_iter().map(|id| tree.global(id).name.clone()).collect();
        let settings = held::settings(self.plan, &visits, &log.overridden(), &mut self.run_reads)?;
        Ok(Footing { settings, assumptions })
    }

    /// The assumed params that are read along `log`, whether or not they change anything.
    pub fn assumptions_read(&mut self, log: &VisitLog) -> Result<BTreeSet<GlobalId>> {
        let (visits, mut read) = (log.visits(), BTreeSet::new());
        for (visit, examined) in visits.iter().zip(self.examine(&visits, |_, _| false)?) {
            read.extend(examined.read.iter().map(|info| info.param.global()).filter(|&id| self.plan.is_assumed(id)));
            self.keep(visit, examined);
        }
        Ok(read)
    }

    fn examine(&self, visits: &[Visit], is_open: impl Fn(&Visit, GlobalId) -> bool + Sync) -> Result<Vec<Examined>> {
        in_parallel(visits, |visit| {
            self.watch.go_on()?;
            Ok(effect::examine(self.plan, visit, self.examined.get(&visit.id), |id| is_open(visit, id)))
        })
    }

    fn keep(&mut self, visit: &Visit, examined: Examined) {
        for info in &examined.read {
            if self.read.iter().all(|known| known.param != info.param) {
                self.read.push(info.clone());
            }
        }
        self.examined.insert(visit.id, examined);
    }
}
