//! What a column's entries mean. Its other cells settle what one alone would leave in doubt.

use std::collections::BTreeMap;

use crate::cell::{Cell, Flaw};
use crate::grid::Line;
use crate::header::Header;
use crate::number::{self, Decimal, Marks};
use crate::sheet::{Entry, Sheet, letters};
use crate::words::{self, has_dice};

/// Whole numbers are exact below this.
const WHOLE_LIMIT: i128 = 1 << 53;

struct Column<'a> {
    sheet: &'a Sheet,
    at: u32,
    /// Each with its row.
    entries: Vec<(u32, Option<&'a Entry>)>,
    cells: Vec<Cell>,
}

/// `marks` are those of the whole table.
pub fn read(sheet: &Sheet, header: &Header, records: &[Line], position: usize, marks: Marks) -> Vec<Cell> {
    if let Some(fault) = &header.columns[position].fault {
        return vec![fault.clone().into(); records.len()];
    }
    let entries: Vec<_> = records.iter().map(|record| (record.at, record.cells[position])).collect();
    let filled = || records.iter().filter_map(|record| record.cells[position]);
    let (own_marks, all_dates) =
        (Marks::among(filled().filter_map(Entry::as_text)), filled().all(|entry| matches!(entry, Entry::Date(_))));
    let mut column = Column { sheet, at: header.columns[position].at, entries, cells: Vec::new() };
    column.cells = (0..records.len()).map(|row| column.cell(row, [own_marks, marks], all_dates)).collect();
    column.settle_truths();
    column.settle_targets();
    // The first column names the rows, so `1st Legion` is at home there beside `300`, and so is `imp` beside `Imp`.
    if position > 0 {
        column.settle_numbers();
    }
    column.check_spellings(position == 0);
    column.cells
}

impl Column<'_> {
    fn cell(&self, row: usize, [own, table]: [Marks; 2], all_dates: bool) -> Cell {
        let flawed = |cause, fix| Cell::from(self.flaw(row, cause, fix).error);
        let number = |decimal: Option<Decimal>| match decimal.and_then(|decimal| decimal.cell()) {
            Some(cell @ Cell::Number { numerator: top, denominator }) if (top / denominator).abs() < WHOLE_LIMIT => {
                cell
            }
            _ => flawed(
                "which has too many digits to keep exact",
                "round it or count in larger units; if it is a name, start it with a letter",
            ),
        };
        let is_formula = |text: &str| text.strip_prefix('=').is_some_and(|rest| rest.contains(char::is_alphanumeric));
        let unworked = || {
            flawed(
                "a formula that seems never to have been worked out",
                "open the file in a spreadsheet program, recalculate (Ctrl+Alt+F9 in Excel, Ctrl+Shift+F9 in \
                 LibreOffice) and save it; or put the value in place of the formula",
            )
        };
        match self.entries[row].1 {
            None => self.empty(row),
            Some(Entry::Truth(truth)) => Cell::Truth(*truth),
            Some(Entry::Number(value)) => number(Decimal::from_float(*value)),
            Some(Entry::Date(date)) if all_dates => Cell::Label(date.clone()),
            Some(Entry::Date(_)) => flawed(
                "a date or time, which is what a spreadsheet makes of `1/2` or `3-4`",
                "format the cell as a number or as text, and type its value again",
            ),
            Some(Entry::Unworked(_)) => unworked(),
            Some(Entry::Text(text)) if is_formula(text) => unworked(),
            Some(Entry::Text(text)) if words::is_formula_error(text) => {
                flawed("the error of a formula", "mend the formula, or type its value")
            }
            Some(Entry::Text(text)) if text.contains(char::REPLACEMENT_CHARACTER) => {
                flawed("text that is not UTF-8", crate::text::SAVE_AGAIN)
            }
            Some(Entry::Text(text)) => match own.read(text, table, self.sheet.separator) {
                Ok(None) => Cell::Label(text.clone()),
                Ok(decimal) => number(decimal),
                Err((cause, fix)) => flawed(cause, fix),
            },
        }
    }

    /// "Vero" is a truth among truths, and a name among names.
    fn settle_truths(&mut self) {
        let truth = |cell: &Cell, is_english| match cell {
            Cell::Truth(truth) => Some(*truth),
            _ => words::truth(label(cell)?, is_english),
        };
        let mut values = self.cells.iter().filter(|it| !means_nothing(it) && !matches!(it, Cell::Flawed(_))).peekable();
        let all_truths = values.peek().is_some() && values.all(|cell| truth(cell, false).is_some());
        for row in 0..self.cells.len() {
            match truth(&self.cells[row], !all_truths) {
                Some(truth) => self.cells[row] = Cell::Truth(truth),
                None if all_truths && means_nothing(&self.cells[row]) => self.cells[row] = self.empty(row),
                None => {}
            }
        }
    }

    /// `5+` is the number to reach. Below `1-2` and `3-4` it is one more range, and no one number.
    /// Below `51-99`, the `00` of percentile dice is no zero.
    fn settle_targets(&mut self) {
        let is_range = |text: &str| {
            let ends = text.split_once(['-', '–']);
            ends.is_some_and(|(low, high)| [low, high].iter().all(|end| end.trim().parse::<u32>().is_ok()))
        };
        if self.cells.iter().filter_map(label).any(is_range) {
            let last = self.cells.len() - 1;
            if last > 0
                && self.cells[last] == number::ratio(0, 1)
                && self.cells.iter().filter_map(label).any(|it| it.len() > 4)
            {
                self.cells[last] =
                    self.flaw(last, "which may stand for 100", "write 100, or move the row to the top").error.into();
            }
            return;
        }
        for cell in &mut self.cells {
            if let Some(target) = label(cell).and_then(words::target_number) {
                *cell = number::ratio(target.into(), 1);
            }
        }
    }

    /// Among numbers, `-` is an empty cell, `1/4` is a number, and `12 hp` is a number gone wrong.
    fn settle_numbers(&mut self) {
        let is_number = |cell: &&Cell| matches!(cell, Cell::Number { .. });
        if !self.cells.iter().any(|cell| is_number(&cell)) && !self.cells.iter().filter_map(label).all(words::is_dash) {
            return;
        }
        for row in 0..self.cells.len() {
            if means_nothing(&self.cells[row]) {
                self.cells[row] = self.empty(row);
            } else if let Some(number) = label(&self.cells[row]).and_then(proper_fraction) {
                self.cells[row] = number;
            }
        }
        let is_spoilt = |label: &str| {
            let is_endless = ["inf", "infinity", "∞"].contains(&label.trim_start_matches('-').to_lowercase().as_str());
            is_endless || label.contains(char::is_numeric) && !has_dice(label)
        };
        if self.cells.iter().filter(is_number).count() < self.cells.iter().filter_map(label).count() {
            return;
        }
        for row in 0..self.cells.len() {
            if label(&self.cells[row]).is_some_and(is_spoilt) {
                let fix = "write just the number, such as 12, -0.5 or 60%, with any unit or remark in another column";
                let flaw = self.flaw(row, "which is not a number, though the rest of its column is", fix);
                self.cells[row] = Cell::Flawed(flaw.into());
            }
        }
    }

    /// A test for "Melee" would pass over "melee" and "Melee." in silence.
    fn check_spellings(&mut self, names_rows: bool) {
        // Each spelling with how often it comes, and where it first does.
        let mut spellings = BTreeMap::<&str, (usize, std::cmp::Reverse<usize>)>::new();
        let labels = || self.cells.iter().enumerate().filter_map(|(row, cell)| Some((row, label(cell)?)));
        for (row, text) in labels().filter(|(_, text)| !has_dice(text)) {
            spellings.entry(text).or_insert((0, std::cmp::Reverse(row))).0 += 1;
        }
        if names_rows && spellings.values().all(|(count, _)| *count == 1) {
            return;
        }
        let mut usual = BTreeMap::new();
        for (&text, &uses) in &spellings {
            let best = usual.entry(words::plain_spelling(text)).or_insert((uses, text));
            *best = (*best).max((uses, text));
        }
        let respelt = |(row, text): (usize, &str)| {
            let &((_, first), usual) = usual.get(&words::plain_spelling(text)).filter(|(_, usual)| *usual != text)?;
            let (column, other) = (letters(self.at), self.entries[first.0].0 + 1);
            let cause = format!("which is another spelling of `{usual}` in cell {column}{other}");
            let flaw = self.flaw(row, &cause, "spell them alike, or make them plainly different");
            Some((row, Flaw { usual: Some(usual.into()), ..flaw }))
        };
        for (row, flaw) in labels().filter_map(respelt).collect::<Vec<_>>() {
            self.cells[row] = Cell::Flawed(flaw.into());
        }
    }

    fn empty(&self, row: usize) -> Cell {
        Cell::Empty(self.sheet.place(self.entries[row].0, self.at))
    }

    fn flaw(&self, row: usize, cause: &str, fix: &str) -> Flaw {
        let (at, held) = self.entries[row];
        let held = held.expect("an empty cell has no flaw");
        Flaw {
            error: self.sheet.fault((at, self.at), held, cause, fix),
            typed: held.as_text().map(Into::into),
            usual: None,
        }
    }
}

fn label(cell: &Cell) -> Option<&str> {
    match cell {
        Cell::Label(label) => Some(label),
        _ => None,
    }
}

fn means_nothing(cell: &Cell) -> bool {
    matches!(cell, Cell::Empty(_)) || label(cell).is_some_and(words::means_nothing)
}

fn proper_fraction(text: &str) -> Option<Cell> {
    let (top, bottom) = text.split_once('/').filter(|_| !text.starts_with('0'))?;
    let (top, bottom) = (top.parse::<u32>().ok()?, bottom.parse::<u32>().ok()?);
    (top < bottom).then(|| number::ratio(top.into(), bottom.into()))
}
