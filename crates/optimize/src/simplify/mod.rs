//! The rewrites that serve both engines. None changes the odds of anything that a trial records.

mod coalesce;
mod counters;
mod dead;
mod exits;
mod facts;
mod patterns;
mod ranges;
mod rewrite;
mod selects;

use oddsmith_program::Program;

pub use facts::count_writes;

/// A Program with the same odds and the same errors, and less to do.
pub fn simplify(mut program: Program) -> Program {
    exits::to_branches(&mut program.body);
    tidy(&mut program);
    selects::from_branches(&mut program);
    program.drop_unused_slots();
    ranges::tighten(&mut program);
    tidy(&mut program);
    // With their overflow checks gone, more branches are plain arithmetic.
    if selects::from_branches(&mut program) {
        tidy(&mut program);
    }
    coalesce::share_slots(&mut program);
    program.drop_unused_slots();
    program
}

pub fn tidy(program: &mut Program) {
    rewrite::rewrite(program);
    dead::remove(program);
}
