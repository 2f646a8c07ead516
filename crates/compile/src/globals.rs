//! The values of consts and params, each worked out when it is first read.
//!
//! The points of a study differ in a few params, so most declarations have the same value at all of them. The first
//! time that one is worked out, the scenario keeps what it read and what it gave. Wherever those reads give the same
//! again, so does the declaration. These are the "verifying traces" of build systems.

use std::cell::RefCell;
use std::sync::OnceLock;

use oddsmith_check::tree::{self, CANNOT_ROLL, Definition, Expr, Tree};
use oddsmith_check::{Constant, DEPTH_LIMIT, GlobalId};
use oddsmith_program::{Blame, Failure, ROUND_LIMIT};
use oddsmith_syntax::ast::Comparison;
use oddsmith_syntax::{Diagnostic, Span};
use oddsmith_walk::{Halt, Walker, World, values};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::param::Param;
use crate::setting::{admit, placed, resolve};

/// For one declaration. It lets a loop with a short body have as many rounds as in a trial.
const STEP_LIMIT: u64 = 30 * ROUND_LIMIT;

/// What a scenario keeps for all its setups, by [`GlobalId`].
#[derive(Debug)]
pub struct Memo(Vec<Traces>);

#[derive(Debug, Default)]
struct Traces {
    /// Of a const, or of a param's default.
    value: OnceLock<Trace>,
    range: OnceLock<Trace>,
}

#[derive(Debug)]
struct Trace {
    /// The params, and the consts that rest on them, in the order that they were first read.
    reads: Vec<(GlobalId, Constant)>,
    value: Constant,
}

/// The consts and params of a scenario under some settings.
pub struct Globals<'s> {
    pub tree: &'s Tree,
    memo: &'s Memo,
    pub settings: Vec<(Param, Constant)>,
    /// Those that rest on a param. `None` while one is being worked out, to catch one that needs itself.
    worked: RefCell<FxHashMap<GlobalId, Option<Trace>>>,
}

/// Works out expressions, and notes the globals that they read.
pub struct Reader<'g> {
    globals: &'g Globals<'g>,
    /// How many expressions are open, in all the declarations that wait for this one.
    depth: usize,
    reads: Vec<(GlobalId, Constant)>,
    seen: FxHashSet<GlobalId>,
}

impl Memo {
    pub fn new(tree: &Tree) -> Self {
        Self(tree.global_ids().map(|_| Traces::default()).collect())
    }

    fn of(&self, id: GlobalId) -> &Traces {
        &self.0[id.0 as usize]
    }
}

impl<'s> Globals<'s> {
    pub fn new(tree: &'s Tree, memo: &'s Memo, settings: Vec<(Param, Constant)>) -> Self {
        Self { tree, memo, settings, worked: RefCell::default() }
    }

    /// The same scenario under other settings.
    pub fn under(&self, settings: Vec<(Param, Constant)>) -> Self {
        Self::new(self.tree, self.memo, settings)
    }

    pub fn reader(&self) -> Reader<'_> {
        self.reader_at(0)
    }

    /// The value of a const, param or table, the list of an enum, or the default record of a type.
    pub fn value(&self, id: GlobalId) -> Result<Constant, Diagnostic> {
        self.value_at(id, 0)
    }

    /// The value of `range`, which is that of the param `id`.
    pub fn range(&self, id: GlobalId, range: &Expr) -> Result<Constant, Diagnostic> {
        self.reader().recall(&self.memo.of(id).range, range)
    }

    /// Whether anything has read the param `id` so far.
    pub fn has_read(&self, id: GlobalId) -> bool {
        self.worked.borrow().contains_key(&id)
    }

    fn reader_at(&self, depth: usize) -> Reader<'_> {
        Reader { globals: self, depth, reads: Vec::new(), seen: FxHashSet::default() }
    }

    /// The value of a const that is known to rest on no param.
    fn settled(&self, id: GlobalId) -> Option<&Constant> {
        let trace = self.memo.of(id).value.get()?;
        (trace.reads.is_empty() && self.tree.param(id).is_none()).then_some(&trace.value)
    }

    fn value_at(&self, id: GlobalId, depth: usize) -> Result<Constant, Diagnostic> {
        if let Some(value) = self.settled(id) {
            return Ok(value.clone());
        }
        let global = self.tree.global(id);
        if let Some(known) = self.worked.borrow().get(&id) {
            return known.as_ref().map(|known| known.value.clone()).ok_or_else(|| {
                Diagnostic::new(global.span, format!("`{}` needs its own value to be worked out", global.name))
                    .help("build it from other params and consts")
            });
        }
        self.worked.borrow_mut().insert(id, None);
        let mut reader = self.reader_at(depth + 1);
        let value = match &global.definition {
            Definition::None => Ok(Constant::Nothing),
            Definition::Const(value) => reader.recall(&self.memo.of(id).value, value),
            Definition::Param(param) => self.param_value(id, param, &mut reader),
        };
        match &value {
            Ok(value) => self.worked.borrow_mut().insert(id, Some(Trace { reads: reader.reads, value: value.clone() })),
            Err(_) => self.worked.borrow_mut().remove(&id),
        };
        value
    }

    /// A param's default, then what a `use` says of it, then its settings.
    fn param_value(&self, id: GlobalId, param: &tree::Param, reader: &mut Reader) -> Result<Constant, Diagnostic> {
        let settings = self.settings.iter().filter(|(param, _)| param.global == id);
        let (mut value, mut parts) = match settings.clone().rfind(|(param, _)| param.is_whole()) {
            Some((_, set)) => (set.clone(), Vec::new()),
            None => self.overridden(id, param, reader)?,
        };
        if let Some(range) = &param.range {
            let allowed = self.reader_at(reader.depth).recall(&self.memo.of(id).range, range)?;
            if !placed(values::holds(Comparison::In, &value, &allowed), range.span)? {
                let name = &self.tree.global(id).name;
                let message = format!("`{name}` cannot be {value}: that is outside its range, or between its steps");
                return Err(Diagnostic::new(range.span, message).help("pick a value in the range, or widen the range"));
            }
        }
        parts.extend(settings.filter(|(param, _)| !param.is_whole()).cloned());
        for (part, set) in parts {
            placed(part.write(&mut value, set), param.default.span)?;
        }
        Ok(value)
    }

    /// The whole value that its default or a `use` gives a param, and what `use` lines set of its parts.
    fn overridden(
        &self,
        id: GlobalId,
        param: &tree::Param,
        reader: &mut Reader,
    ) -> Result<(Constant, Vec<(Param, Constant)>), Diagnostic> {
        let default = reader.recall(&self.memo.of(id).value, &param.default)?;
        let (mut whole, mut parts) = (default.clone(), Vec::new());
        let evaluate = &mut |expr: &Expr| reader.evaluate(expr);
        for setting in &param.overrides {
            let (part, current) = resolve(self.tree, &setting.param, &default, evaluate)?;
            let value = admit(self.tree, (&part, &current), (evaluate(&setting.value)?, setting.value.span), evaluate)?;
            if part.is_whole() { whole = value } else { parts.push((part, value)) }
        }
        Ok((whole, parts))
    }
}

impl Reader<'_> {
    pub fn read(&mut self, id: GlobalId) -> Result<Constant, Diagnostic> {
        self.read_at(id, self.depth)
    }

    pub fn evaluate(&mut self, expr: &Expr) -> Result<Constant, Diagnostic> {
        self.walk(expr.span, |walker| walker.value(expr))
    }

    /// Does `work`, which is written at `span` and in which nothing may be rolled.
    pub fn walk<T>(&mut self, span: Span, work: impl FnOnce(&mut Walker) -> Result<T, Halt>) -> Result<T, Diagnostic> {
        let (tree, depth) = (self.globals.tree, self.depth);
        let mut walker = Walker::new(tree, self, STEP_LIMIT);
        walker.depth = depth;
        work(&mut walker).map_err(|halt| explain(tree, halt, span))
    }

    /// The params that all it has read rests on.
    pub fn params_read(&self) -> Vec<GlobalId> {
        let (worked, mut seen) = (self.globals.worked.borrow(), self.seen.clone());
        let mut found: Vec<GlobalId> = self.reads.iter().map(|(id, _)| *id).collect();
        for at in 0.. {
            let Some(id) = found.get(at) else { break };
            let reads = worked.get(id).into_iter().flatten().flat_map(|trace| &trace.reads);
            found.extend(reads.map(|(id, _)| *id).filter(|id| seen.insert(*id)));
        }
        found.retain(|&id| self.globals.tree.param(id).is_some());
        found
    }

    fn read_at(&mut self, id: GlobalId, depth: usize) -> Result<Constant, Diagnostic> {
        let value = self.globals.value_at(id, depth)?;
        if self.globals.settled(id).is_none() && self.seen.insert(id) {
            self.reads.push((id, value.clone()));
        }
        Ok(value)
    }

    /// The value of `expr`, from its trace if that still holds. It must be the first thing that this reader reads.
    fn recall(&mut self, kept: &OnceLock<Trace>, expr: &Expr) -> Result<Constant, Diagnostic> {
        // Only a walk refuses to go too deep.
        if let Some(trace) = kept.get().filter(|_| self.depth < DEPTH_LIMIT)
            && self.agrees_with(trace)?
        {
            return Ok(trace.value.clone());
        }
        let value = self.evaluate(expr)?;
        kept.get_or_init(|| Trace { reads: self.reads.clone(), value: value.clone() });
        Ok(value)
    }

    /// It stops at the first difference, so it reads nothing that a walk would not.
    fn agrees_with(&mut self, trace: &Trace) -> Result<bool, Diagnostic> {
        for (id, then) in &trace.reads {
            if self.read(*id)? != *then {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl World for Reader<'_> {
    fn global(&mut self, id: GlobalId, depth: usize) -> Result<Constant, Halt> {
        let failed = |error| Halt::Failed(Failure { blame: Blame::Scenario, diagnostic: Box::new(error) });
        self.read_at(id, depth).map_err(failed)
    }
}

fn explain(tree: &Tree, halt: Halt, span: Span) -> Diagnostic {
    match halt {
        Halt::Failed(failure) => *failure.diagnostic,
        Halt::Roll(site) => site.error(CANNOT_ROLL.0).help(CANNOT_ROLL.1),
        Halt::Record(site) => {
            site.error("this is worked out before any trial, so it cannot record").help("record it in the trial")
        }
        Halt::Variable(variable, site) => site
            .error(format!("this is worked out before any trial, so it cannot use `{}`", tree.variable(variable).name))
            .help("pass it to the function as an argument, or make it a const"),
        Halt::OutOfFuel(Some(site)) => site
            .error("this loop is worked out before any roll, and it goes on too long for that")
            .help("check that something inside it changes what its condition reads"),
        Halt::OutOfFuel(None) => {
            Diagnostic::new(span, "this is worked out before any roll, and it goes on too long for that")
                .help("call a function from one loop, and not many times over from other functions")
        }
    }
}
