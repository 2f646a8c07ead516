//! The figures that stand for a metric wherever there is no room for its outcomes.

use oddsmith_results::{Estimate, Kind, Reached, Value};

use super::Sample;
use super::counted::Counted;
use super::cube::Entry;
use super::grid::{Cell, OUTCOME};
use crate::number::Unit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    /// For labels, the chance of each.
    Mean,
    /// These three take the place of a mean where some trials give `never`.
    Median,
    Never,
    Rest,
    /// How many events a trial has.
    Events,
}

impl Aspect {
    /// Those that suit all of one metric's samples.
    pub fn all_of<'a>(mut samples: impl Iterator<Item = Sample<'a>> + Clone) -> Vec<Self> {
        let has_never = samples.clone().any(|sample| sample.never() > 0.0);
        let own: &[Self] = if has_never { &[Self::Median, Self::Never, Self::Rest] } else { &[Self::Mean] };
        own.iter()
            .copied()
            .chain(samples.any(|sample| sample.metric.events.is_some()).then_some(Self::Events))
            .collect()
    }

    pub fn unit(self, sample: Sample) -> Unit {
        match self {
            Self::Mean => sample.unit(),
            Self::Never => Unit::Share,
            Self::Median | Self::Rest | Self::Events => Unit::Number,
        }
    }

    /// `None` for the mean of labels, and where there is nothing to count.
    pub fn cell(self, sample: Sample) -> Option<Cell> {
        let (metric, never) = (sample.metric, sample.metric.never.as_deref());
        let plain = |value| Estimate { basis: sample.run.engine.basis(), ..Estimate::exact(value) };
        let estimate = match self {
            Self::Mean => metric.mean,
            Self::Median => sample.percentile(50).map(plain),
            Self::Never => never.map(|never| never.share).or(metric.mean.map(|_| sample.chance(0.0))),
            Self::Rest => never.map_or(metric.mean, |never| never.mean_of_rest),
            Self::Events => return Some(Cell::new(metric.events?, 1.0)),
        };
        let counted = match (self, &metric.kind) {
            (Self::Never, _) => Some(Counted::new(sample, Reached::Never)),
            (_, Kind::Truth) => Some(Counted::new(sample, Reached::OneOf(vec![Value::Truth(true)]))),
            _ => Counted::typical(sample),
        };
        Some(Cell { counted, ..Cell::new(estimate?, metric.recorded) })
    }

    /// Its cell or, for labels, the chance of each, which then ends the entry's values.
    pub fn entries(self, sample: Sample, place: &[usize], values: &[Value]) -> Vec<Entry> {
        let entry = |label: Option<Value>, cell| Entry {
            place: place.to_vec(),
            values: values.iter().cloned().chain(label).collect(),
            cell,
        };
        match &sample.metric.kind {
            Kind::Label(labels) if self == Self::Mean && !sample.metric.outcomes.is_empty() => {
                let mut shares = vec![0.0; labels.len()];
                sample.metric.outcomes.iter().for_each(|outcome| shares[outcome.value as usize] = outcome.probability);
                let of_label = |(label, share): (Value, f64)| {
                    let counted = Some(Counted::new(sample, Reached::OneOf(vec![label.clone()])));
                    entry(Some(label), Cell { counted, ..Cell::new(sample.chance(share), sample.metric.recorded) })
                };
                labels.iter().cloned().map(Value::Label).zip(shares).map(of_label).collect()
            }
            _ => self.cell(sample).map(|cell| entry(None, cell)).into_iter().collect(),
        }
    }

    /// The name of the axis that [`Aspect::entries`] adds for a metric of this kind, if it adds one.
    pub fn outcome_axis(self, kind: &Kind) -> Option<&'static str> {
        (self == Self::Mean && matches!(kind, Kind::Label(_))).then_some(OUTCOME)
    }

    /// What to call it, of a metric that is called `name`.
    pub fn of(self, name: &str) -> String {
        match self {
            Self::Mean => name.to_owned(),
            Self::Median => format!("{name} (median)"),
            Self::Never => format!("{name} (never)"),
            Self::Rest => format!("{name} (average of the rest)"),
            Self::Events => format!("{name} (events a trial)"),
        }
    }
}
