//! `held_out/race.odds`. Cars that have left the race are parked far off, so that a test of all six is one comparison.

use std::hint::select_unpredictable as select;

use crate::driver::{Dice, Names, Sums};

const WINS: usize = 5;
const RETIRES: usize = 11;
const LAP: i16 = 80;
const WEAR: i16 = 16;
const PARKED: i16 = -1000;
const DARING: [i16; 8] = [4, 2, 0, 4, 2, 0, 0, 0];
const LOW: [i16; 8] = [0, 1, 2, 4, 7, 11, 0, 0];
const SIDES: [usize; 8] = [0, 2, 3, 5, 6, 10, 0, 0];
const STOPS: [i16; 4] = [1, 2, 1, 1];
/// The highest gear that cannot go further than so many spaces, or else the first.
const GEAR_FOR: [u8; 32] =
    [1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5];

const fn on_every_lap(spaces: [i16; 4]) -> [i16; 16] {
    let (mut all, mut corner) = ([0; 16], 0);
    while corner < 16 {
        all[corner] = spaces[corner % 4] + LAP * (corner / 4) as i16;
        corner += 1;
    }
    all
}

const ENTRY: [i16; 16] = on_every_lap([14, 33, 55, 68]);
const EXIT: [i16; 16] = on_every_lap([19, 42, 59, 74]);

/// A bit for each car that passes `test`.
#[inline(always)]
fn those(at: &[i16; 8], test: impl Fn(i16) -> bool) -> u32 {
    (0..8).fold(0, |set, car| set | u32::from(test(at[car])) << car)
}

pub fn names() -> Names {
    Names::default()
        .metrics(0, ["rounds", "finishers", "overshoots", "collisions", "pit_stops"])
        .series(WINS, "wins", 1..=6)
        .series(RETIRES, "retires", 1..=6)
}

pub fn trial() -> impl FnMut(&mut Dice, &mut Sums) {
    let touches: [[u8; 8192]; 2] = [0, 1].map(|wet| {
        std::array::from_fn(|n| (0..3).fold(0, |hits, die| hits | u8::from(n / 20usize.pow(die) % 20 <= wet) << die))
    });
    move |dice, sums| {
        let mut at = [0, -1, -2, -3, -4, -5, PARKED, PARKED];
        let (mut gears, mut wears, mut corners, mut stops) = ([0u8; 8], [WEAR; 8], [0u8; 8], [0i16; 8]);
        let wet = dice.word().below(4) == 0;
        let (mut racing, mut rounds, mut finishers, mut overshoots) = (6, 0, 0, 0);
        while racing > 0 {
            rounds += 1;
            let (keys, mut order): ([i16; 8], _) = (std::array::from_fn(|car| 8 * at[car] - car as i16), [0u8; 8]);
            for car in 0..6 {
                order[those(&keys, |key| key > keys[car]).count_ones() as usize & 7] = car as u8;
            }
            for car in order.into_iter().take(racing).map(|car| usize::from(car & 7)) {
                let (before, mut word, others) = (at[car], dice.word(), !(1 << car));
                let (mut corner, mut stopped, mut wear) = (usize::from(corners[car] & 15), stops[car], wears[car]);
                let road = EXIT[(corner + usize::from(stopped >= STOPS[corner & 3])) & 15] - before;
                let gear = GEAR_FOR[(road + DARING[car].min(wear / 3)).min(31) as usize & 31].min(gears[car] + 1);
                wear -= i16::from(gears[car].saturating_sub(gear + 1));
                let kind = usize::from(gear & 7);
                let mut to = before + LOW[kind] + word.below(SIDES[kind]) as i16;
                to += i16::from(wet & (before >= ENTRY[corner]));
                to += 3 * i16::from((gear >= 4) & (those(&at, |space| space == to + 1) != 0) & (word.below(2) == 0));
                while to > before && those(&at, |space| space == to).count_ones() >= 2 {
                    to -= 1;
                }
                // No move is long enough to pass three corners.
                for _ in 0..2 {
                    let (past, missed) = ((to - EXIT[corner & 15]).max(0), (STOPS[corner & 3] - stopped).max(0));
                    wear -= past * missed;
                    overshoots += i32::from(past * missed > 0);
                    (corner, stopped) = (corner + usize::from(past > 0), select(past > 0, 0, stopped));
                }
                stopped += i16::from(to >= ENTRY[corner & 15]);
                // A d20 for each car, three to a look-up.
                let hits = u32::from(touches[usize::from(wet)][word.below(8000) & 8191])
                    | u32::from(touches[usize::from(wet)][word.below(8000) & 8191]) << 3;
                let mut hit = hits & those(&at, |space| (space - to).abs() <= 1) & others;
                while hit != 0 {
                    let other = hit.trailing_zeros() as usize & 7;
                    (wear, wears[other], hit) = (wear - 2, (wears[other] - 2).max(1), hit & (hit - 1));
                    sums.always(3, 1);
                }
                (at[car], gears[car], corners[car], stops[car], wears[car]) = (to, gear, corner as u8, stopped, wear);
                if (wear <= 0) | (to >= 2 * LAP) {
                    (at[car], racing) = (PARKED, racing - 1);
                    sums.always(RETIRES + car, wear <= 0);
                    sums.always(WINS + car, (wear > 0) & (finishers == 0));
                    finishers += i32::from(wear > 0);
                } else if (before < LAP) & (to >= LAP) & (wear < 7) {
                    (wears[car], gears[car]) = (WEAR, gear.min(1 + word.below(2) as u8));
                    sums.always(4, 1);
                }
            }
        }
        sums.always(0, rounds);
        sums.always(1, finishers);
        sums.always(2, overshoots);
    }
}
