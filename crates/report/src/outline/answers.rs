//! What opens a report, and which sections back it.

use oddsmith_results::{Backing, Expect, Part, Verdict};

use super::section::{Answer, Mark, Section, Topic, verdict_name};
use super::words::Words;
use super::writer::Writer;
use super::{conclusion, robustness};
use crate::data::grouped;
use crate::number;
use crate::text::{self, strong};

const MOST_FINDINGS: usize = 5;
/// Once the studies have given so many, a lone base run adds none.
const ENOUGH_FINDINGS: usize = 3;

/// The answers, and the sections in their final order.
pub fn lead(mut sections: Vec<Section>, writer: &Writer) -> (Vec<Answer>, Vec<Section>) {
    let (results, mut answers) = (writer.results, Vec::new());
    let unchosen = findings(&sections, MOST_FINDINGS.saturating_sub(results.robustness.len()), results.base.len() > 1);
    let add = |sections: &mut Vec<Section>, section: Option<Section>| {
        sections.push(section?);
        Some(sections.len() - 1)
    };
    for (at, found) in results.conclusions.iter().enumerate() {
        let shown = found.backing.iter().find_map(|backing| sections.iter().position(|it| backs(it, backing)));
        // The author has said what a sweep shows.
        if let Some(section) = shown.map(|at| &mut sections[at]).filter(|section| section.topic == Topic::Sweep) {
            section.sentences.clear();
        }
        let section = shown.or_else(|| add(&mut sections, conclusion::section(found, at, writer)));
        answers.push(Answer { section, ..conclusion::answer(found) });
    }
    // Conclusions that quote how the trials go are about the play that they follow.
    if results.conclusions.iter().flat_map(|found| &found.backing).any(|backing| backing.part == Part::Metrics) {
        let has_policy = |section: &Section| section.topic == Topic::Policy && section.has_exhibit();
        answers.extend(sections.iter().position(has_policy).map(|at| finding(&sections, at)));
    }
    for (at, found) in results.robustness.iter().enumerate() {
        let section = add(&mut sections, robustness::section(found, at, writer));
        answers.push(Answer { section, ..robustness::answer(found, writer.words) });
    }
    if results.conclusions.is_empty() {
        answers.extend(unchosen.into_iter().map(|at| finding(&sections, at)));
    } else {
        // The author has said what matters, and the base run is then only background.
        sections.iter_mut().for_each(|section| section.is_minor |= section.topic >= Topic::Stat);
    }
    answers.iter().filter_map(|answer| answer.section).for_each(|at| sections[at].is_minor = false);

    let first_backed = |at: usize| answers.iter().position(|answer| answer.section == Some(at)).unwrap_or(usize::MAX);
    let mut placed: Vec<_> = sections.into_iter().enumerate().collect();
    placed.sort_by_cached_key(|(at, section)| (first_backed(*at), section.is_minor));
    for answer in &mut answers {
        answer.section = placed.iter().position(|(was, _)| Some(*was) == answer.section);
    }
    (answers, placed.into_iter().map(|(_, section)| section).collect())
}

fn finding(sections: &[Section], at: usize) -> Answer {
    Answer { sentence: sections[at].sentences[0].clone(), section: Some(at), ..Answer::default() }
}

fn backs(section: &Section, backing: &Backing) -> bool {
    let figure = backing.figure.split('[').next().unwrap_or_default();
    let is_about = |name: &oddsmith_results::Name| *name == backing.figure || **name == *figure;
    section.part.as_ref() == Some(&backing.part)
        && (section.figures.is_empty() || section.figures.iter().any(is_about))
        && section.has_exhibit()
}

/// The sections whose first sentences tell most. Each kind of study gets one before any gets a second, and each
/// study speaks once, so that no two findings seem to disagree. The base run has what room is left.
fn findings(sections: &[Section], most: usize, has_variants: bool) -> Vec<usize> {
    let speaks = |at: &usize| !sections[*at].sentences.is_empty();
    let (minor, major): (Vec<_>, Vec<_>) = (0..sections.len()).filter(speaks).partition(|&at| sections[at].is_minor);
    let (mut base, mut studies): (Vec<_>, Vec<_>) =
        major.into_iter().partition(|&at| sections[at].topic >= Topic::Stat);
    studies.dedup_by(|a, b| sections[*a].topic == Topic::Sweep && sections[*a].part == sections[*b].part);
    let kinds = grouped(studies.into_iter(), |&at| sections[at].topic);
    let mut turns: Vec<(usize, usize)> = kinds.into_iter().flat_map(|kind| (0..).zip(kind)).collect();
    turns.sort_unstable();
    let mut chosen: Vec<_> = turns.into_iter().map(|(_, at)| at).take(most).collect();
    chosen.sort_unstable();
    let studied: Vec<_> = chosen.iter().flat_map(|&at| &sections[at].figures).collect();
    base.sort_by_key(|&at| !sections[at].figures.iter().any(|figure| studied.contains(&figure)));
    let most = if chosen.is_empty() || has_variants { most } else { most.min(ENOUGH_FINDINGS) };
    chosen.extend(base.into_iter().take(most.saturating_sub(chosen.len())));
    if chosen.is_empty() { minor.into_iter().take(most).collect() } else { chosen }
}

/// The verdict of an `expect`.
pub fn goal(expect: &Expect, words: Words) -> Answer {
    let wanted = words.condition(&expect.condition, "should be");
    let goal = wanted.as_ref().unwrap_or(&expect.condition);
    let mut sentence =
        text::sentence(&expect.variant, &if expect.description.is_empty() { strong(goal) } else { goal.clone() }) + ".";
    match &robustness::readings(expect, &expect.figures, words)[..] {
        [] => {}
        [(name, figure)] if wanted.is_some_and(|wanted| wanted.starts_with(name)) => {
            sentence += &format!(" It is {figure}.");
        }
        readings => {
            let readings: Vec<_> = readings.iter().map(|(name, figure)| format!("{name} is {figure}")).collect();
            let margin = expect.margin.as_ref().filter(|_| readings.len() == 2).and_then(number::gap);
            let margin = margin.map(|margin| format!(": a gap of {margin}")).unwrap_or_default();
            sentence += &format!(" Here {}{margin}.", text::listed(&readings, "and"));
        }
    }
    if expect.verdict == Verdict::Undecided && expect.figures.iter().all(|figure| figure.estimate.is_some()) {
        sentence += " That is too close to call: more trials, or --engine exact, may settle it.";
    }
    let mark = Some(Mark { tone: expect.verdict, words: verdict_name(expect.verdict) });
    Answer { mark, sentence: text::introduced(&expect.description, &sentence), ..Answer::default() }
}
