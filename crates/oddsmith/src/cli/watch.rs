//! `oddsmith run --watch`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use notify::EventKind::{Create, Modify, Remove};
use notify::event::ModifyKind;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use oddsmith::{Cause, Disk, Error, report};

use super::args::{Format, Run};
use super::live::LivePage;
use super::paths::{self, Found};
use super::run::{self, Job, Ran};
use super::{Status, print};

/// An editor saves in several steps. A save is over once it has been this quiet.
const QUIET: Duration = Duration::from_millis(30);

/// What is known of one scenario.
#[derive(Default)]
struct Known {
    /// The files that it read. Empty if it has to be run whatever changed.
    reads: BTreeSet<PathBuf>,
    /// Its last good run.
    ran: Option<Ran>,
    page: Option<LivePage>,
    failed: bool,
}

pub fn watch(args: &Run) -> Result<Status, Error> {
    let (job, mut lookout) = (Job::new(args), Lookout::new(&args.paths)?);
    let (mut known, mut changed) = (BTreeMap::<PathBuf, Known>::new(), BTreeSet::new());
    let mut to_open = args.open;
    let mut scenarios = paths::scenarios(&args.paths)?;
    loop {
        for found in &scenarios {
            let known = known.entry(found.path.clone()).or_default();
            let is_changed = |file: &PathBuf| file.ancestors().any(|path| changed.contains(path));
            if known.reads.is_empty() || known.reads.iter().any(is_changed) {
                refresh(args, &job, found, known, &mut lookout);
            }
        }
        if !lookout.news.has_come.load(Relaxed) {
            let listed = scenarios.iter().map(|found| (&*found.path, &known[&found.path]));
            let listed = listed.filter(|(_, known)| known.failed || known.ran.is_some());
            let done: Vec<_> =
                listed.map(|(path, known)| (path, known.ran.as_ref().filter(|_| !known.failed))).collect();
            let with_mistake = || known.values().find_map(|known| known.page.as_ref()).map(LivePage::path);
            match job.finish(&done).map(|page| page.or_else(with_mistake)) {
                Ok(Some(page)) if std::mem::take(&mut to_open) => run::open(&page),
                Ok(_) => {}
                Err(error) => print::aside(&error.styled()),
            }
            print::aside("Watching for changes. Ctrl-C stops.");
        }
        changed = lookout.wait();
        match paths::scenarios(&args.paths) {
            Ok(now) => scenarios = now,
            Err(error) => print::aside(&error.styled()),
        }
    }
}

/// Runs one scenario again. An error is shown, and the watch goes on.
fn refresh(args: &Run, job: &Job, found: &Found, known: &mut Known, lookout: &mut Lookout) {
    let disk = Disk::default();
    // A folder that has just been made again must be watched before the run, or a file put in it could be missed.
    lookout.add(&known.reads);
    let outcome = job.run(found, &disk, Some(&lookout.news.has_come));
    known.reads = disk.into_paths().iter().map(|path| paths::resolved(path)).collect();
    lookout.add(&known.reads);
    known.failed = outcome.is_err();
    match outcome {
        Ok(ran) => {
            if let (Some(before), Some(after), Format::Text) = (&known.ran, &ran, args.output.format) {
                let moved = report::moved(&before.results, &after.results, print::width());
                let _ = print::styled(&format!("\n{moved}\n"));
            }
            known.page = ran.as_ref().and_then(|ran| ran.page.clone());
            known.ran = ran;
        }
        Err(error) if error.cause == Cause::Interrupted => known.reads.clear(),
        Err(error) => {
            known.page = known.page.take().or_else(|| job.page_for_mistake(found));
            known.page.iter().for_each(|page| page.show_mistake(&error));
            print::aside(&error.styled());
        }
    }
}

/// Shared with the thread that hears of changes.
#[derive(Default)]
struct News {
    /// The files that matter, and the folders in which any scenario does.
    wanted: Mutex<BTreeSet<PathBuf>>,
    /// Set by a save, which cancels a run that is already out of date.
    has_come: AtomicBool,
}

impl News {
    fn wanted(&self) -> MutexGuard<'_, BTreeSet<PathBuf>> {
        self.wanted.lock().expect("no holder of the lock panics")
    }

    /// A folder on the way to a file matters only when it comes or goes.
    fn matters(&self, path: &Path, comes_or_goes: bool) -> bool {
        let wanted = self.wanted();
        wanted.contains(path)
            || (paths::is_scenario(path) && path.ancestors().any(|folder| wanted.contains(folder)))
            || (comes_or_goes && wanted.iter().any(|file| file.starts_with(path)))
    }
}

struct Lookout {
    watcher: RecommendedWatcher,
    news: Arc<News>,
    changes: Receiver<PathBuf>,
}

impl Lookout {
    fn new(given: &[PathBuf]) -> Result<Self, Error> {
        let cannot = |error: notify::Error| {
            Error::new(format!("cannot watch for changes: {error}"), "check the path, or leave out --watch")
        };
        let (news, (sender, changes)) = (Arc::new(News::default()), mpsc::channel());
        let heard = Arc::clone(&news);
        let hear = move |event: notify::Result<notify::Event>| {
            // Our own reading of a file is an event too.
            let Some(event) = event.ok().filter(|event| !event.kind.is_access()) else { return };
            let comes_or_goes = matches!(event.kind, Create(_) | Remove(_) | Modify(ModifyKind::Name(_)));
            for path in event.paths.into_iter().filter(|path| heard.matters(path, comes_or_goes)) {
                heard.has_come.store(true, Relaxed);
                let _ = sender.send(path);
            }
        };
        let mut lookout = Self { watcher: notify::recommended_watcher(hear).map_err(cannot)?, news, changes };
        for path in given.iter().map(|path| paths::resolved(path)) {
            lookout.watch(&path).map_err(cannot)?;
        }
        Ok(lookout)
    }

    /// Editors replace a file when they save it, so it is its folder that is watched: or, while that is missing,
    /// the nearest one above. A watch ends with its folder, so each call sets it afresh.
    fn watch(&mut self, path: &Path) -> notify::Result<()> {
        let is_covered = path.ancestors().skip(1).any(|other| other.is_dir() && self.news.wanted().contains(other));
        self.news.wanted().insert(path.to_owned());
        match path.ancestors().find(|folder| folder.is_dir()) {
            Some(folder) if folder == path => self.watcher.watch(folder, RecursiveMode::Recursive),
            Some(folder) if !is_covered => self.watcher.watch(folder, RecursiveMode::NonRecursive),
            _ => Ok(()),
        }
    }

    /// A file that cannot be watched can hardly be read, and then the run has already said so.
    fn add(&mut self, files: &BTreeSet<PathBuf>) {
        files.iter().for_each(|file| drop(self.watch(file)));
    }

    /// Waits for a save, and gives the files that it changed.
    fn wait(&self) -> BTreeSet<PathBuf> {
        let mut changed = BTreeSet::from_iter(self.changes.recv());
        changed.extend(std::iter::from_fn(|| self.changes.recv_timeout(QUIET).ok()));
        self.news.has_come.store(false, Relaxed);
        changed
    }
}
