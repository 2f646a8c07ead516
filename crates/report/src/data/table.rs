//! A table of text, as the terminal, Markdown and the page all show it.

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub title: String,
    /// What the columns after the first are values of, if their headers do not say.
    pub across: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// Empty, or for each cell what a pinned run had there if that differs.
    pub pinned: Vec<Vec<String>>,
    /// Shown under it.
    pub note: String,
}

impl Table {
    pub fn new(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        let header = header.iter().map(|name| crate::text::capital(name)).collect();
        Self { header, rows: rows.into_iter().collect(), ..Self::default() }
    }

    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Adds a sentence to the note.
    pub fn noted(self, sentence: &str) -> Self {
        Self { note: format!("{} {sentence}", self.note).trim().to_owned(), ..self }
    }

    /// Drops the columns in which every cell is empty.
    pub fn without_empty_columns(mut self) -> Self {
        for column in (0..self.header.len()).rev() {
            if self.rows.iter().all(|row| row[column].is_empty()) {
                self.header.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }

    /// For each column, whether it holds figures, which line up on the right.
    pub fn numeric_columns(&self) -> Vec<bool> {
        let is_figure = |cell: &str| {
            let digits = cell.trim_start_matches("under ").trim_start_matches("over ");
            digits
                .trim_start_matches(['-', '+', '~', '≤', '≥', '<', '>', '→', ' '])
                .starts_with(|c: char| c.is_ascii_digit())
                || cell == "never"
        };
        let mostly = |column| {
            let cells =
                || self.rows.iter().map(|row: &Vec<String>| &row[column] as &String).filter(|c| c.as_str() != "–");
            2 * cells().filter(|cell| is_figure(cell)).count() >= cells().filter(|cell| !cell.is_empty()).count()
        };
        (0..self.header.len()).map(|column: usize| mostly(column)).collect()
    }
}
