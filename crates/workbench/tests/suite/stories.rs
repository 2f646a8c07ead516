use oddsmith_project::Project;
use oddsmith_workbench::run::{self, Exhibit, Story};

use crate::{found, moved, project};

/// The story behind a cell of the `nth` chart under a heading.
fn story(project: &Project, heading: &str, nth: usize, cell: (usize, usize), turn: u64) -> Story {
    let found = found(project, None);
    let section = found
        .view
        .sections
        .iter()
        .find(|it| it.heading.starts_with(heading))
        .unwrap_or_else(|| panic!("{:?}", found.view.sections.iter().map(|it| &it.heading).collect::<Vec<_>>()))
        .key
        .clone();
    run::story(project, &Exhibit { results: found.results, pinned: None, section, nth }, cell, turn).unwrap()
}

/// What it recorded for `name`.
fn recorded(story: &Story, name: &str) -> String {
    let (_, rest) = story.html.rsplit_once(&format!("{name} = ")).unwrap_or_else(|| panic!("{story:?}"));
    rest.split(|letter: char| !letter.is_alphanumeric()).next().unwrap().into()
}

#[test]
fn each_bar_of_a_histogram_tells_a_trial_that_ended_there() {
    let dice = project("2d6");
    for (row, total) in (2..=12).enumerate() {
        let of = |view| recorded(&story(&dice, "Value", view, (row, 0), total), "value").parse::<u64>().unwrap();
        assert!(of(0) == total && of(1) >= total && of(2) <= total);
    }
    assert_eq!(story(&dice, "Value", 0, (10, 0), 0).title, "A trial where value is 12");
}

#[test]
fn a_bar_keeps_its_variant_its_slider_and_its_point_of_a_sweep() {
    let text = "param a = 0\nparam b = 0\nparam c = 0\nrecord high = d20 + c > 18\nrecord mark = 100 * a + 10 * b + c\n\
                variant \"One\" { a = 1 }\nvariant \"Two\" { a = 2 }\nsweep c in 3..6 show high";
    let project = moved(project(text), &[("b", "7"), ("c", "1")]);
    assert_eq!(recorded(&story(&project, "Mark", 0, (1, 0), 0), "mark"), "271");
    let swept = story(&project, "High, by c", 0, (2, 1), 0);
    assert_eq!([recorded(&swept, "mark"), recorded(&swept, "high")], ["275", "yes"]);
}

#[test]
fn labels_and_never_are_found() {
    let text = "let r = d6\nrecord kind = if r > 5 { \"crit\" } else { \"plain\" }\nrecord late = if r > 2 { r } else { never }";
    let kinds = [0, 1].map(|row| recorded(&story(&project(text), "Kind", 0, (row, 0), 0), "kind"));
    assert!(kinds.contains(&"crit".into()) && kinds.contains(&"plain".into()));
    assert_eq!(recorded(&story(&project(text), "Late", 0, (4, 0), 0), "late"), "never");
}

#[test]
fn what_is_too_rare_is_refused_at_once() {
    let told = story(&project("record all = 20d6 == 120"), "All", 0, (0, 0), 0);
    assert!(told.html.is_empty() && told.mistakes[0].message.contains("too rare"));
}
