//! Best play. The Program is cut into stretches between its decisions, every state that any play can reach is
//! listed, and the game is solved backwards from its end.

mod follow;
mod game;
mod rules;
mod strategy;
mod stretches;
mod tactics;

use oddsmith_program::{Expr, Format, Program, Stmt, any};

use crate::lift::rewrite::{is_decision, without_counts};
use crate::run::Engine;
use crate::solve::{CUTS, solve};
use crate::stop::{Result, Stop};
use crate::{Budget, Played};
use game::Game;
use strategy::Strategy;

pub fn best_play(program: &Program, budget: &Budget) -> Result<Played> {
    let Some(goal) = program.goal.as_ref().filter(|_| program.has_decisions()) else {
        let solution = solve(program, budget)?;
        let goal = solution
            .distributions
            .iter()
            .find(|each| Some(each.metric) == program.goal.as_ref().map(|goal| goal.metric));
        let value = goal.map_or(f64::NAN, |goal| goal.mean);
        return Ok(Played { program: program.clone(), value, tactics: Vec::new(), work: solution.work });
    };
    if any(&program.body, |stmt| matches!(stmt, Stmt::Let(_, Expr::Uniform | Expr::Normal))) {
        return Err(Stop::NotDiscrete);
    }
    // A policy may depend on how many rounds are left, so that has to be in a slot.
    let program = without_counts(program, |body| any(body, is_decision)).into_owned();
    let uncounted = without_counts(&program, |_| true);
    let mut engine = Engine::new(budget, CUTS[0]);
    let format = &program.metrics[goal.metric].format;
    let (places, plans) = stretches::plans(&uncounted, *format == Format::Real, &mut engine)?;
    let game = Game::explore(places, plans, format, &mut engine)?;
    let strategy = Strategy::solve(&game, goal.maximize, &mut engine.meter)?;
    let decisions = tactics::decisions(&game, &strategy, &mut engine)?;
    let tactics = tactics::tactics(&decisions, &uncounted, &mut engine)?;
    let played = follow::following(&program, &decisions, &engine.lists);
    Ok(Played { program: played, value: strategy.value(), tactics, work: engine.meter.spent() })
}
