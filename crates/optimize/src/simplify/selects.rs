//! Turns a branch that only does a little arithmetic into arithmetic on both sides and a `Select`.

use oddsmith_program::{Binary, Block, Expr, Kind, Operand, Program, Range, Slot, Stmt, Unary};

use crate::facts::count_writes;

/// The most statements that are worth working out in trials that do not need them.
const CHEAP: usize = 48;

/// Says whether it changed anything.
pub fn from_branches(program: &mut Program) -> bool {
    let (writes, mut body) = (count_writes(program), std::mem::take(&mut program.body));
    let mut converter = Converter { program, writes, changed: false };
    converter.block(&mut body);
    converter.program.body = body;
    converter.changed
}

struct Converter<'p> {
    program: &'p mut Program,
    writes: Vec<u32>,
    changed: bool,
}

impl Converter<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            stmt.blocks_mut().for_each(|inner| self.block(inner));
            match stmt {
                Stmt::If { test, then, otherwise } if self.converts(test, &then, &otherwise) => {
                    let (first, second) = (self.hoist(then, block), self.hoist(otherwise, block));
                    for (slot, a) in first {
                        let b = second.iter().find(|(other, _)| *other == slot).map_or(a, |&(_, b)| b);
                        block.push(Stmt::Let(slot, Expr::Select(test, a, b)));
                        self.writes[slot.index()] -= 1;
                    }
                    self.changed = true;
                }
                stmt => block.push(stmt),
            }
        }
    }

    /// Both branches are cheap, give the same shared slots a value once, and read none of those.
    fn converts(&self, test: Operand, then: &[Stmt], otherwise: &[Stmt]) -> bool {
        let is_cheap = |stmt: &Stmt| match stmt {
            Stmt::Let(slot, expr) => {
                matches!(self.program.slot(*slot).kind, Kind::Whole | Kind::Real) && is_cheap(expr)
            }
            _ => false,
        };
        if then.len() + otherwise.len() > CHEAP || !then.iter().chain(otherwise).all(is_cheap) {
            return false;
        }
        let [first, second] = [then, otherwise].map(|branch| {
            let assigned =
                branch.iter().filter_map(|stmt| if let Stmt::Let(slot, _) = stmt { Some(*slot) } else { None });
            let mut shared: Vec<Slot> = assigned.filter(|slot| self.writes[slot.index()] > 1).collect();
            shared.sort();
            shared
        });
        let is_shared = |operand: Operand| operand.slot().is_some_and(|slot| first.contains(&slot));
        let mut reads_shared = is_shared(test);
        then.iter().chain(otherwise).for_each(|stmt| stmt.reads(&mut |operand| reads_shared |= is_shared(operand)));
        first == second && first.windows(2).all(|pair| pair[0] != pair[1]) && !reads_shared
    }

    /// Moves `branch` to `block`, and gives what it would have put in each shared slot.
    fn hoist(&mut self, branch: Block, block: &mut Block) -> Vec<(Slot, Operand)> {
        let mut results = Vec::new();
        for stmt in branch {
            let Stmt::Let(mut slot, mut expr) = stmt else { continue };
            match &mut expr {
                Expr::Binary(Binary::And | Binary::Or, a, b) => {
                    [a, b].into_iter().for_each(|it| self.make_truth(it, block))
                }
                Expr::Select(test, ..) => self.make_truth(test, block),
                _ => {}
            }
            if self.writes[slot.index()] > 1 {
                if let Expr::Copy(source) = expr {
                    results.push((slot, source));
                    continue;
                }
                let own = self.program.add_slot(self.program.slot(slot).kind, Range::ANY);
                self.writes.push(1);
                results.push((std::mem::replace(&mut slot, own), own.into()));
            }
            // Its range rested on the test.
            if self.program.slot(slot).kind == Kind::Whole {
                self.program.slots[slot.index()].range =
                    expr.range(self.program, |operand| self.program.range(operand));
            }
            block.push(Stmt::Let(slot, expr));
        }
        results
    }

    /// What was 0 or 1 inside a branch can be any number outside it.
    fn make_truth(&mut self, operand: &mut Operand, block: &mut Block) {
        if !Range::TRUTH.covers(self.program.range(*operand)) {
            let truth = self.program.add_slot(Kind::Whole, Range::TRUTH);
            self.writes.push(1);
            block.push(Stmt::Let(truth, Expr::Binary(Binary::Ne, *operand, Operand::Const(0))));
            *operand = truth.into();
        }
    }
}

fn is_cheap(expr: &Expr) -> bool {
    match expr {
        Expr::Unary(op, _) => !matches!(op, Unary::Exp | Unary::Ln | Unary::Tidy),
        Expr::Binary(Binary::Div | Binary::Mod, _, divisor) => divisor.constant().is_some(),
        Expr::Binary(op, ..) => !matches!(op, Binary::Pow | Binary::Gcd | Binary::RealPow),
        _ => matches!(expr, Expr::Copy(_) | Expr::Select(..) | Expr::Table(..)),
    }
}
