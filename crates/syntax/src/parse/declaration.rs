//! What stands at the top level of a file.

use super::{Context, Parsed, Parser, fail};
use crate::ast::{Declaration, Declared, File, Function, Ident, Play, RuleSet, Test};
use crate::lex::Kind;

impl<'t> Parser<'t> {
    /// The token, if it is a soft keyword that starts its own kind of statement and not a variable of that name.
    pub(super) fn keyword(&self) -> Option<&'t str> {
        let word = self.token.text;
        if matches!(word, "fn" | "const") {
            return Some(word);
        }
        let next = Some(self.token).filter(|token| token.kind == Kind::Name).map(|_| self.next())?;
        let value = matches!(next.kind, Kind::Name | Kind::Text | Kind::Number | Kind::Dice | Kind::Stray);
        let starts = match word {
            "title" | "param" | "table" | "type" | "enum" | "use" | "test" | "play" | "variant" | "stat" | "sweep"
            | "balance" | "record" | "say" | "trials" => value,
            "assert" | "require" | "expect" | "sensitivity" => {
                let is_list = next.is("[") && next.start > self.token.end();
                value || is_list || ["(", "-", "not", "true", "false", "if", "match"].contains(&next.text)
            }
            "conclude" => value,
            // In a block, `robustness (1)` or `robustness not in x` may be about something of that name.
            "robustness" | "metagame" => {
                value || (self.blocks == 0 && next.start > self.token.end() && ["(", "not"].contains(&next.text))
            }
            _ => false,
        };
        (starts && !next.starts_line).then_some(word)
    }

    pub(super) fn item(&mut self, file: &mut File) -> Parsed<()> {
        let start = self.token.start;
        let Some(keyword) = self.keyword().filter(|word| !["record", "say", "assert"].contains(word)) else {
            file.trial.push(self.stmt()?);
            return Ok(());
        };
        let description = self.description();
        self.advance();
        let mut title = None;
        let (name, kind) = match keyword {
            "const" => self.named("const cost = 20", |parser| Ok(Declared::Const(parser.expr()?)))?,
            "param" => self.param(&mut title)?,
            "table" => self.named("table units = \"units.csv\"", Self::table)?,
            "enum" => self.enumeration()?,
            "type" => self.record_type()?,
            "fn" => self.function()?,
            "use" => self.rule_set()?,
            _ => return self.unnamed_item(keyword, start, description, file),
        };
        file.declarations.push(Declaration { name, title, description, kind });
        Ok(())
    }

    fn unnamed_item(&mut self, keyword: &str, start: usize, description: String, file: &mut File) -> Parsed<()> {
        let again = match keyword {
            "title" => {
                file.description = description;
                file.title.replace(self.text("title \"Tug of war\"")?).is_some()
            }
            "play" => file.play.replace(self.play(start)?).is_some(),
            "trials" => file.trials.replace((self.trial_count()?, self.since(start))).is_some(),
            "require" => {
                file.requirements.push(self.claim()?);
                false
            }
            "test" => {
                let name = self.text("test \"what it shows\" { assert ... }")?;
                file.tests.push(Test { name, span: self.since(start), body: self.block()? });
                false
            }
            _ => {
                file.studies.push(self.study(keyword, start, description)?);
                false
            }
        };
        if again {
            fail(self.since(start), format!("this is a second `{keyword}`"), "keep one of them")
        } else {
            Ok(())
        }
    }

    /// `20k` and `1,000` are not numbers anywhere else, so it reads the rest of the statement as text.
    fn trial_count(&mut self) -> Parsed<u64> {
        let start = self.token.start;
        let text = self.source[start..].split(['\n', ';', '#']).next().unwrap_or_default().trim_end();
        self.resume(start + text.len());
        crate::trial_count(text).or_else(|fix| fail(self.since(start), "this is not a count of trials", fix))
    }

    /// `name = ...`
    pub(super) fn named<T>(&mut self, example: &str, value: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<(Ident, T)> {
        let name = self.ident(example)?;
        self.expect("=", example)?;
        Ok((name, value(self)?))
    }

    /// `as "The name that people read"`, which may stand before or after a value.
    pub(super) fn title(&mut self, title: &mut Option<String>) -> Parsed<()> {
        let start = self.token.start;
        if !(self.at("as") && self.eat("as")) {
            return Ok(());
        }
        match self.text("record saved as \"Lives saved\"")?.trim() {
            "" => fail(self.since(start), "this name is empty", "write the words that the report is to show"),
            text if title.replace(text.into()).is_some() => {
                fail(self.since(start), "this is a second `as`", "keep one of them")
            }
            _ => Ok(()),
        }
    }

    fn param(&mut self, title: &mut Option<String>) -> Parsed<(Ident, Declared)> {
        let example = "param skill = 14 in 3..20";
        let name = self.ident(example)?;
        self.title(title)?;
        self.expect("=", example)?;
        let default = self.within(Context::ParamDefault, Self::expr)?;
        self.title(title)?;
        let range = if self.at("in") && self.eat("in") { Some(self.expr()?) } else { None };
        self.title(title)?;
        Ok((name, Declared::Param { default, range }))
    }

    fn table(&mut self) -> Parsed<Declared> {
        let (span, path) = (self.token_span(), self.path("table units = \"units.csv\"")?);
        if !(self.at("sheet") && self.eat("sheet")) {
            return Ok(Declared::Table { path, sheet: None, span });
        }
        let (named, name) = (self.token_span(), self.text("table units = \"army.xlsx\" sheet \"Infantry\"")?);
        Ok(Declared::Table { path, sheet: Some(Ident { name: name.into(), span: named }), span })
    }

    fn enumeration(&mut self) -> Parsed<(Ident, Declared)> {
        let example = "enum Suit { Cups, Wands }";
        Ok((self.ident(example)?, Declared::Enum(self.braced(example, |parser| parser.ident(example))?)))
    }

    fn record_type(&mut self) -> Parsed<(Ident, Declared)> {
        let example = "type Mage { skill = 12, eleth = 4 }";
        Ok((self.ident(example)?, Declared::Type(self.braced(example, |parser| parser.named(example, Self::expr))?)))
    }

    fn function(&mut self) -> Parsed<(Ident, Declared)> {
        let example = "fn cast(mage, penalty = 0) { ... }";
        let name = self.ident(example)?;
        if !self.token.is("(") {
            if let Some(body) = self.missing_block() {
                return Ok((name, Declared::Function(Function { params: Vec::new(), body })));
            }
            return Err(self.unexpected_in("`(`", example));
        }
        let param =
            |parser: &mut Self| Ok((parser.ident(example)?, parser.eat("=").then(|| parser.expr()).transpose()?));
        let params = self.bracketed(")", |parser| parser.separated(")", param))?;
        Ok((name, Declared::Function(Function { params, body: self.block()? })))
    }

    fn rule_set(&mut self) -> Parsed<(Ident, Declared)> {
        let example = "use gieden, or use \"house_rules.odds\" as house";
        let span = self.token_span();
        let (source, name) = match self.token.kind {
            Kind::Text => (RuleSet::Path(self.path(example)?), None),
            _ => self.ident(example).map(|name| (RuleSet::BuiltIn(name.name.clone()), Some(name)))?,
        };
        let name = match name {
            Some(name) if !self.at("as") => name,
            _ => self.expect("as", example).and_then(|()| self.ident(example))?,
        };
        let defaults = if self.at("{") { self.settings("use gieden { target = 7 }")? } else { Vec::new() };
        Ok((name, Declared::Use { source, span, defaults }))
    }

    fn play(&mut self, start: usize) -> Parsed<Play> {
        let example = "play to maximize saved, or play to minimize rounds";
        self.expect("to", example)?;
        let maximize = self.eat("maximize") || self.eat("maximise");
        if !maximize && !self.eat("minimize") && !self.eat("minimise") {
            return Err(self.unexpected_in("`maximize` or `minimize`", example));
        }
        Ok(Play { maximize, metric: self.ident(example)?, span: self.since(start) })
    }
}
