//! A `metagame`.

use oddsmith_results as found;
use serde::Serialize;

use super::figures::{Estimate, Plain, basis_name};

#[derive(Serialize)]
pub struct Metagame<'a> {
    variant: Option<&'a str>,
    figure: &'a str,
    seats: &'a [found::Name; 2],
    seats_disagree: bool,
    one_of_several: bool,
    builds: Vec<Build>,
}

/// `matchups` and `first_seat` are against each of the builds, in their order.
#[derive(Serialize)]
struct Build {
    name: Plain,
    share: f64,
    low: f64,
    high: f64,
    basis: &'static str,
    tier: usize,
    against_field: Estimate,
    average: Estimate,
    outclassed_by: Vec<Plain>,
    matchups: Vec<f64>,
    first_seat: Vec<Option<f64>>,
}

impl<'a> Metagame<'a> {
    pub fn new(metagame: &'a found::Metagame) -> Self {
        let builds = metagame.builds.iter().map(|build| Build {
            name: Plain::new(&build.name),
            share: build.share.value,
            low: build.share.low,
            high: build.share.high,
            basis: basis_name(build.share.basis),
            tier: build.tier,
            against_field: Estimate::new(build.against_field),
            average: Estimate::new(build.average),
            outclassed_by: build.outclassed_by.iter().map(|&at| Plain::new(&metagame.builds[at].name)).collect(),
            matchups: build.matchups.iter().map(|figure| figure.value).collect(),
            first_seat: build.first_seat.iter().map(|figure| figure.map(|it| it.value)).collect(),
        });
        Self {
            variant: metagame.variant.as_deref(),
            figure: &metagame.figure,
            seats: &metagame.seats,
            seats_disagree: metagame.seats_disagree.is_some(),
            one_of_several: metagame.is_one_of_several,
            builds: builds.collect(),
        }
    }
}
