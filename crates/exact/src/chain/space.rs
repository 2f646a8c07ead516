//! Numbers the states of a chain. They come in kinds, such as one for each decision of a game, and each kind has
//! variables of its own.

use crate::states::{Engine, MOST_STATES, Outcomes, Table, slices};
use crate::stop::{Result, Stop};

pub struct Space {
    kinds: Vec<Kind>,
    /// For each state, its kind and its row in that kind's table.
    places: Vec<(u32, u32)>,
}

struct Kind {
    /// Which columns of an outcome hold its variables.
    columns: std::ops::Range<usize>,
    table: Table,
    states: Vec<u32>,
}

/// What a state costs elsewhere: its edges' ends, its probability, its place in a component and so on.
const BYTES_A_STATE: u64 = 64;

impl Space {
    pub fn new(columns: impl IntoIterator<Item = std::ops::Range<usize>>) -> Self {
        let mut space = Self { kinds: Vec::new(), places: Vec::new() };
        columns.into_iter().for_each(|columns| space.add_kind(columns));
        space
    }

    pub fn add_kind(&mut self, columns: std::ops::Range<usize>) {
        self.kinds.push(Kind { columns, table: Table::default(), states: Vec::new() });
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn kind(&self, state: u32) -> usize {
        self.places[state as usize].0 as usize
    }

    pub fn table(&self, kind: usize) -> &Table {
        &self.kinds[kind].table
    }

    /// The states of one kind, in the order of its table.
    pub fn states(&self, kind: usize) -> &[u32] {
        &self.kinds[kind].states
    }

    /// The variables of some states of one kind.
    pub fn columns(&self, kind: usize, states: impl Iterator<Item = u32> + Clone) -> Vec<Vec<i64>> {
        self.table(kind).columns(states.map(|state| self.places[state as usize].1))
    }

    pub fn row(&self, state: u32, values: &mut Vec<i64>) {
        self.table(self.kind(state)).row(self.places[state as usize].1, values);
    }

    /// The number of each of `count` states of one kind.
    pub fn enter(&mut self, kind: usize, columns: &[Vec<i64>], count: usize, engine: &mut Engine) -> Result<Vec<u32>> {
        let (Kind { table, states, .. }, mut rows) = (&mut self.kinds[kind], Vec::new());
        let (known, bytes) = (table.len(), table.bytes());
        table.intern(&slices(columns), count, &mut rows);
        for row in known..table.len() {
            states.push(self.places.len() as u32);
            self.places.push((kind as u32, row as u32));
        }
        engine.meter.spend(100 + 2 * table.work(count))?;
        engine.hold(table.bytes().saturating_sub(bytes) + BYTES_A_STATE * (table.len() - known) as u64)?;
        rows.iter_mut().for_each(|row| *row = states[*row as usize]);
        if self.len() > MOST_STATES { Err(Stop::too_large()) } else { Ok(rows) }
    }

    /// The state that each outcome is. Its first column gives the kind.
    pub fn enter_all(&mut self, outcomes: &Outcomes, engine: &mut Engine) -> Result<Vec<u32>> {
        let mut of_kind = vec![Vec::new(); self.kinds.len()];
        outcomes.columns.iter().take(1).flatten().enumerate().for_each(|(row, &kind)| of_kind[kind as usize].push(row));
        let mut states = vec![0; outcomes.chances.len()];
        for (kind, rows) in of_kind.iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
            let gather = |column: &Vec<i64>| rows.iter().map(|&row| column[row]).collect();
            let columns: Vec<Vec<i64>> =
                outcomes.columns[self.kinds[kind].columns.clone()].iter().map(gather).collect();
            let entered = self.enter(kind, &columns, rows.len(), engine)?;
            rows.iter().zip(entered).for_each(|(&row, state)| states[row] = state);
        }
        Ok(states)
    }
}
