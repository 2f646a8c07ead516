//! The order of the draws, which is the elimination order of variable elimination. The best is NP-hard to find, so
//! three are tried: as written, on demand and abreast. All else is worked out as soon as it can be, which never adds
//! states.

use oddsmith_dice::Meter;

use super::instructions::{Instruction, Registers, instructions};
use crate::graph::{Fragment, Op, Value};
use crate::stop::Result;

/// The instructions, which come in the order of their nodes, in the best of a few orders.
pub fn ordered(instructions: Vec<Instruction>, fragment: &Fragment, registers: &Registers) -> Vec<Instruction> {
    let (best, _) = best_times(&instructions, fragment, registers);
    let mut timed: Vec<(usize, Instruction)> = best.into_iter().zip(instructions).collect();
    timed.sort_by_key(|&(time, _)| time);
    timed.into_iter().map(|(_, instruction)| instruction).collect()
}

/// A guess at how many states the plan of a lowered fragment would go through.
pub fn estimate(fragment: &Fragment, meter: &mut Meter) -> Result<f64> {
    meter.spend(400 * fragment.graph.len() as u64)?;
    let mut registers = Registers::of(&fragment.graph);
    let instructions = instructions(&fragment.graph, &mut registers);
    Ok(best_times(&instructions, fragment, &registers).1)
}

/// The [`times`] of the best order, with its [`cost`] if it has enough draws for the order to matter.
fn best_times(instructions: &[Instruction], fragment: &Fragment, registers: &Registers) -> (Vec<usize>, f64) {
    let draws = instructions.iter().filter(|instruction| instruction.is_chance()).count();
    let (mut best, mut least) = (times(instructions, &(1..=draws).collect::<Vec<_>>(), registers), 0.0);
    if draws > 2 {
        // A guess at the cost has to be clearly lower to overrule the designer's own order.
        least = cost(instructions, &best, fragment, registers) / 2.0;
        for turns in other_orders(fragment) {
            let times = times(instructions, &turns, registers);
            let cost = cost(instructions, &times, fragment, registers);
            if cost < least {
                (best, least) = (times, cost);
            }
        }
    }
    (best, least)
}

/// Each gives the turn of every draw, from 1.
fn other_orders(fragment: &Fragment) -> [Vec<usize>; 2] {
    let graph = &fragment.graph;
    let is_draw = |value: &Value| matches!(graph[*value].op, Op::Random(_));
    let (mut depths, mut weights) = (vec![0; graph.len()], vec![0.0; graph.len()]);
    for value in graph.values() {
        let (args, drawn) = (graph[value].args.iter().map(|arg| arg.index()), u8::from(is_draw(&value)));
        depths[value.index()] = usize::from(drawn) + args.clone().map(|arg| depths[arg]).max().unwrap_or(0);
        weights[value.index()] = f64::from(drawn) + args.map(|arg| weights[arg]).sum::<f64>();
    }
    let draws: Vec<Value> = graph.values().filter(is_draw).collect();

    // Each draw when it is first needed, by the results that need most first.
    let mut results = [&fragment.outputs[..], &fragment.effects].concat();
    results.sort_by(|a, b| weights[b.index()].total_cmp(&weights[a.index()]));
    let mut on_demand = graph.after_arguments([results, draws.clone()].concat());
    on_demand.retain(is_draw);
    // Chains of draws side by side.
    let mut abreast = draws.clone();
    abreast.sort_by_key(|draw| depths[draw.index()]);

    [on_demand, abreast].map(|order| {
        let mut turns = vec![0; draws.len()];
        (1..).zip(order).for_each(|(turn, draw)| turns[draws.partition_point(|&other| other < draw)] = turn);
        turns
    })
}

/// For each instruction, how many draws have been made when it is done.
fn times(instructions: &[Instruction], turns: &[usize], registers: &Registers) -> Vec<usize> {
    let mut ready = vec![0; registers.0.len()];
    let mut turns = turns.iter().copied();
    let time = |instruction: &Instruction| {
        let earliest = instruction.reads.iter().map(|read| ready[read.index()]).max().unwrap_or(0);
        let time = if instruction.is_chance() { turns.next().expect("each draw has a turn") } else { earliest };
        instruction.gives.iter().for_each(|given| ready[given.index()] = time.max(ready[given.index()]));
        time
    };
    let mut times: Vec<usize> = instructions.iter().map(time).collect();
    for (instruction, time) in instructions.iter().zip(&mut times) {
        if instruction.accumulates() && instruction.reads.iter().all(|&read| registers[read].constant.is_some()) {
            *time = ready[instruction.gives[0].index()];
        }
    }
    times
}

/// A guess at the number of states, added up over the draws.
fn cost(instructions: &[Instruction], times: &[usize], fragment: &Fragment, registers: &Registers) -> f64 {
    // A range that is wider is mostly empty.
    const MOST_BITS: u32 = 8;
    let end = times.iter().max().map_or(0, |last| last + 1);
    let mut lives = vec![(usize::MAX, 0); registers.0.len()];
    fragment.inputs.iter().for_each(|input| lives[input.index()].0 = 0);
    fragment.outputs.iter().for_each(|output| lives[output.index()].1 = end);
    for (instruction, &time) in instructions.iter().zip(times) {
        instruction.reads.iter().for_each(|read| lives[read.index()].1 = time.max(lives[read.index()].1));
        // What follows from the inputs alone is no new state.
        for given in instruction.gives.iter().filter(|_| time > 0) {
            lives[given.index()].0 = time.min(lives[given.index()].0);
        }
    }
    let mut changes = vec![0; end + 1];
    for (&(born, dies), register) in lives.iter().zip(&registers.0).filter(|((born, dies), _)| born < dies) {
        let bits = register.size.clamp(1, 1 << MOST_BITS).next_power_of_two().ilog2() as i64;
        changes[born] += bits;
        changes[dies] -= bits;
    }
    let held = changes.iter().scan(0, |held, change| {
        *held += change;
        Some(*held)
    });
    held.map(|bits| f64::from_bits((1023 + bits.min(1000) as u64) << 52)).sum()
}
