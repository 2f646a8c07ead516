//! One run: compile, find best play, pick an engine, and answer the questions.

use oddsmith_check::study::{Question, Statistic};
use oddsmith_compile::{Capacities, Setup};
use oddsmith_exact::{Budget, Played, Unsolved};
use oddsmith_program::{Distribution, Failure, Format, Interpreter, Program};
use oddsmith_results::Engine;
use oddsmith_simulate::Stopped;

use super::compiled::{Compiled, Form, Outline, Target, compile, with_probes};
use super::policy::policy;
use super::portfolio;
use super::sampling::{Recompile, Sampled, sample};
use super::workload::ProgressShare;
use super::{Answer, Measured, Purpose, Runner};
use crate::seed::{Effort, Key};
use crate::statistics::{self, Found, Source, Uncertain};
use crate::{EngineChoice, Error, Result, Watch};

/// The exact engine may always have this much work: it takes about as long as starting the program.
const FREE_WORK: f64 = 4.5e6;

/// About what the simulator spends on one step of one trial, in the exact engine's units.
const WORK_PER_STEP: f64 = 0.05;
/// The share of that which the exact engine may spend with no end in sight.
const ON_TRUST: f64 = 0.1;

/// Tries again with greater capacities for as long as a trial exceeds those that the compiler speculated on.
pub fn with_capacities<T>(mut attempt: impl FnMut(&Capacities) -> Result<Result<T, Failure>>) -> Result<T> {
    let mut capacities = Capacities::default();
    loop {
        match attempt(&capacities)? {
            Ok(done) => return Ok(done),
            Err(failure) => capacities = capacities.raised_for(&failure).ok_or(failure)?,
        }
    }
}

/// The mean number of steps in a few trials.
pub fn steps_per_trial(program: &Program) -> Result<f64, Failure> {
    const TRIALS: u64 = 8;
    const ENOUGH: u64 = 20_000;
    let (mut interpreter, mut trials) = (Interpreter::new(program), 0);
    while trials < TRIALS && interpreter.steps < ENOUGH {
        interpreter.trial(trials)?;
        trials += 1;
    }
    Ok(interpreter.steps as f64 / trials as f64)
}

pub fn play(program: &Program, work: u64, explains: bool, watch: Watch) -> Result<Result<Played, Failure>> {
    play_within(program, &Budget { cancel: watch.cancel, ..Budget::of(work) }, explains)
}

fn play_within(program: &Program, budget: &Budget, explains: bool) -> Result<Result<Played, Failure>> {
    let solve = if explains { oddsmith_exact::best_play } else { oddsmith_exact::unexplained_play };
    settle(solve(program, budget))
}

fn settle<T>(solved: Result<T, Unsolved>) -> Result<Result<T, Failure>> {
    match solved {
        Ok(solved) => Ok(Ok(solved)),
        Err(Unsolved::Failed(failure)) => Ok(Err(failure)),
        Err(Unsolved::TooLarge(why) | Unsolved::NotDiscrete(why)) => Err(Error::Mistake(why)),
        Err(Unsolved::Interrupted) => Err(Error::Interrupted),
    }
}

pub struct Job<'a> {
    pub runner: &'a Runner<'a>,
    pub setup: &'a Setup<'a>,
    /// What its dice depend on.
    pub key: Key,
    pub purpose: Purpose,
    pub effort: Effort,
    /// Under `auto`.
    pub try_exact: bool,
    pub progress: &'a ProgressShare<'a>,
}

type Solved = (Engine, Outline, Vec<Distribution>);

impl Job<'_> {
    pub fn run(&self) -> Result<Measured> {
        with_probes(self.runner.plan, |probes| self.run_with(probes))
    }

    fn run_with(&self, probes: &[usize]) -> Result<Measured> {
        let mut prepared =
            self.runner.take_prepared(self.key, probes).filter(|_| self.runner.engine != EngineChoice::Exact);
        with_capacities(|capacities| {
            let compile = |form| compile(self.runner.plan, self.setup, probes, capacities, form);
            let form = if self.runner.engine == EngineChoice::Exact { Form::Inlined } else { Form::Usual };
            let Compiled { mut program, targets } = prepared.take().map_or_else(|| compile(form), Ok)?;
            let (mut best_play, mut work_spent) = (None, 0);
            if program.has_decisions() {
                let explains = self.purpose == Purpose::Base;
                let played = match self.solving(Budget::FULL, |budget| play_within(&program, budget, explains))? {
                    Ok(played) => played,
                    Err(failure) => return Ok(Err(failure)),
                };
                best_play =
                    (self.purpose == Purpose::Base).then(|| policy(self.runner.plan, self.setup, &played)).flatten();
                (program, work_spent) = (played.program, played.work);
            }
            let found = self.distributions(program, &|form| Ok(compile(form)?.program), work_spent)?;
            Ok(found.map(|found| Measured { policy: best_play, ..self.measured(&targets, found) }))
        })
    }

    /// Progress is towards the most that any solve may take, since only then is a verdict certain.
    fn solving<T>(&self, budget: Budget, solve: impl FnOnce(&Budget) -> T) -> T {
        let progress = |work: u64| self.progress.spend(work as f64 / Budget::FULL.work as f64);
        solve(&Budget { cancel: self.runner.watch.cancel, progress: Some(&progress), ..budget })
    }

    fn distributions(
        &self,
        program: Program,
        recompile: Recompile,
        work_spent: u64,
    ) -> Result<Result<Solved, Failure>> {
        let runner = self.runner;
        let simulate = |program| self.simulate(program, recompile);
        let budget = match runner.engine {
            _ if !program.routines.is_empty() => return simulate(program),
            EngineChoice::Exact => Budget::FULL,
            EngineChoice::Auto if self.try_exact || work_spent > 0 => match steps_per_trial(&program) {
                Ok(steps) => {
                    // A long job gets fewer trials, so simulating never takes much more than the job's seconds.
                    let most = runner.budget_seconds.map_or(f64::INFINITY, |seconds| 1e9 * seconds);
                    let simulating = most.min(WORK_PER_STEP * steps * runner.usual_trials as f64);
                    let work = |share: f64| {
                        let work = FREE_WORK.max(share * simulating) as u64;
                        work.saturating_add(2 * work_spent).min(Budget::FULL.work)
                    };
                    Budget { if_bounded: work(1.0), ..Budget::of(work(ON_TRUST)) }
                }
                Err(failure) => return Ok(Err(failure)),
            },
            EngineChoice::Auto | EngineChoice::Simulate => return simulate(program),
        };
        // A policy is for the lists as they are written.
        let has_bags = runner.plan.tree.goal.is_none() && *runner.has_bags.get_or_init(|| self.setup.has_bags());
        let with_bags = has_bags.then_some(|| recompile(Form::Bags).ok());
        match self.solving(budget, |budget| portfolio::solve(&program, with_bags, budget)) {
            Err(Unsolved::TooLarge(_) | Unsolved::NotDiscrete(_)) if runner.engine == EngineChoice::Auto => {
                simulate(program)
            }
            solved => Ok(settle(solved)?.map(|(outline, solved)| {
                let engine = Engine::Exact { unresolved: solved.unresolved, converged: solved.converged };
                (engine, outline, solved.distributions)
            })),
        }
    }

    fn simulate(&self, program: Program, recompile: Recompile) -> Result<Result<Solved, Failure>> {
        let (runner, trials) = (self.runner, self.effort.trials);
        let progress = |done: u64| self.progress.spend(done as f64 / runner.effort.trials as f64);
        let plan = oddsmith_simulate::Plan {
            stream: self.effort.stream(),
            progress: Some(&progress),
            cancel: runner.watch.cancel,
            ..oddsmith_simulate::Plan::new(trials, self.key.seed(runner.seed))
        };
        let Sampled { outline, found, is_uncompiled } = sample(program, recompile, &runner.folds, &plan)?;
        runner.state().is_uncompiled |= is_uncompiled;
        match found {
            Ok(distributions) => Ok(Ok((Engine::Simulate { trials }, outline, distributions))),
            Err(Stopped::Failed(failure)) => Ok(Err(failure)),
            Err(Stopped::Interrupted) => Err(Error::Interrupted),
        }
    }

    fn measured(&self, targets: &[Target], found: Solved) -> Measured {
        let (engine, Outline { program: ref outline, ranges }, distributions) = found;
        let id = self.key.run(self.effort);
        let scouting = self.runner.is_screening(self.effort);
        let members = statistics::members((&outline.metrics, &ranges), distributions, engine, scouting);
        let answer = |(at, (question, target)): (usize, (&Question, &Target))| {
            let &Some((metric, share)) = target else { return Answer::default() };
            let is_mean = matches!(question.statistic, Statistic::Prob | Statistic::Mean);
            let is_share = is_mean && outline.metrics[metric].format == Format::Truth;
            let Some(member) = members.iter().find(|member| member.numbers.metric == metric) else {
                return Answer { is_share, ..Answer::default() };
            };
            let found = match question.statistic {
                Statistic::Prob | Statistic::Mean => member.mean(),
                Statistic::Sd => member.sd(),
                Statistic::Median | Statistic::Percentile(_) => member.quantile(share),
            };
            let (is_never, source) = (matches!(found, Found::Never), Source { run: id, question: at });
            let number =
                if let Found::Number(sample) = found { Some(Uncertain::sampled(&sample, source)) } else { None };
            Answer { number, recorded: member.recorded(), is_share, is_never }
        };
        let answers = self.runner.plan.tree.studies.questions.iter().zip(targets).enumerate().map(answer).collect();
        let metrics = match self.purpose {
            Purpose::Answers => Vec::new(),
            purpose => statistics::metrics(outline, &members, self.runner.room_for_outcomes(purpose)),
        };
        Measured { id, engine, answers, metrics: metrics.into(), policy: None }
    }
}
