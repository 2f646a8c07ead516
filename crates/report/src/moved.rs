//! Which figures differ between two runs of a scenario, for `--watch`.

use std::collections::HashMap;

use oddsmith_results::{Estimate, Results};

use crate::data::headline::Headline;
use crate::data::table::Table;
use crate::number::{self, Unit};
use crate::terminal::layout::Screen;
use crate::text;

const MOST_ROWS: usize = 30;

/// A table of the base runs' figures that moved by more than their noise, for a terminal.
pub fn moved(before: &Results, after: &Results, width: usize) -> String {
    let earlier: HashMap<_, _> = figures(before).map(|(name, estimate, _)| (name, estimate)).collect();
    let row = |(name, now, unit): (String, Estimate, Unit)| {
        let Some(then) = earlier.get(&name) else {
            return Some(vec![name, "–".to_owned(), number::brief(&now, unit), "new".to_owned()]);
        };
        let change = number::difference(&now, then);
        let change = number::signed(&change, number::prose(&change, unit.difference()));
        number::apart(then, &now).then(|| vec![name, number::brief(then, unit), number::brief(&now, unit), change])
    };
    let rows: Vec<_> = figures(after).filter_map(row).collect();
    let mut screen = Screen::new(width);
    screen.heading("Since the last run");
    if rows.is_empty() {
        screen.paragraph("No metric or stat of the base run clearly moved.", "", 0);
    } else {
        let more = if rows.len() > MOST_ROWS { format!("And {} more.", rows.len() - MOST_ROWS) } else { String::new() };
        screen.table(&Table::new(&["figure", "was", "now", "change"], rows.into_iter().take(MOST_ROWS)).noted(&more));
    }
    screen.text
}

fn figures(results: &Results) -> impl Iterator<Item = (String, Estimate, Unit)> {
    let named = |it: Headline| (text::with_variant(&it.title(&it.name), &it.variant), it.estimate, it.unit);
    Headline::all(results).into_iter().map(named)
}
