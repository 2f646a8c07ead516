//! What a report says of the scenario's params, metrics and stats.

use oddsmith_check::tree::{self, Action, Definition, Expr, Node, Tree};
use oddsmith_check::{GlobalId, Kind};
use oddsmith_compile::{Constant, Options, ParamInfo, ParamRange, Scenario, Setup};
use oddsmith_results::{Basis, Name, Param, Results, Setting, Value};
use oddsmith_syntax::Span;

use crate::Result;
use crate::footing::Dependencies;
use crate::plan::{Plan, Wanted, shown, value_of};
use crate::runner::{Form, RAREST, Runner};

/// A param, as it stands before any variant or study.
#[derive(Clone, Debug)]
pub struct Declared {
    pub info: ParamInfo,
    /// What `as` calls it.
    pub title: Option<String>,
    pub is_percent: bool,
    /// Its enum's values or its table's rows, if it is one of those.
    pub alternatives: Vec<Constant>,
    /// Where its default is written: in its declaration, or in the last `use` that gives it another.
    pub default: Span,
}

/// The scenario's own params and then its rule sets', under the `sets` of `options`. Nothing is compiled or run.
pub fn declared_params(scenario: &mut Scenario, options: &crate::Options) -> Result<Vec<Declared>> {
    Wanted::ask(scenario, options, None)?;
    let plan = Plan::new(scenario, Wanted::Nothing, options)?;
    let setup = plan.unvaried()?;
    let declared = |info: ParamInfo| {
        let id = info.param.global();
        let param = plan.tree.param(id)?;
        let last = param.overrides.iter().rfind(|it| matches!(it.param.node, Node::Global(_)));
        let (title, default) = (plan.tree.global(id).title.clone(), last.map_or(&param.default, |it| &it.value).span);
        let (is_percent, alternatives) = (shows_as_percent(plan.tree, &info), setup.alternatives(&info.value));
        Some(Declared { info, title, is_percent, alternatives, default })
    };
    Ok(setup.all_params()?.into_iter().filter_map(declared).collect())
}

/// The scenario's own params, then those of rule sets that its trial reads.
pub fn read_by(plan: &Plan, setup: &Setup) -> Result<Vec<ParamInfo>> {
    if plan.tree.globals.iter().any(|global| !global.own) {
        setup.compile(&Options {
            probes: &plan.probes(&plan.asked_probes()),
            scalar: Form::Usual.scalar(),
            ..Options::default()
        })?;
    }
    Ok(setup.params()?)
}

/// Those that the base runs read, and then any others that `dependencies` met.
pub fn described(plan: &Plan, dependencies: &Dependencies) -> Result<Vec<Param>> {
    let read = plan.base_points().into_iter().map(|point| read_by(plan, &plan.bind(&point)?));
    let mut infos = [read.collect::<Result<Vec<_>>>()?.concat(), dependencies.read.clone()].concat();
    infos.sort_by_key(|info| (!info.own, info.param.global()));
    infos.dedup_by_key(|info| info.param.global());
    let unvaried = plan.unvaried()?;
    let describe = |info: ParamInfo| Param {
        name: info.param.to_string().into(),
        title: plan.tree.global(info.param.global()).title.clone(),
        value: match value_of(&unvaried.value(&info.param).unwrap_or_else(|_| info.value.clone())) {
            Value::Number(share) if shows_as_percent(plan.tree, &info) => Value::Percent(share),
            value => value,
        },
        range: range(plan, &info),
        from_rule_set: !info.own,
        assumed: plan.is_assumed(info.param.global()),
        matters: dependencies.matter.contains(&info.param.global()),
        fixed: plan.is_fixed(&info.param),
        description: info.description,
    };
    Ok(infos.into_iter().map(describe).collect())
}

/// Its declaration, if that is in the scenario's own file.
fn declared<'s>(plan: &Plan<'s>, info: &ParamInfo) -> Option<&'s tree::Param> {
    plan.tree.param(info.param.global()).filter(|_| info.own)
}

/// Whether `expr` is written as a percentage, or names a const or a param that is.
pub fn is_percent(tree: &Tree, expr: &Expr) -> bool {
    match &expr.bare().node {
        Node::Global(id) => is_declared_percent(tree, *id),
        Node::Range { low, high, .. } => low.is_percent() || high.is_percent(),
        _ => expr.is_percent(),
    }
}

fn shows_as_percent(tree: &Tree, info: &ParamInfo) -> bool {
    matches!(info.range, Some(ParamRange::Interval { percent: true, .. }))
        || is_declared_percent(tree, info.param.global())
}

fn is_declared_percent(tree: &Tree, id: GlobalId) -> bool {
    // A const that names another is not followed, since two may name each other.
    let is_written = |expr: &Expr| !matches!(expr.bare().node, Node::Global(_)) && is_percent(tree, expr);
    match &tree.global(id).definition {
        Definition::Const(value) => is_written(value),
        Definition::Param(param) => param.range.iter().chain([&param.default]).any(is_written),
        _ => false,
    }
}

/// The metrics and stats that some run has too few trials of for `--precision`. A series is named once.
pub fn imprecise(runner: &Runner, results: &Results) -> Vec<Name> {
    let (Some(precision), mut names) = (runner.precision, Vec::new()) else { return Vec::new() };
    let points = results.sweeps.iter().flat_map(|sweep| &sweep.points).filter_map(|point| point.run.as_deref().ok());
    for run in results.base.iter().chain(points) {
        let metrics = run.metrics.iter().filter(|it| precision.is_missed(run.engine, it)).map(|metric| &metric.name);
        let stats =
            run.stats.iter().map(|stat| &stat.figure).filter(|it| it.estimate.is_some() && it.recorded < RAREST);
        for name in metrics.chain(stats.filter(|_| run.engine.basis() == Basis::Sampled).map(|stat| &stat.name)) {
            if !names.contains(name) {
                names.push(name.clone());
            }
        }
    }
    names
}

/// The variants that `--set` overrules, each with what it has in place of its own settings.
pub fn overruled(plan: &Plan) -> Result<Vec<(Name, Vec<Setting>)>> {
    let mut found = Vec::new();
    for (variant, point) in plan.variants.iter().zip(plan.base_points()) {
        let setup = plan.bind(&point)?;
        let followed = variant.followers.iter().map(|it| (&it.param, setup.setting(&it.param, it.value).ok()));
        let wanted = variant.settings.iter().map(|(param, value)| (param, Some(value.clone()))).chain(followed);
        let lost: Vec<_> = wanted.filter(|(param, value)| setup.value(param).ok() != *value).collect();
        let sets = plan.sets.iter().filter(|(set, _)| lost.iter().any(|(param, _)| set == *param));
        let settings: Vec<_> = sets.map(shown).collect();
        found.extend((!settings.is_empty()).then(|| (variant.name.clone(), settings)));
    }
    Ok(found)
}

fn range(plan: &Plan, info: &ParamInfo) -> Option<String> {
    let written = declared(plan, info).and_then(|param| param.range.as_ref()).map(|range| plan.text(range.span));
    written.or_else(|| {
        Some(match info.range.as_ref()? {
            ParamRange::Choices(choices) => Value::List(choices.iter().map(value_of).collect()).to_string(),
            &ParamRange::Interval { low, high, step, percent, .. } => {
                let show = if percent { Value::Percent } else { Value::Number };
                format!(
                    "{}..{}{}",
                    show(low),
                    show(high),
                    step.map_or(String::new(), |step| format!(" step {}", show(step)))
                )
            }
        })
    })
}

pub fn titles(plan: &Plan) -> Vec<(Name, String)> {
    let metrics = plan.tree.metrics.iter().map(|metric| (&metric.name, &metric.title));
    let stats = plan.stats.iter().map(|(_, stat)| (&stat.name, &stat.title));
    metrics.chain(stats).filter_map(|(name, title)| Some((name.clone(), title.clone()?))).collect()
}

pub fn descriptions(plan: &Plan) -> Vec<(Name, String)> {
    let metrics = plan.tree.metrics.iter().map(|metric| (metric.name.clone(), metric.description.clone()));
    let stats = plan.stats.iter().map(|(_, stat)| (stat.name.clone(), stat.description.clone()));
    metrics.chain(stats).filter(|(_, description)| !description.is_empty()).collect()
}

pub fn enum_values(tree: &Tree) -> Vec<Name> {
    let listed = |id| match &tree.global(id).definition {
        Definition::Const(list)
            if let Some(Kind::Enum(of)) = list.kind.item()
                && of.id == id =>
        {
            of.members.to_vec()
        }
        _ => Vec::new(),
    };
    tree.global_ids().flat_map(listed).collect()
}

/// What to call the keys of each series and grid.
pub fn key_names(plan: &Plan) -> Vec<(Name, Vec<String>)> {
    let (tree, mut written) = (plan.tree, vec![Vec::new(); plan.tree.metrics.len()]);
    for body in [&tree.trial].into_iter().chain(tree.functions.iter().map(|function| &function.body)) {
        body.visit_stmts(&mut |stmt| {
            if let Action::Record { metric, keys, .. } = &stmt.action {
                written[*metric].push(&keys[..]);
            }
        });
    }
    let names = |(metric, records): (&tree::Metric, Vec<&[Expr]>)| {
        let name = |at: usize| key_name(plan, records.iter().filter_map(|keys| keys.get(at)).collect());
        (!metric.keys.is_empty()).then(|| (metric.name.clone(), (0..metric.keys.len()).map(name).collect()))
    };
    tree.metrics.iter().zip(written).filter_map(names).collect()
}

/// The first of the ways that a key is written that is not just one of its values, or else the name of its enum.
fn key_name(plan: &Plan, keys: Vec<&Expr>) -> String {
    let general = keys.iter().filter(|key| !key.is_literal()).min_by_key(|key| (key.span.file.0, key.span.start));
    match (general, keys.first().map(|key| &key.kind)) {
        (Some(key), _) => plan.text(key.span),
        (None, Some(Kind::Enum(of))) => of.name.to_string(),
        (None, _) => String::new(),
    }
}
