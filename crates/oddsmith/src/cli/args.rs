//! The commands and their options.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use oddsmith::{EngineChoice, Options};
use oddsmith_scenarios::{SCENARIOS, Shipped};
use oddsmith_syntax::trial_count;

const EXAMPLES: &str = "Try:
  oddsmith dice \"4d6kh3\" \"3d6+2\"
  oddsmith new duel
  oddsmith run duel.odds --open";

/// A probability analyzer for game designers
#[derive(Parser)]
#[command(name = "oddsmith", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run scenarios and their studies, print a summary and write the reports
    Run(Run),
    /// Show the odds of one-line expressions, side by side
    Dice(Dice),
    /// Narrate one trial
    Trace(Trace),
    /// Find errors and run the test blocks
    Check {
        /// Scenario files, or folders of them
        #[arg(required = true, value_name = "FILE_OR_FOLDER")]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        threads: Threads,
    },
    /// Write a starter scenario, or list those that you can start from
    New {
        /// Its file's name; .odds is added
        name: Option<PathBuf>,
        /// Start from a shipped scenario, with its tables and rule sets; `oddsmith new` lists them
        #[arg(long, value_name = "SCENARIO", value_parser = shipped(), hide_possible_values = true)]
        from: Option<&'static Shipped>,
    },
    /// List the built-in rule sets, or print one to copy and change
    Rules {
        /// The rule set to print
        name: Option<String>,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Run {
    /// Scenario files, or folders of them
    #[arg(required = true, value_name = "FILE_OR_FOLDER")]
    pub paths: Vec<PathBuf>,
    /// Fix a param, over variants too, and drop it from sweeps (repeatable)
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Sweep a param in place of the file's studies: skill=8..18 or penalty=0,-3,-5 (several make one grid)
    #[arg(long, value_name = "NAME=VALUES")]
    sweep: Vec<String>,
    /// Run a study in place of the file's: "sensitivity prob(wins)" (repeatable)
    #[arg(long, value_name = "TEXT")]
    study: Vec<String>,
    /// Do only the base run, once for each variant
    #[arg(long, conflicts_with_all = ["sweep", "study"])]
    no_studies: bool,
    #[command(flatten)]
    method: Method,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten)]
    pub output: Output,
    /// Run again on every save, and refresh the open report
    #[arg(long)]
    pub watch: bool,
    /// Open the report in the browser
    #[arg(long)]
    pub open: bool,
}

#[derive(Args)]
pub struct Dice {
    /// Such as "4d6kh3", "count(5d10! >= 8)" or "d20 + 5 >= 15"
    #[arg(required = true, value_name = "EXPR")]
    pub expressions: Vec<String>,
    #[command(flatten)]
    pub method: Method,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Trace {
    /// A scenario file
    #[arg(value_name = "FILE")]
    pub path: PathBuf,
    /// Find a trial whose metrics meet a condition: "wins and rounds <= 3"
    #[arg(long = "where", value_name = "COND")]
    pub condition: Option<String>,
    /// Show every roll and change
    #[arg(short, long)]
    pub verbose: bool,
    /// The variant to play [default: the first]
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
    /// Fix a param (repeatable)
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<String>,
    /// The most trials that --where looks through
    #[arg(long, value_name = "N", value_parser = trial_count)]
    pub trials: Option<u64>,
    /// Another seed gives another trial
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    #[command(flatten)]
    pub threads: Threads,
}

#[derive(Args)]
pub struct Method {
    /// How to work out the odds
    #[arg(long, value_enum, default_value_t = Engine::Auto)]
    engine: Engine,
    /// Simulate this many trials a run: 20k, 1e6 or 10M [default: a million, or fewer if the job is long]
    #[arg(long, value_name = "N", value_parser = trial_count, allow_negative_numbers = true)]
    trials: Option<u64>,
    /// Use enough trials that every mean is within this share of its standard deviation: 0.1%
    #[arg(long, value_name = "SHARE", value_parser = share)]
    precision: Option<f64>,
    /// The same seed gives the same figures
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

#[derive(Args)]
pub struct Threads {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

#[derive(Args)]
pub struct Output {
    /// What to print. Other than text, no files are written unless --out is given
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// The folder for the report's files [default for run: reports/<file stem>]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub out: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Engine {
    /// Exact where that is cheap, and otherwise simulate
    Auto,
    /// Sample trials
    Simulate,
    /// Follow every possibility
    Exact,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Csv,
    Markdown,
}

impl Method {
    pub fn options(&self) -> Options {
        let engine = match self.engine {
            Engine::Auto => EngineChoice::Auto,
            Engine::Simulate => EngineChoice::Simulate,
            Engine::Exact => EngineChoice::Exact,
        };
        Options { engine, trials: self.trials, precision: self.precision, seed: self.seed, ..Options::default() }
    }

    /// A command that starts with `words` and has the same method.
    pub fn command(&self, words: impl IntoIterator<Item = String>) -> String {
        let engine = self.engine.to_possible_value().filter(|_| self.engine != Engine::Auto);
        let options = [
            ("--engine", engine.map(|engine| engine.get_name().to_owned())),
            ("--trials", self.trials.map(|trials| trials.to_string())),
            ("--precision", self.precision.map(|share| share.to_string())),
            ("--seed", Some(self.seed.to_string())),
        ];
        let options = options.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten();
        words.into_iter().chain(options).fold("oddsmith".to_owned(), |line, word| line + " " + &quoted(&word))
    }
}

impl Run {
    pub fn options(&self) -> Options {
        Options {
            sets: self.set.clone(),
            sweeps: self.sweep.clone(),
            studies: self.study.clone(),
            no_studies: self.no_studies,
            examples: self.writes_files(),
            ..self.method.options()
        }
    }

    pub fn writes_files(&self) -> bool {
        self.output.format == Format::Text || self.output.out.is_some() || self.open
    }

    /// The command that gives one scenario's figures again. It leaves out whatever cannot change them.
    pub fn command(&self, scenario: &Path) -> String {
        let scenario = super::paths::portable(scenario);
        let repeated = [("--set", &self.set), ("--sweep", &self.sweep), ("--study", &self.study)];
        let repeated =
            repeated.into_iter().flat_map(|(flag, values)| values.iter().flat_map(move |value| [flag, value]));

        let words = ["run", &scenario].into_iter().chain(repeated).chain(self.no_studies.then_some("--no-studies"));
        self.method.command(words.map(str::to_owned))
    }
}

/// A word as a shell takes it. Double quotes, where they will do, suit Windows too.
pub fn quoted(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || "-_./=+".contains(letter)) {
        word.to_owned()
    } else if word.contains(['"', '$', '`', '\\', '!']) {
        format!("'{}'", word.replace('\'', r"'\''"))
    } else {
        format!("\"{word}\"")
    }
}

fn shipped() -> impl TypedValueParser<Value = &'static Shipped> {
    PossibleValuesParser::new(SCENARIOS.iter().map(|shipped| shipped.name))
        .map(|name| SCENARIOS.iter().find(|shipped| shipped.name == name).expect("only these names are let through"))
}

fn share(text: &str) -> Result<f64, String> {
    let digits = text.strip_suffix('%').map_or_else(|| text.to_owned(), |percent| format!("{}e-2", percent.trim()));
    digits.parse().map_err(|_| "write a share such as 0.1% or 0.001".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_a_fraction_or_a_percentage() {
        assert_eq!([share("0.1%"), share("0.001")], [Ok(0.001), Ok(0.001)]);
    }
}
