//! Markov kernels: runs of draws that read little of the state. Each is worked out once for every value of what it does
//! read, and is then a single draw with few outcomes. It is the step of variable elimination that sums a factor out
//! (Zhang and Poole, 1994), done lazily for the values that come up.
//!
//! In a battle, the dice read only how many each side rolls, and give only the losses. So they are rolled and compared
//! once for each size of pool, and not once for each size of army.
//!
//! From each draw, a [`Window`] grows over the instructions that read only what is narrow or its own. It is kept where
//! its draws are connected, it has few results, and the state holds more than it reads.

use oddsmith_dice::Meter;
use oddsmith_program::UnionFind;
use rustc_hash::FxHashMap;

use super::instructions::{Instruction, Kind, Registers};
use super::stages;
use crate::graph::{ONE, Value};
use crate::run::{Chance, Opcode, Plan};
use crate::stop::Result;

/// The most kernels inside one another. Each level plans its instructions again.
const DEEPEST: usize = 3;
/// The most combinations of results, for a kernel of several draws with more than one result. Each state is split by
/// them all at once, with no merging in between.
const MOST_OUTCOMES: u64 = 256;
/// The most times that a kernel of several draws may repeat work, and how many draws are few enough to risk more.
const MOST_REPEATS: u64 = 24;
const FEW_DRAWS: usize = 8;
/// The search for a kernel's end gives up with so many values in hand, or after so many draws to no gain. It starts
/// from each draw, and would otherwise take quadratic time.
const MOST_OPEN: usize = 32;
const MOST_IDLE: usize = 128;

/// `instructions` are in the order in which to do them.
pub fn plan(
    instructions: Vec<Instruction>,
    inputs: &[Value],
    outputs: &[Value],
    depth: usize,
    registers: &mut Registers,
    meter: &mut Meter,
) -> Result<Plan> {
    let usage = Usage::of(&instructions, inputs, outputs, registers);
    let (mut kernels, mut start) = (Vec::new(), 0);
    while start < instructions.len() && depth < DEEPEST {
        let found = usage.kernel_at(&instructions, start, registers, meter)?;
        start = found.as_ref().map_or(start + 1, |kernel| kernel.end);
        kernels.extend(found);
    }

    let mut instructions: Vec<Option<Instruction>> = instructions.into_iter().map(Some).collect();
    let mut replacements = Vec::new();
    for kernel in kernels {
        meter.spend(3000 + 300 * kernel.members.len() as u64)?;
        let members = kernel.members.iter().filter_map(|&place| instructions[place].take()).collect();
        replacements.push((kernel.members[0], kernel.isolate(members, depth, registers, meter)?));
    }
    let mut replacements = replacements.into_iter().peekable();
    let mut planned = Vec::with_capacity(instructions.len());
    for (place, instruction) in instructions.into_iter().enumerate() {
        planned.extend(
            replacements.next_if(|&(start, _)| start == place).into_iter().flat_map(|(_, instructions)| instructions),
        );
        planned.extend(instruction);
    }
    Ok(stages::assemble(planned, inputs, outputs, registers))
}

/// Places among the instructions, counted from 1 so that 0 can stand for an input.
#[derive(Clone, Copy, Default)]
struct Life {
    first_given: usize,
    last_given: usize,
    last_read: usize,
}

struct Usage {
    lives: FxHashMap<Value, Life>,
    /// How many values are in hand before each instruction.
    held: Vec<i32>,
    first_draw: usize,
}

impl Usage {
    fn of(instructions: &[Instruction], inputs: &[Value], outputs: &[Value], registers: &Registers) -> Self {
        let mut lives: FxHashMap<Value, Life> = inputs.iter().map(|&input| (input, Life::default())).collect();
        let mut values = inputs.to_vec();
        for (place, instruction) in (1..).zip(instructions) {
            for read in instruction.reads.iter().filter(|&&read| registers[read].constant.is_none()) {
                lives.entry(*read).or_default().last_read = place;
            }
            for &given in &instruction.gives {
                let born = || {
                    values.push(given);
                    Life { first_given: place, ..Life::default() }
                };
                lives.entry(given).or_insert_with(born).last_given = place;
            }
        }
        outputs.iter().for_each(|&output| lives.entry(output).or_default().last_read = instructions.len() + 1);
        let mut held = vec![0; instructions.len() + 2];
        for life in values.iter().map(|value| lives[value]).filter(|life| life.last_read > 0) {
            held[life.first_given] += 1;
            held[life.last_read] -= 1;
        }
        (1..held.len()).for_each(|place| held[place] += held[place - 1]);
        Self { lives, held, first_draw: instructions.iter().position(Instruction::is_chance).unwrap_or(0) }
    }

    /// The longest kernel that starts with this instruction and is worth having.
    fn kernel_at(
        &self,
        instructions: &[Instruction],
        start: usize,
        registers: &Registers,
        meter: &mut Meter,
    ) -> Result<Option<Kernel>> {
        if !instructions[start].is_chance() || self.held[start] == 0 {
            return Ok(None);
        }
        let mut window = Window::new(self, registers, start);
        let (mut best, mut idle) = (None, 0);
        for (place, instruction) in instructions.iter().enumerate().skip(start) {
            if !window.take(place, instruction) && instruction.is_chance() {
                break;
            }
            if instructions.get(place + 1).is_none_or(Instruction::is_chance) {
                window.close(place + 1);
                idle += 1;
                if window.pays(&instructions[start]) {
                    (best, idle) = (Some(place + 1), 0);
                } else if idle > MOST_IDLE || window.kernel.results.len() > MOST_OPEN {
                    break;
                }
            }
        }
        meter.spend(100 * window.kernel.end.saturating_sub(start) as u64)?;
        let Some(end) = best else { return Ok(None) };
        if end != window.kernel.end || window.kernel.members.last().is_some_and(|&last| last >= end) {
            window = Window::new(self, registers, start);
            (start..end).for_each(|place| _ = window.take(place, &instructions[place]));
            window.close(end);
        }
        Ok(Some(window.finish()))
    }
}

#[derive(Default)]
struct Kernel {
    /// The places of its instructions. Other instructions may lie between them, but no other draws.
    members: Vec<usize>,
    end: usize,
    inputs: Vec<Value>,
    results: Vec<Value>,
    /// For the results that are only some parts of a sum or fold, a guess at how many values those parts take.
    parts: FxHashMap<Value, u64>,
}

/// What a kernel knows of a value that it has given, or has added to.
#[derive(Default)]
struct Inside {
    finished: bool,
    /// Some part of it is added outside the kernel.
    split: bool,
    read_outside: bool,
    /// The draws that it depends on, or one of each connected set of them.
    draws: Vec<usize>,
    size: u64,
}

/// A kernel that is being grown an instruction at a time.
struct Window<'a> {
    usage: &'a Usage,
    registers: &'a Registers,
    start: usize,
    kernel: Kernel,
    inside: FxHashMap<Value, Inside>,
    /// Its draws, in sets that some value brings together; how many draws there are, and how many sets.
    links: UnionFind,
    draws: usize,
    unconnected: usize,
    /// A guess at how many ways its draws can fall.
    falls: u64,
    /// Whether anything outside has read or added to what it gives: so far, and before its latest draw.
    is_shared: bool,
    is_interleaved: bool,
}

impl<'a> Window<'a> {
    fn new(usage: &'a Usage, registers: &'a Registers, start: usize) -> Self {
        let (kernel, inside, links) = Default::default();
        Self {
            usage,
            registers,
            start,
            kernel,
            inside,
            links,
            draws: 0,
            unconnected: 0,
            falls: 1,
            is_shared: false,
            is_interleaved: false,
        }
    }

    fn can_read(&self, value: Value, place: usize) -> bool {
        let register = self.registers[value];
        register.constant.is_some()
            || self.inside.get(&value).is_some_and(|inside| inside.finished)
            || (self.usage.lives[&value].last_given <= self.start && (register.narrow || place == self.start))
    }

    /// Takes the instruction into the kernel if it can.
    fn take(&mut self, place: usize, instruction: &Instruction) -> bool {
        let fits = match &instruction.kind {
            Kind::Opcode(opcode) => !matches!(opcode, Opcode::Record(_)),
            Kind::Source(_) => unreachable!("sources have become chances"),
            Kind::Chance(chance) => !matches!(**chance, Chance::Loop(_)),
        };
        if !(fits && instruction.reads.iter().all(|&read| self.can_read(read, place))) {
            self.is_shared |= instruction.reads.iter().chain(&instruction.gives).any(|it| self.inside.contains_key(it));
            for read in &instruction.reads {
                self.inside.entry(*read).and_modify(|inside| inside.read_outside = true);
            }
            instruction.gives.iter().for_each(|&given| self.inside.entry(given).or_default().split = true);
            return false;
        }
        self.kernel.members.push(place);
        let mut draws = Vec::new();
        for &read in instruction.reads.iter().filter(|&&read| self.registers[read].constant.is_none()) {
            match self.inside.get(&read) {
                Some(inside) => draws.extend(&inside.draws),
                None if self.kernel.inputs.contains(&read) => {}
                None => self.kernel.inputs.push(read),
            }
        }
        if instruction.is_chance() {
            draws.push(self.links.add());
            self.draws += 1;
            self.is_interleaved = self.is_shared;
            self.unconnected += 1;
            self.falls = instruction
                .gives
                .iter()
                .fold(self.falls, |falls, &given| falls.saturating_mul(self.registers[given].size));
        }
        self.connect(&mut draws);
        let size =
            instruction.reads.last().map_or(1, |&value| if value == ONE { 2 } else { self.registers[value].size });
        instruction.gives.iter().for_each(|&given| self.give(given, place, &draws, size));
        true
    }

    fn give(&mut self, value: Value, place: usize, draws: &[usize], size: u64) {
        let life = self.usage.lives[&value];
        let inside = self.inside.entry(value).or_default();
        if inside.size == 0 {
            self.kernel.results.push(value);
        }
        inside.size = inside.size.max(1).saturating_add(size.max(2) - 1);
        inside.draws.extend(draws);
        let begun = life.first_given <= self.start;
        if life.last_given == place + 1 && !inside.split && (!begun || self.registers[value].narrow) {
            let mut draws = std::mem::take(&mut inside.draws);
            self.connect(&mut draws);
            self.inside.insert(value, Inside { finished: true, draws, ..Inside::default() });
            self.kernel.inputs.extend(begun.then_some(value));
        }
    }

    /// Joins the sets of these draws, and leaves one of them.
    fn connect(&mut self, draws: &mut Vec<usize>) {
        let Some(&first) = draws.first() else { return };
        for draw in std::mem::replace(draws, vec![first]) {
            self.unconnected -= usize::from(self.links.find(draw) != self.links.find(first));
            self.links.union(first, draw);
        }
    }

    /// Leaves as results what is still needed if the kernel ends here.
    fn close(&mut self, end: usize) {
        self.kernel.end = end;
        self.kernel.results.retain(|value| {
            let inside = &self.inside[value];
            !inside.finished || inside.read_outside || self.usage.lives[value].last_read > end
        });
    }

    fn size(&self, value: Value) -> u64 {
        let (inside, size) = (&self.inside[&value], self.registers[value].size);
        if inside.finished { size } else { size.min(inside.size) }
    }

    fn pays(&self, first: &Instruction) -> bool {
        let Kernel { members, inputs, results, .. } = &self.kernel;
        let outcomes = results.iter().fold(1, |all, &value| self.size(value).saturating_mul(all));
        // Then the states would meet all its outcomes in the end anyway, and could not merge on the way.
        let stands_apart =
            inputs.is_empty() && !self.is_interleaved && results.iter().all(|value| self.inside[value].finished);
        let shrinks = match self.draws {
            1 => members.len() > 2 && first.gives.iter().any(|given| !results.contains(given)),
            draws => {
                (results.len() <= 1 || stands_apart || outcomes.min(self.falls) <= MOST_OUTCOMES)
                    && self.repeats_little(draws)
            }
        };
        shrinks && self.unconnected == 1 && self.usage.held[self.start] > inputs.len() as i32
    }

    /// States that come from different inputs of a kernel never merge inside it. That loses nothing where the inputs
    /// are kept apart anyway, but each value that was drawn before repeats the work. Truths mostly follow from the rest.
    fn repeats_little(&self, draws: usize) -> bool {
        let drawn =
            self.kernel.inputs.iter().filter(|input| self.usage.lives[input].last_given > self.usage.first_draw);
        let sizes = drawn.map(|&input| self.registers[input].size).filter(|&size| size > 2 || draws > FEW_DRAWS);
        sizes.fold(1, u64::saturating_mul) <= MOST_REPEATS
    }

    fn finish(mut self) -> Kernel {
        let unfinished = self.kernel.results.iter().filter(|value| !self.inside[value].finished);
        self.kernel.parts = unfinished.map(|&value| (value, self.size(value))).collect();
        self.kernel
    }
}

impl Kernel {
    /// The instructions that take the place of its `members`.
    fn isolate(
        mut self,
        mut members: Vec<Instruction>,
        depth: usize,
        registers: &mut Registers,
        meter: &mut Meter,
    ) -> Result<Vec<Instruction>> {
        let mut instructions = Vec::new();
        for result in &mut self.results {
            let Some(&size) = self.parts.get(result) else { continue };
            let (whole, part) = (*result, registers.add(size, registers[*result].name));
            let mut adding = None;
            for member in members.iter_mut().filter(|member| member.gives == [whole]) {
                member.gives[0] = part;
                adding = Some(match member.kind {
                    Kind::Opcode(Opcode::Fold(op)) => (Opcode::Fold(op), vec![part]),
                    _ => (Opcode::Add { times: 1, plus: 0 }, vec![ONE, part]),
                });
            }
            instructions.extend(adding.map(|(opcode, reads)| Instruction {
                kind: Kind::Opcode(opcode),
                reads,
                gives: vec![whole],
            }));
            *result = part;
        }
        let plan = plan(members, &self.inputs, &self.results, depth + 1, registers, meter)?;
        let reads = [ONE].into_iter().chain(self.inputs).collect();
        instructions.insert(
            0,
            Instruction { kind: Kind::Chance(Box::new(Chance::of_kernel(plan))), reads, gives: self.results },
        );
        Ok(instructions)
    }
}
