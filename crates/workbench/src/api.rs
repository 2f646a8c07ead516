//! The calls that a worker makes. A request that does not parse is the page's own fault, and is thrown.

use std::cell::{Cell, RefCell};
use std::path::Path;

use js_sys::{Date, Function};
use oddsmith::report;
use oddsmith_assist::Analysis;
use oddsmith_project::{File, Project, archive, link};
use serde::{Deserialize, Serialize};
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;

use crate::run::{self, Exhibit, Found, Listener, News, Packed, Stage};
use crate::{import, rewrite, sheets};

/// The milliseconds between two reports of progress, and of figures.
const PACE: [f64; 2] = [80.0, 600.0];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Request {
    Run { project: Project, stage: Stage, pinned: Option<Packed> },
    Redraw { results: Packed, pinned: Option<Packed>, complete: bool },
    Story { project: Project, chart: Exhibit, cell: (usize, usize), turn: u32 },
    Picture(Exhibit),
    Csv(Exhibit),
    Page(Packed),
    Json(Packed),
    Report(Packed),
    Colours(Typed),
    Complete(Typed),
    Hover(Typed),
    Sheet { file: File, sheet: Option<String> },
    WriteSettings(Project),
    Import { project: Project, files: Vec<File> },
    Pack(Project),
    Link(Project),
    Unlink { fragment: String, is_page: bool },
    Examples {},
}

#[derive(Deserialize)]
struct Typed {
    project: Project,
    path: String,
    text: String,
    at: usize,
}

#[derive(Serialize)]
struct Example {
    name: &'static str,
    group: String,
    title: &'static str,
    project: Project,
}

thread_local! {
    static TELL: RefCell<Function> = RefCell::new(JsValue::UNDEFINED.unchecked_into());
    static DUE: [Cell<f64>; 2] = const { [Cell::new(0.0), Cell::new(0.0)] };
}

struct Worker;

impl Listener for Worker {
    fn tell(&self, news: News) {
        TELL.with_borrow(|tell| drop(tell.call1(&JsValue::UNDEFINED, &to_js(news))));
    }

    fn is_due(&self, is_figures: bool) -> bool {
        let (now, kind) = (Date::now(), usize::from(is_figures));
        DUE.with(|due| (now >= due[kind].get()).then(|| due[kind].set(now + PACE[kind])).is_some())
    }
}

fn to_js(value: impl Serialize) -> JsValue {
    value.serialize(&Serializer::new().serialize_missing_as_null(true)).expect("it is plain data")
}

/// A sentence for the designer comes back as `{ Err }`, and what was asked for as `{ Ok }`.
#[wasm_bindgen]
pub fn ask(request: JsValue, tell: Function) -> Result<JsValue, JsValue> {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    TELL.set(tell);
    DUE.with(|due| due.iter().for_each(|due| due.set(Date::now() + PACE[0])));
    let open = |packed: Option<Packed>| packed.as_ref().map(Packed::open);
    let analysis = |it: &Typed| Analysis::new(it.project.main(), Path::new(&it.path), &it.text, &it.project);
    Ok(match serde_wasm_bindgen::from_value(request)? {
        Request::Run { project, stage, pinned } => to_js(run::run(&project, stage, open(pinned).as_ref(), &Worker)),
        Request::Redraw { results, pinned, complete } => {
            to_js(Found::new(&results.open(), open(pinned).as_ref(), complete))
        }
        Request::Story { project, chart, cell, turn } => to_js(run::story(&project, &chart, cell, turn.into())),
        Request::Picture(it) => to_js(it.with(|pane, _| pane.picture(&it.section, it.nth)).map(file)),
        Request::Csv(it) => to_js(it.with(|pane, _| pane.csv(&it.section, it.nth)).map(file)),
        Request::Page(results) => to_js(file(report::page(&results.open()))),
        Request::Json(results) => to_js(File::new("results.json", report::json(&results.open()))),
        Request::Report(results) => {
            let files: Vec<_> = report::files(&results.open()).into_iter().map(file).collect();
            to_js(File::new("report.zip", archive::zip(&files)))
        }
        Request::Colours(typed) => to_js(analysis(&typed).colours()),
        Request::Complete(typed) => to_js(analysis(&typed).complete(typed.at, &typed.project)),
        Request::Hover(typed) => to_js(analysis(&typed).hover(typed.at)),
        Request::Sheet { file, sheet } => to_js(sheets::read(&file, sheet.as_deref())),
        Request::WriteSettings(project) => to_js(rewrite::write_settings(&project)),
        Request::Import { project, files } => to_js(import::import(&project, files)),
        Request::Pack(project) => to_js(File::new("sources.zip", archive::pack(&project))),
        Request::Link(project) => to_js(link::encode(&project)),
        Request::Unlink { fragment, is_page } => {
            to_js(link::decode(&fragment, if is_page { link::PAGE_LIMIT } else { link::ADDRESS_LIMIT }))
        }
        Request::Examples {} => to_js(examples()),
    })
}

fn examples() -> Vec<Example> {
    let example = |shipped: &oddsmith_scenarios::Shipped| Example {
        name: shipped.name,
        group: report::heading(shipped.group),
        title: shipped.title(),
        project: Project::of(shipped.files.iter().map(|file| File::new(file.path, file.bytes)).collect()),
    };
    oddsmith_scenarios::SCENARIOS.iter().map(example).collect()
}

fn file(made: report::File) -> File {
    File::new(made.path, made.bytes)
}
