//! The base runs and each kind of study, from a plan to results.

mod backing;
mod balance;
mod compare;
mod conclude;
mod expect;
mod metagame;
mod params;
mod robustness;
mod row;
mod sensitivity;
mod sweep;
mod tuning;

use oddsmith_check::study::{Needs, Study, StudyKind};
use oddsmith_compile::Scenario;
use oddsmith_results::{Conclusion, Part, Policy, Results};

use crate::figure::{Evaluator, Reader, VisitLog};
use crate::footing::Dependencies;
use crate::plan::{Plan, Point, Wanted};
use crate::runner::{Purpose, Runner, in_parallel};
use crate::{Error, Options, Result, Watch, story};
pub use params::{Declared, declared_params};
use row::Column;

/// Runs a scenario and answers its studies, on the current rayon pool.
///
/// The texts in `options` join the scenario's sources, so that an error can point into them.
pub fn run(scenario: &mut Scenario, options: &Options, watch: Watch) -> Result<Results> {
    let wanted = Wanted::ask(scenario, options, None)?;
    let plan = Plan::new(scenario, wanted, options)?;
    let runner = dry_run(&plan, options, watch)?.into_real_run();
    let Answers { mut results, dependencies, .. } = answer(&runner)?;
    runner.workload.finish();
    if options.examples {
        results.examples = story::examples(&plan, &results.base, options.seed, watch)?;
    }
    described(&runner, &dependencies, results)
}

/// The figures, with what a report needs to say of the scenario.
fn described(runner: &Runner, dependencies: &Dependencies, results: Results) -> Result<Results> {
    let (plan, scenario) = (runner.plan, runner.plan.scenario);
    Ok(Results {
        title: scenario.title().unwrap_or_default().into(),
        description: scenario.description().into(),
        source: scenario.text(),
        seed: runner.seed,
        fewer_trials: runner.fewer_trials(),
        uncompiled: runner.is_uncompiled(),
        params: params::described(plan, dependencies)?,
        imprecise: params::imprecise(runner, &results),
        overruled: params::overruled(plan)?,
        titles: params::titles(plan),
        descriptions: params::descriptions(plan),
        enum_values: params::enum_values(plan.tree),
        key_names: params::key_names(plan),
        ..results
    }
    .with_percent_settings())
}

/// Goes through every study with no figures, to find its mistakes and count its runs before any is made.
pub fn dry_run<'a>(plan: &'a Plan, options: &Options, watch: Watch<'a>) -> Result<Runner<'a>> {
    let runner = Runner::for_dry_run(plan, options, watch)?;
    answer(&runner)?;
    Ok(runner)
}

/// The results so far.
struct Answers<'a> {
    evaluator: Evaluator<'a>,
    dependencies: Dependencies<'a>,
    results: Results,
}

fn answer<'a>(runner: &'a Runner) -> Result<Answers<'a>> {
    let (evaluator, dependencies) =
        (Evaluator::new(runner, Purpose::Study), Dependencies::new(runner.plan, runner.watch));
    let mut answers = Answers { evaluator, dependencies, results: Results::default() };
    answers.base()?;
    // Conclusions come last, since each looks for the study that backs it.
    let mut studies = runner.plan.studies.clone();
    studies.sort_by_key(|study| matches!(study.kind, StudyKind::Conclude(_)));
    for study in studies {
        if let Some(tell) = runner.watch.partial.filter(|_| !runner.workload.is_dry_run()) {
            tell(described(runner, &answers.dependencies, answers.results.clone())?);
        }
        runner.workload.begin_study();
        answers.study(study).map_err(|error| error.in_study(study.span))?;
    }
    Ok(answers)
}

impl Answers<'_> {
    fn base(&mut self) -> Result<()> {
        let (runner, plan) = (self.evaluator.runner, self.evaluator.runner.plan);
        let (points, columns, log) = (plan.base_points(), Column::stats(plan), VisitLog::default());
        // Before any stat, which may read another variant's run and would keep less of it.
        let measured = in_parallel(&points, |point| {
            let run = Evaluator::new(runner, Purpose::Base).logging(Some(&log)).at(point, Reader::run);
            let blame = |error: Error, &at: &usize| error.in_study(plan.variants[at].span);
            run.map_err(|error| point.variant.iter().fold(error, blame))
        })?;
        self.note(Part::Metrics, &log)?;
        let mut stats = vec![Vec::new(); points.len()];
        for column in &columns {
            runner.workload.begin_study();
            let log = VisitLog::default();
            for (point, readings) in points.iter().zip(&mut stats) {
                readings.push(self.evaluator.logging(Some(&log)).at(point, |reader| column.read(reader))?);
            }
            self.note(Part::Stat(column.name.clone()), &log)?;
        }
        for ((point, measured), readings) in points.iter().zip(&measured).zip(&stats) {
            let variant = plan.variant_name(point);
            self.results.policies.extend(measured.policy.clone().map(|policy| Policy { variant, ..policy }));
            self.results.base.push(self.evaluator.at(point, |reader| row::run(reader, &columns, readings))?);
        }
        self.results.comparisons = compare::variants(plan, &measured, &stats);
        Ok(())
    }

    fn study(&mut self, study: &Study) -> Result<()> {
        let (plan, description) = (self.evaluator.runner.plan, &*study.description);
        for point in points_for(plan, study)? {
            let log = VisitLog::default();
            let (evaluator, results) = (self.evaluator.logging(Some(&log)), &mut self.results);
            let parts = match &study.kind {
                StudyKind::Sweep(written) => {
                    add(&mut results.sweeps, Part::Sweep, sweep::answer(evaluator, &log, written, description)?)
                }
                StudyKind::Expect(condition) => add(
                    &mut results.expects,
                    Part::Expect,
                    [expect::answer(evaluator, &point, condition, description)?],
                ),
                StudyKind::Sensitivity(figure) => {
                    let found = sensitivity::answer(evaluator, &point, figure, description)?;
                    add(&mut results.sensitivities, Part::Sensitivity, [found])
                }
                StudyKind::Metagame(question) => add(
                    &mut results.metagames,
                    Part::Metagame,
                    metagame::answer(evaluator, &point, question, description)?,
                ),
                StudyKind::Balance(question) if question.over.len() > 1 || question.goals.len() > 1 => {
                    add(&mut results.tunings, Part::Tuning, [tuning::answer(evaluator, &point, question, description)?])
                }
                StudyKind::Balance(question) => add(
                    &mut results.balances,
                    Part::Balance,
                    [balance::answer(evaluator, &point, question, description)?],
                ),
                StudyKind::Robustness(verdict) => {
                    let found =
                        robustness::answer(evaluator, (&mut self.dependencies, &log), &point, verdict, description)?;
                    add(&mut results.robustness, Part::Robustness, [found])
                }
                StudyKind::Conclude(words) => {
                    let (found, backing) =
                        (conclude::answer(evaluator, words, description)?, backing::of(plan, words, results));
                    let backed = found.into_iter().map(|it| Conclusion { backing: backing.clone(), ..it });
                    add(&mut results.conclusions, Part::Conclusion, backed)
                }
            };
            parts.into_iter().try_for_each(|part| self.note(part, &log))?;
        }
        Ok(())
    }

    fn note(&mut self, part: Part, log: &VisitLog) -> Result<()> {
        if !self.evaluator.runner.workload.is_dry_run() {
            self.results.footings.push((part, self.dependencies.footing(log)?));
        }
        Ok(())
    }
}

/// Gives the parts that the `found` become.
fn add<T>(all: &mut Vec<T>, part: fn(usize) -> Part, found: impl IntoIterator<Item = T>) -> Vec<Part> {
    let before = all.len();
    all.extend(found);
    (before..all.len()).map(part).collect()
}

/// Where a study is answered from.
fn points_for(plan: &Plan, study: &Study) -> Result<Vec<Point>> {
    let needs = study.kind.formulas().into_iter().map(|formula| plan.needs(formula)).fold(Needs::default(), Needs::and);
    let mut points = match &study.kind {
        // These go through the variants themselves.
        StudyKind::Sweep(_) | StudyKind::Conclude(_) => vec![Point::default()],
        StudyKind::Sensitivity(_) => plan.base_points(),
        // Its figures all name their variants, so it has the same answer for each.
        _ if needs.other_variant && !needs.own_variant => vec![Point::default()],
        _ => plan.base_points(),
    };
    if let StudyKind::Balance(question) = &study.kind {
        let params = question.over.iter().map(|over| plan.param(&over.param)).collect::<Result<Vec<_>>>()?;
        points.retain(|point| params.iter().any(|param| balance::is_open(plan, question, point, param)));
    }
    Ok(points)
}
