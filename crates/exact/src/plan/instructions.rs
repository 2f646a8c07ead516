//! A graph as a list of instructions, and what is known of the value that each gives.

use std::ops::Index;

use oddsmith_program::{Range, Slot, Unary};

use crate::graph::{Graph, Op, Pure, Source, Value};
use crate::run::{Chance, Opcode};

/// One step of work. A sum or a fold is a step for each of its parts, so that a part can be forgotten as soon as
/// it has been added.
pub struct Instruction {
    pub kind: Kind,
    pub reads: Vec<Value>,
    pub gives: Vec<Value>,
}

pub enum Kind {
    Opcode(Opcode),
    /// What is to be drawn. It becomes a `Chance` once the order of the draws is settled.
    Source(Source),
    Chance(Box<Chance>),
}

impl Instruction {
    pub fn is_chance(&self) -> bool {
        matches!(self.kind, Kind::Source(_) | Kind::Chance(_))
    }

    /// Whether it adds to what it gives, and does not replace it.
    pub fn accumulates(&self) -> bool {
        matches!(self.kind, Kind::Opcode(Opcode::Add { .. } | Opcode::Fold(_)))
    }
}

#[derive(Clone, Copy)]
pub struct Register {
    pub constant: Option<i64>,
    /// A guess at how many values it takes.
    pub size: u64,
    /// Its values, if they seem to be so few that room for all costs nothing.
    pub few: Range,
    /// Whether it takes so few that it pays to work something out once for each.
    pub narrow: bool,
    pub name: Option<Slot>,
}

/// One for each node of the graph, and then any that planning adds.
pub struct Registers(pub Vec<Register>);

impl Index<Value> for Registers {
    type Output = Register;

    fn index(&self, value: Value) -> &Register {
        &self.0[value.index()]
    }
}

impl Registers {
    pub fn of(graph: &Graph) -> Self {
        // A kernel is run once for each value of what it reads, and a table makes room for each value of a column.
        const NARROW: u64 = 8;
        const FEW: u64 = 32;
        let mut drawn_by = vec![false; graph.len()];
        for value in
            graph.values().filter(|&value| matches!(graph[value].op, Op::Random(Source::Draw(_) | Source::Pairs(_))))
        {
            graph[value].args.iter().for_each(|arg| drawn_by[arg.index()] = true);
        }
        let mut registers = Self(Vec::with_capacity(graph.len() + 4));
        for value in graph.values() {
            let node = &graph[value];
            let derived =
                matches!(node.op, Op::Pure(Pure::Unary(_) | Pure::Binary(_) | Pure::Fold(_) | Pure::Table(_)))
                    && node.args.iter().all(|&arg| registers[arg].narrow);
            let (size, name) =
                (node.range.count(), node.name.or(node.args.iter().find_map(|&arg| registers[arg].name)));
            let narrow = size <= NARROW || derived || drawn_by[value.index()];
            registers.0.push(Register {
                constant: graph.constant(value),
                size,
                few: if size <= FEW { node.range } else { Range::EMPTY },
                narrow,
                name,
            });
        }
        registers
    }

    pub fn add(&mut self, size: u64, name: Option<Slot>) -> Value {
        self.0.push(Register { constant: None, size, few: Range::EMPTY, narrow: false, name });
        Value(self.0.len() as u32 - 1)
    }
}

/// The instructions of every node, in the order of the nodes.
pub fn instructions(graph: &Graph, registers: &mut Registers) -> Vec<Instruction> {
    let mut instructions: Vec<Instruction> = Vec::with_capacity(graph.len());
    let mut places = vec![0; graph.len()];
    for value in graph.values() {
        let node = &graph[value];
        places[value.index()] = instructions.len();
        let mut push = |opcode, reads: &[Value], gives: &[Value]| {
            instructions.push(Instruction { kind: Kind::Opcode(opcode), reads: reads.to_vec(), gives: gives.to_vec() });
        };
        match &node.op {
            Op::Input | Op::Pure(Pure::Const(_)) => {}
            Op::Pure(Pure::Sum(constant, times)) => {
                for (place, (&times, pair)) in times.iter().zip(node.args.chunks(2)).enumerate() {
                    push(Opcode::Add { times, plus: if place == 0 { *constant } else { 0 } }, pair, &[value]);
                }
            }
            Op::Pure(Pure::Fold(op)) => node.args.iter().for_each(|&arg| push(Opcode::Fold(*op), &[arg], &[value])),
            Op::Pure(pure) => push(Opcode::Pure(pure.clone()), &node.args, &[value]),
            Op::Check(range, fault) => {
                let finite = graph.pure_op(node.args[1]) == Some(&Pure::Unary(Unary::IsFinite));
                push(Opcode::Check(*range, fault.clone(), finite), &node.args, &[]);
            }
            Op::Record(metric) => push(Opcode::Record(*metric), &node.args, &[]),
            Op::Random(source) => {
                let gives = (0..source.width()).map(|_| registers.add(1, None)).collect();
                instructions.push(Instruction { kind: Kind::Source(source.clone()), reads: node.args.clone(), gives });
            }
            Op::Out(column) => instructions[places[node.args[0].index()]].gives[*column] = value,
            Op::Roll { .. } => unreachable!("rolls have been turned into draws"),
        }
    }
    instructions
}
