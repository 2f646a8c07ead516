//! All that one pass of lowering keeps track of.

use std::rc::Rc;

use oddsmith_check::{Constant, DEPTH_LIMIT, GlobalId, Kind, SPELT, Type, VariableId};
use oddsmith_program::{Block, Label, Operand, Slot};
use oddsmith_syntax::Span;
use oddsmith_syntax::ast::Name;
use oddsmith_walk::complaint;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lower::code::number::Unit;
use crate::lower::code::{Emitter, Lowered};
use crate::lower::data::choices::Choices;
use crate::lower::data::shape::Shape;
use crate::lower::data::store::{Shapes, Stores};
use crate::lower::data::value::{StoreId, Value};
use crate::lower::input::Input;

/// A few seconds of work, and some hundreds of megabytes.
const STATEMENT_LIMIT: usize = 4_000_000;
const STEP_LIMIT: usize = 60_000_000;

pub type Work<'w, 'a, T> = &'w mut dyn FnMut(&mut Builder<'a>) -> Lowered<T>;

pub struct Builder<'a> {
    pub input: &'a Input<'a>,
    pub emit: Emitter,
    pub stores: Stores,
    /// What each cell holds on the path that is being written.
    pub cells: Vec<Value>,
    pub infos: Vec<CellInfo>,
    pub flow: Flow,
    pub names: Names,
    pub metrics: Metrics,
    pub memory: Memory,
    /// How many expressions are open.
    depth: usize,
}

pub struct CellInfo {
    pub name: Name,
    /// Names it from one pass to the next.
    pub key: u64,
    /// Tells it from every other cell of this pass.
    pub serial: usize,
    /// The store of each list or deck in it that has been changed, by the fields that lead there.
    pub stores: Vec<(Vec<usize>, StoreId)>,
    /// Whether it has been added to. One round of a loop is then enough to tell that it may go on growing.
    pub is_total: bool,
    /// How many loops, and how many branches, were open when it was made.
    pub loops: usize,
    pub branches: usize,
}

#[derive(Default)]
pub struct Flow {
    pub scopes: Vec<Scope>,
    pub jumps: Jumps,
    /// By the function with the units that it is given, and the serial number of each cell that it can reach.
    pub routines: FxHashMap<(u64, Vec<usize>), Rc<Routine>>,
    /// For each `Exit` written so far, its scope and the copies that go before it.
    pub exits: Vec<(Label, Block)>,
    pub labels: u32,
    /// How many branches are open that only some trials take.
    pub branches: usize,
    /// The most rounds of each open loop.
    pub loops: Vec<i64>,
}

/// The scopes that `break`, `continue` and `return` go to the end of.
#[derive(Clone, Copy, Default)]
pub struct Jumps {
    pub breaks: usize,
    pub continues: usize,
    /// With the function's position in the tree.
    pub returns: (usize, usize),
}

/// A stretch that can be left early, with the paths that have left it so far, each after its exit's number.
pub struct Scope {
    pub cells: usize,
    pub paths: Vec<(usize, Path)>,
}

/// One way to a place where paths meet.
pub struct Path {
    pub cells: Vec<Value>,
    pub value: Value,
    /// What runs last on it.
    pub code: Block,
}

/// Where a cell is kept once paths have met.
#[derive(Clone, Default)]
pub enum Plan {
    /// It is the same on every path.
    #[default]
    Same,
    Flat(Shape),
    Fields(Type, Vec<Plan>),
    Stored,
}

/// A [`Plan`] with its slots.
pub enum Target {
    Same(Value),
    Flat(Shape, Vec<Slot>),
    Fields(Type, Vec<Target>),
    Stored(StoreId),
}

pub struct Routine {
    /// Its position in the Program.
    pub at: usize,
    /// Where it takes each value, with its cell if it has one.
    pub entry: Vec<(Option<usize>, Target)>,
    /// Where it leaves the cells that it changes, and then its result. `None` if it never ends.
    pub exit: Option<Vec<(Option<usize>, Target)>>,
}

/// What a function does with the variables outside it, through the functions that it calls too.
#[derive(Default)]
pub struct Reach {
    pub reads: Vec<VariableId>,
    /// Those that it points at another record.
    pub rebinds: Vec<VariableId>,
    /// Those in which it gives a list, a deck or a record a new value.
    pub replaces: Vec<VariableId>,
}

#[derive(Default)]
pub struct Names {
    pub bound: FxHashMap<VariableId, Bound>,
    /// The cell of each variable that has a value of its own.
    pub roots: FxHashMap<VariableId, usize>,
    pub watches: Vec<Watch>,
    /// The variables of the open blocks, each with the kind of its first value.
    pub open: Vec<(VariableId, Kind)>,
}

#[derive(Clone)]
pub struct Bound {
    pub meaning: Meaning,
    /// The cell that says whether the list that it names an item of has been replaced since.
    pub replaced: Option<usize>,
}

#[derive(Clone)]
pub enum Meaning {
    Fixed(Value),
    /// The cell that holds the place that it names at present.
    Movable(usize),
}

#[derive(Clone)]
pub struct Watch {
    pub watched: Meaning,
    /// Whether it is the list that a loop goes through, and not an item.
    pub is_list: bool,
    pub flag: usize,
}

/// What the words of a metric, or of one of its keys, stand for.
#[derive(Clone, Default)]
pub enum Scale {
    #[default]
    Unused,
    Number(Unit),
    Truth,
    Enum(Type),
    Labels(Choices),
}

/// The cells that one metric keeps through a trial.
#[derive(Clone, Copy)]
pub struct MetricCells {
    /// Whether it has been recorded.
    pub seen: usize,
    /// The keys that it last had, or else a list of all that it has had.
    pub last: [usize; 2],
    pub keys: usize,
    pub totals: usize,
}

#[derive(Default)]
pub struct Metrics {
    pub cells: Vec<MetricCells>,
    /// For each total: how many values each of its keys had at the start of this pass, if those are few.
    pub layouts: FxHashMap<usize, Vec<Option<usize>>>,
    /// What probes read: a metric, its keys, and the first of two cells, for whether it was recorded and its value.
    pub probed: Vec<(usize, Vec<Constant>, usize)>,
    /// The scope of the probe that is being lowered, and whether its tests are done.
    pub probe: Option<(usize, bool)>,
}

/// A variable that holds decks, or a field of a type that does.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum DeckName {
    Variable(VariableId),
    Field(GlobalId, usize),
}

/// What one pass hands on to the next.
#[derive(Default)]
pub struct Memory {
    /// By the keys of a loop and of a cell that it changes, or of a routine and the position of a value that it takes.
    pub heads: FxHashMap<(u64, u64), Plan>,
    /// How much room has been made for each place that adds to a list or deck.
    pub granted: FxHashMap<u64, i64>,
    /// For each metric and then each probe: the value's scale, and those of its keys.
    pub scales: Vec<[Scale; 3]>,
    /// What is too much work to be worked out ahead.
    pub too_long: FxHashSet<Span>,
    /// For each function, if the trial is so large that it shares them.
    pub reaches: Rc<[Reach]>,
    /// The decks that are hands, once they have been looked for.
    pub hands: Option<FxHashSet<DeckName>>,
    pub steps: usize,
}

impl<'a> Builder<'a> {
    pub fn new(input: &'a Input<'a>, shapes: Shapes, memory: Memory) -> Self {
        let emit = Emitter::new(input.options.capacities.clone());
        let (cells, infos, flow, names, metrics) = Default::default();
        Self { input, emit, stores: Stores::new(shapes), cells, infos, flow, names, metrics, memory, depth: 0 }
    }

    /// Does `work` with `span` as the place of its errors.
    pub fn at<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        let outer = self.emit.span;
        self.emit.span = if span.file == SPELT { outer } else { span };
        self.depth += 1;
        let lowered = self.spend(1).and_then(|()| work(self));
        (self.emit.span, self.depth) = (outer, self.depth - 1);
        lowered
    }

    pub fn spend(&mut self, steps: usize) -> Lowered<()> {
        self.memory.steps += steps;
        if self.depth > 2 * DEPTH_LIMIT {
            let complaint = complaint::too_deep();
            return self.refuse(complaint.message.fill(|_| String::new()), &complaint.fix);
        }
        if self.emit.written > STATEMENT_LIMIT || self.memory.steps > STEP_LIMIT {
            let fix = "call a function from one loop, and not many times over from other functions";
            return self.refuse("the scenario is too large once its calls are written out", fix);
        }
        Ok(())
    }

    /// An error whichever way the dice fall.
    pub fn refuse<T>(&self, message: impl Into<String>, fix: &str) -> Lowered<T> {
        Err(self.emit.site().error(message).help(fix).into())
    }

    /// Does `work` with its statements going to the end of `block`.
    pub fn in_block<T>(&mut self, block: Block, work: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = std::mem::replace(&mut self.emit.code, block);
        let done = work(self);
        (std::mem::replace(&mut self.emit.code, outer), done)
    }

    /// Does `work`, and then ends the cells and names that it made.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (cells, watches, open) = (self.cells.len(), self.names.watches.len(), self.names.open.len());
        let done = work(self);
        self.cells.truncate(cells);
        self.infos.truncate(cells);
        self.names.watches.truncate(watches);
        self.names.open.truncate(open);
        done
    }

    /// A new cell, which lasts until the end of the innermost [`Builder::scoped`].
    pub fn cell(&mut self, name: &Name, value: Value) -> usize {
        let (key, loops, branches) =
            (self.emit.key((name, self.cells.len())), self.flow.loops.len(), self.flow.branches);
        self.memory.steps += 1;
        let (name, serial) = (name.clone(), self.memory.steps);
        self.infos.push(CellInfo { name, key, serial, stores: Vec::new(), is_total: false, loops, branches });
        self.cells.push(value);
        self.cells.len() - 1
    }

    /// The values that `work` leaves in cells that start with `first`. They go by the text of what is being lowered.
    pub fn gather<const N: usize>(
        &mut self,
        first: [Value; N],
        work: impl FnOnce(&mut Self, [usize; N]) -> Lowered<()>,
    ) -> Lowered<[Value; N]> {
        self.scoped(|b| {
            let name = b.text();
            let cells = first.map(|value| b.cell(&name, value));
            work(b, cells).map(|()| cells.map(|cell| std::mem::take(&mut b.cells[cell])))
        })
    }

    /// The start of what is being lowered, to name it in messages.
    pub fn text(&self) -> Name {
        let spelt = self.input.sources.snippet(self.emit.span);
        spelt[..spelt.floor_char_boundary(60)].into()
    }

    /// Lets messages call the slots of `value` by `name`, unless they have one.
    pub fn name_slots(&mut self, value: &Value, name: &Name) {
        let words = match value {
            Value::Number(number) => [number.word.slot(), None],
            Value::Pool(pool) => [pool.total.word.slot(), pool.dice],
            Value::Truth(Operand::Slot(slot)) | Value::Enum(_, Operand::Slot(slot)) => [Some(*slot), None],
            Value::OneOf(_, position) => [position.slot(), None],
            Value::Record(of, fields) => {
                let rolled = of.members.iter().zip(fields.iter()).filter(|(_, field)| field.constant().is_none());
                return rolled.for_each(|(member, field)| self.name_slots(field, &format!("{name}.{member}").into()));
            }
            Value::Stored(view) if self.stores.get(view.store).owner.is_none() && view.steps.is_empty() => {
                // Until now it has gone by the text of its expression.
                let slots = self.stores.get(view.store).slots.iter();
                return slots.for_each(|slot| self.emit.program.slots[slot.index()].name = Some(name.clone()));
            }
            _ => return value.parts().iter().for_each(|part| self.name_slots(part, name)),
        };
        for slot in words.into_iter().flatten() {
            self.emit.program.slots[slot.index()].name.get_or_insert_with(|| name.clone());
        }
    }
}
