//! At each limit there is an answer, and past it a clear error. The caps on time and memory only stop a runaway.

use std::process::Command;

use crate::{Ended, finish};

const CAPS: &str = "ulimit -t 60 && ulimit -d 2500000 && exec \"$@\"";

fn capped(text: &str, args: &[&str]) -> Ended {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("limit.odds"), text).unwrap();
    if text.contains("huge.csv") {
        std::fs::write(folder.path().join("huge.csv"), vec![b'1'; 65 << 20]).unwrap();
    }
    let run =
        ["-c", CAPS, "sh", env!("CARGO_BIN_EXE_oddsmith"), "run", "limit.odds", "--format", "json", "--threads", "2"];
    finish(Command::new("sh").args(run).args(args).current_dir(folder.path()))
}

/// `text` must record `right = true`.
#[track_caller]
fn answers(text: &str) {
    let ended = capped(text, &["--trials", "10"]);
    assert_eq!(ended.status, Some(0), "{}", &ended.err[..ended.err.floor_char_boundary(500)]);
    let results: serde_json::Value = serde_json::from_str(&ended.out).unwrap();
    assert_eq!(results["runs"][0]["metrics"]["right"]["mean"], 1.0);
}

#[track_caller]
fn refuses(text: &str, args: &[&str], cause: &str) {
    let ended = capped(text, args);
    assert!(
        ended.status == Some(2) && ended.err.contains(cause),
        "{:?}: {}",
        ended.status,
        &ended.err[..ended.err.floor_char_boundary(500)]
    );
}

#[test]
fn the_size_of_a_file() {
    answers(&format!(
        "var x = d2 * 0\n{}record right = x == 100000",
        "x += 1 # and a remark to fill the line\n".repeat(100_000)
    ));
    refuses(&"# remark\n".repeat(500_000), &[], "larger than 4 MB");
    refuses("table rows = \"huge.csv\"", &[], "larger than 64 MB");
}

#[test]
fn nesting() {
    let nested = |open: &str, middle: &str, close: &str, depth: usize| {
        format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
    };
    answers(&format!("record right = {} == 1", nested("(", "1", ")", 200)));
    for open in ["if d2 > 0 {\n", "if d1000000 > 1 {\n", "repeat d2 * 0 + 1 {\n", "while x < d2 * 0 + 1 {\n"] {
        answers(&format!("var x = d2 * 0\n{}\nrecord right = x == 1", nested(open, "x += 1", "}", 199)));
    }
    for (open, close) in
        [("(", ")"), ("[", "]"), ("-", ""), ("not ", ""), ("if true { ", "}"), ("2 ^ ", ""), ("f(", ")")]
    {
        refuses(&format!("let x = {}", nested(open, "1", close, 100_000)), &[], "nested more than 200");
    }
}

#[test]
fn calls() {
    let chain = |count: usize, body: &dyn Fn(usize) -> String| {
        (1..=count).map(|at| format!("fn f{at}() {{ {} }}\n", body(at - 1))).collect::<String>()
            + &format!("fn f0() {{ d2 }}\nrecord right = f{count}() > 0")
    };
    answers(&chain(200, &|below| format!("f{below}()")));
    refuses(&chain(20_000, &|below| format!("f{below}()")), &[], "too deep");
    refuses(&chain(60, &|below| format!("f{below}() + f{below}()")), &[], "too large");
}

#[test]
fn dice_and_sides() {
    answers(
        "record right = abs(100000d6 - 350000) < 5000 and d1000000000 >= 1 and count(100000d1000000000 > 0) == 100000",
    );
    refuses("record x = 100001d6", &[], "100,000 dice");
    refuses("record x = (d2 * 100000)d6", &[], "100,000 dice");
    refuses("record x = d1000000001", &[], "a billion sides");
}

#[test]
fn items() {
    answers(
        "var xs = [i for i in 1..100000]\nrepeat 1000 { xs[d100000] += 1 }\nrecord right = sum(xs) == 5000050000 + 1000",
    );
    answers(
        "var pile = deck(1..100000)\nlet hand = draw(pile, 20)\nrecord right = len(pile) == 99980 and min(hand) >= 1",
    );
    refuses("let xs = [i for i in 1..100001]\nrecord x = pick(xs)", &[], "100,000 items");
    refuses("let xs = [[0 for i in 1..1e9] for j in 1..1e9]", &[], "100,000 items");
    refuses("var xs = [1]\nwhile true { xs = join(xs, [d2]) }", &["--trials", "10"], "100,000 items");
    refuses("var n = 0\nwhile true { n += 1; record x[n] = n }", &["--trials", "10"], "keys up to 100,000");
}

#[test]
fn loop_rounds() {
    answers("var n = 0\nrepeat 10000000 { n += d2 }\nrecord right = abs(n - 15000000) < 20000");
    // A snapshot of a whole list takes no rounds.
    let snapshots = "repeat 600 { let before = xs; xs[d20000] += 1; n += before[d20000] <= 600 }";
    answers(&format!("var xs = [0 for i in 1..20000]\nvar n = 0\n{snapshots}\nrecord right = n == 600"));
    refuses("var n = 0\nwhile n >= 0 { repeat d4 { n += d6 } }\nrecord n", &[], "limit.odds:2:");
    refuses("fn f() { var n = 0; while n >= 0 { n += 1 }; n }\nconst c = f()", &[], "after 10 million rounds");
}

#[test]
fn states_and_runs() {
    let wide = "var gold = [0 for i in 1..12]\nrepeat 200 { gold[d12] += d100 }\nrecord richest = max(gold)";
    refuses(wide, &["--engine", "exact"], "gold");
    refuses("param a = 1\nparam b = 1\nrecord x = a + b\nsweep a in 1..1000, b in 1..101", &[], "100,000");
}
