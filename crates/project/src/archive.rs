//! A project as a zip of its files, with its settings in one more.

use std::io::{Cursor, Read, Write};

use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::{FILE_LIMIT, File, Method, Project, SIZE_LIMIT, Setting, too_large};

const MANIFEST: &str = "workbench.json";

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
    /// The path of each file in the project, the scenario first, and its path in the zip.
    files: Vec<(String, String)>,
    settings: Vec<Setting>,
    method: Method,
}

pub enum Unpacked {
    Project(Project),
    /// The zip was not made here.
    Files(Vec<File>),
}

pub fn zip(files: &[File]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for file in files {
        writer.start_file(&file.path, SimpleFileOptions::DEFAULT).expect("the paths differ");
        writer.write_all(&file.bytes).expect("a buffer takes any bytes");
    }
    writer.finish().expect("a buffer takes any bytes").into_inner()
}

pub fn pack(project: &Project) -> Vec<u8> {
    let mut files: Vec<File> = Vec::new();
    for file in &project.files {
        // A path may be a stranger's, and must not lead out of the folder that it is unpacked in.
        let parts = file.path.split(['/', '\\', ':']).filter(|part| !matches!(*part, "" | "." | ".."));
        let mut path = parts.collect::<Vec<_>>().join("/");
        while path.is_empty() || path == MANIFEST || files.iter().any(|other| other.path == path) {
            path.insert(0, '_');
        }
        files.push(File::new(path, file.bytes.clone()));
    }
    let paths = project.files.iter().zip(&files).map(|(own, zipped)| (own.path.clone(), zipped.path.clone())).collect();
    let manifest =
        Manifest { version: 1, files: paths, settings: project.settings.clone(), method: project.method.clone() };
    files.push(File::new(MANIFEST, serde_json::to_vec_pretty(&manifest).expect("it is plain data")));
    zip(&files)
}

/// The error is a sentence or two.
pub fn unpack(bytes: &[u8]) -> Result<Unpacked, String> {
    let mut files = unzip(bytes)?;
    let Some(manifest) = files.iter().position(|file| file.path == MANIFEST).map(|at| files.remove(at)) else {
        return Ok(Unpacked::Files(files));
    };
    let Ok(Manifest { version: 1, files: paths, settings, method }) = serde_json::from_slice(&manifest.bytes) else {
        return Err(format!(
            "Its {MANIFEST} is damaged, or from a later oddsmith. Unzip it, and open the other files."
        ));
    };
    let mut take = |(own, zipped): (String, String)| {
        files.iter().position(|file| file.path == zipped).map(|at| File::new(own, files.remove(at).bytes))
    };
    let listed: Vec<_> = paths.into_iter().filter_map(&mut take).collect();
    Project { files: [listed, files].concat(), settings, method }.verified().map(Unpacked::Project)
}

fn unzip(bytes: &[u8]) -> Result<Vec<File>, String> {
    let damaged = |error: &dyn std::error::Error| format!("It cannot be read as a zip ({error}).");
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|it| damaged(&it))?;
    let (mut files, mut room) = (Vec::new(), SIZE_LIMIT);
    for at in 0..archive.len() {
        let entry = archive.by_index(at).map_err(|it| damaged(&it))?;
        let (path, is_folder) = (entry.name().map_err(|it| damaged(&it))?.replace('\\', "/"), entry.is_dir());
        // A Mac adds files of its own.
        if is_folder || path.split('/').any(|part| part.starts_with("._") || part == ".DS_Store") {
            continue;
        }
        let mut bytes = Vec::new();
        entry.take(room + 1).read_to_end(&mut bytes).map_err(|it| damaged(&it))?;
        room = room.checked_sub(bytes.len() as u64).filter(|_| files.len() <= FILE_LIMIT).ok_or_else(too_large)?;
        files.push(File::new(path, bytes));
    }
    Ok(files)
}
