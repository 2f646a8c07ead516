//! `held_out/siege.odds`. A wave's creeps are the lanes of one vector, in the order that they came, and are never moved.

use std::array::from_fn;
use std::hint::select_unpredictable as select;

use wide::i16x16 as Lanes;

use crate::driver::{Dice, Names, Sums, Word};

const DAMAGE: usize = 3;
const LEAKS: usize = 6;
const LIVES: usize = 10;
const ROAD: i16 = 20;
const PRICE: [i16; 6] = [20, 35, 25, 20, 35, 20];

// By breed.
const HP: [i16; 4] = [6, 12, 26, 8];
const SPEED: [i16; 4] = [3, 2, 1, 2];
const ARMOUR: [i16; 4] = [0, 1, 3, 0];
const BOUNTY: [i16; 4] = [2, 3, 6, 3];
const HARM: [i16; 4] = [1, 1, 3, 1];
const BAT: usize = 3;
/// For each face of a die of up to 13 sides.
const BREED: [usize; 16] = [0, 0, 0, 0, 1, 1, 1, 1, 3, 3, 2, 2, 2, 2, 2, 2];

const NUMBERS: Lanes = Lanes::from_array([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);

/// A truth is a lane with all its bits set.
#[derive(Default)]
struct Wave {
    hp: Lanes,
    at: Lanes,
    chilled: Lanes,
    flies: Lanes,
    speed: Lanes,
    armour: Lanes,
    /// By design.
    dealt: [Lanes; 3],
}

#[inline(always)]
fn all(value: i16) -> Lanes {
    Lanes::splat(value)
}

impl Wave {
    #[inline(always)]
    fn near(&self, site: i16, reach: i16) -> Lanes {
        self.hp.simd_gt(all(0)) & (self.at - all(site)).abs().simd_lt(all(reach + 1))
    }

    /// The lane of the first creep with the highest score, of those that are `near`.
    #[inline(always)]
    fn best(scores: Lanes, near: Lanes) -> Lanes {
        let keys = ((scores << 4u32) - NUMBERS) & near;
        keys.simd_eq(all(keys.reduce_max())) & near
    }

    #[inline(always)]
    fn wound(&mut self, design: usize, amount: i16, is_hit: Lanes) {
        let lost = self.hp.min((all(amount) - self.armour).max(all(1))) & is_hit;
        self.hp -= lost;
        self.dealt[design] += lost;
    }

    #[inline(always)]
    fn archer(&mut self, site: i16, level: i16, word: &mut Word) {
        let hits = all(word.sum(1, 20) as i16).simd_gt(all(4) + (all(4) & self.flies));
        self.wound(0, word.sum(1, 6) as i16 + 2 * level, Self::best(self.at, self.near(site, 3)) & hits);
    }

    #[inline(always)]
    fn cannon(&mut self, site: i16, level: i16, word: &mut Word) {
        let near = self.near(site, 2) & !self.flies;
        let key = ((((self.hp << 4u32) - NUMBERS) << 3u32 | (self.at - all(site - 2))) & near).reduce_max();
        let centre = select(key > 0, site - 2 + (key & 7), 1000);
        self.wound(1, word.sum(2, 4) as i16 + level, self.near(centre, 1) & !self.flies);
    }

    /// `chills` has each way that four dice of five sides can fall, as a bit for each that shows 3 or less.
    #[inline(always)]
    fn frost(&mut self, site: i16, level: i16, chills: &[u8; 1024], word: &mut Word) {
        const BITS: Lanes = Lanes::from_array([1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 0, 0, 0, 0]);
        let bits = (0..3).fold(0, |bits, _| bits << 4 | i16::from(chills[word.below(625) & 1023]));
        let caught = self.near(site, 2) & (all(bits) & BITS).simd_gt(all(0));
        self.chilled = self.chilled.max(all(2) & caught);
        self.wound(2, level, caught);
    }
}

pub fn names() -> Names {
    Names::default()
        .metrics(0, ["survives", "held", "ticks"])
        .series(DAMAGE, "damage", ["Archer", "Cannon", "Frost"])
        .series(LEAKS, "leaks", ["Runner", "Grunt", "Brute", "Bat"])
        .series(LIVES, "lives_left", 1..=8)
}

pub fn trial() -> impl FnMut(&mut Dice, &mut Sums) {
    let chills = from_fn(|n| (0..4).fold(0, |bits, die| bits | u8::from(n / 5usize.pow(die) % 5 < 3) << die));
    move |dice, sums| {
        let (mut gold, mut lives, mut built, mut raised, mut held, mut ticks) = (60, 20, 0, 0, 0, 0);
        for number in 1..=8 {
            while built < 6 && gold >= PRICE[built] {
                (gold, built) = (gold - PRICE[built], built + 1);
            }
            while built == 6 && gold >= 12 * (1 + raised / 6) {
                (gold, raised) = (gold - 12 * (1 + raised / 6), raised + 1);
            }
            let level: [i16; 6] = from_fn(|tower| 1 + (raised + 5 - tower as i16) / 6);
            let (size, mut breeds, mut columns, mut word) = (4 + number, [0; 16], [[0; 16]; 4], Word(0));
            for creep in 0..size {
                word = if creep % 6 == 0 { dice.word() } else { word };
                let breed = BREED[word.below(11 + number / 3) & 15];
                let stats =
                    [HP[breed] + HP[breed] * number as i16 / 8, SPEED[breed], ARMOUR[breed], -i16::from(breed == BAT)];
                (0..4).for_each(|stat| columns[stat][creep] = stats[stat]);
                breeds[creep] = breed;
            }
            // Creeps wait off the road, each a tick further back than the last.
            let [hp, speed, armour, flies] = columns.map(Lanes::from_array);
            let mut wave = Wave { hp, at: -(speed * NUMBERS), speed, armour, flies, ..Wave::default() };
            let mut is_through = all(0);
            while wave.hp.simd_gt(all(0)).any() {
                ticks += 1;
                // The first two towers are built before the first wave.
                let mut word = dice.word();
                wave.archer(4, level[0], &mut word);
                wave.cannon(8, level[1], &mut word);
                if built > 2 {
                    wave.frost(10, level[2], &chills, &mut dice.word());
                }
                if built > 3 {
                    wave.archer(13, level[3], &mut word);
                }
                if built > 4 {
                    wave.cannon(16, level[4], &mut word);
                }
                if built > 5 {
                    wave.archer(18, level[5], &mut word);
                }
                wave.at += (wave.speed - wave.chilled.min(all(1))).max(all(1));
                wave.chilled = (wave.chilled - all(1)).max(all(0));
                let is_past = wave.at.simd_gt(all(ROAD));
                is_through |= wave.hp.min(all(1)) & is_past;
                wave.hp &= !is_past;
            }
            for (breed, through) in breeds.into_iter().zip(is_through.to_array()).take(size) {
                (gold, lives) = (gold + BOUNTY[breed] * (1 - through), lives - HARM[breed] * through);
                sums.always(LEAKS + breed, through);
            }
            (0..3).for_each(|design| sums.always(DAMAGE + design, wave.dealt[design].reduce_add()));
            sums.sometimes(LIVES + number - 1, lives.max(0));
            if lives <= 0 {
                break;
            }
            (held, gold) = (held + 1, gold + 10);
        }
        sums.always(0, lives > 0);
        sums.always(1, held);
        sums.always(2, ticks);
    }
}
