//! Level bars with their names on the left and their values at their ends.

use super::canvas::{Canvas, Key, TextStyle};
use super::frame::{self, Scale};
use super::{Chart, Spots, palette};
use crate::data::grid::Cell;
use crate::number::Unit;

pub fn draw(canvas: &mut Canvas, chart: &Chart, is_tornado: bool) -> Spots {
    let grid = &chart.grid;
    let styles = frame::legend(canvas, chart, Key::Swatch);
    let names = frame::value_labels(&grid.down);
    let name_room = TextStyle::LABEL.widest(&names).min(canvas.room() * 0.36).ceil();
    let scale = scale(canvas, chart, name_room + 10.0, is_tornado);
    let thickness = if styles.len() == 1 || is_tornado { 20.0 } else { 15.0 };
    canvas.text(&TextStyle::TICK.fit(&chart.measure, canvas.room()), (canvas.left(), canvas.y + 8.0), TextStyle::TICK);
    canvas.y += 22.0;
    let (top, has_whiskers, mut ys) = (canvas.y, chart.shows_intervals(), Vec::new());
    for (row, name) in names.iter().enumerate() {
        let cells: Vec<_> = (0..grid.columns()).map(|column| grid.cell(row, column)).collect();
        // A tornado's two bars share a line unless they point the same way.
        let leftward = cells.iter().flatten().filter(|cell| cell.estimate.value < 0.0).count();
        let share_line = is_tornado && leftward <= 1 && cells.iter().flatten().count() - leftward <= 1;
        let bars_height = thickness * if share_line { 1.0 } else { cells.len() as f64 };
        let lines = TextStyle::LABEL.wrap(name, name_room, 2);
        let height = bars_height.max(15.0 * lines.len() as f64) + 9.0;
        let middle = canvas.y + height / 2.0;
        for (place, line) in lines.iter().enumerate() {
            let y = middle + 15.0 * (place as f64 + 0.5 - lines.len() as f64 / 2.0);
            canvas.text(line, (canvas.left() + name_room, y), TextStyle::LABEL.right());
        }
        for (column, cell) in cells.iter().enumerate() {
            let y = middle - bars_height / 2.0 + thickness * if share_line { 0.5 } else { column as f64 + 0.5 };
            let Some(cell) = cell else {
                if let Some(never) = grid.any_cell(row, column) {
                    canvas.text(
                        &grid.brief(never),
                        (scale.at(0.0) + 5.0, y),
                        TextStyle { color: styles[column].color, ..TextStyle::TICK },
                    );
                }
                continue;
            };
            let style = if chart.has_bar_for_each_variant() { chart.style(row) } else { styles[column] };
            let (pinned, half) = (chart.pinned_cell(row, column), (thickness - 1.0) / 2.0);
            let across = |cell: &Cell| (scale.within(0.0), scale.within(cell.estimate.value));
            let (zero, end) = across(cell);
            let corners = ((zero.min(end), y - half), (zero.max(end), y + half));
            canvas.rectangle(corners.0, corners.1, style.color);
            canvas.mark((row, column), corners.0, corners.1);
            if let Some((zero, end)) = pinned.map(across) {
                canvas.line(&[(zero, y - half), (end, y - half), (end, y + half), (zero, y + half)], palette::INK, 1.0);
            }
            write_value(canvas, &scale, (cell, pinned), &label(chart, (row, column), is_tornado), y);
            if has_whiskers {
                whiskers(canvas, &scale, cell, y);
            }
        }
        ys.push(middle);
        canvas.y += height;
    }
    canvas.line(&[(scale.at(0.0), top), (scale.at(0.0), canvas.y)], palette::AXIS, 1.0);
    canvas.y += 4.0;
    Spots { xs: Vec::new(), ys }
}

fn label(chart: &Chart, (row, column): (usize, usize), signed: bool) -> String {
    let Some(cell) = chart.grid.cell(row, column) else { return String::new() };
    let pinned = chart.pinned.as_ref().and_then(|grid| Some(format!("{} → ", grid.brief(grid.any_cell(row, column)?))));
    let sign = if signed && cell.estimate.value > 0.0 { "+" } else { "" };
    format!("{}{sign}{}", pinned.unwrap_or_default(), chart.grid.brief(cell))
}

/// A scale that leaves room for the values at the bars' ends.
fn scale(canvas: &Canvas, chart: &Chart, indent: f64, signed: bool) -> Scale {
    let grid = &chart.grid;
    let room = |leftward: bool| {
        let places = (0..grid.rows()).flat_map(|row| (0..grid.columns()).map(move |column| (row, column)));
        let points_there =
            |&(row, column): &_| grid.cell(row, column).is_some_and(|it| (it.estimate.value < 0.0) == leftward);
        let labels = places.filter(points_there).map(|place| TextStyle::TICK.width(&label(chart, place, signed)) + 8.0);
        labels.fold(0.0, f64::max).min(canvas.room() * 0.3)
    };
    let (least, most) = chart.extent(|cell| cell.estimate.value.min(0.0), |cell| cell.estimate.value.max(0.0));
    let (low, high) = chart.extent(|cell| cell.estimate.low.min(0.0), |cell| cell.estimate.high.max(0.0));
    let (low, high) = frame::spread_out(low.max(2.0 * least - most), high.min(2.0 * most - least));
    // A chance of a half should look like a half.
    let high = if grid.unit == Unit::Share && high > 0.4 { high.max(1.0) } else { high };
    Scale { low, high, from: canvas.left() + indent + room(true), to: canvas.right() - room(false) }
}

/// Past the end of a bar, its whiskers and its pinned outline.
fn write_value(canvas: &Canvas, scale: &Scale, (cell, pinned): (&Cell, Option<&Cell>), label: &str, y: f64) {
    let was = pinned.unwrap_or(cell).estimate.value;
    let (low, high) = (scale.within(cell.estimate.low.min(was)), scale.within(cell.estimate.high.max(was)));
    let text_style = TextStyle { color: palette::INK, ..TextStyle::TICK };
    if cell.estimate.value < 0.0 {
        canvas.text(label, (low - 5.0, y), text_style.right());
    } else {
        canvas.text(&text_style.fit(label, canvas.right() - high - 4.0), (high + 5.0, y), text_style);
    }
}

fn whiskers(canvas: &Canvas, scale: &Scale, cell: &Cell, y: f64) {
    let (low, high) = (scale.within(cell.estimate.low), scale.within(cell.estimate.high));
    let points = [(low, y - 3.0), (low, y + 3.0), (low, y), (high, y), (high, y - 3.0), (high, y + 3.0)];
    canvas.line(&points, palette::INK, 1.0);
}
