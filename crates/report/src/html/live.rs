//! Pages that keep up with `--watch`.

use askama::Template;
use serde_json::json;

use super::PAGE;
use crate::File;

/// The file that an open page asks whether there is a newer report, or a mistake.
pub const LIVE_NEWS: &str = "live.js";

const OPENING: &str = "<script id=\"live\">";
const CLOSING: &str = "</script>\n";

/// Makes an open page reload when a later one is written with another `stamp`. The stamp's file comes last.
pub fn live(files: &mut Vec<File>, stamp: u128) {
    let script =
        include_str!("../../templates/live.js").replace("NEWS_FILE", LIVE_NEWS).replace("STAMP", &stamp.to_string());
    for page in files.iter_mut().filter(|file| file.path.ends_with(".html")) {
        let text = String::from_utf8_lossy(&page.bytes);
        page.bytes = text.replace("</body>", &format!("{OPENING}{script}{CLOSING}</body>")).into();
    }
    files.push(live_mistake(stamp, ""));
}

/// A page as it was before it was made [`live`].
pub fn still(page: File) -> File {
    let text = String::from_utf8_lossy(&page.bytes);
    let parts = text.split_once(OPENING).and_then(|(before, rest)| Some([before, rest.split_once(CLOSING)?.1]));
    match parts {
        Some(parts) => File::new(page.path, parts.concat()),
        None => page,
    }
}

/// The file that makes the open page of this `stamp` show a mistake, over figures that it marks as out of date.
pub fn live_mistake(stamp: u128, message: &str) -> File {
    File::new(LIVE_NEWS, format!("latest(\"{stamp}\", {});\n", json!(message)))
}

#[derive(Template)]
#[template(path = "waiting.html")]
struct Waiting;

/// A page to show a mistake on, for a scenario that has no report yet.
pub fn waiting_page() -> File {
    File::new(PAGE, Waiting.render().expect("a string takes any page"))
}
