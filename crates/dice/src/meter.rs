//! Counts work, so that a sum that is too large stops at the same point on every machine.

use std::sync::atomic::{AtomicBool, Ordering};

/// A unit of work is about a nanosecond. It is counted in 64 bits, whatever the size of a pointer.
pub struct Meter<'a> {
    spent: u64,
    limit: u64,
    /// How far the limit may be raised.
    cap: u64,
    cancel: Option<&'a AtomicBool>,
    progress: Option<Progress<'a>>,
}

/// Is told of further work as it is spent.
pub type Progress<'a> = &'a (dyn Fn(u64) + Sync);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    TooLarge,
    Cancelled,
}

/// The most probabilities in one array, which take 160 MB. Any index into it fits in 32 bits.
const MOST_CHANCES: u64 = 20_000_000;

/// Progress is told in steps of this much work, about 30 times a second.
const STEP: u64 = 1 << 25;

impl<'a> Meter<'a> {
    pub fn new(limit: u64, cancel: Option<&'a AtomicBool>) -> Self {
        Self { spent: 0, limit, cap: limit, cancel, progress: None }
    }

    pub fn stretching_to(self, cap: u64) -> Self {
        Self { cap, ..self }
    }

    /// Raises the limit to allow for about so much more `work`, if the cap has room for it.
    pub fn ask_for(&mut self, work: u64) {
        if self.spent.saturating_add(work) <= self.cap {
            self.limit = self.limit.max(self.cap.min(self.spent.saturating_add(work.saturating_mul(2))));
        }
    }

    pub fn telling(self, progress: Option<Progress<'a>>) -> Self {
        Self { progress, ..self }
    }

    /// A meter for a side job of at most so much `work`, which the caller then spends here.
    pub fn aside(&self, work: u64) -> Self {
        self.afresh(work.min(self.left()))
    }

    /// A meter for another job, which is cancelled along with this one.
    pub fn afresh(&self, work: u64) -> Self {
        Self::new(work, self.cancel)
    }

    pub fn left(&self) -> u64 {
        self.limit - self.spent
    }

    /// The most work that may still be allowed.
    pub fn most_left(&self) -> u64 {
        self.cap.max(self.limit) - self.spent
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// Call it before the work, where the amount is known, so that a hopeless job stops at once.
    pub fn spend(&mut self, work: u64) -> Result<(), Halt> {
        if work > self.left() {
            return Err(Halt::TooLarge);
        }
        let steps = (self.spent % STEP + work) / STEP;
        self.spent += work;
        if let (1.., Some(tell)) = (steps, self.progress) {
            tell(steps * STEP);
        }
        if self.cancel.is_some_and(|cancel| cancel.load(Ordering::Relaxed)) { Err(Halt::Cancelled) } else { Ok(()) }
    }

    /// Pays for an array of `len` probabilities, if one that long is allowed.
    pub fn room(&mut self, len: u64) -> Result<usize, Halt> {
        if len > MOST_CHANCES {
            return Err(Halt::TooLarge);
        }
        self.spend(len).map(|()| len as usize)
    }
}
