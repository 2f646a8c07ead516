//! The compiled engine against the interpreter.

use std::collections::BTreeSet;

use oddsmith_compile::Scalar;
use oddsmith_optimize::{FoldCache, Target, fold_chance, needs_wide_numbers, optimize};
use oddsmith_program::Operand::Const;
use oddsmith_program::{
    Binary, Block, Distribution, Expr, Failure, Format, Interpreter, Kind, Metric, Operand, Program, Range, Slot, Stmt,
    visit_mut,
};
use oddsmith_simulate::{Plan, Stopped};

use crate::generate::Generator;
use crate::programs::Maker;
use crate::{INTERPRETED, SIMULATED, compiled, compiled_as, difference, interpret, seeds, shares};

fn run(program: &Program, trials: u64) -> Result<Vec<Distribution>, Failure> {
    match oddsmith_jit::simulate(program, &Plan::new(trials, 1)).expect("the Program fits in a module") {
        Ok(distributions) => Ok(distributions),
        Err(Stopped::Failed(failure)) => Err(failure),
        Err(Stopped::Interrupted) => unreachable!("nothing cancels"),
    }
}

/// Runs the form that `ready` makes of the optimised Program, with no guess if that proves wrong.
fn run_optimized(
    program: &Program,
    trials: u64,
    ready: impl Fn(Program) -> Program,
) -> Result<Vec<Distribution>, Failure> {
    let attempt = |guesses| run(&ready(optimize(program.clone(), Target::Compiled { guesses })), trials);
    attempt(true).or_else(|failure| if needs_wide_numbers(&failure) { attempt(false) } else { Err(failure) })
}

/// Records a checksum of what a trial says, in place of saying it.
fn with_checksum(mut program: Program) -> Program {
    const PRIME: i64 = 1_000_000_007;
    let (sum, mut body) = (program.add_slot(Kind::Whole, Range::new(0, PRIME - 1)), std::mem::take(&mut program.body));
    let mut rewrite = |block: &mut Block| {
        for stmt in std::mem::take(block) {
            let Stmt::Say(message) = stmt else {
                block.push(stmt);
                continue;
            };
            message.reads(&mut |said| {
                let is_pool = |slot: &Slot| matches!(program.slot(*slot).kind, Kind::Pool { .. });
                let word = said.slot().filter(is_pool).map_or(Expr::Copy(said), Expr::Sum);
                let mut value = |expr: Expr| {
                    let slot = program.add_slot(Kind::Whole, expr.range(&program, |operand| program.range(operand)));
                    block.push(Stmt::Let(slot, expr));
                    Operand::Slot(slot)
                };
                let (word, scaled) = (value(word), value(Expr::Binary(Binary::Mul, sum.into(), Const(131))));
                let total = value(Expr::Binary(Binary::Add, scaled, word));
                block.push(Stmt::Let(sum, Expr::Binary(Binary::Mod, total, Const(PRIME))));
            });
        }
    };
    rewrite(&mut body);
    visit_mut(&mut body, &mut |stmt| stmt.blocks_mut().for_each(&mut rewrite));
    body.insert(0, Stmt::Let(sum, Expr::Copy(Const(0))));
    body.push(Stmt::Record { metric: 0, keys: Vec::new(), value: sum.into() });
    let metrics = vec![Metric::plain("checksum".into(), Format::WHOLE, Vec::new())];
    Program { body, metrics, ..program }
}

/// These Programs have 36 equally likely courses, so both must come upon them all.
#[test]
fn random_programs_take_the_same_courses() {
    const TRIALS: u64 = 800;
    for seed in seeds(150) {
        let program = with_checksum(Maker::program(seed));
        let (mut interpreter, mut sums, mut failures) = (Interpreter::new(&program), BTreeSet::new(), Vec::new());
        for trial in 0..TRIALS {
            match interpreter.trial(trial) {
                Ok(()) => sums.extend(interpreter.recorded.iter().map(|recorded| recorded.value)),
                Err(failure) => failures.push(failure),
            }
        }
        for found in [run(&program, TRIALS), run_optimized(&program, TRIALS, |program| program)] {
            match found {
                Ok(found) => {
                    let found: BTreeSet<i64> = found[0].outcomes.iter().map(|outcome| outcome.value as i64).collect();
                    assert!(failures.is_empty() && found == sums, "seed {seed}:\n{program}");
                }
                Err(failure) => assert!(failures.contains(&failure), "seed {seed}: {failure:?}\n{program}"),
            }
        }
    }
}

#[test]
fn random_scenarios_have_the_same_odds() {
    let (mut compared, mut with_routines) = (0, 0);
    for seed in seeds(80) {
        let text = Generator::new(seed, true).scenario();
        let scalar = if seed % 2 == 0 { Scalar::default() } else { Scalar { shares_past: 0, long_past: Some(1) } };
        let found = compiled_as(&text, Some(scalar), |program| {
            let found = run_optimized(&program, SIMULATED, |program| fold_chance(program, &FoldCache::default()))?;
            Ok((shares(&program, found), program.routines.len()))
        });
        match (compiled(&text, |program| interpret(program, INTERPRETED)), found) {
            (Ok(expected), Ok((found, routines))) => {
                let differs = difference(&expected, &found, 1.0 / INTERPRETED as f64 + 1.0 / SIMULATED as f64);
                assert_eq!(differs, None, "seed {seed}:\n{text}");
                (compared, with_routines) = (compared + 1, with_routines + usize::from(routines > 0));
            }
            // A rare error needs many trials to show.
            (Ok(_), Err(failure)) => {
                let again = compiled(&text, |program| interpret(program, 20 * SIMULATED));
                assert!(again.is_err(), "seed {seed}: {failure:?}\n{text}");
            }
            (Err(failure), found) => assert!(found.is_err(), "seed {seed}: {failure:?}\n{text}"),
        }
    }
    assert!(compared * 2 > seeds(80).count() && with_routines > 0, "{compared} ran, {with_routines} with routines");
}

#[test]
fn a_wrong_guess_that_numbers_are_small_is_told_from_a_mistake() {
    let text = "var pots = [1, 1]\nvar n = 0\nwhile n < 70 { n += d2; pots[d2] += max(pots) }\nrecord big = max(pots)";
    let guessing =
        |text: &str| compiled(text, |program| run(&optimize(program, Target::Compiled { guesses: true }), 2_000));
    assert!(guessing(text).is_err_and(|failure| needs_wide_numbers(&failure)));
    assert!(
        compiled(text, |program| run_optimized(&program, 2_000, |program| program)).unwrap()[0].max > 2f64.powi(31)
    );
    assert!(guessing(&text.replace("n < 70", "n < 30")).is_ok());
}

#[test]
fn a_routine_that_is_given_a_fraction_in_one_call_still_has_a_whole_number_in_another() {
    let text = "fn best_of(n, rolls) { if rolls { max(pool(n, d2)) } else { n } }\n\
                record share = best_of(1 / d3, false)\nrecord best = best_of(d2, true)";
    let found = compiled_as(text, Some(Scalar { shares_past: 0, long_past: Some(1) }), |program| {
        assert!(!program.routines.is_empty());
        run(&program, 100_000)
    });
    assert!((found.unwrap()[1].mean - 1.75).abs() < 0.01);
}
