//! No text may make the checker, the compiler or the optimiser panic or hang.
#![no_main]

use std::io;
use std::path::Path;

use oddsmith_compile::{Files, Options, Scenario, Story};

/// Every path leads to one table.
struct OneTable;

impl Files for OneTable {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Ok(include_bytes!("../../oddsmith/tests/cases/games/monsters.csv").into())
    }

    fn rule_sets(&self) -> &[(&str, &str)] {
        &[]
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let scenario = match Scenario::from_text("fuzz.odds", text, &OneTable) {
        Ok(scenario) => scenario,
        Err(rejected) => return rejected.errors.iter().for_each(|error| drop(error.render(&rejected.sources, false))),
    };
    let story = if text.len() % 4 == 0 { Story::Everything } else { Story::Silent };
    let compiled = scenario.bind(&[]).and_then(|setup| {
        setup.ruled_out()?;
        setup.params()?;
        setup.compile(&Options { story, ..Options::default() })
    });
    match compiled {
        Ok(program) => drop(oddsmith_optimize::simplify(program)),
        Err(error) => drop(error.render(scenario.sources(), false)),
    }
});
