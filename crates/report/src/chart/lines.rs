//! Curves with their bands.

use oddsmith_results::{Axis, Value};
use plotters::style::RGBColor;

use super::canvas::{Canvas, Key, Point, TextStyle};
use super::frame::{self, Frame, Scale};
use super::{Chart, Guides, Spots, palette};
use crate::data::grid::{self, Cell, Grid};
use crate::number::Unit;

/// Room for a marker at each end of the x axis.
const INSET: f64 = 14.0;

pub fn draw(canvas: &mut Canvas, chart: &Chart, guides: &Guides) -> Spots {
    let grid = &chart.grid;
    let styles = frame::legend(canvas, chart, Key::Line);
    let (low, high) = y_extent(chart);
    let frame = Frame::draw(
        canvas,
        chart,
        guides.level.map_or(low, |y| y.min(low)),
        guides.level.map_or(high, |y| y.max(high)),
    );
    let values = grid::numbers(&grid.down).expect("lines are drawn over numbers");
    let order = rising(&values);
    let pinned_values = chart.pinned.as_ref().and_then(|pinned| grid::numbers(&pinned.down)).unwrap_or_default();
    let all = || values.iter().chain(&pinned_values).copied();
    let (low, high) = frame::spread_out(all().fold(f64::MAX, f64::min), all().fold(f64::MIN, f64::max));
    let scale = Scale { low, high, from: frame.left + INSET, to: frame.right - INSET };
    let xs: Vec<f64> = values.iter().map(|&value| scale.at(value)).collect();
    if let Some(y) = guides.level.map(|level| frame.y.at(level)) {
        canvas.line(&[(frame.left, y), (frame.right, y)], palette::distinct(1), 2.0);
    }
    for &guide in &guides.upright {
        canvas.line(&[(scale.at(guide), frame.y.from), (scale.at(guide), frame.y.to)], palette::MUTED, 1.0);
    }
    let place = |&(x, cell): &(f64, &Cell)| (x, frame.y.at(cell.estimate.value));
    for (curve, style) in chart.pinned.iter().flat_map(|pinned| curves(pinned, &scale)).zip(&styles) {
        stretches(&curve).for_each(|part| canvas.dashes(&part.iter().map(place).collect::<Vec<_>>(), style.color));
    }
    for (row, column) in order.iter().flat_map(|&row| (0..grid.columns()).map(move |column| (row, column))) {
        grid.cell(row, column).inspect(|cell| canvas.mark_point((row, column), place(&(xs[row], cell))));
    }
    let curves = curves(grid, &scale);
    if chart.shows_intervals() {
        for (curve, style) in curves.iter().zip(&styles) {
            stretches(curve).for_each(|stretch| band(canvas, &frame.y, &stretch, style.color));
        }
    }
    for (curve, &style) in curves.iter().zip(&styles) {
        for stretch in stretches(curve) {
            let points: Vec<Point> = stretch.iter().map(place).collect();
            canvas.line(&points, style.color, 2.0);
            let stride = order.len().div_ceil((canvas.room() / 20.0) as usize);
            if stride == 1 || styles.len() > 1 || points.len() == 1 {
                let marked = points.iter().step_by(if stride == 1 { 1 } else { stride * 2 });
                marked.for_each(|&point| canvas.marker(point, style));
            }
        }
    }
    label_winners(canvas, &frame, &curves);
    let middle = (frame.left + frame.right) / 2.0;
    frame::x_axis(canvas, &ticks(&scale, &grid.down, &values, &order), &frame::axis_title(&grid.down), middle);
    Spots { xs, ys: Vec::new() }
}

fn rising(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    order
}

/// For each column, its cells from left to right, each with its x.
fn curves<'a>(grid: &'a Grid, scale: &Scale) -> Vec<Vec<Option<(f64, &'a Cell)>>> {
    let values = grid::numbers(&grid.down).unwrap_or_default();
    let point = |row: usize, column| grid.cell(row, column).map(|cell| (scale.at(values[row]), cell));
    (0..grid.columns()).map(|column| rising(&values).into_iter().map(|row| point(row, column)).collect()).collect()
}

/// The bands' reach, from zero where that wastes little room.
fn y_extent(chart: &Chart) -> (f64, f64) {
    let grid = &chart.grid;
    let (least, most) = chart.extent(|cell| cell.estimate.value, |cell| cell.estimate.value);
    let (low, high) = chart.extent(|cell| cell.estimate.low, |cell| cell.estimate.high);
    // One point with a huge interval must not flatten the curves.
    let reach = if grid.unit == Unit::Median { f64::INFINITY } else { (most - least).max(most.abs() / 2.0) };
    let (low, high) = (low.max(least - reach), high.min(most + reach));
    let has_labels = grid.cells().any(|cell| !cell.winner.is_empty());
    let high = if has_labels && grid.unit != Unit::Share { high + (high - low) * 0.06 } else { high };
    // Nor may a level curve be magnified until its noise looks like a slope.
    let is_level = most - least <= 0.7 * (high - low);
    (if low > 0.0 && (is_level || low < high * 0.6) { 0.0 } else { low }, high)
}

/// The unbroken parts of a curve. A setting that is ruled out leaves a gap.
fn stretches<'a>(curve: &'a [Option<(f64, &'a Cell)>]) -> impl Iterator<Item = Vec<(f64, &'a Cell)>> {
    curve.split(Option::is_none).filter(|part| !part.is_empty()).map(|part| part.iter().flatten().copied().collect())
}

fn band(canvas: &Canvas, y: &Scale, stretch: &[(f64, &Cell)], color: RGBColor) {
    let upper = stretch.iter().map(|(x, cell)| (*x, y.within(cell.estimate.high)));
    let lower = stretch.iter().rev().map(|(x, cell)| (*x, y.within(cell.estimate.low)));
    canvas.polygon(upper.chain(lower), color, 0.18);
}

/// Writes the winning settings beside a frontier wherever they change and there is room.
fn label_winners(canvas: &Canvas, frame: &Frame, curves: &[Vec<Option<(f64, &Cell)>>]) {
    let text_style = TextStyle { color: palette::INK, ..TextStyle::NOTE.centered() };
    let place = |(x, cell): &(f64, &Cell)| (*x, frame.y.at(cell.estimate.value));
    let mut taken: Vec<(Point, f64)> = curves.iter().flatten().flatten().map(|point| (place(point), 3.0)).collect();
    for curve in curves {
        let mut last = String::new();
        for point in curve.iter().flatten() {
            let label = point.1.winner.iter().map(|setting| setting.value.to_string()).collect::<Vec<_>>().join("/");
            let half = text_style.width(&label) / 2.0;
            if label == last || half > 80.0 {
                continue;
            }
            let (x, y) = place(point);
            // The label goes on the side away from the other curves.
            let is_lowest = curves.iter().flatten().flatten().all(|other| other.0 != x || place(other).1 <= y);
            let below = curves.len() > 1 && is_lowest && y + 20.0 < frame.y.from;
            let at = (x.clamp(frame.left + half, frame.right - half), if below { y + 15.0 } else { y - 14.0 });
            if taken.iter().all(|((x, y), other)| (at.0 - x).abs() > half + other + 3.0 || (at.1 - y).abs() > 11.0) {
                canvas.text(&label, at, text_style);
                taken.push((at, half));
                last = label;
            }
        }
    }
}

/// The settings themselves if their labels fit, and otherwise round numbers.
fn ticks(scale: &Scale, axis: &Axis, values: &[f64], order: &[usize]) -> Vec<(f64, String)> {
    let labels = frame::value_labels(axis);
    let closest = order.windows(2).map(|pair| values[pair[1]] - values[pair[0]]).fold(f64::INFINITY, f64::min);
    if scale.at(scale.low + closest) - scale.from > TextStyle::TICK.widest(&labels) + 10.0 {
        return values.iter().map(|&value| scale.at(value)).zip(labels).collect();
    }
    frame::inner_ticks(scale, closest, Unit::of(matches!(axis.values[0], Value::Percent(_))))
}
