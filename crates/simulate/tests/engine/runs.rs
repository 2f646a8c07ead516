//! What holds for a run as a whole: its trials, threads, tallies and signals.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use oddsmith_program::{Binary, Expr, Kind, Odds, Range, Unary, from_real};
use oddsmith_simulate::{Plan, Stopped};

use super::simulate;
use super::sketch::{Const, Sketch, assert_fits};

/// A small whole, a whole and a real that both need bins, and a series.
fn mixed() -> Sketch {
    let mut sketch = Sketch::default();
    let (face, wide, real) = (sketch.pick(1..=6), sketch.value(Expr::Die(Const(1_000_000))), sketch.real(Expr::Normal));
    [face, wide, real].into_iter().for_each(|value| sketch.record(value));
    let key = sketch.pick(1..=50);
    sketch.record_under(&[key], face);
    sketch
}

#[test]
fn threads_change_nothing() {
    let sketch = mixed();
    let on =
        |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| sketch.run(200_001));
    let alone = on(1);
    assert!(on(2) == alone && on(5) == alone);
    assert_ne!(simulate(&sketch.program, &Plan { stream: 1, ..Plan::new(200_001, 1) }).unwrap()[0], alone[0]);
}

#[test]
fn exactly_the_trials_asked_for_are_counted_in_even_groups() {
    for trials in [1, 31, 32, 100, 4097, 131_073] {
        let done = AtomicU64::new(0);
        let progress = |more| _ = done.fetch_add(more, Relaxed);
        let found = simulate(&mixed().program, &Plan { progress: Some(&progress), ..Plan::new(trials, 1) }).unwrap();
        assert_eq!((found[0].count, found[0].recorded, done.into_inner()), (Some(trials), 1.0, trials));
        assert_eq!(found[3..].iter().map(|key| key.count.unwrap()).sum::<u64>(), trials);
        assert!(found[3..].iter().all(|key| key.groups.is_empty()));
        let groups = &found[2].groups;
        assert!(
            groups.len() as u64 == trials.min(32) && groups.iter().all(|group| group.count.abs_diff(trials / 32) <= 1)
        );
        let squares = groups.iter().map(|group| group.squares).sum::<f64>() / trials as f64;
        assert!(
            (squares - found[2].sd.powi(2)).abs() < 1e-9
                && groups.iter().map(|group| group.deviations).sum::<f64>().abs() < 1e-6
        );
    }
}

#[test]
fn many_values_are_binned_and_keep_their_moments() {
    let found = mixed().run(500_000);
    for (found, mean, sd) in [(&found[1], 500_000.5, 1e6 / 12f64.sqrt()), (&found[2], 0.0, 1.0)] {
        assert!(found.binned && (4000..=16_384).contains(&found.outcomes.len()));
        assert!((found.mean - mean).abs() < 0.007 * sd && (found.sd / sd - 1.0).abs() < 0.005);
        assert!(found.outcomes.windows(2).all(|pair| pair[0].value <= pair[0].up_to && pair[0].up_to <= pair[1].value));
        let lower = found.outcomes.iter().filter(|bin| bin.up_to < mean + sd).map(|bin| bin.probability).sum::<f64>();
        assert!((lower - if mean == 0.0 { 0.8413 } else { 0.7887 }).abs() < 0.004);
    }
    found[3..].iter().for_each(|key| assert_fits(key, &Odds::even(1..=6)));
}

#[test]
fn binary_noise_makes_no_outcome() {
    let mut sketch = Sketch::default();
    let side = sketch.chance(1, 2);
    let real = sketch.real(Expr::Select(side, Const(from_real(0.1 + 0.2)), Const(from_real(0.3))));
    sketch.record(real);
    let found = &sketch.run(10_000)[0];
    assert_eq!((found.outcomes.len(), found.outcomes[0].value, found.mean, found.sd), (1, 0.3, 0.3, 0.0));
}

#[test]
fn an_array_too_long_for_a_word_of_trials() {
    let mut sketch = Sketch::default();
    let items = Expr::Array((0..100_000).map(|at| from_real(at as f64)).collect());
    let array = sketch.slot(Kind::Array { len: 100_000, real: true }, Range::ANY, items);
    let (at, other) = (sketch.pick(99_990..100_000), sketch.pick(99_998..100_000));
    sketch.set(array, Expr::Store { array: array.slot().unwrap(), at: other, value: Const(0) });
    let item = sketch.real(Expr::Load { array: array.slot().unwrap(), at });
    let (item, hit) = (sketch.value(Expr::Unary(Unary::Floor, item)), sketch.binary(Binary::Eq, at, other));
    let answer = sketch.value(Expr::Select(hit, Const(0), at));
    let is_right = sketch.binary(Binary::Eq, item, answer);
    sketch.check(is_right, Range::TRUE, item);
    assert_eq!(sketch.try_run(300), Ok(vec![]));
}

#[test]
fn a_trial_may_record_under_very_many_keys() {
    let mut sketch = Sketch::default();
    let key = sketch.variable(Const(0));
    sketch.repeat(Some(Const(30_000)), |sketch, _| {
        sketch.raise(key, Const(1));
        sketch.record_under(&[key], key);
    });
    let found = sketch.run(2);
    assert!(found.len() == 30_000 && found.iter().all(|it| it.count == Some(2) && it.mean == it.keys[0] as f64));
}

#[test]
fn long_arrays_of_wholes_and_reals_are_ordered_with_ties_in_place() {
    for (len, real) in [(5, true), (24, false), (60, false), (60, true)] {
        let (mut sketch, key) = (Sketch::default(), |at: i64| at * 7 % 11 - 5);
        let keys = (0..len).map(|at| if real { from_real(key(at) as f64) } else { key(at) }).collect();
        let range = if real { Range::ANY } else { Range::new(-5, 5) };
        let keys = sketch.slot(Kind::Array { len: len as usize, real }, range, Expr::Array(keys)).slot().unwrap();
        let (used, at) = (sketch.pick([3, len]), sketch.pick(0..len));
        let order = Expr::Order { keys, len: used };
        let order = sketch.slot(Kind::Array { len: len as usize, real: false }, Range::new(0, len), order);
        let position = sketch.value(Expr::Load { array: order.slot().unwrap(), at });
        sketch.record_under(&[used, at], position);
        for found in sketch.run(2000) {
            let mut expected: Vec<i64> = (0..found.keys[0]).collect();
            expected.sort_by_key(|&at| -key(at));
            assert_eq!([found.min, found.max], [expected.get(found.keys[1] as usize).map_or(0.0, |&at| at as f64); 2]);
        }
    }
}

#[test]
fn a_run_can_be_cancelled() {
    let cancel = AtomicBool::new(false);
    let progress = |_| cancel.store(true, Relaxed);
    let plan = Plan { progress: Some(&progress), cancel: Some(&cancel), ..Plan::new(1 << 50, 1) };
    assert_eq!(simulate(&mixed().program, &plan), Err(Stopped::Interrupted));
}
