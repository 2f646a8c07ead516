//! Options, engines, seeds and progress.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use oddsmith_results::Engine;
use oddsmith_study::{Error, Progress};

use super::*;

const STUDIED: &str = r#"
    variant "A" { bonus = 1 }
    variant "B" { bonus = 2 }
    stat each = mean(damage if hit)
    stat best = max(mean(damage) for skill in 1..20)
    sweep skill in 1..12
    expect each > 1"#;

fn studied(options: &Options) -> Results {
    run(&format!("{ATTACK}{STUDIED}"), options)
}

#[test]
fn set_wins_over_a_variant_which_wins_over_a_study() {
    let swept = studied(&Options { sweeps: texts(&["bonus=7,8"]), ..exact() });
    assert!(swept.expects.is_empty() && swept.sweeps.len() == 1);
    assert_finds(figure(swept.sweeps[0].points[0].run.as_ref().unwrap(), "each"), 4.5);
    let fixed = studied(&Options { sets: texts(&["bonus=6", "skill=4"]), ..exact() });
    assert!(fixed.sweeps.is_empty() && fixed.params.iter().all(|param| param.fixed));
    assert_finds(figure(&fixed.base[0], "best"), 0.2 * 9.5);
}

#[test]
fn other_studies_replace_the_files_and_keep_its_definitions() {
    let bare = studied(&Options { no_studies: true, ..exact() });
    assert_eq!((bare.base.len(), bare.base[0].stats.len(), bare.sweeps.len(), bare.expects.len()), (2, 1, 0, 0));
    let asked = studied(&Options { studies: texts(&["expect best of \"A\" > 5"]), ..exact() });
    assert!(asked.sweeps.is_empty() && asked.expects.len() == 1 && asked.has_failed_goal());
}

#[test]
fn the_same_settings_give_the_same_trials_however_they_are_reached() {
    let text = format!("{ATTACK}param other = skill\nsweep skill in 9..11");
    let (swept, set) = (run(&text, &sampled(999)), run(&text, &Options { sets: texts(&["skill=11"]), ..sampled(999) }));
    let point = |at: usize| swept.sweeps[0].points[at].run.clone().unwrap();
    assert_eq!(mean(&point(1), "damage"), mean(&swept.base[0], "damage"));
    assert_eq!(mean(&point(2), "damage"), mean(&set.base[0], "damage"));
    assert_eq!(listed(&point(2).settings), "skill = 11, other = 11");
    assert_ne!(mean(&run(&text, &Options { seed: 2, ..sampled(999) }).base[0], "damage"), mean(&point(1), "damage"));
}

/// Cheap to solve for a few items and hopeless for many.
const GROWING: &str = "
    param n = 1
    var hp = [0 for i in 1..n]
    repeat 2 * n { hp[d(n)] += d20 }
    record most = max(hp)";

#[test]
fn auto_is_exact_where_that_is_cheap_on_any_number_of_threads() {
    let text = format!("{GROWING}\nsweep n in 1..14\nstat best = max(mean(most) for n in 1..3)");
    let options = Options { precision: Some(0.02), ..Options::default() };
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| run(&text, &options))
    };
    let results = on(1);
    let engine = |point: usize| results.sweeps[0].points[point].run.as_ref().unwrap().engine;
    assert!(matches!(engine(0), Engine::Exact { converged: true, .. }));
    assert_eq!(engine(13), Engine::Simulate { trials: 9604 });
    assert_eq!(format!("{results:?}"), format!("{:?}", on(5)));
}

#[test]
fn best_play_drives_both_engines() {
    // Keep a 4 or more: half the time 5 on average, and otherwise 3.5.
    let text = "let first = d6\nrecord score = if choose(true, false) { first } else { d6 }\nplay to maximize score";
    for results in both(text) {
        assert_finds(mean(&results.base[0], "score"), 4.25);
        assert_eq!(results.policies[0].decisions[0].text, "choose(true, false)");
    }
}

#[test]
fn a_list_that_outgrows_its_room_gets_more() {
    let text =
        "var seen = [1]\nwhile len(seen) < 60 and not chance(1%) { seen = join(seen, [1]) }\nrecord size = len(seen)";
    assert_finds(mean(&run(text, &sampled(5_000)).base[0], "size"), (1.0 - 0.99f64.powi(60)) / 0.01);
}

#[test]
fn progress_counts_each_setting_once_and_cancel_stops_the_work() {
    let told = Mutex::new(Vec::new());
    let progress = |progress: Progress| told.lock().unwrap().push(progress);
    let mut scenario = scenario(&format!("{ATTACK}{STUDIED}"));
    oddsmith_study::run(&mut scenario, &sampled(2_000), Watch { progress: Some(&progress), ..Watch::default() })
        .unwrap();
    let told = told.into_inner().unwrap();
    assert_eq!(told[0], Progress { runs: 2 * (12 + 20), done: 0.0 });
    assert!(told.iter().any(|progress| progress.done == 1.0));

    let cancel = AtomicBool::new(false);
    let progress = |progress: Progress| cancel.store(progress.done > 0.0, Ordering::Relaxed);
    let stopped = oddsmith_study::run(
        &mut scenario,
        &sampled(1 << 40),
        Watch { progress: Some(&progress), cancel: Some(&cancel), ..Watch::default() },
    );
    assert_eq!(stopped.err(), Some(Error::Interrupted));
}
