//! `check`: finds a scenario's mistakes without running its studies, and runs its tests.

use oddsmith_check::tree::Test;
use oddsmith_compile::{Capacities, Scenario};
use oddsmith_program::{Interpreter, Program, Stmt, any};
use oddsmith_syntax::Diagnostic;

use crate::figure::Evaluator;
use crate::plan::{Plan, Wanted};
use crate::runner::{Form, Purpose, compile, in_parallel, with_capacities};
use crate::studies::dry_run;
use crate::{Error, Options, Result, Watch};

const TRIALS_OF_A_TEST_THAT_ROLLS: u64 = 10_000;

#[derive(Clone, Debug)]
pub struct TestResult {
    pub name: String,
    /// `None` if it passed.
    pub error: Option<Error>,
}

/// Compiles the base run of each variant and goes through each study. If all is well, runs the `test` blocks.
pub fn check(scenario: &mut Scenario, watch: Watch) -> Result<Vec<TestResult>> {
    let options = Options::default();
    let wanted = Wanted::ask(scenario, &options, None)?;
    let plan = Plan::new(scenario, wanted, &options)?;
    let (runner, probes) = (dry_run(&plan, &options, watch)?, plan.asked_probes());
    for point in plan.base_points() {
        Evaluator::new(&runner, Purpose::Base)
            .at(&point, |reader| compile(&plan, &reader.setup, &probes, &Capacities::default(), Form::Usual))?;
    }
    in_parallel(&plan.tree.tests, |test| match run_test(scenario, test, watch) {
        Err(Error::Interrupted) => Err(Error::Interrupted),
        outcome => Ok(TestResult { name: test.name.clone(), error: outcome.err() }),
    })
}

fn run_test(scenario: &Scenario, test: &Test, watch: Watch) -> Result<()> {
    let setup = scenario.bind(&[])?;
    with_capacities(|capacities| {
        let program = setup.compile_test(test, capacities.clone())?;
        if program.has_decisions() {
            let error = Diagnostic::new(test.span, "a test has no goal to play for, so it cannot `choose` or `oppose`");
            return Err(error.help("pass the decision to the function as an argument, and test each option").into());
        }
        let mut interpreter = Interpreter::new(&program);
        for trial in 0..if rolls(&program) { TRIALS_OF_A_TEST_THAT_ROLLS } else { 1 } {
            watch.go_on()?;
            if let Err(failure) = interpreter.trial(trial) {
                return Ok(Err(failure));
            }
        }
        Ok(Ok(()))
    })
}

fn rolls(program: &Program) -> bool {
    any(&program.body, |stmt| matches!(stmt, Stmt::Let(_, expr) if expr.is_random()))
}
