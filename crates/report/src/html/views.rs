//! The pieces of a page, ready for its templates.

use askama::Template;
use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

use crate::chart::{self, Chart, NARROW, WIDE};
use crate::data::table::Table;
use crate::outline::{self, Answer, Block, Mark, Section};
use crate::{markdown, text};

/// A longer table is folded away under its title.
const MOST_OPEN_ROWS: usize = 21;

/// A description's Markdown as HTML that can neither run nor fetch anything.
pub fn prose(description: &str) -> String {
    let safe = markdown::description(description);
    let tame = |event| match event {
        // Turning one thing into text can bring out another.
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::Heading { .. }) => {
            Event::Start(Tag::Heading { level: HeadingLevel::H3, id: None, classes: Vec::new(), attrs: Vec::new() })
        }
        Event::End(TagEnd::Heading(_)) => Event::End(TagEnd::Heading(HeadingLevel::H3)),
        event if markdown::is_unsafe(&event) => Event::Text("".into()),
        event => event,
    };
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, Parser::new(&safe).map(tame));
    html
}

#[derive(Clone, Template)]
#[template(
    ext = "html",
    source = "{% for (is_strong, span) in spans %}{% if is_strong %}<b>{{ span }}</b>{% else %}{{ span }}{% endif %}{% endfor %}"
)]
pub struct Sentence {
    spans: Vec<(bool, String)>,
}

impl Sentence {
    pub fn new(sentence: &str) -> Self {
        // A figure stays on one line with its interval, and a name with its value.
        Self {
            spans: text::spans(&sentence.replace(" ± ", "\u{a0}±\u{a0}").replace(" = ", "\u{a0}=\u{a0}")).collect()
        }
    }
}

/// As a template, it is its mark and its sentence.
#[derive(Clone, Template)]
#[template(
    ext = "html",
    source = r#"{% if let Some(mark) = mark %}<span class="mark {{ outline::verdict_name(*mark.tone) }}">{{ mark.words }}</span> {% endif %}{{ sentence|safe }}"#
)]
pub struct AnswerView {
    pub number: Option<usize>,
    /// Of the section that backs it.
    pub anchor: Option<String>,
    pub mark: Option<Mark>,
    pub description: String,
    pub sentence: Sentence,
}

impl AnswerView {
    pub fn new(answer: &Answer) -> Self {
        let (description, sentence) = (prose(&answer.description), Sentence::new(&answer.sentence));
        Self { number: None, anchor: None, mark: answer.mark, description, sentence }
    }
}

#[derive(Template)]
#[template(path = "section.html")]
pub struct SectionView {
    pub anchor: String,
    pub heading: String,
    pub backs: Vec<AnswerView>,
    pub description: String,
    pub settings: String,
    pub assumptions: String,
    pub sentences: Vec<Sentence>,
    /// What a pinned run said here, if that differs.
    pub pinned: Vec<Sentence>,
    pub blocks: Vec<BlockView>,
    pub is_minor: bool,
    /// Whether its settings are in sight anyway.
    pub is_by_sliders: bool,
}

impl SectionView {
    pub fn new(section: &Section, anchor: &str, view: impl Fn(&Block) -> Option<BlockView>) -> Self {
        Self {
            anchor: anchor.to_owned(),
            heading: text::plain(&section.heading),
            backs: Vec::new(),
            description: prose(&section.description),
            settings: text::plain(&section.settings),
            assumptions: text::plain(&section.assumptions),
            sentences: section.sentences.iter().map(|sentence| Sentence::new(sentence)).collect(),
            pinned: Vec::new(),
            blocks: section.blocks.iter().filter_map(view).collect(),
            is_minor: section.is_minor,
            is_by_sliders: false,
        }
    }
}

pub enum BlockView {
    Note(String),
    Charts(Vec<FigureView>),
    Table(TableView),
    Download(Download),
}

impl BlockView {
    /// `None` for a download, and for what is only for a terminal.
    pub fn new(block: &Block, heading: &str, can_be_picked: bool) -> Option<Self> {
        Some(match block {
            Block::Note(note) => Self::Note(text::plain(note)),
            Block::Charts(charts) => {
                Self::Charts(charts.iter().map(|chart| FigureView::new(chart, heading, can_be_picked)).collect())
            }
            Block::Table(table) => Self::Table(TableView::new(table.clone())),
            Block::Detail(table) => Self::Table(TableView { is_folded: true, ..TableView::new(table.clone()) }),
            Block::TextBars(_) | Block::Download(_) | Block::Outcomes(_) => return None,
        })
    }
}

pub struct Download {
    pub name: String,
    /// The file beside the page, for when the page does not carry the text.
    pub path: String,
    pub csv: Option<String>,
}

#[derive(Template)]
#[template(path = "table.html")]
pub struct TableView {
    pub table: Table,
    pub numeric: Vec<bool>,
    pub is_folded: bool,
}

impl TableView {
    pub fn new(mut table: Table) -> Self {
        for cell in table.header.iter_mut().chain(table.rows.iter_mut().chain(&mut table.pinned).flatten()).chain([
            &mut table.title,
            &mut table.across,
            &mut table.note,
        ]) {
            *cell = text::plain(cell);
        }
        Self { numeric: table.numeric_columns(), is_folded: table.rows.len() > MOST_OPEN_ROWS, table }
    }

    fn pinned(&self, row: &usize, column: &usize) -> Option<&String> {
        self.table.pinned.get(*row).map(|cells| &cells[*column]).filter(|cell| !cell.is_empty())
    }
}

pub struct FigureView {
    pub view: String,
    /// Empty if the section's heading already says it.
    pub title: String,
    pub note: String,
    /// As JSON.
    pub tips: String,
    /// For a desk and for a phone.
    pub drawings: [DrawingView; 2],
}

pub struct DrawingView {
    pub class: &'static str,
    pub svg: String,
    /// Where the marks are, in thousandths of the width and of the height.
    pub xs: String,
    pub ys: String,
    /// Those whose trials can be told, in the same units. Each is its row, its column, and its left, top, right and foot.
    pub marks: String,
}

impl FigureView {
    fn new(chart: &Chart, heading: &str, can_be_picked: bool) -> Self {
        let list = |shares: Vec<f64>| {
            shares.iter().map(|share| format!("{:.0}", share * 1000.0)).collect::<Vec<_>>().join(" ")
        };
        let drawings = [("wide", WIDE), ("narrow", NARROW)].map(|(class, width)| {
            let drawing = chart.drawing(width);
            let picked = |&chart::Mark { cell: (row, column), corners: [(left, top), (right, foot)] }| {
                chart.grid.cell(row, column).filter(|cell| can_be_picked && cell.has_trial(chart.grid.unit))?;
                Some(format!("{row} {column} {}", list(vec![left, top, right, foot])))
            };
            let marks = drawing.marks.iter().filter_map(picked).collect::<Vec<_>>().join(",");
            DrawingView { class, svg: drawing.svg, xs: list(drawing.spots.xs), ys: list(drawing.spots.ys), marks }
        });
        let title = if chart.title == heading { String::new() } else { text::plain(&chart.title) };
        // With `<` spelled as an escape, no label can end the script element that holds the tips.
        let tips = serde_json::json!(chart.tips()).to_string().replace('<', "\\u003c");
        Self { view: text::plain(&chart.view), title, note: text::plain(&chart.note), tips, drawings }
    }
}
