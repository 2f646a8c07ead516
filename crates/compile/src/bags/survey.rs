//! What the proofs for all lists share.

use oddsmith_check::tree::{Block, Expr, Node, Tree};
use oddsmith_check::{Builtin, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{bodies, variable};

pub struct Survey<'t> {
    pub tree: &'t Tree,
    pub steps: u64,
    /// The variables that some function mentions.
    in_functions: FxHashSet<VariableId>,
    /// For each variable that is used as a position, the lists that it is one in.
    pub positions: FxHashMap<VariableId, Vec<VariableId>>,
}

impl<'t> Survey<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        let mut in_functions = FxHashSet::default();
        for body in bodies(tree).take(tree.functions.len()) {
            body.visit(&mut |part| in_functions.extend(variable(part)));
        }
        let mut positions = FxHashMap::<_, Vec<_>>::default();
        let mut note = |part: &Expr| {
            let (list, at) = match &part.node {
                Node::Item(list, at) => (&**list, &**at),
                Node::Builtin(Builtin::Remove, args) => (&args[0], &args[1]),
                _ => return,
            };
            if let (Some(list), Some(at)) = (variable(list), variable(at.bare())) {
                positions.entry(at).or_default().push(list);
            }
        };
        bodies(tree).for_each(|body| body.visit(&mut note));
        Self { tree, steps: 0, in_functions, positions }
    }

    /// Whether `block` may read a variable from one of its statements on.
    pub fn is_mentioned(&mut self, name: VariableId, block: &Block, from: usize) -> bool {
        let (is_shared, mut found) = (self.in_functions.contains(&name), false);
        let mut look = |part: &Expr| {
            self.steps += 1;
            found |= variable(part) == Some(name) || (is_shared && matches!(part.node, Node::Call(..)));
        };
        for stmt in &block.stmts[from..] {
            stmt.exprs(&mut |expr| expr.visit(&mut look));
            stmt.body().into_iter().for_each(|body| body.visit(&mut look));
        }
        block.value.iter().for_each(|value| value.visit(&mut look));
        found
    }
}
