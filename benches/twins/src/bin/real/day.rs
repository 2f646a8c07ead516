//! `real/day.odds`. Only the three default monsters' rules are here.

use crate::driver::{Dice, Names, Sums, Word};

const ROUNDS: usize = 2;
const BY_ABILITY: usize = 5;
const PER_HIT: usize = 12;
const BY_CLASS: usize = 19;
const PARTY_HP: usize = 32;
const MOST_ROUNDS: usize = 128;

const FIGHTER: usize = 0;
const ROGUE: usize = 1;
const CLERIC: usize = 2;
const WIZARD: usize = 3;
const MAX_HP: [i32; 4] = [49, 38, 38, 32];
const AC: [i32; 4] = [18, 16, 18, 15];
const INIT: [i32; 4] = [1, 4, 0, 2];
const DEX: [i32; 4] = [1, 7, 0, 2];
const CON: [i32; 4] = [6, 2, 2, 2];
const HIT_DIE: [usize; 4] = [10, 8, 8, 6];
const CON_MOD: [i32; 4] = [3, 2, 2, 2];

#[derive(Clone, Copy)]
enum Ability {
    Greatsword,
    ExtraEffort,
    Shortbow,
    Backstab,
    HolyLight,
    Spark,
    FireBlast,
}
use Ability::*;

struct Kind {
    size: usize,
    ac: i32,
    hp: (i32, usize, i32),
    init: i32,
    to_hit: i32,
    damage: (i32, usize, i32),
    dex_save: i32,
    paralyses: bool,
    /// Breathes fire, and resists it.
    fiery: bool,
}

#[rustfmt::skip]
const KINDS: [Kind; 3] = [
    Kind { size: 4, ac: 12, hp: (5, 8, 0), init: 2, to_hit: 4, damage: (2, 4, 2), dex_save: 2, paralyses: true, fiery: false },
    Kind { size: 3, ac: 11, hp: (7, 10, 21), init: -1, to_hit: 6, damage: (2, 8, 4), dex_save: -1, paralyses: false, fiery: false },
    Kind { size: 3, ac: 15, hp: (7, 8, 14), init: 1, to_hit: 5, damage: (3, 6, 3), dex_save: 1, paralyses: false, fiery: true },
];

/// Every ordered roll of `2d6ro<=2`.
static GREATSWORD: [u8; 1296] = {
    const fn die(roll: usize) -> u8 {
        (if roll / 6 < 2 { roll % 6 } else { roll / 6 }) as u8 + 1
    }
    let (mut sums, mut roll) = ([0; 1296], 0);
    while roll < 1296 {
        sums[roll] = die(roll / 36) + die(roll % 36);
        roll += 1;
    }
    sums
};

/// For each set of heroes who are up, sixty equally likely targets.
static TARGETS: [[u8; 60]; 16] = {
    let (mut targets, mut up) = ([[0; 60]; 16], 1);
    while up < 16 {
        let (mut filled, mut seat) = (0, 0);
        while filled < 60 {
            let hero = [0, 0, 1, 2, 2, 3][seat % 6];
            if up >> hero & 1 == 1 {
                targets[up][filled] = hero;
                filled += 1;
            }
            seat += 1;
        }
        up += 1;
    }
    targets
};

#[derive(Default)]
struct Day {
    hp: [i32; 4],
    dead: [bool; 4],
    stable: [bool; 4],
    passes: [u8; 4],
    fails: [u8; 4],
    paralysed: [u8; 4],
    up: usize,
    shielded: bool,
    effort: bool,
    rally: bool,
    cleric_slots: [u8; 3],
    wizard_slots: [u8; 3],
    blessed: i32,
    foe_hp: [i32; 4],
    breath_spent: [bool; 4],
    foes_up: i32,
    foes_hp: i32,
    dealt: [i32; 7],
    landed: [u32; 7],
    one_hit: [i32; 7],
}

#[inline(always)]
fn spend(slots: &mut [u8]) -> i32 {
    let Some(level) = slots.iter().position(|&left| left > 0) else { return 0 };
    slots[level] -= 1;
    level as i32 + 1
}

impl Day {
    #[inline(always)]
    fn bless(&self, hero: usize, word: &mut Word) -> i32 {
        word.sum(1, 4) * i32::from((self.blessed > 0) & (hero != WIZARD))
    }

    #[inline(always)]
    fn save(&self, hero: usize, word: &mut Word) -> i32 {
        word.sum(1, 20) + self.bless(hero, word)
    }

    /// Only heroes who are up are ever hurt.
    #[inline(always)]
    fn hurt(&mut self, hero: usize, damage: i32, word: &mut Word) {
        self.dead[hero] = damage - self.hp[hero] >= MAX_HP[hero];
        self.hp[hero] = (self.hp[hero] - damage).max(0);
        self.up &= !(usize::from(self.hp[hero] == 0) << hero);
        let lost = (self.hp[hero] == 0) | (word.sum(1, 20) + word.sum(1, 4) + CON[CLERIC] < (damage / 2).max(10));
        self.blessed *= i32::from(!(lost & (hero == CLERIC)));
    }

    #[inline(always)]
    fn heal(&mut self, hero: usize, amount: i32) {
        self.hp[hero] = (self.hp[hero] + amount).min(MAX_HP[hero]);
        (self.passes[hero], self.fails[hero], self.stable[hero]) = (0, 0, false);
        self.up |= 1 << hero;
    }

    /// A miss is dealt too, as nothing, which is cheaper than a branch that cannot be predicted.
    #[inline(always)]
    fn deal(&mut self, hit: bool, foe: usize, damage: i32, ability: Ability, word: &mut Word) {
        let (a, before) = (ability as usize, self.foe_hp[foe]);
        let taken = damage.min(before) * i32::from(hit);
        self.dealt[a] += taken;
        self.foe_hp[foe] -= taken;
        self.foes_hp -= taken;
        self.foes_up -= i32::from((taken > 0) & (taken == before));
        self.landed[a] += u32::from(hit);
        let keep = hit & (word.below(self.landed[a].max(1) as usize) == 0);
        self.one_hit[a] = std::hint::select_unpredictable(keep, damage, self.one_hit[a]);
    }

    #[inline(always)]
    fn weakest<const K: usize>(&self) -> usize {
        (0..KINDS[K].size).fold(u32::MAX, |best, i| best.min(((self.foe_hp[i] - 1) as u32) << 2 | i as u32)) as usize
            & 3
    }

    #[inline(always)]
    fn hits<const K: usize>(&self, hero: usize, die: i32, word: &mut Word) -> bool {
        (die == 20) | ((die > 1) & (die + 7 + self.bless(hero, word) >= KINDS[K].ac))
    }

    #[inline(always)]
    fn fighter_attacks<const K: usize>(&mut self, ability: Ability, dice: &mut Dice) {
        for _ in 0..2 {
            if self.foes_up == 0 {
                return;
            }
            let word = &mut dice.word();
            let die = word.sum(1, 20);
            let mut damage = i32::from(GREATSWORD[word.below(1296)]) + 4;
            if die == 20 {
                damage += i32::from(GREATSWORD[word.below(1296)]);
            }
            self.deal(self.hits::<K>(FIGHTER, die, word), self.weakest::<K>(), damage, ability, word);
        }
    }

    #[inline(always)]
    fn death_save(&mut self, hero: usize, dice: &mut Dice) {
        let word = &mut dice.word();
        let die = word.sum(1, 20);
        if die == 20 {
            return self.heal(hero, 1);
        }
        let passed = (die + self.bless(hero, word) >= 10) & (die > 1);
        self.passes[hero] += u8::from(passed);
        self.fails[hero] += u8::from(!passed) + u8::from(die == 1);
        self.stable[hero] = self.passes[hero] >= 3;
        self.dead[hero] = self.fails[hero] >= 3;
    }

    #[inline(always)]
    fn hero_turn<const K: usize, const HERO: usize>(&mut self, dice: &mut Dice) {
        let kind = &KINDS[K];
        self.shielded &= HERO != WIZARD;
        if self.hp[HERO] == 0 {
            if !self.dead[HERO] && !self.stable[HERO] {
                self.death_save(HERO, dice);
            }
            if self.hp[HERO] == 0 {
                return;
            }
        }
        let word = &mut dice.word();
        if kind.paralyses && self.paralysed[HERO] > 0 {
            let free = self.save(HERO, word) + CON[HERO] >= 10;
            self.paralysed[HERO] = if free { 0 } else { self.paralysed[HERO] - 1 };
            return;
        }
        match HERO {
            FIGHTER => {
                if self.rally && self.hp[HERO] <= 24 {
                    self.rally = false;
                    self.heal(HERO, word.sum(1, 10) + 5);
                }
                self.fighter_attacks::<K>(Greatsword, dice);
                if self.effort && self.foes_hp >= 40 {
                    self.effort = false;
                    self.fighter_attacks::<K>(ExtraEffort, dice);
                }
            }
            ROGUE => {
                let die = word.sum(1, 20).max(word.sum(1, 20) * word.below(2) as i32);
                let (hit, target) = (self.hits::<K>(HERO, die, word), self.weakest::<K>());
                let (mut arrow, mut stab) = (word.sum(1, 6) + 4, word.sum(3, 6));
                if die == 20 {
                    let more = &mut dice.word();
                    (arrow, stab) = (arrow + more.sum(1, 6), stab + more.sum(3, 6));
                }
                self.deal(hit, target, arrow, Shortbow, word);
                self.deal(hit & (self.up & (1 << FIGHTER | 1 << CLERIC) != 0), target, stab, Backstab, word);
            }
            CLERIC => {
                let mut cast = false;
                if self.up != 15
                    && let Some(friend) = (0..4).find(|&i| self.hp[i] == 0 && !self.dead[i])
                {
                    let level = spend(&mut self.cleric_slots);
                    if level > 0 {
                        self.heal(friend, word.sum(level, 4) + 4);
                        cast = true;
                    }
                }
                if !cast && self.blessed == 0 && self.foes_hp >= 60 && spend(&mut self.cleric_slots) > 0 {
                    self.blessed = 10;
                } else {
                    let hit = word.sum(1, 20) + kind.dex_save < 15;
                    self.deal(hit, self.weakest::<K>(), word.sum(2, 8), HolyLight, word);
                }
            }
            _ if !kind.fiery && self.foes_up >= 3 && self.wizard_slots[2] > 0 => {
                self.wizard_slots[2] -= 1;
                let (blast, word) = (word.sum(8, 6), &mut dice.word());
                for foe in 0..kind.size {
                    let damage = blast >> i32::from(word.sum(1, 20) + kind.dex_save >= 15);
                    self.deal(self.foe_hp[foe] > 0, foe, damage, FireBlast, word);
                }
            }
            _ => {
                let die = word.sum(1, 20);
                let damage = word.sum(2, 10) + if die == 20 { word.sum(2, 10) } else { 0 };
                self.deal(
                    self.hits::<K>(HERO, die, word),
                    self.weakest::<K>(),
                    damage >> i32::from(kind.fiery),
                    Spark,
                    word,
                );
            }
        }
    }

    #[inline(always)]
    fn monster_turn<const K: usize>(&mut self, foe: usize, dice: &mut Dice) {
        let kind = &KINDS[K];
        if self.foe_hp[foe] == 0 {
            return;
        }
        let word = &mut dice.word();
        if kind.fiery && (!self.breath_spent[foe] | (word.sum(1, 6) >= 5)) {
            self.breath_spent[foe] = true;
            let blast = word.sum(6, 6);
            let mut caught = (0..4).fold(0, |mask, hero| mask | usize::from(word.below(5) < 3) << hero) & self.up;
            while caught != 0 {
                let (hero, word) = (caught.trailing_zeros() as usize & 3, &mut dice.word());
                caught &= caught - 1;
                let damage = blast >> i32::from(self.save(hero, word) + DEX[hero] >= 12);
                self.hurt(hero, damage, word);
            }
            return;
        }
        let who = usize::from(TARGETS[self.up & 15][word.below(60)]) & 3;
        let helpless = kind.paralyses && self.paralysed[who] > 0;
        let mut die = word.sum(1, 20);
        if helpless {
            die = die.max(word.sum(1, 20));
        }
        let ac = AC[who] + 5 * i32::from(self.shielded & (who == WIZARD));
        if (die < 20) & (die + kind.to_hit < ac) {
            return;
        }
        if (who == WIZARD) & !helpless & !self.shielded & (die < 20) & (die + kind.to_hit < ac + 5)
            && spend(&mut self.wizard_slots[..2]) > 0
        {
            self.shielded = true;
            return;
        }
        let ((count, sides, bonus), word) = (kind.damage, &mut dice.word());
        let damage = word.sum(count, sides) + bonus + if die == 20 || helpless { word.sum(count, sides) } else { 0 };
        self.hurt(who, damage, word);
        if kind.paralyses && (self.hp[who] > 0) & (self.save(who, word) + CON[who] < 10) {
            self.paralysed[who] = 10;
            self.blessed *= i32::from(who != CLERIC);
        }
    }

    #[inline(always)]
    fn fight<const K: usize>(&mut self, dice: &mut Dice, sums: &mut Sums) {
        let kind = &KINDS[K];
        for foe in 0..4 {
            self.foe_hp[foe] = if foe < kind.size { dice.word().sum(kind.hp.0, kind.hp.1) + kind.hp.2 } else { 0 };
        }
        (self.foes_up, self.foes_hp, self.blessed) = (kind.size as i32, self.foe_hp.iter().sum(), 0);
        let (seats, word) = (4 + kind.size, &mut dice.word());
        let keys: [i16; 8] = std::array::from_fn(|seat| {
            if seat < seats {
                ((word.sum(1, 20) + *INIT.get(seat).unwrap_or(&kind.init)) * 8 - seat as i32) as i16
            } else {
                i16::MIN
            }
        });
        let mut order = [0u8; 8];
        for seat in 0..seats {
            order[keys.iter().filter(|&&key| key > keys[seat]).count() & 7] = seat as u8;
        }
        let mut round = 0;
        while self.up != 0 && self.foes_up > 0 {
            for &seat in &order[..seats] {
                match usize::from(seat) {
                    FIGHTER => self.hero_turn::<K, FIGHTER>(dice),
                    ROGUE => self.hero_turn::<K, ROGUE>(dice),
                    CLERIC => self.hero_turn::<K, CLERIC>(dice),
                    WIZARD => self.hero_turn::<K, WIZARD>(dice),
                    seat => self.monster_turn::<K>(seat & 3, dice),
                }
                if self.up == 0 || self.foes_up == 0 {
                    break;
                }
            }
            self.blessed = (self.blessed - 1).max(0);
            sums.sometimes(PARTY_HP + K * MOST_ROUNDS + round, self.hp.iter().sum::<i32>());
            round += 1;
        }
        sums.sometimes(ROUNDS + K, round as i32);
        if self.up != 0 && self.up != 15 {
            for hero in 0..4 {
                while self.hp[hero] == 0 && !self.dead[hero] && !self.stable[hero] {
                    self.death_save(hero, dice);
                }
                if self.hp[hero] == 0 && !self.dead[hero] {
                    self.heal(hero, 1);
                }
            }
        }
    }

    #[inline(always)]
    fn short_rest(&mut self, dice: &mut Dice) {
        (self.effort, self.rally) = (true, true);
        for hero in 0..4 {
            let word = &mut dice.word();
            for _ in 0..5 {
                if self.hp[hero] == 0 || self.hp[hero] >= MAX_HP[hero] - 4 {
                    break;
                }
                self.heal(hero, word.sum(1, HIT_DIE[hero]) + CON_MOD[hero]);
            }
        }
    }
}

pub fn names() -> Names {
    let abilities = ["Greatsword", "ExtraEffort", "Shortbow", "Backstab", "HolyLight", "Spark", "FireBlast"];
    let rounds = (1..=3).flat_map(|fight| (1..=MOST_ROUNDS).map(move |round| format!("{fight},{round}")));
    Names::default()
        .metrics(0, ["wipe", "deaths"])
        .series(ROUNDS, "rounds", 1..=3)
        .series(BY_ABILITY, "by_ability", abilities)
        .series(PER_HIT, "damage_per_hit", abilities)
        .series(BY_CLASS, "by_class", ["Fighter", "Rogue", "Cleric", "Wizard"])
        .series(PARTY_HP, "party_hp", rounds)
}

pub fn trial() -> impl FnMut(&mut Dice, &mut Sums) {
    |dice, sums| {
        let slots = [4, 3, 2];
        let mut day = Day {
            hp: MAX_HP,
            up: 15,
            effort: true,
            rally: true,
            cleric_slots: slots,
            wizard_slots: slots,
            ..Day::default()
        };
        day.fight::<0>(dice, sums);
        if day.up != 0 {
            day.fight::<1>(dice, sums);
        }
        if day.up != 0 {
            day.short_rest(dice);
            day.fight::<2>(dice, sums);
        }
        sums.always(0, day.up == 0);
        sums.always(1, day.dead.iter().map(|&dead| i32::from(dead)).sum::<i32>());
        for (a, class) in [FIGHTER, FIGHTER, ROGUE, ROGUE, CLERIC, WIZARD, WIZARD].into_iter().enumerate() {
            sums.always(BY_ABILITY + a, day.dealt[a]);
            sums.always(BY_CLASS + class, day.dealt[a]);
            if day.landed[a] > 0 {
                sums.sometimes(PER_HIT + a, day.one_hit[a]);
            }
        }
    }
}
