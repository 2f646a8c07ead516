//! `real/epidemic.odds`. The infection deck is a stack of heaps, each of which is only shuffled as it is drawn from.

use std::hint::select_unpredictable as select;

use crate::driver::{Dice, Names, Sums, Word};

const CUBES: usize = 7;
const LABORATORY: usize = 8;
/// Stands for the fourth neighbour of a city that has three, and never has a cube.
const NOWHERE: u8 = 31;
const RATE: [usize; 8] = [2, 2, 3, 3, 4, 4, 4, 4];
const SURGE: u8 = 3;

struct Map {
    /// In rising order.
    neighbours: [[u8; 4]; 32],
    towards_lab: [u8; 32],
    disease: [u8; 32],
}

impl Map {
    fn new() -> Self {
        let apart = |a: usize, b: usize| {
            let across = (a % 6).abs_diff(b % 6);
            (a / 6).abs_diff(b / 6) + across.min(6 - across)
        };
        let beside = |city: usize| (0..24).filter(move |&other| city < 24 && apart(city, other) == 1);
        Self {
            neighbours: std::array::from_fn(|city| {
                std::array::from_fn(|at| beside(city).nth(at).map_or(NOWHERE, |other| other as u8))
            }),
            towards_lab: std::array::from_fn(|city| {
                beside(city).min_by_key(|&other| apart(other, LABORATORY)).unwrap_or(0) as u8
            }),
            disease: std::array::from_fn(|city| (city % 6 / 2) as u8),
        }
    }
}

struct Game<'a> {
    map: &'a Map,
    cubes: [u8; 32],
    /// The deck, from the bottom up to `left`, and then the cities that have been struck.
    cards: [u8; 32],
    left: usize,
    /// A bit for the position at which each heap starts.
    heaps: u32,
    outbreaks: u32,
    longest_chain: u32,
}

impl Game<'_> {
    #[inline(always)]
    fn recycle(&mut self) {
        (self.heaps, self.left) = (self.heaps & ((1 << self.left) - 1) | 1 << self.left, 24);
    }

    #[inline(always)]
    fn strike(&mut self, amount: u8, word: &mut Word) {
        if self.left == 0 {
            self.recycle();
        }
        let start = (self.heaps & ((1 << self.left) - 1) | 1).ilog2() as usize;
        let drawn = start + word.below(self.left - start);
        self.left -= 1;
        self.cards.swap(drawn & 31, self.left & 31);
        let city = usize::from(self.cards[self.left & 31] & 31);
        self.cubes[city] += amount;
        if self.cubes[city] > 3 {
            self.spill(city);
        }
    }

    fn spill(&mut self, city: usize) {
        self.cubes[city] = 3;
        let (mut chain, mut waiting) = (1u32 << city, 1u32 << city);
        while waiting != 0 {
            let from = waiting.trailing_zeros() as usize & 31;
            waiting &= waiting - 1;
            for other in self.map.neighbours[from].map(|other| usize::from(other & 31)) {
                let full = u32::from(self.cubes[other] == 3) << other & !chain;
                self.cubes[other] = (self.cubes[other] + 1).min(3);
                (chain, waiting) = (chain | full, waiting | full);
            }
            self.cubes[usize::from(NOWHERE)] = 0;
        }
        self.outbreaks += chain.count_ones();
        self.longest_chain = self.longest_chain.max(chain.count_ones());
    }

    #[inline(always)]
    fn most_endangered(&self, here: usize, word: &mut Word) -> usize {
        let (cubes, rolls) = (|city: u8| u32::from(self.cubes[usize::from(city & 31)]), word.below(256) as u32);
        let key = |(at, city): (usize, u8)| {
            let around: u32 = self.map.neighbours[usize::from(city & 31)].map(cubes).iter().sum();
            let danger = 4 * cubes(city) * cubes(city) + around + (rolls >> (2 * at) & 3);
            select(city == NOWHERE, 0, danger << 5 | u32::from(31 - city))
        };
        31 - (self.map.neighbours[here].into_iter().enumerate().map(key).fold(0, u32::max) & 31) as usize
    }
}

pub fn names() -> Names {
    Names::default().metrics(0, ["wins", "overrun", "turns", "outbreaks", "longest_chain", "treated", "cures"]).series(
        CUBES,
        "cubes_on_map",
        (4..=24).step_by(4),
    )
}

pub fn trial() -> impl FnMut(&mut Dice, &mut Sums) {
    let map = Map::new();
    // Any order will do to draw from, so it is never put back.
    let mut supply: [u8; 64] = std::array::from_fn(|card| (card / 14).min(3) as u8);
    move |dice, sums| {
        let cards = std::array::from_fn(|city| city as u8);
        let mut game = Game { map: &map, cubes: [0; 32], cards, left: 24, heaps: 1, outbreaks: 0, longest_chain: 0 };
        for amount in [3, 2, 1] {
            let mut word = dice.word();
            (0..3).for_each(|_| game.strike(amount, &mut word));
        }
        let (mut places, mut hands) = ([LABORATORY; 3], [[0u8; 4]; 3]);
        let (mut cured, mut turns, mut left, mut surges, mut treated) = (0u32, 0, 46, 0, 0);
        while game.outbreaks < 8 && left >= 2 {
            let (hand, mut here, mut word) = (&mut hands[turns % 3], places[turns % 3] & 31, dice.word());
            let mut ready = (0..3).fold(0, |ready, disease| ready | u32::from(hand[disease] >= 5) << disease) & !cured;
            for _ in 0..4 {
                if ready != 0 && here == LABORATORY {
                    hand[ready.trailing_zeros() as usize & 3] -= 5;
                    (cured, ready) = (cured | ready & ready.wrapping_neg(), ready & (ready - 1));
                    continue;
                }
                let treats = game.cubes[here] >= 2 + u8::from(ready != 0);
                let removed = select(cured >> map.disease[here] & 1 == 1, game.cubes[here], 1) * u8::from(treats);
                let next = select(ready != 0, map.towards_lab[here].into(), game.most_endangered(here, &mut word));
                game.cubes[here] -= removed;
                (treated, here) = (treated + u32::from(removed), select(treats, here, next) & 31);
            }
            places[turns % 3] = here;
            turns += 1;
            if cured == 7 {
                break;
            }
            let mut word = dice.word();
            for _ in 0..2 {
                supply.swap(word.below(left) & 63, (left - 1) & 63);
                left -= 1;
                hand[usize::from(supply[left & 63] & 3)] += 1;
                if supply[left & 63] == SURGE {
                    surges += 1;
                    game.strike(2, &mut word);
                    game.recycle();
                }
            }
            (0..RATE[surges & 7]).for_each(|_| game.strike(1, &mut word));
            if turns % 4 == 0 {
                sums.sometimes(CUBES + turns / 4 - 1, game.cubes.iter().sum::<u8>());
            }
        }
        sums.always(0, cured == 7);
        sums.always(1, game.outbreaks >= 8);
        sums.always(2, turns as u32);
        sums.always(3, game.outbreaks);
        sums.always(4, game.longest_chain);
        sums.always(5, treated);
        sums.always(6, cured.count_ones());
    }
}
