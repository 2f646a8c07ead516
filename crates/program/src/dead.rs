//! Dead code elimination, by mark and sweep. It ignores the order of statements, so a slot is needed everywhere or nowhere.

use crate::{Block, Expr, Program, Stmt};

impl Program {
    /// Removes what no metric, check, decision or story rests on. It does not follow a `Call`.
    pub fn remove_dead_code(&mut self) {
        let mut marker = Marker { needed: vec![false; self.slots.len()], passed: Vec::new(), missed: true };
        while std::mem::take(&mut marker.missed) {
            marker.passed = vec![false; self.slots.len()];
            marker.mark(&self.body);
        }
        marker.sweep(&mut self.body);
    }
}

struct Marker {
    needed: Vec<bool>,
    /// The slots whose assignments this walk has gone past as not needed.
    passed: Vec<bool>,
    /// Whether one of those then turned out to be, as in a loop.
    missed: bool,
}

impl Marker {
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
                            !std::mem::replace(&mut self.needed[slot.index()], true) && self.passed[slot.index()];
                    }
                });
            } else if let Stmt::Let(slot, _) = stmt {
                self.passed[slot.index()] = true;
            }
        }
        any
    }

    fn keeps(&self, stmt: &Stmt, anything_inside: bool) -> bool {
        match stmt {
            Stmt::Let(slot, expr) => self.needed[slot.index()] || matches!(expr, Expr::Choose(_)),
            Stmt::If { .. } | Stmt::Scope(..) | Stmt::Loop { times: Some(_), .. } => anything_inside,
            _ => true,
        }
    }

    fn sweep(&self, block: &mut Block) {
        block.retain_mut(|stmt| {
            stmt.blocks_mut().for_each(|inner| self.sweep(inner));
            self.keeps(stmt, stmt.blocks().any(|inner| !inner.is_empty()))
        });
    }
}
