//! Pools answer as the interpreter's do, in each of their forms.

use std::sync::Arc;

use oddsmith_program::{Die, Explosion, Expr, Kind, Odds, Operand, Range, Slot};

use super::sketch::{Const, Sketch};

fn die(faces: std::ops::RangeInclusive<i64>, explodes: Option<(&[i64], bool)>) -> Arc<Die> {
    let first = Odds::even(faces);
    let explosion =
        explodes.map(|(faces, compounds)| Explosion { faces: faces.to_vec(), again: first.clone(), compounds });
    Arc::new(Die { first, explosion })
}

fn pool(sketch: &mut Sketch, most: u64, expr: Expr) -> Slot {
    sketch.slot(Kind::Pool { most }, sketch.range(&expr), expr).slot().unwrap()
}

/// Each of these leads to another form.
fn read(sketch: &mut Sketch, way: usize, rolled: Slot, most: u64) {
    let (few, face) = (sketch.pick(0..=4), sketch.pick(-1..=7));
    let count = |pool, low: Operand, high: Operand| Expr::Count { pool, low, high };
    let reads = match way {
        0 => vec![Expr::Sum(rolled)],
        1 => vec![count(rolled, Const(5), Const(i64::MAX)), Expr::Len(rolled)],
        2 => vec![count(rolled, Const(i64::MIN), face), count(rolled, Const(2), Const(2)), Expr::Sum(rolled)],
        3 => vec![Expr::Nth { pool: rolled, at: face }, Expr::Nth { pool: rolled, at: Const(1) }],
        _ => {
            let kept = pool(sketch, most.min(4), Expr::Keep { pool: rolled, highest: way != 5, dice: few });
            if way == 6 { vec![count(kept, Const(4), Const(6))] } else { vec![Expr::Sum(kept), Expr::Len(kept)] }
        }
    };
    for expr in reads {
        let answer = sketch.value(expr);
        sketch.record(answer);
    }
}

#[test]
fn rolls() {
    let dice = [
        die(1..=6, None),
        die(-1..=1, None),
        die(1..=300, None),
        die(1..=6, Some((&[1, 6], false))),
        die(1..=4, Some((&[2, 3, 4], true))),
        die(1..=300, Some((&[1, 2, 3, 300], false))),
    ];
    for (die, counts) in
        dice.iter().flat_map(|die| [&[3][..], &[0, 1, 7], &[2, 21], &[140]].map(|counts| (die, counts)))
    {
        let (mut sketch, most) = (Sketch::default(), counts[counts.len() - 1] as u64);
        for way in 0..7 {
            let dice = sketch.pick(counts.iter().copied());
            let rolled = pool(&mut sketch, most * die.most(), Expr::Roll { dice, die: die.clone() });
            read(&mut sketch, way, rolled, most * die.most());
        }
        sketch.agrees_with_interpreter(if most > 100 { 300 } else { 2000 });
    }
}

#[test]
fn joins_and_branches() {
    for (sides, many) in [(6, 2), (6, 30), (300, 5), (300, 130)] {
        let mut sketch = Sketch::default();
        for way in 0..7 {
            let (dice, face, test) = (sketch.pick([0, many]), sketch.pick(-2..=9), sketch.chance(1, 2));
            let most = many as u64 + 1;
            let shared = sketch.program.add_slot(Kind::Pool { most }, Range::new(-2, sides.max(9)));
            let single = pool(&mut sketch, 1, Expr::Single(face));
            let join = |sketch: &mut Sketch| {
                let rolled = pool(sketch, most - 1, Expr::Roll { dice, die: die(1..=sides, None) });
                sketch.set(shared.into(), Expr::Join(rolled, single));
            };
            sketch.either(test, |sketch| sketch.set(shared.into(), Expr::Copy(single.into())), join);
            read(&mut sketch, way, shared, most);
        }
        sketch.agrees_with_interpreter(3000);
    }
}

#[test]
fn pools_that_grow_in_a_loop() {
    for (sides, many) in [(6, 40), (1_000_000, 5), (1_000_000, 150)] {
        let mut sketch = Sketch::default();
        for way in 0..7 {
            let none = Expr::Roll { dice: Const(0), die: die(1..=1, None) };
            let (grown, rounds) =
                (sketch.slot(Kind::Pool { most: many }, Range::new(1, sides), none), sketch.pick([1, many as i64]));
            sketch.repeat(Some(rounds), |sketch, _| {
                let face = sketch.value(Expr::Die(Const(sides)));
                let single = pool(sketch, 1, Expr::Single(face));
                sketch.set(grown, Expr::Join(grown.slot().unwrap(), single));
            });
            read(&mut sketch, way, grown.slot().unwrap(), many);
        }
        sketch.agrees_with_interpreter(1000);
    }
}
