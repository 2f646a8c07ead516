//! Params and their parts, as studies name them.

use std::fmt::{self, Display};

use oddsmith_check::tree::Tree;
use oddsmith_check::{Constant, GlobalId, Number};
use oddsmith_syntax::ast::Name;
use oddsmith_walk::arithmetic::Checked;
use oddsmith_walk::{complaint, values};

/// A param, or a part of one such as `gieden.rank_cost[3]`.
#[derive(Clone, Debug)]
pub struct Param {
    pub(crate) global: GlobalId,
    /// The positions of the fields and items that lead to it, from 0.
    steps: Vec<usize>,
    name: Name,
}

#[derive(Clone, Debug)]
pub struct ParamInfo {
    pub param: Param,
    pub description: String,
    /// Whether the scenario declares it, and not a rule set.
    pub own: bool,
    pub value: Constant,
    pub range: Option<ParamRange>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ParamRange {
    Interval { low: f64, high: f64, step: Option<f64>, whole: bool, percent: bool },
    Choices(Vec<Constant>),
}

impl Param {
    /// All of the param that `global` declares.
    pub fn whole(tree: &Tree, global: GlobalId) -> Self {
        Self { global, steps: Vec::new(), name: tree.global(global).name.clone() }
    }

    /// Its declaration, or that of the param that it is a part of.
    pub fn global(&self) -> GlobalId {
        self.global
    }

    /// Whether `other` is this param or a part of it.
    pub fn contains(&self, other: &Param) -> bool {
        self.global == other.global && other.steps.starts_with(&self.steps)
    }

    pub fn overlaps(&self, other: &Param) -> bool {
        self.contains(other) || other.contains(self)
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.steps.is_empty()
    }

    pub(crate) fn field(self, at: usize, name: &str) -> Self {
        self.then(at, format_args!(".{name}"))
    }

    /// `position` is the number, enum's value or label that picks the item.
    pub(crate) fn item(self, at: usize, position: &Constant) -> Self {
        match position {
            Constant::Label(label) => self.then(at, format_args!("[\"{label}\"]")),
            _ => self.then(at, format_args!("[{position}]")),
        }
    }

    fn then(mut self, step: usize, suffix: fmt::Arguments) -> Self {
        self.steps.push(step);
        Self { name: format!("{}{suffix}", self.name).into(), ..self }
    }

    /// This part of `whole`.
    pub(crate) fn read(&self, whole: Constant) -> Checked<Constant> {
        self.steps.iter().try_fold(whole, |whole, &at| {
            has_part(&whole, at)?;
            values::item(&whole, at as i64)
        })
    }

    /// Gives this part of `whole` a new value.
    pub(crate) fn write(&self, whole: &mut Constant, value: Constant) -> Checked<()> {
        let part = self.steps.iter().try_fold(whole, |whole, &at| {
            if let Constant::Range(_) = whole {
                *whole = Constant::list(values::items(whole)?);
            }
            let len = values::len(whole)?;
            values::part_mut(whole, at).ok_or_else(|| no_part(at, len))
        })?;
        *part = value;
        Ok(())
    }
}

/// Another setting may have put a shorter list in the place of the one that a part was named in.
fn has_part(whole: &Constant, at: usize) -> Checked<()> {
    values::len(whole).and_then(|len| if (at as i64) < len { Ok(()) } else { Err(no_part(at, len)) })
}

fn no_part(at: usize, len: i64) -> complaint::Complaint {
    complaint::no_item(Number::whole(at as i64 + 1).shown(), Number::whole(len).shown())
}

impl Display for Param {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.name)
    }
}

/// Two names for one part, such as `cost[Cups]` and `cost[1]`, are the same param.
impl PartialEq for Param {
    fn eq(&self, other: &Self) -> bool {
        (self.global, &self.steps) == (other.global, &other.steps)
    }
}

impl Eq for Param {}
