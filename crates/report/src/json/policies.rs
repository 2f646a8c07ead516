//! Best play: an entry for each decision.

use oddsmith_results::{self as found, Condition, Results};
use serde::Serialize;

use super::figures::{Object, Plain};

pub fn all(results: &Results) -> impl Iterator<Item = Decision<'_>> {
    results.policies.iter().flat_map(|policy| policy.decisions.iter().map(|decision| Decision::new(policy, decision)))
}

#[derive(Serialize)]
pub struct Decision<'a> {
    variant: Option<&'a str>,
    goal: &'a str,
    line: usize,
    decision: &'a str,
    opposed: bool,
    omitted: usize,
    error: f64,
    sees_the_other: bool,
    options: Vec<OptionUse>,
    rules: Vec<Rule<'a>>,
}

#[derive(Serialize)]
struct OptionUse {
    option: Plain,
    share: f64,
    never_worth_it: bool,
}

#[derive(Serialize)]
struct Rule<'a> {
    when: Object<'a, Test>,
    best: Plain,
    mix: Vec<Mixed>,
    margin: Option<f64>,
    frequency: f64,
}

#[derive(Serialize)]
struct Mixed {
    option: Plain,
    chance: f64,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Test {
    AtMost { max: Plain },
    AtLeast { min: Plain },
    Between { min: Plain, max: Plain },
    OneOf { r#in: Vec<Plain> },
}

impl<'a> Decision<'a> {
    fn new(policy: &'a found::Policy, decision: &'a found::Decision) -> Self {
        let options = decision.uses.iter().map(|used| OptionUse {
            option: Plain::new(&used.option),
            share: used.share,
            never_worth_it: used.is_never_worth_it,
        });
        let rules = decision.rules.iter().map(|rule| {
            let conditions = decision.variables.iter().zip(&rule.conditions);
            Rule {
                when: Object(conditions.filter_map(|(name, it)| Some((&**name, Test::new(it)?))).collect()),
                best: Plain::new(&rule.best),
                mix: rule
                    .mix
                    .iter()
                    .map(|(option, chance)| Mixed { option: Plain::new(option), chance: *chance })
                    .collect(),
                margin: rule.margin,
                frequency: rule.frequency,
            }
        });
        Self {
            variant: policy.variant.as_deref(),
            goal: &policy.goal,
            line: decision.line,
            decision: &decision.text,
            opposed: decision.opposed,
            omitted: decision.omitted,
            error: policy.error,
            sees_the_other: decision.sees_the_other,
            options: options.collect(),
            rules: rules.collect(),
        }
    }
}

impl Test {
    fn new(condition: &Condition) -> Option<Self> {
        Some(match *condition {
            Condition::Any => return None,
            Condition::AtMost(most) => Self::AtMost { max: Plain::number(most) },
            Condition::AtLeast(least) => Self::AtLeast { min: Plain::number(least) },
            Condition::Between(least, most) => Self::Between { min: Plain::number(least), max: Plain::number(most) },
            Condition::OneOf(ref values) => Self::OneOf { r#in: values.iter().map(Plain::new).collect() },
        })
    }
}
