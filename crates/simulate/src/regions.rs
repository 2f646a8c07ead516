//! What idle lanes cost in each branch and loop, and what it would cost to be rid of them by packing.

use std::sync::OnceLock;

use oddsmith_program::{Expr, Kind, Operand, Slot, Stmt, cost};

use crate::analysis::Analysis;
use crate::code::Packing;

/// To move a column into a packed frame, or out of it. This is with AVX2, where packing too readily costs most.
const MOVE: f64 = 7.5;
/// A guess at the rounds of a loop.
const ROUNDS: i64 = 8;
/// A guess at the share of the lanes that take a branch.
const TAKEN: f64 = 0.25;

/// Costs are those of [`cost::lock_step`]. A region is a statement and the rest of its block, and goes by its number.
pub struct Regions<'a> {
    analysis: &'a Analysis<'a>,
    regions: Vec<Onward>,
}

#[derive(Clone, Default)]
struct Onward {
    end: usize,
    cost: f64,
    packing: OnceLock<Packing>,
}

impl<'a> Regions<'a> {
    pub fn new(analysis: &'a Analysis<'a>) -> Self {
        let mut regions = Self { analysis, regions: vec![Onward::default(); analysis.stmts.len()] };
        regions.price(&analysis.program.body, 0);
        regions
    }

    /// What each idle word costs.
    pub fn cost(&self, start: usize) -> f64 {
        self.regions[start].cost
    }

    pub fn packing(&self, start: usize) -> Packing {
        *self.regions[start].packing.get_or_init(|| self.price_packing(start))
    }

    /// Gives the number of the statement after `block`.
    fn price(&mut self, block: &[Stmt], start: usize) -> usize {
        let (end, mut at, mut costs) = (self.analysis.span(block, start).end, start, Vec::with_capacity(block.len()));
        for stmt in block {
            let (mut inner_start, mut total) = (at + 1, self.own_cost(stmt));
            let rounds = match *stmt {
                Stmt::Loop { times: Some(Operand::Const(times)), .. } => times,
                Stmt::Loop { times: Some(times), .. } => self.analysis.program.range(times).high.min(ROUNDS),
                Stmt::Loop { .. } => ROUNDS,
                _ => 1,
            };
            for inner in stmt.blocks().filter(|inner| !inner.is_empty()) {
                let inner_end = self.price(inner, inner_start);
                // A block in which idle lanes cost more than packing will pack by itself.
                total += (self.cost(inner_start) * rounds.max(1) as f64).min(self.packing(inner_start).cost(TAKEN));
                inner_start = inner_end;
            }
            costs.push((at, if self.analysis.stmts[at].needed { total } else { 0.0 }));
            at = self.analysis.stmts[at].end;
        }
        costs.into_iter().rfold(0.0, |later, (at, cost)| {
            (self.regions[at].end, self.regions[at].cost) = (end, later + cost);
            later + cost
        });
        end
    }

    fn own_cost(&self, stmt: &Stmt) -> f64 {
        match stmt {
            Stmt::Let(slot, _) if self.analysis.is_uniform((*slot).into()) => 0.0,
            Stmt::Let(_, expr) if position(expr).is_some_and(|at| self.analysis.is_uniform(at)) => cost::SIMPLE,
            // With many rows to go through, only the running lanes are taken.
            Stmt::Let(_, expr) if position(expr).is_some() => {
                cost::lock_step(self.analysis.program, stmt).min(TAKEN * cost::LANE_BY_LANE)
            }
            _ => cost::lock_step(self.analysis.program, stmt),
        }
    }

    fn price_packing(&self, start: usize) -> Packing {
        let (analysis, span) = (self.analysis, start..self.regions[start].end);
        // For each mention of what crosses an end: whether it goes out, and whether its position varies.
        let mut crossing: Vec<(Slot, bool, bool)> = Vec::new();
        let mut packing = Packing { columns: MOVE, ..Packing::default() };
        for facts in analysis.stmts[span.clone()].iter().filter(|facts| facts.needed) {
            facts.stmt.mentions(&mut |slot, is_written| {
                let of_slot = &analysis.slots[slot.index()];
                if !of_slot.is_uniform && !analysis.lives_within(slot, &span) {
                    let varies = match (facts.stmt, analysis.program.slot(slot).kind) {
                        (Stmt::Let(_, expr), Kind::Array { .. }) => {
                            !position(expr).is_some_and(|at| analysis.is_uniform(at))
                        }
                        _ => false,
                    };
                    crossing.extend((of_slot.first < start).then_some((slot, false, varies)));
                    crossing.extend(is_written.then_some((slot, true, varies)));
                    packing.items += if varies && !is_written { cost::LANE_BY_LANE } else { 0.0 };
                }
            });
        }
        crossing.sort_unstable();
        for alike in crossing.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (rows, uniform) = (analysis.likely_rows(alike[0].0), alike.iter().filter(|it| !it.2).count());
            packing.columns += MOVE * uniform.min(rows) as f64;
            packing.arrays += if uniform < alike.len() { MOVE * rows.saturating_sub(uniform) as f64 } else { 0.0 };
        }
        packing
    }
}

fn position(expr: &Expr) -> Option<Operand> {
    if let Expr::Load { at, .. } | Expr::Store { at, .. } | Expr::Adjust { at, .. } = *expr { Some(at) } else { None }
}
