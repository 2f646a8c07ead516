//! Compiles a Program to kernels, and again whenever a run shows that a guess was too small.

use std::sync::{Arc, Mutex};

use fearless_simd::{Level, Simd, dispatch};
use oddsmith_program::Slot;

use crate::code::{Action, Code, Overflow, Reg, Region, Width};
use crate::fuse::fuse;
use crate::kernel::{Halt, Kernel, Packer, Place, link};
use crate::layout::Layout;
use crate::lower::{TableCache, lower};
use crate::pools::Source;
use crate::survey::Survey;

/// Once so many slots have needed a width, all others start with it, which bounds the restarts.
const MANY_SLOTS: usize = 12;

/// What the run has shown so far.
pub struct Lessons {
    widths: Vec<Width>,
    floor: Width,
    pub counts_rounds: bool,
}

impl Lessons {
    pub fn width(&self, slot: Slot) -> Width {
        self.exact_width(slot).max(self.floor)
    }

    /// The width that this very slot has needed.
    pub fn exact_width(&self, slot: Slot) -> Width {
        self.widths[slot.index()]
    }

    /// Whether `halt` was news.
    fn learn(&mut self, halt: &Halt) -> bool {
        match *halt {
            Halt::Overflow(Overflow::Slot(slot, width)) if self.exact_width(slot) <= width => {
                self.widths[slot.index()] = width.wider();
                if self.widths.iter().filter(|&&other| other > width).count() >= MANY_SLOTS {
                    self.floor = self.floor.max(width.wider());
                }
                true
            }
            Halt::Uncounted => !std::mem::replace(&mut self.counts_rounds, true),
            _ => false,
        }
    }
}

pub enum Step {
    Run(Kernel),
    Enter(Box<Stretch>),
}

/// Steps that only the lanes of `mask` take.
pub struct Stretch {
    pub region: Region,
    pub mask: Place,
    pub steps: Vec<Step>,
    pub inputs: Vec<Place>,
    pub outputs: Vec<Place>,
}

pub struct Compiled {
    pub steps: Vec<Step>,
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
    survey: Survey<'a>,
    level: Level,
    pub lanes: usize,
    latest: Mutex<(Lessons, TableCache, Option<Arc<Compiled>>)>,
}

impl<'a> Compiler<'a> {
    pub fn new(source: &'a Source<'a>, survey: Survey<'a>, level: Level, lanes: usize) -> Self {
        let lessons = Lessons { widths: vec![Width::I8; survey.slots.len()], floor: Width::I8, counts_rounds: false };
        Self { source, survey, level, lanes, latest: Mutex::new((lessons, TableCache::default(), None)) }
    }

    /// Runs `attempt` until it ends for some reason other than a guess that was too small.
    pub fn persist<T>(&self, mut attempt: impl FnMut(&Compiled) -> Result<T, Box<Halt>>) -> Result<T, Box<Halt>> {
        let mut lesson = None;
        loop {
            match attempt(&self.compiled(lesson)) {
                Err(halt) if matches!(*halt, Halt::Overflow(Overflow::Slot(..)) | Halt::Uncounted) => {
                    lesson = Some(*halt)
                }
                ended => return ended,
            }
        }
    }

    fn compiled(&self, lesson: Option<Halt>) -> Arc<Compiled> {
        let (lessons, tables, compiled) = &mut *self.latest.lock().expect("compiling does not panic");
        if lesson.is_some_and(|halt| lessons.learn(&halt)) {
            *compiled = None;
        }
        let compile = || {
            let mut code = lower(self.source, &self.survey, lessons, tables);
            fuse(&mut code);
            let layout = Layout::new(&code, self.lanes);
            let (steps, packer) = dispatch!(self.level, simd => assemble(simd, &code, &layout));
            Arc::new(Compiled { steps, layout, packer, counts_rounds: lessons.counts_rounds, lanes: self.lanes })
        };
        compiled.get_or_insert_with(compile).clone()
    }
}

#[inline(never)]
fn assemble<S: Simd>(simd: S, code: &Code, layout: &Layout) -> (Vec<Step>, Box<dyn Packer>) {
    let (mut steps, mut outer) = (Vec::with_capacity(code.ops.len()), Vec::new());
    for (at, op) in code.ops.iter().enumerate() {
        match &op.action {
            Action::Open(region) => outer.push((at, Region::clone(region), std::mem::take(&mut steps))),
            Action::Close => {
                let (open, region, before) = outer.pop().expect("a region is opened before it is closed");
                let ([inputs, outputs], mask) = (layout.crossing(code, open, at), layout.places[op.mask.0]);
                let stretch = Stretch { region, mask, steps: std::mem::replace(&mut steps, before), inputs, outputs };
                steps.push(Step::Enter(Box::new(stretch)));
            }
            _ => steps.push(Step::Run(link(simd, op, &layout.places))),
        }
    }
    (steps, Box::new(simd))
}
