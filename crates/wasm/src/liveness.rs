//! Which variables are live at each branch: those whose value some path from there goes on to read.
//!
//! The usual backward data-flow analysis, on sets of bits. The walk is done again until no loop's set has grown.

use oddsmith_program::{Label, Program, Slot, Stmt};
use rustc_hash::FxHashMap;

type Bits = Vec<u64>;

pub struct Liveness {
    /// The bit of each variable, which is a slot that is assigned in several places, or read after its block.
    bits: Vec<Option<usize>>,
    /// Before each `If`, and before each round of each `Loop`.
    before: FxHashMap<*const Stmt, Bits>,
    scopes: Vec<(Label, Bits)>,
    has_grown: bool,
}

fn unite(live: &mut Bits, other: &Bits) {
    live.iter_mut().zip(other).for_each(|(live, other)| *live |= other);
}

#[derive(Clone, Copy, PartialEq)]
enum Written {
    Not,
    InOpenBlock,
    InClosedBlock,
    Variable,
}

fn find_variables(block: &[Stmt], writes: &mut [Written]) {
    for stmt in block {
        stmt.mentions(&mut |slot, is_write| {
            writes[slot.index()] = match (writes[slot.index()], is_write) {
                (Written::Not, true) | (Written::InOpenBlock, false) => Written::InOpenBlock,
                _ => Written::Variable,
            };
        });
        stmt.blocks().for_each(|inner| find_variables(inner, writes));
    }
    for stmt in block {
        if let Stmt::Let(slot, _) = stmt
            && writes[slot.index()] == Written::InOpenBlock
        {
            writes[slot.index()] = Written::InClosedBlock;
        }
    }
}

impl Liveness {
    pub fn new(program: &Program) -> Self {
        let mut writes = vec![Written::Not; program.slots.len()];
        find_variables(&program.body, &mut writes);
        let mut count = 0usize;
        let bit = |written: &Written| {
            count += usize::from(*written == Written::Variable);
            (*written == Written::Variable).then(|| count - 1)
        };
        let bits = writes.iter().map(bit).collect();
        let mut liveness = Self { bits, before: FxHashMap::default(), scopes: Vec::new(), has_grown: true };
        while std::mem::take(&mut liveness.has_grown) {
            liveness.block(&program.body, &mut vec![0; count.div_ceil(64)]);
        }
        liveness
    }

    pub fn is_variable(&self, slot: Slot) -> bool {
        self.bits[slot.index()].is_some()
    }

    pub fn is_dead_before(&self, branch: &Stmt, variable: Slot) -> bool {
        self.bits[variable.index()]
            .is_some_and(|bit| self.before[&std::ptr::from_ref(branch)][bit / 64] >> (bit % 64) & 1 == 0)
    }

    /// Turns what is live after `block` into what is live before it.
    fn block(&mut self, block: &[Stmt], live: &mut Bits) {
        for stmt in block.iter().rev() {
            match stmt {
                Stmt::Let(slot, _) => {
                    self.bits[slot.index()].into_iter().for_each(|bit| live[bit / 64] &= !(1 << (bit % 64)))
                }
                Stmt::If { then, otherwise, .. } => {
                    let mut other = live.clone();
                    self.block(then, live);
                    self.block(otherwise, &mut other);
                    unite(live, &other);
                }
                Stmt::Loop { times, body, .. } => {
                    let after = if times.is_some() { live.clone() } else { vec![0; live.len()] };
                    let known = self.before.entry(stmt).or_insert_with(|| after.clone()).clone();
                    live.clone_from(&known);
                    self.block(body, live);
                    unite(live, &after);
                    self.has_grown |= *live != known;
                    self.before.insert(stmt, live.clone());
                }
                Stmt::Scope(label, body) => {
                    self.scopes.push((*label, live.clone()));
                    self.block(body, live);
                    self.scopes.pop();
                }
                Stmt::Exit(label) => {
                    live.clone_from(
                        &self.scopes.iter().rfind(|(open, _)| open == label).expect("an exit is inside its scope").1,
                    );
                }
                Stmt::Check { .. } | Stmt::Record { .. } | Stmt::Say(_) => {}
                Stmt::Call(_) => unreachable!("a Program with routines is not flattened"),
            }
            stmt.reads(&mut |operand| {
                operand
                    .slot()
                    .and_then(|slot| self.bits[slot.index()])
                    .inspect(|bit| live[bit / 64] |= 1 << (bit % 64));
            });
            if let Stmt::If { .. } = stmt {
                self.before.insert(stmt, live.clone());
            }
        }
    }
}
