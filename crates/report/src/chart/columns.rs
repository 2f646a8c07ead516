//! Histograms: upright bars, or outlines where several runs would crowd them.

use oddsmith_results::Estimate;

use super::canvas::{Canvas, Key, TextStyle};
use super::frame::{self, Frame, Scale};
use super::palette::{self, Style};
use super::{Chart, Spots};
use crate::data::grid::{Cell, Grid};
use crate::data::histogram::Ruler;
use crate::number::{self, Unit};

/// The widest that a slot gets, so that a few outcomes do not become slabs.
const WIDEST_SLOT: f64 = 110.0;

pub fn draw(canvas: &mut Canvas, chart: &Chart, ruler: Option<Ruler>, mean: Option<Estimate>) -> Spots {
    let grid = &chart.grid;
    let as_bars = are_bars(chart, canvas.room());
    let styles = frame::legend(canvas, chart, if as_bars { Key::Swatch } else { Key::Line });
    let tallest = chart.extent(|_| 0.0, |cell| cell.estimate.value).1;
    let frame = Frame::draw(canvas, chart, 0.0, (tallest * 1.08).min(1.0));
    let slot = ((frame.right - frame.left) / grid.rows() as f64).min(WIDEST_SLOT);
    let middle = (frame.left + frame.right) / 2.0;
    let xs: Vec<f64> =
        (0..grid.rows()).map(|row| middle + (row as f64 + 0.5 - grid.rows() as f64 / 2.0) * slot).collect();
    let scale = ruler.map(|ruler| {
        let (low, high) = (ruler.first - ruler.width / 2.0, ruler.first + ruler.width * (xs.len() as f64 - 0.5));
        Scale { low, high, from: xs[0] - slot / 2.0, to: xs[xs.len() - 1] + slot / 2.0 }
    });
    if let Some((scale, mean)) = scale.zip(mean).filter(|(scale, mean)| (scale.low..scale.high).contains(&mean.value)) {
        let x = scale.at(mean.value);
        let near = (0..xs.len()).filter(|&row| (xs[row] - x).abs() < slot / 2.0 + 2.0);
        let under = near.filter_map(|row| grid.cell(row, 0)).map(|cell| cell.estimate.value).fold(0.0, f64::max);
        mark_average(canvas, &frame, &mean, (x, frame.y.at(under) - if slot > 24.0 { 17.0 } else { 4.0 }));
    }
    if as_bars {
        bars(canvas, chart, &frame, &xs, slot, &styles, ruler.map_or((0, 0), |ruler| ruler.tails));
    } else {
        outlines(canvas, chart, &frame, &xs, &styles);
    }
    let labels = frame::value_labels(&grid.down);
    let ticks = match ruler.zip(scale) {
        Some((ruler, scale)) if ruler.grouped || TextStyle::TICK.widest(&labels) + 6.0 > slot => {
            ruled_ticks(&ruler, &scale, &xs, &labels)
        }
        _ => frame::slot_ticks(&xs, labels, slot),
    };
    frame::x_axis(canvas, &ticks, &frame::axis_title(&grid.down), middle);
    Spots { xs, ys: Vec::new() }
}

/// Whether there is room for a bar for each run.
pub fn are_bars(chart: &Chart, room: f64) -> bool {
    chart.grid.columns() == 1 || room / (chart.grid.rows() * chart.grid.columns()) as f64 >= 12.0
}

fn bars(canvas: &Canvas, chart: &Chart, frame: &Frame, xs: &[f64], slot: f64, styles: &[Style], tails: (usize, usize)) {
    let grid = &chart.grid;
    let gap = if slot < 4.0 { 0.5 } else { (slot * 0.14).max(1.0) };
    let runs = 1 + usize::from(chart.pinned.is_some());
    let (width, foot) = ((slot - gap) / (runs * styles.len()) as f64, frame.y.from);
    // However rare, what can happen is visible.
    let top_of = |cell: &Cell| frame.y.at(cell.estimate.value).min(foot - 1.0);
    let happens = |cell: &&Cell| cell.estimate.value > 0.0;
    let mut labels = Vec::new();
    let mut label = |grid: &Grid, cell: &Cell, left: f64| {
        let forms = [grid.fine(cell), number::percent(number::supported(&cell.estimate))];
        labels.push((forms, (left + width / 2.0, top_of(cell) - 8.0)));
    };
    for (row, x) in xs.iter().enumerate() {
        let is_tail = row < tails.0 || row + tails.1 >= xs.len();
        for (column, &Style { color, .. }) in styles.iter().enumerate() {
            let left = x - (slot - gap) / 2.0 + (runs * column + runs - 1) as f64 * width;
            if let Some((pinned, cell)) = chart.pinned.as_ref().zip(chart.pinned_cell(row, column).filter(happens)) {
                let corners = [(left - width, foot), (left - width, top_of(cell)), (left, top_of(cell)), (left, foot)];
                canvas.polygon(corners.into_iter(), if styles.len() == 1 { palette::PINNED } else { color }, 0.4);
                label(pinned, cell, left - width);
            }
            let Some(cell) = grid.cell(row, column).filter(happens) else { continue };
            let color = if is_tail { palette::blend(color, palette::PAPER, 0.45) } else { color };
            canvas.rectangle((left, top_of(cell)), (left + width, foot), color);
            canvas.mark((row, column), (left, top_of(cell)), (left + width, foot));
            label(grid, cell, left);
        }
    }
    let text_style = TextStyle { color: palette::INK, ..TextStyle::NOTE.centered() };
    let room = if runs * styles.len() == 1 { slot } else { width };
    if let Some(form) =
        (0..2).find(|&form| labels.iter().all(|(forms, _)| text_style.width(&forms[form]) + 4.0 <= room))
    {
        labels.iter().for_each(|(forms, at)| canvas.text(&forms[form], *at, text_style));
    }
}

fn outlines(canvas: &Canvas, chart: &Chart, frame: &Frame, xs: &[f64], styles: &[Style]) {
    for (column, &style) in styles.iter().enumerate() {
        let points_of = |grid: &Grid| -> Vec<_> {
            let height = |row| frame.y.at(grid.cell(row, column).map_or(0.0, |cell| cell.estimate.value));
            xs.iter().enumerate().map(|(row, &x)| (x, height(row))).collect()
        };
        let points = points_of(&chart.grid);
        points.iter().enumerate().for_each(|(row, &point)| canvas.mark_point((row, column), point));
        chart.pinned.iter().for_each(|pinned| canvas.dashes(&points_of(pinned), style.color));
        if styles.len() <= 4 {
            let feet = [(xs[xs.len() - 1], frame.y.from), (xs[0], frame.y.from)];
            canvas.polygon(points.iter().copied().chain(feet), style.color, 0.1);
        }
        canvas.line(&points, style.color, 2.0);
        let marked = points.iter().step_by(points.len().div_ceil(24)).filter(|point| point.1 < frame.y.from - 1.0);
        marked.for_each(|&point| canvas.marker(point, style));
    }
}

/// A label above the plot, with a line down to `foot`.
fn mark_average(canvas: &Canvas, frame: &Frame, mean: &Estimate, (x, foot): (f64, f64)) {
    let label = format!("average {}", number::brief(mean, Unit::Number));
    let half = TextStyle::NOTE.width(&label) / 2.0;
    canvas.line(&[(x, frame.y.to - 2.0), (x, foot.max(frame.y.to + 2.0))], palette::AXIS, 1.0);
    canvas.text(&label, (x.clamp(frame.left + half, frame.right - half), frame.y.to - 9.0), TextStyle::NOTE.centered());
}

/// Round numbers under the even bars, after the tails' own labels, which come first so that they are kept.
fn ruled_ticks(ruler: &Ruler, scale: &Scale, xs: &[f64], labels: &[String]) -> Vec<(f64, String)> {
    let tails = (0..ruler.tails.0).chain((xs.len() - ruler.tails.1..xs.len()).rev());
    let mut ticks: Vec<_> = tails.map(|row| (xs[row], labels[row].clone())).collect();
    let low = scale.low + ruler.width * ruler.tails.0 as f64;
    let high = scale.high - ruler.width * ruler.tails.1 as f64;
    ticks.extend(frame::inner_ticks(
        &Scale { low, high, from: scale.at(low), to: scale.at(high) },
        ruler.grain,
        Unit::Number,
    ));
    ticks
}
