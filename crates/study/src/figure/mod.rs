//! Works out a study's formulas at a point, running the scenario where they need it.

mod generator;
mod large;
mod race;
mod reading;
pub mod staged;
mod steps;
mod visits;

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use oddsmith_check::study::{self, Form, Formula};
use oddsmith_check::tree::Expr;
use oddsmith_compile::{Constant, Setup};
use oddsmith_results::Figure;
use oddsmith_syntax::Diagnostic;
use oddsmith_syntax::ast::Operator;

use crate::Result;
use crate::plan::{Plan, Point, number, params_once_each};
use crate::runner::{Measured, Purpose, Runner, Search, each, in_parallel};
use crate::seed::Effort;
use crate::statistics::{CLEARLY, Uncertain};
pub use race::rounds;
pub use reading::{Reading, Unit, holds};
pub use steps::settings_listed;
pub use visits::{Visit, VisitLog};

/// A search compiles so many settings ahead of their runs, and holds their Programs meanwhile.
const BATCH: usize = 128;

/// How the runs of a formula are to be made.
#[derive(Clone, Copy)]
pub struct Evaluator<'a> {
    pub runner: &'a Runner<'a>,
    purpose: Purpose,
    effort: Effort,
    search: Option<&'a Search>,
    log: Option<&'a VisitLog>,
}

/// Reads formulas at one point.
pub struct Reader<'a> {
    pub evaluator: Evaluator<'a>,
    pub point: Point,
    pub setup: Setup<'a>,
    ruled_out: OnceCell<Option<Diagnostic>>,
    run: OnceCell<Arc<Measured>>,
    stats: RefCell<Vec<Option<Reading>>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(runner: &'a Runner<'a>, purpose: Purpose) -> Self {
        Self { runner, purpose, effort: runner.effort, search: None, log: None }
    }

    /// With the `log` that is to note where its figures are read.
    pub fn logging(self, log: Option<&'a VisitLog>) -> Self {
        Self { log, ..self }
    }

    /// For the runs of `search`, unless they are part of one already.
    pub fn searching(self, search: &'a Search) -> Self {
        if self.purpose == Purpose::Answers {
            self
        } else {
            Self { purpose: Purpose::Answers, ..self.backing_off(search) }
        }
    }

    /// For runs that give up on the exact engine where `search` finds that it mostly falls back.
    pub fn backing_off(self, search: &'a Search) -> Self {
        Self { search: Some(search), ..self }
    }

    /// For runs on trials that nothing has yet been chosen by.
    pub fn afresh(self) -> Self {
        Self { effort: Effort { generation: self.effort.generation + 1, ..self.effort }, ..self }
    }

    /// Whether its runs have only some of their trials.
    pub fn is_screening(self) -> bool {
        self.runner.is_screening(self.effort)
    }

    /// Tells the search of the runs that `formula` may need at `points`. A mistake waits for the run that has it.
    pub fn meet(self, points: &[&Point], formula: &Formula) -> Result<()> {
        let (runner, needs) = (self.runner, self.runner.plan.needs(formula));
        let Some(search) = self.search.filter(|_| needs.runs && !runner.workload.is_dry_run()) else { return Ok(()) };
        let others = (0..if needs.other_variant { runner.plan.variants.len() } else { 0 }).map(Some);
        let identities = in_parallel(points, |&point| {
            let identify = |variant| {
                self.if_allowed(&Point { variant, ..point.clone() }, |reader| runner.identify(&reader.setup)).ok()?
            };
            Ok([point.variant].into_iter().chain(others.clone()).filter_map(identify).collect::<Vec<_>>())
        })?;
        search.meet(identities.into_iter().flatten());
        Ok(())
    }

    /// Does `work`, which reads `formula`, at each of the points of a search.
    pub fn at_each<R: Send>(
        self,
        points: &[&Point],
        formula: &Formula,
        work: impl Fn(&Point) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let needs = self.runner.plan.needs(formula);
        if !needs.runs || needs.generator {
            return each(points, needs.generator, |point| work(point));
        }
        let mut done = Vec::with_capacity(points.len());
        for batch in points.chunks(BATCH) {
            self.meet(batch, formula)?;
            done.extend(self.each(batch, false, |point| work(point))?);
            self.runner.drop_prepared();
        }
        Ok(done)
    }

    /// Does `work`, which makes runs, for each item.
    pub fn each<T: Sync, R: Send>(
        self,
        items: &[T],
        has_generator: bool,
        work: impl Fn(&T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        match self.search {
            Some(search) if !has_generator && !self.runner.workload.is_dry_run() => {
                self.runner.in_waves(search, items, work)
            }
            _ => each(items, has_generator, work),
        }
    }

    /// Does `work` at `point`, and adds the point to any error.
    pub fn at<T>(self, point: &Point, work: impl FnOnce(&Reader<'a>) -> Result<T>) -> Result<T> {
        let plan = self.runner.plan;
        let reader = plan.bind(point).map(|setup| Reader {
            evaluator: self,
            point: point.clone(),
            setup,
            ruled_out: OnceCell::new(),
            run: OnceCell::new(),
            stats: RefCell::new(vec![None; plan.tree.studies.stats.len()]),
        });
        self.runner.watch.go_on()?;
        reader.and_then(|reader| work(&reader)).map_err(|error| plan.at_point(error, point))
    }

    /// As [`Evaluator::at`], but `None` where a `require` rules the point out.
    pub fn if_allowed<T>(self, point: &Point, work: impl FnOnce(&Reader<'a>) -> Result<T>) -> Result<Option<T>> {
        self.at(point, |reader| reader.ruled_out()?.is_none().then(|| work(reader)).transpose())
    }

    /// How much wider than 95% an interval must be taken to settle anything.
    fn caution(self) -> f64 {
        if self.is_screening() { CLEARLY } else { 1.0 }
    }
}

impl<'a> Reader<'a> {
    pub fn plan(&self) -> &'a Plan<'a> {
        self.evaluator.runner.plan
    }

    /// Notes that the figures rest on `expr`, and gives the setup to work it out in.
    pub fn resting_on(&self, expr: &Expr) -> &Setup<'a> {
        self.evaluator.log.filter(|_| !expr.is_literal()).inspect(|log| log.note(&self.point, Some(expr)));
        &self.setup
    }

    pub fn evaluate(&self, expr: &Expr) -> Result<Constant> {
        Ok(self.resting_on(expr).evaluate(expr)?)
    }

    /// Where `with` leads.
    pub fn point_with(&self, settings: &[study::Setting]) -> Result<Point> {
        let worked = |(param, value)| Ok(self.resting_on(value).setting(&param, value).map(|value| (param, value))?);
        Ok(self.point.forcing(params_once_each(&self.setup, settings)?.into_iter().map(worked).collect::<Result<_>>()?))
    }

    pub fn ruled_out(&self) -> Result<Option<&Diagnostic>> {
        if self.ruled_out.get().is_none() {
            _ = self.ruled_out.set(self.setup.ruled_out()?);
        }
        Ok(self.ruled_out.get().and_then(Option::as_ref))
    }

    pub fn run(&self) -> Result<Arc<Measured>> {
        if let Some(run) = self.run.get() {
            return Ok(run.clone());
        }
        if let Some(why) = self.ruled_out()? {
            return Err(why.clone().into());
        }
        let Evaluator { runner, purpose, effort, search, log } = self.evaluator;
        log.inspect(|log| log.note(&self.point, None));
        let run = runner.measure(&self.setup, purpose, effort, search)?;
        Ok(self.run.get_or_init(|| run).clone())
    }

    /// `reading` as a result, named by the text of its formula.
    pub fn figure(&self, formula: &Formula, reading: &Reading) -> Figure {
        reading.figure(self.evaluator.runner.plan.text(formula.span).into())
    }

    pub fn stat(&self, stat: usize) -> Result<Reading> {
        if let Some(known) = &self.stats.borrow()[stat] {
            return Ok(known.clone());
        }
        let reading = self.read(&self.evaluator.runner.plan.tree.studies.stats[stat].formula)?;
        Ok(self.stats.borrow_mut()[stat].insert(reading).clone())
    }

    pub fn read(&self, formula: &Formula) -> Result<Reading> {
        let caution = self.evaluator.caution();
        Ok(match &formula.form {
            Form::Constant(expr) => self.constant(expr)?,
            Form::Question(question) => Reading::of(&self.run()?.answers[*question]),
            Form::Stat(stat) => self.stat(*stat)?,
            Form::Of(inner, variant) if self.point.variant == Some(*variant) => self.read(inner)?,
            Form::Of(inner, variant) => {
                let point = Point { variant: Some(*variant), ..self.point.clone() };
                self.evaluator.if_allowed(&point, |reader| reader.read(inner))?.unwrap_or(Reading::UNKNOWN)
            }
            Form::With(inner, settings) => match self.point_with(settings)? {
                // As `rank = rank - 1` does at the lowest rank. A number that is written out is a mistake.
                point if settings.iter().any(|it| !it.value.is_literal()) && !self.plan().admits(&point) => {
                    Reading::UNKNOWN
                }
                point => self.evaluator.if_allowed(&point, |reader| reader.read(inner))?.unwrap_or(Reading::UNKNOWN),
            },
            Form::Over(generator) => {
                let mut reading = generator::gather(self.evaluator, &self.point, generator)?;
                reading.search.iter_mut().for_each(|search| search.part = Some(self.plan().text(formula.span).into()));
                reading
            }
            Form::Chain(first, rest) => self.chain(first, rest)?,
            Form::Compare(how, sides) => self.read(&sides[0])?.compare(*how, &self.read(&sides[1])?, caution),
            Form::Call(function, args) => {
                reading::call(*function, &args.iter().map(|arg| self.read(arg)).collect::<Result<Vec<_>>>()?, caution)
            }
            Form::If(arms, otherwise) => self.branch(arms, otherwise)?,
        })
    }

    fn constant(&self, expr: &Expr) -> Result<Reading> {
        let value = self.evaluate(expr)?;
        let (number, unit) = match (value.truth(), number(&value)) {
            (Some(truth), _) => (Some(f64::from(truth)), Unit::Truth),
            _ if value == Constant::Unreached => (None, Unit::Never),
            (_, number) if expr.is_percent() => (number, Unit::Share),
            (_, number @ Some(-1.0..=1.0)) => (number, Unit::Fraction),
            (_, number) => (number, Unit::Plain),
        };
        Ok(Reading { number: number.map(Uncertain::exact), unit, ..Reading::UNKNOWN })
    }

    fn chain(&self, first: &Formula, rest: &[(Operator, Formula)]) -> Result<Reading> {
        rest.iter().try_fold(self.read(first)?, |left, (operator, right)| match (operator, left.certain()) {
            (Operator::And, Some(false)) | (Operator::Or, Some(true)) => Ok(left),
            _ => Ok(left.apply(*operator, &self.read(right)?)),
        })
    }

    fn branch(&self, arms: &[(Formula, Formula)], otherwise: &Formula) -> Result<Reading> {
        let Some(((test, then), rest)) = arms.split_first() else { return self.read(otherwise) };
        let test = self.read(test)?;
        match test.certain() {
            Some(true) => self.read(then),
            Some(false) => self.branch(rest, otherwise),
            None => Ok(test.either(self.read(then)?, self.branch(rest, otherwise)?)),
        }
    }
}
