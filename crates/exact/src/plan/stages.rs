//! Cuts the instructions into stages, one for each draw, and gives each value a column for as long as it is needed.

use rustc_hash::FxHashMap;

use super::instructions::{Instruction, Kind, Registers};
use crate::graph::{GAIN, Value};
use crate::run::{ColumnOp, Opcode, Plan, Stage};
use crate::states::Arg;

/// Stands for the column that says which input a state came from.
const ORIGIN: Value = Value(u32::MAX);

pub fn assemble(instructions: Vec<Instruction>, inputs: &[Value], outputs: &[Value], registers: &Registers) -> Plan {
    let last = instructions.iter().filter(|instruction| instruction.is_chance()).count();
    let mut staged: Vec<(usize, Instruction)> = Vec::with_capacity(instructions.len());
    for instruction in instructions {
        staged.push((staged.last().map_or(0, |&(stage, _)| stage) + usize::from(instruction.is_chance()), instruction));
    }
    let mut last_use: FxHashMap<Value, usize> = FxHashMap::default();
    staged
        .iter()
        .for_each(|(stage, instruction)| last_use.extend(instruction.reads.iter().map(|&read| (read, *stage))));
    last_use.extend(outputs.iter().chain([&ORIGIN]).map(|&output| (output, last + 1)));
    delay(&mut staged, &last_use, outputs, last, registers);

    let is_sum = |output: &Value| {
        let spoils = |(_, instruction): &(usize, Instruction)| {
            instruction.reads.contains(output)
                || (instruction.gives.contains(output) && matches!(instruction.kind, Kind::Opcode(Opcode::Fold(_))))
        };
        outputs.iter().filter(|&other| other == output).count() == 1 && !staged.iter().any(spoils)
    };
    let gain = outputs.get(GAIN).copied().filter(is_sum);

    let mut columns: Vec<Value> = [&[ORIGIN], inputs].concat();
    let mut staged = staged.into_iter().peekable();
    let stage = |number: usize| {
        let mut builder = Builder::new(std::mem::take(&mut columns), registers);
        while let Some((_, instruction)) = staged.next_if(|&(stage, _)| stage == number) {
            builder.add(instruction);
        }
        columns = match number == last {
            true => [&[ORIGIN], outputs].concat(),
            false => builder.in_hand.iter().copied().filter(|value| last_use.get(value) > Some(&number)).collect(),
        };
        let gain = columns[1..].iter().position(|&value| Some(value) == gain);
        Stage { gain, ..builder.finish(&columns) }
    };
    Plan::new((0..=last).map(stage).collect())
}

/// Puts off work on values that are kept anyway, so that its results are not carried along as well.
fn delay(
    instructions: &mut [(usize, Instruction)],
    last_use: &FxHashMap<Value, usize>,
    outputs: &[Value],
    last: usize,
    registers: &Registers,
) {
    let mut wanted: FxHashMap<Value, usize> = outputs.iter().map(|&output| (output, last)).collect();
    for (stage, instruction) in instructions.iter_mut().rev() {
        if let (Kind::Opcode(_), [given]) = (&instruction.kind, &instruction.gives[..]) {
            let kept =
                instruction.reads.iter().filter(|&&read| registers[read].constant.is_none()).map(|read| last_use[read]);
            *stage = kept.fold(wanted.get(given).copied().unwrap_or(*stage), usize::min);
        }
        let by = *stage - usize::from(instruction.is_chance());
        instruction
            .reads
            .iter()
            .for_each(|&read| _ = wanted.entry(read).and_modify(|stage| *stage = by.min(*stage)).or_insert(by));
    }
    instructions.sort_by_key(|(stage, instruction)| (*stage, !instruction.is_chance()));
}

struct Builder<'a> {
    registers: &'a Registers,
    stage: Stage,
    /// The columns that the stage starts from, and then the values that it gives.
    in_hand: Vec<Value>,
    columns: FxHashMap<Value, usize>,
    places: FxHashMap<Value, usize>,
}

impl<'a> Builder<'a> {
    fn new(in_hand: Vec<Value>, registers: &'a Registers) -> Self {
        let names = in_hand.iter().map(|&value| if value == ORIGIN { None } else { registers[value].name }).collect();
        let columns = in_hand.iter().enumerate().map(|(column, &value)| (value, column)).collect();
        Self { registers, stage: Stage { names, ..Stage::default() }, in_hand, columns, places: FxHashMap::default() }
    }

    fn arg(&self, value: Value) -> Arg {
        match self.columns.get(&value) {
            Some(&column) => Arg::Column(column),
            None => Arg::Const(self.registers[value].constant.expect("a value is given before it is read")),
        }
    }

    fn place(&mut self, value: Value) -> usize {
        self.stage.places += 1;
        self.places.insert(value, self.stage.places - 1);
        self.stage.places - 1
    }

    fn read(&mut self, value: Value) -> usize {
        self.places.get(&value).copied().unwrap_or_else(|| {
            let load = (self.place(value), self.arg(value));
            self.stage.loads.push(load);
            load.0
        })
    }

    fn is_in_hand(&self, value: Value) -> bool {
        self.places.contains_key(&value) || self.columns.contains_key(&value)
    }

    fn give(&mut self, value: Value) -> usize {
        if !self.is_in_hand(value) {
            self.in_hand.push(value);
        }
        self.place(value)
    }

    fn add(&mut self, instruction: Instruction) {
        let accumulates = instruction.accumulates();
        match instruction.kind {
            Kind::Source(_) => unreachable!("sources have become chances"),
            Kind::Chance(chance) => {
                self.stage.chance = Some((chance, instruction.reads.iter().map(|&read| self.arg(read)).collect()));
                self.stage.names.extend(instruction.gives.iter().map(|&given| self.registers[given].name));
                self.stage.drawn = instruction.gives.iter().map(|&given| self.give(given)).collect();
            }
            Kind::Opcode(opcode) => {
                let args = instruction.reads.iter().map(|&read| self.read(read)).collect();
                let fresh = !(accumulates && self.is_in_hand(instruction.gives[0]));
                let to =
                    instruction.gives.first().map(|&given| if fresh { self.give(given) } else { self.read(given) });
                self.stage.ops.push(ColumnOp { opcode, args, to, fresh });
            }
        }
    }

    fn finish(mut self, kept: &[Value]) -> Stage {
        self.stage.kept = kept.iter().map(|&value| self.read(value)).collect();
        self.stage.expected = kept[1..].iter().map(|&value| self.registers[value].few).collect();
        self.stage
    }
}
