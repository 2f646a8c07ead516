//! Answers that are known from the cases or from arithmetic, and the errors that the engine must give.

mod common;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use common::{assert_close, assert_means, compile, solved};
use oddsmith_compile::Capacities;
use oddsmith_exact::{Budget, Unsolved, odds_of, solve};
use oddsmith_program::{Blame, Distribution, Expr, Failure, Kind, Odds, Operand, Program, Range, Stmt};

fn check_cases(folder: &str) {
    let folder = format!("{}/../oddsmith/tests/cases/{folder}", env!("CARGO_MANIFEST_DIR"));
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let text = std::fs::read_to_string(&path).unwrap();
        let (program, solution) = solved(&text).unwrap_or_else(|error| panic!("{path:?}: {error:?}"));
        assert!(solution.converged && solution.unresolved < 1e-14, "{path:?}");
        let name = |each: &Distribution| {
            let keys: String = each.keys.iter().map(|key| format!("[{key}]")).collect();
            format!("{}{keys}", program.metrics[each.metric].name)
        };
        for (metric, want) in text.lines().filter_map(|line| line.strip_prefix("#= ")?.split_once(' ')) {
            let got = solution.distributions.iter().find(|each| name(each) == metric).unwrap();
            assert_close(got.mean, want.parse().unwrap(), &format!("{metric} in {path:?}"));
        }
    }
}

#[test]
fn published_cases() {
    check_cases("published");
}

#[test]
fn corner_cases() {
    check_cases("corners");
}

#[test]
fn hard_cases() {
    check_cases("hard");
}

#[test]
fn decision_cases() {
    check_cases("decisions");
}

fn only(text: &str) -> Distribution {
    solved(text).unwrap().1.distributions.remove(0)
}

fn failure(text: &str) -> Failure {
    match solved(text) {
        Err(Unsolved::Failed(failure)) => failure,
        other => panic!("{text} gave {other:?}"),
    }
}

#[test]
fn a_fair_walk_ends_as_the_gamblers_ruin_says() {
    let walk = "var x = 300\nvar steps = 0\nwhile x > 0 and x < 1000 { x += pick([-1, 1]); steps += 1 }\n";
    assert_means(&format!("{walk}record wins = x > 0"), &[0.3]);
    assert_means(&format!("{}record steps", walk.replace("300", "3").replace("1000", "10")), &[21.0]);
}

#[test]
fn a_walk_on_a_grid_is_a_martingale() {
    let grid = "var x = 10\nvar y = 25\nwhile x > 0 and x < 60 and y > 0 and y < 60 {
        if chance(50%) { x += pick([-1, 1]) } else { y += pick([-1, 1]) }
    }\nrecord product = x * y";
    assert_means(grid, &[250.0]);
}

#[test]
fn a_loop_that_drains_slowly_is_solved_at_once() {
    assert_means("var on = false\nwhile not chance(1e-9) { on = not on }\nrecord on", &[(1.0 - 1e-9) / (2.0 - 1e-9)]);
}

#[test]
fn counters_may_fall_or_go_both_ways() {
    let rounds =
        |change: &str| format!("var on = 0\nvar x = 5\nwhile d4 > 1 or on == 1 {{ on = d2 - 1; {change} }}\nrecord x");
    // From `on` = 0 there are r = 3/4 * (1 + (r + 4r/3) / 2) = 6 rounds.
    for (change, mean) in
        [("x -= 30", -175.0), ("x += d4 - 2", 8.0), ("if on == 1 { x += 1 }", 8.0), ("x += 1e6", 6e6 + 5.0)]
    {
        assert_means(&rounds(change), &[mean]);
    }
    assert_means("var x = 0\nwhile d4 > 1 { x += d4 - 3 }\nrecord x", &[-1.5]);
}

#[test]
fn a_counter_has_the_geometric_distribution() {
    let rolls = only("var rolls = 1\nwhile d6 < 6 { rolls += 1 }\nrecord rolls");
    assert_close(rolls.sd, 30f64.sqrt(), "the deviation");
    assert_close(rolls.outcomes[99].probability, (5.0f64 / 6.0).powi(99) / 6.0, "the chance of 100");
}

#[test]
fn loops_nest_and_start_from_many_states() {
    assert_means("var n = 0\nrepeat 30 { while d3 > 1 { n += 1 } }\nrecord n", &[60.0]);
    let text = "let side = d2\nvar x = d20\nif side == 1 { while x > 0 and x < 21 { x += pick([-1, 1]) } }\nrecord y = x * side";
    assert_means(text, &[15.75]);
}

#[test]
fn records_inside_a_loop_have_their_real_shares() {
    let (_, solution) = solved("var round = 0\nwhile d2 == 1 { round += 1; record roll[round] = round + d6 }").unwrap();
    assert!(solution.converged && solution.distributions.len() > 30);
    for (round, each) in (1..).zip(&solution.distributions) {
        assert_close(each.recorded, 0.5f64.powi(round), "the share");
        assert_close(each.mean, f64::from(round) + 3.5, "the mean");
    }
}

#[test]
fn a_mean_that_settles_slowly_is_followed_and_an_endless_deviation_is_owned_up_to() {
    let growth = |by: f64| solved(&format!("var x = 1\nwhile chance(50%) {{ x *= {by} }}\nrecord x")).unwrap().1;
    assert_close(growth(1.9).distributions[0].mean, 10.0, "the mean");
    assert!(!growth(1.9).converged && !growth(2.5).converged && growth(1.35).converged);
    assert_close(
        growth(1.35).distributions[0].sd.powi(2),
        0.5 / (1.0 - 0.5 * 1.35 * 1.35) - (0.5f64 / 0.325).powi(2),
        "the variance",
    );
}

#[test]
fn growth_that_overflows_only_far_out_in_an_endless_tail_is_no_error() {
    assert_means("var x = 1\nwhile chance(5%) { x *= 2 }\nrecord x", &[0.95 / 0.9]);
}

#[test]
fn rare_outcomes_keep_their_digits() {
    assert_means("var n = 0\nwhile n < 40 and d10 == 1 { n += 1 }\nrecord all = n == 40", &[1e-40]);
    assert_means("record deep = d10!! > 150", &[1e-15]);
    let sum = only("record sum = 1000d6");
    assert_eq!((sum.min, sum.max), (1000.0, 6000.0));
}

#[test]
fn a_rare_error_is_an_error() {
    let rare = failure("var n = 0\nwhile n < 40 and d10 == 1 { n += 1 }\nassert n < 40, \"reached {n}\"\nrecord n");
    assert!(rare.blame == Blame::Assert && rare.diagnostic.message.contains("reached 40"));
}

#[test]
fn the_first_error_of_a_trial_is_the_one_reported() {
    let text =
        "let n = d6 - 1\nlet m = d6\nassert n + 0 * m * m > 0 or m > 9\nrecord x = 12 mod n + d4 * d4 * d4 mod n";
    assert_eq!(failure(text).blame, Blame::Assert);
}

#[test]
fn a_loop_that_may_not_end_is_an_error_with_its_chance() {
    let text = "let stuck = d4 == 1\nvar n = 0\nwhile stuck or d2 == 1 { n = 1 - n }\nrecord x = d6";
    let error = failure(text).diagnostic;
    assert!(error.message.contains("25%") && text[error.span.unwrap().range()].starts_with("while"), "{error:?}");
    let inner = "var n = 0\nrepeat 10 { let stuck = d100 == 1; while stuck { n += 1 } }\nrecord n";
    assert!(failure(inner).diagnostic.message.contains("9.56%"));
}

#[test]
fn what_is_too_large_names_its_variables() {
    let text = "var gold = 0\nvar iron = 0\nvar on = true\nwhile gold * iron < 1e7 and on { gold += d100; iron += d100 }\nrecord gold";
    let program = compile(text, Capacities::default());
    let Err(Unsolved::TooLarge(error)) = solve(&program, &Budget::of(20_000_000)) else { panic!() };
    assert!(error.message.contains("`gold`") && error.message.contains("`iron`") && error.span.is_some(), "{error:?}");
    let cancel = AtomicBool::new(true);
    assert_eq!(solve(&program, &Budget { cancel: Some(&cancel), ..Budget::FULL }), Err(Unsolved::Interrupted));
    assert!(matches!(solved("record x = normal(0, 1)"), Err(Unsolved::NotDiscrete(_))));
}

#[test]
fn a_hopeless_solve_is_refused_long_before_its_budget_is_spent() {
    let text =
        "var hp = [20 for i in 1..9]\nwhile min(hp) > 0 { for i in 1..9 { hp[i] -= d4 } }\nrecord most = max(hp)";
    let spent = AtomicU64::new(0);
    let progress = |work: u64| _ = spent.fetch_add(work, Ordering::Relaxed);
    let solved = solve(&compile(text, Capacities::default()), &Budget { progress: Some(&progress), ..Budget::FULL });
    let Err(Unsolved::TooLarge(error)) = solved else { panic!("{solved:?}") };
    assert!(error.message.ends_with("`hp` can take too many values"), "{error:?}");
    assert!((1..Budget::FULL.work / 50).contains(&spent.into_inner()));
}

#[test]
fn a_loop_is_refused_once_more_states_wait_than_its_budget_would_pay_for() {
    // Each round multiplies the states by 20, so most of them are always waiting.
    let text =
        "var x = 0\nvar turn = 0\nwhile turn < 50 + x mod 2 {\nturn += 1\nx = (20 * x + d20) mod 999983\n}\nrecord x";
    let (program, budget) = (compile(text, Capacities::default()), 75_000_000);
    let spent = AtomicU64::new(0);
    let progress = |work: u64| _ = spent.fetch_add(work, Ordering::Relaxed);
    let solved = solve(&program, &Budget { progress: Some(&progress), ..Budget::of(budget) });
    assert!(matches!(solved, Err(Unsolved::TooLarge(_))), "{solved:?}");
    assert!(spent.into_inner() < budget / 2);
}

#[test]
fn a_budget_stretches_only_for_a_loop_whose_states_are_bounded() {
    let budget = Budget { if_bounded: 500_000_000, ..Budget::of(5_000_000) };
    let walk =
        |step: &str| compile(&format!("var x = 20\nrepeat 1000 {{ x = {step} }}\nrecord x"), Capacities::default());
    let bounded = walk("clamp(x + d4 - d4, 0, 40)");
    assert!(matches!(solve(&bounded, &Budget::of(budget.work)), Err(Unsolved::TooLarge(_))));
    common::assert_close(solve(&bounded, &budget).unwrap().distributions[0].mean, 20.0, "the mean of a fair walk");
    assert!(matches!(solve(&walk("abs(x + d100 - d100)"), &budget), Err(Unsolved::TooLarge(_))));
}

#[test]
fn each_metric_tells_cards_apart_for_itself() {
    // A fifth of the other cards come before the first ace.
    let text = "var pile = deck(0..51)\nvar red = 0\nvar court = 0\nvar card = draw(pile)
        while card > 3 { red += card mod 2; court += card >= 40; card = draw(pile) }
        record red\nrecord court\nrecord last = card mod 2";
    let solution = solve(&compile(text, Capacities::default()), &Budget::of(20_000_000)).unwrap();
    for (got, want) in solution.distributions.iter().zip([24.0 / 5.0, 12.0 / 5.0, 0.5]) {
        common::assert_close(got.mean, want, text);
    }
}

#[test]
fn rewards_that_are_only_summed_are_one_counter() {
    // By Wald's identity, each gains its mean for each of 20 rounds on average.
    let text = "var a = d2\nvar b = 5\nvar c = 0\nvar going = true
        while going { a += d6; b += d8; c += d4; going = d20 > 1 }\nrecord all = a + b + 2 * c";
    let solution = solve(&compile(text, Capacities::default()), &Budget::of(100_000_000)).unwrap();
    common::assert_close(solution.distributions[0].mean, 6.5 + 20.0 * (3.5 + 4.5 + 5.0), text);
}

#[test]
fn the_odds_of_a_slot_are_its_words() {
    let mut program = Program::default();
    let [sides, roll] = [(); 2].map(|()| program.add_slot(Kind::Whole, Range::new(1, 2)));
    program.body = vec![Stmt::Let(sides, Expr::Die(Operand::Const(2))), Stmt::Let(roll, Expr::Die(sides.into()))];
    assert_eq!(odds_of(&program, roll, &Budget::FULL), Some(Odds { outcomes: vec![(1, 0.75), (2, 0.25)] }));
    assert_eq!(odds_of(&program, roll, &Budget::of(10)), None);
}

#[test]
fn cards_that_are_never_told_apart_are_one_kind() {
    // The four aces cut the other 48 cards into five runs.
    let pile = "var pile = deck(1..52)\nvar drawn = 0\n";
    assert_means(&format!("{pile}while draw(pile) > 4 {{ drawn += 1 }}\nrecord drawn"), &[48.0 / 5.0]);
    let back = "repeat 30 { let card = draw(pile); if card > 4 { put(pile, card) } else { drawn += 1 } }\nrecord none = drawn == 0";
    assert_means(&format!("{pile}{back}"), &[(12.0f64 / 13.0).powi(30)]);
    assert_means(&format!("{pile}let a = draw(pile)\nlet b = draw(pile)\nrecord next = a == b + 1"), &[1.0 / 52.0]);
}

#[test]
fn a_tail_that_only_a_record_in_a_loop_meets_is_followed() {
    let text = "var n = 0\nwhile n < 50 { n += 1; if n == 2 { record deep = d10!! > 150 } }";
    assert_means(text, &[1e-15]);
    assert!(solved(text).unwrap().1.unresolved > 0.0);
}

#[test]
fn a_variable_that_branch_after_branch_overwrites_is_solved() {
    // Each of the 39 later rounds is the last to hit with its chance. Otherwise the bonus is 1.
    let last_hit = |round: i32| (5.0f64 / 6.0).powi(40 - round) / 6.0;
    let mean = 4.5 + (2..=40).map(|round| f64::from(round - 1) * last_hit(round)).sum::<f64>();
    for (rolls, hit) in [("", "d6 == 1"), ("let hits = [d6 == 1 for k in 1..40]", "hits[i]")] {
        let rounds = format!("for i in [k for k in 1..40] {{ if {hit} {{ best = base + i }} }}");
        assert_means(&format!("let base = d6\nvar best = base + 1\n{rolls}\n{rounds}\nrecord best"), &[mean]);
    }
}

#[test]
fn variables_that_branches_add_to_each_other_stay_within_the_budget() {
    let round = "if d6 == 1 { x = x + y + z + i }; if d6 == 1 { y = x + y }; if d6 == 1 { z = x + z }";
    let text = format!("var x = d2; var y = x + 1; var z = x + 2\nfor i in [k for k in 1..22] {{ {round} }}\nrecord x");
    let solution = solve(&compile(&text, Capacities::default()), &Budget::of(50_000_000));
    assert!(matches!(solution, Err(Unsolved::TooLarge(_))));
}
