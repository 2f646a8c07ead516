//! A partial evaluator. It runs a Program on what is known before any roll, and writes what is left as a new one:
//! short loops are unrolled, short arrays become a slot for each item, and every value gets a slot of its own with
//! the tightest range that the way to it allows (static single assignment).
//!
//! It is *online* (Jones, Gomard and Sestoft, 1993, chapter 7): one walk decides and writes. A loop that stays a loop
//! is walked once, with all that it changes taken as unknown, and [`crate::streamline`] then tightens those ranges.

mod analysis;
mod arrays;
mod loops;
mod merge;
mod pools;
mod value;
mod walk;
mod writer;

use oddsmith_program::Program;

use self::analysis::Analysis;
use self::walk::Walk;
use crate::Target;

/// How much a Program may grow.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The statements that a loop is unrolled to if its rounds pick nothing out.
    pub repeated: usize,
    /// The same where the number of the round goes into a position or a count, which then becomes a constant.
    pub counted: usize,
    /// The longest array that is split into slots although it is read or changed at rolled positions.
    pub split: usize,
    /// The same where a position follows from the rounds of a loop that stays a loop.
    pub split_in_loops: usize,
    /// The most rounds that are unrolled of a loop whose count is rolled.
    pub rolled: i64,
}

impl Limits {
    pub fn of(target: Target) -> Self {
        match target {
            Target::Any => Self { repeated: 150, counted: 1_500, split: 40, split_in_loops: 40, rolled: 80 },
            // What follows from a loop's rounds is worked out once for a block, and names one row of an array. A longer
            // list is seldom full, and only as an array does it cost no more than its length.
            Target::LockStep => Self { repeated: 150, counted: 400, split: 16, split_in_loops: 1, rolled: 2 },
            // One trial at a time, a loop or a rolled position costs little.
            Target::Compiled { .. } => Self { repeated: 60, counted: 200, split: 1, split_in_loops: 1, rolled: 2 },
        }
    }
}

/// A Program with the same odds and errors, but for the rounds of unrolled loops no longer counting towards the limit.
pub fn specialize(mut program: Program, limits: Limits) -> Program {
    program.debug_verify("lowering");
    if !program.routines.is_empty() {
        return program;
    }
    program.remove_dead_code();
    program = Walk::run(&program, &Analysis::new(&program, limits), limits);
    // Unrolling may have left a long array with only constant positions.
    if analysis::split_arrays(&program, limits).contains(&true) {
        program = Walk::run(&program, &Analysis::new(&program, limits), limits);
    }
    program
}
