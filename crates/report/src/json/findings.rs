//! The studies' answers.

use oddsmith_results::{self as found, Assumption, Basis, Results};
use serde::Serialize;

use super::balance::{Balance, Tuning};
use super::figures::{Estimate, Figure, Object, Plain};
use super::metagame::Metagame;
use crate::outline::{self, verdict_name};
use crate::text;

#[derive(Serialize)]
#[serde(tag = "study", rename_all = "lowercase")]
pub enum Finding<'a> {
    Balance(Balance<'a>),
    #[serde(rename = "balance")]
    Tuning(Tuning<'a>),
    Metagame(Metagame<'a>),
    Expect(Expect<'a>),
    Sensitivity(Sensitivity<'a>),
    Comparison(Comparison<'a>),
    Conclusion(Conclusion<'a>),
    Robustness(Robustness<'a>),
}

pub fn all(results: &Results) -> impl Iterator<Item = Finding<'_>> {
    (results.balances.iter().map(Balance::new).map(Finding::Balance))
        .chain(results.tunings.iter().map(Tuning::new).map(Finding::Tuning))
        .chain(results.metagames.iter().map(Metagame::new).map(Finding::Metagame))
        .chain(results.expects.iter().map(Expect::new).map(Finding::Expect))
        .chain(results.sensitivities.iter().map(Sensitivity::new).map(Finding::Sensitivity))
        .chain(results.comparisons.iter().map(Comparison::new).map(Finding::Comparison))
        .chain(results.conclusions.iter().map(Conclusion::new).map(Finding::Conclusion))
        .chain(results.robustness.iter().map(Robustness::new).map(Finding::Robustness))
}

#[derive(Serialize)]
struct Named<'a> {
    figure: &'a str,
    #[serde(flatten)]
    value: Figure,
}

impl<'a> Named<'a> {
    fn new(figure: &'a found::Figure) -> Self {
        Self { figure: &figure.name, value: Figure::new(figure) }
    }
}

#[derive(Serialize)]
pub struct Expect<'a> {
    variant: Option<&'a str>,
    verdict: &'static str,
    condition: &'a str,
    figures: Vec<Named<'a>>,
}

impl<'a> Expect<'a> {
    fn new(expect: &'a found::Expect) -> Self {
        Self {
            variant: expect.variant.as_deref(),
            verdict: verdict_name(expect.verdict),
            condition: &expect.condition,
            figures: expect.figures.iter().map(Named::new).collect(),
        }
    }
}

#[derive(Serialize)]
pub struct Sensitivity<'a> {
    variant: Option<&'a str>,
    figure: &'a str,
    #[serde(flatten)]
    before: Estimate,
    effects: Vec<Effect<'a>>,
    exchange_rates: Vec<Exchange<'a>>,
}

#[derive(Serialize)]
struct Effect<'a> {
    param: &'a str,
    from: Plain,
    down: Option<Step>,
    up: Option<Step>,
}

#[derive(Serialize)]
struct Step {
    to: Plain,
    #[serde(flatten)]
    change: Estimate,
}

#[derive(Serialize)]
struct Exchange<'a> {
    param: &'a str,
    step: f64,
    other: &'a str,
    #[serde(flatten)]
    amount: Estimate,
}

impl<'a> Sensitivity<'a> {
    fn new(sensitivity: &'a found::Sensitivity) -> Self {
        let step = |step: &found::Step| Step { to: Plain::new(&step.to), change: Estimate::new(step.change) };
        let effects = sensitivity.effects.iter().map(|effect| Effect {
            param: &effect.param,
            from: Plain::new(&effect.value),
            down: effect.down.as_ref().map(step),
            up: effect.up.as_ref().map(step),
        });
        let rates = sensitivity.exchanges.iter().map(|rate| Exchange {
            param: &rate.param,
            step: rate.step,
            other: &rate.other,
            amount: Estimate::new(rate.amount),
        });
        Self {
            variant: sensitivity.variant.as_deref(),
            figure: &sensitivity.figure.name,
            before: Estimate::new(sensitivity.figure.estimate),
            effects: effects.collect(),
            exchange_rates: rates.collect(),
        }
    }
}

#[derive(Serialize)]
pub struct Comparison<'a> {
    variant: &'a str,
    other: &'a str,
    figure: &'a str,
    #[serde(flatten)]
    difference: Estimate,
    recorded: f64,
    result: Option<&'static str>,
}

impl<'a> Comparison<'a> {
    fn new(found::Comparison { difference, first, second }: &'a found::Comparison) -> Self {
        Self {
            variant: first,
            other: second,
            figure: &difference.name,
            difference: Estimate::new(difference.estimate),
            recorded: difference.recorded,
            result: difference.estimate.as_ref().map(comparison_verdict),
        }
    }
}

/// What a difference between two variants comes to.
pub fn comparison_verdict(difference: &found::Estimate) -> &'static str {
    match difference.basis {
        _ if difference.low > 0.0 => "first is higher",
        _ if difference.high < 0.0 => "second is higher",
        Basis::Exact => "the same",
        _ => "too close to call",
    }
}

#[derive(Serialize)]
pub struct Conclusion<'a> {
    variant: Option<&'a str>,
    text: String,
    close_call: bool,
    figures: Vec<Quote<'a>>,
}

#[derive(Serialize)]
struct Quote<'a> {
    #[serde(flatten)]
    figure: Named<'a>,
    variant: Option<&'a str>,
    params: Object<'a, Plain>,
}

impl<'a> Conclusion<'a> {
    fn new(conclusion: &'a found::Conclusion) -> Self {
        let quotes = outline::quotes(conclusion).map(|quote| Quote {
            figure: Named::new(&quote.figure),
            variant: quote.variant.as_deref(),
            params: Object::settings(&quote.settings),
        });
        Self {
            variant: conclusion.variant.as_deref(),
            text: text::spans(&outline::conclusion_text(conclusion)).map(|(_, span)| span).collect(),
            close_call: conclusion.is_close_call(),
            figures: quotes.collect(),
        }
    }
}

#[derive(Serialize)]
pub struct Robustness<'a> {
    #[serde(flatten)]
    claim: Expect<'a>,
    reversed_by: Vec<Shift<'a>>,
    in_doubt: Vec<Shift<'a>>,
    tried: Vec<&'a str>,
    not_tried: Vec<&'a str>,
}

#[derive(Serialize)]
struct Shift<'a> {
    param: &'a str,
    value: Plain,
}

impl<'a> Robustness<'a> {
    fn new(found::Robustness { claim, assumptions }: &'a found::Robustness) -> Self {
        let shifts = |shift: fn(&Assumption) -> Option<&found::Shift>| {
            let shifted = |it: &'a Assumption| Some(Shift { param: &it.param, value: Plain::new(&shift(it)?.to) });
            assumptions.iter().filter_map(shifted).collect()
        };
        let named =
            |is_tried| assumptions.iter().filter(|it| (it.alternatives > 0) == is_tried).map(|it| &*it.param).collect();
        Self {
            claim: Expect::new(claim),
            reversed_by: shifts(|assumption| assumption.reversed.as_ref()),
            in_doubt: shifts(|assumption| assumption.in_doubt.as_ref()),
            tried: named(true),
            not_tried: named(false),
        }
    }
}
