//! Gives each slot a local or a stretch of memory, by linear scan: slots that are never in use at once share theirs
//! (Poletto and Sarkar, "Linear scan register allocation", 1999).

use std::collections::BTreeMap;

use oddsmith_program::{Expr, Kind, Operand, Program, Range, Slot, Stmt, UnionFind, visit};
use wasm_encoder::ValType;

use crate::memory::{Array, Item, SCRATCH, VECTOR};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Home {
    /// No statement mentions it.
    Nowhere,
    Whole(u32),
    Real(u32),
    /// A number that passes into or out of a routine, and its address.
    Passed(u32),
    Array(Array),
}

/// Statements are numbered in the order of the text. Both ends are included.
#[derive(Clone, Copy)]
struct Span {
    first: usize,
    last: usize,
}

#[derive(Default)]
struct Numbering {
    /// The innermost loop around each statement.
    around: Vec<Option<usize>>,
    /// The last statement inside each.
    ends: Vec<usize>,
    slots: BTreeMap<Slot, Span>,
}

impl Numbering {
    fn block(&mut self, block: &[Stmt], around: Option<usize>) {
        for stmt in block {
            let at = self.around.len();
            self.around.push(around);
            self.ends.push(at);
            stmt.mentions(&mut |slot, _| self.slots.entry(slot).or_insert(Span { first: at, last: at }).last = at);
            let inside = if let Stmt::Loop { .. } = stmt { Some(at) } else { around };
            stmt.blocks().for_each(|inner| self.block(inner, inside));
            self.ends[at] = self.around.len() - 1;
        }
    }

    /// A slot that crosses an end of a loop is in use all through it.
    fn lifetime(&self, Span { first, last }: Span) -> Span {
        let loops = |at: usize| std::iter::successors(self.around[at], |&inner| self.around[inner]);
        let entered = loops(last).take_while(|&start| start >= first).last();
        let left = loops(first).take_while(|&start| self.ends[start] < last).last();
        Span { first: left.unwrap_or(first), last: entered.map_or(last, |start| self.ends[start]) }
    }
}

/// Arrays that are copied to each other keep their items alike.
fn items(program: &Program) -> Vec<Item> {
    let mut families = UnionFind::new(program.slots.len());
    program.blocks().for_each(|block| {
        visit(block, &mut |stmt| {
            if let Stmt::Let(
                slot,
                Expr::Copy(Operand::Slot(array)) | Expr::Store { array, .. } | Expr::Adjust { array, .. },
            ) = stmt
                && let Kind::Array { .. } = program.slot(*slot).kind
            {
                families.union(slot.index(), array.index());
            }
        })
    });
    let mut ranges = vec![Range::EMPTY; program.slots.len()];
    for (slot, info) in program.slots.iter().enumerate() {
        let range = &mut ranges[families.find(slot)];
        *range = range.union(if info.kind.is_real() { Range::ANY } else { info.range });
    }
    (0..ranges.len()).map(|slot| Item::holding(ranges[families.find(slot)])).collect()
}

pub struct Homes {
    pub of_slots: Vec<Home>,
    /// The address after the last array.
    pub end: u64,
    items: Vec<Item>,
}

impl Homes {
    /// With a lasting place for each slot that several functions mention.
    pub fn new(program: &Program) -> Self {
        let mut most_reads = 1;
        let mut count_reads = |stmt: &Stmt| {
            let mut reads = 0;
            stmt.reads(&mut |_| reads += 1);
            most_reads = most_reads.max(reads);
        };
        program.blocks().for_each(|block| visit(block, &mut count_reads));
        let end = (u64::from(SCRATCH) + 8 * most_reads).next_multiple_of(VECTOR.into());
        let mut homes = Self { of_slots: vec![Home::Nowhere; program.slots.len()], end, items: items(program) };
        for slot in program.passed_slots() {
            homes.of_slots[slot.index()] = match program.slot(slot).kind {
                Kind::Array { len, real } => homes.array(slot, len, real, &mut BTreeMap::new()),
                _ => Home::Passed(homes.take(VECTOR.into())),
            };
        }
        homes
    }

    fn take(&mut self, bytes: u64) -> u32 {
        self.end += bytes;
        (self.end - bytes) as u32
    }

    /// `free` has the addresses of the free_arrays that are not in use, by their size.
    fn array(&mut self, slot: Slot, len: usize, real: bool, free: &mut BTreeMap<u64, Vec<u32>>) -> Home {
        let (item, footprint) = (self.items[slot.index()], footprint(len as u64, self.items[slot.index()]));
        let address = free.get_mut(&footprint).and_then(Vec::pop).unwrap_or_else(|| self.take(footprint));
        Home::Array(Array { address, len: len as u32, item, real })
    }

    /// Places the slots that only `block` mentions, and adds to the `locals` of its function.
    pub fn settle(&mut self, program: &Program, block: &[Stmt], locals: &mut Vec<ValType>) {
        let mut numbering = Numbering::default();
        numbering.block(block, None);
        // A statement's result never shares with its operands, since starts come before ends.
        let mut events = Vec::new();
        for (&slot, &span) in numbering.slots.iter().filter(|(slot, _)| self.of_slots[slot.index()] == Home::Nowhere) {
            let Span { first, last } = numbering.lifetime(span);
            events.extend([(first, false, slot), (last, true, slot)]);
        }
        events.sort_unstable();

        let (mut wholes, mut reals, mut free_arrays) = (Vec::new(), Vec::new(), BTreeMap::<u64, Vec<u32>>::new());
        let mut local = |free: &mut Vec<u32>, of: ValType| {
            free.pop().unwrap_or_else(|| {
                locals.push(of);
                locals.len() as u32 - 1
            })
        };
        for (_, _, slot) in events {
            match self.of_slots[slot.index()] {
                Home::Whole(local) => wholes.push(local),
                Home::Real(local) => reals.push(local),
                Home::Array(array) => {
                    free_arrays.entry(footprint(array.len.into(), array.item)).or_default().push(array.address)
                }
                Home::Nowhere | Home::Passed(_) => {
                    self.of_slots[slot.index()] = match program.slot(slot).kind {
                        Kind::Whole => Home::Whole(local(&mut wholes, ValType::I64)),
                        Kind::Real => Home::Real(local(&mut reals, ValType::F64)),
                        Kind::Array { len, real } => self.array(slot, len, real, &mut free_arrays),
                        Kind::Pool { .. } => unreachable!("a source has no pools"),
                    }
                }
            }
        }
    }
}

/// The bytes of an array, with a spare item for what is read or written out of bounds.
fn footprint(len: u64, item: Item) -> u64 {
    len.saturating_add(1).saturating_mul(item.bytes.into()).min(1 << 32).next_multiple_of(VECTOR.into())
}
