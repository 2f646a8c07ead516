//! Which totals a round of a loop is the last to add to.
//!
//! `record dealt[round] += damage` can be written down as each round ends. The total is then no part of what the next
//! round starts from, which for the exact engine would multiply its states by every total that a round can have.

use oddsmith_check::tree::{Action, Block, Expr, Node, Stmt, Tree};
use oddsmith_check::{Constant, Kind, VariableId};
use oddsmith_syntax::ast::{Operator, Recording};

/// The metrics that only this loop adds to, under a key that differs in each round. The loop must run only once.
pub fn finished_by_rounds(tree: &Tree, looped: &Action) -> Vec<usize> {
    let is_series =
        |&metric: &usize| tree.metrics[metric].recording == Recording::Total && !tree.metrics[metric].keys.is_empty();
    let mut metrics = Vec::from_iter((0..tree.metrics.len()).filter(is_series));
    let counters = if metrics.is_empty() { Vec::new() } else { counters(looped) };
    metrics.retain(|&metric| {
        let mut all = Vec::new();
        tree.functions.iter().map(|it| &it.body).chain([&tree.trial]).for_each(|body| all.extend(keys(body, metric)));
        counters.iter().any(|(counter, stmts)| {
            let is_counter = |key: &Expr| key.bare().node == Node::Variable(*counter);
            let keyed = |at: usize| all.iter().all(|keys| is_counter(&keys[at]));
            keys(stmts, metric).len() == all.len() && (0..tree.metrics[metric].keys.len()).any(keyed)
        })
    });
    metrics
}

/// Those of each `record` of a metric.
fn keys(block: &Block, of: usize) -> Vec<&[Expr]> {
    let mut found = Vec::new();
    block.visit_stmts(&mut |stmt| match &stmt.action {
        Action::Record { metric, keys, .. } if *metric == of => found.push(&keys[..]),
        _ => {}
    });
    found
}

/// Variables, each with a part of the body throughout which it has one value, and in each round another.
fn counters(looped: &Action) -> Vec<(VariableId, Block)> {
    let (head, body) = match looped {
        Action::For(name, list, body) if matches!(list.bare().kind, Kind::Range { .. }) => {
            return vec![(*name, body.clone())];
        }
        Action::While(head, body) | Action::Repeat(head, body) => (head, body),
        _ => return Vec::new(),
    };
    let mut counters = Vec::new();
    for (at, stmt) in body.stmts.iter().enumerate() {
        let Some(counter) = counted(stmt) else { continue };
        let before = Block { stmts: body.stmts[..at].to_vec(), value: None };
        let after = Block { stmts: body.stmts[at + 1..].to_vec(), value: body.value.clone() };
        let mut may_skip = false;
        before.visit_stmts(&mut |stmt| may_skip |= stmt.action == Action::Continue);
        if !may_skip
            && [&before.effects(), &after.effects(), &head.effects].iter().all(|it| !it.writes.contains(&counter))
        {
            counters.extend([(counter, before), (counter, after)]);
        }
    }
    counters
}

/// The variable of `round += 1`.
fn counted(stmt: &Stmt) -> Option<VariableId> {
    let Action::Assign { target, op: Some(Operator::Add), value } = &stmt.action else { return None };
    let (&Node::Variable(counter), &Node::Number { value, .. }) = (&target.node, &value.node) else { return None };
    (Constant::from(value) == Constant::whole(1) && target.origins.roots().eq([counter])).then_some(counter)
}
