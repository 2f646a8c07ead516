//! Numbered lists of outcomes: what a draw can give for each value of what it reads.

use std::ops::Range;

use super::rows::Rows;

/// Probability that reaches no outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LostMass {
    /// It was in a tail that was not followed.
    pub cut: f64,
    /// It is in a loop that never ends.
    pub endless: f64,
}

impl LostMass {
    pub fn cut(cut: f64) -> Self {
        Self { cut, endless: 0.0 }
    }

    pub fn add(&mut self, other: LostMass, scale: f64) {
        self.cut += other.cut * scale;
        self.endless += other.endless * scale;
    }

    pub fn total(self) -> f64 {
        self.cut + self.endless
    }
}

#[derive(Debug, Default)]
pub struct Outcomes {
    /// Empty until there is an outcome.
    pub columns: Vec<Vec<i64>>,
    pub chances: Vec<f64>,
    ends: Vec<u32>,
    /// It stops after the last list that loses any.
    losses: Vec<LostMass>,
}

impl Outcomes {
    /// A list for each of the inputs that `rows` came from.
    pub fn by_origin(rows: Rows, origins: usize, losses: Vec<LostMass>) -> Self {
        let (mut columns, chances) = rows.into_columns();
        let mut ends = vec![0; origins];
        if !chances.is_empty() {
            (1..).zip(columns.remove(0)).for_each(|(end, origin)| ends[origin as usize] = end);
            (1..origins).for_each(|origin| ends[origin] = ends[origin].max(ends[origin - 1]));
        }
        Self { columns, chances, ends, losses }
    }

    pub fn lists(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self) -> u64 {
        (8 * self.chances.len() * (1 + self.columns.len()) + 4 * self.ends.len() + 16 * self.losses.len()) as u64
    }

    #[inline]
    pub fn list(&self, list: usize) -> Range<usize> {
        list.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[list] as usize
    }

    pub fn loses(&self) -> bool {
        !self.losses.is_empty()
    }

    pub fn lost(&self, list: usize) -> LostMass {
        self.losses.get(list).copied().unwrap_or_default()
    }

    /// Adds an outcome to the list that is being made.
    pub fn push(&mut self, values: &[i64], chance: f64) {
        self.columns.resize(values.len(), Vec::new());
        self.columns.iter_mut().zip(values).for_each(|(column, &value)| column.push(value));
        self.chances.push(chance);
    }

    pub fn end_list(&mut self, lost: LostMass) {
        if lost != LostMass::default() {
            self.losses.resize(self.lists(), LostMass::default());
            self.losses.push(lost);
        }
        self.ends.push(self.chances.len() as u32);
    }

    /// Adds a list of one certain outcome that is all zeros.
    pub fn push_nothing(&mut self, width: usize) {
        self.push(&vec![0; width], 1.0);
        self.end_list(LostMass::default());
    }

    pub fn append(&mut self, other: Outcomes) {
        if other.loses() {
            self.losses.resize(self.lists(), LostMass::default());
            self.losses.extend(other.losses);
        }
        self.ends.extend(other.ends.iter().map(|end| end + self.chances.len() as u32));
        self.columns.resize(self.columns.len().max(other.columns.len()), Vec::new());
        self.columns.iter_mut().zip(other.columns).for_each(|(own, new)| own.extend(new));
        self.chances.extend(other.chances);
    }
}
