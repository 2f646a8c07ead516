//! Runs one trial at a time, as plainly as possible. It tells the story for `trace`, and it is the twin
//! that the engines are tested against.

use std::cmp::Reverse;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::{
    Die, Expr, Failure, Format, Kind, Label, MetricId, Odds, Operand, Program, ROUND_LIMIT, Shown, Site, Slot, Stmt,
    from_real, order, to_real,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Recorded {
    pub metric: MetricId,
    pub keys: Vec<i64>,
    pub value: i64,
}

pub struct Interpreter<'a> {
    program: &'a Program,
    dice: Xoshiro256PlusPlus,
    words: Vec<i64>,
    /// The items of arrays, and the dice of pools, highest first.
    items: Vec<Vec<i64>>,
    /// The running loops, each with the rounds that it has done.
    loops: Vec<(&'a Site, u64)>,
    rounds: u64,
    /// Statements run and dice rolled, over all trials so far: a measure of work that needs no clock.
    pub steps: u64,
    /// What the last trial recorded, in order.
    pub recorded: Vec<Recorded>,
    /// What the last trial said, up to its failure if it had one.
    pub story: String,
}

/// Why a block ended early.
enum Stop {
    Exit(Label),
    Failed(Failure),
    Unwatched,
}

/// Is shown each statement before it runs, with the word that each slot holds, and says whether to go on.
trait Watcher<'a>: FnMut(&'a Stmt, &[i64]) -> bool {}

impl<'a, F: FnMut(&'a Stmt, &[i64]) -> bool> Watcher<'a> for F {}

impl<'a> Interpreter<'a> {
    /// `program` must have no open decisions.
    pub fn new(program: &'a Program) -> Self {
        Self {
            program,
            dice: Xoshiro256PlusPlus::seed_from_u64(0),
            words: vec![0; program.slots.len()],
            items: vec![Vec::new(); program.slots.len()],
            loops: Vec::new(),
            rounds: 0,
            steps: 0,
            recorded: Vec::new(),
            story: String::new(),
        }
    }

    /// Runs the trial that `seed` picks.
    pub fn trial(&mut self, seed: u64) -> Result<(), Failure> {
        self.watch(seed, &mut |_, _| true)
    }

    /// As [`Interpreter::trial`], for as long as `watcher` likes.
    fn watch(&mut self, seed: u64, watcher: &mut impl Watcher<'a>) -> Result<(), Failure> {
        self.dice = Xoshiro256PlusPlus::seed_from_u64(seed);
        self.rounds = 0;
        self.loops.clear();
        self.recorded.clear();
        self.story.clear();
        match self.block(&self.program.body, watcher) {
            Err(Stop::Failed(failure)) => Err(failure),
            Ok(()) | Err(Stop::Exit(_) | Stop::Unwatched) => Ok(()),
        }
    }

    /// Shows `each` the statements of up to so many trials with fixed seeds, of which none starts after so many steps, and
    /// gives the number of trials. One that fails or is very long is cut short.
    pub fn sample(&mut self, most_trials: u64, most_steps: u64, mut each: impl FnMut(&'a Stmt, &[i64])) -> u64 {
        /// The steps after which a trial is cut short: a few milliseconds.
        const LONGEST: u64 = 500_000;
        let mut trials = 0;
        while trials < most_trials && self.steps < most_steps {
            let mut seen = 0;
            _ = self.watch(trials, &mut |stmt, words| {
                each(stmt, words);
                seen += 1;
                seen < LONGEST
            });
            trials += 1;
        }
        trials
    }

    fn block(&mut self, block: &'a [Stmt], watcher: &mut impl Watcher<'a>) -> Result<(), Stop> {
        block.iter().try_for_each(|stmt| self.stmt(stmt, watcher))
    }

    fn stmt(&mut self, stmt: &'a Stmt, watcher: &mut impl Watcher<'a>) -> Result<(), Stop> {
        self.steps += 1;
        if !watcher(stmt, &self.words) {
            return Err(Stop::Unwatched);
        }
        match stmt {
            Stmt::Let(slot, expr) => {
                match self.program.slot(*slot).kind {
                    Kind::Whole | Kind::Real => self.words[slot.index()] = self.word(expr),
                    Kind::Array { .. } | Kind::Pool { .. } => self.items[slot.index()] = self.holder(*slot, expr),
                }
                if let Expr::Roll { .. } = expr {
                    self.steps += self.held(*slot).len() as u64;
                }
                debug_assert!(self.fits(*slot, expr), "{slot:?}, {:?}, cannot hold {expr:?}", self.program.slot(*slot));
            }
            Stmt::If { test, then, otherwise } => {
                self.block(if self.read(*test) != 0 { then } else { otherwise }, watcher)?
            }
            Stmt::Loop { times, body, site } => {
                self.loops.push((site, 0));
                let times = times.map_or(i64::MAX, |times| self.read(times));
                let ended = (0..times).try_for_each(|_| self.round(body, watcher));
                self.loops.pop();
                ended?;
            }
            Stmt::Scope(label, body) => match self.block(body, watcher) {
                Err(Stop::Exit(left)) if left == *label => {}
                ended => ended?,
            },
            Stmt::Exit(label) => return Err(Stop::Exit(*label)),
            Stmt::Check { value, range, fault } => {
                if !range.contains(self.read(*value)) {
                    return Err(Stop::Failed(fault.raise(|slot| self.words[slot.index()])));
                }
            }
            Stmt::Record { metric, keys, value } => {
                let keys = keys.iter().map(|&key| self.read(key)).collect();
                self.recorded.push(Recorded { metric: *metric, keys, value: self.read(*value) });
            }
            Stmt::Say(message) => self.story += &message.fill(|shown| self.show(shown)),
            Stmt::Call(routine) => self.block(&self.program.routines[*routine], watcher)?,
        }
        Ok(())
    }

    /// Whether what `expr` has just given to `slot` is as the Program says.
    fn fits(&self, slot: Slot, expr: &Expr) -> bool {
        let (info, items) = (self.program.slot(slot), self.held(slot));
        let new = match (info.kind, expr) {
            (Kind::Whole | Kind::Real, _) => std::slice::from_ref(&self.words[slot.index()]),
            (Kind::Pool { most }, _) if items.len() as u64 > most => return false,
            (_, &Expr::Store { array, at, .. } | &Expr::Adjust { array, at, .. }) if array == slot => {
                items.get(self.read(at) as usize).map_or(&[][..], std::slice::from_ref)
            }
            _ => items,
        };
        new.iter().all(|&word| info.range.contains(word))
    }

    fn round(&mut self, body: &'a [Stmt], watcher: &mut impl Watcher<'a>) -> Result<(), Stop> {
        self.block(body, watcher)?;
        self.rounds += 1;
        self.loops.last_mut().expect("a round is inside a loop").1 += 1;
        if self.rounds > ROUND_LIMIT {
            let (site, _) = self.loops.iter().max_by_key(|(_, rounds)| rounds).expect("a round is inside a loop");
            return Err(Stop::Failed(Failure::endless(site)));
        }
        Ok(())
    }

    fn show(&self, shown: &Shown) -> String {
        match (&shown.format, shown.value) {
            (Format::Dice(_), Operand::Slot(pool)) => {
                self.held(pool).iter().map(|&die| shown.format.text(die)).collect::<Vec<_>>().join(", ")
            }
            (format, value) => format.text(self.read(value)),
        }
    }

    fn read(&self, operand: Operand) -> i64 {
        match operand {
            Operand::Slot(slot) => self.words[slot.index()],
            Operand::Const(word) => word,
        }
    }

    fn held(&self, slot: Slot) -> &[i64] {
        &self.items[slot.index()]
    }

    fn item(&self, items: &[i64], at: Operand) -> i64 {
        items.get(self.read(at) as usize).copied().unwrap_or(0)
    }

    fn word(&mut self, expr: &Expr) -> i64 {
        match *expr {
            Expr::Copy(a) => self.read(a),
            Expr::Unary(op, a) => op.apply(self.read(a)),
            Expr::Binary(op, a, b) => op.apply(self.read(a), self.read(b)),
            Expr::Select(test, a, b) => self.read(if self.read(test) != 0 { a } else { b }),
            Expr::Table(ref items, at) => self.item(items, at),
            Expr::Draw(ref odds) => self.draw(odds),
            Expr::Die(sides) => 1 + self.below(self.read(sides)),
            Expr::Chance { hits, out_of } => (self.below(self.read(out_of)) < self.read(hits)).into(),
            Expr::RealChance(chance) => (self.unit() < to_real(self.read(chance))).into(),
            Expr::Uniform => from_real(self.unit()),
            Expr::Normal => {
                // The Box-Muller transform.
                let radius = (-2.0 * libm::log(1.0 - self.unit())).sqrt();
                from_real(radius * libm::cos(std::f64::consts::TAU * self.unit()))
            }
            Expr::Load { array: slot, at } | Expr::Nth { pool: slot, at } => self.item(self.held(slot), at),
            Expr::Weighted { weights, total } => {
                let mut left = self.below(self.read(total));
                let passed = self.held(weights).iter().take_while(|&&weight| {
                    left -= weight;
                    left >= 0
                });
                passed.count() as i64
            }
            Expr::Sum(pool) => self.held(pool).iter().fold(0, |sum, &die| die.saturating_add(sum)),
            Expr::Len(pool) => self.held(pool).len() as i64,
            Expr::Count { pool, low, high } => {
                let faces = self.read(low)..=self.read(high);
                self.held(pool).iter().filter(|&die| faces.contains(die)).count() as i64
            }
            Expr::Follow { ref policy, ref keys } => {
                policy.option(&keys.iter().map(|&key| self.read(key)).collect::<Vec<_>>())
            }
            _ => unreachable!("{expr:?} gives no word"),
        }
    }

    /// The array or pool that `expr` gives to `target`.
    fn holder(&mut self, target: Slot, expr: &Expr) -> Vec<i64> {
        match *expr {
            Expr::Copy(Operand::Slot(slot)) => self.held(slot).to_vec(),
            Expr::Array(ref items) => items.to_vec(),
            Expr::Vacant(word) => vec![word; self.program.slot(target).kind.rows()],
            Expr::Store { array, at, value } => self.changed(target, array, at, self.read(value)),
            Expr::Adjust { array, at, by } => {
                let value = self.item(self.held(array), at).saturating_add(self.read(by));
                self.changed(target, array, at, value)
            }
            Expr::Order { keys, len } => order(self.held(keys), self.read(len), self.program.slot(keys).kind.is_real()),
            Expr::Roll { dice, ref die } => {
                let mut pool = Vec::new();
                (0..self.read(dice)).for_each(|_| self.roll(die, &mut pool));
                sorted(pool)
            }
            Expr::Single(face) => vec![self.read(face)],
            Expr::Join(a, b) => sorted([self.held(a), self.held(b)].concat()),
            Expr::Keep { pool, highest, dice } => {
                let pool = self.held(pool);
                let kept = pool.len().min(self.read(dice) as usize);
                if highest { &pool[..kept] } else { &pool[pool.len() - kept..] }.to_vec()
            }
            _ => unreachable!("{expr:?} gives no array or pool"),
        }
    }

    fn changed(&mut self, target: Slot, array: Slot, at: Operand, value: i64) -> Vec<i64> {
        let held = &mut self.items[array.index()];
        let mut items = if target == array { std::mem::take(held) } else { held.clone() };
        if let Some(item) = items.get_mut(self.read(at) as usize) {
            *item = value;
        }
        items
    }

    fn roll(&mut self, die: &Die, pool: &mut Vec<i64>) {
        let mut face = self.draw(&die.first);
        pool.push(face);
        while let Some(explosion) = die.explosion.as_ref().filter(|explosion| explosion.explodes(face)) {
            face = self.draw(&explosion.again);
            match pool.last_mut() {
                Some(exploded) if explosion.compounds => *exploded += face,
                _ => pool.push(face),
            }
        }
    }

    fn draw(&mut self, odds: &Odds) -> i64 {
        let mut left = self.unit();
        let found = odds.outcomes.iter().find(|&&(_, probability)| {
            left -= probability;
            left < 0.0
        });
        found.or(odds.outcomes.last()).map_or(0, |&(value, _)| value)
    }

    fn below(&mut self, bound: i64) -> i64 {
        ((u128::from(self.dice.next_u64()) * bound.max(1) as u128) >> 64) as i64
    }

    fn unit(&mut self) -> f64 {
        (self.dice.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }
}

fn sorted(mut dice: Vec<i64>) -> Vec<i64> {
    dice.sort_by_key(|&die| Reverse(die));
    dice
}
