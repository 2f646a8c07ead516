//! Finds the next token. The parser asks for one at a time, so that it can read a dice term or the
//! holes of a text letter by letter.

use num_traits::CheckedMul;

use crate::ast::Ratio;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    /// A reserved word or a sign.
    Symbol,
    Number,
    Text,
    /// Only the start of the term is known here.
    Dice,
    /// A character that the language has no use for.
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub start: usize,
    pub starts_line: bool,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is(&self, word: &str) -> bool {
        matches!(self.kind, Kind::Symbol | Kind::Name) && self.text == word
    }
}

const RESERVED: [&str; 20] = [
    "and", "or", "not", "in", "mod", "true", "false", "if", "else", "match", "while", "repeat", "for", "break",
    "continue", "return", "let", "var", "const", "fn",
];

/// Longer signs come before those that they start with.
const SIGNS: [&str; 27] = [
    "==", "!=", "<=", ">=", "=>", "+=", "-=", "*=", "/=", "..", "+", "-", "*", "/", "^", "<", ">", "=", "(", ")", "[",
    "]", "{", "}", ",", ":", ";",
];

/// Signs from other languages, kept whole so that a message can name them.
const FOREIGN: [&str; 12] = ["...", "..=", "===", "&&", "||", "//", "/*", "**", "++", "<>", "=<", ":="];

pub const BOM: char = '\u{feff}';

pub fn token(source: &str, from: usize) -> Token<'_> {
    let mut start = if from == 0 && source.starts_with(BOM) { BOM.len_utf8() } else { from };
    let mut starts_line = from == 0;
    loop {
        let rest = &source[start..];
        let blank = rest.len() - rest.trim_start().len();
        starts_line |= rest[..blank].contains('\n');
        start += blank;
        match source[start..].strip_prefix('#') {
            Some(comment) => start += 1 + comment.find('\n').unwrap_or(comment.len()),
            None => break,
        }
    }
    let (kind, len) = measure(&source[start..]);
    Token { kind, text: &source[start..start + len], start, starts_line }
}

fn measure(rest: &str) -> (Kind, usize) {
    let Some(first) = rest.chars().next() else { return (Kind::End, 0) };
    let digits = digit_count(rest);
    if digits > 0 && starts_die(&rest[digits..]) {
        return (Kind::Dice, digits + word_len(&rest[digits..]));
    }
    if digits > 0 || (first == '.' && digit_count(&rest[1..]) > 0) {
        return (Kind::Number, number_len(rest));
    }
    if unicode_ident::is_xid_start(first) || first == '_' {
        let word = &rest[..word_len(rest)];
        let kind = match word {
            "d" | "D" if starts_die(rest) => Kind::Dice,
            _ if spells_dice(word) => Kind::Dice,
            _ if RESERVED.contains(&word) => Kind::Symbol,
            _ => Kind::Name,
        };
        return (kind, word.len());
    }
    if first == '"' {
        return (Kind::Text, text_len(rest));
    }
    let among = |signs: &[&str]| signs.iter().find(|sign| rest.starts_with(**sign)).map(|sign| sign.len());
    match (among(&FOREIGN), among(&SIGNS)) {
        (Some(len), _) if !rest.starts_with("..=>") => (Kind::Stray, len),
        (_, Some(len)) => (Kind::Symbol, len),
        _ if first == '.' => (Kind::Symbol, 1),
        _ => (Kind::Stray, first.len_utf8()),
    }
}

pub fn word_len(rest: &str) -> usize {
    rest.find(|letter| !unicode_ident::is_xid_continue(letter)).unwrap_or(rest.len())
}

/// The length of the digits that `rest` starts with, and of any `_` between them.
pub fn digit_count(rest: &str) -> usize {
    if !rest.starts_with(|letter: char| letter.is_ascii_digit()) {
        return 0;
    }
    let len = rest.find(|letter: char| !letter.is_ascii_digit() && letter != '_').unwrap_or(rest.len());
    rest[..len].trim_end_matches('_').len()
}

/// Whether `rest` is a `d` and then the faces of a die.
pub fn starts_die(rest: &str) -> bool {
    matches!(rest.as_bytes(), [b'd' | b'D', b'0'..=b'9' | b'%' | b'F' | b'f' | b'(' | b'[', ..])
}

/// Whether all of a word such as `d20kh` reads as dice, as `d20_roll` and `dFactor` do not.
fn spells_dice(word: &str) -> bool {
    let Some(faces) = word.strip_prefix(['d', 'D']) else { return false };
    let mut rest = match digit_count(faces) {
        0 if word.starts_with("dF") => &faces[1..],
        0 => return false,
        digits => &faces[digits..],
    };
    while !rest.is_empty() {
        let modifiers = ["kh", "kl", "dh", "dl", "ro", "rr", "cs", "k", "d", "r"];
        let Some(after) = modifiers.iter().find_map(|modifier| rest.strip_prefix(modifier)) else { return false };
        rest = &after[digit_count(after)..];
    }
    true
}

fn number_len(rest: &str) -> usize {
    let mut len = digit_count(rest);
    for marks in [&["."][..], &["e-", "E-", "e+", "E+", "e", "E"]] {
        if let Some(after) = marks.iter().find_map(|mark| rest[len..].strip_prefix(mark))
            && digit_count(after) > 0
        {
            len = rest.len() - after.len() + digit_count(after);
        }
    }
    len + usize::from(rest[len..].starts_with('%'))
}

/// Up to the closing quote, or to the end of the line if there is none.
fn text_len(rest: &str) -> usize {
    let mut letters = rest.char_indices().skip(1);
    while let Some((at, letter)) = letters.next() {
        match letter {
            '"' => return at + 1,
            '\n' => return at,
            '\\' if !rest[at + 1..].starts_with('\n') => drop(letters.next()),
            _ => {}
        }
    }
    rest.len()
}

/// The exact value of a number token, or `None` if it has too many digits.
pub fn number(text: &str) -> Option<Ratio> {
    let plain = text.trim_end_matches('%').replace('_', "");
    let (digits, exponent) = plain.split_once(['e', 'E']).unwrap_or((&plain, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let places = i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64 - 2 * i64::from(text.ends_with('%'));
    let scale = Ratio::from(10i128.checked_pow(places.unsigned_abs().try_into().ok()?)?);
    let digits = Ratio::from(format!("{whole}{fraction}").parse::<i128>().ok()?);
    digits.checked_mul(&if places < 0 { scale.recip() } else { scale })
}
