//! From the typed tree to a Program, for one choice of params.
//!
//! Lowering is plain: a list is a length and arrays that are changed in place, a loop is a loop, and a call is written
//! out where it stands, or is to a routine if that would be huge. Unrolling loops and flattening lists are left to the
//! optimiser. Each layer uses only those before it: [`code`], [`data`], [`state`], [`ops`] and [`walk`].

mod code;
mod data;
mod input;
mod ops;
mod state;
mod walk;

use oddsmith_check::tree::Test;
use oddsmith_program::{Blame, Program, ROUND_LIMIT, Stmt};
use oddsmith_syntax::Diagnostic;

use crate::Options;
use code::{Lowered, Stop};
use data::store::Shapes;
pub use input::Input;
use state::{Builder, Memory};

pub fn trial(input: &Input) -> Result<Program, Diagnostic> {
    let program = settled(input, |b| {
        walk::call::plan(b, &input.tree.trial);
        walk::stmt::block(b, &input.tree.trial)?;
        ops::metric::close(b)?;
        walk::probe::record_all(b, None)
    })?;
    // Calls are not rounds, so nothing would stop a trial whose calls double at every level. Written out, it is refused.
    if program.most_calls() > ROUND_LIMIT {
        return trial(&Input {
            options: &Options { scalar: None, ..input.options.clone() },
            bags: input.bags.clone(),
            ..*input
        });
    }
    Ok(program)
}

pub fn test(input: &Input, test: &Test) -> Result<Program, Diagnostic> {
    settled(input, |b| walk::stmt::block(b, &test.body).map(drop))
}

/// Lowers `body` until no store and no metric's scale has had to grow after it was used.
fn settled(input: &Input, body: impl Fn(&mut Builder) -> Lowered<()>) -> Result<Program, Diagnostic> {
    let (mut shapes, mut memory) = (Shapes::default(), Memory::default());
    loop {
        let mut b = Builder::new(input, shapes, memory);
        match (walk::probe::open_metrics(&mut b).and_then(|()| body(&mut b)), b.emit.certain_failure.take()) {
            (Err(Stop::Error(error)), _) => return Err(*error),
            _ if b.stores.is_stale => (shapes, memory) = (b.stores.shapes, b.memory),
            // Every trial runs into this mistake, so none needs to be run.
            (Err(_), Some(failure))
                if failure.blame == Blame::Scenario && matches!(b.emit.code.last(), Some(Stmt::Check { .. })) =>
            {
                return Err(*failure.diagnostic);
            }
            _ => return Ok(finished(b)),
        }
    }
}

fn finished(mut b: Builder) -> Program {
    let code = std::mem::take(&mut b.emit.code);
    (b.emit.program.body, b.emit.program.metrics) = (state::flow::with_exits(&mut b, code), ops::scale::listed(&b));
    let routines = std::mem::take(&mut b.emit.program.routines);
    b.emit.program.routines = routines.into_iter().map(|routine| state::flow::with_exits(&mut b, routine)).collect();
    b.emit.program.drop_unused_slots();
    b.emit.program
}
