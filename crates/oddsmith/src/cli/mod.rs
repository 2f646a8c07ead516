//! The command line: the only code that prints, or that decides which files to touch.

mod args;
mod check;
mod dice;
mod folder;
mod interrupt;
mod live;
mod new;
mod paths;
mod print;
mod progress;
mod rules;
mod run;
mod trace;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use oddsmith::{Cause, Error};

use args::{Arguments, Command, Threads};

/// The exit status. Of several, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Done = 0,
    /// An `expect`, `test` or `assert` failed.
    Failed = 1,
    Mistake = 2,
    Interrupted = 130,
}

pub fn main() -> ExitCode {
    let command = Arguments::parse().command;
    interrupt::listen(matches!(&command, Command::Run(args) if args.watch));
    let done = match command {
        Command::Run(args) if args.watch => compute(&args.threads, || watch::watch(&args)),
        Command::Run(args) => compute(&args.threads, || run::run(&args)),
        Command::Dice(args) => compute(&args.threads, || dice::dice(&args)),
        Command::Trace(args) => compute(&args.threads, || trace::trace(&args)),
        Command::Check { paths, threads } => compute(&threads, || check::check(&paths)),
        Command::New { name, from } => new::new(name.as_deref(), from),
        Command::Rules { name } => rules::rules(name.as_deref()),
        Command::Completions { shell } => completions(shell),
    };
    ExitCode::from(done.unwrap_or_else(|error| complain(&error)) as u8)
}

/// Shows an error, and gives the status that it calls for.
fn complain(error: &Error) -> Status {
    print::aside(&format!("{}\n", error.styled()));
    match error.cause {
        Cause::Assert => Status::Failed,
        Cause::Mistake => Status::Mistake,
        Cause::Interrupted => Status::Interrupted,
    }
}

fn compute(threads: &Threads, job: impl FnOnce() -> Result<Status, Error> + Send) -> Result<Status, Error> {
    let pool = oddsmith::thread_pool(threads.threads.map_or(0, usize::from));
    pool.map_err(|error| Error::new(format!("cannot start the threads: {error}"), "try --threads 1"))?.install(job)
}

fn completions(shell: clap_complete::Shell) -> Result<Status, Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "oddsmith", &mut script);
    print::data(&String::from_utf8_lossy(&script))?;
    Ok(Status::Done)
}
