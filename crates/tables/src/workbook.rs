//! Picks the sheet of a workbook. Unless one is named, the table is on the first visible sheet with two columns or
//! more, so a cover sheet of notes is passed over. Failing that, it is the first single column.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use crate::error::{SIZE_LIMIT, TableError};
use crate::sheet::{Entry, Row, Sheet};

#[derive(Clone)]
pub struct Tab {
    pub name: String,
    pub is_visible: bool,
}

pub trait Workbook<'a>: Sized {
    fn open(bytes: &'a [u8]) -> Result<Self, TableError>;
    fn tabs(&self) -> Vec<Tab>;
    /// Puts the cells of the tab called `name` into `sheet`.
    fn fill(&mut self, name: &str, sheet: &mut Sheet) -> Result<(), TableError>;
}

/// The sheet, and the names of the other visible ones.
pub fn read<'a, Book: Workbook<'a>>(
    file_name: &str,
    wanted: Option<&str>,
    bytes: &'a [u8],
) -> Result<(Sheet, Vec<String>), TableError> {
    check_unzipped_size(bytes)?;
    let mut book = Book::open(bytes)?;
    let tabs = book.tabs();
    let visible = || tabs.iter().filter(|tab| tab.is_visible).map(|tab| tab.name.as_str());
    let mut read = |name: &str| {
        let mut sheet =
            Sheet::called(if tabs.len() > 1 { format!("{file_name} (sheet \"{name}\")") } else { file_name.into() });
        book.fill(name, &mut sheet)?;
        Ok((sheet, visible().filter(|other| *other != name).map(String::from).collect()))
    };
    if let Some(wanted) = wanted {
        let is_alike = |tab: &&Tab| tab.name.trim().to_lowercase() == wanted.trim().to_lowercase();
        let Some(tab) = tabs.iter().find(|tab| tab.name == wanted).or_else(|| tabs.iter().find(is_alike)) else {
            let all: Vec<_> = tabs.iter().map(|tab| format!("\"{}\"", tab.name)).collect();
            let message = format!("{file_name} has no sheet called \"{wanted}\"");
            return Err(TableError::new(message, format!("its sheets are {}", all.join(", "))));
        };
        return read(&tab.name);
    }
    let mut narrow = (Sheet::called(file_name.into()), Vec::new());
    for name in visible() {
        let (sheet, others) = read(name)?;
        if is_export_summary(&sheet) && tabs.len() > 1 {
            continue;
        } else if sheet.rows.iter().filter(|row| row.entries.len() > 1).count() > 1 {
            return Ok((sheet, others));
        } else if narrow.0.rows.len() < 2 {
            narrow = (sheet, others);
        }
    }
    Ok(narrow)
}

/// The list of tables that Apple's Numbers puts first. It opens with a paragraph that names both programs, in any language.
fn is_export_summary(sheet: &Sheet) -> bool {
    let opening = sheet.rows.first().and_then(|row| Entry::as_text(&row.entries[0].1));
    let is_headed = |row: &Row| row.entries[0].1.as_text() == Some("Numbers Sheet Name");
    opening.is_some_and(|text| text.contains("Numbers") && text.contains("Excel")) || sheet.rows.iter().any(is_headed)
}

/// Counts the bytes themselves, since the sizes that a zip file states can be wrong.
fn check_unzipped_size(bytes: &[u8]) -> Result<(), TableError> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut room = SIZE_LIMIT;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        let size = io::copy(&mut part.take(room + 1), &mut io::sink()).map_err(unreadable)?;
        room = room.checked_sub(size).ok_or_else(TableError::too_large)?;
    }
    Ok(())
}

/// The text of one of the files that a workbook is zipped from.
pub fn part(bytes: &[u8], name: &str) -> Result<String, TableError> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    io::read_to_string(archive.by_name(name).map_err(unreadable)?).map_err(unreadable)
}

pub fn unreadable(cause: impl Display) -> TableError {
    TableError::new(
        format!("the file is damaged, has a password, or is not the kind that its name says ({cause})"),
        "open it in your spreadsheet program and save it again as .xlsx, .ods or .csv",
    )
}
