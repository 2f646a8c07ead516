//! Dead code elimination, by mark and sweep. It ignores the order of statements, so a slot is needed everywhere or nowhere.

use crate::{Block, Expr, Program, Stmt};

impl Program {
    /// Removes what no metric, check, decision or story rests on. It does not follow a `Call`.
    pub fn remove_dead_code(&mut self) {
        let has_effect = |stmt: &Stmt| match stmt {
            Stmt::Let(_, expr) => matches!(expr, Expr::Choose(_)),
            _ => !matches!(stmt, Stmt::If { .. } | Stmt::Scope(..) | Stmt::Loop { times: Some(_), .. }),
        };
        Needed::find(self, has_effect).sweep(&mut self.body);
    }
}

/// What the statements that are roots rest on.
pub struct Needed<F> {
    is_root: F,
    slots: Vec<bool>,
    /// The slots whose assignments this walk has gone past as not needed.
    passed: Vec<bool>,
    /// Whether one of those then turned out to be, as in a loop.
    missed: bool,
}

impl<F: Fn(&Stmt) -> bool> Needed<F> {
    pub fn find(program: &Program, is_root: F) -> Self {
        let mut needed = Self { is_root, slots: vec![false; program.slots.len()], passed: Vec::new(), missed: true };
        while std::mem::take(&mut needed.missed) {
            needed.passed = vec![false; program.slots.len()];
            needed.mark(&program.body);
        }
        needed
    }

    /// Whether `stmt` is needed, given whether anything in its blocks is.
    pub fn keeps(&self, stmt: &Stmt, anything_inside: bool) -> bool {
        anything_inside || matches!(stmt, Stmt::Let(slot, _) if self.slots[slot.index()]) || (self.is_root)(stmt)
    }

    /// Walks backwards, and says whether anything in `block` is needed.
    fn mark(&mut self, block: &[Stmt]) -> bool {
        let mut any = false;
        for stmt in block.iter().rev() {
            let inside = stmt.blocks().fold(false, |any, inner| self.mark(inner) | any);
            if self.keeps(stmt, inside) {
                any = true;
                stmt.reads(&mut |operand| {
                    if let Some(slot) = operand.slot() {
                        self.missed |=
                            !std::mem::replace(&mut self.slots[slot.index()], true) && self.passed[slot.index()];
                    }
                });
            } else if let Stmt::Let(slot, _) = stmt {
                self.passed[slot.index()] = true;
            }
        }
        any
    }

    fn sweep(&self, block: &mut Block) {
        block.retain_mut(|stmt| {
            stmt.blocks_mut().for_each(|inner| self.sweep(inner));
            self.keeps(stmt, stmt.blocks().any(|inner| !inner.is_empty()))
        });
    }
}
