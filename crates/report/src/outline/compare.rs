//! One figure across the variants.

use oddsmith_results::{Basis, Comparison, Estimate, Name, Results};

use super::section::Block;
use super::writer::{FEW_LABELS, Writer, small_print};
use crate::chart::{Chart, Shape};
use crate::data::grid::{self, Cell, Grid, TABLE_ROWS, VARIANT};
use crate::data::table::Table;
use crate::number::{self, Unit};
use crate::text::{self, strong};

/// A table of more pairs than this is on the page only.
const OPEN_PAIRS: usize = 3;

/// A variant's name and its figure, where that is defined.
pub type Entrant = (Name, Option<Cell>);

/// Best play says which way is better, and the better variant should lead a sentence.
pub fn wants_least(results: &Results, name: &str) -> bool {
    results.policies.iter().any(|policy| *policy.goal == *name && !policy.maximize)
}

/// Which variant is highest, and by how much.
pub fn sentence(results: &Results, name: &Name, subject: &str, unit: Unit, entrants: &[Entrant]) -> String {
    let mut ranked: Vec<_> = entrants.iter().filter_map(|(variant, cell)| Some((variant, cell.as_ref()?))).collect();
    ranked.sort_by(|a, b| b.1.estimate.value.total_cmp(&a.1.estimate.value));
    let (high, above) = if wants_least(results, name) {
        ranked.reverse();
        ("low", "below")
    } else {
        ("high", "above")
    };
    let say = |words: String| text::sentence(&None, &format!("{subject} {words}."));
    let [(first, top), (second, next), ..] = ranked[..] else {
        return say(match ranked.first() {
            Some((only, cell)) => format!("has a value only for {}: {}", strong(only), cell.among(unit, &[])),
            None => "has no value for any variant".to_owned(),
        });
    };
    let is_pair = |found: &&Comparison| [(first, second), (second, first)].contains(&(&found.first, &found.second));
    let lead = comparisons(results, name).find(is_pair).and_then(|found| Some(oriented(found)?.2));
    let is_clear = lead.map_or_else(|| number::apart(&top.estimate, &next.estimate), |lead| !is_level(&lead));
    let lead = lead.unwrap_or_else(|| number::size(&number::difference(&top.estimate, &next.estimate)));
    let both = [top.estimate.value, next.estimate.value];
    let by = number::among(&lead, unit.difference(), &both[..1]);
    let (first, second, [ahead, behind]) = (strong(first), strong(second), [top, next].map(|it| it.aside(unit, &both)));
    let highest = format!("{high}{}", if ranked.len() > 2 { "est" } else { "er" });
    say(if lead.value == number::NEVER {
        format!("is {highest} for {first} ({ahead}), {above} {second} ({behind})")
    } else if is_clear && ranked.len() == 2 {
        format!("is {highest} for {first} ({ahead}) than for {second} ({behind}), by {by}")
    } else if is_clear {
        format!("is {highest} for {first} ({ahead}), {above} {second} ({behind}) by {by}")
    } else if lead.low == lead.high {
        let level = ranked.iter().filter(|(_, cell)| !number::apart(&top.estimate, &cell.estimate));
        let level: Vec<_> = level.map(|(name, _)| strong(name)).collect();
        let who = match level.len() {
            count if count == entrants.len() => "the same for every variant".to_owned(),
            ..=3 => format!("{highest} for {}", text::listed(&level, "and")),
            count => format!("{highest} for {count} variants alike"),
        };
        format!("is {who}: {ahead}{}", number::unseen_noise(&lead))
    } else {
        format!("is too close to call between {first} ({ahead}) and {second} ({behind}): the gap is {by}")
    })
}

fn comparisons<'a>(results: &'a Results, name: &Name) -> impl Iterator<Item = &'a Comparison> {
    results.comparisons.iter().filter(move |found| found.difference.name == *name)
}

/// The higher variant, the lower, and the lead.
fn oriented(found: &Comparison) -> Option<(&Name, &Name, Estimate)> {
    let gap = found.difference.estimate?;
    let (higher, lower) = if gap.value < 0.0 { (&found.second, &found.first) } else { (&found.first, &found.second) };
    Some((higher, lower, number::size(&gap)))
}

fn is_level(difference: &Estimate) -> bool {
    difference.contains(0.0)
}

/// Every pair's difference. One pair alone is left to the sentence.
pub fn table(results: &Results, name: &Name) -> Option<Block> {
    let row = |found: &Comparison| {
        let (higher, lower, lead) = oriented(found)?;
        let verdict = match lead.basis {
            _ if !is_level(&lead) => "",
            Basis::Exact => "the same",
            _ if lead.low == lead.high => "no difference seen",
            _ => "too close to call",
        };
        let difference = number::prose(&lead, Unit::of(found.difference.is_share).difference());
        Some(vec![higher.to_string(), lower.to_string(), difference, verdict.to_owned()])
    };
    let rows: Vec<_> = comparisons(results, name).filter_map(row).collect();
    let note = if rows.len() > TABLE_ROWS { "The other pairs are in comparisons.csv." } else { "" };
    let is_told = rows.len() == 1 || rows.iter().all(|row| row[3] == "the same");
    let table = Table::new(&["higher", "lower", "difference", "verdict"], rows.into_iter().take(TABLE_ROWS));
    let block = if table.rows.len() > OPEN_PAIRS { Block::Detail } else { Block::Table };
    (!is_told).then(|| block(table.titled("Each pair").without_empty_columns().noted(note)))
}

/// A bar for each variant.
pub fn chart(
    name: &Name,
    measure: &str,
    unit: Unit,
    entrants: &[Entrant],
    method: &str,
    writer: &mut Writer,
) -> Option<Block> {
    let variants = grid::labels(VARIANT, entrants.iter().map(|(variant, _)| variant.clone()));
    let grid = Grid::new(variants, grid::labels("", [name.clone()]), unit, |row, _| entrants[row].1.clone());
    let grid = if grid.rows() > FEW_LABELS { grid.with_rows(&grid.ranking()) } else { grid };
    let chart = Chart::new(text::capital(&writer.words.figure(name)), measure, &grid, Shape::Bars);
    writer.chart_block(&format!("{name} by variant"), chart.noted(&small_print(method, &grid)))
}
