//! The few figures that stay in sight beside the sliders.

use askama::Template;
use oddsmith_results::Results;

use super::{Piece, html};
use crate::data::aspect::Aspect;
use crate::data::grouped;
use crate::data::headline::Headline;
use crate::number::{self, Unit};
use crate::outline::{Words, as_read};
use crate::text;

const MOST_TILES: usize = 8;
const MOST_VARIANTS: usize = 6;

#[derive(Template)]
#[template(path = "tile.html")]
struct Tile {
    title: String,
    is_average: bool,
    lines: Vec<Line>,
    more: usize,
}

struct Line {
    variant: String,
    figure: String,
    /// Its interval, and the share of trials that it rests on.
    rest: String,
    change: String,
}

pub fn all(results: &Results, pinned: Option<&Results>) -> Vec<Piece> {
    let (shown, was) = (as_read(results), pinned.map(Headline::all).unwrap_or_default());
    let is_single = results.base.len() == 1 && pinned.is_none_or(|pinned| pinned.base.len() == 1);
    let line = |now: &Headline| {
        let is_twin = |was: &&Headline| {
            was.title(&was.name) == now.title(&now.name)
                && was.unit == now.unit
                && (is_single || was.variant == now.variant)
        };
        let variant = results.base.iter().position(|run| run.variant == now.variant).filter(|_| results.base.len() > 1);
        let written = number::prose(&now.estimate, now.unit);
        let (figure, interval) = written.split_at(written.find(" ±").or(written.find(" (")).unwrap_or(written.len()));
        Line {
            variant: text::plain(variant.and_then(|at| shown.base[at].variant.as_deref()).unwrap_or_default()),
            figure: figure.to_owned(),
            rest: interval.to_owned() + &number::reached(now.recorded),
            change: was.iter().find(is_twin).map(|was| change(was, now)).unwrap_or_default(),
        }
    };
    let plain = Headline::all(results).into_iter().filter(|headline| !headline.is_member);
    let tile = |variants: Vec<Headline>| {
        let first = &variants[0];
        let worded = Headline { label: first.label.as_ref().map(|it| Words(&shown).value(it)), ..first.clone() };
        let title = text::capital(&worded.title(&Words(&shown).figure(&first.name)));
        let is_average = variants.iter().all(|it| it.aspect == Some(Aspect::Mean) && it.unit == Unit::Number);
        let title = text::plain(&title);
        let lines = variants.iter().take(MOST_VARIANTS).map(line).collect();
        let tile = Tile { title: title.clone(), is_average, lines, more: variants.len().saturating_sub(MOST_VARIANTS) };
        Piece { key: first.title(&first.name), html: html(&tile), heading: title, is_folded: false }
    };
    grouped(plain, |headline| headline.title(&headline.name)).into_iter().take(MOST_TILES).map(tile).collect()
}

fn change(was: &Headline, now: &Headline) -> String {
    let change = number::difference(&now.estimate, &was.estimate);
    let how = match number::apart(&was.estimate, &now.estimate) {
        true => number::signed(&change, number::brief(&change, now.unit.difference())),
        false if was.estimate == now.estimate => return "as pinned".to_owned(),
        false => return format!("no clear change from {}", number::brief(&was.estimate, now.unit)),
    };
    format!("{how} from {}", number::brief(&was.estimate, now.unit))
}
