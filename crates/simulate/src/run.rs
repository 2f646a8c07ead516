//! Shares a run's trials out over threads.
//!
//! The trials are cut into tasks by their number alone, and each task has its own random sequence, so
//! threads change nothing but the time.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock};

use oddsmith_program::{Distribution, Failure, Site};
use rayon::prelude::*;

use crate::compiler::Compiler;
use crate::kernel::{Flow, Halt};
use crate::machine::Machine;
use crate::pools::Source;
use crate::survey::Survey;
use crate::tally::Totals;
use crate::{Plan, Stopped};

/// Groups of trials, for jackknife intervals.
const GROUPS: u64 = 32;
const MOST_TASKS_IN_GROUP: u64 = 8;
const TRIALS_TO_REPORT: u64 = 1 << 16;
/// A block that has taken this many rough cycles may hold an endless loop.
const SUSPECT_WORK: u64 = 1 << 28;

struct Run<'a> {
    source: &'a Source<'a>,
    plan: &'a Plan<'a>,
    compiler: Compiler<'a>,
    tasks: usize,
    next_task: AtomicUsize,
    /// The lowest task that has failed.
    failed_task: AtomicUsize,
    failure: Mutex<Option<Failure>>,
    totals: Mutex<Totals<'a>>,
    endless: OnceLock<Option<Site>>,
}

pub fn run(source: &Source, plan: &Plan) -> Result<Vec<Distribution>, Stopped> {
    let survey = Survey::new(&source.program, true);
    let (lanes, groups) = (survey.lanes(), GROUPS.min(plan.trials));
    let tasks_in_group = (plan.trials / (GROUPS * 16 * lanes as u64)).clamp(1, MOST_TASKS_IN_GROUP);
    let run = Run {
        source,
        plan,
        compiler: Compiler::new(source, survey, plan.simd.available(), lanes),
        tasks: (groups * tasks_in_group) as usize,
        next_task: AtomicUsize::new(0),
        failed_task: AtomicUsize::new(usize::MAX),
        failure: Mutex::new(None),
        totals: Mutex::new(Totals::new(&source.program, groups as usize, tasks_in_group as usize)),
        endless: OnceLock::new(),
    };
    (0..rayon::current_num_threads().min(run.tasks)).into_par_iter().for_each(|_| run.work());
    if run.is_cancelled() {
        return Err(Stopped::Interrupted);
    }
    match locked(&run.failure).take() {
        Some(failure) => Err(Stopped::Failed(failure)),
        None => Ok(locked(&run.totals).distributions(plan.trials)),
    }
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().expect("no thread has panicked")
}

impl Run<'_> {
    fn is_cancelled(&self) -> bool {
        self.plan.cancel.is_some_and(|cancel| cancel.load(Relaxed))
    }

    fn work(&self) {
        let (mut machine, mut unreported) = (Machine::new(&self.source.program), 0);
        for task in
            std::iter::repeat_with(|| self.next_task.fetch_add(1, Relaxed)).take_while(|&task| task < self.tasks)
        {
            let failure = match self.task(task, &mut machine, &mut unreported).map_err(|halt| *halt) {
                Ok(()) => continue,
                Err(Halt::Failed(failure)) => failure,
                Err(Halt::Endless(site, _)) => Failure::endless(&site),
                Err(_) => return,
            };
            let mut lowest = locked(&self.failure);
            if self.failed_task.fetch_min(task, Relaxed) > task {
                *lowest = Some(failure);
            }
        }
        self.report(unreported);
    }

    fn report(&self, trials: u64) {
        self.plan.progress.filter(|_| trials > 0).inspect(|progress| progress(trials));
    }

    fn task(&self, task: usize, machine: &mut Machine, unreported: &mut u64) -> Flow {
        let before = |task: usize| (u128::from(self.plan.trials) * task as u128 / self.tasks as u128) as u64;
        // A task that starts again does not count its trials twice.
        let (trials, mut counted) = (before(task + 1) - before(task), 0);
        self.compiler.persist(|compiled| {
            machine.state.random.seed([self.plan.seed, self.plan.stream, task as u64]);
            machine.state.tally.clear();
            let mut done = 0;
            while done < trials {
                let lanes = (trials - done).min(compiled.lanes as u64);
                self.watch(task, 0)?;
                machine.run(compiled, lanes as usize, &|work| self.watch(task, work))?;
                done += lanes;
                *unreported += done.saturating_sub(counted);
                counted = counted.max(done);
                if *unreported >= TRIALS_TO_REPORT {
                    self.report(std::mem::take(unreported));
                }
            }
            Ok(())
        })?;
        locked(&self.totals).add(task, &mut machine.state.tally);
        Ok(())
    }

    fn watch(&self, task: usize, work: u64) -> Flow {
        if self.is_cancelled() || self.failed_task.load(Relaxed) < task {
            return Err(Box::new(Halt::Abandoned));
        }
        match (work >= SUSPECT_WORK).then(|| self.endless.get_or_init(|| self.find_endless())) {
            Some(Some(site)) => Err(Box::new(Halt::Endless(site.clone(), u64::MAX))),
            _ => Ok(()),
        }
    }

    /// A whole block would take minutes to reach the limit on rounds. So this runs single trials, without
    /// whatever only feeds a metric, to see whether one of them does.
    fn find_endless(&self) -> Option<Site> {
        let survey = Survey::new(&self.source.program, false);
        let compiler = Compiler::new(self.source, survey, self.plan.simd.available(), 1);
        let watch = |_| if self.is_cancelled() { Err(Box::new(Halt::Abandoned)) } else { Ok(()) };
        let mut machine = Machine::new(&self.source.program);
        let ended = compiler.persist(|compiled| {
            machine.state.random.seed([self.plan.seed, self.plan.stream, u64::MAX]);
            let mut work = 0;
            while work < SUSPECT_WORK / 4 {
                work += machine.run(compiled, 1, &watch)? + 64 * compiled.steps.len() as u64 + 64;
            }
            Ok(())
        });
        match ended.map_err(|halt| *halt) {
            Err(Halt::Endless(site, _)) => Some(site),
            _ => None,
        }
    }
}
