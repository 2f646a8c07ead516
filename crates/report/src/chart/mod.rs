//! Charts, drawn with plotters as SVG and rendered from that as PNG.

mod bars;
mod canvas;
mod columns;
mod font;
mod frame;
mod heat;
mod lines;
mod overlay;
mod palette;
#[cfg(feature = "png")]
pub mod png;

use oddsmith_results::{Estimate, Value};

use crate::data::grid::{self, Cell, Grid, VARIANT};
use crate::data::histogram::Ruler;
use crate::number::Unit;
use crate::text;
pub use canvas::Mark;
use canvas::{Canvas, TextStyle};
pub use palette::Hues;
use palette::Style;

/// The widths of a chart on a desk and on a phone, in CSS pixels.
pub const WIDE: f64 = 720.0;
pub const NARROW: f64 = 350.0;

/// The most lines that can be told apart by colour and marker.
pub const MOST_LINES: usize = 10;

#[derive(Clone, Debug)]
pub struct Chart {
    /// Of its files. A chart without one is only on the page.
    pub stem: Option<String>,
    /// Its name among other views of the same thing: `At least`.
    pub view: String,
    pub title: String,
    /// What the figures are: `Chance`, `Average`.
    pub measure: String,
    /// The small print.
    pub note: String,
    pub grid: Grid,
    /// The same figures in a pinned run. It has the columns of `grid`, and its rows too but for `Lines`.
    pinned: Option<Grid>,
    pub shape: Shape,
    /// The colour of each column, option or variant, once [`Chart::color`] has chosen them.
    pub hues: Vec<usize>,
}

#[derive(Clone, Debug)]
pub enum Shape {
    /// A histogram: rows along the x axis, and the place of the average.
    Columns { ruler: Option<Ruler>, mean: Option<Estimate> },
    /// A line with its band for each column.
    Lines(Guides),
    /// A group of level bars for each row.
    Bars,
    /// Level bars that share their row and start from no change.
    Tornado,
    /// Rows along the x axis and columns up the y axis, coloured by value.
    Heat,
    /// As `Heat`, where each value is a position among these options.
    Map { options: Vec<Value> },
}

/// Straight lines across a chart, at some x and at a y.
#[derive(Clone, Debug, Default)]
pub struct Guides {
    pub upright: Vec<f64>,
    pub level: Option<f64>,
}

/// A chart as SVG, and where in it the values lie.
pub struct Drawing {
    pub svg: String,
    pub spots: Spots,
    /// In shares of its width and height.
    pub marks: Vec<Mark>,
}

/// The middles of the marks, as shares of the drawing's width and height. Either list is empty if it tells nothing.
/// The tip for `xs[i]` and `ys[j]` is at `i * max(ys.len(), 1) + j`.
#[derive(Default)]
pub struct Spots {
    pub xs: Vec<f64>,
    pub ys: Vec<f64>,
}

impl Chart {
    /// Draws as much of the grid as the shape has room for.
    pub fn new(title: impl Into<String>, measure: impl Into<String>, grid: &Grid, shape: Shape) -> Self {
        let grid = match shape {
            Shape::Columns { .. } => grid.thinned(usize::MAX, MOST_LINES),
            Shape::Lines { .. } => grid.thinned(201, MOST_LINES),
            Shape::Bars | Shape::Tornado => grid.thinned((60 / grid.columns().clamp(1, 6)).min(40), 6),
            Shape::Heat => grid.thinned(41, 41),
            Shape::Map { .. } => grid.thinned(121, 121),
        };
        let (title, measure, note) = (title.into(), measure.into(), grid.left_out());
        let note =
            if grid.has_never() && !matches!(shape, Shape::Bars) { format!("A gap is never. {note}") } else { note };
        let chart =
            Self { stem: None, view: String::new(), title, measure, note, grid, pinned: None, shape, hues: Vec::new() };
        match chart.shape {
            _ if !chart.shows_intervals() || chart.grid.unit == Unit::Median => chart,
            Shape::Lines(_) => chart.noted("Bands are 95% intervals."),
            Shape::Bars | Shape::Tornado => chart.noted("Whiskers are 95% intervals."),
            _ => chart,
        }
    }

    /// Gives each label the colour that it has in the report's other charts.
    pub fn color(&mut self, hues: &mut Hues) {
        self.hues = match &self.shape {
            Shape::Heat | Shape::Tornado => Vec::new(),
            Shape::Map { options } => hues.of(options),
            _ if self.has_bar_for_each_variant() => hues.of(&self.grid.down.values),
            _ if self.grid.columns() > 1 => hues.of(&self.grid.across.values),
            _ => Vec::new(),
        };
    }

    /// Draws the figures of `pinned` over its own. `false` if they cannot share its axes.
    pub fn overlay(&mut self, pinned: &Chart) -> bool {
        let Some((grid, note)) = overlay::aligned(self, pinned) else { return false };
        self.pinned = Some(grid);
        self.note = format!("{note} are the pinned run. {}", self.note);
        true
    }

    fn pinned_cell(&self, row: usize, column: usize) -> Option<&Cell> {
        let pinned = self.pinned.as_ref()?;
        pinned.cell(pinned.row_of(&self.grid.down.values[row])?, column)
    }

    /// As [`Grid::extent`], over the pinned run too.
    fn extent(&self, low: impl Fn(&Cell) -> f64, high: impl Fn(&Cell) -> f64) -> (f64, f64) {
        let own = self.grid.extent(&low, &high);
        let pinned = self.pinned.as_ref().map_or(own, |pinned| pinned.extent(&low, &high));
        (own.0.min(pinned.0), own.1.max(pinned.1))
    }

    fn has_bar_for_each_variant(&self) -> bool {
        self.grid.columns() == 1 && &*self.grid.down.param == VARIANT && self.grid.rows() <= MOST_LINES
    }

    fn style(&self, place: usize) -> Style {
        Style::of(self.hues.get(place).copied().unwrap_or(place))
    }

    /// As one of several views of one thing.
    pub fn viewed(self, view: &str) -> Self {
        Self { view: view.to_owned(), ..self }
    }

    /// Whether any interval is wide enough to see.
    fn shows_intervals(&self) -> bool {
        let (low, high) = self.grid.extent(|cell| cell.estimate.low, |cell| cell.estimate.high);
        let span = if matches!(self.shape, Shape::Lines(_)) { high - low } else { high.max(0.0) - low.min(0.0) };
        self.grid.cells().any(|cell| cell.estimate.high - cell.estimate.low > span / 80.0)
    }

    /// Adds a sentence at the start of the small print.
    pub fn noted(self, sentence: &str) -> Self {
        Self { note: format!("{sentence} {}", self.note).trim().to_owned(), ..self }
    }

    /// A chart that stands alone, under its own title and the scenario's, and over what it rests on.
    pub fn picture(&self, scenario: &str, rests_on: &str) -> String {
        let (svg, ()) = canvas::draw(WIDE, &self.title, |canvas| {
            canvas.margin = 24.0;
            canvas.y = 20.0;
            canvas.paragraph(&self.title, TextStyle::TITLE, 2);
            canvas.paragraph(scenario, TextStyle::SUBTITLE, 1);
            canvas.y += 12.0;
            self.plot(canvas);
            canvas.y += 8.0;
            canvas.paragraph(&self.note, TextStyle::NOTE, 4);
            canvas.paragraph(rests_on, TextStyle::NOTE, 5);
            canvas.y += 14.0;
        });
        svg
    }

    /// The plot alone, for a page that sets the words around it.
    pub fn drawing(&self, width: f64) -> Drawing {
        let (svg, (spots, marks)) = canvas::draw(width, &self.title, |canvas| {
            let Spots { xs, ys } = self.plot(canvas);
            let scaled = |mark: Mark| Mark { corners: mark.corners.map(|(x, y)| (x / width, y / canvas.y)), ..mark };
            let (xs, ys) = (xs.iter().map(|x| x / width).collect(), ys.iter().map(|y| y / canvas.y).collect());
            (Spots { xs, ys }, canvas.marks.take().into_iter().map(scaled).collect())
        });
        Drawing { svg, spots, marks }
    }

    fn plot(&self, canvas: &mut Canvas) -> Spots {
        match &self.shape {
            Shape::Columns { ruler, mean } => columns::draw(canvas, self, *ruler, *mean),
            Shape::Lines(guides) => lines::draw(canvas, self, guides),
            Shape::Bars => bars::draw(canvas, self, false),
            Shape::Tornado => bars::draw(canvas, self, true),
            Shape::Heat => heat::draw(canvas, self, None),
            Shape::Map { options } => heat::draw(canvas, self, Some(options)),
        }
    }

    /// What pointing at the chart says: a heading for each row, one for each column if
    /// the marks are cells, and the text for each spot.
    pub fn tips(&self) -> [Vec<String>; 3] {
        let grid = &self.grid;
        let names = |axis: &oddsmith_results::Axis| (0..axis.values.len()).map(|at| grid::named(axis, at)).collect();
        let places = |row| (0..grid.columns()).map(move |column| (row, column));
        let each_cell = |show: &dyn Fn(&grid::Cell) -> String| {
            let cells = (0..grid.rows()).flat_map(places).map(|(row, column)| grid.cell(row, column));
            [names(&grid.down), names(&grid.across), cells.map(|cell| cell.map(show).unwrap_or_default()).collect()]
        };
        let line = |(row, column)| {
            let figure = grid.cell(row, column)?.full(grid.unit);
            let name = if grid.columns() == 1 { self.measure.clone() } else { grid::named(&grid.across, column) };
            let pinned = self.pinned_cell(row, column).map(|cell| format!(" (pinned: {})", cell.full(grid.unit)));
            Some(text::plain(&format!("{name}: {figure}{}", pinned.unwrap_or_default())))
        };
        match &self.shape {
            Shape::Heat => each_cell(&|cell| cell.full(grid.unit)),
            Shape::Map { options } => each_cell(&|cell| options[cell.estimate.value as usize].to_string()),
            _ => {
                let lines = |row| places(row).filter_map(line).collect::<Vec<_>>().join("\n");
                [names(&grid.down), Vec::new(), (0..grid.rows()).map(lines).collect()]
            }
        }
    }
}
