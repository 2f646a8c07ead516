//! `--watch` and Ctrl-C.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::{ATTACK, Desk, assert_has};

/// The program while it runs, with both of its outputs as one list of lines.
struct Running {
    child: Child,
    lines: Receiver<String>,
}

impl Running {
    fn start(desk: &Desk, args: &[&str]) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let child = desk.command(args).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || BufReader::new(reader).lines().try_for_each(|line| sender.send(line.unwrap())));
        Self { child, lines }
    }

    /// All that it prints until a line that has `wanted`.
    fn until(&self, wanted: &str) -> String {
        let mut text = String::new();
        while !text.contains(wanted) {
            text += &self
                .lines
                .recv_timeout(Duration::from_secs(60))
                .unwrap_or_else(|_| panic!("no {wanted:?} in:\n{text}"));
            text.push('\n');
        }
        text
    }

    fn interrupt(&mut self) -> Option<i32> {
        self.signal("INT")
    }

    fn signal(&mut self, name: &str) -> Option<i32> {
        assert!(
            Command::new("sh").args(["-c", &format!("kill -{name} {}", self.child.id())]).status().unwrap().success()
        );
        self.child.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

#[test]
fn ctrl_c_leaves_the_last_report_whole() {
    let desk = Desk::with(&[("attack.odds", ATTACK)]);
    desk.ok(&["run", "attack.odds"]);
    let before = desk.snapshot("reports");
    let mut running =
        Running::start(&desk, &["run", "attack.odds", "--sweep", "bonus=0..10 step 0.01", "--trials", "1e11"]);
    assert_has(&running.until("to do"), "1,001 runs");
    assert_eq!(running.interrupt(), Some(130));
    assert!(desk.snapshot("reports") == before);
}

#[test]
fn a_watch_follows_rule_sets_and_outlives_mistakes() {
    let desk = Desk::with(&[
        ("game.odds", "use \"rules/house.odds\" as house\nrecord damage = house.hit()"),
        ("rules/house.odds", "fn hit() { d6 }"),
    ]);
    // Editors save by putting a new file in the old one's place.
    let save = |text| {
        desk.write("rules/saving", text);
        std::fs::rename(desk.path("rules/saving"), desk.path("rules/house.odds")).unwrap();
    };
    let mut running = Running::start(&desk, &["run", "game.odds", "--watch"]);
    running.until("Watching");
    save("fn hit() { d6 + }");
    assert_has(&running.until("Watching"), "house.odds:1");
    assert_has(&desk.read("reports/game/live.js"), "house.odds:1");
    save("fn hit() { d6 + 2 }");
    let shown = running.until("Watching");
    assert_eq!(
        shown.lines().rfind(|line| line.contains("damage")).unwrap().split_whitespace().collect::<Vec<_>>(),
        ["damage", "3.50", "5.50", "+2"]
    );
    assert_eq!(running.interrupt(), Some(130));
    assert!(!desk.path("reports/game/live.js").exists() && !desk.read("reports/game/report.html").contains("live.js"));
}

#[test]
fn a_watch_hears_a_table_whose_folder_is_made_again() {
    let scenario = "table foes = \"data/foes.csv\"\nrecord health = foes[1].health";
    let desk = Desk::with(&[("game.odds", scenario), ("data/foes.csv", "name,health\nImp,3\n")]);
    let running = Running::start(&desk, &["run", "game.odds", "--watch"]);
    running.until("Health is 3");
    running.until("Watching");
    std::fs::remove_dir_all(desk.path("data")).unwrap();
    running.until("foes.csv");
    for health in [7, 9] {
        desk.write("data/foes.csv", &format!("name,health\nImp,{health}\n"));
        running.until(&format!("Health is {health}"));
    }
}

#[test]
fn closing_the_terminal_leaves_a_plain_page() {
    let desk = Desk::with(&[("attack.odds", ATTACK)]);
    for signal in ["HUP", "TERM"] {
        let mut running = Running::start(&desk, &["run", "attack.odds", "--watch"]);
        running.until("Watching for changes");
        let live = desk.read("reports/attack/report.html");
        running.signal(signal);
        let plain = desk.read("reports/attack/report.html");
        assert!(plain.len() < live.len() && !desk.path("reports/attack/live.js").exists());
    }
}

#[test]
fn a_mistake_on_the_first_run_is_shown_on_a_page() {
    let desk = Desk::with(&[]);
    let watch_a_mistake = || {
        desk.write("attack.odds", "record x = oops");
        let running = Running::start(&desk, &["run", "attack.odds", "--watch"]);
        running.until("Watching");
        assert_has(&desk.read("reports/attack/live.js"), "attack.odds:1");
        assert_eq!(desk.read("reports/attack/report.html").matches("<script id=\"live\">").count(), 1);
        running
    };
    watch_a_mistake().interrupt();
    assert!(!desk.path("reports/attack/report.html").exists());

    let mut running = watch_a_mistake();
    assert_has(&desk.read("reports/attack/report.html"), "No report yet");
    desk.write("attack.odds", ATTACK);
    running.until("Report: ");
    running.interrupt();
    let good = desk.snapshot("reports");

    watch_a_mistake().signal("KILL");
    let mut running = watch_a_mistake();
    assert_has(&desk.read("reports/attack/report.html"), "55%");
    running.interrupt();
    assert!(desk.snapshot("reports") == good);
}

#[test]
fn a_watched_index_says_so_when_no_scenario_runs() {
    let desk = Desk::with(&[("game/attack.odds", ATTACK)]);
    let running = Running::start(&desk, &["run", "game", "--watch"]);
    running.until("Watching");
    desk.write("game/attack.odds", "record x = oops");
    running.until("oops");
    running.until("Watching");
    assert_has(&desk.read("reports/index.html"), "could not be run");
}

#[test]
fn the_end_of_a_watch_leaves_a_later_runs_report_alone() {
    let desk = Desk::with(&[("attack.odds", ATTACK)]);
    let mut running = Running::start(&desk, &["run", "attack.odds", "--watch"]);
    running.until("Watching");
    desk.ok(&["run", "attack.odds", "--set", "bonus=9"]);
    let later = desk.snapshot("reports");
    running.interrupt();
    assert!(desk.snapshot("reports") == later);
}
