//! `held_out/auction.odds`. A hand is a count for each artist, and all four dealers make an offer in every sale.

use std::array::from_fn;
use std::hint::select_unpredictable as select;

use crate::driver::{Dice, Names, Sums};

const WINS: usize = 3;
const CASH: usize = 7;
const WORTH: usize = 11;
const SPENT: usize = 16;
const MONEY: usize = 19;
/// In tenths.
const NERVE: [i32; 4] = [5, 6, 7, 8];
const FIXED: usize = 2;

pub fn names() -> Names {
    Names::default()
        .metrics(0, ["auctions", "kept", "dearest"])
        .series(WINS, "wins", 1..=4)
        .series(CASH, "cash", 1..=4)
        .series(WORTH, "final_worth", ["Ash", "Birch", "Cedar", "Elm", "Fir"])
        .series(SPENT, "spent", ["Sealed", "Open", "Fixed"])
        .series(MONEY, "money", 1..=4)
}

/// The artist of a hand's card number `card`. Each byte of `hand` is a count, and one product gives their running sums.
#[inline(always)]
fn artist_at(hand: u64, card: usize) -> usize {
    const ONES: u64 = 0x01_0101_0101;
    (((0x80 + card as u64) * ONES - (hand.wrapping_mul(ONES) & (0xff * ONES))) & (0x80 * ONES)).count_ones() as usize
}

pub fn trial() -> impl FnMut(&mut Dice, &mut Sums) {
    // Any order will do to draw from, so it is never put back.
    let mut stock = [0u8; 128];
    (0..5)
        .flat_map(|artist| std::iter::repeat_n(artist, 12 + usize::from(artist)))
        .zip(&mut stock)
        .for_each(|(artist, card)| *card = artist);
    let four_d6: [[u8; 4]; 2048] = from_fn(|n| from_fn(|die| 1 + (n / 6usize.pow(die as u32) % 6) as u8));
    move |dice, sums| {
        let (mut cash, mut hands, mut sizes, mut worth) = ([100i32; 4], [0u64; 4], [0usize; 4], [0i32; 8]);
        let (mut left, mut held, mut seller, mut auctions, mut kept, mut dearest) = (70, 0, 3, 0, 0, 0);
        for (season, dealt) in [9, 4, 4, 0].into_iter().enumerate() {
            for _ in 0..dealt {
                let mut word = dice.word();
                for hand in &mut hands {
                    stock.swap(word.below(left) & 127, (left - 1) & 127);
                    left -= 1;
                    *hand += 1 << (8 * stock[left & 127]);
                }
            }
            (sizes, held) = (sizes.map(|size| size + dealt), held + 4 * dealt);
            // A byte for each artist, as in a hand.
            let (mut sold, mut bought) = (0u64, [0u64; 4]);
            let fame = u64::from_le_bytes(worth.map(|worth| (worth / 20) as u8));
            while held > 0 {
                seller = (seller + 1) & 3;
                if sizes[seller] == 0 {
                    continue;
                }
                let (mut word, hand) = (dice.word(), hands[seller]);
                let (scores, counts) = ((3 * bought[seller] + 2 * sold + fame).to_le_bytes(), hand.to_le_bytes());
                let key = |at: usize| select(counts[at] > 0, u32::from(scores[at]) << 3 | (7 - at as u32), 0);
                let favourite = 7 - ((0..5).map(key).fold(0, u32::max) & 7) as usize;
                let artist = select(word.below(20) < 3, artist_at(hand, word.below(sizes[seller])), favourite) & 7;
                let one = 1 << (8 * artist);
                (hands[seller], sizes[seller], held, sold) = (hand - one, sizes[seller] - 1, held - 1, sold + one);
                let sales = i32::from((sold >> (8 * artist)) as u8);
                if sales == 5 {
                    break;
                }
                let (style, rolls) = (word.below(5) / 2, four_d6[word.below(1296) & 2047]);
                let expected = worth[artist] + 6 * sales;
                let offers: [i32; 4] = from_fn(|at| cash[at].min(expected * NERVE[at] / 10 + i32::from(rolls[at])));
                let [a, b, c, d]: [i32; 4] = from_fn(|at| offers[at] << 2 | (3 - at as i32));
                let (top, next) = (a.max(b).max(c.max(d)), a.max(b).min(c.max(d)).max(a.min(b).max(c.min(d))));
                let bid = select(style == 1, (top >> 2).min((next >> 2) + 1), top >> 2);
                let willing = (0..4).fold(0u32, |set, at| set | u32::from(offers[at] >= offers[seller]) << at);
                let first = (seller + 1 + ((willing * 17) >> (seller + 1)).trailing_zeros() as usize) & 3;
                let (buyer, price) = select(style == FIXED, (first, offers[seller]), (3 - (top & 3) as usize, bid));
                let paid = select(buyer == seller, 0, price);
                cash = from_fn(|at| cash[at] - select(at == buyer, price, 0) + select(at == seller, paid, 0));
                bought[buyer] += one;
                sums.always(SPENT + style, price);
                (auctions, kept, dearest) = (auctions + 1, kept + i32::from(buyer == seller), dearest.max(price));
            }
            let keys: [u8; 5] = from_fn(|artist| sold.to_le_bytes()[artist] << 3 | (7 - artist as u8));
            for artist in 0..5 {
                let rank = keys.iter().filter(|&&key| key > keys[artist]).count() as i32;
                let prize = select(keys[artist] >= 8, (30 - 10 * rank).max(0), 0);
                worth[artist] += prize;
                let fetches = select(prize > 0, worth[artist], 0);
                cash = from_fn(|at| cash[at] + fetches * i32::from(bought[at].to_le_bytes()[artist]));
            }
            sums.always(MONEY + season, cash.iter().sum::<i32>());
        }
        let winner = 3 - (0..4).map(|at| cash[at] << 2 | (3 - at as i32)).fold(0, i32::max) as usize % 4;
        sums.always(0, auctions);
        sums.always(1, kept);
        sums.always(2, dearest);
        sums.always(WINS + winner, 1);
        (0..4).for_each(|at| sums.always(CASH + at, cash[at]));
        (0..5).for_each(|artist| sums.always(WORTH + artist, worth[artist]));
    }
}
