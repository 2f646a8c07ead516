//! Folds chance: what depends only on fresh dice and constants becomes one draw, from odds that the
//! exact engine works out ahead.

mod cost;
mod groups;
mod solve;

use std::sync::Arc;

use oddsmith_program::{Binary, Block, Expr, Kind, Odds, Operand, Program, Range, Slot, Stmt};

use self::groups::{Group, Grouper, Uses};
use self::solve::Cases;
pub use self::solve::FoldCache;

/// After so many attempts that came to nothing, the rest of a Program is left as it is.
const MOST_MISSES: usize = 16;

/// The same trial with fewer draws, for the simulator.
pub fn fold_chance(mut program: Program, cache: &FoldCache) -> Program {
    if !program.routines.is_empty() {
        return program;
    }
    let (uses, mut body) = (Uses::new(&program), std::mem::take(&mut program.body));
    Folder { program: &mut program, cache, uses, misses: 0 }.block(&mut body);
    program.body = body;
    program.drop_unused_slots();
    program.debug_verify("folding chance");
    program
}

struct Folder<'a> {
    program: &'a mut Program,
    cache: &'a FoldCache,
    uses: Uses,
    misses: usize,
}

impl Folder<'_> {
    fn block(&mut self, block: &mut Block) {
        if block.is_empty() {
            return;
        }
        let mut grouper = Grouper::new(block);
        for (at, stmt) in block.iter_mut().enumerate() {
            let earlier = grouper.earlier(&self.uses, stmt);
            stmt.blocks_mut().for_each(|inner| self.block(inner));
            match earlier {
                Some(earlier) => grouper.add(self.program, &self.uses, stmt, at, earlier),
                None => grouper.leave_out(stmt, at),
            }
            self.uses.pass(stmt);
        }
        if !grouper.groups.iter().any(|group| group.may_gain) {
            return;
        }
        // Later groups hold earlier ones, so the largest are tried first.
        let mut replacements: Vec<Option<Block>> = vec![None; block.len()];
        let mut most_members = vec![usize::MAX; block.len()];
        for group in grouper.groups.iter().rev() {
            if replacements[group.at].is_none()
                && let Some((members, draw)) = self.fold(group, &grouper, block, &mut most_members)
            {
                members.iter().for_each(|&at| replacements[at] = Some(Block::new()));
                replacements[members[0]] = Some(draw);
            }
        }
        for (stmt, replacement) in std::mem::take(block).into_iter().zip(replacements) {
            match replacement {
                Some(stmts) => {
                    self.uses.replace(&stmt, &stmts);
                    block.extend(stmts);
                }
                None => block.push(stmt),
            }
        }
    }

    /// The positions of a group's statements and a draw to stand in for them, if that is cheaper.
    /// Within a group that was too much work, only much smaller ones are tried, as `most_members` says.
    fn fold(
        &mut self,
        group: &Group,
        grouper: &Grouper,
        block: &[Stmt],
        most_members: &mut [usize],
    ) -> Option<(Vec<usize>, Block)> {
        if !group.may_gain || self.misses >= MOST_MISSES || group.size > most_members[group.at] {
            return None;
        }
        let members = grouper.members(group);
        let stmts: Vec<_> = members.iter().map(|&at| &block[at]).collect();
        let cases = self.cache.cases(self.program, &stmts, &group.results, group.cost_apart);
        if cases.is_none() {
            members.iter().for_each(|&at| most_members[at] = (group.size / 4).max(3));
        }
        let cases =
            cases.filter(|cases| cost::folded(self.program, &group.results, Some(&cases.chances)) < group.cost_apart);
        self.misses += usize::from(cases.is_none());
        Some((members, self.draw(&group.results, &*cases?)))
    }

    fn draw(&mut self, results: &[Slot], Cases { columns, chances }: &Cases) -> Block {
        let draw = |values: Vec<i64>| {
            Expr::Draw(Arc::new(Odds { outcomes: values.into_iter().zip(chances.iter().copied()).collect() }))
        };
        if let [slot] = *results
            && self.program.slot(slot).kind == Kind::Whole
        {
            return vec![Stmt::Let(slot, draw(columns.concat()))];
        }
        let case = self.program.add_slot(Kind::Whole, Range::new(0, chances.len() as i64 - 1));
        let read = results.iter().zip(columns).map(|(&slot, values)| Stmt::Let(slot, read_case(case, values)));
        std::iter::once(Stmt::Let(case, draw((0..chances.len() as i64).collect()))).chain(read).collect()
    }
}

/// The item of `values` at `case`. A truth that only rises needs no table.
fn read_case(case: Slot, values: &Arc<[i64]>) -> Expr {
    match values[..] {
        [0, .., 1] if values.is_sorted() => {
            Expr::Binary(Binary::Le, Operand::Const(values.partition_point(|&value| value == 0) as i64), case.into())
        }
        _ => Expr::Table(values.clone(), case.into()),
    }
}
