//! Variables and their parts: finding, reading and changing them.

use std::sync::Arc;

use oddsmith_program::Operand;
use oddsmith_syntax::Diagnostic;
use oddsmith_syntax::ast::{Expr, ExprKind, Ident, Name};

use super::names::{Bound, Lock};
use super::{Built, Compiler, rule_set_as_value};
use crate::module::Meaning;
use crate::value::{Number, Value};

/// A cell, or a part of one.
#[derive(Clone)]
pub struct Place {
    pub cell: usize,
    pub steps: Vec<Step>,
    /// The cells that say whether a list on the way has been replaced since it was named.
    pub replaced: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    Field(usize),
    /// Counted from 0, and known to be inside the list.
    Item(Operand),
}

impl Place {
    pub fn whole(cell: usize) -> Self {
        Self { cell, steps: Vec::new(), replaced: Vec::new() }
    }

    pub fn then(&self, step: Step) -> Self {
        Self { cell: self.cell, steps: [&self.steps[..], &[step]].concat(), replaced: self.replaced.clone() }
    }
}

impl Compiler<'_> {
    /// The value of a name, field or item.
    pub(super) fn read(&mut self, expr: &Expr) -> Built<Value> {
        let bound = self.locate(expr)?;
        self.value_at(&bound).and_then(|value| self.filled(value))
    }

    pub(super) fn value_at(&mut self, bound: &Bound) -> Built<Value> {
        match bound {
            Bound::Fixed(value, _) => Ok(value.clone()),
            Bound::Metric(metric) => self.read_metric(*metric, &[]),
            Bound::Place(place) => {
                let value = self.load(place)?;
                self.note_copy(place, &value);
                Ok(value)
            }
        }
    }

    /// What `expr` stands for: a place that can change, or a value that cannot.
    pub(super) fn locate(&mut self, expr: &Expr) -> Built<Bound> {
        if let Some(root) = expr.root_name() {
            match self.variable(root) {
                Some(bound) if expr.as_name().is_some() => return Ok(bound.clone()),
                Some(_) => {}
                None => {
                    if let Some(value) = self.global(expr)? {
                        return Ok(Bound::Fixed(value, Lock::Global));
                    }
                }
            }
        }
        let (ExprKind::Field(owner, _) | ExprKind::Index(owner, _)) = &expr.kind else {
            return Ok(Bound::Fixed(self.value(expr)?, Lock::Temporary));
        };
        let owner = self.at(owner.span, |compiler| compiler.locate(owner))?;
        if let (Bound::Metric(metric), ExprKind::Index(_, keys)) = (&owner, &expr.kind) {
            return Ok(Bound::Fixed(self.read_metric(*metric, keys)?, Lock::Temporary));
        }
        let whole = match &owner {
            Bound::Place(place) => self.load(place)?,
            other => self.value_at(other)?,
        };
        let step = self.step_into(&whole, expr)?;
        Ok(match owner {
            Bound::Place(place) => Bound::Place(place.then(step)),
            Bound::Fixed(_, lock) => Bound::Fixed(self.follow(whole, &[step])?, lock),
            Bound::Metric(_) => Bound::Fixed(self.follow(whole, &[step])?, Lock::Temporary),
        })
    }

    /// The const, param, table or enum value that `expr` names. `None` if it is a field of one.
    fn global(&mut self, expr: &Expr) -> Built<Option<Value>> {
        let modules = &self.setup.scenario.modules;
        match (modules.path(self.frame.module, expr)?, expr.as_name()) {
            (Some(Meaning::Global(global)), _) => Ok(Some(self.declared(global)?)),
            (Some(Meaning::EnumValue(value)), _) => Ok(Some(value)),
            (Some(Meaning::RuleSet(_)), _) => Err(rule_set_as_value(self.span).into()),
            (None, None) => Ok(None),
            (None, Some(name)) => Err(self.out_of_sight(name).called_from(&self.calls).into()),
        }
    }

    fn out_of_sight(&self, name: &str) -> Diagnostic {
        let scenario = self.setup.scenario;
        let declares = |stmt: &&oddsmith_syntax::ast::Stmt| matches!(&stmt.kind, oddsmith_syntax::ast::StmtKind::Bind(_, it, _) if &*it.name == name);
        let is_metric = scenario.metrics().iter().any(|metric| metric.name == name);
        let Some(declared) = scenario
            .file()
            .trial
            .iter()
            .find(declares)
            .filter(|_| !(is_metric && self.constant && self.calls.is_empty()))
        else {
            let error = scenario.modules.unknown_name(
                self.frame.module,
                name,
                self.span,
                self.names.order.iter().map(|name| &**name),
            );
            return if is_metric {
                error.help(format!("it is a metric: a study reads it inside a figure, as mean({name})"))
            } else {
                error
            };
        };
        let fix = match (self.constant, self.metrics.probing()) {
            (true, _) => {
                "a const or param is known before any trial, so it cannot read a trial's variables; write `let`".into()
            }
            (_, true) => format!("a study reads only metrics, so add: record {name}"),
            _ => "declare it before the call, or pass it in as an argument".to_owned(),
        };
        Diagnostic::new(self.span, format!("`{name}` has no value here"))
            .related(declared.span, "it is declared here")
            .help(fix)
    }

    /// The step from `whole` to the field or item that `expr` ends in.
    pub(crate) fn step_into(&mut self, whole: &Value, expr: &Expr) -> Built<Step> {
        match &expr.kind {
            ExprKind::Field(_, field) => self.field(whole, field),
            ExprKind::Index(_, positions) if positions.len() == 1 => {
                let position = self.value(&positions[0])?;
                self.position_in(whole, &position).map(Step::Item)
            }
            _ => self.mistake("a list takes one position", "for a list of lists, write grid[row][column]"),
        }
    }

    fn field(&mut self, whole: &Value, field: &Ident) -> Built<Step> {
        let Value::Record(of, _) = whole.example() else {
            let fix = if let Value::List(_) = whole {
                "pick an item first, as foes[1].hp; for its length, write len(foes)"
            } else {
                ""
            };
            return self.mistake(format!("{} has no field `{}`", whole.kind(), field.name), fix);
        };
        if let Value::OneOf(options, _) = whole
            && !options.iter().all(|option| option.same_kind(whole))
        {
            self.in_parts(whole)?;
        }
        of.position(&field.name).map(Step::Field).ok_or_else(|| {
            let error = self.site().error(format!("{} has no field `{}`", of.name, field.name));
            error
                .suggest(
                    &field.name,
                    of.members.iter().map(|name| &**name),
                    &format!("its fields are {}", of.members.join(", ")),
                )
                .into()
        })
    }

    pub(crate) fn follow(&mut self, whole: Value, steps: &[Step]) -> Built<Value> {
        steps.iter().try_fold(whole, |whole, step| match (*step, &whole) {
            (Step::Field(field), Value::Record(_, fields)) if field < fields.len() => Ok(fields[field].clone()),
            (Step::Field(field), Value::OneOf(options, at)) => Ok(self.part_of_each(options, field, *at)),
            (Step::Field(_), _) => self.needed("a record", &whole),
            (Step::Item(at), _) => self.item_of(&whole, at),
        })
    }

    pub(super) fn load(&mut self, place: &Place) -> Built<Value> {
        self.refuse_replaced(place)?;
        self.follow(self.cells[place.cell].clone(), &place.steps)
    }

    pub(super) fn store(&mut self, place: &Place, value: Value) -> Built<()> {
        self.refuse_replaced(place)?;
        // Taking the value out lets a long constant list change in place.
        let whole = std::mem::take(&mut self.cells[place.cell]);
        self.cells[place.cell] = self.replaced(whole, &place.steps, value)?;
        Ok(())
    }

    /// `whole`, with `part` at the end of `steps`.
    pub(crate) fn replaced(&mut self, whole: Value, steps: &[Step], part: Value) -> Built<Value> {
        let Some((step, rest)) = steps.split_first() else {
            return self.keep_kind(&whole, &part).map(|()| part);
        };
        let inner = self.follow(whole.clone(), &[*step])?;
        let inner = match (&inner, &part) {
            // A field such as `damage` may hold dice as a label, or a flat number.
            (
                Value::Label(_) | Value::Number(_) | Value::Blank(_) | Value::OneOf(..),
                Value::Label(_) | Value::Number(_) | Value::OneOf(..),
            ) if rest.is_empty() && matches!(step, Step::Field(_)) && !part.has_parts() && !inner.has_parts() => part,
            _ => self.replaced(inner, rest, part)?,
        };
        let whole = if let Value::OneOf(..) = whole { self.in_parts(&whole)? } else { whole };
        match (*step, whole) {
            (Step::Field(field), Value::Record(of, mut fields)) => {
                Arc::make_mut(&mut fields)[field] = inner;
                Ok(Value::Record(of, fields))
            }
            (Step::Item(at), whole) => self.list(whole).and_then(|list| self.with_item(list, at, inner)),
            (_, whole) => self.needed("a record", &whole),
        }
    }

    pub(super) fn keep_kind(&self, old: &Value, new: &Value) -> Built<()> {
        if old.same_kind(new) || matches!(old, Value::Blank(_)) {
            return Ok(());
        }
        self.mistake(
            format!("this holds {}, and cannot be given {}", old.kind(), new.kind()),
            "a variable keeps its kind, so use another for this",
        )
    }

    /// Gives the slot of `value` the designer's name for it, so that an engine can speak of it.
    pub(super) fn name_slots(&mut self, value: &Value, name: &Name) {
        let word = match value {
            Value::Number(Number { word, .. }) | Value::Truth(word) | Value::Enum(_, word) | Value::OneOf(_, word) => {
                word.slot()
            }
            Value::Pool(pool) => {
                self.name_slots(&pool.total().into(), name);
                pool.dice
            }
            _ => None,
        };
        if let Some(slot) = word {
            self.program.slots[slot.index()].name.get_or_insert_with(|| name.clone());
        }
    }
}
