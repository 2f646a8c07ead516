//! A `stat` in the base runs, with the settings that won its search.

use oddsmith_results::{Basis, Part, Run, Search, Stat};

use super::compare;
use super::section::{Block, Section, Topic};
use super::words::Words;
use super::writer::{Writer, small_print};
use crate::chart::{Chart, Shape};
use crate::data::grid::{self, Cell, Grid, VARIANT};
use crate::data::table::Table;
use crate::number::{self, Unit};
use crate::text::{self, strong};

const MOST_RIVALS: usize = 10;

pub fn section(stats: &[(&Run, &Stat)], writer: &mut Writer) -> Section {
    let (name, unit) = (&stats[0].1.figure.name, Unit::of(stats[0].1.figure.is_share));
    let (results, words) = (writer.results, writer.words);
    let method = crate::data::method(stats.iter().map(|(run, _)| *run));
    let mut section = writer.section_on(Topic::Stat, Part::Stat(name.clone()), name);
    let measure = if unit == Unit::Share { "Chance" } else { "" };
    if let [(_, stat)] = stats {
        section.sentences.push(sentence(stat, words));
    } else {
        let cell = |stat: &Stat| Some(Cell::new(number::estimate_of(&stat.figure)?, stat.figure.recorded));
        let entrants: Vec<_> =
            stats.iter().map(|(run, stat)| (run.variant.clone().unwrap_or_default(), cell(stat))).collect();
        section.sentences.push(compare::sentence(results, name, &words.subject(name, None), unit, &entrants));
        section.blocks.extend(compare::chart(name, measure, unit, &entrants, &method, writer));
        section.blocks.push(Block::Table(by_variant(stats, words)));
        section.blocks.extend(compare::table(results, name));
    }
    for (run, stat) in stats {
        let Some(search) = stat.search.as_ref().filter(|search| !search.rivals.is_empty()) else { continue };
        let (title, figure) = match &search.part {
            Some(part) => (format!("Within it, {part}"), "Value"),
            None => ("The best settings".to_owned(), &*section.heading),
        };
        let (title, grid) = (text::with_variant(&title, &run.variant), contenders(search, figure, words));
        let unlisted = search.rival_count.saturating_sub(grid.rows() - 1);
        let more = if unlisted > 0 { format!("And {unlisted} more.") } else { String::new() };
        let table = grid.table_of(|cell| cell.among(grid.unit, &[])).titled(&title).noted(&more);
        if search.part.is_none() && stats.len() == 1 {
            let chart = Chart::new(&title, figure, &grid, Shape::Bars).noted(&small_print(&method, &grid));
            section.blocks.extend(writer.chart_block(&format!("{name} rivals"), chart));
            section.blocks.push(Block::Table(table));
        } else {
            section.blocks.push(Block::Detail(table));
        }
    }
    section.blocks.extend(missed(stats.iter().map(|(_, stat)| *stat)));
    section.blocks.push(Block::Download("stats.csv".to_owned()));
    section
}

/// Warns of a search that had too many settings to try them all.
pub fn missed<'a>(stats: impl Iterator<Item = &'a Stat>) -> Option<Block> {
    let (tried, all) = stats.filter_map(|stat| stat.search.as_ref()).find_map(|it| Some((it.tried, it.out_of?)))?;
    let all = if all < 1e16 { number::count(all as u64) } else { number::short(all) };
    let tried = number::count(tried as u64);
    Some(Block::Note(format!("The search tried {tried} of {all} settings, so it may have missed a better one.")))
}

/// The search whose winner is the stat's own, and not only that of a part of its formula.
fn whole_search(stat: &Stat) -> Option<&Search> {
    stat.search.as_ref().filter(|search| search.part.is_none() && !search.winner.is_empty())
}

fn sentence(stat: &Stat, words: Words) -> String {
    let noise = stat.figure.estimate.as_ref().map_or("", number::unseen_noise);
    let opening = format!("{} is {}{noise}", words.subject(&stat.figure.name, None), number::figure(&stat.figure, &[]));
    let found = whole_search(stat).map(|search| {
        let (winner, tried) = (strong(&words.settings(&search.winner)), text::counted(search.tried, "setting"));
        let rivals = rivals(search).map(|rivals| format!("; {rivals}")).unwrap_or_default();
        let best = if search.is_max { "highest" } else { "lowest" };
        format!(", at {winner}: the {best} of {tried}{}{rivals}", if search.out_of.is_some() { " tried" } else { "" })
    });
    text::sentence(&None, &format!("{opening}{}.", found.unwrap_or_default()))
}

fn rivals(search: &Search) -> Option<String> {
    let is_exact = search.score.is_some_and(|estimate| estimate.basis == Basis::Exact);
    let state = match (is_exact, search.rival_count) {
        (_, 0) => return None,
        (true, 1) => "ties with it",
        (true, _) => "tie with it",
        (false, 1) => "is too close to call",
        (false, _) => "are too close to call",
    };
    Some(format!("{} {state}", text::counted(search.rival_count, "other")))
}

fn by_variant(stats: &[(&Run, &Stat)], words: Words) -> Table {
    let estimates = stats.iter().filter_map(|(_, stat)| stat.figure.estimate.as_ref());
    let even = number::Even::new(estimates, Unit::of(stats[0].1.figure.is_share), number::DIGITS);
    let row = |(run, stat): &(&Run, &Stat)| {
        let figure =
            number::estimate_of(&stat.figure).map_or_else(|| "–".to_owned(), |estimate| even.with_interval(&estimate));
        vec![
            run.variant.as_deref().unwrap_or_default().to_owned(),
            figure + &number::reached(stat.figure.recorded),
            whole_search(stat).map(|search| words.settings(&search.winner)).unwrap_or_default(),
            whole_search(stat).and_then(rivals).unwrap_or_default(),
        ]
    };
    let header = [VARIANT, &words.figure(&stats[0].1.figure.name), "best settings", "rivals"];
    Table::new(&header, stats.iter().map(row)).without_empty_columns()
}

fn contenders(search: &Search, figure: &str, words: Words) -> Grid {
    let rivals = search.rivals.iter().take(MOST_RIVALS).map(|rival| (&rival.settings, Some(rival.estimate)));
    let all: Vec<_> = [(&search.winner, search.score)].into_iter().chain(rivals).collect();
    let names = grid::labels("settings", all.iter().map(|(settings, _)| words.settings(settings)));
    Grid::new(names, grid::labels("", [figure]), Unit::of(search.is_share), |row, _| Some(Cell::new(all[row].1?, 1.0)))
}
