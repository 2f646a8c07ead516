//! Best play. The Program is cut into segments between its decisions, every state that any play can reach is
//! listed, and the game is solved backwards from its end.

mod follow;
mod game;
mod matrix;
mod mixes;
mod recurring;
mod rules;
mod segments;
mod strategy;
mod tactics;

use oddsmith_program::{Expr, Format, Program, Stmt, any};

use crate::answer::{Played, Tactic};
use crate::budget::Budget;
use crate::lift::rewrite::is_decision;
use crate::lift::unroll::without_counts;
use crate::solve::{CUTS, solve};
use crate::states::Engine;
use crate::stop::{Result, Stop};
use game::Game;
use mixes::Mixes;
use strategy::Strategy;
use tactics::Decided;

pub fn best_play(program: &Program, budget: &Budget, explains: bool) -> Result<Played> {
    let Some(goal) = program.goal.as_ref().filter(|_| program.has_decisions()) else {
        let solution = solve(program, budget)?;
        let goal = solution
            .distributions
            .iter()
            .find(|each| Some(each.metric) == program.goal.as_ref().map(|goal| goal.metric));
        let value = goal.map_or(f64::NAN, |goal| goal.mean);
        return Ok(Played { program: program.clone(), value, error: 0.0, tactics: Vec::new(), work: solution.work });
    };
    if any(&program.body, |stmt| matches!(stmt, Stmt::Let(_, Expr::Uniform | Expr::Normal))) {
        return Err(Stop::NotDiscrete);
    }
    // A policy may depend on how many rounds are left, so that has to be in a slot.
    let program = without_counts(program, |body| any(body, is_decision)).into_owned();
    let uncounted = without_counts(&program, |_| true);
    let mut engine = Engine::new(budget, CUTS[0]);
    let format = &program.metrics[goal.metric].format;
    let (places, plans) = segments::plans(&uncounted, *format == Format::Real, &mut engine)?;
    let game = Game::explore(places, plans, format, &mut engine)?;
    let strategy = Strategy::solve(game, goal.maximize, &mut engine.meter)?;
    let decisions = tactics::decisions(&strategy, &mut engine)?;
    let tactics = if explains { explained(&decisions, &strategy, &uncounted, &mut engine)? } else { Vec::new() };
    let played = follow::following(&program, &decisions, &strategy, &engine.lists);
    Ok(Played { program: played, value: strategy.value(), error: strategy.error, tactics, work: engine.meter.spent() })
}

fn explained(
    decisions: &[Decided],
    strategy: &Strategy,
    program: &Program,
    engine: &mut Engine,
) -> Result<Vec<Tactic>> {
    let (mut all, lists, meter) = (Vec::new(), &engine.lists, &mut engine.meter);
    for copies in tactics::groups(decisions) {
        let (decision, variables) = (copies[0].decision, tactics::variables(&copies, program, lists));
        let situations: Vec<_> = copies.iter().flat_map(|copy| &copy.situations).copied().collect();
        if decision.rival.is_none() {
            let tactic = rules::tactic(decision, variables, &tactics::best(&copies, lists), &situations, meter)?;
            all.push(Tactic { sees_the_other: tactics::sees_the_other(&copies, decisions, strategy), ..tactic });
            continue;
        }
        for side in decision.sides() {
            let mixes = Mixes::of(&copies, side.side, strategy, lists);
            all.push(rules::mixed_tactic(side, variables.clone(), mixes, &situations, meter)?);
        }
    }
    Ok(all)
}
