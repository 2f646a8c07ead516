//! The words of a conclusion, and what its braces hold.

use super::{Context, Parsed, Parser};
use crate::ast::Phrase;
use crate::lex::Kind;

const EXAMPLE: &str = "conclude \"A recruit hits {prob(hit)} of the time.\"";

impl Parser<'_> {
    /// A long conclusion goes on in more quotes, on the lines below.
    pub(super) fn conclusion(&mut self) -> Parsed<Phrase> {
        let mut lines = vec![self.words()?];
        while self.token.kind == Kind::Text && self.token.starts_line {
            lines.extend([Phrase::Text(" ".into()), self.words()?]);
        }
        Ok(Phrase::Words(lines))
    }

    fn words(&mut self) -> Parsed<Phrase> {
        let hole = |parser: &mut Self| {
            parser.within(Context::Brackets, |parser| {
                let first = parser.phrase()?;
                parser.each(first)
            })
        };
        Ok(Phrase::Words(self.quoted(EXAMPLE, Phrase::Text, Some(hole))?))
    }

    fn phrase(&mut self) -> Parsed<Phrase> {
        self.nested(|parser| match parser.token.text {
            _ if parser.token.kind == Kind::Text => parser.words(),
            "if" => parser.choice(),
            "[" => parser.bracketed("]", Self::items),
            _ => parser.expr().map(Phrase::Value),
        })
    }

    fn items(&mut self) -> Parsed<Phrase> {
        let mut items = self.separated("]", Self::phrase)?;
        match items.pop_if(|_| self.token.is("for")) {
            Some(item) if items.is_empty() => self.each(item),
            last => Ok(Phrase::List(items.into_iter().chain(last).collect())),
        }
    }

    /// `item`, with any `for` that follows it.
    fn each(&mut self, item: Phrase) -> Parsed<Phrase> {
        Ok(if self.token.is("for") { Phrase::Each(Box::new(item), self.clauses()?) } else { item })
    }

    fn choice(&mut self) -> Parsed<Phrase> {
        let mut arms = Vec::new();
        while self.eat("if") {
            arms.push((self.expr()?, self.branch()?));
            if !self.eat("else") {
                return Ok(Phrase::If(arms, Box::new(Phrase::Words(Vec::new()))));
            }
        }
        Ok(Phrase::If(arms, Box::new(self.branch()?)))
    }

    fn branch(&mut self) -> Parsed<Phrase> {
        if !self.token.is("{") {
            if self.does_without() {
                return Ok(Phrase::Words(Vec::new()));
            }
            return Err(self.unexpected_in("`{`", "{if lead > 0 { \"ahead\" } else { \"behind\" }}"));
        }
        self.bracketed("}", Self::phrase)
    }
}
