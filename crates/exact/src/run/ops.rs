//! The operations that need no chance, each done for a chunk of states at once.

use std::sync::Arc;

use oddsmith_program::{Binary, Blame, Fault, MetricId, Policy, Range, Unary};

use crate::graph::{Pure, item};
use crate::states::Engine;
use crate::stop::{Result, Stop};

pub enum Opcode {
    Pure(Pure),
    /// Gate, value: a term of a sum, and a constant.
    Add {
        times: i64,
        plus: i64,
    },
    Fold(Binary),
    /// With whether it is a check that a real is finite.
    Check(Range, Arc<Fault>, bool),
    Record(MetricId),
}

pub struct ColumnOp {
    pub opcode: Opcode,
    pub args: Vec<usize>,
    pub to: Option<usize>,
    /// False where it adds to what its place holds.
    pub fresh: bool,
}

impl ColumnOp {
    pub fn run(&self, places: &mut [Vec<i64>], weights: &[f64], engine: &mut Engine) -> Result<()> {
        let mut to = self.to.map(|to| std::mem::take(&mut places[to])).unwrap_or_default();
        if self.fresh {
            to.clear();
        }
        let arg = |at: usize| &places[self.args[at]][..];
        let args = || (0..self.args.len()).map(arg).collect::<Vec<_>>();
        match self.opcode {
            Opcode::Add { times, plus } => {
                to.resize(weights.len(), 0);
                match times {
                    1 => add(&mut to, arg(0), arg(1), plus, |value| value),
                    -1 => add(&mut to, arg(0), arg(1), plus, i64::wrapping_neg),
                    _ => add(&mut to, arg(0), arg(1), plus, |value| value.wrapping_mul(times)),
                }
            }
            Opcode::Fold(_) if self.fresh => to.extend_from_slice(arg(0)),
            Opcode::Fold(op) => fold(op, &mut to, arg(0)),
            Opcode::Pure(Pure::Unary(Unary::Not)) => to.extend(arg(0).iter().map(|&a| i64::from(a == 0))),
            Opcode::Pure(Pure::Unary(op)) => to.extend(arg(0).iter().map(|&a| op.apply(a))),
            Opcode::Pure(Pure::Binary(op)) => {
                to.extend_from_slice(arg(0));
                fold(op, &mut to, arg(1));
            }
            Opcode::Pure(Pure::Table(ref items)) => {
                to.extend(arg(0).iter().map(|&at| item(items, at)));
            }
            Opcode::Pure(Pure::Follow(ref policy)) => {
                engine.meter.spend(30 * weights.len() as u64)?;
                follow(policy, &args(), &mut to);
            }
            Opcode::Pure(Pure::List(ref op)) => {
                engine.lists.apply(op, &args(), weights.len(), &mut to, &mut engine.meter)?;
                engine.fits(0)?;
            }
            Opcode::Pure(ref pure) => unreachable!("{pure:?} is not a step"),
            Opcode::Check(range, ref fault, finite) => check(range, fault, finite, &args())?,
            Opcode::Record(metric) => engine.meter.spend(engine.tally.record(metric, &args(), weights)?)?,
        }
        self.to.into_iter().for_each(|place| std::mem::swap(&mut places[place], &mut to));
        Ok(())
    }
}

/// Applies `op` in place. The common operations each get a tight loop of their own.
fn fold(op: Binary, lefts: &mut [i64], rights: &[i64]) {
    fn each(lefts: &mut [i64], rights: &[i64], op: impl Fn(i64, i64) -> i64) {
        lefts.iter_mut().zip(rights).for_each(|(left, &right)| *left = op(*left, right));
    }
    match op {
        Binary::And => each(lefts, rights, |a, b| a & b),
        Binary::Or => each(lefts, rights, |a, b| a | b),
        Binary::Min => each(lefts, rights, i64::min),
        Binary::Max => each(lefts, rights, i64::max),
        Binary::Eq => each(lefts, rights, |a, b| (a == b).into()),
        Binary::Ne => each(lefts, rights, |a, b| (a != b).into()),
        Binary::Lt => each(lefts, rights, |a, b| (a < b).into()),
        Binary::Le => each(lefts, rights, |a, b| (a <= b).into()),
        _ => each(lefts, rights, |a, b| op.apply(a, b)),
    }
}

#[inline]
fn add(sums: &mut [i64], gates: &[i64], values: &[i64], plus: i64, scale: impl Fn(i64) -> i64) {
    for ((sum, gate), &value) in sums.iter_mut().zip(gates).zip(values) {
        *sum = sum.wrapping_add(plus).wrapping_add(scale(value) & -(gate & 1));
    }
}

fn follow(policy: &Policy, args: &[&[i64]], options: &mut Vec<i64>) {
    let mut situation = Vec::new();
    options.extend(args[0].iter().enumerate().map(|(row, &guard)| {
        situation.clear();
        situation.extend(args[1..].iter().map(|key| key[row]));
        if guard == 0 { 0 } else { policy.option(&situation) }
    }));
}

fn check(range: Range, fault: &Fault, finite: bool, args: &[&[i64]]) -> Result<()> {
    /// No range that a designer writes reaches this far.
    const OVERFLOW: i64 = 1 << 52;
    let Some(row) = args[0].iter().zip(args[1]).position(|(&guard, &value)| guard != 0 && !range.contains(value))
    else {
        return Ok(());
    };
    let mut shown = Vec::new();
    fault.message.reads(&mut |operand| shown.push(operand.slot()));
    let failure =
        fault.raise(|slot| shown.iter().position(|&read| read == Some(slot)).map_or(0, |at| args[2 + at][row]));
    let at_limit = finite || fault.blame == Blame::Misspeculation || args[1][row].saturating_abs() > OVERFLOW;
    Err(Stop::Failed { failure, at_limit })
}
