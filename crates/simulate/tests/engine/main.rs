//! The sampling engines against arithmetic, and against the one-trial interpreter. Each takes every test.

#![expect(clippy::duplicate_mod, reason = "the tests are loaded once for each engine")]

macro_rules! tests {
    () => {
        mod arithmetic;
        mod control;
        mod draws;
        mod paging;
        mod pools;
        mod runs;
        mod sketch;

        use oddsmith_program::{Distribution, Program};
        use oddsmith_simulate::{Plan, Stopped};
    };
}

#[path = "."]
mod lock_step {
    tests!();

    /// Runs at every SIMD level, which must all agree.
    fn simulate(program: &Program, plan: &Plan) -> Result<Vec<Distribution>, Stopped> {
        let first = oddsmith_simulate::simulate(program, plan);
        for simd in oddsmith_simulate::SimdLevel::ALL.into_iter().filter(|&simd| simd != plan.simd) {
            let other = oddsmith_simulate::simulate(program, &Plan { simd, progress: None, ..*plan });
            assert!(other == first, "the levels differ on\n{program}");
        }
        first
    }
}

#[path = "."]
mod compiled {
    tests!();

    fn simulate(program: &Program, plan: &Plan) -> Result<Vec<Distribution>, Stopped> {
        oddsmith_jit::simulate(program, plan).expect("the Program fits in a module")
    }
}
