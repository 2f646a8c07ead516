//! Small helpers for the designer's own words.

use std::collections::BTreeSet;

use oddsmith_results::{Name, Setting};

use crate::number;

/// Marks emphasis inside a sentence. No output shows control characters, so it cannot be mistaken for text.
const STRONG: char = '\u{1}';

/// The text on one line, without the control characters that could steer a terminal or break XML.
pub fn plain(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// A name as it stands out in a sentence.
pub fn strong(text: &str) -> String {
    format!("{STRONG}{}{STRONG}", plain(text))
}

/// The pieces of a sentence, each with whether it stands out.
pub fn spans(sentence: &str) -> impl Iterator<Item = (bool, String)> {
    sentence.split(STRONG).enumerate().map(|(place, span)| (place % 2 == 1, plain(span)))
}

/// `defender_wins` as `Defender wins`, and `hp_left` as `HP left`.
pub fn heading(name: &str) -> String {
    capital(&spaced(name))
}

/// A name from the scenario as words within a sentence.
pub fn spaced(name: &str) -> String {
    let is_initials = |word: &str| {
        (2..=3).contains(&word.len()) && word != "vs" && word.chars().all(|c| "bcdfghjklmnpqrstvwxz".contains(c))
    };
    let word = |word: &str| if is_initials(word) { word.to_uppercase() } else { word.to_owned() };
    name.split('_').map(word).collect::<Vec<_>>().join(" ").trim().to_owned()
}

/// `CardsOnly` as `Cards Only`, and `XCost` as `X Cost`. The capitals stay, since it may be somebody's name.
pub fn parted(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let is = |at: Option<usize>, test: fn(char) -> bool| at.and_then(|at| letters.get(at)).is_some_and(|&it| test(it));
    let starts_word = |at: usize| {
        let after_initials = is(at.checked_sub(1), char::is_uppercase) && is(Some(at + 1), char::is_lowercase);
        letters[at].is_uppercase() && (is(at.checked_sub(1), char::is_lowercase) || after_initials)
    };
    (0..letters.len()).flat_map(|at| starts_word(at).then_some(' ').into_iter().chain([letters[at]])).collect()
}

pub fn yes_or_no(truth: bool) -> &'static str {
    if truth { "yes" } else { "no" }
}

/// Words as they start a line. A formula such as `prob(a or b)` stays as it is.
pub fn capital(words: &str) -> String {
    if words.split(' ').next().is_some_and(|first| first.contains(['(', '_', '['])) {
        return words.to_owned();
    }
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// `a`, `a and b`, `a, b and c`.
pub fn listed(items: &[String], word: &str) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} {word} {last}", most.join(", ")),
    }
}

/// As [`listed`] with `and`, where any after the first `most` are only counted.
pub fn some_listed(items: &[String], most: usize) -> String {
    match items.len().saturating_sub(most) {
        0 | 1 => listed(items, "and"),
        more => format!("{} and {more} more", items[..most].join(", ")),
    }
}

/// `skill = 12, penalty = -3`.
pub fn settings(settings: &[Setting]) -> String {
    settings.iter().map(Setting::to_string).collect::<Vec<_>>().join(", ")
}

/// `1 trial`, `1,000 trials`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number::count(count as u64), if count == 1 { "" } else { "s" })
}

/// A sentence with its capital, after the variant that it is about, if any.
pub fn sentence(variant: &Option<Name>, words: &str) -> String {
    match (variant, words.strip_prefix(STRONG)) {
        (Some(name), _) => format!("For {}, {words}", strong(name)),
        (None, Some(rest)) => format!("{STRONG}{}", capital(rest)),
        (None, None) => capital(words),
    }
}

/// A sentence after what the designer wrote about it, if anything.
pub fn introduced(description: &str, sentence: &str) -> String {
    let opening = plain(description).split_whitespace().collect::<Vec<_>>().join(" ");
    let stop = if opening.ends_with(char::is_alphanumeric) { "." } else { "" };
    format!("{opening}{stop} {sentence}").trim_start().to_owned()
}

/// A title with what it is limited to, if anything.
pub fn placed(title: &str, place: &str) -> String {
    if place.is_empty() { title.to_owned() } else { format!("{title} ({place})") }
}

pub fn with_variant(title: &str, variant: &Option<Name>) -> String {
    placed(title, variant.as_deref().unwrap_or_default())
}

/// Hands out file stems that differ on every file system.
#[derive(Default)]
pub struct Stems(BTreeSet<String>);

impl Stems {
    pub fn claim(&mut self, name: &str) -> String {
        let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let mut wanted = words.join("_").to_lowercase();
        wanted.truncate(wanted.floor_char_boundary(100));
        // Windows keeps names such as `con` and `aux` for devices.
        if matches!(wanted.trim_end_matches(char::is_numeric), "" | "con" | "prn" | "aux" | "nul" | "com" | "lpt") {
            wanted.push('_');
        }
        let mut stem = wanted.clone();
        for number in 2.. {
            if self.0.insert(stem.clone()) {
                break;
            }
            stem = format!("{wanted}_{number}");
        }
        stem
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_parted_where_a_word_starts() {
        let parts = ["CardsOnly", "XCost", "HP", "Best", "D20Roll", "ÉpéeÉmoussée"].map(parted);
        assert_eq!(parts, ["Cards Only", "X Cost", "HP", "Best", "D20Roll", "Épée Émoussée"]);
    }

    #[test]
    fn stems_are_safe_and_never_repeat() {
        let mut stems = Stems::default();
        let claimed = ["HP", "hp", "../a b", "con", "dégâts"].map(|name| stems.claim(name));
        assert_eq!(claimed, ["hp", "hp_2", "a_b", "con_", "dégâts"]);
    }
}
