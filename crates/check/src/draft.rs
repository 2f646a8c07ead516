//! All that can be worked out of a scenario while it is being typed, for an editor.

use std::path::Path;

use oddsmith_syntax::ast::{Function, Ident};
use oddsmith_syntax::{Sources, Span};

use crate::infer::{self, Seen};
use crate::load::Loader;
use crate::module::{MAIN, Modules};
use crate::survey::Survey;
use crate::tree::Tree;
use crate::{Files, Kind};

pub struct Draft {
    pub sources: Sources,
    pub modules: Modules,
    /// The module whose text is being typed.
    pub typed: usize,
    pub tree: Tree,
    seen: Seen,
}

impl Draft {
    /// The scenario at `main`, with `text` for the file at `path`. A file that it does not use is read by itself.
    pub fn read(main: &Path, path: &Path, text: &str, files: &dyn Files) -> Self {
        let mut loader = Loader::of_draft(files, path, text);
        if let Ok(scenario) = loader.text(main) {
            loader.module(&main.to_string_lossy(), &scenario);
        }
        let typed = loader.modules.iter().position(|module| Path::new(loader.sources.name(module.source)) == path);
        if typed.is_none() {
            loader = Loader::of_draft(files, path, text);
            loader.module(&path.to_string_lossy(), text);
        }
        loader.finish();
        let Loader { sources, modules, .. } = loader;
        let (tree, seen) = infer::draft(&sources, &modules, &Survey::of(&modules));
        Self { sources, modules, typed: typed.unwrap_or(MAIN), tree, seen }
    }

    /// Of the variable, const, param or table whose name is declared at `span`. `None` if nothing shows it.
    pub fn kind_of(&self, span: Span) -> Option<&Kind> {
        self.seen.get(&span)
    }

    /// Of what stands before the dot.
    pub fn owner_of(&self, field: &Ident) -> Option<&Kind> {
        self.kind_of(field.span)
    }

    pub fn result_of(&self, function: &Function) -> Option<&Kind> {
        self.kind_of(function.body.span)
    }
}
