//! A scenario with its params fixed: the values of its consts and params, each worked out when first read.

use std::cell::{Cell, Ref, RefCell};
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use oddsmith_program::Program;
use oddsmith_syntax::Diagnostic;
use oddsmith_syntax::ast::{self, Declared};

use crate::lower::{Built, Compiler};
use crate::module::{Global, MAIN};
use crate::value::{List, Value};
use crate::{Constant, Options, Param, Room, Scenario};

pub struct Setup<'s> {
    pub(crate) scenario: &'s Scenario,
    pub(crate) settings: Vec<(Param, Constant)>,
    /// The values that rest on a param. The scenario keeps the others, for every setup.
    values: RefCell<BTreeMap<Global, Value>>,
    /// Whether what is being worked out has read a param.
    reads_param: Cell<bool>,
    /// The declarations that are being worked out, to catch one that needs itself.
    waiting: RefCell<Vec<Global>>,
    /// How deep the compilers are that wait on this setup, all together.
    pub(crate) depth: Cell<usize>,
}

impl<'s> Setup<'s> {
    pub(crate) fn new(scenario: &'s Scenario, settings: &[(Param, Constant)]) -> Result<Self, Diagnostic> {
        let (values, reads_param, waiting, depth) = Default::default();
        let setup = Self { scenario, settings: settings.to_vec(), values, reads_param, waiting, depth };
        settings.iter().try_for_each(|(param, _)| setup.value(param).map(drop))?;
        Ok(setup)
    }

    /// Any constant expression, as if it stood in the scenario's own file.
    pub fn evaluate(&self, expr: &ast::Expr) -> Result<Constant, Diagnostic> {
        self.constant(MAIN, expr).map(Constant)
    }

    /// The first `require` that these params do not meet.
    pub fn ruled_out(&self) -> Result<Option<Diagnostic>, Diagnostic> {
        let modules = self.scenario.modules.0.iter().enumerate();
        for (module, claim) in modules.flat_map(|(id, it)| it.file.requirements.iter().map(move |claim| (id, claim))) {
            if let Some(unmet) = self.working(module, claim.test.span, |compiler| compiler.requirement(claim))? {
                return Ok(Some(unmet));
            }
        }
        Ok(None)
    }

    pub fn compile(&self, options: &Options) -> Result<Program, Diagnostic> {
        self.work_out_own_declarations()?;
        Compiler::program(self, options, &mut None, |compiler| compiler.trial())
    }

    pub fn compile_test(&self, test: &ast::Test, room: Room) -> Result<Program, Diagnostic> {
        Compiler::program(self, &Options { room, ..Options::default() }, &mut None, |compiler| compiler.test(test))
    }

    /// A mistake in a declaration shows even if nothing reads it. Going in order also keeps a long
    /// chain of consts from nesting.
    pub(crate) fn work_out_own_declarations(&self) -> Result<(), Diagnostic> {
        for (index, declaration) in self.scenario.file().declarations.iter().enumerate() {
            match declaration.kind {
                Declared::Function(_) => {}
                Declared::Use { .. } => self.check_defaults(Global { module: MAIN, index })?,
                _ => drop(self.global(Global { module: MAIN, index })?),
            }
        }
        Ok(())
    }

    pub(crate) fn constant(&self, module: usize, expr: &ast::Expr) -> Result<Value, Diagnostic> {
        self.working(module, expr.span, |compiler| match compiler.value(expr)? {
            Value::Pool(pool) => Ok(pool.total().into()),
            value => Ok(value),
        })
    }

    /// Does `work` in which nothing may be rolled.
    pub(crate) fn working<T>(
        &self,
        module: usize,
        span: oddsmith_syntax::Span,
        work: impl FnOnce(&mut Compiler) -> Built<T>,
    ) -> Result<T, Diagnostic> {
        Compiler::before_any_roll(self, module, span, work)
    }

    /// The value of a const, param or table, the list of an enum, or the default record of a type.
    pub(crate) fn global(&self, global: Global) -> Result<Value, Diagnostic> {
        let modules = &self.scenario.modules;
        let (settled, is_param) = (&modules.settled(global).value, modules.is_param(global));
        if let Some(value) = settled.get().filter(|_| !is_param) {
            return Ok(value.clone());
        }
        if let Some(value) = self.values.borrow().get(&global) {
            self.reads_param.set(true);
            return Ok(value.clone());
        }
        let is_set = self.settings.iter().any(|(param, _)| param.global == global);
        let value =
            if is_set { self.work_out_once(global)? } else { self.kept(settled, || self.work_out_once(global))? };
        if self.rests_on_params(global) {
            self.reads_param.set(true);
            self.values.borrow_mut().insert(global, value.clone());
        }
        Ok(value)
    }

    /// For a declaration that has been worked out.
    pub(crate) fn rests_on_params(&self, global: Global) -> bool {
        self.scenario.modules.is_param(global) || self.scenario.modules.settled(global).value.get().is_none()
    }

    /// What `work` gives. If it reads no param, that is kept for every setup.
    pub(crate) fn kept(
        &self,
        settled: &OnceLock<Value>,
        work: impl FnOnce() -> Result<Value, Diagnostic>,
    ) -> Result<Value, Diagnostic> {
        if let Some(value) = settled.get() {
            return Ok(value.clone());
        }
        let (value, reads_param) = self.noting_params(work);
        value.map(|value| if reads_param { value } else { settled.get_or_init(|| value).clone() })
    }

    /// What `work` gives, and whether it read a param other than through [`Setup::on_trail`].
    pub(crate) fn noting_params<T>(&self, work: impl FnOnce() -> T) -> (T, bool) {
        let outer_reads_param = self.reads_param.replace(false);
        let (done, reads_param) = (work(), self.reads_param.get());
        self.reads_param.set(outer_reads_param || reads_param);
        (done, reads_param)
    }

    /// As [`Setup::global`], for a reader whose trail has a note of it.
    pub(crate) fn on_trail(&self, global: Global) -> Result<Value, Diagnostic> {
        let reads_param = self.reads_param.get();
        let value = self.global(global);
        self.reads_param.set(reads_param);
        value
    }

    /// The values that rest on a param, and have been worked out so far.
    pub(crate) fn values(&self) -> Ref<'_, BTreeMap<Global, Value>> {
        self.reads_param.set(true);
        self.values.borrow()
    }

    fn work_out_once(&self, global: Global) -> Result<Value, Diagnostic> {
        let name = &self.scenario.modules.declaration(global).name;
        if self.waiting.borrow().contains(&global) {
            return Err(Diagnostic::new(name.span, format!("`{}` needs its own value to be worked out", name.name))
                .help("build it from other params and consts"));
        }
        self.waiting.borrow_mut().push(global);
        let value = self.work_out(global);
        self.waiting.borrow_mut().pop();
        value
    }

    fn work_out(&self, global: Global) -> Result<Value, Diagnostic> {
        let of = &self.scenario.modules.0[global.module].types[global.index];
        match (&self.scenario.modules.declaration(global).kind, of) {
            (Declared::Const(expr), _) => self.constant(global.module, expr),
            (Declared::Param { default, range }, _) => self.param_value(global, default, range.as_ref()),
            (Declared::Type(fields), Some(of)) => {
                let defaults = fields
                    .iter()
                    .map(|(_, default)| self.working(global.module, default.span, |compiler| compiler.item(default)));
                Ok(Value::Record(of.clone(), Arc::new(defaults.collect::<Result<_, _>>()?)))
            }
            (_, Some(of)) => Ok(List::of((0..of.members.len()).map(|position| of.value(position)).collect()).into()),
            _ => Ok(Value::Nothing),
        }
    }
}
