//! What could stand in a place, the likeliest first.

use std::collections::BTreeSet;

use oddsmith_check::builtin::{BUILTINS, FIGURES};
use oddsmith_check::{Builtin, Constant, Draft, Files, GlobalId, Kind, Type};
use oddsmith_syntax::ast::Declared;

use crate::about::{About, first_comment};
use crate::answer::{Category, Choice};
use crate::keywords::{KEYWORDS, Stands};
use crate::names::Names;
use crate::symbol::{Opens, Place, Scope, Symbol};

/// More of a column's labels than anyone would scroll through.
const MOST_LABELS: usize = 2_000;

pub struct Choices<'a> {
    pub draft: &'a Draft,
    pub names: &'a Names,
    /// Where the word starts that is being typed.
    pub from: usize,
}

impl Choices<'_> {
    pub fn at(&self, place: &Place, files: &dyn Files) -> Vec<Choice> {
        let Draft { modules, tree, .. } = self.draft;
        let plain = |label: &str, kind, doc| Choice { label: label.into(), kind, detail: String::new(), doc };
        let label = |label: &str| plain(&escaped(label), Category::Label, String::new());
        self.offer(match place {
            Place::New => Vec::new(),
            Place::RuleSet => {
                return files
                    .rule_sets()
                    .iter()
                    .map(|(name, text)| plain(name, Category::RuleSet, first_comment(text)))
                    .collect();
            }
            Place::Variant => return tree.studies.variants.iter().map(|variant| label(&variant.name)).collect(),
            Place::Cell(table, column) => {
                let cells = modules.table(*table).into_iter().flat_map(|table| table.column(*column));
                let texts = cells.filter_map(|cell| if let Constant::Label(text) = cell { Some(text) } else { None });
                let mut seen = BTreeSet::new();
                return texts
                    .filter(|text| seen.insert(*text))
                    .take(MOST_LABELS)
                    .map(|text| label(&text.replace('{', "{{").replace('}', "}}")))
                    .collect();
            }
            Place::Value { scope, in_study, opens } => self.values(*scope, *in_study, opens),
            Place::Setting(module, with_functions) => {
                let is_param = |id: &GlobalId| modules.is_param(*id) || modules.used_by(*id).is_some();
                let functions = self.declared(*module).filter(|id| *with_functions && modules.is_function(*id));
                self.declared(*module).filter(is_param).chain(functions).map(Symbol::Global).collect()
            }
            Place::Inside(module) => self.declared(*module).map(Symbol::Global).collect(),
            Place::ValueOf(of) => Symbol::values(of).collect(),
            Place::FieldOf(types) => types.iter().flat_map(Symbol::fields).collect(),
            Place::AnyField(owner) => {
                self.likely_types(owner.as_deref()).into_iter().flat_map(Symbol::fields).collect()
            }
            Place::ArgumentOf(callee) => callee.arguments(self.draft),
            Place::Metric(scope) => {
                let is_typed = |at: &usize| {
                    let span = tree.metrics[*at].span;
                    span.file == modules[self.draft.typed].source && span.start as usize == self.from
                };
                let metrics = (0..tree.metrics.len()).filter(|at| !is_typed(at)).map(Symbol::Metric);
                metrics.chain(self.names.in_sight(*scope).cloned()).collect()
            }
        })
    }

    /// For where no name can stand. `before` is all the text up to there.
    pub fn keywords(&self, before: &str) -> Vec<Choice> {
        let first = before.rsplit('\n').next().and_then(|line| line.split_whitespace().next());
        // A study may go on over indented lines.
        let outermost = before.rsplit('\n').find(|line| line.starts_with(char::is_alphabetic));
        let outermost = outermost.and_then(|line| line.split_whitespace().next()).unwrap_or_default();
        let fits = |stands| match (stands, first) {
            (Stands::Within(starts), Some(first)) => starts.contains(&first) || starts.contains(&outermost),
            (_, Some("play" | "at" | "table" | "use" | "title")) => false,
            (Stands::After, Some(_)) | (Stands::Top | Stands::Statement, None) => true,
            _ => false,
        };
        self.offer(keywords(fits).collect())
    }

    fn offer(&self, symbols: Vec<Symbol>) -> Vec<Choice> {
        let mut seen = BTreeSet::new();
        let choice = |symbol: &Symbol| {
            let (label, kind) = (symbol.name(self.draft).to_owned(), symbol.category(self.draft));
            let About { detail, doc, .. } = About::of(symbol, self.draft);
            // A variable hides a const, but neither hides a function.
            let hides_by = (label.clone(), detail.starts_with('('), kind == Category::Argument);
            (!label.is_empty() && seen.insert(hides_by)).then_some(Choice { label, kind, detail, doc })
        };
        symbols.iter().filter_map(choice).collect()
    }

    fn declared(&self, module: usize) -> impl Iterator<Item = GlobalId> {
        let modules = &self.draft.modules;
        (0..modules.file(module).declarations.len()).map(move |index| modules.id(module, index))
    }

    fn values(&self, scope: Scope, in_study: bool, opens: &Opens) -> Vec<Symbol> {
        let Draft { modules, tree, typed, .. } = self.draft;
        let mut all = Vec::new();
        match opens {
            Opens::Statement(Stands::Top) => all.extend(keywords(|it| matches!(it, Stands::Statement | Stands::Top))),
            Opens::ArgumentOf(Symbol::Global(id)) if !modules.is_function(*id) => {
                all.extend(Symbol::Global(*id).arguments(self.draft));
            }
            _ => {}
        }
        all.extend(self.names.in_sight(scope).cloned());
        if in_study {
            all.extend((0..tree.metrics.len()).map(Symbol::Metric));
            all.extend((0..tree.studies.stats.len()).map(Symbol::Stat));
            all.extend(FIGURES.iter().map(Symbol::Builtin));
        } else if let Opens::Statement(Stands::Inside) = opens {
            all.extend(keywords(|it| matches!(it, Stands::Statement | Stands::Inside)));
        }
        all.extend(self.declared(*typed).map(Symbol::Global));
        let reached = modules.reached(*typed);
        all.extend(modules.enums().filter(|of| reached.contains(&modules.home(of.id))).flat_map(Symbol::values));
        if let Opens::ArgumentOf(callee) = opens {
            all.extend(callee.arguments(self.draft));
        }
        all.extend(keywords(|it| it == Stands::Value));
        let can_be_called = |it: &&(Builtin, _)| !(in_study && (it.0.rolls() || it.0.changes()));
        all.extend(BUILTINS.iter().filter(can_be_called).map(|(_, signature)| Symbol::Builtin(signature)));
        all
    }

    /// For the argument of a function that nothing calls yet, or an item whose `for` is still to come. It goes by
    /// what else has that name, as `foe`, `foes` or `Foe`, and failing that it could be any record.
    fn likely_types(&self, owner: Option<&str>) -> Vec<&Type> {
        let modules = &self.draft.modules;
        let is_alike = |name: &str| {
            let rest =
                owner.and_then(|owner| Some(name.to_lowercase().strip_prefix(&owner.to_lowercase())?.to_owned()));
            matches!(rest.as_deref(), Some("" | "s" | "es"))
        };
        let namesakes = self.names.variables.iter().filter_map(|(variable, _)| match variable {
            Symbol::Variable(_, name) if is_alike(&name.name) => self.draft.kind_of(name.span),
            _ => None,
        });
        let is_record = |id: &GlobalId| !matches!(modules.declaration(*id).kind, Declared::Enum(_));
        let all = || modules.ids().filter(is_record).filter_map(|id| modules.type_of(id));
        let likely: Vec<_> =
            namesakes.filter_map(Kind::innermost_record).chain(all().filter(|of| is_alike(&of.name))).collect();
        if likely.is_empty() { all().collect() } else { likely }
    }
}

/// As it is written between quotes.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
}

fn keywords(fits: impl Fn(Stands) -> bool) -> impl Iterator<Item = Symbol> {
    KEYWORDS.iter().filter(move |keyword| fits(keyword.stands)).map(Symbol::Keyword)
}
