//! What went wrong, ready to show.

use std::fmt;

use oddsmith_compile::Rejected;
use oddsmith_syntax::{Diagnostic, Sources};

/// One or more messages, each with its place in the scenario, its cause and its fix.
#[derive(Clone, Debug)]
pub struct Error {
    pub cause: Cause,
    /// Their spans point into `sources`.
    pub diagnostics: Vec<Diagnostic>,
    pub sources: Sources,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// An `assert` was false.
    Assert,
    /// Bad input, an error in a trial, or a limit passed.
    Mistake,
    /// The caller's cancel flag was set.
    Interrupted,
}

impl Error {
    /// A mistake that has no place in a scenario.
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::of(Cause::Mistake, &[Diagnostic::unplaced(message).help(help)], &Sources::default())
    }

    pub(crate) fn from_study(error: &oddsmith_study::Error, sources: &Sources) -> Self {
        let cause = match error {
            oddsmith_study::Error::Interrupted => Cause::Interrupted,
            oddsmith_study::Error::Assert(_) => Cause::Assert,
            oddsmith_study::Error::Mistake(_) => Cause::Mistake,
        };
        Self::of(cause, &[error.diagnostic().cloned().unwrap_or_else(|| Diagnostic::unplaced("interrupted"))], sources)
    }

    fn of(cause: Cause, diagnostics: &[Diagnostic], sources: &Sources) -> Self {
        Self { cause, diagnostics: diagnostics.into(), sources: sources.clone() }
    }

    /// The messages with their colours for a terminal.
    pub fn styled(&self) -> String {
        self.render(true)
    }

    fn render(&self, styled: bool) -> String {
        self.diagnostics.iter().map(|it| it.render(&self.sources, styled)).collect::<Vec<_>>().join("\n\n")
    }
}

impl From<Rejected> for Error {
    fn from(rejected: Rejected) -> Self {
        Self::of(Cause::Mistake, &rejected.errors, &rejected.sources)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Error {}
