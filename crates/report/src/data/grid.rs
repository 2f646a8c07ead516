//! Figures laid out by two things: what every chart draws and most tables list.

use std::sync::Arc;

use oddsmith_results::{Axis, Basis, Estimate, Name, Setting, Value};

use super::counted::Counted;
use super::table::Table;
use crate::number::{self, Even, NEVER, Unit};
use crate::text;

/// The name of the axis that runs over variants.
pub const VARIANT: &str = "variant";
/// The name of the axis that runs over a metric's labels.
pub const OUTCOME: &str = "outcome";
/// The most rows and columns of a table that is meant for reading.
pub const TABLE_ROWS: usize = 41;
pub const TABLE_COLUMNS: usize = 16;

#[derive(Clone, Debug)]
pub struct Cell {
    pub estimate: Estimate,
    /// The share of trials that it rests on.
    pub recorded: f64,
    /// The settings that won its search, if it had one.
    pub winner: Vec<Setting>,
    /// `None` for a figure that no one trial stands for.
    pub counted: Option<Arc<Counted>>,
}

impl Cell {
    pub fn new(estimate: Estimate, recorded: f64) -> Self {
        Self { estimate, recorded, winner: Vec::new(), counted: None }
    }

    /// Whether there is a trial to tell for it.
    pub fn has_trial(&self, unit: Unit) -> bool {
        self.counted.is_some() && (unit != Unit::Share || self.estimate.value > 0.0)
    }

    /// For a sentence, in enough digits to tell it from `others`.
    pub fn among(&self, unit: Unit, others: &[f64]) -> String {
        number::among(&self.estimate, unit, others) + &number::reached(self.recorded)
    }

    /// As [`Cell::among`], to stand within brackets.
    pub fn aside(&self, unit: Unit, others: &[f64]) -> String {
        let recorded = number::is_partial(self.recorded).then(|| number::percent(self.recorded));
        let recorded = recorded.map(|share| format!(", recorded in {share} of trials"));
        number::among(&self.estimate, unit, others) + &recorded.unwrap_or_default()
    }

    pub fn full(&self, unit: Unit) -> String {
        let figure = number::full(&self.estimate, unit) + &number::reached(self.recorded);
        if self.winner.is_empty() { figure } else { format!("{figure}, with {}", text::settings(&self.winner)) }
    }
}

pub fn axis(name: &str, values: impl IntoIterator<Item = Value>) -> Axis {
    Axis { param: name.into(), values: values.into_iter().collect() }
}

pub fn labels(name: &str, labels: impl IntoIterator<Item = impl Into<Name>>) -> Axis {
    axis(name, labels.into_iter().map(|label| Value::Label(label.into())))
}

/// An axis's values, if they are all numbers.
pub fn numbers(axis: &Axis) -> Option<Vec<f64>> {
    axis.values.iter().map(Value::as_number).collect()
}

/// One value of an axis, with the axis's name unless the value speaks for itself.
pub fn named(axis: &Axis, place: usize) -> String {
    match &axis.values[place] {
        Value::Label(label) if !matches!(&**label, "yes" | "no") => label.to_string(),
        value => format!("{} = {value}", axis.param),
    }
}

/// At most `most` places on an axis: evenly spread over numbers, or else the first.
pub fn some_places(axis: &Axis, most: usize) -> Vec<usize> {
    let count = axis.values.len();
    if count <= most || numbers(axis).is_none() {
        return (0..count.min(most)).collect();
    }
    let stride = (count - 1).div_ceil(most - 1);
    (0..count - 1).step_by(stride).chain([count - 1]).collect()
}

#[derive(Clone, Debug)]
pub struct Grid {
    pub down: Axis,
    pub across: Axis,
    pub unit: Unit,
    /// Row by row.
    cells: Vec<Option<Cell>>,
    /// How many rows and columns there were before any was left out.
    pub whole: (usize, usize),
    even: Even,
    /// The decimal places that every cell supports.
    supported: i32,
}

impl Grid {
    pub fn new(down: Axis, across: Axis, unit: Unit, cell: impl Fn(usize, usize) -> Option<Cell>) -> Self {
        let whole = (down.values.len(), across.values.len());
        let cells: Vec<_> = (0..whole.0 * whole.1).map(|place| cell(place / whole.1, place % whole.1)).collect();
        // A figure from few trials is vaguer than the rest, and should not blur them.
        let most = cells.iter().flatten().map(|cell| cell.recorded).fold(0.0, f64::max);
        let is_solid = |cell: &&Cell| cell.recorded >= most / 2.0 || cell.estimate.low == cell.estimate.high;
        let solid = cells.iter().flatten().filter(is_solid).map(|cell| &cell.estimate);
        let supported = solid.clone().filter_map(|it| number::supported_places(it, unit)).fold(2, i32::min);
        let even = Even::new(solid, unit, number::DIGITS);
        Self { down, across, unit, cells, whole, even, supported }
    }

    /// A cell in the digits that all share, with the share of trials that it rests on unless that is all of them.
    pub fn brief(&self, cell: &Cell) -> String {
        let figure = self.even.show(&cell.estimate);
        if number::is_partial(cell.recorded) {
            format!("{figure} [{}]", number::percent(cell.recorded))
        } else {
            figure
        }
    }

    /// A chance in a histogram, where a rare outcome keeps its own digits.
    pub fn fine(&self, cell: &Cell) -> String {
        number::brief_among(&cell.estimate, self.unit, self.supported).replace("under ", "<").replace("over ", ">")
    }

    /// Whether its figures are all the same, so that a chart would show nothing.
    pub fn is_level(&self) -> bool {
        let (least, most) = self.extent(|cell| cell.estimate.value, |cell| cell.estimate.value);
        number::is_same(least, most)
    }

    pub fn rows(&self) -> usize {
        self.down.values.len()
    }

    pub fn columns(&self) -> usize {
        self.across.values.len()
    }

    /// A cell that can be drawn.
    pub fn cell(&self, row: usize, column: usize) -> Option<&Cell> {
        self.any_cell(row, column).filter(|cell| cell.estimate.value != NEVER)
    }

    /// A cell, even one that is `never`.
    pub fn any_cell(&self, row: usize, column: usize) -> Option<&Cell> {
        self.cells[row * self.columns() + column].as_ref()
    }

    /// The row that has this value.
    pub fn row_of(&self, value: &Value) -> Option<usize> {
        self.down.values.iter().position(|other| other == value)
    }

    pub fn has_never(&self) -> bool {
        self.cells.iter().flatten().any(|cell| cell.estimate.value == NEVER)
    }

    pub fn cells(&self) -> impl Iterator<Item = &Cell> + Clone {
        self.cells.iter().flatten().filter(|cell| cell.estimate.value != NEVER)
    }

    /// The least and greatest of some number read from each cell, or zeros if there is no cell.
    pub fn extent(&self, low: impl Fn(&Cell) -> f64, high: impl Fn(&Cell) -> f64) -> (f64, f64) {
        let highs = self.cells().map(|cell| if high(cell) == NEVER { cell.estimate.value } else { high(cell) });
        (self.cells().map(low).reduce(f64::min).unwrap_or(0.0), highs.reduce(f64::max).unwrap_or(0.0))
    }

    /// Just these rows and columns, in this order.
    pub fn pick(&self, rows: &[usize], columns: &[usize]) -> Self {
        let part = |of: &Axis, places: &[usize]| axis(&of.param, places.iter().map(|&place| of.values[place].clone()));
        let cell = |row: usize, column: usize| self.any_cell(rows[row], columns[column]).cloned();
        Self { whole: self.whole, ..Self::new(part(&self.down, rows), part(&self.across, columns), self.unit, cell) }
    }

    pub fn without_trials(mut self) -> Self {
        self.cells.iter_mut().flatten().for_each(|cell| cell.counted = None);
        self
    }

    pub fn thinned(&self, rows: usize, columns: usize) -> Self {
        self.pick(&some_places(&self.down, rows), &some_places(&self.across, columns))
    }

    /// The rows' places, highest average first.
    pub fn ranking(&self) -> Vec<usize> {
        let average = |row| {
            let values =
                (0..self.columns()).filter_map(|column| self.any_cell(row, column)).map(|cell| cell.estimate.value);
            let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
            if count == 0.0 { f64::NEG_INFINITY } else { sum / count }
        };
        let averages: Vec<f64> = (0..self.rows()).map(average).collect();
        let mut rows: Vec<usize> = (0..self.rows()).collect();
        rows.sort_by(|&a, &b| averages[b].total_cmp(&averages[a]));
        rows
    }

    pub fn with_rows(&self, rows: &[usize]) -> Self {
        self.pick(rows, &(0..self.columns()).collect::<Vec<_>>())
    }

    pub fn transposed(&self) -> Self {
        let cell = |row, column| self.any_cell(column, row).cloned();
        Self {
            whole: (self.whole.1, self.whole.0),
            ..Self::new(self.across.clone(), self.down.clone(), self.unit, cell)
        }
    }

    /// As much of it as is comfortable to read. A long list of labels goes down the side.
    pub fn for_table(&self) -> Self {
        if self.columns() > 6 && self.rows() < self.columns() && numbers(&self.across).is_none() {
            return self.transposed().thinned(TABLE_ROWS, TABLE_COLUMNS);
        }
        self.thinned(TABLE_ROWS, TABLE_COLUMNS)
    }

    pub fn table(&self) -> Table {
        let shown = self.for_table();
        let table = shown.table_of(|cell| shown.brief(cell));
        table.noted(&precision(shown.cells().map(|cell| (cell, self.unit)))).noted(&shown.left_out())
    }

    pub fn table_of(&self, show: impl Fn(&Cell) -> String) -> Table {
        let is_named = !matches!(self.across.values.first(), Some(Value::Label(_)));
        let across = if is_named { text::capital(&self.across.param) } else { String::new() };
        let row = |row: usize| {
            let cells =
                (0..self.columns()).map(|column| self.any_cell(row, column).map_or_else(|| "–".to_owned(), &show));
            [self.down.values[row].to_string()].into_iter().chain(cells).collect()
        };
        let header = [text::capital(&self.down.param)]
            .into_iter()
            .chain(self.across.values.iter().map(Value::to_string))
            .collect();
        Table { across, header, rows: (0..self.rows()).map(row).collect(), ..Table::default() }
    }

    /// Says what thinning left out, if anything.
    pub fn left_out(&self) -> String {
        let of = |axis: &Axis, whole: usize| {
            let shown = axis.values.len();
            (shown < whole).then(|| format!("{shown} of the {} values of {}", number::count(whole as u64), axis.param))
        };
        let parts: Vec<_> =
            [of(&self.down, self.whole.0), of(&self.across, self.whole.1)].into_iter().flatten().collect();
        if parts.is_empty() { String::new() } else { format!("Shows {}.", parts.join(" and ")) }
    }
}

/// Says how far to trust figures that are shown without their intervals, and explains their marks.
pub fn precision<'a>(cells: impl Iterator<Item = (&'a Cell, Unit)> + Clone) -> String {
    let widest = |wanted: Unit, words: &str| {
        let estimates = cells.clone().filter(|(_, unit)| *unit == wanted).map(|(cell, _)| cell.estimate);
        let margin = estimates.map(|e| (e.high - e.value).max(e.value - e.low)).fold(0.0, f64::max);
        (margin > 0.0).then(|| format!("±{}{words}", number::margin(margin * wanted.scale())))
    };
    let has = |basis| cells.clone().any(|(cell, _)| cell.estimate.basis == basis);
    let margins: Vec<_> = [widest(Unit::Share, "%"), widest(Unit::Number, "")].into_iter().flatten().collect();
    let mut note = match (has(Basis::Sampled), has(Basis::Unconverged)) {
        (true, _) if margins.is_empty() => "Sampled.".to_owned(),
        (true, _) => format!("Sampled: 95% intervals are within {}.", margins.join(" and ")),
        (false, false) if has(Basis::Exact) => "Exact.".to_owned(),
        (false, _) => String::new(),
    };
    if has(Basis::Unconverged) {
        note += " ~ marks a figure that has not settled.";
    }
    if cells.clone().any(|(cell, _)| number::is_partial(cell.recorded)) {
        note += " In brackets: the share of trials that recorded it.";
    }
    note
}
