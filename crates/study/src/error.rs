//! Why there is no answer.

use oddsmith_program::{Blame, Failure};
use oddsmith_syntax::{Diagnostic, Span};

use crate::RUN_LIMIT;

/// A diagnostic's places are in the scenario's sources.
#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    Interrupted,
    /// An `assert` was false.
    Assert(Box<Diagnostic>),
    /// Bad input, an error in a trial, or a limit passed.
    Mistake(Box<Diagnostic>),
}

impl Error {
    pub fn diagnostic(&self) -> Option<&Diagnostic> {
        match self {
            Self::Interrupted => None,
            Self::Assert(diagnostic) | Self::Mistake(diagnostic) => Some(diagnostic),
        }
    }

    pub(crate) fn amend(self, change: impl FnOnce(Diagnostic) -> Diagnostic) -> Self {
        match self {
            Self::Interrupted => self,
            Self::Assert(diagnostic) => Self::Assert(Box::new(change(*diagnostic))),
            Self::Mistake(diagnostic) => change(*diagnostic).into(),
        }
    }

    /// Points at the study that met it, unless it already does.
    pub(crate) fn in_study(self, study: Span) -> Self {
        let inside = |span: Span| span.file == study.file && study.start <= span.start && span.end <= study.end;
        self.amend(|error| match error.span {
            None => Diagnostic { span: Some(study), ..error },
            Some(span) if inside(span) => error,
            Some(_) => error.related(study, "while answering this"),
        })
    }

    /// `needs` is how many, in words. The study adds its own place.
    pub(crate) fn too_many_runs(needs: &str) -> Self {
        Diagnostic::unplaced(format!("this study needs {needs} runs, and the limit is {},000", RUN_LIMIT / 1000))
            .help("narrow a range, give it a `step`, or fix a param with --set")
            .into()
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Mistake(Box::new(diagnostic))
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure.blame {
            Blame::Assert => Self::Assert(failure.diagnostic),
            Blame::Scenario | Blame::Misspeculation => Self::Mistake(failure.diagnostic),
        }
    }
}
