//! Single trials, told line by line.

mod examples;
mod search;
mod trace;

use oddsmith_check::study::Probe;
use oddsmith_compile::{Capacities, Setup, Story};
use oddsmith_program::{Block, Failure, Interpreter, Program, Stmt, any, visit_mut};
use oddsmith_results::{Example, Setting, Value};

use crate::runner::{Form, play};
use crate::seed::for_stories;
use crate::statistics::value;
use crate::{Result, Watch};
pub use examples::examples;
pub use trace::{Trace, TraceOptions, story_of, trace};

struct Script<'a> {
    setup: &'a Setup<'a>,
    verbose: bool,
    /// Becomes the only probe.
    condition: Option<&'a Probe>,
    /// The most work for best play.
    work: u64,
}

/// Can look through many trials in silence, and then tell the one that was wanted.
struct Narrator {
    told: Program,
    /// The same with nothing said, so it rolls the same dice.
    silent: Program,
    seed: u64,
}

impl Script<'_> {
    fn narrator(&self, capacities: &Capacities, seed: u64, watch: Watch) -> Result<Result<Narrator, Failure>> {
        let probes = Vec::from_iter(self.condition);
        let compile = |story| {
            self.setup.compile(&oddsmith_compile::Options {
                probes: &probes,
                story,
                capacities: capacities.clone(),
                bags: false,
                scalar: Form::Usual.scalar(),
            })
        };
        let mut told = compile(if self.verbose { Story::Everything } else { Story::Says })?;
        // With no `say`, the rolls and changes are all the story there is.
        if !self.verbose && !told.blocks().any(says) {
            told = compile(Story::Everything)?;
        }
        told = oddsmith_optimize::simplify(told);
        if told.has_decisions() {
            match play(&told, self.work, false, watch)? {
                Ok(played) => told = played.program,
                Err(failure) => return Ok(Err(failure)),
            }
        }
        let mut silent = told.clone();
        let hush = |block: &mut Block| block.retain(|stmt| !matches!(stmt, Stmt::Say(_)));
        for block in silent.routines.iter_mut().chain([&mut silent.body]) {
            hush(block);
            visit_mut(block, &mut |stmt| stmt.blocks_mut().for_each(hush));
        }
        Ok(Ok(Narrator { told, silent, seed: for_stories(seed) }))
    }
}

fn says(block: &Block) -> bool {
    any(block, |stmt| matches!(stmt, Stmt::Say(_)))
}

impl Narrator {
    fn run(&self, interpreter: &mut Interpreter, trial: u64) -> Result<(), Failure> {
        interpreter.trial(self.seed.wrapping_add(trial))
    }

    /// Leaves out the middle of a story with more than `most_lines`.
    fn tell(&self, trial: u64, most_lines: usize) -> (Example, Option<Failure>) {
        let mut interpreter = Interpreter::new(&self.told);
        let failure = self.run(&mut interpreter, trial).err();
        let (lines, left_out) =
            (interpreter.story.lines(), interpreter.story.lines().count().saturating_sub(most_lines));
        let gap = (left_out > 0).then(|| format!("[{left_out} lines left out]"));
        let (start, end) = (lines.clone().take(most_lines / 2), lines.skip(most_lines / 2 + left_out));
        let lines = start.map(String::from).chain(gap).chain(end.map(String::from)).collect();
        interpreter.recorded.sort_by_key(|recorded| recorded.metric);
        let metrics = interpreter.recorded.iter().filter_map(|recorded| {
            let metric = Some(&self.told.metrics[recorded.metric]).filter(|metric| metric.probe.is_none())?;
            let (keys, is_never) = metric.split(&recorded.keys);
            let keys: Vec<_> = metric.keys.iter().zip(keys).map(|(format, &word)| format.text(word)).collect();
            let name =
                if keys.is_empty() { metric.name.clone() } else { format!("{}[{}]", metric.name, keys.join(",")) };
            let value = if is_never { Value::label("never") } else { value(&metric.format, recorded.value) };
            Some(Setting { name: name.into(), value })
        });
        (Example { lines, metrics: metrics.collect(), ..Example::default() }, failure)
    }
}
