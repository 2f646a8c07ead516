//! The runs. Each run and metric is written as it is reached, since there can be millions.

use std::collections::BTreeMap;

use oddsmith_results::{self as found, Kind, PERCENTILES, Results};
use serde::{Serialize, Serializer};

use super::OneLine;
use super::figures::{Estimate, Figure, Object, Plain};
use crate::data::{Sample, curves};

pub fn all<S: Serializer>(results: &Results, serializer: S) -> Result<S::Ok, S::Error> {
    let base = results.base.iter().map(|run| Run::new(results, Study::Base, run));
    let swept = results.sweeps.iter().zip(1..).flat_map(|(sweep, number)| {
        curves::runs(sweep).map(move |(_, run)| Run::new(results, Study::Sweep { sweep: number }, run))
    });
    serializer.collect_seq(base.chain(swept))
}

#[derive(Serialize)]
struct Run<'a> {
    #[serde(flatten)]
    study: Study,
    variant: Option<&'a str>,
    params: OneLine<Object<'a, Plain>>,
    #[serde(flatten)]
    engine: Engine,
    #[serde(serialize_with = "metrics")]
    metrics: &'a found::Run,
    stats: Object<'a, OneLine<Stat<'a>>>,
}

#[derive(PartialEq, Serialize)]
#[serde(tag = "study", rename_all = "lowercase")]
enum Study {
    Base,
    Sweep { sweep: usize },
}

#[derive(Serialize)]
#[serde(tag = "engine", rename_all = "lowercase")]
enum Engine {
    Simulate { trials: u64 },
    Exact { trials: (), unresolved: f64, converged: bool },
}

impl<'a> Run<'a> {
    fn new(results: &'a Results, study: Study, run: &'a found::Run) -> Self {
        // A rule set has dozens of params, which a sweep would repeat at every point.
        let listed = results.params.iter().filter(|param| study == Study::Base || param.fixed || !param.from_rule_set);
        let changed = run.settings.iter().map(|setting| (&*setting.name, &setting.value));
        Self {
            params: OneLine(Object::values(listed.map(|param| (&*param.name, &param.value)).chain(changed))),
            study,
            variant: run.variant.as_deref(),
            engine: match run.engine {
                found::Engine::Simulate { trials } => Engine::Simulate { trials },
                found::Engine::Exact { unresolved, converged } => Engine::Exact { trials: (), unresolved, converged },
            },
            metrics: run,
            stats: Object(run.stats.iter().map(|stat| (&*stat.figure.name, OneLine(Stat::new(stat)))).collect()),
        }
    }
}

fn metrics<S: Serializer>(run: &found::Run, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(Sample::all(run).map(|sample| (sample.metric.full_name(), OneLine(Metric::new(sample)))))
}

#[derive(Serialize)]
struct Metric {
    kind: &'static str,
    recorded: f64,
    mean: Option<f64>,
    low: Option<f64>,
    high: Option<f64>,
    sd: Option<f64>,
    #[serde(flatten)]
    spread: Option<Spread>,
    #[serde(flatten)]
    events: Option<Events>,
    #[serde(flatten)]
    never: Option<Never>,
    outcomes: Vec<Outcome>,
}

#[derive(Serialize)]
struct Spread {
    min: Option<Plain>,
    max: Option<Plain>,
    percentiles: BTreeMap<u8, Option<Plain>>,
    binned: bool,
}

#[derive(Serialize)]
struct Events {
    events: f64,
    events_low: f64,
    events_high: f64,
}

#[derive(Serialize)]
struct Never {
    never: f64,
    never_low: f64,
    never_high: f64,
    mean_of_rest: Option<f64>,
    mean_of_rest_low: Option<f64>,
    mean_of_rest_high: Option<f64>,
}

#[derive(Serialize)]
struct Outcome {
    value: Plain,
    probability: f64,
}

impl Metric {
    fn new(sample: Sample) -> Self {
        let metric = sample.metric;
        let outcome =
            |it: &found::Outcome| Outcome { value: Plain::new(&metric.value_of(it)), probability: it.probability };
        Self {
            kind: match metric.kind {
                Kind::Number => "number",
                Kind::Truth => "truth",
                Kind::Label(_) => "label",
            },
            recorded: metric.recorded,
            mean: metric.mean.map(|mean| mean.value),
            low: metric.mean.map(|mean| mean.low),
            high: metric.mean.map(|mean| mean.high),
            sd: metric.spread.map(|spread| spread.sd),
            spread: (metric.kind == Kind::Number && sample.percentile(50).is_some()).then(|| Spread {
                min: sample.ends().map(|(min, _)| Plain::number(min)),
                max: sample.ends().map(|(_, max)| Plain::number(max)),
                percentiles: PERCENTILES.map(|which| (which, sample.percentile(which).map(Plain::number))).into(),
                binned: metric.binned,
            }),
            events: metric.events.map(|it| Events { events: it.value, events_low: it.low, events_high: it.high }),
            never: metric.never.as_deref().map(|never| Never {
                never: never.share.value,
                never_low: never.share.low,
                never_high: never.share.high,
                mean_of_rest: never.mean_of_rest.map(|mean| mean.value),
                mean_of_rest_low: never.mean_of_rest.map(|mean| mean.low),
                mean_of_rest_high: never.mean_of_rest.map(|mean| mean.high),
            }),
            outcomes: metric.outcomes.iter().map(outcome).collect(),
        }
    }
}

#[derive(Serialize)]
struct Stat<'a> {
    #[serde(flatten)]
    figure: Figure,
    #[serde(flatten)]
    search: Option<Search<'a>>,
}

#[derive(Serialize)]
struct Search<'a> {
    params: Object<'a, Plain>,
    score: Estimate,
    tried: usize,
    out_of: Option<Plain>,
    rival_count: usize,
    rivals: Vec<Rival<'a>>,
}

#[derive(Serialize)]
struct Rival<'a> {
    #[serde(flatten)]
    estimate: Estimate,
    params: Object<'a, Plain>,
}

impl<'a> Stat<'a> {
    fn new(stat: &'a found::Stat) -> Self {
        let rival = |rival: &'a found::Candidate| Rival {
            estimate: Estimate::new(rival.estimate),
            params: Object::settings(&rival.settings),
        };
        let search = stat.search.as_ref().map(|search| Search {
            params: Object::settings(&search.winner),
            score: Estimate::new(search.score),
            tried: search.tried,
            out_of: search.out_of.map(Plain::number),
            rival_count: search.rival_count,
            rivals: search.rivals.iter().map(rival).collect(),
        });
        Self { figure: Figure::new(&stat.figure), search }
    }
}
