//! Random draws, none of which branches.
//!
//! The words come from SplitMix64 (Steele, Lea and Flood), whose state is one word. A small die multiplies a
//! random fraction by its sides: the whole part is the face, and what is left is the fraction for the next die.

use oddsmith_program::{Expr, Odds, Operand, to_real};
use oddsmith_simulate::shared::pair_up;

use crate::arrays;
use crate::code::{Code, local};
use crate::host::Service;
use crate::memory::{Array, GENERATOR, Item, READY};

/// The 12 bits of a word that this leaves take the whole part of a product.
const FRACTION_BITS: i64 = 52;
/// The most sides that a fraction can be multiplied by within a word.
const SMALL: i64 = 1 << (64 - FRACTION_BITS);
/// The dice of one fraction have at most so many outcomes together, so each chance is right to one part in 2^36.
const MOST_OUTCOMES: i64 = 1 << 16;
/// A die of up to so many sides is as exact from one word.
const MEDIUM: i64 = 1 << 28;
const TWO_TO_64: f64 = (1u128 << 64) as f64;

/// What is known of the random fraction at a place in the code.
#[derive(Clone, Copy, Default)]
pub struct Dice {
    /// The most sides that it still serves for.
    left: i64,
}

impl Dice {
    /// Where two paths meet.
    pub fn join(self, other: Dice) -> Dice {
        Dice { left: self.left.min(other.left) }
    }

    /// Pushes a word.
    pub fn draw(&mut self, code: &mut Code, expr: &Expr) {
        match *expr {
            Expr::Draw(ref odds) => self.known(code, odds),
            Expr::Die(sides) => {
                self.below(code, sides);
                code.op().i64_const(1).i64_add();
            }
            Expr::Chance { hits, out_of } => {
                self.below(code, out_of);
                code.word(hits).op().i64_lt_s().i64_extend_i32_u();
            }
            Expr::RealChance(Operand::Const(chance)) if to_real(chance) < 1.0 => {
                coin(code, to_real(chance));
                code.op().i64_extend_i32_u();
            }
            Expr::RealChance(chance) => {
                unit(code);
                code.real(chance).op().f64_lt().i64_extend_i32_u();
            }
            Expr::Uniform => {
                unit(code);
                code.op().i64_reinterpret_f64();
            }
            Expr::Normal => code.serve(Service::Normal, |code| (0..2).for_each(|_| word(code))),
            Expr::Weighted { weights, total } => {
                self.below(code, total);
                arrays::share_of(code, code.array(weights));
            }
            _ => unreachable!("{expr:?} is no draw"),
        }
    }

    /// Pushes a number from 0 to just under `bound`.
    fn below(&mut self, code: &mut Code, bound: Operand) {
        let most = code.range(bound).high.max(1);
        if most <= SMALL {
            if self.left < most {
                word(code);
                code.op().i64_const(64 - FRACTION_BITS).i64_shr_u().local_set(local::FRACTION);
                self.left = MOST_OUTCOMES;
            }
            self.left /= most;
            code.word(bound).op().local_get(local::FRACTION).i64_mul().local_tee(local::A);
            code.op().i64_const((1 << FRACTION_BITS) - 1).i64_and().local_set(local::FRACTION);
            code.op().local_get(local::A).i64_const(FRACTION_BITS).i64_shr_u();
            return;
        }
        word(code);
        code.op().local_set(local::A);
        if most > MEDIUM {
            code.word(bound).op().i64_const(MEDIUM).i64_gt_s();
            code.expect(false).open_choice();
            code.serve(Service::Below, |code| {
                code.op().local_get(local::A);
                code.word(bound);
            });
            code.op().else_();
        }
        // The high word of the product, from the two halves of the random word.
        code.word(bound).op().local_get(local::A).i64_const(32).i64_shr_u().i64_mul();
        code.word(bound).op().local_get(local::A).i32_wrap_i64().i64_extend_i32_u().i64_mul();
        code.op().i64_const(32).i64_shr_u().i64_add().i64_const(32).i64_shr_u();
        if most > MEDIUM {
            code.close();
        }
    }

    fn known(&mut self, code: &mut Code, odds: &Odds) {
        match (&odds.outcomes[..], faces(odds)) {
            ([] | [_], _) => _ = code.op().i64_const(odds.outcomes.first().map_or(0, |&(only, _)| only)),
            (_, Some(faces)) if faces.windows(2).all(|pair| pair[0] + 1 == pair[1]) => {
                self.below(code, Operand::Const(faces.len() as i64));
                code.op().i64_const(faces[0]).i64_add();
            }
            (&[(low, _), (high, _)], Some(faces)) => {
                code.op().i64_const(high).i64_const(low);
                self.below(code, Operand::Const(faces.len() as i64));
                code.op().i64_const(faces.partition_point(|&face| face == low) as i64).i64_ge_u().select();
            }
            (_, Some(faces)) => {
                self.below(code, Operand::Const(faces.len() as i64));
                code.constants.table(&faces).load(&mut code.op());
            }
            (&[a, b], None) => {
                let (rare, common) = if a.1 < b.1 { (a, b) } else { (b, a) };
                code.op().i64_const(rare.0).i64_const(common.0);
                coin(code, rare.1);
                code.op().select();
            }
            _ => alias(code, odds),
        }
    }
}

/// The faces of a small fair die with these odds, if one is quick to find.
fn faces(odds: &Odds) -> Option<Vec<i64>> {
    let rarest = odds.outcomes.iter().map(|&(_, chance)| chance).fold(1.0, f64::min);
    let all = (1..=16).map(|copies| (f64::from(copies) / rarest).round());
    let is_whole = |count: f64| (count.round() / count - 1.0).abs() < 1e-13;
    let sides = all
        .take_while(|&sides| sides <= SMALL as f64)
        .find(|&sides| odds.outcomes.iter().all(|&(_, chance)| is_whole(chance * sides)))?;
    let copies = |&(face, chance): &(i64, f64)| std::iter::repeat_n(face, (chance * sides).round() as usize);
    Some(odds.outcomes.iter().flat_map(copies).collect())
}

/// Walker's alias method: the low bits of a word pick a cell, and the others pick one of its two outcomes.
fn alias(code: &mut Code, odds: &Odds) {
    let cells = odds.outcomes.len().next_power_of_two();
    let pairs = pair_up(odds.outcomes.iter().map(|&(_, chance)| chance), cells);
    let outcome = |cell: usize| odds.outcomes.get(cell).unwrap_or(&odds.outcomes[0]).0;
    let cuts = pairs.iter().map(|&(share, _)| ((share * TWO_TO_64) as u64 & !(cells as u64 - 1)) as i64);
    let cuts = Array::word(code.constants.add(Item::WORD.encode(cuts)));
    let outcomes: Vec<i64> =
        pairs.iter().enumerate().flat_map(|(own, &(_, alias))| [alias, own].map(outcome)).collect();
    word(code);
    code.op()
        .local_tee(local::A)
        .i64_const(cells as i64 - 1)
        .i64_and()
        .local_tee(local::B)
        .local_get(local::B)
        .i64_add();
    cuts.load(code.op().local_get(local::A).local_get(local::B));
    code.op().i64_lt_u().i64_extend_i32_u().i64_add();
    code.constants.table(&outcomes).load(&mut code.op());
}

/// Pushes an `i32` that is true with a `chance` below 1.
fn coin(code: &mut Code, chance: f64) {
    word(code);
    code.op().i64_const((chance * TWO_TO_64) as u64 as i64).i64_lt_u();
}

/// Pushes an `f64` strictly between 0 and 1.
fn unit(code: &mut Code) {
    word(code);
    code.op().i64_const(12).i64_shr_u().i64_const(1f64.to_bits() as i64).i64_or().f64_reinterpret_i64();
    code.op().f64_const((1.0 - f64::EPSILON / 2.0).into()).f64_sub();
}

/// Pushes the word that lies ready, and makes the next. So a branch on a die does not wait for the mixing.
fn word(code: &mut Code) {
    let mut op = code.load(READY).raise(GENERATOR, 0x9e37_79b9_7f4a_7c15_u64 as i64).op();
    for (shift, factor) in [(30, 0xbf58_476d_1ce4_e5b9_u64), (27, 0x94d0_49bb_1331_11eb)] {
        op.local_tee(local::A)
            .local_get(local::A)
            .i64_const(shift)
            .i64_shr_u()
            .i64_xor()
            .i64_const(factor as i64)
            .i64_mul();
    }
    op.local_tee(local::A).local_get(local::A).i64_const(31).i64_shr_u().i64_xor();
    code.store(READY);
}
