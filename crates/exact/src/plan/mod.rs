//! Decides in what order to work through a fragment: which draw comes next, what is worked out apart, and when each
//! value can be forgotten.

mod kernels;
mod lumping;
mod modules;
mod order;
mod stages;

use std::ops::Index;

use oddsmith_program::{Range, Slot, Unary};

use crate::graph::{Fragment, Graph, Op, Pure, Source, Value};
use crate::lower::lower;
use crate::run::{Chance, Engine, Job, Plan};
use crate::stop::Result;

/// One step of work. A sum or a fold is a step for each of its parts, so that a part can be forgotten as soon as
/// it has been added.
struct Act {
    work: Work,
    reads: Vec<Value>,
    gives: Vec<Value>,
}

enum Work {
    Job(Job),
    Chance(Box<Chance>),
}

impl Act {
    fn is_chance(&self) -> bool {
        matches!(self.work, Work::Chance(_))
    }

    /// Whether it adds to what it gives, and does not replace it.
    fn accumulates(&self) -> bool {
        matches!(self.work, Work::Job(Job::Add { .. } | Job::Fold(_)))
    }
}

#[derive(Clone, Copy)]
struct Register {
    constant: Option<i64>,
    /// A guess at how many values it takes.
    size: u64,
    /// Its values, if they seem to be so few that room for all costs nothing.
    few: Range,
    /// Whether it takes so few that it pays to work something out once for each.
    narrow: bool,
    name: Option<Slot>,
}

/// One for each node of the graph, and then any that planning adds.
struct Registers(Vec<Register>);

impl Index<Value> for Registers {
    type Output = Register;

    fn index(&self, value: Value) -> &Register {
        &self.0[value.index()]
    }
}

impl Registers {
    fn of(graph: &Graph) -> Self {
        const NARROW: u64 = 8;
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
                few: if size <= 32 { node.range } else { Range::EMPTY },
                narrow,
                name,
            });
        }
        registers
    }

    fn add(&mut self, size: u64, name: Option<Slot>) -> Value {
        self.0.push(Register { constant: None, size, few: Range::EMPTY, narrow: false, name });
        Value(self.0.len() as u32 - 1)
    }
}

/// Records are left out unless it is `recording`: they need each state's real probability.
pub fn plan(fragment: &Fragment, recording: bool, engine: &mut Engine) -> Result<Plan> {
    let lumped = lumping::with_loops_lumped(fragment, &mut engine.meter)?;
    let fragment = lumped.as_ref().unwrap_or(fragment);
    let solved = modules::with_modules_solved(fragment, engine)?;
    let fragment = lower(solved.as_ref().unwrap_or(fragment), engine.cut, &mut engine.meter)?;
    let graph = &fragment.graph;
    engine.meter.spend(2000 + 600 * graph.len() as u64)?;
    let mut registers = Registers::of(graph);
    let acts = acts(graph, &mut registers, recording, engine)?;
    let acts = order::ordered(acts, &fragment, &registers);
    kernels::plan(acts, &fragment.inputs, &fragment.outputs, 0, &mut registers, &mut engine.meter)
}

/// The acts of every node, in the order of the nodes.
fn acts(graph: &Graph, registers: &mut Registers, recording: bool, engine: &mut Engine) -> Result<Vec<Act>> {
    let mut acts: Vec<Act> = Vec::with_capacity(graph.len());
    let mut places = vec![0; graph.len()];
    for value in graph.values() {
        let node = &graph[value];
        places[value.index()] = acts.len();
        let mut push = |job, reads: &[Value], gives: &[Value]| {
            acts.push(Act { work: Work::Job(job), reads: reads.to_vec(), gives: gives.to_vec() });
        };
        match &node.op {
            Op::Input | Op::Pure(Pure::Const(_)) => {}
            Op::Pure(Pure::Sum(constant, times)) => {
                for (place, (&times, pair)) in times.iter().zip(node.args.chunks(2)).enumerate() {
                    push(Job::Add { times, plus: if place == 0 { *constant } else { 0 } }, pair, &[value]);
                }
            }
            Op::Pure(Pure::Fold(op)) => node.args.iter().for_each(|&arg| push(Job::Fold(*op), &[arg], &[value])),
            Op::Pure(pure) => push(Job::Pure(pure.clone()), &node.args, &[value]),
            Op::Check(range, fault) => {
                let finite = graph.pure_op(node.args[1]) == Some(&Pure::Unary(Unary::IsFinite));
                push(Job::Check(*range, fault.clone(), finite), &node.args, &[]);
            }
            Op::Record(metric) => push(Job::Record(*metric), &node.args, &[]),
            Op::Random(source) => {
                let gives = (0..source.width()).map(|_| registers.add(1, None)).collect();
                let work = Work::Chance(Box::new(Chance::new(source, recording, engine)?));
                acts.push(Act { work, reads: node.args.clone(), gives });
            }
            Op::Out(column) => acts[places[node.args[0].index()]].gives[*column] = value,
            Op::Roll { .. } => unreachable!("rolls have been turned into draws"),
        }
    }
    Ok(acts)
}
