//! A parser by recursive descent.
//!
//! ```text
//! file    = (declaration | study | stmt)*                  declaration.rs, study.rs, phrase.rs
//! stmt    = bind | assign | loop | record | say | expr     stmt.rs
//! expr    = or, and, not, comparison, range, sum, product, minus, power, postfix     expr.rs
//! primary = number | text | name | list | (expr) | if | match | dice                 primary.rs, dice.rs
//! ```

mod declaration;
mod dice;
mod expr;
mod phrase;
mod primary;
mod recover;
mod stmt;
mod study;
mod text;

use crate::ast::{Expr, File, Ident, Name, Setting};
use crate::lex::{self, Kind, Token};
use crate::{Diagnostic, FileId, Span, foreign};
use recover::Mending;

/// Bounds the recursion, here and in all that walks the tree.
const NESTING_LIMIT: usize = 200;
/// Past this the text is hardly a scenario, and the rest is skipped, since each recovery may scan to its end.
const ERROR_LIMIT: usize = 50;

type Parsed<T> = Result<T, Box<Diagnostic>>;

/// Reads a whole scenario or rule set. The tree holds all that could be read, whatever the errors.
pub fn parse(file: FileId, text: &str) -> (File, Vec<Diagnostic>) {
    Parser::new(file, text).file()
}

/// Reads text that is being typed. A statement that is not finished is in the tree as far as it goes.
pub fn parse_draft(file: FileId, text: &str) -> File {
    Parser { mending: Mending::of_draft(text), ..Parser::new(file, text) }.file().0
}

/// Reads a text that is one expression and nothing more.
pub fn parse_expression(file: FileId, text: &str) -> Result<Expr, Diagnostic> {
    Parser::new(file, text).whole(Parser::expr)
}

/// Reads `NAME=VALUE`. With `many`, values between commas become a list.
pub fn parse_setting(file: FileId, text: &str, many: bool) -> Result<Setting, Diagnostic> {
    Parser::new(file, text).whole(|parser| parser.option_setting(many))
}

struct Parser<'t> {
    file: FileId,
    source: &'t str,
    token: Token<'t>,
    /// Where the token before this one ended.
    behind: usize,
    depth: usize,
    context: Context,
    /// How many blocks are open.
    blocks: usize,
    errors: Vec<Diagnostic>,
    skipped: Vec<Name>,
    mending: Mending,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Context {
    /// A line end finishes the statement.
    #[default]
    Statement,
    Brackets,
    /// `in` starts the param's range.
    ParamDefault,
    /// A range may have an open end.
    Pattern,
}

impl<'t> Parser<'t> {
    fn new(file: FileId, source: &'t str) -> Self {
        let (token, context, errors, skipped) = (lex::token(source, 0), Context::Statement, Vec::new(), Vec::new());
        Self {
            file,
            source,
            token,
            behind: 0,
            depth: 0,
            context,
            blocks: 0,
            errors,
            skipped,
            mending: Mending::default(),
        }
    }

    fn file(mut self) -> (File, Vec<Diagnostic>) {
        let mut parsed = File::default();
        while self.token.kind != Kind::End {
            if !self.eat(";") {
                let broken = self.or_skip(|parser| parser.item(&mut parsed));
                parsed.trial.extend(broken);
            }
        }
        (File { skipped: self.skipped, ..parsed }, self.errors)
    }

    fn whole<T>(mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Result<T, Diagnostic> {
        let parsed = self.within(Context::Brackets, read).map_err(|error| *error);
        let parsed = self.errors.first().cloned().map_or(parsed, Err)?;
        if self.token.kind == Kind::End {
            return Ok(parsed);
        }
        let mut error = *self.unexpected("nothing more");
        error.help.get_or_insert_with(|| {
            "a dice term has no spaces, a number has no commas, and two values need an operator between them".into()
        });
        Err(error)
    }

    fn resume(&mut self, at: usize) {
        self.behind = at;
        self.token = lex::token(self.source, at);
    }

    fn advance(&mut self) -> Token<'t> {
        let token = self.token;
        self.resume(token.end());
        token
    }

    fn next(&self) -> Token<'t> {
        lex::token(self.source, self.token.end())
    }

    /// Whether the token belongs to the statement so far.
    fn goes_on(&self) -> bool {
        !self.token.starts_line || self.context == Context::Brackets
    }

    /// Whether the token is `word`, as part of the statement so far.
    fn at(&self, word: &str) -> bool {
        self.token.is(word) && self.goes_on()
    }

    fn eat(&mut self, word: &str) -> bool {
        let found = self.token.is(word);
        if found {
            self.advance();
        }
        found
    }

    /// Takes `word`, or fails and shows `example` of the whole form.
    fn expect(&mut self, word: &str, example: &str) -> Parsed<()> {
        if self.eat(word) {
            return Ok(());
        }
        self.skip_start_of(word);
        if self.does_without() { Ok(()) } else { Err(self.unexpected_in(&format!("`{word}`"), example)) }
    }

    fn ident(&mut self, example: &str) -> Parsed<Ident> {
        let (span, text) = (self.token_span(), self.token.text);
        match self.token.kind {
            Kind::Name => Ok(Ident { name: self.advance().text.into(), span }),
            _ if self.mending.is_on => Ok(Ident { name: "".into(), span: self.since(self.behind) }),
            Kind::Dice => fail(span, format!("`{text}` is dice, so it cannot be a name"), "pick another name"),
            Kind::Symbol if text.starts_with(char::is_alphabetic) => {
                fail(span, format!("`{text}` is a word of the language, so it cannot be a name"), "pick another name")
            }
            _ => Err(self.unexpected_in("a name", example)),
        }
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span { file: self.file, start: start as u32, end: end as u32 }
    }

    fn token_span(&self) -> Span {
        self.span(self.token.start, self.token.end())
    }

    fn since(&self, start: usize) -> Span {
        self.span(start, self.behind.max(start))
    }

    fn unexpected(&self, wanted: &str) -> Box<Diagnostic> {
        let after = self.span(self.behind, self.behind);
        Box::new(match self.token.kind {
            Kind::Stray => foreign::stray(self.source, self.token_span()),
            Kind::End => Diagnostic::new(after, format!("expected {wanted}, but the text ends here")),
            _ if self.token.starts_line && self.behind > 0 => {
                Diagnostic::new(after, format!("expected {wanted} at the end of this line"))
            }
            _ => {
                let found: String = self.token.text.chars().take(40).collect();
                Diagnostic::new(self.token_span(), format!("expected {wanted}, but found `{found}`"))
            }
        })
    }

    fn unexpected_in(&self, wanted: &str, example: &str) -> Box<Diagnostic> {
        let mut error = self.unexpected(wanted);
        error.help.get_or_insert_with(|| format!("it goes like this: {example}"));
        error
    }

    fn end_of_statement(&mut self) -> Parsed<()> {
        if self.token.starts_line || self.token.kind == Kind::End || self.token.is("}") || self.eat(";") {
            return Ok(());
        }
        let mut error = self.unexpected("the end of the statement");
        let fix = match (self.token.kind, self.token.text) {
            (Kind::Dice, _) => {
                "a dice term has no spaces, and a count that is not a plain number goes in brackets: (dots)d10"
            }
            (_, ",") => "write numbers without commas, as 1000, 1_000 or 0.5, and a list in square brackets",
            (_, "=") => "one `=` gives a name its value; to compare, write ==",
            (_, ")" | "]") => "this bracket was never opened",
            _ => "put each statement on a line of its own, or an operator between two values",
        };
        error.help.get_or_insert_with(|| fix.into());
        Err(if self.token.is("=") { error.replace(self.token_span(), ["=="]).into() } else { error })
    }

    fn within<T>(&mut self, context: Context, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.context, context);
        let parsed = read(self);
        self.context = outer;
        parsed
    }

    fn deeper(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > NESTING_LIMIT {
            let message = format!("this is nested more than {NESTING_LIMIT} deep");
            return fail(self.token_span(), message, "give the inner parts names of their own, with `let` or `fn`");
        }
        Ok(())
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.deeper()?;
        let parsed = read(self)?;
        self.depth -= 1;
        Ok(parsed)
    }

    /// Reads from the opening bracket that is the token, through `close`.
    fn bracketed<T>(&mut self, close: &str, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let open = self.token_span();
        self.advance();
        let parsed = match close {
            "}" => self.within(Context::Statement, read)?,
            _ => self.nested(|parser| parser.within(Context::Brackets, read))?,
        };
        if self.eat(close) || self.closes_anyway(close) {
            return Ok(parsed);
        }
        match self.token.kind {
            Kind::End => fail(open, "this bracket is never closed", format!("add the `{close}` that ends it")),
            Kind::Stray => Err(self.unexpected(close)),
            _ => {
                let fix = format!("add a comma or an operator, or the `{close}` that ends this part");
                Err(Box::new(self.unexpected(&format!("`{close}`")).related(open, "it was opened here").help(fix)))
            }
        }
    }

    /// Items between commas, up to but not through `close`. In braces a line end does the job of a comma.
    fn separated<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.token.is(close) && self.token.kind != Kind::End {
            let start = self.token.start;
            items.push(item(self)?);
            // A draft's item may be made up of nothing, and a line end must not start that same item again.
            let has_moved = self.token.start > start;
            let has_comma = if has_moved { self.comma() } else { self.eat(",") };
            if !has_comma && !(close == "}" && (self.eat(";") || (has_moved && self.token.starts_line))) {
                break;
            }
        }
        Ok(items)
    }

    fn braced<T>(&mut self, example: &str, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if !self.token.is("{") {
            return if self.does_without() { Ok(Vec::new()) } else { Err(self.unexpected_in("`{`", example)) };
        }
        self.bracketed("}", |parser| parser.separated("}", item))
    }

    /// The `##` lines above the token. A blank line cuts them off, unless they open the file.
    fn description(&self) -> String {
        let lines = self.source[self.behind..self.token.start].trim_start_matches(lex::BOM).split('\n').map(str::trim);
        let mut lines: Vec<&str> = lines.skip(usize::from(self.behind > 0)).collect();
        lines.pop();
        let first = lines.iter().rposition(|line| line.is_empty()).filter(|_| !self.token.is("title"));
        let described = lines[first.unwrap_or(0)..].iter().filter_map(|line| line.strip_prefix("##"));
        described.map(|line| line.trim_start_matches('#').trim()).collect::<Vec<_>>().join("\n").trim().into()
    }
}

fn fail<T>(span: Span, message: impl Into<String>, fix: impl Into<String>) -> Parsed<T> {
    Err(Box::new(Diagnostic::new(span, message).help(fix)))
}
