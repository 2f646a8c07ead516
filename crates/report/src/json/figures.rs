//! The values, settings and figures that every part of the file has.

use oddsmith_results::{self as found, Basis, Name, Setting, Value};
use serde::{Serialize, Serializer};

#[derive(Serialize)]
#[serde(untagged)]
pub enum Plain {
    /// Written with no decimal point.
    Whole(i64),
    /// `never` is infinite, and so comes out as null.
    Number(f64),
    Truth(bool),
    Label(Name),
    List(Vec<Plain>),
}

impl Plain {
    pub fn new(value: &Value) -> Self {
        match value {
            Value::Number(number) | Value::Percent(number) => Self::number(*number),
            Value::Truth(truth) => Self::Truth(*truth),
            Value::Label(label) => Self::Label(label.clone()),
            Value::List(items) => Self::List(items.iter().map(Self::new).collect()),
        }
    }

    pub fn number(number: f64) -> Self {
        if number.fract() == 0.0 && number.abs() < 1e18 { Self::Whole(number as i64) } else { Self::Number(number) }
    }
}

/// An object whose keys are the scenario's own names, in order.
pub struct Object<'a, T>(pub Vec<(&'a str, T)>);

impl<T: Serialize> Serialize for Object<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl<'a> Object<'a, Plain> {
    /// A name that comes again keeps its place, and takes the later value.
    pub fn values(values: impl IntoIterator<Item = (&'a str, &'a Value)>) -> Self {
        let by_name = crate::data::grouped(values.into_iter(), |(name, _)| *name);
        Self(by_name.into_iter().filter_map(|mut all| all.pop()).map(|(name, it)| (name, Plain::new(it))).collect())
    }

    pub fn settings(settings: &'a [Setting]) -> Self {
        Self::values(settings.iter().map(|setting| (&*setting.name, &setting.value)))
    }
}

/// All null where it is undefined.
#[derive(Default, Serialize)]
pub struct Estimate {
    value: Option<f64>,
    low: Option<f64>,
    high: Option<f64>,
    basis: Option<&'static str>,
}

impl Estimate {
    pub fn new(estimate: impl Into<Option<found::Estimate>>) -> Self {
        estimate.into().map_or_else(Self::default, |found::Estimate { value, low, high, basis }| Self {
            value: Some(value),
            low: Some(low),
            high: Some(high),
            basis: Some(basis_name(basis)),
        })
    }
}

pub fn basis_name(basis: Basis) -> &'static str {
    match basis {
        Basis::Exact => "exact",
        Basis::Sampled => "sampled",
        Basis::Unconverged => "unsettled",
    }
}

#[derive(Serialize)]
pub struct Figure {
    #[serde(flatten)]
    estimate: Estimate,
    recorded: f64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    never: bool,
}

impl Figure {
    pub fn new(figure: &found::Figure) -> Self {
        Self { estimate: Estimate::new(figure.estimate), recorded: figure.recorded, never: figure.is_never }
    }
}
