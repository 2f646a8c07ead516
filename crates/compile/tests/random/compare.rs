//! Holds each way of running a compiled scenario against the plain walk of its tree.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use oddsmith_compile::{Capacities, Constant, NoFiles, Options, Scalar, Scenario, Story};
use oddsmith_exact::{Budget, Unsolved};
use oddsmith_optimize::{FoldCache, Target, fold_chance, needs_wide_numbers, optimize, simplify};
use oddsmith_program::{Blame, Distribution, Failure, Format, Interpreter, Program};
use oddsmith_simulate::{Plan, Stopped};
use oddsmith_syntax::ast::Recording;
use oddsmith_walk::Halt;

use crate::twin::Twin;

/// The work that the walk may do on all the outcomes of one scenario.
const STEPS: u64 = 1_000_000;
const INTERPRETED: u64 = 40;
const SIMULATED: u64 = 500;
const SOLVING: Budget = Budget::of(10_000_000);

#[derive(Clone, Copy, PartialEq)]
pub enum Agreed {
    /// With whether the exact engine was among them.
    Figures { solved: bool },
    /// Some trials have a mistake of value.
    Mistake,
    /// It has too many outcomes to try.
    Untried,
}

pub struct Difference {
    /// The same for a smaller scenario with the same fault.
    pub sort: String,
    pub detail: String,
}

/// A metric with its keys and one value, as `hp[2] = 7`, and the share of trials that record that.
type Shares = BTreeMap<String, f64>;

#[derive(Default)]
struct Expected {
    shares: Shares,
    /// All that one trial records.
    trials: BTreeSet<BTreeSet<(String, usize)>>,
    /// The most times that one trial records each.
    most: Shares,
    mistakes: BTreeSet<String>,
    mistaken: f64,
}

/// To five places. The offset keeps a short fraction from lying on the edge between two.
fn rounded(number: f64) -> String {
    ((number * 1e5 + 0.4321).floor() / 1e5 + 0.0).to_string()
}

/// A total of 0 need not be written down.
fn spelt(name: &str, recording: Recording, keys: Vec<String>, value: String) -> Option<String> {
    (recording != Recording::Total || value != "0").then(|| format!("{name}{keys:?} = {value}"))
}

/// Each with its number among those like it, since events can come again.
fn all_of(entries: impl Iterator<Item = String>) -> BTreeSet<(String, usize)> {
    let mut all = BTreeSet::new();
    entries.for_each(|entry| _ = (0..).any(|nth| all.insert((entry.clone(), nth))));
    all
}

fn walk(scenario: &Scenario) -> Option<Expected> {
    let (tree, mut expected) = (scenario.tree(), Expected::default());
    let text = |value: &Constant| value.number().map_or(value.to_string(), |number| rounded(number.approximate()));
    for (chance, ended) in Twin::new(tree).outcomes(STEPS)? {
        match ended {
            Ok(records) => {
                let entry = |(metric, keys, value): &(usize, Vec<_>, _)| {
                    let metric = &tree.metrics[*metric];
                    spelt(&metric.name, metric.recording, keys.iter().map(text).collect(), text(value))
                };
                let trial = all_of(records.iter().filter_map(entry));
                for (entry, nth) in &trial {
                    *expected.shares.entry(entry.clone()).or_default() += chance;
                    let most = expected.most.entry(entry.clone()).or_default();
                    *most = most.max(*nth as f64 + 1.0);
                }
                expected.trials.insert(trial);
            }
            Err(Halt::Failed(failure)) => {
                expected.mistakes.insert(failure.diagnostic.message);
                expected.mistaken += chance;
            }
            Err(halt) => panic!("the walk halted: {halt:?}"),
        }
    }
    Some(expected)
}

fn entry(program: &Program, metric: usize, keys: &[i64], value: f64) -> Option<String> {
    let text = |format: &Format, number: f64| match format {
        Format::Truth | Format::Names(_) => format.text(number as i64),
        _ => rounded(number),
    };
    let metric = &program.metrics[metric];
    let (keys, is_never) = metric.split(keys);
    let keys: Vec<_> = metric.keys.iter().zip(keys).map(|(format, &key)| text(format, format.number(key))).collect();
    spelt(&metric.name, metric.recording, keys, if is_never { "never".into() } else { text(&metric.format, value) })
}

fn shares(program: &Program, distributions: &[Distribution]) -> Shares {
    let mut shares = Shares::new();
    for it in distributions {
        for outcome in &it.outcomes {
            if let Some(entry) = entry(program, it.metric, &it.keys, outcome.value) {
                *shares.entry(entry).or_default() += outcome.probability * it.recorded;
            }
        }
    }
    shares
}

/// Why a way of running did not end in agreement.
enum Stop {
    Misspeculation(Failure),
    TooLarge,
    Differs(&'static str, String),
}

type Way = fn(&Expected, &Program) -> Result<(), Stop>;

impl Expected {
    fn failed(&self, failure: Failure) -> Result<(), Stop> {
        let message = &failure.diagnostic.message;
        match failure.blame {
            Blame::Misspeculation => Err(Stop::Misspeculation(failure)),
            _ if self.mistakes.contains(message) => Ok(()),
            _ if self.mistakes.is_empty() => Err(Stop::Differs("fails", message.clone())),
            _ => Err(Stop::Differs("fails otherwise", format!("{message}, and not {:?}", self.mistakes))),
        }
    }

    /// `noise` is 1 over the trials, or 0 for exact figures.
    fn found(&self, shares: &Shares, noise: f64) -> Result<(), Stop> {
        if self.mistaken > 20.0 * noise {
            return Err(Stop::Differs("misses a mistake", format!("{:?}", self.mistakes)));
        }
        for entry in shares.keys().chain(self.shares.keys()) {
            let most = self.most.get(entry).unwrap_or(&1.0);
            let [found, wanted] = [shares, &self.shares].map(|shares| shares.get(entry).unwrap_or(&0.0) / most);
            let is_sampled = noise > 0.0 && wanted > 0.0;
            let slack =
                if is_sampled { 6.5 * (wanted * (1.0 - wanted).abs() * noise).sqrt() + 12.0 * noise } else { 1e-9 };
            if (found - wanted).abs() > slack + self.mistaken {
                return Err(Stop::Differs("is wrong", format!("{entry} has the chance {found}, and not {wanted}")));
            }
        }
        Ok(())
    }

    fn interpret(&self, program: &Program) -> Result<(), Stop> {
        let (mut interpreter, mut shares) = (Interpreter::new(program), Shares::new());
        for seed in 0..INTERPRETED {
            if let Err(failure) = interpreter.trial(seed) {
                self.failed(failure)?;
                continue;
            }
            let recorded = interpreter.recorded.iter();
            let trial = all_of(recorded.filter_map(|it| {
                entry(program, it.metric, &it.keys, program.metrics[it.metric].format.number(it.value))
            }));
            if !self.trials.contains(&trial) {
                let nearest = self.trials.iter().min_by_key(|other| other.symmetric_difference(&trial).count());
                let detail = nearest.map_or(format!("{:?}", self.mistakes), |nearest| {
                    format!("{:?}, and not {:?}", &trial - nearest, nearest - &trial)
                });
                return Err(Stop::Differs("has a trial that cannot be", detail));
            }
            trial.into_iter().for_each(|(entry, _)| *shares.entry(entry).or_default() += 1.0 / INTERPRETED as f64);
        }
        if self.mistakes.is_empty() { self.found(&shares, 1.0 / INTERPRETED as f64) } else { Ok(()) }
    }

    fn simulate(&self, program: &Program) -> Result<(), Stop> {
        let program = fold_chance(program.clone(), &FoldCache::default());
        self.sampled(&program, oddsmith_simulate::simulate(&program, &Plan::new(SIMULATED, 1)))
    }

    fn simulate_at_length(&self, program: &Program) -> Result<(), Stop> {
        self.simulate(&optimize(program.clone(), Target::LockStep))
    }

    fn run_compiled(&self, program: &Program) -> Result<(), Stop> {
        let run = |guesses| {
            let program = fold_chance(optimize(program.clone(), Target::Compiled { guesses }), &FoldCache::default());
            oddsmith_jit::simulate(&program, &Plan::new(SIMULATED, 1)).expect("it fits a module")
        };
        let found = match run(true) {
            Err(Stopped::Failed(failure)) if needs_wide_numbers(&failure) => run(false),
            found => found,
        };
        self.sampled(program, found)
    }

    fn sampled(&self, program: &Program, found: Result<Vec<Distribution>, Stopped>) -> Result<(), Stop> {
        match found {
            Ok(distributions) => self.found(&shares(program, &distributions), 1.0 / SIMULATED as f64),
            Err(Stopped::Failed(failure)) => self.failed(failure),
            Err(Stopped::Interrupted) => unreachable!("nothing cancels"),
        }
    }

    fn solve(&self, program: &Program) -> Result<(), Stop> {
        match oddsmith_exact::solve(program, &SOLVING) {
            Ok(solution) => self.found(&shares(program, &solution.distributions), 0.0),
            Err(Unsolved::Failed(failure)) => self.failed(failure),
            Err(_) => Err(Stop::TooLarge),
        }
    }
}

/// Says whether the exact engine could solve it. Only the interpreter runs a story, and only it and the compiled
/// engine run the scalar forms.
fn run_every_way(scenario: &Scenario, expected: &Expected, options: Options) -> Result<bool, Difference> {
    let mut capacities = Capacities::default();
    let tried = match options {
        Options { story: Story::Silent, scalar: None, .. } => 6,
        Options { story: Story::Silent, .. } => 2,
        _ => 1,
    };
    'capacities: loop {
        let options = Options { capacities: capacities.clone(), ..options.clone() };
        let plain = scenario.bind(&[]).and_then(|setup| setup.compile(&options));
        let plain = match plain {
            Ok(plain) => plain,
            // A mistake of value that no trial can escape is reported at once.
            Err(_) if expected.trials.is_empty() => return Ok(false),
            Err(error) => return Err(Difference { sort: "the compiler refuses it".into(), detail: error.message }),
        };
        plain.verify().map_err(|detail| Difference { sort: "the Program is unsound".into(), detail })?;
        let simplified = std::cell::LazyCell::new(|| simplify(plain.clone()));
        let ways: [(&str, Way); 6] = [
            ("as lowered, it", Expected::interpret),
            ("the compiled engine", Expected::run_compiled),
            ("the simulator, in its own form,", Expected::simulate_at_length),
            ("simplified, it", Expected::interpret),
            ("the simulator", Expected::simulate),
            ("the exact engine", Expected::solve),
        ];
        for (at, (name, way)) in ways.into_iter().enumerate().take(tried) {
            let differs = |sort, detail| Difference { sort: format!("{name} {sort}"), detail };
            match way(expected, if at < 3 { &plain } else { &simplified }) {
                Ok(()) => {}
                Err(Stop::TooLarge) => return Ok(false),
                Err(Stop::Differs(sort, detail)) => return Err(differs(sort, detail)),
                Err(Stop::Misspeculation(failure)) => {
                    capacities = capacities
                        .raised_for(&failure)
                        .ok_or_else(|| differs("lacks room", failure.diagnostic.message))?;
                    continue 'capacities;
                }
            }
        }
        return Ok(true);
    }
}

/// Holds the form with bags to the walk, and says whether it gave figures. A failure there only rules that form out.
fn solve_with_bags(scenario: &Scenario, expected: &Expected) -> Result<bool, Difference> {
    let mut options = Options { bags: true, ..Options::default() };
    let differs = |sort: &str, detail| Difference { sort: format!("with bags, it {sort}"), detail };
    while let Some(setup) = scenario.bind(&[]).ok().filter(|setup| setup.has_bags())
        && let Ok(program) = setup.compile(&options)
    {
        program.verify().map_err(|detail| differs("is unsound", detail))?;
        match expected.solve(&simplify(program)) {
            Ok(()) => return Ok(expected.mistakes.is_empty()),
            Err(Stop::Misspeculation(failure)) if let Some(more) = options.capacities.raised_for(&failure) => {
                options.capacities = more
            }
            Err(Stop::Differs(sort, detail)) if !sort.starts_with("fails") => return Err(differs(sort, detail)),
            Err(_) => break,
        }
    }
    Ok(false)
}

/// Only [`solve_with_bags`]. `None` if there are too many outcomes to try.
pub fn compare_bags(text: &str) -> Option<Result<bool, Difference>> {
    let scenario = Scenario::from_text("random.odds", text, &NoFiles)
        .unwrap_or_else(|rejected| panic!("{}", rejected.errors[0].render(&rejected.sources, false)));
    walk(&scenario).map(|expected| solve_with_bags(&scenario, &expected))
}

/// With `is_told`, it is also compiled to tell its story, which must change nothing else.
pub fn compare(text: &str, is_told: bool) -> Result<Agreed, Difference> {
    let work = || {
        let scenario = Scenario::from_text("random.odds", text, &NoFiles).map_err(|rejected| {
            let error = &rejected.errors[0];
            Difference { sort: format!("refused: {}", error.message), detail: error.render(&rejected.sources, false) }
        })?;
        let Some(expected) = walk(&scenario) else { return Ok(Agreed::Untried) };
        let solved = run_every_way(&scenario, &expected, Options::default())?;
        solve_with_bags(&scenario, &expected)?;
        let scalar = Options { scalar: Some(Scalar { shares_past: 0, long_past: Some(0) }), ..Options::default() };
        let told = Options { story: Story::Everything, ..Options::default() };
        for (name, options) in [("scalar", scalar)].into_iter().chain(is_told.then_some(("with a story", told))) {
            run_every_way(&scenario, &expected, options)
                .map_err(|it| Difference { sort: format!("{name}, {}", it.sort), ..it })?;
        }
        Ok(if expected.mistakes.is_empty() { Agreed::Figures { solved } } else { Agreed::Mistake })
    };
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let detail = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let detail = detail.unwrap_or_default().to_owned();
        let words: String = detail.chars().filter(|letter| !letter.is_ascii_digit()).take(40).collect();
        Err(Difference { sort: format!("panics: {words}"), detail })
    })
}
