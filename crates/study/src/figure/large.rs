//! A `max` or a `min` over too many settings to go through.

use oddsmith_check::study::{Formula, Gather, Generator};
use oddsmith_compile::Constant;
use oddsmith_results::Basis;

use super::staged::{self, Judged};
use super::steps::{Candidate, Stage};
use super::{Evaluator, Reader, Unit, race};
use crate::Result;
use crate::explore::{Axis, Fitness, Place, Random};
use crate::plan::{Point, number};
use crate::runner::{SETTINGS_LIMIT, in_parallel};

/// Where a `for` reads an earlier one, its length is learnt from so many ways through them.
const DESCENTS: usize = 100;

/// So many of a search's leaders are raced in full.
const FINALISTS: usize = 12;

/// The grid of a generator's `for`s.
pub struct Space<'a> {
    from: &'a Point,
    stages: &'a [Stage<'a>],
    /// For each `for`: its values, if they read no earlier one.
    lists: Vec<Option<Vec<Constant>>>,
    axes: Vec<Axis>,
    /// The values that the params have without the search.
    start: Place,
    /// About how many settings it has, and how many it takes to go through them, the part-made ones included.
    pub size: f64,
    looks: f64,
}

/// A setting that is allowed, but for the tests on figures that are still to be made, each at its own point.
struct Entrant<'a> {
    point: Point,
    tests: Vec<(Point, &'a Formula)>,
}

impl<'a> Space<'a> {
    pub fn new(evaluator: Evaluator, from: &'a Point, stages: &'a [Stage<'a>]) -> Result<Self> {
        let (lists, axes, start) = (Vec::new(), Vec::new(), Vec::new());
        let mut space = Self { from, stages, lists, axes, start, size: 1.0, looks: 0.0 };
        let loops: Vec<_> = stages.iter().filter_map(Stage::as_loop).collect();
        evaluator.at(from, |reader| {
            for (at, over) in loops.iter().enumerate() {
                let follows = loops[..at].iter().any(|earlier| over.reads(&reader.setup, &earlier.param));
                // A mistake waits for a setting that reaches it.
                let values = over.values(reader).ok();
                let now = reader.setup.value(&over.param).ok();
                space.start.push(values.iter().flatten().position(|it| Some(it) == now.as_ref()).unwrap_or(0));
                let count = values.as_ref().filter(|_| !follows).map_or(1, Vec::len);
                space.axes.push(Axis { count, is_ordered: now.as_ref().and_then(number).is_some() });
                space.lists.push(values.filter(|_| !follows));
                space.size *= count as f64;
                space.looks += space.size;
            }
            Ok(())
        })?;
        if loops.len() > 1 && (space.lists.contains(&None) || space.is_large()) {
            space.survey(evaluator);
        }
        space.start.iter_mut().zip(&space.axes).for_each(|(at, axis)| *at = (*at).min(axis.count.saturating_sub(1)));
        Ok(space)
    }

    /// Whether it would take long to find that some `for` has no values.
    pub fn is_empty(&self) -> bool {
        self.is_large() && self.lists.iter().flatten().any(Vec::is_empty)
    }

    pub fn is_large(&self) -> bool {
        self.looks > SETTINGS_LIMIT as f64
    }

    /// Knuth's estimate of a tree's size: the products of the branches met on random ways down it. Other ways keep to
    /// the ends of each `for`, which is where the later ones are longest.
    fn survey(&mut self, evaluator: Evaluator) {
        let (mut size, mut looks, mut random) = (0.0, 0.0, Random::new(0));
        for descent in 0..2 * DESCENTS {
            let (is_fair, mut counts) = (descent < DESCENTS, Vec::new());
            let pick = |_, count: usize| {
                counts.push(count);
                if is_fair { random.below(count.max(1)) } else { random.below(2) * count.saturating_sub(1) }
            };
            _ = self.descend(evaluator.logging(None), pick);
            let mut product = 1.0;
            for (axis, &count) in self.axes.iter_mut().zip(&counts) {
                (axis.count, product) = (axis.count.max(count), product * count as f64);
                looks += if is_fair { product } else { 0.0 };
            }
            size += if is_fair && counts.len() == self.axes.len() { product } else { 0.0 };
        }
        if self.lists.contains(&None) {
            self.size = (size / DESCENTS as f64).round();
        }
        self.looks = looks / DESCENTS as f64;
    }

    /// Goes through the stages with the positions that `pick` gives, for each `for` and its count of values.
    /// The error inside is how far the setting falls short, at the first test that it fails.
    fn descend(
        &self,
        evaluator: Evaluator,
        mut pick: impl FnMut(usize, usize) -> usize,
    ) -> Result<Result<Entrant<'a>, f64>> {
        let (mut point, mut tests, mut axis) = (self.from.clone(), Vec::new(), 0);
        for (at, stage) in self.stages.iter().enumerate() {
            // To fail later is to come nearer, whatever the gaps.
            let short_by = |gap: f64| Ok(Err((self.stages.len() - at) as f64 + gap / (1.0 + gap)));
            match stage {
                Stage::For(over) => {
                    let worked;
                    let values = match &self.lists[axis] {
                        Some(values) => values,
                        None => {
                            worked = evaluator.at(&point, |reader| over.values(reader))?;
                            &worked
                        }
                    };
                    let position = pick(axis, values.len());
                    let Some(value) = values.get(position) else {
                        return short_by((position + 1 - values.len()) as f64);
                    };
                    (point, axis) = (over.enter(&point, value), axis + 1);
                }
                Stage::If(test) if evaluator.runner.plan.needs(test).runs => tests.push((point.clone(), *test)),
                Stage::If(test) => {
                    let unless_ruled_out = |reader: &Reader, error| reader.ruled_out()?.map(|_| 1.0).ok_or(error);
                    let gap = evaluator
                        .at(&point, |it| staged::shortfall(it, test).or_else(|error| unless_ruled_out(it, error)))?;
                    if gap > 0.0 {
                        return short_by(gap);
                    }
                }
            }
        }
        Ok(match evaluator.at(&point, staged::shortfall_of_requirements)? {
            Some(gap) => Err(gap / (1.0 + gap)),
            None => Ok(Entrant { point, tests }),
        })
    }

    /// The leaders of a search, and how many settings it ran. Its last tests on figures are still to be made in full.
    pub fn finalists(&self, evaluator: Evaluator, generator: &Generator) -> Result<(Vec<Candidate>, usize)> {
        let judge = |round: Evaluator, places: &[Place]| self.judge(round, places, generator);
        let found = staged::search(evaluator, &self.axes, self.start.clone(), judge)?;
        let entrants = self.entrants(evaluator, &found.leaders[..found.leaders.len().min(FINALISTS)])?;
        let candidate = |entrant: Entrant| Candidate { point: entrant.point, passes: true, sure: true };
        Ok((entrants.into_iter().flatten().map(candidate).collect(), found.tried))
    }

    fn entrants(&self, evaluator: Evaluator, places: &[Place]) -> Result<Vec<Result<Entrant<'a>, f64>>> {
        in_parallel(places, |place| self.descend(evaluator, |axis, _| place[axis]))
    }

    fn judge(&self, round: Evaluator, places: &[Place], generator: &Generator) -> Result<Vec<Judged>> {
        let entrants = self.entrants(round, places)?;
        let unjudged =
            |entrant: &Result<_, f64>| Judged::infeasible(entrant.as_ref().err().map_or(0.0, |gap| 1.0 + gap));
        let mut judged: Vec<_> = entrants.iter().map(unjudged).collect();
        let mut open: Vec<_> =
            entrants.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref().ok()?))).collect();
        let tests = open.first().map_or(&[][..], |(_, entrant)| &entrant.tests[..]);
        for (turn, (_, test)) in tests.iter().enumerate() {
            let points: Vec<_> = open.iter().map(|(_, entrant)| &entrant.tests[turn].0).collect();
            let fall = |it: &Reader| Ok((staged::shortfall(it, test)?, it.read(test)?.basis()));
            let mut gaps = round.at_each(&points, test, |point| round.if_allowed(point, fall))?.into_iter();
            open.retain(|&(at, _)| {
                let (gap, basis) = gaps.next().flatten().unwrap_or((1.0, Basis::Exact));
                let left = (tests.len() - 1 - turn) as f64 + gap / (1.0 + gap);
                judged[at] = Judged {
                    fitness: Fitness::Infeasible(-left / tests.len() as f64),
                    basis: judged[at].basis.max(Some(basis)),
                };
                gap == 0.0
            });
        }
        let points: Vec<_> = open.iter().map(|(_, entrant)| &entrant.point).collect();
        let sign = if generator.gather == Gather::Max { 1.0 } else { -1.0 };
        for (&(at, _), reading) in open.iter().zip(race::read_all(round, &points, &generator.body)?) {
            let Some(reading) = reading else { continue };
            let never = (reading.unit == Unit::Never).then_some(f64::INFINITY);
            let score = reading.number.as_ref().map(|number| number.value).or(never);
            let fitness = score.map_or(Fitness::Infeasible(0.0), |score| Fitness::Feasible(sign * score));
            judged[at] = Judged { fitness, basis: judged[at].basis.max(Some(reading.basis())) };
        }
        Ok(judged)
    }
}
