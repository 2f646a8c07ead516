//! What becomes of the files in a report's folder.

use crate::{ATTACK, Desk, assert_has};

#[test]
fn stale_files_go_and_the_users_own_stay() {
    let desk = Desk::with(&[("attack.odds", ATTACK)]);
    desk.ok(&["run", "attack.odds", "--sweep", "bonus=0..2"]);
    desk.write("reports/attack/charts/mine.svg", "mine");
    desk.ok(&["run", "attack.odds"]);
    assert!(
        !desk.path("reports/attack/charts/hits_by_bonus.svg").exists() && !desk.path("reports/attack/curves").exists()
    );
    assert_eq!(desk.read("reports/attack/charts/mine.svg"), "mine");
}

#[test]
fn a_users_file_in_the_way_is_an_error_and_is_kept() {
    let desk = Desk::with(&[("attack.odds", ATTACK), ("out/summary.csv", "my budget")]);
    let before = desk.snapshot("out");
    let ended = desk.run(&["run", "attack.odds", "--out", "out"]);
    assert_eq!(ended.status, 2);
    assert_has(&ended.err, "summary.csv is in the way");
    assert_eq!(desk.snapshot("out"), before);
}

#[test]
fn a_failed_run_leaves_the_last_report_whole() {
    let desk = Desk::with(&[("attack.odds", ATTACK)]);
    desk.ok(&["run", "attack.odds"]);
    // This stops the run only after some of the files have been swapped.
    desk.write("reports/attack/curves", "a file where a folder is needed");
    let before = desk.snapshot("reports");
    assert_eq!(desk.run(&["run", "attack.odds", "--sweep", "nothing=1"]).status, 2);
    let ended = desk.run(&["run", "attack.odds", "--sweep", "bonus=0..2"]);
    assert_eq!(ended.status, 2);
    assert_has(&ended.err, "cannot write the report");
    assert!(desk.snapshot("reports") == before);
}

#[test]
#[cfg(windows)]
fn a_table_that_is_open_in_excel_is_named_and_nothing_is_left_behind() {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARE_READ: u32 = 1;
    let desk = Desk::with(&[("attack.odds", ATTACK)]);
    desk.ok(&["run", "attack.odds"]);
    let (before, table) = (desk.snapshot("reports"), desk.path("reports/attack/histograms.csv"));
    let excel = std::fs::File::options().read(true).write(true).share_mode(SHARE_READ).open(table).unwrap();
    assert_has(&desk.run(&["run", "attack.odds", "--set", "bonus=9"]).err, "histograms.csv");
    drop(excel);
    assert!(desk.snapshot("reports") == before);
    desk.ok(&["run", "attack.odds", "--set", "bonus=9"]);
}

#[test]
fn a_list_that_points_outside_its_folder_removes_nothing() {
    let desk = Desk::with(&[("attack.odds", ATTACK), ("reports/attack/.oddsmith", "../../attack.odds\n")]);
    desk.ok(&["run", "attack.odds"]);
    assert_eq!(desk.read("attack.odds"), ATTACK);
}

#[test]
fn scenarios_with_one_name_keep_their_own_reports() {
    let desk = Desk::with(&[("fire/duel.odds", "record heat = d6"), ("ice/duel.odds", "record cold = d6")]);
    for scenario in ["fire/duel.odds", "ice/duel.odds", "./fire/../fire/duel.odds", "."] {
        desk.ok(&["run", scenario]);
    }
    assert_has(&desk.read("reports/duel/summary.csv"), "heat");
    assert_has(&desk.read("reports/ice-duel/summary.csv"), "cold");
    assert_eq!(
        std::fs::read_dir(desk.path("reports"))
            .unwrap()
            .filter(|entry| entry.as_ref().unwrap().path().is_dir())
            .count(),
        2
    );
}

#[test]
fn a_folder_gets_an_index_and_goes_on_past_a_mistake() {
    let desk = Desk::with(&[
        ("game/a.odds", "record x = oops"),
        ("game/b.odds", ATTACK),
        ("game/rules.odds", "fn f() { d6 }"),
    ]);
    let ended = desk.run(&["run", "game"]);
    assert_eq!(ended.status, 2);
    assert_has(&ended.err, "a.odds:1");
    let index = desk.read("reports/index.html");
    assert_has(&index, "href=\"b/report.html?index\"");
    assert!(index.contains("could not be run") && !index.contains("rules.odds"));
    desk.write("game/a.odds", ATTACK);
    assert_eq!(desk.json(&["run", "game"]).as_array().unwrap().len(), 2);
}

#[test]
fn a_file_that_the_user_changed_is_theirs() {
    let desk = Desk::with(&[("attack.odds", ATTACK)]);
    desk.ok(&["run", "attack.odds", "--sweep", "bonus=0..2"]);
    let (chart, summary) = ("reports/attack/charts/hits_by_bonus.svg", "reports/attack/summary.csv");
    desk.write(chart, "touched up for print");
    // Version control on Windows does this to every file.
    desk.write(summary, &desk.read(summary).replace("\r\n", "\n").replace('\n', "\r\n"));
    desk.ok(&["run", "attack.odds"]);
    desk.write(summary, "with my notes");
    let ended = desk.run(&["run", "attack.odds"]);
    assert_has(&ended.err, "summary.csv is in the way of the report, and has been changed");
    assert_eq!([chart, summary].map(|path| desk.read(path)), ["touched up for print", "with my notes"]);
}

#[test]
fn a_list_without_checksums_still_says_which_files_are_ours() {
    let list = "# scenario: attack.odds\nold.csv\nsummary.csv\n";
    let old = [("reports/attack/.oddsmith", list), ("reports/attack/old.csv", ""), ("reports/attack/summary.csv", "")];
    let desk = Desk::with(&[&old[..], &[("attack.odds", ATTACK)]].concat());
    desk.ok(&["run", "attack.odds"]);
    assert!(!desk.path("reports/attack/old.csv").exists() && desk.read("reports/attack/summary.csv").contains("hits"));
}

#[test]
fn an_empty_scenario_is_an_error_and_replaces_no_report() {
    let desk = Desk::with(&[("attack.odds", ATTACK)]);
    desk.ok(&["run", "attack.odds"]);
    let before = desk.snapshot("reports");
    desk.write("attack.odds", "");
    let ended = desk.run(&["run", "attack.odds"]);
    assert!(ended.status == 2 && ended.err.contains("records nothing") && desk.snapshot("reports") == before);
}

#[test]
fn scenarios_with_one_name_keep_their_own_reports_when_run_at_once() {
    let names = ["a", "b", "c", "d"].map(|folder| format!("{folder}/duel.odds"));
    let desk = Desk::with(&names.each_ref().map(|name| (&**name, "record x = 1")));
    let runs = names.map(|name| desk.command(&["run", &name]).stdout(std::process::Stdio::null()).spawn().unwrap());
    assert!(runs.map(|mut run| run.wait().unwrap().success()) == [true; 4]);
    assert_eq!(std::fs::read_dir(desk.path("reports")).unwrap().count(), 4);
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_that_is_killed_while_it_replaces_a_report_leaves_a_whole_one() {
    let text =
        |bonus: usize| format!("param p = 1\nrecord a = {bonus} + p\nrecord b = d2\nsweep p in 1..{}", 2 + bonus);
    let desk = Desk::with(&[]);
    let shown = || {
        let mut files = desk.snapshot("reports/x");
        files.retain(|path, _| !path.to_string_lossy().starts_with(".oddsmith"));
        files
    };
    let reports = [0, 1].map(|bonus| {
        desk.write("x.odds", &text(bonus));
        desk.ok(&["run", "x.odds"]);
        shown()
    });
    for attempt in 0..6 {
        desk.write("x.odds", &text(attempt % 2));
        let mut run = desk.command(&["run", "x.odds"]).stdout(std::process::Stdio::null()).spawn().unwrap();
        // The renames come just after the twin appears.
        while run.try_wait().unwrap().is_none() && !desk.path("reports/.x.oddsmith-twin").exists() {}
        std::thread::sleep(std::time::Duration::from_micros(100 * attempt as u64));
        _ = (run.kill(), run.wait());
        assert!(reports.contains(&shown()));
        desk.ok(&["run", "x.odds"]);
        assert!(shown() == reports[attempt % 2] && desk.snapshot("reports").len() == shown().len() + 1);
    }
}
