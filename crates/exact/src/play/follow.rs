//! Puts a solved policy in the place of each decision.

use std::sync::Arc;

use oddsmith_program::{Binary, Block, Expr, Kind, Operand, Policy, Program, Range, Side, Slot, Stmt, from_real};
use rustc_hash::FxHashMap;

use super::matrix::Mixed;
use super::strategy::Strategy;
use super::tactics::Decided;
use crate::lift::rewrite::rewrite;
use crate::states::Lists;

/// One word of a state, and what it is in each situation.
pub struct Word {
    pub slot: Slot,
    /// How to read it, if it is part of an array or a pool.
    pub part: Option<Expr>,
    pub values: Vec<i64>,
}

impl Decided<'_> {
    /// The words that are not the same in every situation that comes up.
    pub fn words(&self, program: &Program, lists: &Lists) -> Vec<Word> {
        let mut words = Vec::new();
        for (&slot, column) in self.place.keys.iter().zip(&self.columns) {
            let kind = program.slot(slot).kind;
            if matches!(kind, Kind::Whole | Kind::Real) {
                words.push(Word { slot, part: None, values: column.clone() });
                continue;
            }
            let is_pool = matches!(kind, Kind::Pool { .. });
            let lens: Vec<i64> = column.iter().map(|&list| lists.items(list).len() as i64).collect();
            for position in 0..lens.iter().copied().max().unwrap_or(0) {
                let at = Operand::Const(position);
                let part = Some(if is_pool { Expr::Nth { pool: slot, at } } else { Expr::Load { array: slot, at } });
                let values: Vec<i64> = column.iter().map(|&list| lists.item(list, position)).collect();
                words.extend(varies(&values).then_some(Word { slot, part, values }));
            }
            words.extend(is_pool.then_some(Word { slot, part: Some(Expr::Len(slot)), values: lens }));
        }
        words.retain(|word| varies(&word.values));
        words
    }
}

fn varies(values: &[i64]) -> bool {
    values.iter().any(|&value| value != values[0])
}

/// `decisions` are in the order of the Program's.
pub fn following(program: &Program, decisions: &[Decided], strategy: &Strategy, lists: &Lists) -> Program {
    let (mut played, mut decisions) = (program.clone(), decisions.iter());
    rewrite(&mut played, &mut |played, stmt, block| {
        let Stmt::Let(target, Expr::Choose(_)) = stmt else { return block.push(stmt) };
        let decided = decisions.next().expect("every decision is a place in the game");
        let (options, mixes) = match decided.decision.rival {
            Some(_) => numbered_mixes(decided, strategy),
            None => (decided.situations.iter().map(|situation| situation.option.into()).collect(), Vec::new()),
        };
        let words = if varies(&options) { decided.words(program, lists) } else { Vec::new() };
        let key = |word: &Word| {
            let Some(part) = &word.part else { return Operand::Slot(word.slot) };
            let slot = match played.slot(word.slot).kind {
                Kind::Array { real: true, .. } => played.add_slot(Kind::Real, Range::ANY),
                _ => played.add_slot(Kind::Whole, part.range(played, |operand| played.range(operand))),
            };
            block.push(Stmt::Let(slot, part.clone()));
            Operand::Slot(slot)
        };
        let keys = words.iter().map(key).collect();
        let listed = options.iter().enumerate().filter(|(_, option)| **option != 0);
        let options = listed.map(|(row, &option)| (words.iter().map(|word| word.values[row]).collect(), option as u32));
        let follow = Expr::Follow { policy: Arc::new(Policy { options: options.collect() }), keys };
        if mixes.is_empty() {
            return block.push(Stmt::Let(target, follow));
        }
        let mix = played.add_slot(Kind::Whole, Range::new(0, mixes.len() as i64 - 1));
        block.push(Stmt::Let(mix, follow));
        let stride = decided.decision.stride();
        let [row, column] = [(Side::Player, stride), (Side::Opponent, 1)].map(|(side, stride)| {
            let taken = |mixed: &&Mixed| {
                let chances = (0..).map(|at| at * stride).zip(mixed.of(side).iter().copied());
                chances.filter(|&(_, chance)| chance > 0.0).collect()
            };
            let taken: Vec<Vec<_>> = mixes.iter().map(taken).collect();
            let drawn =
                played.add_slot(Kind::Whole, Range::spanning(taken.iter().flatten().map(|&(option, _)| option)));
            block.extend(draw(played, &taken, mix, drawn));
            Operand::Slot(drawn)
        });
        block.push(Stmt::Let(target, Expr::Binary(Binary::Add, row, column)));
    });
    played
}

/// The number of each situation's pair of mixes, and the different pairs.
fn numbered_mixes<'s>(decided: &Decided, strategy: &'s Strategy) -> (Vec<i64>, Vec<&'s Mixed>) {
    let (mut known, mut mixes) = (FxHashMap::default(), Vec::new());
    let numbers = decided.situations.iter().map(|situation| {
        let mixed = strategy.mixed(situation.state);
        *known.entry((mixed.matrix.rows, Vec::from_iter(mixed.chances.iter().map(|it| it.to_bits())))).or_insert_with(
            || {
                mixes.push(mixed);
                mixes.len() as i64 - 1
            },
        )
    });
    (numbers.collect(), mixes)
}

/// Gives `drawn` one of the options of the `mix` with that number: the first, unless a roll says to go on to the next.
fn draw(program: &mut Program, mixes: &[Vec<(i64, f64)>], mix: Slot, drawn: Slot) -> Block {
    (0..mixes.iter().map(Vec::len).max().unwrap_or(0)).rev().fold(Block::new(), |later, step| {
        let options = mixes.iter().map(|mix| mix[step.min(mix.len() - 1)].0);
        let mut block = vec![Stmt::Let(drawn, Expr::Table(options.collect(), mix.into()))];
        if later.is_empty() {
            return block;
        }
        let from = |mix: &[(i64, f64)], step: usize| mix.iter().skip(step).map(|&(_, chance)| chance).sum::<f64>();
        let onwards = |mix: &Vec<_>| if step + 1 < mix.len() { from(mix, step + 1) / from(mix, step) } else { 0.0 };
        let [chance, goes_on] =
            [(Kind::Real, Range::ANY), (Kind::Whole, Range::TRUTH)].map(|(it, of)| program.add_slot(it, of));
        block.extend([
            Stmt::Let(chance, Expr::Table(mixes.iter().map(onwards).map(from_real).collect(), mix.into())),
            Stmt::Let(goes_on, Expr::RealChance(chance.into())),
            Stmt::If { test: goes_on.into(), then: later, otherwise: Block::new() },
        ]);
        block
    })
}
