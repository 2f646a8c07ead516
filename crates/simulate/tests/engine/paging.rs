//! Arrays and loop counters in branches that few lanes take. A trial rolls only its seed, so each has one right answer.

use std::collections::BTreeMap;

use oddsmith_program::{Binary, Expr, Interpreter, Kind, Label, Operand, Range};
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::sketch::{Const, Sketch};

const MODULUS: i64 = 257;
const SEEDS: i64 = 40;
/// For each: some rows that are always gone through, a few that are short, and many that are taken lane by lane.
const LENGTHS: [i64; 3] = [4, 30, 150];

/// Writes a random nest of branches and loops.
struct Nest {
    random: SplitMix64,
    /// All that the trial has read, mixed. It also decides every branch and position.
    state: Operand,
    /// Two of each length.
    arrays: Vec<(Operand, i64)>,
    /// The counts of rounds of the open loops, and their labels.
    loops: Vec<(Operand, Label)>,
}

impl Nest {
    fn below(&mut self, bound: usize) -> usize {
        (self.random.next_u64() % bound as u64) as usize
    }

    fn mix(&self, sketch: &mut Sketch, value: Operand) {
        let scaled = sketch.binary(Binary::Mul, self.state, Const(75));
        let sum = sketch.binary(Binary::Add, scaled, value);
        sketch.set(self.state, Expr::Binary(Binary::Mod, sum, Const(MODULUS)));
    }

    /// A number below `bound` that differs from trial to trial.
    fn varying(&mut self, sketch: &mut Sketch, bound: i64) -> Operand {
        let step = Const(1 + self.below(100) as i64);
        self.mix(sketch, step);
        sketch.binary(Binary::Mod, self.state, Const(bound))
    }

    /// It may be just past the end.
    fn position(&mut self, sketch: &mut Sketch, len: i64) -> Operand {
        let constant = Const(self.below(len as usize) as i64);
        match (self.below(4), self.loops.last()) {
            (0, _) => constant,
            (1, Some(&(round, _))) => sketch.binary(Binary::Add, round, constant),
            (2, _) => self.varying(sketch, 3),
            _ => self.varying(sketch, len + 1),
        }
    }

    fn block(&mut self, sketch: &mut Sketch, depth: usize) {
        for _ in 0..3 + self.below(4) {
            let which = self.below(self.arrays.len());
            let ((slot, len), twin) = (self.arrays[which], self.arrays[which ^ 1].0);
            let array = slot.slot().unwrap();
            match self.below(if depth > 0 { 12 } else { 7 }) {
                0..3 => {
                    let at = self.position(sketch, len);
                    let item = sketch.value(Expr::Load { array, at });
                    self.mix(sketch, item);
                }
                3..6 => {
                    let (at, value) = (self.position(sketch, len), self.varying(sketch, 100));
                    sketch.set(slot, Expr::Store { array, at, value });
                }
                6 if self.below(3) == 0 => sketch.set(slot, Expr::Vacant(0)),
                6 => sketch.set(slot, Expr::Copy(twin)),
                7..10 => self.branch(sketch, depth - 1),
                _ => self.repeat(sketch, depth - 1),
            }
        }
    }

    fn branch(&mut self, sketch: &mut Sketch, depth: usize) {
        let odds = [2, 3, 12][self.below(3)];
        let drawn = self.varying(sketch, odds);
        let test = sketch.binary(Binary::Eq, drawn, Const(0));
        match self.loops.last().copied() {
            Some((_, label)) if self.below(4) == 0 => sketch.exit_if(test, label),
            _ => {
                let then = sketch.block(|sketch| self.block(sketch, depth));
                let otherwise = sketch.block(|sketch| self.block(sketch, depth / 2));
                sketch.push(oddsmith_program::Stmt::If { test, then, otherwise });
            }
        }
    }

    fn repeat(&mut self, sketch: &mut Sketch, depth: usize) {
        let times = if self.below(3) == 0 { Const(2) } else { self.varying(sketch, 5) };
        let round = sketch.slot(Kind::Whole, Range::new(0, 4), Expr::Copy(Const(0)));
        sketch.repeat(Some(times), |sketch, label| {
            self.loops.push((round, label));
            self.block(sketch, depth);
            self.loops.pop();
            sketch.raise(round, Const(1));
        });
        // Read after its loop, the count is no longer the same in every trial.
        if self.below(3) == 0 {
            self.mix(sketch, round);
        }
    }
}

fn nest(seed: u64) -> Sketch {
    let mut sketch = Sketch::default();
    let start = sketch.pick(0..SEEDS);
    let state = sketch.slot(Kind::Whole, Range::new(0, MODULUS - 1), Expr::Copy(start));
    let mut array = |len: i64| (sketch.slot(Kind::Array { len: len as usize, real: false }, Range::new(0, 99), Expr::Vacant(0)), len);
    let arrays = LENGTHS.into_iter().flat_map(|len| [array(len), array(len)]).collect();
    let mut nest = Nest { random: SplitMix64::seed_from_u64(seed), state, arrays, loops: Vec::new() };
    nest.branch(&mut sketch, 3);
    nest.repeat(&mut sketch, 2);
    for &(array, len) in &nest.arrays {
        let at = sketch.slot(Kind::Whole, Range::new(0, len), Expr::Copy(Const(0)));
        sketch.repeat(Some(Const(len)), |sketch, _| {
            let item = sketch.value(Expr::Load { array: array.slot().unwrap(), at });
            nest.mix(sketch, item);
            sketch.raise(at, Const(1));
        });
    }
    sketch.record_under(&[start], state);
    sketch
}

#[test]
fn every_trial_reads_what_it_wrote_wherever_it_was_packed() {
    for seed in 0..25 {
        let sketch = nest(seed);
        let (mut interpreter, mut expected) = (Interpreter::new(&sketch.program), BTreeMap::new());
        for trial in 0.. {
            interpreter.trial(trial).unwrap();
            expected.insert(interpreter.recorded[0].keys[0], interpreter.recorded[0].value as f64);
            if expected.len() == SEEDS as usize {
                break;
            }
        }
        for found in sketch.run(40_000) {
            assert_eq!([found.min, found.max], [expected[&found.keys[0]]; 2], "seed {seed}:\n{}", sketch.program);
        }
    }
}
