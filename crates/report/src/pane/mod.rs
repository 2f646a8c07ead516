//! The workbench's results, as pieces of HTML that its page can replace one by one, against a pinned run if there is one.

mod pinned;
mod story;
mod tiles;

use askama::Template;
use oddsmith_results::{Basis, Engine, Results};
use serde::Serialize;

pub use story::{Bar, Told};

use crate::data::{self, table::Table};
use crate::html::views::{AnswerView, BlockView, SectionView, Sentence, prose};
use crate::outline::{Answer, Block, Outline, Section, Topic};
use crate::text::{self, Stems};
use crate::{File, csv, number};

pub struct Pane<'a> {
    /// Its sections have the pinned run's figures in them.
    now: Side<'a>,
    pinned: Option<Side<'a>>,
}

struct Side<'a> {
    results: &'a Results,
    outline: Outline,
    /// One for each section. It follows the heading, so that it outlives an edit.
    keys: Vec<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    pub title: String,
    /// This and `answers` and `closing` are HTML.
    pub description: String,
    /// A few words on how the base figures were worked out.
    pub method: String,
    pub is_exact: bool,
    /// How the pinned run differs, or empty.
    pub pinned: String,
    pub tiles: Vec<Piece>,
    pub answers: String,
    /// Those of the base runs, then those of the studies.
    pub sections: Vec<Piece>,
    /// Example trials, and the small print.
    pub closing: String,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Piece {
    pub key: String,
    pub html: String,
    pub heading: String,
    pub is_folded: bool,
}

#[derive(Template)]
#[template(path = "answers.html")]
struct Answers {
    lists: Vec<(&'static str, Vec<Said>)>,
}

/// An answer, and what the pinned run had in its place if that differs.
type Said = (Option<AnswerView>, Option<AnswerView>);

#[derive(Template)]
#[template(path = "closing.html")]
struct Closing<'a> {
    outline: &'a Outline,
}

fn html(template: &impl Template) -> String {
    template.render().expect("a string takes any page")
}

impl<'a> Pane<'a> {
    pub fn new(results: &'a Results, pinned: Option<&'a Results>) -> Self {
        let (mut now, pinned) = (Side::new(results, pinned), pinned.map(|pinned| Side::new(pinned, Some(results))));
        if let Some(pinned) = &pinned {
            let sections = now.outline.sections.iter_mut().zip(&now.keys);
            sections.for_each(|(section, key)| pinned::set_against(section, pinned.section(key)));
        }
        Self { now, pinned }
    }

    /// Unless the results are `complete`, studies that only the pinned run has are taken to be still to come.
    pub fn view(&self, complete: bool) -> View {
        let base = &self.now.results.base;
        let mut own: Vec<_> = self.now.outline.sections.iter().zip(&self.now.keys).collect();
        own.sort_by_cached_key(|(section, _)| self.rank(section));
        let own = own.into_iter().map(|(section, key)| {
            let was = self.pinned.as_ref().and_then(|pinned| pinned.section(key));
            piece(section, key, was.filter(|was| was.sentences != section.sentences), true)
        });
        let gone = self.pinned.iter().flat_map(|pinned| pinned.outline.sections.iter().zip(&pinned.keys));
        let gone = gone.filter(|(_, key)| complete && !self.now.keys.contains(key)).map(|(section, key)| {
            let piece = piece(section, &format!("pinned-{key}"), None, false);
            Piece { heading: format!("Only in the pinned run: {}", piece.heading), is_folded: true, ..piece }
        });
        let trials = base.iter().filter_map(|run| match run.engine {
            Engine::Simulate { trials } => Some(trials),
            Engine::Exact { .. } => None,
        });
        View {
            title: self.now.outline.title.clone(),
            description: prose(&self.now.outline.description),
            method: trials.min().map_or_else(|| data::method(base), |it| format!("{} trials", number::count(it))),
            is_exact: base.iter().all(|run| run.engine.basis() != Basis::Sampled),
            pinned: self.pinned.as_ref().map(|it| pinned::difference(self.now.results, it.results)).unwrap_or_default(),
            tiles: tiles::all(self.now.results, self.pinned.as_ref().map(|pinned| pinned.results)),
            answers: self.answers(),
            sections: own.chain(gone).collect(),
            closing: html(&Closing { outline: &self.now.outline }),
        }
    }

    /// The base runs come first, in the order declared, so that their order does not rest on the studies.
    fn rank(&self, section: &Section) -> usize {
        let Some(run) = self.now.results.base.first().filter(|_| is_of_base(section)) else { return usize::MAX };
        let mut names = run.metrics.iter().map(|it| &it.name).chain(run.stats.iter().map(|it| &it.figure.name));
        let place = names.position(|name| section.topic != Topic::Policy && section.figures.contains(name));
        place.map_or(if section.topic == Topic::Policy { 0 } else { usize::MAX - 1 }, |at| at + 1)
    }

    fn answers(&self) -> String {
        let said = |of: fn(&Outline) -> Vec<&Answer>| -> Vec<Said> {
            let (now, was) = (of(&self.now.outline), self.pinned.as_ref().map_or(Vec::new(), |it| of(&it.outline)));
            let view = |answer: &&Answer| AnswerView {
                anchor: answer.section.map(|section| self.now.keys[section].clone()),
                ..AnswerView::new(answer)
            };
            let said = |at: usize| {
                let words = |answer: &&Answer| (answer.sentence.clone(), answer.mark.map(|mark| mark.words));
                let was = was.get(at).filter(|was| Some(words(was)) != now.get(at).map(words));
                (now.get(at).map(view), was.map(|was| AnswerView::new(was)))
            };
            (0..now.len().max(was.len())).map(said).collect()
        };
        let lists =
            [(self.now.outline.heading, said(of_studies)), ("Design goals", said(|it| it.goals.iter().collect()))];
        html(&Answers { lists: lists.into_iter().filter(|(_, list)| !list.is_empty()).collect() })
    }

    fn section(&self, key: &str) -> Option<&Section> {
        match key.strip_prefix("pinned-") {
            Some(key) => self.pinned.as_ref()?.section(key),
            None => self.now.section(key),
        }
    }

    /// The `nth` chart of a section, as SVG that stands alone.
    pub fn picture(&self, key: &str, nth: usize) -> Option<File> {
        let section = self.section(key)?;
        let chart = section.charts().nth(nth)?;
        let name = Stems::default().claim(&format!("{} {}", chart.title, chart.view));
        Some(File::new(name + ".svg", chart.picture(&self.now.outline.title, &section.rests_on())))
    }

    /// The `nth` table of a section.
    pub fn csv(&self, key: &str, nth: usize) -> Option<File> {
        let section = self.section(key)?;
        let table = section.blocks.iter().filter_map(table_in).nth(nth)?;
        let name = Stems::default().claim(&format!("{} {}", section.heading, table.title));
        Some(File::new(name + ".csv", csv::table(table)))
    }

    /// What one cell of the `nth` chart of a section counts.
    pub fn bar(&self, key: &str, nth: usize, cell: (usize, usize)) -> Option<Bar> {
        Bar::new(self.now.results, self.section(key)?.charts().nth(nth)?, cell)
    }
}

impl<'a> Side<'a> {
    fn new(results: &'a Results, other: Option<&Results>) -> Self {
        let (outline, mut stems) = (Outline::beside(results, other), Stems::default());
        let keys =
            outline.sections.iter().map(|it| stems.claim(&format!("s{} {}", it.topic as u8, it.heading))).collect();
        Self { results, outline, keys }
    }

    fn section(&self, key: &str) -> Option<&Section> {
        Some(&self.outline.sections[self.keys.iter().position(|own| own == key)?])
    }
}

fn table_in(block: &Block) -> Option<&Table> {
    if let Block::Table(table) | Block::Detail(table) = block { Some(table) } else { None }
}

fn is_of_base(section: &Section) -> bool {
    section.topic >= Topic::Policy
}

/// A report folds the base runs away behind an author's conclusions, but they are what a slider moves.
fn is_folded(section: &Section) -> bool {
    if is_of_base(section) { !section.has_exhibit() } else { section.is_minor }
}

/// The answers, but for findings of the base runs, whose sections come first anyway.
fn of_studies(outline: &Outline) -> Vec<&Answer> {
    let is_finding = |answer: &Answer| {
        let section = answer.section.map(|at| &outline.sections[at]);
        section.is_some_and(|section| is_of_base(section) && section.sentences.contains(&answer.sentence))
    };
    outline.answers.iter().filter(|answer| !is_finding(answer)).collect()
}

fn piece(section: &Section, key: &str, pinned: Option<&Section>, can_be_picked: bool) -> Piece {
    let view = SectionView {
        is_by_sliders: is_of_base(section),
        pinned: pinned.iter().flat_map(|pinned| &pinned.sentences).map(|it| Sentence::new(it)).collect(),
        ..SectionView::new(section, key, |block| BlockView::new(block, &section.heading, can_be_picked))
    };
    Piece {
        key: key.to_owned(),
        html: html(&view),
        heading: text::plain(&section.heading),
        is_folded: is_folded(section),
    }
}
