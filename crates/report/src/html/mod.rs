//! `report.html`: the whole report in one file that needs no server, no network and no scripts.

mod index;
mod live;
pub mod views;

use askama::Template;
use oddsmith_results::Results;
use rayon::prelude::*;

pub use index::{IndexEntry, index};
pub use live::{LIVE_NEWS, live, live_mistake, still, waiting_page};
use views::{AnswerView, BlockView, Download, SectionView, Sentence, TableView};

use crate::File;
use crate::outline::{Block, Outline, Section};
use crate::text::Stems;

pub const PAGE: &str = "report.html";

/// The most bytes of CSV that the page carries for one download and for all. Larger ones stay beside it.
const DOWNLOAD_BYTES: usize = 40_000;
const ALL_DOWNLOAD_BYTES: usize = 200_000;
/// About how many letters a line of the answers holds.
const LINE: usize = 50;
/// The anchors that the template has of its own.
const ANCHORS: [&str; 5] = ["answers", "more", "examples", "settings", "source"];

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    results: &'a Results,
    outline: &'a Outline,
    description: String,
    answers: Vec<AnswerView>,
    goals: Vec<AnswerView>,
    /// Whether the answers may be too tall to stay in sight.
    is_long: bool,
    /// The sections that stand beside the answers, those that follow, and those that are folded away.
    backing: &'a [SectionView],
    others: &'a [SectionView],
    minor: &'a [SectionView],
    params: Vec<TableView>,
    /// Each line as its code and its comment.
    source: Vec<(&'a str, &'a str)>,
    version: &'static str,
}

pub fn page(results: &Results, outline: &Outline, files: &[File]) -> String {
    // An anchor follows its heading, so that it outlives an edit elsewhere in the scenario.
    let mut stems = Stems::default();
    let headings = outline.sections.iter().map(|section| &*section.heading);
    let anchors: Vec<_> = ANCHORS.into_iter().chain(headings).map(|it| stems.claim(it)).skip(ANCHORS.len()).collect();
    let answer = |(at, answer): (usize, &crate::outline::Answer)| AnswerView {
        number: (outline.answers.len() > 1).then_some(at + 1),
        anchor: answer.section.map(|section| anchors[section].clone()),
        ..AnswerView::new(answer)
    };
    let answers: Vec<_> = outline.answers.iter().enumerate().map(answer).collect();
    let view = |(at, section): (usize, &Section)| SectionView {
        backs: outline.backed_by(at).map(|backed| answers[backed].clone()).collect(),
        sentences: outline.untold(at).map(|sentence| Sentence::new(sentence)).collect(),
        ..SectionView::new(section, &anchors[at], |block| block_view(block, section, results, files))
    };
    let mut sections: Vec<_> = outline.sections.par_iter().enumerate().map(view).collect();
    let mut room = ALL_DOWNLOAD_BYTES;
    for block in sections.iter_mut().flat_map(|view| &mut view.blocks) {
        if let BlockView::Download(download) = block {
            download.csv.take_if(|csv| csv.len() > room);
            room -= download.csv.as_ref().map_or(0, String::len);
        }
    }
    let (backing, rest) = sections.split_at(sections.partition_point(|section| !section.backs.is_empty()));
    let (others, minor) = rest.split_at(rest.partition_point(|section| !section.is_minor));
    let page = Page {
        results,
        outline,
        description: views::prose(&outline.description),
        answers,
        goals: outline.goals.iter().map(AnswerView::new).collect(),
        is_long: outline.answers.iter().chain(&outline.goals).map(|it| it.sentence.len() + LINE).sum::<usize>()
            > 20 * LINE,
        backing,
        others,
        minor,
        params: outline.params.iter().cloned().map(TableView::new).collect(),
        source: results.source.trim_start_matches('\u{feff}').lines().map(code_and_comment).collect(),
        version: env!("CARGO_PKG_VERSION"),
    };
    page.render().expect("a string takes any page")
}

fn block_view(block: &Block, section: &Section, results: &Results, files: &[File]) -> Option<BlockView> {
    let download = |name: String, path: &str, csv: &[u8]| {
        let csv = (csv.len() <= DOWNLOAD_BYTES).then(|| String::from_utf8_lossy(csv).into_owned());
        BlockView::Download(Download { name, path: path.to_owned(), csv })
    };
    Some(match block {
        Block::Download(path) => {
            let file = files.iter().find(|file| file.path == *path)?;
            download(path.trim_start_matches("curves/").to_owned(), path, &file.bytes)
        }
        Block::Outcomes(metric) => {
            download(format!("{metric}.csv"), "histograms.csv", crate::csv::outcomes(results, metric).as_bytes())
        }
        _ => BlockView::new(block, &section.heading, false)?,
    })
}

fn code_and_comment(line: &str) -> (&str, &str) {
    let mut in_text = false;
    let starts_comment = |letter: char| {
        in_text ^= letter == '"';
        letter == '#' && !in_text
    };
    line.split_at(line.find(starts_comment).unwrap_or(line.len()))
}
