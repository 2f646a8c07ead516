//! From an engine's distributions to the metrics that a report shows.

use oddsmith_program::{Format, Program, tidy};
use oddsmith_results::{Estimate, Kind, Metric, Outcome, PERCENTILES, Spread, Value};

use super::Member;

/// Every metric that the scenario records. `members` come in the order of their metrics, and probes last.
///
/// Numbers keep their outcomes while there is `room` for so many.
pub fn metrics(program: &Program, members: &[Member], mut room: usize) -> Vec<Metric> {
    let mut metrics = Vec::with_capacity(members.len());
    let mut members = members.iter().peekable();
    for (id, declared) in program.metrics.iter().enumerate().filter(|(_, metric)| metric.probe.is_none()) {
        let kind = match &declared.format {
            Format::Truth => Kind::Truth,
            Format::Names(names) => Kind::Label(names.clone()),
            _ => Kind::Number,
        };
        let unrecorded = Metric {
            name: declared.name.as_str().into(),
            key: Vec::new(),
            kind,
            recorded: 0.0,
            events: declared.is_of_events().then(|| Estimate::exact(0.0)),
            never: None,
            mean: None,
            spread: None,
            outcomes: Vec::new(),
            binned: false,
        };
        let before = metrics.len();
        while let Some(member) = members.next_if(|member| member.numbers.metric == id) {
            let key = declared.keys.iter().zip(&member.numbers.keys).map(|(format, &word)| value(format, word));
            metrics.push(filled(Metric { key: key.collect(), ..unrecorded.clone() }, member, &mut room));
        }
        if metrics.len() == before {
            metrics.push(unrecorded);
        }
    }
    metrics
}

fn filled(mut metric: Metric, member: &Member, room: &mut usize) -> Metric {
    let found = &member.numbers;
    (metric.events, metric.never, metric.binned) = (member.events(), member.never().map(Box::new), found.binned);
    metric.recorded = if metric.events.is_some() { 1.0 } else { member.recorded() };
    let reached = 1.0 - metric.never.as_ref().map_or(0.0, |never| never.share.value);
    if let Some(observed) = member.of_numbers().filter(|_| reached == 1.0 && !matches!(metric.kind, Kind::Label(_))) {
        let percentiles = PERCENTILES.map(|percent| observed.value_at(f64::from(percent) / 100.0));
        metric.mean = Some(observed.mean().estimate);
        metric.spread = Some(Spread { sd: found.sd, min: found.min, max: found.max, percentiles });
    }
    if metric.kind != Kind::Number || found.outcomes.len() <= *room {
        *room = room.saturating_sub(found.outcomes.len());
        let middle = |low: f64, high: f64| if low == high { low } else { tidy(low.midpoint(high)) };
        let outcomes = found.outcomes.iter();
        metric.outcomes = outcomes
            .map(|bin| Outcome { value: middle(bin.value, bin.up_to), probability: bin.probability * reached })
            .collect();
    }
    metric
}

/// What a word of a Program stands for.
pub fn value(format: &Format, word: i64) -> Value {
    match format {
        Format::Truth => Value::Truth(word != 0),
        Format::Names(_) => Value::label(&format.text(word)),
        _ => Value::Number(format.number(word)),
    }
}
