//! Expressions whose value is plain from their operands, for the compiler and the optimiser alike.

use crate::{Binary, Expr, Operand, Range, Unary};

impl Expr {
    /// Whether it gives a word that follows from the words of its operands alone, unless it copies an array or a pool.
    pub fn is_arithmetic(&self) -> bool {
        matches!(self, Expr::Copy(_) | Expr::Unary(..) | Expr::Binary(..) | Expr::Select(..) | Expr::Table(..))
    }

    /// What arithmetic gives if its operands, in the order of [`Expr::reads`], are these words.
    #[inline]
    pub fn apply(&self, [a, b, c]: [i64; 3]) -> i64 {
        match self {
            Expr::Copy(_) => a,
            Expr::Unary(op, _) => op.apply(a),
            Expr::Binary(op, ..) => op.apply(a, b),
            Expr::Select(..) => [c, b][usize::from(a != 0)],
            Expr::Table(items, _) => usize::try_from(a).ok().and_then(|at| items.get(at)).copied().unwrap_or(0),
            _ => unreachable!("{self:?} is no arithmetic"),
        }
    }

    /// An operand with the same value, if there is one. `of` gives the range of a whole operand.
    pub fn reduce(&self, of: impl Fn(Operand) -> Range) -> Option<Operand> {
        use Operand::Const;
        match *self {
            Expr::Copy(a) => Some(a),
            Expr::Unary(op, Const(a)) => Some(Const(op.apply(a))),
            Expr::Unary(Unary::Abs, a) if of(a).low >= 0 => Some(a),
            Expr::Binary(op, Const(a), Const(b)) => Some(Const(op.apply(a, b))),
            Expr::Binary(op, a, b) => reduce(op, a, b, &of).or_else(|| reduce(op, b, a, &of).filter(|_| op.commutes())),
            Expr::Select(Const(test), a, b) => Some(if test != 0 { a } else { b }),
            Expr::Select(test, Const(1), Const(0)) => Some(test),
            Expr::Select(_, a, b) if a == b => Some(a),
            Expr::Table(ref items, Const(at)) => Some(Const(items.get(at as usize).copied().unwrap_or(0))),
            Expr::Table(ref items, at) => {
                let counts_up = items.iter().zip(0..).all(|(&item, position)| item == position);
                (counts_up && Range::new(0, items.len() as i64 - 1).covers(of(at))).then_some(at)
            }
            Expr::Chance { hits: Const(0), .. } => Some(Const(0)),
            Expr::Chance { hits, out_of } if hits == out_of => Some(Const(1)),
            Expr::Chance { hits, out_of: Const(1) } if Range::TRUTH.covers(of(hits)) => Some(hits),
            _ => None,
        }
    }
}

fn reduce(op: Binary, a: Operand, b: Operand, of: &impl Fn(Operand) -> Range) -> Option<Operand> {
    use Binary::*;
    match (op, b.constant()) {
        (Add | Sub | Or, Some(0)) | (Mul | Div | Pow | And, Some(1)) => Some(a),
        (Eq, Some(1)) | (Ne, Some(0)) if Range::TRUTH.covers(of(a)) => Some(a),
        (Min | Max | And | Or, _) if a == b => Some(a),
        (Sub | Ne | Lt, _) if a == b => Some(Operand::Const(0)),
        (Eq | Le, _) if a == b => Some(Operand::Const(1)),
        (Min, _) if of(a).high <= of(b).low => Some(a),
        (Max, _) if of(a).low >= of(b).high => Some(a),
        (Mod, _) if of(a).low >= 0 && of(a).high < of(b).low => Some(a),
        _ => None,
    }
}
