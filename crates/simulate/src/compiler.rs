//! Compiles a Program to kernels, and again whenever a run shows that a guess was too small.

use std::sync::{Arc, Mutex};

use fearless_simd::{Level, Simd, dispatch};

use crate::analysis::Analysis;
use crate::code::{Action, Code, Overflow, Reg, Region};
use crate::cost;
use crate::fuse::fuse;
use crate::kernel::{Halt, Kernel, Packer, Place, link};
use crate::layout::{Crossing, Layout};
use crate::learned::LearnedSizes;
use crate::lower::{TableCache, lower};
use crate::plan::Plan;
use crate::pools::Source;
use crate::regions::Regions;

pub enum Instruction {
    Run(Kernel),
    Enter(Box<Segment>),
}

#[derive(Default)]
pub struct Sequence {
    pub list: Vec<Instruction>,
    /// Of its kernels, for each word.
    pub cost: u64,
}

/// Instructions that only the lanes of `mask` take.
pub struct Segment {
    pub region: Region,
    pub mask: Place,
    pub steps: Sequence,
    pub crossing: Crossing,
}

pub struct Compiled {
    pub steps: Sequence,
    pub layout: Layout,
    pub packer: Box<dyn Packer>,
    pub counts_rounds: bool,
    /// The most trials in a block.
    pub lanes: usize,
}

impl Compiled {
    pub fn trials(&self) -> Place {
        self.layout.places[Reg::TRIALS.0]
    }
}

pub struct Compiler<'a> {
    source: &'a Source<'a>,
    analysis: &'a Analysis<'a>,
    regions: Regions<'a>,
    level: Level,
    pub lanes: usize,
    latest: Mutex<(LearnedSizes, TableCache, Option<Arc<Compiled>>)>,
}

impl<'a> Compiler<'a> {
    pub fn new(source: &'a Source<'a>, analysis: &'a Analysis<'a>, plan: &Plan, lanes: usize) -> Self {
        let (learned, level) = (LearnedSizes::new(analysis.slots.len(), plan.trials), plan.simd.available());
        Self {
            source,
            analysis,
            regions: Regions::new(analysis),
            level,
            lanes,
            latest: Mutex::new((learned, TableCache::default(), None)),
        }
    }

    /// Runs `attempt` until it ends for some reason other than a guess that was too small.
    pub fn persist<T>(&self, mut attempt: impl FnMut(&Compiled) -> Result<T, Box<Halt>>) -> Result<T, Box<Halt>> {
        let mut overflow = None;
        loop {
            match attempt(&self.compiled(overflow)) {
                Err(halt)
                    if matches!(
                        *halt,
                        Halt::Overflow(Overflow::Slot(..) | Overflow::Rows { .. }) | Halt::Uncounted
                    ) =>
                {
                    overflow = Some(*halt)
                }
                ended => return ended,
            }
        }
    }

    fn compiled(&self, overflow: Option<Halt>) -> Arc<Compiled> {
        let (learned, tables, compiled) = &mut *self.latest.lock().expect("compiling does not panic");
        if overflow.is_some_and(|halt| learned.learn(&halt, &self.source.program, self.analysis)) {
            *compiled = None;
        }
        let compile = || {
            let mut code = lower(self.source, self.analysis, &self.regions, learned, tables);
            fuse(&mut code);
            let layout = Layout::new(&code, self.lanes);
            let (steps, packer) = dispatch!(self.level, simd => assemble(simd, &code, &layout));
            Arc::new(Compiled { steps, layout, packer, counts_rounds: learned.counts_rounds, lanes: self.lanes })
        };
        compiled.get_or_insert_with(compile).clone()
    }
}

#[inline(never)]
fn assemble<S: Simd>(simd: S, code: &Code, layout: &Layout) -> (Sequence, Box<dyn Packer>) {
    let (mut steps, mut outer) = (Sequence::default(), Vec::new());
    for (at, op) in code.ops.iter().enumerate() {
        match &op.action {
            Action::Open(region) => outer.push((at, Region::clone(region), std::mem::take(&mut steps))),
            Action::Close => {
                let (open, region, before) = outer.pop().expect("a region is opened before it is closed");
                let (crossing, mask) = (layout.crossing(code, open, at), layout.places[op.mask.0]);
                let segment = Segment { region, mask, steps: std::mem::replace(&mut steps, before), crossing };
                steps.list.push(Instruction::Enter(Box::new(segment)));
            }
            _ => {
                steps.list.push(Instruction::Run(link(simd, op, &layout.places)));
                steps.cost += cost::of(op, code);
            }
        }
    }
    (steps, Box::new(simd))
}
