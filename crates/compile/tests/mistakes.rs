//! Ordinary mistakes. Each message must point at the line, and say the cause and the fix.

mod support;

use support::{Folder, run};

/// A scenario whose last line is wrong, and words that the message must have.
const MISTAKES: &[(&str, &[&str])] = &[
    ("title “Duel”", &["curly quote", "straight quote"]),
    ("let a = 5 − 2", &["pasted minus sign", "hyphen"]),
    ("let a = 1\u{200b}", &["U+200B", "delete it"]),
    ("let a = d6\nif a > 1 && a < 5 { }", &["`&&`", "`and`"]),
    ("let a = d6\nif a = 3 { }", &["to compare, write =="]),
    ("let a = 6 < d10 < 9", &["write 6 < d10 and d10 < 9"]),
    ("let gold = [1,000]", &["comma splits this number"]),
    ("let dots = 3\nlet r = dotsd10", &["(dots)d10"]),
    ("let r = 3 d6", &["no spaces"]),
    ("let r = 2d6r1", &["2d6rr1", "2d6ro1"]),
    ("let r = 2d6ro<2", &["ro<=2", "ro<=1"]),
    ("let r = 5d10!>5", &["5d10!(5..", "5d10! > 5"]),
    ("let r = 5d10cs>=8", &["count(5d10 >= 8)"]),
    ("let r = d6!=6", &["d6 != 6", "d6!(6)"]),
    ("let r = 4d6d1", &["4d6dl1", "(4d6)d1"]),
    ("let r = d6rr(1..6)", &["for ever"]),
    ("let r = d0", &["count of sides is 0"]),
    ("let r = (d3 - 2)d6", &["count of dice is -1"]),
    ("let r = (d2 / 2)d6", &["0.5, which is not whole"]),
    ("output 3d6", &["record total = 3d6"]),
    ("recrod total = 3d6", &["did you mean `record`"]),
    ("var hp = 3\nhp - 1", &["thrown away", "hp -= 1"]),
    ("var hp = 3\nmax(hp, 0)", &["thrown away", "hp = max(hp, 0)"]),
    ("var hp = 3\nvar hp = 4", &["declared twice"]),
    ("var hp = 3\nhp = true", &["holds a number", "keeps its kind"]),
    ("let a = flor(1.5)", &["did you mean `floor`"]),
    ("fn f(skill) { skill }\nlet a = f(skil: 3)", &["did you mean `skill`"]),
    ("fn f(skill) { skill }\nlet a = f()", &["needs a `skill`"]),
    ("type Foe { armour = 1 }\nlet a = Foe().armor", &["did you mean `armour`"]),
    ("enum A { Cups }; enum B { Cups }\nlet a = Cups", &["A.Cups or B.Cups"]),
    ("enum A { X, Y }; enum B { P, Q }\nlet a = [X: 1, Y: 2][P]", &["its keys are values of A"]),
    ("enum A { X, Y }\nlet a = [X: 1]", &["no item for Y"]),
    ("let a = if d2 == 1 { 3 }", &["add an `else`"]),
    ("let a = match d6 { 1..5 => 0 }", &["no arm of this `match` takes 6"]),
    ("let a = (d2 == 1) == 1", &["compares true or false with a number"]),
    ("let a = [1, 2, 3][d4]", &["no item at position 4 of a list of 3"]),
    ("let a = sum(0%..100%)", &["needs a step"]),
    ("let a = chance(30)", &["this chance is 30", "30%"]),
    ("let a = pick([1, 2], weights: [0, d2 - 1])", &["every weight here is 0"]),
    ("let a = sqrt(d2 - 2)", &["sqrt(-1)"]),
    ("record x = exp(707 + d2)", &["too large to record"]),
    ("let a = ln(d2 - 1)", &["ln(0)"]),
    ("let a = min(x for x in [1] if x > d2)", &["no items"]),
    ("let a = roll(\"goblin\")", &["\"goblin\" does not spell dice"]),
    ("const a = d6", &["known before any roll"]),
    ("const a = b; const b = a", &["needs its own value"]),
    ("param skill = 30 in 3..20", &["`skill` cannot be 30"]),
    ("param foe = \"orc\" in [\"orc\", \"imp\"]\nlet a = foe == \"ork\"", &["did you mean `orc`"]),
    ("var pile = deck([1, 2])\ntake(pile, d3)", &["there is no 3 in this deck"]),
    ("let pile = deck([1, 2])\nlet a = draw(pile)", &["`pile` is a `let`"]),
    ("let hp = d6\nassert hp > 1, \"too low\"", &["too low (hp is 1)"]),
    ("fn f() { d6 }\nsay \"{f()}\"", &["may not roll"]),
    ("let a = choose(1, 2)", &["play to maximize"]),
    ("let a = d6\nbreak", &["not inside a loop"]),
    ("use \"missing.odds\" as rules", &["there is no file missing.odds"]),
];

/// The declarations before each change.
const FOES: &str =
    "type Foe { hp = 6 }\nfn wound(foe) { foe.hp -= 1 }\nfn first(side) { side[1] }\nvar foes = [Foe(), Foe()]\n";

/// Each with the hit points that it takes from `foes`.
const CHANGES_THAT_LAND: &[(&str, u32)] = &[
    ("wound(pick(foes))", 1),
    ("pick(foes).hp -= 1", 1),
    ("wound(first(foes))", 1),
    ("wound(if d2 == 1 { foes[1] } else { foes[2] })", 1),
    ("var foe = pick(foes); wound(foe)", 1),
    ("var foe = pick([f for f in foes if f.hp > 0]); wound(foe)", 1),
    ("var foe = first(foes); wound(foe)", 1),
    ("for foe in foes { var same = foe; wound(same) }", 2),
    ("for foe in [f for f in foes if f.hp > 0] { foe.hp -= 1 }", 2),
    ("for foe in join(foes, foes) { wound(foe) }", 4),
    ("fn all(side) { for foe in side { wound(foe) } }; all([foe for foe in foes if foe.hp > 0])", 2),
    ("wound(Foe()); wound(copy(foes[1])); wound(foes[d2]); var twin = copy(foes[1]); wound(twin)", 1),
];

/// Each would lose a change.
const LOST_CHANGES: &[&str] = &[
    "let foe = foes[1]; wound(foe)",
    "fn all(side) { for foe in side { wound(foe) } }; all([foes[1], Foe()])",
    "for foe in foes { foes = [it for it in foes if d2 == 1]; wound(foe) }",
    "fn kill(foe) { foes = [foes[2]]; wound(foe) }; kill(foes[1])",
];

fn message(text: &str) -> String {
    let message = run(text, &Folder(&[])).expect_err(text);
    assert!(message.contains(&format!("--> test.odds:{}:", text.lines().count())), "{message}");
    message
}

#[test]
fn each_mistake_gets_its_line_cause_and_fix() {
    for (text, words) in MISTAKES {
        let message = message(text);
        assert!(words.iter().all(|word| message.contains(word)), "wanted {words:?} in\n{message}");
    }
}

#[test]
fn a_change_is_never_lost_in_silence() {
    for text in LOST_CHANGES {
        let message = message(&format!("{FOES}{text}"));
        assert!(["lost", "copy", "cannot change", "replaced"].iter().any(|word| message.contains(word)), "{message}");
    }
    for (text, taken) in CHANGES_THAT_LAND {
        let text = format!("{FOES}{text}\nassert sum(foe.hp for foe in foes) == 12 - {taken}");
        assert_eq!(run(&text, &Folder(&[])), Ok(()));
    }
}

#[test]
fn several_mistakes_are_reported_at_once() {
    for text in ["let a = 1 +* 2\nlet b = 3 d6\nlet c = )", "let a = x\nlet b = y\nlet c = z"] {
        let message = run(text, &Folder(&[])).unwrap_err();
        assert!((1..=3).all(|line| message.contains(&format!("test.odds:{line}:"))), "{message}");
    }
}

#[test]
fn an_error_inside_a_rule_set_shows_the_calls_that_led_there() {
    let files = Folder(&[("rules.odds", "fn share(n) { 12 / n }\nfn loot(n) { share(n - 1) }")]);
    let message = run("use \"rules.odds\" as rules\nrecord gold = rules.loot(d3)", &files).unwrap_err();
    for place in ["divides by zero", "rules.odds:1:", "share(n - 1)", "test.odds:2:"] {
        assert!(message.contains(place), "{message}");
    }
}
