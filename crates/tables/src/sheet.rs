//! The filled cells of a file, before any has a meaning.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::error::TableError;
use crate::{number, words};

#[derive(Default)]
pub struct Sheet {
    /// What messages call it.
    pub source: String,
    /// Those with something in them, in order.
    pub rows: Vec<Row>,
    /// Of a text file.
    pub separator: Option<char>,
    pub merges: Vec<Merge>,
    pub formulas: Vec<Formula>,
}

#[derive(Default)]
pub struct Row {
    /// From 0, as columns are.
    pub at: u32,
    /// Each with its column, from left to right.
    pub entries: Vec<(u32, Entry)>,
    /// In a text file: its count of cells, with the empty ones.
    pub width: u32,
    /// In a text file: the columns that have a space after their separator.
    pub spaced: Vec<u32>,
}

pub struct Formula {
    pub row: u32,
    pub column: u32,
    pub text: String,
}

/// Cells that show as one. The top left one has the value.
pub struct Merge {
    pub rows: RangeInclusive<u32>,
    pub columns: RangeInclusive<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Text(String),
    /// A workbook's own number, which no locale has spelled.
    Number(f64),
    Truth(bool),
    Date(String),
    /// A formula that has no value.
    Unworked(String),
}

/// What an entry looks like, by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    Nothing,
    Number,
    Truth,
    Dice,
    Words,
}

impl Sheet {
    pub fn called(source: String) -> Self {
        Self { source, ..Self::default() }
    }

    /// Cells must come in reading order.
    pub fn put(&mut self, row: u32, column: u32, entry: Entry) {
        match self.rows.last_mut() {
            Some(last) if last.at == row => last.entries.push((column, entry)),
            _ => self.rows.push(Row { at: row, entries: vec![(column, entry)], ..Row::default() }),
        }
    }

    pub fn get(&self, row: u32, column: u32) -> Option<&Entry> {
        self.rows[self.rows.binary_search_by_key(&row, |row| row.at).ok()?].get(column)
    }

    /// A script that cannot work a formula out saves 0 for it. It asks the next program to work it out, so that the
    /// sheet `is_stale`. LibreOffice does not, and saves the zeros again without asking.
    pub fn distrust_zeros(&mut self, is_stale: bool) {
        let is_zero = |it: &&Formula| self.get(it.row, it.column) == Some(&Entry::Number(0.0));
        let zeros: BTreeMap<_, _> =
            self.formulas.iter().filter(is_zero).map(|it| ((it.row, it.column), &it.text)).collect();
        // LibreOffice saves each truth as a formula.
        let sums = self.formulas.iter().filter(|it| !matches!(self.get(it.row, it.column), Some(Entry::Truth(_))));
        if !(is_stale || (zeros.len() == sums.count() && zeros.len() > 1)) {
            return;
        }
        for row in &mut self.rows {
            for (column, entry) in &mut row.entries {
                zeros.get(&(row.at, *column)).into_iter().for_each(|text| *entry = Entry::Unworked(text.to_string()));
            }
        }
    }

    pub fn place(&self, row: u32, column: u32) -> String {
        format!("cell {}{} of {}", letters(column), row + 1, self.source)
    }

    /// The `cause` goes on from what the cell holds.
    pub fn fault(&self, (row, column): (u32, u32), held: &Entry, cause: &str, fix: &str) -> TableError {
        TableError::new(format!("{} holds {}, {cause}", self.place(row, column), held.quoted()), fix)
    }
}

impl Formula {
    /// Whether it adds up or averages its own column.
    pub fn sums_up(&self) -> bool {
        let text = self.text.to_uppercase().replace(['$', '[', ']', '.', '='], "");
        let Some((function, rest)) = text.split_once('(') else { return false };
        let is_own =
            |cell: &str| cell.strip_prefix(&letters(self.column)).is_some_and(|row| row.parse::<u32>().is_ok());
        let mut ranges = rest.split([',', ';', '(', ')']).filter_map(|part| part.split_once(':'));
        let is_down = ranges.any(|(top, bottom)| is_own(top) && is_own(bottom));
        function == "SUBTOTAL" || (matches!(function, "SUM" | "AVERAGE") && is_down)
    }
}

impl Row {
    pub fn get(&self, column: u32) -> Option<&Entry> {
        let found = self.entries.binary_search_by_key(&column, |(at, _)| *at);
        found.ok().map(|position| &self.entries[position].1)
    }

    /// A line such as `# the elites`. A comma in it may have cut it into several cells.
    pub fn is_remark(&self) -> bool {
        let Some(first) = self.entries[0].1.as_text().filter(|text| !words::is_formula_error(text)) else {
            return false;
        };
        let is_all_words = self.entries.iter().all(|(_, entry)| entry.look() == Look::Words);
        (first.starts_with("# ") && is_all_words) || (first.starts_with('#') && self.entries.len() == 1)
    }
}

impl Entry {
    /// The text as it looks on screen: no stray spaces and nothing invisible. `None` if nothing is left.
    pub fn text(text: &str) -> Option<Self> {
        let visible = text.replace(['\u{200b}', '\u{200e}', '\u{200f}', '\u{2060}', '\u{feff}'], "");
        let words: Vec<_> = visible.split_whitespace().collect();
        (!words.is_empty()).then(|| Self::Text(words.join(" ")))
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Whether it could head a column.
    pub fn is_name(&self) -> bool {
        self.as_text().is_some_and(|text| number::either_way(text).is_none())
    }

    /// Roughly, and whatever the decimal mark is.
    pub fn size(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            _ => number::either_way(self.as_text()?).map(|decimal| decimal.approximate()),
        }
    }

    pub fn look(&self) -> Look {
        match self {
            Self::Truth(_) => Look::Truth,
            Self::Number(_) | Self::Date(_) | Self::Unworked(_) => Look::Number,
            Self::Text(text) if words::means_nothing(text) || words::is_formula_error(text) => Look::Nothing,
            Self::Text(text) if !self.is_name() || words::target_number(text).is_some() => Look::Number,
            Self::Text(text) if words::truth(text, false).is_some() => Look::Truth,
            Self::Text(text) if words::has_dice(text) => Look::Dice,
            Self::Text(_) => Look::Words,
        }
    }

    /// For a message, cut short if it is long.
    pub fn quoted(&self) -> String {
        const LONGEST: usize = 40;
        match self {
            Self::Text(text) | Self::Date(text) | Self::Unworked(text) => match text.chars().count() > LONGEST {
                true => format!("`{text:.LONGEST$}...`"),
                false => format!("`{text}`"),
            },
            Self::Number(number) => format!("`{number}`"),
            Self::Truth(truth) => format!("`{truth}`"),
        }
    }
}

/// A spreadsheet's name for a column: A to Z, then AA.
pub fn letters(column: u32) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.to_string() } else { format!("{}{last}", letters(column / 26 - 1)) }
}
