//! A slider, a switch, a menu or a box for each param.

use oddsmith::results::Value;
use oddsmith::{Constant, Declared, ParamRange, Sources, report};
use serde::Serialize;

/// A table with more rows gets a box to type in.
const MOST_OPTIONS: usize = 1_000;
/// About how many steps a slider has where its range gives none.
const STEPS: f64 = 100.0;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Control {
    /// This and `value` are as `--set` spells them.
    pub name: String,
    pub value: String,
    pub label: String,
    pub description: String,
    /// Empty for the scenario's own.
    pub rule_set: String,
    /// The default of its param, as written.
    pub over: String,
    pub input: Input,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Input {
    Switch,
    /// A value is a number and then the `unit`.
    Slider {
        min: f64,
        max: f64,
        step: f64,
        unit: &'static str,
    },
    /// Each is a value, and what to call it.
    Menu {
        options: Vec<(String, String)>,
    },
    Text,
}

/// Those of one param, which is `now` under the settings and `unset` without them. A record has one for each field.
pub fn of(now: &Declared, unset: &Declared, sources: &Sources) -> Vec<Control> {
    let (name, info) = (now.info.param.to_string(), &now.info);
    let (rule_set, own_name) = name.rsplit_once('.').filter(|_| !info.own).unwrap_or(("", &name));
    let over = sources.snippet(now.default).to_owned();
    let control = |(value, input): (String, Input)| Control {
        name: name.clone(),
        value,
        label: now.title.clone().unwrap_or_else(|| report::heading(own_name)),
        description: info.description.clone(),
        rule_set: rule_set.to_owned(),
        over: over.clone(),
        input,
    };
    let choices = if let Some(ParamRange::Choices(choices)) = &info.range { choices } else { &now.alternatives };
    if let Some(menu) = menu(&info.value, choices) {
        return vec![control(menu)];
    }
    let Constant::Record(of, fields) = &info.value else {
        let input = input(&info.value, &unset.info.value, info.range.as_ref(), now.is_percent);
        return vec![control(input.unwrap_or((over.clone(), Input::Text)))];
    };
    let field = |((field, value), usual): ((&oddsmith::results::Name, &Constant), &Constant)| {
        let whole = control(input(value, usual, None, false)?);
        let label = format!("{}: {}", whole.label, field.replace('_', " "));
        Some(Control { name: format!("{name}.{field}"), label, ..whole })
    };
    of.members.iter().zip(fields.iter()).zip(unset.info.value.parts()).filter_map(field).collect()
}

fn menu(value: &Constant, choices: &[Constant]) -> Option<(String, Input)> {
    let option = |choice: &Constant| Some((picking(choice)?, choice.to_string()));
    let is_menu = (1..=MOST_OPTIONS).contains(&choices.len()) && value.truth().is_none() && choices.contains(value);
    let options = is_menu.then(|| choices.iter().map(option).collect::<Option<_>>())??;
    Some((picking(value)?, Input::Menu { options }))
}

fn input(value: &Constant, usual: &Constant, range: Option<&ParamRange>, is_percent: bool) -> Option<(String, Input)> {
    let Some(number) = value.number().map(|number| number.approximate()) else {
        return match value {
            Constant::Truth(truth) => Some((truth.to_string(), Input::Switch)),
            Constant::Enum(of, _) => menu(value, &Vec::from_iter(of.values())),
            _ => Some((picking(value)?, Input::Text)),
        };
    };
    let (scale, unit) = if is_percent { (100.0, "%") } else { (1.0, "") };
    let (low, high, step, is_whole) = match range {
        Some(&ParamRange::Interval { low, high, step, whole, .. }) => (low, high, step, whole && !is_percent),
        // The ends must not follow the hand, so they come from the default.
        _ => {
            let usual = usual.number().map_or(number, |it| it.approximate());
            let is_whole = usual.fract() == 0.0 && !is_percent;
            let reach = (2.0 * usual.abs()).max(if is_whole { 10.0 } else { 1.0 });
            let high = if is_percent && usual <= 1.0 { 1.0 } else { reach.ceil() };
            (if usual < 0.0 { -high } else { 0.0 }, high, None, is_whole)
        }
    };
    let scaled = |number: f64| Value::Number(number * scale).to_string().parse().unwrap_or(number);
    let fine = || 10f64.powf((((high - low).max(1e-9) * scale / STEPS).log10() + 1e-9).floor()) / scale;
    let step = scaled(step.unwrap_or_else(|| if is_whole { 1.0 } else { fine() }));
    Some((format!("{}{unit}", scaled(number)), Input::Slider { min: scaled(low), max: scaled(high), step, unit }))
}

/// What sets a param to `value`. A label picks an enum's value or a row.
fn picking(value: &Constant) -> Option<String> {
    match value {
        Constant::Enum(..) | Constant::Record(..) => Some(quoted(&value.to_string())),
        _ => written(value),
    }
}

/// As a scenario would spell it, if it can be spelt without knowing that scenario's names.
pub fn written(value: &Constant) -> Option<String> {
    match value {
        Constant::Number(_) | Constant::Truth(_) | Constant::Range(_) | Constant::Enum(..) => Some(value.to_string()),
        Constant::Label(label) => Some(quoted(label)),
        Constant::List(list) => {
            let item = |(at, item): (usize, &Constant)| {
                let key = list.keys.as_ref().map(|keys| format!("{}: ", keys.members[at]));
                Some(key.unwrap_or_default() + &written(item)?)
            };
            Some(format!("[{}]", list.items.iter().enumerate().map(item).collect::<Option<Vec<_>>>()?.join(", ")))
        }
        _ => None,
    }
}

fn quoted(label: &str) -> String {
    let escapes = [("\\", "\\\\"), ("\"", "\\\""), ("\n", "\\n"), ("{", "{{"), ("}", "}}")];
    format!("\"{}\"", escapes.iter().fold(label.to_owned(), |text, (plain, escaped)| text.replace(plain, escaped)))
}
