//! What an oddsmith run found, as plain data: the study crate fills it and the report crate shows it.
//!
//! Nothing here is a sentence, and no number is NaN or infinite: what is undefined is `None`.

mod conclusion;
mod ending;
mod estimate;
mod finding;
mod footing;
mod metagame;
mod policy;
mod robustness;
mod run;
mod settings;
mod sweep;
mod tuning;
mod value;

use serde::{Deserialize, Serialize};

pub use conclusion::{Backing, Choice, Conclusion, Piece, Quote};
pub use ending::{Ending, Reached, RunPlace};
pub use estimate::{Basis, Estimate, Figure, Z95};
pub use finding::{
    Balance, BalancePoint, Comparison, Crossing, Effect, Exchange, Expect, Relation, Sensitivity, Step, Verdict,
};
pub use footing::{Footing, Part};
pub use metagame::{Build, Metagame};
pub use policy::{Condition, Decision, OptionUse, Policy, PolicyMap, Rule};
pub use robustness::{Assumption, Robustness, Shift};
pub use run::{Candidate, Engine, Kind, Metric, Never, Outcome, PERCENTILES, Run, Search, Spread, Stat};
pub use sweep::{Axis, Point, Sweep};
pub use tuning::{Attempt, Fit, Goal, Tuning};
pub use value::{Name, Setting, Value};

/// Everything that running one scenario found.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Results {
    /// The scenario's `title`, or else its file's stem.
    pub title: String,
    /// The `##` lines above the title, in Markdown. Every description is empty where there is none.
    pub description: String,
    /// The scenario's text.
    pub source: String,
    /// The command that gives these results again. The command line fills it in.
    pub command: String,
    pub seed: u64,
    /// The trials of each sampled run, where the job was too long for the usual number.
    pub fewer_trials: Option<u64>,
    /// Whether this system let no compiled code run, so that a slower engine rolled other dice.
    pub uncompiled: bool,
    /// In the order declared, the scenario's own first.
    pub params: Vec<Param>,
    /// What `as` calls each `record` and `stat` that has one, by its name without a key.
    pub titles: Vec<(Name, String)>,
    /// The description of each `record` and `stat` that has one, by its name without a key.
    pub descriptions: Vec<(Name, String)>,
    /// The keys of each series and grid as written, to title their axes: `round` for `record hp_left[round]`.
    /// Where a key is only ever written as a value, it is the name of its enum, or else empty.
    pub key_names: Vec<(Name, Vec<String>)>,
    /// The values of the enums, which a [`Value::Label`] does not tell from the designer's own text.
    pub enum_values: Vec<Name>,
    /// One run for each variant, in order, or one run if there are no variants.
    pub base: Vec<Run>,
    /// The variants that `--set` overrules, each with the settings that it has in place of its own.
    pub overruled: Vec<(Name, Vec<Setting>)>,
    /// The metrics and figures that too few trials record for `--precision` to hold. A series is named once.
    pub imprecise: Vec<Name>,
    pub conclusions: Vec<Conclusion>,
    pub comparisons: Vec<Comparison>,
    pub sweeps: Vec<Sweep>,
    pub sensitivities: Vec<Sensitivity>,
    pub balances: Vec<Balance>,
    pub tunings: Vec<Tuning>,
    pub metagames: Vec<Metagame>,
    pub expects: Vec<Expect>,
    pub robustness: Vec<Robustness>,
    pub footings: Vec<(Part, Footing)>,
    /// One for each base run that makes decisions.
    pub policies: Vec<Policy>,
    pub examples: Vec<Example>,
}

impl Results {
    /// What `as` calls a metric or stat.
    pub fn title_of(&self, name: &str) -> Option<&str> {
        self.titles.iter().find(|(titled, _)| &**titled == name).map(|(_, title)| title.as_str())
    }

    /// What the scenario says of a metric or stat.
    pub fn description_of(&self, name: &str) -> &str {
        self.descriptions.iter().find(|(described, _)| &**described == name).map_or("", |(_, text)| text)
    }

    /// Whether a design goal is known to be missed.
    pub fn has_failed_goal(&self) -> bool {
        self.expects.iter().any(|expect| expect.verdict == Verdict::Fails)
    }
}

/// A param and the value that it has unless a run says otherwise.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Param {
    /// As `--set` spells it: `skill`, `gieden.target`.
    pub name: Name,
    /// What `as` calls it.
    pub title: Option<String>,
    pub value: Value,
    pub description: String,
    /// What follows `in`, as written.
    pub range: Option<String>,
    /// Whether a rule set declares it, not the scenario.
    pub from_rule_set: bool,
    /// Whether it stands for a rule that the game's text leaves open.
    pub assumed: bool,
    /// Whether it is assumed, and another value would change something in these results.
    pub matters: bool,
    /// Whether `--set` fixed it.
    pub fixed: bool,
}

/// One narrated trial.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Example {
    pub variant: Option<Name>,
    pub choice: ExampleChoice,
    /// What it said, a line each.
    pub lines: Vec<String>,
    /// What it recorded, by full name such as `hp_left[3]`.
    pub metrics: Vec<Setting>,
}

/// Why a trial was picked as an example.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExampleChoice {
    #[default]
    Typical,
    /// It had the lowest value of this metric among the trials looked at.
    Lowest(Name),
    Highest(Name),
}
