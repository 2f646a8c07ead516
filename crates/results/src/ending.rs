//! How a trial may end: what one bar of a chart counts.

use std::ops::Range;

use crate::{Name, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct Ending {
    pub metric: Name,
    /// Empty for a plain metric.
    pub key: Vec<Value>,
    pub value: Reached,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reached {
    OneOf(Vec<Value>),
    Within(Range<f64>),
    /// `never` ranks above every number, so it is among these.
    AtLeast(f64),
    Never,
}

impl Reached {
    /// `None` is `never`.
    pub fn by(&self, value: Option<&Value>) -> bool {
        match (self, value) {
            (Self::OneOf(values), Some(value)) => values.contains(value),
            (Self::Within(range), Some(value)) => value.as_number().is_some_and(|number| range.contains(&number)),
            (Self::AtLeast(least), Some(value)) => value.as_number().is_some_and(|number| number >= *least),
            (Self::AtLeast(_) | Self::Never, None) => true,
            (Self::Never, Some(_)) | (Self::OneOf(_) | Self::Within(_), None) => false,
        }
    }
}

/// One run of the results.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunPlace {
    /// A position among the base runs.
    pub variant: usize,
    /// A position among the sweeps, and one on each axis of that sweep.
    pub sweep: Option<(usize, Vec<usize>)>,
}
