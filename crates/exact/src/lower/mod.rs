//! Turns the rolls of pools and the draws of cards into the draws that suit how they are read.

mod alike;
mod colours;
mod counting;
mod equal;
mod faces;
mod hands;
mod pairs;
mod parts;
mod ranks;
mod reads;
mod rolls;
mod symmetry;
mod thresholds;
mod totals;
mod windows;

use std::borrow::Cow;

use oddsmith_dice::Meter;

use crate::graph::Fragment;
use crate::stop::Result;

type Pass = fn(&Fragment, &mut Meter) -> Result<Option<Fragment>>;

/// The same fragment with no `Roll`, `Shown` or `Read` in it. An endless tail is followed as far as `cut`.
pub fn lower<'a>(mut fragment: Cow<'a, Fragment>, cut: f64, meter: &mut Meter) -> Result<Cow<'a, Fragment>> {
    fragment = equal::without_first_among_equals(&fragment).map_or(fragment, Cow::Owned);
    repeat(windows::sum_positions, &mut fragment, meter)?;
    repeat(hands::count_a_hand, &mut fragment, meter)?;
    repeat(alike::pool_alike_draws, &mut fragment, meter)?;
    repeat(alike::count_listed_dice, &mut fragment, meter)?;
    fragment = parts::merge_like_rolls(&fragment).map_or(fragment, Cow::Owned);
    fragment = parts::split_pools(&fragment).map_or(fragment, Cow::Owned);
    repeat(pairs::pair_two_pools, &mut fragment, meter)?;
    repeat(thresholds::pair_two_hands, &mut fragment, meter)?;
    Ok(rolls::draw_rolls(&fragment, cut, meter)?.map_or(fragment, |changed| Cow::Owned(changed.normalized())))
}

fn repeat(pass: Pass, fragment: &mut Cow<Fragment>, meter: &mut Meter) -> Result<()> {
    while let Some(changed) = pass(fragment, meter)? {
        meter.spend(200 * changed.graph.len() as u64)?;
        *fragment = Cow::Owned(changed.normalized());
    }
    Ok(())
}
