//! Finds a read that a change has missed, because the change went to a copy that nobody asked for.
//!
//! After `var duel = Duel(defender: tal)`, the two are *linked*. A change to one side leaves the same part of the
//! other *stale* until that is given a new value, and reading something stale is the mistake. This is a forward
//! data-flow analysis over the typed tree, which tells fields apart but not the items of a list.

use std::collections::{BTreeMap, BTreeSet};

use oddsmith_syntax::{Diagnostic, Span};

use crate::origin::Path;
use crate::tree::{Action, Binding, Block, Expr, Holds, Node, Stmt, Tree, changed};
use crate::{Builtin, Kind, Origins, VariableId};

/// How many states at a function's entry are each followed whole, which is the more exact. It bounds the
/// times that a function's body is gone through in that way.
const MOST_STATES: usize = 16;

/// A change inside `from` leaves `to` stale.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    from: Path,
    to: Path,
    copied: Span,
    /// Whether `from` is the copy, and not the original.
    is_copy: bool,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    links: BTreeSet<Link>,
    /// Each with where the copy was made, and where the change was.
    stale: BTreeMap<Path, (Span, Span)>,
}

struct Analysis<'t> {
    tree: &'t Tree,
    state: State,
    /// The state after each function, by the state before it.
    calls: Vec<BTreeMap<State, State>>,
    /// By function: the variables that it declares.
    locals: Vec<BTreeSet<VariableId>>,
    found: Option<Diagnostic>,
}

pub fn first_read(tree: &Tree) -> Option<Diagnostic> {
    let (calls, locals) = tree.functions.iter().map(|function| (BTreeMap::new(), declared_in(&function.body))).unzip();
    let mut analysis = Analysis { tree, state: State::default(), calls, locals, found: None };
    for body in [&tree.trial].into_iter().chain(tree.tests.iter().map(|test| &test.body)) {
        analysis.state = State::default();
        analysis.block(body);
    }
    analysis.found
}

fn declared_in(body: &Block) -> BTreeSet<VariableId> {
    fn add(block: &Block, found: &mut BTreeSet<VariableId>) {
        for stmt in &block.stmts {
            if let Action::Bind(binding) = &stmt.action {
                found.insert(binding.variable);
            }
            stmt.body().into_iter().for_each(|body| add(body, found));
        }
    }
    let mut found = BTreeSet::new();
    add(body, &mut found);
    body.visit(&mut |expr| expr.blocks().for_each(|block| add(block, &mut found)));
    found
}

impl State {
    fn forget(&mut self, ended: &BTreeSet<VariableId>) {
        self.links.retain(|Link { from, to, .. }| !ended.contains(&from.root) && !ended.contains(&to.root));
        self.stale.retain(|path, _| !ended.contains(&path.root));
    }

    fn merge(&mut self, other: State) {
        self.links.extend(other.links);
        self.stale.extend(other.stale);
    }

    /// Forgets all about `place`, which has a new value.
    fn renew(&mut self, place: &Path) {
        self.links.retain(|Link { from, to, .. }| place.way_to(from).is_none() && place.way_to(to).is_none());
        self.stale.retain(|path, _| place.way_to(path).is_none());
    }

    /// Notes a change to `place`. Putting something else there changes only what it is a part of.
    fn change(&mut self, place: &Path, is_replaced: bool, span: Span) {
        for Link { from, to, copied, .. } in &self.links {
            if let Some(steps) = from.way_to(place).filter(|steps| !(is_replaced && steps.is_empty())) {
                self.stale.entry(to.then(steps)).or_insert((*copied, span));
            }
        }
    }

    /// Says whether `value` is a copy of `place` that is being put back, as in `grid[y] = row`, with its changes.
    fn take_back(&mut self, place: &Path, value: &Origins) -> bool {
        let is_put_back = |from: &Path| value.copies().any(|(at, original, _)| at.is_empty() && original == from);
        let made = self.links.iter().filter(|Link { from, to, .. }| to == place && is_put_back(from));
        let made: Vec<Span> = made.map(|link| link.copied).collect();
        self.stale.retain(|path, (copied, _)| place.way_to(path).is_none() || !made.contains(copied));
        !made.is_empty()
    }

    /// With `both_ways`, a copy that lies inside a variable is stale in its turn if the original changes.
    fn link(&mut self, place: &Path, value: &Origins, both_ways: bool) {
        for (at, original, span) in value.copies().filter(|(_, original, _)| original.root != place.root) {
            let copy = place.then(at);
            // A copy of a copy stands for the first original too.
            let through = |link: &Link| match (original.way_to(&link.from), link.from.way_to(original)) {
                (Some(steps), _) => Some((copy.then(steps), link.to.clone())),
                (_, steps) => steps.map(|steps| (copy.clone(), link.to.then(steps))),
            };
            let earlier = self.links.iter().filter(|link| link.is_copy && link.to.root != place.root);
            let pairs: Vec<_> = earlier.filter_map(through).chain([(copy.clone(), original.clone())]).collect();
            self.links.extend(pairs.into_iter().map(|(from, to)| Link { from, to, copied: span, is_copy: true }));
            if both_ways && !copy.steps.is_empty() && !original.is_in_list() {
                self.links.insert(Link { from: original.clone(), to: copy, copied: span, is_copy: false });
            }
        }
    }
}

impl Analysis<'_> {
    fn block(&mut self, block: &Block) {
        block.stmts.iter().for_each(|stmt| self.stmt(stmt));
        block.value.iter().for_each(|value| self.expr(value));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match &stmt.action {
            Action::Bind(binding) => {
                self.expr(&binding.value);
                self.bind(binding);
            }
            Action::Rebind(variable, value) => {
                self.expr(value);
                self.declare(*variable, value, false);
            }
            Action::Assign { target, op: None, value } => {
                target.children(&mut |part| self.expr(part));
                self.expr(value);
                self.write(target, Some(value), true);
            }
            Action::Assign { target, .. } => {
                stmt.exprs(&mut |expr| self.expr(expr));
                self.write(target, None, true);
            }
            Action::Append { target, items } => {
                stmt.exprs(&mut |expr| self.expr(expr));
                self.write(target, Some(items), false);
            }
            // A message is only for show.
            Action::Say(_) => {}
            _ => {
                stmt.exprs(&mut |expr| self.expr(expr));
                stmt.body().into_iter().for_each(|body| {
                    self.repeatedly(&mut |it| {
                        it.block(body);
                        if let Action::While(test, _) = &stmt.action {
                            it.expr(test);
                        }
                    })
                });
            }
        }
    }

    /// Does `round` any number of times, to a fixed point. The state only grows, so that comes.
    fn repeatedly(&mut self, round: &mut dyn FnMut(&mut Self)) {
        loop {
            let before = self.state.clone();
            round(self);
            self.state.merge(before.clone());
            if self.state.links == before.links && self.state.stale.keys().eq(before.stale.keys()) {
                return;
            }
        }
    }

    fn bind(&mut self, binding: &Binding) {
        if !matches!(binding.holds, Holds::Value | Holds::Place) {
            self.declare(binding.variable, &binding.value, true);
        }
    }

    fn declare(&mut self, variable: VariableId, value: &Expr, is_new: bool) {
        self.state.renew(&Path::of(variable));
        self.state.link(&Path::of(variable), &value.origins, is_new);
    }

    fn write(&mut self, target: &Expr, value: Option<&Expr>, is_replaced: bool) {
        let is_certain = target.origins.places().count() == 1;
        for place in target.origins.places() {
            self.state.change(place, is_replaced, target.span);
            let is_one_place = is_replaced && is_certain && !place.is_in_list();
            if is_one_place {
                self.state.renew(place);
            }
            match value {
                Some(value) if is_replaced && self.state.take_back(place, &value.origins) => {}
                Some(value) => {
                    self.state.link(place, &value.origins, is_one_place && matches!(value.kind, Kind::Record(_)))
                }
                None => {}
            }
        }
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.node {
            Node::If(arms, otherwise) => {
                let mut after = State::default();
                for (test, block) in arms {
                    self.expr(test);
                    let before = self.state.clone();
                    self.block(block);
                    after.merge(std::mem::replace(&mut self.state, before));
                }
                self.block(otherwise);
                return self.state.merge(after);
            }
            Node::Block(block) => return self.block(block),
            Node::Fold(..) if !expr.effects.writes.is_empty() => {
                self.repeatedly(&mut |it| expr.children(&mut |part| it.expr(part)))
            }
            _ => expr.children(&mut |part| self.expr(part)),
        }
        match &expr.node {
            Node::Call(function, args) => {
                args.iter().for_each(|arg| self.bind(arg));
                self.call(*function);
                // What the arguments were linked to no longer matters, and would only tell calls apart.
                args.iter().for_each(|arg| self.state.renew(&Path::of(arg.variable)));
            }
            Node::Copy(inner, keeps) if keeps.is_empty() => self.read(inner, true),
            Node::Builtin(Builtin::Deck, cards) => self.read(&cards[0], true),
            Node::Builtin(builtin, args) => changed(*builtin, args).for_each(|deck| self.write(deck, None, false)),
            Node::Compare(..) => expr.children(&mut |side| self.read(side, true)),
            Node::Variable(_) | Node::Field(..) | Node::Item(..) => self.read(expr, false),
            _ => {}
        }
    }

    /// Past a few states, it follows each link and stale place by itself, since the states could double at each level
    /// of calls. They hardly bear on each other (Reps, Horwitz and Sagiv's "distributive" problems, 1995).
    fn call(&mut self, function: usize) {
        if self.calls[function].len() < MOST_STATES {
            return self.follow(function);
        }
        let State { links, stale } = std::mem::take(&mut self.state);
        let links = links.into_iter().map(|link| State { links: [link].into(), ..State::default() });
        let stale = stale.into_iter().map(|place| State { stale: [place].into(), ..State::default() });
        let mut after = State::default();
        for one in links.chain(stale).chain([State::default()]) {
            self.state = one;
            self.follow(function);
            after.merge(std::mem::take(&mut self.state));
        }
        self.state = after;
    }

    fn follow(&mut self, function: usize) {
        if let Some(after) = self.calls[function].get(&self.state) {
            self.state = after.clone();
            return;
        }
        let (before, body) = (self.state.clone(), &self.tree.functions[function].body);
        self.block(body);
        self.state.forget(&self.locals[function]);
        self.calls[function].insert(before, self.state.clone());
    }

    /// With `is_whole`, all that lies inside it is read too.
    fn read(&mut self, expr: &Expr, is_whole: bool) {
        let is_hit =
            |stale: &Path, place: &Path| stale.way_to(place).is_some() || (is_whole && place.way_to(stale).is_some());
        let places: Vec<_> =
            if is_whole { expr.origins.all_places().collect() } else { expr.origins.places().collect() };
        let mut stale = self.state.stale.iter();
        let Some((path, &(copied, changed))) = stale.find(|(stale, _)| places.iter().any(|place| is_hit(stale, place)))
        else {
            return;
        };
        let name = &self.tree.variable(path.root).name;
        self.found.get_or_insert_with(|| {
            Diagnostic::new(changed, format!("this change does not reach `{name}`, since one is a copy of the other"))
                .related(copied, "the copy is made here")
                .related(expr.span, "this then reads the old value")
                .help("use only one of the two from the copy on; if they are meant to differ, write copy(...) round it")
        });
    }
}
