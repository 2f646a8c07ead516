//! A loop as a Markov chain. A state is the values of its variables as a round starts, and its moves are the outcomes
//! of the round's plan, run once from there. Leaving the loop is a move to an absorbing state.
//!
//! There may be no end to the states, so they are found as probability reaches them: the finite state projection of
//! Munsky and Khammash (2006). Probability flows through the moves that are known, and what runs off their edge says
//! where to look next. What is still off the edge at the end is under the cut, and is reported as lost.

use std::rc::Rc;

use num_integer::gcd;
use oddsmith_dice::TINY;

use super::Plan;
use super::phases::Phase;
use super::sample::Sampler;
use crate::chain::{Chain, Edge, Flow, Space};
use crate::graph::Body;
use crate::states::{Engine, LostMass, Outcomes, guarded};
use crate::stop::{Result, Stop};

/// The kinds of state: the loop has been left, or a round is about to start. Any others are between its phases.
const LEFT: usize = 0;
const GOING: usize = 1;

/// How many times to look further when probability runs off the states found so far. Each time doubles them.
const MOST_SEARCHES: usize = 10;

/// A round is looked at for a place to cut it once so many states wait, if each has so many moves. A smaller loop is
/// done before the measuring would pay.
const MEASURED_STATES: usize = 128;
const MANY_MOVES: usize = 24;

/// After so many states, what one has cost is a fair guide to the rest.
const STEADY_STATES: usize = 1024;

/// So many rare states cost next to nothing, and finish a small loop with nothing cut.
const FIRST_SPARE: usize = 200;

pub struct Looping {
    body: Rc<Body>,
    /// For each kind of state from `GOING` on.
    phases: Vec<Phase>,
    /// How many of those have been looked at for a place to cut them.
    measured: usize,
    records: Option<Plan>,
    space: Space,
    moves: Moves,
    frontier: Frontier,
    flow: Flow,
    /// What running its rounds has taken.
    work: u64,
}

/// The moves from the states whose round has been run.
#[derive(Default)]
struct Moves {
    spans: Vec<Option<(u32, u32)>>,
    edges: Vec<Edge>,
    losses: Vec<LostMass>,
    /// How many states have their moves.
    done: usize,
    /// What every gain is a multiple of, and whether any is above 0.
    unit: i32,
    rises: bool,
}

impl Chain for Moves {
    fn len(&self) -> usize {
        self.spans.len()
    }

    fn edges(&self, state: u32) -> &[Edge] {
        self.spans[state as usize].map_or(&[], |(start, end)| &self.edges[start as usize..end as usize])
    }

    fn lost(&self, state: u32) -> LostMass {
        self.losses.get(state as usize).copied().unwrap_or_default()
    }
}

/// The states whose round has not been run. Those that are likely enough must be. The rare ones are run too, for
/// as long as that at most doubles the work, since that finishes a loop with a limited number of states.
#[derive(Default)]
struct Frontier {
    /// For each state, some of the probability that reaches it.
    reach: Vec<f64>,
    likely: Vec<u32>,
    rare: Vec<u32>,
    /// How many more rare states may be run. `None` once a number or a list has outgrown its bounds in one.
    spare: Option<usize>,
}

impl Frontier {
    fn offer(&mut self, state: u32, weight: f64, cut: f64) {
        let before = self.reach[state as usize];
        self.reach[state as usize] += weight.max(TINY);
        if before < cut && before + weight >= cut {
            self.likely.push(state);
        } else if before == 0.0 {
            self.rare.push(state);
        }
    }
}

impl Looping {
    /// With the plans of the body's round, and of its records if those are wanted.
    pub fn new(body: &Rc<Body>, round: Plan, records: Option<Plan>) -> Self {
        let left = 2 + body.round.inputs.len();
        Self {
            body: body.clone(),
            phases: vec![Phase::whole(round)],
            measured: 0,
            records,
            space: Space::new([left..body.round.outputs.len(), 2..left]),
            moves: Moves::default(),
            frontier: Frontier { spare: Some(FIRST_SPARE), ..Frontier::default() },
            flow: Flow::default(),
            work: 0,
        }
    }

    /// The state for each row of a guard and first values, or `None` where the guard is false.
    pub fn enter(&mut self, firsts: Vec<Vec<i64>>, engine: &mut Engine) -> Result<Vec<Option<u32>>> {
        let Some((guards, values)) = firsts.split_first() else { return Ok(Vec::new()) };
        let columns: Vec<Vec<i64>> = values.iter().map(|column| guarded(guards, column)).collect();
        let states = self.start(&columns, guards.iter().filter(|&&guard| guard != 0).count(), engine)?;
        let mut states = states.into_iter();
        Ok(guards.iter().map(|&guard| if guard == 0 { None } else { states.next() }).collect())
    }

    /// The states with these values, with all that they are likely to lead to.
    pub fn start(&mut self, columns: &[Vec<i64>], count: usize, engine: &mut Engine) -> Result<Vec<u32>> {
        let known = self.space.len();
        let states = self.space.enter(GOING, columns, count, engine)?;
        if states.iter().any(|&state| state as usize >= known || self.moves.spans[state as usize].is_none()) {
            self.explore(states.iter().map(|&state| (state, 1.0)), 1e-290, engine).map_err(|stop| self.blame(stop))?;
        }
        Ok(states)
    }

    /// Makes the records of every round, from these states with their real probabilities.
    pub fn record(&mut self, starts: impl Iterator<Item = (u32, f64)>, engine: &mut Engine) -> Result<()> {
        let Some(mut plan) = self.records.take() else { return Ok(()) };
        let (visits, lost) =
            self.settle(&starts.collect::<Vec<_>>(), false, engine).map_err(|stop| self.blame(stop))?;
        let is_round = |state: u32| self.space.kind(state) == GOING && self.moves.spans[state as usize].is_some();
        let rounds: Vec<&Visit> = visits.iter().filter(|visit| is_round(visit.state)).collect();
        for rounds in rounds.chunks(4096) {
            let states = self.space.columns(GOING, rounds.iter().map(|visit| visit.state));
            let missed = plan.record(states, rounds.iter().map(|visit| visit.weight).collect(), engine)?;
            engine.tally.cut += missed.cut;
        }
        engine.tally.cut += lost.cut;
        self.records = Some(plan);
        Ok(())
    }

    /// Adds the list of ways that the loop ends from these states, whose weights add up to 1.
    pub fn push(&mut self, starts: &[(u32, f64)], outcomes: &mut Outcomes, engine: &mut Engine) -> Result<()> {
        let (visits, lost) = self.settle(starts, self.body.counts, engine).map_err(|stop| self.blame(stop))?;
        let mut values = Vec::new();
        for visit in visits.iter().filter(|visit| self.space.kind(visit.state) == LEFT) {
            self.space.row(visit.state, &mut values);
            values.extend(self.body.counts.then_some(visit.total));
            outcomes.push(&values, visit.weight);
        }
        outcomes.end_list(lost);
        if lost.endless > 0.0 {
            engine.endless.get_or_insert_with(|| self.body.site.clone());
        }
        Ok(engine.meter.spend(15 * visits.len() as u64)?)
    }

    /// What the loop gives in one trial from each row of a guard and first values.
    pub fn sample(&mut self, firsts: &[Vec<i64>], sampler: &mut Sampler, engine: &mut Engine) -> Result<Vec<Vec<i64>>> {
        let Body { round, counts, site, .. } = &*self.body;
        let (left, count) = (2 + round.inputs.len(), firsts[0].len());
        let names: Vec<_> = round.inputs.iter().map(|&input| round.graph[input].name).collect();
        let mut results = vec![vec![0; count]; round.outputs.len() - left + usize::from(*counts)];
        let mut trials = guarded(&firsts[0], &Vec::from_iter(0..count));
        let mut states: Vec<Vec<i64>> = firsts[1..].iter().map(|column| guarded(&firsts[0], column)).collect();
        while !trials.is_empty() {
            sampler.count(&states, &names, Some((&self.phases[0].plan, site)), engine)?;
            let outputs = sampler.run(&mut self.phases[0].plan, trials.len(), states, false, engine)?;
            // A round that goes on leaves only zeros, so the values that are left add up as the counter does.
            for (totals, column) in results.iter_mut().zip(outputs[left..].iter().chain([&outputs[1]])) {
                trials.iter().zip(column).for_each(|(&trial, &more)| totals[trial] = more.wrapping_add(totals[trial]));
            }
            states = outputs[2..left].iter().map(|column| guarded(&outputs[0], column)).collect();
            trials = guarded(&outputs[0], &trials);
        }
        Ok(results)
    }

    fn blame(&self, stop: Stop) -> Stop {
        let round = &self.body.round;
        let names: Vec<_> = round.inputs.iter().map(|&input| round.graph[input].name).collect();
        let mut names = self.space.table(GOING).widest(&names);
        names.extend(round.graph[round.outputs[1]].name);
        stop.blaming(self.space.len(), names, Some(&self.body.site))
    }

    /// Lets probability flow from `starts`, and looks further until next to none runs off the states that are known.
    fn settle(&mut self, starts: &[(u32, f64)], counting: bool, engine: &mut Engine) -> Result<(Vec<Visit>, LostMass)> {
        for _ in 0..MOST_SEARCHES {
            let (visits, mut lost) = self.flow(starts, counting, engine)?;
            let is_open = |visit: &&Visit| {
                self.space.kind(visit.state) != LEFT && self.moves.spans[visit.state as usize].is_none()
            };
            let mut open: Vec<(u32, f64)> = Vec::new();
            for visit in visits.iter().filter(is_open) {
                match open.last_mut() {
                    Some((state, weight)) if *state == visit.state => *weight += visit.weight,
                    _ => open.push((visit.state, visit.weight)),
                }
            }
            lost.cut += open.iter().map(|&(_, weight)| weight).sum::<f64>();
            open.retain(|&(_, weight)| weight >= engine.cut);
            if open.is_empty() {
                return Ok((visits, lost));
            }
            self.frontier.spare = self.frontier.spare.map(|spare| spare + self.space.len());
            self.explore(open.into_iter(), 0.0, engine)?;
        }
        Err(Stop::too_large())
    }

    /// When it is `counting`, it gives only the states that have no moves.
    fn flow(&mut self, starts: &[(u32, f64)], counting: bool, engine: &mut Engine) -> Result<(Vec<Visit>, LostMass)> {
        let mut visits = Vec::new();
        let unit = self.moves.unit.max(1) * if self.moves.rises { 1 } else { -1 };
        let lost = match counting {
            true => self.flow.totals(&self.moves, unit, starts, engine, |state, totals| {
                visits.extend(totals.outcomes().map(|(total, weight)| Visit {
                    state,
                    total: total * i64::from(unit),
                    weight,
                }));
            }),
            false => self
                .flow
                .visits(&self.moves, starts, engine, |state, weight| visits.push(Visit { state, total: 0, weight })),
        };
        Ok((visits, lost?))
    }

    /// Runs rounds from `seeds` on. A state that is rarer than `floor` is left alone.
    fn explore(&mut self, seeds: impl Iterator<Item = (u32, f64)>, floor: f64, engine: &mut Engine) -> Result<()> {
        self.grow();
        for (state, weight) in seeds.filter(|&(state, _)| self.moves.spans[state as usize].is_none()) {
            self.frontier.offer(state, weight, engine.cut);
        }
        loop {
            let Frontier { reach, likely, rare, spare } = &mut self.frontier;
            if !likely.is_empty() {
                *spare = spare.map(|spare| spare + likely.len());
                let mut states = std::mem::take(likely);
                states.retain(|&state| self.moves.spans[state as usize].is_none());
                self.run_rounds(&states, engine)?;
                continue;
            }
            rare.retain(|&state| self.moves.spans[state as usize].is_none());
            let worth_it = rare.iter().any(|&state| reach[state as usize] > floor);
            let Some(left) = spare.and_then(|spare| spare.checked_sub(rare.len())).filter(|_| worth_it) else {
                return Ok(());
            };
            *spare = Some(left);
            let states = std::mem::take(rare);
            match self.run_rounds(&states, engine) {
                Err(Stop::Failed { at_limit: true, .. }) => self.frontier.spare = None,
                ran => ran?,
            }
        }
    }

    fn grow(&mut self) {
        self.moves.spans.resize(self.space.len(), None);
        self.frontier.reach.resize(self.space.len(), 0.0);
    }

    fn run_rounds(&mut self, states: &[u32], engine: &mut Engine) -> Result<()> {
        let (before, done) = (engine.meter.spent(), self.moves.done);
        for kind in GOING..GOING + self.phases.len() {
            let states = Vec::from_iter(states.iter().copied().filter(|&state| self.space.kind(state) == kind));
            let is_busy =
                states.len() >= MEASURED_STATES && (kind > GOING || self.moves.edges.len() >= MANY_MOVES * done.max(1));
            if is_busy && kind == GOING + self.measured {
                let sample = self.space.columns(kind, states.iter().copied().take(4 * MEASURED_STATES));
                let next = GOING + self.phases.len();
                if let Some((phase, width)) = self.phases[self.measured].cut(sample, next, engine)? {
                    self.phases.push(phase);
                    self.space.add_kind(2..2 + width);
                }
                self.measured += 1;
            }
            self.run_phase(kind, &states, engine)?;
        }
        self.work += engine.meter.spent() - before;
        self.ask_for_enough(engine);
        Ok(())
    }

    /// Where the ranges of its variables bound the states, the work that is still to come is known.
    fn ask_for_enough(&self, engine: &mut Engine) {
        let round = &self.body.round;
        let most = round.inputs.iter().fold(1, |most, &input| round.graph[input].range.count().saturating_mul(most));
        let done = self.space.states(GOING).len() as u64;
        if done >= MEASURED_STATES as u64 {
            engine.meter.ask_for(most.saturating_sub(done).saturating_mul(self.work / done).saturating_add(self.work));
        }
    }

    /// A low guess at the work for the states that are `waiting`, when the last ones took so much `each`. Early
    /// states also pay for inner loops that later ones share, and the states of different phases cost unlike amounts.
    fn work_ahead(&self, waiting: usize, each: u64) -> u64 {
        let is_steady = self.moves.done >= STEADY_STATES && self.phases.len() == 1;
        if is_steady { waiting as u64 * each.min(self.work / self.moves.done as u64) / 2 } else { 0 }
    }

    fn run_phase(&mut self, kind: usize, mut states: &[u32], engine: &mut Engine) -> Result<()> {
        while !states.is_empty() {
            let phase = &mut self.phases[kind - GOING];
            let batch = states.split_off(..phase.plan.batch().min(states.len())).unwrap_or_default();
            let before = engine.meter.spent();
            let outcomes = phase.run(batch.len(), self.space.columns(kind, batch.iter().copied()), engine)?;
            let targets = self.space.enter_all(&outcomes, engine)?;
            engine.meter.spend(500 + 10 * targets.len() as u64)?;
            engine.hold(Edge::BYTES * targets.len() as u64)?;
            self.grow();
            self.moves.add(batch, &outcomes, &targets)?;
            let waiting = states.len() + self.frontier.likely.len();
            engine.fits(Edge::bytes_ahead(waiting, self.moves.edges.len(), self.moves.done))?;
            if self.work_ahead(waiting, (engine.meter.spent() - before) / batch.len() as u64) > engine.meter.most_left()
            {
                return Err(Stop::too_large());
            }
            for (list, &state) in batch.iter().enumerate() {
                let reach = self.frontier.reach[state as usize].min(1.0);
                for outcome in outcomes.list(list).filter(|&outcome| outcomes.columns[0][outcome] != LEFT as i64) {
                    if self.moves.spans[targets[outcome] as usize].is_none() {
                        self.frontier.offer(targets[outcome], reach * outcomes.chances[outcome], engine.cut);
                    }
                }
            }
        }
        Ok(())
    }
}

/// The mean number of visits to a state with this total on the counter.
struct Visit {
    state: u32,
    total: i64,
    weight: f64,
}

impl Moves {
    fn add(&mut self, states: &[u32], outcomes: &Outcomes, targets: &[u32]) -> Result<()> {
        // Totals are kept side by side, so one such edge would take 8 MB.
        const MOST_GAIN: i64 = 1 << 20;
        let before = self.edges.len();
        self.done += states.len();
        for (outcome, (&to, &chance)) in targets.iter().zip(&outcomes.chances).enumerate() {
            let gain = Some(outcomes.columns[1][outcome]).filter(|gain| (-MOST_GAIN..MOST_GAIN).contains(gain));
            let gain = gain.ok_or_else(Stop::too_large)? as i32;
            self.unit = if self.unit == 1 { 1 } else { gcd(self.unit, gain) };
            self.rises |= gain > 0;
            self.edges.push(Edge { to, gain, chance });
        }
        for (list, &state) in states.iter().enumerate() {
            let span = outcomes.list(list);
            self.spans[state as usize] = Some(((before + span.start) as u32, (before + span.end) as u32));
            if outcomes.lost(list) != LostMass::default() {
                self.losses.resize(self.spans.len(), LostMass::default());
                self.losses[state as usize] = outcomes.lost(list);
            }
        }
        Ok(())
    }
}
