//! The story behind one bar.

use askama::Template;
use oddsmith_results::{Ending, Example, Reached, Results, RunPlace, Setting, Value};

use super::html;
use crate::chart::Chart;
use crate::data::grid;
use crate::number::{self, Unit};
use crate::outline::{self, Story, Words, as_read};
use crate::text;

/// Which trials a bar counts.
pub struct Bar {
    pub run: RunPlace,
    pub ending: Ending,
    /// The share of trials that end so, if the bar shows that.
    pub chance: Option<f64>,
    pub title: String,
}

#[derive(Template)]
#[template(path = "story.html")]
pub struct Told {
    story: Story,
}

impl Bar {
    pub(super) fn new(results: &Results, chart: &Chart, (row, column): (usize, usize)) -> Option<Self> {
        let (grid, shown) = (&chart.grid, as_read(results));
        let cell = (row < grid.rows() && column < grid.columns()).then(|| grid.cell(row, column))??;
        let counted = cell.counted.as_deref()?;
        let is_its = |run: &oddsmith_results::Run| run.variant.clone().unwrap_or_default() == counted.variant;
        let variant = shown.base.iter().position(is_its).or_else(|| results.base.iter().position(is_its))?;
        let (words, Ending { metric, key, value }) = (Words(&shown), &counted.ending);
        let key = key.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        let name = words.figure(&if key.is_empty() { metric.to_string() } else { format!("{metric}[{key}]") });
        let bar = grid::named(&grid.down, row);
        let what = match value {
            Reached::Never => format!("A trial where {name} is never"),
            Reached::OneOf(values) if values[..] == [Value::Truth(true)] => format!("A trial with “{name}”"),
            Reached::OneOf(values) if values[..] == [Value::Truth(false)] => format!("A trial without “{name}”"),
            Reached::OneOf(values) if values.len() == 1 => {
                format!("A trial where {name} is {}", words.value(&values[0]))
            }
            _ if grid.unit != Unit::Share => format!("A trial with a typical figure for {name}"),
            Reached::AtLeast(_) => format!("A trial where {name} is at least {bar}"),
            _ if chart.view == "At most" => format!("A trial where {name} is at most {bar}"),
            _ => format!("A trial where {name} is {bar}"),
        };
        let settings: Vec<_> = (counted.sweep.iter())
            .flat_map(|(sweep, place)| shown.sweeps[*sweep].axes.iter().zip(place))
            .map(|(axis, &at)| Setting { name: axis.param.clone(), value: axis.values[at].clone() })
            .collect();
        let at = if settings.is_empty() { String::new() } else { format!(", at {}", words.settings(&settings)) };
        let named = shown.base[variant].variant.clone().filter(|_| results.base.len() > 1);
        Some(Self {
            run: RunPlace { variant, sweep: counted.sweep.clone() },
            ending: counted.ending.clone(),
            chance: (grid.unit == Unit::Share).then_some(cell.estimate.value),
            title: text::plain(&text::with_variant(&(what + &at), &named)),
        })
    }

    /// How rare it is, in words.
    pub fn rarity(&self) -> String {
        self.chance.map(number::percent).unwrap_or_default()
    }
}

impl Told {
    pub fn html(results: &Results, example: &Example) -> String {
        let mut story = outline::story(example, Words(&as_read(results)));
        story.lines = example.lines.iter().map(|line| text::plain(line)).collect();
        html(&Self { story })
    }
}
