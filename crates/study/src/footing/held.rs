//! The settings at which a part of a report holds.

use oddsmith_check::GlobalId;
use oddsmith_check::study::{Form, Formula, Step};
use oddsmith_compile::{Param, Setup};
use oddsmith_results::Setting;
use oddsmith_syntax::FileId;
use rustc_hash::FxHashMap;

use crate::Result;
use crate::figure::Visit;
use crate::plan::{Plan, shown};
use crate::runner::lower_noting;

/// The params that `formula` sets with a `for` or a `with` in every run that it reads. `None` if it reads none.
pub fn always_set(plan: &Plan, formula: &Formula) -> Option<Vec<Param>> {
    let own: Vec<_> = match &formula.form {
        Form::Question(_) => return Some(Vec::new()),
        Form::Stat(stat) => return always_set(plan, &plan.tree.studies.stats[*stat].formula),
        Form::With(_, settings) => settings.iter().collect(),
        Form::Over(generator) => generator.steps.iter().filter_map(Step::setting).collect(),
        _ => Vec::new(),
    };
    let each = formula.parts().into_iter().filter_map(|part| always_set(plan, part));
    let mut set = each.reduce(|all, next| all.into_iter().filter(|param| next.contains(param)).collect())?;
    set.extend(own.iter().filter_map(|setting| plan.param(&setting.param).ok()));
    Some(set)
}

/// What the scenario's own `use` lines set. An assumed param is listed among the assumptions.
fn house_rules(plan: &Plan) -> impl Iterator<Item = Param> {
    let params = plan.tree.global_ids().filter(|&id| !plan.is_assumed(id)).filter_map(|id| plan.tree.param(id));
    let own = params.flat_map(|param| &param.overrides).filter(|setting| setting.param.span.file == FileId(0));
    own.filter_map(|setting| plan.param(&setting.param).ok())
}

/// The params that each run reads, by the id of its visit. `None` if there is no telling.
pub type RunReads = FxHashMap<u64, Option<Vec<GlobalId>>>;

/// Whether a visit reads a param, itself, through its variant, or in a `require` that could rule it out.
fn reads(plan: &Plan, (visit, setup): (&Visit, &Setup), known: &mut RunReads, param: &Param) -> bool {
    let followers = visit.point.variant.iter().flat_map(|&at| &plan.variants[at].followers);
    let required = plan.tree.requirements.iter().map(|claim| &claim.test);
    let mut formulas = visit.constant.iter().chain(followers.map(|follower| follower.value)).chain(required);
    let in_run = || lower_noting(plan, setup, &plan.asked_probes()).ok().map(|(_, read)| read);
    let is_run = visit.constant.is_none();
    (is_run && known.entry(visit.id).or_insert_with(in_run).as_ref().is_none_or(|read| read.contains(&param.global())))
        || formulas.any(|formula| setup.params_read(formula).iter().any(|read| read.overlaps(param)))
}

/// The params that have one value in all the `visits` that leave them alone, or that all move them to one value.
pub fn settings(plan: &Plan, visits: &[Visit], overridden: &[Param], known: &mut RunReads) -> Result<Vec<Setting>> {
    let setups = visits.iter().map(|visit| plan.bind(&visit.point)).collect::<Result<Vec<_>>>()?;
    let mut params: Vec<_> = plan.own_params().filter(|param| !plan.is_assumed(param.global())).cloned().collect();
    let set = setups.iter().flat_map(Setup::settings_in_force).map(|(param, _)| param.clone());
    for param in set.chain(house_rules(plan)) {
        if !params.contains(&param) {
            params.push(param);
        }
    }
    params.retain(|param| !overridden.iter().any(|set| set.overlaps(param)));
    params.sort_by_key(|param| (!plan.tree.global(param.global()).own, param.global()));
    let read = |(visit, setup): (&Visit, &Setup)| visit.constant.as_ref().map(|constant| setup.params_read(constant));
    let named: Vec<_> = visits.iter().zip(&setups).map(read).collect();
    let held = |param: &Param| {
        let reading = |at: &usize| named[*at].as_ref().is_none_or(|read| read.iter().any(|read| read.overlaps(param)));
        let is_moved = |at: &usize| visits[*at].point.moved().any(|(moved, _)| moved.overlaps(param));
        let (moved, left_alone): (Vec<_>, Vec<_>) = (0..visits.len()).filter(reading).partition(is_moved);
        let bearing = if left_alone.is_empty() { moved } else { left_alone };
        let mut values = bearing.into_iter().map(|at| setups[at].value(param).ok());
        let first = values.next()??;
        values.all(|value| value.as_ref() == Some(&first)).then(|| shown(&(param.clone(), first)))
    };
    let mut is_wanted =
        |param: &Param| plan.is_fixed(param) || visits.iter().zip(&setups).any(|it| reads(plan, it, known, param));
    Ok(params.iter().filter_map(|param| held(param).filter(|_| is_wanted(param))).collect())
}
