//! The commands other than `run`.

use crate::{ATTACK, Desk, assert_close, assert_has};

#[test]
fn dice_are_set_side_by_side() {
    let desk = Desk::with(&[]);
    let shown = desk.ok(&["dice", "2d6", "d12", "d20 + 5 >= 15"]);
    let seven = shown.lines().find(|line| line.trim_start().starts_with("7 ")).unwrap();
    let figures: Vec<_> = seven.split_whitespace().filter(|word| word.ends_with('%')).collect();
    assert_eq!(figures, ["16.67%", "58.33%", "8.33%", "50.00%"]);
    assert_has(&shown, "The chance is 55%");
    let found = desk.json(&["dice", "4d6kh3", "3d6+2"]);
    assert_close(&found["runs"][0]["metrics"]["value"]["mean"], 15869.0 / 1296.0);
    assert_close(&found["runs"][1]["metrics"]["value"]["mean"], 12.5);
    assert_eq!(desk.json(&["dice", "3d6 - 3d6"])["runs"][0]["metrics"]["value"]["mean"], 0.0);
    assert!(desk.snapshot("").is_empty());
    assert_eq!(desk.run(&["dice", "4d6r1"]).status, 2);
}

#[test]
fn trace_tells_a_trial_that_meets_the_condition() {
    let desk = Desk::with(&[("attack.odds", ATTACK)]);
    assert_eq!(desk.ok(&["trace", "attack.odds", "--where", "roll == 20"]), "rolled 20\n\nroll = 20\nhits = true\n");
    assert_eq!(desk.run(&["trace", "attack.odds", "--where", "roll == 21", "--trials", "1000"]).status, 2);
}

#[test]
fn trace_tells_both_picks_that_were_made_at_once() {
    // More is always better for the player, so the picks are 3 and 10, whichever side is written first.
    let game =
        "at once {\n  let b = oppose(20, 10)\n  let a = choose(1, 2, 3)\n}\nrecord x = a + b\nplay to maximize x";
    let told = Desk::with(&[("game.odds", game)]).ok(&["trace", "game.odds"]);
    assert_has(&told, "line 2: oppose(20, 10) gives 10");
    assert_has(&told, "line 3: choose(1, 2, 3) gives 3");
}

#[test]
fn check_tells_a_failed_test_from_a_mistake() {
    let desk = Desk::with(&[
        ("good.odds", "test \"in range\" { assert d6 <= 6 }"),
        ("bad.odds", "test \"never six\" { assert d6 < 6 }"),
        ("broken.odds", "record x = y"),
    ]);
    assert_has(&desk.ok(&["check", "good.odds"]), "1 test passed");
    let failed = desk.run(&["check", "good.odds", "bad.odds"]);
    assert_eq!(failed.status, 1);
    assert_has(&failed.out, "never six");
    assert_eq!(desk.run(&["check", "."]).status, 2);
}

#[test]
fn a_new_scenario_runs_and_is_never_overwritten() {
    let desk = Desk::with(&[]);
    desk.ok(&["new", "boss_fight"]);
    assert_has(&desk.ok(&["run", "boss_fight.odds"]), "Boss fight");
    desk.write("boss_fight.odds", "mine");
    assert_eq!(desk.run(&["new", "boss_fight.odds"]).status, 2);
    assert_eq!(desk.read("boss_fight.odds"), "mine");
}

#[test]
fn every_shipped_scenario_can_be_started_from_with_just_the_files_that_it_reads() {
    let desk = Desk::with(&[]);
    let list = desk.ok(&["new"]);
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scenarios");
    let files = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let mut started = 0;
    for file in files.filter(|file| file.extension().is_some_and(|it| it == "odds")) {
        if oddsmith::Scenario::load(&file).unwrap().records_nothing() {
            continue;
        }
        let name = file.file_stem().unwrap().to_str().unwrap();
        let line = list.lines().find_map(|line| line.strip_prefix(&format!("{name} "))).expect(name);
        desk.ok(&["new", &format!("{name}/mine"), "--from", name]);
        let (copy, disk) = (format!("{name}/mine.odds"), oddsmith::Disk::default());
        assert_has(&desk.read(&copy), &format!("title \"{}\"", line.trim()));
        oddsmith::Scenario::load_from(&desk.path(&copy), &disk).unwrap();
        let read = disk.into_paths();
        assert!(desk.snapshot(name).keys().all(|written| read.iter().any(|path| path.ends_with(written))), "{name}");
        started += 1;
    }
    assert_eq!(started, oddsmith_scenarios::SCENARIOS.len());
}

#[test]
fn a_shipped_scenario_shares_its_files_but_overwrites_none() {
    let desk = Desk::with(&[("party.csv", "my own party")]);
    desk.ok(&["new", "--from", "best_triage"]);
    assert_has(&desk.ok(&["new", "--from", "rank_costs"]), "Wrote rank_costs.odds, encounters.odds.");
    let before = desk.snapshot("");
    assert_has(&desk.run(&["new", "--from", "party_vs_boss"]).err, "party.csv, and that name is taken");
    assert_has(&desk.run(&["new", "build", "--from", "best_build"]).err, "build.odds, and that name is taken");
    assert_has(&desk.run(&["new", "--from", "risk_batle"]).err, "similar value exists: 'risk_battle'");
    assert!(desk.snapshot("") == before);
}

#[test]
fn every_rule_set_is_listed_and_its_copy_checks() {
    let desk = Desk::with(&[]);
    let list = desk.ok(&["rules"]);
    for (name, _) in oddsmith_rules::RULE_SETS {
        assert_has(&list, name);
        desk.write("copy.odds", &desk.ok(&["rules", name]));
        desk.ok(&["check", "copy.odds"]);
    }
    assert_eq!(desk.run(&["rules", "nonesuch"]).status, 2);
}

#[test]
fn completions_know_the_options() {
    assert_has(&Desk::with(&[]).ok(&["completions", "bash"]), "--no-studies");
}
