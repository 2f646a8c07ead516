//! Sets a section against the same one of a pinned run.

use std::collections::HashSet;

use oddsmith_results::{Param, Results, Setting};

use super::table_in;
use crate::chart::Chart;
use crate::data::table::Table;
use crate::outline::{Block, Section, Words, as_read};
use crate::text;

const NOTHING: &str = "–";

const MOST_SETTINGS: usize = 6;

/// A sentence on what the pinned run has otherwise.
pub fn difference(now: &Results, pinned: &Results) -> String {
    let (now, pinned) = (as_read(now), as_read(pinned));
    let differs = |was: &&Param| now.params.iter().any(|it| it.name == was.name && it.value != was.value);
    let said = |was: &Param| Words(&pinned).setting(&Setting { name: was.name.clone(), value: was.value.clone() });
    let mut parts: Vec<_> = pinned.params.iter().filter(differs).map(said).collect();
    parts.extend((now.source != pinned.source).then(|| "another text".to_owned()));
    match parts.is_empty() {
        true => "The pinned run has this text and these settings.".to_owned(),
        false => text::plain(&format!("The pinned run has {}.", text::some_listed(&parts, MOST_SETTINGS))),
    }
}

/// What cannot share a chart or a table with its twin is shown after it.
pub fn set_against(section: &mut Section, pinned: Option<&Section>) {
    let Some(pinned) = pinned else {
        return section.blocks.push(Block::Note("The pinned run has none of this.".to_owned()));
    };
    if pinned.settings != section.settings && !pinned.settings.is_empty() {
        section.settings += &format!(" Pinned: {}", pinned.settings);
    }
    let mut charts: Vec<&Chart> = pinned.charts().collect();
    let mut tables: Vec<&Table> = pinned.blocks.iter().filter_map(table_in).collect();
    for mut block in std::mem::take(&mut section.blocks) {
        let apart = match &mut block {
            Block::Charts(views) => {
                let twin = |view: &mut Chart| {
                    let twin = take(&mut charts, |twin| twin.title == view.title && twin.view == view.view)?;
                    (!view.overlay(twin)).then(|| alone(twin))
                };
                Some(views.iter_mut().filter_map(twin).collect::<Vec<_>>())
                    .filter(|it| !it.is_empty())
                    .map(Block::Charts)
            }
            Block::Table(table) | Block::Detail(table) => {
                take(&mut tables, |twin| twin.title == table.title).filter(|twin| !merge(table, twin)).map(table_alone)
            }
            _ => None,
        };
        section.blocks.extend([block].into_iter().chain(apart));
    }
    section.blocks.extend((!charts.is_empty()).then(|| Block::Charts(charts.into_iter().map(alone).collect())));
    section.blocks.extend(tables.into_iter().map(table_alone));
}

fn take<'a, T>(from: &mut Vec<&'a T>, is_wanted: impl Fn(&&T) -> bool) -> Option<&'a T> {
    Some(from.remove(from.iter().position(is_wanted)?))
}

/// Its trials are not those of the scenario as it now stands, so it has none to tell.
fn alone(chart: &Chart) -> Chart {
    let mut chart = chart.clone();
    chart.title = format!("Pinned: {}", chart.title);
    chart.grid = chart.grid.without_trials();
    chart
}

fn table_alone(table: &Table) -> Block {
    Block::Detail(table.clone().titled(format!("Pinned: {}", table.title).trim_end_matches([':', ' '])))
}

/// Notes in `table` what each cell was. `false` if its rows cannot be paired off.
fn merge(table: &mut Table, pinned: &Table) -> bool {
    let is_one_row = table.rows.len() == 1 && pinned.rows.len() == 1;
    // A row goes by its opening words, or else by its first number.
    let naming = if is_one_row { 0 } else { table.numeric_columns().iter().take_while(|&&it| !it).count().max(1) };
    let name = |row: &[String]| row[..naming].to_vec();
    let are_distinct =
        |rows: &[Vec<String>]| rows.iter().map(|row| name(row)).collect::<HashSet<_>>().len() == rows.len();
    let has_columns = pinned.header.get(..naming) == table.header.get(..naming)
        && pinned.header.iter().all(|column| table.header.contains(column));
    if !has_columns || naming == table.header.len() || !are_distinct(&table.rows) || !are_distinct(&pinned.rows) {
        return false;
    }
    // A row that only the pinned run has goes after the one that it follows there.
    let mut next = 0;
    for was in &pinned.rows {
        next = 1 + table.rows.iter().position(|row| name(row) == name(was)).unwrap_or_else(|| {
            let mut row = name(was);
            row.resize(table.header.len(), NOTHING.to_owned());
            table.rows.insert(next, row);
            next
        });
    }
    let was = |row: &Vec<String>| {
        let twin = pinned.rows.iter().find(|twin| name(twin) == name(row));
        let cell = |(at, now): (usize, &String)| {
            let column = pinned.header.iter().position(|column| *column == table.header[at]);
            let was = twin.zip(column).map_or(NOTHING, |(twin, column)| &twin[column]);
            if at < naming || was == now { String::new() } else { was.to_owned() }
        };
        row.iter().enumerate().map(cell).collect()
    };
    table.pinned = table.rows.iter().map(was).collect();
    true
}
