//! Numbers the distinct rows of some columns.
//!
//! A row is packed into as few bits as the values so far need, so most are a single word, and where those bits are
//! few enough the word is its own place in the index.

use oddsmith_program::hash::{SEED, mix};
use oddsmith_program::{Range, Slot};

/// Where one column sits in a packed row.
#[derive(Clone, Copy, Debug, Default)]
struct Field {
    low: i64,
    bits: u32,
    word: usize,
    shift: u32,
}

impl Field {
    fn mask(&self) -> u64 {
        u64::MAX.checked_shr(64 - self.bits).unwrap_or(0)
    }

    fn unpack(&self, word: u64) -> i64 {
        self.low.wrapping_add(((word >> self.shift) & self.mask()) as i64)
    }

    /// Grows to hold `values` too, with its room to spare on the side where it grew.
    fn widen(&mut self, values: &[i64]) {
        let (low, high) = (i128::from(self.low), i128::from(self.low) + i128::from(self.mask()));
        let least = values.iter().min().map_or(low, |&least| low.min(least.into()));
        let most = values.iter().max().map_or(high, |&most| high.max(most.into()));
        self.bits = (128 - (most - least).leading_zeros()).min(64);
        self.low = if least < low { (most - i128::from(self.mask())).max(i64::MIN.into()) } else { least } as i64;
    }
}

#[inline]
fn hash(key: &[u64]) -> usize {
    key.iter().copied().fold(SEED, mix) as usize
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    /// Empty until there is a row.
    fields: Vec<Field>,
    words: usize,
    len: usize,
    keys: Vec<u64>,
    /// A row's number plus 1, or 0 for none.
    index: Vec<u32>,
    direct: bool,
    /// The rows being looked up, a word at a time.
    packed: Vec<u64>,
    /// About how many rows are to come, and some values that each column is likely to take.
    expected: (usize, Vec<Range>),
}

impl Table {
    /// With room for about so many `rows` in these `ranges`, since making room later means packing every row again.
    pub fn expecting(rows: usize, ranges: Vec<Range>) -> Self {
        Self { expected: (rows.min(1 << 18), ranges), ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> u64 {
        8 * self.keys.len() as u64 + 4 * self.index.len() as u64
    }

    /// The `names` of the columns that vary, those with most values first, and then any names beyond its columns.
    pub fn widest(&self, names: &[Option<Slot>]) -> Vec<Slot> {
        let bits = |column: usize| self.fields.get(column).map_or(1, |field| field.bits);
        let mut columns: Vec<usize> = (0..names.len()).filter(|&column| bits(column) > 0).collect();
        columns.sort_by_key(|&column| std::cmp::Reverse(bits(column)));
        columns.into_iter().filter_map(|column| names[column]).collect()
    }

    /// The work of looking up so many rows.
    pub fn work(&self, rows: usize) -> u64 {
        let per_row = match self.bytes() {
            ..1_000_000 => 4,
            1_000_000..30_000_000 => 12,
            _ => 40,
        };
        rows as u64 * (per_row + self.fields.len() as u64)
    }

    /// Puts the number of each of `count` rows in `ids`. New rows are numbered as they come.
    pub fn intern(&mut self, columns: &[&[i64]], count: usize, ids: &mut Vec<u32>) {
        ids.clear();
        if count == 0 {
            return;
        }
        if self.len == 0 || !self.pack(columns, count) {
            self.widen(columns, count);
            self.pack(columns, count);
        }
        if !self.direct && 2 * (self.len + count) > self.index.len() {
            self.reindex(self.len + count);
        }
        ids.resize(count, 0);
        self.keys.resize((self.len + count) * self.words, 0);
        match (self.direct, self.words) {
            (true, _) => self.find::<1, true>(ids),
            (false, 1) => self.find::<1, false>(ids),
            (false, 2) => self.find::<2, false>(ids),
            (false, _) => self.find::<0, false>(ids),
        }
        self.keys.truncate(self.len * self.words);
    }

    /// Looks up the packed rows. Each is first written where it will stay if it is new. `WORDS` is 0 for any number.
    fn find<const WORDS: usize, const DIRECT: bool>(&mut self, ids: &mut [u32]) {
        let (words, count) = (if WORDS > 0 { WORDS } else { self.words }, ids.len());
        let (keys, index, packed, mut len) = (&mut self.keys[..], &mut self.index[..], &self.packed[..], self.len);
        let mask = index.len() - 1;
        for (row, id) in ids.iter_mut().enumerate() {
            let (known, new) = keys.split_at_mut(len * words);
            let new = &mut new[..words];
            new.iter_mut().enumerate().for_each(|(word, key)| *key = packed[word * count + row]);
            let mut place = if DIRECT { new[0] as usize } else { hash(new) } & mask;
            while !DIRECT
                && index[place].checked_sub(1).is_some_and(|id| !known[id as usize * words..][..words].iter().eq(&*new))
            {
                place = (place + 1) & mask;
            }
            let free = index[place] == 0;
            len += usize::from(free);
            index[place] = if free { len as u32 } else { index[place] };
            *id = index[place] - 1;
        }
        self.len = len;
    }

    /// Whether the values all fit their fields.
    fn pack(&mut self, columns: &[&[i64]], count: usize) -> bool {
        self.packed.clear();
        self.packed.resize(count * self.words, 0);
        self.fields.iter().zip(columns).all(|(field, values)| {
            let mut seen = 0;
            for (word, value) in self.packed[field.word * count..].iter_mut().zip(&values[..count]) {
                let offset = value.wrapping_sub(field.low) as u64;
                seen |= offset;
                *word |= offset << field.shift;
            }
            seen <= field.mask()
        })
    }

    fn widen(&mut self, columns: &[&[i64]], count: usize) {
        let (old, old_words) = (self.fields.clone(), self.words);
        if self.len == 0 {
            let first = |(column, values): (usize, &&[i64])| {
                let expected = self.expected.1.get(column).copied().unwrap_or(Range::EMPTY);
                let ends = |(low, high): (i64, i64), &value: &i64| (low.min(value), high.max(value));
                let (low, high) = values[..count].iter().fold((expected.low, expected.high), ends);
                Field { low, bits: 64 - high.abs_diff(low).leading_zeros(), word: 0, shift: 0 }
            };
            self.fields = columns.iter().enumerate().map(first).collect();
        } else {
            self.fields.iter_mut().zip(columns).for_each(|(field, values)| field.widen(&values[..count]));
        }
        let (mut word, mut used) = (0, 0);
        for field in &mut self.fields {
            if used + field.bits > 64 {
                (word, used) = (word + 1, 0);
            }
            (field.word, field.shift) = (word, used % 64);
            used += field.bits;
        }
        self.words = word + 1;
        let old_keys = std::mem::replace(&mut self.keys, vec![0; self.len * self.words]);
        for (was, now) in old.iter().zip(&self.fields).filter(|(_, now)| now.bits > 0) {
            for (from, to) in old_keys.chunks(old_words).zip(self.keys.chunks_mut(self.words)) {
                to[now.word] |= (was.unpack(from[was.word]).wrapping_sub(now.low) as u64) << now.shift;
            }
        }
        self.reindex(self.len + count);
    }

    fn reindex(&mut self, rows: usize) {
        let rows = rows.max(self.expected.0);
        let (bits, hashed) = (self.fields.iter().map(|field| field.bits).sum::<u32>(), (2 * rows).next_power_of_two());
        self.direct = bits <= hashed.ilog2() + 2;
        self.index = Vec::new();
        self.index = vec![0; if self.direct { 1 << bits } else { hashed }];
        for (id, key) in (1..).zip(self.keys.chunks(self.words)) {
            let mut place = if self.direct { key[0] as usize } else { hash(key) & (self.index.len() - 1) };
            while self.index[place] != 0 {
                place = (place + 1) & (self.index.len() - 1);
            }
            self.index[place] = id;
        }
    }

    /// Frees the index of a table that is only to be read from now on.
    pub fn seal(&mut self) {
        self.index = Vec::new();
    }

    /// Adds to `values` what these rows have in a column.
    pub fn gather(&self, column: usize, rows: impl Iterator<Item = u32>, values: &mut Vec<i64>) {
        let Some(&field) = self.fields.get(column) else { return };
        let (keys, words, mask) = (&self.keys[field.word..], self.words, field.mask());
        values.extend(
            rows.map(move |row| field.low.wrapping_add(((keys[row as usize * words] >> field.shift) & mask) as i64)),
        );
    }

    /// Makes `values` those of one row.
    pub fn row(&self, row: u32, values: &mut Vec<i64>) {
        let key = &self.keys[row as usize * self.words..];
        values.clear();
        values.extend(self.fields.iter().map(|field| field.unpack(key[field.word])));
    }

    /// The columns of these rows.
    pub fn columns(&self, rows: impl Iterator<Item = u32> + Clone) -> Vec<Vec<i64>> {
        let column = |column| {
            let mut values = Vec::new();
            self.gather(column, rows.clone(), &mut values);
            values
        };
        (0..self.fields.len()).map(column).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_keep_their_numbers_as_the_values_spread() {
        let (mut table, mut plain, mut ids) = (Table::default(), Vec::<[i64; 3]>::new(), Vec::new());
        for round in 0..64 {
            let row = |at: i64| [at % 5 - round, ((at % 3 - 1) << round) | (at & 1), i64::MAX - (at % 2) * (round / 9)];
            let rows: Vec<[i64; 3]> = (0..40).map(row).chain(plain.iter().step_by(7).copied()).collect();
            let columns: Vec<Vec<i64>> = (0..3).map(|column| rows.iter().map(|row| row[column]).collect()).collect();
            table.intern(&columns.iter().map(Vec::as_slice).collect::<Vec<_>>(), rows.len(), &mut ids);
            for (row, &id) in rows.iter().zip(&ids) {
                if !plain.contains(row) {
                    plain.push(*row);
                }
                assert_eq!(plain[id as usize], *row);
            }
            assert_eq!(table.columns(ids.iter().copied()), columns);
        }
    }
}
