//! Pools are not values in the graph. A read of one is passed down through keeps, joins and branches to the rolls
//! that it is made of, so that each roll can then be drawn in the way that suits how it is read.

use std::rc::Rc;

use oddsmith_program::{Binary, Range};

use super::Lifter;
use crate::graph::{ALL, ListOp, Op, Pure, Reading, Term, Value, ZERO};

/// Inner pools are positions in [`Lifter::pools`].
#[derive(Clone, Debug)]
pub enum Pool {
    Roll(Value),
    /// A list of dice.
    Held(Value),
    /// Dice that were added one at a time, in the order of their numbers.
    Singles(Rc<[Single]>),
    /// Any `Singles` are in the second.
    Join(Value, Value),
    /// The dice of a pool from one position, which is not negative, up to another.
    Window(Value, Value, Value),
    /// A gate, and the pool where it is true and where it is false.
    Either(Value, Value, Value),
}

#[derive(Clone, Copy, Debug)]
pub struct Single {
    /// Tells it from other dice that show the same value.
    number: usize,
    /// Whether the pool has it.
    present: Value,
    face: Value,
}

/// A pool of more parts, or of more single dice, is held whole, as each read goes through them all.
const MOST_PARTS: usize = 100;
const MOST_SINGLES: usize = 1_000;
/// With up to so many faces, what is kept of a roll joins other dice as a count of each. With more, a list is smaller.
const FEW_FACES: u64 = 32;

impl Lifter<'_> {
    pub(super) fn pool(&mut self, pool: Pool) -> Value {
        let is_long = matches!(&pool, Pool::Singles(singles) if singles.len() > MOST_SINGLES);
        self.pools.push(pool);
        let new = Value(self.pools.len() as u32 - 1);
        if is_long || self.parts(new) > MOST_PARTS {
            self.pools[new.index()] = Pool::Held(self.whole(new));
        }
        new
    }

    fn parts(&self, pool: Value) -> usize {
        match self.pools[pool.index()] {
            Pool::Roll(_) | Pool::Held(_) | Pool::Singles(_) => 1,
            Pool::Window(inner, ..) => 2 * self.parts(inner),
            Pool::Join(a, b) | Pool::Either(_, a, b) => self.parts(a) + self.parts(b),
        }
    }

    /// The pool of one die, which is added where `guard` is true.
    pub(super) fn single(&mut self, guard: Value, face: Value) -> Value {
        self.pool(Pool::Singles([Single { number: self.pools.len(), present: guard, face }].into()))
    }

    /// The single dice of a pool, and the pool of any others.
    fn apart(&self, pool: Value) -> (Option<Value>, Rc<[Single]>) {
        match &self.pools[pool.index()] {
            Pool::Singles(singles) => (None, singles.clone()),
            &Pool::Join(others, last) if let Pool::Singles(singles) = &self.pools[last.index()] => {
                (Some(others), singles.clone())
            }
            _ => (Some(pool), [].into()),
        }
    }

    fn together(&mut self, others: Option<Value>, singles: Vec<Single>) -> Value {
        self.work += 4 * singles.len() as u64;
        if let (Some(others), true) = (others, singles.is_empty()) {
            return others;
        }
        let singles = self.pool(Pool::Singles(singles.into()));
        others.map_or(singles, |others| self.pool(Pool::Join(others, singles)))
    }

    pub(super) fn join_pools(&mut self, a: Value, b: Value) -> Value {
        let ((a, first), (b, second)) = (self.apart(a), self.apart(b));
        let mut singles = [&first[..], &second[..]].concat();
        singles.sort_by_key(|single| single.number);
        let others = a.zip(b).map(|(a, b)| self.pool(Pool::Join(a, b))).or(a).or(b);
        self.together(others, singles)
    }

    /// Pools that differ only in their single dice are one pool, in which each of those is present or not.
    pub(super) fn either(&mut self, gate: Value, then: Value, otherwise: Value) -> Value {
        if then == otherwise {
            return then;
        }
        let ((others, first), (same, second)) = (self.apart(then), self.apart(otherwise));
        if others != same {
            return self.pool(Pool::Either(gate, then, otherwise));
        }
        let (mut first, mut second, mut singles) = (&first[..], &second[..], Vec::new());
        while let Some(&single) = first.first().into_iter().chain(second.first()).min_by_key(|single| single.number) {
            let [then, otherwise] = [&mut first, &mut second].map(|rest| match rest.first() {
                Some(next) if next.number == single.number => rest.split_off_first().map_or(ZERO, |own| own.present),
                _ => ZERO,
            });
            let present = match otherwise {
                ZERO => self.graph.both(gate, then),
                _ => self.graph.select(gate, then, otherwise),
            };
            singles.push(Single { present, ..single });
        }
        self.together(others, singles)
    }

    pub(super) fn roll_of(&self, pool: Value) -> Option<Value> {
        match self.pools[pool.index()] {
            Pool::Roll(roll) => Some(roll),
            Pool::Window(inner, ..) => self.roll_of(inner),
            _ => None,
        }
    }

    /// The faces of a pool that is made of rolls alone.
    fn faces(&self, pool: Value) -> Option<Range> {
        match self.pools[pool.index()] {
            Pool::Roll(roll) if let Op::Roll { die, .. } = &self.graph[roll].op => Some(die.range()),
            Pool::Window(inner, ..) => self.faces(inner),
            Pool::Join(a, b) | Pool::Either(_, a, b) => Some(self.faces(a)?.union(self.faces(b)?)),
            _ => None,
        }
    }

    /// The parts that a [`Pure::Read`] of `pool` takes, if it can be had from such parts.
    fn flattened(&mut self, pool: Value, reading: Reading) -> Option<Vec<Value>> {
        match self.pools[pool.index()].clone() {
            Pool::Roll(roll) => Some(vec![roll]),
            Pool::Singles(singles) => {
                self.work += 50 * singles.len() as u64;
                Some(singles.iter().map(|die| self.graph.pure(Pure::Shown, vec![die.present, die.face])).collect())
            }
            Pool::Join(a, b) => Some([self.flattened(a, reading)?, self.flattened(b, reading)?].concat()),
            _ => {
                let faces = self.faces(pool).filter(|faces| faces.count() <= FEW_FACES && reading != Reading::Whole)?;
                let part = |face: i64| {
                    let face = self.graph.word(face);
                    let dice = self.read_pool(pool, Reading::Count, face, face);
                    self.graph.pure(Pure::Shown, vec![dice, face])
                };
                Some((faces.low..=faces.high).rev().map(part).collect())
            }
        }
    }

    pub(super) fn keep(&mut self, pool: Value, highest: bool, dice: Value) -> Value {
        if highest {
            return self.pool(Pool::Window(pool, ZERO, dice));
        }
        let (len, all) = (self.len(pool), self.graph.word(ALL));
        let dropped = self.graph.beyond(len, dice);
        self.pool(Pool::Window(pool, dropped, all))
    }

    pub(super) fn whole(&mut self, pool: Value) -> Value {
        let all = self.graph.word(ALL);
        self.read_pool(pool, Reading::Whole, ZERO, all)
    }

    pub(super) fn len(&mut self, pool: Value) -> Value {
        let (low, high) = (self.graph.word(i64::MIN), self.graph.word(i64::MAX));
        self.read_pool(pool, Reading::Count, low, high)
    }

    /// `a` and `b` are faces for a count, and otherwise positions.
    pub(super) fn read_pool(&mut self, pool: Value, reading: Reading, a: Value, b: Value) -> Value {
        self.work += 100;
        match (self.pools[pool.index()].clone(), reading) {
            (Pool::Either(gate, then, otherwise), _) => {
                let [then, otherwise] = [then, otherwise].map(|pool| self.read_pool(pool, reading, a, b));
                self.graph.select(gate, then, otherwise)
            }
            (Pool::Roll(roll), _) => self.read_roll(roll, reading, a, b),
            (Pool::Join(left, right), _) => self.read_join(pool, [left, right], reading, a, b),
            (Pool::Window(inner, from, to), Reading::Count) => self.count_window(inner, [from, to], a, b),
            (Pool::Window(inner, from, to), _) => self.read_window(inner, [from, to], reading, a, b),
            (Pool::Held(list), _) => self.graph.read_list(list, reading, a, b),
            (Pool::Singles(_), _) => self.read_parts(pool, reading, a, b).expect("single dice are parts"),
        }
    }

    fn read_parts(&mut self, pool: Value, reading: Reading, a: Value, b: Value) -> Option<Value> {
        let parts = self.flattened(pool, reading)?;
        let is_length =
            reading == Reading::Count && [a, b].map(|end| self.graph.constant(end)) == [Some(i64::MIN), Some(i64::MAX)];
        Some(match &self.pools[pool.index()] {
            Pool::Singles(singles) if is_length || singles.is_empty() => {
                self.graph.sum(0, singles.iter().map(|die| Term::of(die.present, 1)).collect())
            }
            _ => self.graph.pure(Pure::Read(reading), [vec![a, b], parts].concat()),
        })
    }

    fn read_roll(&mut self, roll: Value, reading: Reading, a: Value, b: Value) -> Value {
        let Op::Roll { die, most } = &self.graph[roll].op else { unreachable!("a pool's roll is a roll") };
        let (faces, most) = (die.range(), most.saturating_mul(die.most() as i64));
        let asked = self.graph.constant(a).zip(self.graph.constant(b)).map(|(low, high)| Range::new(low, high));
        if reading == Reading::Count && die.most() == 1 && asked.is_some_and(|asked| asked.covers(faces)) {
            return self.graph[roll].args[1];
        }
        let read = self.graph.pure(Pure::Read(reading), vec![a, b, roll]);
        let range = match reading {
            Reading::Sum => Binary::Mul.range(faces, Range::new(0, most.min(self.graph[b].range.high))),
            Reading::Whole => Range::ANY,
            Reading::Nth => faces.union(Range::only(0)),
            Reading::Count => Range::new(0, most),
        };
        self.graph.describe(read, range, self.graph[roll].name);
        read
    }

    fn read_join(&mut self, pool: Value, parts: [Value; 2], reading: Reading, a: Value, b: Value) -> Value {
        if reading == Reading::Count || (reading == Reading::Sum && self.graph.is_everything(a, b)) {
            let [left, right] = parts.map(|part| self.read_pool(part, reading, a, b));
            return self.graph.binary(Binary::Add, left, right);
        }
        if let Some(read) = self.read_parts(pool, reading, a, b) {
            return read;
        }
        // No die further down its own part can be this high in the two together.
        let tops = parts.map(|part| self.read_pool(part, Reading::Whole, ZERO, b));
        let list = self.graph.list(ListOp::Join, &tops);
        self.graph.read_list(list, reading, a, b)
    }

    fn read_window(&mut self, inner: Value, [from, to]: [Value; 2], reading: Reading, a: Value, b: Value) -> Value {
        let start = self.graph.binary(Binary::Add, from, a);
        let end = if self.graph.constant(b) == Some(ALL) { b } else { self.graph.binary(Binary::Add, from, b) };
        if reading != Reading::Nth {
            let end = self.graph.up_to(to, end);
            return self.read_pool(inner, reading, start, end);
        }
        let inside = vec![self.graph.binary(Binary::Le, ZERO, a), self.graph.binary(Binary::Le, end, to)];
        let (inside, die) = (self.graph.fold(Binary::And, inside), self.read_pool(inner, reading, start, end));
        self.graph.gate(inside, die)
    }

    /// The dice from `low` up fill the first positions, so what a window has of them follows from their number.
    fn count_window(&mut self, inner: Value, [from, to]: [Value; 2], low: Value, high: Value) -> Value {
        let top = self.graph.word(i64::MAX);
        let next = self.graph.offset(high, 1);
        let mut at_least = |low| {
            let count = self.read_pool(inner, Reading::Count, low, top);
            self.graph.within(count, from, to)
        };
        let (from_low, above) = (at_least(low), if high == top { ZERO } else { at_least(next) });
        self.graph.beyond(from_low, above)
    }
}
