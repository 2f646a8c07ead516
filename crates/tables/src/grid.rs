//! The rows under a header, cut down to its columns, with each merged cell in every place that it covers.

use crate::error::{CELL_LIMIT, TableError};
use crate::header::Header;
use crate::sheet::{Entry, Row, Sheet};

/// A row that may be a record.
pub struct Line<'a> {
    /// Where it is in the sheet.
    pub at: u32,
    /// One for each of the header's columns.
    pub cells: Vec<Option<&'a Entry>>,
}

impl<'a> Line<'a> {
    pub fn filled(&self) -> impl Iterator<Item = &'a Entry> + Clone {
        self.cells.iter().flatten().copied()
    }
}

/// Leaves out the rows that are plainly no records.
pub fn lines<'a>(sheet: &'a Sheet, header: &Header<'a>) -> Result<Vec<Line<'a>>, TableError> {
    let columns = &header.columns;
    if header.body.len() * columns.len() > CELL_LIMIT {
        return Err(TableError::too_large());
    }
    let cells = |row: &'a Row| columns.iter().map(|column| row.get(column.at)).collect::<Vec<_>>();
    let names = cells(header.row);
    // In a table of one column, `#1` is as likely a value.
    let is_remark = |row: &Row| {
        row.is_remark() && (columns.len() > 1 || row.entries[0].1.as_text().is_some_and(|it| it.starts_with("# ")))
    };
    let mut lines: Vec<_> =
        header.body.iter().filter(|row| !is_remark(row)).map(|row| Line { at: row.at, cells: cells(row) }).collect();
    // Tables that were pasted together repeat their header.
    lines.retain(|line| line.filled().next().is_some() && line.cells != names);

    let mut room = CELL_LIMIT;
    for merge in sheet.merges.iter().filter(|merge| *merge.rows.start() > header.row.at) {
        let value = sheet.get(*merge.rows.start(), *merge.columns.start());
        let rows = lines.partition_point(|line| line.at < *merge.rows.start())
            ..lines.partition_point(|line| line.at <= *merge.rows.end());
        let covered = columns.partition_point(|column| column.at < *merge.columns.start())
            ..columns.partition_point(|column| column.at <= *merge.columns.end());
        room = room.checked_sub(rows.len() * columns.len()).ok_or_else(TableError::too_large)?;
        for line in lines.get_mut(rows).unwrap_or_default() {
            // Words across a row that has nothing else are the heading of a section.
            let is_heading = covered.len() > 1 && covered.start == 0 && line.filled().count() == 1;
            line.cells.get_mut(covered.clone()).unwrap_or_default().fill(value.filter(|_| !is_heading));
        }
    }
    lines.retain(|line| line.filled().next().is_some());
    Ok(lines)
}
