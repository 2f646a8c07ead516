//! What the writers of sections share: the names that people read, and a bounded number of charts.

use std::collections::{HashMap, HashSet};

use oddsmith_results::{Basis, Metric, Name, Part, Results, Value};

use super::footing;
use super::section::{Block, Section, Topic};
use super::words::Words;
use crate::chart::{Chart, Guides, MOST_LINES, Shape};
use crate::data::Sample;
use crate::data::grid::{self, Grid};
use crate::number::{self, Unit};
use crate::text::{self, Stems};

/// So few labels read best in the order in which the designer wrote them. More are ranked.
pub const FEW_LABELS: usize = 5;

pub struct Writer<'a> {
    pub results: &'a Results,
    /// Those that these will be shown against.
    other: Option<&'a Results>,
    pub words: Words<'a>,
    /// The order in which each swept param's labels were first shown.
    pub orders: HashMap<Name, Vec<Value>>,
    /// The metrics and stats whose descriptions a sweep has given.
    pub described: HashSet<Name>,
    /// Whether there are so many histograms that each should be small.
    pub is_crowded: bool,
    pub charts_left: usize,
    stems: Stems,
}

impl<'a> Writer<'a> {
    pub fn new(results: &'a Results, other: Option<&'a Results>) -> Self {
        let is_crowded = results.base.iter().flat_map(|run| &*run.metrics).filter(|it| it.key.is_empty()).count() > 20;
        Self {
            results,
            other,
            is_crowded,
            words: Words(results),
            orders: HashMap::new(),
            described: HashSet::new(),
            charts_left: 0,
            stems: Stems::default(),
        }
    }

    /// An empty section about one part of the results.
    pub fn section(&self, topic: Topic, part: Part, heading: &str, description: &str) -> Section {
        let footing = self.results.footing(&part);
        Section {
            heading: text::capital(heading),
            description: description.to_owned(),
            settings: footing.map(|footing| footing::settings(footing, self.words)).unwrap_or_default(),
            assumptions: footing.map(|footing| footing::assumptions(footing, self.words)).unwrap_or_default(),
            topic,
            part: Some(part),
            ..Section::default()
        }
    }

    /// An empty section about one metric or stat of the base runs.
    pub fn section_on(&self, topic: Topic, part: Part, name: &Name) -> Section {
        let section = self.section(topic, part, &self.words.figure(name), self.results.description_of(name));
        Section { figures: vec![name.clone()], ..section }
    }

    /// The same metric in the base runs of the other results.
    pub fn twins(&self, metric: &Metric) -> Vec<Sample<'a>> {
        let all = self.other.into_iter().flat_map(|other| &other.base).flat_map(Sample::all);
        all.filter(|twin| twin.metric.name == metric.name && twin.metric.key == metric.key).collect()
    }

    pub fn allow_charts(&mut self, count: usize) {
        self.charts_left = count;
    }

    /// A block for one chart, with files named after `name`. There is none if its figures are all the same.
    pub fn chart_block(&mut self, name: &str, chart: Chart) -> Option<Block> {
        if chart.grid.is_level() { None } else { self.views_block(name, vec![chart]) }
    }

    /// A block for several views, if there is room. The first gets the files.
    pub fn views_block(&mut self, name: &str, mut views: Vec<Chart>) -> Option<Block> {
        self.charts_left = self.charts_left.checked_sub(1)?;
        self.file(name, &mut views[0]);
        Some(Block::Charts(views))
    }

    /// Gives a chart files that are named after `name`.
    pub fn file(&mut self, name: &str, chart: &mut Chart) {
        chart.stem = Some(self.stems.claim(name));
    }
}

/// A chart in the shape that suits a grid: curves over numbers, bars for labels, and a heat map where those would crowd.
pub fn chart_of(title: &str, measure: &str, grid: &Grid) -> Chart {
    match grid::numbers(&grid.down) {
        Some(_) if grid.columns() <= MOST_LINES => Chart::new(title, measure, grid, Shape::Lines(Guides::default())),
        None if grid.columns() <= 4 => Chart::new(title, measure, grid, Shape::Bars),
        // Names read best down the side.
        None if grid.rows() >= grid.columns().min(MOST_LINES) || grid::numbers(&grid.across).is_some() => {
            Chart::new(title, measure, &grid.transposed(), Shape::Heat)
        }
        _ => Chart::new(title, measure, grid, Shape::Heat),
    }
}

pub fn measure_name(unit: Unit) -> &'static str {
    if unit == Unit::Share { "Chance" } else { "Average" }
}

/// A chart's small print: how its runs were worked out, and the share of trials that its figures rest on.
pub fn small_print(method: &str, grid: &Grid) -> String {
    // A stat of an exact run may read other runs.
    let is_sampled = grid.cells().any(|cell| cell.estimate.basis == Basis::Sampled);
    let method = if is_sampled && method == "Exact" { "Sampled" } else { method };
    format!("{method}.{}", recorded_note(grid.cells().map(|cell| cell.recorded)))
}

/// Gives the range of the shares of trials that recorded something, unless all did.
pub fn recorded_note(shares: impl Iterator<Item = f64>) -> String {
    let (least, most) = shares.fold((1.0_f64, 0.0_f64), |(least, most), share| (least.min(share), most.max(share)));
    let [from, to] = [least, most].map(number::percent);
    if !number::is_partial(least) {
        String::new()
    } else if from == to {
        format!(" Counts the {from} of trials that recorded it.")
    } else {
        format!(" Counts the trials that recorded it: {from} to {to} of all.")
    }
}
