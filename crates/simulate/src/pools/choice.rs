//! Picks a form for each family of pools: those that are copied, joined or kept into one another.

use oddsmith_program::{Die, Expr, Kind, Operand, Program, Range, Slot, Stmt, UnionFind, visit};
use rustc_hash::FxHashMap;

use super::faces::Faces;
use super::form::{Form, Size};
use super::list::List;
use super::rows::Rows;
use super::totals::Totals;

/// What a family holds, and what is asked of it.
struct Family {
    faces: Range,
    size: i64,
    /// The most dice that are rolled at once.
    rolled: i64,
    sorted: bool,
    /// Whether anything is asked besides the sum.
    inspected: bool,
    /// The faces at which some answer changes, unless every face must be told from the next.
    edges: Option<Vec<i64>>,
}

#[derive(Clone, Copy, Default)]
struct PoolFacts {
    writes: usize,
    size: Size,
    form: Option<usize>,
}

pub struct Forms {
    pools: Vec<PoolFacts>,
    forms: Vec<Box<dyn Form>>,
}

impl Forms {
    pub fn new(program: &Program) -> Self {
        let mut forms = Self { pools: vec![PoolFacts::default(); program.slots.len()], forms: Vec::new() };
        let mut lets = Vec::new();
        for block in program.blocks() {
            visit(block, &mut |stmt| {
                if let Stmt::Let(slot, expr) = stmt {
                    lets.push((*slot, expr));
                }
            });
        }
        program.passed_slots().into_iter().for_each(|slot| forms.pools[slot.index()].writes += 1);
        let mut heads = UnionFind::new(program.slots.len());
        lets.iter().for_each(|&(slot, expr)| forms.note_reads(program, slot, expr, &mut heads));
        let mut families: FxHashMap<usize, Family> = FxHashMap::default();
        for &(slot, expr) in &lets {
            let Some(pool) = pools_of(program, slot, expr).next() else { continue };
            let new = || Family {
                faces: Range::EMPTY,
                size: 0,
                rolled: 0,
                sorted: false,
                inspected: false,
                edges: Some(Vec::new()),
            };
            let family = families.entry(heads.find(pool.index())).or_insert_with(new);
            family.note(program, expr);
            if pool == slot {
                family.faces = family.faces.union(program.slot(slot).range);
                family.size = family.size.max(forms.measure(program, slot, expr).read());
            }
        }
        for &(slot, _) in lets.iter().filter(|(slot, _)| is_pool(program, *slot)) {
            let head = heads.find(slot.index());
            if let Some(family) = families.remove(&head) {
                forms.pools[head].form = Some(forms.forms.len());
                forms.forms.push(family.form());
            }
            forms.pools[slot.index()].form = forms.pools[head].form;
        }
        forms
    }

    fn note_reads(&mut self, program: &Program, slot: Slot, expr: &Expr, heads: &mut UnionFind) {
        self.pools[slot.index()].writes += 1;
        let read = match *expr {
            Expr::Keep { highest: true, dice, .. } => program.range(dice).high,
            Expr::Nth { at, .. } => program.range(at).high.saturating_add(1),
            _ => i64::MAX,
        };
        expr.reads(&mut |operand| {
            if let Some(pool) = operand.slot().filter(|&pool| is_pool(program, pool)) {
                // The highest dice of a pool that grows are among its highest so far and those that are added.
                let grows = pool == slot && matches!(expr, Expr::Join(..));
                let size = &mut self.pools[pool.index()].size;
                size.read = size.read.max(if grows { 0 } else { read });
                if is_pool(program, slot) {
                    heads.union(pool.index(), slot.index());
                }
            }
        });
    }

    /// Works out how many dice the pool in `slot` can have.
    fn measure(&mut self, program: &Program, slot: Slot, expr: &Expr) -> Size {
        let most = most_dice(program, slot);
        // A shared pool may be given more further on, and then come back here in a loop.
        let of = |pool: Slot| if self.is_shared(pool) { most_dice(program, pool) } else { self.size(pool).dice };
        let dice = match *expr {
            Expr::Roll { dice, ref die } => likely_most(program.range(dice).high, die),
            Expr::Copy(Operand::Slot(pool)) | Expr::Keep { pool, .. } => of(pool),
            Expr::Join(a, b) => of(a).saturating_add(of(b)),
            _ => most,
        };
        let size = &mut self.pools[slot.index()].size;
        size.dice = size.dice.max(dice.min(most));
        *size
    }

    pub fn of(&self, slot: Slot) -> Option<&dyn Form> {
        self.pools[slot.index()].form.map(|form| &*self.forms[form])
    }

    /// Whether it is assigned in several places, or passes into or out of a routine.
    pub fn is_shared(&self, slot: Slot) -> bool {
        self.pools[slot.index()].writes > 1
    }

    pub fn size(&self, slot: Slot) -> Size {
        self.pools[slot.index()].size
    }
}

pub fn most_dice(program: &Program, slot: Slot) -> i64 {
    let Kind::Pool { most } = program.slot(slot).kind else { unreachable!("only pools have dice") };
    most.min(i64::MAX as u64) as i64
}

fn is_pool(program: &Program, slot: Slot) -> bool {
    matches!(program.slot(slot).kind, Kind::Pool { .. })
}

/// The pools that a statement writes or reads.
fn pools_of(program: &Program, slot: Slot, expr: &Expr) -> impl Iterator<Item = Slot> {
    let mut slots = vec![slot];
    expr.reads(&mut |operand| slots.extend(operand.slot()));
    slots.into_iter().filter(|&slot| is_pool(program, slot))
}

/// A number of dice that explosions pass with a chance under 1e-40, by Chernoff's bound. That is far
/// below what any draw can tell from 0.
fn likely_most(dice: i64, die: &Die) -> i64 {
    let Some(explosion) = die.explosion.as_ref().filter(|explosion| !explosion.compounds) else { return dice };
    let chance = explosion.chance().max(1e-9);
    let added = 2.0 * (93.0 + dice as f64 * libm::log(1.0 + chance.sqrt())) / -libm::log(chance);
    dice.saturating_mul(2).saturating_add(added as i64 + 1)
}

impl Family {
    fn note(&mut self, program: &Program, expr: &Expr) {
        if let Expr::Roll { dice, .. } = *expr {
            self.rolled = self.rolled.max(program.range(dice).high);
        }
        self.sorted |= matches!(expr, Expr::Keep { .. } | Expr::Nth { .. });
        self.inspected |= matches!(expr, Expr::Keep { .. } | Expr::Nth { .. } | Expr::Count { .. } | Expr::Len(_));
        match (expr, &mut self.edges) {
            (Expr::Count { low: Operand::Const(low), high: Operand::Const(high), .. }, Some(edges)) => {
                edges.extend([*low, high.saturating_add(1)]);
            }
            (Expr::Roll { die, .. }, Some(edges)) => {
                let explosion = die.explosion.iter().filter(|explosion| !explosion.compounds);
                let runs = explosion.flat_map(|explosion| explosion.faces.chunk_by(|a, b| a + 1 == *b));
                edges.extend(runs.flat_map(|run| [run[0], run[run.len() - 1] + 1]));
            }
            (Expr::Count { .. } | Expr::Sum(_) | Expr::Nth { .. }, edges) => *edges = None,
            _ => {}
        }
    }

    fn form(self) -> Box<dyn Form> {
        let Family { size, sorted, inspected, edges, .. } = self;
        let faces = if self.faces.is_empty() { Range::only(0) } else { self.faces };
        if !inspected {
            return Box::new(Totals { faces });
        }
        let mut starts = edges.unwrap_or_else(|| (faces.low..=faces.high).take(258).collect());
        starts.retain(|&start| faces.contains(start));
        starts.push(faces.low);
        starts.sort_unstable();
        starts.dedup();
        match (starts.len(), size.max(self.rolled), size) {
            (..=3, 3.., _) | (..=32, 17.., _) | (..=256, _, 129..) => Box::new(Faces { starts }),
            (.., ..=128) => Box::new(Rows::new(faces, sorted)),
            _ => Box::new(List { faces, sorted }),
        }
    }
}
