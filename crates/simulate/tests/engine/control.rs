//! Branches, loops and errors, where lanes part ways.

use oddsmith_program::{Binary, Expr, Failure, Kind, Label, Odds, ROUND_LIMIT, Range};
use oddsmith_simulate::Stopped;

use super::sketch::{Const, Sketch, assert_fits, site};

#[test]
fn packing_and_widening_leave_a_long_tail_unbiased() {
    let mut sketch = Sketch::default();
    let (before, rounds) = (sketch.pick(1..=6), sketch.variable(Const(0)));
    let copy = sketch.variable(before);
    sketch.repeat(None, |sketch, label| {
        let stops = sketch.chance(1, 14);
        sketch.exit_if(stops, label);
        sketch.raise(rounds, Const(1));
        sketch.raise(copy, Const(1));
    });
    sketch.record(rounds);
    let gap = [sketch.binary(Binary::Sub, copy, before), rounds];
    let gap = sketch.binary(Binary::Sub, gap[0], gap[1]);
    sketch.check(gap, Range::only(0), gap);
    let odds = Odds::from_weights((0..600).map(|rounds| (rounds, (13.0f64 / 14.0).powi(rounds as i32))));
    assert_fits(&sketch.run(1_000_003)[0], &odds);
}

#[test]
fn a_column_that_has_to_widen_changes_no_roll() {
    let rounds_with = |step: i64| {
        let mut sketch = Sketch::default();
        let (total, rounds) = (sketch.variable(Const(0)), sketch.variable(Const(0)));
        sketch.repeat(None, |sketch, label| {
            let sides = sketch.binary(Binary::Min, total, Const(2));
            let sides = sketch.binary(Binary::Add, sides, Const(40));
            let face = sketch.value(Expr::Die(sides));
            let stops = sketch.binary(Binary::Le, face, Const(3));
            sketch.exit_if(stops, label);
            sketch.raise(total, Const(step));
            sketch.raise(rounds, Const(1));
        });
        sketch.record(rounds);
        sketch.run(200_000)
    };
    assert!([400, 30_000_000, 1 << 40].into_iter().all(|step| rounds_with(step) == rounds_with(2)));
}

#[test]
fn nested_loops_with_early_exits() {
    let mut sketch = Sketch::default();
    let [score, steps, last] = [(); 3].map(|()| sketch.variable(Const(0)));
    let flag = sketch.slot(Kind::Whole, Range::TRUTH, Expr::Copy(Const(0)));
    let array = sketch.slot(Kind::Array { len: 4, real: false }, Range::ANY, Expr::Array([0; 4].into()));
    let counts = array.slot().unwrap();
    sketch.repeat(None, |sketch, outer| {
        let times = sketch.pick(0..=5);
        sketch.repeat(Some(times), |sketch, inner| {
            sketch.scope(|sketch, round| {
                sketch.raise(steps, Const(1));
                let (face, rare) = (sketch.pick(1..=20), sketch.chance(1, 12));
                sketch.when(rare, |sketch| {
                    let (at, ends) = (sketch.pick(0..4), sketch.chance(1, 2));
                    sketch.set(array, Expr::Adjust { array: counts, at, by: face });
                    sketch.set(flag, Expr::Binary(Binary::Ne, flag, ends));
                    sketch.exit_if(ends, outer);
                    sketch.set(last, Expr::Copy(face));
                });
                let (skips, breaks) =
                    (sketch.binary(Binary::Lt, face, Const(12)), sketch.binary(Binary::Eq, face, Const(20)));
                sketch.exit_if(skips, round);
                sketch.either(breaks, |sketch| sketch.exit_if(Const(1), inner), |sketch| sketch.raise(score, face));
            });
        });
    });
    let len = sketch.pick(2..=4);
    let order = sketch.slot(Kind::Array { len: 4, real: false }, Range::new(0, 3), Expr::Order { keys: counts, len });
    let second = sketch.value(Expr::Load { array: order.slot().unwrap(), at: Const(1) });
    let item = sketch.value(Expr::Load { array: counts, at: second });
    [score, steps, last, flag, second, item].into_iter().for_each(|value| sketch.record(value));
    sketch.agrees_with_interpreter(100_000);
}

#[test]
fn only_a_running_lane_fails_and_it_shows_its_values() {
    let fails_from = |guard: i64| {
        let mut sketch = Sketch::default();
        let face = sketch.pick(1..=1000);
        let (tenfold, passes) =
            (sketch.binary(Binary::Mul, face, Const(10)), sketch.binary(Binary::Le, face, Const(guard)));
        sketch.when(passes, |sketch| sketch.check(face, Range::new(1, 998), tenfold));
        sketch.try_run(100_000)
    };
    assert_eq!(fails_from(998), Ok(vec![]));
    let Err(Stopped::Failed(failure)) = fails_from(999) else { panic!("a 999 must fail") };
    assert_eq!(failure.diagnostic.message, "9990");
}

fn endless(label: u32) -> Result<Vec<oddsmith_program::Distribution>, Stopped> {
    Err(Stopped::Failed(Failure::endless(&site(Label(label)))))
}

#[test]
fn an_endless_loop_is_found_among_others_and_in_a_few_trials() {
    let mut sketch = Sketch::default();
    let (ends, dealt) = (sketch.chance(99, 100), sketch.variable(Const(0)));
    sketch.repeat(Some(Const(3)), |sketch, _| {
        sketch.repeat(None, |sketch, label| {
            sketch.exit_if(ends, label);
            sketch.repeat(Some(Const(50)), |sketch, _| {
                let face = sketch.pick(1..=6);
                sketch.raise(dealt, face);
            });
        });
    });
    sketch.record(dealt);
    assert_eq!(sketch.try_run(1_000_000), endless(2));
}

#[test]
fn the_limit_on_rounds_is_each_trials_own() {
    let run = |rounds: u64| {
        let mut sketch = Sketch::default();
        let (side, repeat) =
            (sketch.chance(1, 2), |sketch: &mut Sketch| sketch.repeat(Some(Const(rounds as i64)), |_, _| {}));
        sketch.either(side, repeat, repeat);
        super::simulate(&sketch.program, &oddsmith_simulate::Plan::new(65, 1))
    };
    assert_eq!(run(ROUND_LIMIT), Ok(vec![]));
    assert!([endless(1), endless(2)].contains(&run(ROUND_LIMIT + 1)));
}

#[test]
fn a_round_that_is_left_early_does_not_count() {
    let run = |rounds: u64| {
        let mut sketch = Sketch::default();
        let done = sketch.variable(Const(0));
        sketch.repeat(None, |sketch, label| {
            let is_over = sketch.binary(Binary::Eq, done, Const(rounds as i64));
            sketch.exit_if(is_over, label);
            sketch.raise(done, Const(1));
        });
        let simulated = oddsmith_simulate::simulate(&sketch.program, &oddsmith_simulate::Plan::new(1, 1));
        (simulated.is_ok(), oddsmith_program::Interpreter::new(&sketch.program).trial(0).is_ok())
    };
    assert_eq!([run(ROUND_LIMIT), run(ROUND_LIMIT + 1)], [(true, true), (false, false)]);
}
