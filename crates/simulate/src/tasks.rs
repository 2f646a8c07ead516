//! Shares a run's trials out over threads, for every sampling engine.
//!
//! The trials are cut into tasks by their number alone, and each task has its own random sequence, so
//! threads change nothing but the time.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use oddsmith_program::{Distribution, Program};
use rayon::prelude::*;

use crate::plan::{Plan, Stopped};
use crate::tally::{Tally, Totals};

/// Groups of trials, for jackknife intervals.
pub const GROUPS: u64 = 32;
/// More tasks keep many threads busy to the end, and each costs a merge of its tally.
const MOST_TASKS_IN_GROUP: u64 = 8;

/// What one thread runs its tasks with.
pub trait Worker {
    /// Gives what the task's trials recorded, in a tally that the caller empties.
    fn run(&mut self, task: &Task) -> Result<&mut Tally, Stopped>;
}

pub struct Task<'a> {
    /// Names its random sequence.
    pub name: [u64; 3],
    pub trials: u64,
    plan: &'a Plan<'a>,
    /// The lowest task that has failed.
    failed: &'a AtomicUsize,
    reported: AtomicU64,
}

impl Task<'_> {
    /// Whether the run has been cancelled, or an earlier task has failed.
    pub fn is_abandoned(&self) -> bool {
        self.plan.is_cancelled() || (self.failed.load(Relaxed) as u64) < self.name[2]
    }

    /// Tells that so many of its trials are done. A task that starts again does not count them twice.
    pub fn reached(&self, done: u64) {
        let more = done.saturating_sub(self.reported.fetch_max(done, Relaxed));
        self.plan.progress.filter(|_| more > 0).inspect(|progress| progress(more));
    }
}

/// Runs the plan on the current rayon pool. `block` is the number of trials that a worker likes to run together.
pub fn share_out<W: Worker>(
    program: &Program,
    plan: &Plan,
    block: u64,
    new_worker: impl Fn() -> W + Sync,
) -> Result<Vec<Distribution>, Stopped> {
    let (groups, tasks_in_group) =
        (GROUPS.min(plan.trials), (plan.trials / (GROUPS * 16 * block)).clamp(1, MOST_TASKS_IN_GROUP));
    let (tasks, next, failed) = ((groups * tasks_in_group) as usize, AtomicUsize::new(0), AtomicUsize::new(usize::MAX));
    let (totals, failure) =
        (Mutex::new(Totals::new(program, groups as usize, tasks_in_group as usize)), Mutex::new(None));
    let before = |task: usize| (u128::from(plan.trials) * task as u128 / tasks as u128) as u64;
    (0..rayon::current_num_threads().min(tasks)).into_par_iter().for_each(|_| {
        let mut worker = None;
        for number in std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&number| number < tasks) {
            let (name, trials) = ([plan.seed, plan.stream, number as u64], before(number + 1) - before(number));
            let task = Task { name, trials, plan, failed: &failed, reported: AtomicU64::new(0) };
            match worker.get_or_insert_with(&new_worker).run(&task) {
                Ok(tally) => locked(&totals).add(number, tally),
                Err(Stopped::Failed(found)) => {
                    let mut lowest = locked(&failure);
                    if failed.fetch_min(number, Relaxed) > number {
                        *lowest = Some(found);
                    }
                    return;
                }
                Err(Stopped::Interrupted) => return,
            }
            task.reached(trials);
        }
    });
    if plan.is_cancelled() {
        return Err(Stopped::Interrupted);
    }
    match locked(&failure).take() {
        Some(failure) => Err(Stopped::Failed(failure)),
        None => Ok(locked(&totals).distributions(plan.trials)),
    }
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().expect("no thread has panicked")
}
