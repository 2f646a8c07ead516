//! Writes the sliders' settings into the scenario's text, as its defaults.
//!
//! A default can be spelt in many ways, so a few edits are tried. One is kept only if the text then gives every param
//! the value that the sliders gave it.

use std::ops::Range;

use oddsmith::{Constant, Declared, Options, Scenario};
use oddsmith_project::{Project, Setting};
use oddsmith_syntax::FileId;
use oddsmith_syntax::ast;

use crate::controls::written;
use crate::model::Model;

/// A setting that no edit stands for stays a setting.
pub fn write_settings(project: &Project) -> Project {
    let Some((_, wanted)) = params(project) else { return project.clone() };
    let write = |done: Project, name: &String| {
        let setting = done.settings.iter().find(|setting| setting.name == *name);
        setting.and_then(|setting| written_in(&done, setting, &wanted)).unwrap_or(done)
    };
    project.settings.iter().map(|setting| &setting.name).fold(project.clone(), write)
}

/// Without the settings, and with them.
fn params(project: &Project) -> Option<(Vec<Declared>, Vec<Declared>)> {
    let (options, mut scenario) =
        (Model::new(project).ok()?.options, Scenario::load_from(project.main(), project).ok()?);
    Some((scenario.params(&Options::default()).ok()?, scenario.params(&options).ok()?))
}

fn written_in(project: &Project, setting: &Setting, wanted: &[Declared]) -> Option<Project> {
    let owns = |param: &&Declared| {
        let rest = setting.name.strip_prefix(&param.info.param.to_string());
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    let (unset, text) = (params(project)?.0, project.text());
    let (param, now) = (unset.iter().find(owns)?, &wanted.iter().find(owns)?.info.value);
    let name = param.info.param.to_string();
    let spellings = match setting.name[name.len()..].strip_prefix('.') {
        Some(field) => with_field(&setting.over, field, &setting.value),
        None => spellings(setting, &param.info.value, now),
    };
    spellings.into_iter().find_map(|spelling| {
        let (place, new) = match param.default.file {
            FileId(0) => (param.default.range(), spelling.clone()),
            _ => in_use_line(text, &name, &spelling)?,
        };
        let mut edited = project.clone();
        edited.files[0].bytes = [&text[..place.start], &new, &text[place.end..]].concat().into();
        edited.settings.retain(|other| other.name != setting.name);
        for sibling in edited.settings.iter_mut().filter(|other| other.name.starts_with(&format!("{name}."))) {
            sibling.over.clone_from(&spelling);
        }
        let values = |params: &[Declared]| params.iter().map(|it| spelt_out(&it.info.value)).collect::<Vec<_>>();
        (values(&params(&edited)?.1) == values(wanted)).then_some(edited)
    })
}

/// Types are numbered anew at each reading, so values are compared by how they read.
fn spelt_out(value: &Constant) -> String {
    format!("{value} {}", value.parts().iter().map(spelt_out).collect::<Vec<_>>().join(" "))
}

fn spellings(setting: &Setting, was: &Constant, now: &Constant) -> Vec<String> {
    match now {
        // `Element.Fire`, `foes["Ogre"]` and `gieden.Fire` all hold the name of their value.
        Constant::Enum(..) | Constant::Record(..) => {
            let prefix = setting.name.rsplit_once('.').map(|(rule_set, _)| format!("{rule_set}.")).unwrap_or_default();
            let swapped = setting.over.replace(&was.to_string(), &now.to_string());
            let row = setting.over.split_once('[').map(|(table, _)| format!("{table}[{}]", setting.value));
            let all =
                [Some(swapped.clone()), Some(prefix.clone() + &swapped), written(now).map(|it| prefix + &it), row];
            all.into_iter().flatten().chain([setting.value.clone()]).collect()
        }
        // `--set` takes a label without its quotes.
        _ => [setting.value.clone()].into_iter().chain(written(now)).collect(),
    }
}

/// A record's text with another value for one field: in place of the one that it gives, or else added.
fn with_field(record: &str, field: &str, value: &str) -> Vec<String> {
    let values = [value, value.trim_matches('"')];
    let starts = record
        .match_indices(field)
        .filter_map(|(at, _)| Some(record.len() - record[at + field.len()..].trim_start().strip_prefix(':')?.len()));
    let ends = |start: usize| record[start..].match_indices([',', ')', '\n']).map(move |(end, _)| (start, start + end));
    let replaced = starts
        .flat_map(ends)
        .flat_map(|(start, end)| values.map(|it| format!("{} {it}{}", &record[..start], &record[end..])));
    let added =
        record.strip_suffix(')').map(|open| open.trim_end().trim_end_matches(',')).into_iter().flat_map(|open| {
            values.map(|value| format!("{open}{}{field}: {value})", if open.ends_with('(') { "" } else { ", " }))
        });
    replaced.chain(added).collect()
}

/// The edit that makes a `use` line give the param called `name` another default.
fn in_use_line(text: &str, name: &str, value: &str) -> Option<(Range<usize>, String)> {
    let ((rule_set, own_name), (file, _)) = (name.split_once('.')?, oddsmith_syntax::parse(FileId(0), text));
    let found = file.declarations.iter().find(|it| *it.name.name == *rule_set)?;
    let ast::Declared::Use { span, defaults, .. } = &found.kind else { return None };
    let end = span.range().end.max(found.name.span.range().end);
    Some(match defaults.last() {
        Some(last) => (last.value.span.range().end..last.value.span.range().end, format!(", {own_name} = {value}")),
        None => (end..end, format!(" {{ {own_name} = {value} }}")),
    })
}
