//! Holds the compiler, the optimiser and both engines against a plain walk of the typed tree.

mod bags;
mod compare;
mod generate;
#[path = "../../../walk/tests/meaning/mod.rs"]
mod meaning;
mod shrink;
#[path = "../../../walk/tests/twin/mod.rs"]
mod twin;

use std::collections::BTreeMap;

use compare::{Agreed, Difference, compare};
use generate::Generator;

/// How many sorts of difference are made small and shown.
const SHOWN: usize = 6;

/// `ODDSMITH_SEEDS=1000..5000` tries other scenarios than the usual ones.
fn seeds() -> std::ops::Range<u64> {
    let asked = std::env::var("ODDSMITH_SEEDS").ok();
    let ends = asked.as_deref().and_then(|range| range.split_once(".."));
    ends.map_or(0..200, |(first, end)| first.parse().unwrap()..end.parse().unwrap())
}

fn is_told(seed: u64) -> bool {
    seed.is_multiple_of(8)
}

/// The first of the seed's scenarios that has few enough outcomes to try them all.
fn tried(seed: u64) -> (String, Result<Agreed, Difference>) {
    let mut all = (0..).map(|attempt: u64| Generator::new(seed + (attempt << 40)).scenario()).map(|text| {
        let verdict = compare(&text, is_told(seed));
        (text, verdict)
    });
    all.find(|(_, verdict)| !matches!(verdict, Ok(Agreed::Untried))).unwrap()
}

#[test]
fn random_scenarios_mean_the_same_every_way() {
    let (mut agreed, mut differences) = (Vec::new(), BTreeMap::<String, Vec<(u64, String)>>::new());
    for seed in seeds() {
        match tried(seed) {
            (_, Ok(how)) => agreed.push(how),
            (text, Err(difference)) => {
                println!("seed {seed}: {}", difference.sort);
                differences.entry(difference.sort).or_default().push((seed, text));
            }
        }
    }
    let count = |how| agreed.iter().filter(|it| **it == how).count();
    let (solved, mistaken) = (count(Agreed::Figures { solved: true }), count(Agreed::Mistake));
    println!("{} agree: {mistaken} in a mistake of value, and {solved} with the exact engine's figures", agreed.len());
    for (sort, found) in differences.iter().take(SHOWN) {
        let (seed, text) = found.iter().min_by_key(|(_, text)| text.len()).unwrap();
        let small = shrink::shrink(text, |text| compare(text, is_told(*seed)).is_err_and(|it| it.sort == *sort));
        let detail = compare(&small, is_told(*seed)).err().map(|it| it.detail).unwrap_or_default();
        println!("\n=== {} like seed {seed}: {sort}\n{detail}\n{small}", found.len());
    }
    assert!(differences.is_empty(), "{} sorts of difference", differences.len());
    assert!(agreed.len() < 100 || (solved * 2 > agreed.len() && mistaken * 3 < agreed.len() && mistaken > 0));
}

#[track_caller]
fn all_agree(texts: impl Iterator<Item = String>) {
    let differences = texts.filter_map(|text| {
        let fault = match compare(&text, true) {
            Ok(Agreed::Untried) => "too large".into(),
            Ok(_) => return None,
            Err(it) => format!("{}: {}", it.sort, it.detail),
        };
        Some(format!("{}\n  {fault}\n", text.lines().last().unwrap()))
    });
    let differences: String = differences.collect();
    assert!(differences.is_empty(), "{differences}");
}

#[test]
fn scenarios_with_known_answers_mean_the_same_every_way() {
    all_agree(meaning::cases().filter(|case| !case.answer.starts_with("refused")).map(|case| case.text));
}

#[test]
fn rare_ways_through_lowering_mean_the_same_every_way() {
    let (declarations, lines) = include_str!("corners.txt").split_once("---").unwrap();
    let trials = lines.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    all_agree(trials.map(|trial| format!("{declarations}{trial}")));
}
