use std::io;
use std::path::Path;

use oddsmith_compile::{Capacities, Files, Options, Scenario};
use oddsmith_program::Interpreter;

/// Paths, each with its text.
pub struct Folder<'a>(pub &'a [(&'a str, &'a str)]);

impl Files for Folder<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let found = self.0.iter().find(|(name, _)| Path::new(name) == path);
        found.map(|(_, text)| text.as_bytes().to_vec()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn rule_sets(&self) -> &[(&str, &str)] {
        &[]
    }
}

/// Runs some trials, and gives the errors as the designer sees them.
pub fn run(text: &str, files: &Folder) -> Result<(), String> {
    let scenario = Scenario::from_text("test.odds", text, files).map_err(|rejected| {
        rejected.errors.iter().map(|error| error.render(&rejected.sources, false)).collect::<String>()
    })?;
    let shown = |error: oddsmith_syntax::Diagnostic| error.render(scenario.sources(), false);
    let mut capacities = Capacities::default();
    loop {
        let options = Options { capacities: capacities.clone(), ..Options::default() };
        let program = scenario.bind(&[]).and_then(|setup| setup.compile(&options)).map_err(shown)?;
        let mut interpreter = Interpreter::new(&program);
        match (0..100).try_for_each(|seed| interpreter.trial(seed)) {
            Ok(()) => return Ok(()),
            Err(failure) => capacities = capacities.raised_for(&failure).ok_or_else(|| shown(*failure.diagnostic))?,
        }
    }
}
