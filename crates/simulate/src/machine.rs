//! Runs one block of trials.

use oddsmith_program::{Program, ROUND_LIMIT};

use crate::code::{Overflow, Region, Repeats, WORD};
use crate::compiler::{Compiled, Step, Stretch};
use crate::kernel::{Aligned, Flow, Frame, Halt, Space, State};
use crate::random::Random;
use crate::tally::Tally;

/// The loop rounds of a block bound those of each trial. From here on, each trial's are counted too.
const UNCOUNTED_ROUNDS: u64 = ROUND_LIMIT / 20;
/// The fixed cost of a kernel, in words.
const CALL: u64 = 4;
/// The work, in rough cycles, between two calls to the watcher.
const WATCH_EVERY: u64 = 1 << 16;

pub struct Machine {
    pub state: State,
    /// Memory for frames, the next to be used last.
    memory: Vec<Aligned>,
}

struct Block<'a> {
    machine: &'a mut Machine,
    compiled: &'a Compiled,
    watch: &'a dyn Fn(u64) -> Flow,
    rounds: u64,
    work: u64,
}

impl Machine {
    pub fn new(program: &Program) -> Self {
        Self { state: State { random: Random::new(), tally: Tally::new(program) }, memory: Vec::new() }
    }

    /// Runs `trials` trials, and gives the work that their loops took. `watch` is told the work so far
    /// now and then, and can end the block.
    pub fn run(&mut self, compiled: &Compiled, trials: usize, watch: &dyn Fn(u64) -> Flow) -> Result<u64, Box<Halt>> {
        let mut block = Block { machine: self, compiled, watch, rounds: 0, work: 0 };
        block.with_frame(trials, |block, frame| {
            let mask = frame.bits_out(compiled.trials());
            (0..frame.words())
                .for_each(|word| mask.set_word(word, u64::MAX >> ((word + 1) * WORD).saturating_sub(trials)));
            block.steps(&compiled.steps, frame)
        })?;
        Ok(block.work)
    }
}

/// Whether packing `running` lanes would cost less than `wasted` words of the region.
fn packing_pays(region: &Region, frame: &Frame, running: usize, wasted: u64) -> bool {
    let words = frame.words() as u64;
    4 * running.div_ceil(WORD) as u64 <= 3 * words
        && wasted * region.cost >= (region.carried + 1) * 6 * (words + 2 * CALL)
}

fn idle_words(frame: &Frame, running: usize) -> u64 {
    (frame.words() - running.div_ceil(WORD)) as u64
}

impl Block<'_> {
    fn with_frame(&mut self, lanes: usize, run: impl FnOnce(&mut Self, &Frame) -> Flow) -> Flow {
        let (mut memory, layout) = (self.machine.memory.pop().unwrap_or_default(), &self.compiled.layout);
        let space =
            Space::new(&mut memory, &layout.constants, layout.extent, lanes.div_ceil(WORD), self.compiled.lanes);
        let flow = run(self, &space.frame());
        self.machine.memory.push(memory);
        flow
    }

    /// Runs with only the `running` lanes of the stretch, in a frame of their own.
    fn packed(
        &mut self,
        stretch: &Stretch,
        frame: &Frame,
        running: usize,
        run: impl FnOnce(&mut Self, &Frame) -> Flow,
    ) -> Flow {
        self.with_frame(running, |block, short| {
            block.compiled.packer.pack(frame, short, stretch.mask, &stretch.inputs);
            run(block, short)?;
            block.compiled.packer.unpack(frame, short, stretch.mask, &stretch.outputs);
            Ok(())
        })
    }

    fn steps(&mut self, steps: &[Step], frame: &Frame) -> Flow {
        for step in steps {
            match step {
                Step::Run(kernel) => kernel(frame, &mut self.machine.state)?,
                Step::Enter(stretch) => match &stretch.region.repeats {
                    None => self.branch(stretch, frame)?,
                    Some(repeats) => self.repeat(stretch, repeats, frame)?,
                },
            }
        }
        Ok(())
    }

    fn branch(&mut self, stretch: &Stretch, frame: &Frame) -> Flow {
        match self.compiled.packer.count(frame, stretch.mask) {
            0 => Ok(()),
            running if packing_pays(&stretch.region, frame, running, idle_words(frame, running)) => {
                self.packed(stretch, frame, running, |block, short| block.steps(&stretch.steps, short))
            }
            _ => self.steps(&stretch.steps, frame),
        }
    }

    fn repeat(&mut self, stretch: &Stretch, repeats: &Repeats, frame: &Frame) -> Flow {
        let mut done = 0;
        self.rounds(stretch, repeats, frame, &mut done).map_err(|halt| match (&*halt, &repeats.site) {
            (Halt::Endless(_, most), Some(site)) if done > *most => Box::new(Halt::Endless(site.clone(), done)),
            (Halt::Overflow(Overflow::Rounds), Some(site)) => Box::new(Halt::Endless(site.clone(), done)),
            _ => halt,
        })
    }

    /// Packs the lanes that are left once the idle ones have cost as much as that would.
    fn rounds(&mut self, stretch: &Stretch, repeats: &Repeats, frame: &Frame, done: &mut u64) -> Flow {
        let mut wasted = 0;
        while *done < repeats.times {
            let running = self.compiled.packer.count(frame, stretch.mask);
            if running == 0 {
                break;
            }
            wasted += idle_words(frame, running);
            if packing_pays(&stretch.region, frame, running, wasted) {
                return self
                    .packed(stretch, frame, running, |block, short| block.rounds(stretch, repeats, short, done));
            }
            *done += 1;
            self.note_round(repeats.site.is_some(), (stretch.region.cost + 1) * (frame.words() as u64 + CALL))?;
            self.steps(&stretch.steps, frame)?;
        }
        Ok(())
    }

    fn note_round(&mut self, counts: bool, work: u64) -> Flow {
        self.rounds += u64::from(counts);
        if self.rounds > UNCOUNTED_ROUNDS && !self.compiled.counts_rounds {
            return Err(Box::new(Halt::Uncounted));
        }
        self.work += work;
        if self.work % WATCH_EVERY < work { (self.watch)(self.work) } else { Ok(()) }
    }
}
