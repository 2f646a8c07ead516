//! Decides in what order to work through a fragment: which draw comes next, what is worked out apart, and when each
//! value can be forgotten.

mod cases;
mod guesses;
mod instructions;
mod kernels;
mod lumping;
mod modules;
mod order;
mod stages;

use std::borrow::Cow;

use crate::graph::{Fragment, Source};
use crate::lower::lower;
use crate::run::{Chance, Looping, Paired, Plan};
use crate::states::Engine;
use crate::stop::{Result, Stop};
pub use cases::cases;
pub use guesses::with_guesses;
use instructions::{Kind, Registers};

/// As measured on plans of some 100,000 instructions, with the graphs that they come from.
const BYTES_AN_INSTRUCTION: u64 = 640;

/// For a fragment whose records, if it has any, are not wanted.
pub fn plan(fragment: &Fragment, engine: &mut Engine) -> Result<Plan> {
    scheduled(&*lowered(fragment, engine)?, false, engine)
}

/// The same odds from loops with fewer variables, and from draws that suit how they are read.
pub fn lowered<'f>(fragment: &'f Fragment, engine: &mut Engine) -> Result<Cow<'f, Fragment>> {
    let mut fragment =
        lumping::with_loops_lumped(fragment, &mut engine.meter)?.map_or(Cow::Borrowed(fragment), Cow::Owned);
    fragment = modules::with_modules_solved(&fragment, plan, engine)?.map_or(fragment, Cow::Owned);
    lower(fragment, engine.cut, &mut engine.meter)
}

/// The plan of a [`lowered`] fragment. Its loops record only if it is `recording`: that needs each state's real
/// probability.
pub fn scheduled(fragment: &Fragment, recording: bool, engine: &mut Engine) -> Result<Plan> {
    engine.meter.spend(2000 + 600 * fragment.graph.len() as u64)?;
    let mut registers = Registers::of(&fragment.graph);
    let instructions = instructions::instructions(&fragment.graph, &mut registers);
    engine.hold(BYTES_AN_INSTRUCTION * instructions.len() as u64)?;
    let mut instructions = order::ordered(instructions, fragment, &registers);
    for instruction in &mut instructions {
        if let Kind::Source(source) = &instruction.kind {
            instruction.kind = Kind::Chance(Box::new(chance(source, recording, engine)?));
        }
    }
    kernels::plan(instructions, &fragment.inputs, &fragment.outputs, 0, &mut registers, &mut engine.meter)
}

fn chance(source: &Source, recording: bool, engine: &mut Engine) -> Result<Chance> {
    Ok(match source {
        Source::Draw(draw) => Chance::of_draw(draw.clone()),
        Source::Pairs(pairs) => Chance::of_pairs(Paired::new(pairs, plan(&pairs.scores, engine)?)),
        Source::Loop(body) => {
            let blame = |stop: Stop| stop.blaming(0, body.variables(), Some(&body.site));
            let round = plan(&body.round, engine).map_err(blame)?;
            let records = body.records.as_ref().filter(|_| recording);
            let records = records
                .map(|records| scheduled(&*lowered(records, engine)?, true, engine))
                .transpose()
                .map_err(blame)?;
            Chance::of_loop(Looping::new(body, round, records))
        }
    })
}
