//! CSV and TSV.

use crate::error::TableError;
use crate::sheet::{Entry, Sheet};

/// On a tie the later wins: commas turn up inside the cells of other files far more than the other way round.
const SEPARATORS: [u8; 4] = *b",|;\t";

pub fn read(file_name: &str, bytes: &[u8]) -> Result<Sheet, TableError> {
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    // Excel's way to name the separator. It does not count as a row.
    let (separator, text) = match text.as_bytes() {
        [b's', b'e', b'p', b'=', separator, b'\n', ..] => (*separator, &text[6..]),
        _ => (separator(&text), &text[..]),
    };
    let mut sheet = Sheet { separator: Some(separator.into()), ..Sheet::called(file_name.into()) };
    let (mut reader, mut record) = (reader(text, separator), csv::StringRecord::new());
    let (mut row, mut start) = (0, 0);
    while reader.read_record(&mut record).map_err(|error| TableError::new(error.to_string(), SAVE_AGAIN))? {
        let end = reader.position().byte() as usize;
        let written = &text.as_bytes()[start..end];
        // The reader passes over empty lines, which a spreadsheet shows as rows.
        row += written.iter().take_while(|&&byte| byte == b'\n').count() as u32;
        let unpaired = written.iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
        for (column, field) in (0..).zip(&record) {
            check(field, unpaired, || sheet.place(row, column))?;
            if let Some(entry) = Entry::text(unquoted(field)) {
                sheet.put(row, column, entry);
            }
        }
        if let Some(filled) = sheet.rows.last_mut().filter(|last| last.at == row) {
            filled.width = record.len() as u32;
            filled.spaced = (0..).zip(&record).filter(|(_, it)| it.starts_with(' ')).map(|(at, _)| at).collect();
        }
        (row, start) = (row + 1, end);
    }
    Ok(sheet)
}

pub const SAVE_AGAIN: &str = "save the table as \"CSV UTF-8\", or as an .xlsx file";

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// The separator that cuts the most rows into the same number of cells.
fn separator(text: &str) -> u8 {
    const ROWS_SAMPLED: usize = 100;
    let agreeing_rows = |&separator: &u8| {
        let records = reader(text, separator).into_records().take(ROWS_SAMPLED).flatten();
        let mut widths: Vec<_> = records.map(|record| record.len()).filter(|&width| width > 1).collect();
        widths.sort_unstable();
        widths.chunk_by(usize::eq).map(<[_]>::len).max()
    };
    SEPARATORS.into_iter().max_by_key(agreeing_rows).filter(|best| agreeing_rows(best).is_some()).unwrap_or(b',')
}

fn check(field: &str, unpaired_quote: bool, place: impl Fn() -> String) -> Result<(), TableError> {
    if field.contains('\0') {
        return Err(TableError::new(format!("{} has text that is not UTF-8", place()), SAVE_AGAIN));
    }
    if unpaired_quote && field.contains('\n') {
        return Err(TableError::new(
            format!("{} opens a quotation mark that is never closed", place()),
            "close it or remove it: it swallows the rows below",
        ));
    }
    Ok(())
}

/// Takes off the quotes that the reader leaves: those after a space, and Excel's `="12"`.
fn unquoted(field: &str) -> &str {
    let opened = field.strip_prefix([' ', '=']).and_then(|rest| rest.trim().strip_prefix('"'));
    opened.and_then(|rest| rest.strip_suffix('"')).unwrap_or(field)
}
