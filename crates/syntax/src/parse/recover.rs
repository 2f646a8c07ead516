//! Going on after a statement that cannot be read, so that one slip does not hide the rest of the file.
//!
//! A scenario's parser skips such a statement (panic-mode recovery, with indentation to say where it ends). A draft's
//! parser reads it once more, cut off at that end, and makes up whatever is missing: a name, a value, a bracket or a
//! block. Each statement is tried strictly first, so text with no mistake gives the same tree to both.

use super::{ERROR_LIMIT, Parsed, Parser};
use crate::ast::{Block, Expr, ExprKind, Stmt, StmtKind};
use crate::lex::{self, Kind, Token};

/// How many times over a draft may be read. Each unclosed block would otherwise double the work.
const READINGS: usize = 32;

#[derive(Default)]
pub struct Mending {
    /// Whether a statement is being read for the second time.
    pub is_on: bool,
    /// Where a sign was wanted and is missing. The value that would follow the sign is then missing too.
    pub missing_before: Option<usize>,
    /// How many more bytes may be read again.
    allowance: usize,
}

impl Mending {
    pub fn of_draft(text: &str) -> Self {
        Self { allowance: READINGS.saturating_mul(text.len()), ..Self::default() }
    }
}

impl<'t> Parser<'t> {
    /// Reads one statement or declaration. If that fails, notes the error and gives a stand-in for what it skipped.
    pub(super) fn or_skip(&mut self, mut read: impl FnMut(&mut Self) -> Parsed<()>) -> Option<Stmt> {
        let (first, behind, depth, context, errors) =
            (self.token, self.behind, self.depth, self.context, self.errors.len());
        let was_mending = std::mem::take(&mut self.mending.is_on);
        let mut parsed = read(self);
        if parsed.is_err() && self.mending.allowance > 0 {
            self.errors.truncate(errors);
            (self.depth, self.context) = (depth, context);
            parsed = self.mend(first, behind, read);
        } else {
            parsed = parsed.and_then(|()| self.end_of_statement());
        }
        (self.depth, self.context, self.mending.is_on) = (depth, context, was_mending);
        let error = parsed.err()?;
        // Once a skip has run to the end of the text, every block round it is unclosed too.
        if self.errors.len() < ERROR_LIMIT && !(self.token.kind == Kind::End && self.errors.len() > errors) {
            self.errors.push(*error);
        }
        let end = if self.errors.len() < ERROR_LIMIT { self.statement_end(first) } else { self.source.len() };
        let names = self.tokens_from(first).take_while(|token| token.start < end);
        let names: Vec<_> = names.filter(|token| token.kind == Kind::Name).map(|token| token.text.into()).collect();
        self.skipped.extend(names);
        self.resume(end);
        let span = self.since(first.start);
        Some(Stmt { kind: StmtKind::Expr(Expr { kind: ExprKind::Broken, span }), span })
    }

    /// Reads the statement that starts with `first` again, as if the text ended with it.
    fn mend(&mut self, first: Token<'t>, behind: usize, read: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let (whole, reached) = (self.source, std::mem::replace(&mut self.behind, behind));
        let end = self.statement_end(first);
        self.mending.allowance = self.mending.allowance.saturating_sub(reached.max(end) - behind);
        (self.source, self.token, self.mending.is_on) = (&whole[..end], first, true);
        let parsed = read(self);
        (self.source, self.mending.missing_before) = (whole, None);
        self.resume(end);
        parsed
    }

    /// Whether to go on as if the sign that is wanted here had been written.
    pub(super) fn does_without(&mut self) -> bool {
        self.mending.missing_before = Some(self.token.start).filter(|_| self.mending.is_on);
        self.mending.is_on
    }

    /// In mending, passes over the first letters of `word`, which would otherwise be taken for what follows it.
    pub(super) fn skip_start_of(&mut self, word: &str) {
        if self.mending.is_on && self.token.kind == Kind::Name && word.starts_with(self.token.text) {
            self.advance();
        }
    }

    /// Takes a comma. In mending a line end does too, since a new line in a long list gets its comma last.
    pub(super) fn comma(&mut self) -> bool {
        let starts_item = matches!(self.token.kind, Kind::Name | Kind::Number | Kind::Text | Kind::Dice);
        self.eat(",") || (self.mending.is_on && self.token.starts_line && starts_item)
    }

    pub(super) fn missing(&self) -> Expr {
        Expr { kind: ExprKind::Broken, span: self.since(self.behind) }
    }

    /// In mending, passes over all that stands before the next block. If there is none, gives an empty one.
    pub(super) fn missing_block(&mut self) -> Option<Block> {
        while self.mending.is_on && !self.token.is("{") {
            if self.token.kind == Kind::End || self.token.is("}") {
                return Some(Block { stmts: Vec::new(), span: self.since(self.behind) });
            }
            self.advance();
        }
        None
    }

    /// In mending, passes over what is left inside a bracket, and its `close` if that is there.
    pub(super) fn closes_anyway(&mut self, close: &str) -> bool {
        let mut open = 0;
        while self.mending.is_on && self.token.kind != Kind::End {
            match self.token.text {
                "{" if open == 0 && close != "}" => break,
                "(" | "[" | "{" => open += 1,
                ")" | "]" | "}" if open > 0 => open -= 1,
                ")" | "]" | "}" => {
                    self.eat(close);
                    break;
                }
                _ => {}
            }
            self.advance();
        }
        self.mending.is_on
    }

    fn statement_end(&self, first: Token<'t>) -> usize {
        self.end_of_skip(first, true).or_else(|| self.end_of_skip(first, false)).unwrap_or(self.source.len())
    }

    fn tokens_from(&self, first: Token<'t>) -> impl Iterator<Item = Token<'t>> {
        let all = std::iter::successors(Some(first), |token| Some(lex::token(self.source, token.end())));
        all.take_while(|token| token.kind != Kind::End)
    }

    /// The end of the statement that starts with `first`: before a line that is indented no further, or before the
    /// brace that closes its block. With `paired`, the braces that it opened must have been closed.
    fn end_of_skip(&self, first: Token<'t>, paired: bool) -> Option<usize> {
        let (indent, mut open, mut end) = (self.indent(first), 0, first.end());
        for token in self.tokens_from(first) {
            let is_past = token.start > first.start && token.start >= self.behind;
            let is_fresh = || {
                token.starts_line
                    && !["else", "and", "or", ")", "]", "}"].contains(&token.text)
                    && self.indent(token) <= indent
            };
            if is_past && ((token.is("}") && open <= 0 && self.blocks > 0) || ((open <= 0 || !paired) && is_fresh())) {
                return Some(end);
            }
            open += i32::from(token.is("{")) - i32::from(token.is("}"));
            end = token.end();
        }
        (open <= 0).then_some(end)
    }

    fn indent(&self, token: Token) -> usize {
        let line = self.source[..token.start].rsplit('\n').next().unwrap_or("");
        line.len() - line.trim_start().len()
    }
}
