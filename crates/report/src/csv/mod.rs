//! The CSV files: every figure in full, for spreadsheets, pandas and R.

mod runs;
mod sheet;
mod studies;
mod sweeps;
mod tuning;

use oddsmith_results::Results;

use crate::File;
use crate::data::table::Table;
use sheet::Sheet;

/// Every CSV file. The first three are always there, and the others only if they have rows.
pub fn files(results: &Results) -> Vec<File> {
    let always = [
        ("summary.csv", runs::summary(&[results], false)),
        ("histograms.csv", runs::histograms(results, |_| true)),
        ("curves.csv", sweeps::curves(results)),
    ];
    let others = [
        ("stats.csv", runs::stats(results)),
        ("ruled_out.csv", sweeps::ruled_out(results)),
        ("comparisons.csv", studies::comparisons(results)),
        ("sensitivity.csv", studies::sensitivity(results)),
        ("exchange_rates.csv", studies::exchange_rates(results)),
        ("balance.csv", studies::balance(results)),
        ("nearest.csv", tuning::nearest(results)),
        ("metagame.csv", tuning::metagame(results)),
        ("matchups.csv", tuning::matchups(results)),
        ("goals.csv", studies::goals(results)),
        ("robustness.csv", studies::robustness(results)),
        ("policy.csv", studies::policy(results)),
    ];
    let sheets = always.into_iter().chain(others.into_iter().filter(|(_, sheet)| !sheet.is_empty()));
    let sheets = sheets.map(|(path, sheet)| (path.to_owned(), sheet)).chain(sweeps::tables(results));
    sheets.map(|(path, sheet)| File::new(path, sheet.into_file())).collect()
}

/// A table as it reads on the page, as a file.
pub fn table(table: &Table) -> String {
    let (mut sheet, numeric) = (Sheet::new(&table.header), table.numeric_columns());
    for row in &table.rows {
        let cells = row.iter().zip(&numeric);
        cells
            .fold(&mut sheet, |sheet, (cell, &is_figure)| if is_figure { sheet.figure(cell) } else { sheet.text(cell) })
            .end();
    }
    sheet.into_file()
}

/// One metric's rows of `histograms.csv`, as a file.
pub fn outcomes(results: &Results, metric: &str) -> String {
    runs::histograms(results, |name| name == metric).into_file()
}

/// The one table that says most about a scenario: `curves.csv` if it sweeps, and otherwise `summary.csv`.
pub fn main_csv(results: &Results) -> String {
    Sheet::into_text(if results.sweeps.is_empty() { runs::summary(&[results], false) } else { sweeps::curves(results) })
}

/// Several scenarios' `summary.csv` as one table, with their titles in a first column.
pub fn summaries_csv(all: &[&Results]) -> String {
    runs::summary(all, true).into_text()
}

pub fn histograms_csv(results: &Results) -> String {
    runs::histograms(results, |_| true).into_text()
}
