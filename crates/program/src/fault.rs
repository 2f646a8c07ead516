//! Errors inside a trial: what the compiler prepares, and what an engine reports.

use std::borrow::Cow;
use std::sync::Arc;

use oddsmith_syntax::{Diagnostic, Span};

use crate::{Message, Operand, Slot};

/// A place in the text, and the calls that led there, outermost first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site {
    pub span: Span,
    pub calls: Arc<[Span]>,
}

impl Site {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.span, message).called_from(&self.calls)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blame {
    /// The scenario did something that has no meaning, or passed a limit.
    Scenario,
    /// An `assert` was false.
    Assert,
    /// The compiler speculated on too small a size, say for a list. Compile again with a greater one.
    Misspeculation,
}

/// An error that waits for a trial to cause it.
#[derive(Clone, Debug)]
pub struct Fault {
    pub blame: Blame,
    pub site: Site,
    pub message: Message,
    pub fix: Cow<'static, str>,
}

/// Why a run ended without an answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub blame: Blame,
    pub diagnostic: Box<Diagnostic>,
}

impl Fault {
    /// The error for a trial in which `read` gives the slots.
    pub fn raise(&self, mut read: impl FnMut(Slot) -> i64) -> Failure {
        let message = self.message.fill(|shown| match shown.value {
            Operand::Slot(slot) => shown.format.text(read(slot)),
            Operand::Const(word) => shown.format.text(word),
        });
        Failure { blame: self.blame, diagnostic: Box::new(self.site.error(message).help(self.fix.clone())) }
    }
}

impl Failure {
    /// The error for a trial that passed [`crate::ROUND_LIMIT`]. `site` is the running loop that has done most rounds.
    pub fn endless(site: &Site) -> Self {
        site.error("this loop was still going after 10 million rounds in one trial")
            .help(
                "check that something inside it changes what its condition reads, or give it fewer rounds; \
                 going through a list, or copying one, is a round for each item",
            )
            .into()
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { blame: Blame::Scenario, diagnostic: Box::new(diagnostic) }
    }
}
