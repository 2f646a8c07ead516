//! Working out ahead, by the plain walk, whatever rests on no roll.

use oddsmith_check::tree::{Action, Binding, Block, Effects, Expr, Holds, Node, Stmt};
use oddsmith_check::{Constant, GlobalId, Kind, VariableId};
use oddsmith_syntax::Span;
use oddsmith_walk::{Halt, Walker, World};

use crate::Story;
use crate::lower::data::value::Value;
use crate::lower::state::{Builder, names};

/// The steps that one attempt may take. What needs more is left to the trials.
const STEPS: u64 = 2_000_000;

struct Known<'k, 'a> {
    b: &'k Builder<'a>,
    /// The variables that the walk has copies of, and changes.
    changed: &'k [VariableId],
}

impl World for Known<'_, '_> {
    fn global(&mut self, id: GlobalId, _: usize) -> Result<Constant, Halt> {
        (self.b.input.globals)(id).map_err(|error| Halt::Failed(error.into()))
    }

    fn variable(&mut self, variable: VariableId) -> Option<Constant> {
        // A bag is not kept as the walk would expect.
        names::known(self.b, variable, self.changed).filter(|_| !self.b.input.bags.members.contains(&variable))
    }
}

fn attempt<T>(
    b: &mut Builder,
    span: Span,
    changed: &[VariableId],
    work: impl FnOnce(&mut Walker) -> Result<T, Halt>,
) -> Option<T> {
    let mut known = Known { b, changed };
    let mut walker = Walker::new(b.input.tree, &mut known, STEPS);
    let (done, left) = (work(&mut walker), walker.steps);
    b.memory.steps += (STEPS - left) as usize / 8;
    if left == 0 || matches!(done, Err(Halt::OutOfFuel(Some(_)))) {
        b.memory.too_long.insert(span);
    }
    done.ok()
}

/// Whether all that it does is to give a value and change variables.
fn is_quiet(b: &Builder, effects: &Effects, span: Span) -> bool {
    let is_told = effects.says && b.input.options.story != Story::Silent;
    !(effects.rolls || effects.records || is_told || b.memory.too_long.contains(&span))
}

pub fn value(b: &mut Builder, expr: &Expr) -> Option<Value> {
    let Effects { leaves, ref writes, .. } = expr.effects;
    let is_place = expr.kind.has_parts() && expr.origins.is_live();
    let is_shown = b.input.options.story == Story::Everything && matches!(expr.node, Node::Call(..));
    if !is_quiet(b, &expr.effects, expr.span) || leaves || !writes.is_empty() || is_place || is_shown {
        return None;
    }
    let known = Value::from(attempt(b, expr.span, &[], |walker| walker.value(expr))?);
    // Several dice need a slot.
    Some(known).filter(|known| !matches!(known, Value::Const(Constant::Pool(_))))
}

/// Runs the loop `stmt` here and now, if all that it reads and changes is constant. Says whether it could.
pub fn looped(b: &mut Builder, stmt: &Stmt) -> bool {
    let rolls = |body: &Block| body.effects().rolls;
    if stmt.body().is_none_or(rolls) || b.input.options.story == Story::Everything {
        return false;
    }
    let block = Block { stmts: vec![stmt.clone()], value: None };
    let effects = block.effects();
    let (changed, is_bag) = (&effects.writes[..], |variable| b.input.bags.members.contains(variable));
    if !is_quiet(b, &effects, stmt.span) || names::is_watched(b, changed) || changed.iter().any(is_bag) {
        return false;
    }
    let Some(before) = changed.iter().map(|&variable| names::own_constant(b, variable)).collect::<Option<Vec<_>>>()
    else {
        return false;
    };
    let expr = |node| Expr {
        node,
        kind: Kind::Nothing,
        span: stmt.span,
        origins: Default::default(),
        effects: Effects::default(),
    };
    let bind = |(&variable, value)| {
        let binding = Binding { variable, holds: Holds::Own, value: expr(Node::Constant(value)) };
        Stmt { action: Action::Bind(binding), span: stmt.span }
    };
    let after = attempt(b, stmt.span, changed, |walker| {
        walker.run(&Block { stmts: changed.iter().zip(before).map(bind).collect(), value: None })?;
        walker.run(&block)?;
        changed.iter().map(|&variable| walker.value(&expr(Node::Variable(variable)))).collect::<Result<Vec<_>, _>>()
    });
    let Some(after) = after.filter(|all| !all.iter().any(|value| matches!(value, Constant::Pool(_)))) else {
        return false;
    };
    changed.iter().zip(after).for_each(|(variable, value)| b.cells[b.names.roots[variable]] = value.into());
    true
}
