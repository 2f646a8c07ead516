//! What changes the digits of a sampled figure, and what does not.

use oddsmith_results::Engine;

use super::*;

/// Every digit that a run reports.
fn digits(run: &Run) -> String {
    let means: Vec<_> = run.metrics.iter().map(|metric| (&metric.name, metric.mean, &metric.spread)).collect();
    format!("{:?} {means:?} {:?}", run.engine, run.stats)
}

fn with_sets(sets: &[&str], options: &Options) -> Options {
    Options { sets: texts(sets), no_studies: true, ..options.clone() }
}

#[test]
fn a_point_of_a_sweep_of_any_size_has_the_digits_that_set_gives() {
    let trial = format!("{ATTACK}param edge = 0\nrecord total = 3d6 + edge\nstat big = prob(damage + total > 20)\n");
    let set = run(&trial, &with_sets(&["edge=3", "skill=20", "bonus=10"], &sampled(500)));
    for sweep in ["edge in [3], skill in [20], bonus in [10]", "bonus in 0..10, edge in -3..3, skill in 1..20"] {
        let swept = run(&format!("{trial}sweep {sweep}"), &sampled(500));
        assert_eq!(digits(swept.sweeps[0].points.last().unwrap().run.as_ref().unwrap()), digits(&set.base[0]));
    }
}

#[test]
fn a_point_gets_the_engine_that_set_gives_whatever_came_before_it() {
    let text = "param n = 1\nrecord x = if n in [7, 19] { d6 } else { uniform(0, n) }\nsweep n in 1..20";
    let options = Options { precision: Some(0.05), ..Options::default() };
    for (at, point) in run(text, &options).sweeps[0].points.iter().enumerate() {
        let (swept, n) = (point.run.as_ref().unwrap(), at + 1);
        assert_eq!(matches!(swept.engine, Engine::Exact { .. }), [7, 19].contains(&n));
        assert_eq!(digits(swept), digits(&run(text, &with_sets(&[&format!("n={n}")], &options)).base[0]));
    }
}

#[test]
fn a_search_at_a_point_of_a_sweep_has_the_digits_that_set_gives() {
    let text = "param budget = 5; param n = 1; param cap = 1
        record x = min(n * d6, 4 * cap) + if n mod 3 == 0 { uniform(0, 1) } else { d2 }
        stat best = max(mean(x) for n in 1..8 for cap in 1..8 if n + cap <= budget)
        sweep budget in [16, 4, 9, 12]";
    for options in [sampled(8_000), Options { precision: Some(0.02), ..Options::default() }] {
        for (point, budget) in run(text, &options).sweeps[0].points.iter().zip([16, 4, 9, 12]) {
            let set = run(text, &Options { sets: vec![format!("budget={budget}")], ..options.clone() });
            assert_eq!(digits(point.run.as_ref().unwrap()), digits(&set.base[0]), "at {budget}");
        }
    }
}

#[test]
fn leaving_out_the_files_studies_changes_no_digit() {
    let text = format!("{ATTACK}expect prob(damage > 3 if hit) > 0\nsweep skill in 9..11");
    let all = run(&text, &sampled(999));
    let asked = run(&text, &Options { sweeps: texts(&["skill=11..12"]), ..sampled(999) });
    assert_eq!(digits(&run(&text, &with_sets(&[], &sampled(999))).base[0]), digits(&all.base[0]));
    let point = |results: &Results, at: usize| digits(results.sweeps[0].points[at].run.as_ref().unwrap());
    assert_eq!(point(&asked, 0), point(&all, 2));
}

#[test]
fn a_study_that_is_left_out_cannot_fail() {
    let text =
        format!("{ATTACK}expect mean(1 / damage) > 0\nexpect percentile(damage, 200) > 0\nstat two = prob(damage > 2)");
    for options in [exact(), sampled(100_000)] {
        assert_finds(figure(&run(&text, &with_sets(&[], &options)).base[0], "two"), 0.5);
    }
}

#[test]
fn declarations_that_nothing_reads_and_their_order_change_no_digit() {
    let trial = "record x = d20 + skill + (if suit == Cups { d4 } else { d8 })";
    let plain = "enum Suit { Cups, Wands }; param suit = Cups; param skill = 3";
    let shuffled = "const unused = 1; param spare = 2; param skill = 3; enum Suit { Cups, Wands }; param suit = Cups";
    let at = |declarations: &str, sets: &[&str]| {
        digits(&run(&format!("{declarations}\n{trial}"), &with_sets(sets, &sampled(999))).base[0])
    };
    assert_eq!(at(plain, &[]), at(shuffled, &["skill=3", "suit=Cups"]));
    assert_eq!(at(plain, &["suit=Wands", "skill=4"]), at(shuffled, &["skill=4", "suit=Wands"]));
    assert_ne!(at(shuffled, &[]), at(shuffled, &["spare=3"]));
}
