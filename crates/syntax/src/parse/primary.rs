//! Values that stand by themselves: literals, lists, generators, `if` and `match`.

use super::{Context, Parsed, Parser, fail};
use crate::ast::{Arm, Block, Clause, Expr, ExprKind};
use crate::lex::{self, Kind};

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Parsed<Expr> {
        let start = self.token.start;
        let kind = match (self.token.kind, self.token.text) {
            _ if self.mending.missing_before.take() == Some(start) => return Ok(self.missing()),
            (Kind::Number, _) => self.number()?,
            (Kind::Text, _) => self.label()?,
            (Kind::Name, _) => ExprKind::Name(self.advance().text.into()),
            (Kind::Dice, _) => return self.dice(start, None),
            (_, "true" | "false") => ExprKind::Truth(self.advance().text == "true"),
            (_, "(") => {
                let inner = self.bracketed(")", Self::expr)?;
                if lex::starts_die(&self.source[self.behind..]) {
                    return self.dice(start, Some(inner));
                }
                inner.kind
            }
            (_, "[") => self.bracketed("]", Self::list)?,
            (_, "if") => self.nested(Self::branches)?,
            (_, "match") => self.nested(Self::arms)?,
            _ if self.mending.is_on => return Ok(self.missing()),
            (_, "{") => {
                let fix = "a list goes in square brackets, as [1, 2, 3], and custom faces as d[1, 2, 3]";
                return fail(self.token_span(), "expected a value, but found `{`", fix);
            }
            (_, "else" | "}" | ")" | "]") if self.token.starts_line && self.context == Context::Statement => {
                let message = format!("this `{}` belongs to nothing before it", self.token.text);
                return fail(self.token_span(), message, "finish the line before, and check that its brackets pair up");
            }
            _ => return Err(self.unexpected("a value")),
        };
        Ok(self.node(start, kind))
    }

    fn label(&mut self) -> Parsed<ExprKind> {
        let (start, text) = (self.token.start, self.text("")?);
        if text.replace("{{", "").split_once('{').is_some_and(|(_, rest)| rest.contains('}')) {
            let fix =
                "to measure by a value, make it a key: record hits[level] = ...; for plain braces, write {{ and }}";
            return fail(self.since(start), "braces are filled in only in a message, and this is a label", fix);
        }
        Ok(ExprKind::Text(text.replace("{{", "{").replace("}}", "}").into()))
    }

    fn number(&mut self) -> Parsed<ExprKind> {
        let (span, text) = (self.token_span(), self.token.text);
        let (before, after) = (&self.source[..self.token.start], &self.source[self.token.end()..]);
        if lex::word_len(after) > 0 {
            let message = format!("`{text}{}` is not a number or dice", &after[..lex::word_len(after)]);
            return fail(span, message, "write dice as 3d6, a product as 3 * x and a remainder as 7 mod 2");
        }
        let follows_digits = before.strip_suffix(',').is_some_and(|rest| rest.ends_with(|c: char| c.is_ascii_digit()));
        if follows_digits && text.starts_with('0') && lex::digit_count(text) == 3 {
            return fail(span, "a comma splits this number in two", "write thousands as 1000 or 1_000");
        }
        let Some(value) = lex::number(text) else {
            return fail(
                span,
                "this number has too many digits",
                "numbers are exact up to about 9,000,000,000,000,000",
            );
        };
        self.advance();
        Ok(ExprKind::Number { value, percent: text.ends_with('%') })
    }

    /// What is between square brackets.
    pub(super) fn list(&mut self) -> Parsed<ExprKind> {
        if self.token.is("]") {
            return Ok(ExprKind::List(Vec::new()));
        }
        let first = self.expr()?;
        if self.token.is("for") {
            let generator = self.generator(first)?;
            self.eat(",");
            return Ok(generator.kind);
        }
        if !self.eat(":") {
            let rest = if self.comma() { self.separated("]", Self::expr)? } else { Vec::new() };
            return Ok(ExprKind::List([first].into_iter().chain(rest).collect()));
        }
        let mut pairs = vec![(first, self.expr()?)];
        while self.comma() && !self.token.is("]") {
            let key = self.expr()?;
            self.expect(":", "[Cups: 5, Wands: 3], with a key for every item")?;
            pairs.push((key, self.expr()?));
        }
        Ok(ExprKind::KeyedList(pairs))
    }

    /// `item` with any `for` and `if` clauses that follow it.
    pub(super) fn generator(&mut self, item: Expr) -> Parsed<Expr> {
        let clauses = self.clauses()?;
        if clauses.is_empty() {
            return Ok(item);
        }
        Ok(self.node(item.span.start as usize, ExprKind::Generator(Box::new(item), clauses)))
    }

    pub(super) fn clauses(&mut self) -> Parsed<Vec<Clause>> {
        let (mut clauses, depth) = (Vec::new(), self.depth);
        loop {
            if self.eat("for") {
                let example = "sum(foe.hp for foe in foes)";
                let name = self.param_name(example)?;
                self.expect("in", example)?;
                clauses.push(Clause::For(name, self.expr()?));
            } else if self.eat("if") {
                clauses.push(Clause::If(self.expr()?));
            } else {
                break;
            }
            self.deeper()?;
        }
        self.depth = depth;
        if !clauses.is_empty() && self.token.is("else") {
            return fail(
                self.token_span(),
                "this `if` only picks items out",
                "for a choice, write if test { a } else { b }",
            );
        }
        Ok(clauses)
    }

    fn branches(&mut self) -> Parsed<ExprKind> {
        let mut branches = Vec::new();
        while self.eat("if") {
            branches.push((self.expr()?, self.block()?));
            if !self.token.is("else") || self.next().is("=>") {
                return Ok(ExprKind::If(branches, None));
            }
            self.advance();
        }
        Ok(ExprKind::If(branches, Some(self.block()?)))
    }

    fn arms(&mut self) -> Parsed<ExprKind> {
        let example = "match 2d6 { ..6 => Miss, [7, 8, 9] => Partial, else => Hit }";
        self.advance();
        let subject = self.expr()?;
        let mut closed = false;
        let arms = self.braced(example, |parser| {
            if closed {
                return fail(
                    parser.token_span(),
                    "this arm comes after `else`, so it is never taken",
                    "put `else` last",
                );
            }
            closed = parser.eat("else");
            let pattern = (!closed).then(|| parser.within(Context::Pattern, Self::expr)).transpose()?;
            parser.expect("=>", example)?;
            let body = match parser.token.is("{") {
                true => parser.block()?,
                false => parser.stmt().map(|stmt| Block { span: stmt.span, stmts: vec![stmt] })?,
            };
            Ok(Arm { pattern, body })
        })?;
        Ok(ExprKind::Match(Box::new(subject), arms))
    }
}
