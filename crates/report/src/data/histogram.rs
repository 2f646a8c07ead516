//! The outcomes of one metric in one or more runs, on shared bars.

use std::collections::HashMap;

use oddsmith_results::{Kind, Reached, Value};

use super::counted::Counted;
use super::grid::{self, Cell, Grid, OUTCOME, TABLE_COLUMNS, VARIANT};
use super::ranges::Ranges;
pub use super::ranges::Ruler;
use super::table::Table;
use super::{Sample, cube, running_totals};
use crate::number::{NEVER, Unit};

/// A row for each bar and a column for each run.
pub struct Histogram {
    pub exactly: Grid,
    /// At least, and at most. Only numbers have them.
    pub totals: Option<(Grid, Grid)>,
    pub ruler: Option<Ruler>,
}

impl Histogram {
    /// About `most` bars at most of the metric called `name`, where tails rarer than `tail` may share one.
    /// `None` if nothing was recorded.
    pub fn new(name: &str, samples: &[Sample], most: usize, tail: f64) -> Option<Self> {
        Self::beside(name, samples, &[], most, tail)
    }

    /// As [`Histogram::new`], on bars that suit the numbers of `others` too.
    pub fn beside(name: &str, samples: &[Sample], others: &[Sample], most: usize, tail: f64) -> Option<Self> {
        samples.iter().find(|sample| !sample.metric.outcomes.is_empty())?;
        let has_any = |sample: &&Sample| !sample.metric.outcomes.is_empty() || sample.never() > 0.0;
        let samples: Vec<_> = samples.iter().filter(has_any).copied().collect();
        let across = grid::labels(VARIANT, samples.iter().map(Sample::variant));
        let grid = |down: &oddsmith_results::Axis, shares: &[Vec<f64>], reached: &dyn Fn(usize) -> Reached| {
            let cell = |row, column: usize| {
                let counted = Some(Counted::new(samples[column], reached(row)));
                Some(Cell { counted, ..Cell::new(samples[column].chance(shares[column][row]), 1.0) })
            };
            Grid::new(down.clone(), across.clone(), Unit::Share, cell)
        };
        if samples.iter().any(|sample| sample.metric.kind != Kind::Number) {
            let (labels, shares, rest) = by_label(&samples, most);
            let is_rest = |row| row + 1 == labels.len() && !rest.is_empty();
            let reached =
                |row: usize| Reached::OneOf(if is_rest(row) { rest.clone() } else { vec![labels[row].clone()] });
            let exactly = grid(&grid::axis(name, labels.clone()), &shares, &reached);
            return Some(Self { exactly, totals: None, ruler: None });
        }
        let lists: Vec<_> = samples.iter().map(|sample| &sample.metric.outcomes[..]).collect();
        let all = || samples.iter().chain(others).filter(|sample| sample.metric.kind == Kind::Number);
        let filled: Vec<_> = all().map(|sample| &sample.metric.outcomes[..]).filter(|list| !list.is_empty()).collect();
        let mut ranges = Ranges::new(&filled, all().any(|sample| sample.metric.binned), most, tail);
        let mut shares = vec![vec![0.0; ranges.bars.len()]; lists.len()];
        for (list, shares) in lists.iter().zip(&mut shares) {
            list.iter().for_each(|outcome| shares[ranges.place_of(outcome.value)] += outcome.probability);
        }
        if all().any(|sample| sample.never() > 0.0) {
            ranges.add_never();
            shares.iter_mut().zip(&samples).for_each(|(shares, sample)| shares.push(sample.never()));
        }
        let (at_least, at_most): (Vec<_>, Vec<_>) = shares.iter().map(|shares| running_totals(shares)).unzip();
        let down = grid::labels(name, ranges.bars.iter().map(|bar| bar.label.as_str()));
        let edge = |row: usize| ranges.bars.get(row).map_or(NEVER, |bar| bar.from);
        let up_to = |from, row| if edge(row) == NEVER { Reached::Never } else { Reached::Within(from..edge(row + 1)) };
        let at_least = grid(&down, &at_least, &|row| Reached::AtLeast(edge(row)));
        let totals = Some((at_least, grid(&down, &at_most, &|row| up_to(f64::NEG_INFINITY, row))));
        Some(Self { exactly: grid(&down, &shares, &|row| up_to(edge(row), row)), totals, ruler: ranges.ruler })
    }

    /// Whether a bar holds a range of values.
    pub fn is_grouped(&self) -> bool {
        self.ruler.is_some_and(|ruler| ruler.grouped)
    }

    /// Every label, since one that never comes up is news, and every range, but only the single numbers that come up.
    pub fn rows_to_list(&self) -> Vec<usize> {
        let happens = |row| (0..self.exactly.columns()).any(|column| self.share(row, column) > 0.0);
        (0..self.exactly.rows()).filter(|&row| self.totals.is_none() || self.is_grouped() || happens(row)).collect()
    }

    /// One run's chances and running totals, or several runs' chances.
    pub fn table(&self) -> Table {
        let grid = if self.exactly.columns() > 1 {
            self.exactly.thinned(usize::MAX, TABLE_COLUMNS)
        } else {
            let totals = self.totals.iter().flat_map(|(at_least, at_most)| [at_least, at_most]);
            let views: Vec<&Grid> = [&self.exactly].into_iter().chain(totals).collect();
            let names = grid::labels("", ["Chance", "At least", "At most"].into_iter().take(views.len()));
            Grid::new(self.exactly.down.clone(), names, Unit::Share, |row, view| views[view].cell(row, 0).cloned())
        };
        let table = grid.with_rows(&self.rows_to_list()).table_of(|cell| grid.fine(cell));
        table.noted(&grid::precision(grid.cells().map(|cell| (cell, Unit::Share)))).noted(&grid.left_out())
    }

    pub fn share(&self, row: usize, column: usize) -> f64 {
        self.exactly.cell(row, column).map_or(0.0, |cell| cell.estimate.value)
    }
}

/// The labels in their declared order, or the likeliest and then all the others, with each run's shares. Last come
/// those others.
fn by_label(samples: &[Sample], most: usize) -> (Vec<Value>, Vec<Vec<f64>>, Vec<Value>) {
    let possible = |sample: &Sample| match &sample.metric.kind {
        Kind::Label(labels) => labels.iter().cloned().map(Value::Label).collect(),
        Kind::Truth => vec![Value::Truth(true), Value::Truth(false)],
        Kind::Number => sample.metric.outcomes.iter().map(|outcome| Value::Number(outcome.value)).collect(),
    };
    let possible: Vec<Value> = samples.iter().flat_map(possible).collect();
    let mut labels = cube::distinct(OUTCOME, possible.iter()).values;
    let places: HashMap<_, usize> = labels.iter().map(Value::to_string).zip(0..).collect();
    let mut shares = vec![vec![0.0; labels.len()]; samples.len()];
    for (Sample { metric, .. }, shares) in samples.iter().zip(&mut shares) {
        for outcome in &metric.outcomes {
            shares[places[&metric.value_of(outcome).to_string()]] += outcome.probability;
        }
    }
    let mut gathered = Vec::new();
    if labels.len() > most {
        let total = |place: usize| shares.iter().map(|shares| shares[place]).sum::<f64>();
        let mut order: Vec<usize> = (0..labels.len()).collect();
        order.sort_by(|&a, &b| total(b).total_cmp(&total(a)));
        let (kept, rest) = order.split_at(most - 1);
        let others = Value::label(&format!("({} others)", rest.len()));
        gathered = rest.iter().map(|&place| labels[place].clone()).collect();
        labels = kept.iter().map(|&place| labels[place].clone()).chain([others]).collect();
        for shares in &mut shares {
            let others = rest.iter().map(|&place| shares[place]).sum();
            *shares = kept.iter().map(|&place| shares[place]).chain([others]).collect();
        }
    }
    (labels, shares, gathered)
}
