//! Which builds would see play: a tier list and the matchup chart.

use oddsmith_results::{Basis, Build, Estimate, Metagame, Part};

use super::section::{Block, Section, Topic};
use super::writer::{Writer, small_print};
use crate::chart::{Chart, Shape};
use crate::data::grid::{self, Cell, Grid, TABLE_ROWS};
use crate::data::table::Table;
use crate::number::{self, DIGITS, Even, Unit};
use crate::text::{self, strong};

/// The most builds that one sentence names.
const MOST_NAMED: usize = 6;

/// A metagame with its figure in words.
struct Wording<'a> {
    found: &'a Metagame,
    figure: String,
    unit: Unit,
    /// The positions of the builds, best first.
    ranking: Vec<usize>,
}

pub fn section(found: &Metagame, at: usize, writer: &mut Writer) -> Section {
    let mut ranking = Vec::from_iter(0..found.builds.len());
    ranking.sort_by(|&a, &b| {
        let (a, b) = (&found.builds[a], &found.builds[b]);
        let by = |figure: fn(&Build) -> Estimate| figure(b).value.total_cmp(&figure(a).value);
        a.tier.cmp(&b.tier).then(by(|it| it.share)).then(by(|it| it.against_field)).then(by(|it| it.average))
    });
    let wording =
        Wording { found, figure: writer.words.figure(&found.figure), unit: Unit::of(found.is_share), ranking };
    let heading = text::with_variant("Which builds would see play", &found.variant);
    let mut section = writer.section(Topic::Answer, Part::Metagame(at), &heading, &found.description);
    section.sentences = [Some(wording.played()), wording.outclassed(), wording.seats()].into_iter().flatten().collect();
    let (matchups, file) = (wording.matchups(), |name| text::with_variant(name, &found.variant));
    let how = "Each row's figure against each column, with both seats counting alike.";
    let method = if matchups.cells().all(|cell| cell.estimate.basis == Basis::Exact) { "Exact" } else { "Sampled" };
    let heat = Chart::new(file("Matchups"), text::capital(&wording.figure), &matchups.transposed(), Shape::Heat);
    let shares = Chart::new(file("Share of play at equilibrium"), "Share of play", &wording.shares(), Shape::Bars);
    section.blocks.push(Block::Table(wording.tier_list()));
    section
        .blocks
        .extend(writer.chart_block(&file("matchups"), heat.noted(&small_print(method, &matchups)).noted(how)));
    section.blocks.push(Block::Table(matchups.table().titled("Matchups").noted(how)));
    section.blocks.extend(writer.chart_block(&file("share of play"), shares.noted(&format!("{method}."))));
    section.blocks.extend(["metagame.csv", "matchups.csv"].map(|path| Block::Download(path.to_owned())));
    section
}

impl Wording<'_> {
    fn ranked(&self) -> impl Iterator<Item = &Build> + Clone {
        self.ranking.iter().map(|&at| &self.found.builds[at])
    }

    fn name(&self, at: usize) -> String {
        self.found.builds[at].name.to_string()
    }

    fn played(&self) -> String {
        let names = |is_wanted: fn(&Estimate) -> bool, name: &dyn Fn(&Build) -> String| {
            let builds: Vec<_> = self.ranked().filter(|build| is_wanted(&build.share)).map(name).collect();
            (!builds.is_empty()).then(|| text::some_listed(&builds, MOST_NAMED))
        };
        let plain = |build: &Build| strong(&build.name.to_string());
        let with_share = |build: &Build| format!("{} ({})", plain(build), number::prose(&build.share, Unit::Share));
        let mut sentence = match self.ranked().next() {
            Some(only) if only.share.low == 1.0 => format!("only {} is worth playing: no build beats it.", plain(only)),
            _ => {
                let played = names(|share| share.value > 0.0, &with_share).unwrap_or_default();
                let never = names(|share| share.high == 0.0, &plain).map(|it| format!(" {it} would not be played."));
                format!("once players pick to win, the shares of play are {played}.{}", never.unwrap_or_default())
            }
        };
        if let Some(doubtful) = names(|share| share.low == 0.0 && share.high > 0.0, &plain) {
            sentence += &format!(" It is too close to call whether {doubtful} would be played at all.");
        }
        if self.found.is_one_of_several {
            sentence += " Some builds tie, so other shares would do as well: these are the most even.";
        }
        text::sentence(&self.found.variant, &sentence)
    }

    fn outclassed(&self) -> Option<String> {
        let names = |build: &Build| {
            let best = self.ranking.iter().find(|at| build.outclassed_by.contains(at))?;
            Some([build.name.to_string(), self.name(*best)].map(|name| strong(&name)))
        };
        let said = |(at, [worse, better]): (usize, [String; 2])| {
            format!("{worse}{} by {better}", if at == 0 { " is outclassed" } else { "" })
        };
        let pairs: Vec<_> = self.ranked().filter_map(names).enumerate().map(said).collect();
        let meaning = "To outclass is to do no worse against anyone, and better against some";
        (!pairs.is_empty()).then(|| format!("{}. {meaning}.", text::some_listed(&pairs, MOST_NAMED)))
    }

    fn seats(&self) -> Option<String> {
        let (found, (a, b)) = (self.found, self.found.seats_disagree?);
        let seated = |first: usize, second: usize| {
            let figure = number::prose(&found.builds[first].first_seat[second]?, self.unit);
            Some(format!("{figure} for {} against {}", self.name(first), self.name(second)))
        };
        let even = |times: f64| number::prose(&Estimate::exact(times * found.even), self.unit);
        let example = match a == b {
            true => format!("{}, and not {}", seated(a, b)?, even(1.0)),
            false => format!("{} and {}, which do not add up to {}", seated(a, b)?, seated(b, a)?, even(2.0)),
        };
        let draws = if found.is_share { ", and a draw counts as half a win" } else { "" };
        Some(format!(
            "The two seats disagree: {} is {example}. So each build gets each seat half the time{draws}.",
            self.figure
        ))
    }

    fn axis(&self, name: &str) -> oddsmith_results::Axis {
        grid::labels(name, self.ranking.iter().map(|&at| self.name(at)))
    }

    fn matchups(&self) -> Grid {
        let cell = |row: usize, column: usize| {
            Some(Cell::new(self.found.builds[self.ranking[row]].matchups[self.ranking[column]], 1.0))
        };
        Grid::new(self.axis("build"), self.axis("against"), self.unit, cell)
    }

    fn shares(&self) -> Grid {
        let cell = |row: usize, _| Some(Cell::new(self.found.builds[self.ranking[row]].share, 1.0));
        Grid::new(self.axis("build"), grid::labels("", ["Share of play"]), Unit::Share, cell)
    }

    fn tier_list(&self) -> Table {
        let shares = Even::new(self.ranked().map(|build| &build.share), Unit::Share, DIGITS);
        let figures = Even::new(self.ranked().flat_map(|it| [&it.average, &it.against_field]), self.unit, DIGITS);
        let row = |build: &Build| {
            let betters: Vec<_> = build.outclassed_by.iter().map(|&at| self.name(at)).collect();
            vec![
                build.name.to_string(),
                build.tier.to_string(),
                shares.with_interval(&build.share),
                figures.with_interval(&build.against_field),
                figures.with_interval(&build.average),
                text::some_listed(&betters, 3),
            ]
        };
        let header = ["build", "tier", "share of play", "against those played", "against all others", "outclassed by"];
        Table::new(&header, self.ranked().take(TABLE_ROWS).map(row))
            .without_empty_columns()
            .titled("Tier list")
            .noted("Tier 1 is played. Each later tier is what would be played if those above it were banned.")
            .noted(if self.ranking.len() > TABLE_ROWS { "The other builds are in metagame.csv." } else { "" })
    }
}
