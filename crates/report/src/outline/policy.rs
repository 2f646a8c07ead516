//! Best play, as rules that a player could follow.

use oddsmith_results::{Condition, Decision, Estimate, Policy, PolicyMap, Rule, Value};

use super::{Block, Gallery, Section};
use crate::chart::{Chart, Shape};
use crate::data::grid::{Cell, Grid};
use crate::data::table::Table;
use crate::number::{self, Unit};
use crate::text::{self, strong};

const MOST_RULES: usize = 20;
const MOST_DECISIONS: usize = 12;

pub fn section(policy: &Policy, gallery: &mut Gallery) -> Section {
    let aim = if policy.maximize { "maximize" } else { "minimize" };
    let heading =
        text::with_variant(&format!("Best play, to {aim} {}", policy.goal.replace('_', " ")), &policy.variant);
    let mut section = Section { heading, ..Section::default() };
    gallery.refused |= policy.decisions.len() > MOST_DECISIONS;
    for decision in policy.decisions.iter().filter(|decision| !decision.rules.is_empty()).take(MOST_DECISIONS) {
        let name = decision.name.as_ref().unwrap_or(&decision.text);
        section.sentences.push(text::for_variant(&policy.variant) + &sentence(decision, name));
        let title = format!("{name} on line {}", decision.line);
        if let Some(map) = &decision.map {
            let name = text::with_variant(&format!("policy line {}", decision.line), &policy.variant);
            section.blocks.extend(
                gallery
                    .hang(&name, chart(&text::with_variant(&format!("Best play for {title}"), &policy.variant), map)),
            );
        }
        section.blocks.push(Block::Table(table(policy, decision).titled(title)));
    }
    if section.sentences.is_empty() {
        section.sentences.push(text::for_variant(&policy.variant) + "No decision ever comes up.");
    }
    section.blocks.push(Block::Download("policy.csv".to_owned()));
    section
}

/// What a variable must be: `6 or less`. Empty if it does not matter.
fn condition(condition: &Condition) -> String {
    let number = |number: &f64| Value::Number(*number);
    match condition {
        Condition::Any => String::new(),
        Condition::AtMost(most) => format!("{} or less", number(most)),
        Condition::AtLeast(least) => format!("{} or more", number(least)),
        Condition::Between(least, most) if least == most => number(least).to_string(),
        Condition::Between(least, most) => format!("{} to {}", number(least), number(most)),
        Condition::OneOf(values) => text::listed(&values.iter().map(Value::to_string).collect::<Vec<_>>(), "or"),
    }
}

/// `stamina is 6 or less and luck is 9`.
pub fn situation(decision: &Decision, rule: &Rule) -> String {
    let tests = decision.variables.iter().zip(&rule.conditions).filter(|(_, test)| **test != Condition::Any);
    let tests: Vec<_> = tests.map(|(variable, test)| format!("{variable} is {}", condition(test))).collect();
    if tests.is_empty() { "always".to_owned() } else { text::listed(&tests, "and") }
}

fn sentence(decision: &Decision, subject: &str) -> String {
    let who = if decision.opposed { "the other side's best option" } else { "the best option" };
    let opening = format!("For {} on line {}, {who}", strong(subject), decision.line);
    let clause = |rule: &Rule| format!("{} when {}", strong(&rule.best.to_string()), situation(decision, rule));
    match &decision.rules[..] {
        [first, rest @ ..] if decision.omitted == 0 && rest.iter().all(|rule| rule.best == first.best) => {
            format!("{opening} is always {}.", strong(&first.best.to_string()))
        }
        rules if rules.len() <= 3 && decision.omitted == 0 => {
            format!("{opening} is {}.", rules.iter().map(clause).collect::<Vec<_>>().join("; "))
        }
        rules => {
            let variables: Vec<_> = decision.variables.iter().map(|variable| strong(variable)).collect();
            let options = super::grouped(rules.iter(), |rule| rule.best.to_string());
            let commonest: Vec<_> = options.iter().take(3).map(|rules| clause(rules[0])).collect();
            format!(
                "{opening} depends on {}. The commonest cases: {}.",
                text::listed(&variables, "and"),
                commonest.join("; ")
            )
        }
    }
}

fn table(policy: &Policy, decision: &Decision) -> Table {
    let unit = Unit::of(policy.is_share).difference();
    let row = |rule: &Rule| {
        let margin = match rule.margin {
            None => "only option".to_owned(),
            Some(margin) if margin.abs() < 1e-12 => "tie".to_owned(),
            Some(margin) => number::brief(&Estimate::exact(margin), unit),
        };
        let tests =
            rule.conditions.iter().map(|test| if *test == Condition::Any { "any".to_owned() } else { condition(test) });
        tests
            .chain([rule.best.to_string(), margin, number::brief(&Estimate::exact(rule.frequency), Unit::Number)])
            .collect()
    };
    let header: Vec<&str> =
        decision.variables.iter().map(|name| &**name).chain(["best", "its margin", "times a trial"]).collect();
    let points = if policy.is_share { ", in points" } else { "" };
    let table = Table::new(&header, decision.rules.iter().take(MOST_RULES).map(row));
    let table =
        table.noted(&format!("The margin is how much of {} the next best option gives up{points}.", policy.goal));
    let rarer = decision.rules.len().saturating_sub(MOST_RULES);
    let table = if rarer > 0 {
        table.noted(&format!("policy.csv has {}.", text::counted(rarer, "rarer situation")))
    } else {
        table
    };
    if decision.omitted > 0 {
        table.noted(&format!("The rarest {} are not listed.", number::count(decision.omitted as u64)))
    } else {
        table
    }
}

fn chart(title: &str, map: &PolicyMap) -> Chart {
    let option = |x, y| map.cells[y * map.across.values.len() + x];
    let cell = |x, y| Some(Cell::new(Estimate::exact(option(x, y)? as f64), 1.0));
    let grid = Grid::new(map.across.clone(), map.up.clone(), Unit::Number, cell);
    let note = if map.cells.contains(&None) { "Exact. A blank is a situation that never comes up." } else { "Exact." };
    Chart::new(title, "Best option", &grid, Shape::Map { options: map.options.clone() }).noted(note)
}
