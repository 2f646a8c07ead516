//! Going on after a statement that cannot be read, so that one slip does not hide the rest of the file.

use super::{ERROR_LIMIT, Parsed, Parser};
use crate::ast::{Expr, ExprKind, Stmt, StmtKind};
use crate::lex::{self, Kind, Token};

impl<'t> Parser<'t> {
    /// Reads one statement or declaration. If that fails, notes the error and gives a stand-in for what it skipped.
    pub(super) fn or_skip(&mut self, read: impl FnOnce(&mut Self) -> Parsed<()>) -> Option<Stmt> {
        let (first, depth, context, errors) = (self.token, self.depth, self.context, self.errors.len());
        let error = read(self).and_then(|()| self.end_of_statement()).err()?;
        // Once a skip has run to the end of the text, every block round it is unclosed too.
        if self.errors.len() < ERROR_LIMIT && !(self.token.kind == Kind::End && self.errors.len() > errors) {
            self.errors.push(*error);
        }
        (self.depth, self.context) = (depth, context);
        let end = match self.errors.len() < ERROR_LIMIT {
            true => self.end_of_skip(first, true).or_else(|| self.end_of_skip(first, false)),
            false => None,
        };
        let end = end.unwrap_or(self.source.len());
        let names = self.tokens_from(first).take_while(|token| token.start < end);
        let names: Vec<_> = names.filter(|token| token.kind == Kind::Name).map(|token| token.text.into()).collect();
        self.skipped.extend(names);
        self.resume(end);
        let span = self.since(first.start);
        Some(Stmt { kind: StmtKind::Expr(Expr { kind: ExprKind::Broken, span }), span })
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
