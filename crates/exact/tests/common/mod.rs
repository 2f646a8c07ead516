//! From scenario text to exact answers.

use oddsmith_compile::{Capacities, NoFiles, Options, Scenario};
use oddsmith_exact::{Budget, Solution, Unsolved, best_play, solve};
use oddsmith_program::Program;

pub fn compile(text: &str, capacities: Capacities) -> Program {
    let scenario =
        Scenario::from_text("test.odds", text, &NoFiles).unwrap_or_else(|no| panic!("{text}\n{:?}", no.errors));
    let compiled = scenario.bind(&[]).and_then(|setup| setup.compile(&Options { capacities, ..Options::default() }));
    oddsmith_optimize::simplify(compiled.unwrap_or_else(|error| panic!("{text}\n{error:?}")))
}

/// Solves it under best play, with as much room as its lists need.
pub fn solved(text: &str) -> Result<(Program, Solution), Unsolved> {
    let mut capacities = Capacities::default();
    loop {
        let mut program = compile(text, capacities.clone());
        if program.has_decisions() {
            program = best_play(&program, &Budget::FULL)?.program;
        }
        match solve(&program, &Budget::FULL) {
            Err(Unsolved::Failed(failure)) => {
                capacities = capacities.raised_for(&failure).ok_or(Unsolved::Failed(failure))?
            }
            solution => return Ok((program, solution?)),
        }
    }
}

#[track_caller]
pub fn assert_close(got: f64, want: f64, what: &str) {
    assert!((got - want).abs() <= 1e-10 * want.abs() + 1e-300, "{what} is {got}, not {want}");
}

/// Asserts the mean of each metric, in order.
#[track_caller]
pub fn assert_means(text: &str, means: &[f64]) {
    let (_, solution) = solved(text).unwrap();
    assert!(solution.converged && solution.distributions.len() == means.len(), "{text}");
    solution.distributions.iter().zip(means).for_each(|(got, &want)| assert_close(got.mean, want, text));
}
