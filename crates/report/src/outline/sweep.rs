//! A sweep: a section for each figure, with its curves, heat maps or bars, and their tables.

use oddsmith_results::{Axis, Estimate, Name, Part, Point, Results, Setting, Sweep, Value};

use super::section::{Block, Section, Topic};
use super::words::Words;
use super::writer::{FEW_LABELS, Writer, chart_of, measure_name, small_print};
use super::{stat, trend};
use crate::chart::{Chart, Shape};
use crate::data::aspect::Aspect;
use crate::data::cube::{self, Cube};
use crate::data::curves::{self, Curve};
use crate::data::grid::{self, Cell, Grid, OUTCOME, TABLE_ROWS};
use crate::data::grouped;
use crate::data::table::Table;
use crate::number::{self, Unit};
use crate::text;

/// The most metrics and stats of one sweep that are shown, and the most panels of each.
const MOST_CURVES: usize = 12;
const MOST_PANELS: usize = 6;
/// The tables of later panels are on the page only.
const OPEN_PANELS: usize = 3;
/// How many figures of a scenario's only sweep are shown in full, if it does not say which.
const OPEN_CURVES: usize = 3;
/// Up to so many figures that `show` names share a chart, unless one is so many times another.
const SHARED_CHART: usize = 4;
const SHARED_SCALE: f64 = 4.0;
const MOST_SENTENCES: usize = 3;
const LONGEST_HEADING: usize = 60;
const CUT_SHORT: &str = "There is more than fits here: the CSV files hold all of it.";

pub fn sections(at: usize, curves: &[Curve], writer: &mut Writer) -> Vec<Section> {
    let (results, words) = (writer.results, writer.words);
    let sweep = &results.sweeps[at];
    let wanted = in_order(results, at, curves);
    let method = crate::data::method(curves::runs(sweep).map(|(_, run)| run));
    if is_ranking(sweep) {
        writer.orders.remove(&sweep.axes[0].param);
    }
    let (mut views, mut unmoved) = (Vec::new(), Vec::new());
    let shown = &wanted[..wanted.len().min(MOST_CURVES)];
    for curve in shown {
        let cube = curve.cube();
        // A curve that is flat is left out, unless it was asked for or the sweep would then show nothing.
        let is_wanted = is_asked_for(results, at, &curve.name)
            || sweep.axes.iter().all(|axis| axis.values.len() == 1)
            || unmoved.len() + 1 == shown.len();
        if !cube.cells().is_empty() && (is_wanted || trend::moves(&cube, sweep.axes.len())) {
            views.push(View::new(curve, cube, &method, writer));
        } else {
            unmoved.push(curve.aspect.of(&words.figure(&curve.name)));
        }
    }
    let named = views.iter().take_while(|view| sweep.show.contains(&view.curve.name)).count();
    let is_one_table = views[..named].iter().all(|view| view.is_single() && view.by == views[0].by);
    let (shared, apart) = views.split_at(if is_one_table { named } else { 0 });
    let groups: Vec<_> = [shared].into_iter().filter(|views| !views.is_empty()).chain(apart.chunks(1)).collect();
    let open = if results.sweeps.len() > 1 { 1 } else { OPEN_CURVES };
    let mut sections: Vec<Section> = Vec::new();
    for (place, group) in groups.iter().enumerate() {
        // The aspects of one metric count as one figure.
        let figures = grouped(groups[..=place].iter(), |views| &views[0].curve.name).len();
        let section = section(at, group, groups.len() - place, writer);
        sections.push(Section {
            is_minor: if named == 0 { figures > open } else { !sweep.show.contains(&group[0].curve.name) },
            ..section
        });
    }
    let singles = groups.iter().enumerate().flat_map(|(place, views)| views.iter().map(move |view| (place, view)));
    let singles = singles.filter(|(_, view)| view.is_single());
    for singles in grouped(singles, |(_, view)| (view.by.clone(), sweep.show.contains(&view.curve.name))) {
        let table = side_by_side(&singles.iter().map(|(_, view)| view.cube.grid(0, 1)).collect::<Vec<_>>(), sweep);
        let blocks = &mut sections[singles[0].0].blocks;
        let after_charts = blocks.iter().take_while(|block| matches!(block, Block::Charts(_))).count();
        blocks.splice(after_charts..after_charts, table.map(Block::Table));
    }
    if sections.is_empty() {
        let params: Vec<_> = sweep.axes.iter().map(|axis| words.param(&axis.param)).collect();
        sections.push(writer.section(
            Topic::Sweep,
            Part::Sweep(at),
            &format!("By {}", text::listed(&params, "and")),
            "",
        ));
    }
    let first = &mut sections[0];
    first.description = format!("{}\n\n{}", sweep.description, first.description).trim().to_owned();
    if !unmoved.is_empty() {
        first.blocks.push(Block::Note(format!("No clear change in {}.", text::listed(&unmoved, "or"))));
    }
    first.blocks.extend((shown.len() < wanted.len()).then(|| Block::Note(CUT_SHORT.to_owned())));
    first.blocks.extend(ruled_out(sweep, words));
    sections
}

/// Whether it is there to rank labels by one figure, so that it does not keep the order that they have elsewhere.
fn is_ranking(sweep: &Sweep) -> bool {
    let is_labels = |axis: &Axis| grid::numbers(axis).is_none();
    let (first, others) = (&sweep.axes[0], &sweep.axes[1..]);
    let is_many = first.values.len() > FEW_LABELS && !others.iter().any(is_labels);
    is_labels(first) && (others.is_empty() || is_many) && sweep.show.len() < 2
}

/// Whether `show` names a figure of a sweep, or it is what best backs a conclusion.
fn is_asked_for(results: &Results, at: usize, name: &Name) -> bool {
    let mut backing = results.conclusions.iter().filter_map(|found| found.backing.first());
    results.sweeps[at].show.contains(name) || backing.any(|it| it.part == Part::Sweep(at) && it.figure == *name)
}

/// The figures that are asked for. Without `show`, all: first the one that the scenario seems to be about.
fn in_order<'a>(results: &Results, at: usize, curves: &'a [Curve<'a>]) -> Vec<&'a Curve<'a>> {
    let show = &results.sweeps[at].show;
    if !show.is_empty() {
        let mut curves: Vec<_> = curves.iter().filter(|curve| is_asked_for(results, at, &curve.name)).collect();
        curves.sort_by_key(|curve| show.iter().position(|name| *name == curve.name).unwrap_or(show.len()));
        return curves;
    }
    let asked = (results.balances.iter().map(|found| &*found.left))
        .chain(results.sensitivities.iter().map(|found| &*found.figure.name))
        .chain(results.robustness.iter().map(|found| &*found.claim.condition))
        .chain(results.policies.iter().map(|found| &*found.goal));
    let mut names = asked.flat_map(|formula| formula.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let named = names.find_map(|name| curves.iter().position(|curve| *curve.name == *name));
    // Later stats build on earlier ones.
    let lead = named.or_else(|| curves.iter().rposition(|curve| curve.kind.is_none()));
    let mut curves: Vec<_> = curves.iter().collect();
    curves[..lead.map_or(0, |lead| lead + 1)].rotate_right(usize::from(lead.is_some()));
    curves
}

fn share_a_scale(views: &[View]) -> bool {
    let size = |view: &View| view.cube.cells().iter().map(|(_, cell)| cell.estimate.value.abs()).fold(0.0, f64::max);
    let is_like = |view: &View, other: &View| {
        (view.cube.unit, view.curve.aspect) == (other.cube.unit, other.curve.aspect)
            && (view.cube.unit == Unit::Share || size(view) <= SHARED_SCALE * size(other))
    };
    views.len() <= SHARED_CHART && views.iter().all(|view| views.iter().all(|other| is_like(view, other)))
}

/// The section of one figure, or of several that share a table. `waiting` counts it and those still to come.
fn section(at: usize, views: &[View], waiting: usize, writer: &mut Writer) -> Section {
    let (view, results) = (&views[0], writer.results);
    let names: Vec<_> = views.iter().map(|view| view.name.clone()).collect();
    let mut figures: Vec<_> = views.iter().map(|view| writer.words.figure(&view.curve.name)).collect();
    figures.dedup();
    let subject = match &figures[..] {
        [first, rest @ ..] if rest.len() > 1 && figures.concat().len() > LONGEST_HEADING => {
            format!("{first} and {} more", rest.len())
        }
        _ => text::listed(if views.len() > 1 { &figures } else { &names }, "and"),
    };
    let heading = format!("{subject}, by {}", view.by);
    // What a figure means is said where it is first shown.
    let description = if views.len() == 1 && writer.described.insert(view.curve.name.clone()) {
        results.description_of(&view.curve.name)
    } else {
        ""
    };
    if is_asked_for(results, at, &view.curve.name) {
        writer.allow_charts(writer.charts_left.max(2));
    }
    let mut section = writer.section(Topic::Sweep, Part::Sweep(at), &heading, description);
    section.figures = views.iter().map(|view| view.curve.name.clone()).collect();
    section.sentences = views.iter().filter_map(|view| view.sentence.clone()).take(MOST_SENTENCES).collect();
    if views.len() > 1 && !share_a_scale(views) {
        let chart = |view: &View| {
            let heading = text::capital(&format!("{}, by {}", view.name, view.by));
            let Block::Charts(mut charts) =
                view.charts((&heading, &view.measure), &view.cube.grid(0, 1), "", writer)?
            else {
                return None;
            };
            writer.allow_charts(writer.charts_left.max(1));
            Some(charts.swap_remove(0).viewed(&text::capital(&view.name)))
        };
        let charts: Vec<_> = views.iter().filter_map(chart).collect();
        section.blocks.extend((!charts.is_empty()).then_some(Block::Charts(charts)));
    } else if views.len() > 1 {
        let columns = grid::labels("", names.iter().map(|name| text::capital(name)));
        let cell = |row, column: usize| views[column].cube.cell(&[row, 0]).cloned();
        let grid = Grid::new(view.cube.axes[0].clone(), columns, view.cube.unit, cell);
        let are_means = views.iter().all(|view| view.curve.kind.is_some() && view.curve.aspect == Aspect::Mean);
        // Stats share no measure, and the legend names them.
        let measure = if are_means || grid.unit == Unit::Share { measure_name(grid.unit) } else { "" };
        section.blocks.extend(view.charts((&section.heading, measure), &grid, "", writer));
    } else if view.cube.axes.len() == 3 && &*view.cube.axes[2].param == OUTCOME {
        section.blocks.extend(view.likeliest(&section.heading, writer));
    } else {
        // Each curve gets its share of the charts, so that the first one's panels do not take them all.
        let panels = view.cube.panel_count().min(MOST_PANELS).min((writer.charts_left / waiting).max(2));
        for panel in 0..panels {
            section.blocks.extend(view.panel(&section.heading, panel, writer));
        }
        section.blocks.extend((panels < view.cube.panel_count()).then(|| Block::Note(CUT_SHORT.to_owned())));
    }
    let stats = curves::runs(view.curve.sweep).flat_map(|(_, run)| &run.stats);
    section.blocks.extend(stat::missed(stats.filter(|stat| section.figures.contains(&stat.figure.name))));
    section.blocks.extend(views.iter().map(|view| Block::Download(format!("curves/{}.csv", view.curve.stem))));
    section
}

/// One metric or stat over the sweep, in words.
struct View<'a> {
    curve: &'a Curve<'a>,
    name: String,
    measure: String,
    /// Without the swept params that it does not depend on.
    cube: Cube,
    /// The swept params that are left.
    by: String,
    sentence: Option<String>,
    method: &'a str,
}

impl<'a> View<'a> {
    fn new(curve: &'a Curve, mut cube: Cube, method: &'a str, writer: &mut Writer) -> Self {
        let (words, swept) = (writer.words, &curve.sweep.axes);
        for (at, axis) in swept.iter().enumerate().filter(|(_, axis)| grid::numbers(axis).is_none()) {
            let is_ranked = at == 0 && is_ranking(curve.sweep);
            let first_order = || {
                let grid = is_ranked.then(|| cube.grid(0, 41));
                grid.map_or_else(|| axis.values.clone(), |grid| grid.with_rows(&grid.ranking()).down.values)
            };
            let order = writer.orders.entry(axis.param.clone()).or_insert_with(first_order);
            cube.reorder(at, order);
        }
        let name = curve.aspect.of(&words.figure(&curve.name));
        words.relabel(&mut cube, &name);
        let sentence = trend::of_figure(&curve.name, curve.kind, curve.aspect, &cube, words);
        let cube = cube.without_flat_axes(&text::capital(&name), swept.len());
        let params = swept.iter().map(|axis| words.param(&axis.param));
        let is_left = |param: &String| {
            cube.axes.iter().enumerate().any(|(at, axis)| *axis.param == **param && (at < 2 || axis.values.len() > 1))
        };
        let left: Vec<_> = params.filter(is_left).collect();
        let measure = words.measure(curve.aspect, &curve.name, curve.kind);
        Self { curve, name, measure, by: text::listed(&left, "and"), cube, sentence, method }
    }

    /// Whether it has one column only, and so shares a table with the others.
    fn is_single(&self) -> bool {
        self.cube.axes[1].param.is_empty()
    }

    fn panel(&self, heading: &str, panel: usize, writer: &mut Writer) -> Vec<Block> {
        let (grid, place) = (self.cube.grid(panel, 41), self.cube.describe(2, &self.cube.panel_place(panel)));
        let mut blocks = Vec::from_iter(self.charts((heading, &self.measure), &grid, &place, writer));
        if !self.is_single() {
            let block = if panel < OPEN_PANELS { Block::Table } else { Block::Detail };
            let title =
                if self.cube.panel_count() == 1 { text::capital(&place) } else { text::placed(heading, &place) };
            blocks.push(block(grid.table().titled(title)));
            blocks
                .extend(winners(&grid).map(|(title, table)| Block::Detail(table.titled(text::placed(&title, &place)))));
        }
        blocks
    }

    fn charts(&self, (heading, measure): (&str, &str), grid: &Grid, place: &str, writer: &mut Writer) -> Option<Block> {
        if grid.is_level() {
            return None;
        }
        let title = text::placed(heading, place);
        let (note, stem) = (small_print(self.method, grid), format!("{} {place}", self.curve.stem));
        let mut chart = chart_of(&title, measure, grid);
        let is_curves = matches!(chart.shape, Shape::Lines(_));
        if let Some(cell) = grid.cells().find(|cell| is_curves && !cell.winner.is_empty()) {
            let names: Vec<_> = cell.winner.iter().map(|setting| &*setting.name).collect();
            chart = chart.noted(&format!("Labels give the best {}.", names.join("/")));
        }
        let mut views = vec![chart.noted(&note).viewed("Curves")];
        if is_curves && grid.columns() > 3 && grid::numbers(&grid.across).is_some() {
            let mut heat = Chart::new(&title, measure, grid, Shape::Heat).noted(&note).viewed("Heat map");
            if place.is_empty() && grid.columns() > 5 {
                writer.file(&format!("{stem} map"), &mut heat);
            }
            views.push(heat);
        }
        writer.views_block(&stem, views)
    }

    /// A label over two axes would need a chart for each of its values, so one map shows the likeliest.
    fn likeliest(&self, heading: &str, writer: &mut Writer) -> Vec<Block> {
        let [down, across, outcomes] = &self.cube.axes[..] else { return Vec::new() };
        let cell = |row, column| {
            let chances = || {
                outcomes
                    .values
                    .iter()
                    .zip(0..)
                    .filter_map(|(label, at)| Some((label, self.cube.cell(&[row, column, at])?)))
            };
            let (_, top) = chances().max_by(|a, b| a.1.estimate.value.total_cmp(&b.1.estimate.value))?;
            let level = chances().filter(|(_, cell)| !number::apart(&top.estimate, &cell.estimate));
            let winner = level.map(|(label, _)| Setting { name: OUTCOME.into(), value: label.clone() }).collect();
            Some(Cell { winner, ..top.clone() })
        };
        let chances = Grid::new(down.clone(), across.clone(), Unit::Share, cell);
        let name = |cell: &Cell| match &cell.winner[..] {
            [only] => only.value.clone(),
            _ if cell.estimate.low == cell.estimate.high => Value::label("(a tie)"),
            _ => Value::label("(too close to call)"),
        };
        let mut options = cube::distinct(OUTCOME, chances.cells().map(name).collect::<Vec<_>>().iter()).values;
        options.sort_by_key(|option| outcomes.values.iter().position(|label| label == option).unwrap_or(usize::MAX));
        let option = |row, column| {
            let cell = chances.cell(row, column)?;
            let place = options.iter().position(|option| *option == name(cell))?;
            Some(Cell::new(Estimate::exact(place as f64), cell.recorded))
        };
        let map = Grid::new(down.clone(), across.clone(), Unit::Number, option);
        let chart = Chart::new(heading, "Likeliest", &map, Shape::Map { options });
        let chart = writer.chart_block(&self.curve.stem, chart.noted(&small_print(self.method, &chances)));
        let shown = chances.for_table();
        let labels = |cell: &Cell| cell.winner.iter().map(|label| label.value.to_string()).collect::<Vec<_>>();
        let table = shown.table_of(|cell| format!("{} {}", labels(cell).join(" or "), shown.brief(cell)));
        let table =
            table.titled("The likeliest").noted(&grid::precision(shown.cells().map(|cell| (cell, Unit::Share))));
        let block = if chart.is_some() { Block::Detail } else { Block::Table };
        chart.into_iter().chain([block(table.noted(&shown.left_out()))]).collect()
    }
}

/// The settings that won a stat's search at each point, and what to call them.
fn winners(grid: &Grid) -> Option<(String, Table)> {
    let names: Vec<_> = grid.cells().find(|cell| !cell.winner.is_empty())?.winner.iter().map(|it| &*it.name).collect();
    let values = |cell: &Cell| cell.winner.iter().map(|it| it.value.to_string()).collect::<Vec<_>>().join(" / ");
    let shown = grid.for_table();
    Some((format!("Best {}", names.join(" / ")), shown.table_of(values).noted(&shown.left_out())))
}

/// One table for all the curves that have a single column.
fn side_by_side(grids: &[Grid], sweep: &Sweep) -> Option<Table> {
    let rows = grid::some_places(&grids.first()?.down, TABLE_ROWS);
    let grids: Vec<Grid> = grids.iter().map(|grid| grid.with_rows(&rows)).collect();
    // Several columns of winners would drown the figures, and even one would part those that the author set together.
    let has_winners = sweep.show.len() < 2 && grids.iter().filter_map(winners).count() == 1;
    let columns = |grid: &Grid| {
        let won = winners(grid).filter(|_| has_winners).map(|(title, table)| Table { header: vec![title], ..table });
        [grid.table_of(|cell| grid.brief(cell))].into_iter().chain(won)
    };
    let table = grids.iter().flat_map(columns).reduce(|mut table, mut more| {
        table.header.extend(more.header.pop());
        table.rows.iter_mut().zip(more.rows).for_each(|(row, mut cells)| row.extend(cells.pop()));
        table
    })?;
    let cells = grids.iter().flat_map(|grid| grid.cells().map(|cell: &Cell| (cell, grid.unit)));
    Some(table.noted(&grid::precision(cells)).noted(&grids[0].left_out()))
}

/// A reason without the values that end it, which differ from point to point: `too few dots (rank is 2, dots is 1)`.
fn rule_of(reason: &Name) -> &str {
    reason.rsplit_once(" (").filter(|(_, values)| values.contains(" is ")).map_or(reason, |(rule, _)| rule)
}

/// The points that `require` rules out, by reason.
fn ruled_out(sweep: &Sweep, words: Words) -> Vec<Block> {
    let points = sweep.points.iter().filter_map(|point| Some((point, rule_of(point.run.as_ref().err()?))));
    let note = |points: &Vec<(&Point, &str)>| {
        let (first, reason) = points[0];
        let settings = sweep.axes.iter().zip(&first.place);
        let settings: Vec<_> =
            settings.map(|(axis, &at)| Setting { name: axis.param.clone(), value: axis.values[at].clone() }).collect();
        let example = text::with_variant(&words.settings(&settings), &first.variant);
        let which = match points.len() {
            1 => example,
            count => format!("{}, such as {example}", text::counted(count, "setting")),
        };
        Block::Note(format!("Ruled out, because {}: {which}.", reason.trim_end_matches('.')))
    };
    grouped(points, |(_, reason)| *reason).iter().take(MOST_CURVES).map(note).collect()
}
