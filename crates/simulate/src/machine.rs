//! Runs one block of trials.
//!
//! A branch or a loop runs under a mask. Where that leaves many lanes idle, the running ones are packed into a shorter
//! frame, which may be packed again. Packing changes which dice a lane gets, so it is decided by the Program and the
//! counts of running lanes alone.

use oddsmith_program::{Program, ROUND_LIMIT};

use crate::aligned::Aligned;
use crate::code::{Overflow, Region, Repeats, WORD};
use crate::compiler::{Compiled, Instruction, Segment, Sequence};
use crate::cost;
use crate::kernel::{Flow, Frame, Halt, Link, Pages, Space, State};
use crate::layout::Crossing;
use crate::random::Random;
use crate::tally::Tally;

/// The loop rounds of a block bound those of each trial. From here on, each trial's are counted too.
const UNCOUNTED_ROUNDS: u64 = ROUND_LIMIT / 20;
/// A block may hold an endless loop once it has done this much work, and either one loop or all together have had so
/// many rounds. A long scenario does the work, but seldom has the rounds.
pub const SUSPECT_WORK: u64 = 1 << 29;
const SUSPECT_ROUNDS: [u64; 2] = [1 << 11, 1 << 18];
/// The fixed cost of a kernel, in words.
const CALL: f64 = 4.0;
/// The work between two calls to the watcher.
const WATCH_EVERY: u64 = 1 << 17;

/// What a block has taken so far.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// In rough cycles.
    pub work: u64,
    rounds: u64,
    /// The most rounds of one run of a loop.
    longest: u64,
}

impl Usage {
    pub fn may_be_endless(self) -> bool {
        self.work >= SUSPECT_WORK && (self.longest >= SUSPECT_ROUNDS[0] || self.rounds >= SUSPECT_ROUNDS[1])
    }
}

pub struct Machine {
    pub state: State,
    /// Memory for frames, the next to be used last.
    memory: Vec<Aligned>,
    uniforms: Aligned,
}

struct Block<'a> {
    state: &'a mut State,
    memory: &'a mut Vec<Aligned>,
    compiled: &'a Compiled,
    watch: &'a dyn Fn(Usage) -> Flow,
    usage: Usage,
    /// The work when the watcher was last called.
    watched: u64,
}

impl Machine {
    pub fn new(program: &Program) -> Self {
        let state = State { random: Random::new(), tally: Tally::new(program), pages: Pages::default(), work: 0 };
        Self { state, memory: Vec::new(), uniforms: Aligned::default() }
    }

    /// Runs `trials` trials. `watch` is told now and then what they have taken so far, and can end the block.
    pub fn run(
        &mut self,
        compiled: &Compiled,
        trials: usize,
        watch: &dyn Fn(Usage) -> Flow,
    ) -> Result<Usage, Box<Halt>> {
        let (layout, mut memory) = (&compiled.layout, self.memory.pop().unwrap_or_default());
        let uniforms = self.uniforms.at_least(size_of_val(&layout.uniforms[..]));
        uniforms.copy_from_slice(bytemuck::cast_slice(&layout.uniforms));
        let space = Space::new(&mut memory, uniforms, layout.extent, trials, compiled.lanes);
        let (frame, state) = (space.frame(), &mut self.state);
        let mask = frame.bits_out(compiled.trials());
        (0..frame.words()).for_each(|word| mask.set_word(word, u64::MAX >> ((word + 1) * WORD).saturating_sub(trials)));
        state.pages.reset();
        state.work = 0;
        let mut block = Block { state, memory: &mut self.memory, compiled, watch, usage: Usage::default(), watched: 0 };
        let usage = block.steps(&compiled.steps, &frame).map(|()| block.usage);
        drop(space);
        self.memory.push(memory);
        usage
    }
}

/// Whether packing `running` lanes would cost less than `wasted` words of the region.
fn packing_pays(region: &Region, frame: &Frame, running: usize, wasted: u64) -> bool {
    4 * running.div_ceil(WORD) <= 3 * frame.words()
        && wasted as f64 * region.cost
            >= region.packing.cost(running as f64 / (WORD * frame.words()) as f64) * (frame.words() as f64 + 2.0 * CALL)
}

fn idle_words(frame: &Frame, running: usize) -> u64 {
    (frame.words() - running.div_ceil(WORD)) as u64
}

impl Block<'_> {
    /// Runs with only the `running` lanes of the segment, in a frame of their own.
    fn packed(
        &mut self,
        segment: &Segment,
        frame: &Frame,
        running: usize,
        run: impl FnOnce(&mut Self, &Frame) -> Flow,
    ) -> Flow {
        let (Crossing { inputs, outputs, arrays }, packer) = (&segment.crossing, &self.compiled.packer);
        self.usage.work += cost::packing((inputs.len() + outputs.len()) as u64, frame.words(), running);
        let link = Link { parent: *frame, mask: segment.mask, count: running, lanes: Default::default() };
        let mut memory = self.memory.pop().unwrap_or_default();
        let space = Space::packed(&mut memory, self.compiled.layout.extent, link);
        packer.pack(space.frame(), inputs, &mut self.state.pages);
        run(self, &space.frame())?;
        packer.unpack(space.frame(), outputs, arrays, &mut self.state.pages);
        drop(space);
        self.memory.push(memory);
        Ok(())
    }

    fn steps(&mut self, steps: &Sequence, frame: &Frame) -> Flow {
        self.usage.work += cost::CALL * (steps.list.len() as u64 + 1) + steps.cost * frame.words() as u64;
        for step in &steps.list {
            match step {
                Instruction::Run(kernel) => kernel(frame, self.state)?,
                Instruction::Enter(segment) => match &segment.region.repeats {
                    None => self.branch(segment, frame)?,
                    Some(repeats) => self.repeat(segment, repeats, frame)?,
                },
            }
        }
        self.usage.work += std::mem::take(&mut self.state.work);
        Ok(())
    }

    fn branch(&mut self, segment: &Segment, frame: &Frame) -> Flow {
        match self.compiled.packer.count(frame, segment.mask) {
            0 => Ok(()),
            running if packing_pays(&segment.region, frame, running, idle_words(frame, running)) => {
                self.packed(segment, frame, running, |block, short| block.steps(&segment.steps, short))
            }
            _ => self.steps(&segment.steps, frame),
        }
    }

    fn repeat(&mut self, segment: &Segment, repeats: &Repeats, frame: &Frame) -> Flow {
        let mut done = 0;
        self.rounds(segment, repeats, frame, &mut done).map_err(|halt| match (&*halt, &repeats.site) {
            (Halt::Endless(_, most), Some(site)) if done > *most => Box::new(Halt::Endless(site.clone(), done)),
            (Halt::Overflow(Overflow::Rounds), Some(site)) => Box::new(Halt::Endless(site.clone(), done)),
            _ => halt,
        })
    }

    /// Packs the lanes that are left once the idle ones have cost as much as that would.
    fn rounds(&mut self, segment: &Segment, repeats: &Repeats, frame: &Frame, done: &mut u64) -> Flow {
        let mut wasted = 0;
        while *done < repeats.times {
            let running = self.compiled.packer.count(frame, segment.mask);
            if running == 0 {
                break;
            }
            wasted += idle_words(frame, running);
            if packing_pays(&segment.region, frame, running, wasted) {
                return self
                    .packed(segment, frame, running, |block, short| block.rounds(segment, repeats, short, done));
            }
            *done += 1;
            self.note_round(repeats.site.is_some(), *done)?;
            self.steps(&segment.steps, frame)?;
        }
        Ok(())
    }

    fn note_round(&mut self, counts: bool, done: u64) -> Flow {
        let usage = &mut self.usage;
        (usage.rounds, usage.longest) = (usage.rounds + u64::from(counts), usage.longest.max(done));
        if usage.rounds > UNCOUNTED_ROUNDS && !self.compiled.counts_rounds {
            return Err(Box::new(Halt::Uncounted));
        }
        if usage.work < self.watched + WATCH_EVERY {
            return Ok(());
        }
        self.watched = usage.work;
        (self.watch)(*usage)
    }
}
