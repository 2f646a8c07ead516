//! Reads, runs, traces and checks a scenario.

use std::path::Path;

use oddsmith_compile::Files;
use oddsmith_results::{Ending, Example, Results, RunPlace};
use oddsmith_study::{Declared, Options, TraceOptions, Watch};
use oddsmith_syntax::{Diagnostic, Sources};

use crate::pool::on_pool;
use crate::{Disk, Error};

/// A scenario that has been read and found free of mistakes in its text.
pub struct Scenario {
    compiled: oddsmith_compile::Scenario,
    /// The title, if the text gives none.
    stem: String,
}

/// One narrated trial.
pub struct Trace {
    pub example: Example,
    /// Its number, counting from 1.
    pub trial: u64,
    /// What cut the trial short, if anything did.
    pub error: Option<Error>,
}

/// A `test` block, and why it failed if it did.
pub struct Test {
    pub name: String,
    pub error: Option<Error>,
}

impl Scenario {
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_from(path.as_ref(), &Disk::default())
    }

    /// As [`Scenario::load`], with every file that it needs read from `files`.
    pub fn load_from(path: &Path, files: &(impl Files + Sync)) -> Result<Self, Error> {
        Ok(Self::named(path, on_pool(|| oddsmith_compile::Scenario::load(path, files))?))
    }

    /// `name` is the path that messages give for the text, and where the paths in it start from.
    pub fn from_text(name: &str, text: &str) -> Result<Self, Error> {
        Ok(Self::named(name.as_ref(), on_pool(|| oddsmith_compile::Scenario::from_text(name, text, &Disk::default()))?))
    }

    /// A scenario that records one expression, such as `4d6kh3`, as `value`.
    pub fn from_dice(expression: &str) -> Result<Self, Error> {
        Ok(Self {
            compiled: on_pool(|| oddsmith_compile::Scenario::from_dice(expression))?,
            stem: expression.to_owned(),
        })
    }

    fn named(path: &Path, compiled: oddsmith_compile::Scenario) -> Self {
        Self { compiled, stem: path.file_stem().unwrap_or_default().to_string_lossy().into_owned() }
    }

    /// What the expression of [`Scenario::from_dice`] does, in plain words.
    pub fn dice_reading(&self) -> Option<String> {
        on_pool(|| self.compiled.dice_reading())
    }

    /// Whether it records nothing, as a rule set does.
    pub fn records_nothing(&self) -> bool {
        self.compiled.tree().metrics.is_empty()
    }

    /// Whether the last run had no metric, no stat and no study.
    pub fn asks_nothing(&self) -> bool {
        let studies = &self.compiled.tree().studies;
        self.records_nothing() && studies.stats.is_empty() && studies.studies.is_empty()
    }

    /// What is likely a slip, though it stops nothing, as of the last run. Each has its colours for a terminal.
    pub fn warnings(&self) -> Vec<String> {
        let warnings = self.compiled.tree().warnings.iter();
        warnings.map(|warning| warning.render_as_warning(self.compiled.sources(), true)).collect()
    }

    /// As [`Scenario::warnings`], with their spans in [`Scenario::sources`].
    pub fn doubts(&self) -> &[Diagnostic] {
        &self.compiled.tree().warnings
    }

    pub fn sources(&self) -> &Sources {
        self.compiled.sources()
    }

    /// Whether it asks for more than its base runs.
    pub fn has_studies(&self) -> bool {
        let studies = &self.compiled.tree().studies;
        !studies.studies.is_empty() || studies.stats.iter().any(|stat| stat.needs.other_settings())
    }

    /// Its own params and then its rule sets', with their ranges, under the `sets` of `options`. It runs nothing.
    pub fn params(&mut self, options: &Options) -> Result<Vec<Declared>, Error> {
        on_pool(|| oddsmith_study::declared_params(&mut self.compiled, options)).map_err(|e| self.error(&e))
    }

    /// Runs it and its studies.
    pub fn run(&mut self, options: &Options) -> Result<Results, Error> {
        self.run_watched(options, Watch::default())
    }

    /// As [`Scenario::run`], telling of its progress and open to being cancelled.
    pub fn run_watched(&mut self, options: &Options, watch: Watch) -> Result<Results, Error> {
        let stem = &self.stem;
        let titled = |it: Results| if it.title.is_empty() { Results { title: stem.clone(), ..it } } else { it };
        let tell = |results| watch.partial.into_iter().zip([results]).for_each(|(tell, results)| tell(titled(results)));
        let watch = Watch { partial: watch.partial.map(|_| &tell as _), ..watch };
        on_pool(|| oddsmith_study::run(&mut self.compiled, options, watch)).map(titled).map_err(|e| self.error(&e))
    }

    /// Narrates one trial.
    pub fn trace(&mut self, options: &Options, wanted: &TraceOptions, watch: Watch) -> Result<Trace, Error> {
        let found = on_pool(|| oddsmith_study::trace(&mut self.compiled, options, wanted, watch));
        self.told(found)
    }

    /// Narrates a trial of one run of the results of `options`, that has this ending. Each seed gives another.
    pub fn story_of(&mut self, options: &Options, wanted: (&RunPlace, &Ending), watch: Watch) -> Result<Trace, Error> {
        let found = on_pool(|| oddsmith_study::story_of(&mut self.compiled, options, wanted, watch));
        self.told(found)
    }

    fn told(&self, found: Result<oddsmith_study::Trace, oddsmith_study::Error>) -> Result<Trace, Error> {
        let found = found.map_err(|e| self.error(&e))?;
        Ok(Trace { example: found.example, trial: found.trial, error: found.error.map(|error| self.error(&error)) })
    }

    /// Looks for mistakes without running its studies, and runs its `test` blocks.
    pub fn check(&mut self) -> Result<Vec<Test>, Error> {
        let tests =
            on_pool(|| oddsmith_study::check(&mut self.compiled, Watch::default())).map_err(|e| self.error(&e))?;
        Ok(tests
            .into_iter()
            .map(|test| Test { name: test.name, error: test.error.map(|error| self.error(&error)) })
            .collect())
    }

    fn error(&self, error: &oddsmith_study::Error) -> Error {
        Error::from_study(error, self.compiled.sources())
    }
}
