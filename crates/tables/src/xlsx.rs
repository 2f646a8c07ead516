//! Excel's workbooks.

use std::io::Cursor;

use calamine::{Data, Reader, SheetType, SheetVisible, XlsxFormulaMetadata as Written};

use crate::error::TableError;
use crate::sheet::{Entry, Formula, Merge, Sheet};
use crate::workbook::{Tab, Workbook, part, unreadable};

pub struct Xlsx<'a> {
    book: calamine::Xlsx<Cursor<&'a [u8]>>,
    /// Whether it asks the next program that opens it to work its formulas out.
    is_stale: bool,
}

impl<'a> Workbook<'a> for Xlsx<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self, TableError> {
        let asks = |xml: String| ["1", "true"].iter().any(|yes| xml.contains(&format!("fullCalcOnLoad=\"{yes}\"")));
        let book = calamine::Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
        Ok(Self { book, is_stale: part(bytes, "xl/workbook.xml").is_ok_and(asks) })
    }

    fn tabs(&self) -> Vec<Tab> {
        let sheets = self.book.sheets_metadata().iter().filter(|tab| tab.typ == SheetType::WorkSheet);
        sheets.map(|tab| Tab { name: tab.name.clone(), is_visible: tab.visible == SheetVisible::Visible }).collect()
    }

    fn fill(&mut self, name: &str, sheet: &mut Sheet) -> Result<(), TableError> {
        let merges = self.book.merge_cells_by_sheet_name(name).map_err(unreadable)?.into_iter();
        sheet.merges = merges.map(|it| Merge { rows: it.start.0..=it.end.0, columns: it.start.1..=it.end.1 }).collect();
        // Cell by cell, so that one stray cell far away does not cost the whole rectangle.
        let (mut reader, mut cells) = (self.book.worksheet_cells_reader(name).map_err(unreadable)?, Vec::new());
        while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(unreadable)? {
            let data = Data::from(cell.value);
            let formula = cell.formula.map(|formula| match formula {
                Written::Normal { formula } | Written::Shared { formula, .. } => format!("={formula}"),
                _ => "=...".into(),
            });
            sheet.formulas.extend(formula.clone().map(|text| Formula { row: cell.pos.0, column: cell.pos.1, text }));
            let entry = formula.filter(|_| data == Data::Empty).map(Entry::Unworked).or_else(|| entry(&data));
            cells.extend(entry.map(|entry| (cell.pos, entry)));
        }
        cells.sort_by_key(|(place, _)| *place);
        cells.into_iter().for_each(|((row, column), entry)| sheet.put(row, column, entry));
        sheet.distrust_zeros(self.is_stale);
        Ok(())
    }
}

fn entry(data: &Data) -> Option<Entry> {
    match data {
        Data::Empty => None,
        Data::Int(number) => Some(Entry::Number(*number as f64)),
        Data::Float(number) => Some(Entry::Number(*number)),
        Data::Bool(truth) => Some(Entry::Truth(*truth)),
        Data::String(text) => Entry::text(text),
        Data::Error(error) => Entry::text(&error.to_string()),
        Data::DateTimeIso(date) | Data::DurationIso(date) => Some(Entry::Date(date.replace("T00:00:00", ""))),
        Data::DateTime(date) => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            let (day, time) = (format!("{year}-{month:02}-{day:02}"), format!("{hour:02}:{minute:02}:{second:02}"));
            Some(Entry::Date(match date.as_f64() {
                ..1.0 => time,
                days if days.fract() == 0.0 => day,
                _ => format!("{day}T{time}"),
            }))
        }
    }
}
