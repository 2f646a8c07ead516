//! Long lists, which keep an array for each leaf of their items.

use oddsmith_program::{Binary, Block, Expr, Kind, Operand, Range, Slot, Stmt};

use super::emit::{ONE, ZERO};
use super::layout::{column, filler};
use super::list::SHORT;
use super::{Built, Compiler, Shape};
use crate::value::{Items, List, Value};

impl Compiler<'_> {
    /// `list`, in arrays if it is long and not a constant.
    pub(super) fn packed(&mut self, list: List) -> Built<Value> {
        if !matches!(&list.items, Items::Apart { items, .. } if items.len() > 3 * SHORT) {
            return Ok(list.into());
        }
        let list = self.fixed_list(list.into());
        match &list.items {
            Items::Apart { items, rolled: 1.. } => self.stored(&list, items.len(), None).map(Value::from),
            _ => Ok(Value::List(list)),
        }
    }

    /// `list` in arrays of `capacity`, which can also hold `more`.
    pub(super) fn stored(&mut self, list: &List, capacity: usize, more: Option<&Value>) -> Built<List> {
        let item = self.stored_item(list, more)?;
        let columns = self.columns(list, &item, capacity)?;
        Ok(List { len: list.len, items: Items::Stored { item, capacity, columns }, keys: list.keys.clone() })
    }

    pub(super) fn stored_at(&mut self, item: &Shape, columns: &[Slot], at: Operand) -> Value {
        let mut load = |((kind, range), &array): ((Kind, Range), &Slot)| match kind {
            Kind::Real => self.real(Expr::Load { array, at }),
            _ => self.whole_in(range, Expr::Load { array, at }),
        };
        item.rebuild(&mut item.leaves().into_iter().zip(columns).map(&mut load))
    }

    pub(super) fn with_stored_item(&mut self, list: &List, at: Operand, value: &Value) -> Built<Value> {
        let held = if let Items::Stored { capacity, .. } = list.items { capacity } else { self.most(list) };
        let needed = self.range(at).high.min(self.most(list) as i64) as usize + 1;
        // Room to spare, so that adding item after item does not move the list each time.
        let capacity = if needed > held { needed + needed / 2 } else { held };
        let mut list = self.stored(list, capacity, Some(value))?;
        if let Items::Stored { item, columns, .. } = &mut list.items {
            let mut words = Vec::new();
            self.flatten(value, item, &mut words)?;
            for ((array, leaf), value) in columns.iter_mut().zip(item.leaves()).zip(words) {
                let (kind, range) = column(leaf, capacity);
                *array = self.hold(kind, range, Expr::Store { array: *array, at, value });
            }
        }
        Ok(list.into())
    }

    /// The items of `list` in an array of `capacity` for each leaf of `item`.
    pub(super) fn columns(&mut self, list: &List, item: &Shape, capacity: usize) -> Built<Vec<Slot>> {
        let (leaves, count) = (item.leaves(), self.most(list).min(capacity));
        let (mut words, mut arrays) = (Vec::new(), Vec::new());
        match &list.items {
            Items::Stored { item: old, capacity: same, columns } if *same == capacity && old.same_layout(item) => {
                return Ok(columns.clone());
            }
            Items::Apart { items, .. } => {
                items[..count].iter().try_for_each(|value| self.flatten(value, item, &mut words))?
            }
            _ => {}
        }
        words.iter_mut().for_each(|word| *word = self.fixed(*word));
        self.effort.steps += leaves.len() * capacity / 8;
        for (position, &leaf) in leaves.iter().enumerate() {
            let (kind, range) = column(leaf, capacity);
            let own = words.iter().skip(position).step_by(leaves.len());
            let known = own.clone().map(|word| word.constant()).chain(std::iter::repeat(None)).take(capacity);
            let array = self.hold(kind, range, Expr::Array(known.map(|word| word.unwrap_or(filler(range))).collect()));
            for (&value, at) in own.zip(0..).filter(|(word, _)| word.constant().is_none()) {
                self.write(Stmt::Let(array, Expr::Store { array, at: Operand::Const(at), value }));
            }
            arrays.push(array);
        }
        if !matches!(list.items, Items::Apart { .. }) && count > 0 {
            self.move_items(list, item, count, &arrays)?;
        }
        Ok(arrays)
    }

    fn move_items(&mut self, list: &List, item: &Shape, count: usize, arrays: &[Slot]) -> Built<()> {
        let times = self.op(Binary::Min, list.len, Operand::Const(count as i64));
        let counter = self.hold(Kind::Whole, Range::new(0, count as i64), Expr::Copy(ZERO));
        let (body, built) = self.aside(Block::new(), |compiler| {
            let at = compiler.narrowed(counter.into(), Range::new(0, count as i64 - 1));
            let mut words = Vec::new();
            compiler.item_at(list, at).and_then(|value| compiler.flatten(&value, item, &mut words))?;
            arrays
                .iter()
                .zip(words)
                .for_each(|(&array, value)| compiler.write(Stmt::Let(array, Expr::Store { array, at, value })));
            compiler.write(Stmt::Let(counter, Expr::Binary(Binary::Add, counter.into(), ONE)));
            Ok(())
        });
        self.write(Stmt::Loop { times: Some(times), body, site: self.site() });
        built
    }
}
