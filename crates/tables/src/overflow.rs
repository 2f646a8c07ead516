//! Rows of a text file that have more cells than the header. The extra one may be a remark, which does no harm. Or a
//! value with a comma in it has no quotes, and then each cell after it is in the wrong column.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::TableError;
use crate::header::Header;
use crate::number;
use crate::sheet::{Entry, Look, Row, Sheet};

/// What the rows of the right length have in one column.
#[derive(Default)]
struct Usual<'a> {
    looks: BTreeSet<Look>,
    texts: BTreeSet<&'a str>,
}

impl Usual<'_> {
    fn fits(&self, look: Look) -> bool {
        look == Look::Nothing || self.looks.is_empty() || self.looks.contains(&look)
    }
}

/// By row: the first column that cannot be trusted, and why.
pub fn shifted_rows(sheet: &Sheet, header: &Header) -> BTreeMap<u32, (u32, TableError)> {
    let (Some(separator), width) = (sheet.separator, header.row.width) else { return BTreeMap::new() };
    let mut widths: Vec<_> = header.body.iter().map(|row| row.width).collect();
    widths.sort_unstable();
    let usual_width = widths.get(widths.len().saturating_sub(1) / 2).map_or(width, |&median| median.max(width));
    let is_long = |row: &&Row| row.width > usual_width || row.entries.last().is_some_and(|(at, _)| *at >= width);
    let (long, sound): (Vec<&Row>, Vec<&Row>) = header.body.iter().partition(is_long);
    if long.is_empty() {
        return BTreeMap::new();
    }
    let mut usual: Vec<Usual> = (0..width).map(|_| Usual::default()).collect();
    for (at, entry) in sound.iter().flat_map(|row| &row.entries).filter(|(_, it)| it.look() != Look::Nothing) {
        usual[*at as usize].looks.insert(entry.look());
        usual[*at as usize].texts.extend(entry.as_text());
    }
    let shift = |row: &Row| {
        let from = match sound.is_empty() && spills_a_value(row, width) {
            true => 0,
            false => first_cut(row, &usual, separator, header.row.spaced.is_empty())?,
        };
        let (at, held) = row.entries.iter().find(|(at, _)| *at >= from)?;
        let cause = format!("and its row has {} cells for {width} columns, so a value may be cut in two", row.width);
        let fix = format!("put quotes round a value that has a `{separator}` in it, or name the last column");
        Some((row.at, (from, sheet.fault((row.at, *at), held, &cause, &fix))))
    };
    long.into_iter().filter_map(shift).collect()
}

fn look(row: &Row, column: u32) -> Look {
    row.get(column).map_or(Look::Nothing, Entry::look)
}

fn spills_a_value(row: &Row, width: u32) -> bool {
    !matches!(look(row, width), Look::Nothing | Look::Words)
}

/// The first cell that may be half of a value: the row would fit its columns if it were, and something says that it is.
fn first_cut(row: &Row, usual: &[Usual], separator: char, is_tight: bool) -> Option<u32> {
    // A list of more items than this in one cell is found by what it does to the others.
    const MOST_CUTS: u32 = 20;
    let width = usual.len() as u32;
    let fits = |from: u32, by: u32| (from..width).all(|at| usual[at as usize].fits(look(row, at + by)));
    let is_misfit = !fits(0, 0);
    let is_odd = is_misfit || spills_a_value(row, width);
    let is_cut = |&at: &u32| {
        // One with a separator in it was in quotes.
        let half = |at| row.get(at).and_then(Entry::as_text).filter(|text| !text.contains(separator));
        let (Some(first), Some(second), own) = (half(at), half(at + 1), &usual[at as usize]) else { return false };
        let is_number = separator == ',' && number::either_way(&format!("{first},{second}")).is_some();
        let is_spaced = is_tight && row.spaced.contains(&(at + 1));
        let is_at_home =
            own.texts.contains(second) && usual.get(at as usize + 1).is_none_or(|next| !next.texts.contains(second));
        let is_likely = match look(row, at) {
            Look::Number if is_number => is_odd || is_spaced || second.len() == 3,
            Look::Words | Look::Dice => is_odd || is_spaced || is_at_home,
            _ => is_spaced && look(row, at + 1) != Look::Words,
        };
        is_likely && (1..=(row.width - width).min(MOST_CUTS)).any(|by| fits(at + 1, by))
    };
    (0..width).find(is_cut).or((is_misfit && row.width > width + 1).then_some(1))
}
