//! Proves that the odds of all that a trial records are the same however a list is permuted.
//!
//! It walks the trial, through every call, and follows where the list's order can flow. The order may go into other
//! lists, which must then be bags too, and be lost in a sum, a count or a sort. An item may be singled out only by a
//! *cursor*, which a permutation would carry along with the item:
//!
//! - One that is picked with even chances, as by `pick(list)` or `list[d10]`.
//! - The first of the best, as by `argmin(list)`, where those that tie are equal. Which of them is first shows only
//!   against another cursor, and only if the list has changed since that one was made.
//! - Each in turn, in a loop whose rounds commute: they change only their own item, and add to totals and bags.
//!
//! Anything else fails the proof.

use oddsmith_check::tree::{Action, Binding, Block, Clause, Expr, Faces, Fold, Generator, Holds, Node, Stmt};
use oddsmith_check::{Builtin, Constant, GlobalId, Kind, VariableId};
use oddsmith_syntax::ast::{Comparison, Operator};
use rustc_hash::FxHashSet;

use super::scope::{Checked, Failure, Flow, Round, Scope, Time, require};
use super::survey::Survey;
use super::{Point, Sort, fields, variable};

/// The most expressions to walk for all lists together, which takes some tens of milliseconds. Loops are walked
/// twice, so deep nests could take for ever.
const MOST_STEPS: u64 = 1_000_000;

#[derive(Default)]
pub struct Proof {
    pub is_deck: bool,
    pub members: Vec<VariableId>,
    pub sorts: Vec<(Point, Sort)>,
    pub lengths: Vec<(*const Expr, (Expr, VariableId))>,
}

struct Walk<'p, 't> {
    survey: &'p mut Survey<'t>,
    list: VariableId,
    /// The `var`s that earlier walks found to be bags.
    bags: &'p mut FxHashSet<VariableId>,
    proof: Proof,
    scope: Scope,
    /// How many of the scope's rounds a `break` and a `return` stay inside.
    exits: [usize; 2],
    /// How many expressions are being worked out, now and where the list was declared.
    depth: usize,
    home: usize,
    item: Kind,
    /// How often the list has been changed: so far, when it was last sorted, and at each of the sorts.
    edits: usize,
    sorted_at: Option<usize>,
    edits_at_sorts: Vec<usize>,
    needs_list: bool,
    is_resized: bool,
}

pub fn prove(survey: &mut Survey, list: VariableId) -> Option<Proof> {
    let (mut bags, trial) = (FxHashSet::from_iter([list]), &survey.tree.trial);
    loop {
        let mut walk = Walk::new(survey, list, &mut bags);
        match walk.block(trial) {
            Ok(_) => return Some(walk.finish()),
            Err(Failure::Learned) => {}
            Err(Failure::Observed) => return None,
        }
    }
}

fn is_one(expr: &Expr) -> bool {
    match &expr.bare().node {
        Node::Number { value, .. } => Constant::from(*value) == Constant::whole(1),
        node => *node == Node::Constant(Constant::whole(1)),
    }
}

fn has_parts(kind: &Kind) -> bool {
    kind.options().iter().any(Kind::has_parts)
}

fn holds_records(list: &Expr) -> bool {
    list.kind.item().is_none_or(|item| has_parts(&item))
}

impl<'p, 't> Walk<'p, 't> {
    fn new(survey: &'p mut Survey<'t>, list: VariableId, bags: &'p mut FxHashSet<VariableId>) -> Self {
        let (proof, scope, exits) = Default::default();
        let (depth, home, item, edits, sorted_at, edits_at_sorts, needs_list, is_resized) = Default::default();
        Self {
            survey,
            list,
            bags,
            proof,
            scope,
            exits,
            depth,
            home,
            item,
            edits,
            sorted_at,
            edits_at_sorts,
            needs_list,
            is_resized,
        }
    }

    fn finish(mut self) -> Proof {
        // A sort merges states only for the changes that come after it.
        let mut edits = self.edits_at_sorts.iter();
        self.proof.sorts.retain(|_| edits.next() != Some(&self.edits));
        let is_card =
            matches!(self.item, Kind::Number | Kind::Truth | Kind::Enum(_) | Kind::Label { .. } | Kind::Record(_));
        Proof { is_deck: is_card && self.is_resized && !self.needs_list, ..self.proof }
    }

    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let (names, live) = (self.scope.order.len(), self.scope.live.len());
        work(self).inspect(|_| self.scope.close(names, live))
    }

    fn declare(&mut self, variable: VariableId, flow: Flow, holds: Holds) {
        self.scope.declare(variable, flow, holds);
        self.proof.members.extend((flow != Flow::Independent).then_some(variable));
    }

    fn change(&mut self, target: &Expr, moves: bool) {
        self.scope.change(moves);
        if variable(target) == Some(self.list) {
            self.item = target.kind.item().unwrap_or_default();
        }
        self.edits += usize::from(target.origins.roots().any(|root| root == self.list));
    }

    /// The field to tell items of this kind apart by, if any, and its kind.
    fn key(&self, item: &Kind) -> Option<(Option<(GlobalId, usize)>, Kind)> {
        let Kind::Record(of) = item else { return Some((None, item.clone())) };
        let field = fields::only_varying(self.survey.tree, of)?;
        Some((Some((of.id, field)), self.survey.tree.global(of.id).fields[field].clone()))
    }

    fn sort_at(&mut self, point: Point) {
        let is_free =
            self.depth == self.home && self.scope.live.is_empty() && self.scope.names.contains_key(&self.list);
        if is_free
            && self.sorted_at.replace(self.edits) != Some(self.edits)
            && self.proof.sorts.iter().all(|(known, _)| *known != point)
            && let Some((field, kind @ (Kind::Number | Kind::Truth | Kind::Enum(_)))) = self.key(&self.item)
        {
            self.proof.sorts.push((point, Sort { list: self.list, field, kind }));
            self.edits_at_sorts.push(self.edits);
        }
    }

    fn block(&mut self, block: &'t Block) -> Checked<Flow> {
        self.scoped(|walk| {
            let outer = walk.scope.live.len();
            for (at, stmt) in block.stmts.iter().enumerate() {
                walk.stmt(stmt)?;
                let mut own = walk.scope.live.split_off(outer);
                own.retain(|(_, name)| name.is_some_and(|name| walk.survey.is_mentioned(name, block, at + 1)));
                walk.scope.live.extend(own);
                walk.sort_at(Point::After(stmt));
            }
            block.value.as_ref().map_or(Ok(Flow::Independent), |value| walk.value(value))
        })
    }

    fn stmt(&mut self, stmt: &'t Stmt) -> Checked<()> {
        match &stmt.action {
            Action::Bind(binding) => {
                self.given(binding).map(|flow| self.declare(binding.variable, flow, binding.holds))
            }
            Action::Rebind(name, value) => require(self.scope.read(value, *name, None)? == Flow::Independent)
                .and_then(|()| self.independent(value)),
            Action::Assign { target, op, value } => self.assign(target, *op, value),
            Action::Append { target, items } => self.append(target, items),
            Action::While(test, body) => self.looped(body, None, |walk| walk.independent(test)),
            Action::Repeat(times, body) => self.independent(times).and_then(|()| self.looped(body, None, |_| Ok(()))),
            Action::For(name, list, body) => self.scoped(|walk| {
                let (flow, began) = (walk.each_of(*name, list)?, walk.scope.tick());
                walk.declare(*name, flow, Holds::Place);
                let round = || Round { cursor: *name, began, writes: body.effects().writes, changes_bags: false };
                walk.looped(body, (flow != Flow::Independent).then(round), |_| Ok(()))
            }),
            Action::Break => require(self.exits[0] == self.scope.rounds.len()),
            Action::Return(value) => {
                require(self.exits[1] == self.scope.rounds.len())?;
                value.iter().try_for_each(|value| self.independent(value))
            }
            Action::Record { keys, value, .. } => {
                require(self.scope.rounds.is_empty())?;
                keys.iter().chain([value]).try_for_each(|part| self.independent(part))
            }
            Action::Assert(claim) => self.independent(&claim.test),
            Action::Continue | Action::Say(_) => Ok(()),
            // A sort is better made once after a branch than in each arm, unless an arm has a loop to gain by it.
            Action::Expr(expr) if matches!(expr.node, Node::If(..) | Node::Block(_)) && has_loop(expr) => {
                self.flow(expr).map(drop)
            }
            Action::Expr(expr) => self.expr(expr).map(drop),
        }
    }

    /// The second walk of a body meets what the first has changed.
    fn looped(
        &mut self,
        body: &'t Block,
        round: Option<Round>,
        head: impl Fn(&mut Self) -> Checked<()>,
    ) -> Checked<()> {
        let (exits, rounds) = (self.exits, self.scope.rounds.len());
        self.exits[0] = rounds;
        self.scope.rounds.extend(round);
        for _ in 0..2 {
            head(self)?;
            self.block(body)?;
            self.sort_at(Point::EndOfRound(body));
        }
        self.scope.rounds.truncate(rounds);
        self.exits = exits;
        Ok(())
    }

    /// The bag in sight that a variable is a position in.
    fn bag_at(&self, position: VariableId) -> Option<VariableId> {
        self.survey.positions.get(&position)?.iter().copied().find(|&list| self.scope.is_bag(list))
    }

    /// What a variable is to hold.
    fn given(&mut self, Binding { variable, holds, value }: &'t Binding) -> Checked<Flow> {
        if let Some(list) = self.bag_at(*variable) {
            require(matches!(holds, Holds::Value | Holds::Argument))?;
            return self.position(value, list).map(|made| Flow::Position(list, made));
        }
        let flow = if *holds == Holds::Place { self.expr(value)? } else { self.value(value)? };
        if *variable == self.list {
            (self.home, self.item, self.sorted_at) = (self.depth, value.kind.item().unwrap_or_default(), None);
        }
        let is_bag = *holds == Holds::Own && matches!(value.kind, Kind::List(..)) && self.bags.contains(variable);
        Ok(match flow {
            Flow::Independent if is_bag && value.origins.is_live() => return Err(Failure::Observed),
            Flow::Independent if is_bag => Flow::Bag,
            Flow::Copy => Flow::Bag,
            flow => flow,
        })
    }

    /// For a list that is given items in an order that is not to be relied on.
    fn learn_bag(&mut self, target: &Expr) -> Checked<()> {
        let is_new = self.scope.own(target).is_some_and(|name| self.bags.insert(name));
        Err(if is_new { Failure::Learned } else { Failure::Observed })
    }

    fn assign(&mut self, target: &'t Expr, op: Option<Operator>, value: &'t Expr) -> Checked<()> {
        // Additions to a total commute.
        if self.scope.own(target).is_some() && matches!(op, Some(Operator::Add | Operator::Subtract)) {
            return self.independent(value);
        }
        match (self.expr(target)?, self.value(value)?) {
            (Flow::Independent, Flow::Independent) => {}
            (Flow::Independent, Flow::Copy) => self.learn_bag(target)?,
            (Flow::Bag, Flow::Independent | Flow::Copy) => self.change(target, true),
            (Flow::Item(made), Flow::Independent) if made > self.scope.moved => {
                self.needs_list = true;
                self.change(target, false);
            }
            _ => require(false)?,
        }
        Ok(())
    }

    fn append(&mut self, target: &'t Expr, items: &'t Expr) -> Checked<()> {
        // Additions to a bag commute.
        let outer = self.scope.own(target).map(|name| self.scope.names[&name]);
        let flow = outer.map_or_else(|| self.expr(target), |named| Ok(named.flow))?;
        let is_in_turn = outer.zip(self.scope.rounds.last()).is_some_and(|(named, round)| named.declared < round.began);
        match (flow, self.value(items)?) {
            (Flow::Independent, Flow::Independent) if !is_in_turn => {}
            (Flow::Independent, Flow::Independent | Flow::Copy) => self.learn_bag(target)?,
            (Flow::Bag, Flow::Independent | Flow::Copy) => {
                // A loop through a deck would see what is added.
                self.needs_list |= !self.scope.live.is_empty();
                self.is_resized |= target.origins.roots().any(|root| root == self.list);
                self.change(target, false);
            }
            _ => require(false)?,
        }
        Ok(())
    }

    fn independent(&mut self, expr: &'t Expr) -> Checked<()> {
        require(self.value(expr)? == Flow::Independent)
    }

    /// As [`Walk::expr`], where a number is read out of its place.
    fn value(&mut self, expr: &'t Expr) -> Checked<Flow> {
        let live = self.scope.live.len();
        Ok(match self.expr(expr)? {
            Flow::Item(_) if !has_parts(&expr.kind) => {
                self.scope.live.truncate(live);
                Flow::Independent
            }
            flow => flow,
        })
    }

    fn expr(&mut self, expr: &'t Expr) -> Checked<Flow> {
        self.depth += 1;
        let flow = self.flow(expr)?;
        self.depth -= 1;
        Ok(flow)
    }

    /// Leaves the result live, if it is a cursor.
    fn flow(&mut self, expr: &'t Expr) -> Checked<Flow> {
        self.survey.steps += 1;
        require(self.survey.steps < MOST_STEPS)?;
        let flow = self.scoped(|walk| walk.node(expr))?;
        self.scope.live.extend(flow.cursor().map(|made| (made, None)));
        require(!matches!(flow, Flow::Position(..))).map(|()| flow)
    }

    fn node(&mut self, expr: &'t Expr) -> Checked<Flow> {
        Ok(match &expr.node {
            Node::Variable(name) => self.scope.read(expr, *name, None)?,
            Node::Field(owner, _) => match self.expr(owner)? {
                Flow::Item(made) if !has_parts(&expr.kind) => Flow::Item(made),
                flow => require(flow == Flow::Independent).map(|()| flow)?,
            },
            Node::Item(list, at) => match variable(list) {
                Some(name) if self.scope.is_bag(name) => {
                    self.scope.read(list, name, variable(at.bare()))?;
                    Flow::Item(self.position(at, name)?)
                }
                _ => self.children(expr)?,
            },
            Node::As(inner) if matches!((&inner.kind, &expr.kind), (Kind::List(..), Kind::List(..))) => {
                self.expr(inner)?
            }
            Node::Copy(inner, kept) => match self.value(inner)? {
                flow if !kept.is_empty() => flow,
                flow if flow.is_list() => Flow::Copy,
                _ => Flow::Independent,
            },
            Node::Compare(how, left, right) => {
                let [left, right] = [self.value(left)?, self.value(right)?];
                require(!left.is_list() && (!right.is_list() || matches!(how, Comparison::In | Comparison::NotIn)))?;
                require(left.cursor().is_none_or(|made| made > self.scope.moved)).map(|()| Flow::Independent)?
            }
            Node::If(arms, _) => {
                arms.iter().try_for_each(|(test, _)| self.independent(test))?;
                let mut flow = Flow::Independent;
                for block in expr.blocks() {
                    match self.block(block)? {
                        _ if expr.kind == Kind::Nothing => {}
                        Flow::Copy if !expr.origins.is_live() => (flow, self.needs_list) = (Flow::Copy, true),
                        own => require(own == Flow::Independent)?,
                    }
                }
                flow
            }
            Node::Block(block) => self.block(block)?,
            Node::Call(function, args) => self.call(*function, args)?,
            Node::Fold(fold, generator) => self.fold(expr, *fold, generator)?,
            Node::Builtin(builtin, args) => self.builtin(expr, *builtin, args)?,
            _ => self.children(expr)?,
        })
    }

    fn children(&mut self, expr: &'t Expr) -> Checked<Flow> {
        let mut parts = Vec::new();
        expr.children(&mut |part| parts.push(part));
        parts.into_iter().try_for_each(|part| self.independent(part)).map(|()| Flow::Independent)
    }

    fn call(&mut self, function: usize, args: &'t [Binding]) -> Checked<Flow> {
        let given = args.iter().map(|arg| self.given(arg)).collect::<Checked<Vec<_>>>()?;
        args.iter().zip(given).for_each(|(arg, flow)| self.declare(arg.variable, flow, arg.holds));
        let (exits, function) = (self.exits, &self.survey.tree.functions[function]);
        self.exits[1] = self.scope.rounds.len();
        let flow = self.block(&function.body)?;
        self.exits = exits;
        // With a `return` as well, the result could be either of two lists.
        let mut returns = false;
        if flow != Flow::Independent && function.kind != Kind::Nothing {
            function.body.visit_stmts(&mut |stmt| returns |= matches!(stmt.action, Action::Return(_)));
            return require(!returns && !matches!(function.kind, Kind::Mixed(_))).map(|()| flow);
        }
        Ok(Flow::Independent)
    }

    fn builtin(&mut self, expr: &'t Expr, builtin: Builtin, args: &'t [Expr]) -> Checked<Flow> {
        if let (Builtin::Remove, [list, at]) = (builtin, args)
            && let Some(name) =
                variable(list).filter(|&name| matches!(self.scope.read(list, name, None), Ok(Flow::Bag)))
        {
            self.position(at, name)?;
            self.change(list, true);
            return Ok(Flow::Independent);
        }
        let flows = args.iter().map(|arg| self.value(arg)).collect::<Checked<Vec<_>>>()?;
        let are_lists = flows.iter().all(|flow| flow.is_list() || *flow == Flow::Independent);
        Ok(match (builtin, &flows[..]) {
            _ if flows.iter().all(|&flow| flow == Flow::Independent) => Flow::Independent,
            (Builtin::Len | Builtin::Deck, _) if are_lists => Flow::Independent,
            (Builtin::Put, [Flow::Independent, Flow::Copy]) if matches!(args[0].kind, Kind::Deck(..)) => {
                Flow::Independent
            }
            (Builtin::Pick, [Flow::Bag | Flow::Copy]) => Flow::Item(self.scope.tick()),
            (Builtin::Pick, &[Flow::Items(made)]) => Flow::Item(made),
            (Builtin::Take, [Flow::Bag, Flow::Independent | Flow::Copy]) => {
                self.scope.may_break_tie()?;
                self.is_resized |= args[0].origins.roots().any(|root| root == self.list);
                self.change(&args[0], true);
                Flow::Independent
            }
            (Builtin::Sorted | Builtin::Pool | Builtin::Shuffled | Builtin::Join, _)
                if are_lists && !holds_records(expr) =>
            {
                self.needs_list = true;
                if builtin == Builtin::Join { Flow::Copy } else { Flow::Independent }
            }
            _ => return Err(Failure::Observed),
        })
    }

    /// What the variable of a `for` holds.
    fn each_of(&mut self, name: VariableId, list: &'t Expr) -> Checked<Flow> {
        if let Some(bag) = self.bag_at(name) {
            return self.all_positions(list, list, bag).map(|made| Flow::Position(bag, made));
        }
        Ok(match self.value(list)? {
            Flow::Bag | Flow::Copy => Flow::Item(self.scope.tick()),
            Flow::Items(made) => Flow::Item(made),
            flow => require(flow == Flow::Independent).map(|()| flow)?,
        })
    }

    /// Declares the variables of a generator, and says whether it goes through a bag.
    fn clauses(&mut self, fold: &Expr, generator: &'t Generator) -> Checked<bool> {
        let mut is_unordered = false;
        for clause in &generator.clauses {
            match clause {
                Clause::If(test) => self.independent(test)?,
                Clause::For(name, list) => {
                    let flow = self.each_of(*name, list)?;
                    is_unordered |= flow != Flow::Independent;
                    self.declare(*name, flow, Holds::Place);
                }
            }
        }
        let effects = &fold.effects;
        require(!is_unordered || (effects.writes.is_empty() && !effects.records && !effects.leaves))?;
        Ok(is_unordered)
    }

    fn fold(&mut self, expr: &'t Expr, fold: Fold, generator: &'t Generator) -> Checked<Flow> {
        // One round of a generator that changes anything must meet what another has changed.
        if !expr.effects.writes.is_empty() {
            self.scoped(|walk| walk.generated(expr, fold, generator))?;
        }
        self.generated(expr, fold, generator)
    }

    fn generated(&mut self, expr: &'t Expr, fold: Fold, generator: &'t Generator) -> Checked<Flow> {
        let (is_unordered, item) = (self.clauses(expr, generator)?, self.value(&generator.item)?);
        generator.by.iter().try_for_each(|score| self.independent(score))?;
        let is_own =
            matches!(generator.loops().collect::<Vec<_>>()[..], [(name, _)] if variable(&generator.item) == Some(name));
        match (fold, item) {
            (_, Flow::Independent) if !is_unordered => Ok(item),
            (Fold::Sum | Fold::Count | Fold::Any | Fold::All | Fold::Min | Fold::Max, Flow::Independent) => Ok(item),
            (Fold::List, Flow::Independent) if !expr.origins.is_live() => Ok(Flow::Copy),
            (Fold::List, Flow::Item(made)) if is_own => Ok(Flow::Items(made)),
            (Fold::Best, _) if is_own => self.first_best(generator, generator.by.as_ref()).map(|()| item),
            _ => Err(Failure::Observed),
        }
    }

    /// For a generator that picks by `key`. Ties must be equal, so the key is the item or its one varying field.
    fn first_best(&mut self, generator: &Generator, key: Option<&Expr>) -> Checked<()> {
        let mut key = key.ok_or(Failure::Observed)?.bare();
        if let Node::Negate(inner) = &key.node {
            key = inner.bare();
        }
        if let Node::Field(owner, field) = &key.node {
            require(self.key(&owner.kind).is_some_and(|(varying, _)| varying.is_some_and(|(_, own)| own == *field)))?;
            key = owner;
        }
        require(matches!(generator.loops().collect::<Vec<_>>()[..], [(name, _)] if variable(key) == Some(name)))?;
        require(generator.clauses.iter().all(|clause| !matches!(clause, Clause::If(test) if !test.effects.is_pure())))?;
        self.scope.may_break_tie()
    }

    /// Makes a cursor of a position in `list`, and leaves it live.
    fn position(&mut self, expr: &'t Expr, list: VariableId) -> Checked<Time> {
        let expr = expr.bare();
        self.needs_list = true;
        require(self.scope.is_bag(list))?;
        self.depth += 1;
        let made = self.scoped(|walk| match &expr.node {
            Node::Variable(name) => match walk.scope.read(expr, *name, None)? {
                Flow::Position(own, made) if own == list => Ok(made),
                _ => Err(Failure::Observed),
            },
            Node::Dice(dice) if let Faces::Sides(sides) = &dice.faces => {
                require(is_one(&dice.count) && dice.reroll.is_none() && dice.explode.is_none() && dice.keep.is_none())?;
                walk.as_long_as(expr, sides, list)
            }
            Node::Fold(Fold::Argmin | Fold::Argmax, generator) => {
                require(generator.loops().all(|(_, source)| variable(source) == Some(list)))?;
                walk.clauses(expr, generator)?;
                walk.first_best(generator, Some(&generator.item)).map(|()| walk.scope.tick())
            }
            Node::Builtin(Builtin::Pick, args) if let [options] = &args[..] => match &options.bare().node {
                Node::Fold(Fold::List, generator)
                    if let [(name, range)] = generator.loops().collect::<Vec<_>>()[..] =>
                {
                    require(
                        variable(generator.item.bare()) == Some(name)
                            && walk.bag_at(name).is_none_or(|own| own == list),
                    )?;
                    walk.clauses(options, generator)?;
                    require(options.effects.writes.is_empty())?;
                    walk.all_positions(expr, range, list)
                }
                _ => walk.all_positions(expr, options, list),
            },
            _ => Err(Failure::Observed),
        })?;
        self.depth -= 1;
        self.scope.live.push((made, None));
        Ok(made)
    }

    /// `range` must be from 1 to the length of `list`, which is checked where `at` is worked out.
    fn all_positions(&mut self, at: &'t Expr, range: &'t Expr, list: VariableId) -> Checked<Time> {
        match &range.bare().node {
            Node::Range { low, high, step: None } if is_one(low) => self.as_long_as(at, high, list),
            _ => Err(Failure::Observed),
        }
    }

    fn as_long_as(&mut self, at: &'t Expr, length: &'t Expr, list: VariableId) -> Checked<Time> {
        require(length.effects.is_pure() && self.scope.is_bag(list))?;
        self.independent(length)?;
        self.needs_list = true;
        self.proof.lengths.push((at, (length.clone(), list)));
        Ok(self.scope.tick())
    }
}

fn has_loop(expr: &Expr) -> bool {
    let mut found = false;
    expr.blocks().for_each(|block| block.visit_stmts(&mut |stmt| found |= stmt.body().is_some()));
    found
}
