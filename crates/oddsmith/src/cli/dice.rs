//! `oddsmith dice`.

use oddsmith::results::Results;
use oddsmith::{Error, Scenario, report};

use super::args::{Dice, Format};
use super::folder::{Folder, Turn};
use super::{Status, interrupt, print, progress};

pub fn dice(args: &Dice) -> Result<Status, Error> {
    let options = args.method.options();
    let run = |name: &str, dice: &mut Scenario| progress::follow(name, None, |watch| dice.run_watched(&options, watch));
    let found = oddsmith::Dice::new(args.expressions.iter().map(String::as_str)).and_then(|mut dice| dice.run(run));
    let command = args.method.command(["dice".to_owned()].into_iter().chain(args.expressions.iter().cloned()));
    let all = Results { command, ..found.map_err(|(_, error)| error)? };
    match args.output.format {
        Format::Text => print::styled(&report::dice(&all, print::width())),
        Format::Json => print::data(&report::json(&all)),
        Format::Csv => print::data(&report::histograms_csv(&all)),
        Format::Markdown => print::data(&report::markdown(&all)),
    }?;
    if let Some(out) = &args.output.out {
        let (files, _held) = (report::files(&all), interrupt::hold());
        Folder::at(out).replace(&Turn::for_folder(out), &files)?;
        print::aside(&format!("Report: {}", out.join(report::PAGE).display()));
    }
    Ok(Status::Done)
}
