//! Scenarios that go to the compiled engine.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use oddsmith_study::{Error, TraceOptions, Watch};

use crate::{assert_finds, mean, run, sampled, scenario};

/// Each of `depth` levels calls the one below from two places, and adds 1 in half of all trials.
fn nested(depth: usize, innermost: &str) -> String {
    let level = |at: usize| {
        format!("fn f{}(x, dice) {{ if d6 > 3 {{ f{at}(x, dice) }} else {{ f{at}(x + 1, dice) }} }}\n", at + 1)
    };
    format!(
        "fn f0(x, dice) {{ {innermost} }}\n{}record total = f{depth}(0, 2d6)\n",
        (0..depth).map(level).collect::<String>()
    )
}

fn message(text: &str) -> String {
    let error = oddsmith_study::run(&mut scenario(text), &sampled(1000), Watch::default()).unwrap_err();
    let diagnostic = error.diagnostic().unwrap();
    format!("{}: {}", &text[diagnostic.span.unwrap().range()], diagnostic.message)
}

#[test]
fn deeply_nested_calls_run_and_are_told() {
    let text = nested(24, "x + dice[1]");
    assert_finds(mean(&run(&text, &sampled(50_000)).base[0], "total"), 12.0 + 161.0 / 36.0);
    let rare = TraceOptions { condition: Some("total >= 26".into()), ..TraceOptions::default() };
    let trace = oddsmith_study::trace(&mut scenario(&text), &sampled(1_000_000), &rare, Watch::default()).unwrap();
    assert!(trace.trial > 1 && trace.error.is_none() && !trace.example.lines.is_empty());
}

#[test]
fn a_routine_reports_its_mistakes() {
    assert!(message(&nested(24, "[1, 2, 3][x + 30]")).contains('3'));
    let found = message(&nested(24, "var n = x\nwhile n >= 0 { n = (n + d2) mod 5 }\nn"));
    assert!(found.contains("n >= 0") && found.contains("10 million rounds"), "{found}");
}

/// Each of 300 balls goes into one of 200 bins.
const BINS: &str = "
var bins = [0 for i in 1..200]
repeat 300 { bins[d200] += 1 }
record empty = count(bin == 0 for bin in bins)
";

#[test]
fn long_lists_give_the_same_figures_on_any_threads() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| mean(&run(BINS, &sampled(200_000)).base[0], "empty"))
    };
    assert_finds(on(1), 200.0 * 0.995f64.powi(300));
    assert_eq!(on(1), on(3));
}

#[test]
fn a_long_trial_can_be_interrupted() {
    let text = nested(24, "var n = 0\nrepeat 9000000 { n += count(8d6 > 3) }\nn");
    let cancel = AtomicBool::new(false);
    let stopped = std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(std::time::Duration::from_millis(300));
            cancel.store(true, Relaxed);
        });
        oddsmith_study::run(
            &mut scenario(&text),
            &sampled(1_000_000),
            Watch { cancel: Some(&cancel), ..Watch::default() },
        )
    });
    assert_eq!(stopped.err(), Some(Error::Interrupted));
}
