//! Scales, axes and legends: what the upright charts share.

use oddsmith_results::{Axis, Value};

use super::Chart;
use super::canvas::{Canvas, Key, TextStyle};
use super::palette::{self, Style};
use crate::data::grid::{self, OUTCOME, VARIANT};
use crate::number::{self, Unit};
use crate::text;

/// A stretch of numbers laid on a stretch of pixels.
#[derive(Clone, Copy)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
    pub from: f64,
    pub to: f64,
}

impl Scale {
    pub fn at(&self, value: f64) -> f64 {
        self.from + (self.to - self.from) * (value - self.low) / (self.high - self.low)
    }

    /// As [`Scale::at`], but never past an end.
    pub fn within(&self, value: f64) -> f64 {
        self.at(value.clamp(self.low, self.high))
    }
}

/// A stretch around a lone value, so that no scale is empty.
pub fn spread_out(low: f64, high: f64) -> (f64, f64) {
    if high - low > 1e-11 * high.abs().max(1e-200) {
        (low, high)
    } else if low == 0.0 {
        (0.0, 1.0)
    } else {
        (low - low.abs() / 10.0, high + high.abs() / 10.0)
    }
}

/// About five round numbers, two at least, from `low` or less to `high` or more.
pub fn covering_ticks(low: f64, high: f64) -> Vec<f64> {
    let (low, high) = spread_out(low, high);
    let step = number::round_step((high - low) / 6.0);
    let (first, last) = ((low / step + 1e-6).floor(), (high / step - 1e-6).ceil());
    (0..=(last - first).max(1.0) as usize).map(|place| (first + place as f64) * step).collect()
}

/// Round numbers within a scale, at least `grain` apart and with room for their labels.
pub fn inner_ticks(scale: &Scale, grain: f64, unit: Unit) -> Vec<(f64, String)> {
    let per_pixel = (scale.high - scale.low) / (scale.to - scale.from);
    let mut step = number::round_step(grain.max(per_pixel * 34.0));
    loop {
        let (first, last) = ((scale.low / step - 1e-6).ceil(), (scale.high / step + 1e-6).floor());
        let values = (0..(last - first + 1.0) as usize).map(|place| (first + place as f64) * step);
        let (xs, labels): (Vec<_>, Vec<_>) = values.map(|value| (scale.at(value), tick_label(value, unit))).unzip();
        if TextStyle::TICK.widest(&labels) + 12.0 <= step / per_pixel {
            return xs.into_iter().zip(labels).collect();
        }
        step = number::round_step(step * 1.5);
    }
}

pub fn tick_label(value: f64, unit: Unit) -> String {
    number::tidy(value * unit.scale()) + unit.sign()
}

pub fn value_labels(axis: &Axis) -> Vec<String> {
    axis.values.iter().map(Value::to_string).collect()
}

/// Names the chart's columns if there are several, and gives their styles.
pub fn legend(canvas: &mut Canvas, chart: &Chart, key: Key) -> Vec<Style> {
    let across = &chart.grid.across;
    let styles = match across.values.len() {
        1 => vec![Style::of(0)],
        count @ 7.. if grid::numbers(across).is_some() => palette::shades(count),
        count => (0..count).map(|column| chart.style(column)).collect(),
    };
    if styles.len() > 1 {
        canvas.legend(&axis_title(across), &value_labels(across), &styles, key);
    }
    styles
}

/// An axis's name, unless its values speak for themselves.
pub fn axis_title(axis: &Axis) -> String {
    match &*axis.param {
        VARIANT | OUTCOME => String::new(),
        letter if letter.len() == 1 => letter.to_owned(),
        name => text::capital(name),
    }
}

/// The area inside a pair of axes.
pub struct Frame {
    pub left: f64,
    pub right: f64,
    pub y: Scale,
}

impl Frame {
    /// Draws the y axis's title, labels and rules for values from `low` to `high`, and moves down past them.
    pub fn draw(canvas: &mut Canvas, chart: &Chart, low: f64, high: f64) -> Self {
        canvas.paragraph(&chart.measure, TextStyle::TICK, 2);
        let ticks = covering_ticks(low, high);
        let labels: Vec<_> = ticks.iter().map(|&tick| tick_label(tick, chart.grid.unit)).collect();
        let (left, right) = (canvas.left() + TextStyle::TICK.widest(&labels).ceil() + 8.0, canvas.right());
        let top = canvas.y + 17.0;
        canvas.y = top + if canvas.is_narrow() { 190.0 } else { 250.0 };
        let y = Scale { low: ticks[0], high: ticks[ticks.len() - 1], from: canvas.y, to: top };
        for (&tick, label) in ticks.iter().zip(&labels) {
            let at = y.at(tick).round() + 0.5;
            canvas.line(&[(left, at), (right, at)], if tick == 0.0 { palette::AXIS } else { palette::RULE }, 1.0);
            canvas.text(label, (left - 8.0, at), TextStyle::TICK.right());
        }
        Self { left, right, y }
    }
}

/// Draws labels under the plot and the title under them, and moves down past both.
/// A label that would touch an earlier one in the list is left out.
pub fn x_axis(canvas: &mut Canvas, ticks: &[(f64, String)], title: &str, middle: f64) {
    let mut taken: Vec<(f64, f64)> = Vec::new();
    for (x, label) in ticks {
        let half = TextStyle::TICK.width(label) / 2.0;
        let center = x.min(canvas.right() - half).max(canvas.left() + half);
        if taken.iter().all(|&(from, to)| center + half + 5.0 < from || to < center - half - 5.0) {
            taken.push((center - half, center + half));
            canvas.line(&[(*x, canvas.y), (*x, canvas.y + 5.0)], palette::AXIS, 1.0);
            canvas.text(label, (center, canvas.y + 15.0), TextStyle::TICK.centered());
        }
    }
    canvas.y += 26.0;
    x_title(canvas, title, middle);
}

/// As [`x_axis`] for names, none of which a reader could guess: they stand on end if they do not fit side by side.
pub fn names_axis(canvas: &mut Canvas, (xs, slot): (&[f64], f64), names: &[String], title: &str, middle: f64) {
    let (text_style, room) = (TextStyle::TICK, slot - 4.0);
    let wrapped: Vec<_> = names.iter().map(|name| text_style.wrap(name, room, 2)).collect();
    if names.iter().zip(&wrapped).all(|(name, lines)| lines.join(" ") == *name) {
        for (&x, lines) in xs.iter().zip(&wrapped) {
            for (line, y) in lines.iter().zip([12.0, 26.0]) {
                canvas.text(line, (x, canvas.y + y), text_style.centered());
            }
        }
        canvas.y += 10.0 + 14.0 * wrapped.iter().map(Vec::len).max().unwrap_or(0) as f64;
    } else {
        let height = text_style.widest(names).min(120.0);
        for (name, &x) in names.iter().zip(xs).step_by((11.0 / slot).ceil() as usize) {
            canvas.upright_text(&text_style.fit(name, height), (x, canvas.y + 6.0), text_style.right());
        }
        canvas.y += height + 10.0;
    }
    x_title(canvas, title, middle);
}

fn x_title(canvas: &mut Canvas, title: &str, middle: f64) {
    if !title.is_empty() {
        let room = 2.0 * (canvas.right() - middle).min(middle - canvas.left());
        canvas.text(&TextStyle::LABEL.fit(title, room), (middle, canvas.y + 10.0), TextStyle::LABEL.centered());
        canvas.y += 22.0;
    }
}

/// Labels for evenly spaced slots: every one if they fit, and otherwise every few.
pub fn slot_ticks(xs: &[f64], labels: Vec<String>, slot: f64) -> Vec<(f64, String)> {
    let labels: Vec<_> = labels.iter().map(|label| TextStyle::TICK.fit(label, (slot - 7.0).max(90.0))).collect();
    let stride = number::round_step((TextStyle::TICK.widest(&labels) + 6.0) / slot).max(1.0) as usize;
    xs.iter().copied().zip(labels).step_by(stride).collect()
}
