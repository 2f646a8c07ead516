//! Text in quotes, with and without `{holes}`.

use super::{Context, Parsed, Parser, fail};
use crate::ast::Part;
use crate::lex::Kind;

type Hole<'t, T> = fn(&mut Parser<'t>) -> Parsed<T>;

impl<'t> Parser<'t> {
    pub(super) fn text(&mut self, example: &str) -> Parsed<String> {
        Ok(self.quoted(example, |text| text, None)?.concat())
    }

    pub(super) fn text_with_holes(&mut self) -> Parsed<Vec<Part>> {
        let hole = |parser: &mut Self| parser.within(Context::Statement, Self::expr).map(Part::Hole);
        self.quoted("say \"{name} hits for {damage}\"", Part::Text, Some(hole))
    }

    /// A file's path, where a backslash is Windows' way to part folders and no escape.
    pub(super) fn path(&mut self, example: &str) -> Parsed<String> {
        let written = self.token.text;
        self.text(example)?;
        Ok(written.trim_matches('"').replace("\\\\", "/").replace('\\', "/"))
    }

    /// Its `plain` stretches, and between them what `hole` reads of each pair of braces.
    pub(super) fn quoted<T>(
        &mut self,
        example: &str,
        plain: fn(String) -> T,
        hole: Option<Hole<'t, T>>,
    ) -> Parsed<Vec<T>> {
        if self.token.kind != Kind::Text {
            return Err(self.unexpected_in("a text in double quotes", example));
        }
        let (opened, mut at) = (self.token_span(), self.token.start + 1);
        let (mut parts, mut text) = (Vec::new(), String::new());
        loop {
            let mut letters = self.source[at..].chars();
            let (letter, len) = match (letters.next(), letters.next()) {
                (Some('"'), _) => break,
                (None | Some('\n'), _) if self.mending.is_on => {
                    at -= 1;
                    break;
                }
                (None | Some('\n'), _) => {
                    let curly = if text.contains(['”', '“']) { ", and a curly one does not count" } else { "" };
                    return fail(
                        opened,
                        "this text has no closing quote",
                        format!("end it with \" on the same line{curly}"),
                    );
                }
                (Some('\\'), Some(escaped @ ('"' | '\\'))) => (escaped, 2),
                (Some('\\'), Some('n')) => ('\n', 2),
                (Some(brace @ ('{' | '}')), Some(next)) if hole.is_some() && next == brace => (brace, 2),
                (Some('{'), _) if let Some(read) = hole => {
                    parts.push(plain(std::mem::take(&mut text)));
                    parts.push(self.hole(at, read)?);
                    at = if self.at("}") { self.token.end() } else { self.behind };
                    continue;
                }
                (Some(letter), _) => (letter, letter.len_utf8()),
            };
            text.push(letter);
            at += len;
        }
        parts.push(plain(text));
        self.resume(at + 1);
        Ok(parts)
    }

    /// Reads the hole that opens at `at`, up to its closing brace.
    fn hole<T>(&mut self, at: usize, read: Hole<'t, T>) -> Parsed<T> {
        self.resume(at + 1);
        let held = self.nested(read)?;
        if !self.at("}") && !self.mending.is_on {
            return fail(self.span(at, at + 1), "this `{` is never closed", "write {value}, or {{ for a plain brace");
        }
        Ok(held)
    }
}
