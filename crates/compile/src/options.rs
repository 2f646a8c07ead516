//! What a caller can ask of one compilation.

use oddsmith_check::ITEM_LIMIT;
use oddsmith_check::study::Probe;
use oddsmith_program::{Blame, Failure};
use oddsmith_syntax::Span;

#[derive(Clone, Default)]
pub struct Options<'a> {
    /// Each becomes a hidden metric, after the scenario's own.
    pub probes: &'a [&'a Probe],
    pub story: Story,
    pub capacities: Capacities,
    /// Only for a Program that is to be run one trial at a time.
    pub scalar: Option<Scalar>,
    /// Lists whose order cannot matter are kept in one order, which gives the exact engine fewer states. The odds are the
    /// same, unless a trial fails: that may be no mistake of the scenario's.
    pub bags: bool,
}

impl Options<'_> {
    /// Whether only the compiled engine will run the Program.
    pub(crate) fn is_scalar(&self) -> bool {
        self.long_past().is_some()
    }

    pub(crate) fn long_past(&self) -> Option<u16> {
        self.scalar?.long_past
    }
}

/// When to use the forms that only pay one trial at a time. The lock-step and exact engines do worse on them, or
/// cannot run them.
#[derive(Clone, Copy, Debug)]
pub struct Scalar {
    /// A trial of more expressions than this, with its calls written out, shares its large functions as routines.
    pub shares_past: u64,
    /// Past so many items, `any` and `all` stop early. Past so many different cards, a hand is a short list. `None`
    /// where another engine may run the Program too.
    pub long_past: Option<u16>,
}

impl Default for Scalar {
    fn default() -> Self {
        Self { shares_past: 20_000, long_past: Some(12) }
    }
}

/// How much of a trial is narrated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Story {
    #[default]
    Silent,
    Says,
    /// Every roll and change as well.
    Everything,
}

/// Speculated capacities, as the places where a speculation has failed, once for each failure.
///
/// Where the compiler cannot bound the length of a list, say, it speculates on a low one, which is fast, and guards that
/// with a `Check`. A run that fails a guard is compiled and started again, with the next capacity there.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Capacities(Vec<Span>);

impl Capacities {
    /// The capacities to try for a list, the last of which is the limit. Each step costs a restart, so they are few.
    pub(crate) const LENGTHS: [i64; 7] = [24, 64, 256, 1_024, 4_096, 16_384, ITEM_LIMIT];

    /// Those to try next, if `failure` is that of a speculation.
    pub fn raised_for(&self, failure: &Failure) -> Option<Capacities> {
        let span = failure.diagnostic.span.filter(|_| failure.blame == Blame::Misspeculation)?;
        (self.level(span) + 1 < Self::LENGTHS.len()).then(|| Capacities([&self.0[..], &[span]].concat()))
    }

    /// How often a speculation has failed at `span`.
    pub(crate) fn level(&self, span: Span) -> usize {
        self.0.iter().filter(|&&failed| failed == span).count()
    }
}
