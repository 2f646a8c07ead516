//! Best play, in the designer's own variables.

use serde::{Deserialize, Serialize};

use crate::{Axis, Name, Value};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Policy {
    pub variant: Option<Name>,
    /// The metric after `play to`.
    pub goal: Name,
    pub maximize: bool,
    /// Whether the goal is a truth, so that margins read best as percentages.
    pub is_share: bool,
    /// The most that the goal's mean can be out by, past rounding. Only secret moves that come again can have any.
    pub error: f64,
    pub decisions: Vec<Decision>,
}

/// One `choose` or `oppose`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decision {
    /// As written: `choose(Roll, Hold)`.
    pub text: String,
    /// What holds its result, as `rank` does in `let rank = choose(1, 3)`.
    pub name: Option<String>,
    /// The options that a const names, as `pass_by` does 0 in `choose(pass_by, 1, 3)`.
    pub option_names: Vec<(Value, Name)>,
    pub line: usize,
    /// The name of its file, unless that is the scenario.
    pub file: Option<String>,
    /// Whether it is the other side's.
    pub opposed: bool,
    /// The variables that the best option depends on. None, if it is always the same.
    pub variables: Vec<Name>,
    /// They do not overlap. Most frequent first.
    pub rules: Vec<Rule>,
    /// How many rarer rules there are beyond those listed.
    pub omitted: usize,
    /// Present when just two variables matter.
    pub map: Option<PolicyMap>,
    /// Its options, if it is made in secret, inside `at once`. Its rules are then mixes.
    pub uses: Vec<OptionUse>,
    /// Whether it is made straight after one of the other side's, and so in sight of that.
    pub sees_the_other: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OptionUse {
    pub option: Value,
    /// Of all the times that the decision is made.
    pub share: f64,
    /// Whether best play never takes it, and it would somewhere do worse.
    pub is_never_worth_it: bool,
}

impl Decision {
    /// Gives a variable another name. With `last`, it counted down to 0 and now counts up to that.
    pub fn rename(&mut self, from: &str, to: Name, last: Option<f64>) {
        let Some(at) = self.variables.iter().position(|name| **name == *from) else { return };
        self.variables[at] = to.clone();
        let axis = self.map.iter_mut().flat_map(|map| [&mut map.across, &mut map.up]).find(|axis| *axis.param == *from);
        let turn = |value: &mut Value| {
            if let Some((last, left)) = last.zip(value.as_number()) {
                *value = Value::Number(last - left);
            }
        };
        if let Some(axis) = axis {
            axis.param = to;
            axis.values.iter_mut().for_each(turn);
        }
        let Some(last) = last else { return };
        for condition in self.rules.iter_mut().map(|rule| &mut rule.conditions[at]) {
            match condition {
                Condition::Any => {}
                Condition::AtMost(most) => *condition = Condition::AtLeast(last - *most),
                Condition::AtLeast(least) => *condition = Condition::AtMost(last - *least),
                Condition::Between(least, most) => *condition = Condition::Between(last - *most, last - *least),
                Condition::OneOf(values) => values.iter_mut().for_each(turn),
            }
        }
    }
}

/// A set of situations with one best option.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rule {
    /// One for each of the decision's variables.
    pub conditions: Vec<Condition>,
    /// Of a mix, the likeliest.
    pub best: Value,
    /// For a secret move: each option that is taken, with its chance.
    pub mix: Vec<(Value, f64)>,
    /// How much of the goal the next best option gives up, averaged by how often each situation comes up.
    /// `None` if there is no other option, and for a mix.
    pub margin: Option<f64>,
    /// How many times these situations come up in an average trial.
    pub frequency: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Condition {
    Any,
    AtMost(f64),
    AtLeast(f64),
    /// Both ends included.
    Between(f64, f64),
    OneOf(Vec<Value>),
}

/// The best option at each pair of values of two variables.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PolicyMap {
    pub across: Axis,
    pub up: Axis,
    pub options: Vec<Value>,
    /// A position in `options`, at `up * across.values.len() + across`. `None` where the situation never comes up.
    pub cells: Vec<Option<usize>>,
}
