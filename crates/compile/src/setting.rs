//! Setting params: from the command line, a study or a `use`, and within their ranges.

use oddsmith_program::Operand;
use oddsmith_syntax::Diagnostic;
use oddsmith_syntax::ast::{Declared, Expr, ExprKind};

use crate::constant::text;
use crate::module::{Global, MAIN, Meaning};
use crate::value::{Items, Unit, Value};
use crate::{Constant, Setup};
use crate::{Param, ParamInfo, ParamRange};

impl Setup<'_> {
    /// The param, or the part of one, that `name` spells.
    pub fn param(&self, name: &Expr) -> Result<Param, Diagnostic> {
        self.param_in(MAIN, MAIN, name, &|param| self.value(param).map(|value| value.0))
    }

    pub fn value(&self, param: &Param) -> Result<Constant, Diagnostic> {
        self.part(param, self.global(param.global)?).map(Constant)
    }

    /// The scenario's own params, then those of rule sets that have been read so far.
    pub fn params(&self) -> Result<Vec<ParamInfo>, Diagnostic> {
        let own = (0..self.scenario.file().declarations.len()).map(|index| Global { module: MAIN, index });
        let read: Vec<Global> = self.values().keys().copied().filter(|global| global.module != MAIN).collect();
        let mut params = Vec::new();
        for global in own.chain(read) {
            let declaration = self.scenario.modules.declaration(global);
            if let Declared::Param { range, .. } = &declaration.kind {
                let (param, description) = (self.whole_param(global), declaration.description.clone());
                let value = self.value(&param)?;
                let range = range.as_ref().map(|range| self.param_range(global.module, range, &value)).transpose()?;
                params.push(ParamInfo { param, description, own: global.module == MAIN, value, range });
            }
        }
        Ok(params)
    }

    /// What `value` sets `param` to. A bare word may be a label, and a label may pick a row of the param's range.
    pub fn setting(&self, param: &Param, value: &Expr) -> Result<Constant, Diagnostic> {
        self.admit(param, &self.value(param)?.0, self.written(MAIN, value)?, value).map(Constant)
    }

    /// As [`Setup::setting`], for each item of a list or range.
    pub fn settings(&self, param: &Param, values: &Expr) -> Result<Vec<Constant>, Diagnostic> {
        if let ExprKind::List(items) = &values.kind {
            return items.iter().map(|item| self.setting(param, item)).collect();
        }
        let (current, list) = (self.value(param)?.0, self.written(MAIN, values)?);
        let items = match list {
            Value::List(_) => self.working(MAIN, values.span, |compiler| compiler.constant_items(list))?,
            only => vec![only],
        };
        items.into_iter().map(|item| self.admit(param, &current, item, values).map(Constant)).collect()
    }

    fn whole_param(&self, global: Global) -> Param {
        let modules = &self.scenario.modules;
        let name = format!("{}{}", modules.0[global.module].prefix, modules.declaration(global).name.name);
        Param { global, steps: Vec::new(), name: name.into() }
    }

    /// `name` is looked up in `home`, and a position in it is worked out in `writer`.
    fn param_in(
        &self,
        home: usize,
        writer: usize,
        name: &Expr,
        value_of: &dyn Fn(&Param) -> Result<Value, Diagnostic>,
    ) -> Result<Param, Diagnostic> {
        let modules = &self.scenario.modules;
        let owner = match (modules.path(home, name)?, &name.kind) {
            (Some(Meaning::Global(global)), _) if modules.is_param(global) => {
                return Ok(self.whole_param(global));
            }
            (None, ExprKind::Field(owner, _) | ExprKind::Index(owner, _)) => {
                self.param_in(home, writer, owner, value_of)?
            }
            _ => return Err(self.not_a_param(home, name)),
        };
        let whole = value_of(&owner)?;
        let step = self.working(writer, name.span, |compiler| compiler.step_into(&whole, name))?;
        let spelling =
            &self.scenario.sources().snippet(name.span)[(name.children()[0].span.end - name.span.start) as usize..];
        Ok(owner.then(step, spelling.split_whitespace().collect::<Vec<_>>().join(" ")))
    }

    fn not_a_param(&self, home: usize, name: &Expr) -> Diagnostic {
        let (modules, spelt) = (&self.scenario.modules, self.scenario.sources().snippet(name.span));
        let params_of = |module: usize| {
            let declarations = modules.0[module].file.declarations.iter();
            declarations.filter(|it| matches!(it.kind, Declared::Param { .. })).map(|it| &*it.name.name)
        };
        let error = Diagnostic::new(name.span, format!("`{spelt}` is not a param"));
        if let Some(&(_, used)) = modules.0[home].uses.iter().find(|&&(_, used)| params_of(used).any(|it| it == spelt))
        {
            return error.help(format!("did you mean `{}{spelt}`?", modules.0[used].prefix));
        }
        let fix = match params_of(home).take(20).collect::<Vec<_>>() {
            none if none.is_empty() => format!("declare it in the scenario: param {spelt} = 1"),
            params => format!("the params are {}", params.join(", ")),
        };
        error.suggest(spelt, params_of(home), &fix)
    }

    fn part(&self, param: &Param, whole: Value) -> Result<Value, Diagnostic> {
        if param.steps.is_empty() {
            return Ok(whole);
        }
        let span = self.scenario.modules.declaration(param.global).name.span;
        self.working(MAIN, span, |compiler| compiler.follow(whole, &param.steps))
    }

    /// The value of `expr`, where a word that names nothing is a label, and dice are the label that spells them.
    fn written(&self, module: usize, expr: &Expr) -> Result<Value, Diagnostic> {
        let is_label = match &expr.kind {
            ExprKind::Name(name) => self.scenario.modules.meaning(module, name, expr.span)?.is_none(),
            // Such as Half-Orc.
            ExprKind::Chain(first, _)
                if let Some(name) = first.as_name()
                    && !self.scenario.sources().snippet(expr.span).contains(' ') =>
            {
                self.scenario.modules.meaning(module, name, first.span)?.is_none()
            }
            _ => expr.any(&mut |part| matches!(part.kind, ExprKind::Dice(_))),
        };
        if is_label {
            Ok(Value::Label(self.scenario.sources().snippet(expr.span).into()))
        } else {
            self.constant(module, expr)
        }
    }

    /// `value` as one of the kind of `current`.
    fn admit(&self, param: &Param, current: &Value, value: Value, written: &Expr) -> Result<Value, Diagnostic> {
        let may_spell_dice = |value: &Value| match value {
            Value::Label(label) => oddsmith_syntax::parse_expression(written.span.file, label)
                .is_ok_and(|expr| expr.any(&mut |part| matches!(part.kind, ExprKind::Dice(_)))),
            other => matches!(other, Value::Number(_)),
        };
        if value.same_kind(current)
            || (may_spell_dice(current) && may_spell_dice(&value))
            || matches!(current, Value::Blank(_))
        {
            return Ok(value);
        }
        let options = match current {
            Value::Enum(of, _) => (0..of.members.len()).map(|position| of.value(position)).collect(),
            Value::Record(of, _) => match &self.scenario.modules.declaration(param.global).kind {
                Declared::Param { range: Some(range), .. } if param.steps.is_empty() => {
                    self.choices(param.global.module, range)?
                }
                _ => self.global(of.id).map(|rows| constants(&rows))?,
            },
            _ => Vec::new(),
        };
        let (wanted, names) = (text(&value), options.iter().map(text).collect::<Vec<_>>());
        if let Some(position) = names.iter().position(|name| *name == wanted) {
            return Ok(options[position].clone());
        }
        let error =
            Diagnostic::new(written.span, format!("`{param}` is {}, and cannot be set to {wanted}", current.kind()));
        Err(error.suggest(
            &wanted,
            names.iter().map(String::as_str),
            &format!("give it a value like {}", text(current)),
        ))
    }

    fn choices(&self, module: usize, range: &Expr) -> Result<Vec<Value>, Diagnostic> {
        self.working(module, range.span, |compiler| {
            compiler.value(range).and_then(|list| compiler.constant_items(list))
        })
    }

    fn param_range(&self, module: usize, range: &Expr, value: &Constant) -> Result<ParamRange, Diagnostic> {
        if let Value::List(list) = self.constant(module, range)?
            && let Items::Range { low, high, step, countable } = list.items
        {
            let is_whole = |value: Value| matches!(value, Value::Number(number) if number.unit == Unit::WHOLE);
            return Ok(ParamRange::Interval {
                low: low.approximate().unwrap_or(0.0),
                high: high.approximate().unwrap_or(0.0),
                step: step.and_then(|step| step.approximate()),
                whole: countable
                    && [value.0.clone(), low.into(), step.unwrap_or(high).into()].into_iter().all(is_whole),
                percent: range.any(&mut |part| matches!(part.kind, ExprKind::Number { percent: true, .. })),
            });
        }
        Ok(ParamRange::Choices(self.choices(module, range)?.into_iter().map(Constant).collect()))
    }

    /// Reads each param that a `use` gives a default, so that a slip there shows.
    pub(crate) fn check_defaults(&self, user: Global) -> Result<(), Diagnostic> {
        let Declared::Use { defaults, .. } = &self.scenario.modules.declaration(user).kind else { return Ok(()) };
        let used = self.scenario.modules.0[user.module].uses.iter().filter(|&&(index, _)| index == user.index);
        for (&(_, used), default) in used.flat_map(|used| defaults.iter().map(move |default| (used, default))) {
            self.value(&self.param_in(used, user.module, &default.param, &|param| self.value(param).map(|it| it.0))?)?;
        }
        Ok(())
    }

    /// A param's default, then what a `use` says of it, then its settings.
    pub(crate) fn param_value(
        &self,
        global: Global,
        default: &Expr,
        range: Option<&Expr>,
    ) -> Result<Value, Diagnostic> {
        let settings = self.settings.iter().filter(|(param, _)| param.global == global);
        let mut value = match settings.clone().rfind(|(param, _)| param.steps.is_empty()) {
            Some((_, set)) => set.0.clone(),
            None => self.constant(global.module, default)?,
        };
        let mut parts = Vec::new();
        if settings.clone().all(|(param, _)| !param.steps.is_empty()) {
            for (param, set) in self.use_defaults(global, &value)? {
                if param.steps.is_empty() { value = set } else { parts.push((param, set)) }
            }
        }
        range.into_iter().try_for_each(|range| self.hold_to_range(global, &value, range))?;
        parts.extend(
            settings.filter(|(param, _)| !param.steps.is_empty()).map(|(param, set)| (param.clone(), set.0.clone())),
        );
        parts.into_iter().try_fold(value, |whole, (param, part)| {
            self.working(global.module, default.span, |compiler| compiler.replaced(whole, &param.steps, part))
        })
    }

    /// What `use` lines set of the param `global`, whose own default is `default`.
    fn use_defaults(&self, global: Global, default: &Value) -> Result<Vec<(Param, Value)>, Diagnostic> {
        let modules = &self.scenario.modules;
        let mut found = Vec::new();
        for (module, user) in modules.0.iter().enumerate().rev() {
            for &(index, used) in &user.uses {
                let Declared::Use { defaults, .. } = &user.file.declarations[index].kind else { continue };
                for setting in defaults.iter().filter(|setting| self.starts_with(used, &setting.param, global)) {
                    let param =
                        self.param_in(used, module, &setting.param, &|param| self.part(param, default.clone()))?;
                    let (current, written) =
                        (self.part(&param, default.clone())?, self.written(module, &setting.value)?);
                    found.push((param.clone(), self.admit(&param, &current, written, &setting.value)?));
                }
            }
        }
        Ok(found)
    }

    fn starts_with(&self, home: usize, name: &Expr, global: Global) -> bool {
        match (self.scenario.modules.path(home, name), &name.kind) {
            (Ok(Some(Meaning::Global(named))), _) => named == global,
            (_, ExprKind::Field(owner, _) | ExprKind::Index(owner, _)) => self.starts_with(home, owner, global),
            _ => false,
        }
    }

    fn hold_to_range(&self, global: Global, value: &Value, range: &Expr) -> Result<(), Diagnostic> {
        let allowed =
            self.kept(&self.scenario.modules.settled(global).range, || self.constant(global.module, range))?;
        if is_plainly_among(value, &allowed)
            || self.working(global.module, range.span, |compiler| compiler.is_among(value, allowed))?
                != Operand::Const(0)
        {
            return Ok(());
        }
        let message = format!(
            "`{}` cannot be {}: that is outside its range, or between its steps",
            self.whole_param(global),
            text(value)
        );
        Err(Diagnostic::new(range.span, message).help("pick a value in the range, or widen the range"))
    }
}

/// A sweep checks its params at every point, so the usual cases are spared the language's own `in`.
fn is_plainly_among(value: &Value, allowed: &Value) -> bool {
    let Value::List(list) = allowed else { return false };
    match (value, &list.items) {
        (Value::Number(number), Items::Range { low, high, step: None, .. }) => {
            matches!([low, number, high].map(|it| it.integer()), [Some(low), Some(number), Some(high)] if (low..=high).contains(&number))
        }
        _ => list.constants().is_some_and(|items| items.contains(value)),
    }
}

fn constants(list: &Value) -> Vec<Value> {
    let Value::List(list) = list else { return Vec::new() };
    list.constants().unwrap_or(&[]).to_vec()
}
