//! Bounds the slots that are only ever added to, by how often a trial can add to them.
//!
//! No test bounds a count of rounds, but a trial has only so many rounds. That takes away its overflow check.

use oddsmith_program::{Binary, Expr, Families, Operand, Program, ROUND_LIMIT, Range, Stmt};

/// A range past this is one that nothing has bounded.
const LARGE: i64 = 1 << 40;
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

pub fn bound(program: &Program, ranges: &mut [Range]) {
    let mut statements = Vec::new();
    list(&program.body, 1, ranges, &mut statements);
    let is_large = |operand: Operand| operand.slot().is_some_and(|slot| ranges[slot.index()].magnitude() > LARGE);
    let of = |operand: Operand| operand.slot().map_or_else(|| program.range(operand), |slot| ranges[slot.index()]);
    let is_real = |slot| program.slot(slot).kind.is_real();
    statements.retain(|&(slot, ..)| is_large(Operand::Slot(slot)) && !is_real(slot));

    let (mut groups, mut steps) = (Families::new(ranges.len()), Vec::new());
    for (slot, expr, times) in statements {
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
                steps.push((slot, expr.range(program, of), Range::only(0)));
                continue;
            }
        };
        let mut start = Range::EMPTY;
        for source in sources {
            match source.slot().filter(|_| is_large(source)) {
                Some(source) => groups.join(slot.index(), source.index()),
                None => start = start.union(of(source)),
            }
        }
        steps.push((
            slot,
            start,
            if step.is_empty() { Range::only(0) } else { Binary::Mul.range(step, Range::new(0, times)) },
        ));
    }

    let mut reaches = vec![Reach { start: Range::EMPTY, moves: Range::only(0) }; ranges.len()];
    for &(slot, start, moves) in &steps {
        let reach = &mut reaches[groups.leader(slot.index())];
        *reach = Reach { start: reach.start.union(start), moves: Binary::Add.range(reach.moves, moves) };
    }
    for (slot, ..) in steps {
        let reach = reaches[groups.leader(slot.index())];
        if !reach.start.is_empty() {
            ranges[slot.index()] = ranges[slot.index()].intersect(Binary::Add.range(reach.start, reach.moves));
        }
    }
}

/// Every assignment, with the most times that a trial can run it.
fn list<'p>(block: &'p [Stmt], times: i64, ranges: &[Range], found: &mut Vec<(oddsmith_program::Slot, &'p Expr, i64)>) {
    for stmt in block {
        let rounds = match stmt {
            Stmt::Let(slot, expr) => {
                found.push((*slot, expr, times));
                continue;
            }
            Stmt::Loop { times: Some(Operand::Const(rounds)), .. } => *rounds,
            Stmt::Loop { times: Some(Operand::Slot(rounds)), .. } => ranges[rounds.index()].high,
            Stmt::Loop { times: None, .. } => i64::MAX,
            _ => 1,
        };
        stmt.blocks().for_each(|inner| list(inner, times.saturating_mul(rounds).clamp(1, MOST_RUNS), ranges, found));
    }
}
