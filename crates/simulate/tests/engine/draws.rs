//! Each kind of draw fits its distribution.

use std::sync::Arc;

use oddsmith_program::{Binary, Expr, Kind, Odds, Range, Unary, from_real};

use super::sketch::{Const, Sketch, assert_fits};

const TRIALS: u64 = 1_000_000;

fn coin(chance: f64) -> Odds {
    Odds::from_weights([(0, 1.0 - chance), (1, chance)])
}

#[test]
fn known_odds() {
    let shaped = |count: i64, step: i64, shape: fn(f64) -> f64| {
        Odds::from_weights((0..count).map(|at| (at * step - 7, shape(at as f64))))
    };
    let all = [
        coin(0.5),
        coin(0.2),
        coin(0.375),
        coin(1e-4),
        coin(1.0 - 1e-4),
        coin(1e-30),
        Odds::even(1..=4),
        Odds::even(1..=6),
        Odds::even(-100..100),
        Odds::even(1..=511),
        Odds::even(1..=10_000),
        Odds::even([-128, 5, 127]),
        Odds::from_weights([(0, 1.0), (1, 1e-4), (2, 3e-5), (3, 1e-30)]),
        shaped(16, 1, |at| at + 1.0),
        shaped(30, 1000, |at| at + 1.0),
        shaped(64, 1, |at| at + 1.0),
        shaped(300, 1, |at| 0.5f64.powf(at)),
        shaped(300, 1, |at| 0.97f64.powf(at)),
        shaped(3000, 1 << 30, |at| at + 1.0),
    ];
    let mut sketch = Sketch::default();
    for odds in &all {
        let drawn = sketch.value(Expr::Draw(Arc::new(odds.clone())));
        sketch.record(drawn);
    }
    sketch.run(TRIALS).iter().zip(&all).for_each(|(found, odds)| assert_fits(found, odds));
}

#[test]
fn dice_with_rolled_sides() {
    for sides in [[1, 6], [127, 500], [3, 1500], [1_000_000_000, 3 << 30], [10, 3 << 50]] {
        let mut sketch = Sketch::default();
        let key = sketch.pick(sides);
        let face = sketch.value(Expr::Die(key));
        // A die of many sides is read in its first digits and in its last.
        let from_0 = sketch.binary(Binary::Sub, face, Const(1));
        let scaled = sketch.binary(Binary::Mul, from_0, Const(1000));
        let (first, last) = (sketch.binary(Binary::Div, scaled, key), sketch.binary(Binary::Mod, from_0, Const(1500)));
        sketch.record_under(&[key], first);
        sketch.record_under(&[key], last);
        for found in sketch.run(TRIALS) {
            let odds = match (found.metric, found.keys[0]) {
                (0, sides @ ..=1500) => Odds::even((0..sides).map(|face| face * 1000 / sides)),
                (0, _) => Odds::even(0..1000),
                (_, sides) => Odds::even(0..sides.min(1500)),
            };
            assert_fits(&found, &odds);
        }
    }
}

#[test]
fn rolled_chances() {
    for out_of in [3, 1000, 60_000, 1_000_000, 1 << 50] {
        let mut sketch = Sketch::default();
        let hits = sketch.pick([0, 1, out_of / 3, out_of - 1, out_of]);
        let real = sketch.real(Expr::Unary(Unary::ToReal, hits));
        let real = sketch.real(Expr::Binary(Binary::RealDiv, real, Const(from_real(out_of as f64))));
        for chance in [Expr::Chance { hits, out_of: Const(out_of) }, Expr::RealChance(real)] {
            let hit = sketch.value(chance);
            sketch.record_under(&[hits], hit);
        }
        sketch.run(TRIALS).iter().for_each(|found| assert_fits(found, &coin(found.keys[0] as f64 / out_of as f64)));
    }
}

#[test]
fn uniform_and_normal() {
    let mut sketch = Sketch::default();
    for expr in [Expr::Uniform, Expr::Normal] {
        let real = sketch.real(expr);
        let scaled = sketch.real(Expr::Binary(Binary::RealMul, real, Const(from_real(50.0))));
        let cell = sketch.value(Expr::Unary(Unary::Floor, scaled));
        sketch.record(cell);
    }
    let found = sketch.run(TRIALS);
    let below = |cell: i64| libm::erfc(-(cell as f64) / 50.0 / 2f64.sqrt());
    assert_fits(&found[0], &Odds::even(0..50));
    assert_fits(&found[1], &Odds::from_weights((-350..350).map(|cell| (cell, below(cell + 1) - below(cell)))));
}

#[test]
fn cards_of_a_deck() {
    for weights in [vec![0, 3, 0, 1, 4, 0], vec![100, 100, 1, 100], (0..200).collect()] {
        let mut sketch = Sketch::default();
        let kind = Kind::Array { len: weights.len(), real: false };
        let array = sketch.slot(kind, Range::new(0, 200), Expr::Array(weights.clone().into())).slot().unwrap();
        let card = sketch.value(Expr::Weighted { weights: array, total: Const(weights.iter().sum()) });
        sketch.record(card);
        assert_fits(
            &sketch.run(TRIALS / 4)[0],
            &Odds::from_weights((0..).zip(weights.iter().map(|&weight| weight as f64))),
        );
    }
}
