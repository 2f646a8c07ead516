//! Studies with a thousand runs or more.

use oddsmith_compile::{NoFiles, Scenario};
use oddsmith_results::{Estimate, Results, Run};
use oddsmith_study::{Error, Options, Watch};

use crate::{assert_finds, exact, figure, listed, mean, run, sampled, scenario, stat};

const SIEGE: &str = "
    param bonus = 0 in -20..19
    param wall = 10 in 1..60
    const height = wall + 1
    let swing = d20 + bonus
    record breach = swing >= height
    record share = swing / wall
    record tier = if bonus > 5 { 2d6 } else { d4 }";

/// Each run, with the positions of its settings on the two axes.
fn grid(results: &Results) -> impl Iterator<Item = (f64, f64, &Run)> {
    let points = results.sweeps[0].points.iter();
    points.map(|point| (point.place[0] as f64, point.place[1] as f64, &**point.run.as_ref().unwrap()))
}

fn failure(text: &str, options: &Options) -> String {
    let error: Error = oddsmith_study::run(&mut scenario(text), options, Watch::default()).unwrap_err();
    let diagnostic = error.diagnostic().unwrap();
    format!("{}; {}", diagnostic.message, diagnostic.notes.join("; "))
}

#[test]
fn every_point_of_a_large_sweep_has_the_figures_that_arithmetic_gives() {
    let text = format!("{SIEGE}\nsweep bonus in -20..19, wall in 1..30");
    let (solved, simulated) = (run(&text, &exact()), run(&text, &sampled(4_000)));
    assert_eq!(grid(&solved).count(), 1_200);
    for ((x, y, solved), (.., simulated)) in grid(&solved).zip(grid(&simulated)) {
        let (bonus, wall) = (x - 20.0, y + 1.0);
        let truths = [
            ("breach", ((20.0 + bonus - wall) / 20.0).clamp(0.0, 1.0)),
            ("share", (10.5 + bonus) / wall),
            ("tier", if bonus > 5.0 { 7.0 } else { 2.5 }),
        ];
        for (metric, truth) in truths {
            assert_finds(mean(solved, metric), truth);
            let found = mean(simulated, metric).unwrap();
            assert!((found.value - truth).abs() <= 1.3 * (found.high - found.low), "{metric} at {bonus}, {wall}");
        }
    }
}

#[test]
fn a_large_sweep_of_chances_has_their_product() {
    let text = "param hit = 50%; param crit = 1 / 3\nrecord both = chance(hit) and chance(crit)
        sweep hit in 0%..100% step 1%, crit in 0..1 step 1 / 12";
    for (x, y, run) in grid(&run(text, &exact())) {
        assert_finds(mean(run, "both"), x / 100.0 * y / 12.0);
    }
    for (x, y, run) in grid(&run(text, &sampled(10_000))) {
        assert!((mean(run, "both").unwrap().value - x / 100.0 * y / 12.0).abs() < 5.0 * 0.5 / 100.0);
    }
}

#[test]
fn threads_change_nothing_in_a_large_study() {
    let text = format!("{SIEGE}\nstat best = max(prob(breach) - bonus / 30 for bonus in -20..19 for wall in 5..34)");
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| run(&text, &sampled(20_000)))
    };
    let results = on(1);
    // A point of bonus gains 1/20 and costs 1/30, until +5 is sure to breach the lowest wall.
    assert_finds(figure(&results.base[0], "best"), 1.0 - 5.0 / 30.0);
    assert_eq!(listed(&stat(&results.base[0], "best").search.as_ref().unwrap().winner), "bonus = 5, wall = 5");
    assert_eq!(format!("{results:?}"), format!("{:?}", on(5)));
}

#[test]
fn an_error_at_one_point_of_a_large_sweep_names_that_point() {
    let sweep = "param n = 1\nsweep n in 1..1200\n";
    for (trial, message) in [
        ("assert d6 + n < 1006, \"{n} is too many\"\nrecord n", "1000 is too many"),
        ("record x = d6 / (1000 - n)", "this divides by zero"),
        ("const unread = 1 / (n - 1000)\nrecord x = d6", "this divides by zero"),
        ("record x = if n == 1000 { [1, 2][2 + d2] } else { d6 }", "there is no item"),
    ] {
        for options in [exact(), sampled(500)] {
            let found = failure(&format!("{sweep}{trial}"), &options);
            assert!(found.contains(message) && found.contains("with n = 1000"), "{found}");
        }
    }
}

#[test]
fn keys_that_are_few_at_each_point_are_allowed_however_many_they_are_in_all() {
    let results = run("param n = 1\nrecord seen[1000 * n + d2] = d2\nsweep n in 1..1000", &exact());
    let last = results.sweeps[0].points[999].run.as_ref().unwrap();
    assert_finds(mean(last, "seen[1000002]"), 1.5);
}

/// The mean of `metric` at the last point of `sweep`, which comes to at least 1,000 runs.
fn at_the_end(trial: &str, sweep: &str, metric: &str) -> Option<Estimate> {
    let results = run(&format!("param a = 3; param b = 1\n{trial}\nsweep {sweep}"), &exact());
    mean(results.sweeps[0].points.last().unwrap().run.as_ref().unwrap(), metric)
}

#[test]
fn a_figure_reads_the_member_of_a_series_that_each_point_names() {
    let text = "param round = 1; param bonus = 1\nfor i in 1..4 { record hp[i] = 10 * i + bonus + d2 }
        stat then = mean(hp[round])\nsweep round in 1..4, bonus in 1..250";
    for (x, y, run) in grid(&run(text, &exact())) {
        assert_finds(figure(run, "then"), 10.0 * (x + 1.0) + (y + 1.0) + 1.5);
    }
}

#[test]
fn a_roll_that_one_point_makes_certain_leaves_its_arithmetic_exact() {
    let third = "let x = 100 / max(d3, a)\nrecord same = (x + 1000000) - 1000000 == x\nrecord other = d6 + b";
    assert_finds(at_the_end(third, "a in 1..3, b in 1..400", "same"), 1.0);
    let large = "let x = if d20 <= a { 1e13 + d6 } else { sqrt(2) }\nrecord one = x == 1e13 + 1";
    assert_finds(at_the_end(large, "a in 1..1001", "one"), 1.0 / 6.0);
    let unmet = "let x = if chance(50%) { a } else { d6 }\nrecord y = if x > 20 { uniform(0, 1) } else { b }";
    let results = run(&format!("param a = 3; param b = 1\n{unmet}\nsweep a in 1..40, b in 1..30"), &Options::default());
    assert!(grid(&results).take(600).all(|(_, y, run)| mean(run, "y") == Some(Estimate::exact(y + 1.0))));
}

#[test]
fn a_size_that_a_roll_sets_is_only_as_large_as_one_point_needs() {
    // The highest of two n-sided dice has the mean (n + 1)(4n - 1) / 6n.
    let highest = |sides: f64| (sides + 1.0) * (4.0 * sides - 1.0) / (6.0 * sides);
    let die = "record x = 2d(a + 2 * d2)kh1 + b";
    assert_finds(at_the_end(die, "a in 0..39, b in 1..26", "x"), highest(41.0).midpoint(highest(43.0)) + 26.0);
    let cards = "var pile = deck([0, 0]); put(pile, d4 + a)\nrecord x = draw(pile) + draw(pile)";
    assert_finds(at_the_end(cards, "a in 0..999", "x"), (999.0 + 2.5) * 2.0 / 3.0);
}

#[test]
fn builds_that_play_alike_tie_in_a_large_search() {
    let text = "param cap = 3\nrecord x = min(3d6, cap)\nstat best = max(mean(x) - (cap < 18) for cap in 1..1200)";
    let results = run(text, &sampled(10_000));
    let search = stat(&results.base[0], "best").search.as_ref().unwrap();
    assert_eq!((listed(&search.winner).as_str(), search.rival_count), ("cap = 18", 1200 - 18));
}

#[test]
fn a_label_that_can_never_match_is_an_error_whatever_is_swept() {
    let text = "param tag = \"orc\"; param a = 1\nlet foe = \"orc\"\nrecord x = foe == \"gobln\"; record y = d6 + a
        sweep tag in [\"orc\", \"elf\"], a in 1..600";
    let rejected = Scenario::from_text("test.odds", text, &NoFiles).unwrap_err();
    assert!(rejected.errors[0].message.contains("nothing can be \"gobln\""));
}

#[test]
fn best_play_is_solved_afresh_at_every_point_of_a_large_sweep() {
    let text = "param edge = 0; param fee = 1
        let first = d10 + edge
        let mine = if choose(true, false) { first } else { d12 - fee }
        record score = mine - if oppose(true, false) { d6 } else { fee }
        play to maximize score\nsweep edge in -20..19, fee in 0..29";
    for (x, fee, run) in grid(&run(text, &exact())) {
        let mine: f64 = (1..=10).map(|face| (f64::from(face) + x - 20.0).max(6.5 - fee) / 10.0).sum();
        assert!((mean(run, "score").unwrap().value - (mine - fee.max(3.5))).abs() < 1e-9, "at {x}, {fee}");
    }
}

#[test]
fn a_balance_among_many_runs_finds_the_crossing() {
    let text = "param wall = 500 in 1..2000; param bonus = 3\nrecord hit = d1000 + bonus > wall
        balance wall in 1..2000 until prob(hit) == 25%\nsweep wall in 1..120, bonus in 0..9";
    let balance = &run(text, &exact()).balances[0];
    assert_eq!(balance.crossings.len(), 1);
    assert_eq!(balance.points[balance.crossings[0].closest].setting.as_number(), Some(1003.0 - 250.0));
}
