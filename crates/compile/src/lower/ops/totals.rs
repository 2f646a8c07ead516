//! `record dealt[round, source] += damage`: totals that are written down when nothing more can be added to them.
//!
//! A key with few values, such as an enum, picks a total in a *row*. Any other key picks the row: there is one at a
//! time while those [`keys`] rise, and else one for each, end to end.

use oddsmith_check::Constant;
use oddsmith_program::{Binary, Operand};
use oddsmith_walk::complaint;

use super::{keys, list, scale};
use crate::lower::code::number::{self, Number};
use crate::lower::code::{Lowered, ONE, ZERO};
use crate::lower::data::parts;
use crate::lower::data::value::{Place, Step, Value};
use crate::lower::state::{Builder, Scale, flow, places};

/// The most values of a key that each get a place in the row.
const FEW_VALUES: usize = 32;

/// For each key, how many values it has, if those are few.
struct Layout(Vec<Option<usize>>);

impl Layout {
    /// The one that the totals were opened with. `None` if the keys have changed since, and this pass is to be done again.
    fn in_use(b: &mut Builder, metric: usize) -> Option<Self> {
        let layout = Some(Self::of(b, metric)).filter(|now| now.0 == b.metrics.layouts[&metric]);
        b.stores.is_stale |= layout.is_none();
        layout
    }

    fn of(b: &Builder, metric: usize) -> Self {
        let size = |scale: &Scale| match scale {
            Scale::Truth => Some(2),
            Scale::Enum(of) => Some(of.members.len()),
            Scale::Labels(labels) => Some(labels.all().len()),
            Scale::Unused | Scale::Number(_) => None,
        };
        let scales = &b.memory.scales[metric][1..=b.input.tree.metrics[metric].keys.len()];
        Self(scales.iter().map(|scale| size(scale).filter(|&size| (1..=FEW_VALUES).contains(&size))).collect())
    }

    fn width(&self) -> usize {
        self.0.iter().flatten().product()
    }

    /// How many keys pick the row.
    fn outer(&self) -> usize {
        self.0.iter().filter(|size| size.is_none()).count()
    }

    fn is_listed(&self, b: &Builder, metric: usize) -> bool {
        self.outer() > 0 && keys::are_listed(b, metric)
    }

    /// A single total needs no list.
    fn is_single(&self, b: &Builder, metric: usize) -> bool {
        self.width() == 1 && !self.is_listed(b, metric)
    }

    fn zeros(&self, b: &Builder, metric: usize) -> Value {
        let zero = Constant::whole(0);
        if self.is_single(b, metric) { zero } else { Constant::list(vec![zero; self.width()]) }.into()
    }

    fn place(&self, b: &mut Builder, metric: usize, row: Operand, at: Operand) -> Place {
        let (all, start) = (keys::hidden(b.metrics.cells[metric].totals), Operand::Const(self.width() as i64));
        let start = b.emit.op(Binary::Mul, row, start);
        if self.is_single(b, metric) { all } else { all.then(Step::Item(b.emit.op(Binary::Add, start, at))) }
    }

    fn write_row(&self, b: &mut Builder, metric: usize, row: Operand, outer: &[Operand]) -> Lowered<()> {
        (0..self.width()).try_for_each(|at| {
            let (mut stride, mut outer) = (self.width(), outer.iter().copied());
            let mut word = |size: &Option<usize>| {
                let Some(size) = size else { return outer.next() };
                stride /= size;
                Some(Operand::Const((at / stride % size) as i64))
            };
            let (words, place) =
                (self.0.iter().filter_map(&mut word).collect(), self.place(b, metric, row, Operand::Const(at as i64)));
            places::read(b, &Value::Ref(place)).and_then(|total| scale::write(b, metric, words, &total))
        })
    }
}

/// For the start of a trial.
pub fn open(b: &mut Builder, metric: usize) {
    let (layout, cells) = (Layout::of(b, metric), b.metrics.cells[metric]);
    b.cells[cells.totals] =
        if layout.is_listed(b, metric) { Constant::list(Vec::new()).into() } else { layout.zeros(b, metric) };
    b.cells[cells.seen] = Value::Const(Constant::Truth(layout.outer() == 0));
    b.metrics.layouts.insert(metric, layout.0);
}

/// `words` are the keys.
pub fn add(b: &mut Builder, metric: usize, words: &[Operand], amount: Number) -> Lowered<()> {
    let Some(layout) = Layout::in_use(b, metric) else { return Ok(()) };
    let (mut outer, mut at, zeros) = (Vec::new(), ZERO, layout.zeros(b, metric));
    for (size, &word) in layout.0.iter().zip(words) {
        match size {
            Some(size) => {
                let start = b.emit.op(Binary::Mul, at, Operand::Const(*size as i64));
                at = b.emit.op(Binary::Add, start, word);
            }
            None => outer.push(word),
        }
    }
    let (all, mut row) = (keys::hidden(b.metrics.cells[metric].totals), ZERO);
    if layout.is_listed(b, metric) {
        let (found, rows) = (keys::find(b, metric, &outer)?, keys::listed(b, metric)?.len);
        let (is_new, old) = (b.emit.op(Binary::Lt, found, ZERO), b.emit.op(Binary::Max, found, ZERO));
        flow::when(b, is_new, &mut |b| keys::add(b, metric, &outer).and_then(|()| list::append(b, &all, &zeros)))?;
        row = b.emit.either(is_new, rows, old);
    } else if !outer.is_empty() {
        let last = keys::last(b, metric, outer.len())?;
        let has_risen = keys::advance(b, metric, &outer, true, complaint::too_many_items)?;
        flow::when(b, has_risen, &mut |b| {
            layout.write_row(b, metric, ZERO, &last).and_then(|()| places::write(b, &all, &zeros, false))
        })?;
    }
    let place = layout.place(b, metric, row, at);
    let old = places::read(b, &Value::Ref(place.clone())).and_then(|old| parts::number(&mut b.emit, &old))?;
    number::add(&mut b.emit, old, amount).and_then(|total| places::write(b, &place, &total.into(), true))
}

/// For where nothing more can be added under the keys so far.
pub fn flush(b: &mut Builder, metric: usize) -> Lowered<()> {
    if Layout::in_use(b, metric).is_some_and(|layout| layout.outer() > 0 && !layout.is_listed(b, metric)) {
        b.at(b.input.tree.metrics[metric].span, |b| close(b, metric))?;
        open(b, metric);
        b.metrics.cells[metric].last.into_iter().for_each(|cell| b.cells[cell] = Value::Unset);
    }
    Ok(())
}

/// For the end of a trial.
pub fn close(b: &mut Builder, metric: usize) -> Lowered<()> {
    let Some(layout) = Layout::in_use(b, metric) else { return Ok(()) };
    if !layout.is_listed(b, metric) {
        let last = keys::last(b, metric, layout.outer())?;
        let seen = parts::word(&mut b.emit, &b.cells[b.metrics.cells[metric].seen]);
        return flow::when(b, seen, &mut |b| layout.write_row(b, metric, ZERO, &last));
    }
    keys::listed(b, metric)?.each(b, &mut |b, key, row| {
        let key = places::read(b, &key)?;
        let word = |at: &Operand| {
            parts::item(&mut b.emit, &b.stores, &key, *at)
                .and_then(|it| parts::number(&mut b.emit, &it))
                .map(|it| it.word)
        };
        let outer = [ZERO, ONE][..layout.outer()].iter().map(word).collect::<Lowered<Vec<_>>>()?;
        layout.write_row(b, metric, row, &outer)
    })
}
