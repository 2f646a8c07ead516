//! Cuts any text into its words, numbers, dice and comments, for an editor.

use std::ops::Range;

use crate::lex::{self, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    /// Or a keyword that is not reserved.
    Name,
    Reserved,
    Number,
    /// A term, or a part of one outside its brackets.
    Dice,
    /// With its quotes, or a part of one outside its holes.
    Text,
    Comment,
    /// A `##` line.
    Description,
}

/// What a bracket goes back to when it closes.
#[derive(PartialEq)]
enum Open {
    Plain,
    Dice,
    Hole,
}

/// In order, leaving out signs. Nothing on one line bears on the next, so a slip cannot change the look of a whole file.
pub fn pieces(text: &str) -> Vec<(Range<usize>, Piece)> {
    let (mut pieces, mut open, mut at) = (Vec::new(), Vec::new(), 0);
    loop {
        let token = lex::token(text, at);
        pieces.extend(comments(text, at..token.start));
        if token.starts_line {
            open.clear();
        }
        let (start, end) = (token.start, token.end());
        let follows_dice = matches!(pieces.last(), Some((last, Piece::Dice)) if last.end == start);
        let piece = match (token.kind, token.text) {
            (Kind::End, _) => return pieces,
            (Kind::Name, _) => Some((start..end, Piece::Name)),
            // With the `k` of `trials 20k`.
            (Kind::Number, _) => Some((start..end + lex::word_len(&text[end..]), Piece::Number)),
            (Kind::Dice, _) => Some((start..term_end(text, start), Piece::Dice)),
            (Kind::Text, _) => Some((start..words_end(text, start + 1, &mut open), Piece::Text)),
            (_, "(" | "[" | "{") => {
                open.push(if follows_dice && token.text != "{" { Open::Dice } else { Open::Plain });
                None
            }
            (_, ")" | "]" | "}") => match open.pop() {
                Some(Open::Dice) => Some((end..term_end(text, end), Piece::Dice)),
                Some(Open::Hole) => Some((start..words_end(text, end, &mut open), Piece::Text)),
                _ => None,
            },
            (Kind::Symbol, word) if word.starts_with(char::is_alphabetic) => Some((start..end, Piece::Reserved)),
            _ => None,
        };
        at = piece.as_ref().map_or(end, |(range, _)| range.end);
        pieces.extend(piece.filter(|(range, _)| !range.is_empty()));
    }
}

/// Those in the `gap` between two tokens.
fn comments(text: &str, gap: Range<usize>) -> impl Iterator<Item = (Range<usize>, Piece)> {
    let mut at = gap.start;
    text[gap].split_inclusive('\n').filter_map(move |line| {
        at += line.len();
        let comment = &line[line.find('#')?..];
        let (start, piece) =
            (at - comment.len(), if comment.starts_with("##") { Piece::Description } else { Piece::Comment });
        Some((start..start + comment.trim_end_matches(['\r', '\n']).len(), piece))
    })
}

fn term_end(text: &str, start: usize) -> usize {
    let mut at = start;
    loop {
        let (term, rest) = (&text[start..at], &text[at..]);
        at += match lex::word_len(rest) {
            0 if rest.starts_with(['!', '%']) => 1,
            0 if (term.ends_with("ro") || term.ends_with("rr")) && matches!(rest.get(..2), Some("<=" | ">=")) => 2,
            0 => return at,
            len => len,
        };
    }
}

/// Where the words that go on from `start` end: past their closing quote, or past a brace that opens a hole.
fn words_end(text: &str, start: usize, open: &mut Vec<Open>) -> usize {
    let mut letters = text[start..].char_indices().map(|(at, letter)| (start + at, letter)).peekable();
    while let Some((at, letter)) = letters.next() {
        match letter {
            '"' => return at + 1,
            '\n' => return at,
            '\\' => drop(letters.next_if(|(_, next)| *next != '\n')),
            '{' if letters.next_if(|(_, next)| *next == '{').is_none() => {
                open.push(Open::Hole);
                return at + 1;
            }
            _ => {}
        }
    }
    text.len()
}
