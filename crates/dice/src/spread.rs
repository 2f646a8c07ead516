//! Probabilities of consecutive whole numbers, kept side by side so that shifting and adding them is one fast loop.

use crate::TINY;

/// Both ends are values that can come up, even where their probability has rounded to 0.
#[derive(Clone, Debug, Default)]
pub struct Spread {
    pub low: i64,
    pub chances: Vec<f64>,
}

#[inline]
pub(crate) fn add_scaled(to: &mut [f64], from: &[f64], scale: f64) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to += from * scale);
}

impl Spread {
    pub fn point(value: i64, chance: f64) -> Self {
        Self { low: value, chances: vec![chance] }
    }

    pub fn len(&self) -> usize {
        self.chances.len()
    }

    pub fn is_empty(&self) -> bool {
        self.chances.is_empty()
    }

    /// One past the highest value.
    pub fn end(&self) -> i64 {
        self.low + self.len() as i64
    }

    pub fn total(&self) -> f64 {
        self.chances.iter().sum()
    }

    /// The probabilities of `len` values from `low`, after making room for them.
    #[inline]
    fn stretch(&mut self, low: i64, len: usize) -> &mut [f64] {
        if self.is_empty() {
            self.low = low;
        } else if low < self.low {
            self.chances.splice(..0, std::iter::repeat_n(0.0, (self.low - low) as usize));
            self.low = low;
        }
        let start = (low - self.low) as usize;
        if self.len() < start + len {
            self.chances.resize(start + len, 0.0);
        }
        &mut self.chances[start..start + len]
    }

    /// Adds `other`, with its values raised by `shift` and its probabilities multiplied by `scale`.
    pub fn add(&mut self, other: &Spread, shift: i64, scale: f64) {
        if scale > 0.0 && !other.is_empty() {
            add_scaled(self.stretch(other.low + shift, other.len()), &other.chances, scale);
        }
    }

    #[inline]
    pub fn add_at(&mut self, value: i64, chance: f64) {
        self.stretch(value, 1)[0] += chance;
    }

    /// Removes the probability of `value`, and gives it.
    #[inline]
    pub fn take(&mut self, value: i64) -> f64 {
        usize::try_from(value - self.low).ok().and_then(|at| self.chances.get_mut(at)).map_or(0.0, std::mem::take)
    }

    pub fn forget_below(&mut self, value: i64) {
        let gone = (value - self.low).clamp(0, self.len() as i64);
        self.chances.drain(..gone as usize);
        self.low += gone;
    }

    /// The values that can come up, in rising order.
    pub fn outcomes(&self) -> impl Iterator<Item = (i64, f64)> {
        let possible = |&(at, &chance): &(usize, &f64)| chance > 0.0 || at == 0 || at + 1 == self.len();
        self.chances.iter().enumerate().filter(possible).map(|(at, chance)| (self.low + at as i64, chance.max(TINY)))
    }
}
