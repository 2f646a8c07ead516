//! The figures of the base runs, in a flat list.

use oddsmith_results::{Estimate, Name, Results, Value};

use super::Sample;
use super::aspect::Aspect;
use super::cube::Entry;
use crate::number::Unit;

#[derive(Clone)]
pub struct Headline {
    /// Of its stat or metric, with any key.
    pub name: String,
    /// `None` for a stat.
    pub aspect: Option<Aspect>,
    /// For a metric of labels: the one whose chance it is.
    pub label: Option<Value>,
    pub variant: Option<Name>,
    pub is_member: bool,
    pub estimate: Estimate,
    /// The share of trials that it rests on.
    pub recorded: f64,
    pub unit: Unit,
}

impl Headline {
    /// Stats and plain metrics first, since a series can have hundreds of members.
    pub fn all(results: &Results) -> Vec<Self> {
        let mut all = Vec::new();
        for run in &results.base {
            for sample in Sample::all(run) {
                let own: &[_] = if sample.never() > 0.0 { &[Aspect::Never, Aspect::Rest] } else { &[Aspect::Mean] };
                for &aspect in own.iter().chain([&Aspect::Events]) {
                    all.extend(aspect.entries(sample, &[], &[]).into_iter().map(
                        |Entry { mut values, cell, .. }| Self {
                            name: sample.metric.full_name(),
                            aspect: Some(aspect),
                            label: values.pop(),
                            variant: run.variant.clone(),
                            is_member: !sample.metric.key.is_empty(),
                            estimate: cell.estimate,
                            recorded: cell.recorded,
                            unit: aspect.unit(sample),
                        },
                    ));
                }
            }
            all.extend(run.stats.iter().map(|stat| &stat.figure).filter_map(|figure| {
                Some(Self {
                    name: figure.name.to_string(),
                    aspect: None,
                    label: None,
                    variant: run.variant.clone(),
                    is_member: false,
                    estimate: figure.estimate?,
                    recorded: figure.recorded,
                    unit: Unit::of(figure.is_share),
                })
            }));
        }
        all.sort_by_key(|headline| headline.is_member);
        all
    }

    /// What to call it, but for its variant, if its stat or metric is called `name`.
    pub fn title(&self, name: &str) -> String {
        let label = self.label.as_ref().map(|label| format!(" = {label}")).unwrap_or_default();
        self.aspect.unwrap_or(Aspect::Mean).of(&format!("{name}{label}"))
    }
}
