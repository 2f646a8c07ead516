//! A diagnostic as an editor shows it.

use oddsmith_syntax::{Diagnostic, Sources, Span};
use serde::Serialize;

use crate::utf16::Utf16;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Mistake {
    /// Empty, with a `line` of 0, for a mistake that is in no text.
    pub file: String,
    pub from: usize,
    pub to: usize,
    /// From 1.
    pub line: usize,
    pub message: String,
    pub hints: Vec<String>,
    pub fixes: Vec<Fix>,
    pub is_warning: bool,
}

/// An edit to the file that its mistake is in.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fix {
    pub title: String,
    pub from: usize,
    pub to: usize,
    pub insert: String,
}

impl Mistake {
    pub fn new(error: &Diagnostic, sources: &Sources) -> Self {
        let is_in_text =
            |span: &Span| !sources.name(span.file).is_empty() && sources.text(span.file).get(span.range()).is_some();
        let span = error.span.filter(is_in_text);
        let is_here = |other: Span| span.is_some_and(|span| span.file == other.file);
        let related = error.related.iter().filter(|(other, _)| is_in_text(other)).map(|(other, label)| {
            let file = if is_here(*other) { String::new() } else { format!(" of {}", sources.name(other.file)) };
            format!("{label}: line {}{file}", sources.line(*other))
        });
        let offsets = Utf16::of(span.map_or("", |span| sources.text(span.file)));
        let edits = error.edits(sources).filter(|(replaced, _)| is_here(*replaced));
        let fixes = edits.into_iter().flat_map(|(replaced, choices)| {
            let (from, to) = offsets.ends(&replaced.range());
            choices.iter().map(move |it| Fix { title: title(replaced, it, sources), from, to, insert: it.clone() })
        });
        let (from, to) = offsets.ends(&span.map_or(0..0, Span::range));
        Self {
            file: span.map_or("", |span| sources.name(span.file)).into(),
            from,
            to,
            line: span.map_or(0, |span| sources.line(span)),
            message: error.message.clone(),
            hints: error.help.iter().chain(&error.notes).cloned().chain(related).collect(),
            fixes: fixes.collect(),
            is_warning: false,
        }
    }

    /// For what stops nothing.
    pub fn warning(warning: &Diagnostic, sources: &Sources) -> Self {
        Self { is_warning: true, ..Self::new(warning, sources) }
    }
}

fn title(replaced: Span, insert: &str, sources: &Sources) -> String {
    match (sources.snippet(replaced), insert.trim()) {
        (_, "") => "Delete it".into(),
        ("let", "var") => format!("Make it a var, on line {}", sources.line(replaced)),
        (_, new) => format!("Change to {new}"),
    }
}
