use oddsmith_project::{File, Project};
use oddsmith_workbench::controls::Input;
use oddsmith_workbench::model::Model;
use oddsmith_workbench::rewrite::write_settings;

use crate::{assert_mean, moved, project, results};

const EVERY_KIND: &str = r#"use gieden
enum Stance { Low, High }
type Shield { block = 2, is_heavy = false }
table foes = "foes.csv"
param bonus = 2 in 0..5
param luck = 35% in 0%..100%
param scale = 1.5
param blessed = false
param stance = Low
param foe = foes["Orc"]
param shield = Shield(block: 3)
param extras = [1, 2]
record total = bonus + 100 * luck + scale + (if blessed { 10 } else { 0 }) + (if stance == High { 20 } else { 0 })
  + foe.hp + shield.block + (if shield.is_heavy { 40 } else { 0 }) + sum(extras) + gieden.target
"#;

fn every_kind() -> Project {
    let text = EVERY_KIND.replace("\n  +", " +");
    Project::of(vec![File::new("a.odds", text), File::new("foes.csv", "name,hp\nOrc,7\n\"Big \"\"{Ogre}\"\"\",30\n")])
}

#[test]
fn each_kind_of_param_gets_its_control() {
    let project = every_kind();
    let controls = Model::new(&project).unwrap().controls;
    let of = |name: &str| controls.iter().find(|it| it.name == name).map(|it| (&*it.value, it.input.clone())).unwrap();
    let slider = |max, step, unit| Input::Slider { min: 0.0, max, step, unit };
    assert_eq!(of("bonus"), ("2", slider(5.0, 1.0, "")));
    assert_eq!(of("luck"), ("35%", slider(100.0, 1.0, "%")));
    assert_eq!(of("scale"), ("1.5", slider(3.0, 0.01, "")));
    assert_eq!(of("blessed"), ("false", Input::Switch));
    assert_eq!(of("shield.block"), ("3", slider(10.0, 1.0, "")));
    assert_eq!(of("extras"), ("[1, 2]", Input::Text));
    let options = ["Low", "High"].map(|name| (format!("\"{name}\""), name.to_owned())).into();
    assert_eq!(of("stance"), ("\"Low\"", Input::Menu { options }));
    assert_eq!(controls.iter().find(|it| it.name == "gieden.target").unwrap().rule_set, "gieden");
}

#[test]
fn each_control_sets_its_param_and_can_be_written_into_the_text() {
    let plain = every_kind();
    let controls = Model::new(&plain).unwrap().controls;
    let Input::Menu { options } = &controls.iter().find(|it| it.name == "foe").unwrap().input else { panic!() };
    let sets = [
        ("bonus", "5"),
        ("luck", "50%"),
        ("scale", "0.25"),
        ("blessed", "true"),
        ("stance", "\"High\""),
        ("foe", &options[1].0),
        ("shield.block", "4"),
        ("shield.is_heavy", "true"),
        ("extras", "[3, 3, 3]"),
        ("gieden.target", "7"),
    ];
    let (set, total) = (moved(plain, &sets), 5.0 + 50.0 + 0.25 + 10.0 + 20.0 + 30.0 + 4.0 + 40.0 + 9.0 + 7.0);
    assert_mean(&set, total);
    let written = write_settings(&set);
    assert_eq!(written.settings, [], "{}", written.text());
    assert!(written.text().starts_with("use gieden { target = 7 }\n") && written.text().contains("bonus = 5 in 0..5"));
    assert_mean(&written, total);
}

#[test]
fn the_text_has_the_last_word_once_it_changes() {
    let settings = moved(project("param n = 2\nrecord n"), &[("n", "5")]).settings;
    assert_mean(&Project { settings: settings.clone(), ..project("param n = 2\nrecord x = n + 1") }, 6.0);
    assert_mean(&Project { settings: settings.clone(), ..project("param n = 3\nrecord n") }, 3.0);
    assert_mean(&Project { settings, ..project("param m = 2\nrecord m") }, 2.0);
}

#[test]
fn a_slider_leaves_its_param_in_sweeps_and_balances() {
    let text = "param bonus = 0 in 0..10\nrecord hits = d20 + bonus > 15\nsweep bonus in 0..3\nbalance bonus in 0..10 until prob(hits) == 50%";
    let found = results(&moved(project(text), &[("bonus", "2")]));
    let chance = |run: &oddsmith::results::Run| (20.0 * run.metrics[0].mean.unwrap().value).round();
    assert_eq!(chance(&found.base[0]), 7.0);
    let swept: Vec<_> = found.sweeps[0].points.iter().map(|point| chance(point.run.as_ref().unwrap())).collect();
    assert_eq!(swept, [5.0, 6.0, 7.0, 8.0]);
    let gaps: Vec<_> = found.balances[0].points.iter().map(|point| (20.0 * point.gap.value).round()).collect();
    let tuned = results(&moved(
        project(&format!("param edge = 0 in 0..1\n{}", text.replace("10 until", "10, edge in 0..1 until"))),
        &[("bonus", "2")],
    ));
    assert_eq!(tuned.tunings[0].nearest[0].settings[0].to_string(), "bonus = 5");
    assert!(gaps.contains(&0.0) && gaps.contains(&-1.0), "{gaps:?}");
}

#[test]
fn a_setting_out_of_range_leaves_the_controls_to_mend_it_with() {
    let refused = Model::new(&moved(project("param n = 2 in 1..3\nrecord n"), &[("n", "9")])).err().unwrap();
    assert_eq!((refused.mistakes.len(), refused.controls.unwrap().len()), (1, 1));
}

#[test]
fn every_control_of_every_example_takes_its_own_value() {
    for shipped in oddsmith_scenarios::SCENARIOS {
        let plain = Project::of(shipped.files.iter().map(|file| File::new(file.path, file.bytes)).collect());
        let controls = Model::new(&plain).unwrap().controls;
        let sets: Vec<_> = controls.iter().map(|it| (&*it.name, &*it.value)).collect();
        let set = moved(plain.clone(), &sets);
        let again = Model::new(&set).unwrap_or_else(|refused| panic!("{}: {:?}", shipped.name, refused.mistakes));
        assert_eq!(again.controls, controls, "{}", shipped.name);
    }
}
