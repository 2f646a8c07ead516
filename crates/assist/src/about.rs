//! What there is to say of a symbol, in a designer's words.

use oddsmith_check::builtin::Signature;
use oddsmith_check::{Constant, Draft, GlobalId, Kind, Type};
use oddsmith_syntax::ast::{Declared, Expr, Ident, Recording};
use oddsmith_syntax::{Piece, Span};

use crate::symbol::Symbol;

/// The most letters of code that are quoted, which fit a line or two of a tip.
const LONGEST_QUOTE: usize = 90;
/// How many of a column's cells show what it holds.
const SAMPLES: usize = 4;

pub struct About {
    /// Much as it is declared.
    pub title: String,
    /// For beside its name in a list.
    pub detail: String,
    pub doc: String,
}

impl About {
    pub fn of(symbol: &Symbol, draft: &Draft) -> Self {
        let (writer, name) = (Writer { draft }, symbol.name(draft));
        match symbol {
            Symbol::Global(id) => writer.global(*id),
            Symbol::Variable(word, Ident { span, .. }) => {
                let kind = draft.kind_of(*span);
                let (title, doc) = match word {
                    None => (name.into(), "An argument of this function.".into()),
                    Some("for") => (format!("for {name}"), String::new()),
                    Some(word) => (format!("{word} {name}"), writer.comment(*span)),
                };
                Self::new(title, briefly(kind), [in_full(kind), doc])
            }
            Symbol::Value(of, at) => {
                let comment = match &draft.modules.declaration(of.id).kind {
                    Declared::Enum(values) => writer.comment(values[*at].span),
                    _ => String::new(),
                };
                let among = format!("A value of {}: {}.", of.name, listed(of));
                Self::new(format!("{}.{name}", of.name), of.name.to_string(), [among, comment])
            }
            Symbol::Field(of, at) => writer.field(of, *at),
            Symbol::Metric(at) => {
                let metric = &draft.tree.metrics[*at];
                let keys = metric.keys.iter().map(|key| writer.quote(*key)).collect::<Vec<_>>().join(", ");
                let keys = if keys.is_empty() { keys } else { format!("[{keys}]") };
                let (each, when) = match metric.recording {
                    Recording::Once => ("", "in each trial"),
                    Recording::Each => ("each ", "for each event"),
                    Recording::Total => ("", "added up over each trial"),
                };
                let what = if metric.kind == Kind::Bottom { "a value".into() } else { metric.kind.to_string() };
                let doc = [format!("A metric: {what} {when}."), writer.comment(metric.span)];
                Self::new(format!("record {each}{name}{keys}"), format!("metric{keys}"), doc)
            }
            Symbol::Stat(at) => {
                let stat = &draft.tree.studies.stats[*at];
                let title = format!("stat {name} = {}", writer.quote(stat.formula.span));
                Self::new(title, "stat".into(), ["A figure over all trials.".into(), stat.description.clone()])
            }
            Symbol::Builtin(Signature { params, help, .. }) => {
                let params = format!("({})", params.join(", "));
                Self::new(format!("{name}{params}"), params, [help.to_string()])
            }
            Symbol::Argument(_, callee) => {
                let whole = Self::of(callee, draft);
                Self { detail: format!("argument of {}", callee.name(draft)), ..whole }
            }
            Symbol::Keyword(it) => {
                Self::new(it.example.into(), String::new(), [it.help.into(), format!("`{}`", it.example)])
            }
        }
    }

    fn new(title: String, detail: String, paragraphs: impl IntoIterator<Item = String>) -> Self {
        Self { title, detail, doc: paragraphs.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n") }
    }
}

struct Writer<'d> {
    draft: &'d Draft,
}

impl Writer<'_> {
    fn global(&self, id: GlobalId) -> About {
        let Draft { modules, tree, sources, .. } = self.draft;
        let (declaration, global) = (modules.declaration(id), tree.global(id));
        let (name, kind, comment) = (&global.name, self.draft.kind_of(global.span), self.comment(global.span));
        let members = || modules.type_of(id).map(listed).unwrap_or_default();
        let set =
            tree.param(id).into_iter().flat_map(|param| &param.overrides).map(|it| {
                format!("A `use` line sets `{} = {}`.", self.quote(it.param.span), self.quote(it.value.span))
            });
        let (title, detail, what) = match &declaration.kind {
            Declared::Const(value) => {
                (format!("const {name} = {}", self.quote(value.span)), briefly(kind), in_full(kind))
            }
            Declared::Param { default, range } => {
                let range = range.as_ref().map_or(String::new(), |range| format!(" in {}", self.quote(range.span)));
                let value = format!("= {}{range}", self.quote(default.span));
                let title = global.title.as_ref().map_or(String::new(), |title| format!("{title}. "));
                (format!("param {name} {value}"), value, title + &in_full(kind))
            }
            Declared::Table { path, .. } => {
                let what = match modules.table(id).map(|table| table.rows.parts().len()) {
                    Some(1) => format!("One row, with the columns {}.", members()),
                    Some(rows) => format!("{rows} rows, with the columns {}.", members()),
                    None => "It has not been read.".into(),
                };
                (format!("table {name} = \"{path}\""), "table".into(), what)
            }
            Declared::Enum(_) => (format!("enum {name}"), "enum".into(), format!("The list of {}.", members())),
            Declared::Type(fields) => {
                let fields = self.params(fields.iter().map(|(field, default)| (field, Some(default))));
                (format!("type {name} {{ {fields} }}"), format!("({fields})"), "A kind of record.".into())
            }
            Declared::Function(function) => {
                let params = self.params(function.params.iter().map(|(param, default)| (param, default.as_ref())));
                let gives = self.draft.result_of(function).map_or(String::new(), |kind| format!("Gives {kind}."));
                (format!("fn {name}({params})"), format!("({params})"), gives)
            }
            Declared::Use { .. } => {
                let about = modules.used_by(id).map(|used| first_comment(sources.text(modules[used].source)));
                (format!("use {name}"), "rule set".into(), about.unwrap_or_default())
            }
        };
        About::new(title, detail, [what, comment].into_iter().chain(set))
    }

    fn field(&self, of: &Type, at: usize) -> About {
        let Draft { modules, tree, .. } = self.draft;
        let kind = tree.global(of.id).fields.get(at).filter(|kind| **kind != Kind::Bottom);
        let name = format!("{}.{}", of.name, of.members[at]);
        if let Declared::Type(fields) = &modules.declaration(of.id).kind {
            let (field, default) = &fields[at];
            let title = format!("{name} = {}", self.quote(default.span));
            return About::new(title, briefly(kind), [in_full(kind), self.comment(field.span)]);
        }
        let mut samples = Vec::new();
        let cells = modules.table(of.id).into_iter().flat_map(|table| table.column(at));
        for cell in cells.filter(|cell| !matches!(cell, Constant::Blank(_))) {
            if samples.len() == SAMPLES {
                break;
            }
            samples.extend(Some(cell).filter(|cell| !samples.contains(cell)));
        }
        let samples = samples.iter().map(|cell| shortened(&cell.to_string())).collect::<Vec<_>>().join(", ");
        let holds = kind.map_or("with no cell filled in".into(), |kind| format!("each cell {kind}, such as {samples}"));
        About::new(name, briefly(kind), [format!("A column of {}, {holds}.", of.name)])
    }

    fn params<'p>(&self, params: impl Iterator<Item = (&'p Ident, Option<&'p Expr>)>) -> String {
        let param = |(Ident { name, .. }, default): (&Ident, Option<&Expr>)| {
            default.map_or(name.to_string(), |default| format!("{name} = {}", self.quote(default.span)))
        };
        params.map(param).collect::<Vec<_>>().join(", ")
    }

    /// On one line, without its comments.
    fn quote(&self, span: Span) -> String {
        let code =
            self.draft.sources.snippet(span).lines().take(LONGEST_QUOTE).map(|line| split_comment(line).0.trim());
        shortened(&code.collect::<Vec<_>>().join(" "))
    }

    /// The comment above the name at `span`, or else the one after it, if it is what its line is about.
    fn comment(&self, span: Span) -> String {
        let Some((before, after)) = self.draft.sources.text(span.file).split_at_checked(span.start as usize) else {
            return String::new();
        };
        let mut lines = before.rsplit('\n').map(str::trim);
        if lines.next().is_some_and(|lead| !lead.chars().all(|letter| letter.is_alphabetic() || letter == ' ')) {
            return String::new();
        }
        let is_ruler = |line: &&str| line.contains("---") || line.contains("===");
        let mut above: Vec<_> =
            lines.take_while(|line| line.starts_with('#') && !is_ruler(line)).map(words_of).collect();
        above.reverse();
        let trailing = || words_of(split_comment(after.lines().next().unwrap_or_default()).1).into();
        if above.is_empty() { trailing() } else { above.join(" ") }
    }
}

/// The line that a rule set opens with.
pub fn first_comment(text: &str) -> String {
    text.lines().next().filter(|line| line.starts_with('#')).map(words_of).unwrap_or_default().into()
}

fn words_of(comment: &str) -> &str {
    comment.trim_start_matches('#').trim()
}

fn split_comment(line: &str) -> (&str, &str) {
    match oddsmith_syntax::pieces(line).pop() {
        Some((range, Piece::Comment | Piece::Description)) => line.split_at(range.start),
        _ => (line, ""),
    }
}

fn shortened(text: &str) -> String {
    text.char_indices().nth(LONGEST_QUOTE).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}

fn listed(of: &Type) -> String {
    of.members.iter().map(|member| format!("`{member}`")).collect::<Vec<_>>().join(", ")
}

/// Such as "list of Hero".
fn briefly(kind: Option<&Kind>) -> String {
    match kind {
        Some(Kind::Record(of) | Kind::Enum(of)) => of.name.to_string(),
        Some(kind) => kind.to_string().trim_start_matches("a ").replace('`', ""),
        None => String::new(),
    }
}

fn in_full(kind: Option<&Kind>) -> String {
    let Some(kind) = kind else { return String::new() };
    let fields = kind.innermost_record().map_or(String::new(), |of| format!(", with the fields {}", listed(of)));
    sentence(&format!("{kind}{fields}"))
}

pub fn sentence(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}
