//! Where a value can have come from, which decides whether a change to it lands.
//!
//! This is a may-alias analysis on access paths: a variable and then fields, with all the items of a list counted as
//! one. After `var target = if d2 == 1 { foes[1] } else { boss }`, the origins of `target` are `foes[_]` and `boss`, so
//! `target.hp -= 1` may write either. Had `boss` been a `let`, its source would be a [`Lock`], and the write an error.

use oddsmith_syntax::Span;
use oddsmith_syntax::ast::Name;

use crate::GlobalId;

/// One declaration of a variable in the text. No function calls itself, so it has one value at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    /// With the record's type.
    Field(GlobalId, usize),
    /// Any item of a list.
    Item,
}

impl Step {
    /// A field of a value whose kind is not known yet.
    pub(crate) const UNKNOWN_FIELD: Step = Step::Field(GlobalId(u32::MAX), 0);
}

/// A `var`, or a part of one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Path {
    pub root: VariableId,
    pub steps: Vec<Step>,
}

/// Why a value cannot be changed, with the name that it goes by.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Lock {
    Let(Name),
    /// A const, param or table.
    Global(Name),
    /// A number, truth or label that a function was given.
    Argument(Name),
    /// A `for` variable whose list is no `var`.
    Item(Name),
    /// A part of a value that has no name.
    Passing,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Source {
    /// It is this very place.
    Place(Path),
    /// It is a copy of this place, made at the span without `copy(...)`.
    Copy(Path, Span),
    Locked(Lock),
    /// It was made on the spot.
    Fresh,
    /// A list that was made on the spot, some of whose items are places.
    Places,
}

/// Every source that a value, or the part of it at some steps, can have. With none, it is fresh.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origins(Vec<(Vec<Step>, Source)>);

impl Path {
    pub fn of(root: VariableId) -> Self {
        Self { root, steps: Vec::new() }
    }

    pub fn then(&self, steps: &[Step]) -> Self {
        Self { root: self.root, steps: [&self.steps, steps].concat() }
    }

    pub fn is_in_list(&self) -> bool {
        self.steps.contains(&Step::Item)
    }

    /// The steps from here to `inner`, if it is this or a part of it.
    pub fn way_to<'a>(&self, inner: &'a Path) -> Option<&'a [Step]> {
        inner.steps.strip_prefix(&self.steps[..]).filter(|_| self.root == inner.root)
    }
}

impl FromIterator<(Vec<Step>, Source)> for Origins {
    fn from_iter<I: IntoIterator<Item = (Vec<Step>, Source)>>(entries: I) -> Self {
        let mut entries = Vec::from_iter(entries);
        entries.sort();
        entries.dedup();
        entries.retain({
            let is_alone = entries.len() == 1;
            move |(_, source)| !(is_alone && *source == Source::Fresh)
        });
        Self(entries)
    }
}

impl From<Source> for Origins {
    fn from(source: Source) -> Self {
        [(Vec::new(), source)].into_iter().collect()
    }
}

impl Origins {
    pub(crate) fn entries(&self) -> impl Iterator<Item = (Vec<Step>, Source)> {
        self.0.iter().cloned().chain(self.0.is_empty().then_some((Vec::new(), Source::Fresh)))
    }

    /// The sources of the value as a whole.
    pub(crate) fn whole(&self) -> impl Iterator<Item = &Source> {
        let own = self.0.iter().filter(|(at, _)| at.is_empty()).map(|(_, source)| source);
        own.chain(self.0.is_empty().then_some(&Source::Fresh))
    }

    /// The places that the value itself can be.
    pub(crate) fn places(&self) -> impl Iterator<Item = &Path> {
        self.whole().filter_map(|source| if let Source::Place(path) = source { Some(path) } else { None })
    }

    /// The places that it or its items can be.
    pub(crate) fn all_places(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter_map(|(_, source)| if let Source::Place(path) = source { Some(path) } else { None })
    }

    /// Whether it, or an item of it, can be a variable or a part of one.
    pub fn is_live(&self) -> bool {
        self.all_places().next().is_some()
    }

    /// The variables that it or its items can lie in.
    pub fn roots(&self) -> impl Iterator<Item = VariableId> {
        self.all_places().map(|path| path.root)
    }

    pub(crate) fn lock(&self) -> Option<&Lock> {
        self.whole().find_map(|source| if let Source::Locked(lock) = source { Some(lock) } else { None })
    }

    pub(crate) fn union(&self, other: &Origins) -> Origins {
        self.entries().chain(other.entries()).collect()
    }

    /// With each source replaced by what `change` makes of it.
    pub(crate) fn map(&self, mut change: impl FnMut(&[Step], Source) -> Option<Source>) -> Origins {
        self.entries().filter_map(|(at, source)| change(&at, source).map(|source| (at, source))).collect()
    }

    /// Those of a field or an item.
    pub(crate) fn part(&self, step: Step) -> Origins {
        let part = |(at, source): (Vec<Step>, Source)| match (at.split_first(), source) {
            (Some((first, rest)), source) => (*first == step).then(|| (rest.to_vec(), source)),
            (None, Source::Place(path)) => Some((at, Source::Place(path.then(&[step])))),
            (None, Source::Copy(path, span)) => Some((at, Source::Copy(path.then(&[step]), span))),
            (None, Source::Fresh) => Some((at, Source::Locked(Lock::Passing))),
            (None, Source::Places) => None,
            (None, locked) => Some((at, locked)),
        };
        self.entries().filter_map(part).collect()
    }

    /// Those of a new value that has this one at `step`.
    pub(crate) fn inside(&self, step: Step) -> Origins {
        let whole = if self.is_live() { Source::Places } else { Source::Fresh };
        let entry = |(at, source): (Vec<Step>, Source)| match source {
            Source::Fresh if self.is_live() => Some(([&[step], &at[..]].concat(), Source::Locked(Lock::Passing))),
            Source::Fresh | Source::Locked(_) if !self.is_live() => None,
            _ => Some(([&[step], &at[..]].concat(), source)),
        };
        self.entries().filter_map(entry).chain([(Vec::new(), whole)]).collect()
    }

    /// Those of a copy that is made at `span`, of all but the places that it `keeps`.
    pub(crate) fn copied(&self, span: Span, keeps: impl Fn(&Path) -> bool) -> Origins {
        let is_kept = self.all_places().any(&keeps);
        let entry = |(at, source): (Vec<Step>, Source)| match source {
            Source::Place(path) if keeps(&path) => vec![(at, Source::Place(path))],
            Source::Place(path) if !is_kept => vec![(at, Source::Copy(path, span)), (Vec::new(), Source::Fresh)],
            Source::Place(path) => {
                let own = if at.is_empty() { Source::Fresh } else { Source::Locked(Lock::Passing) };
                vec![(at.clone(), Source::Copy(path, span)), (at, own)]
            }
            Source::Copy(..) => vec![(at, source)],
            Source::Locked(_) if at.is_empty() => vec![(at, Source::Fresh)],
            _ if is_kept => vec![(at, source)],
            _ => vec![(Vec::new(), Source::Fresh)],
        };
        self.entries().flat_map(entry).collect()
    }

    /// As a list, a field or a `var` takes it in. A `let` is a snapshot that was asked for, so it stands for nothing else.
    pub(crate) fn stored(&self) -> Origins {
        let is_snapshot = matches!(self.lock(), Some(Lock::Let(_)));
        self.map(|_, source| Some(source).filter(|it| !(is_snapshot && matches!(it, Source::Copy(..)))))
    }

    /// Only what says which places it holds copies of.
    pub(crate) fn copies(&self) -> impl Iterator<Item = (&[Step], &Path, Span)> {
        self.0.iter().filter_map(|(at, source)| match source {
            Source::Copy(path, span) => Some((&at[..], path, *span)),
            _ => None,
        })
    }
}
