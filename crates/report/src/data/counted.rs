//! Which trials a figure counts, so that one of them can be found and told.

use std::sync::Arc;

use oddsmith_results::{Ending, Name, Reached};

use super::Sample;

#[derive(Clone, Debug)]
pub struct Counted {
    pub variant: Name,
    /// A position among the sweeps, and one on each axis of that sweep.
    pub sweep: Option<(usize, Vec<usize>)>,
    pub ending: Ending,
}

impl Counted {
    pub fn new(sample: Sample, value: Reached) -> Arc<Self> {
        let ending = Ending { metric: sample.metric.name.clone(), key: sample.metric.key.clone(), value };
        Arc::new(Self { variant: sample.variant(), sweep: None, ending })
    }

    /// An average counts every trial, and one from the middle half stands for them.
    pub fn typical(sample: Sample) -> Option<Arc<Self>> {
        let (low, high) = (sample.percentile(25)?, sample.percentile(75)?);
        // A percentile is rounded, and a trial's value is not.
        let slack = |end: f64| end.abs() * 1e-11 + f64::MIN_POSITIVE;
        low.is_finite().then(|| Self::new(sample, Reached::Within(low - slack(low)..high + slack(high))))
    }
}
