//! Shows what oddsmith found: in the terminal, and as Markdown, CSV, JSON, charts and a page.
//!
//! `data` rearranges the results, `outline` decides what to say and show, and the other modules each
//! set that in one format. Everything comes back as text or bytes: nothing here prints or writes a file.

mod chart;
mod csv;
mod data;
mod html;
mod json;
mod markdown;
mod moved;
mod number;
mod outline;
pub mod pane;
mod terminal;
mod text;

use oddsmith_results::Results;
use rayon::prelude::*;

pub use csv::{histograms_csv, main_csv, summaries_csv};
pub use html::{IndexEntry, LIVE_NEWS, PAGE, index, live, live_mistake, still, waiting_page};
pub use json::json;
pub use markdown::markdown;
pub use moved::moved;
pub use terminal::{dice, story, summary};
pub use text::{counted, heading, plain};

/// One file of a report.
#[derive(Clone, Debug)]
pub struct File {
    /// Within the report's folder, with `/` between its parts.
    pub path: String,
    pub bytes: Vec<u8>,
}

impl File {
    fn new(path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path: path.into(), bytes: bytes.into() }
    }
}

/// Every file of a scenario's report.
pub fn files(results: &Results) -> Vec<File> {
    let tables_and_json = || {
        let (mut files, json) = rayon::join(|| csv::files(results), || json(results));
        files.push(File::new("results.json", json));
        files
    };
    let outline_and_charts = || {
        let outline = outline::Outline::of(results);
        let charts: Vec<_> = outline.sections.iter().flat_map(|it| it.charts().map(move |chart| (it, chart))).collect();
        let drawn =
            charts.par_iter().flat_map_iter(|(section, chart)| pictures(chart, &outline.title, &section.rests_on()));
        let pictures: Vec<_> = drawn.collect();
        (outline, pictures)
    };
    let (mut files, (outline, pictures)) = rayon::join(tables_and_json, outline_and_charts);
    files.push(File::new(PAGE, html::page(results, &outline, &files)));
    files.extend(pictures);
    files
}

/// The report's page alone, which needs no other file.
pub fn page(results: &Results) -> File {
    File::new(PAGE, html::page(results, &outline::Outline::of(results), &csv::files(results)))
}

fn pictures(chart: &chart::Chart, scenario: &str, rests_on: &str) -> Vec<File> {
    let Some(stem) = &chart.stem else { return Vec::new() };
    let svg = chart.picture(scenario, rests_on);
    vec![
        #[cfg(feature = "png")]
        File::new(format!("charts/{stem}.png"), chart::png::render(&svg)),
        File::new(format!("charts/{stem}.svg"), svg),
    ]
}
