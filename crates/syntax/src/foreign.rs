//! What to write for the signs and words of other languages, and for what a word processor makes of ours.

use crate::{Diagnostic, Span};

const QUOTES: [char; 12] = ['“', '”', '„', '«', '»', '″', '‘', '’', '‚', '\'', '`', '"'];

/// The error for the stray token at `span` in `source`.
pub fn stray(source: &str, span: Span) -> Diagnostic {
    let text = &source[span.range()];
    let (what, help, choices): (_, _, &[&str]) = match text {
        "“" | "”" | "„" | "«" | "»" | "″" => {
            ("is a curly quote, as word processors make", "use a straight quote, \", on both sides of the text", &[])
        }
        "‘" | "’" | "‚" => {
            ("is a curly quote, as word processors make", "put text in straight double quotes: \"goblin\"", &[])
        }
        "'" | "`" => ("does not start a text here", "put text in double quotes: \"goblin\"", &[]),
        "−" => ("is a pasted minus sign", "type a plain hyphen, -, in its place", &["-"]),
        "–" | "—" | "‐" | "‑" => (
            "is a dash, as word processors make",
            "type a plain hyphen, -, for minus, or two dots for a range: 1..6",
            &["-", ".."],
        ),
        "…" | "..." | "..=" => ("is not a range", "write two dots: 1..6 includes both ends", &[".."]),
        "×" | "·" => ("is not how to multiply here", "write *", &["*"]),
        "÷" => ("is not how to divide here", "write /", &["/"]),
        "≤" | "=<" => ("is not a comparison here", "write <=", &["<="]),
        "≥" => ("is not a comparison here", "write >=", &[">="]),
        "≠" | "<>" => ("is not a comparison here", "write !=", &["!="]),
        "===" => ("is not a comparison here", "write ==", &["=="]),
        ":=" => ("does not assign here", "write =", &["="]),
        "&&" | "&" => ("is not an operator here", "write `and`", &["and"]),
        "||" | "|" => ("is not an operator here", "write `or`", &["or"]),
        "!" => ("only follows a die, to explode it", "write `not` to turn a test round, or d6! with no space", &[]),
        "%" => {
            let help = "take out any space before it, or write `mod` for a remainder";
            ("only follows a number, as in 25%", help, &["mod"])
        }
        "**" => ("is not an operator here", "write ^ for a power", &["^"]),
        "++" => ("is not an operator here", "write += 1", &[" += 1"]),
        "//" | "/*" => {
            let help = "start a comment with #; to round a division, write floor(a / b)";
            ("does not start a comment here", help, &["#"])
        }
        "?" => ("is not an operator here", "write if test { a } else { b }", &[]),
        _ => {
            let code = text.chars().next().map_or(0, u32::from);
            let message = format!("the character `{text}` (U+{code:04X}) has no meaning here");
            return Diagnostic::new(span, message).help("delete it").replace(span, [""]);
        }
    };
    let error = Diagnostic::new(span, format!("`{text}` {what}")).help(help);
    let (before, after) = (&source[..span.start as usize], &source[span.end as usize..]);
    if text.starts_with(QUOTES) {
        let Some((len, words)) = quoted(after) else { return error };
        return error.replace(Span { end: span.end + len as u32, ..span }, [format!("\"{words}\"")]);
    }
    // A word needs the spaces that a sign does without.
    let gap = |has_one: bool, choice: &str| if has_one || !choice.starts_with(char::is_alphabetic) { "" } else { " " };
    let spaced = |it: &&str| format!("{}{it}{}", gap(before.ends_with(' '), it), gap(after.starts_with(' '), it));
    error.replace(span, choices.iter().map(spaced))
}

/// The length of `rest` through the quote that closes a text on this line, and the words before that quote.
fn quoted(rest: &str) -> Option<(usize, &str)> {
    let line = rest.lines().next()?;
    let is_apostrophe = |end: usize| line[end..].starts_with(char::is_alphabetic);
    let (at, quote) = line.match_indices(QUOTES).find(|(at, quote)| !is_apostrophe(at + quote.len()))?;
    Some((at + quote.len(), &line[..at]))
}

/// The error for a statement that starts with `word`, at `span`, and goes on with a value.
pub fn statement(word: &str, span: Span) -> Diagnostic {
    const KEYWORDS: [&str; 22] = [
        "let", "var", "const", "fn", "while", "repeat", "for", "if", "return", "record", "say", "assert", "title",
        "param", "table", "type", "enum", "use", "sweep", "variant", "expect", "balance",
    ];
    let error = Diagnostic::new(span, format!("no statement starts with `{word}`"));
    match word {
        "output" => error.help("write record total = 3d6").replace(span, ["record total ="]),
        "def" | "function" | "func" => error.help("write fn name(a, b) { ... }").replace(span, ["fn"]),
        "elif" | "elseif" => error.help("write else if").replace(span, ["else if"]),
        "loop" => error.help("write for n in 1..10 { ... }, or repeat 10 { ... }"),
        "print" => error.help("write say \"...\"").replace(span, ["say"]),
        _ => error.suggest(word, KEYWORDS, "a name has no spaces in it, and a new one starts with `let` or `var`"),
    }
}
