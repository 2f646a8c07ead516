//! Loops. Each cell that a round changes needs slots that hold all it can become, so the round is lowered again, with
//! widening, until its shapes are a fixed point (Cousot and Cousot, "Abstract interpretation", 1977).

use oddsmith_program::{Block, Operand, Stmt};

use super::builder::{Builder, Plan, Target, Work};
use super::merge;
use crate::lower::code::number::Unit;
use crate::lower::code::{Lowered, ONE, Stop, ZERO, reached};
use crate::lower::data::shape::{Feedback, Growth};
use crate::lower::data::value::Value;

/// One round, given its number from 0.
pub type Round<'w, 'a> = &'w mut dyn FnMut(&mut Builder<'a>, Operand) -> Lowered<()>;

/// Runs `round` so many `times`.
pub fn counted<'a>(b: &mut Builder<'a>, times: Operand, round: Round<'_, 'a>) -> Lowered<()> {
    match times {
        _ if b.emit.range(times).high <= 0 => Ok(()),
        ONE => b.scoped(|b| round(b, ZERO)),
        _ => {
            let count = b.emit.counter(times);
            looped(b, Some(times), &mut |b| {
                let at = count(&mut b.emit);
                round(b, at)
            })
        }
    }
}

/// Runs `round` until it leaves.
pub fn endless<'a, T>(b: &mut Builder<'a>, round: Work<'_, 'a, ()>) -> Lowered<T> {
    looped(b, None, round).and(Err(Stop::Diverged))
}

fn looped<'a>(b: &mut Builder<'a>, times: Option<Operand>, round: Work<'_, 'a, ()>) -> Lowered<()> {
    let (key, start, entry) = (b.emit.key(b.flow.loops.len()), b.emit.code.len(), b.cells.clone());
    let exits: Vec<usize> = b.flow.scopes.iter().map(|scope| scope.paths.len()).collect();
    // What an earlier visit found spares nested loops from starting afresh for each pass of an outer one.
    let mut plans: Vec<Plan> =
        b.infos.iter().map(|info| b.memory.heads.remove(&(key, info.key)).unwrap_or_default()).collect();
    let mut widens = false;
    let (body, head) = loop {
        b.spend(1 + entry.len() / 8)?;
        let targets = enter(b, &mut plans)?;
        let head = b.cells.clone();
        b.flow.loops.push(times.map_or(i64::MAX, |times| b.emit.range(times).high));
        let (body, lowered) = b.in_block(Block::new(), |b| b.scoped(&mut *round));
        b.flow.loops.pop();
        if reached(lowered)?.is_none() {
            break (body, head);
        }
        if !b.in_block(Block::new(), |b| widen(b, &mut plans, &head, widens)).1? {
            let (body, filled) = b.in_block(body, |b| fill(b, &targets, Some(&head)));
            break (reached(filled).map(|_| body)?, head);
        }
        widens = true;
        b.emit.code.truncate(start);
        b.cells.clone_from(&entry);
        b.flow.scopes.iter_mut().zip(&exits).for_each(|(scope, &paths)| scope.paths.truncate(paths));
    };
    let changed = b.infos.iter().zip(plans).filter(|(_, plan)| !matches!(plan, Plan::Same));
    b.memory.heads.extend(changed.map(|(info, plan)| ((key, info.key), plan)));
    b.cells = head;
    b.emit.emit(Stmt::Loop { times, body, site: b.emit.site() });
    Ok(())
}

/// Moves the cells that change into their slots, and gives those.
fn enter(b: &mut Builder, plans: &mut [Plan]) -> Lowered<Vec<(usize, Target)>> {
    let (mut targets, growth) = (Vec::new(), Growth { feedback: None, guess: b.emit.guess() });
    for (cell, plan) in plans.iter_mut().enumerate().filter(|(_, plan)| !matches!(plan, Plan::Same)) {
        let value = b.cells[cell].clone();
        b.in_block(Block::new(), |b| merge::absorb(b, plan, &value, &value, growth)).1?;
        targets.push((cell, Target::new(b, plan, &value, Some(cell), &[])?));
    }
    fill(b, &targets, None)?;
    for (cell, target) in &targets {
        target.land(b, Some(*cell))?;
    }
    Ok(targets)
}

/// Puts each cell in its target, unless it is as it was at the `head`.
fn fill(b: &mut Builder, targets: &[(usize, Target)], head: Option<&[Value]>) -> Lowered<()> {
    let changed = targets.iter().filter(|(cell, _)| head.is_none_or(|head| head[*cell] != b.cells[*cell]));
    let changed: Vec<_> = changed.map(|(cell, target)| (target, b.cells[*cell].clone())).collect();
    merge::fill_all(b, changed.iter().map(|(target, value)| (*target, value)))
}

/// Lets `plans` hold the cells as a round left them, and says whether any had to grow.
fn widen(b: &mut Builder, plans: &mut [Plan], head: &[Value], widens: bool) -> Lowered<bool> {
    let mut grew = false;
    for (cell, (plan, base)) in plans.iter_mut().zip(head).enumerate() {
        if b.cells[cell] != *base {
            let feedback = Feedback { widens, is_total: b.infos[cell].is_total, compounded: Unit::Real };
            let growth = Growth { feedback: Some(feedback), guess: b.emit.guess() };
            grew |= merge::absorb(b, plan, base, &b.cells[cell].clone(), growth)?;
        }
    }
    Ok(grew)
}
