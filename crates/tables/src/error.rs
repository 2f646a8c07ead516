//! Why a table or a cell cannot be read, and the limits on a table.

/// The most bytes in a table, before and after unzipping.
pub const SIZE_LIMIT: u64 = 64 << 20;

/// Empty cells and repeated cells take no room in a file, but do in a table.
pub const CELL_LIMIT: usize = 20_000_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableError {
    pub message: String,
    pub fix: String,
}

impl TableError {
    pub(crate) fn new(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { message: message.into(), fix: fix.into() }
    }

    pub(crate) fn too_large() -> Self {
        Self::new("the table is larger than 64 MB", "keep only the rows and columns that the scenario reads")
    }
}
