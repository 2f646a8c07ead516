//! Where two figures meet.

use std::collections::BTreeSet;

use oddsmith_results::{Balance, BalancePoint, Basis, Crossing};

use super::{Block, Gallery, Section};
use crate::chart::Shape;
use crate::data::grid::{self, Cell, Grid};
use crate::data::table::Table;
use crate::number::{self, Unit};
use crate::text::{self, strong};

const MOST_CROSSINGS: usize = 5;

pub fn section(found: &Balance, gallery: &mut Gallery) -> Section {
    let heading = text::with_variant(&format!("Balancing {}", found.param.replace('_', " ")), &found.variant);
    let mut section =
        Section { heading, description: found.description.clone(), sentences: sentences(found), ..Section::default() };
    let settings = grid::axis(&found.param, found.points.iter().map(|point| point.setting.clone()));
    let is_level = found.has_target && grid::numbers(&settings).is_some();
    let sides = grid::labels("", [&*found.left, &*found.right].into_iter().take(if is_level { 1 } else { 2 }));
    let cell = |row: usize, side: usize| {
        Some(Cell::new([found.points[row].left, found.points[row].right][side], found.recorded))
    };
    let grid = Grid::new(settings, sides, Unit::of(found.is_share), cell);
    let measure = if is_level {
        &found.left
    } else if found.is_share {
        "Chance"
    } else {
        "Value"
    };
    let mut chart = super::chart_of(&section.heading, measure, &grid);
    if let Shape::Lines(guides) = &mut chart.shape {
        guides.level = found.points.first().filter(|_| is_level).map(|point| point.right.value);
        guides
            .upright
            .extend(found.crossings.iter().filter_map(|crossing| found.points[crossing.closest].setting.as_number()));
        let level = if is_level { format!("The level line is the target, {}.", found.right) } else { String::new() };
        chart = chart
            .noted(if found.crossings.is_empty() { "" } else { "An upright line marks the closest setting." })
            .noted(&level);
    }
    let method = if found.points.iter().all(is_exact) { "Exact" } else { "Sampled" };
    let name = text::with_variant(&format!("balance {}", found.param), &found.variant);
    section.blocks.extend(gallery.hang(&name, chart.noted(&super::small_print(method, &grid))));
    section.blocks.extend(neighbours(found).map(Block::Table));
    section.blocks.push(Block::Download("balance.csv".to_owned()));
    section
}

fn is_exact(point: &BalancePoint) -> bool {
    point.gap.basis == Basis::Exact
}

fn sentences(found: &Balance) -> Vec<String> {
    let (opening, left, right) = (text::for_variant(&found.variant), strong(&found.left), strong(&found.right));
    let param = strong(&found.param);
    let meetings: Vec<_> =
        found.crossings.iter().take(MOST_CROSSINGS).map(|crossing| meeting(found, crossing)).collect();
    let reached = number::reached(found.recorded);
    match (&meetings[..], nearest(found)) {
        (_, None) => vec![format!("{opening}No setting of {param} gives both {left} and {right} a value.")],
        ([], Some(nearest)) => {
            let (point, first, last) =
                (&found.points[nearest], &found.points[0], &found.points[found.points.len() - 1]);
            let side = if point.gap.value > 0.0 { "above" } else { "below" };
            let range = format!("{param} goes from {} to {}", first.setting, last.setting);
            let closest = format!("It comes closest at {}, {}{reached}", point.setting, sides(found, point));
            vec![format!("{opening}{left} never meets {right} as {range}: it stays {side}. {closest}.")]
        }
        ([only], _) => vec![format!("{opening}{left} meets {right} {only}{reached}.")],
        (several, _) => {
            let at = |crossing: &Crossing| found.points[crossing.closest].setting.to_string();
            let places = text::listed(&found.crossings.iter().take(MOST_CROSSINGS).map(at).collect::<Vec<_>>(), "and");
            let among = if several.len() < found.crossings.len() { "first " } else { "" };
            let count = format!(
                "{opening}{left} meets {right} {} times, {among}near {param} = {places}{reached}.",
                found.crossings.len()
            );
            [count].into_iter().chain(several.iter().map(|meeting| format!("They meet {meeting}."))).collect()
        }
    }
}

fn nearest(found: &Balance) -> Option<usize> {
    (0..found.points.len()).min_by(|&a, &b| found.points[a].gap.value.abs().total_cmp(&found.points[b].gap.value.abs()))
}

fn sides(found: &Balance, point: &BalancePoint) -> String {
    let [left, right] = [point.left, point.right].map(|side| number::full(&side, Unit::of(found.is_share)));
    if found.has_target { format!("with {left}") } else { format!("with {left} against {right}") }
}

fn meeting(found: &Balance, crossing: &Crossing) -> String {
    let point = &found.points[crossing.closest];
    let closest = strong(&format!("{} = {}", found.param, point.setting));
    match crossing.tied {
        Some((first, last)) if first < last => {
            let range =
                strong(&format!("{} = {} to {}", found.param, found.points[first].setting, found.points[last].setting));
            let state = if is_exact(point) { "they are equal" } else { "they are too close to call" };
            format!("over {range}, where {state}")
        }
        Some(_) if is_exact(point) => format!("exactly at {closest}"),
        Some(_) => format!("at {closest}, {}: too close to tell apart", sides(found, point)),
        None => format!("between two settings. The nearer is {closest}, {}", sides(found, point)),
    }
}

/// The settings at and beside each meeting.
fn neighbours(found: &Balance) -> Option<Table> {
    let ends = |crossing: &Crossing| {
        let (first, last) = crossing.tied.unwrap_or((crossing.closest, crossing.closest));
        [first.saturating_sub(1), first, crossing.closest, last, last + 1]
    };
    let unmet = [Crossing { closest: nearest(found)?, tied: None }];
    let crossings = if found.crossings.is_empty() { &unmet } else { &found.crossings[..] };
    let places: BTreeSet<usize> = crossings.iter().take(MOST_CROSSINGS).flat_map(ends).collect();
    let unit = Unit::of(found.is_share);
    let row = |&place: &usize| {
        let point = found.points.get(place)?;
        let is_closest = crossings.iter().any(|crossing| crossing.closest == place);
        Some(vec![
            format!("{}{}", if is_closest { "→ " } else { "" }, point.setting),
            number::full(&point.left, unit),
            if found.has_target { String::new() } else { number::full(&point.right, unit) },
            number::full(&point.gap, unit.difference()),
        ])
    };
    Some(
        Table::new(&[&found.param, &found.left, &found.right, "gap"], places.iter().filter_map(row))
            .without_empty_columns()
            .noted("→ marks the closest setting."),
    )
}
