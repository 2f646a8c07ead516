//! What a report says of whole scenarios.

use crate::{Desk, assert_close, assert_has};

/// The chance of `hits` is (21 - armour + bonus) / 20.
const ATTACK: &str = r#"
title "Is the bonus worth having?"
param bonus as "Attack bonus" = 5 in 0..10
## Assumed: what the blow must reach.
param armour = 15 in 10..20
param stance = 1 in 1..2
record hits as "Blow lands" = d20 + bonus + 0 * stance >= armour
record dice = 1
sweep bonus in 0..4 show hits
"#;

const CONCLUSIONS: &str = r#"
conclude "With no bonus, {prob(hits) with (bonus = 0)} of blows land."
robustness prob(hits) > 42%
"#;

/// What a run prints, as one line, and the desk that has its report.
fn run(scenario: &str, options: &[&str]) -> (String, Desk) {
    let desk = Desk::with(&[("game.odds", scenario)]);
    let shown = desk.ok(&[&["run", "game.odds"], options].concat());
    (shown.split_whitespace().collect::<Vec<_>>().join(" "), desk)
}

#[track_caller]
fn assert_in_order(text: &str, wanted: &[&str]) {
    wanted.iter().fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in its place in:\n{text}")).1
    });
}

#[test]
fn conclusions_come_first_in_every_format_and_then_what_backs_them() {
    let (shown, desk) = run(&[ATTACK, CONCLUSIONS].concat(), &[]);
    let order = ["With no bonus, ", "30%", "Reversed by", "18", "1 assumption", "Blow lands, by attack bonus", "30"];
    let page = desk.read("reports/game/report.html");
    for text in [&shown, &desk.ok(&["run", "game.odds", "--format", "markdown"]), page.split_once("<main>").unwrap().1]
    {
        assert_in_order(text, &order);
    }
    let found = &desk.json(&["run", "game.odds"])["findings"];
    assert_eq!(found[0]["text"], "With no bonus, 30% of blows land.");
    assert_eq!((&found[1]["study"], &found[1]["verdict"]), (&"robustness".into(), &"holds".into()));
    assert_eq!(found[1]["reversed_by"], serde_json::json!([{ "param": "armour", "value": 18 }]));
    assert_has(&desk.read("reports/game/robustness.csv"), ",holds,armour,15,true,18,\n");
}

#[test]
fn a_close_call_is_not_worded_as_certain() {
    let conclusion = r#"conclude "The blow {if prob(hits) > 55% { "is likely" } else { "is a gamble" }}.""#;
    let (shown, _) = run(&[ATTACK, conclusion].concat(), &["--trials", "200", "--engine", "simulate"]);
    assert_in_order(&shown, &["CLOSE CALL The blow is", " or is ", "(too close to call)."]);
}

#[test]
fn a_chart_says_what_it_holds_at_and_assumes_and_a_constant_has_none() {
    let (_, desk) = run(ATTACK, &[]);
    let chart = desk.read("reports/game/charts/hits_by_bonus.svg");
    assert_in_order(&chart, &["Blow lands, by attack bonus", "At stance = 1.", "armour = 15"]);
    assert!(!desk.path("reports/game/charts/dice_histogram.svg").exists());
}

#[test]
fn without_conclusions_there_are_five_findings_at_most_and_the_studies_lead() {
    let metrics: String = (2..10).map(|sides| format!("record roll{sides} = d{sides}\n")).collect();
    let variants = "variant \"Low\" { stance = 1 }\nvariant \"High\" { stance = 2 }\n";
    let (_, desk) = run(&[ATTACK, &metrics, variants].concat(), &["--format", "csv"]);
    let shown = desk.ok(&["run", "game.odds", "--format", "markdown"]);
    let findings: Vec<_> = shown.lines().filter(|line| line.starts_with("1. ")).collect();
    assert!(findings.len() == 5 && findings[0].contains("goes from 0 to 4"), "{shown}");
}

#[test]
fn a_variant_that_is_overruled_says_so() {
    let scenario = "param bless = true\nrecord roll = d4 + bless\nvariant \"Bless\" { bless = true }\n\
                    variant \"No Bless\" { bless = false }";
    assert_has(&run(scenario, &["--set", "bless=true"]).0, "No Bless, but bless = yes");
}

#[test]
fn a_rare_chance_gives_its_true_odds() {
    assert_has(&run("record perfect = 3d6 == 18", &[]).0, "0.463% of trials, or 1 in 216.");
}

#[test]
fn a_table_keeps_a_param_that_changes_only_how_many_trials_record() {
    let scenario = "param reach = 1 in 1..3\nparam bonus = 0 in 0..1\nif d4 <= reach { record damage = d2 + bonus }\n\
                    sweep bonus in 0..1, reach in 1..3";
    assert_has(&run(scenario, &["--engine", "exact"]).0, "0 1.50 [25%] 1.50 [50%] 1.50 [75%]");
}

#[test]
fn a_tie_is_not_shown_as_one_likeliest_outcome() {
    let scenario = "param a = 1\nparam b = 1\nrecord side = pick([\"Red\", \"Blue\"], weights: [a, b])\n\
                    sweep a in 1..2, b in 1..2";
    assert_in_order(&run(scenario, &[]).1.read("reports/game/report.html"), &["(a tie)", "Red or Blue 50"]);
}

#[test]
fn a_policy_has_the_authors_names_in_reading_order() {
    // A first roll is worth keeping from 5, a second from 4, and the last always.
    let scenario = "const go_on = 0\nconst keep = 1\nvar score = 0\nfor turn in 1..3 {\n  let face = d6\n  \
                    let move = choose(go_on, keep)\n  if move == keep {\n    score = face\n    break\n  }\n}\n\
                    record score\nplay to maximize score";
    let (shown, _) = run(scenario, &[]);
    assert!(!shown.contains("rounds left") && !shown.contains("occasion"), "{shown}");
    assert_in_order(&shown, &["Turn Face Best", "2 or less 3 or less go on", "1 4 go on", "3 3 or less keep"]);
}

/// Each day has one chance in two, for `days` days.
const WAITING: &str = "param days = 2 in 1..3\nvar day = 1\nwhile day <= days and d2 == 1 { day += 1 }\n\
                       record wait = if day <= days { day } else { never }\nstat late = percentile(wait, 90)\n";

#[test]
fn never_reaches_every_output() {
    let (shown, desk) = run(&[WAITING, "sweep days in 1..3 show wait"].concat(), &[]);
    assert_in_order(&shown, &["Wait (median) Wait (never) Wait (average of the rest)", "3 1 12.5% 1.57"]);
    for said in ["Wait is never in 25% of trials. The rest average 1.33. The median of all is 1.", "Late is never."] {
        assert_has(&shown, said);
    }
    assert_has(&desk.read("reports/game/histograms.csv"), ",wait,2,0.25,0.5,0.75,");
    assert_has(&desk.read("reports/game/histograms.csv"), ",wait,never,0.25,0.25,1,");
    assert_has(&desk.read("reports/game/summary.csv"), ",never,never,never,exact,,,0.25,1.33333333333\n");
    assert_eq!(desk.read("reports/game/curves/wait_never_by_days.csv"), "days,wait (never)\n1,0.5\n2,0.25\n3,0.125\n");
    assert_has(&desk.read("reports/game/charts/wait_histogram.svg"), ">never<");
    let run = &desk.json(&["run", "game.odds"])["runs"][0];
    let wait = &run["metrics"]["wait"];
    assert_close(&wait["never"], 0.25);
    assert_close(&wait["mean_of_rest"], 4.0 / 3.0);
    assert!(wait["mean"].is_null() && wait["percentiles"]["90"].is_null() && wait["percentiles"]["50"] == 1);
    assert_eq!(run["stats"]["late"]["never"], true);
}

#[test]
fn events_reach_every_output() {
    let (shown, desk) = run("param most = 3\nrepeat d(most) { record each hit = d6 }\nsweep most in 1..3", &[]);
    assert_has(&shown, "Hit averages 3.5 over events.");
    assert_has(&shown, "Events a trial: 2.");
    assert_has(&desk.read("reports/game/summary.csv"), ",exact,,2,,\n");
    assert_has(&desk.read("reports/game/curves/hit_events_a_trial_by_most.csv"), "\n1,1\n2,1.5\n3,2\n");
    assert_close(&desk.json(&["run", "game.odds"])["runs"][0]["metrics"]["hit"]["events"], 2.0);
}

#[test]
fn a_series_has_its_band_and_a_histogram_for_each_key() {
    let (_, desk) = run("var gold = 0\nfor day in 1..3 {\n  gold += d6\n  record gold[day] = gold\n}", &[]);
    let page = desk.read("reports/game/report.html");
    assert_in_order(&page, &["band from 10% to 90%", "Gold (day = 1)", "Gold (day = 2)", "Gold (day = 3)"]);
}

#[test]
fn figures_that_are_shown_together_share_a_table_in_the_authors_order() {
    let scenario = "param sides = \"d4\"\nrecord face = roll(sides)\nstat price = 100 * mean(face)\n\
                    sweep sides in [\"d8\", \"d4\", \"d20\", \"d6\", \"d12\", \"d10\"] show face, price";
    assert_has(&run(scenario, &[]).0, "Sides Face Price d8 4.5 450 d4 2.5 250 d20 10.5 1050");
}

#[test]
fn a_choice_of_one_option_is_no_decision() {
    let (shown, _) =
        run("let forced = choose(2..2)\nrecord score = forced + choose(0, 1)\nplay to maximize score", &[]);
    assert!(shown.contains("the choice on line 2 is always 1") && !shown.contains("forced"), "{shown}");
}

#[test]
fn a_policy_names_a_roll_and_the_cards_of_a_deck() {
    let reroll = "var face = d6\nrepeat 2 { if choose(false, true) { face = d6 } }\nrecord face\nplay to maximize face";
    assert_has(&run(reroll, &[]).0, "no when face is 5 or more");
    let stopping = "enum Card { Red, Black }\nvar pile = deck([Red: 4, Black: 4])\nvar won = 0\n\
                    while len(pile) > 0 and choose(false, true) { won += if draw(pile) == Red { 1 } else { -1 } }\n\
                    record won\nplay to maximize won";
    let (shown, _) = run(stopping, &[]);
    assert!(shown.contains("Red in pile") && !shown.contains("pile (1)"), "{shown}");
}

#[test]
fn the_small_print_lists_only_the_params_that_bear_on_a_figure() {
    let params = "param bonus = 2\nparam unused = 7\nparam budget = 3\nparam most = 9\nrequire bonus <= most\n";
    let study = "record damage = d6 + bonus\nstat best = max(mean(damage) for bonus in 0..budget)";
    let (shown, desk) = run(&[params, study].concat(), &[]);
    assert_has(&shown, "a figure holds at bonus = 2, most = 9 and budget = 3.");
    let chart = desk.read("reports/game/charts/damage_histogram.svg");
    assert!(chart.contains("At bonus = 2 and most = 9."), "{chart}");
    assert_has(&run(&[params, study].concat(), &["--set", "unused=8"]).0, "bonus = 2, unused = 8");
}

#[test]
fn truths_and_enums_are_put_in_words_but_labels_and_data_are_not() {
    let scenario = r#"
enum Tactic { CardsOnly, MagicFirst }
param tactic = CardsOnly
param bless = false
param hero = "McCall"
record damage = d6 + bless + 2 * (tactic == MagicFirst) + (hero == "McCall")
record drawn = pick([CardsOnly, CardsOnly, MagicFirst])
sweep tactic in Tactic, bless in [false, true] show damage
"#;
    let (shown, desk) = run(scenario, &[]);
    assert_has(&shown, "holds at tactic = Cards Only, bless = no and hero = McCall.");
    assert_has(&shown, "is highest for Magic First, bless = yes (7.5)");
    assert_has(&shown, "is most often Cards Only");
    assert!(!shown.contains("CardsOnly") && !shown.contains("false"), "{shown}");
    assert_has(&desk.read("reports/game/curves.csv"), "MagicFirst,true,");
    assert_has(&desk.read("reports/game/charts/damage_by_tactic_and_bless.svg"), "Average damage");
}

#[test]
fn best_play_is_among_the_answers_when_a_conclusion_quotes_it() {
    let game =
        "var face = d6\nlet again = choose(false, true)\nif again { face = d6 }\nrecord face\nplay to maximize face\n";
    let (shown, _) = run(&[game, "conclude \"It scores {mean(face)}.\""].concat(), &[]);
    assert_in_order(&shown, &["1. It scores 4.25.", "2. The best option for again is", "face is 3 or less", "Exact"]);
    let unnamed = game.replace("let again = choose(false, true)\nif again", "if choose(Hold, RollAgain) == RollAgain");
    let (shown, _) = run(&["enum Move { Hold, RollAgain }\n", &unnamed].concat(), &[]);
    assert!(
        ["Hold or Roll Again", "Roll Again or Hold"].iter().any(|it| shown.contains(&format!("the choice of {it}")))
    );
}

#[test]
fn ten_thousand_metrics_are_all_in_the_data_and_few_on_the_page() {
    let metrics: String = (0..10_000).map(|at| format!("record m{at} = {at}\n")).collect();
    let (shown, desk) = run(&(metrics + "conclude \"It is {mean(m9999)}.\""), &["--trials", "10"]);
    assert_in_order(&shown, &["It is 9999", "M9999", "no room here for 9,799 more metrics"]);
    assert_eq!(desk.read("reports/game/summary.csv").lines().count(), 1 + 10_000);
    assert!(desk.read("reports/game/report.html").len() < 2 << 20);
}

#[test]
fn the_largest_grid_is_all_in_the_data_and_thinned_on_the_page() {
    let scenario = "for a in 1..1000 { for b in 1..1000 { if (a + b) mod 50 == 0 { record x[a, b] = a + b + d2 } } }";
    let (_, desk) = run(scenario, &["--trials", "4"]);
    let summary = desk.read("reports/game/summary.csv");
    assert!(summary.lines().count() == 1 + 1000 * 1000 / 50 && summary.contains("x[1000,1000]"));
    assert!(desk.read("reports/game/report.html").len() < 1 << 20);
}
