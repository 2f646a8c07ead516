//! The scenario's names and formulas, as people read them.

use std::collections::HashSet;

use oddsmith_results::{Axis, Kind, Name, Results, Setting, Value};

use crate::data::aspect::Aspect;
use crate::data::cube::Cube;
use crate::data::grid::{self, OUTCOME, VARIANT};
use crate::text::{self, strong};

const RELATIONS: [(&str, &str); 7] = [
    (" >= ", " at least "),
    (" <= ", " at most "),
    (" == ", " "),
    (" != ", " other than "),
    (" > ", " above "),
    (" < ", " below "),
    (" in ", " from "),
];

/// Each name comes as it would stand within a sentence.
#[derive(Clone, Copy)]
pub struct Words<'a>(pub &'a Results);

impl Words<'_> {
    /// A metric, a stat or a formula. One that is too involved to put in words stays as written.
    pub fn figure(self, written: &str) -> String {
        self.term(written).unwrap_or_else(|| written.to_owned())
    }

    /// A figure as it stands out in a sentence, which makes plain that a metric of some `kind` stands for its mean.
    pub fn subject(self, name: &str, kind: Option<&Kind>) -> String {
        let words = self.figure(name);
        let says = |word: &str| words.to_lowercase().split(' ').any(|said| said == word);
        let measure = match kind {
            Some(Kind::Number) if !says("average") && !says("mean") => "average ",
            Some(Kind::Truth) if !["chance", "rate", "odds"].into_iter().any(says) => {
                &format!("the {} ", chance(&words))
            }
            _ => "",
        };
        format!("{measure}{}", strong(&words))
    }

    /// As [`Words::subject`], for any aspect of a metric.
    pub fn subject_of(self, aspect: Aspect, name: &str, kind: Option<&Kind>) -> String {
        let figure = strong(&self.figure(name));
        match aspect {
            Aspect::Mean => self.subject(name, kind),
            Aspect::Median => format!("median {figure}"),
            Aspect::Never => format!("the chance of never for {figure}"),
            Aspect::Rest => format!("leaving out never, {}", self.subject(name, kind)),
            Aspect::Events => format!("the number of events a trial for {figure}"),
        }
    }

    /// What the axis of a chart measures: `Average damage`.
    pub fn measure(self, aspect: Aspect, name: &str, kind: Option<&Kind>) -> String {
        if aspect == Aspect::Mean && matches!(kind, Some(Kind::Label(_))) {
            return "Chance".to_owned();
        }
        let subject = self.subject_of(aspect, name, kind);
        let words: String = text::spans(subject.strip_prefix("the ").unwrap_or(&subject)).map(|(_, it)| it).collect();
        text::capital(&words)
    }

    /// A truth as `yes` or `no`, and the enum's value `CardsOnly` as `Cards Only`. The designer's own text stays as it is.
    pub fn value(self, value: &Value) -> Value {
        match value {
            Value::Truth(truth) => Value::label(text::yes_or_no(*truth)),
            Value::Label(label) if self.0.enum_values.contains(label) => Value::label(&text::parted(label)),
            Value::List(items) => Value::List(items.iter().map(|item| self.value(item)).collect()),
            other => other.clone(),
        }
    }

    pub fn reword(self, axis: &mut Axis) {
        axis.values.iter_mut().for_each(|value| *value = self.value(value));
    }

    /// A param, without its rule set unless it needs that to be told from another. Or else a variable or a key.
    pub fn param(self, name: &str) -> String {
        let (whole, key) = keyed(name);
        let last = |name: &'_ str| name.rsplit('.').next().unwrap_or_default().to_owned();
        let params = &self.0.params;
        let words = match params.iter().find(|param| *param.name == *whole) {
            Some(param) if let Some(title) = &param.title => title.clone(),
            Some(_) if params.iter().filter(|other| last(&other.name) == last(whole)).count() == 1 => {
                text::spaced(&last(whole))
            }
            _ if is_name(whole) => text::spaced(&whole.replace('.', " ")),
            _ => return name.to_owned(),
        };
        text::placed(&words, key)
    }

    /// `skill = 12`.
    pub fn setting(self, setting: &Setting) -> String {
        format!("{} = {}", self.param(&setting.name), self.value(&setting.value))
    }

    pub fn settings(self, settings: &[Setting]) -> String {
        settings.iter().map(|setting| self.setting(setting)).collect::<Vec<_>>().join(", ")
    }

    /// Comparisons, with `verb` before each relation: `chance of wins should be above 50%`.
    pub fn condition(self, written: &str, verb: &str) -> Option<String> {
        let joined = |joint| {
            let parts: Option<Vec<_>> = written.split(joint).map(|part| self.comparison(part, verb)).collect();
            Some(parts?.join(&format!(",{joint}")))
        };
        self.comparison(written, verb).or_else(|| [" and ", " or "].into_iter().find_map(joined))
    }

    fn comparison(self, written: &str, verb: &str) -> Option<String> {
        let sides = |&(sign, words): &(&str, &str)| {
            let (left, right) = written.split_once(sign)?;
            let right = match right.split_once("..") {
                Some((from, to)) => format!("{} to {}", self.term(from)?, self.term(to)?),
                None if sign == " in " => return None,
                None => self.term(right)?,
            };
            Some(format!("{} {verb}{words}{right}", self.term(left)?))
        };
        RELATIONS.iter().find_map(sides)
    }

    /// Puts the axes and winners of a cube in words. `title` is that of its figure.
    pub fn relabel(self, cube: &mut Cube, title: &str) {
        for axis in &mut cube.axes {
            self.reword(axis);
            match &*axis.param {
                VARIANT | OUTCOME => {}
                "" => *axis = grid::labels("", [text::capital(title)]),
                name => axis.param = self.param(name).into(),
            }
        }
        cube.rename_winners(|name| self.param(name));
    }

    fn term(self, written: &str) -> Option<String> {
        let written = written.trim();
        let bracketed = |opening: &str| written.strip_suffix(')')?.rsplit_once(opening);
        if written.trim_end_matches('%').parse::<f64>().is_ok() && !written.starts_with(char::is_alphabetic) {
            return Some(written.to_owned());
        }
        if let Some((figure, variant)) = written.strip_suffix('"').and_then(|rest| rest.rsplit_once(" of \"")) {
            return self
                .term(figure)
                .filter(|_| !variant.contains('"'))
                .map(|figure| format!("{figure} for {variant}"));
        }
        if let Some((figure, settings)) = bracketed(" with (").filter(|(_, settings)| !settings.contains(['(', ')'])) {
            let setting = |setting: &str| {
                setting
                    .split_once('=')
                    .map(|(name, value)| format!("{} = {}", self.param(name.trim()), self.written_value(value.trim())))
            };
            let settings: Vec<_> = settings.split(',').map(setting).collect::<Option<_>>()?;
            return Some(format!("{} at {}", self.term(figure)?, settings.join(", ")));
        }
        if let Some((function, inner)) = bracketed("(") {
            return match (function, self.term(inner)) {
                ("prob", Some(event)) => Some(format!("{} {event}", chance(&event))),
                ("prob", None) => Some(format!("chance that {}", self.comparison(inner, "is")?)),
                ("mean", Some(metric)) => Some(format!("average {metric}")),
                ("median", Some(metric)) => Some(format!("median {metric}")),
                _ => None,
            };
        }
        let (name, key) = keyed(written);
        let title = || self.0.title_of(name).map_or_else(|| self.param(name), str::to_owned);
        is_name(name).then(|| text::placed(&title(), &self.value(&Value::label(key)).to_string()))
    }

    fn written_value(self, written: &str) -> String {
        match written.parse() {
            Ok(truth) => text::yes_or_no(truth).to_owned(),
            _ if is_name(written) => text::spaced(&self.value(&Value::label(written)).to_string()),
            _ => written.trim_matches('"').to_owned(),
        }
    }
}

/// The words before an event, which may be a clause: `chance that` the party wins.
fn chance(event: &str) -> &'static str {
    let has_verb = event.split(' ').skip(1).any(|word| ["is", "are", "has", "wins", "dies"].contains(&word));
    if has_verb || event.starts_with("the ") { "chance that" } else { "chance of" }
}

/// `hp_left[3]` as `hp_left` and `3`.
fn keyed(name: &str) -> (&str, &str) {
    let parts = name.strip_suffix(']').and_then(|rest| rest.split_once('['));
    parts.filter(|(_, key)| !key.contains(['[', ']'])).unwrap_or((name, ""))
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || "_.".contains(letter))
}

/// The variants' names, and the words that the author gives a capital in the middle of a sentence.
fn proper_names(results: &Results) -> HashSet<&str> {
    let texts = results.params.iter().map(|param| &param.description).chain([&results.source]);
    let capitalised =
        texts.flat_map(|text| text.split(' ').zip(text.split(' ').skip(1))).filter_map(|(before, word)| {
            let end =
                word.char_indices().skip(1).find(|(_, letter)| !letter.is_lowercase()).map_or(word.len(), |it| it.0);
            before.ends_with(|letter: char| letter.is_lowercase() || letter == ',').then_some(&word[..end])
        });
    capitalised.chain(results.base.iter().filter_map(|run| run.variant.as_deref())).collect()
}

/// A title as it stands within a sentence. It keeps its capital only if it starts with one of the `proper` names.
fn within_sentence(title: &str, proper: &HashSet<&str>) -> String {
    let word = title.split(|letter: char| !letter.is_alphanumeric()).next().unwrap_or_default();
    let is_plain = word.chars().count() > 1 && word.chars().skip(1).all(char::is_lowercase);
    if ["A", "An", "The"].contains(&word) || (is_plain && !proper.contains(word)) {
        word.to_lowercase() + &title[word.len()..]
    } else {
        title.to_owned()
    }
}

/// The results with their titles ready for sentences and their settings in words, and where a variant that `--set`
/// overrules says so in its name: `No Bless, but bless = yes`.
pub fn as_read(results: &Results) -> Results {
    let (mut all, proper) = (results.clone(), proper_names(results));
    let titles =
        all.titles.iter_mut().map(|(_, title)| title).chain(all.params.iter_mut().flat_map(|it| &mut it.title));
    titles.for_each(|title| *title = within_sentence(title, &proper));
    all.edit_settings(|_, value| *value = Words(results).value(value));
    for (variant, settings) in &results.overruled {
        let as_run = Name::from(format!("{variant}, but {}", Words(&all).settings(settings)));
        let names = (all.base.iter_mut().map(|run| &mut run.variant))
            .chain(all.sweeps.iter_mut().flat_map(|sweep| &mut sweep.points).map(|point| &mut point.variant))
            .chain(all.sensitivities.iter_mut().map(|found| &mut found.variant))
            .chain(all.balances.iter_mut().map(|found| &mut found.variant))
            .chain(all.tunings.iter_mut().map(|found| &mut found.variant))
            .chain(all.metagames.iter_mut().map(|found| &mut found.variant))
            .chain(all.expects.iter_mut().map(|found| &mut found.variant))
            .chain(all.robustness.iter_mut().map(|found| &mut found.claim.variant))
            .chain(all.conclusions.iter_mut().map(|found| &mut found.variant))
            .chain(all.policies.iter_mut().map(|found| &mut found.variant))
            .chain(all.examples.iter_mut().map(|found| &mut found.variant))
            .flatten()
            .chain(all.comparisons.iter_mut().flat_map(|found| [&mut found.first, &mut found.second]));
        names.filter(|name| *name == variant).for_each(|name| *name = as_run.clone());
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_simple_formula_is_put_in_words_and_any_other_stays_as_written() {
        let results = Results { titles: vec![("saved".into(), "Lives saved".into())], ..Results::default() };
        let words = Words(&results);
        for (written, read) in [
            ("prob(hero_wins)", "chance that hero wins"),
            ("mean(saved) of \"Best play\"", "average Lives saved for Best play"),
            ("mean(hp_left[3]) with (add_card = false)", "average HP left (3) at add card = no"),
            ("prob(rounds >= 3)", "chance that rounds is at least 3"),
            ("mean(a_b) - mean(c)", "mean(a_b) - mean(c)"),
            ("prob(a or b > 3)", "prob(a or b > 3)"),
            ("a of \"A\" - b of \"B\"", "a of \"A\" - b of \"B\""),
            ("a[1] + b[2]", "a[1] + b[2]"),
        ] {
            assert_eq!(words.figure(written), read);
        }
        let goal = |written| words.condition(written, "should be");
        assert_eq!(goal("prob(wins) in 55%..80%").unwrap(), "chance of wins should be from 55% to 80%");
        assert_eq!(goal("a > 1 and b <= 2").unwrap(), "a should be above 1, and b should be at most 2");
        assert_eq!(goal("a > 1 and b > 2 or c > 3"), None);
        assert_eq!(goal("prob(a > 1 and b > 2) > 3%"), None);
    }

    #[test]
    fn a_title_keeps_its_capital_only_where_the_author_uses_one() {
        let results = Results { source: "## What each Rank costs. Lives matter.".into(), ..Results::default() };
        let titles =
            ["Lives saved", "Rank cast", "HP left"].map(|title| within_sentence(title, &proper_names(&results)));
        assert_eq!(titles, ["lives saved", "Rank cast", "HP left"]);
    }
}
