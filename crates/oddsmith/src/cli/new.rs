//! `oddsmith new`.

use std::io::{self, Write};
use std::path::Path;

use oddsmith::{Error, report};
use oddsmith_scenarios::{SCENARIOS, Shipped};

use super::args::quoted;
use super::{Status, paths, print};

const STARTER: &str = include_str!("starter.odds");

pub fn new(name: Option<&Path>, from: Option<&Shipped>) -> Result<Status, Error> {
    let Some(name) = name.or(from.map(|shipped| Path::new(shipped.name))) else {
        return print::styled(&list()).map(|()| Status::Done);
    };
    if name.file_name().is_none() {
        return Err(Error::new(format!("{} is not a name for a file", name.display()), "try `oddsmith new duel`"));
    }
    let path = if paths::is_scenario(name) { name.to_owned() } else { name.with_added_extension("odds") };
    let file = quoted(&path.to_string_lossy());
    let text = from.map_or_else(|| starter(&path, &file), |shipped| shipped.text().to_owned());
    if path.symlink_metadata().is_ok() {
        return Err(Error::new(
            format!("{} already exists", path.display()),
            "choose another name; nothing was changed",
        ));
    }
    let mut files = vec![(path.clone(), text.as_bytes())];
    for needed in from.iter().flat_map(|shipped| &shipped.files[1..]) {
        let beside = path.with_file_name(needed.path);
        // Two scenarios may share a rule set or a table.
        if std::fs::read(&beside).is_ok_and(|bytes| bytes == needed.bytes) {
            continue;
        }
        if beside.symlink_metadata().is_ok() || path.file_name().is_some_and(|it| it.eq_ignore_ascii_case(needed.path))
        {
            let message = format!("the scenario needs its own {}, and that name is taken", beside.display());
            return Err(Error::new(
                message,
                "give it a new folder, as in `oddsmith new other/mine`; nothing was changed",
            ));
        }
        files.push((beside, needed.bytes));
    }
    // The scenario comes last, so that a command that fails part of the way can be given again.
    for (path, bytes) in files.iter().rev() {
        write_new(path, bytes).map_err(|error| {
            Error::new(format!("cannot write {}: {error}", path.display()), "check that the folder may be written to")
        })?;
    }
    let written: Vec<_> = files.iter().map(|(path, _)| report::plain(&path.to_string_lossy())).collect();
    print::styled(&format!("Wrote {}. Run it with:\n\n  oddsmith run {file} --open\n", written.join(", ")))?;
    Ok(Status::Done)
}

fn starter(path: &Path, as_typed: &str) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let title = report::heading(&stem.replace(|letter: char| !letter.is_alphanumeric() && letter != '\'', " "));
    STARTER.replace("FILE", &report::plain(as_typed)).replace("\"TITLE\"", &format!("\"{title}\""))
}

fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    std::fs::File::create_new(path)?.write_all(bytes)
}

fn list() -> String {
    let advice =
        "\n`oddsmith new NAME` writes a short starter, and `oddsmith new NAME --from risk_battle` one of these.\n";
    print::menu(SCENARIOS.iter().map(|shipped| (shipped.name, shipped.title()))) + advice
}
