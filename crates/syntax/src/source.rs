//! The texts that a scenario was read from, and places in them.

use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// A stretch of one text, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.end), ..self }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<Source>,
}

#[derive(Clone, Debug)]
struct Source {
    name: Arc<str>,
    text: Arc<str>,
    /// Where each line ends, since a trace asks for the line of every statement.
    breaks: Arc<[u32]>,
}

impl Sources {
    /// `name` is what messages call the text: a path, a rule set or an option.
    pub fn add(&mut self, name: &str, text: Arc<str>) -> FileId {
        let breaks = text.match_indices('\n').map(|(at, _)| at as u32).collect();
        self.files.push(Source { name: name.into(), text, breaks });
        FileId(self.files.len() as u32 - 1)
    }

    pub fn name(&self, file: FileId) -> &str {
        self.files.get(file.0 as usize).map_or("", |source| &source.name)
    }

    pub fn text(&self, file: FileId) -> &str {
        self.files.get(file.0 as usize).map_or("", |source| &source.text)
    }

    pub fn snippet(&self, span: Span) -> &str {
        self.text(span.file).get(span.range()).unwrap_or("")
    }

    /// Counted from 1.
    pub fn line(&self, span: Span) -> usize {
        1 + self.files.get(span.file.0 as usize).map_or(0, |it| it.breaks.partition_point(|&at| at < span.start))
    }
}
