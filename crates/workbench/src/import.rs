//! Where files go that a designer opens or drops in.

use std::io;
use std::path::Path;
use std::sync::Mutex;

use oddsmith::{Files, Scenario};
use oddsmith_project::archive::{self, Unpacked};
use oddsmith_project::{File, Project};
use oddsmith_syntax::FileId;
use serde::Serialize;

const KINDS: [&str; 7] = ["odds", "csv", "tsv", "txt", "xlsx", "xlsm", "ods"];

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    pub project: Project,
    /// Whether they hold a scenario, and so are a piece of work of their own.
    pub is_new: bool,
    /// The path of the one to show.
    pub shown: String,
}

/// Tables and rule sets join `current`, each in place of any with its name. The error is a sentence or two.
pub fn import(current: &Project, given: Vec<File>) -> Result<Imported, String> {
    let mut files = Vec::new();
    for file in given {
        match &*file.extension() {
            "zip" => match archive::unpack(&file.bytes).map_err(|why| format!("{}: {why}", file.path))? {
                Unpacked::Project(project) => return Ok(fresh(project)),
                Unpacked::Files(all) => files.extend(all.into_iter().filter(|it| KINDS.contains(&&*it.extension()))),
            },
            known if KINDS.contains(&known) => files.push(file),
            _ => {
                return Err(format!(
                    "{} is not a scenario or a table. A table is .csv, .tsv, .xlsx or .ods.",
                    file.path
                ));
            }
        }
    }
    if let Some(main) = files.iter().position(is_scenario) {
        files[..=main].rotate_right(1);
        let mut project = Project::of(files).verified()?;
        put_in_folders(&mut project);
        return Ok(fresh(project));
    }
    let name = files.first().ok_or("It holds no scenario and no table.")?.name().to_owned();
    let mut project = current.clone();
    for file in files {
        let is_namesake = |old: &&mut File| old.path == file.path || old.name() == file.path;
        match &mut project.files.iter_mut().filter(is_namesake).collect::<Vec<_>>()[..] {
            [old] => old.bytes = file.bytes,
            _ => project.files.push(file),
        }
    }
    let mut project = project.verified()?;
    put_in_folders(&mut project);
    let shown = project.files.iter().rfind(|file| file.name() == name).map(|file| file.path.clone());
    Ok(Imported { project, is_new: false, shown: shown.unwrap_or_default() })
}

fn fresh(project: Project) -> Imported {
    Imported { shown: project.files[0].path.clone(), project, is_new: true }
}

/// As against a rule set, which holds only declarations. One that cannot be read counts, so that it replaces nothing.
fn is_scenario(file: &File) -> bool {
    let has_trial = |text: String| {
        let (parsed, _) = oddsmith_syntax::parse(FileId(0), &text);
        !parsed.trial.is_empty() || !parsed.studies.is_empty() || parsed.declarations.is_empty()
    };
    file.extension() == "odds" && file.as_scenario().is_none_or(has_trial)
}

/// A browser gives a file's name without its folder. It gets the folder that the scenario looks for it in, if there
/// is just one such.
fn put_in_folders(project: &mut Project) {
    loop {
        let asked = Asked { project, paths: Mutex::default() };
        _ = Scenario::load_from(project.main(), &asked);
        let mut paths = asked.paths.into_inner().expect("no holder of the lock panics");
        paths.sort();
        paths.dedup();
        let home = |file: &File| match paths
            .iter()
            .filter(|path| path.rsplit('/').next() == Some(&file.path))
            .collect::<Vec<_>>()[..]
        {
            [path] if project.files.iter().all(|other| other.path != *path) => Some(path.clone()),
            _ => None,
        };
        let Some((at, path)) = project.files.iter().enumerate().find_map(|(at, file)| Some((at, home(file)?))) else {
            return;
        };
        project.files[at].path = path;
    }
}

struct Asked<'a> {
    project: &'a Project,
    paths: Mutex<Vec<String>>,
}

impl Files for Asked<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.paths.lock().expect("no holder of the lock panics").push(path.to_string_lossy().replace('\\', "/"));
        self.project.read(path)
    }

    fn rule_sets(&self) -> &[(&str, &str)] {
        self.project.rule_sets()
    }
}
