//! Reads a scenario's text, its rule sets and its tables.

use std::io;
use std::path::{Component, Path, PathBuf};

use oddsmith_syntax::ast::{Declaration, Declared, ExprKind, RuleSet, StmtKind};
use oddsmith_syntax::{Diagnostic, FileId, Sources, Span, ast};

use crate::module::{MAIN, Modules};
use crate::table::Table;
use crate::{Files, GlobalId, forks};

/// Hundreds of times a real scenario, and well inside the 32 bits of a span.
const TEXT_LIMIT: usize = 4 << 20;
/// Rule sets that each use another twice would double in number at each level.
const RULE_SET_LIMIT: usize = 200;

pub struct Loader<'f> {
    files: &'f dyn Files,
    /// For a draft: the path of the file that is being typed, and its text.
    typed: Option<(&'f Path, &'f str)>,
    pub sources: Sources,
    pub modules: Modules,
    pub errors: Vec<Diagnostic>,
    /// The rule sets that any file may share, by their source's name.
    shared: Vec<(String, usize)>,
    /// The readings of a rule set that a file has two of, which stay apart from all others.
    seconds: Vec<usize>,
    /// The files that are being read, to catch one that uses itself.
    open: Vec<String>,
}

impl<'f> Loader<'f> {
    pub fn new(files: &'f dyn Files) -> Self {
        let (sources, modules, errors, shared, seconds, open) = Default::default();
        Self { files, typed: None, sources, modules, errors, shared, seconds, open }
    }

    pub fn of_draft(files: &'f dyn Files, path: &'f Path, text: &'f str) -> Self {
        Self { typed: Some((path, text)), ..Self::new(files) }
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, Diagnostic> {
        self.files.read(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Diagnostic::unplaced(format!("there is no file {}", path.display()))
                .help("check its spelling; a path inside a scenario starts from the scenario's own folder"),
            _ => Diagnostic::unplaced(format!("cannot read {}: {error}", path.display())),
        })
    }

    pub fn text(&self, path: &Path) -> Result<String, Diagnostic> {
        if let Some((_, text)) = self.typed.filter(|(typed, _)| *typed == path) {
            return Ok(text.into());
        }
        let bytes = self.bytes(path)?;
        if bytes.len() > TEXT_LIMIT {
            return Err(Diagnostic::unplaced(format!(
                "{} is larger than 4 MB, the limit for a scenario",
                path.display()
            ))
            .help("move long lists of data into a table: table units = \"units.csv\""));
        }
        let (text, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
        let Some(at) = text.find(|letter| letter == '\0' || (damaged && letter == '\u{fffd}')) else {
            return Ok(text.into());
        };
        let line = 1 + text[..at].matches('\n').count();
        Err(Diagnostic::unplaced(format!("{}:{line}: this is not UTF-8 text", path.display()))
            .help("save the file as plain text, with the encoding UTF-8"))
    }

    /// Reads the file called `name`, and all that it names.
    pub fn module(&mut self, name: &str, text: &str) -> usize {
        // An old Mac's line ends become ours, which moves no offset.
        let text = text.split("\r\n").map(|lines| lines.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n");
        let source = self.sources.add(name, text.as_str().into());
        let (file, errors) = match self.typed {
            Some(_) => (oddsmith_syntax::parse_draft(source, &text), Vec::new()),
            None => oddsmith_syntax::parse(source, &text),
        };
        self.errors.extend(errors);
        self.add(source, file)
    }

    pub fn add(&mut self, source: FileId, file: ast::File) -> usize {
        let (id, name) = (self.modules.iter().len(), self.sources.name(source).to_owned());
        if id != MAIN {
            self.errors.extend(not_a_declaration(&file));
        }
        let uses = file.declarations.iter().enumerate().filter_map(|(index, it)| match &it.kind {
            Declared::Use { source, span, defaults } => Some((index, source.clone(), *span, defaults.is_empty())),
            _ => None,
        });
        let uses: Vec<_> = uses.collect();
        self.modules.add(source, file, &mut self.errors);
        let folder = folder(&name).to_owned();
        self.open.push(name);
        for (index, source, span, plain) in uses {
            let loaded = self.rule_set(self.modules.id(id, index), &source, &folder, plain);
            self.errors.extend(loaded.err().map(|error| Diagnostic { span: Some(span), ..error }));
        }
        self.open.pop();
        id
    }

    /// It comes after the rule sets, whose enums bear on what cells mean.
    fn read_tables(&mut self) {
        for id in self.modules.ids() {
            let Declaration { name, kind: Declared::Table { path, sheet, span }, .. } = self.modules.declaration(id)
            else {
                continue;
            };
            let (path, enums) =
                (beside(folder(self.sources.name(span.file)), path), Vec::from_iter(self.modules.enums()));
            let source = (&*path.to_string_lossy(), sheet.as_ref().map(|sheet| &*sheet.name));
            match self.bytes(&path).and_then(|bytes| Table::read((id, &name.name), source, &bytes, &enums)) {
                Ok(table) => self.modules.add_table(table),
                Err(error) => self.errors.push(Diagnostic { span: Some(*span), ..error }),
            }
        }
    }

    /// Files share a rule set, so that its enums and params stand once. A file that uses it twice, or
    /// a rule set that gives it other defaults, gets a copy of its own.
    fn rule_set(&mut self, user: GlobalId, source: &RuleSet, folder: &Path, plain: bool) -> Result<(), Diagnostic> {
        let name = match source {
            RuleSet::BuiltIn(name) => format!("{name} (built in)"),
            RuleSet::Path(path) => beside(folder, path).to_string_lossy().into_owned(),
        };
        if self.open.contains(&name) || self.modules.iter().len() > RULE_SET_LIMIT {
            return Err(Diagnostic::unplaced(format!(
                "{name} uses itself, or is one of over {RULE_SET_LIMIT} rule sets"
            ))
            .help("move what the files share into a rule set that uses none of them"));
        }
        let home = self.modules.home(user);
        let shares = plain || home == MAIN;
        let loaded = self.shared.iter().find(|(known, _)| shares && *known == name).map(|&(_, id)| id);
        let used = match loaded.filter(|id| self.modules[home].uses.iter().all(|(_, used)| used != id)) {
            Some(id) => id,
            None => self.module(&name, &self.rule_set_text(source, &name)?),
        };
        let is_namesake = |&(_, other): &(_, usize)| self.sources.name(self.modules[other].source) == name;
        if loaded != Some(used) && self.modules[home].uses.iter().any(is_namesake) {
            self.seconds.push(used);
        }
        self.modules[used].is_built_in = matches!(source, RuleSet::BuiltIn(_));
        if shares {
            self.shared.push((name, used));
        }
        self.modules[home].uses.push((user, used));
        Ok(())
    }

    fn rule_set_text(&self, source: &RuleSet, path: &str) -> Result<String, Diagnostic> {
        let RuleSet::BuiltIn(name) = source else { return self.text(Path::new(path)) };
        let built_in = self.files.rule_sets();
        built_in.iter().find(|(known, _)| known == &&**name).map(|(_, text)| text.to_string()).ok_or_else(|| {
            let fix =
                format!("`oddsmith rules` lists them; for a file of your own, write use \"{name}.odds\" as {name}");
            Diagnostic::unplaced(format!("there is no built-in rule set called `{name}`")).suggest(
                name,
                built_in.iter().map(|(known, _)| *known),
                &fix,
            )
        })
    }

    /// Does what needs every rule set to have been read.
    pub fn finish(&mut self) {
        self.name_rule_sets();
        self.link_readings();
        self.errors.extend(forks::unused(&self.modules, &self.sources, self.files));
        self.read_tables();
    }

    fn link_readings(&mut self) {
        let name = |module: usize| self.sources.name(self.modules[module].source);
        let readings = || (1..self.modules.iter().len()).filter(|module| !self.seconds.contains(module));
        let first =
            |module| self.shared.iter().map(|&(_, it)| it).chain(readings()).find(|&it| name(it) == name(module));
        for (module, first) in readings().map(|module| (module, first(module))).collect::<Vec<_>>() {
            self.modules[module].reading_of = first.filter(|&first| first != module);
        }
    }

    /// Names each rule set by the shortest way to it from the scenario.
    fn name_rule_sets(&mut self) {
        let mut queue = std::collections::VecDeque::from([MAIN]);
        while let Some(user) = queue.pop_front() {
            for (declaration, used) in self.modules[user].uses.clone() {
                if self.modules[used].prefix.is_empty() {
                    let name = &self.modules.declaration(declaration).name.name;
                    self.modules[used].prefix = format!("{}{name}.", self.modules[user].prefix);
                    queue.push_back(used);
                }
            }
        }
    }
}

fn not_a_declaration(file: &ast::File) -> Option<Diagnostic> {
    let read = file
        .trial
        .iter()
        .filter(|stmt| !matches!(&stmt.kind, StmtKind::Expr(it) if matches!(it.kind, ExprKind::Broken)));
    let spans = read.map(|stmt| stmt.span).chain(file.studies.iter().map(|study| study.span));
    let span: Span =
        spans.chain(file.play.iter().map(|play| play.span)).chain(file.trials.map(|(_, span)| span)).min()?;
    Some(
        Diagnostic::new(span, "a rule set holds only declarations")
            .help("move this into a function, or into the scenario"),
    )
}

fn folder(file: &str) -> &Path {
    Path::new(file).parent().unwrap_or(Path::new(""))
}

/// `path` from `folder`, spelt so that two ways to one file compare equal.
fn beside(folder: &Path, path: &str) -> PathBuf {
    let mut joined = PathBuf::new();
    for part in folder.join(path).components() {
        match (part, joined.components().next_back()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(joined.pop()),
            _ => joined.push(part),
        }
    }
    joined
}
