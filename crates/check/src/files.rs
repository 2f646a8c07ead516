//! How a scenario reaches files.

use std::io;
use std::path::Path;

pub trait Files {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
    /// The built-in rule sets, each with its name and its text.
    fn rule_sets(&self) -> &[(&str, &str)];
}

/// For a scenario that stands alone.
pub struct NoFiles;

impl Files for NoFiles {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn rule_sets(&self) -> &[(&str, &str)] {
        &[]
    }
}
