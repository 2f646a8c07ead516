//! The few figures that stay in sight beside the sliders.

use askama::Template;
use oddsmith_results::{Estimate, Results};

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
        let (figure, interval) = parted(&now.estimate, now.unit);
        Line {
            variant: text::plain(variant.and_then(|at| shown.base[at].variant.as_deref()).unwrap_or_default()),
            figure,
            rest: interval + &number::reached(now.recorded),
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

/// A figure as a sentence has it, and then its interval.
fn parted(estimate: &Estimate, unit: Unit) -> (String, String) {
    let mut figure = number::prose(estimate, unit);
    let interval = figure.split_off(figure.find(" ±").or(figure.find(" (")).unwrap_or(figure.len()));
    (figure, interval)
}

fn change(was: &Headline, now: &Headline) -> String {
    let (change, (from, _)) = (number::difference(&now.estimate, &was.estimate), parted(&was.estimate, now.unit));
    match number::apart(&was.estimate, &now.estimate) {
        true => format!("{} from {from}", number::signed(&change, number::prose(&change, now.unit.difference()))),
        false if was.estimate == now.estimate => "as pinned".to_owned(),
        false => format!("no clear change from {from}"),
    }
}
