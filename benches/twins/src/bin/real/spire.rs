//! `real/spire.odds`. Only the rules of the five cards in play are here.

use crate::driver::{Dice, Names, Sums};

// Cards are numbered by falling priority, and a hand holds a four-bit count of each.
const CRACK: u8 = 0;
const RECALL: u8 = 1;
const GUARD: u8 = 2;
const CUT: u8 = 3;
const JUNK: u8 = 4;
const COST: [usize; 4] = [2, 1, 1, 1];
const DAMAGE: [i32; 4] = [8, 9, 0, 6];
const BLOCK: [i32; 4] = [0, 0, 5, 0];
const VULNERABLE: [i32; 4] = [2, 0, 0, 0];
const AFFORDABLE: [u32; 4] = [0, 0xfff0, 0xffff, 0xffff];
const STARTER: [u8; 11] = [CUT, CUT, CUT, CUT, CUT, GUARD, GUARD, GUARD, GUARD, CRACK, RECALL];

pub fn names() -> Names {
    Names::default().metrics(0, ["wins", "hp_left", "turn"])
}

pub fn trial() -> impl FnMut(&mut Dice, &mut Sums) {
    |dice, sums| {
        // The top of the pile is its end.
        let (mut pile, mut in_pile, mut discards, mut discarded) = ([0u8; 32], 0, [0u8; 32], STARTER.len());
        discards[..discarded].copy_from_slice(&STARTER);
        let (mut hp, mut enemy, mut enemy_block, mut strength, mut vulnerable, mut turn) = (55, 110, 0, 0, 0, 0);
        'fight: while hp > 0 {
            turn += 1;
            let mut hand = 0u32;
            for _ in 0..5 {
                if in_pile == 0 {
                    let mut word = dice.word();
                    for i in 0..discarded {
                        let j = word.below(i + 1);
                        pile[i & 31] = pile[j & 31];
                        pile[j & 31] = discards[i & 31];
                    }
                    (in_pile, discarded) = (discarded, 0);
                }
                in_pile -= 1;
                hand += 1 << (4 * pile[in_pile & 31]);
            }
            let intent = [12 + strength, 0, 12 + strength, 7 + strength][turn & 3];
            let (mut block, mut energy) = (0, 3);
            loop {
                let playable = hand & AFFORDABLE[energy & 3];
                if playable == 0 {
                    break;
                }
                let others = playable & !(0xf << (4 * GUARD));
                let choice = if (block >= intent) & (others != 0) { others } else { playable };
                let card = (choice.trailing_zeros() as usize / 4) & 3;
                hand -= 1 << (4 * card);
                energy -= COST[card];
                block += BLOCK[card];
                let damage = DAMAGE[card] + DAMAGE[card] / 2 * i32::from(vulnerable > 0);
                enemy -= (damage - enemy_block).max(0);
                enemy_block = (enemy_block - damage).max(0);
                if enemy <= 0 {
                    break 'fight;
                }
                vulnerable += VULNERABLE[card];
                if card == usize::from(RECALL) && discarded > 0 {
                    let best = (0..discarded)
                        .fold(usize::MAX, |best, i| best.min(usize::from(discards[i & 31]) << 5 | i))
                        & 31;
                    pile[in_pile & 31] = discards[best];
                    in_pile += 1;
                    discarded -= 1;
                    discards[best] = discards[discarded & 31];
                }
                discards[discarded & 31] = card as u8;
                discarded += 1;
            }
            while hand != 0 {
                let card = hand.trailing_zeros() / 4;
                hand -= 1 << (4 * card);
                discards[discarded & 31] = card as u8;
                discarded += 1;
            }
            hp -= (intent - block).max(0);
            enemy_block = 0;
            if turn & 3 == 1 {
                (strength, enemy_block) = (strength + 3, 6);
            } else if turn & 3 == 3 {
                discards[discarded & 31] = JUNK;
                discarded += 1;
            }
            vulnerable = (vulnerable - 1).max(0);
        }
        sums.always(0, hp > 0);
        sums.always(1, hp.max(0));
        sums.always(2, turn as i32);
    }
}
