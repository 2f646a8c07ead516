//! A mistake, with its place and its fix.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use unicode_ident::is_xid_continue;

use crate::{Sources, Span};

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// `None` for a mistake that is in no text, such as a file that is missing.
    pub span: Option<Span>,
    pub message: String,
    /// Other places that bear on it, such as the calls that led there.
    pub related: Vec<(Span, String)>,
    /// Circumstances, such as the point of a sweep.
    pub notes: Vec<String>,
    pub help: Option<String>,
    pub fix: Option<Box<Fix>>,
}

/// What `help` says, as an edit that an editor can make.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    replaced: Replaced,
    choices: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
enum Replaced {
    Span(Span),
    /// Where it last stands in the mistake's own span, which may not be known yet.
    Word(String),
}

impl Diagnostic {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span: Some(span), ..Self::unplaced(message) }
    }

    pub fn unplaced(message: impl Into<String>) -> Self {
        Self { span: None, message: message.into(), related: Vec::new(), notes: Vec::new(), help: None, fix: None }
    }

    /// It takes the place of any earlier help, and of that help's fix.
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()).filter(|help| !help.is_empty()), fix: None, ..self }
    }

    /// Offers each of `choices` in place of the text at `span`.
    pub fn replace(self, span: Span, choices: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let fix = Fix { replaced: Replaced::Span(span), choices: choices.into_iter().map(Into::into).collect() };
        Self { fix: Some(fix.into()), ..self }
    }

    /// Offers `meant` in place of the word that is `written`.
    pub fn did_you_mean(self, written: &str, meant: &str) -> Self {
        let fix = Fix { replaced: Replaced::Word(written.into()), choices: vec![meant.into()] };
        Self { fix: Some(fix.into()), ..self.help(format!("did you mean `{meant}`?")) }
    }

    /// The text that its fix replaces, and each thing that could stand there.
    pub fn edits(&self, sources: &Sources) -> Option<(Span, &[String])> {
        let Fix { replaced, choices } = self.fix.as_deref()?;
        let span = match replaced {
            Replaced::Span(span) => *span,
            Replaced::Word(word) => {
                let (span, text) = (self.span?, sources.snippet(self.span?));
                let is_whole = |at: &usize| {
                    !text[..*at].ends_with(is_xid_continue) && !text[at + word.len()..].starts_with(is_xid_continue)
                };
                let start = span.start + text.rmatch_indices(word).map(|(at, _)| at).find(is_whole)? as u32;
                Span { start, end: start + word.len() as u32, ..span }
            }
        };
        sources.text(span.file).get(span.range()).map(|_| (span, &choices[..]))
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    /// Adds the calls that led here, given outermost first.
    pub fn called_from(self, calls: &[Span]) -> Self {
        // Each takes a few lines, and the innermost say the most.
        const SHOWN: usize = 8;
        calls.iter().rev().take(SHOWN).fold(self, |error, &call| error.related(call, "reached through this call"))
    }

    /// Offers the nearest of `known` to a misspelt `name`, or else `otherwise`.
    pub fn suggest<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>, otherwise: &str) -> Self {
        match closest(name, known) {
            Some(near) => self.did_you_mean(name, near),
            None => self.help(otherwise),
        }
    }

    /// The message with its lines of source, with terminal colours if `styled`.
    pub fn render(&self, sources: &Sources, styled: bool) -> String {
        self.render_at(Level::ERROR, sources, styled)
    }

    /// As [`Diagnostic::render`], for what stops nothing.
    pub fn render_as_warning(&self, sources: &Sources, styled: bool) -> String {
        self.render_at(Level::WARNING, sources, styled)
    }

    fn render_at(&self, level: Level, sources: &Sources, styled: bool) -> String {
        let snippet = |span: Span| Snippet::source(sources.text(span.file)).path(sources.name(span.file));
        // The renderer panics on a span outside its text.
        let placed = |span: &Span| sources.text(span.file).get(span.range()).is_some();
        let (message, notes) = (printable(&self.message), self.notes.iter().map(|note| printable(note)));
        let mut group = Group::with_title(level.primary_title(message));
        if let Some(span) = self.span.filter(placed) {
            group = group.element(snippet(span).annotation(AnnotationKind::Primary.span(span.range())));
        }
        for (span, label) in self.related.iter().filter(|(span, _)| placed(span)) {
            let annotation = AnnotationKind::Context.span(span.range()).label(label);
            group = group.element(snippet(*span).annotation(annotation));
        }
        group = group.elements(notes.map(|note| Level::NOTE.message(note)));
        group = group.elements(self.help.iter().map(|help| Level::HELP.message(printable(help))));
        if styled { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

/// Messages quote users' text, which must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}")
}

/// The one of `known` that `name` is most likely a slip for, by the optimal string alignment distance: a letter
/// added, dropped or changed, or two swapped. One such slip is allowed in four letters, and three in all.
pub fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // The distance takes quadratic time, and a label can be a whole paragraph.
    const LONGEST: usize = 100;
    let lower = name.to_lowercase();
    let allowed = name.chars().count().div_ceil(4).min(3);
    let similar = known.into_iter().filter(|other| name.len() <= LONGEST && other.len().abs_diff(name.len()) <= 6);
    let distances = similar.map(|other| (strsim::osa_distance(&lower, &other.to_lowercase()), other));
    distances.filter(|&(distance, _)| distance <= allowed && distance < name.len()).min().map(|(_, near)| near)
}
