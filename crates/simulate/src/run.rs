//! Runs a task's trials in lock-step, block by block.

use std::sync::OnceLock;

use oddsmith_program::{Distribution, Failure, Site};

use crate::analysis::Analysis;
use crate::block_size;
use crate::code::WORD;
use crate::compiler::Compiler;
use crate::cost::CYCLES_A_NANOSECOND;
use crate::kernel::{Flow, Halt};
use crate::machine::{Machine, SUSPECT_WORK, Usage};
use crate::plan::{Plan, Stopped};
use crate::pools::Source;
use crate::tally::Tally;
use crate::tasks::{GROUPS, Task, Worker, share_out};

/// Progress is told no more often than this, since telling takes a lock.
const TRIALS_TO_REPORT: u64 = 1 << 16;
/// The first block that is tried is so many times smaller than the run's.
const SMALL_BLOCK: usize = 16;

struct Run<'a> {
    source: &'a Source<'a>,
    plan: &'a Plan<'a>,
    compiler: Compiler<'a>,
    endless: OnceLock<Option<Site>>,
}

/// `None` if a trial would take more than the `limit`, in nanoseconds.
pub fn run(source: &Source, plan: &Plan, limit: Option<f64>) -> Option<Result<Vec<Distribution>, Stopped>> {
    let analysis = Analysis::new(&source.program, true);
    let lanes = block_size::lanes(&analysis);
    let compiler = Compiler::new(source, &analysis, plan, lanes);
    let run = Run { source, plan, compiler, endless: OnceLock::new() };
    let is_quick = limit.is_none_or(|limit| run.is_within(limit * CYCLES_A_NANOSECOND));
    is_quick.then(|| share_out(&source.program, plan, lanes as u64, || (&run, Machine::new(&source.program))))
}

impl Worker for (&Run<'_>, Machine) {
    fn run(&mut self, task: &Task) -> Result<&mut Tally, Stopped> {
        let (run, machine) = self;
        match run.task(task, machine).map_err(|halt| *halt) {
            Ok(()) => Ok(&mut machine.state.tally),
            Err(Halt::Failed(failure)) => Err(Stopped::Failed(failure)),
            Err(Halt::Endless(site, _)) => Err(Stopped::Failed(Failure::endless(&site))),
            Err(_) => Err(Stopped::Interrupted),
        }
    }
}

impl Run<'_> {
    /// Whether a block takes at most so many `cycles` for each of its trials. One with a mistake does not.
    fn is_within(&self, cycles: f64) -> bool {
        let lanes = self.plan.trials.div_ceil(GROUPS).clamp(1, self.compiler.lanes as u64) as usize;
        // A trial costs no more in a larger block. So a small one often settles it, and learns sizes at less cost.
        lanes >= SMALL_BLOCK * WORD && self.block_is_within(cycles, lanes / SMALL_BLOCK)
            || self.block_is_within(cycles, lanes)
    }

    fn block_is_within(&self, cycles: f64, lanes: usize) -> bool {
        let watch = |usage: Usage| match usage.work as f64 > cycles * lanes as f64 || self.plan.is_cancelled() {
            true => Err(Box::new(Halt::Abandoned)),
            false => Ok(()),
        };
        let mut machine = Machine::new(&self.source.program);
        let ended = self.compiler.persist(|compiled| {
            machine.state.random.seed([u64::MAX; 3]);
            machine.run(compiled, lanes, &watch).and_then(watch)
        });
        ended.is_ok()
    }

    fn task(&self, task: &Task, machine: &mut Machine) -> Flow {
        self.compiler.persist(|compiled| {
            machine.state.random.seed(task.name);
            machine.state.tally.clear();
            let mut done = 0;
            while done < task.trials {
                let lanes = (task.trials - done).div_ceil((task.trials - done).div_ceil(compiled.lanes as u64));
                self.watch(task, Usage::default())?;
                machine.run(compiled, lanes as usize, &|usage| self.watch(task, usage))?;
                done += lanes;
                if done % TRIALS_TO_REPORT < lanes {
                    task.reached(done);
                }
            }
            Ok(())
        })
    }

    fn watch(&self, task: &Task, usage: Usage) -> Flow {
        if task.is_abandoned() {
            return Err(Box::new(Halt::Abandoned));
        }
        match usage.may_be_endless().then(|| self.endless.get_or_init(|| self.find_endless())) {
            Some(Some(site)) => Err(Box::new(Halt::Endless(site.clone(), u64::MAX))),
            _ => Ok(()),
        }
    }

    /// A whole block would take minutes to reach the limit on rounds. So this runs single trials, without
    /// whatever only feeds a metric, to see whether one of them does.
    fn find_endless(&self) -> Option<Site> {
        let analysis = Analysis::new(&self.source.program, false);
        let compiler = Compiler::new(self.source, &analysis, self.plan, 1);
        let watch = |_| if self.plan.is_cancelled() { Err(Box::new(Halt::Abandoned)) } else { Ok(()) };
        let mut machine = Machine::new(&self.source.program);
        let ended = compiler.persist(|compiled| {
            machine.state.random.seed([self.plan.seed, self.plan.stream, u64::MAX]);
            let mut work = 0;
            while work < SUSPECT_WORK / 4 {
                work += machine.run(compiled, 1, &watch)?.work;
            }
            Ok(())
        });
        match ended.map_err(|halt| *halt) {
            Err(Halt::Endless(site, _)) => Some(site),
            _ => None,
        }
    }
}
