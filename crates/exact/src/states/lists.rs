//! Arrays and whole pools. Each distinct list is stored once, and a state holds only its number.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use oddsmith_dice::Meter;
use oddsmith_program::order;
use rustc_hash::FxBuildHasher;

use super::table::Table;
use crate::graph::{ListOp, index, size};
use crate::stop::Result;

/// The empty list is number 0, and so is any number that is junk.
#[derive(Default)]
pub struct Lists {
    /// Each list is the width of its items, 1 byte or 8, and then the items.
    bytes: Vec<u8>,
    ends: Vec<usize>,
    index: HashTable<u32>,
}

fn stored<'a>(bytes: &'a [u8], ends: &[usize], list: i64) -> &'a [u8] {
    let place = index(list.wrapping_sub(1));
    ends.get(place).map_or(&[1], |&end| &bytes[place.checked_sub(1).map_or(0, |before| ends[before])..end])
}

impl Lists {
    pub fn bytes(&self) -> u64 {
        self.bytes.len() as u64 + 20 * self.ends.len() as u64
    }

    /// Makes `items` those of a list.
    pub fn read(&self, list: i64, items: &mut Vec<i64>) {
        items.clear();
        match stored(&self.bytes, &self.ends, list) {
            [1, small @ ..] => items.extend(small.iter().map(|&byte| i64::from(byte as i8))),
            wide => items.extend(wide[1..].as_chunks().0.iter().map(|&bytes| i64::from_ne_bytes(bytes))),
        }
    }

    pub fn items(&self, list: i64) -> Vec<i64> {
        let mut items = Vec::new();
        self.read(list, &mut items);
        items
    }

    pub fn item(&self, list: i64, at: i64) -> i64 {
        match stored(&self.bytes, &self.ends, list) {
            [1, small @ ..] => small.get(index(at)).map_or(0, |&byte| (byte as i8).into()),
            wide => wide[1..].as_chunks().0.get(index(at)).map_or(0, |&bytes| i64::from_ne_bytes(bytes)),
        }
    }

    fn number(&mut self, items: &[i64]) -> i64 {
        if items.is_empty() {
            return 0;
        }
        let start = self.bytes.len();
        if items.iter().fold(0, |seen, item| seen | item.wrapping_add(128) as u64) < 256 {
            self.bytes.extend([1].into_iter().chain(items.iter().map(|&item| item as u8)));
        } else {
            self.bytes.extend([8].into_iter().chain(items.iter().flat_map(|item| item.to_ne_bytes())));
        }
        let of = |list: &u32| stored(&self.bytes, &self.ends, (*list).into());
        let (new, next) = (&self.bytes[start..], self.ends.len() as u32 + 1);
        let entry = self.index.entry(
            FxBuildHasher.hash_one(new),
            |list| of(list) == new,
            |list| FxBuildHasher.hash_one(of(list)),
        );
        let list = *entry.or_insert(next).get();
        if list == next {
            self.ends.push(self.bytes.len())
        } else {
            self.bytes.truncate(start)
        }
        list.into()
    }

    /// Adds the result of `op` for each of `count` states to `results`.
    pub fn apply(
        &mut self,
        op: &ListOp,
        args: &[&[i64]],
        count: usize,
        results: &mut Vec<i64>,
        meter: &mut Meter,
    ) -> Result<()> {
        meter.spend(8 * count as u64)?;
        if *op == ListOp::Load {
            results.extend(args[0].iter().zip(args[1]).map(|(&list, &at)| self.item(list, at)));
            return Ok(());
        }
        let (mut ids, mut distinct, mut items) = (Vec::new(), Vec::new(), Vec::new());
        Table::default().intern(args, count, &mut ids);
        for (row, id) in ids.into_iter().enumerate() {
            if id as usize == distinct.len() {
                let args = [0, 1, 2].map(|at| args.get(at).map_or(0, |arg| arg[row]));
                if *op == ListOp::Put {
                    meter.room(size(args[2]) as u64)?;
                }
                self.read(args[0], &mut items);
                distinct.push(self.work_out(op, args, &mut items));
                meter.spend(40 + items.len() as u64)?;
            }
            results.push(distinct[id as usize]);
        }
        Ok(())
    }

    /// `items` are those of the first argument.
    fn work_out(&mut self, op: &ListOp, [list, a, b]: [i64; 3], items: &mut Vec<i64>) -> i64 {
        let len = items.len();
        let position = |at: i64| at.clamp(0, len as i64) as usize;
        match op {
            ListOp::Array(given) => items.extend_from_slice(given),
            ListOp::Vacant(word, len) => items.resize(*len, *word),
            ListOp::Load => return self.item(list, a),
            ListOp::Store => items.get_mut(index(a)).into_iter().for_each(|item| *item = b),
            ListOp::Adjust => items.get_mut(index(a)).into_iter().for_each(|item| *item = item.saturating_add(b)),
            ListOp::Order { real } => *items = order(items, a, *real),
            ListOp::Put if b <= 0 => return list,
            ListOp::Put => {
                let at = items.partition_point(|&die| die > a);
                items.splice(at..at, std::iter::repeat_n(a, size(b)));
            }
            ListOp::Join => {
                items.extend(self.items(a));
                items.sort_by_key(|&die| Reverse(die));
            }
            ListOp::Slice => {
                items.truncate(position(b));
                items.drain(..position(a.min(b)));
            }
            ListOp::Sum => return items.iter().fold(0, |sum, &die| die.saturating_add(sum)),
            ListOp::Count => return items.iter().filter(|&die| (a..=b).contains(die)).count() as i64,
        }
        self.number(items)
    }
}
