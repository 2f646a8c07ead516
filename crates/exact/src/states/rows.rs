//! A set of states, each with its probability.

use oddsmith_program::Slot;

use super::table::Table;
use crate::stop::{Result, Stop};

/// The most states in one place. With two words each and an index, so many fill the memory that a solve may have.
pub const MOST_STATES: usize = 20_000_000;

/// How many states go through a stage together, so that its columns stay in the processor's nearest cache.
pub const CHUNK: usize = 512;

#[derive(Clone, Copy, Debug)]
pub enum Arg {
    Column(usize),
    Const(i64),
}

/// The first column says which input of the plan a state came from, and never falls from one state to the next.
pub struct Rows {
    columns: Columns,
    pub weights: Vec<f64>,
}

enum Columns {
    Plain(Vec<Vec<i64>>),
    /// Equal states are one. With room for the numbers of those being added.
    Merged(Table, Vec<u32>),
}

pub fn slices(columns: &[Vec<i64>]) -> Vec<&[i64]> {
    columns.iter().map(Vec::as_slice).collect()
}

/// The items whose guards are true.
pub fn guarded<T: Copy>(guards: &[i64], items: &[T]) -> Vec<T> {
    items.iter().zip(guards).filter(|&(_, &guard)| guard != 0).map(|(&item, _)| item).collect()
}

impl Rows {
    pub fn plain(origins: Vec<i64>, mut columns: Vec<Vec<i64>>, weights: Vec<f64>) -> Self {
        columns.insert(0, origins);
        Self { columns: Columns::Plain(columns), weights }
    }

    pub fn unmerged(width: usize) -> Self {
        Self { columns: Columns::Plain(vec![Vec::new(); width]), weights: Vec::new() }
    }

    pub fn merged() -> Self {
        Self::merged_in(Table::default())
    }

    pub fn merged_in(empty: Table) -> Self {
        Self { columns: Columns::Merged(empty, Vec::new()), weights: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.weights.len()
    }

    pub fn bytes(&self) -> u64 {
        match &self.columns {
            Columns::Plain(columns) => 8 * self.len() as u64 * (1 + columns.len() as u64),
            Columns::Merged(table, _) => 8 * self.len() as u64 + table.bytes(),
        }
    }

    /// Adds states, and gives the work that this took beyond the usual.
    pub fn add(&mut self, columns: &[&[i64]], weights: &[f64]) -> Result<u64> {
        match &mut self.columns {
            Columns::Plain(own) => {
                own.iter_mut().zip(columns).for_each(|(own, new)| own.extend_from_slice(new));
                self.weights.extend_from_slice(weights);
                Ok(0)
            }
            Columns::Merged(table, ids) => {
                table.intern(columns, weights.len(), ids);
                self.weights.resize(table.len(), 0.0);
                ids.iter().zip(weights).for_each(|(&id, weight)| self.weights[id as usize] += weight);
                if table.len() <= MOST_STATES { Ok(table.work(weights.len())) } else { Err(Stop::too_large()) }
            }
        }
    }

    /// Call it when no more states are to be added.
    pub fn sealed(mut self) -> Self {
        if let Columns::Merged(table, _) = &mut self.columns {
            table.seal();
        }
        self
    }

    /// Makes `values` what these states have for `arg`.
    pub fn gather(&self, arg: Arg, rows: impl ExactSizeIterator<Item = u32>, values: &mut Vec<i64>) {
        values.clear();
        match (arg, &self.columns) {
            (Arg::Const(word), _) => values.resize(rows.len(), word),
            (Arg::Column(column), Columns::Merged(table, _)) => table.gather(column, rows, values),
            (Arg::Column(column), Columns::Plain(columns)) => {
                let column = &columns[column][..];
                values.extend(rows.map(|row| column[row as usize]));
            }
        }
    }

    /// The states with only these columns, and where each one went.
    pub fn projected(&self, kept: &[Arg]) -> Result<(Rows, Vec<u32>)> {
        let (mut merged, mut places, mut columns) = (Rows::merged(), Vec::new(), vec![Vec::new(); kept.len()]);
        for span in self.chunks() {
            kept.iter().zip(&mut columns).for_each(|(&arg, column)| self.gather(arg, span.clone(), column));
            merged.add(&slices(&columns), &self.weights[span.start as usize..span.end as usize])?;
            if let Columns::Merged(_, ids) = &merged.columns {
                places.extend(ids);
            }
        }
        Ok((merged, places))
    }

    /// The states in chunks.
    pub fn chunks(&self) -> impl Iterator<Item = std::ops::Range<u32>> + use<> {
        let len = self.len() as u32;
        (0..len).step_by(CHUNK).map(move |start| start..len.min(start + CHUNK as u32))
    }

    pub fn into_columns(self) -> (Vec<Vec<i64>>, Vec<f64>) {
        match self.columns {
            Columns::Plain(columns) => (columns, self.weights),
            Columns::Merged(table, _) => (table.columns(0..table.len() as u32), self.weights),
        }
    }

    /// The variables that are in its columns, those with most values first, and then the rest of `names`.
    pub fn widest(&self, names: &[Option<Slot>]) -> Vec<Slot> {
        match &self.columns {
            Columns::Merged(table, _) => table.widest(names),
            Columns::Plain(_) => names.iter().flatten().copied().collect(),
        }
    }
}
