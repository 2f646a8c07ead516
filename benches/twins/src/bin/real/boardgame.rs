//! `real/boardgame.odds`.

use crate::driver::{Dice, Names, Sums, Word};

const WINS: usize = 5;
const NET_WORTH: usize = 9;
const RENT: usize = 13;
const CASH_IN_PLAY: usize = 23;

const SALARY: i32 = 100;
const RESERVE: i32 = 100;
const BANK: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Rest,
    Deed,
    Tax,
    Event,
    Arrest,
}

#[derive(Clone, Copy)]
struct Space {
    kind: Kind,
    group: u8,
    price: i16,
    rent: i16,
}

const fn deed(group: u8, price: i16, rent: i16) -> Space {
    Space { kind: Kind::Deed, group: group - 1, price, rent }
}
const fn other(kind: Kind, rent: i16) -> Space {
    Space { kind, group: 0, price: 0, rent }
}
const FERRY: Space = deed(9, 200, 25);
const WORKS: Space = deed(10, 150, 1);
const EVENT: Space = other(Kind::Event, 0);
const REST: Space = other(Kind::Rest, 0);

#[rustfmt::skip]
static BOARD: [Space; 40] = [
    REST, deed(1, 60, 2), EVENT, deed(1, 60, 4), other(Kind::Tax, 200),
    FERRY, deed(2, 100, 6), EVENT, deed(2, 100, 6), deed(2, 120, 8),
    REST, deed(3, 140, 10), WORKS, deed(3, 140, 10), deed(3, 160, 12),
    FERRY, deed(4, 180, 14), EVENT, deed(4, 180, 14), deed(4, 200, 16),
    REST, deed(5, 220, 18), EVENT, deed(5, 220, 18), deed(5, 240, 20),
    FERRY, deed(6, 260, 22), deed(6, 260, 22), WORKS, deed(6, 280, 24),
    other(Kind::Arrest, 0), deed(7, 300, 26), deed(7, 300, 26), EVENT, deed(7, 320, 28),
    FERRY, EVENT, deed(8, 350, 35), other(Kind::Tax, 100), deed(8, 400, 50),
];

/// What rent is multiplied by: for each group by the deeds held, and then by houses.
#[rustfmt::skip]
static BY_HELD: [[u8; 5]; 10] = [
    [0, 1, 2, 0, 0], [0, 1, 1, 2, 0], [0, 1, 1, 2, 0], [0, 1, 1, 2, 0], [0, 1, 1, 2, 0],
    [0, 1, 1, 2, 0], [0, 1, 1, 2, 0], [0, 1, 2, 0, 0], [0, 1, 2, 4, 8], [0, 4, 10, 0, 0],
];
static BY_HOUSES: [u8; 6] = [0, 5, 15, 40, 55, 70];

#[derive(Clone, Copy)]
enum Card {
    Gain(u8),
    Pay(u8),
    MoveTo(u8),
    Back,
    ToJail,
    Gifts,
    Repairs,
}
use Card::*;

#[rustfmt::skip]
const CARDS: [Card; 16] = [
    Gain(200), Gain(100), Gain(50), Gain(20), Pay(15), Pay(50), Pay(100), Pay(150),
    MoveTo(0), MoveTo(5), MoveTo(24), MoveTo(39), Back, ToJail, Gifts, Repairs,
];

#[derive(Clone, Copy, Default)]
struct Player {
    cash: i32,
    at: u8,
    jailed: u8,
    out: bool,
    houses: u8,
    deeds: u64,
    paid: i32,
    held: [u8; 10],
}

struct Game {
    /// The last is the bank.
    players: [Player; 5],
    owner: [u8; 40],
    houses: [u8; 40],
    pile: [Card; 16],
    in_pile: usize,
    left: i32,
    turns: i32,
    jailings: i32,
    first_out: i32,
}

impl Game {
    #[inline(always)]
    fn pay(&mut self, p: usize, amount: i32, to: usize) {
        self.players[to].cash += amount.min(self.players[p].cash);
        self.players[p].cash -= amount;
        if self.players[p].cash < 0 {
            self.go_bankrupt(p);
        }
    }

    #[cold]
    fn go_bankrupt(&mut self, p: usize) {
        let mut deeds = self.players[p].deeds;
        self.players[p] = Player { out: true, ..Player::default() };
        self.left -= 1;
        if self.first_out == 0 {
            self.first_out = self.turns;
        }
        while deeds != 0 {
            let at = deeds.trailing_zeros() as usize;
            (self.owner[at], self.houses[at], deeds) = (BANK as u8, 0, deeds & (deeds - 1));
        }
    }

    #[inline(always)]
    fn lock_up(&mut self, p: usize) {
        (self.players[p].at, self.players[p].jailed) = (10, 3);
        self.jailings += 1;
    }

    #[inline(always)]
    fn move_to(&mut self, p: usize, space: u8) {
        let player = &mut self.players[p];
        player.cash += SALARY * i32::from(space < player.at);
        player.at = space;
    }

    #[inline(always)]
    fn draw_card(&mut self, p: usize, word: &mut Word) {
        let size = if self.in_pile == 0 { 16 } else { self.in_pile };
        self.in_pile = size - 1;
        self.pile.swap(word.below(size) & 15, self.in_pile & 15);
        match self.pile[self.in_pile & 15] {
            Gain(amount) => self.players[p].cash += i32::from(amount),
            Pay(amount) => self.pay(p, amount.into(), BANK),
            MoveTo(space) => self.move_to(p, space),
            Back => self.players[p].at = (self.players[p].at + 37) % 40,
            ToJail => self.lock_up(p),
            Gifts => {
                for other in 0..4 {
                    if other != p && !self.players[other].out {
                        self.pay(other, 25, p);
                    }
                }
            }
            Repairs => self.pay(p, 40 * i32::from(self.players[p].houses), BANK),
        }
    }

    #[inline(always)]
    fn land(&mut self, p: usize, pips: u8, word: &mut Word, sums: &mut Sums) {
        if BOARD[usize::from(self.players[p].at)].kind == Kind::Event {
            self.draw_card(p, word);
        }
        let at = usize::from(self.players[p].at);
        let (space, owner) = (BOARD[at], usize::from(self.owner[at]));
        let (group, price, player) = (usize::from(space.group), i32::from(space.price), &mut self.players[p]);
        match space.kind {
            Kind::Deed if owner == BANK => {
                if player.cash - price >= RESERVE {
                    (player.cash, player.paid, self.owner[at]) = (player.cash - price, player.paid + price, p as u8);
                    player.deeds |= 1 << at;
                    player.held[group] += 1;
                }
            }
            Kind::Deed if owner != p => {
                let times = BY_HELD[group][usize::from(self.players[owner].held[group])]
                    .max(BY_HOUSES[usize::from(self.houses[at])]);
                let rent = i32::from(times) * if group == 9 { pips.into() } else { i32::from(space.rent) };
                sums.always(RENT + group, rent.min(self.players[p].cash));
                self.pay(p, rent, owner);
            }
            Kind::Deed => {
                let cost = 50 * (group as i32 / 2 + 1);
                let builds =
                    (group < 8) & (player.held[group] >= 2) & (self.houses[at] < 5) & (player.cash - cost >= RESERVE);
                player.cash -= cost * i32::from(builds);
                player.houses += u8::from(builds);
                self.houses[at] += u8::from(builds);
            }
            Kind::Tax => self.pay(p, space.rent.into(), BANK),
            Kind::Arrest => self.lock_up(p),
            Kind::Rest | Kind::Event => {}
        }
    }

    #[inline(always)]
    fn take_turn(&mut self, p: usize, dice: &mut Dice, sums: &mut Sums) {
        let word = &mut dice.word();
        for throw in 1..=3 {
            let (first, second) = (word.sum(1, 6) as u8, word.sum(1, 6) as u8);
            let (double, was_jailed) = (first == second, self.players[p].jailed > 0);
            if was_jailed {
                self.players[p].jailed = if double { 0 } else { self.players[p].jailed - 1 };
                if self.players[p].jailed > 0 {
                    return;
                }
                self.pay(p, 50 * i32::from(!double), BANK);
                if self.players[p].out {
                    return;
                }
            }
            if throw == 3 && double {
                return self.lock_up(p);
            }
            let ahead = self.players[p].at + first + second;
            self.move_to(p, ahead.min(ahead.wrapping_sub(40)));
            self.land(p, first + second, word, sums);
            if !double || was_jailed || self.players[p].out || self.players[p].jailed > 0 || self.left == 1 {
                return;
            }
        }
    }
}

pub fn names() -> Names {
    Names::default()
        .metrics(0, ["turns", "bankruptcies", "jailings", "houses_standing", "first_bankruptcy"])
        .series(WINS, "wins", 1..=4)
        .series(NET_WORTH, "net_worth", 1..=4)
        .series(RENT, "rent", 1..=10)
        .series(CASH_IN_PLAY + 1, "cash_in_play", (20..=200).step_by(20))
}

pub fn trial() -> impl FnMut(&mut Dice, &mut Sums) {
    |dice, sums| {
        let players = [Player { cash: 700, ..Player::default() }; 5];
        let mut game = Game {
            players,
            owner: [BANK as u8; 40],
            houses: [0; 40],
            pile: CARDS,
            in_pile: 16,
            left: 4,
            turns: 0,
            jailings: 0,
            first_out: 0,
        };
        let mut p = 0;
        while game.left > 1 && game.turns < 200 {
            if !game.players[p].out {
                game.turns += 1;
                game.take_turn(p, dice, sums);
                if game.turns % 20 == 0 {
                    sums.sometimes(
                        CASH_IN_PLAY + game.turns as usize / 20,
                        game.players[..4].iter().map(|p| p.cash).sum::<i32>(),
                    );
                }
            }
            p = (p + 1) & 3;
        }
        let (mut winner, mut best) = (0, -1);
        for (p, player) in game.players[..4].iter().enumerate() {
            let worth = player.cash + player.paid;
            sums.always(NET_WORTH + p, worth);
            sums.always(3, player.houses);
            if !player.out && worth > best {
                (winner, best) = (p, worth);
            }
        }
        sums.always(WINS + winner, 1);
        sums.always(0, game.turns);
        sums.always(1, 4 - game.left);
        sums.always(2, game.jailings);
        if game.first_out > 0 {
            sums.sometimes(4, game.first_out);
        }
    }
}
