//! What a report says and shows, in order, whatever the format.

mod balance;
mod compare;
mod goals;
mod metric;
mod params;
mod policy;
mod sensitivity;
mod series;
mod stat;
mod sweep;
mod trend;

use oddsmith_results::{Basis, Estimate, Name, Results, Verdict};

use crate::chart::{Chart, Guides, MOST_LINES, Shape};
use crate::data::Sample;
use crate::data::grid::{self, Grid};
use crate::data::histogram::Histogram;
use crate::data::table::Table;
use crate::number::Unit;
use crate::text::Stems;

pub use goals::{goals, verdict_name};
pub use metric::{odds, spread_table};
pub use params::param_tables;
pub use policy::situation;

/// The most charts for the metrics, for all the sweeps together, and for the other studies.
const METRIC_CHARTS: usize = 24;
const SWEEP_CHARTS: usize = 24;
const STUDY_CHARTS: usize = 16;

#[derive(Default)]
pub struct Section {
    pub heading: String,
    /// The designer's own words, in Markdown.
    pub description: String,
    pub topic: Topic,
    /// The findings, most telling first.
    pub sentences: Vec<String>,
    pub blocks: Vec<Block>,
}

/// A metric's or stat's first sentence names it, so that one reads well without its heading.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Topic {
    Metric,
    Stat,
    #[default]
    Study,
}

pub enum Block {
    Note(String),
    /// One chart, or several views of one thing to switch between.
    Charts(Vec<Chart>),
    /// A histogram for the formats that have no charts.
    TextBars(Box<Histogram>),
    Table(Table),
    /// A table for the page only, folded away.
    Detail(Table),
    /// A CSV file of the report, by its path.
    Download(String),
    /// The outcomes of one metric as CSV.
    Outcomes(Name),
}

impl Section {
    pub fn charts(&self) -> impl Iterator<Item = &Chart> {
        self.blocks.iter().flat_map(|block| if let Block::Charts(charts) = block { &charts[..] } else { &[] })
    }
}

/// A design goal's verdict, and the sentence that gives its figures.
pub struct Goal {
    pub verdict: Verdict,
    pub description: String,
    pub sentence: String,
}

pub fn sections(results: &Results) -> Vec<Section> {
    let mut gallery = Gallery { stems: Stems::default(), left: METRIC_CHARTS, refused: false };
    let mut sections = Vec::new();
    let mut add = |mut section: Section, gallery: &mut Gallery| {
        if std::mem::take(&mut gallery.refused) && section.topic == Topic::Study {
            section.blocks.push(Block::Note("There is more than fits here: the CSV files hold all of it.".to_owned()));
        }
        sections.push(section);
    };
    for samples in metrics(results) {
        let section = if samples[0].metric.key.is_empty() { metric::section } else { series::section };
        add(section(results, &samples, &mut gallery), &mut gallery);
    }
    gallery.left = STUDY_CHARTS;
    for stats in
        grouped(results.base.iter().flat_map(|run| run.stats.iter().map(move |stat| (run, stat))), |(_, stat)| {
            stat.figure.name.clone()
        })
    {
        add(stat::section(results, &stats, &mut gallery), &mut gallery);
    }
    let study_charts = gallery.left;
    for (sweep, curves) in results.sweeps.iter().zip(crate::data::curves::all(results)) {
        gallery.left = (SWEEP_CHARTS / results.sweeps.len()).max(2);
        add(sweep::section(sweep, &curves, &mut gallery), &mut gallery);
    }
    gallery.left = study_charts.max(STUDY_CHARTS / 2);
    for found in &results.sensitivities {
        add(sensitivity::section(found, &mut gallery), &mut gallery);
    }
    for found in &results.balances {
        add(balance::section(found, &mut gallery), &mut gallery);
    }
    for found in &results.policies {
        add(policy::section(found, &mut gallery), &mut gallery);
    }
    sections
}

/// The base runs' metrics by name, and by kind where the runs disagree on that.
fn metrics(results: &Results) -> Vec<Vec<Sample<'_>>> {
    grouped(results.base.iter().flat_map(Sample::all), |sample| {
        (sample.metric.name.clone(), std::mem::discriminant(&sample.metric.kind))
    })
}

/// Items with the same name together, in the order in which the names first come.
fn grouped<T, N: Eq + std::hash::Hash>(items: impl Iterator<Item = T>, name: impl Fn(&T) -> N) -> Vec<Vec<T>> {
    let (mut groups, mut places) = (Vec::<Vec<T>>::new(), std::collections::HashMap::new());
    for item in items {
        let place = *places.entry(name(&item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(item);
    }
    groups
}

/// Gives charts their files, and keeps their number within bounds.
pub struct Gallery {
    stems: Stems,
    left: usize,
    /// Whether a chart has been turned away since this was last cleared.
    refused: bool,
}

impl Gallery {
    /// Whether another chart is welcome.
    fn has_room(&mut self) -> bool {
        self.refused |= self.left == 0;
        self.left > 0
    }

    /// The chart, now with files named after `name`.
    fn file(&mut self, name: &str, chart: Chart) -> Chart {
        self.left = self.left.saturating_sub(1);
        Chart { stem: Some(self.stems.claim(name)), ..chart }
    }

    /// A block for one chart, if there is room for it and it has anything to show.
    fn hang(&mut self, name: &str, chart: Chart) -> Option<Block> {
        (chart.grid.cells().next().is_some() && self.has_room()).then(|| Block::Charts(vec![self.file(name, chart)]))
    }
}

/// The shape that suits a grid: curves over numbers, bars for labels, and a heat map where those would crowd.
fn shape_for(grid: &Grid) -> Shape {
    match grid::numbers(&grid.down) {
        Some(_) if grid.columns() <= MOST_LINES => Shape::Lines(Guides::default()),
        None if grid.columns() <= 4 => Shape::Bars,
        _ => Shape::Heat,
    }
}

/// A chart of a grid in the shape that suits it.
fn chart_of(title: &str, measure: &str, grid: &Grid) -> Chart {
    match shape_for(grid) {
        // Names read best down the side.
        Shape::Heat
            if grid::numbers(&grid.down).is_none()
                && (grid.rows() > grid.columns() || grid::numbers(&grid.across).is_some()) =>
        {
            Chart::new(title, measure, &grid.transposed(), Shape::Heat)
        }
        shape => Chart::new(title, measure, grid, shape),
    }
}

/// A figure's name at the start of a sentence, which makes plain if it is the mean of a number.
fn subject(name: &str, is_average: bool) -> String {
    format!("{}{}", if is_average { "Average " } else { "" }, crate::text::strong(name))
}

fn measure_name(unit: Unit) -> &'static str {
    if unit == Unit::Share { "Chance" } else { "Average" }
}

/// A chart's small print: how its figures were worked out, and the share of trials that they rest on.
fn small_print(method: &str, grid: &Grid) -> String {
    format!("{method}.{}", recorded_note(grid.cells().map(|cell| cell.recorded)))
}

/// Gives the range of the shares of trials that recorded something, unless all did.
fn recorded_note(shares: impl Iterator<Item = f64>) -> String {
    let (least, most) = shares.fold((1.0_f64, 0.0_f64), |(least, most), share| (least.min(share), most.max(share)));
    let [from, to] = [least, most].map(crate::number::percent);
    if !crate::number::is_partial(least) {
        String::new()
    } else if from == to {
        format!(" Counts the {from} of trials that recorded it.")
    } else {
        format!(" Counts the trials that recorded it: {from} to {to} of all.")
    }
}

/// Ends a sentence whose figures have no interval to show where they come from.
fn full_stop(estimate: &Estimate) -> &'static str {
    match estimate.basis {
        Basis::Exact => " (exact).",
        Basis::Sampled if estimate.low == estimate.high => " (sampled).",
        _ => ".",
    }
}
