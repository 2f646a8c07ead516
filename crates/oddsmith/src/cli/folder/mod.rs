//! A report's folder: whose it is, and which of its files may be replaced.
//!
//! A [`list`] in the folder names the files that oddsmith wrote. No other file is ever changed or removed, and neither
//! is one that the user has changed.

mod list;
mod swap;

use std::env::temp_dir;
use std::fs;
use std::path::{Path, PathBuf};

use oddsmith::Error;
use oddsmith::report::File;

use super::paths;
use list::{List, Whose};

#[derive(Clone)]
pub struct Folder {
    pub path: PathBuf,
    /// The scenario that the report is of, as seen from two folders up: from the project, for `reports/duel`.
    owner: Option<String>,
}

impl Folder {
    /// A folder that belongs to no scenario.
    pub fn at(path: &Path) -> Self {
        Self { path: path.to_owned(), owner: None }
    }

    /// The folder that the user chose for a scenario.
    pub fn chosen(path: &Path, scenario: &Path) -> Self {
        let owner = paths::relative(scenario, &project(path));
        Self { path: path.to_owned(), owner: (!owner.starts_with("..")).then_some(owner) }
    }

    /// A scenario's own folder under `root`: its stem, unless that holds the report of another scenario.
    pub fn under(_: &Turn, root: &Path, scenario: &Path) -> Self {
        let name = |name: Option<&std::ffi::OsStr>| name.unwrap_or_default().to_string_lossy().replace('.', "_");
        let (stem, parent) =
            (name(scenario.file_stem()), name(paths::resolved(scenario).parent().and_then(Path::file_name)));
        let project = project(&root.join(&stem));
        let owner = oddsmith::report::plain(&paths::relative(scenario, &project));
        let names =
            [stem.clone(), format!("{parent}-{stem}")].into_iter().chain((2..).map(|n| format!("{parent}-{stem}-{n}")));
        let is_open =
            |path: &PathBuf| List::read(path).owner.is_none_or(|other| other == owner || !project.join(other).exists());
        let path = names.map(|name| root.join(name)).find(is_open).expect("the names never run out");
        Self { path, owner: Some(owner) }
    }

    /// Makes `files` the folder's report. After an error the last report is as it was.
    pub fn replace(&self, _: &Turn, files: &[File]) -> Result<(), Error> {
        self.write(files, |_| false)
    }

    /// Replaces some files of the report, removes any others that are `dropped`, and leaves the rest.
    pub fn amend(&self, _: &Turn, files: &[File], dropped: &[&str]) -> Result<(), Error> {
        self.write(files, |path| !dropped.contains(&path))
    }

    /// A file of the report, if it is as oddsmith wrote it.
    pub fn read(&self, _: &Turn, path: &str) -> Option<File> {
        let bytes = fs::read(self.path.join(path)).ok()?;
        (List::read(&self.path).whose(&self.path, path) == Whose::Ours).then(|| File { path: path.to_owned(), bytes })
    }

    /// `stays` tells which of the last report's other files are to be kept.
    fn write(&self, files: &[File], stays: impl Fn(&str) -> bool) -> Result<(), Error> {
        let cannot = |(path, error): swap::Failed| {
            let help = "close any program that has it open, check that the disk has room and that the folder may be \
                        written to, or choose another with --out; the last report is unchanged";
            Error::new(format!("cannot write the report to {}: {error}", path.display()), help)
        };
        fs::create_dir_all(&self.path).map_err(|error| cannot((self.path.clone(), error)))?;
        let (own, new) = (List::read(&self.path), List::of(self.owner.clone(), files));
        for file in files {
            let why = match own.whose(&self.path, &file.path) {
                Whose::Missing | Whose::Ours => continue,
                _ if new.whose(&self.path, &file.path) == Whose::Ours => continue,
                Whose::Changed => "has been changed since oddsmith wrote it",
                Whose::Foreign => "oddsmith did not write it",
            };
            let message = format!("{} is in the way of the report, and {why}", self.path.join(&file.path).display());
            return Err(Error::new(message, "rename, move or delete it, or choose another folder with --out"));
        }
        let written = new.paths();
        let is_ours = |path: &str| own.whose(&self.path, path) == Whose::Ours;
        let others = own.paths().into_iter().filter(|path| !written.contains(path));
        let stale: Vec<&str> = others.filter(|path| !stays(path) && is_ours(path)).collect();
        // Until the last step the list has both the old files and the new, so a run that is killed disowns none.
        let first = new.clone().and(&own, |path| stays(path) || written.contains(path) || stale.contains(&path)).file();
        let last = new.clone().and(&own, |path| stays(path) && !written.contains(path)).file();
        let all: Vec<&File> = [&first].into_iter().chain(files).chain([&last]).collect();
        let only_ours =
            List::default().and(&own, |path| written.contains(path) || stale.contains(&path) || is_ours(path));
        swap::swap(&self.path, &all, &stale, &only_ours).map_err(cannot)
    }
}

/// The right to choose and write folders inside one, which two runs take in turn where the disk has locks.
pub struct Turn {
    _lock: Option<fs::File>,
}

impl Turn {
    pub fn inside(root: &Path) -> Self {
        // Windows cannot lock a folder, so there all of a user's runs share one file.
        let open = |()| match cfg!(windows) {
            true => fs::File::options().create(true).truncate(false).write(true).open(temp_dir().join("oddsmith.lock")),
            false => fs::File::open(root),
        };
        Self { _lock: fs::create_dir_all(root).and_then(open).ok().filter(|file| file.lock().is_ok()) }
    }

    pub fn for_folder(folder: &Path) -> Self {
        let folder = paths::resolved(folder);
        Self::inside(folder.parent().unwrap_or(&folder))
    }
}

fn project(folder: &Path) -> PathBuf {
    let folder = paths::resolved(folder);
    folder.ancestors().take(3).last().unwrap_or(&folder).to_owned()
}
