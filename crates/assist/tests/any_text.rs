//! Real scenarios as they are typed from the top, and with a letter missing. Every answer must lie inside the text.

use std::path::{Path, PathBuf};
use std::{fs, io};

use oddsmith_assist::{Analysis, Files};
use oddsmith_syntax::Piece;

struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(path)
    }

    fn rule_sets(&self) -> &[(&str, &str)] {
        oddsmith_rules::RULE_SETS
    }
}

/// Each part of the grammar, in few letters, some of them long ones.
const DENSE: &str = "\u{feff}## é\r\ntitle \"é{\"\nenum E { A, B }\ntype T { ñ = 1, l = [] }\nparam p = A in E # 🎲\nvar ts = [T(ñ: i) for i in 1..3]\n\
    fn f(t, k = 2) {\n for x in t.l { if x > k { return x } }\n match p { A => (k)d6ro<=1!(6)kh3, else => d[1, 2] }\n}\n\
    at once { let a = choose(E); let b = oppose(E) }\nsay \"{len(ts[2..])}\\\"\"\nrecord r[p] as \"R\" = f(pick(ts))\nrecord w = a == b\n\
    play to maximize w\nstat s = max(mean(r[A] if w) for p in E)\nvariant \"v\" { p = B }\nexpect s of \"v\" > s with (p = A)\n\
    sweep p in E show w\nbalance p in E until s == 1\nmetagame s for p in E against p\nconclude \"{if s > 1 { \"{s}\" }}\"\ntest \"t\" { assert true }";

fn scenario(name: &str) -> (PathBuf, String) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../scenarios").join(name).canonicalize().unwrap();
    let text = fs::read_to_string(&path).unwrap();
    (path, text)
}

/// One that is inside a letter or past the end stays so, more or less.
fn unit(text: &str, byte: usize) -> usize {
    let start = text.floor_char_boundary(byte);
    text[..start].encode_utf16().count() + byte - start
}

/// Hovers at every offset, and completes at the `cursors`, which count bytes.
fn ask(path: &Path, text: &str, cursors: impl IntoIterator<Item = usize>) {
    let analysis = Analysis::new(path, path, text, &Disk);
    let units: Vec<_> = text.encode_utf16().collect();
    let is_text = |from, to| units.get(from..to).is_some_and(|it| String::from_utf16(it).is_ok());
    let colours = analysis.colours();
    assert!(colours.iter().all(|it| it.from < it.to && is_text(it.from, it.to)), "{text}");
    assert!(colours.windows(2).all(|pair| pair[0].to <= pair[1].from), "{text}");
    for at in 0..units.len() + 2 {
        assert!(analysis.hover(at).is_none_or(|it| is_text(it.from, it.to)), "{at} of {text}");
    }
    for at in cursors.into_iter().map(|at| unit(text, at)) {
        let from = analysis.complete(at, &Disk).map_or(0, |it| it.from);
        assert!(from <= at && is_text(0, from), "{at} of {text}");
    }
}

#[test]
fn every_prefix_and_every_slip_has_answers() {
    let path = Path::new("dense.odds");
    ask(path, DENSE, 0..DENSE.len() + 2);
    for (at, letter) in DENSE.char_indices() {
        ask(path, &DENSE[..at], [at]);
        ask(path, &[&DENSE[..at], &DENSE[at + letter.len_utf8()..]].concat(), [at]);
    }
}

#[test]
fn a_line_that_starts_with_the_wrong_sort_of_item_ends() {
    for opening in ["enum E { A", "type T { a = 1", "fn f(a", "let x = [A: 1", "let x = f(1", "variant \"V\" { a = 1"] {
        for item in ["5", "\"five\"", "2d6", "b\n  c"] {
            let text = format!("{opening}\n  {item}\n  {item}");
            ask(Path::new("draft.odds"), &text, [text.len()]);
        }
    }
}

#[test]
fn real_scenarios_have_answers_as_they_are_typed() {
    for name in ["classics/deck_builder.odds", "gieden/gathering.odds"] {
        let (path, text) = scenario(name);
        text.char_indices().for_each(|(at, _)| ask(&path, &text[..at], [at]));
    }
}

#[test]
fn every_word_of_a_real_scenario_is_known() {
    for name in [
        "classics/adventuring_day.odds",
        "classics/card_reward.odds",
        "elethian/delta_vs_charlie.odds",
        "gieden/rank_costs.odds",
    ] {
        let (path, text) = scenario(name);
        let analysis = Analysis::new(&path, &path, &text, &Disk);
        for (range, piece) in oddsmith_syntax::pieces(&text) {
            let needs_help = matches!(piece, Piece::Name | Piece::Reserved | Piece::Dice);
            assert_eq!(
                analysis.hover(unit(&text, range.start)).is_some(),
                needs_help,
                "{name}: {} at {range:?}",
                &text[range.clone()]
            );
        }
    }
}
