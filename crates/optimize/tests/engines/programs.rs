//! Seeded random Programs, with loops and arrays such as lowering writes, and much that it never would.
//!
//! All the dice that matter are rolled first, so a pass must leave each seed telling the very same story.

use std::sync::Arc;

use oddsmith_optimize::{Limits, Target, optimize, simplify, specialize, streamline};
use oddsmith_program::Operand::Const;
use oddsmith_program::{
    Binary, Blame, Block, Die, Expr, Failure, Fault, Format, Interpreter, Kind, Label, Message, Odds, Operand, Program,
    Range, Shown, Site, Slot, Stmt, Unary, any,
};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::seeds;

const SMALL: Range = Range::new(-9, 40);
const MOST_DICE: i64 = 6;

pub struct Maker {
    random: Xoshiro256PlusPlus,
    program: Program,
    code: Block,
    variables: Vec<Slot>,
    /// In pairs of one length.
    arrays: Vec<Slot>,
    pools: Vec<Slot>,
    /// The rolls and the counters that are in sight.
    given: Vec<Operand>,
    scopes: Vec<Label>,
}

impl Maker {
    pub fn program(seed: u64) -> Program {
        let mut maker = Self {
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            program: Program::default(),
            code: Block::new(),
            variables: Vec::new(),
            arrays: Vec::new(),
            pools: Vec::new(),
            given: Vec::new(),
            scopes: Vec::new(),
        };
        maker.declare();
        (0..6).for_each(|_| maker.stmt(3));
        maker.variables.clone().into_iter().for_each(|variable| maker.say(variable.into()));
        for array in maker.arrays.clone() {
            let at = maker.number(0);
            [Const(0), Const(2), at].into_iter().for_each(|at| maker.show(Expr::Load { array, at }));
        }
        maker.pools.clone().into_iter().for_each(|pool| maker.say(pool.into()));
        Program { body: maker.code, ..maker.program }
    }

    fn declare(&mut self) {
        for sides in [2, 3, 6] {
            let roll = self.whole(Expr::Die(Const(sides)));
            self.say(roll);
            self.given.push(roll);
        }
        for _ in 0..4 {
            let first = Expr::Copy(Const(self.below(5)));
            let variable = self.slot(Kind::Whole, SMALL, first);
            self.variables.push(variable);
        }
        for len in [3, 3, 6, 6, 45, 45] {
            let first = self.constant_array(len);
            let array = self.slot(Kind::Array { len, real: false }, SMALL, first);
            self.arrays.push(array);
        }
        for face in 1..3 {
            let pool = self.slot(Kind::Pool { most: MOST_DICE as u64 }, SMALL, Expr::Single(Const(face)));
            self.pools.push(pool);
        }
    }

    fn below(&mut self, bound: usize) -> i64 {
        (self.random.next_u64() % bound as u64) as i64
    }

    fn any<T: Copy>(&mut self, options: impl FnOnce(&Self) -> &[T]) -> T {
        let at = self.random.next_u64() as usize;
        let options = options(self);
        options[at % options.len()]
    }

    fn constant_array(&mut self, len: usize) -> Expr {
        if self.below(2) == 0 {
            Expr::Vacant(self.below(3))
        } else {
            Expr::Array((0..len).map(|_| self.below(9)).collect())
        }
    }

    fn slot(&mut self, kind: Kind, range: Range, expr: Expr) -> Slot {
        let slot = self.program.add_slot(kind, range);
        self.code.push(Stmt::Let(slot, expr));
        slot
    }

    fn whole(&mut self, expr: Expr) -> Operand {
        self.slot(Kind::Whole, expr.range(&self.program, |operand| self.program.range(operand)), expr).into()
    }

    fn op(&mut self, op: Binary, a: Operand, b: Operand) -> Operand {
        self.whole(Expr::Binary(op, a, b))
    }

    fn say(&mut self, value: Operand) {
        let is_pool = value.slot().is_some_and(|slot| matches!(self.program.slot(slot).kind, Kind::Pool { .. }));
        let format = if is_pool { Format::Dice(1) } else { Format::WHOLE };
        self.code.push(Stmt::Say(Message::default().value(Shown { value, format }).text("; ")));
    }

    fn show(&mut self, expr: Expr) {
        let value = self.whole(expr);
        self.say(value);
    }

    /// `value`, held to `range` in one way or another.
    fn within(&mut self, value: Operand, range: Range, may_fail: bool) -> Operand {
        if !may_fail {
            let raised = self.op(Binary::Max, value, Const(range.low));
            return self.op(Binary::Min, raised, Const(range.high));
        }
        let message = Message::new("it is ").value(Shown { value, format: Format::WHOLE });
        let fault = Arc::new(Fault { blame: Blame::Scenario, site: Site::default(), message, fix: "".into() });
        self.code.push(Stmt::Check { value, range, fault });
        self.slot(Kind::Whole, range, Expr::Copy(value)).into()
    }

    fn small(&mut self) -> Operand {
        let (value, may_fail) = (self.number(2), self.below(8) == 0);
        self.within(value, SMALL, may_fail)
    }

    fn count(&mut self, most: i64) -> Operand {
        let value = self.number(1);
        self.within(value, Range::new(0, most), false)
    }

    fn test(&mut self) -> Operand {
        let (op, a, b) =
            (self.any(|_| &[Binary::Lt, Binary::Le, Binary::Eq, Binary::Ne]), self.number(1), self.number(0));
        let test = self.op(op, a, b);
        if self.below(4) == 0 { self.whole(Expr::Unary(Unary::Not, test)) } else { test }
    }

    fn number(&mut self, depth: usize) -> Operand {
        use Binary::*;
        let expr = match self.below(if depth == 0 { 4 } else { 13 }) {
            0 => return Const(self.below(5)),
            1 => return self.given[self.given.len() - 1],
            2 => return self.any(|it| &it.given),
            3 => Expr::Copy(self.any(|it| &it.variables).into()),
            4..7 => {
                let op = self.any(|_| &[Add, Add, Sub, Mul, Mod, Div, Min, Max, Gcd]);
                Expr::Binary(op, self.number(depth - 1), self.number(depth - 1))
            }
            7 | 8 => Expr::Load { array: self.any(|it| &it.arrays), at: self.number(depth - 1) },
            9 => Expr::Table([3, 1, 4, 1, 5].into(), self.number(depth - 1)),
            10 => Expr::Select(self.test(), self.number(0), self.number(0)),
            11 => return self.position(),
            _ => match (self.any(|it| &it.pools), self.below(4)) {
                (pool, 0) => Expr::Sum(pool),
                (pool, 1) => Expr::Len(pool),
                (pool, 2) => Expr::Nth { pool, at: self.number(0) },
                (pool, _) => Expr::Count { pool, low: self.number(0), high: self.number(0) },
            },
        };
        self.whole(expr)
    }

    /// As in a list of lists.
    fn position(&mut self) -> Operand {
        let (row, stride, offset) = (self.number(0), 1 + self.below(3), self.below(3));
        let start = self.op(Binary::Mul, row, Const(stride));
        self.op(Binary::Add, Const(offset), start)
    }

    fn block(&mut self, write: impl FnOnce(&mut Self)) -> Block {
        let start = self.code.len();
        write(self);
        self.code.split_off(start)
    }

    fn stmts(&mut self, depth: usize) {
        (0..1 + self.below(3)).for_each(|_| self.stmt(depth - 1));
    }

    fn scope(&mut self, write: impl FnOnce(&mut Self, Label)) {
        let label = Label(self.scopes.len() as u32);
        self.scopes.push(label);
        let body = self.block(|it| write(it, label));
        self.scopes.pop();
        self.code.push(Stmt::Scope(label, body));
    }

    fn stmt(&mut self, depth: usize) {
        let stmt = match self.below(if depth == 0 { 10 } else { 18 }) {
            0 | 1 => Stmt::Let(self.any(|it| &it.variables), Expr::Copy(self.small())),
            2 => {
                let (a, b) = (self.any(|it| &it.variables), self.any(|it| &it.variables));
                let old = self.whole(Expr::Copy(a.into()));
                self.code.push(Stmt::Let(a, Expr::Copy(b.into())));
                Stmt::Let(b, Expr::Copy(old))
            }
            3..7 => self.change_array(),
            7 => self.change_pool(),
            8 if !self.scopes.is_empty() => {
                let (test, mut then) = (self.test(), self.block(|it| it.stmt(0)));
                then.push(Stmt::Exit(self.any(|it| &it.scopes)));
                Stmt::If { test, then, otherwise: Block::new() }
            }
            8 | 9 => {
                let value = self.number(2);
                return self.say(value);
            }
            10..12 => {
                let (test, then) = (self.test(), self.block(|it| it.stmts(depth)));
                let otherwise = if self.below(2) == 0 { self.block(|it| it.stmts(depth)) } else { Block::new() };
                Stmt::If { test, then, otherwise }
            }
            12 => return self.scope(|it, _| it.stmts(depth)),
            13 => self.guarded_truth(),
            _ => return self.scope(|it, end| it.looping(end, depth)),
        };
        self.code.push(stmt);
    }

    /// A number that is only a truth in the branch that reads it.
    fn guarded_truth(&mut self) -> Stmt {
        let (number, other, variable) = (self.count(3), self.test(), self.any(|it| &it.variables));
        let then = self.block(|it| {
            let truth = it.slot(Kind::Whole, Range::TRUTH, Expr::Copy(number)).into();
            let either = match it.below(3) {
                0 => Expr::Select(truth, Const(1), other),
                1 => Expr::Binary(Binary::Or, truth, other),
                _ => Expr::Binary(Binary::And, truth, other),
            };
            let either = it.whole(either);
            it.code.push(Stmt::Let(variable, Expr::Copy(either)));
        });
        let otherwise = vec![Stmt::Let(variable, Expr::Copy(Const(self.below(2))))];
        Stmt::If { test: self.op(Binary::Le, number, Const(1)), then, otherwise }
    }

    fn looping(&mut self, end: Label, depth: usize) {
        let rounds = if self.below(2) == 0 { Const(self.any(|_| &[0, 1, 2, 3, 3, 11])) } else { self.count(5) };
        let (counter, is_counted) =
            (self.slot(Kind::Whole, Range::new(0, 12), Expr::Copy(Const(0))), self.below(4) > 0);
        let body = self.block(|it| {
            let at = it.slot(Kind::Whole, Range::new(0, 11), Expr::Copy(counter.into())).into();
            let next = it.op(Binary::Add, at, Const(1));
            it.code.push(Stmt::Let(counter, Expr::Copy(next)));
            if !is_counted {
                let test = it.op(Binary::Lt, at, rounds);
                it.code.push(Stmt::If { test, then: Block::new(), otherwise: vec![Stmt::Exit(end)] });
            }
            it.given.push(at);
            it.scope(|it, _| it.stmts(depth));
            it.given.pop();
        });
        self.code.push(Stmt::Loop { times: is_counted.then_some(rounds), body, site: Site::default() });
    }

    fn change_array(&mut self) -> Stmt {
        let which = self.below(self.arrays.len()) as usize;
        let (array, twin, at) = (self.arrays[which], self.arrays[which ^ 1], self.number(1));
        let kind = self.program.slot(array).kind;
        let expr = match self.below(10) {
            0 => Expr::Copy(twin.into()),
            1 => self.constant_array(kind.rows()),
            2 => Expr::Store { array: twin, at, value: self.small() },
            3 => {
                let len = self.count(kind.rows() as i64);
                let order = self.slot(kind, Range::new(0, kind.rows() as i64), Expr::Order { keys: twin, len });
                let place = self.whole(Expr::Load { array: order, at });
                self.say(place);
                Expr::Store {
                    array,
                    at,
                    value: self.slot(Kind::Whole, SMALL, Expr::Load { array: twin, at: place }).into(),
                }
            }
            4..7 => {
                let (old, by, op) =
                    (self.whole(Expr::Load { array, at }), self.count(3), self.any(|_| &[Binary::Add, Binary::Sub]));
                let new = self.op(op, old, by);
                let value = self.within(new, SMALL, true);
                if op == Binary::Add && which % 2 == 1 {
                    Expr::Adjust { array, at, by }
                } else {
                    Expr::Store { array, at, value }
                }
            }
            _ => Expr::Store { array, at, value: self.small() },
        };
        Stmt::Let(array, expr)
    }

    fn change_pool(&mut self) -> Stmt {
        let (pool, other, highest) = (self.any(|it| &it.pools), self.any(|it| &it.pools), self.below(2) == 0);
        let expr = match self.below(5) {
            0 => Expr::Copy(other.into()),
            1 => {
                let die = Die { first: Odds::even([self.below(5)]), explosion: None }.into();
                Expr::Roll { dice: self.count(MOST_DICE), die }
            }
            2 => Expr::Keep { pool: other, highest, dice: self.count(9) },
            _ => {
                let (len, face) = (self.whole(Expr::Len(pool)), self.small());
                let test = self.op(Binary::Lt, len, Const(MOST_DICE));
                let die = self.slot(Kind::Pool { most: 1 }, SMALL, Expr::Single(face));
                return Stmt::If { test, then: vec![Stmt::Let(pool, Expr::Join(pool, die))], otherwise: Block::new() };
            }
        };
        Stmt::Let(pool, expr)
    }
}

fn stories(program: &Program) -> Vec<(Result<(), Failure>, String)> {
    let mut interpreter = Interpreter::new(program);
    (0..40).map(|seed| (interpreter.trial(seed), interpreter.story.clone())).collect()
}

#[test]
fn every_pass_leaves_each_trial_as_it_was() {
    let ways: [(&str, &dyn Fn(Program) -> Program); 7] = [
        ("specialised", &|program| specialize(program, Limits::of(Target::Any))),
        ("specialised a little", &|program| {
            specialize(program, Limits { repeated: 5, counted: 10, split: 4, split_in_loops: 1, rolled: 8 })
        }),
        ("only split", &|program| {
            specialize(program, Limits { repeated: 0, counted: 0, split: 40, split_in_loops: 40, rolled: 80 })
        }),
        ("streamlined", &|program| streamline(program, Target::LockStep)),
        ("for lock-step", &|program| optimize(program, Target::LockStep)),
        ("to be compiled", &|program| optimize(program, Target::Compiled { guesses: false })),
        ("simplified", &simplify),
    ];
    for seed in seeds(600) {
        let program = Maker::program(seed);
        let expected = stories(&program);
        for (way, pass) in ways {
            let changed = pass(program.clone());
            let differs = stories(&changed).into_iter().zip(&expected).find(|(found, expected)| found != *expected);
            assert!(differs.is_none(), "seed {seed}, {way}: {differs:?}\n{program}\nbecame\n{changed}");
        }
    }
}

#[test]
fn loops_are_only_unrolled_within_the_limits() {
    let has_loop = |program: &Program| any(&program.body, |stmt| matches!(stmt, Stmt::Loop { times: Some(_), .. }));
    let with_loops = |limits| (0..200).filter(|&seed| has_loop(&specialize(Maker::program(seed), limits))).count();
    let (usual, none) = (
        with_loops(Limits::of(Target::Any)),
        with_loops(Limits { repeated: 0, counted: 0, split: 0, split_in_loops: 0, rolled: 0 }),
    );
    assert!(usual * 3 < none && none > 100, "{usual} keep a loop at the usual limits, and {none} at none");
}
