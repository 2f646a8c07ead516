//! A series or grid metric in the base runs.

use std::collections::HashSet;

use oddsmith_results::{Estimate, Kind, Metric, Part, Value};

use super::metric::{self, FEWER_BARS, TAIL, spread_table};
use super::section::{Block, Section, Topic};
use super::trend;
use super::words::Words;
use super::writer::{Writer, chart_of, small_print};
use crate::chart::{Chart, MOST_LINES, Shape};
use crate::data::aspect::Aspect;
use crate::data::cube::{self, Cube, Entry};
use crate::data::grid::{self, Cell, Grid, TABLE_ROWS, VARIANT};
use crate::data::histogram::Histogram;
use crate::data::table::Table;
use crate::data::{self, Sample, grouped};
use crate::number::{self, Unit};
use crate::text::{self, strong};

/// A long series is shown where at least this share of the trials that ever record it still do.
const RARE: f64 = 1e-3;
const MOST_PANELS: usize = 4;
/// The most keys that get a histogram on the page.
const MOST_HISTOGRAMS: usize = 10;

pub fn section(all: &[Sample], writer: &mut Writer) -> Section {
    let (name, results, words) = (&all[0].metric.name, writer.results, writer.words);
    let mut section = writer.section_on(Topic::Metric, Part::Metrics, name);
    let samples = common(all);
    let Some(first) = samples.first() else {
        section.sentences.push(format!("{} was not recorded in any trial.", strong(&section.heading)));
        return Section { is_minor: true, ..section };
    };
    let keys = data::key_names(results, first.metric);
    let series = Series { samples: &samples, keys, has_variants: results.base.len() > 1, words };
    let mut is_cut = samples.len() < all.iter().filter(|sample| sample.metric.recorded > 0.0).count();
    // With one run and one key, one table has room for every aspect and for the spread too.
    let has_spread = !series.has_variants && series.keys.len() == 1 && !matches!(first.metric.kind, Kind::Label(_));
    for (place, aspect) in Aspect::all_of(samples.iter().copied()).into_iter().enumerate() {
        let outcomes = aspect.outcome_axis(&first.metric.kind);
        let cube = series.cube(aspect, aspect.unit(*first), outcomes, |sample, key| aspect.entries(sample, &[], key));
        section.sentences.extend(trend::of_figure(name, Some(&first.metric.kind), aspect, &cube, words));
        is_cut |= cube.panel_count() > MOST_PANELS;
        for panel in 0..cube.panel_count().min(MOST_PANELS) {
            let (grid, at) = (cube.grid(panel, 41), cube.describe(2, &cube.panel_place(panel)));
            let title = text::placed(&aspect.of(&section.heading), &at);
            if aspect != Aspect::Rest {
                section.blocks.extend(series.chart(
                    aspect,
                    &title,
                    &text::placed(&aspect.of(name), &at),
                    &grid,
                    writer,
                ));
            }
            if !has_spread {
                section.blocks.push(Block::Table(grid.table().titled(if title == section.heading {
                    ""
                } else {
                    &title
                })));
            } else if place == 0 {
                section.blocks.push(Block::Table(series.spread(&grid)));
            }
        }
    }
    if let Some(chart) = series.share_chart(&section.heading) {
        section.blocks.extend(writer.chart_block(&format!("{name} recorded"), chart));
    }
    section.blocks.extend(series.histograms(&section.heading, writer));
    if is_cut {
        section.blocks.push(Block::Note("Some of it is left out here. All of it is in summary.csv.".to_owned()));
    }
    section.blocks.push(Block::Download("summary.csv".to_owned()));
    section
}

fn key_of(metric: &Metric) -> String {
    metric.key.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")
}

/// The members at the keys that enough trials record: an open-ended series otherwise trails off into noise.
/// A key keeps all its variants or none, or one would seem to lead where the others were only left out.
fn common<'a>(all: &[Sample<'a>]) -> Vec<Sample<'a>> {
    let is_long = all.len() > 12 && all[0].metric.key.iter().all(|key| key.as_number().is_some());
    let least = if is_long { RARE * all.iter().map(|sample| sample.metric.recorded).fold(0.0, f64::max) } else { 0.0 };
    let keys: HashSet<_> = all.iter().filter(|it| it.metric.recorded > least).map(|it| key_of(it.metric)).collect();
    all.iter().filter(|it| it.metric.recorded > 0.0 && keys.contains(&key_of(it.metric))).copied().collect()
}

struct Series<'a> {
    samples: &'a [Sample<'a>],
    keys: Vec<&'a str>,
    has_variants: bool,
    words: Words<'a>,
}

impl Series<'_> {
    /// A cube by the keys, the variants and perhaps one more axis. `entries` is given the values of the first two.
    fn cube(
        &self,
        aspect: Aspect,
        unit: Unit,
        last: Option<&str>,
        entries: impl Fn(Sample, &[Value]) -> Vec<Entry>,
    ) -> Cube {
        let axes: Vec<&str> =
            self.keys.iter().copied().chain(self.has_variants.then_some(VARIANT)).chain(last).collect();
        let entries = self.samples.iter().flat_map(|&sample| {
            let variant = self.has_variants.then(|| Value::Label(sample.variant()));
            entries(sample, &sample.metric.key.iter().cloned().chain(variant).collect::<Vec<_>>())
        });
        let name = &self.samples[0].metric.name;
        let mut cube = Cube::new(name, unit, Vec::new(), &axes, entries.collect());
        self.words.relabel(&mut cube, &aspect.of(&self.words.figure(name)));
        cube
    }

    /// A grid with one figure for each member.
    fn grid(&self, unit: Unit, cell: impl Fn(Sample) -> Option<Cell>) -> Grid {
        let entry = |sample: Sample, values: &[Value]| {
            cell(sample).map(|cell| Entry { place: Vec::new(), values: values.to_vec(), cell }).into_iter().collect()
        };
        self.cube(Aspect::Mean, unit, None, entry).grid(0, 41)
    }

    fn method(&self) -> String {
        data::method(self.samples.iter().map(|sample| sample.run))
    }

    fn chart(&self, aspect: Aspect, title: &str, file: &str, grid: &Grid, writer: &mut Writer) -> Option<Block> {
        let metric = self.samples[0].metric;
        let measure = &self.words.measure(aspect, &metric.name, Some(&metric.kind));
        let note = small_print(&self.method(), grid);
        if self.keys.len() == 2 {
            // Names run down the side, as they do in the table.
            let grid = if grid::numbers(&grid.down).is_none() { &grid.transposed() } else { grid };
            return writer
                .chart_block(&format!("{file} grid"), Chart::new(title, measure, grid, Shape::Heat).noted(&note));
        }
        let (chart, file) = (chart_of(title, measure, grid).noted(&note), format!("{file} series"));
        let has_bands =
            grid.unit == Unit::Number && aspect != Aspect::Events && self.samples.iter().any(Sample::varies);
        if !has_bands || !matches!(chart.shape, Shape::Lines { .. }) || grid.cells().next().is_none() {
            return writer.chart_block(&file, chart);
        }
        let medians = self.grid(Unit::Median, |sample| {
            let [low, value, high] = [10, 50, 90].map(|which| sample.percentile(which));
            let estimate = Estimate { value: value?, low: low?, high: high?, basis: sample.run.engine.basis() };
            Some(Cell::new(estimate, sample.metric.recorded))
        });
        let median = self.words.measure(Aspect::Median, &metric.name, None);
        let bands =
            chart_of(title, &format!("{median}, and the band from 10% to 90% of trials"), &medians).noted(&note);
        let averages = (aspect == Aspect::Mean).then(|| chart.viewed("Average"));
        let mut views: Vec<_> = [bands.viewed("Median")].into_iter().chain(averages).collect();
        // The median of a small count moves in a few jumps, which hide the trend.
        if grouped(medians.cells(), |cell| cell.estimate.value.to_bits()).len() * 4 < medians.rows() {
            views.reverse();
        }
        writer.views_block(&file, views)
    }

    /// The outcomes at each key, or at some that are evenly spread.
    fn histograms(&self, heading: &str, writer: &mut Writer) -> Option<Block> {
        let members = grouped(self.samples.iter().copied(), |sample| key_of(sample.metric));
        if self.keys.len() > 1 || self.samples[0].metric.kind != Kind::Number || members[0].len() > MOST_LINES {
            return None;
        }
        let keys = cube::distinct(&self.words.param(self.keys[0]), self.samples.iter().map(|it| &it.metric.key[0]));
        let mut worded = keys.clone();
        self.words.reword(&mut worded);
        let view = |at: usize| {
            let samples = members.iter().find(|samples| key_of(samples[0].metric) == keys.values[at].to_string())?;
            samples.iter().find(|sample| sample.varies())?;
            let histogram = Histogram::beside(heading, samples, &writer.twins(samples[0].metric), FEWER_BARS, TAIL)?;
            let title = text::placed(heading, &grid::named(&worded, at));
            let chart = metric::views(&title, samples, &histogram, &self.method()).swap_remove(0);
            Some(chart.viewed(&text::capital(&grid::named(&worded, at).replace(" = ", " "))))
        };
        let views: Vec<_> = grid::some_places(&keys, MOST_HISTOGRAMS).into_iter().filter_map(view).collect();
        views.first()?;
        writer.views_block(&format!("{} histogram", self.samples[0].metric.name), views)
    }

    /// How many trials get as far as each key, if some do not.
    fn share_chart(&self, heading: &str) -> Option<Chart> {
        if self.keys.len() > 1 || !self.samples.iter().any(|sample| number::is_partial(sample.metric.recorded)) {
            return None;
        }
        let shares = self
            .grid(Unit::Share, |sample| Some(Cell::new(data::chance(sample.run, 1.0, sample.metric.recorded), 1.0)));
        let chart = chart_of(&format!("{heading}: the trials that get this far"), "Share of trials", &shares);
        Some(chart.noted(&small_print(&self.method(), &shares)))
    }

    /// Each member's figures and spread.
    fn spread(&self, means: &Grid) -> Table {
        let keys = grid::axis(self.keys[0], self.samples.iter().map(|sample| sample.metric.key[0].clone()));
        let shown: Vec<_> = grid::some_places(&keys, TABLE_ROWS).into_iter().map(|place| self.samples[place]).collect();
        let table =
            spread_table(&means.down.param, &shown, |sample| self.words.value(&sample.metric.key[0]).to_string());
        table.noted(&means.thinned(TABLE_ROWS, 1).left_out())
    }
}
