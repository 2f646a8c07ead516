//! What one step in each param is worth.

use oddsmith_results::{Basis, Effect, Estimate, Exchange, Part, Sensitivity, Step, Value};

use super::section::{Block, Section, Topic};
use super::words::Words;
use super::writer::Writer;
use crate::chart::{Chart, Shape};
use crate::data::grid::{self, Cell, Grid};
use crate::data::table::Table;
use crate::number::{self, DIGITS, Even, Unit};
use crate::text::{self, strong};

const MOST_EXCHANGES: usize = 6;

pub fn section(found: &Sensitivity, at: usize, writer: &mut Writer) -> Section {
    let (name, unit, words) = (&found.figure.name, Unit::of(found.figure.is_share), writer.words);
    let heading = text::with_variant(&format!("What moves {}", with_article(words.figure(name))), &found.variant);
    let mut section = writer.section(Topic::Sensitivity, Part::Sensitivity(at), &heading, &found.description);
    section.sentences.push(text::sentence(&found.variant, &sentence(found, unit.difference(), words)));
    section.sentences.extend(found.exchanges.iter().take(MOST_EXCHANGES).map(|rate| exchange(found, rate, words)));
    let params = found.effects.iter().map(|effect| format!("{} = {}", words.param(&effect.param), effect.value));
    let cell = |row: usize, column: usize| Some(Cell::new(steps(&found.effects[row])[column]?.change, 1.0));
    let ways = grid::labels("", ["One step down", "One step up"]);
    let grid = Grid::new(grid::labels("param", params), ways, unit.difference(), cell);
    let base = number::figure(&found.figure, &[]);
    let measure = format!("Change{} from {base}", if unit == Unit::Share { " in points" } else { "" });
    let note = if grid.cells().all(|cell| cell.estimate.basis == Basis::Exact) { "Exact." } else { "Sampled." };
    let chart = Chart::new(&heading, measure, &grid, Shape::Tornado).noted(note);
    section
        .blocks
        .extend(writer.chart_block(&text::with_variant(&format!("sensitivity {name}"), &found.variant), chart));
    if !found.effects.is_empty() {
        section
            .blocks
            .push(Block::Table(table(found, unit.difference(), words).noted(&format!("Changes from {base}."))));
    }
    section.blocks.push(Block::Download("sensitivity.csv".to_owned()));
    section
}

fn with_article(figure: String) -> String {
    if figure.starts_with("chance ") { format!("the {figure}") } else { figure }
}

fn steps(effect: &Effect) -> [Option<&Step>; 2] {
    [effect.down.as_ref(), effect.up.as_ref()]
}

fn sentence(found: &Sensitivity, unit: Unit, words: Words) -> String {
    let figure = strong(&with_article(words.figure(&found.figure.name)));
    let taken = found.effects.iter().flat_map(|effect| steps(effect).into_iter().flatten().map(move |it| (effect, it)));
    let mut clear: Vec<_> = taken.filter(|(_, step)| !step.change.contains(0.0)).collect();
    clear.sort_by(|a, b| b.1.change.value.abs().total_cmp(&a.1.change.value.abs()));
    match clear.first() {
        Some((Effect { param, value, .. }, Step { to, change })) => {
            let (verb, size) = (if change.value > 0.0 { "adds" } else { "takes away" }, number::size(change));
            let rival = clear.iter().find(|(effect, _)| effect.param != *param);
            let rival = rival.filter(|(_, step)| !number::apart(&size, &number::size(&step.change)));
            let level = rival.map(|(effect, _)| format!(", about level with {}", words.param(&effect.param)));
            let (param, level, size) = (words.param(param), level.unwrap_or_default(), number::prose(&size, unit));
            format!("{} moves {figure} most{level}: going from {value} to {to} {verb} {size}.", strong(&param))
        }
        None if found.effects.is_empty() => format!("no param has a range to step through, so nothing moves {figure}."),
        None => format!("no single step in any param clearly moves {figure}."),
    }
}

fn exchange(found: &Sensitivity, Exchange { param, step, other, amount }: &Exchange, words: Words) -> String {
    let is_percent =
        |name| found.effects.iter().any(|effect| effect.param == name && matches!(effect.value, Value::Percent(_)));
    let step = if is_percent(param.clone()) { Value::Percent(*step) } else { Value::Number(*step) };
    let amount = number::signed(amount, number::prose(amount, Unit::of(is_percent(other.clone()))));
    let [param, other] = [param, other].map(|name| strong(&words.param(name)));
    format!("+{step} in {param} is worth the same as {amount} in {other}.")
}

fn table(found: &Sensitivity, unit: Unit, words: Words) -> Table {
    let even = Even::new(found.effects.iter().flat_map(steps).flatten().map(|step| &step.change), unit, DIGITS);
    let change = |change: &Estimate| {
        let doubt = if change.basis != Basis::Exact && change.contains(0.0) { " ?" } else { "" };
        number::signed(change, even.with_interval(change)) + doubt
    };
    let cells = |step: Option<&Step>| {
        step.map_or(["–".into(), "–".into()], |step| [step.to.to_string(), change(&step.change)])
    };
    let row = |effect: &Effect| {
        [text::capital(&words.param(&effect.param)), effect.value.to_string()]
            .into_iter()
            .chain(steps(effect).into_iter().flat_map(cells))
            .collect()
    };
    let table = Table::new(&["param", "now", "down to", "change", "up to", "change"], found.effects.iter().map(row));
    let has_doubt = table.rows.iter().flatten().any(|cell| cell.ends_with(" ?"));
    table.noted(if has_doubt { "? is too close to call." } else { "" })
}
