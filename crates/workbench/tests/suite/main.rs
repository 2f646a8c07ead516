//! What the page asks of Rust, without a browser.

mod controls;
mod importing;
mod pinned;
mod stories;
mod waiting;

use std::sync::Mutex;

use oddsmith::results::Results;
use oddsmith_project::{File, Project, Setting};
use oddsmith_workbench::model::Model;
use oddsmith_workbench::run::{self, Found, Listener, News, Stage};

const FINAL: Stage = Stage { draft: None, studies: true };

#[derive(Default)]
struct Heard(Mutex<Vec<News>>);

impl Listener for Heard {
    fn tell(&self, news: News) {
        self.0.lock().unwrap().push(news);
    }

    fn is_due(&self, _: bool) -> bool {
        true
    }
}

fn project(text: &str) -> Project {
    Project::of(vec![File::new("a.odds", text)])
}

/// With these sliders moved.
fn moved(mut project: Project, sets: &[(&str, &str)]) -> Project {
    let controls = Model::new(&project).unwrap().controls;
    for &(name, value) in sets {
        let over = controls.iter().find(|control| control.name == name).expect(name).over.clone();
        project.settings.push(Setting { name: name.into(), value: value.into(), over });
    }
    project
}

fn found(project: &Project, pinned: Option<&Results>) -> Found {
    let outcome = run::run(project, FINAL, pinned, &Heard::default());
    outcome.found.unwrap_or_else(|| panic!("{:?}", outcome.mistakes))
}

fn results(project: &Project) -> Results {
    found(project, None).results.open()
}

fn assert_mean(project: &Project, wanted: f64) {
    let mean = results(project).base[0].metrics[0].mean.unwrap().value;
    assert!((mean - wanted).abs() < 1e-9, "{mean} is not {wanted}");
}
