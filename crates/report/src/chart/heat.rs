//! Heat maps, and maps of the best option.

use oddsmith_results::{Axis, Estimate, Value};
use plotters::style::RGBColor;

use super::canvas::{Canvas, Key, TextStyle};
use super::frame::{self, Scale};
use super::{Chart, Spots, palette};
use crate::data::grid::{self, Cell, Grid};
use crate::number::{self, Unit};

pub fn draw(canvas: &mut Canvas, chart: &Chart, options: Option<&[Value]>) -> Spots {
    let grid = &chart.grid;
    let (low, high) = grid.extent(|cell| cell.estimate.value, |cell| cell.estimate.value);
    let (low, high) = frame::spread_out(low, high);
    match options {
        Some(options) => {
            let styles: Vec<_> = (0..options.len()).map(|option| chart.style(option)).collect();
            canvas.legend(
                &chart.measure,
                &options.iter().map(Value::to_string).collect::<Vec<_>>(),
                &styles,
                Key::Swatch,
            );
        }
        None => color_key(canvas, chart, low, high),
    }
    canvas.paragraph(&frame::axis_title(&grid.across), TextStyle::LABEL, 1);
    let names = frame::value_labels(&grid.across);
    let name_room = TextStyle::TICK.widest(&names).min(canvas.room() * 0.3).ceil();
    let left = canvas.left() + name_room + 8.0;
    let width = ((canvas.right() - left) / grid.rows() as f64).min(120.0);
    let is_numeric = grid::numbers(&grid.across).is_some();
    let height = (340.0 / grid.columns() as f64).clamp(if is_numeric { 2.0 } else { 16.0 }, 34.0);
    let top = canvas.y + 6.0;
    canvas.y = top + height * grid.columns() as f64;
    let xs = places(&grid.down, false).map(|place| left + (place as f64 + 0.5) * width).collect();
    let ys = places(&grid.across, true).map(|place| top + (place as f64 + 0.5) * height).collect();
    let spots = Spots { xs, ys };
    let paint = |cell: &Cell| match options {
        Some(options) => {
            (chart.style(cell.estimate.value as usize).color, options[cell.estimate.value as usize].to_string())
        }
        None => (palette::ramp((cell.estimate.value - low) / (high - low)), cell_text(grid, cell)),
    };
    cells(canvas, grid, &spots, (width, height), paint);
    for (name, y) in names.iter().zip(&spots.ys).step_by(number::round_step(15.0 / height).max(1.0) as usize) {
        canvas.text(&TextStyle::TICK.fit(name, name_room), (left - 8.0, *y), TextStyle::TICK.right());
    }
    let (labels, title) = (frame::value_labels(&grid.down), frame::axis_title(&grid.down));
    let middle = left + width * grid.rows() as f64 / 2.0;
    if grid::numbers(&grid.down).is_some() {
        frame::x_axis(canvas, &frame::slot_ticks(&spots.xs, labels, width), &title, middle);
    } else {
        frame::names_axis(canvas, (&spots.xs, width), &labels, &title, middle);
    }
    spots
}

/// Where each value stands: labels as listed, and numbers rising to the right or upwards.
fn places(axis: &Axis, is_upright: bool) -> impl Iterator<Item = usize> {
    let numbers = grid::numbers(axis);
    (0..axis.values.len()).map(move |place| {
        let Some(numbers) = &numbers else { return place };
        numbers
            .iter()
            .filter(|&&other| if is_upright { other > numbers[place] } else { other < numbers[place] })
            .count()
    })
}

/// A cell has room for few digits.
fn cell_text(grid: &Grid, cell: &Cell) -> String {
    let Estimate { value, low, high, .. } = cell.estimate;
    match grid.unit {
        Unit::Share if value < 0.005 && high > 0.0 => "<1%".to_owned(),
        Unit::Share if value >= 0.995 && number::is_partial(low) => ">99%".to_owned(),
        Unit::Share => format!("{}%", (value * 100.0 + 1e-9).round()),
        _ => grid.brief(&Cell::new(cell.estimate, 1.0)),
    }
}

fn cells(canvas: &Canvas, grid: &Grid, spots: &Spots, size: (f64, f64), paint: impl Fn(&Cell) -> (RGBColor, String)) {
    let text_style = TextStyle::NOTE.centered();
    let fits = |dropped| {
        size.1 >= 15.0
            && grid.cells().all(|cell| text_style.width(paint(cell).1.trim_end_matches(dropped)) + 3.0 <= size.0)
    };
    // Percentages do without their sign before they are left out.
    let dropped = [' ', '%'].into_iter().find(|&dropped| fits(dropped));
    // Small cells overlap a little, or a browser shows seams between them.
    let gap = if size.0.min(size.1) >= 12.0 { 0.5 } else { -0.5 };
    let (half_width, half_height) = (size.0 / 2.0 - gap, size.1 / 2.0 - gap);
    let mut rows: Vec<usize> = (0..grid.rows()).collect();
    rows.sort_by(|&a, &b| spots.xs[a].total_cmp(&spots.xs[b]));
    for (column, &y) in spots.ys.iter().enumerate() {
        for (row, x) in spots.xs.iter().enumerate() {
            canvas.mark((row, column), (x - half_width, y - half_height), (x + half_width, y + half_height));
        }
        let painted: Vec<_> = rows.iter().map(|&row| (spots.xs[row], grid.cell(row, column).map(&paint))).collect();
        // Small neighbours of one colour are one shape, which keeps a large map's file small.
        let color = |painted: &Option<(RGBColor, String)>| painted.as_ref().map(|(color, _)| *color);
        for stretch in painted.chunk_by(|a, b| gap < 0.0 && color(&a.1) == color(&b.1)) {
            let (x, Some((color, text))) = &stretch[0] else { continue };
            let end = stretch[stretch.len() - 1].0;
            canvas.rectangle((x - half_width, y - half_height), (end + half_width, y + half_height), *color);
            if let Some(dropped) = dropped {
                canvas.text(
                    text.trim_end_matches(dropped),
                    (*x, y),
                    TextStyle { color: palette::ink_on(*color), ..text_style },
                );
            }
        }
    }
}

/// The ramp of colours with its two ends named.
fn color_key(canvas: &mut Canvas, chart: &Chart, low: f64, high: f64) {
    const SHADES: usize = 24;
    let end = |value: f64| {
        let estimate = chart.grid.cells().map(|cell| cell.estimate).find(|estimate| estimate.value == value);
        chart.grid.brief(&Cell::new(estimate.unwrap_or(Estimate::exact(value)), 1.0))
    };
    let (y, text_style) = (canvas.y + 9.0, TextStyle::TICK);
    let start = format!("{}:  {}", text_style.fit(&chart.measure, canvas.room() * 0.35), end(low));
    canvas.text(&start, (canvas.left(), y), text_style);
    let from = canvas.left() + text_style.width(&start) + 4.0;
    let shades = Scale { low: 0.0, high: SHADES as f64, from, to: from + 120.0 };
    for shade in (0..SHADES).map(|shade| shade as f64) {
        let color = palette::ramp(shade / (SHADES - 1) as f64);
        canvas.rectangle((shades.at(shade), y - 6.0), (shades.at(shade + 1.0), y + 6.0), color);
    }
    canvas.text(&end(high), (shades.to + 6.0, y), text_style);
    canvas.y += 28.0;
}
