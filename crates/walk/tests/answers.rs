//! What scenarios mean, by the checker and the plain walk alone.

mod meaning;
mod twin;

use oddsmith_check::{NoFiles, Scenario};
use oddsmith_walk::{Halt, values};
use twin::Twin;

/// The mean of `x`, or the first mistake.
fn mean(text: &str) -> Result<f64, String> {
    let scenario = Scenario::from_text("test.odds", text, &NoFiles)
        .map_err(|rejected| format!("refused: {}", rejected.errors[0].render(&rejected.sources, false)))?;
    let x = scenario.tree().metrics.iter().position(|metric| &*metric.name == "x").unwrap();
    let share = |(chance, ended): (f64, Result<twin::Records, Halt>)| match ended {
        Ok(records) => {
            let (.., value) = records.iter().find(|(metric, ..)| *metric == x).unwrap();
            Ok(chance * values::number(value).unwrap().approximate())
        }
        Err(Halt::Failed(failure)) => Err(format!("fails: {}", failure.diagnostic.message)),
        Err(halt) => panic!("{halt:?} in {text}"),
    };
    Twin::new(scenario.tree()).outcomes(u64::MAX).unwrap().into_iter().map(share).sum()
}

#[test]
fn each_line_has_its_answer() {
    let wrong = meaning::cases().filter_map(|case| {
        let found = mean(&case.text);
        let is_right = match (&found, case.answer.split_once(": ")) {
            (Ok(mean), None) => (mean - case.answer.parse::<f64>().unwrap()).abs() < 1e-9,
            (Err(error), Some((stage, words))) => error.starts_with(stage) && error.contains(words),
            _ => false,
        };
        let line = case.text.lines().last().unwrap();
        (!is_right).then(|| format!("{line}\nwanted {}, found {found:?}\n", case.answer))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_loop_may_have_exactly_ten_million_rounds() {
    assert_eq!(mean("repeat 10_000_000 { }; record x = 1"), Ok(1.0));
    assert!(mean("repeat 10_000_001 { }; record x = 1").unwrap_err().contains("10 million rounds"));
}
