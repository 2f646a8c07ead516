//! Statements and blocks.

use super::{Parsed, Parser, fail};
use crate::ast::{Binding, Block, Claim, Expr, ExprKind, Operator, Record, Recording, Stmt, StmtKind};
use crate::lex::Kind;
use crate::{Diagnostic, foreign};

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Parsed<Block> {
        if let Some(block) = self.missing_block() {
            return Ok(block);
        }
        let (start, span) = (self.token.start, self.token_span());
        if self.token.is("=") {
            let error = Diagnostic::new(span, "one `=` gives a name its value").help("to compare, write ==");
            return Err(error.replace(span, ["=="]).into());
        }
        if !self.token.is("{") {
            return Err(self.unexpected_in("`{`", "if hp > 0 { ... }, with braces even round one statement"));
        }
        let stmts = self.bracketed("}", |parser| {
            let mut stmts = Vec::new();
            parser.blocks += 1;
            while !parser.token.is("}") && parser.token.kind != Kind::End {
                if !parser.eat(";") {
                    let broken = parser.or_skip(|parser| parser.stmt().map(|stmt| stmts.push(stmt)));
                    stmts.extend(broken);
                }
            }
            parser.blocks -= 1;
            Ok(stmts)
        })?;
        Ok(Block { stmts, span: self.since(start) })
    }

    pub(super) fn stmt(&mut self) -> Parsed<Stmt> {
        let start = self.token.start;
        let reserved = Some(self.token.text).filter(|_| self.token.kind == Kind::Symbol);
        let kind = match self.keyword().or(reserved) {
            Some(word @ ("let" | "var" | "const")) => self.binding(word)?,
            Some(word @ ("while" | "repeat" | "for")) => self.nested(|parser| parser.looping(word))?,
            Some("break") if self.eat("break") => StmtKind::Break,
            Some("continue") if self.eat("continue") => StmtKind::Continue,
            Some("return") if self.eat("return") => {
                let bare = !self.goes_on() || ["}", ";", ",", ""].contains(&self.token.text);
                StmtKind::Return((!bare).then(|| self.expr()).transpose()?)
            }
            Some("record") => self.record()?,
            Some("assert") if self.eat("assert") => StmtKind::Assert(self.claim()?),
            Some("say") if self.eat("say") => StmtKind::Say(self.text_with_holes()?),
            Some(word) if self.keyword().is_some() => {
                return fail(
                    self.token_span(),
                    format!("`{word}` cannot be inside braces"),
                    "move it to the top level",
                );
            }
            Some("+" | "*" | "/" | "^" | "mod") if self.token.starts_line => {
                let fix = "put the operator at the end of the line before, or the whole sum in brackets";
                return fail(self.token_span(), "a statement cannot start with an operator", fix);
            }
            _ if self.token.is("at") && self.next().is("once") && !self.next().starts_line => {
                _ = (self.advance(), self.advance());
                StmtKind::AtOnce(self.nested(Self::block)?.stmts)
            }
            _ => self.assignment_or_expr()?,
        };
        Ok(Stmt { kind, span: self.since(start) })
    }

    fn binding(&mut self, word: &str) -> Parsed<StmtKind> {
        self.advance();
        let (binding, example) = match word {
            "let" => (Binding::Let, "let roll = 3d6"),
            "var" => (Binding::Var, "var hp = 10"),
            _ => (Binding::Const, "const cost = 20"),
        };
        let (name, value) = self.named(example, Self::expr)?;
        Ok(StmtKind::Bind(binding, name, value))
    }

    fn looping(&mut self, word: &str) -> Parsed<StmtKind> {
        self.advance();
        Ok(match word {
            "while" => StmtKind::While(self.expr()?, self.block()?),
            "repeat" => StmtKind::Repeat(self.expr()?, self.block()?),
            _ => {
                let example = "for foe in foes { ... }";
                let name = self.ident(example)?;
                self.expect("in", example)?;
                StmtKind::For(name, self.expr()?, self.block()?)
            }
        })
    }

    fn record(&mut self) -> Parsed<StmtKind> {
        let description = self.description();
        self.advance();
        let example = "record wins = hp > 0";
        let next = self.next();
        let is_each = next.kind == Kind::Name && !next.starts_line && !next.is("as") && self.eat("each");
        let mut recording = if is_each { Recording::Each } else { Recording::Once };
        let name = self.ident(example)?;
        let keys = match self.at("[") {
            true => self.bracketed("]", |parser| parser.separated("]", Self::expr))?,
            false => Vec::new(),
        };
        if let Some(third) = keys.get(2) {
            return fail(third.span, "a metric has at most two keys", "one key makes a series, and two a grid");
        }
        let mut title = None;
        self.title(&mut title)?;
        let value = if self.at("=") && self.eat("=") {
            self.expr()?
        } else if self.at("+=") || self.at("-=") {
            if is_each {
                let fix = "write `record each hit = ...` for every event, or `record dealt += ...` for a total";
                return fail(self.token_span(), "an event has one value, which is not added to", fix);
            }
            recording = Recording::Total;
            match (self.advance().text, self.expr()?) {
                ("-=", less) => Expr { span: less.span, kind: ExprKind::Negate(less.into()) },
                (_, more) => more,
            }
        } else if self.goes_on() && !["}", ";", ",", ""].contains(&self.token.text) {
            return Err(self.unexpected_in("`=` after the metric's name", example));
        } else {
            Expr { kind: ExprKind::Name(name.name.clone()), span: name.span }
        };
        self.title(&mut title)?;
        Ok(StmtKind::Record(Record { recording, name, title, description, keys, value }.into()))
    }

    pub(super) fn claim(&mut self) -> Parsed<Claim> {
        let test = self.expr()?;
        let has_message = self.at(",") && self.next().kind == Kind::Text && self.eat(",");
        Ok(Claim { test, message: has_message.then(|| self.text_with_holes()).transpose()? })
    }

    fn assignment_or_expr(&mut self) -> Parsed<StmtKind> {
        let target = self.expr()?;
        let op = match self.token.text {
            _ if !self.goes_on() => return Ok(StmtKind::Expr(target)),
            "=" => None,
            "+=" => Some(Operator::Add),
            "-=" => Some(Operator::Subtract),
            "*=" => Some(Operator::Multiply),
            "/=" => Some(Operator::Divide),
            _ => return self.unless_foreign(target),
        };
        self.advance();
        Ok(StmtKind::Assign { target, op, value: self.expr()? })
    }

    /// A name that is followed by another value is a misspelt keyword, or one from another language.
    fn unless_foreign(&self, expr: Expr) -> Parsed<StmtKind> {
        let followed = matches!(self.token.kind, Kind::Name | Kind::Text | Kind::Number | Kind::Dice);
        match expr.as_name().filter(|_| followed) {
            Some(word) => Err(foreign::statement(word, expr.span).into()),
            None => Ok(StmtKind::Expr(expr)),
        }
    }
}
