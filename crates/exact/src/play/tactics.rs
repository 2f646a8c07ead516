//! The situations that come up under best play, in the designer's own variables.

use std::sync::Arc;

use oddsmith_program::{Decision, Expr, Format, Operand, Program, Shown, Site, Slot, Stmt, visit};
use oddsmith_results::{Name, Value};
use rustc_hash::FxHashMap;

use super::segments::Place;
use super::strategy::Strategy;
use crate::chain::{Chain, Edge, Flow};
use crate::lift::unroll::COUNTDOWN;
use crate::states::{Engine, Lists};
use crate::stop::Result;

#[derive(Clone, Copy)]
pub struct Situation {
    pub state: u32,
    /// The position of the best option, unless both sides pick at once.
    pub option: u32,
    pub margin: Option<f64>,
    /// How many times it comes up in an average trial.
    pub frequency: f64,
}

#[derive(Clone)]
pub struct Variable {
    pub name: Name,
    /// In rising order.
    pub values: Vec<Value>,
    /// For each situation, a position among the values.
    pub ranks: Vec<i64>,
    /// The loop whose rounds it counts down, if that is what it is.
    pub countdown: Option<Site>,
}

/// One copy of a decision.
pub struct Decided<'g> {
    pub place: &'g Place<'g>,
    pub decision: &'g Decision,
    /// The place's keys, in each situation.
    pub columns: Vec<Vec<i64>>,
    pub situations: Vec<Situation>,
}

pub fn decisions<'g>(strategy: &'g Strategy, engine: &mut Engine) -> Result<Vec<Decided<'g>>> {
    let game = &strategy.game;
    let mut frequencies = vec![0.0; game.len()];
    Flow::default().visits(strategy, &[(0, 1.0)], engine, |state, visits| frequencies[state as usize] = visits)?;
    let decided = |(number, place): (usize, &'g Place)| {
        let decision = place.decision?;
        let states = game.space.states(number).iter().copied().filter(|&state| frequencies[state as usize] > 0.0);
        let situation = |state| {
            let (option, margin) = strategy.verdict(state);
            Situation { state, option, margin, frequency: frequencies[state as usize] }
        };
        Some(Decided {
            place,
            decision,
            columns: game.space.columns(number, states.clone()),
            situations: states.map(situation).collect(),
        })
    };
    Ok(game.places.iter().enumerate().filter_map(decided).collect())
}

/// Copies of a decision are shown as one, unless a variable that is part of the state in one is not known in another.
pub fn groups<'d, 'g>(decisions: &'d [Decided<'g>]) -> Vec<Vec<&'d Decided<'g>>> {
    let mut groups: Vec<Vec<&Decided>> = Vec::new();
    for copy in decisions.iter().filter(|copy| !copy.situations.is_empty()) {
        match groups.iter_mut().find(|copies| copies.iter().all(|other| other.is_shown_with(copy))) {
            Some(copies) => copies.push(copy),
            None => groups.push(vec![copy]),
        }
    }
    groups.sort_by_key(|copies| copies[0].decision.site.span.range().start);
    groups
}

impl Decided<'_> {
    fn is_shown_with(&self, other: &Decided) -> bool {
        let sees_state_of = |a: &Decided, b: &Decided| {
            b.known().all(|(name, shown)| shown.value.constant().is_some() || a.shown(name).is_some())
        };
        (self.decision.site.span, self.decision.side) == (other.decision.site.span, other.decision.side)
            && sees_state_of(self, other)
            && sees_state_of(other, self)
    }

    fn shown(&self, name: &str) -> Option<&Shown> {
        self.known().find(|(known, _)| **known == *name).map(|(_, shown)| shown)
    }

    /// The variables in sight that are constant or part of the state.
    fn known(&self) -> impl Iterator<Item = &(Arc<str>, Shown)> {
        let is_key = |slot| self.place.keys.contains(&slot);
        self.decision.situation.iter().filter(move |(_, shown)| shown.value.slot().is_none_or(is_key))
    }

    fn words_of<'a>(&'a self, shown: &'a Shown) -> impl Iterator<Item = i64> {
        (0..self.situations.len()).map(|row| self.place.read(shown.value, &self.columns, row))
    }
}

/// All that may sway the choice.
pub fn variables(copies: &[&Decided], program: &Program, lists: &Lists) -> Vec<Variable> {
    let mut variables = Vec::new();
    for (name, _) in copies[0].known() {
        let Some(in_each) = copies.iter().map(|copy| copy.shown(name)).collect::<Option<Vec<_>>>() else { continue };
        let mut column = Column::default();
        for (copy, shown) in copies.iter().zip(in_each) {
            column.extend(&shown.format, copy.words_of(shown), lists);
        }
        variables.push(column.ranked(name.clone()));
    }
    variables.extend(out_of_sight(copies, program, lists));
    variables
}

/// The option that is taken.
pub fn best(copies: &[&Decided], lists: &Lists) -> Variable {
    let mut best = Column::default();
    for copy in copies {
        for (row, situation) in copy.situations.iter().enumerate() {
            let option = &copy.decision.options[situation.option as usize];
            best.extend(&option.format, [copy.place.read(option.value, &copy.columns, row)].into_iter(), lists);
        }
    }
    best.ranked(Name::default())
}

/// Whether a decision of the other side's leads straight to this one, which so is made in sight of it.
pub fn sees_the_other(copies: &[&Decided], all: &[Decided], strategy: &Strategy) -> bool {
    let (own, game) = (copies[0].decision, &strategy.game);
    let is_here = |edge: &Edge| game.place(edge.to).decision.is_some_and(|it| it.site.span == own.site.span);
    let leads_here = |situation: &Situation| matches!(strategy.edges(situation.state), [only] if is_here(only));
    let others = all.iter().filter(|it| it.decision.side != own.side && it.decision.rival.is_none());
    own.rival.is_none() && others.flat_map(|other| &other.situations).any(leads_here)
}

/// What else may sway the choice: the variables that the decision does not list, and which copy of it this is.
/// Those without a name come last.
fn out_of_sight(copies: &[&Decided], program: &Program, lists: &Lists) -> Vec<Variable> {
    let rows: usize = copies.iter().map(|copy| copy.situations.len()).sum();
    let (mut found, mut passes) = (Vec::<Unlisted>::new(), Vec::new());
    for (pass, copy) in (1..).zip(copies) {
        let listed = |slot| copy.decision.situation.iter().any(|(_, shown)| shown.value == Operand::Slot(slot));
        // Where only a roll's total matters, that takes the name of its dice.
        let is_spare =
            |name: &str, shown: &Shown| matches!(shown.format, Format::Dice(_)) && copy.shown(name).is_none();
        let names = copy.decision.situation.iter().filter(|(name, shown)| !is_spare(name, shown));
        let mut taken: Vec<String> = names.map(|(name, _)| name.to_string()).collect();
        let lead_in = lead_in(copy.decision, program);
        for word in copy.words(program, lists).into_iter().filter(|word| !listed(word.slot)) {
            let info = program.slot(word.slot);
            let stem = match (info.name.as_deref().unwrap_or("working"), &word.part) {
                (name, Some(Expr::Load { at: Operand::Const(at), .. } | Expr::Nth { at: Operand::Const(at), .. })) => {
                    format!("{name}[{}]", at + 1)
                }
                (name, Some(_)) => format!("len({name})"),
                (name, None) => name.into(),
            };
            let numbered = (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem} ({number})") });
            let item = word.part.as_ref().and_then(|part| listed_as(part, copy, lead_in));
            let name = item.map(|(name, _)| name.to_string());
            let name = name.or_else(|| numbered.into_iter().find(|name| !taken.contains(name))).unwrap_or_default();
            let place = found.iter().position(|other| other.name == name).unwrap_or_else(|| {
                let countdown = loop_counted_by(word.slot, program);
                let real = info.kind.is_real();
                let plain = if real { Format::Real } else { Format::WHOLE };
                let format = item.map_or(plain, |(_, shown)| shown.format.clone());
                found.push(Unlisted {
                    named: info.name.is_some() || item.is_some(),
                    name: name.clone(),
                    format,
                    words: vec![0; rows],
                    countdown,
                });
                found.len() - 1
            });
            found[place].words[passes.len()..][..word.values.len()].copy_from_slice(&word.values);
            taken.push(name);
        }
        passes.resize(passes.len() + copy.situations.len(), pass);
    }
    found.push(Unlisted {
        named: true,
        name: "occasion".into(),
        format: Format::WHOLE,
        words: passes,
        countdown: None,
    });
    found.sort_by_key(|unlisted| !unlisted.named);
    let variable = |Unlisted { name, format, words, countdown, .. }| {
        let mut column = Column::default();
        column.extend(&format, words.into_iter(), lists);
        Variable { countdown, ..column.ranked(Arc::from(name)) }
    };
    found.into_iter().map(variable).collect()
}

/// The statements before a decision in its own block, which work out what it lists.
fn lead_in<'p>(decision: &Decision, program: &'p Program) -> &'p [Stmt] {
    let is_it = |stmt: &Stmt| matches!(stmt, Stmt::Let(_, Expr::Choose(it)) if std::ptr::eq(&**it, decision));
    let mut blocks = vec![&program.body[..]];
    visit(&program.body, &mut |stmt| blocks.extend(stmt.blocks().map(|block| &block[..])));
    blocks.into_iter().find_map(|block| Some(&block[..block.iter().position(is_it)?])).unwrap_or_default()
}

/// The name and format that a decision gives to one item of an array, such as the copies of a card in a deck.
fn listed_as<'d>(part: &Expr, copy: &'d Decided, lead_in: &[Stmt]) -> Option<&'d (Arc<str>, Shown)> {
    copy.decision.situation.iter().find(|(name, shown)| {
        let read = lead_in.iter().rev().find_map(|stmt| match stmt {
            Stmt::Let(slot, read) if shown.value == Operand::Slot(*slot) => Some(read),
            _ => None,
        });
        read == Some(part) && copy.shown(name).is_none()
    })
}

fn loop_counted_by(slot: Slot, program: &Program) -> Option<Site> {
    program.slot(slot).name.as_ref().filter(|name| ***name == *COUNTDOWN)?;
    let mut found = None;
    // The slot is set just outside its loop too, so the innermost that sets it is the one.
    visit(&program.body, &mut |stmt| {
        if let Stmt::Loop { body, site, .. } = stmt
            && body.iter().any(|stmt| matches!(stmt, Stmt::Let(set, _) if *set == slot))
        {
            found = Some(site.clone());
        }
    });
    found
}

struct Unlisted {
    countdown: Option<Site>,
    named: bool,
    name: String,
    format: Format,
    words: Vec<i64>,
}

/// A variable's value in each situation, as it is being gathered.
#[derive(Default)]
struct Column {
    /// Each value that has come up, after the numbers that put it in order.
    values: Vec<(Vec<f64>, Value)>,
    rows: Vec<u32>,
    known: Vec<(Format, FxHashMap<i64, u32>)>,
}

impl Column {
    fn extend(&mut self, format: &Format, words: impl Iterator<Item = i64>, lists: &Lists) {
        let place = self.known.iter().position(|(known, _)| known == format).unwrap_or_else(|| {
            self.known.push((format.clone(), FxHashMap::default()));
            self.known.len() - 1
        });
        for word in words {
            self.rows.push(*self.known[place].1.entry(word).or_insert_with(|| {
                self.values.push(shown(format, word, lists));
                self.values.len() as u32 - 1
            }));
        }
    }

    fn ranked(self, name: Name) -> Variable {
        let mut order: Vec<usize> = (0..self.values.len()).collect();
        order.sort_by(|&a, &b| self.values[a].0.partial_cmp(&self.values[b].0).unwrap_or(std::cmp::Ordering::Equal));
        let (mut values, mut ranks) = (Vec::new(), vec![0; order.len()]);
        for place in order {
            if values.last() != Some(&self.values[place].1) {
                values.push(self.values[place].1.clone());
            }
            ranks[place] = values.len() as i64 - 1;
        }
        Variable { name, values, ranks: self.rows.iter().map(|&row| ranks[row as usize]).collect(), countdown: None }
    }
}

/// With the numbers that put it in order.
pub fn shown(format: &Format, word: i64, lists: &Lists) -> (Vec<f64>, Value) {
    let value = match format {
        Format::Dice(_) => {
            let dice: Vec<f64> = lists.items(word).into_iter().map(|die| format.number(die)).collect();
            return (dice.clone(), Value::List(dice.into_iter().map(Value::Number).collect()));
        }
        Format::Truth => Value::Truth(word != 0),
        Format::Names(_) => Value::label(&format.text(word)),
        Format::Exact(_) | Format::Real => Value::Number(format.number(word)),
    };
    (vec![format.number(word)], value)
}
