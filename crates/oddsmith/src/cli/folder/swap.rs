//! Replaces files in a folder, so that an error leaves all the old ones and a kill leaves nothing in a later run's way.
//!
//! Everything is written beside the report first. Only renames, which can be undone, touch the report itself.

use std::path::{Path, PathBuf};
use std::{fs, io};

use oddsmith::report::File;
use walkdir::WalkDir;

use super::list::{LIST, List};

const STAGE: &str = ".oddsmith-";

/// On Windows, a link to a file that another program has open cannot be removed again.
const MAY_LINK: bool = !cfg!(windows);

/// What went wrong, and with which file or folder.
pub type Failed = (PathBuf, io::Error);

fn at(path: &Path) -> impl FnOnce(io::Error) -> Failed {
    move |error| (path.to_owned(), error)
}

/// Writes `files` in order, and removes the `stale` ones before the last. `own` lists what is there now.
pub fn swap(folder: &Path, files: &[&File], stale: &[&str], own: &List) -> Result<(), Failed> {
    let is_stage = |entry: &fs::DirEntry| entry.file_name().to_string_lossy().starts_with(STAGE);
    fs::read_dir(folder)
        .map_err(at(folder))?
        .flatten()
        .filter(is_stage)
        .for_each(|left| _ = fs::remove_dir_all(left.path()));
    let stage = tempfile::Builder::new().prefix(STAGE).tempdir_in(folder).map_err(at(folder))?;
    let stage_name = Path::new(stage.path().file_name().unwrap_or_default());
    let mut steps = Vec::new();
    for (place, file) in files.iter().enumerate() {
        let staged = stage_name.join(format!("new-{place}"));
        fs::write(folder.join(&staged), &file.bytes).map_err(at(folder))?;
        steps.push((&*file.path, Some(staged)));
    }
    let last = steps.len().saturating_sub(1);
    steps.splice(last..last, stale.iter().map(|&path| (path, None)));
    let cover = MAY_LINK.then(|| Cover::over(folder, own, stage_name)).flatten();
    let real = cover.as_ref().map_or(folder, |cover| &cover.beside);
    let kept = |place: usize| real.join(stage_name).join(format!("old-{place}"));
    for (done, (path, staged)) in steps.iter().enumerate() {
        if let Err(error) = step(&real.join(path), staged.as_ref().map(|it| real.join(it)), &kept(done)) {
            for (place, (path, _)) in steps[..done].iter().enumerate().rev() {
                let _ = fs::rename(kept(place), real.join(path)).or_else(|_| fs::remove_file(real.join(path)));
            }
            return Err((folder.join(path), error));
        }
    }
    // This succeeds only for a folder such as `curves` that is now empty.
    stale.iter().filter_map(|path| Path::new(path).parent()).for_each(|inner| _ = fs::remove_dir(real.join(inner)));
    Ok(())
}

/// Puts the `new` file, or else nothing, at `target`, whose old file is `kept`.
fn step(target: &Path, new: Option<PathBuf>, kept: &Path) -> io::Result<()> {
    let Some(new) = new else { return fs::rename(target, kept) };
    target.parent().map_or(Ok(()), fs::create_dir_all)?;
    if target.exists() && !(MAY_LINK && fs::hard_link(target, kept).is_ok()) {
        fs::copy(target, kept)?;
    }
    fs::rename(new, target)
}

/// A twin of the old report that stands in the folder's place for as long as this lives, so that a kill between two
/// renames leaves a whole report. The folder itself comes back, since programs may have it open.
struct Cover {
    folder: PathBuf,
    /// Where the folder is meanwhile.
    beside: PathBuf,
}

impl Cover {
    /// `None` if the system cannot exchange two folders, or this one holds anything of the user's.
    fn over(folder: &Path, own: &List, stage: &Path) -> Option<Self> {
        let folder =
            folder.canonicalize().ok().filter(|it| std::env::current_dir().is_ok_and(|here| !here.starts_with(it)))?;
        let beside = folder.with_file_name(format!(".{}{STAGE}twin", folder.file_name()?.to_string_lossy()));
        clear(&beside);
        let listed = own.paths();
        let entries = WalkDir::new(&folder).min_depth(1).into_iter().filter_entry(|entry| entry.file_name() != stage);
        let mut files = Vec::new();
        for entry in entries {
            let path = entry.ok()?.path().strip_prefix(&folder).ok()?.to_owned();
            if path == Path::new(LIST) || listed.contains(path.to_str()?) {
                files.push(path);
            } else if !listed.iter().any(|file| Path::new(file).starts_with(&path)) {
                return None;
            }
        }
        fs::create_dir(&beside).ok()?;
        // The list goes first, since it says what a later run may clear away.
        files.sort_by_key(|path| path != Path::new(LIST));
        let link = |path: &PathBuf| {
            beside.join(path).parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::hard_link(folder.join(path), beside.join(path))
        };
        if files.iter().try_for_each(link).and_then(|()| exchange(&folder, &beside)).is_err() {
            clear(&beside);
            return None;
        }
        Some(Self { folder, beside })
    }
}

impl Drop for Cover {
    fn drop(&mut self) {
        if exchange(&self.folder, &self.beside).is_ok() {
            clear(&self.beside);
        }
    }
}

/// Removes a twin, or a folder that a killed run left in its place: all that is listed there, and nothing else.
fn clear(twin: &Path) {
    let list = List::read(twin);
    list.paths().into_iter().chain([LIST]).for_each(|path| _ = fs::remove_file(twin.join(path)));
    for entry in WalkDir::new(twin).contents_first(true).into_iter().flatten().filter(|it| it.file_type().is_dir()) {
        let is_stage = entry.depth() == 1 && entry.file_name().to_string_lossy().starts_with(STAGE);
        let _ = if is_stage { fs::remove_dir_all(entry.path()) } else { fs::remove_dir(entry.path()) };
    }
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
