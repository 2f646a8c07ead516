//! Rewrites a Program's pools of dice as plain numbers and arrays, in the cheapest form that can answer
//! what is asked of them.

mod builder;
mod choice;
mod dice;
mod faces;
mod form;
mod list;
mod rows;
mod totals;

use std::borrow::Cow;

use oddsmith_program::{Block, Expr, Kind, Label, Operand, Program, Range, Slot, Stmt, visit};

use self::builder::Builder;
use self::choice::{Forms, most_dice};
use self::form::{Form, Pool};

/// A Program without pools. The labels and slots that it has gained are the engine's own.
pub struct Source<'a> {
    pub program: Cow<'a, Program>,
    first_label: u32,
    first_slot: usize,
}

impl<'a> Source<'a> {
    pub fn new(program: &'a Program) -> Self {
        let (mut first_label, mut has_pools) = (0, false);
        program.blocks().for_each(|block| {
            visit(block, &mut |stmt| match stmt {
                Stmt::Scope(label, _) => first_label = first_label.max(label.0 + 1),
                Stmt::Let(slot, _) => has_pools |= matches!(program.slot(*slot).kind, Kind::Pool { .. }),
                _ => {}
            })
        });
        let rewritten = if has_pools { Cow::Owned(rewrite(program, first_label)) } else { Cow::Borrowed(program) };
        Self { program: rewritten, first_label, first_slot: program.slots.len() }
    }

    /// The rounds of a loop in such a scope are not the scenario's, and do not count towards its limit.
    pub fn owns_label(&self, label: Label) -> bool {
        label.0 >= self.first_label
    }

    /// Such an array is never read beyond the items that were written.
    pub fn owns_slot(&self, slot: Slot) -> bool {
        slot.index() >= self.first_slot
    }
}

fn rewrite(program: &Program, first_label: u32) -> Program {
    let forms = Forms::new(program);
    let mut rewriter = Rewriter { forms: &forms, pools: vec![None; program.slots.len()] };
    let mut builder = Builder::new(program, first_label);
    let routines = program.routines.iter().map(|routine| rewriter.block(&mut builder, routine)).collect();
    let body = rewriter.block(&mut builder, &program.body);
    Program { body, routines, ..builder.program }
}

struct Rewriter<'a> {
    forms: &'a Forms,
    pools: Vec<Option<Pool>>,
}

impl Rewriter<'_> {
    fn block(&mut self, builder: &mut Builder, block: &[Stmt]) -> Block {
        builder.block(|builder| block.iter().for_each(|stmt| self.stmt(builder, stmt)))
    }

    fn stmt(&mut self, builder: &mut Builder, stmt: &Stmt) {
        // A routine comes before the calls that give it its pools.
        stmt.reads(&mut |operand| {
            if let Some(slot) = operand.slot().filter(|slot| self.pools[slot.index()].is_none()) {
                self.pools[slot.index()] = self.forms.of(slot).map(|form| form.slots(builder, self.forms.size(slot)));
            }
        });
        if let Stmt::Let(slot, Expr::Join(pool, more)) = *stmt
            && slot == pool
            && slot != more
            && self.form(pool).append(builder, self.pool(pool), self.pool(more))
        {
            return;
        }
        stmt.reads(&mut |operand| {
            let shared = operand.slot().filter(|&slot| self.forms.of(slot).is_some() && self.forms.is_shared(slot));
            shared.inspect(|&pool| self.form(pool).settle(builder, self.pool(pool)));
        });
        let stmt = match stmt {
            Stmt::Let(slot, expr) if self.forms.of(*slot).is_some() => return self.assign(builder, *slot, expr),
            Stmt::Let(slot, expr) => {
                Stmt::Let(*slot, self.answer(builder, expr).map_or_else(|| expr.clone(), Expr::Copy))
            }
            Stmt::If { test, then, otherwise } => {
                Stmt::If { test: *test, then: self.block(builder, then), otherwise: self.block(builder, otherwise) }
            }
            Stmt::Loop { times, body, site } => {
                Stmt::Loop { times: *times, body: self.block(builder, body), site: site.clone() }
            }
            Stmt::Scope(label, body) => Stmt::Scope(*label, self.block(builder, body)),
            Stmt::Say(_) => return,
            Stmt::Exit(_) | Stmt::Call(_) | Stmt::Check { .. } | Stmt::Record { .. } => stmt.clone(),
        };
        builder.push(stmt);
    }

    fn form(&self, pool: Slot) -> &dyn Form {
        self.forms.of(pool).expect("every pool has a form")
    }

    fn pool(&self, slot: Slot) -> &Pool {
        self.pools[slot.index()].as_ref().expect("a pool is assigned before it is read")
    }

    /// What `expr` reads from a pool, if it does.
    fn answer(&self, builder: &mut Builder, expr: &Expr) -> Option<Operand> {
        Some(match *expr {
            Expr::Sum(pool) => self.form(pool).sum(builder, self.pool(pool)),
            Expr::Len(pool) => self.pool(pool)[0],
            Expr::Nth { pool, at } => self.form(pool).nth(builder, self.pool(pool), at),
            Expr::Count { pool, low, high } => self.form(pool).count(builder, self.pool(pool), low, high),
            _ => return None,
        })
    }

    /// A pool that later assignments to `slot` leave as it is.
    fn kept(&self, builder: &mut Builder, slot: Slot) -> Pool {
        let keep = |&part: &Operand| if self.forms.is_shared(slot) { builder.copy(part) } else { part };
        self.pool(slot).iter().map(keep).collect()
    }

    fn assign(&mut self, builder: &mut Builder, slot: Slot, expr: &Expr) {
        let (form, size) = (self.form(slot), self.forms.size(slot));
        let pool = match *expr {
            Expr::Roll { dice, ref die } => {
                let dice = builder.bounded(Expr::Copy(dice), Range::new(0, most_dice(&builder.program, slot)));
                form.roll(builder, dice, die, size)
            }
            Expr::Single(face) => form.single(builder, face),
            Expr::Copy(Operand::Slot(other)) => self.kept(builder, other),
            Expr::Join(a, b) => {
                let (a, b) = (self.kept(builder, a), self.kept(builder, b));
                form.join(builder, &a, &b, size)
            }
            Expr::Keep { pool, highest, dice } => {
                let pool = self.kept(builder, pool);
                form.keep(builder, &pool, highest, dice, size)
            }
            _ => unreachable!("{expr:?} gives no pool"),
        };
        if !self.forms.is_shared(slot) {
            self.pools[slot.index()] = Some(pool);
            return;
        }
        let shared = self.pools[slot.index()].clone().unwrap_or_else(|| form.slots(builder, size));
        for (at, part) in shared.iter().enumerate() {
            builder.set(*part, Expr::Copy(pool.get(at).copied().unwrap_or(Operand::Const(0))));
        }
        self.pools[slot.index()] = Some(shared);
    }
}
