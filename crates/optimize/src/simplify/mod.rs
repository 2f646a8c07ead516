//! The rewrites that serve every engine. None changes the odds of anything that a trial records.

mod coalesce;
mod counters;
mod exits;
mod guess;
mod invariants;
mod patterns;
mod ranges;
mod rewrite;
mod selects;

use oddsmith_program::Program;

pub use self::guess::needs_wide_numbers;
use crate::Target;

/// Tightens ranges, drops what is decided or not needed, and shares slots. Loops and arrays stay as they are.
pub fn streamline(mut program: Program, target: Target) -> Program {
    program.debug_verify("the pass before streamlining");
    if !program.routines.is_empty() {
        return program;
    }
    exits::to_branches(&mut program.body);
    program.debug_verify("turning exits into branches");
    clean_up(&mut program);
    selects::from_branches(&mut program);
    program.drop_unused_slots();
    program.debug_verify("turning branches into selects");
    let guesses = target == Target::Compiled { guesses: true };
    if guesses {
        guess::guard_carried(&mut program);
    }
    ranges::tighten(&mut program, guesses.then_some(guess::SMALL));
    program.debug_verify("tightening ranges");
    clean_up(&mut program);
    // With their overflow checks gone, more branches are plain arithmetic.
    if selects::from_branches(&mut program) {
        program.debug_verify("turning more branches into selects");
        clean_up(&mut program);
    }
    // To the exact engine, what lasts through a loop is part of each of its states.
    if target != Target::Any {
        invariants::hoist(&mut program);
        program.debug_verify("hoisting invariants");
        clean_up(&mut program);
    }
    coalesce::share_slots(&mut program);
    program.drop_unused_slots();
    program.debug_verify("sharing slots");
    program
}

fn clean_up(program: &mut Program) {
    rewrite::rewrite(program);
    program.debug_verify("rewriting");
    program.remove_dead_code();
    program.debug_verify("removing dead code");
}
