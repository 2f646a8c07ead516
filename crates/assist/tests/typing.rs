//! What an editor is told, above all of text that is half typed. `‸` marks the cursor.

use std::io;
use std::path::Path;

use oddsmith_assist::{Analysis, Category, Files, Mistake};
use oddsmith_check::Scenario;
use oddsmith_check::builtin::{BUILTINS, FIGURES, Signature};

const MAIN: &str = "main.odds";

struct Folder;

impl Files for Folder {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let text = match path.to_str() {
            Some("units.csv") => "Name,Max HP,Tag\nImp,4,Flying\nRed Ogre,30,Big\nBat,1,Flying\n",
            Some("guns.csv") => "Name,Shots\n\"12\"\" gun\",1\n{W} bolt,2\n",
            Some("house.odds") => "# Our own rules.\nparam edge = 2\nfn hurt(it) { it.hp -= edge }",
            Some(MAIN) => {
                "use \"house.odds\" as house\ntype Foe { hp = 1, rage = 0 }\nvar foe = Foe()\nhouse.hurt(foe)"
            }
            _ => return Err(io::ErrorKind::NotFound.into()),
        };
        Ok(text.into())
    }

    fn rule_sets(&self) -> &[(&str, &str)] {
        oddsmith_rules::RULE_SETS
    }
}

const WORLD: &str = r#"use gieden { target = 7 }
table units = "units.csv"
## How good the heroes are.
param skill = 12 in 3..18
param boss = units["Imp"] in units
enum Suit { Cups, Wands }
type Hero {
  hp = 9   # what is left
  suit = Cups
}
type Card { cost = 1, damage = 3 }
var party = [Hero(), Hero()]
var pile = deck([Card()])
# The one to heal.
fn weakest(least = 1) { best(hero for hero in party, by: -hero.hp) }
record wins = weakest().hp > d6
variant "Old hand" { skill = 16 }
stat rate = prob(wins)
"#;

fn analysis(path: &str, marked: &str) -> (Analysis, usize) {
    let at = marked.split_once('‸').expect("it has a cursor").0.encode_utf16().count();
    (Analysis::new(Path::new(MAIN), Path::new(path), &marked.replace('‸', ""), &Folder), at)
}

fn offered_in(path: &str, marked: &str) -> Vec<String> {
    let (analysis, at) = analysis(path, marked);
    analysis.complete(at, &Folder).into_iter().flat_map(|it| it.options).map(|it| it.label).collect()
}

/// The same at the end of the file, and with more lines after it.
fn offered(marked: &str) -> Vec<String> {
    let last = offered_in(MAIN, &format!("{WORLD}{marked}"));
    for below in ["\nweakest(2).hp = 1\n", "\nif d2 == 1 { say \"no\" }\n"] {
        assert_eq!(offered_in(MAIN, &format!("{WORLD}{marked}{below}")), last, "{marked}{below}");
    }
    last
}

#[test]
fn a_dot_offers_the_fields_of_what_stands_before_it() {
    for marked in [
        "party[1].‸",
        "party[1].h‸",
        "let x = weakest().‸",
        "let x = max(0, pick(party).‸",
        "if party[1].‸",
        "while party[1].hp > 0 and party[2].in‸",
        "for it in party {\n  it.‸\n}",
        "for it in party {\n  if it.‸\n  it.hp = 0\n}",
        "for it in party {\n  if d2 == 1 {\n    it.‸",
        "for it in party { match it.‸ }",
        "let x = sum(it.‸ for it in party)",
        "let x = [it.hp for it in party if it.‸",
        "let x = sorted(it for it in party, by: it.‸)",
        "say \"left: {party[1].‸",
        "say \"left: {party[1].‸} of 9\"",
        "let x = (party[1].‸)d6",
        "fn heal(it) {\n  it.‸\n}\nheal(party[1])",
        "fn heal(it) {\n  it.‸\nheal(party[1])",
        "fn uncalled(hero) { hero.‸ }",
        "let x = sum(hero.‸",
    ] {
        assert_eq!(offered(marked), ["hp", "suit"], "{marked}");
    }
    for (marked, wanted) in [
        ("let x = draw(pile).‸", &["cost", "damage"][..]),
        ("let x = units[\"Imp\"].‸", &["name", "max_hp", "tag"]),
        ("sweep boss.‸", &["name", "max_hp", "tag"]),
        ("let x = Suit.‸", &["Cups", "Wands"]),
        ("let x = skill.‸", &[]),
        ("let x = 1.‸", &[]),
        ("let x = party.‸", &[]),
    ] {
        assert_eq!(offered(marked), wanted, "{marked}");
    }
}

#[test]
fn each_place_offers_what_can_stand_there() {
    for (marked, wanted, unwanted) in [
        ("‸", "record param sweep party weakest shuffle", "break until prob wins"),
        ("repeat 2 { re‸ }", "record return break party", "param sweep"),
        ("let x = ‸", "party skill units Cups Hero count if never gieden", "x record prob wins target"),
        ("fn f(a) {\n  let b = 1\n  if a { let c = 2 }\n  b + ‸\n  let e = 3\n}", "a b party", "c e hero least"),
        ("const c = s‸", "skill", "party"),
        ("let x = gieden.‸", "target successes Caster", "skill"),
        ("let x = Hero(‸", "hp suit skill", "cost"),
        ("let x = weakest(le‸", "least len", "hp"),
        ("let x = pick(party, w‸)", "weights", "by"),
        ("use ‸", "gieden gurps", "skill"),
        ("use gurps as g { ‸ }", "", "skill party target"),
        ("use gieden as g {\n  t‸\n  die = 8\n}", "target successes", "skill Caster"),
        ("sweep ‸", "skill boss gieden", "units wins party"),
        ("sweep skill in 1..2, gieden.‸", "target", "Caster"),
        ("sweep skill in 1..2 sh‸", "show step", "until skill"),
        ("sweep skill in 1..2 show ‸", "wins rate prob", "party draw"),
        ("variant \"New\" { ‸ }", "skill", "wins"),
        ("stat s = mean(‸", "wins skill", "party"),
        ("stat s = rate with (‸", "skill", "wins"),
        ("stat s = max(rate for ‸", "skill", "wins"),
        ("conclude \"It is {‸", "rate prob", "party"),
        ("conclude \"It is {if r‸}\"", "rate prob", "party"),
        ("balance skill in 1..9 u‸", "until", "show units"),
        ("stat s = max(\n  rate w‸\n)", "with", "wins"),
        ("metagame rate f‸", "for", "skill"),
        ("metagame rate for skill in 3..5 a‸", "against", "skill"),
        ("use \"house.odds\" a‸", "as", "and"),
        ("play to m‸", "maximize minimize", "mod"),
        ("play to maximize ‸", "wins", "skill"),
        ("record pa‸", "party wins", "pa"),
        ("if skill > 1 an‸", "and", "any"),
    ] {
        let all = offered(marked);
        let has = |name: &str| all.iter().any(|it| it == name);
        assert!(!all.is_empty() && wanted.split_whitespace().all(has), "{marked}: {all:?}");
        assert!(!unwanted.split_whitespace().any(has), "{marked}: {all:?}");
    }
}

#[test]
fn quotes_offer_rows_cells_and_variants() {
    assert_eq!(offered("let x = units[\"‸\"]"), ["Imp", "Red Ogre", "Bat"]);
    assert_eq!(offered("let x = units[\"Red O‸"), ["Imp", "Red Ogre", "Bat"]);
    assert_eq!(offered("if boss.tag == \"‸\""), ["Flying", "Big"]);
    assert_eq!(offered("stat s = rate of \"O‸\""), ["Old hand"]);
}

#[test]
fn a_row_is_offered_as_it_must_be_written() {
    let table = "table guns = \"guns.csv\"\nrecord shots = guns[\"";
    let rows = offered(&format!("{table}‸\"]"));
    assert_eq!(rows, ["12\\\" gun", "{{W}} bolt"]);
    for row in rows {
        assert!(Scenario::from_text(MAIN, &format!("{table}{row}\"].shots"), &Folder).is_ok(), "{row}");
    }
}

#[test]
fn nothing_is_offered_for_a_new_name_or_inside_words_numbers_and_dice() {
    for marked in [
        "let s‸",
        "var s‸ = 1",
        "param s‸",
        "fn s‸",
        "fn f(s‸",
        "for s‸",
        "type T { s‸",
        "enum E { A, C‸ }",
        "stat s‸",
        "# the s‸",
        "say \"the s‸",
        "let x = 12‸",
        "let x = 4d6k‸",
        "let x = units[\"Imp\"‸]",
    ] {
        assert_eq!(offered(marked), [""; 0], "{marked}");
    }
}

#[test]
fn a_rule_set_is_read_as_the_scenario_uses_it() {
    assert_eq!(offered_in("house.odds", "\u{feff}fn hurt(it) { it.‸ }"), ["hp", "rage"]);
    assert_eq!(offered_in("other.odds", "type T { a = 1 }\nfn f() { T().‸ }"), ["a"]);
}

#[test]
fn hover_says_what_a_thing_is() {
    for (marked, title, doc) in [
        ("let x = sk‸ill +", "param skill = 12 in 3..18", "A number.\nHow good the heroes are."),
        ("let x = (‸party)", "var party", "A list of Hero, with the fields `hp`, `suit`."),
        ("party[1].hp‸", "Hero.hp = 9", "A number.\nwhat is left"),
        ("wea‸kest(", "fn weakest(least = 1)", "Gives a record of Hero.\nThe one to heal."),
        ("let x = boss.t‸ag", "units.tag", "A column of units, each cell a label, such as Flying, Big."),
        ("let x = un‸its", "table units = \"units.csv\"", "3 rows, with the columns `name`, `max_hp`, `tag`."),
        ("let x = Wa‸nds", "Suit.Wands", "A value of Suit: `Cups`, `Wands`."),
        ("expect prob(wi‸ns) >", "record wins", "A metric: true or false in each trial."),
        ("let x = fl‸oor(1)", "floor(x)", "Rounds down."),
        ("let x = 1 + 4d6k‸h3 *", "4d6kh3", "The sum of the highest 3 of 4 dice with 6 sides."),
        ("let x = (d‸4)d6", "d4", "One die with 4 sides."),
        ("rep‸eat", "repeat 3 { hp -= d6 }", "Goes round so many times."),
        (
            "let x = gieden.tar‸get",
            "param gieden.target = 6 in 1..20",
            "A number.\nThe number that each die is rolled against.\nA `use` line sets `target = 7`.",
        ),
    ] {
        let (analysis, at) = analysis(MAIN, &format!("{WORLD}{marked}"));
        assert_eq!(analysis.hover(at).map(|it| (it.title, it.doc)), Some((title.into(), doc.into())), "{marked}");
    }
}

fn colours(lines: &str) -> String {
    let text = format!("{WORLD}{lines}");
    let all = Analysis::new(Path::new(MAIN), Path::new(MAIN), &text, &Folder).colours();
    let own = all.iter().filter(|it| it.from >= WORLD.len() && it.kind != Category::Variable);
    own.map(|it| format!("{}:{:?}", &text[it.from..it.to], it.kind)).collect::<Vec<_>>().join(" ")
}

#[test]
fn colour_goes_by_meaning() {
    for (lines, wanted) in [
        ("var type = 25% # so\r\n## it", "var:Keyword 25%:Number # so:Comment ## it:Description"),
        ("record each hit = type", "record:Keyword each:Keyword hit:Metric type:Keyword"),
        ("(skill)d10!(9..10)kh2 + 2d6ro<=2", "skill:Param d10!:Dice 9:Number 10:Number kh2:Dice 2d6ro<=2:Dice"),
        ("fn f(skill) { skill + d% }", "fn:Keyword f:Function d%:Dice"),
        ("if gieden.successes(boss.max_hp", "if:Keyword gieden:RuleSet successes:Function boss:Param max_hp:Field"),
        (
            "conclude \"a {if rate > 0 { \"#{skill}\" }} {{b}}\"",
            "conclude:Keyword \"a {:Label if:Keyword rate:Stat 0:Number \"#{:Label skill:Param }\":Label } {{b}}\":Label",
        ),
        (
            "let x = [\n  Hero()\n  Hero(hp: sk\n    suit: Cups)\n]",
            "let:Keyword Hero:Type Hero:Type hp:Field suit:Field Cups:Value",
        ),
        ("let x = [\n  Cups: sk\n  Wands: skill,\n]", "let:Keyword Cups:Value Wands:Value skill:Param"),
        ("say \"open\nHero(suit: Cups)", "say:Keyword \"open:Label Hero:Type suit:Field Cups:Value"),
    ] {
        assert_eq!(colours(lines), wanted);
    }
}

#[test]
fn a_fix_mends_its_mistake() {
    for (wrong, right) in [
        ("let x = skil", "let x = skill"),
        ("let x = party[1].hp + party[2].hpp", "let x = party[1].hp + party[2].hp"),
        ("let x = successes(3)", "let x = gieden.successes(3)"),
        ("let x = boss.tag == \"Flyng\"", "let x = boss.tag == \"Flying\""),
        ("use gurp as g", "use gurps as g"),
        ("stat s = rate of \"Old hnad\"", "stat s = rate of \"Old hand\""),
        ("sweep target in 1..3", "sweep gieden.target in 1..3"),
        ("recrod x = 1", "record x = 1"),
        ("output 3d6", "record total = 3d6"),
        ("let x = “the ogre’s”", "let x = \"the ogre’s\""),
        ("let x = true&&false", "let x = true and false"),
        ("if skill = 3 { }", "if skill == 3 { }"),
        ("let x = Hero(hp = 3)", "let x = Hero(hp: 3)"),
        ("let x = 1 < skill < 9", "let x = 1 < skill and skill < 9"),
        ("let x = skilld6", "let x = (skill)d6"),
        ("let x = 4d6r1kh3", "let x = 4d6rr1kh3"),
        ("let x = 4d6ro<2kh3", "let x = 4d6ro<=2kh3"),
        ("let x = 4d6d1", "let x = 4d6dl1"),
        ("let x = 5d10!>8", "let x = 5d10!(8..10)"),
        ("let x = 5d10cs>=8", "let x = count(5d10 >= 8)"),
        ("say \"é🎲\"; let x = True", "say \"é🎲\"; let x = true"),
        ("let x = True", "let x = true"),
        ("let x = 1\nx += 1", "var x = 1\nx += 1"),
        ("expect prob(wins) > 55", "expect prob(wins) > 55%"),
        ("stat s = wins", "stat s = prob(wins)"),
    ] {
        let text = format!("{WORLD}{wrong}");
        let rejected = Scenario::from_text(MAIN, &text, &Folder).expect_err(wrong);
        let mistake = Mistake::new(&rejected.errors[0], &rejected.sources);
        let fix = mistake.fixes.first().unwrap_or_else(|| panic!("{mistake:?}"));
        let mut units: Vec<_> = text.encode_utf16().collect();
        units.splice(fix.from..fix.to, fix.insert.encode_utf16());
        let text = String::from_utf16(&units).unwrap();
        assert_eq!((&*mistake.file, mistake.line, &text[WORLD.len()..]), (MAIN, text.lines().count(), right));
        assert!(Scenario::from_text(MAIN, &text, &Folder).is_ok(), "{right}");
    }
}

#[test]
fn blocks_that_are_never_closed_do_not_double_the_work() {
    let nested: String = (0..60).map(|depth| format!("{}if skill > (1 {{\n", " ".repeat(depth))).collect();
    let reading = std::thread::Builder::new().stack_size(64 << 20).spawn(move || colours(&nested));
    assert_eq!(reading.unwrap().join().unwrap().matches("if:Keyword").count(), 60);
}

#[test]
fn the_manual_lists_the_built_in_functions() {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/language.md")).unwrap();
    let rows = manual.lines().skip_while(|line| *line != "## Built-in functions").skip(1);
    let rows: Vec<_> = rows.take_while(|line| !line.starts_with('#')).filter(|line| line.starts_with("| `")).collect();
    let row =
        |Signature { name, params, help, .. }: &Signature| format!("| `{name}({})` | {help} |", params.join(", "));
    assert_eq!(rows, BUILTINS.iter().map(|(_, it)| it).chain(FIGURES).map(row).collect::<Vec<_>>());
}
