//! The pages that reload themselves under `--watch`. When the watch ends, each is made plain again.

use std::time::SystemTime;

use oddsmith::Error;
use oddsmith::report::{self, File};

use super::folder::{Folder, Turn};
use super::interrupt::{self, Farewells};
use super::print;

/// Ctrl-C is held off before the turn is taken, since a farewell needs a turn too.
pub type Held<'a> = (&'a mut Farewells, &'a Turn);

#[derive(Clone)]
pub struct LivePage {
    folder: Folder,
    /// Its file in that folder.
    name: String,
    stamp: u128,
}

impl LivePage {
    /// Makes `files` the folder's report. One of them is the page.
    pub fn save((farewells, turn): Held, folder: &Folder, mut files: Vec<File>) -> Result<Self, Error> {
        let page = Self::among(folder, &mut files);
        folder.replace(turn, &files)?;
        Ok(page.until_the_end(farewells))
    }

    /// For a scenario that has not run in this watch: its last report's page, or with `may_be_new` a blank one.
    pub fn revive((farewells, turn): Held, folder: &Folder, may_be_new: bool) -> Option<Self> {
        let last = folder.read(turn, report::PAGE).map(report::still);
        let mut files = vec![last.or_else(|| may_be_new.then(report::waiting_page))?];
        let page = Self::among(folder, &mut files);
        folder.amend(turn, &files, &[]).ok()?;
        Some(page.until_the_end(farewells))
    }

    pub fn path(&self) -> std::path::PathBuf {
        self.folder.path.join(&self.name)
    }

    pub fn show_mistake(&self, error: &Error) {
        let (_held, turn) = (interrupt::hold(), Turn::for_folder(&self.folder.path));
        // The terminal shows the mistake in any case.
        let _ = self.folder.amend(&turn, &[report::live_mistake(self.stamp, &error.to_string())], &[]);
    }

    fn among(folder: &Folder, files: &mut Vec<File>) -> Self {
        let stamp = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
        let name = files.iter().find(|file| file.path.ends_with(".html")).expect("a report has a page").path.clone();
        report::live(files, stamp);
        Self { folder: folder.clone(), name, stamp }
    }

    fn until_the_end(self, farewells: &mut Farewells) -> Self {
        let page = self.clone();
        let farewell = move || page.make_plain().unwrap_or_else(|error| print::aside(&error.styled()));
        farewells.insert(self.folder.path.clone(), Box::new(farewell));
        self
    }

    /// It goes by the page that is there now, which another run may have written.
    fn make_plain(&self) -> Result<(), Error> {
        let turn = Turn::for_folder(&self.folder.path);
        let page = self.folder.read(&turn, &self.name).map(report::still);
        let page = page.filter(|page| page.bytes != report::waiting_page().bytes);
        self.folder.amend(&turn, page.as_slice(), &[&self.name, report::LIVE_NEWS])
    }
}
