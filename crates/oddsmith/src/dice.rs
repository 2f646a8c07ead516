//! One-line expressions, side by side.

use oddsmith_results::{Results, Run};

use crate::{Error, Scenario};

pub struct Dice {
    /// Each with its text.
    pub expressions: Vec<(String, Scenario)>,
}

impl Dice {
    /// Reads them all, so that a slip in the last does not wait for the first to be worked out. The error comes with
    /// the position of its expression.
    pub fn new<'a>(expressions: impl IntoIterator<Item = &'a str>) -> Result<Self, (usize, Error)> {
        let read = |(at, text): (usize, &str)| Ok((text.to_owned(), Scenario::from_dice(text).map_err(|it| (at, it))?));
        Ok(Self { expressions: expressions.into_iter().enumerate().map(read).collect::<Result<_, _>>()? })
    }

    /// What `run` finds of each, as one base run that is named for it.
    pub fn run(
        &mut self,
        mut run: impl FnMut(&str, &mut Scenario) -> Result<Results, Error>,
    ) -> Result<Results, (usize, Error)> {
        let texts: Vec<_> = self.expressions.iter().map(|(text, _)| &**text).collect();
        let mut all = Results { title: texts.join(", "), source: texts.join("\n"), ..Results::default() };
        for (at, (text, scenario)) in self.expressions.iter_mut().enumerate() {
            let (name, results) = (text.trim(), run(text.trim(), scenario).map_err(|error| (at, error))?);
            all.seed = results.seed;
            all.base.extend(results.base.into_iter().map(|run| Run { variant: Some(name.into()), ..run }));
            all.descriptions.extend(scenario.dice_reading().map(|reading| (name.into(), reading)));
        }
        Ok(all)
    }
}
