//! Colours that people with colour blindness can tell apart. For a dark page, `page.css` swaps some by their codes.

use std::collections::HashMap;

use oddsmith_results::{Name, Value};
use plotters::style::RGBColor;

pub const INK: RGBColor = RGBColor(0x1f, 0x29, 0x33);
pub const MUTED: RGBColor = RGBColor(0x5b, 0x66, 0x72);
pub const AXIS: RGBColor = RGBColor(0x9a, 0xa3, 0xad);
pub const RULE: RGBColor = RGBColor(0xe4, 0xe7, 0xeb);
pub const PINNED: RGBColor = RGBColor(0x9a, 0x73, 0xd0);
pub const PAPER: RGBColor = RGBColor(0xff, 0xff, 0xff);

/// Six of Okabe and Ito's colours, then four dark ones. Markers tell lines apart as well.
const DISTINCT: [u32; 10] =
    [0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0xd55e00, 0x56b4e9, 0x333333, 0x882255, 0x999933, 0x332288];

/// From light to dark, so that order survives in grey: after ColorBrewer's YlGnBu.
const RAMP: [u32; 7] = [0xf1f6b9, 0xc7e9b4, 0x7fcdbb, 0x41b6c4, 0x1d91c0, 0x225ea8, 0x0c2c84];

fn rgb(code: u32) -> RGBColor {
    let [_, red, green, blue] = code.to_be_bytes();
    RGBColor(red, green, blue)
}

pub fn distinct(place: usize) -> RGBColor {
    rgb(DISTINCT[place % DISTINCT.len()])
}

/// The colour of a share from 0 to 1.
pub fn ramp(share: f64) -> RGBColor {
    let along = share.clamp(0.0, 1.0) * (RAMP.len() - 1) as f64;
    let before = (along as usize).min(RAMP.len() - 2);
    blend(rgb(RAMP[before]), rgb(RAMP[before + 1]), along - before as f64)
}

pub fn blend(from: RGBColor, to: RGBColor, share: f64) -> RGBColor {
    let mix = |from: u8, to: u8| (f64::from(from) + (f64::from(to) - f64::from(from)) * share).round() as u8;
    RGBColor(mix(from.0, to.0), mix(from.1, to.1), mix(from.2, to.2))
}

/// How one series is drawn.
#[derive(Clone, Copy)]
pub struct Style {
    pub color: RGBColor,
    pub marker: usize,
}

impl Style {
    pub fn of(hue: usize) -> Self {
        Self { color: distinct(hue), marker: hue % DISTINCT.len() }
    }
}

/// Shades in order, for many numbers. They stop short of the ramp's ends, so as to show on light and dark pages.
pub fn shades(count: usize) -> Vec<Style> {
    (0..count).map(|at| Style { color: ramp(0.25 + 0.6 * at as f64 / (count - 1) as f64), marker: at }).collect()
}

/// Remembers each label's colour, so that it is the same in every chart of a report.
#[derive(Default)]
pub struct Hues(HashMap<Name, usize>);

impl Hues {
    /// A hue for each value. Only where two would clash does one of them take another.
    pub fn of(&mut self, values: &[Value]) -> Vec<usize> {
        let label = |value: &Value| if let Value::Label(label) = value { Some(label.clone()) } else { None };
        let mut hues: Vec<Option<usize>> = Vec::new();
        for value in values {
            hues.push(
                label(value).and_then(|label| self.0.get(&label).copied()).filter(|&hue| !hues.contains(&Some(hue))),
            );
        }
        for (at, value) in values.iter().enumerate() {
            if hues[at].is_none() {
                let hue = (0..DISTINCT.len()).find(|&hue| !hues.contains(&Some(hue))).unwrap_or(at % DISTINCT.len());
                hues[at] = Some(hue);
                label(value).map(|label| self.0.entry(label).or_insert(hue));
            }
        }
        hues.into_iter().flatten().collect()
    }
}

/// The colour of text that can be read on `background`. It is neither `INK` nor `PAPER`, which a dark page swaps.
pub fn ink_on(background: RGBColor) -> RGBColor {
    let RGBColor(red, green, blue) = background;
    rgb(if 299 * u32::from(red) + 587 * u32::from(green) + 114 * u32::from(blue) > 125_000 {
        0x111111
    } else {
        0xfefefe
    })
}
