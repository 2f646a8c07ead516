//! Each study against arithmetic, on both engines.

mod assumptions;
mod balance;
mod conclusions;
mod coverage;
mod events;
mod figures;
mod large;
mod metagame;
mod mistakes;
mod runs;
mod sampling;
mod searches;
mod seeds;
mod settings;
mod staged;
mod stories;
mod trials;
mod tuning;
mod wording;

use oddsmith_compile::{NoFiles, Scenario};
use oddsmith_results::{Basis, Estimate, Results, Run, Setting, Stat};
use oddsmith_study::{EngineChoice, Options, Watch};

/// `hit` has the chance `skill / 20`, and `damage` has the mean `skill / 20 * (3.5 + bonus)`.
const ATTACK: &str = "
param skill = 10 in 1..20
param bonus = 2 in 0..10
let hit = d20 <= skill
record hit
record damage = if hit { d6 + bonus } else { 0 }
";

fn scenario(text: &str) -> Scenario {
    Scenario::from_text("test.odds", text, &NoFiles).unwrap_or_else(|rejected| panic!("{:?}", rejected.errors))
}

#[track_caller]
fn run(text: &str, options: &Options) -> Results {
    let mut scenario = scenario(text);
    match oddsmith_study::run(&mut scenario, options, Watch::default()) {
        Ok(results) => results,
        Err(error) => panic!("{}", error.diagnostic().unwrap().render(scenario.sources(), false)),
    }
}

fn exact() -> Options {
    Options { engine: EngineChoice::Exact, ..Options::default() }
}

fn sampled(trials: u64) -> Options {
    Options { trials: Some(trials), ..Options::default() }
}

/// The results of `studies` of [`ATTACK`] on each engine.
#[track_caller]
fn attack(studies: &str) -> [Results; 2] {
    both(&format!("{ATTACK}{studies}"))
}

#[track_caller]
fn both(text: &str) -> [Results; 2] {
    [run(text, &exact()), run(text, &sampled(100_000))]
}

/// An exact figure must have nine digits right. A sampled one must be within about four standard errors,
/// and not by being vague.
#[track_caller]
fn assert_finds(estimate: impl Into<Option<Estimate>>, truth: f64) {
    let estimate = estimate.into().expect("the figure is defined");
    let width = estimate.high - estimate.low;
    assert!((estimate.value - truth).abs() <= width + 1e-9 * truth.abs(), "{estimate:?} is not {truth}");
    assert!(width <= 0.25 * truth.abs().max(0.3) && estimate.basis != Basis::Unconverged, "{estimate:?} is vague");
}

fn mean(run: &Run, metric: &str) -> Option<Estimate> {
    run.metrics.iter().find(|found| found.full_name() == metric).unwrap().mean
}

fn stat<'a>(run: &'a Run, name: &str) -> &'a Stat {
    run.stats.iter().find(|stat| *stat.figure.name == *name).unwrap()
}

fn figure(run: &Run, name: &str) -> Option<Estimate> {
    stat(run, name).figure.estimate
}

fn listed(settings: &[Setting]) -> String {
    settings.iter().map(Setting::to_string).collect::<Vec<_>>().join(", ")
}

fn texts(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| text.to_string()).collect()
}
