use oddsmith::report::pane::View;
use oddsmith_project::Project;

use crate::{found, moved, project, results};

fn against(now: &Project, pinned: &Project) -> View {
    found(now, Some(&results(pinned))).view
}

#[test]
fn tiles_charts_tables_and_sentences_have_both_runs() {
    let was = project(
        "param n = 0\nparam m = 1\nrecord total = m * d4 + n\nsweep m in 1..2\nconclude \"It is {mean(total)}.\"",
    );
    let view = against(&moved(was.clone(), &[("n", "2")]), &was);
    assert_eq!(view.pinned, "The pinned run has n = 0.");
    assert!(view.tiles[0].html.contains("+2 from 2.5<"), "{}", view.tiles[0].html);
    assert!(view.answers.contains("4.5") && view.answers.contains("2.5"));
    let [base, sweep] = [0, 1].map(|at| &view.sections[at].html);
    assert!(base.contains("Faint bars are the pinned run") && base.contains("25% (pinned: 25%)"), "{base}");
    assert!(sweep.contains("Dashes are the pinned run") && sweep.contains("5.00 → </span>7.00"), "{sweep}");
}

#[test]
fn what_only_one_run_has_is_kept_and_said_to_be_so() {
    let view = against(&project("record a = d6\nrecord b = d8"), &project("record a = d6\nrecord c = d4"));
    let headings: Vec<_> = view.sections.iter().map(|it| &*it.heading).collect();
    assert_eq!(headings, ["A", "B", "Only in the pinned run: C"]);
    assert!(view.sections[1].html.contains("The pinned run has none of this") && view.pinned.contains("another text"));
    assert!(!view.sections[2].html.contains("data-marks"));
}

#[test]
fn a_metric_that_changed_its_kind_is_shown_apart() {
    let view = against(&project("record a = d6"), &project("record a = d6 > 2"));
    assert!(view.sections[0].html.contains("Pinned: A") && !view.tiles[0].html.contains("from"));
}
