//! Best play, as rules that a player could follow.

use oddsmith_results::{Axis, Condition, Decision, Estimate, Name, OptionUse, Part, Policy, PolicyMap, Rule, Value};

use super::section::{Block, Section, Topic};
use super::words::Words;
use super::writer::Writer;
use crate::chart::{Chart, Shape};
use crate::data::grid::{self, Cell, Grid};
use crate::data::grouped;
use crate::data::table::Table;
use crate::number::{self, Even, Unit};
use crate::text::{self, strong};

const MOST_RULES: usize = 20;
const MOST_DECISIONS: usize = 12;
/// Of a mix, to have a column each.
const MOST_OPTIONS: usize = 8;
const MIXED: &str = "Pick at random, with these chances: the other side then gains nothing by knowing them.";

pub fn section(policy: &Policy, writer: &mut Writer) -> Section {
    let words = writer.words;
    let (aim, goal) = (if policy.maximize { "maximize" } else { "minimize" }, words.figure(&policy.goal));
    // One variant of several often makes all the decisions, and is then named for that.
    let variant = policy.variant.clone().filter(|_| writer.results.policies.len() > 1);
    let heading = text::with_variant(&format!("Best play, to {aim} {goal}"), &variant);
    let mut section = Section { part: None, ..writer.section(Topic::Policy, Part::Metrics, &heading, "") };
    // Where there is only ever one option, there is nothing to decide.
    let is_open = |decision: &&Decision| decision.uses.len() > 1 || decision.rules.iter().any(|it| it.margin.is_some());
    let decisions: Vec<_> = policy.decisions.iter().filter(is_open).collect();
    for decision in decisions.iter().take(MOST_DECISIONS) {
        let is_ambiguous = decisions.iter().filter(|other| other.name == decision.name).count() > 1;
        let wording = Wording { decision, words };
        let name = match &decision.name {
            Some(name) if !is_ambiguous => words.param(name),
            Some(name) => format!("{} on {}", words.param(name), place(decision)),
            None if !is_ambiguous && let Some(options) = wording.few_options() => format!("the choice of {options}"),
            None => format!("the choice on {}", place(decision)),
        };
        let said = if decision.uses.is_empty() { wording.sentence(&name) } else { wording.mix_sentence(&name) };
        section.sentences.push(text::sentence(&variant, &said));
        let whose = if decision.opposed && !name.starts_with("their") { "the other side's" } else { "" };
        let title = text::capital(format!("{whose} {name}").trim());
        let chart = decision.map.as_ref().and_then(|map| {
            let file = text::with_variant(&format!("policy line {}", decision.line), &policy.variant);
            writer.chart_block(
                &file,
                wording.chart(&text::with_variant(&format!("{title}: the best option"), &variant), map),
            )
        });
        let table = wording.table(policy, &goal).titled(if chart.is_some() { "" } else { &title });
        section.blocks.extend(chart.into_iter().chain([Block::Table(table)]));
    }
    if let Some(second) = decisions.iter().find(|decision| decision.sees_the_other) {
        let (seer, seen) =
            if second.opposed { ("the other side", "the player's") } else { ("the player", "the other side's") };
        let sight = format!(
            "on {}, {seer} has seen {seen} pick. For picks made in secret, put both inside at once {{ }}.",
            place(second)
        );
        section.sentences.insert(0, text::sentence(&variant, &sight));
    }
    if policy.error > 0.0 {
        let places = (-policy.error.log10()).floor().min(12.0);
        section
            .blocks
            .push(Block::Note(format!("These mixes give {goal} to within {places} decimal places of best play.")));
    }
    if decisions.is_empty() {
        section.sentences.push(text::sentence(&variant, "no decision ever comes up."));
    } else if decisions.len() > MOST_DECISIONS {
        section.blocks.push(Block::Note("The other decisions are in policy.csv.".to_owned()));
    }
    section.blocks.push(Block::Download("policy.csv".to_owned()));
    section
}

fn place(decision: &Decision) -> String {
    format!("line {}{}", decision.line, decision.file.as_ref().map(|file| format!(" of {file}")).unwrap_or_default())
}

/// What a variable must be: `6 or less`. Empty if it does not matter.
fn condition(condition: &Condition, show: impl Fn(&Value) -> String) -> String {
    let number = |number: &f64| Value::Number(*number);
    match condition {
        Condition::Any => String::new(),
        Condition::AtMost(most) => format!("{} or less", number(most)),
        Condition::AtLeast(least) => format!("{} or more", number(least)),
        Condition::Between(least, most) if least == most => number(least).to_string(),
        Condition::Between(least, most) => format!("{} to {}", number(least), number(most)),
        Condition::OneOf(values) => text::listed(&values.iter().map(show).collect::<Vec<_>>(), "or"),
    }
}

fn tests<'a>(decision: &'a Decision, rule: &'a Rule) -> impl Iterator<Item = (&'a Name, &'a Condition)> {
    decision.variables.iter().zip(&rule.conditions).filter(|(_, test)| **test != Condition::Any)
}

/// In the scenario's own names: `stamina is 6 or less and luck is 9`.
pub fn situation(decision: &Decision, rule: &Rule) -> String {
    let said = |(variable, test): (&Name, &Condition)| format!("{variable} is {}", condition(test, Value::to_string));
    let tests: Vec<_> = tests(decision, rule).map(said).collect();
    if tests.is_empty() { "always".to_owned() } else { text::listed(&tests, "and") }
}

/// A decision in the game's words.
struct Wording<'a> {
    decision: &'a Decision,
    words: Words<'a>,
}

impl Wording<'_> {
    fn spoken(&self, value: &Value) -> String {
        self.words.value(value).to_string()
    }

    fn option(&self, option: &Value) -> String {
        let named = self.decision.option_names.iter().find(|(value, _)| value == option);
        named.map_or_else(|| self.spoken(option), |(_, name)| text::spaced(name))
    }

    /// `Fight or Flee`, if best play takes two or three options that are words.
    fn few_options(&self) -> Option<String> {
        let taken = grouped(self.decision.rules.iter().map(|rule| &rule.best), |best| best.to_string());
        let are_words = (2..=3).contains(&taken.len()) && taken.iter().all(|it| matches!(it[0], Value::Label(_)));
        are_words.then(|| text::listed(&taken.iter().map(|it| self.option(it[0])).collect::<Vec<_>>(), "or"))
    }

    fn variable(&self, name: &str) -> String {
        match name.strip_prefix("len(").and_then(|rest| rest.strip_suffix(')')) {
            Some(list) => format!("size of {}", self.words.param(list)),
            None => match name.split_once('.').filter(|(owner, _)| !owner.contains('[')) {
                Some(("us" | "we", field)) => format!("our {}", self.words.param(field)),
                Some(("them" | "they", field)) => format!("their {}", self.words.param(field)),
                Some(("me", field)) => format!("my {}", self.words.param(field)),
                _ => self.words.param(name),
            },
        }
    }

    /// When to take the option that all of `rules` take.
    fn clause(&self, rules: &[&Rule]) -> String {
        let said = |(variable, test): (&Name, &Condition)| match test {
            Condition::OneOf(only) if let [Value::Truth(truth)] = only[..] => {
                format!("{}{}", if truth { "" } else { "not " }, self.variable(variable))
            }
            test => format!("{} is {}", self.variable(variable), condition(test, |it| self.spoken(it))),
        };
        let case = |rule: &&Rule| text::listed(&tests(self.decision, rule).map(said).collect::<Vec<_>>(), "and");
        let cases: Vec<_> = rules.iter().map(case).collect();
        format!("{} when {}", strong(&self.option(&rules[0].best)), cases.join(", or when "))
    }

    fn sentence(&self, name: &str) -> String {
        let decision = self.decision;
        let opening =
            format!("{} best option for {}", if decision.opposed { "the other side's" } else { "the" }, strong(name));
        let options = grouped(decision.rules.iter(), |rule| rule.best.to_string());
        let clauses =
            |cases: &[Vec<&Rule>]| cases.iter().map(|rules| self.clause(rules)).collect::<Vec<_>>().join("; ");
        let mut by_rules = options.clone();
        by_rules.sort_by_key(Vec::len);
        match &by_rules[..] {
            [only] if decision.omitted == 0 => format!("{opening} is always {}.", strong(&self.option(&only[0].best))),
            [few @ .., rest] if decision.omitted == 0 && few.concat().len() <= 2 => {
                format!("{opening} is {}; and otherwise {}.", clauses(few), strong(&self.option(&rest[0].best)))
            }
            _ => {
                let variables: Vec<_> = decision.variables.iter().map(|name| self.variable(name)).collect();
                let commonest = clauses(&options.iter().take(2).map(|rules| vec![rules[0]]).collect::<Vec<_>>());
                format!("{opening} depends on {}. The commonest cases: {commonest}.", text::some_listed(&variables, 4))
            }
        }
    }

    /// For a secret move.
    fn mix_sentence(&self, name: &str) -> String {
        let decision = self.decision;
        let mut taken: Vec<_> = decision.uses.iter().filter(|used| used.share > 0.0).collect();
        taken.sort_by(|a, b| b.share.total_cmp(&a.share));
        let share =
            |used: &&OptionUse| format!("{} {}", strong(&self.option(&used.option)), number::percent(used.share));
        let shares = text::some_listed(&taken.iter().map(share).collect::<Vec<_>>(), MOST_OPTIONS);
        let variables: Vec<_> = decision.variables.iter().map(|name| self.variable(name)).collect();
        let whose = if decision.opposed { "the other side's" } else { "the" };
        let found = match &taken[..] {
            [only] => format!("option for {} is always {}.", strong(name), strong(&self.option(&only.option))),
            _ if variables.is_empty() => format!("play for {} is a secret mix: {shares}.", strong(name)),
            _ => format!(
                "mix for {} depends on {}. Overall it is {shares}.",
                strong(name),
                text::some_listed(&variables, 4)
            ),
        };
        let useless = decision.uses.iter().filter(|used| used.is_never_worth_it && taken.len() > 1);
        let useless = match &useless.map(|used| strong(&self.option(&used.option))).collect::<Vec<_>>()[..] {
            [] => String::new(),
            all => format!(" It is never worth taking {}.", text::listed(all, "or")),
        };
        format!("{whose} best {found}{useless}")
    }

    /// The headings and cells that say what to do in each of `rules`, and a note on them.
    fn plays(&self, rules: &[&Rule], policy: &Policy, goal: &str) -> (Vec<String>, Vec<Vec<String>>, String) {
        let taken: Vec<_> =
            self.decision.uses.iter().filter(|used| used.share > 0.0).map(|used| &used.option).collect();
        let chance = |chance: f64| format!("{:.1}%", 100.0 * chance);
        if taken.len() > MOST_OPTIONS {
            let part = |(option, share): &(Value, f64)| format!("{} at {}", self.option(option), chance(*share));
            let mix = |rule: &&Rule| vec![rule.mix.iter().map(part).collect::<Vec<_>>().join(", ")];
            return (vec!["mix".into()], rules.iter().map(mix).collect(), MIXED.into());
        } else if !taken.is_empty() {
            let of = |rule: &Rule, option: &Value| rule.mix.iter().find(|it| it.0 == *option).map_or(0.0, |it| it.1);
            let mix = |rule: &&Rule| taken.iter().map(|option| chance(of(rule, option))).collect();
            return (taken.iter().map(|it| self.option(it)).collect(), rules.iter().map(mix).collect(), MIXED.into());
        }
        let margins: Vec<_> = rules.iter().filter_map(|rule| rule.margin).map(Estimate::exact).collect();
        let margins = Even::new(margins.iter(), Unit::of(policy.is_share).difference(), number::DIGITS);
        let cells = |rule: &&Rule| {
            let margin = match rule.margin {
                None => "only option".to_owned(),
                Some(margin) if margin.abs() < 1e-12 => "tie".to_owned(),
                Some(margin) => margins.show(&Estimate::exact(margin)),
            };
            vec![self.option(&rule.best), margin]
        };
        let points = if policy.is_share { ", in points" } else { "" };
        let note = format!("The margin is what the next best option costs in {goal}{points}.");
        (vec!["best".into(), "margin".into()], rules.iter().map(cells).collect(), note)
    }

    /// The commonest rules, set out to be looked up: the broadest question first, and each answer from the lowest.
    fn table(&self, policy: &Policy, goal: &str) -> Table {
        let decision = self.decision;
        let mut rules: Vec<&Rule> = decision.rules.iter().take(MOST_RULES).collect();
        let cell = |rule: &Rule, at: usize| match &rule.conditions[at] {
            Condition::Any => "any".to_owned(),
            test => condition(test, |it| self.spoken(it)),
        };
        let mut columns: Vec<usize> = (0..decision.variables.len()).collect();
        columns.sort_by_cached_key(|&at| {
            let unasked = rules.iter().filter(|rule| rule.conditions[at] == Condition::Any).count();
            (unasked, grouped(rules.iter(), |rule| cell(rule, at)).len())
        });
        let key =
            |rule: &Rule| columns.iter().map(|&at| (bounds(&rule.conditions[at]), cell(rule, at))).collect::<Vec<_>>();
        rules.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
        let frequencies: Vec<_> = rules.iter().map(|rule| Estimate::exact(rule.frequency)).collect();
        let (often, (headings, plays, note)) =
            (Even::new(frequencies.iter(), Unit::Number, 2), self.plays(&rules, policy, goal));
        let row = |((rule, play), frequency): ((&&Rule, Vec<String>), _)| {
            columns.iter().map(|&at| cell(rule, at)).chain(play).chain([often.show(frequency)]).collect()
        };
        let names: Vec<_> = columns.iter().map(|&at| self.variable(&decision.variables[at])).chain(headings).collect();
        let header: Vec<&str> = names.iter().map(String::as_str).chain(["times a trial"]).collect();
        let rarer = match (decision.rules.len() - rules.len(), decision.omitted) {
            (0, _) => String::new(),
            (more, 0) => format!("policy.csv has {}.", text::counted(more, "rarer situation")),
            (more, omitted) => format!(
                "policy.csv has {}, and leaves out the rarest {}.",
                text::counted(more, "rarer situation"),
                number::count(omitted as u64)
            ),
        };
        Table::new(&header, rules.iter().zip(plays).zip(&frequencies).map(row)).noted(&note).noted(&rarer)
    }

    fn chart(&self, title: &str, map: &PolicyMap) -> Chart {
        let option = |x, y| map.cells[y * map.across.values.len() + x];
        let cell = |x, y| Some(Cell::new(Estimate::exact(option(x, y)? as f64), 1.0));
        let axis = |axis: &Axis| {
            grid::axis(&self.variable(&axis.param), axis.values.iter().map(|value| self.words.value(value)))
        };
        let grid = Grid::new(axis(&map.across), axis(&map.up), Unit::Number, cell);
        let options = map.options.iter().map(|option| Value::label(&self.option(option))).collect();
        let note =
            if map.cells.contains(&None) { "Exact. A blank is a situation that never comes up." } else { "Exact." };
        Chart::new(title, "Best option", &grid, Shape::Map { options }).noted(note)
    }
}

/// The least and most that a condition lets through, where those are numbers.
fn bounds(condition: &Condition) -> (f64, f64) {
    match condition {
        Condition::Any => (f64::MIN, f64::MAX),
        Condition::AtMost(most) => (f64::MIN, *most),
        Condition::AtLeast(least) => (*least, f64::MAX),
        Condition::Between(least, most) => (*least, *most),
        Condition::OneOf(values) => values.first().and_then(Value::as_number).map_or((0.0, 0.0), |only| (only, only)),
    }
}
