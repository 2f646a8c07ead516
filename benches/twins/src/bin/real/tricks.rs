//! `real/tricks.odds`. A hand is a word with a bit for each card, at four times its rank and then its suit.

use std::hint::select_unpredictable as select;

use crate::driver::{Dice, Names, Sums, Word};

const WINS: usize = 3;
const SCORE: usize = 7;
const MADE: usize = 11;
const OVERBID: usize = 15;

const CLUBS: u64 = 0x11_1111_1111;
const SIZES: [usize; 5] = [8, 6, 4, 6, 8];
/// In twentieths.
const SLIPS: [usize; 4] = [0, 1, 2, 4];

/// The four cards of a rank.
const fn rank(rank: u32) -> u64 {
    15 << (4 * (rank - 1))
}

#[inline(always)]
fn strongest(cards: u64, trumps: u64) -> u64 {
    1 << (select(cards & trumps != 0, cards & trumps, cards) | 1).ilog2()
}

#[inline(always)]
fn weakest(cards: u64, trumps: u64) -> u64 {
    let cards = select(cards & !trumps != 0, cards & !trumps, cards);
    cards & cards.wrapping_neg()
}

#[inline(always)]
fn any(mut cards: u64, word: &mut Word) -> u64 {
    for _ in 0..word.below(cards.count_ones() as usize) {
        cards &= cards - 1;
    }
    cards & cards.wrapping_neg()
}

#[inline(always)]
fn suit_of(card: u64) -> u64 {
    CLUBS << (card.trailing_zeros() & 3)
}

#[inline(always)]
fn bid(hand: u64, trumps: u64) -> i32 {
    let count = |cards: u64| cards.count_ones() as i32;
    let (high, plain) = (rank(7) | rank(8) | rank(9) | rank(10), hand & !trumps);
    let of_trumps = 5 * count(hand & trumps) + 4 * count(hand & trumps & high);
    (of_trumps + 7 * count(plain & rank(10)) + 4 * count(plain & rank(9)) + 2 * count(plain & rank(8)) + 5) / 10
}

pub fn names() -> Names {
    Names::default()
        .metrics(0, ["ruffs", "hooks", "margin"])
        .series(WINS, "wins", 1..=4)
        .series(SCORE, "score", 1..=4)
        .series(MADE, "bids_made", 1..=4)
        .series(OVERBID, "overbid", 1..=5)
}

pub fn trial() -> impl FnMut(&mut Dice, &mut Sums) {
    // Any order will do to deal from, so it is never put back.
    let mut pack: [u8; 64] = std::array::from_fn(|card| card as u8);
    move |dice, sums| {
        let (mut scores, mut ruffs) = ([0i32; 4], 0);
        for (deal, size) in SIZES.into_iter().enumerate() {
            let mut hands = [0u64; 4];
            for round in 0..size {
                let mut word = dice.word();
                for (seat, hand) in hands.iter_mut().enumerate() {
                    let dealt = (4 * round + seat) & 63;
                    pack.swap(dealt, (dealt + word.below(40 - dealt)) & 63);
                    *hand |= 1 << pack[dealt];
                }
            }
            let trumps = CLUBS << (pack[(4 * size + dice.word().below(40 - 4 * size)) & 63] & 3);
            let (mut bids, dealer) = (hands.map(|hand| bid(hand, trumps)), (deal + 3) & 3);
            let is_hooked = bids.iter().sum::<i32>() == size as i32;
            bids[dealer] += i32::from(is_hooked) * select(bids[dealer] == 0, 1, -1);
            sums.always(1, is_hooked);
            sums.always(OVERBID + deal, bids.iter().sum::<i32>() - size as i32);

            let (mut lacking, mut leader) = (bids, deal & 3);
            for _ in 0..size {
                let (mut word, hand) = (dice.word(), hands[leader]);
                let mut top = select(lacking[leader] != 0, strongest(hand, trumps), weakest(hand, trumps));
                if word.below(20) < SLIPS[leader] {
                    top = any(hand, &mut word);
                }
                hands[leader] ^= top;
                let (led, mut taker) = (suit_of(top), leader);
                for turn in 1..4 {
                    let seat = (leader + turn) & 3;
                    let legal = select(hands[seat] & led != 0, hands[seat] & led, hands[seat]);
                    let beating = suit_of(top) & (top << 1).wrapping_neg() | trumps & !suit_of(top);
                    let is_hungry = lacking[seat] != 0;
                    let wanted = legal & select(is_hungry, beating, !beating);
                    let chosen = select(turn == 3 && is_hungry, weakest(wanted, trumps), strongest(wanted, trumps));
                    let mut card = select(wanted == 0, weakest(legal, trumps), chosen);
                    if word.below(20) < SLIPS[seat] {
                        card = any(legal, &mut word);
                    }
                    hands[seat] ^= card;
                    (top, taker) = select(card & beating != 0, (card, seat), (top, taker));
                }
                ruffs += i32::from(top & led == 0);
                lacking[taker & 3] -= 1;
                leader = taker & 3;
            }
            for seat in 0..4 {
                scores[seat] += select(lacking[seat] == 0, 10 + 2 * bids[seat], -lacking[seat].abs());
                sums.always(MADE + seat, lacking[seat] == 0);
            }
        }
        let winner = (1..4).fold(0, |best, seat| select(scores[seat] > scores[best], seat, best));
        sums.always(0, ruffs);
        sums.always(2, scores[winner] - scores.into_iter().fold(i32::MAX, i32::min));
        sums.always(WINS + winner, 1);
        (0..4).for_each(|seat| sums.always(SCORE + seat, scores[seat]));
    }
}
