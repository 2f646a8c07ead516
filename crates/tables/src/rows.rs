//! Which rows are records. A total, a remark or a row of units would count as one more, in silence.
//!
//! A row that is surely none is passed over. One that only looks like none is kept, and puts the table in doubt.

use std::collections::BTreeSet;

use crate::error::TableError;
use crate::grid::Line;
use crate::header::Header;
use crate::sheet::{Entry, Look, Sheet};

const TOTALS: [&str; 9] = ["total", "totals", "subtotal", "totale", "totaal", "summe", "gesamt", "gesamtsumme", "合計"];
/// These could name a record too.
const SUMMARIES: [&str; 5] = ["sum", "average", "avg", "mean", "median"];

enum Verdict {
    Record,
    PassOver,
    /// With what it looks like.
    Doubt(&'static str),
    AnotherTable,
}

/// The records above the row that is being judged.
struct Above {
    /// Of the whole sheet: those with a formula that sums up its column.
    summing_rows: BTreeSet<u32>,
    count: usize,
    /// By column.
    tallies: Vec<Tally>,
    /// How many have words in them.
    worded: usize,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    filled: usize,
    numbers: usize,
    sum: f64,
}

/// The records, and the first of them that may be none.
pub fn records<'a>(
    sheet: &Sheet,
    header: &Header,
    lines: Vec<Line<'a>>,
) -> (Vec<Line<'a>>, Option<(usize, TableError)>) {
    let summing_rows = sheet.formulas.iter().filter(|it| it.sums_up()).map(|it| it.row).collect();
    let mut above = Above { summing_rows, count: 0, tallies: vec![Tally::default(); header.columns.len()], worded: 0 };
    let last_named = lines.iter().rposition(|line| line.cells[0].is_some() && line.filled().count() > 1);
    // Rows that were passed over before are not gaps.
    let is_set_apart = |line: &Line| {
        let position = header.body.partition_point(|row| row.at < line.at);
        position > 0 && header.body[position - 1].at + 1 < line.at
    };
    let mut verdicts = Vec::new();
    for (position, line) in lines.iter().enumerate() {
        let place = Place {
            is_set_apart: is_set_apart(line) || matches!(verdicts.last(), Some(Verdict::Doubt(REMARK))),
            is_at_the_end: last_named.is_none_or(|last| position >= last),
            next: lines.get(position + 1),
        };
        let verdict = above.summary(line, &place).or_else(|| above.aside(line, &place)).unwrap_or(Verdict::Record);
        if let Verdict::Record = verdict {
            above.add(line);
        }
        verdicts.push(verdict);
    }
    let (mut records, mut doubt) = (Vec::new(), None);
    for (line, verdict) in lines.into_iter().zip(verdicts) {
        let (looks_like, fix) = match verdict {
            Verdict::PassOver => continue,
            Verdict::Record => {
                records.push(line);
                continue;
            }
            Verdict::Doubt(looks_like) => (
                looks_like,
                "delete that row, or move it to another sheet; if it is a record, fill it in like the others",
            ),
            Verdict::AnotherTable => ("the start of another table", "give each table a sheet of its own"),
        };
        let first = header.columns.iter().zip(&line.cells).find_map(|(column, cell)| Some((column.at, (*cell)?)));
        let cause = format!("which looks like {looks_like}, not a record");
        doubt = doubt.or(first.map(|(at, held)| (records.len(), sheet.fault((line.at, at), held, &cause, fix))));
        if let Verdict::AnotherTable = verdict {
            break;
        }
        records.push(line);
    }
    (records, doubt)
}

const REMARK: &str = "a remark or a heading";

struct Place<'l> {
    is_set_apart: bool,
    /// No record with a name comes after it.
    is_at_the_end: bool,
    next: Option<&'l Line<'l>>,
}

fn has_words(line: &Line) -> bool {
    line.filled().any(|entry| matches!(entry.look(), Look::Words | Look::Dice))
}

fn is_near(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.abs().max(b.abs())
}

impl Above {
    fn add(&mut self, line: &Line) {
        self.count += 1;
        self.worded += usize::from(has_words(line));
        for (tally, entry) in self.tallies.iter_mut().zip(&line.cells).filter_map(|(it, cell)| Some((it, (*cell)?))) {
            tally.filled += 1;
            tally.numbers += usize::from(entry.look() == Look::Number);
            tally.sum += entry.size().unwrap_or(0.0);
        }
    }

    /// How many numbers `line` has, if each is what `expected` makes of its column.
    fn matches(&self, line: &Line, expected: impl Fn(&Tally, f64) -> bool) -> usize {
        let numbers = || self.tallies.iter().zip(&line.cells).filter_map(|(it, cell)| Some((it, (*cell)?.size()?)));
        let telling = numbers().filter(|(tally, _)| tally.numbers > 1 && tally.sum != 0.0).count();
        if numbers().all(|(tally, number)| expected(tally, number)) { telling } else { 0 }
    }

    /// For a row of totals or averages, or of what is left when a formula or a tick box is filled down too far.
    fn summary(&self, line: &Line, place: &Place) -> Option<Verdict> {
        if self.count == 0 {
            return None;
        }
        let label = line.filled().next().and_then(Entry::as_text).unwrap_or_default().to_lowercase();
        let label = label.trim_end_matches([':', '.', ' ']);
        let is_total = TOTALS.contains(&label) || label == "grand total";
        let says_total = is_total || label.split(' ').any(|word| TOTALS.contains(&word));
        let is_bare = !has_words(line)
            && (self.worded == self.count || (line.cells[0].is_none() && self.tallies[0].filled == self.count));
        let is_nameless = is_bare && line.cells[0].is_none();
        let sums = self.matches(line, |tally, number| is_near(tally.sum, number));
        let means = self.matches(line, |tally, number| (tally.sum / tally.numbers as f64 - number).abs() < 0.051);
        let is_formula = self.summing_rows.contains(&line.at) && self.summing_rows.len() <= self.count;
        let is_zero = |entry: &Entry| {
            let is_false = entry.as_text().and_then(|text| crate::words::truth(text, false)) == Some(false);
            is_false || *entry == Entry::Truth(false) || entry.size() == Some(0.0) || entry.look() == Look::Nothing
        };
        let is_labelled = says_total || is_nameless || SUMMARIES.contains(&label);
        let is_after_a_table = self.tallies.len() > 1 && place.is_at_the_end;
        if (is_labelled && (is_formula || (sums > 0 && (is_total || (is_after_a_table && (is_nameless || sums > 1))))))
            || (is_nameless && is_after_a_table && line.filled().all(is_zero))
        {
            return Some(Verdict::PassOver);
        }
        let is_summary = is_formula
            || (is_total && self.tallies.len() > 1)
            || (is_labelled && sums > 0)
            || (is_after_a_table && (is_nameless || (is_labelled && means > 0) || (sums > 1 && self.count > 2)));
        is_summary.then_some(Verdict::Doubt("a total"))
    }

    /// For a row of words that are about the table.
    fn aside(&self, line: &Line, place: &Place) -> Option<Verdict> {
        let (first, count) = (line.filled().next()?.as_text()?, line.filled().count());
        let is_all_words = line.filled().all(|entry| entry.look() == Look::Words);
        let is_bracketed = line.filled().all(|entry| entry.as_text().is_some_and(|it| it.starts_with(['(', '['])));
        let next_has_numbers = place.next.is_some_and(|next| next.filled().any(|it| it.look() == Look::Number));
        let is_over_numbers = |(tally, cell): (&Tally, &Option<_>)| cell.is_some() && tally.numbers == self.count;
        let is_prose = first.split(' ').count() > 4 || first.ends_with(':') || !first.contains(char::is_alphanumeric);
        // A record may have nothing but a name. A heading comes first, or in capitals, and over rows that are full.
        let is_heading = (self.count == 0 || !first.contains(char::is_lowercase) && first.contains(char::is_uppercase))
            && place.next.is_some_and(|next| next.filled().count() > 2);
        Some(match count {
            _ if self.tallies.len() == 1 => return None,
            _ if self.count == 0 && is_bracketed && next_has_numbers => Verdict::PassOver,
            _ if self.count == 0
                && line.cells[0].is_none()
                && next_has_numbers
                && line.filled().all(Entry::is_name) =>
            {
                Verdict::Doubt("a row of units")
            }
            1 if place.is_set_apart && is_prose => Verdict::PassOver,
            1 if place.is_set_apart || is_heading || (is_prose && self.count > 0) => Verdict::Doubt(REMARK),
            _ if first.starts_with("# ") => Verdict::Doubt(REMARK),
            2.. if self.count > 0
                && place.is_set_apart
                && is_all_words
                && self.tallies.iter().zip(&line.cells).any(is_over_numbers) =>
            {
                Verdict::AnotherTable
            }
            _ => return None,
        })
    }
}
