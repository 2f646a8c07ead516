//! A scenario that has been read and checked, with its params still open.

use std::ops::Deref;
use std::path::Path;

use oddsmith_check::{Constant, Files, Rejected, Request};
use oddsmith_syntax::Diagnostic;

use crate::globals::{Globals, Memo};
use crate::param::Param;
use crate::setup::Setup;

/// It dereferences to the checker's scenario, which has the tree and the sources.
#[derive(Debug)]
pub struct Scenario {
    checked: oddsmith_check::Scenario,
    memo: Memo,
}

impl Scenario {
    pub fn load(path: &Path, files: &dyn Files) -> Result<Self, Rejected> {
        oddsmith_check::Scenario::load(path, files).map(Self::new)
    }

    /// `name` is what messages call the text, and where the paths in it start from.
    pub fn from_text(name: &str, text: &str, files: &dyn Files) -> Result<Self, Rejected> {
        oddsmith_check::Scenario::from_text(name, text, files).map(Self::new)
    }

    /// A scenario that records one expression as `value`.
    pub fn from_dice(expression: &str) -> Result<Self, Rejected> {
        oddsmith_check::Scenario::from_dice(expression).map(Self::new)
    }

    fn new(checked: oddsmith_check::Scenario) -> Self {
        Self { memo: Memo::new(checked.tree()), checked }
    }

    /// Checks the scenario again with `request`, in place of any earlier one.
    pub fn ask(&mut self, request: &Request) -> Result<(), Diagnostic> {
        self.checked.ask(request)?;
        self.memo = Memo::new(self.tree());
        Ok(())
    }

    /// Fixes params. Of two settings of one param, the later wins, but a part outlasts a setting of its whole.
    pub fn bind(&self, settings: &[(Param, Constant)]) -> Result<Setup<'_>, Diagnostic> {
        Setup::new(Globals::new(self.tree(), &self.memo, settings.to_vec()), self.sources())
    }
}

impl Deref for Scenario {
    type Target = oddsmith_check::Scenario;
    fn deref(&self) -> &Self::Target {
        &self.checked
    }
}
