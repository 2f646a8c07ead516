//! `oddsmith run`.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use oddsmith::report::{self, File, IndexEntry};
use oddsmith::results::Results;
use oddsmith::{Disk, Error, Scenario};

use super::args::{Format, Run};
use super::folder::{Folder, Turn};
use super::live::{Held, LivePage};
use super::paths::{self, Found};
use super::{Status, complain, interrupt, print, progress};

const REPORTS: &str = "reports";

pub fn run(args: &Run) -> Result<Status, Error> {
    let job = Job::new(args);
    let (mut status, mut done) = (Status::Done, Vec::new());
    for found in paths::scenarios(&args.paths)? {
        match job.run(&found, &Disk::default(), None) {
            Ok(None) => {}
            Ok(Some(ran)) => {
                status = status.max(if ran.results.has_failed_goal() { Status::Failed } else { Status::Done });
                done.push((found.path, Some(ran)));
            }
            Err(error) => {
                status = status.max(complain(&error));
                done.push((found.path, None));
            }
        }
    }
    if done.is_empty() {
        return Err(Error::new("none of these files records anything", "add a line such as `record wins = hp > 0`"));
    }
    let page = job.finish(&done.iter().map(|(path, ran)| (&**path, ran.as_ref())).collect::<Vec<_>>())?;
    page.filter(|_| args.open).inspect(|page| open(page));
    Ok(status)
}

/// A browser that will not start is no reason to fail: the report is written.
pub fn open(page: &Path) {
    if let Err(error) = open::that_detached(std::path::absolute(page).as_deref().unwrap_or(page)) {
        print::aside(&format!("Cannot start a browser ({error}). Open {} yourself.", page.display()));
    }
}

/// One `run` command, over however many scenarios.
pub struct Job<'a> {
    args: &'a Run,
    /// Whether it was given several files or a folder, so that each report gets a folder of its own and an index.
    is_batch: bool,
}

/// A scenario that has been run.
pub struct Ran {
    pub results: Results,
    folder: Option<Folder>,
    /// Under `--watch`.
    pub page: Option<LivePage>,
}

impl<'a> Job<'a> {
    pub fn new(args: &'a Run) -> Self {
        Self { args, is_batch: args.paths.len() > 1 || args.paths[0].is_dir() }
    }

    fn root(&self) -> &Path {
        self.args.output.out.as_deref().unwrap_or(Path::new(REPORTS))
    }

    /// Runs one scenario, prints it and saves its report. A rule set that is met in a folder is passed over.
    pub fn run(&self, found: &Found, disk: &Disk, cancel: Option<&AtomicBool>) -> Result<Option<Ran>, Error> {
        let mut scenario = Scenario::load_from(&found.path, disk)?;
        if scenario.records_nothing() && !found.is_named {
            return Ok(None);
        }
        let name = found.path.to_string_lossy();
        let mut results = progress::follow(&name, cancel, |watch| scenario.run_watched(&self.args.options(), watch))?;
        if scenario.asks_nothing() {
            let fix = "add a line such as `record wins = hp > 0`; `oddsmith check` runs a file's tests";
            return Err(Error::new(format!("{name} records nothing, so there is nothing to report"), fix));
        }
        print::warnings(&scenario.warnings());
        results.command = self.args.command(&found.path);
        let gap = if self.is_batch { "\n" } else { "" };
        match self.args.output.format {
            Format::Text => print::styled(&report::summary(&results, print::width()))?,
            Format::Markdown => print::data(&(report::markdown(&results) + gap))?,
            // Nothing else would tell a person why the status is 1.
            Format::Json | Format::Csv if results.has_failed_goal() => {
                print::aside(&format!("{}: a design goal fails", report::plain(&name)));
            }
            Format::Json | Format::Csv => {}
        }
        if !self.args.writes_files() {
            return Ok(Some(Ran { results, folder: None, page: None }));
        }
        let files = report::files(&results);
        let (folder, page) =
            self.in_folder(&found.path, |held, folder| (folder.clone(), self.save(held, folder, files)));
        let page = page?;
        self.tell("\nReport", &folder.path.join(report::PAGE), gap)?;
        Ok(Some(Ran { results, folder: Some(folder), page }))
    }

    /// A page on which to show the mistake of a scenario that has not run in this watch.
    pub fn page_for_mistake(&self, found: &Found) -> Option<LivePage> {
        // A file that was only met in a folder may be a rule set, which gets no report.
        let revive = || self.in_folder(&found.path, |held, folder| LivePage::revive(held, folder, found.is_named));
        (self.args.writes_files() && found.path.is_file()).then(revive)?
    }

    /// Chooses a scenario's folder, and does a `job` there with no other run in between.
    fn in_folder<T>(&self, scenario: &Path, job: impl FnOnce(Held, &Folder) -> T) -> T {
        let mut farewells = interrupt::hold();
        let (turn, folder) = match &self.args.output.out {
            Some(out) if !self.is_batch => (Turn::for_folder(out), Folder::chosen(out, scenario)),
            _ => {
                let turn = Turn::inside(self.root());
                let folder = Folder::under(&turn, self.root(), scenario);
                (turn, folder)
            }
        };
        job((&mut farewells, &turn), &folder)
    }

    fn save(&self, held: Held, folder: &Folder, files: Vec<File>) -> Result<Option<LivePage>, Error> {
        if self.args.watch {
            LivePage::save(held, folder, files).map(Some)
        } else {
            folder.replace(held.1, &files).map(|()| None)
        }
    }

    /// Says where a page is, without disturbing output that is meant for another program.
    fn tell(&self, what: &str, page: &Path, gap: &str) -> Result<(), Error> {
        let line = format!("{what}: {}", report::plain(&page.to_string_lossy()));
        if self.args.output.format == Format::Text {
            return print::styled(&format!("{line}\n{gap}"));
        }
        print::aside(line.trim_start());
        Ok(())
    }

    /// Prints the formats that take all the scenarios together, writes the index, and gives the page to open.
    /// A scenario that could not be run comes with `None`.
    pub fn finish(&self, done: &[(&Path, Option<&Ran>)]) -> Result<Option<PathBuf>, Error> {
        let all: Vec<&Results> = done.iter().filter_map(|(_, ran)| Some(&(*ran)?.results)).collect();
        match (self.args.output.format, &all[..]) {
            // A watched index must not go on showing figures that are out of date.
            (_, []) if self.args.watch && !done.is_empty() => {}
            (_, []) => return Ok(None),
            (Format::Json, [only]) if !self.is_batch => print::data(&report::json(only))?,
            (Format::Json, _) => {
                let documents: Vec<_> = all.iter().map(|results| report::json(results).trim_end().to_owned()).collect();
                print::data(&format!("[\n{}\n]\n", documents.join(",\n")))?;
            }
            (Format::Csv, [only]) if !self.is_batch => print::data(&report::main_csv(only))?,
            (Format::Csv, _) => print::data(&report::summaries_csv(&all))?,
            (Format::Text | Format::Markdown, _) => {}
        }
        if !self.is_batch || !self.args.writes_files() {
            return Ok(done.iter().find_map(|(_, ran)| Some((*ran)?.folder.as_ref()?.path.join(report::PAGE))));
        }
        let entry = |(path, ran): &(&Path, Option<&Ran>)| match ran {
            Some(Ran { results, folder: Some(folder), .. }) => IndexEntry::new(
                &paths::portable(path),
                &folder.path.file_name().unwrap_or_default().to_string_lossy(),
                results,
            ),
            _ => IndexEntry::failed(&paths::portable(path)),
        };
        let index = report::index(&done.iter().map(entry).collect::<Vec<_>>());
        let page = self.root().join(&index.path);
        self.save((&mut interrupt::hold(), &Turn::for_folder(self.root())), &Folder::at(self.root()), vec![index])?;
        self.tell("Index", &page, "")?;
        Ok(Some(page))
    }
}
