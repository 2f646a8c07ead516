//! Fits a pinned run's figures to the axes of a chart.

use super::{Chart, NARROW, Shape, WIDE, columns};
use crate::data::grid::Grid;

/// The grid of `pinned` in the columns of `chart`, and what it is drawn as there. `None` if it would lose a figure.
pub fn aligned(chart: &Chart, pinned: &Chart) -> Option<(Grid, &'static str)> {
    let (now, was) = (&chart.grid, &pinned.grid);
    let is_single = now.columns() == 1 && was.columns() == 1;
    let column_in_was = |column: usize| match is_single {
        true => Some(0),
        false => was.across.values.iter().position(|value| *value == now.across.values[column]),
    };
    let has_columns = (0..now.columns()).filter_map(column_in_was).count() == was.columns();
    let (rows, note) = match (&chart.shape, &pinned.shape) {
        _ if !has_columns || now.unit != was.unit => return None,
        (Shape::Lines(_), Shape::Lines(_)) if now.down.param == was.down.param => (was.down.clone(), "Dashes"),
        (Shape::Columns { .. }, Shape::Columns { .. }) if now.down.values == was.down.values => {
            let note = match [WIDE, NARROW].map(|room| columns::are_bars(chart, room - 2.0)) {
                [true, true] => "Faint bars",
                [false, false] => "Dashes",
                _ => "Faint bars, or dashes,",
            };
            (was.down.clone(), note)
        }
        (Shape::Bars, Shape::Bars) if was.down.values.iter().all(|value| now.row_of(value).is_some()) => {
            (now.down.clone(), "Outlines")
        }
        _ => return None,
    };
    let cell = |row: usize, column| was.any_cell(was.row_of(&rows.values[row])?, column_in_was(column)?).cloned();
    Some((Grid::new(rows.clone(), now.across.clone(), now.unit, cell), note))
}
