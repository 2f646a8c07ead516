//! The value of each kind of expression.

use oddsmith_program::{Binary, Expr, Kind, Operand, Range, Slot, Unary};

use super::pools::Pool;
use super::{Lifter, Path, UNSET};
use crate::graph::{ALL, Draw, ListOp, Op, Pure, Reading, Term, Value, ZERO};

impl Lifter<'_> {
    pub(super) fn expr(&mut self, target: Slot, expr: &Expr, path: &Path) -> Value {
        // A pool is given as its position among the pools, which is what the reads of pools take.
        let mut args = Vec::new();
        expr.reads(&mut |operand| match operand {
            Operand::Slot(slot) if self.is_pool(slot.index()) => args.push(match path.slots[slot.index()] {
                UNSET => self.pool(Pool::Held(ZERO)),
                pool => pool,
            }),
            _ => args.push(self.read(path, operand)),
        });
        let guarded = |args: &[Value]| [&[path.guard], args].concat();
        let mut draw = |draw, args: &[Value]| self.graph.draw(draw, guarded(args), Range::ANY);
        match expr {
            Expr::Draw(odds) => draw(Draw::Odds(odds.clone()), &[]),
            Expr::Die(_) => draw(Draw::Die, &args),
            Expr::Chance { .. } => draw(Draw::Chance, &args),
            Expr::RealChance(_) => draw(Draw::RealChance, &args),
            Expr::Uniform | Expr::Normal => draw(Draw::Continuous, &[]),
            Expr::Weighted { weights, .. } => {
                let Kind::Array { len, .. } = self.program.slot(*weights).kind else {
                    unreachable!("weights are an array")
                };
                draw(Draw::Weighted(len), &args[..1])
            }

            Expr::Copy(_) => args[0],
            Expr::Unary(Unary::Abs, _) if let Some(gap) = self.graph.distance(args[0]) => gap,
            Expr::Unary(op, _) => self.graph.pure(Pure::Unary(*op), args),
            Expr::Binary(Binary::Mul, a, b) => self.product(target, [*a, *b], [args[0], args[1]]),
            Expr::Binary(op, ..) => {
                self.foregone(*op, args[0], args[1]).unwrap_or_else(|| self.graph.binary(*op, args[0], args[1]))
            }
            Expr::Select(test, ..) => {
                let test = self.truth(path, *test);
                if let Some(folded) = self.graph.fold_if(test, args[1], args[2]) {
                    return folded;
                }
                if args[1] < args[2] {
                    let untrue = self.graph.not(test);
                    return self.graph.select(untrue, args[2], args[1]);
                }
                self.graph.select(test, args[1], args[2])
            }
            Expr::Table(items, _) => {
                self.work += items.len() as u64;
                self.graph.pure(Pure::Table(items.clone()), args)
            }
            Expr::Follow { policy, .. } => self.graph.pure(Pure::Follow(policy.clone()), guarded(&args)),
            Expr::Choose(_) => unreachable!("a decision is a stop"),

            Expr::Array(items) => self.arrays.start(self.graph.list(ListOp::Array(items.clone()), &[]), items.len()),
            Expr::Vacant(word) => {
                let len = self.program.slot(target).kind.rows();
                self.arrays.start(self.graph.list(ListOp::Vacant(*word, len), &[]), len)
            }
            Expr::Load { .. } => self.load(args[0], args[1]),
            Expr::Store { .. } => self.change(ListOp::Store, [args[0], args[1], args[2]]),
            Expr::Adjust { .. } => self.change(ListOp::Adjust, [args[0], args[1], args[2]]),
            Expr::Order { keys, .. } => {
                let real = matches!(self.program.slot(*keys).kind, Kind::Array { real: true, .. });
                self.graph.list(ListOp::Order { real }, &args)
            }

            Expr::Roll { .. } if args[0] == ZERO => self.pool(Pool::Singles([].into())),
            Expr::Roll { dice, die } => {
                let most = self.graph.constant(args[0]).unwrap_or(self.program.range(*dice).high);
                let op = Op::Roll { die: die.clone(), most: most.clamp(0, ALL) };
                let roll = self.graph.push(op, guarded(&args), Range::ANY);
                self.pool(Pool::Roll(roll))
            }
            Expr::Single(_) => self.single(path.guard, args[0]),
            Expr::Join(..) => self.join_pools(args[0], args[1]),
            Expr::Keep { highest, .. } => self.keep(args[0], *highest, args[1]),
            Expr::Sum(_) => {
                let all = self.graph.word(ALL);
                self.read_pool(args[0], Reading::Sum, ZERO, all)
            }
            Expr::Len(_) => self.len(args[0]),
            Expr::Nth { .. } => {
                let next = self.graph.offset(args[1], 1);
                self.read_pool(args[0], Reading::Nth, args[1], next)
            }
            Expr::Count { .. } => self.read_pool(args[0], Reading::Count, args[1], args[2]),
        }
    }

    /// A multiple is a sum, unless it could saturate: then a check is waiting to see that.
    fn product(&mut self, target: Slot, operands: [Operand; 2], [a, b]: [Value; 2]) -> Value {
        let range = Binary::Mul.range(self.program.range(operands[0]), self.program.range(operands[1]));
        let safe = range.intersect(self.program.slot(target).range).magnitude() < i64::MAX;
        match (self.graph.constant(a), self.graph.constant(b)) {
            (Some(times), None) if safe => self.graph.sum(0, vec![Term::of(b, times)]),
            (None, Some(times)) if safe => self.graph.sum(0, vec![Term::of(a, times)]),
            _ => self.graph.binary(Binary::Mul, a, b),
        }
    }
}
