//! Runs each task in the fast module, or in the careful one once that has given up.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use oddsmith_program::Distribution;
use oddsmith_simulate::shared::{Source, Tally, Task, Worker, seed_of, share_out};
use oddsmith_simulate::{Plan, Stopped};
use oddsmith_wasm::{Ending, Mode, generate};

use crate::runtime::{Compiled, Instance};

/// A task is given up to 16 times so many trials before the run is cut into more tasks.
const BLOCK: u64 = 1 << 10;
/// Progress is told, and a stop is heard, between calls.
const TRIALS_IN_CALL: u64 = 1 << 12;
/// Too short a wait for anyone to notice after Ctrl-C.
const LOOK_EVERY: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unable {
    /// The Program is too large for a module, on any machine.
    TooLarge,
    /// This system lets no new code run.
    Forbidden,
}

struct Run<'a> {
    source: &'a Source<'a>,
    /// For each mode.
    modules: [OnceLock<Option<Compiled>>; 2],
    unable: OnceLock<Unable>,
}

struct Thread<'a> {
    run: &'a Run<'a>,
    instances: [Option<Instance>; 2],
    tally: Option<Tally>,
    stop: Arc<AtomicBool>,
}

pub fn run(source: &Source, plan: &Plan) -> Result<Result<Vec<Distribution>, Stopped>, Unable> {
    let run = Run { source, modules: Default::default(), unable: OnceLock::new() };
    let thread = || Thread { run: &run, instances: [None, None], tally: None, stop: Arc::default() };
    let found = share_out(&source.program, plan, BLOCK, thread);
    run.unable.into_inner().map_or(Ok(found), Err)
}

impl Worker for Thread<'_> {
    fn run(&mut self, task: &Task) -> Result<&mut Tally, Stopped> {
        let is_careful = self.run.modules[Mode::Careful as usize].get().is_some();
        if is_careful || !self.attempt(Mode::Fast, task)? {
            let stop = self.stop.clone();
            if !watched(task, &stop, || self.attempt(Mode::Careful, task))? {
                return Err(Stopped::Interrupted);
            }
        }
        Ok(self.tally.as_mut().expect("an attempt leaves its tally"))
    }
}

impl Thread<'_> {
    /// Says whether the module got to the end of the task.
    fn attempt(&mut self, mode: Mode, task: &Task) -> Result<bool, Stopped> {
        let (run, instance) = (self.run, &mut self.instances[mode as usize]);
        let module = run.modules[mode as usize].get_or_init(|| generate(run.source, mode).map(Compiled::new));
        if instance.is_none() {
            *instance = module.as_ref().and_then(|module| module.instance(&self.stop));
        }
        let Some(instance) = instance else {
            _ = run.unable.set(if module.is_some() { Unable::Forbidden } else { Unable::TooLarge });
            return Err(Stopped::Interrupted);
        };
        let mut tally = self.tally.take().unwrap_or_else(|| Tally::new(&run.source.program));
        tally.clear();
        instance.start(seed_of(task.name), tally);
        let mut done = 0;
        while done < task.trials {
            if task.is_abandoned() {
                return Err(Stopped::Interrupted);
            }
            match instance.run((task.trials - done).min(TRIALS_IN_CALL) as u32) {
                Ending::Done(trials) => done += u64::from(trials),
                Ending::GaveUp => break,
                Ending::Failed(failure) => return Err(Stopped::Failed(failure)),
            }
            task.reached(done);
        }
        self.tally = Some(instance.finish());
        Ok(done == task.trials)
    }
}

/// Does `work`, and meanwhile sets `stop` if the task is abandoned. A module's calls can borrow nothing, so they cannot
/// ask the task themselves.
fn watched<T>(task: &Task, stop: &AtomicBool, work: impl FnOnce() -> T) -> T {
    // There, nothing else runs that could abandon it.
    if cfg!(target_family = "wasm") {
        return work();
    }
    std::thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
                stop.store(task.is_abandoned(), Relaxed);
            }
        });
        work()
    })
}
