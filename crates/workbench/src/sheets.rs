//! How a table was read, for a designer to check.

use oddsmith_project::File;
use oddsmith_tables::{Cell, Table, TableError};
use serde::Serialize;

const MOST_ROWS: usize = 200;
const MOST_COLUMNS: usize = 60;
const MOST_DOUBTS: usize = 5;

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sheet {
    /// The line that reads it in a scenario.
    pub declaration: String,
    /// Its size, in words.
    pub summary: String,
    /// Each is a field's name, and what its cells hold.
    pub columns: Vec<(String, &'static str)>,
    pub rows: Vec<Vec<Shown>>,
    pub doubts: Vec<String>,
    pub other_sheets: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Shown {
    pub text: String,
    pub kind: &'static str,
    /// Why it cannot be trusted, if so.
    pub doubt: String,
}

/// The first sheet, unless one is `wanted`. The error is a sentence or two.
pub fn read(file: &File, wanted: Option<&str>) -> Result<Sheet, String> {
    let table = oddsmith_tables::read(&file.path, wanted, &file.bytes).map_err(|error| sentence(&error))?;
    let Table { columns, rows, doubt, source, other_sheets } = table;
    let column = |(at, name): (usize, &String)| {
        let mut kinds = rows.iter().map(|row| kind(&row[at])).filter(|kind| !matches!(*kind, "empty" | "doubtful"));
        let first = kinds.next().unwrap_or("empty");
        (name.clone(), if kinds.all(|kind| kind == first) { first } else { "mixed" })
    };
    let flaws =
        rows.iter().flatten().filter_map(|cell| if let Cell::Flawed(flaw) = cell { Some(&flaw.error) } else { None });
    let mut doubts: Vec<_> = doubt.iter().map(|(_, error)| error).chain(flaws).collect();
    doubts.dedup();
    let more = (doubts.len() > MOST_DOUBTS).then(|| format!("And {} more.", doubts.len() - MOST_DOUBTS));
    let counted = oddsmith::report::counted;
    let cut = if rows.len() > MOST_ROWS || columns.len() > MOST_COLUMNS { " The first are shown." } else { "" };
    let sheet = wanted.map(|sheet| format!(" sheet \"{sheet}\"")).unwrap_or_default();
    let name = name_for(wanted.unwrap_or(file.name().rsplit_once('.').map_or("", |(stem, _)| stem)));
    Ok(Sheet {
        declaration: format!("table {name} = \"{}\"{sheet}", file.path),
        summary: format!("{source} has {} of {}.{cut}", counted(rows.len(), "row"), counted(columns.len(), "field")),
        columns: columns.iter().enumerate().take(MOST_COLUMNS).map(column).collect(),
        rows: rows.iter().take(MOST_ROWS).map(|row| row.iter().take(MOST_COLUMNS).map(shown).collect()).collect(),
        doubts: doubts.into_iter().take(MOST_DOUBTS).map(sentence).chain(more).collect(),
        other_sheets,
    })
}

fn name_for(words: &str) -> String {
    let parts: Vec<_> = words.split(|it: char| !it.is_alphanumeric()).filter(|part| !part.is_empty()).collect();
    let name = parts.join("_").to_lowercase();
    let is_name = matches!(oddsmith_syntax::pieces(&name)[..], [(_, oddsmith_syntax::Piece::Name)]);
    if is_name { name } else { format!("my_{name}") }
}

fn sentence(error: &TableError) -> String {
    format!("{}. To put it right, {}.", error.message, error.fix)
}

fn kind(cell: &Cell) -> &'static str {
    match cell {
        Cell::Empty(_) => "empty",
        Cell::Number { .. } => "number",
        Cell::Truth(_) => "truth",
        Cell::Label(_) => "text",
        Cell::Flawed(_) => "doubtful",
    }
}

fn shown(cell: &Cell) -> Shown {
    let (text, doubt) = match cell {
        Cell::Empty(_) => Default::default(),
        &Cell::Number { numerator, denominator } => {
            (oddsmith::results::Value::Number(numerator as f64 / denominator as f64).to_string(), String::new())
        }
        Cell::Truth(truth) => (truth.to_string(), String::new()),
        Cell::Label(label) => (label.clone(), String::new()),
        Cell::Flawed(flaw) => (flaw.typed.clone().unwrap_or_else(|| "?".into()), sentence(&flaw.error)),
    };
    Shown { text, kind: kind(cell), doubt }
}
