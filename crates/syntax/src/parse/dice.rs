//! Dice terms, read letter by letter since they have no spaces.

use super::{Parsed, Parser, fail};
use crate::ast::{Added, Dice, Explode, Expr, ExprKind, Faces, Keep, Reroll, Showing};
use crate::lex;

/// A place inside a dice term.
struct Term<'p, 't> {
    parser: &'p mut Parser<'t>,
    start: usize,
    at: usize,
    /// Where its keep or drop starts, if it has one.
    kept_at: usize,
}

impl Parser<'_> {
    /// Reads the term that begins at `start`. A `count` in brackets has been read already.
    pub(super) fn dice(&mut self, start: usize, count: Option<Expr>) -> Parsed<Expr> {
        let mut term =
            Term { at: if count.is_some() { self.behind } else { start }, start, kept_at: start, parser: self };
        let count = if count.is_some() { count } else { term.amount()? };
        term.eat("d");
        let mut dice = Dice { count, faces: term.faces()?, reroll: None, explode: None, keep: None };
        while term.modifier(&mut dice)? {}
        let end = term.at;
        self.resume(end);
        Ok(self.node(start, ExprKind::Dice(Box::new(dice))))
    }
}

impl<'t> Term<'_, 't> {
    fn rest(&self) -> &'t str {
        &self.parser.source[self.at..]
    }

    fn eat(&mut self, letters: &str) -> bool {
        let found = self.rest().get(..letters.len()).is_some_and(|next| next.eq_ignore_ascii_case(letters));
        self.at += if found { letters.len() } else { 0 };
        found
    }

    fn refuse<T>(&self, message: impl Into<String>, fix: impl Into<String>) -> Parsed<T> {
        let rest = self.rest().trim_start_matches(|letter: char| letter.is_alphanumeric() || "<>=!".contains(letter));
        fail(self.parser.span(self.start, self.parser.source.len() - rest.len()), message, fix)
    }

    /// As [`Term::refuse`], with what could stand for the term so far and for any sign and face that follow.
    fn refuse_for<T>(&self, message: impl Into<String>, help: String, choices: &[String]) -> Parsed<T> {
        let face = self.rest().trim_start_matches(['<', '>', '=']);
        let span = self.parser.span(self.start, self.parser.source.len() - face.len() + lex::digit_count(face));
        self.refuse(message, help).map_err(|error| error.replace(span, choices).into())
    }

    /// Digits, or an expression in round brackets.
    fn amount(&mut self) -> Parsed<Option<Expr>> {
        if self.rest().starts_with('(') {
            return self.brackets(")", Parser::expr).map(Some);
        }
        let (start, digits) = (self.at, &self.rest()[..lex::digit_count(self.rest())]);
        if digits.is_empty() {
            return Ok(None);
        }
        let Some(value) = lex::number(digits) else { return self.refuse("this number has too many digits", "") };
        self.at += digits.len();
        Ok(Some(Expr { kind: ExprKind::Number { value, percent: false }, span: self.parser.span(start, self.at) }))
    }

    fn brackets<T>(&mut self, close: &str, read: fn(&mut Parser<'t>) -> Parsed<T>) -> Parsed<T> {
        self.parser.resume(self.at);
        let inner = self.parser.bracketed(close, read)?;
        self.at = self.parser.behind;
        Ok(inner)
    }

    fn faces(&mut self) -> Parsed<Faces> {
        let start = self.at;
        if self.eat("F") {
            return Ok(Faces::Fate);
        }
        if self.eat("%") {
            let kind = ExprKind::Number { value: 100.into(), percent: false };
            return Ok(Faces::Sides(Expr { kind, span: self.parser.span(start, self.at) }));
        }
        if let Some(sides) = self.amount()? {
            return Ok(Faces::Sides(sides));
        }
        let kind = self.brackets("]", Parser::list)?;
        let list = Expr { kind, span: self.parser.span(start, self.at) };
        Ok(Faces::Custom(list))
    }

    /// Reads one more reroll, explosion or keep, if there is one.
    fn modifier(&mut self, dice: &mut Dice) -> Parsed<bool> {
        let keeps =
            [("kh", false, true), ("kl", false, false), ("k", false, true), ("dh", true, true), ("dl", true, false)];
        let (before, was_kept) = (self.at, dice.keep.is_some());
        let again = if let Some((_, drops, highest)) = keeps.into_iter().find(|(letters, ..)| self.eat(letters)) {
            self.kept_at = before;
            dice.keep.replace(Keep { drops, highest, count: self.amount()? }).is_some()
        } else if let Some(letters) = ["ro", "rr"].into_iter().find(|letters| self.eat(letters)) {
            dice.reroll.replace(Reroll { faces: self.rerolled(letters)?, once: letters == "ro" }).is_some()
        } else if self.eat("!") {
            dice.explode.replace(self.explosion(&dice.faces)?).is_some()
        } else {
            return self.end().map(|()| false);
        };
        if again {
            let fix = "list the faces in one, as ro(1..2); to keep twice, write lowest(highest(4d6, 3), 2)";
            return self.refuse("a dice term takes one reroll, one explosion and one keep or drop", fix);
        }
        if was_kept {
            let text = |from: usize, to: usize| &self.parser.source[from..to];
            let (rolled, keep, late) =
                (text(self.start, self.kept_at), text(self.kept_at, before), text(before, self.at));
            let fix = format!(
                "write {rolled}{late}{keep} to keep last; to keep first, go through the dice: for die in sorted({rolled}{keep}) {{ ... }}"
            );
            return self.refuse("some tools keep these dice first, as it is written, and others keep them last", fix);
        }
        Ok(true)
    }

    /// The sign and the number that follow, to quote in a message.
    fn sign_and_face(&self) -> (&'t str, u64) {
        let face = self.rest().trim_start_matches(['<', '>', '=']);
        let sign = &self.rest()[..self.rest().len() - face.len()];
        (sign, face[..lex::digit_count(face)].parse().unwrap_or(1))
    }

    fn rerolled(&mut self, letters: &str) -> Parsed<Showing> {
        let showing: fn(Expr) -> Showing = match self.sign_and_face() {
            ("<=", _) if self.eat("<=") => Showing::AtMost,
            (">=", _) if self.eat(">=") => Showing::AtLeast,
            (sign @ ("<" | ">"), face) => {
                let past = if sign == "<" { face.saturating_sub(1) } else { face.saturating_add(1) };
                let message =
                    format!("`{letters}{sign}{face}` takes in the {face} in Roll20, and leaves it out in Foundry");
                let fix = format!("write {letters}{sign}={face} to reroll it, or {letters}{sign}={past} to keep it");
                let term = &self.parser.source[self.start..self.at];
                return self.refuse_for(message, fix, &[face, past].map(|face| format!("{term}{sign}={face}")));
            }
            _ => Showing::Among,
        };
        match self.amount()? {
            Some(faces) => Ok(showing(faces)),
            None => {
                self.refuse("this reroll names no faces", format!("write {letters}1, {letters}<=2 or {letters}(1..2)"))
            }
        }
    }

    fn explosion(&mut self, faces: &Faces) -> Parsed<Explode> {
        let (marked, compounds) = (self.at - 1, self.eat("!"));
        let kinds = [("o", Added::Stands), ("p", Added::Penetrates)];
        let added = kinds.into_iter().find(|(letter, _)| self.eat(letter)).map_or(Added::Explodes, |(_, added)| added);
        let (die, mark) = self.parser.source[self.start..self.at].split_at(marked - self.start);
        match self.sign_and_face() {
            ("", face) if lex::digit_count(self.rest()) > 0 => {
                self.at += lex::digit_count(self.rest());
                match self.sign_and_face() {
                    ("", _) => self.refuse("the faces that explode go in brackets", format!("write {die}{mark}({face})")),
                    (sign, other) => {
                        let faces = passing(sign, other, faces);
                        let fix = format!("write {die}{mark}({faces}) to explode with no cap, or {die}{mark}o({faces}) for once");
                        self.refuse(format!("the {face} here could cap the explosions"), fix)
                    }
                }
            }
            ("", _) => Ok(Explode { faces: self.amount()?.map(Showing::Among), compounds, added }),
            ("=" | "==", face) => self.refuse(
                "this could be \"is not equal to\", or an explosion",
                format!("write {die} != {face} to compare, {die}{mark}({face}) to explode on that face, or {die}{mark} == {face} to explode and then compare"),
            ),
            (sign, face) if sign.starts_with('>') && sides(faces).is_some_and(|sides| sides < face.into()) => {
                self.refuse("a comparison after an explosion needs spaces", format!("write {die}{mark} {sign} {face}"))
            }
            (sign, face) => {
                let (on, compared) = (format!("{die}{mark}({})", passing(sign, face, faces)), format!("{die}{mark} {sign} {face}"));
                let fix = format!("write {on} to explode on those faces, or {compared}, with its spaces, to explode and then compare");
                let message = format!("`{mark}{sign}{face}` could name the faces that explode, or be a comparison");
                self.refuse_for(message, fix, &[on, compared])
            }
        }
    }

    /// Refuses letters after the term, since other tools give them meanings.
    fn end(&mut self) -> Parsed<()> {
        let die = &self.parser.source[self.start..self.at];
        if self.eat("cs") || self.eat("cf") {
            let (sign, face) = self.sign_and_face();
            let sign = if ["", "="].contains(&sign) { "==" } else { sign };
            let [count, any] = ["count", "any"].map(|name| format!("{name}({die} {sign} {face})"));
            let fix = format!("write {count} to count successes, or {any} for a critical");
            self.refuse_for("this counts successes in Foundry, and only marks criticals in Roll20", fix, &[count, any])
        } else if self.eat("r") {
            let (sign, face) = self.sign_and_face();
            let faces = if sign.starts_with(['<', '>']) { format!("{}={face}", &sign[..1]) } else { face.to_string() };
            let [again, once] = ["rr", "ro"].map(|letters| format!("{die}{letters}{faces}"));
            let fix = format!("write {again} to reroll until it shows something else, or {once} to reroll once");
            self.refuse_for("`r` rerolls again and again in Roll20, and once in Foundry", fix, &[again, once])
        } else if self.eat("d") {
            let (_, count) = self.sign_and_face();
            let (low, high, more) = (format!("{die}dl{count}"), format!("{die}dh{count}"), format!("({die})d{count}"));
            let fix =
                format!("write {low} to drop the lowest, {high} to drop the highest, or {more} to roll that many dice");
            self.refuse_for("this could drop dice, or roll more of them", fix, &[low, high, more])
        } else if lex::word_len(self.rest()) > 0 {
            let fix = "after the dice come kh, kl, dh or dl to keep or drop, ro or rr to reroll, and !, !!, !o or !p to explode";
            self.refuse("this is not a dice term", fix)
        } else {
            Ok(())
        }
    }
}

/// The faces that another tool would mean by a `sign` and a `face`, in our spelling.
fn passing(sign: &str, face: u64, faces: &Faces) -> String {
    match sign.chars().next() {
        Some('<') => format!("1..{face}"),
        Some('>') => format!("{face}..{}", sides(faces).unwrap_or(100)),
        _ => face.to_string(),
    }
}

/// If they are written out.
fn sides(faces: &Faces) -> Option<i128> {
    match faces {
        Faces::Sides(Expr { kind: ExprKind::Number { value, .. }, .. }) => Some(value.to_integer()),
        _ => None,
    }
}
