//! What figures hold at, what they assume, and how they were worked out.

use oddsmith_results::{Basis, Engine, Footing, Part, Results, Run, Setting};

use super::words::Words;
use crate::data::{self, curves};
use crate::{number, text};

/// The most that one sentence lists. The table of params has them all.
const MOST_SETTINGS: usize = 8;
const MOST_ASSUMPTIONS: usize = 5;
/// A longer value, such as a list, is left to that table.
const LONGEST_VALUE: usize = 30;

pub fn settings(footing: &Footing, words: Words) -> String {
    sentence("At ", &listed_settings(footing, words))
}

pub fn usual_settings(words: Words) -> String {
    let results = words.0;
    let mut usual = results.footing(&Part::Metrics).cloned().unwrap_or_default();
    // A param that no trial reads, such as a budget, may still bear on a study.
    for param in results.params.iter().filter(|param| !param.assumed) {
        let setting = Setting { name: param.name.clone(), value: words.value(&param.value) };
        let is_named = |settings: &[Setting]| settings.iter().any(|it| it.name == param.name);
        let is_held = || results.footings.iter().any(|(_, footing)| footing.settings.contains(&setting));
        if !is_named(&usual.settings) && !results.base.iter().any(|run| is_named(&run.settings)) && is_held() {
            usual.settings.push(setting);
        }
    }
    sentence("Unless it says otherwise, a figure holds at ", &listed_settings(&usual, words))
}

fn listed_settings(footing: &Footing, words: Words) -> String {
    let results = words.0;
    // Where there is no room for all, a reader most needs those that have other values elsewhere.
    let varies = |setting: &Setting| {
        let swept = results.sweeps.iter().flat_map(|sweep| &sweep.axes).map(|axis| &axis.param);
        let set = results.params.iter().filter(|param| param.fixed).map(|param| &param.name);
        swept.chain(results.balances.iter().map(|found| &found.param)).chain(set).any(|name| *name == setting.name)
    };
    let mut settings: Vec<_> = footing.settings.iter().collect();
    if settings.len() > MOST_SETTINGS {
        settings.sort_by_key(|setting| !varies(setting));
    }
    text::some_listed(&settings.iter().map(|setting| brief(setting, words)).collect::<Vec<_>>(), MOST_SETTINGS)
}

fn brief(setting: &Setting, words: Words) -> String {
    let is_long = setting.value.to_string().len() > LONGEST_VALUE;
    if is_long { format!("{} (see Settings)", words.param(&setting.name)) } else { words.setting(setting) }
}

pub fn assumptions(footing: &Footing, words: Words) -> String {
    assumed(words, |param| footing.assumptions.contains(&param.name))
}

pub fn all_assumptions(words: Words) -> String {
    assumed(words, |param| param.matters)
}

fn assumed(words: Words, is_wanted: impl Fn(&oddsmith_results::Param) -> bool) -> String {
    let mut params: Vec<_> = words.0.params.iter().filter(|param| is_wanted(param)).collect();
    let tried = words.0.robustness.iter().flat_map(|found| &found.assumptions);
    let decisive: Vec<_> = tried.filter(|it| it.reversed.is_some()).map(|it| &it.param).collect();
    params.sort_by_key(|param| !decisive.contains(&&param.name));
    let all: Vec<_> =
        params.iter().map(|it| brief(&Setting { name: it.name.clone(), value: it.value.clone() }, words)).collect();
    let opening = format!("Rests on {}: ", text::counted(all.len(), "assumption"));
    sentence(&opening, &text::some_listed(&all, MOST_ASSUMPTIONS))
}

fn sentence(opening: &str, list: &str) -> String {
    if list.is_empty() { String::new() } else { format!("{opening}{list}.") }
}

/// How the figures were worked out and how to read them, in a sentence or two.
pub fn provenance(results: &Results) -> String {
    let runs = || results.base.iter().chain(results.sweeps.iter().flat_map(curves::runs).map(|(_, run)| run));
    let has_sampled_run = runs().any(|run| run.engine.basis() == Basis::Sampled);
    let mut sentence = data::method(runs());
    if has_sampled_run || is_any_study_sampled(results, runs()) {
        if !has_sampled_run {
            let trials = results.fewer_trials.map(|trials| format!(", {} trials a run", number::count(trials)));
            sentence = format!("Partly {}, partly sampled{}", sentence.to_lowercase(), trials.unwrap_or_default());
        }
        sentence += &format!(", seed {}. ± is the 95% interval", results.seed);
        if results.fewer_trials.is_some() {
            sentence += ". The trials were cut to keep this job short: --trials gives more";
        }
    } else if runs().all(|run| run.engine.basis() == Basis::Exact) {
        sentence += ": worked out, with no sampling";
    }
    let unsettled = runs().filter_map(|run| match run.engine {
        Engine::Exact { converged: false, unresolved } => Some(unresolved),
        _ => None,
    });
    if let Some(unresolved) = unsettled.reduce(f64::max) {
        let share = number::percent(unresolved);
        sentence += &format!(". The {share} of trials that were not followed to an end could change these figures");
    }
    if results.uncompiled {
        sentence += ". This computer would not run compiled code, so a slower engine rolled the dice. The figures are \
                     as sound, but their last digits differ from those on other computers";
    }
    if !results.imprecise.is_empty() {
        let names: Vec<_> = results.imprecise.iter().map(|name| Words(results).figure(name)).collect();
        sentence += &format!(". Too few trials record {} for --precision to hold", text::some_listed(&names, 3));
    }
    sentence + "."
}

/// Studies make runs of their own, which the results do not keep.
fn is_any_study_sampled<'a>(results: &'a Results, runs: impl Iterator<Item = &'a Run>) -> bool {
    let claims = results.expects.iter().chain(results.robustness.iter().map(|found| &found.claim));
    let quoted = results.conclusions.iter().flat_map(super::conclusion::quotes).map(|quote| &quote.figure);
    let figures = runs.flat_map(|run| &run.stats).map(|stat| &stat.figure);
    let figures = figures.chain(claims.flat_map(|claim| &claim.figures)).chain(quoted);
    let effects = results.sensitivities.iter().flat_map(|found| &found.effects);
    let steps = effects.flat_map(|effect| effect.down.iter().chain(&effect.up)).map(|step| step.change);
    let gaps = results.balances.iter().flat_map(|found| &found.points).map(|point| point.gap);
    let fits = results.tunings.iter().flat_map(|found| &found.nearest);
    let misses = fits.flat_map(|fit| &fit.attempts).map(|attempt| attempt.gap);
    let builds = results.metagames.iter().flat_map(|found| &found.builds).map(|build| build.average);
    figures
        .filter_map(|figure| figure.estimate)
        .chain(steps)
        .chain(gaps)
        .chain(misses)
        .chain(builds)
        .any(|found| found.basis == Basis::Sampled)
}
