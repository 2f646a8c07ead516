//! A plain metric in the base runs.

use oddsmith_results::{Basis, Engine, Estimate, Kind, Outcome, Part};

use super::compare;
use super::section::{Block, Section, Topic};
use super::words::Words;
use super::writer::{Writer, chart_of, measure_name, recorded_note};
use crate::chart::{Chart, MOST_LINES, Shape};
use crate::data::aspect::Aspect;
use crate::data::grid::VARIANT;
use crate::data::histogram::Histogram;
use crate::data::table::Table;
use crate::data::{self, Sample, grouped};
use crate::number::{self, DIGITS, Even, NEVER, Unit};
use crate::text::{self, strong};

/// The most bars in a chart and in text.
const CHART_BARS: usize = 101;
const TEXT_BARS: usize = 26;
/// The most in a chart of labels, or on a page of many metrics, to keep it small.
pub const FEWER_BARS: usize = 40;
/// A tail that is rarer than this is gathered into one bar.
pub const TAIL: f64 = 5e-4;
/// The most variants whose histograms are set side by side in text.
const TEXT_VARIANTS: usize = 4;

pub fn section(samples: &[Sample], writer: &mut Writer) -> Section {
    let (name, kind, results) = (&samples[0].metric.name, &samples[0].metric.kind, writer.results);
    let (words, is_label) = (writer.words, matches!(kind, Kind::Label(_)));
    let (title, aspects) = (words.figure(name), Aspect::all_of(samples.iter().copied()));
    let entrants = |aspect: Aspect| samples.iter().map(|it| (it.variant(), aspect.cell(*it))).collect::<Vec<_>>();
    let varies = samples.iter().any(Sample::varies);
    let mut section = writer.section_on(Topic::Metric, Part::Metrics, name);
    let compared = |&aspect: &Aspect| match aspect {
        Aspect::Mean if is_label => text::sentence(&None, &likeliest_by_variant(&strong(&title), samples, words)),
        _ => {
            let subject = words.subject_of(aspect, name, varies.then_some(kind));
            compare::sentence(results, &aspect.of(name).into(), &subject, aspect.unit(samples[0]), &entrants(aspect))
        }
    };
    section.sentences = match samples {
        [only] => vec![text::sentence(&None, &sentence(&strong(&title), only, words))],
        _ => aspects.iter().filter(|&&aspect| aspect != Aspect::Median).map(compared).collect(),
    };
    let only_value = |sample: &Sample| sample.metric.outcomes.first().map(|outcome| sample.metric.value_of(outcome));
    if !varies && samples.iter().all(|sample| only_value(sample) == only_value(&samples[0])) {
        return Section { is_minor: !aspects.contains(&Aspect::Events), ..section };
    }
    let method = data::method(samples.iter().map(|sample| sample.run));
    let as_means = !is_label && (samples.len() > MOST_LINES || !varies || (samples.len() > 1 && *kind == Kind::Truth));
    let most = if *kind == Kind::Number && !writer.is_crowded { CHART_BARS } else { FEWER_BARS };
    let histogram = Histogram::beside(&title, samples, &writer.twins(samples[0].metric), most, TAIL);
    let in_words = |mut histogram: Histogram| {
        words.reword(&mut histogram.exactly.down);
        histogram
    };
    let histogram = histogram.map(in_words);
    if as_means {
        let unit = aspects[0].unit(samples[0]);
        let measure = if aspects[0] == Aspect::Mean { measure_name(unit) } else { "Median" };
        section.blocks.extend(compare::chart(name, measure, unit, &entrants(aspects[0]), &method, writer));
    } else if let Some(histogram) = &histogram {
        let views = views(&section.heading, samples, histogram, &method);
        section.blocks.extend(writer.views_block(&format!("{name} histogram"), views));
    }
    if !is_label && (samples.len() > 1 || *kind == Kind::Number) {
        section.blocks.push(Block::Table(spread_table(VARIANT, samples, |sample| sample.variant().to_string())));
    }
    section.blocks.extend(compare::table(results, name));
    if *kind != Kind::Truth && (varies || is_label) {
        match Histogram::new(&title, samples, TEXT_BARS, TAIL).map(in_words) {
            Some(bars) if samples.len() <= TEXT_VARIANTS => section.blocks.push(Block::TextBars(Box::new(bars))),
            Some(bars) if is_label => section.blocks.push(Block::Table(bars.exactly.table())),
            _ => {}
        }
        section.blocks.extend(histogram.map(|histogram| Block::Detail(histogram.table().titled("Each outcome"))));
    }
    section.blocks.extend(caveat(samples).map(Block::Note));
    section.blocks.push(Block::Outcomes(name.clone()));
    section
}

fn sentence(name: &str, sample: &Sample, words: Words) -> String {
    let metric = sample.metric;
    if metric.recorded == 0.0 {
        return format!("{name} was not recorded in any trial.");
    }
    let is_partial = number::is_partial(metric.recorded);
    let trials = match metric.events {
        Some(_) => "events".to_owned(),
        None if is_partial => format!("the {} of trials that record it", number::percent(metric.recorded)),
        None => "trials".to_owned(),
    };
    let over = if is_partial || metric.events.is_some() { format!(" over {trials}") } else { String::new() };
    let never = metric.never.as_deref().filter(|never| never.share.value > 0.0);
    let said = match (&metric.kind, &metric.mean, &metric.outcomes[..]) {
        _ if let Some(never) = never => {
            let rest =
                never.mean_of_rest.map(|mean| format!(" The rest average {}.", number::prose(&mean, Unit::Number)));
            let median = sample.percentile(50).filter(|&median| median != NEVER);
            let median = median.map(|median| format!(" The median of all is {}.", number::short(median)));
            let share = number::prose(&never.share, Unit::Share);
            format!("{name} is never in {share} of {trials}.{}{}", rest.unwrap_or_default(), median.unwrap_or_default())
        }
        (Kind::Truth, Some(chance), _) => {
            format!("{name} in {} of {trials}{}.", number::prose(chance, Unit::Share), number::odds(chance))
        }
        (.., [only]) if !metric.binned => {
            let seen = if sample.run.engine.basis() == Basis::Sampled { " (sampled)" } else { "" };
            format!("{name} is {} in all {trials}{seen}.", words.value(&metric.value_of(only)))
        }
        (Kind::Number, Some(mean), _) => {
            format!("{name} averages {}{over}.{}", number::prose(mean, Unit::Number), usual(sample).unwrap_or_default())
        }
        _ => likeliest(sample, words).map_or_else(String::new, |(label, chance)| {
            format!("{name} is most often {} ({chance}){over}.", strong(&label))
        }),
    };
    let events = metric.events.map(|rate| format!(" Events a trial: {}.", number::prose(&rate, Unit::Number)));
    said + &events.unwrap_or_default()
}

fn usual(sample: &Sample) -> Option<String> {
    let [low, high] = [sample.percentile(10)?, sample.percentile(90)?].map(number::short);
    let range = if low == high { low } else { format!("{low} to {high}") };
    Some(format!(" It is {range} at least 80% of the time."))
}

/// The likeliest label, or labels if they tie or are too close to call, and the chance.
fn likeliest(sample: &Sample, words: Words) -> Option<(String, String)> {
    let outcomes = &sample.metric.outcomes;
    let top = sample.chance(outcomes.iter().map(|outcome| outcome.probability).reduce(f64::max)?);
    let is_level = |outcome: &&Outcome| !number::apart(&top, &sample.chance(outcome.probability));
    let mut labels: Vec<_> = outcomes
        .iter()
        .filter(is_level)
        .map(|outcome| words.value(&sample.metric.value_of(outcome)).to_string())
        .collect();
    if labels.len() > 3 {
        let others = text::counted(labels.len() - 2, "other");
        labels.splice(2.., [format!("one of {others}")]);
    }
    Some((text::listed(&labels, "or"), number::prose(&top, Unit::Share) + if labels.len() > 1 { " each" } else { "" }))
}

fn likeliest_by_variant(name: &str, samples: &[Sample], words: Words) -> String {
    let tops = samples.iter().filter_map(|sample| Some((sample, likeliest(sample, words)?)));
    let clause = |alike: &Vec<(&Sample, (String, String))>| {
        let variant = |(sample, (_, chance)): &(&Sample, (String, String))| {
            format!("{} ({chance}){}", sample.variant(), number::reached(sample.metric.recorded))
        };
        let variants: Vec<_> = alike.iter().map(variant).collect();
        let variants =
            if alike.len() > 3 { text::counted(alike.len(), "variant") } else { text::listed(&variants, "and") };
        format!("{} for {variants}", alike[0].1.0)
    };
    let clauses: Vec<_> = grouped(tops, |(_, (label, _))| label.clone()).iter().map(clause).collect();
    match clauses.len() {
        0 => format!("{name} was not recorded in any trial."),
        1..=4 => format!("{name} is most often {}.", clauses.join("; ")),
        _ => format!("the likeliest {name} differs from one variant to another."),
    }
}

/// The histogram and, for numbers, its running totals.
pub fn views(title: &str, samples: &[Sample], histogram: &Histogram, method: &str) -> Vec<Chart> {
    let mut note = format!("{method}.{}", recorded_note(samples.iter().map(|sample| sample.metric.recorded)));
    if samples.iter().any(|sample| sample.metric.binned) {
        note += " Binned.";
    }
    if samples[0].metric.events.is_some() {
        note += " Counts events, not trials.";
    }
    let Some((at_least, at_most)) = &histogram.totals else {
        return vec![chart_of(title, "Chance", &histogram.exactly).noted(&note)];
    };
    let ruler = histogram.ruler;
    let mean = samples[0].metric.mean.filter(|_| samples.len() == 1);
    let each = match ruler.filter(|ruler| ruler.grouped) {
        Some(ruler) => format!("Chance of each range of {}", number::tidy(ruler.width)),
        None => "Chance".to_owned(),
    };
    let view = |view, measure: &str, grid, mean| {
        Chart::new(title, measure, grid, Shape::Columns { ruler, mean }).noted(&note).viewed(view)
    };
    vec![
        view("Exactly", &each, &histogram.exactly, mean),
        view("At least", "Chance of this or more", at_least, None),
        view("At most", "Chance of this or less", at_most, None),
    ]
}

/// The mean and spread of each sample. The first column is headed `names`, and left out if they are all empty.
pub fn spread_table(names: &str, samples: &[Sample], name: impl Fn(&Sample) -> String) -> Table {
    let is_number = samples[0].metric.kind == Kind::Number;
    let any_partial = samples.iter().any(|sample| number::is_partial(sample.metric.recorded));
    let recorded = |sample: &Sample| if any_partial { number::percent(sample.metric.recorded) } else { String::new() };
    let mut header = vec![names, "recorded in"];
    let mut rows: Vec<_> = samples.iter().map(|sample| vec![name(sample), recorded(sample)]).collect();
    let aspects = Aspect::all_of(samples.iter().copied());
    for aspect in aspects.iter().copied().filter(|&aspect| aspect != Aspect::Median) {
        header.push(match aspect {
            Aspect::Never => "never",
            Aspect::Rest => "average of the rest",
            Aspect::Events => "events a trial",
            _ if is_number => "average",
            _ => "chance",
        });
        let (unit, cells) = (aspect.unit(samples[0]), samples.iter().map(|it| aspect.cell(*it)).collect::<Vec<_>>());
        let even = Even::new(
            cells.iter().flatten().map(|cell| &cell.estimate),
            unit,
            DIGITS + i32::from(unit == Unit::Number),
        );
        for (row, cell) in rows.iter_mut().zip(&cells) {
            row.push(cell.as_ref().map_or_else(|| "–".to_owned(), |cell| even.with_interval(&cell.estimate)));
        }
    }
    if is_number {
        let is_sampled = samples.iter().any(|sample| matches!(sample.run.engine, Engine::Simulate { .. }));
        let (min, max) = if is_sampled { ("lowest seen", "highest seen") } else { ("lowest", "highest") };
        header.extend(["SD", min, "10%", "median", "90%", max]);
        for (row, sample) in rows.iter_mut().zip(samples) {
            let sd = deviation(sample).filter(|_| aspects[0] == Aspect::Mean);
            let [lowest, highest] = ends(sample);
            let middle = [10, 50, 90].map(|which| sample.percentile(which).map(number::short));
            row.extend([sd, lowest].into_iter().chain(middle).chain([highest]).map(Option::unwrap_or_default));
        }
    }
    Table::new(&header, rows).without_empty_columns()
}

/// A sampled deviation is about as uncertain as the mean beside it.
fn deviation(sample: &Sample) -> Option<String> {
    let (mean, sd) = (sample.metric.mean?, sample.metric.spread?.sd);
    let margin = (mean.high - mean.low) / 2.0;
    Some(number::brief(&Estimate { value: sd, low: sd - margin, high: sd + margin, ..mean }, Unit::Number))
}

/// The lowest and highest outcome. Where the exact engine left a tail unfollowed, its last is only where it stopped.
fn ends(sample: &Sample) -> [Option<String>; 2] {
    let unresolved = if let Engine::Exact { unresolved, .. } = sample.run.engine { unresolved } else { 0.0 };
    let said = |end: f64, outcome: Option<&Outcome>| {
        let is_cut = outcome.is_some_and(|outcome| outcome.probability < (unresolved * 1e3).max(1e-13));
        if unresolved > 0.0 && is_cut && end != NEVER { "open-ended".to_owned() } else { number::short(end) }
    };
    let (ends, outcomes) = (sample.ends(), &sample.metric.outcomes);
    [ends.map(|(lowest, _)| said(lowest, outcomes.first())), ends.map(|(_, highest)| said(highest, outcomes.last()))]
}

fn caveat(samples: &[Sample]) -> Option<String> {
    let binned = "Binned: it takes too many values to list, so its histogram and percentiles are close but not exact. \
                  Its average and deviation come from the values themselves.";
    samples.iter().any(|sample| sample.metric.binned).then(|| binned.to_owned())
}
