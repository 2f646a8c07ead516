//! `results.json`, format 1. Its types are views of those in `results`, which are so left free to change.
//!
//! A field's name and place here are its key's in the file. Keys may be added, but never renamed or dropped.

mod balance;
mod figures;
mod findings;
mod metagame;
mod policies;
mod runs;

use oddsmith_results::{self as found, Results};
use serde::ser::{Error, Serialize, Serializer};

pub use figures::basis_name;
use figures::{Object, Plain};
pub use findings::comparison_verdict;

#[derive(serde::Serialize)]
struct Document<'a> {
    format: u8,
    version: &'static str,
    title: &'a str,
    description: &'a str,
    seed: u64,
    uncompiled: bool,
    params: Vec<OneLine<Param<'a>>>,
    #[serde(serialize_with = "runs::all")]
    runs: &'a Results,
    findings: Vec<OneLine<findings::Finding<'a>>>,
    ruled_out: Vec<OneLine<RuledOut<'a>>>,
    policies: Vec<OneLine<policies::Decision<'a>>>,
}

pub fn json(results: &Results) -> String {
    let document = Document {
        format: 1,
        version: env!("CARGO_PKG_VERSION"),
        title: &results.title,
        description: &results.description,
        seed: results.seed,
        uncompiled: results.uncompiled,
        params: results.params.iter().map(Param::new).map(OneLine).collect(),
        runs: results,
        findings: findings::all(results).map(OneLine).collect(),
        ruled_out: ruled_out(results).map(OneLine).collect(),
        policies: policies::all(results).map(OneLine).collect(),
    };
    serde_json::to_string_pretty(&document).expect("every key is text") + "\n"
}

/// Each metric and finding has a line of its own, so that the file is small and a change shows as one line.
struct OneLine<T>(T);

impl<T: Serialize> Serialize for OneLine<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::value::to_raw_value(&self.0).map_err(S::Error::custom)?.serialize(serializer)
    }
}

#[derive(serde::Serialize)]
struct Param<'a> {
    name: &'a str,
    value: Plain,
    range: Option<&'a str>,
    description: &'a str,
    assumed: bool,
    title: Option<&'a str>,
    matters: bool,
}

impl<'a> Param<'a> {
    fn new(param: &'a found::Param) -> Self {
        Self {
            name: &param.name,
            value: Plain::new(&param.value),
            range: param.range.as_deref(),
            description: &param.description,
            assumed: param.assumed,
            title: param.title.as_deref(),
            matters: param.matters,
        }
    }
}

#[derive(serde::Serialize)]
struct RuledOut<'a> {
    sweep: usize,
    variant: Option<&'a str>,
    params: Object<'a, Plain>,
    reason: &'a str,
}

fn ruled_out(results: &Results) -> impl Iterator<Item = RuledOut<'_>> {
    results.sweeps.iter().zip(1..).flat_map(|(sweep, number)| {
        sweep.points.iter().filter_map(move |point| {
            let reason = point.run.as_ref().err()?;
            let params = sweep.axes.iter().zip(&point.place).map(|(axis, &at)| (&*axis.param, &axis.values[at]));
            Some(RuledOut { sweep: number, variant: point.variant.as_deref(), params: Object::values(params), reason })
        })
    })
}
