//! The example trials.

use oddsmith_results::{Example, ExampleChoice, Setting};

use super::words::Words;
use crate::data::grouped;
use crate::text;

const MOST_LINES: usize = 120;
const MOST_METRICS: usize = 30;
const MOST_EVENTS: usize = 8;

pub struct Story {
    pub title: String,
    pub lines: Vec<String>,
    /// What the trial recorded.
    pub metrics: String,
}

pub fn story(example: &Example, words: Words) -> Story {
    let title = match &example.choice {
        ExampleChoice::Typical => "A typical trial".to_owned(),
        ExampleChoice::Lowest(metric) => format!("A trial with very low {}", words.figure(metric)),
        ExampleChoice::Highest(metric) => format!("A trial with very high {}", words.figure(metric)),
    };
    let mut lines: Vec<String> = example.lines.iter().map(|line| text::plain(line)).collect();
    if lines.len() > MOST_LINES {
        let middle = MOST_LINES / 2..lines.len() - MOST_LINES / 2;
        lines.splice(middle.clone(), [format!("… {} left out …", text::counted(middle.len(), "line"))]);
    }
    let metric = |events: &Vec<&Setting>| {
        let values: Vec<_> = events.iter().map(|event| words.value(&event.value).to_string()).collect();
        let all = if values.len() > MOST_EVENTS { [&values[..MOST_EVENTS], &["…".into()]].concat() } else { values };
        format!("{} = {}", words.figure(&events[0].name), all.join(" / "))
    };
    let metrics = grouped(example.metrics.iter(), |metric| metric.name.clone());
    let metrics = text::some_listed(&metrics.iter().map(metric).collect::<Vec<_>>(), MOST_METRICS);
    Story { title: text::with_variant(&title, &example.variant), lines, metrics }
}
