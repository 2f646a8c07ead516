//! A metric under one set of keys, as the designer means it: a total has its zeros, `never` has its rank, and events
//! that share a trial count for no more than they tell.

use oddsmith_program::{Distribution, Format, GroupSums, Metric, Outcome, Range};
use oddsmith_results::{Engine, Estimate, Never, PERCENTILES, Z95};
use oddsmith_syntax::ast::Recording;

use super::sample::student;
use super::{Observed, Sample};

pub struct Member<'a> {
    pub metric: &'a Metric,
    /// Of the values that are not `never`.
    pub numbers: Distribution,
    /// Of whether it is `never`, if it can be.
    missed: Option<Distribution>,
    engine: Engine,
    bounds: (f64, f64),
    scouting: bool,
}

/// A figure of a metric that can be `never`.
pub enum Found {
    Number(Sample),
    Never,
    Undefined,
}

/// `ranges` has the words that trials can record for each metric.
pub fn members<'a>(
    (metrics, ranges): (&'a [Metric], &[Range]),
    distributions: Vec<Distribution>,
    engine: Engine,
    scouting: bool,
) -> Vec<Member<'a>> {
    let (mut members, mut distributions) = (Vec::new(), distributions.into_iter().peekable());
    while let Some(mut numbers) = distributions.next() {
        let (metric, Range { low, high }) = (&metrics[numbers.metric], ranges[numbers.metric]);
        let mut bounds = match metric.format {
            Format::Real => (f64::NEG_INFINITY, f64::INFINITY),
            _ => (metric.format.number(low), metric.format.number(high)),
        };
        let missed = metric.can_be_never.then(|| {
            let (is_never, id, keys) = (numbers.keys.pop() == Some(1), numbers.metric, numbers.keys.clone());
            let none = Distribution { metric: id, count: numbers.count.and(Some(0)), keys, ..Distribution::default() };
            let never = match is_never {
                true => std::mem::replace(&mut numbers, none),
                false => distributions.next_if(|it| it.metric == id && it.keys.starts_with(&none.keys)).unwrap_or(none),
            };
            share_of(&never, &numbers)
        });
        if metric.recording == Recording::Total {
            (numbers, bounds) = (with_zeros(numbers, engine), (bounds.0.min(0.0), bounds.1.max(0.0)));
        }
        members.push(Member { metric, numbers, missed, engine, bounds, scouting });
    }
    members
}

/// The truth of being in `part` and not in `rest`.
fn share_of(part: &Distribution, rest: &Distribution) -> Distribution {
    let recorded = part.recorded + rest.recorded;
    let mean = part.recorded / recorded;
    let outcomes = [(0.0, rest.recorded / recorded), (1.0, mean)].into_iter().filter(|&(_, share)| share > 0.0);
    let group = |at: usize| {
        let [hits, others] = [part, rest].map(|it| it.groups.get(at).map_or(0, |group| group.count));
        let deviations = hits as f64 - mean * (hits + others) as f64;
        GroupSums { count: hits + others, deviations, ..GroupSums::default() }
    };
    Distribution {
        recorded,
        count: part.count.zip(rest.count).map(|(part, rest)| part + rest),
        mean,
        sd: (mean * (1.0 - mean)).sqrt(),
        min: f64::from(rest.recorded == 0.0),
        max: f64::from(part.recorded > 0.0),
        outcomes: outcomes.map(|(value, probability)| Outcome { value, up_to: value, probability }).collect(),
        groups: (0..part.groups.len().max(rest.groups.len())).map(group).collect(),
        ..Distribution::default()
    }
}

/// With `value` in this `share` of the trials that it counts, and what it had in the rest.
fn mixed(some: &Distribution, value: f64, share: f64) -> Distribution {
    let scaled = |outcome: &Outcome| Outcome { probability: outcome.probability * (1.0 - share), ..*outcome };
    let (mut outcomes, gap): (Vec<_>, _) = (some.outcomes.iter().map(scaled).collect(), value - some.mean);
    let at = outcomes.partition_point(|outcome| outcome.up_to < value);
    match outcomes.get_mut(at).filter(|outcome| outcome.value <= value) {
        Some(outcome) => outcome.probability += share,
        None => outcomes.insert(at, Outcome { value, up_to: value, probability: share }),
    }
    Distribution {
        mean: some.mean + share * gap,
        sd: ((1.0 - share) * (some.sd * some.sd + share * gap * gap)).sqrt(),
        min: some.min.min(value),
        max: some.max.max(value),
        outcomes,
        groups: Vec::new(),
        ..some.clone()
    }
}

/// A total is 0 in the trials that never had its key.
fn with_zeros(totals: Distribution, engine: Engine) -> Distribution {
    let (count, rest) = match engine {
        Engine::Simulate { trials } => (Some(trials), 1.0 - totals.recorded),
        Engine::Exact { unresolved, .. } => (None, 1.0 - totals.recorded - unresolved),
    };
    if rest > 0.0 { Distribution { recorded: 1.0, count, ..mixed(&totals, 0.0, rest) } } else { totals }
}

impl Member<'_> {
    fn is_events(&self) -> bool {
        self.metric.is_of_events()
    }

    /// The share of trials that recorded it or, for events, how many a trial has.
    fn rate(&self) -> f64 {
        self.missed.as_ref().unwrap_or(&self.numbers).recorded
    }

    /// The share of trials that recorded it. For events it is the most that this can be.
    pub fn recorded(&self) -> f64 {
        if self.rate() > 1.0 - 1e-12 { 1.0 } else { self.rate() }
    }

    /// How many events a trial has, if it is of events.
    pub fn events(&self) -> Option<Estimate> {
        let (rate, groups) = (self.rate(), &self.missed.as_ref().unwrap_or(&self.numbers).groups);
        self.is_events().then(|| match self.engine {
            Engine::Simulate { trials } if groups.len() > 1 => {
                // Groups differ in size by one trial at most, and each starts at its share of them, rounded down.
                let (many, before) = (groups.len() as f64, |at| u128::from(trials) * at as u128 / groups.len() as u128);
                let error =
                    |(at, group): (usize, &GroupSums)| group.count as f64 - rate * (before(at + 1) - before(at)) as f64;
                let squares: f64 = groups.iter().enumerate().map(error).map(|error| error * error).sum();
                let reach = student(many - 1.0) * (squares * many / (many - 1.0)).sqrt() / trials as f64;
                Estimate::sampled(rate, (rate - reach).max(0.0), rate + reach)
            }
            engine => Estimate { basis: engine.basis(), ..Estimate::exact(rate) },
        })
    }

    /// How many events tell as much as one would by itself: the design effect of Kish, "Survey Sampling" (1965), 5.4.
    /// It comes from how the sum of `error` varies between groups of whole trials, against its `variance` in one event.
    fn design_effect(&self, found: &Distribution, variance: f64, error: impl Fn(&GroupSums) -> f64) -> f64 {
        let (Some(count), Engine::Simulate { trials }, true) = (found.count, self.engine, self.is_events()) else {
            return 1.0;
        };
        let (count, filled) = (count as f64, found.groups.iter().filter(|group| group.count > 0).count() as f64);
        let effect = match variance > 0.0 && filled > 1.0 {
            true => {
                let squares: f64 = found.groups.iter().map(error).map(|error| error * error).sum();
                // The estimate is itself rough, which Student's t allows for.
                squares * filled / (filled - 1.0) / (count * variance) * (student(filled - 1.0) / Z95).powi(2)
            }
            false => count / if filled < found.groups.len() as f64 { filled } else { trials as f64 },
        };
        // Two values are the fewest that have a spread.
        effect.min(count / 2.0).max(1.0)
    }

    fn observe<'d>(&self, distribution: &'d Distribution, design_effect: f64) -> Observed<'d> {
        let (basis, is_truth) = (self.engine.basis(), self.metric.format == Format::Truth);
        Observed { distribution, basis, bounds: self.bounds, is_truth, scouting: self.scouting, design_effect }
    }

    fn effect_on_mean(&self, found: &Distribution) -> f64 {
        self.design_effect(found, found.sd * found.sd, |group| group.deviations)
    }

    fn effect_on_spread(&self) -> f64 {
        let (found, variance) = (&self.numbers, self.numbers.sd * self.numbers.sd);
        match self.observe(found, 1.0).moment(4) - 1.0 {
            // With two values that are as likely as each other, the squares say nothing.
            ..1e-6 => self.effect_on_mean(found),
            excess => {
                self.design_effect(found, variance * variance * excess, |it| it.squares - it.count as f64 * variance)
            }
        }
    }

    /// The groups keep no percentiles, so this is the largest effect on what they do keep.
    fn effect_on_ranks(&self) -> f64 {
        let varying = [&self.numbers].into_iter().chain(&self.missed).filter(|it| it.min < it.max);
        varying.map(|it| self.effect_on_mean(it)).fold(self.effect_on_spread(), f64::max)
    }

    fn share_never(&self) -> f64 {
        self.missed.as_ref().map_or(0.0, |missed| missed.mean)
    }

    /// Leaves out `never`. `None` if nothing else was recorded.
    pub fn of_numbers(&self) -> Option<Observed<'_>> {
        (self.numbers.recorded > 0.0).then(|| self.observe(&self.numbers, self.effect_on_mean(&self.numbers)))
    }

    pub fn mean(&self) -> Found {
        self.of_numbers().filter(|_| self.share_never() == 0.0).map_or(Found::Never, |it| Found::Number(it.mean()))
    }

    pub fn sd(&self) -> Found {
        match self.share_never() {
            0.0 => Found::Number(self.observe(&self.numbers, self.effect_on_spread()).sd()),
            _ => Found::Undefined,
        }
    }

    /// With a number past all the others standing for `never`, and that number.
    fn ranked(&self) -> Option<(Distribution, f64)> {
        let (missed, past) = (self.missed.as_ref()?, self.numbers.max + self.numbers.max.abs() + 1.0);
        (missed.mean > 0.0)
            .then(|| (Distribution { count: missed.count, ..mixed(&self.numbers, past, missed.mean) }, past))
    }

    /// It is undefined while it is in doubt whether it is `never`.
    pub fn quantile(&self, share: f64) -> Found {
        let (ranked, effect) = (self.ranked(), self.effect_on_ranks());
        let (found, past) = ranked.as_ref().map_or((&self.numbers, f64::INFINITY), |(ranked, past)| (ranked, *past));
        let mut observed = self.observe(found, effect);
        observed.bounds.1 = if ranked.is_some() { past } else { self.bounds.1 };
        match observed.quantile(share) {
            _ if self.share_never() == 1.0 => Found::Never,
            Some(sample) if sample.estimate.high < past => Found::Number(sample),
            Some(sample) if sample.estimate.low >= past => Found::Never,
            _ => Found::Undefined,
        }
    }

    /// What a report says of it, if it can be `never`.
    pub fn never(&self) -> Option<Never> {
        let (missed, ranked) = (self.missed.as_ref()?, self.ranked());
        let share =
            Observed { bounds: (0.0, 1.0), is_truth: true, ..self.observe(missed, self.effect_on_mean(missed)) };
        let (found, past) = ranked.as_ref().map_or((&self.numbers, f64::INFINITY), |(ranked, past)| (ranked, *past));
        let percentile =
            |percent: u8| Some(self.observe(found, 1.0).value_at(f64::from(percent) / 100.0)).filter(|&it| it < past);
        Some(Never {
            share: share.mean().estimate,
            mean_of_rest: self.of_numbers().map(|rest| rest.mean().estimate),
            percentiles: PERCENTILES.map(percentile),
        })
    }
}
