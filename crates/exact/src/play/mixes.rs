//! One side's best play where both pick at once: its mix in each situation, and how it uses each option overall.

use oddsmith_program::Side;
use oddsmith_results::{OptionUse, Value};

use super::strategy::Strategy;
use super::tactics::{Decided, shown};
use crate::states::Lists;

/// Chances are good to one part in so many, and mixes that differ by less are shown as one.
const PARTS: f64 = 1e10;

pub struct Mixes {
    /// For each situation: the options that have a chance, in the order of `uses`.
    pub each: Vec<Vec<(Value, f64)>>,
    pub uses: Vec<OptionUse>,
}

impl Mixes {
    pub fn of(copies: &[&Decided], side: Side, strategy: &Strategy, lists: &Lists) -> Self {
        // Each option with the numbers that put it in order, and whether it is ever clearly worse than the mix.
        let (mut options, mut mixes) = (Vec::<(Vec<f64>, OptionUse, bool)>::new(), Vec::new());
        for copy in copies {
            let offered = &copy.decision.sides().find(|it| it.side == side).unwrap_or(copy.decision).options;
            for (row, situation) in copy.situations.iter().enumerate() {
                let mut mix = Vec::new();
                for (option, (chance, is_worse)) in offered.iter().zip(strategy.weighed(situation.state, side)) {
                    let (order, option) =
                        shown(&option.format, copy.place.read(option.value, &copy.columns, row), lists);
                    let at = options.iter().position(|(_, known, _)| known.option == option).unwrap_or_else(|| {
                        options.push((order, OptionUse { option, share: 0.0, is_never_worth_it: false }, false));
                        options.len() - 1
                    });
                    options[at].1.share += (chance * PARTS).round() * situation.frequency;
                    options[at].2 |= is_worse;
                    mix.extend((chance > 0.0).then_some((at, chance)));
                }
                mixes.push(mix);
            }
        }
        let mut order = Vec::from_iter(0..options.len());
        order.sort_by(|&a, &b| options[a].0.partial_cmp(&options[b].0).unwrap_or(std::cmp::Ordering::Equal));
        let chance_in = |mix: &[(usize, f64)], at| mix.iter().filter(|it| it.0 == at).map(|it| it.1).sum::<f64>();
        let listed = |mix: &Vec<(usize, f64)>| {
            let chances = order.iter().map(|&at| (at, (chance_in(mix, at) * PARTS).round() / PARTS));
            chances
                .filter(|&(_, chance)| chance > 0.0)
                .map(|(at, chance)| (options[at].1.option.clone(), chance))
                .collect()
        };
        let all: f64 = options.iter().map(|(_, used, _)| used.share).sum();
        let used = |&at: &usize| {
            let (_, OptionUse { option, share, .. }, is_worse) = &options[at];
            OptionUse { option: option.clone(), share: share / all, is_never_worth_it: *is_worse && *share == 0.0 }
        };
        Self { each: mixes.iter().map(listed).collect(), uses: order.iter().map(used).collect() }
    }
}
