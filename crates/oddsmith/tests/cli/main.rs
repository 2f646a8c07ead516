//! The program as its users run it.

mod answers;
mod commands;
mod folders;
mod format;
mod running;
#[cfg(unix)]
mod watching;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

/// The chance of `hits` is (bonus + 6) / 20.
const ATTACK: &str =
    "param bonus = 5 in 0..10\nlet roll = d20\nsay \"rolled {roll}\"\nrecord roll\nrecord hits = roll + bonus >= 15\n";

/// An empty folder to work in.
struct Desk(tempfile::TempDir);

struct Ended {
    status: i32,
    out: String,
    err: String,
}

impl Desk {
    fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| desk.write(path, text));
        desk
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, text: &str) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), text).unwrap();
    }

    fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Every file under a folder, with its bytes.
    fn snapshot(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let entries = walkdir::WalkDir::new(self.path(folder)).into_iter().map(Result::unwrap);
        let files = entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
        files
            .map(|path| (path.strip_prefix(self.path(folder)).unwrap().to_owned(), std::fs::read(path).unwrap()))
            .collect()
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_oddsmith"));
        command.args(args).current_dir(self.0.path()).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    fn run(&self, args: &[&str]) -> Ended {
        let ended = self.command(args).output().unwrap();
        let [out, err] = [ended.stdout, ended.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ended { status: ended.status.code().unwrap(), out, err }
    }

    /// What a command that must succeed prints.
    fn ok(&self, args: &[&str]) -> String {
        let ended = self.run(args);
        assert_eq!(ended.status, 0, "{args:?}: {}", ended.err);
        ended.out
    }

    fn json(&self, args: &[&str]) -> serde_json::Value {
        serde_json::from_str(&self.ok(&[args, &["--format", "json"]].concat())).unwrap()
    }
}

#[track_caller]
fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "no {wanted:?} in:\n{text}");
}

#[track_caller]
fn assert_close(found: &serde_json::Value, wanted: f64) {
    assert!((found.as_f64().unwrap() - wanted).abs() < 1e-12, "{found} is not {wanted}");
}
