//! Solves a Program, and follows its endless tails further until its figures have settled.

use std::rc::Rc;

use oddsmith_program::{Distribution, Odds, Operand, Program, Slot, any};

use crate::answer::Solution;
use crate::budget::Budget;
use crate::graph::{Fragment, Op, Value};
use crate::lift::Lifter;
use crate::lift::decks::with_like_cards_merged;
use crate::lift::remerge::{is_drawing_loop, merge_before_loops};
use crate::lift::rewrite::first_failures;
use crate::lift::summaries::with_pools_summarised;
use crate::lift::tallies::with_tallies_split;
use crate::lift::unroll::without_counts;
use crate::plan::{cases, lowered, plan, scheduled, with_guesses};
use crate::run::{SAMPLED_AFTER, give_up_if_hopeless};
use crate::states::{Engine, LostMass, Outcomes};
use crate::stop::{Result, Stop};

/// How far to follow an endless tail, at each try. The first settles any geometric tail, and the last is near the
/// least that a float holds.
pub const CUTS: [f64; 6] = [1e-21, 1e-32, 1e-50, 1e-90, 1e-170, 1e-280];

/// A figure has settled when what was cut, put as far out as any value seen, would move it by under this share.
const SETTLED: f64 = 1e-12;

/// A series can go on for ever, so its rarest keys are left out rather than followed until they settle.
const RAREST_KEY: f64 = 1e-12;

/// The right error is worth about a second, however little the figures were worth.
const FOR_AN_ERROR: u64 = 1_000_000_000;

pub fn solve(program: &Program, budget: &Budget) -> Result<Solution> {
    let mut solver = Solver { engine: Engine::new(budget, CUTS[0]), may_guess: true, has_guessed: false };
    let mut solution = match solver.settle(program) {
        Err(failed @ Stop::Failed { .. }) => {
            solver.engine.release();
            return Err(first_failure(program, &solver.engine).unwrap_or(failed));
        }
        solved => solved?,
    };
    for cut in &CUTS[1..] {
        if solution.converged {
            break;
        }
        solver.engine.cut = *cut;
        match solver.settle(program) {
            Err(Stop::TooLarge(_) | Stop::Failed { at_limit: true, .. }) => break,
            deeper => solution = deeper?,
        }
    }
    Ok(Solution { work: solver.engine.meter.spent(), ..solution })
}

/// Checks are worked out in any order, so one may have failed only because its trial failed another before.
fn first_failure(program: &Program, engine: &Engine) -> Option<Stop> {
    let program = first_failures(&without_counts(program, |_| true));
    let mut lifter = Lifter::new(&program, &[]);
    let engine = &mut Engine::metered(engine.meter.afresh(engine.meter.left().max(FOR_AN_ERROR)), engine.cut);
    lifter.trial(&mut engine.meter).ok()?;
    let effects = lifter.effects.clone();
    outcomes(&mut lifter, &[], &effects, engine).err().filter(|stop| matches!(stop, Stop::Failed { .. }))
}

struct Solver<'a> {
    engine: Engine<'a>,
    may_guess: bool,
    /// Whether the latest plan has [guesses](with_guesses).
    has_guessed: bool,
}

impl Solver<'_> {
    /// Solves it at the present cut. Guesses rest on estimates, so where they fail it tries again without.
    fn settle(&mut self, program: &Program) -> Result<Solution> {
        match self.attempt(program) {
            Err(Stop::TooLarge(_)) if self.has_guessed => {
                (self.may_guess, self.has_guessed, self.engine.tally) = Default::default();
                self.engine.release();
                self.attempt(program)
            }
            verdict => verdict,
        }
    }

    fn attempt(&mut self, program: &Program) -> Result<Solution> {
        let (mut unresolved, mut cut_from) = (0.0f64, vec![0.0; program.metrics.len()]);
        let summarised = with_pools_summarised(program);
        for mut program in with_like_cards_merged(without_counts(&summarised, |_| true), &mut self.engine.meter)? {
            if any(&program.body, is_drawing_loop) {
                merge_before_loops(program.to_mut(), &mut self.engine.meter)?;
            }
            let program = with_tallies_split(program);
            let mut lifter = Lifter::new(&program, &[]);
            lifter.trial(&mut self.engine.meter)?;
            for effects in lifter.groups(&mut self.engine.meter)? {
                let cut =
                    lifter.cut(&[], &[], &effects, &mut self.engine.meter).and_then(|group| self.record(group))?;
                unresolved = unresolved.max(cut);
                for &effect in &effects {
                    if let Op::Record(metric) = lifter.graph[effect].op {
                        cut_from[metric] = cut.max(cut_from[metric]);
                    }
                }
            }
        }
        self.engine.meter.spend(100 * self.engine.tally.outcomes())?;
        let mut distributions = std::mem::take(&mut self.engine.tally).distributions(program);
        let settled = |distribution: &Distribution| has_settled(distribution, cut_from[distribution.metric]);
        distributions.retain(|each| each.keys.is_empty() || each.recorded >= RAREST_KEY || settled(each));
        Ok(Solution { converged: distributions.iter().all(settled), distributions, unresolved, work: 0 })
    }

    /// Tallies what a group of effects records, and gives the probability that was not followed.
    fn record(&mut self, group: Fragment) -> Result<f64> {
        let (engine, mut lost) = (&mut self.engine, LostMass::default());
        for (weight, case) in cases(group, plan, engine)? {
            let case = Rc::new(case);
            sample_if_slow(case.clone(), engine);
            let lowered = lowered(&case, engine)?;
            let guessed = if self.may_guess { with_guesses(&lowered, &mut engine.meter)? } else { None };
            self.has_guessed = guessed.is_some();
            guessed.iter().for_each(|guessed| sample_if_slow(guessed.clone().into(), engine));
            let mut plan = scheduled(guessed.as_ref().unwrap_or(&lowered), true, engine)?;
            lost.add(plan.record(Vec::new(), vec![weight], engine)?, 1.0);
            engine.release();
        }
        engine.must_end(lost).map(|()| lost.cut.max(std::mem::take(&mut engine.tally.cut)))
    }
}

fn sample_if_slow(fragment: Rc<Fragment>, engine: &mut Engine) {
    let sample = move |engine: &mut Engine| give_up_if_hopeless(engine, |aside| plan(&fragment, aside));
    engine.alarm = Some((engine.meter.spent() + SAMPLED_AFTER, Box::new(sample)));
}

/// For a trial that records nothing.
fn outcomes(lifter: &mut Lifter, outputs: &[Value], effects: &[Value], engine: &mut Engine) -> Result<Outcomes> {
    let fragment = Rc::new(lifter.cut(&[], outputs, effects, &mut engine.meter)?);
    sample_if_slow(fragment.clone(), engine);
    let outcomes = plan(&fragment, engine)?.run(1, Vec::new(), engine)?;
    engine.must_end(outcomes.lost(0)).map(|()| outcomes)
}

fn has_settled(distribution: &Distribution, cut: f64) -> bool {
    let Distribution { recorded, mean, sd, min, max, .. } = *distribution;
    let (missing, furthest) = (cut / recorded, (max - mean).max(mean - min));
    let size: f64 = distribution.outcomes.iter().map(|outcome| outcome.probability * outcome.value.abs()).sum();
    cut == 0.0
        || (missing <= SETTLED / 100.0
            && missing * furthest <= SETTLED * size
            && missing.sqrt() * furthest <= SETTLED.sqrt() * sd
            && sd.is_finite())
}

pub fn odds_of(program: &Program, slot: Slot, budget: &Budget) -> Result<Option<Odds>> {
    let (program, mut engine) = (without_counts(program, |_| true), Engine::new(budget, CUTS[0]));
    let mut lifter = Lifter::new(&program, &[]);
    let Some(end) = lifter.trial(&mut engine.meter)? else { return Ok(None) };
    let (result, effects) = (lifter.read(&end, Operand::Slot(slot)), lifter.effects.clone());
    let outcomes = outcomes(&mut lifter, &[result], &effects, &mut engine)?;
    let followed = outcomes.lost(0).cut < 1e-14;
    Ok(followed.then(|| Odds::from_weights(outcomes.columns.into_iter().flatten().zip(outcomes.chances))))
}
