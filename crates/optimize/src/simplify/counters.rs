//! Bounds the slots that are only ever added to, by how often a trial can add to them.
//!
//! No test bounds a count of rounds, but a trial has only so many rounds. That takes away its overflow check.

use oddsmith_program::{Binary, Expr, Operand, Program, ROUND_LIMIT, Range, Slot, Stmt, UnionFind};

/// A range past this is one that nothing has bounded.
const LARGE: i64 = 1 << 30;
/// A round is counted at its end, so one more can start than the limit allows to finish.
const MOST_RUNS: i64 = ROUND_LIMIT as i64 + 1;

/// What the statements of one group of large slots can do to it.
#[derive(Clone, Copy)]
struct Reach {
    /// The values that it starts from.
    start: Range,
    /// The most that all its sums can take away, and add.
    moves: Range,
}

/// A loop, or at position 0 the whole trial.
struct Loop {
    /// The position of the one around it, which is lower.
    outer: usize,
    rounds: i64,
}

/// The loops, and every assignment with the position of its innermost one.
struct Listing<'p> {
    loops: Vec<Loop>,
    statements: Vec<(Slot, &'p Expr, usize)>,
}

pub fn bound(program: &Program, ranges: &mut [Range]) {
    let mut listing = Listing { loops: vec![Loop { outer: 0, rounds: 1 }], statements: Vec::new() };
    listing.block(&program.body, 0, ranges);
    let Listing { loops, mut statements } = listing;
    let is_large = |operand: Operand| operand.slot().is_some_and(|slot| ranges[slot.index()].magnitude() > LARGE);
    let of = |operand: Operand| operand.slot().map_or_else(|| program.range(operand), |slot| ranges[slot.index()]);
    let is_real = |slot| program.slot(slot).kind.is_real();
    statements.retain(|&(slot, ..)| is_large(Operand::Slot(slot)) && !is_real(slot));

    let (mut groups, mut steps) = (UnionFind::new(ranges.len()), Vec::new());
    for (slot, expr, within) in statements {
        let (sources, step) = match *expr {
            Expr::Binary(Binary::Add, a, b) | Expr::Binary(Binary::Add, b, a) if !is_large(b) => ([a, a], of(b)),
            Expr::Binary(Binary::Sub, a, b) if !is_large(b) => ([a, a], Binary::Sub.range(Range::only(0), of(b))),
            Expr::Adjust { array, by, .. } if !is_large(by) => ([array.into(); 2], of(by)),
            Expr::Copy(a) => ([a, a], Range::only(0)),
            Expr::Select(_, a, b) | Expr::Binary(Binary::Min | Binary::Max, a, b) => ([a, b], Range::only(0)),
            Expr::Store { array, value, .. } => ([array.into(), value], Range::only(0)),
            Expr::Load { array, .. } => ([array.into(), Operand::Const(0)], Range::only(0)),
            // Anything else starts a group afresh, at whatever it can give.
            _ => {
                steps.push((slot, expr.range(program, of), Range::only(0), within));
                continue;
            }
        };
        let mut start = Range::EMPTY;
        for source in sources {
            match source.slot().filter(|_| is_large(source)) {
                Some(source) => groups.union(slot.index(), source.index()),
                None => start = start.union(of(source)),
            }
        }
        steps.push((slot, start, if step.is_empty() { Range::only(0) } else { step }, within));
    }

    // A group starts afresh in each round of the innermost loop that holds all of it.
    let mut homes = vec![None; ranges.len()];
    for &(slot, .., within) in &steps {
        let home = &mut homes[groups.find(slot.index())];
        *home = Some(home.map_or(within, |other| around_both(&loops, within, other)));
    }
    let mut reaches = vec![Reach { start: Range::EMPTY, moves: Range::only(0) }; ranges.len()];
    for &(slot, start, step, within) in &steps {
        let group = groups.find(slot.index());
        let around =
            std::iter::successors(Some(within), |&at| Some(loops[at].outer)).take_while(|&at| Some(at) != homes[group]);
        let times = around.fold(1, |times: i64, at| times.saturating_mul(loops[at].rounds).clamp(1, MOST_RUNS));
        let (reach, moves) = (&mut reaches[group], Binary::Mul.range(step, Range::new(0, times)));
        *reach = Reach { start: reach.start.union(start), moves: Binary::Add.range(reach.moves, moves) };
    }
    for (slot, ..) in steps {
        let reach = reaches[groups.find(slot.index())];
        if !reach.start.is_empty() {
            ranges[slot.index()] = ranges[slot.index()].intersect(Binary::Add.range(reach.start, reach.moves));
        }
    }
}

fn around_both(loops: &[Loop], mut a: usize, mut b: usize) -> usize {
    while a != b {
        (a, b) = (a.min(b), loops[a.max(b)].outer);
    }
    a
}

impl<'p> Listing<'p> {
    fn block(&mut self, block: &'p [Stmt], outer: usize, ranges: &[Range]) {
        for stmt in block {
            match stmt {
                Stmt::Let(slot, expr) => self.statements.push((*slot, expr, outer)),
                Stmt::Loop { times, body, .. } => {
                    let rounds = match *times {
                        Some(Operand::Const(rounds)) => rounds,
                        Some(Operand::Slot(rounds)) => ranges[rounds.index()].high,
                        None => i64::MAX,
                    };
                    self.loops.push(Loop { outer, rounds });
                    self.block(body, self.loops.len() - 1, ranges);
                }
                _ => stmt.blocks().for_each(|inner| self.block(inner, outer, ranges)),
            }
        }
    }
}
