//! What is in sight at one point of a [proof](super::proof): how each name depends on a bag's order, and which cursors
//! may still be used.

use oddsmith_check::VariableId;
use oddsmith_check::tree::{Expr, Holds};
use rustc_hash::FxHashMap;

use super::variable;

/// Events are numbered in the order of the walk.
pub type Time = u64;

/// How a value depends on the order of the bag. A cursor has the time at which it was made.
#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Independent,
    /// A bag in a variable.
    Bag,
    /// A new list, in the order of a bag.
    Copy,
    /// A new list of cursors.
    Items(Time),
    /// An item of a bag, or a field of one, in its place.
    Item(Time),
    Position(VariableId, Time),
}

pub enum Failure {
    /// The order may show.
    Observed,
    /// A variable has turned out to be a bag, so the walk must start again.
    Learned,
}

pub type Checked<T> = Result<T, Failure>;

pub fn require(holds: bool) -> Checked<()> {
    if holds { Ok(()) } else { Err(Failure::Observed) }
}

impl Flow {
    pub fn cursor(self) -> Option<Time> {
        if let Flow::Items(made) | Flow::Item(made) | Flow::Position(_, made) = self { Some(made) } else { None }
    }

    pub fn is_list(self) -> bool {
        matches!(self, Flow::Bag | Flow::Copy | Flow::Items(_))
    }
}

#[derive(Clone, Copy)]
pub struct Named {
    pub flow: Flow,
    pub holds: Holds,
    pub declared: Time,
}

/// A loop through a bag, whose rounds must commute.
pub struct Round {
    pub cursor: VariableId,
    pub began: Time,
    pub writes: Vec<VariableId>,
    pub changes_bags: bool,
}

#[derive(Default)]
pub struct Scope {
    pub names: FxHashMap<VariableId, Named>,
    pub order: Vec<VariableId>,
    /// The cursors that may still be used, some with their variables.
    pub live: Vec<(Time, Option<VariableId>)>,
    now: Time,
    /// When a bag was last changed, and when the items of one last moved.
    changed: Time,
    pub moved: Time,
    pub rounds: Vec<Round>,
}

impl Scope {
    pub fn declare(&mut self, variable: VariableId, flow: Flow, holds: Holds) {
        let declared = self.tick();
        self.names.insert(variable, Named { flow, holds, declared });
        self.order.push(variable);
        self.live.extend(flow.cursor().map(|made| (made, Some(variable))));
    }

    /// Forgets all but the first so many names and cursors.
    pub fn close(&mut self, names: usize, live: usize) {
        self.order.drain(names..).for_each(|variable| _ = self.names.remove(&variable));
        self.live.truncate(live);
    }

    /// Notes a change to a bag, which may move its items.
    pub fn change(&mut self, moves: bool) {
        self.changed = self.tick();
        self.moved = if moves { self.changed } else { self.moved };
        self.rounds.iter_mut().for_each(|round| round.changes_bags = true);
    }

    pub fn tick(&mut self) -> Time {
        self.now += 1;
        self.now
    }

    /// What `variable` holds, where it is read other than through the `cursor` of a round.
    pub fn read(&self, expr: &Expr, variable: VariableId, cursor: Option<VariableId>) -> Checked<Flow> {
        let Named { flow, declared, .. } = *self.names.get(&variable).ok_or(Failure::Observed)?;
        for round in self.rounds.iter().filter(|round| declared < round.began && Some(round.cursor) != cursor) {
            require(!expr.origins.roots().chain([variable]).any(|root| round.writes.contains(&root)))?;
            require(flow == Flow::Independent || !round.changes_bags)?;
        }
        require(flow.cursor().is_none_or(|made| made > self.moved)).map(|()| flow)
    }

    /// The `var` that `target` is.
    pub fn own(&self, target: &Expr) -> Option<VariableId> {
        variable(target).filter(|name| self.names.get(name).is_some_and(|named| named.holds == Holds::Own))
    }

    pub fn is_bag(&self, variable: VariableId) -> bool {
        self.names.get(&variable).is_some_and(|named| named.flow == Flow::Bag)
    }

    pub fn may_break_tie(&self) -> Checked<()> {
        require(self.live.iter().all(|&(made, _)| made > self.changed))
    }
}
