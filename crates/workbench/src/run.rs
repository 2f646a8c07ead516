//! Runs a project, and looks into what it found.

use std::num::NonZeroU64;

use oddsmith::report::pane::{Pane, Told, View};
use oddsmith::results::Results;
use oddsmith::{Options, Progress, Watch};
use oddsmith_assist::Mistake;
use oddsmith_project::Project;
use serde::{Deserialize, Serialize};

use crate::controls::Control;
use crate::model::{Model, Refused};

/// A search through trials gives up long before it could expect to meet one so rare.
const TOO_RARE: f64 = 1e-8;

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Stage {
    /// The trials of a quick look. Without them, the figures are the command line's.
    pub draft: Option<NonZeroU64>,
    pub studies: bool,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum News {
    /// It comes before any figure is worked out.
    Checked {
        controls: Vec<Control>,
        has_studies: bool,
    },
    Progress {
        done: f64,
    },
    Partial {
        found: Box<Found>,
    },
}

#[derive(Debug, Serialize)]
pub struct Found {
    pub view: View,
    pub results: Packed,
    /// The params that the scenario has or reads.
    pub params: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Outcome {
    pub found: Option<Found>,
    /// Only warnings, if something was found.
    pub mistakes: Vec<Mistake>,
}

/// Results on their way between workers. They are never stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Packed(#[serde(with = "serde_bytes")] Vec<u8>);

impl Packed {
    pub fn open(&self) -> Results {
        postcard::from_bytes(&self.0).expect("this program packed them")
    }
}

impl Found {
    pub fn new(results: &Results, pinned: Option<&Results>, complete: bool) -> Self {
        Self {
            view: Pane::new(results, pinned).view(complete),
            results: Packed(postcard::to_allocvec(results).expect("results are plain data")),
            params: results.params.iter().map(|param| param.name.to_string()).collect(),
        }
    }
}

/// Who hears of a run as it goes.
pub trait Listener: Sync {
    fn tell(&self, news: News);
    /// Whether it is time for more progress, or for more of the figures.
    fn is_due(&self, is_figures: bool) -> bool;
}

pub fn run(project: &Project, stage: Stage, pinned: Option<&Results>, listener: &impl Listener) -> Outcome {
    let attempt = || -> Result<_, Refused> {
        let mut model = Model::new(project)?;
        let has_studies = model.has_studies();
        listener.tell(News::Checked { controls: std::mem::take(&mut model.controls), has_studies });
        let progress = |Progress { done, .. }| {
            if listener.is_due(false) {
                listener.tell(News::Progress { done });
            }
        };
        let partial = |results: Results| {
            if listener.is_due(true) {
                listener.tell(News::Partial { found: Found::new(&results, pinned, false).into() });
            }
        };
        let is_final = stage.draft.is_none();
        let watch = Watch { progress: Some(&progress), partial: is_final.then_some(&partial), cancel: None };
        let options =
            Options { draft: stage.draft, no_studies: !stage.studies, examples: is_final, ..model.options.clone() };
        let found = Found::new(&model.run(&options, watch)?, pinned, stage.studies || !has_studies);
        Ok(Outcome { found: Some(found), mistakes: model.warnings() })
    };
    attempt().unwrap_or_else(|Refused { mistakes, controls }| {
        controls.into_iter().for_each(|controls| listener.tell(News::Checked { controls, has_studies: false }));
        Outcome { found: None, mistakes }
    })
}

/// A chart or a table on the page.
#[derive(Debug, Deserialize)]
pub struct Exhibit {
    pub results: Packed,
    pub pinned: Option<Packed>,
    pub section: String,
    /// Its position among the charts of that section, or among its tables.
    pub nth: usize,
}

impl Exhibit {
    pub fn with<T>(&self, look: impl FnOnce(&Pane, &Results) -> T) -> T {
        let (results, pinned) = (self.results.open(), self.pinned.as_ref().map(Packed::open));
        look(&Pane::new(&results, pinned.as_ref()), &results)
    }
}

#[derive(Debug, Serialize)]
pub struct Story {
    pub title: String,
    pub html: String,
    /// Why there is none, or what cut it short.
    pub mistakes: Vec<Mistake>,
}

/// A trial that one cell of a chart counts. The results must be those of `project`. Each `turn` gives another.
pub fn story(project: &Project, chart: &Exhibit, cell: (usize, usize), turn: u64) -> Option<Story> {
    chart.with(|pane, results| {
        let bar = pane.bar(&chart.section, chart.nth, cell)?;
        let attempt = || -> Result<_, Refused> {
            if bar.chance.is_some_and(|chance| chance < TOO_RARE) {
                let message = format!("this is too rare to find: its chance is {}", bar.rarity());
                return Err(oddsmith::Error::new(message, "pick a likelier outcome").into());
            }
            let mut model = Model::new(project)?;
            let options = Options { seed: model.options.seed.wrapping_add(turn), ..model.options.clone() };
            let trace = model.story(&options, &bar.run, &bar.ending)?;
            Ok((Told::html(results, &trace.example), trace.error.map(|error| Refused::from(error).mistakes)))
        };
        let (html, mistakes) = attempt().unwrap_or_else(|refused| (String::new(), Some(refused.mistakes)));
        Some(Story { title: bar.title, html, mistakes: mistakes.unwrap_or_default() })
    })
}
