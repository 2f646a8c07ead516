//! `real/league.odds`. A club's players are the bytes of short arrays, and their form is only worked out when it changes.

use std::hint::select_unpredictable as select;

use crate::driver::{Dice, Names, Sums, Word};

const CHAMPIONS: usize = 6;
const POINTS: usize = 14;
const LEADER_POINTS: usize = 22;

#[rustfmt::skip]
const SQUADS: [[i8; 8]; 8] = [
    [6, 6, 5, 6, 6, 7, 5, 0], [5, 5, 5, 7, 6, 5, 5, 0], [7, 6, 6, 5, 4, 5, 4, 0], [4, 4, 5, 5, 6, 7, 6, 0],
    [5, 5, 5, 5, 5, 5, 5, 0], [5, 4, 4, 6, 5, 4, 6, 0], [6, 5, 4, 4, 4, 5, 4, 0], [4, 4, 4, 4, 5, 6, 3, 0],
];
const RESERVE: i8 = 2;
const STRIKERS: [usize; 8] = [3, 4, 5, 5, 5, 6, 6, 6];

struct Tables {
    /// 2d6 less 2d6.
    edges: [i8; 2048],
    /// A d3 for each of the six outfield players.
    tiring: [[u8; 8]; 1024],
}

#[derive(Default)]
struct Season {
    form: [[i8; 8]; 8],
    fatigue: [[u8; 8]; 8],
    out: [[u8; 8]; 8],
    goals: [[u8; 8]; 8],
    points: [i32; 8],
    difference: [i32; 8],
    morale: [i8; 8],
}

impl Season {
    #[inline(always)]
    fn sideline(&mut self, club: usize, player: usize, weeks: u8) {
        (self.out[club][player], self.form[club][player]) = (self.out[club][player].max(weeks), RESERVE);
    }

    #[cold]
    fn foul(&mut self, attackers: usize, defenders: usize, word: &mut Word, sums: &mut Sums) {
        if word.below(4) == 0 {
            self.sideline(defenders, 1 + word.below(2), 2);
            sums.always(2, 1);
        }
        if word.below(10) < 3 {
            self.sideline(attackers, 5 + word.below(2), 2 + word.below(4) as u8);
            sums.always(1, 1);
        }
    }

    /// Gives the home side's lead. Every spell has a shot, which may not count: that is cheaper than a branch.
    #[inline(always)]
    fn play(&mut self, home: usize, away: usize, tables: &Tables, dice: &mut Dice, sums: &mut Sums) -> i32 {
        let (home, away, mut lead) = (home & 7, away & 7, 0);
        let middle = |club: usize| self.form[club][3] + self.form[club][4] + self.morale[club];
        let bias = middle(home) + 1 - middle(away);
        for _ in 0..8 {
            let mut word = dice.word();
            let edge = tables.edges[word.below(1296) & 2047] + bias;
            let (attackers, defenders) = select(edge > 0, (home, away), (away, home));
            let (own, other) = (&self.form[attackers], &self.form[defenders]);
            let is_through = word.below(20) as i8 + 1 + own[5] + own[6] > 7 + other[1] + other[2];
            let striker = STRIKERS[word.below(8) & 7];
            let scores = (edge != 0) & is_through & (word.below(12) as i8 + 1 + own[striker] > 8 + other[0]);
            self.goals[attackers][striker] += u8::from(scores & (self.out[attackers][striker] == 0));
            lead += i32::from(scores) * i32::from(edge.signum());
            if (edge != 0) & !is_through & (word.below(5) == 0) {
                self.foul(attackers, defenders, &mut word, sums);
            }
        }
        let mut word = dice.word();
        for club in [home, away] {
            let tiring = tables.tiring[word.below(729) & 1023];
            self.fatigue[club] =
                std::array::from_fn(|at| self.fatigue[club][at] + if self.out[club][at] == 0 { tiring[at] } else { 0 });
        }
        lead
    }

    #[inline(always)]
    fn rest(&mut self) {
        let (fatigue, out) = (self.fatigue.as_flattened_mut(), self.out.as_flattened_mut());
        for (at, (form, skill)) in self.form.as_flattened_mut().iter_mut().zip(SQUADS.as_flattened()).enumerate() {
            fatigue[at] = if out[at] > 0 { 0 } else { fatigue[at].saturating_sub(2) };
            out[at] = out[at].saturating_sub(1);
            *form = if out[at] > 0 { RESERVE } else { skill - (fatigue[at] / 3) as i8 };
        }
    }

    fn knock_out(&mut self, higher: usize, lower: usize, tables: &Tables, dice: &mut Dice, sums: &mut Sums) -> usize {
        let lead = self.play(higher, lower, tables, dice, sums);
        sums.always(3, lead == 0);
        // Kicks are a fair coin.
        select(2 * lead + dice.word().below(2) as i32 > 0, higher, lower)
    }
}

pub fn names() -> Names {
    Names::default()
        .metrics(0, ["draws", "injuries", "suspensions", "shoot_outs", "leader_is_champion", "golden_boot"])
        .series(CHAMPIONS, "champions", 1..=8)
        .series(POINTS, "points", 1..=8)
        .series(LEADER_POINTS, "leader_points", [7, 14])
}

pub fn trial() -> impl FnMut(&mut Dice, &mut Sums) {
    let digit = |number: usize, base: usize, place: usize| (number / base.pow(place as u32) % base) as i8;
    let tables = Tables {
        edges: std::array::from_fn(|n| digit(n, 6, 0) + digit(n, 6, 1) - digit(n, 6, 2) - digit(n, 6, 3)),
        tiring: std::array::from_fn(|n| {
            std::array::from_fn(|at| if (1..7).contains(&at) { 1 + digit(n, 3, at - 1) as u8 } else { 0 })
        }),
    };
    let fixtures: [[(usize, usize); 4]; 14] = std::array::from_fn(|week| {
        std::array::from_fn(|game| {
            let (first, second) = ((week + game) % 7, if game == 0 { 7 } else { (week + 7 - game) % 7 });
            if week < 7 { (first, second) } else { (second, first) }
        })
    });
    move |dice, sums| {
        let (mut season, mut draws) = (Season { form: SQUADS, ..Season::default() }, 0);
        for (week, games) in fixtures.iter().enumerate() {
            for &(home, away) in games {
                let lead = season.play(home, away, &tables, dice, sums);
                for (club, lead) in [(home & 7, lead), (away & 7, -lead)] {
                    season.points[club] += 3 * i32::from(lead > 0) + i32::from(lead == 0);
                    season.difference[club] += lead;
                    season.morale[club] = (season.morale[club] + lead.signum() as i8).clamp(-2, 2);
                }
                draws += i32::from(lead == 0);
            }
            season.rest();
            if week % 7 == 6 {
                sums.always(LEADER_POINTS + week / 7, season.points.into_iter().fold(0, i32::max));
            }
        }
        let keys: [i32; 8] =
            std::array::from_fn(|club| 8 * (1000 * season.points[club] + season.difference[club]) - club as i32);
        let mut table = [0; 8];
        (0..8).for_each(|club| table[keys.iter().filter(|&&other| other > keys[club]).count() & 7] = club);
        let first = season.knock_out(table[0], table[3], &tables, dice, sums);
        let second = season.knock_out(table[1], table[2], &tables, dice, sums);
        season.rest();
        let champion = season.knock_out(first, second, &tables, dice, sums);
        sums.always(0, draws);
        sums.always(4, champion == table[0]);
        sums.always(5, season.goals.as_flattened().iter().fold(0, |most, &goals| goals.max(most)));
        sums.always(CHAMPIONS + champion, 1);
        (0..8).for_each(|club| sums.always(POINTS + club, season.points[club]));
    }
}
