//! A scenario that has been read and checked, with its params still open.

use std::path::Path;

use oddsmith_syntax::ast::{self, Ident, Stmt, StmtKind, StudyKind};
use oddsmith_syntax::{Diagnostic, FileId, Sources, Span};

use crate::infer::{self, Asked};
use crate::load::Loader;
use crate::module::{MAIN, Modules};
use crate::survey::Survey;
use crate::tree::Tree;
use crate::{Files, NoFiles, reading};

/// The most mistakes that are reported at once: about a screenful, and later ones often follow from the first.
const ERROR_LIMIT: usize = 10;

#[derive(Debug)]
pub struct Scenario {
    sources: Sources,
    modules: Modules,
    survey: Survey,
    tree: Tree,
    /// Whether the tree holds a request.
    is_asked: bool,
}

/// The mistakes in a scenario, with the texts that they point into.
#[derive(Debug)]
pub struct Rejected {
    pub sources: Sources,
    pub errors: Vec<Diagnostic>,
}

/// What the command line adds to a scenario.
#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// Each is `NAME=VALUE`.
    pub sets: &'a [String],
    /// Each is `NAME=VALUES`. Together they make one grid.
    pub sweeps: &'a [String],
    /// Studies in the language's own words. Their variants replace the file's, and a stat replaces its namesake.
    pub studies: &'a [String],
    /// On metrics.
    pub condition: Option<&'a str>,
}

impl Scenario {
    pub fn load(path: &Path, files: &dyn Files) -> Result<Self, Rejected> {
        let rejected = |error| Rejected { sources: Sources::default(), errors: vec![error] };
        Self::from_text(&path.to_string_lossy(), &Loader::new(files).text(path).map_err(rejected)?, files)
    }

    /// `name` is what messages call the text, and where the paths in it start from.
    pub fn from_text(name: &str, text: &str, files: &dyn Files) -> Result<Self, Rejected> {
        let mut loader = Loader::new(files);
        loader.module(name, text);
        Self::checked(loader)
    }

    /// A scenario that records one expression as `value`.
    pub fn from_dice(expression: &str) -> Result<Self, Rejected> {
        let mut loader = Loader::new(&NoFiles);
        let source = loader.sources.add("dice", expression.into());
        let value = oddsmith_syntax::parse_expression(source, expression).map_err(|error| loader.errors.push(error));
        let record = value.map(|value| {
            let (span, recording) = (value.span, ast::Recording::Once);
            let name = Ident { name: "value".into(), span };
            let record =
                ast::Record { recording, name, title: None, description: String::new(), keys: Vec::new(), value };
            Stmt { kind: StmtKind::Record(record.into()), span }
        });
        loader.add(source, ast::File { trial: Vec::from_iter(record), ..Default::default() });
        Self::checked(loader)
    }

    fn checked(mut loader: Loader) -> Result<Self, Rejected> {
        loader.finish();
        let Loader { sources, modules, errors, .. } = loader;
        let survey = Survey::of(&modules);
        let (tree, mistakes) = infer::check(&sources, &modules, &survey, &Asked::default());
        match in_order([errors, survey.errors.clone(), mistakes].concat()) {
            none if none.is_empty() => Ok(Self { sources, modules, survey, tree, is_asked: false }),
            errors => Err(Rejected { sources, errors }),
        }
    }

    /// Checks the scenario again with `request`, whose texts join its sources, in place of any earlier one.
    pub fn ask(&mut self, request: &Request) -> Result<(), Diagnostic> {
        let asked = self.parse(request)?;
        let is_asked = !(asked.sets.is_empty() && asked.studies.is_empty() && asked.condition.is_none());
        if is_asked || self.is_asked {
            let (tree, errors) = infer::check(&self.sources, &self.modules, &self.survey, &asked);
            in_order(errors).into_iter().next().map_or(Ok(()), Err)?;
            (self.tree, self.is_asked) = (tree, is_asked);
        }
        Ok(())
    }

    fn parse(&mut self, request: &Request) -> Result<Asked, Diagnostic> {
        let mut settings = |option: &str, texts: &[String], many: bool| -> Result<Vec<_>, _> {
            let source = |text: &String| (self.sources.add(option, text.as_str().into()), text.clone());
            texts.iter().map(source).map(|(file, text)| oddsmith_syntax::parse_setting(file, &text, many)).collect()
        };
        let (sets, axes) = (settings("--set", request.sets, false)?, settings("--sweep", request.sweeps, true)?);
        let span = axes.first().map(|axis| axis.param.span.to(axis.value.span));
        let sweep = span.map(|span| ast::Study { kind: StudyKind::sweep(axes), description: String::new(), span });
        let mut studies = Vec::from_iter(sweep);
        for text in request.studies {
            studies.extend(self.parse_study(text)?);
        }
        let condition = |text: &str| oddsmith_syntax::parse_expression(self.sources.add("--where", text.into()), text);
        Ok(Asked { sets, studies, condition: request.condition.map(condition).transpose()? })
    }

    fn parse_study(&mut self, text: &str) -> Result<Vec<ast::Study>, Diagnostic> {
        let source = self.sources.add("--study", text.into());
        let (file, errors) = oddsmith_syntax::parse(source, text);
        errors.into_iter().next().map_or(Ok(()), Err)?;
        if file.studies.is_empty() || !file.trial.is_empty() || !file.declarations.is_empty() {
            let error = Diagnostic::new(Span { file: source, start: 0, end: text.len() as u32 }, "this is not a study");
            return Err(error.help("a study starts with variant, stat, sweep, expect, sensitivity, balance, conclude, robustness or metagame"));
        }
        Ok(file.studies)
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn title(&self) -> Option<&str> {
        self.modules.file(MAIN).title.as_deref()
    }

    /// Its own default for the trials of a run.
    pub fn trials(&self) -> Option<u64> {
        self.modules.file(MAIN).trials.map(|(count, _)| count)
    }

    /// The `##` lines above the title.
    pub fn description(&self) -> &str {
        &self.modules.file(MAIN).description
    }

    /// The same however its file ends its lines.
    pub fn text(&self) -> String {
        self.sources.text(FileId(0)).trim_start_matches('\u{feff}').replace("\r\n", "\n")
    }

    /// What the expression of [`Scenario::from_dice`] does, in plain words.
    pub fn dice_reading(&self) -> Option<String> {
        let StmtKind::Record(record) = &self.modules.file(MAIN).trial.first()?.kind else { return None };
        reading::describe(&record.value, &self.sources)
    }
}

/// The first mistake at each place, in the order of the text.
fn in_order(mut errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    errors.sort_by_key(|error| error.span);
    errors.dedup_by(|next, kept| next.span == kept.span);
    errors.truncate(ERROR_LIMIT);
    errors
}
