//! Best play, against trying every policy and against arithmetic.

#[allow(dead_code)]
mod common;

use common::{assert_close, assert_means, compile, solved};
use oddsmith_compile::Capacities;
use oddsmith_exact::{Budget, Played, Unsolved, best_play};
use oddsmith_program::Interpreter;
use oddsmith_results::{Condition, Value};

fn played(text: &str) -> Result<Played, Unsolved> {
    best_play(&compile(text, Capacities::default()), &Budget::FULL)
}

/// A game on the squares 1 to 4 that ends on 5 or 6. Each option of each square has a reward and two squares that a
/// coin picks between. `option` says who picks.
fn board(seed: u64, can_stall: bool, option: &str) -> String {
    let mut state = seed;
    let mut list = |low: u64, high: u64| {
        let next = |_| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            low + (state >> 33) % (high - low + 1)
        };
        format!("{:?}", (0..8).map(next).collect::<Vec<_>>())
    };
    let (heads, tails, rewards) = (list(1, 6), list(1, 6), list(0, if can_stall { 0 } else { 3 }));
    let luck = if can_stall { "" } else { "if d2 == 1 { square = 5 }" };
    format!(
        "const heads = {heads}\nconst tails = {tails}\nconst rewards = {rewards}\nvar square = 1\nvar gold = 0
        while square < 5 {{
          let move = 2 * square - ({option})
          gold += rewards[move] - {}
          square = if d2 == 1 {{ heads[move] }} else {{ tails[move] }}
          {luck}
        }}
        record score = 2 * gold + (square == 6)\n",
        u8::from(!can_stall)
    )
}

/// The value of a policy with a bit for each square, or `None` if it may never end.
fn value_of(seed: u64, can_stall: bool, policy: u32) -> Option<f64> {
    let options: Vec<u32> = (0..4).map(|square| policy >> square & 1).collect();
    let text = format!("const options = {options:?}\n{}", board(seed, can_stall, "options[square]"));
    solved(&text).ok().map(|(_, solution)| solution.distributions[0].mean)
}

fn assert_plays(text: &str, want: f64) {
    let (value, followed) = (played(text).unwrap().value, solved(text).unwrap().1.distributions[0].mean);
    assert!(
        (value - want).abs() < 1e-10 && (followed - want).abs() < 1e-10,
        "{text}\n{value} and {followed}, not {want}"
    );
}

#[test]
fn random_games_agree_with_trying_every_policy() {
    for seed in 0..12 {
        let values: Vec<f64> = (0..16).map(|policy| value_of(seed, false, policy).unwrap()).collect();
        let alone = board(seed, false, "choose(0, 1)");
        assert_plays(&format!("{alone}play to maximize score"), values.iter().copied().fold(f64::MIN, f64::max));
        assert_plays(&format!("{alone}play to minimize score"), values.iter().copied().fold(f64::MAX, f64::min));

        let worst = |own: usize| (0..4).map(|other| values[own + 4 * other]).fold(f64::MAX, f64::min);
        let two = board(seed, false, "if square <= 2 { choose(0, 1) } else { oppose(0, 1) }");
        assert_plays(&format!("{two}play to maximize score"), (0..4).map(worst).fold(f64::MIN, f64::max));
    }
}

#[test]
fn where_a_player_could_stall_the_best_policy_that_ends_is_found() {
    let mut stalling = 0;
    for seed in 100..160 {
        let values: Vec<f64> = (0..16).filter_map(|policy| value_of(seed, true, policy)).collect();
        let text = format!("{}play to minimize score", board(seed, true, "choose(0, 1)"));
        match played(&text) {
            Err(Unsolved::Failed(failure)) => {
                assert!(values.len() < 16 && failure.diagnostic.message.contains("never ends"))
            }
            _ => assert_plays(&text, values.iter().copied().fold(f64::MAX, f64::min)),
        }
        stalling += usize::from((1..16).contains(&values.len()));
    }
    assert!(stalling > 3);
}

#[test]
fn a_tie_goes_to_the_first_option_that_lets_the_trial_end() {
    let text = "var move = 0\nwhile move == 0 { move = choose(0, 7, 9) }\nrecord win = d2 == 1\nrecord move\nplay to maximize win";
    assert_means(text, &[0.5, 7.0]);
}

#[test]
fn a_decision_knows_the_rolls_before_it_and_none_after() {
    let guess = |before: &str, after: &str| {
        format!(
            "{before}\nlet guess = choose(1..3)\n{after}\nrecord right = guess == max(roll)\nplay to maximize right"
        )
    };
    assert_means(&guess("let roll = 2d3", ""), &[1.0]);
    assert_means(&guess("", "let roll = 2d3"), &[5.0 / 9.0]);
}

#[test]
fn a_policy_may_depend_on_the_rounds_left() {
    // With n rolls to come the die is worth v(n) = mean(max(face, v(n - 1))).
    let worth = (1..60).fold(50.5, |later, _| (1..=100).map(|face| f64::from(face).max(later)).sum::<f64>() / 100.0);
    assert_means(
        "var kept = 0\nrepeat 60 { kept = d100; if choose(true, false) { break } }\nrecord kept\nplay to maximize kept",
        &[worth],
    );
}

#[test]
fn a_goal_may_be_a_real() {
    assert_means(
        "record x = if choose(true, false) { sqrt(d2 + 0.5) } else { 1.4 }\nplay to maximize x",
        &[(1.5f64.sqrt() + 2.5f64.sqrt()) / 2.0],
    );
}

#[test]
fn games_without_an_answer_say_why() {
    let Err(Unsolved::Failed(endless)) =
        played("var gold = 0\nwhile choose(true, false) { gold += 1 }\nrecord gold\nplay to maximize gold")
    else {
        panic!()
    };
    assert!(endless.diagnostic.message.contains("for ever"));

    let growing = "var heap = 0\nwhile d6 > 1 { heap += choose(1, 2) }\nrecord odd = heap mod 7\nplay to maximize odd";
    let Err(Unsolved::TooLarge(error)) = best_play(&compile(growing, Capacities::default()), &Budget::of(5_000_000))
    else {
        panic!()
    };
    assert!(error.message.contains("`heap`") && error.help.is_some(), "{error:?}");
}

const REROLL: &str = "let weather = d4\nvar roll = d6\nif choose(false, true) { roll = d6 }\nrecord roll\nrecord weather\nplay to maximize roll";

#[test]
fn the_policy_is_shown_in_ranges_of_the_variables_that_matter() {
    let tactic = played(REROLL).unwrap().tactics.remove(0);
    assert_eq!(tactic.variables, ["roll".into()]);
    assert_eq!(tactic.rules.len(), 2);
    for rule in tactic.rules {
        let range = if rule.best == Value::Truth(true) { Condition::AtMost(3.0) } else { Condition::AtLeast(4.0) };
        assert_eq!(rule.conditions, [range]);
        assert_close(rule.frequency, 0.5, "the frequency");
        assert_close(rule.margin.unwrap(), 1.5, "the margin");
    }
}

#[test]
fn the_interpreter_follows_the_policy() {
    const TRIALS: u64 = 4000;
    let text = "var pile = deck([1, 2, 2, 5])\nlet dice = 2d4\nlet seen = draw(pile)
        record score = if choose(true, false) { draw(pile) } else { min(dice) }\nplay to maximize score";
    let played = played(text).unwrap();
    let mut interpreter = Interpreter::new(&played.program);
    let total: i64 =
        (0..TRIALS).map(|seed| interpreter.trial(seed).map(|()| interpreter.recorded[0].value).unwrap()).sum();
    // The lower die is 1 to 4 in 7, 5, 3 and 1 of 16 rolls, and the deck's mean is then 3, 8/3, 8/3 or 5/3.
    let against = |deck: f64| {
        [7.0, 5.0, 3.0, 1.0].iter().zip(1..).map(|(ways, die)| ways / 16.0 * deck.max(die.into())).sum::<f64>()
    };
    assert_close(
        played.value,
        [9.0, 8.0, 8.0, 5.0].map(|left| against(left / 3.0)).iter().sum::<f64>() / 4.0,
        "the value",
    );
    assert!((total as f64 / TRIALS as f64 - played.value).abs() < 0.1);
}

/// In the first round of the unrolled loop `spent` is a constant, and in later ones it is no part of the state.
#[test]
fn the_rounds_of_an_unrolled_loop_are_shown_as_one_decision() {
    let text = "var gold = 0\nvar spent = 0
        for turn in 1..3 { let offer = d4\n if choose(true, false) { gold += offer - turn; spent += d2 } }
        record gold\nrecord spent\nplay to maximize gold";
    let played = played(text).unwrap();
    assert_eq!(played.tactics.len(), 1);
    assert_close(played.value, (6.0 + 3.0 + 1.0) / 4.0, text);
}
