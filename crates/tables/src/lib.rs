//! Reads a designer's table from CSV, TSV, xlsx or ods, as people save them.
//!
//! A file becomes a sheet of raw entries ([`text`], [`workbook`]), the table is found in the sheet ([`header`],
//! [`rows`]), and each column's entries get their meaning ([`column`], [`number`]).
//!
//! Only a file with no table in it is refused here. What is wrong with one cell or one row is handed on with it, so
//! that it stops only a scenario that reads it.

mod cell;
mod column;
mod error;
mod grid;
mod header;
mod number;
mod ods;
mod overflow;
mod rows;
mod sheet;
mod text;
mod words;
mod workbook;
mod xlsx;

pub use cell::{Cell, Flaw};
pub use error::{SIZE_LIMIT, TableError};
pub use words::{means_nothing, plain_spelling, says_none};

#[derive(Clone, Debug)]
pub struct Table {
    /// Field names: "Hit Points" is `hit_points`.
    pub columns: Vec<String>,
    /// Each has a cell for every column.
    pub rows: Vec<Vec<Cell>>,
    /// The first row that may be no record, such as a total. Whatever counts or goes through the rows would be wrong.
    /// It is one past the last of `rows` where a second table starts.
    pub doubt: Option<(usize, TableError)>,
    /// The file, with its sheet if it has several.
    pub source: String,
    /// The workbook's other visible sheets.
    pub other_sheets: Vec<String>,
}

/// Reads the table in a file, or in the sheet that is `wanted` of it. The extension of `file_name` gives its kind.
pub fn read(file_name: &str, wanted: Option<&str>, bytes: &[u8]) -> Result<Table, TableError> {
    if bytes.len() as u64 > SIZE_LIMIT {
        return Err(TableError::too_large());
    }
    let extension = file_name.rsplit_once('.').map_or("", |(_, extension)| extension).to_lowercase();
    let (sheet, other_sheets) = match (extension.as_str(), wanted) {
        ("csv" | "tsv" | "txt", None) => (text::read(file_name, bytes)?, Vec::new()),
        ("csv" | "tsv" | "txt", Some(wanted)) => {
            let message = format!("{file_name} is plain text, which has no sheets");
            return Err(TableError::new(message, format!("leave out sheet \"{wanted}\", or name the .xlsx file")));
        }
        ("xlsx" | "xlsm", _) => workbook::read::<xlsx::Xlsx>(file_name, wanted, bytes)?,
        ("ods", _) => workbook::read::<ods::Ods>(file_name, wanted, bytes)?,
        _ => {
            return Err(TableError::new(
                "this kind of file cannot be read as a table",
                "save or export it as .csv, .tsv, .xlsx or .ods",
            ));
        }
    };
    table(&sheet, other_sheets.clone()).map_err(|error| match &other_sheets[..] {
        [other, ..] if wanted.is_none() => {
            TableError { fix: format!("{}; to read another sheet, add sheet \"{other}\"", error.fix), ..error }
        }
        _ => error,
    })
}

fn table(sheet: &sheet::Sheet, other_sheets: Vec<String>) -> Result<Table, TableError> {
    let header = header::find(sheet)?;
    let (records, doubt) = rows::records(sheet, &header, grid::lines(sheet, &header)?);
    if records.is_empty() {
        let message = format!("{} has column names but no rows", sheet.source);
        return Err(TableError::new(message, "add a row below the names"));
    }
    let marks = number::Marks::among(records.iter().flat_map(grid::Line::filled).filter_map(sheet::Entry::as_text));
    let shifted = overflow::shifted_rows(sheet, &header);
    let mut rows = vec![Vec::with_capacity(header.columns.len()); records.len()];
    for position in 0..header.columns.len() {
        let (at, cells) = (header.columns[position].at, column::read(sheet, &header, &records, position, marks));
        for ((row, record), cell) in rows.iter_mut().zip(&records).zip(cells) {
            let shift = shifted.get(&record.at).filter(|(from, _)| *from <= at);
            row.push(shift.map_or(cell, |(_, error)| error.clone().into()));
        }
    }
    let columns = header.columns.into_iter().map(|column| column.name).collect();
    Ok(Table { columns, rows, doubt, source: sheet.source.clone(), other_sheets })
}
