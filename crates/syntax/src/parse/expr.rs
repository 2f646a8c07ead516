//! Operators, from the loosest to the tightest.

use super::{Context, Parsed, Parser, fail};
use crate::Diagnostic;
use crate::ast::{Arg, Comparison, Expr, ExprKind, Ident, Operator};
use crate::lex::Kind;

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Parsed<Expr> {
        self.chain(&[("or", Operator::Or)], |parser| parser.chain(&[("and", Operator::And)], Self::negation))
    }

    pub(super) fn node(&self, start: usize, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    fn chain(&mut self, operators: &[(&str, Operator)], operand: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let start = self.token.start;
        let (first, mut rest) = (operand(self)?, Vec::new());
        while let Some(&(word, operator)) = operators.iter().find(|(word, _)| self.token.is(word))
            && (self.goes_on() || matches!(word, "and" | "or"))
        {
            self.advance();
            rest.push((operator, operand(self)?));
        }
        Ok(if rest.is_empty() { first } else { self.node(start, ExprKind::Chain(Box::new(first), rest)) })
    }

    fn negation(&mut self) -> Parsed<Expr> {
        let start = self.token.start;
        if !self.eat("not") {
            return self.comparison();
        }
        let inner = self.nested(Self::negation)?;
        Ok(self.node(start, ExprKind::Not(Box::new(inner))))
    }

    fn comparison(&mut self) -> Parsed<Expr> {
        let start = self.token.start;
        let left = self.range()?;
        let Some(comparison) = self.comparison_sign() else { return Ok(left) };
        let right = self.range()?;
        let (first, second_start) = (self.since(start), self.token.start);
        if self.comparison_sign().is_some() {
            self.range()?;
            let (first, middle) = (&self.source[first.range()], &self.source[right.span.range()]);
            let (span, both) =
                (self.since(start), format!("{first} and {middle} {}", &self.source[second_start..self.behind]));
            let error = Diagnostic::new(span, "comparisons cannot be chained").help(format!("write {both}"));
            return Err(error.replace(span, [both]).into());
        }
        Ok(self.node(start, ExprKind::Compare(comparison, Box::new(left), Box::new(right))))
    }

    fn comparison_sign(&mut self) -> Option<Comparison> {
        let sign = self.token.text;
        let comparison = match sign {
            _ if !self.goes_on() => return None,
            "==" => Comparison::Equal,
            "!=" => Comparison::NotEqual,
            "<" => Comparison::Less,
            "<=" => Comparison::AtMost,
            ">" => Comparison::Greater,
            ">=" => Comparison::AtLeast,
            "in" if self.context != Context::ParamDefault => Comparison::In,
            "not" if self.next().is("in") && self.eat("not") => Comparison::NotIn,
            _ => return None,
        };
        self.advance();
        Some(comparison)
    }

    fn range(&mut self) -> Parsed<Expr> {
        let (start, in_pattern) = (self.token.start, self.context == Context::Pattern);
        let low = match self.token.is("..") {
            true => None,
            false => match self.sum()? {
                low if self.at("..") => Some(Box::new(low)),
                only => return Ok(only),
            },
        };
        self.advance();
        let is_open = self.token.is(if in_pattern { "=>" } else { "]" });
        let high = if is_open { None } else { Some(Box::new(self.sum()?)) };
        let step = if self.at("step") && self.eat("step") { Some(Box::new(self.sum()?)) } else { None };
        Ok(self.node(start, ExprKind::Range { low, high, step }))
    }

    fn sum(&mut self) -> Parsed<Expr> {
        self.chain(&[("+", Operator::Add), ("-", Operator::Subtract)], |parser| {
            parser.chain(&[("*", Operator::Multiply), ("/", Operator::Divide), ("mod", Operator::Mod)], Self::signed)
        })
    }

    fn signed(&mut self) -> Parsed<Expr> {
        let start = self.token.start;
        if self.eat("+") {
            return self.nested(Self::signed);
        }
        if self.eat("-") {
            let inner = self.nested(Self::signed)?;
            return Ok(self.node(start, ExprKind::Negate(Box::new(inner))));
        }
        let primary = self.primary()?;
        let base = self.suffixes(primary)?;
        if !(self.at("^") && self.eat("^")) {
            return Ok(base);
        }
        let exponent = self.nested(Self::signed)?;
        Ok(self.node(start, ExprKind::Chain(Box::new(base), vec![(Operator::Power, exponent)])))
    }

    /// Fields, positions, calls, `of` and `with`.
    pub(super) fn suffixes(&mut self, mut expr: Expr) -> Parsed<Expr> {
        let (start, depth) = (expr.span.start as usize, self.depth);
        loop {
            let kind = if self.at(".") && self.eat(".") {
                ExprKind::Field(Box::new(expr), self.ident("foe.hp")?)
            } else if self.at("[") {
                ExprKind::Index(Box::new(expr), self.positions()?)
            } else if self.at("(") {
                self.call(expr)?
            } else if self.at("of") && self.next().kind == Kind::Text && self.eat("of") {
                let span = self.token_span();
                ExprKind::Of(Box::new(expr), Ident { name: self.text("")?.into(), span })
            } else if self.at("with") && (self.next().is("(") || self.next().kind == Kind::Name) && self.eat("with") {
                ExprKind::With(Box::new(expr), self.other_settings()?)
            } else {
                self.depth = depth;
                return Ok(expr);
            };
            expr = self.node(start, kind);
            self.deeper()?;
        }
    }

    fn positions(&mut self) -> Parsed<Vec<Expr>> {
        let start = self.token.start;
        let position = |parser: &mut Self| match (!parser.token.is(":")).then(|| parser.expr()).transpose()? {
            Some(position) if !parser.token.is(":") => Ok(position),
            _ => fail(
                parser.token_span(),
                "a slice has no colon",
                "write list[2..4]: it starts from 1, and has both ends",
            ),
        };
        let positions = self.bracketed("]", |parser| parser.separated("]", position))?;
        if positions.is_empty() {
            return fail(self.since(start), "a position is missing here", "write one, as in foes[1]");
        }
        Ok(positions)
    }

    fn call(&mut self, callee: Expr) -> Parsed<ExprKind> {
        let ident = |expr: &Expr| expr.as_name().map(|name| Ident { name: name.into(), span: expr.span });
        let (within, name) = match &callee.kind {
            ExprKind::Field(owner, name) if owner.as_name().is_some() => (ident(owner), Some(name.clone())),
            _ => (None, ident(&callee)),
        };
        let Some(name) = name else {
            let fix = match callee.kind {
                ExprKind::Field(..) => "a value goes in the brackets, as put(side.units, unit) or len(side.units)",
                _ => "to multiply, write * before the bracket",
            };
            return fail(self.token_span(), "only a function can be called", fix);
        };
        Ok(ExprKind::Call { within, name, args: self.bracketed(")", |parser| parser.separated(")", Self::arg))? })
    }

    fn arg(&mut self) -> Parsed<Arg> {
        let next = Some(self.token).filter(|token| token.kind == Kind::Name).map(|_| self.next().text);
        if next == Some("=") {
            let fix = format!("name an argument with a colon, as {}: 3, or compare with ==", self.token.text);
            let (name, span) = (self.token.text, self.span(self.token.start, self.next().end()));
            let error = Diagnostic::new(self.token_span(), "`=` cannot stand inside a call").help(fix);
            return Err(error.replace(span, [format!("{name}:"), format!("{name} ==")]).into());
        }
        let name = if next == Some(":") { Some(self.ident("")?) } else { None };
        if name.is_some() {
            self.advance();
        }
        let value = self.expr()?;
        let is_bare = self.token.is("for") || self.token.is("if");
        Ok(Arg { name, value: self.generator(value)?, is_bare })
    }
}
