//! Turns "leave early, or else go on" into a plain `if` and `else`.

use oddsmith_program::{Block, Label, Stmt, any};

/// How deep a flat chain of exits may become.
const DEEPEST: usize = 48;

pub fn to_branches(block: &mut Block) {
    restructure(block, 0);
}

fn restructure(block: &mut Block, depth: usize) {
    for mut stmt in std::mem::take(block) {
        if let Stmt::Scope(label, body) = &mut stmt {
            finish_with(*label, body, depth);
        }
        stmt.blocks_mut().for_each(|inner| restructure(inner, depth + 1));
        match stmt {
            Stmt::Scope(label, body) if !leaves_for(label, &body) => block.extend(body),
            stmt => block.push(stmt),
        }
    }
}

/// Removes exits to `label` from a block after which its scope ends anyway.
fn finish_with(label: Label, block: &mut Block, depth: usize) {
    if matches!(block.last(), Some(Stmt::Exit(left)) if *left == label) {
        block.pop();
    }
    let one_way_out = |stmt: &Stmt| {
        matches!(stmt, Stmt::If { .. })
            && stmt.blocks().any(|branch| always_leaves(branch) && leaves_for(label, branch))
    };
    let at = block.iter().position(one_way_out).filter(|_| depth < DEEPEST);
    let mut rest = at.map_or(Block::new(), |at| block.split_off(at + 1));
    if let Some(Stmt::If { then, otherwise, .. }) = block.last_mut() {
        for branch in [then, otherwise] {
            if !always_leaves(branch) {
                branch.append(&mut rest);
            }
            finish_with(label, branch, depth + 1);
        }
    }
}

/// Whether no trial gets to the end of `block`.
pub fn always_leaves(block: &[Stmt]) -> bool {
    match block.last() {
        Some(Stmt::Exit(_) | Stmt::Loop { times: None, .. }) => true,
        Some(Stmt::Check { value, range, .. }) => value.constant().is_some_and(|value| !range.contains(value)),
        Some(Stmt::If { then, otherwise, .. }) => always_leaves(then) && always_leaves(otherwise),
        _ => false,
    }
}

pub fn leaves_for(label: Label, block: &[Stmt]) -> bool {
    any(block, |stmt| matches!(stmt, Stmt::Exit(left) if *left == label))
}
