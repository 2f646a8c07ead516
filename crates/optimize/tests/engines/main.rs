//! Seeded random scenarios, run every way that there is to run one.

mod compiled;
mod folding;
mod generate;
mod lock_step;
mod programs;

use std::collections::BTreeMap;

use generate::Generator;
use oddsmith_compile::{Capacities, NoFiles, Options, Scalar, Scenario};
use oddsmith_exact::{Budget, Unsolved};
use oddsmith_optimize::{FoldCache, fold_chance, simplify};
use oddsmith_program::{Blame, Distribution, Failure, Interpreter, Program};
use oddsmith_simulate::{Plan, Stopped};

const INTERPRETED: u64 = 3_000;
const SIMULATED: u64 = 30_000;

/// `ODDSMITH_SEEDS=1000..5000` tries other scenarios than the usual ones.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    let asked = std::env::var("ODDSMITH_SEEDS").ok();
    let ends = asked.as_deref().and_then(|range| range.split_once(".."));
    ends.map_or(0..usual, |(first, end)| first.parse().unwrap()..end.parse().unwrap())
}

/// What `run` makes of `text`, with as much room as it needs.
fn compiled<T>(text: &str, run: impl Fn(Program) -> Result<T, Failure>) -> Result<T, Failure> {
    compiled_as(text, None, run)
}

fn compiled_as<T>(
    text: &str,
    scalar: Option<Scalar>,
    run: impl Fn(Program) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let scenario = Scenario::from_text("random.odds", text, &NoFiles)
        .unwrap_or_else(|rejected| panic!("{}\n{text}", rejected.errors[0].render(&rejected.sources, false)));
    let mut capacities = Capacities::default();
    loop {
        let options = Options { capacities: capacities.clone(), scalar, ..Options::default() };
        match run(scenario.bind(&[])?.compile(&options)?) {
            Err(failure) => capacities = capacities.raised_for(&failure).ok_or(failure)?,
            done => return done,
        }
    }
}

/// For each metric and its keys, the share of all trials with each value.
type Shares = BTreeMap<String, BTreeMap<String, f64>>;

type Way = &'static dyn Fn(Program) -> Result<Shares, Failure>;

fn name(program: &Program, metric: usize, keys: &[i64]) -> String {
    format!("{}{keys:?}", program.metrics[metric].name)
}

fn shares(program: &Program, distributions: Vec<Distribution>) -> Shares {
    let of = |it: Distribution| {
        let outcomes =
            it.outcomes.iter().map(|outcome| (format!("{:.8e}", outcome.value), outcome.probability * it.recorded));
        let mut merged = BTreeMap::new();
        outcomes.filter(|_| !it.binned).for_each(|(value, share)| *merged.entry(value).or_default() += share);
        (name(program, it.metric, &it.keys), merged)
    };
    distributions.into_iter().map(of).collect()
}

fn interpret(program: Program, trials: u64) -> Result<Shares, Failure> {
    let (mut interpreter, mut shares) = (Interpreter::new(&program), Shares::new());
    for seed in 0..trials {
        interpreter.trial(seed)?;
        for recorded in &interpreter.recorded {
            let value = oddsmith_program::tidy(program.metrics[recorded.metric].format.number(recorded.value));
            let outcomes = shares.entry(name(&program, recorded.metric, &recorded.keys)).or_default();
            *outcomes.entry(format!("{value:.8e}")).or_default() += 1.0 / trials as f64;
        }
    }
    Ok(shares)
}

fn simulate(program: Program) -> Result<Shares, Failure> {
    simulate_as_it_is(simplify(program))
}

fn simulate_as_it_is(program: Program) -> Result<Shares, Failure> {
    let program = fold_chance(program, &FoldCache::default());
    match oddsmith_simulate::simulate(&program, &Plan::new(SIMULATED, 1)) {
        Ok(distributions) => Ok(shares(&program, distributions)),
        Err(Stopped::Failed(failure)) => Err(failure),
        Err(Stopped::Interrupted) => unreachable!("nothing cancels"),
    }
}

/// `None` if it is too large.
fn solve(program: Program) -> Result<Option<Shares>, Failure> {
    match oddsmith_exact::solve(&program, &Budget::of(30_000_000)) {
        Ok(solution) => Ok(Some(shares(&program, solution.distributions))),
        Err(Unsolved::Failed(failure)) => Err(failure),
        Err(_) => Ok(None),
    }
}

/// The first outcome whose shares differ by more than sampling explains. `noise` is the sum of 1 / trials over both.
fn difference(a: &Shares, b: &Shares, noise: f64) -> Option<String> {
    let share = |shares: &Shares, metric: &str, value: &str| {
        shares.get(metric).and_then(|it| it.get(value)).copied().unwrap_or(0.0)
    };
    let is_binned = |metric: &str| [a, b].iter().any(|shares| shares.get(metric).is_some_and(BTreeMap::is_empty));
    let outcomes = a.iter().chain(b).filter(|(metric, _)| !is_binned(metric));
    outcomes.flat_map(|(metric, values)| values.keys().map(move |value| (metric, value))).find_map(|(metric, value)| {
        let (x, y) = (share(a, metric, value), share(b, metric, value));
        let slack = 1e-9 + 5.5 * (x.max(y) * (1.0 - x.min(y)).max(0.0) * noise).sqrt() + 6.0 * noise;
        ((x - y).abs() > slack).then(|| format!("{metric} = {value}: {x} against {y}"))
    })
}

fn agree(seed: u64) -> Result<bool, String> {
    let text = Generator::new(seed, true).scenario();
    let (interpreted, simulated) =
        (compiled(&text, |program| interpret(program, INTERPRETED)), compiled(&text, simulate));
    let (plain, solved) = (compiled(&text, solve), compiled(&text, |program| solve(simplify(program))));
    let fault = |what: &str, why: String| format!("seed {seed}, {what}: {why}\n{text}");
    let message = |failure: &Failure| format!("{:?}", failure.diagnostic);
    let (few, many) = (1.0 / INTERPRETED as f64, 1.0 / SIMULATED as f64);
    match (&interpreted, &simulated) {
        (Ok(a), Ok(b)) => {
            difference(a, b, few + many).map_or(Ok(()), |why| Err(fault("interpreter and simulator", why)))?
        }
        // A rare error needs many trials to show.
        (Ok(_), Err(failure))
            if compiled(&text, |program| interpret(program, 20 * SIMULATED)).is_ok() && solved.is_ok() =>
        {
            return Err(fault("only the simulator fails", message(failure)));
        }
        (Err(failure), Ok(_)) if solved.is_ok() && solved != Ok(None) => {
            return Err(fault("only the interpreter fails", message(failure)));
        }
        _ => {}
    }
    match (&plain, &solved, &simulated) {
        (Ok(Some(a)), Ok(Some(b)), _) if let Some(why) = difference(a, b, 0.0) => {
            Err(fault("exact before and after optimising", why))
        }
        (Ok(Some(_)), Err(failure), _) | (Err(failure), Ok(Some(_)), _) => {
            Err(fault("exact fails on one side of optimising", message(failure)))
        }
        (_, Ok(Some(_)), Err(failure)) => Err(fault("exact misses an error", message(failure))),
        (_, Ok(Some(a)), Ok(b)) => {
            difference(a, b, many).map_or(Ok(true), |why| Err(fault("exact and simulator", why)))
        }
        _ => Ok(false),
    }
}

#[test]
fn the_interpreter_the_simulator_and_the_exact_engine_agree() {
    let verdicts: Vec<_> = seeds(120).map(agree).collect();
    let faults: Vec<&str> = verdicts.iter().filter_map(|verdict| verdict.as_ref().err()).map(String::as_str).collect();
    assert!(faults.is_empty(), "{} disagree:\n{}", faults.len(), faults.join("\n"));
    let solved = verdicts.iter().filter(|verdict| **verdict == Ok(true)).count();
    assert!(solved * 3 > verdicts.len(), "only {solved} of {} ran without error on all three", verdicts.len());
}

/// The compiler works a function of constants out by itself, with no slots, branches or loops. Given
/// the same numbers from dice, the code that it writes must give the same answers.
#[test]
fn compiled_code_gives_what_working_it_out_directly_gives() {
    let (mut compared, mut faults) = (0, Vec::new());
    for seed in seeds(300) {
        let function = Generator::new(seed, false).function();
        let worked_out = format!("{function}\nconst answers = [[play(a, b) for b in 1..3] for a in 1..4]\n");
        if compiled(&worked_out, |_| Ok(())).is_err() {
            continue;
        }
        compared += 1;
        let text = format!("{worked_out}let x = d4; let y = d3\nassert play(x + 0, y + 0) == answers[x][y]\nrecord x");
        let ways: [(&str, Way); 3] = [
            ("as compiled", &|program| interpret(program, 100)),
            ("simplified", &|program| interpret(simplify(program), 100)),
            ("simulated", &simulate),
        ];
        let failed = ways.into_iter().find_map(|(way, run)| compiled(&text, run).err().map(|failure| (way, failure)));
        faults.extend(failed.map(|(way, failure)| {
            let wrong = if failure.blame == Blame::Assert { "another answer" } else { &failure.diagnostic.message };
            format!(
                "seed {seed}, {way}: {wrong} at {:?}\n{text}",
                failure.diagnostic.span.map(|span| &text[span.range()])
            )
        }));
    }
    assert!(faults.is_empty(), "{} differ:\n{}", faults.len(), faults.join("\n"));
    assert!(compared * 2 > seeds(300).count(), "only {compared} could be worked out");
}
