//! Every operation gives what the Program says it does, at every width and at the edges of each.

use std::sync::Arc;

use oddsmith_program::{Binary, Expr, Kind, Operand, Policy, Range, Unary, from_real};

use super::sketch::{Const, Sketch};

const SETS: [&[i64]; 7] = [
    &[0, 1],
    &[0, 1, 2, 5, 8, 63, 127],
    &[-128, -7, -1, 0, 3, 127],
    &[-32768, -300, -1, 0, 2, 128, 32767],
    &[i32::MIN as i64, -70_000, -1, 0, 7, 32768, i32::MAX as i64],
    &[-(1 << 53), -(1 << 31) - 1, -1, 0, 3, 1 << 31, (1 << 53) - 1],
    &[i64::MIN, -2, 1, i64::MAX],
];

/// Draws a position, and gives it with the item there. A `hidden` item has no known range, and is not known
/// to follow from the position.
fn one_of(sketch: &mut Sketch, items: &[i64], hidden: bool) -> (Operand, Operand) {
    let at = sketch.pick(0..items.len() as i64);
    let item = sketch.value(Expr::Table(items.into(), at));
    let item = if items == [0, 1] { sketch.binary(Binary::Lt, Const(0), item) } else { item };
    if !hidden {
        return (at, item);
    }
    let variable = sketch.variable(Const(0));
    sketch.set(variable, Expr::Copy(item));
    (at, variable)
}

fn expect(sketch: &mut Sketch, found: Operand, answers: Vec<i64>, at: Operand) {
    let answer = sketch.value(Expr::Table(answers.into(), at));
    let is_right = sketch.binary(Binary::Eq, found, answer);
    sketch.check(is_right, Range::TRUE, at);
}

fn result(sketch: &mut Sketch, is_real: bool, expr: Expr) -> Operand {
    if is_real { sketch.real(expr) } else { sketch.value(expr) }
}

fn check_binary(op: Binary, left: &[i64], right: &[i64], hidden: bool) {
    let mut sketch = Sketch::default();
    let ((i, a), (j, b)) = (one_of(&mut sketch, left, hidden), one_of(&mut sketch, right, false));
    let row = sketch.binary(Binary::Mul, i, Const(right.len() as i64));
    let at = sketch.binary(Binary::Add, row, j);
    let found = result(&mut sketch, op.gives_real(), Expr::Binary(op, a, b));
    expect(&mut sketch, found, left.iter().flat_map(|&x| right.iter().map(move |&y| op.apply(x, y))).collect(), at);
    for &constant in right {
        let found = result(&mut sketch, op.gives_real(), Expr::Binary(op, a, Const(constant)));
        expect(&mut sketch, found, left.iter().map(|&x| op.apply(x, constant)).collect(), i);
        let found = result(&mut sketch, op.gives_real(), Expr::Binary(op, Const(constant), a));
        expect(&mut sketch, found, left.iter().map(|&x| op.apply(constant, x)).collect(), i);
    }
    assert_eq!(sketch.try_run(640), Ok(vec![]), "{op:?} of {left:?} and {right:?} in\n{}", sketch.program);
}

fn check_unary(op: Unary, items: &[i64], hidden: bool) {
    let mut sketch = Sketch::default();
    let (at, a) = one_of(&mut sketch, items, hidden);
    let found = result(&mut sketch, op.gives_real(), Expr::Unary(op, a));
    expect(&mut sketch, found, items.iter().map(|&x| op.apply(x)).collect(), at);
    assert_eq!(sketch.try_run(200), Ok(vec![]), "{op:?} of {items:?}");
}

#[test]
fn wholes() {
    use Binary::*;
    for (at, left) in SETS.into_iter().enumerate() {
        for (right, hidden) in SETS.into_iter().zip([at % 2 == 0, at % 2 == 1].into_iter().cycle()) {
            [Add, Sub, Mul, Div, Mod, Pow, Gcd, Min, Max, Eq, Ne, Lt, Le]
                .into_iter()
                .for_each(|op| check_binary(op, left, right, hidden));
            [Unary::Not, Unary::Abs, Unary::ToReal].into_iter().for_each(|op| check_unary(op, left, hidden));
        }
    }
    [And, Or].into_iter().for_each(|op| check_binary(op, SETS[0], SETS[0], false));
}

#[test]
fn reals() {
    use {Binary::*, Unary::*};
    let positive = [0.1 + 0.2, 0.3, 1.0, 2.5, 28.999999999999996, 1e15].map(from_real);
    let signed = [-2.5, -0.3, 0.3, 3.0].map(from_real);
    for op in [RealAdd, RealSub, RealMul, RealDiv, RealPow, RealMin, RealMax, RealEq, RealLt, RealLe] {
        check_binary(op, &positive, &signed[2..], true);
        check_binary(if op == RealPow { RealAdd } else { op }, &signed, &positive, false);
    }
    [Floor, Tidy, IsFinite, RealAbs, Sqrt, Exp, Ln]
        .into_iter()
        .for_each(|op| [true, false].into_iter().for_each(|hidden| check_unary(op, &positive, hidden)));
    [Floor, RealAbs].into_iter().for_each(|op| check_unary(op, &signed, true));
}

#[test]
fn tables_and_arrays_give_0_out_of_bounds() {
    for (len, scale) in
        [(3, 1), (16, 1), (17, 300), (64, 1), (100, 1), (126, 1), (128, 70_000), (129, 1), (300, 1 << 40)]
    {
        let mut sketch = Sketch::default();
        let items: Arc<[i64]> = (0..len).map(|at| (at % 100 + 1) * scale).collect();
        let at = sketch.pick((-2..len + 2).chain([-256, 256 + len]));
        let rest = sketch.binary(Binary::Mod, at, Const(100));
        let item = sketch.binary(Binary::Add, rest, Const(1));
        let item = sketch.binary(Binary::Mul, item, Const(scale));
        let inside = [sketch.binary(Binary::Le, Const(0), at), sketch.binary(Binary::Lt, at, Const(len))];
        let inside = sketch.binary(Binary::And, inside[0], inside[1]);
        let item = sketch.value(Expr::Select(inside, item, Const(0)));
        let array = sketch.slot(Kind::Array { len: len as usize, real: false }, Range::ANY, Expr::Array(items.clone()));
        let load = Expr::Load { array: array.slot().unwrap(), at };
        let (looked_up, loaded) = (sketch.value(Expr::Table(items, at)), sketch.value(load.clone()));
        sketch.set(array, Expr::Adjust { array: array.slot().unwrap(), at, by: item });
        let (doubled, twice) = (sketch.value(load), sketch.binary(Binary::Add, item, item));
        for (found, answer) in [(looked_up, item), (loaded, item), (doubled, twice)] {
            let is_right = sketch.binary(Binary::Eq, found, answer);
            sketch.check(is_right, Range::TRUE, at);
        }
        assert_eq!(sketch.try_run(5000), Ok(vec![]), "{len} items");
    }
}

#[test]
fn a_policy_is_followed() {
    let mut sketch = Sketch::default();
    let keys = vec![sketch.pick(1..=3), sketch.chance(1, 2)];
    let policy = Policy { options: [(Box::from([2, 1]), 300), (Box::from([3, 0]), 1)].into_iter().collect() };
    let option = sketch.value(Expr::Follow { policy: Arc::new(policy), keys: keys.clone() });
    sketch.record_under(&keys, option);
    let found: Vec<[f64; 2]> = sketch.run(1000).iter().map(|found| [found.min, found.max]).collect();
    assert_eq!(found, [0.0, 0.0, 0.0, 300.0, 1.0, 0.0].map(|option| [option; 2]));
}

#[test]
fn a_chain_of_arithmetic_follows_its_variable_as_it_changes() {
    let mut sketch = Sketch::default();
    let level = sketch.slot(Kind::Whole, Range::new(0, 1000), Expr::Copy(Const(0)));
    let total = sketch.variable(Const(0));
    let stale = sketch.binary(Binary::Mul, level, Const(3));
    sketch.repeat(Some(Const(5)), |sketch, _| {
        let (before, step) = (sketch.binary(Binary::Mul, level, Const(7)), sketch.pick(0..=40));
        sketch.raise(level, step);
        let square = sketch.binary(Binary::Mul, level, level);
        for term in [stale, before, square] {
            let rest = sketch.binary(Binary::Mod, term, Const(11));
            let capped = sketch.binary(Binary::Min, rest, Const(9));
            sketch.raise(total, capped);
        }
    });
    sketch.record(total);
    sketch.agrees_with_interpreter(50_000);
}

#[test]
fn an_overflow_is_seen_where_only_a_test_of_its_size_reads_the_sum() {
    let mut sketch = Sketch::default();
    let ((_, item), kept, never) =
        (one_of(&mut sketch, &[100, 120], true), sketch.variable(Const(0)), sketch.chance(1, 1 << 50));
    let sum = sketch.binary(Binary::Add, item, item);
    let is_large = sketch.binary(Binary::Lt, Const(150), sum);
    sketch.set(kept, Expr::Select(never, sum, kept));
    sketch.check(is_large, Range::TRUE, kept);
    assert_eq!(sketch.try_run(100), Ok(vec![]));
}

/// The sum is the same in every trial, and outgrows one width after another.
#[test]
fn a_value_that_all_trials_share_does_not_wrap() {
    let mut sketch = Sketch::default();
    let sum = sketch.variable(Const(1));
    sketch.repeat(Some(Const(40)), |sketch, _| sketch.raise(sum, sum));
    let face = sketch.pick(1..=2);
    let total = sketch.binary(Binary::Add, sum, face);
    sketch.record(total);
    let found = &sketch.run(1_000)[0];
    assert_eq!([found.min, found.max], [1.0, 2.0].map(|face| 2f64.powi(40) + face));
}

#[test]
fn a_product_of_bytes_is_right_up_to_their_ends_and_past_them() {
    for factors in [[-15, -1, 15], [-16, 0, 1], [0, 1, 16], [-128, 1, 127]] {
        let mut sketch = Sketch::default();
        let (a, b) = (sketch.pick(factors), sketch.pick([-8, 1, 8]));
        let (wide_a, wide_b) = (sketch.variable(a), sketch.variable(b));
        let product = sketch.binary(Binary::Mul, wide_a, wide_b);
        sketch.record_under(&[a, b], product);
        for found in sketch.run(5_000) {
            assert_eq!([found.min, found.max], [(found.keys[0] * found.keys[1]) as f64; 2]);
        }
    }
}
