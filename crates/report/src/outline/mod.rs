//! What a report says and shows, in order, whatever the format. An [`Outline`] is plain data.

mod answers;
mod balance;
mod compare;
mod conclusion;
mod footing;
mod metagame;
mod metric;
mod params;
mod policy;
mod robustness;
mod section;
mod sensitivity;
mod series;
mod stat;
mod stories;
mod sweep;
mod trend;
mod tuning;
mod words;
mod writer;

use oddsmith_results::{Results, Value};

pub use conclusion::{quotes, text as conclusion_text};
pub use footing::provenance;
pub use metric::spread_table;
pub use policy::situation;
pub use section::{Answer, Block, Mark, Section, Topic, verdict_name};
pub use stories::{Story, story};
pub use words::{Words, as_read};

use crate::chart::Hues;
use crate::data::table::Table;
use crate::data::{Sample, curves, grouped};
use crate::text;
use writer::Writer;

/// The most metrics that get a section, beside those that a conclusion quotes.
const MOST_METRICS: usize = 200;
/// The most charts for the metrics, for all the sweeps together, and for each other kind of study.
const METRIC_CHARTS: usize = 24;
const SWEEP_CHARTS: usize = 24;
const STUDY_CHARTS: usize = 12;

pub struct Outline {
    pub title: String,
    /// The designer's own words, in Markdown.
    pub description: String,
    /// What to call the answers.
    pub heading: &'static str,
    /// The author's conclusions and verdicts, or else the few findings that tell most.
    pub answers: Vec<Answer>,
    pub goals: Vec<Answer>,
    /// A sentence each, or empty: what the answers hold at, what they assume, and how they were worked out.
    pub settings: String,
    pub assumptions: String,
    pub provenance: String,
    /// Those that back an answer, then the other studies, then the base run.
    pub sections: Vec<Section>,
    pub stories: Vec<Story>,
    pub params: Vec<Table>,
}

impl Outline {
    pub fn of(results: &Results) -> Self {
        Self::beside(results, None)
    }

    /// With histograms whose bars are those that `other` has beside `results`.
    pub fn beside(results: &Results, other: Option<&Results>) -> Self {
        let (params, results) = (params::tables(results), &words::as_read(results));
        let mut writer = Writer::new(results, other);
        let (answers, mut sections) = answers::lead(sections(&mut writer), &writer);
        let mut hues = Hues::default();
        hues.of(&results.base.iter().filter_map(|run| run.variant.clone()).map(Value::Label).collect::<Vec<_>>());
        sections.iter_mut().flat_map(Section::charts_mut).for_each(|chart| chart.color(&mut hues));
        Self {
            title: text::plain(&results.title),
            description: results.description.clone(),
            heading: if results.conclusions.is_empty() { "Findings" } else { "Conclusions" },
            answers,
            goals: results.expects.iter().map(|expect| answers::goal(expect, writer.words)).collect(),
            settings: footing::usual_settings(writer.words),
            assumptions: footing::all_assumptions(writer.words),
            provenance: provenance(results),
            sections,
            stories: results.examples.iter().map(|example| stories::story(example, writer.words)).collect(),
            params,
        }
    }

    /// The positions of the answers that a section backs.
    pub fn backed_by(&self, section: usize) -> impl Iterator<Item = usize> {
        (0..self.answers.len()).filter(move |&at| self.answers[at].section == Some(section))
    }

    /// A section's sentences, but for one that already stands among the answers.
    pub fn untold(&self, section: usize) -> impl Iterator<Item = &String> {
        let is_told = move |text: &&String| self.backed_by(section).any(|at| self.answers[at].sentence == **text);
        self.sections[section].sentences.iter().filter(move |text| !is_told(text))
    }
}

fn sections(writer: &mut Writer) -> Vec<Section> {
    let (results, mut sections) = (writer.results, Vec::new());
    writer.allow_charts(STUDY_CHARTS);
    sections.extend(results.metagames.iter().zip(0..).map(|(found, at)| metagame::section(found, at, writer)));
    sections.extend(results.tunings.iter().zip(0..).map(|(found, at)| tuning::section(found, at, writer)));
    sections.extend(results.balances.iter().zip(0..).map(|(found, at)| balance::section(found, at, writer)));
    for (at, curves) in curves::all(results).iter().enumerate() {
        writer.allow_charts((SWEEP_CHARTS / results.sweeps.len()).max(2));
        sections.extend(sweep::sections(at, curves, writer));
    }
    writer.allow_charts(STUDY_CHARTS);
    sections.extend(results.sensitivities.iter().zip(0..).map(|(found, at)| sensitivity::section(found, at, writer)));
    writer.allow_charts(STUDY_CHARTS);
    sections.extend(results.policies.iter().map(|found| policy::section(found, writer)));
    writer.allow_charts(STUDY_CHARTS);
    let stats = results.base.iter().flat_map(|run| run.stats.iter().map(move |stat| (run, stat)));
    let stats = grouped(stats, |(_, stat)| stat.figure.name.clone());
    sections.extend(stats.iter().map(|stats| stat::section(stats, writer)));
    writer.allow_charts(METRIC_CHARTS);
    // The runs may disagree on a metric's kind.
    let metric = |sample: &Sample| (sample.metric.name.clone(), std::mem::discriminant(&sample.metric.kind));
    let backing = || results.conclusions.iter().flat_map(|found| &found.backing);
    let is_quoted = |name: &str| backing().any(|it| it.figure.split('[').next() == Some(name));
    let all = grouped(results.base.iter().flat_map(Sample::all), metric).into_iter().zip(0..);
    let (shown, left): (Vec<_>, Vec<_>) = all.partition(|(it, at)| *at < MOST_METRICS || is_quoted(&it[0].metric.name));
    for (samples, _) in shown {
        let section = if samples[0].metric.key.is_empty() { metric::section } else { series::section };
        sections.push(section(&samples, writer));
    }
    if !left.is_empty() {
        let more = text::counted(left.len(), "more metric");
        sections.push(Section {
            heading: "Other metrics".to_owned(),
            sentences: vec![format!("There is no room here for {more}. The CSV files have them all.")],
            blocks: vec![Block::Download("summary.csv".to_owned())],
            is_minor: true,
            topic: Topic::Metric,
            ..Section::default()
        });
    }
    sections
}
