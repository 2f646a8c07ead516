//! What is known of variables, fields, params and metrics so far. It outlasts a pass.

use std::collections::BTreeMap;

use oddsmith_syntax::Span;
use oddsmith_syntax::ast::Name;
use rustc_hash::FxHashMap;

use crate::tree::{Holds, Variable};
use crate::{GlobalId, Kind, Origins, VariableId};

/// How many ways of calling one function are told apart by the origins of the arguments alone. Past it they
/// are [widened](Facts::widened), which is sound but less exact, so it lies above the calls that anyone writes out.
const MOST_ORIGINS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// In one way of calling its function.
    Variable(Instance, VariableId),
    Field(GlobalId, usize),
    Global(GlobalId),
    /// With 0 for its value, and 1 or 2 for a key.
    Metric(usize, usize),
}

/// Stands for a [`Signature`]. The default is outside any function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Instance(usize);

/// One way of calling a function.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Signature {
    pub function: GlobalId,
    /// `None` for one that is left to its default.
    pub args: Vec<Option<(Kind, Origins, Holds)>>,
    /// Whether anything reads the result.
    pub wanted: bool,
    /// The house rules that it is called from, inside which a rule's name stands for the original.
    pub inside: Vec<GlobalId>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Fact {
    pub kind: Kind,
    pub origins: Option<Origins>,
    /// Where a label is written that it can be, and that nothing tests for.
    pub word: Option<Span>,
}

/// A function that is set to another.
#[derive(Clone, Copy, PartialEq)]
pub struct HouseRule {
    pub rule: GlobalId,
    pub replacement: GlobalId,
    /// Where it is first set.
    pub span: Span,
}

/// The kinds of things by where they stand, over all the ways that their functions are called.
pub type Seen = FxHashMap<Span, Kind>;

#[derive(Default)]
pub struct Facts {
    /// Each with whether this pass has read it.
    facts: FxHashMap<Subject, (Fact, bool)>,
    changed_at: Option<Span>,
    instances: FxHashMap<Signature, Instance>,
    /// By signature without its origins: how many there are, and the union of those that came too late for their own.
    widenings: FxHashMap<Signature, (usize, Signature)>,
    house_rules: Vec<HouseRule>,
    pub variables: Vec<Variable>,
    variable_ids: FxHashMap<(Span, Name), VariableId>,
    /// Only kept for a draft.
    pub seen: Option<Seen>,
}

impl Facts {
    pub fn of_draft() -> Self {
        Self { seen: Some(Seen::default()), ..Self::default() }
    }

    pub fn see(&mut self, span: Span, kind: &Kind) {
        if let Some(seen) = self.seen.as_mut().filter(|_| !matches!(kind, Kind::Bottom | Kind::Nothing)) {
            seen.entry(span).and_modify(|all| *all = all.mix(kind)).or_insert_with(|| kind.clone());
        }
    }

    /// Sees each variable at its declaration.
    pub fn see_variables(&mut self) {
        let variable = |(subject, (fact, _)): (&Subject, &(Fact, _))| match *subject {
            Subject::Variable(Instance(instance), id) => Some(((id, instance), fact.kind.clone())),
            _ => None,
        };
        for ((id, _), kind) in self.facts.iter().filter_map(variable).collect::<BTreeMap<_, _>>() {
            let Variable { name, span } = &self.variables[id.0 as usize];
            if !name.is_empty() {
                self.see(*span, &kind);
            }
        }
    }

    pub fn begin_pass(&mut self) {
        self.changed_at = None;
        self.facts = self.facts.drain().map(|(subject, (fact, _))| (subject, (fact, false))).collect();
    }

    /// Where this pass changed a fact that it had read, if it did.
    pub fn changed_at(&self) -> Option<Span> {
        self.changed_at
    }

    pub fn read(&mut self, subject: Subject) -> &Fact {
        let (fact, is_read) = self.facts.entry(subject).or_default();
        *is_read = true;
        fact
    }

    pub fn kind(&mut self, subject: Subject) -> Kind {
        self.read(subject).kind.clone()
    }

    /// For a caller that only goes on to change it.
    pub fn peek(&self, subject: Subject) -> Kind {
        self.facts.get(&subject).map_or(Kind::Bottom, |(fact, _)| fact.kind.clone())
    }

    pub fn change(&mut self, subject: Subject, span: Span, change: impl FnOnce(&mut Fact)) {
        let (fact, is_read) = self.facts.entry(subject).or_default();
        let before = fact.clone();
        change(fact);
        if *is_read && *fact != before {
            self.changed_at = Some(span);
        }
    }

    pub fn house_rules(&self) -> &[HouseRule] {
        &self.house_rules
    }

    /// Calls of its rule may have been checked already.
    pub fn add_house_rule(&mut self, new: HouseRule) {
        if !self.house_rules.iter().any(|it| (it.rule, it.replacement) == (new.rule, new.replacement)) {
            self.house_rules.push(new);
            self.changed_at = Some(new.span);
        }
    }

    /// `signature`, or past [`MOST_ORIGINS`] one whose origins take in its own. Without this widening, calls that
    /// each pass on one of two places would double the ways of calling at each level.
    pub fn widened(&mut self, signature: Signature) -> Signature {
        if self.instances.contains_key(&signature) {
            return signature;
        }
        let mut stripped = signature.clone();
        stripped.args.iter_mut().flatten().for_each(|(_, origins, _)| *origins = Origins::default());
        let (count, widest) = self.widenings.entry(stripped).or_insert_with(|| (0, signature.clone()));
        *count += 1;
        if *count <= MOST_ORIGINS {
            *widest = signature;
        } else {
            for (all, own) in widest.args.iter_mut().flatten().zip(signature.args.iter().flatten()) {
                all.1 = all.1.union(&own.1);
            }
        }
        widest.clone()
    }

    pub fn instance(&mut self, signature: Signature) -> Instance {
        let next = Instance(self.instances.len() + 1);
        *self.instances.entry(signature).or_insert(next)
    }

    /// The variable that is declared at `span`. One that the designer did not write has a `name` in brackets.
    pub fn variable(&mut self, name: &Name, span: Span) -> VariableId {
        *self.variable_ids.entry((span, name.clone())).or_insert_with(|| {
            self.variables.push(Variable { name: if name.starts_with('(') { "".into() } else { name.clone() }, span });
            VariableId(self.variables.len() as u32 - 1)
        })
    }
}
