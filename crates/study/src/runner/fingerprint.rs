//! Tells whether two settings of the params make the same trial.

use std::hash::{Hash, Hasher};

use oddsmith_program::{Expr, Program, Stmt, visit};
use siphasher::sip128::{Hasher128, SipHasher13};

/// A hash of what `program` does and of the `shares` that its percentiles ask for. No dice depend on it.
pub fn fingerprint(program: &Program, shares: impl Iterator<Item = f64>) -> u128 {
    let mut hasher = SipHasher13::new();
    Behaviour(program).hash(&mut hasher);
    shares.for_each(|share| share.to_bits().hash(&mut hasher));
    hasher.finish128().as_u128()
}

/// Leaves out places in the text and messages.
struct Behaviour<'a>(pub &'a Program);

impl Hash for Behaviour<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.metrics.iter().for_each(|metric| (&metric.format, &metric.keys).hash(state));
        self.0.slots.iter().for_each(|slot| (slot.kind, slot.range).hash(state));
        let mut each = |stmt: &Stmt| {
            std::mem::discriminant(stmt).hash(state);
            stmt.blocks().for_each(|block| block.len().hash(state));
            match stmt {
                Stmt::Let(slot, Expr::Choose(decision)) => {
                    decision.sides().for_each(|it| (slot, it.side, it.open, &it.options).hash(state));
                }
                Stmt::Let(slot, expr) => (slot, expr).hash(state),
                Stmt::If { test, .. } => test.hash(state),
                Stmt::Loop { times, .. } => times.hash(state),
                Stmt::Scope(label, _) | Stmt::Exit(label) => label.hash(state),
                Stmt::Check { value, range, .. } => (value, range).hash(state),
                Stmt::Record { metric, keys, value } => (metric, keys, value).hash(state),
                Stmt::Call(routine) => routine.hash(state),
                Stmt::Say(_) => {}
            }
        };
        self.0.blocks().for_each(|block| visit(block, &mut each));
    }
}
