//! Gives the successive values of one variable one slot, so that copies go and arrays change in place.
//!
//! This is aggressive coalescing (Chaitin, "Register allocation and spilling via graph coloring", 1982). Each copy is a
//! hint that two slots should be one, and it is followed unless they interfere: one is written while the other is live.
//! Interference is only worked out within a family of slots that hints connect, which keeps the graph small.

use oddsmith_program::{Binary, Block, Expr, Kind, Label, Operand, Program, Slot, Stmt, UnionFind, visit, visit_mut};

use crate::facts::count_writes;

/// A slot, and the one whose place it would best take.
struct Hint {
    slot: usize,
    source: usize,
    /// Arithmetic shares a slot only with a variable that a loop or a branch already keeps in one.
    only_for_variables: bool,
}

pub fn share_slots(program: &mut Program) {
    let (count, writes) = (program.slots.len(), count_writes(program));
    let hints = hints(program, &writes);
    let mut families = UnionFind::new(count);
    let mut is_hinted = vec![false; count];
    for hint in &hints {
        families.union(hint.slot, hint.source);
        (is_hinted[hint.slot], is_hinted[hint.source]) = (true, true);
    }
    let family = (0..count).map(|slot| is_hinted[slot].then(|| families.find(slot) as u32)).collect();
    let mut interference = Liveness::interference(program, family);

    let mut shared = UnionFind::new(count);
    let mut is_variable: Vec<bool> = writes.iter().map(|&writes| writes > 1).collect();
    let (copies, sums): (Vec<&Hint>, Vec<&Hint>) = hints.iter().rev().partition(|hint| !hint.only_for_variables);
    for hint in copies.into_iter().chain(sums) {
        let (a, b) = (shared.find(hint.slot), shared.find(hint.source));
        let (few, many) = if interference[a].len() < interference[b].len() { (a, b) } else { (b, a) };
        if a == b
            || (hint.only_for_variables && !is_variable[a])
            || interference[few].iter().any(|&other| shared.find(other as usize) == many)
        {
            continue;
        }
        shared.union(many, few);
        let (moved, absorbed) = (std::mem::take(&mut interference[few]), program.slots[few].clone());
        interference[many].extend(moved);
        is_variable[many] |= is_variable[few];
        let name = program.slots[a].name.clone().or(program.slots[b].name.clone());
        let info = &mut program.slots[many];
        (info.range, info.name) = (info.range.union(absorbed.range), name);
    }
    visit_mut(&mut program.body, &mut |stmt| stmt.rename(&mut |slot| *slot = Slot(shared.find(slot.index()) as u32)));
    drop_copies(&mut program.body);
}

fn hints(program: &Program, writes: &[u32]) -> Vec<Hint> {
    let mut hints = Vec::new();
    visit(&program.body, &mut |stmt| {
        let Stmt::Let(slot, expr) = stmt else { return };
        let (source, only_for_variables) = match *expr {
            Expr::Copy(Operand::Slot(source)) if writes[slot.index()] > 1 => (source, false),
            Expr::Store { array, .. } | Expr::Adjust { array, .. } => (array, false),
            Expr::Binary(Binary::Add | Binary::Sub, Operand::Slot(source), _)
            | Expr::Select(_, _, Operand::Slot(source)) => (source, true),
            _ => return,
        };
        let kind = program.slot(*slot).kind;
        if kind == program.slot(source).kind && !matches!(kind, Kind::Pool { .. }) {
            hints.push(Hint { slot: slot.index(), source: source.index(), only_for_variables });
        }
    });
    hints
}

fn drop_copies(block: &mut Block) {
    block.retain_mut(|stmt| {
        stmt.blocks_mut().for_each(drop_copies);
        match stmt {
            Stmt::Let(slot, Expr::Copy(source)) => *source != Operand::Slot(*slot),
            Stmt::If { then, otherwise, .. } => !then.is_empty() || !otherwise.is_empty(),
            _ => true,
        }
    });
}

/// The slots that may yet be read, each after its family, in order.
type Live = Vec<(u32, u32)>;

struct Liveness {
    /// Of each slot that has a hint, the slots that it could come to share with.
    family: Vec<Option<u32>>,
    /// For each slot, those of its family that hold another value at the same time.
    interference: Vec<Vec<u32>>,
    /// What is live at the head of each loop, in the order that the walk meets them.
    heads: Vec<Live>,
    loops: usize,
    exits: Vec<(Label, Live)>,
    settled: bool,
}

impl Liveness {
    fn interference(program: &Program, family: Vec<Option<u32>>) -> Vec<Vec<u32>> {
        let interference = vec![Vec::new(); family.len()];
        let mut walk = Self { family, interference, heads: Vec::new(), loops: 0, exits: Vec::new(), settled: false };
        while !std::mem::replace(&mut walk.settled, true) {
            walk.loops = 0;
            walk.interference.iter_mut().for_each(Vec::clear);
            walk.block(&program.body, &mut Live::new());
        }
        walk.interference
    }

    /// Turns what is live after `block` into what is live before it.
    fn block(&mut self, block: &[Stmt], live: &mut Live) {
        for stmt in block.iter().rev() {
            match stmt {
                Stmt::Let(slot, expr) => self.assign(*slot, expr, live),
                Stmt::If { then, otherwise, .. } => {
                    let mut other = live.clone();
                    self.block(otherwise, &mut other);
                    self.block(then, live);
                    unite(live, &other);
                }
                Stmt::Loop { times, body, .. } => self.looping(times.is_some(), body, live),
                Stmt::Scope(label, body) => {
                    self.exits.push((*label, live.clone()));
                    self.block(body, live);
                    self.exits.pop();
                }
                Stmt::Exit(label) => {
                    self.exits.iter().filter(|(scope, _)| scope == label).for_each(|(_, after)| live.clone_from(after))
                }
                Stmt::Check { value: Operand::Const(value), range, .. } if !range.contains(*value) => live.clear(),
                _ => {}
            }
            stmt.reads(&mut |operand| {
                if let Some(entry) = operand.slot().and_then(|slot| Some((self.family[slot.index()]?, slot.0)))
                    && let Err(at) = live.binary_search(&entry)
                {
                    live.insert(at, entry);
                }
            });
        }
    }

    fn looping(&mut self, counted: bool, body: &[Stmt], live: &mut Live) {
        let this = self.loops;
        self.loops += 1;
        self.heads.resize(self.heads.len().max(self.loops), Live::new());
        if !counted {
            live.clear();
        }
        unite(live, &self.heads[this]);
        let (mut head, assumed) = (live.clone(), live.len());
        self.block(body, &mut head);
        unite(live, &head);
        self.settled &= live.len() == assumed;
        self.heads[this].clone_from(live);
    }

    fn assign(&mut self, slot: Slot, expr: &Expr, live: &mut Live) {
        let Some(family) = self.family[slot.index()] else { return };
        if let Ok(at) = live.binary_search(&(family, slot.0)) {
            live.remove(at);
        }
        let relatives = live[live.partition_point(|&(other, _)| other < family)..]
            .iter()
            .take_while(|&&(other, _)| other == family);
        for &(_, other) in relatives.filter(|&&(_, other)| *expr != Expr::Copy(Slot(other).into())) {
            self.interference[slot.index()].push(other);
            self.interference[other as usize].push(slot.0);
        }
    }
}

fn unite(live: &mut Live, other: &Live) {
    if live != other {
        live.extend(other);
        live.sort();
        live.dedup();
    }
}
