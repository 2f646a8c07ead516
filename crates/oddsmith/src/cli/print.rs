//! Results go to standard output, and all else to standard error.

use std::io::{self, Write};

use oddsmith::Error;

/// Text with styles, which are dropped for a pipe or under `NO_COLOR`.
pub fn styled(text: &str) -> Result<(), Error> {
    write(anstream::stdout().lock(), text)
}

/// Text for another program to read.
pub fn data(text: &str) -> Result<(), Error> {
    write(io::stdout().lock(), text)
}

/// A line of progress, or an error. If it cannot be shown, there is nowhere left to say so.
pub fn aside(line: &str) {
    let _ = writeln!(anstream::stderr().lock(), "{line}");
}

pub fn warnings(warnings: &[String]) {
    warnings.iter().for_each(|warning| aside(&format!("{warning}\n")));
}

/// Names in bold, each with what it is beside it.
pub fn menu<'a>(items: impl Iterator<Item = (&'a str, &'a str)> + Clone) -> String {
    let width = items.clone().map(|(name, _)| name.len()).max().unwrap_or(0);
    items.map(|(name, about)| format!("\x1b[1m{name:width$}\x1b[0m  {about}\n")).collect()
}

fn write(mut stream: impl Write, text: &str) -> Result<(), Error> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        // A reader that has seen enough, such as `head`, is no error.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot print the results: {error}"), "check where the output is being sent"))
        }
        _ => Ok(()),
    }
}

/// How wide a line may be.
pub fn width() -> usize {
    console::Term::stdout().size_checked().map_or(100, |(_, columns)| usize::from(columns).clamp(40, 130) - 1)
}
