//! Where two figures meet.

use std::collections::BTreeSet;

use oddsmith_results::{Balance, BalancePoint, Basis, Crossing, Estimate, Part, Relation};

use super::section::{Block, Section, Topic};
use super::writer::{Writer, chart_of, small_print};
use crate::chart::{Chart, Shape};
use crate::data::grid::{self, Cell, Grid};
use crate::data::table::Table;
use crate::number::{self, DIGITS, Even, Unit};
use crate::text::{self, strong};

const MOST_CROSSINGS: usize = 5;

/// A balance with its names in words.
struct Wording<'a> {
    found: &'a Balance,
    param: String,
    left: String,
    right: String,
    unit: Unit,
}

pub fn section(found: &Balance, at: usize, writer: &mut Writer) -> Section {
    let words = writer.words;
    let [left, right] = [&found.left, &found.right].map(|side| words.figure(side));
    let wording = Wording { found, param: words.param(&found.param), left, right, unit: Unit::of(found.is_share) };
    let heading = text::with_variant(&format!("Balancing {}", wording.param), &found.variant);
    let mut section = writer.section(Topic::Answer, Part::Balance(at), &heading, &found.description);
    section.sentences = wording.sentences();
    let name = text::with_variant(&format!("balance {}", found.param), &found.variant);
    section.blocks.extend(writer.chart_block(&name, wording.chart(&heading)));
    section.blocks.extend(wording.neighbours().map(Block::Table));
    section.blocks.push(Block::Download("balance.csv".to_owned()));
    section
}

fn is_exact(point: &BalancePoint) -> bool {
    point.gap.basis == Basis::Exact
}

impl Wording<'_> {
    fn chart(&self, title: &str) -> Chart {
        let found = self.found;
        let settings = grid::axis(&self.param, found.points.iter().map(|point| point.setting.clone()));
        let is_level = found.has_target && grid::numbers(&settings).is_some();
        let names = [&self.left, &self.right].map(|side| text::capital(side));
        let sides = grid::labels("", names.iter().map(String::as_str).take(if is_level { 1 } else { 2 }));
        let cell = |row: usize, side: usize| {
            Some(Cell::new([found.points[row].left, found.points[row].right][side], found.recorded))
        };
        let grid = Grid::new(settings, sides, self.unit, cell);
        let shared = if found.is_share { "Chance" } else { "" };
        let measure = if is_level { &names[0] } else { shared };
        let mut chart = chart_of(title, measure, &grid);
        if let Shape::Lines(guides) = &mut chart.shape {
            guides.level = found.points.first().filter(|_| is_level).map(|point| point.right.value);
            guides.upright.extend(found.crossings.iter().filter_map(|it| found.points[it.closest].setting.as_number()));
            let level =
                if is_level { format!("The level line is the target, {}.", found.right) } else { String::new() };
            let upright = format!("An upright line marks {}.", self.what_is_marked());
            chart = chart.noted(if found.crossings.is_empty() { "" } else { &upright }).noted(&level);
        }
        chart.noted(&small_print(if found.points.iter().all(is_exact) { "Exact" } else { "Sampled" }, &grid))
    }

    fn what_is_marked(&self) -> &'static str {
        if self.found.until == Relation::Equal || self.found.crossings.is_empty() {
            "the nearest setting"
        } else {
            "the setting that only just meets the goal"
        }
    }

    fn sentences(&self) -> Vec<String> {
        let found = self.found;
        let (left, right, param) = (strong(&self.left), strong(&self.right), &self.param);
        let crossings = &found.crossings[..found.crossings.len().min(MOST_CROSSINGS)];
        let mut passed = 0;
        let meetings: Vec<_> = crossings.iter().map(|crossing| self.meeting(crossing, &mut passed)).collect();
        let reached = number::reached(found.recorded);
        let say = |words: String| text::sentence(&found.variant, &words);
        match (&meetings[..], self.nearest()) {
            (_, None) => vec![say(format!("no setting of {param} gives both {left} and {right} a value."))],
            ([], Some(nearest)) => {
                let [point, first, last] = [nearest, 0, found.points.len() - 1].map(|at| &found.points[at]);
                let side = if point.gap.value > 0.0 { "above" } else { "below" };
                let range = format!("{param} goes from {} to {}", first.setting, last.setting);
                let closest = format!("It comes nearest at {}, with {}{reached}", point.setting, self.sides(point));
                vec![say(format!("{left} stays {side} {right} as {range}. {closest}."))]
            }
            ([only], _) => vec![say(format!("{left} {only}{reached}."))],
            (several, _) => {
                let places: Vec<_> = crossings.iter().map(|it| found.points[it.closest].setting.to_string()).collect();
                let first = if several.len() < found.crossings.len() { "first " } else { "" };
                let (count, places) = (found.crossings.len(), text::listed(&places, "and"));
                let all = say(format!("{left} meets {right} {count} times, {first}near {param} = {places}{reached}."));
                [all].into_iter().chain(several.iter().map(|meeting| format!("It {meeting}."))).collect()
            }
        }
    }

    fn nearest(&self) -> Option<usize> {
        let gap = |at: &usize| self.found.points[*at].gap.value.abs();
        (0..self.found.points.len()).min_by(|a, b| gap(a).total_cmp(&gap(b)))
    }

    fn sides(&self, point: &BalancePoint) -> String {
        let both = [point.left.value, point.right.value];
        let [left, right] = [point.left, point.right].map(|side| number::among(&side, self.unit, &both));
        if self.found.has_target { left } else { format!("{left} against {right}") }
    }

    /// What the left side does at a crossing. `passed` is the first point that no earlier crossing has left behind.
    fn meeting(&self, crossing: &Crossing, passed: &mut usize) -> String {
        let (points, right) = (&self.found.points, strong(&self.right));
        let point = &points[crossing.closest];
        let closest = strong(&format!("{} = {}", self.param, point.setting));
        let Some((first, last)) = crossing.tied else {
            let is_opposite = |at: usize| points[at].gap.value * point.gap.value < 0.0;
            let before = crossing.closest.checked_sub(1).filter(|&at| at >= *passed && is_opposite(at));
            let other = before.unwrap_or((crossing.closest + 1).min(points.len() - 1));
            *passed = other.max(crossing.closest);
            return self.passing(point, &points[other], before.is_some());
        };
        *passed = last + 1;
        let range = strong(&format!("{} = {} to {}", self.param, points[first].setting, points[last].setting));
        match (first < last, is_exact(point)) {
            (true, true) => format!("equals {right} over {range}"),
            (true, false) => format!("is too close to tell from {right} over {range}"),
            (false, true) => format!("equals {right} at {closest}"),
            (false, false) => format!("is too close to tell from {right} at {closest}, with {}", self.sides(point)),
        }
    }

    /// Where the sides change places between `point`, which is the answer, and its neighbour.
    fn passing(&self, point: &BalancePoint, other: &BalancePoint, is_later: bool) -> String {
        let (param, right) = (&self.param, strong(&self.right));
        let (from, to) = if is_later { (other, point) } else { (point, other) };
        let closest = strong(&format!("{param} = {}", point.setting));
        let relation = match self.found.until {
            Relation::Equal => {
                let verb = match (to.gap.value > 0.0, self.found.has_target) {
                    (true, true) => "rises past",
                    (false, true) => "falls past",
                    (true, false) => "overtakes",
                    (false, false) => "falls behind",
                };
                let is_even = !number::apart(&number::size(&point.gap), &number::size(&other.gap));
                let nearer = if is_even { "The two are about as near; one is" } else { "The nearer is" };
                let (from, to, sides) = (&from.setting, &to.setting, self.sides(point));
                return format!("{verb} {right} as {param} goes from {from} to {to}. {nearer} {closest}, with {sides}");
            }
            Relation::Less => "below",
            Relation::AtMost => "at most",
            Relation::Greater => "above",
            Relation::AtLeast => "at least",
        };
        let (when, here, there) = (if is_later { "first" } else { "last" }, self.sides(point), self.sides(other));
        format!("is {when} {relation} {right} at {closest}, with {here}. At {} it is {there}", other.setting)
    }

    /// The settings at and beside each meeting.
    fn neighbours(&self) -> Option<Table> {
        let found = self.found;
        let ends = |crossing: &Crossing| {
            let (first, last) = crossing.tied.unwrap_or((crossing.closest, crossing.closest));
            [first.saturating_sub(1), first, crossing.closest, last, last + 1]
        };
        let unmet = [Crossing { closest: self.nearest()?, tied: None }];
        let crossings = if found.crossings.is_empty() { &unmet } else { &found.crossings[..] };
        let places: BTreeSet<usize> = crossings.iter().take(MOST_CROSSINGS).flat_map(ends).collect();
        let points: Vec<_> = places.iter().filter_map(|&at| Some((at, found.points.get(at)?))).collect();
        let sides = Even::new(points.iter().flat_map(|(_, point)| [&point.left, &point.right]), self.unit, DIGITS);
        let gaps = Even::new(points.iter().map(|(_, point)| &point.gap), self.unit.difference(), DIGITS - 1);
        let signed = |gap: &Estimate| number::signed(gap, gaps.with_interval(gap));
        let row = |&(at, point): &(usize, &BalancePoint)| {
            let is_marked = crossings.iter().any(|crossing| crossing.closest == at);
            vec![
                format!("{}{}", if is_marked { "→ " } else { "" }, point.setting),
                sides.with_interval(&point.left),
                if found.has_target { String::new() } else { sides.with_interval(&point.right) },
                signed(&point.gap),
            ]
        };
        let table = Table::new(&[&self.param, &self.left, &self.right, "gap"], points.iter().map(row));
        Some(table.without_empty_columns().noted(&format!("→ marks {}.", self.what_is_marked())))
    }
}
