//! A scenario with its params fixed.

use std::cell::RefCell;

use oddsmith_check::tree::{Expr, Node, Test, Tree};
use oddsmith_check::{Constant, GlobalId, Kind, Number};
use oddsmith_program::Program;
use oddsmith_syntax::{Diagnostic, FileId, Sources};

use crate::bags::Bags;
use crate::globals::Globals;
use crate::lower::{self, Input};
use crate::options::{Capacities, Options};
use crate::param::{Param, ParamInfo, ParamRange};
use crate::setting::{admit, items, not_a_param, placed, resolve, rows};

/// The scenario's own file.
const MAIN: FileId = FileId(0);

pub struct Setup<'s> {
    tree: &'s Tree,
    sources: &'s Sources,
    globals: Globals<'s>,
}

impl<'s> Setup<'s> {
    pub(crate) fn new(globals: Globals<'s>, sources: &'s Sources) -> Result<Self, Diagnostic> {
        let setup = Self { tree: globals.tree, sources, globals };
        setup.settings_in_force().iter().try_for_each(|(param, _)| setup.value(param).map(drop))?;
        Ok(setup)
    }

    pub fn settings_in_force(&self) -> &[(Param, Constant)] {
        &self.globals.settings
    }

    /// Any expression that is known before a roll.
    pub fn evaluate(&self, expr: &Expr) -> Result<Constant, Diagnostic> {
        self.globals.reader().evaluate(expr)
    }

    /// The first `require` that these params do not meet.
    pub fn ruled_out(&self) -> Result<Option<Diagnostic>, Diagnostic> {
        for claim in &self.tree.requirements {
            if let Some(message) = self.globals.reader().walk(claim.test.span, |walker| walker.unmet(claim))? {
                return Ok(Some(
                    Diagnostic::new(claim.test.span, message).help("set the params to values that meet it"),
                ));
            }
        }
        Ok(None)
    }

    pub fn compile(&self, options: &Options) -> Result<Program, Diagnostic> {
        self.work_out_own_declarations()?;
        lower::trial(&self.input(&|id| self.globals.value(id), options))
    }

    /// As [`Setup::compile`], with the params that the Program and the values of `others` rest on.
    pub fn compile_noting(&self, options: &Options, others: &[&Expr]) -> Result<(Program, Vec<GlobalId>), Diagnostic> {
        self.work_out_own_declarations()?;
        let reader = RefCell::new(self.globals.reader());
        let program = lower::trial(&self.input(&|id| reader.borrow_mut().read(id), options))?;
        let mut reader = reader.into_inner();
        others.iter().try_for_each(|expr| reader.evaluate(expr).map(drop))?;
        Ok((program, reader.params_read()))
    }

    pub fn compile_test(&self, test: &Test, capacities: Capacities) -> Result<Program, Diagnostic> {
        lower::test(&self.input(&|id| self.globals.value(id), &Options { capacities, ..Options::default() }), test)
    }

    fn input<'a>(
        &'a self,
        globals: &'a dyn Fn(GlobalId) -> Result<Constant, Diagnostic>,
        options: &'a Options,
    ) -> Input<'a> {
        let bags = if options.bags { Bags::find(self.tree) } else { Bags::default() };
        Input { tree: self.tree, sources: self.sources, globals, options, bags: bags.into() }
    }

    /// Whether [`Options::bags`] makes any difference.
    pub fn has_bags(&self) -> bool {
        !Bags::find(self.tree).is_empty()
    }

    /// A mistake in a declaration or a `use` shows even if nothing reads it. Going in order also keeps a long
    /// chain of consts from nesting.
    fn work_out_own_declarations(&self) -> Result<(), Diagnostic> {
        let is_overridden =
            |id| self.tree.param(id).is_some_and(|param| param.overrides.iter().any(|it| it.param.span.file == MAIN));
        let mut own = self.tree.global_ids().filter(|&id| self.tree.global(id).own || is_overridden(id));
        own.try_for_each(|id| self.globals.value(id).map(drop))
    }

    /// The param, or the part of one, that `name` stands for.
    pub fn param(&self, name: &Expr) -> Result<Param, Diagnostic> {
        match name.param().filter(|&id| self.tree.param(id).is_some()) {
            None => Err(not_a_param(name)),
            // Its default need not be sound, since it is about to be set.
            Some(id) if matches!(name.node, Node::Global(_)) => Ok(Param::whole(self.tree, id)),
            Some(id) => Ok(resolve(self.tree, name, &self.globals.value(id)?, &mut |it| self.evaluate(it))?.0),
        }
    }

    pub fn value(&self, param: &Param) -> Result<Constant, Diagnostic> {
        placed(param.read(self.globals.value(param.global)?), self.tree.global(param.global).span)
    }

    /// What `value` sets `param` to. A label may pick an enum's value, or a row of the param's range.
    pub fn setting(&self, param: &Param, value: &Expr) -> Result<Constant, Diagnostic> {
        let current = self.value(param)?;
        admit(self.tree, (param, &current), (self.evaluate(value)?, value.span), &mut |it| self.evaluate(it))
    }

    /// As [`Setup::setting`], for each item of a list or range.
    pub fn settings(&self, param: &Param, values: &Expr) -> Result<Vec<Constant>, Diagnostic> {
        if let Node::List(written) = &values.bare().node
            && written.is_sorted_by_key(|(position, _)| position)
        {
            return written.iter().map(|(_, item)| self.setting(param, item)).collect();
        }
        let current = self.value(param)?;
        let admit = |item| admit(self.tree, (param, &current), (item, values.span), &mut |it| self.evaluate(it));
        items(&self.evaluate(values)?, values)?.into_iter().map(admit).collect()
    }

    /// The params and parts of params that `expr` names outright.
    pub fn params_named(&self, expr: &Expr) -> Vec<Param> {
        let (mut found, mut owners) = (Vec::new(), Vec::new());
        expr.visit(&mut |part| {
            let is_owner = owners.iter().any(|owner| std::ptr::eq(*owner, part));
            let param = (!is_owner && part.param().is_some()).then(|| self.param(part).ok()).flatten();
            // To name `cost[1]` is not to name all of `cost`.
            if let Node::Field(owner, _) | Node::Item(owner, _) | Node::As(owner) = &part.node
                && (is_owner || param.is_some())
            {
                owners.push(&**owner);
            }
            found.extend(param);
        });
        found
    }

    /// As [`Setup::params_named`], with those that it reads here through consts and functions.
    pub fn params_read(&self, expr: &Expr) -> Vec<Param> {
        let (named, mut reader) = (self.params_named(expr), self.globals.reader());
        // A mistake may be only at these settings, and what was read before it still counts.
        _ = reader.evaluate(expr);
        let others = reader.params_read().into_iter().filter(|&id| named.iter().all(|param| param.global != id));
        others.map(|id| Param::whole(self.tree, id)).chain(named.iter().cloned()).collect()
    }

    /// The whole params that the settings change, of those that `count`, with their values and in order of name.
    ///
    /// A param is left out if it would have its value without being set. Binding the rest gives the same values.
    pub fn changes(&self, counts: impl Fn(GlobalId) -> bool) -> Result<Vec<(Param, Constant)>, Diagnostic> {
        let mut ids: Vec<_> = self.settings_in_force().iter().map(|(param, _)| param.global).collect();
        ids.retain(|&id| counts(id));
        ids.sort_by_key(|&id| (&self.tree.global(id).name, id));
        ids.dedup();
        let whole = |id| Ok((Param::whole(self.tree, id), self.globals.value(id)?));
        let mut changes = ids.iter().copied().map(whole).collect::<Result<Vec<_>, Diagnostic>>()?;
        // One at a time, since two defaults may read each other.
        for id in ids {
            let others = changes.iter().filter(|(param, _)| param.global != id).cloned().collect();
            let unset = self.globals.under(others);
            if unset.value(id).ok() == Some(self.globals.value(id)?) {
                changes = unset.settings;
            }
        }
        Ok(changes)
    }

    /// The scenario's own params, then those of rule sets that have been read so far.
    pub fn params(&self) -> Result<Vec<ParamInfo>, Diagnostic> {
        let params = self.tree.global_ids().filter(|&id| self.tree.param(id).is_some());
        let (own, mut others): (Vec<_>, Vec<_>) = params.partition(|&id| self.tree.global(id).own);
        others.retain(|&id| self.globals.has_read(id));
        own.into_iter().chain(others).map(|id| self.describe(id)).collect()
    }

    /// As [`Setup::params`], with every param of a rule set that has a sound value, whether or not it is read.
    pub fn all_params(&self) -> Result<Vec<ParamInfo>, Diagnostic> {
        let params = self.tree.global_ids().filter(|&id| self.tree.param(id).is_some());
        let (own, others): (Vec<_>, Vec<_>) = params.partition(|&id| self.tree.global(id).own);
        let others = others.into_iter().map(|id| self.describe(id)).filter(Result::is_ok);
        own.into_iter().map(|id| self.describe(id)).chain(others).collect()
    }

    /// What a label could pick in place of `value`: its enum's values, or its table's rows.
    pub fn alternatives(&self, value: &Constant) -> Vec<Constant> {
        match value {
            Constant::Enum(of, _) => of.values().collect(),
            Constant::Record(of, _) => {
                rows(self.tree, of).and_then(|rows| items(&self.evaluate(rows).ok()?, rows).ok()).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }

    fn describe(&self, id: GlobalId) -> Result<ParamInfo, Diagnostic> {
        let (global, value) = (self.tree.global(id), self.globals.value(id)?);
        let range = self.tree.param(id).and_then(|param| param.range.as_ref());
        let range = range.map(|range| param_range(&self.globals.range(id, range)?, range, &value)).transpose()?;
        let (param, description) = (Param::whole(self.tree, id), global.description.clone());
        Ok(ParamInfo { param, description, own: global.own, value, range })
    }
}

/// `allowed` is the value of `written`, which is the range of a param that is now `value`.
fn param_range(allowed: &Constant, written: &Expr, value: &Constant) -> Result<ParamRange, Diagnostic> {
    let Constant::Range(range) = allowed else { return items(allowed, written).map(ParamRange::Choices) };
    let numbers = [value.number(), Some(range.low), Some(range.step.unwrap_or(range.high))];
    let mut percent = false;
    written.visit(&mut |part| percent |= part.is_percent());
    Ok(ParamRange::Interval {
        low: range.low.approximate(),
        high: range.high.approximate(),
        step: range.step.map(Number::approximate),
        whole: written.kind != Kind::Range { countable: false }
            && numbers.iter().all(|number| number.and_then(Number::integer).is_some()),
        percent,
    })
}
