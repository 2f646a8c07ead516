//! Which builds would see play, from every matchup between them.

use serde::{Deserialize, Serialize};

use crate::{Estimate, Name, Value};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Metagame {
    pub description: String,
    pub variant: Option<Name>,
    /// What the first seat wants more of, as written.
    pub figure: String,
    pub is_share: bool,
    /// The param after `for`, and the one after `against`.
    pub seats: [Name; 2],
    /// In the order given, without any that are ruled out in all their matchups.
    pub builds: Vec<Build>,
    /// The figure of an even matchup: 50% for a chance.
    pub even: f64,
    /// The two builds, which may be the same, whose figures in the two seats are furthest from mirroring each other.
    /// `None` if all do, as far as the trials can tell.
    pub seats_disagree: Option<(usize, usize)>,
    /// Whether other shares would be an equilibrium too. These are then the most even.
    pub is_one_of_several: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Build {
    pub name: Value,
    /// Its share of play, where nobody gains by changing builds.
    pub share: Estimate,
    /// From 1. Those with a share are in the first, and each later tier is what would be played without those above.
    pub tier: usize,
    /// The figure with this build in the first seat, against each build. `None` where that is ruled out.
    pub first_seat: Vec<Option<Estimate>>,
    /// Its figure against each build, with the two seats counting alike.
    pub matchups: Vec<Estimate>,
    /// The mean of those against the other builds.
    pub average: Estimate,
    /// Their mean by the shares of play. It is even for a build that has a share.
    pub against_field: Estimate,
    /// The positions of the builds that do no worse against anyone, and better against some.
    pub outclassed_by: Vec<usize>,
}
