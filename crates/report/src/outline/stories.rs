//! The example trials.

use oddsmith_results::{Example, ExampleChoice, Setting};

use super::words::Words;
use crate::text;

const MOST_LINES: usize = 120;
const MOST_METRICS: usize = 30;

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
    let metric = |metric: &Setting| format!("{} = {}", words.figure(&metric.name), words.value(&metric.value));
    let metrics = text::some_listed(&example.metrics.iter().map(metric).collect::<Vec<_>>(), MOST_METRICS);
    Story { title: text::with_variant(&title, &example.variant), lines, metrics }
}
