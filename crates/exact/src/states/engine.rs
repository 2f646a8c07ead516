//! The limits of one solve, and what its plans share.

use oddsmith_dice::Meter;
use oddsmith_program::Site;

use super::lists::Lists;
use super::outcomes::LostMass;
use super::tally::Tally;
use crate::budget::Budget;
use crate::stop::{Result, Stop};

/// The most bytes in plans, states, moves and lists. With the slack of growing vectors, a run stays within 1 GB.
const MOST_BYTES: u64 = 640 << 20;

type Alarm = Box<dyn FnOnce(&mut Engine) -> Result<()>>;

/// What every plan of one run shares.
pub struct Engine<'a> {
    pub meter: Meter<'a>,
    /// An endless tail is followed until less than this is left.
    pub cut: f64,
    pub lists: Lists,
    pub tally: Tally,
    /// The first loop found that may never end.
    pub endless: Option<Site>,
    /// To be run once the meter has passed so much work.
    pub alarm: Option<(u64, Alarm)>,
    bytes: u64,
    /// Room for the values of one stage.
    pub places: Vec<Vec<i64>>,
}

impl<'a> Engine<'a> {
    pub fn new(budget: &Budget<'a>, cut: f64) -> Self {
        Self::metered(
            Meter::new(budget.work, budget.cancel).stretching_to(budget.if_bounded).telling(budget.progress),
            cut,
        )
    }

    pub fn metered(meter: Meter<'a>, cut: f64) -> Self {
        let (lists, tally, endless, alarm, bytes, places) = Default::default();
        Self { meter, cut, lists, tally, endless, alarm, bytes, places }
    }

    /// An engine for a side job, in the memory that this one has left.
    pub fn aside(&self) -> Self {
        Self { bytes: self.bytes + self.lists.bytes(), ..Self::metered(self.meter.aside(u64::MAX), self.cut) }
    }

    pub fn ring_alarm(&mut self) -> Result<()> {
        let spent = self.meter.spent();
        self.alarm.take_if(|(after, _)| spent > *after).map_or(Ok(()), |(_, alarm)| alarm(self))
    }

    /// Whether there is memory for so many more bytes.
    pub fn fits(&self, bytes: u64) -> Result<()> {
        if bytes.saturating_add(self.bytes + self.lists.bytes()) > MOST_BYTES { Err(Stop::too_large()) } else { Ok(()) }
    }

    /// Accounts for memory that is kept.
    pub fn hold(&mut self, bytes: u64) -> Result<()> {
        self.bytes += bytes;
        self.fits(0)
    }

    pub fn free(&mut self, bytes: u64) {
        self.bytes = self.bytes.saturating_sub(bytes);
    }

    /// Call it when the plans that have run are gone.
    pub fn release(&mut self) {
        (self.bytes, self.lists) = Default::default();
    }

    /// The error for a trial that loses so much, if some of that is into a loop that never ends.
    pub fn must_end(&self, lost: LostMass) -> Result<()> {
        self.endless
            .as_ref()
            .filter(|_| lost.endless > 0.0)
            .map_or(Ok(()), |site| Err(Stop::endless(site, lost.endless)))
    }
}
