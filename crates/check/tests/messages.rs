//! The checker's messages, and what it still finds after a mistake.

use std::io;
use std::path::Path;

use oddsmith_check::{Files, Scenario};

struct Units;

impl Files for Units {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Ok(b"Name,Ward,Save,Notes\nImp,,3+,\nOgre,4,5+,\n".to_vec())
    }

    fn rule_sets(&self) -> &[(&str, &str)] {
        &[]
    }
}

/// Each mistake's line, the text that it points at, and its words with its fix.
fn mistakes(text: &str) -> Vec<(usize, String, String)> {
    let Err(rejected) = Scenario::from_text("test.odds", text, &Units) else { return Vec::new() };
    let describe = |error: &oddsmith_syntax::Diagnostic| {
        let (span, fix) = (error.span.unwrap(), error.help.as_deref().unwrap_or(""));
        (rejected.sources.line(span), rejected.sources.snippet(span).into(), format!("{}: {fix}", error.message))
    };
    rejected.errors.iter().map(describe).collect()
}

fn places(text: &str) -> Vec<String> {
    mistakes(text).into_iter().map(|(line, spelt, _)| format!("{line} {spelt}")).collect()
}

#[test]
fn hints_do_not_mislead() {
    for (text, wanted, unwanted) in [
        ("let r = 5d10!>8", "5d10!(8..10)", "top"),
        ("let r = 1d10!1=10", "1d10!(10)", "!(1)"),
        ("const faces = [1, 2]; let r = 3d(faces)", "d[faces]", "sum"),
        ("let r = count(4d6!!>=7)", "4d6!! >= 7", "7.."),
        ("let r = d6!=6", "d6 != 6", "Avrae"),
        ("let r = d6 >= \"3+\"", "3, and not 3+", "roll"),
        ("table units = \"units.csv\"; let r = units[1].save == \"3+\"", "is the number 3", "roll"),
        ("table units = \"units.csv\"; let r = units[1].ward == \"-\"", "blank(", "roll"),
        ("var l = [1]; push(l, 1)", "put(", "define"),
        ("var l = [1]; l.pop()", "remove(", "define"),
    ] {
        let [(_, _, said)] = &mistakes(text)[..] else { panic!("{text}: {:?}", mistakes(text)) };
        assert!(said.contains(wanted) && !said.contains(unwanted), "{text}: {said}");
    }
}

#[test]
fn a_blank_cell_hides_no_mistake_behind_it() {
    for column in ["ward", "notes"] {
        let text = format!(
            "table units = \"units.csv\"\nif d2 == 1 {{\n  let w = units[1].{column}\n  record a = units[2].name + 1\n}}"
        );
        assert_eq!(places(&text), ["4 units[2].name"]);
    }
}

#[test]
fn the_parser_goes_on_and_the_checker_reads_the_rest() {
    let text = "let é = 1 +* 2\nfn f(x) {\n  let y = 3 d6\n  x.hpp\n}\ntype Foe { hp = 1 }\nlet b = f(Foe())\nlet c = )\nrecord z = typo";
    assert_eq!(places(text), ["1 *", "3 d6", "4 x.hpp", "8 )", "9 typo"]);
}

#[test]
fn a_name_that_could_not_be_read_causes_no_more_mistakes() {
    assert_eq!(places("var hp = 1 +* 2\nhp -= 1\nrecord hp"), ["1 *"]);
    assert_eq!(places("fn f(a b) { a }\nrecord x = f(1)"), ["1 b"]);
    assert_eq!(places("if d2 == 1 {\n  record x = 1\n"), ["1 {"]);
    assert_eq!(places("let a = nothing\nlet b = a.hp + a[1]\nrecord c = max(a)"), ["1 nothing"]);
}

#[test]
fn places_count_every_byte_of_the_text() {
    assert_eq!(places("\u{feff}# é\r\nlet a = 1 +* 2\r\nlet b = typo\rlet c = 3 d6"), ["2 *", "3 typo", "4 d6"]);
}

#[test]
fn every_cut_of_a_scenario_is_checked_without_a_panic() {
    let text = "title \"é\"\nenum E { A, B }\ntype T { n = 1, l = [] }\nparam p = A in E\nvar ts = [T() for i in 1..3]\n\
        fn f(t, k = 2) { for x in t.l { if x > k { return x } }; match p { A => 4d6ro1kh3, else => d[1, 2] } }\n\
        var pile = deck([A, B]); put(pile, draw(pile, 2)); say \"{len(pile)}\"\nrecord r[p] = f(pick(ts))\n\
        stat s = max(mean(r[A] if r[A] > 1) for p in E)\nvariant \"v\" { p = B }\nexpect s of \"v\" > 1\ntest \"t\" { assert true }";
    assert_eq!(places(text), [""; 0]);
    let cuts: Vec<usize> = text.char_indices().map(|(at, _)| at).collect();
    for pair in cuts.windows(2) {
        for broken in [text[..pair[0]].to_owned(), format!("{}{}", &text[..pair[0]], &text[pair[1]..])] {
            assert!(mistakes(&broken).iter().all(|(line, ..)| *line <= broken.lines().count().max(1)), "{broken}");
        }
    }
}
