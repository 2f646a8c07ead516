//! A designer's files and settings. Links, archives and saved work all hold one, so a change here needs a new version
//! of each.

pub mod archive;
pub mod link;

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// The most files, and the most bytes in all. The largest table that a scenario reads is half of that.
pub const FILE_LIMIT: usize = 500;
pub const SIZE_LIMIT: u64 = 2 * oddsmith_tables::SIZE_LIMIT;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Project {
    /// The first is the scenario.
    pub files: Vec<File>,
    pub settings: Vec<Setting>,
    pub method: Method,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    /// With `/` between its parts.
    pub path: String,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

/// Where a designer has left a slider.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    /// These two are as `--set` spells them.
    pub name: String,
    pub value: String,
    /// The default that it stands in for, as written. Once the text gives another, the text has the last word.
    pub over: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Method {
    pub engine: Engine,
    /// As typed. Each is empty for the usual.
    pub trials: String,
    pub seed: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    #[default]
    Auto,
    Exact,
    Simulate,
}

impl File {
    pub fn new(path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path: path.into(), bytes: bytes.into() }
    }

    pub fn text(&self) -> Option<&str> {
        std::str::from_utf8(&self.bytes).ok()
    }

    /// Its text as the editor holds it, so that their offsets agree: with no byte order mark, and plain line ends.
    pub fn as_scenario(&self) -> Option<String> {
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&self.bytes);
        (!is_damaged).then(|| text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
    }

    /// Without its folders.
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn extension(&self) -> String {
        self.name().rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_lowercase())
    }
}

impl Project {
    pub fn of(files: Vec<File>) -> Self {
        Self { files, ..Self::default() }
    }

    pub fn main(&self) -> &Path {
        Path::new(self.files.first().map_or("", |file| &file.path))
    }

    /// The scenario's text.
    pub fn text(&self) -> &str {
        self.files.first().and_then(File::text).unwrap_or_default()
    }

    /// For one that has come from outside.
    pub fn verified(mut self) -> Result<Self, String> {
        let size: usize = self.files.iter().map(|file| file.bytes.len()).sum();
        if self.files.len() > FILE_LIMIT || size as u64 > SIZE_LIMIT {
            return Err(too_large());
        }
        if self.files.is_empty() {
            return Err("It holds no scenario.".into());
        }
        for at in 0..self.files.len() {
            let (earlier, file) = self.files.split_at_mut(at);
            let file = &mut file[0];
            if earlier.iter().any(|other| other.path == file.path) {
                return Err(format!("It holds two files called {}.", file.path));
            }
            if at == 0 || file.extension() == "odds" {
                let refusal = || format!("{} is not UTF-8 text. Save it as that.", file.path);
                file.bytes = file.as_scenario().ok_or_else(refusal)?.into();
            }
        }
        Ok(self)
    }
}

fn too_large() -> String {
    format!("It holds over {FILE_LIMIT} files or {} MB, which is the limit.", SIZE_LIMIT >> 20)
}

impl oddsmith_check::Files for Project {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = self.files.iter().find(|file| Path::new(&file.path) == path);
        file.map(|file| file.bytes.clone()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn rule_sets(&self) -> &[(&str, &str)] {
        oddsmith_rules::RULE_SETS
    }
}
