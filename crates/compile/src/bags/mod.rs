//! Lists whose order nothing can observe: bags, or multisets.
//!
//! Twelve dice in a list can lie in 2 billion ways, and in a bag in 6,188. So for the exact engine a bag is kept in a
//! canonical form, and states that differ only in its order are one. This is symmetry reduction as in model checking,
//! with the list's positions as a scalarset (Ip and Dill, "Better verification through symmetry", 1996).
//!
//! A bag that only gains and loses items is kept as a deck, which is a count of each. One that is changed by position
//! stays a list, and is sorted wherever no position in it is in use. [`proof`] decides which lists are bags.

mod fields;
mod proof;
mod scope;
mod survey;

use oddsmith_check::tree::{Action, Block, Clause, Expr, Fold, Generator, Holds, Node, Stmt, Tree};
use oddsmith_check::{Builtin, GlobalId, Kind, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};

/// What to do differently. Parts of the tree are known by their addresses, since several can have one span.
#[derive(Default)]
pub struct Bags {
    /// The variables to keep as decks.
    pub decks: FxHashSet<VariableId>,
    /// The variables that can name a bag, or a part of one.
    pub members: FxHashSet<VariableId>,
    pub sorts: FxHashMap<Point, Vec<Sort>>,
    /// Where the proof took a number, as in `for i in 1..10`, to be the length of a bag. Each trial checks that.
    pub lengths: FxHashMap<*const Expr, (Expr, VariableId)>,
    /// Whether a constant list that is shuffled is to be dealt from a deck, so that unread cards are never drawn.
    pub deals: bool,
    /// Each `min` or `max` whose filter compares the items of a list with one another. Those that pass are made a pool,
    /// where a running best would single out the first.
    pub pooled: FxHashSet<*const Generator>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Point {
    After(*const Stmt),
    EndOfRound(*const Block),
}

#[derive(Clone, PartialEq)]
pub struct Sort {
    pub list: VariableId,
    /// Of records: their type, and the one field in which they can differ.
    pub field: Option<(GlobalId, usize)>,
    /// Of what is sorted.
    pub kind: Kind,
}

impl Bags {
    pub fn find(tree: &Tree) -> Self {
        let (mut bags, mut lists) = (Self::default(), Vec::new());
        for body in bodies(tree) {
            body.visit(&mut |part| match &part.node {
                Node::Builtin(Builtin::Shuffled, _) => bags.deals = true,
                Node::Fold(Fold::Min | Fold::Max, generator) if compares_items(generator) => {
                    _ = bags.pooled.insert(&**generator)
                }
                _ => {}
            });
            body.visit_stmts(&mut |stmt| match &stmt.action {
                Action::Bind(it) if it.holds == Holds::Own && matches!(it.value.kind, Kind::List(..)) => {
                    lists.push(it.variable)
                }
                _ => {}
            });
        }
        lists.sort_unstable();
        lists.dedup();
        let mut survey = survey::Survey::new(tree);
        for list in lists {
            let Some(proof) = proof::prove(&mut survey, list).filter(|proof| proof.is_deck || !proof.sorts.is_empty())
            else {
                continue;
            };
            bags.members.extend(proof.members);
            bags.lengths.extend(proof.lengths);
            if proof.is_deck {
                bags.decks.insert(list);
            } else {
                proof.sorts.into_iter().for_each(|(point, sort)| bags.sorts.entry(point).or_default().push(sort));
            }
        }
        bags
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty() && self.pooled.is_empty() && !self.deals
    }
}

fn compares_items(generator: &Generator) -> bool {
    let ([Clause::For(_, list), Clause::If(test)], mut is_read) = (&generator.clauses[..], false) else { return false };
    test.visit(&mut |part| is_read |= part == list);
    is_read && generator.item.kind == Kind::Number && matches!(list.kind, Kind::List(..))
}

fn variable(expr: &Expr) -> Option<VariableId> {
    if let Node::Variable(variable) = expr.node { Some(variable) } else { None }
}

fn bodies(tree: &Tree) -> impl Iterator<Item = &Block> {
    tree.functions.iter().map(|function| &function.body).chain([&tree.trial])
}
