//! The shape of a Program: slots, statements and metrics.

use std::sync::Arc;

use oddsmith_syntax::ast::Recording;

use crate::{Expr, Fault, Format, Message, Operand, Range, Site, Slot};

/// One trial. Functions are inlined, and records and short lists are flattened into slots.
///
/// A slot may be assigned in many places, and is assigned on every path before it is read.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub slots: Vec<SlotInfo>,
    pub body: Block,
    /// What a `Call` runs. Each calls only those before it, and none records or decides.
    pub routines: Vec<Block>,
    pub metrics: Vec<Metric>,
    pub goal: Option<Goal>,
}

#[derive(Clone, Debug)]
pub struct SlotInfo {
    pub kind: Kind,
    /// Holds every whole number that a trial puts in the slot, even one that a `Check` then refuses.
    /// For an array it covers the items, and for a pool the dice. Reals have [`Range::ANY`].
    pub range: Range,
    /// The designer's variable that lives here, for messages.
    pub name: Option<Arc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// An `i64`: a whole number, the numerator of an exact fraction, a truth (0 or 1) or a position.
    Whole,
    /// The bits of an `f64`.
    Real,
    /// A fixed number of wholes or reals: one column of a long list, or the counts of a deck.
    Array { len: usize, real: bool },
    /// Rolled dice. With explosions, `most` is far above what any trial meets, so do not allocate by it.
    Pool { most: u64 },
}

impl Kind {
    /// How many items an array has. Anything else counts as one.
    pub fn rows(self) -> usize {
        if let Kind::Array { len, .. } = self { len } else { 1 }
    }

    /// Whether its words are the bits of reals, which have no range.
    pub fn is_real(self) -> bool {
        matches!(self, Kind::Real | Kind::Array { real: true, .. })
    }
}

pub type Block = Vec<Stmt>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(pub u32);

#[derive(Clone, Debug)]
pub enum Stmt {
    Let(Slot, Expr),
    If {
        test: Operand,
        then: Block,
        otherwise: Block,
    },
    /// Runs `body` a number of `times` (read once, never negative), or until an `Exit` leaves it.
    Loop {
        times: Option<Operand>,
        body: Block,
        site: Site,
    },
    /// A stretch that can be left early: the target of `break`, `continue` and `return`.
    Scope(Label, Block),
    /// Goes on after the enclosing `Scope` with this label.
    Exit(Label),
    /// Ends the run with `fault` unless the whole number `value` is in `range`.
    Check {
        value: Operand,
        range: Range,
        fault: Arc<Fault>,
    },
    /// Unless it is for [`Recording::Each`], the compiler sees to it that a trial does this at most once under the same keys.
    Record {
        metric: MetricId,
        keys: Vec<Operand>,
        value: Operand,
    },
    /// Adds text, with its own line ends, to the story of a trial. Only compiled for `trace`.
    Say(Message),
    /// Runs a routine, which takes and gives its values in slots. Only the interpreter and the compiled engine can.
    Call(usize),
}

pub type MetricId = usize;

#[derive(Clone, Debug)]
pub struct Metric {
    pub name: String,
    pub format: Format,
    /// One for a series and two for a grid.
    pub keys: Vec<Format>,
    /// Which of the compiler's probes this answers. `None` for a metric that the scenario records.
    pub probe: Option<usize>,
    pub recording: Recording,
    /// Whether it has one more key, which says that it is `never`. Its value then means nothing.
    pub can_be_never: bool,
}

impl Metric {
    /// The designer's own `keys`, and whether the rest say `never`.
    pub fn split<'k>(&self, keys: &'k [i64]) -> (&'k [i64], bool) {
        let (own, rest) = keys.split_at(keys.len() - usize::from(self.can_be_never));
        (own, rest == [1])
    }

    pub fn is_of_events(&self) -> bool {
        self.recording == Recording::Each
    }

    /// One that a trial records once.
    pub fn plain(name: String, format: Format, keys: Vec<Format>) -> Self {
        Self { name, format, keys, probe: None, recording: Recording::Once, can_be_never: false }
    }
}

/// What `play to` asks for. The compiler sees to it that every trial records the metric.
#[derive(Clone, Debug)]
pub struct Goal {
    pub metric: MetricId,
    pub maximize: bool,
    pub site: Site,
}

impl Program {
    pub fn add_slot(&mut self, kind: Kind, range: Range) -> Slot {
        self.slots.push(SlotInfo { kind, range, name: None });
        Slot(self.slots.len() as u32 - 1)
    }

    pub fn slot(&self, slot: Slot) -> &SlotInfo {
        &self.slots[slot.index()]
    }

    pub fn range(&self, operand: Operand) -> Range {
        match operand {
            Operand::Slot(slot) => self.slot(slot).range,
            Operand::Const(value) => Range::only(value),
        }
    }

    /// Renumbers the slots in order of use, and forgets those that no statement gives a value.
    pub fn drop_unused_slots(&mut self) {
        let mut old = std::mem::take(&mut self.slots);
        let mut renamed = vec![None; old.len()];
        self.slots.reserve(old.len());
        let mut rename = |slot: &mut Slot| {
            *slot = *renamed[slot.index()].get_or_insert_with(|| {
                let info = &mut old[slot.index()];
                self.slots.push(SlotInfo { name: info.name.take(), ..*info });
                Slot(self.slots.len() as u32 - 1)
            });
        };
        for block in self.routines.iter_mut().chain([&mut self.body]) {
            visit_mut(block, &mut |stmt| stmt.rename(&mut rename));
        }
    }

    /// The routines, and then the body.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.routines.iter().chain([&self.body])
    }

    /// The most calls that a trial can make, if each loop has one round.
    pub fn most_calls(&self) -> u64 {
        fn calls(block: &[Stmt], of_routines: &[u64]) -> u64 {
            let of = |stmt: &Stmt| match stmt {
                Stmt::Call(routine) => of_routines[*routine].saturating_add(1),
                _ => stmt.blocks().map(|inner| calls(inner, of_routines)).max().unwrap_or(0),
            };
            block.iter().map(of).fold(0, u64::saturating_add)
        }
        let mut of_routines = Vec::new();
        self.routines.iter().for_each(|routine| of_routines.push(calls(routine, &of_routines)));
        calls(&self.body, &of_routines)
    }

    /// The slots that pass into or out of a routine: those that several of the blocks mention.
    pub fn passed_slots(&self) -> Vec<Slot> {
        if self.routines.is_empty() {
            return Vec::new();
        }
        let mut ends = vec![None; self.slots.len()];
        for (at, block) in self.blocks().enumerate() {
            visit(block, &mut |stmt| stmt.mentions(&mut |slot, _| ends[slot.index()].get_or_insert((at, at)).1 = at));
        }
        (0..)
            .map(Slot)
            .zip(ends)
            .filter(|(_, ends)| ends.is_some_and(|(first, last)| first < last))
            .map(|(slot, _)| slot)
            .collect()
    }

    /// Whether a `choose` or `oppose` still waits for a policy.
    pub fn has_decisions(&self) -> bool {
        any(&self.body, |stmt| matches!(stmt, Stmt::Let(_, Expr::Choose(_))))
    }
}

impl Stmt {
    /// Calls `each` on what this statement itself reads, leaving out the blocks inside it.
    pub fn reads(&self, each: &mut impl FnMut(Operand)) {
        match self {
            Stmt::Let(_, expr) => expr.reads(each),
            Stmt::If { test, .. } => each(*test),
            Stmt::Loop { times, .. } => times.iter().copied().for_each(each),
            Stmt::Scope(..) | Stmt::Exit(_) | Stmt::Call(_) => {}
            Stmt::Check { value, fault, .. } => {
                each(*value);
                fault.message.reads(each);
            }
            Stmt::Record { keys, value, .. } => keys.iter().chain([value]).copied().for_each(each),
            Stmt::Say(message) => message.reads(each),
        }
    }

    /// As [`Stmt::reads`], to rewrite them. A slot that holds an array or a pool must stay a slot.
    pub fn reads_mut(&mut self, each: &mut impl FnMut(&mut Operand)) {
        match self {
            Stmt::Let(_, expr) => expr.reads_mut(each),
            Stmt::If { test, .. } => each(test),
            Stmt::Loop { times, .. } => times.iter_mut().for_each(each),
            Stmt::Scope(..) | Stmt::Exit(_) | Stmt::Call(_) => {}
            Stmt::Check { value, fault, .. } => {
                each(value);
                if fault.message.has_holes() {
                    Arc::make_mut(fault).message.reads_mut(each);
                }
            }
            Stmt::Record { keys, value, .. } => keys.iter_mut().chain([value]).for_each(each),
            Stmt::Say(message) => message.reads_mut(each),
        }
    }

    /// Calls `each` on every slot that this statement itself reads or, with `true`, gives a value.
    pub fn mentions(&self, each: &mut impl FnMut(Slot, bool)) {
        self.reads(&mut |operand| operand.slot().into_iter().for_each(|slot| each(slot, false)));
        if let Stmt::Let(slot, _) = self {
            each(*slot, true);
        }
    }

    /// As [`Stmt::mentions`], to rewrite them.
    pub fn rename(&mut self, each: &mut impl FnMut(&mut Slot)) {
        self.reads_mut(&mut |operand| {
            if let Operand::Slot(slot) = operand {
                each(slot);
            }
        });
        if let Stmt::Let(slot, _) = self {
            each(slot);
        }
    }

    /// Whether this statement, or one in its blocks, passes `test`.
    pub fn any(&self, test: impl Fn(&Stmt) -> bool + Copy) -> bool {
        test(self) || self.blocks().any(|inner| any(inner, test))
    }

    /// Calls `each` on this statement, and then on all that it holds.
    #[inline]
    pub fn visit<'a>(&'a self, each: &mut impl FnMut(&'a Stmt)) {
        each(self);
        self.blocks().for_each(|inner| visit(inner, each));
    }

    #[inline]
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let (mut next, mut after) = match self {
            Stmt::If { then, otherwise, .. } => (Some(then), Some(otherwise)),
            Stmt::Loop { body, .. } | Stmt::Scope(_, body) => (Some(body), None),
            _ => (None, None),
        };
        std::iter::from_fn(move || std::mem::replace(&mut next, after.take()))
    }

    #[inline]
    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let (mut next, mut after) = match self {
            Stmt::If { then, otherwise, .. } => (Some(then), Some(otherwise)),
            Stmt::Loop { body, .. } | Stmt::Scope(_, body) => (Some(body), None),
            _ => (None, None),
        };
        std::iter::from_fn(move || std::mem::replace(&mut next, after.take()))
    }
}

/// Calls `each` on every statement, outer ones first.
pub fn visit<'a>(block: &'a [Stmt], each: &mut impl FnMut(&'a Stmt)) {
    block.iter().for_each(|stmt| stmt.visit(each));
}

/// Whether a statement at any depth passes `test`.
pub fn any(block: &[Stmt], test: impl Fn(&Stmt) -> bool + Copy) -> bool {
    block.iter().any(|stmt| stmt.any(test))
}

/// As [`visit`], to rewrite them.
pub fn visit_mut(block: &mut [Stmt], each: &mut impl FnMut(&mut Stmt)) {
    for stmt in block {
        each(stmt);
        stmt.blocks_mut().for_each(|inner| visit_mut(inner, each));
    }
}
