use std::num::NonZeroU64;

use oddsmith::results::Engine;
use oddsmith_workbench::run::{self, News, Stage};

use crate::{FINAL, Heard, assert_mean, project, results};

#[test]
fn a_draft_is_exact_where_that_is_quick_and_else_has_its_own_trials() {
    let stage = Stage { draft: NonZeroU64::new(500), studies: false };
    let engine =
        |text| run::run(&project(text), stage, None, &Heard::default()).found.unwrap().results.open().base[0].engine;
    assert!(matches!(engine("record x = 3d6"), Engine::Exact { .. }));
    assert_eq!(engine("trials 1M\nrecord x = normal(0, 1)"), Engine::Simulate { trials: 500 });
}

#[test]
fn the_controls_come_first_and_then_the_figures_study_by_study() {
    let (text, heard) = ("param n = 1\nrecord x = n * d6\nsweep n in 1..2\nsweep n in 3..4", Heard::default());
    run::run(&project(text), FINAL, None, &heard);
    let news = heard.0.into_inner().unwrap();
    assert!(matches!(&news[0], News::Checked { controls, has_studies: true } if controls.len() == 1));
    let sweeps =
        |news: &News| if let News::Partial { found } = news { Some(found.results.open().sweeps.len()) } else { None };
    assert_eq!(news.iter().filter_map(sweeps).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn lines_of_dice_need_nothing_else() {
    assert_mean(&project("4d6kh3"), 15_869.0 / 1296.0);
    assert_eq!(results(&project("# Two ways.\n\n2d6  # usual\nd12\n")).base.len(), 2);
    let mistakes = run::run(&project("# é😀\nd6\nd6 + oops"), FINAL, None, &Heard::default()).mistakes;
    assert_eq!((&*mistakes[0].file, mistakes[0].line, mistakes[0].from, mistakes[0].to), ("a.odds", 3, 14, 18));
}
