//! Finds the row of column names in a sheet, and the columns that make up the table.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::TableError;
use crate::sheet::{Entry, Look, Row, Sheet, letters};

pub struct Header<'a> {
    pub row: &'a Row,
    /// The rows below it.
    pub body: &'a [Row],
    pub columns: Vec<Column>,
}

pub struct Column {
    pub name: String,
    /// Where it is in the sheet.
    pub at: u32,
    /// What is wrong with reading any of it.
    pub fault: Option<TableError>,
}

pub fn find(sheet: &Sheet) -> Result<Header<'_>, TableError> {
    let Some((row, body)) = below_titles(sheet).split_first() else {
        let message = format!("{} is empty", sheet.source);
        return Err(TableError::new(message, "give it a row of column names, and rows below that"));
    };
    refuse_a_record(sheet, row, body)?;
    // A heading may be merged with the cell above it.
    let reaching = sheet.merges.iter().filter(|merge| merge.rows.contains(&row.at));
    let above = reaching.map(|merge| (*merge.rows.start(), *merge.columns.start()));
    let mut headings: BTreeMap<u32, &Entry> = row.entries.iter().map(|(at, entry)| (*at, entry)).collect();
    headings.extend(above.filter_map(|(top, at)| Some((at, sheet.get(top, at)?))));
    headings.retain(|_, heading| !heading.as_text().is_some_and(is_made_up));

    let (mut columns, mut taken) = (Vec::<Column>::new(), BTreeMap::new());
    let first = headings.keys().next().and_then(|at| at.checked_sub(1)).filter(|&at| names_rows(body, at));
    for (at, heading) in first.map(|at| (at, None)).into_iter().chain(headings.iter().map(|(at, it)| (*at, Some(*it))))
    {
        let name = field_name(heading, at);
        match *taken.entry(name.clone()).or_insert(columns.len()) {
            new if new == columns.len() => columns.push(Column { name, at, fault: None }),
            old => {
                let (first, second) = (letters(columns[old].at), sheet.place(row.at, at));
                let message = format!("cell {first}{} and {second} both name a column `{name}`", row.at + 1);
                columns[old].fault = Some(TableError::new(message, "rename one of them"));
            }
        }
    }
    Ok(Header { row, body, columns })
}

fn is_all_names(row: &Row) -> bool {
    row.entries.iter().all(|(_, entry)| entry.is_name())
}

/// A title is a row at the top that is much narrower than the table, or narrower and set apart from it.
fn below_titles(sheet: &Sheet) -> &[Row] {
    let rows = &sheet.rows[..];
    let mut widths: Vec<_> = rows.iter().map(|row| row.entries.len()).collect();
    widths.sort_unstable();
    // The second widest, so that a remark beside one row does not make the header look narrow.
    let width = widths.iter().rev().nth(1).copied().unwrap_or(0);
    let mut filled = BTreeMap::<u32, usize>::new();
    rows.iter().flat_map(|row| &row.entries).for_each(|(column, _)| *filled.entry(*column).or_default() += 1);
    let mostly_filled = filled.iter().filter(|(_, count)| 2 * **count > rows.len()).map(|(column, _)| *column);
    // What lies past an empty column is beside the table.
    let edge = |first: u32| (first..).find(|column| !filled.contains_key(column));
    let edge = mostly_filled.clone().next().and_then(edge);
    let core: Vec<u32> = mostly_filled.filter(|&column| Some(column) < edge).collect();
    for (position, pair) in rows.windows(2).enumerate() {
        let (row, next) = (&pair[0], &pair[1]);
        if heads_groups(sheet, row, next) {
            return &rows[position + 1..];
        }
        let (count, set_apart) = (row.entries.len(), next.at > row.at + 1);
        let is_narrow = 2 * count <= width || (count < width && (set_apart || !is_all_names(row)));
        // Notes beside the table, and row numbers before it, make its rows wider than its header.
        let heads_the_table = core.len() > 1
            && core.iter().skip(1).all(|&column| row.get(column).is_some_and(Entry::is_name))
            && !is_all_names(next);
        if !(is_narrow && !heads_the_table || row.is_remark() && is_all_names(next)) {
            return &rows[position..];
        }
    }
    &rows[rows.len().saturating_sub(1)..]
}

/// Whether `row` has a heading that is merged over several of the headings in `next`.
fn heads_groups(sheet: &Sheet, row: &Row, next: &Row) -> bool {
    let under = |columns| next.entries.iter().filter(move |(at, _)| std::ops::RangeInclusive::contains(columns, at));
    let mut merges = sheet.merges.iter().filter(|merge| merge.rows == (row.at..=row.at));
    row.entries.len() > 1
        && next.at == row.at + 1
        && is_all_names(next)
        && merges.any(|merge| under(&merge.columns).count() > 1)
}

/// Numbers may head columns, as levels do. Where they head every column of numbers, the names are likely missing.
fn refuse_a_record(sheet: &Sheet, row: &Row, body: &[Row]) -> Result<(), TableError> {
    let values: Vec<_> = row.entries.iter().filter(|(_, entry)| !entry.is_name()).collect();
    let Some((column, value)) = values.first() else { return Ok(()) };
    let names_numbers = row.entries.iter().filter(|(_, entry)| entry.look() == Look::Words).any(|(at, _)| {
        let mut below = body.iter().filter_map(|row| row.get(*at)).peekable();
        below.peek().is_some() && below.all(|entry| entry.look() != Look::Words)
    });
    let sizes: Vec<_> = values.iter().filter_map(|(_, entry)| entry.size()).collect();
    let steps: Vec<_> = sizes.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let counts_up = steps.len() > 1 && steps.iter().all(|&step| step > 0.0 && step == steps[0]);
    if names_numbers || counts_up {
        return Ok(());
    }
    Err(TableError::new(
        format!("{} should name its column, but holds {}", sheet.place(row.at, *column), value.quoted()),
        "put a row of names above the values, with a word in each, such as `Hit Points` or `Level 1`",
    ))
}

/// What pandas calls a column that it found with no name.
fn is_made_up(heading: &str) -> bool {
    heading.strip_prefix("Unnamed: ").is_some_and(|number| number.parse::<f64>().is_ok())
}

/// Whether the column with no heading at `at` names most rows, and does not just number them.
fn names_rows(body: &[Row], at: u32) -> bool {
    let cells = || body.iter().filter_map(|row| row.get(at));
    let numbers: BTreeSet<_> =
        cells().filter_map(Entry::size).filter(|it| it.fract() == 0.0).map(f64::to_bits).collect();
    2 * cells().filter(|cell| cell.is_name()).count() > body.len()
        || (numbers.is_empty() && cells().count() == body.len())
}

fn field_name(heading: Option<&Entry>, column: u32) -> String {
    let text = match heading {
        Some(Entry::Text(text) | Entry::Date(text)) => text.to_lowercase().replace(['\'', '’'], ""),
        Some(Entry::Number(number)) => number.to_string(),
        _ => String::new(),
    };
    let words: Vec<_> = text.split(|c| !unicode_ident::is_xid_continue(c)).filter(|word| !word.is_empty()).collect();
    match words.join("_") {
        name if name.is_empty() => format!("column_{}", letters(column).to_lowercase()),
        name if name.starts_with(char::is_numeric) => format!("_{name}"),
        name => name,
    }
}
