//! A plotters drawing area that is filled from the top down, in CSS pixels, with text that is measured to fit.

use std::cell::RefCell;

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::font;
use super::palette::{self, Style};
use crate::text;

/// plotters takes whole coordinates, so a CSS pixel is this many of them. A PNG has one pixel for each.
pub const DETAIL: f64 = 2.0;
/// plotters divides every font size by this.
const FONT_SHRINK: f64 = 1.24;

pub type Point = (f64, f64);

/// How text is set. It is placed by the middle of its height.
#[derive(Clone, Copy)]
pub struct TextStyle {
    pub size: f64,
    pub color: RGBColor,
    pub bold: bool,
    pub align: HPos,
}

impl TextStyle {
    pub const LABEL: Self = Self { size: 13.0, color: palette::INK, bold: false, align: HPos::Left };
    pub const TICK: Self = Self { size: 12.0, color: palette::MUTED, ..Self::LABEL };
    pub const TITLE: Self = Self { size: 19.0, bold: true, ..Self::LABEL };
    pub const SUBTITLE: Self = Self { size: 14.0, ..Self::TICK };
    pub const NOTE: Self = Self { size: 11.0, ..Self::TICK };

    pub fn centered(self) -> Self {
        Self { align: HPos::Center, ..self }
    }

    pub fn right(self) -> Self {
        Self { align: HPos::Right, ..self }
    }

    pub fn width(self, text: &str) -> f64 {
        font::width(text, self.bold) * self.size
    }

    pub fn widest(self, texts: &[String]) -> f64 {
        texts.iter().map(|text| self.width(text)).fold(0.0, f64::max)
    }

    /// How many bytes from the start of `text` fit in `room`.
    fn fitting(self, text: &str, room: f64) -> usize {
        let mut used = 0.0;
        let overflows = |(_, letter): &(usize, char)| {
            used += self.width(letter.encode_utf8(&mut [0; 4]));
            used > room + 0.01
        };
        text.char_indices().find(overflows).map_or(text.len(), |(at, _)| at)
    }

    /// The text, cut short with an ellipsis if it is wider than `room`.
    pub fn fit(self, text: &str, room: f64) -> String {
        if self.fitting(text, room) == text.len() {
            return text.to_owned();
        }
        format!("{}…", text[..self.fitting(text, room - self.width("…"))].trim_end())
    }

    /// The text broken into at most `most` lines no wider than `room`.
    pub fn wrap(self, text: &str, room: f64, most: usize) -> Vec<String> {
        let (mut lines, mut rest) = (Vec::new(), text.trim());
        while !rest.is_empty() {
            let end = self.fitting(rest, room);
            if end == rest.len() || end == 0 || lines.len() + 1 == most {
                lines.push(self.fit(rest, room));
                break;
            }
            let end = rest[..end].rfind([' ', '_']).filter(|&at| at > 0).map_or(end, |at| at + 1);
            lines.push(rest[..end].trim_end().to_owned());
            rest = rest[end..].trim_start();
        }
        lines
    }
}

/// What stands beside a name in a legend.
#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Swatch,
    Line,
}

/// Where one cell of a chart's grid is drawn.
#[derive(Clone, Copy)]
pub struct Mark {
    pub cell: (usize, usize),
    pub corners: [Point; 2],
}

pub struct Canvas<'a> {
    area: DrawingArea<SVGBackend<'a>, Shift>,
    width: f64,
    /// The space kept free at each side.
    pub margin: f64,
    /// How far down the drawing has come, which in the end is its height.
    pub y: f64,
    pub marks: RefCell<Vec<Mark>>,
}

/// An SVG of this width, as tall as `paint` makes it, and what `paint` returns.
pub fn draw<T>(width: f64, title: &str, paint: impl FnOnce(&mut Canvas) -> T) -> (String, T) {
    let mut body = String::new();
    let (height, painted) = {
        let area = SVGBackend::with_string(&mut body, ((width * DETAIL) as u32, 1 << 20)).into_drawing_area();
        let mut canvas = Canvas { area, width, margin: 1.0, y: 2.0, marks: RefCell::default() };
        let painted = paint(&mut canvas);
        canvas.area.present().expect("a string takes any drawing");
        (canvas.y.ceil(), painted)
    };
    // plotters' own opening tag has the wrong height, and it repeats defaults on every shape.
    let mut body =
        body.split_once('\n').map_or("", |(_, shapes)| shapes).replace("\">\n", "\">").replace("\n</text", "</text");
    for default in [r#" opacity="1""#, r#" stroke="none""#, r#" font-family="sans-serif""#, r#" text-anchor="start""#] {
        body = body.replace(default, "");
    }
    let Ok(label) = askama::filters::escape(text::plain(title), askama::filters::Html);
    let (across, down, families) = (width * DETAIL, height * DETAIL, font::FAMILIES);
    let svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {across} {down}\" \
         font-family=\"{families}\" stroke-linejoin=\"round\" role=\"img\" aria-label=\"{label}\">\n\
         <rect width=\"{across}\" height=\"{down}\" fill=\"#FFFFFF\"/>\n{body}"
    );
    (svg, painted)
}

fn whole((x, y): Point) -> (i32, i32) {
    ((x * DETAIL).round() as i32, (y * DETAIL).round() as i32)
}

/// Drawing into a string cannot fail, so these return nothing.
impl Canvas<'_> {
    pub fn left(&self) -> f64 {
        self.margin
    }

    pub fn right(&self) -> f64 {
        self.width - self.margin
    }

    pub fn room(&self) -> f64 {
        self.right() - self.left()
    }

    pub fn is_narrow(&self) -> bool {
        self.width < super::WIDE
    }

    pub fn rectangle(&self, corner: Point, opposite: Point, color: RGBColor) {
        let _ = self.area.draw(&Rectangle::new([whole(corner), whole(opposite)], color.filled()));
    }

    pub fn line(&self, points: &[Point], color: RGBColor, width: f64) {
        let points: Vec<_> = points.iter().copied().map(whole).collect();
        let _ = self.area.draw(&PathElement::new(points, color.stroke_width((width * DETAIL) as u32)));
    }

    pub fn dashes(&self, points: &[Point], color: RGBColor) {
        let (points, style) = (points.iter().copied().map(whole), color.stroke_width((1.5 * DETAIL) as u32));
        let _ = self.area.draw(&DashedPathElement::new(points, 9, 7, style));
    }

    /// Notes where a cell is, and draws nothing.
    pub fn mark(&self, cell: (usize, usize), corner: Point, opposite: Point) {
        self.marks.borrow_mut().push(Mark { cell, corners: [corner, opposite] });
    }

    pub fn mark_point(&self, cell: (usize, usize), (x, y): Point) {
        self.mark(cell, (x - 7.0, y - 7.0), (x + 7.0, y + 7.0));
    }

    pub fn polygon(&self, points: impl Iterator<Item = Point>, color: RGBColor, opacity: f64) {
        let _ = self.area.draw(&Polygon::new(points.map(whole).collect::<Vec<_>>(), color.mix(opacity)));
    }

    pub fn text(&self, text: &str, at: Point, text_style: TextStyle) {
        self.turned_text(text, (at.0, at.1 + text_style.size * 0.08), text_style, FontTransform::None);
    }

    /// Text that reads upwards.
    pub fn upright_text(&self, text: &str, at: Point, text_style: TextStyle) {
        self.turned_text(text, at, text_style, FontTransform::Rotate270);
    }

    fn turned_text(&self, text: &str, at: Point, text_style: TextStyle, turn: FontTransform) {
        let style = if text_style.bold { FontStyle::Bold } else { FontStyle::Normal };
        let font = FontDesc::new(FontFamily::SansSerif, text_style.size * DETAIL * FONT_SHRINK, style).transform(turn);
        let style = font.color(&text_style.color).pos(Pos::new(text_style.align, VPos::Center));
        let _ = self.area.draw_text(&text::plain(text), &style, whole(at));
    }

    /// A series' marker: one of five shapes, solid or hollow.
    pub fn marker(&self, (x, y): Point, Style { color, marker: place }: Style) {
        let corners: &[Point] = match place % 5 {
            0 => &[],
            1 => &[(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
            2 => &[(0.0, -1.35), (1.25, 0.9), (-1.25, 0.9)],
            3 => &[(0.0, -1.3), (1.3, 0.0), (0.0, 1.3), (-1.3, 0.0)],
            _ => &[(0.0, 1.35), (1.25, -0.9), (-1.25, -0.9)],
        };
        for (size, color) in [(3.5, color), (2.0, palette::PAPER)].into_iter().take(1 + place / 5) {
            if corners.is_empty() {
                let _ = self.area.draw(&Circle::new(whole((x, y)), (size * DETAIL) as i32, color.filled()));
            } else {
                self.polygon(corners.iter().map(|(dx, dy)| (x + dx * size, y + dy * size)), color, 1.0);
            }
        }
    }

    /// Sets text across the canvas and moves down past it.
    pub fn paragraph(&mut self, text: &str, text_style: TextStyle, most_lines: usize) {
        for line in text_style.wrap(text, self.room(), most_lines) {
            self.text(&line, (self.left(), self.y + text_style.size * 0.7), text_style);
            self.y += (text_style.size * 1.4).round();
        }
    }

    /// Sets names beside their colours, in as many rows as they need, and moves down past them.
    pub fn legend(&mut self, title: &str, names: &[String], styles: &[Style], key: Key) {
        let (text_style, key_width) = (TextStyle::LABEL, if key == Key::Line { 26.0 } else { 18.0 });
        let mut x = self.left();
        if !title.is_empty() {
            let title = text_style.fit(title, self.room()) + ":";
            self.text(&title, (x, self.y + 9.0), TextStyle { color: palette::MUTED, ..text_style });
            x += text_style.width(&title) + 10.0;
        }
        for (name, &style) in names.iter().zip(styles) {
            let name = text_style.fit(name, self.room() - key_width);
            if x > self.left() && x + key_width + text_style.width(&name) > self.right() {
                (x, self.y) = (self.left(), self.y + 20.0);
            }
            let y = self.y + 9.0;
            if key == Key::Line {
                self.line(&[(x, y), (x + 20.0, y)], style.color, 2.0);
                self.marker((x + 10.0, y), style);
            } else {
                self.rectangle((x, y - 6.0), (x + 12.0, y + 6.0), style.color);
            }
            self.text(&name, (x + key_width, y), text_style);
            x += key_width + text_style.width(&name) + 16.0;
        }
        self.y += 28.0;
    }
}
