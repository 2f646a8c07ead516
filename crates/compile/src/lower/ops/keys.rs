//! The keys that a trial has recorded a metric under. They nearly always rise, and then only the last needs keeping.
//! That is a guess: if a trial outgrows it, all of them are kept in a list.

use oddsmith_check::{Constant, VariableId};
use oddsmith_program::{Binary, Blame, Operand, Range};
use oddsmith_walk::complaint::Complaint;

use super::items::Items;
use super::{compare, list};
use crate::lower::code::{Lowered, ONE, ZERO};
use crate::lower::data::parts;
use crate::lower::data::value::{Place, Value};
use crate::lower::state::{Builder, MetricCells, search};

/// A cell that lists can be changed in. No variable of the designer's has such a high number.
pub fn hidden(cell: usize) -> Place {
    Place { variable: VariableId(u32::MAX - cell as u32), steps: Vec::new() }
}

pub fn open(b: &mut Builder, metric: usize) -> MetricCells {
    let name = &b.input.tree.metrics[metric].name;
    let [seen, first, second, keys, totals] =
        [Value::FALSE, Value::Unset, Value::Unset, Constant::list(Vec::new()).into(), Value::Unset]
            .map(|value| b.cell(name, value));
    b.names.roots.extend([keys, totals].map(|cell| (hidden(cell).variable, cell)));
    MetricCells { seen, last: [first, second], keys, totals }
}

pub fn are_listed(b: &Builder, metric: usize) -> bool {
    b.emit.capacities.level(b.input.tree.metrics[metric].span) > 0
}

fn as_item(words: &[Operand]) -> Value {
    Value::items(words.iter().map(|&word| Value::whole(word)).collect(), None)
}

pub fn listed(b: &mut Builder, metric: usize) -> Lowered<Items> {
    Items::of(b, &Value::Ref(hidden(b.metrics.cells[metric].keys)))
}

/// The position of `words` in the list, or else -1.
pub fn find(b: &mut Builder, metric: usize, words: &[Operand]) -> Lowered<Operand> {
    let (all, key) = (listed(b, metric)?, as_item(words));
    search::first(b, all.len, &mut |b, at| all.read(b, at).and_then(|other| compare::equal(b, &key, &other)))
}

pub fn add(b: &mut Builder, metric: usize, words: &[Operand]) -> Lowered<()> {
    list::append(b, &hidden(b.metrics.cells[metric].keys), &Value::items(vec![as_item(words)], None))
}

/// The last keys, of which there are so `many`.
pub fn last(b: &mut Builder, metric: usize, many: usize) -> Lowered<Vec<Operand>> {
    let cells = b.metrics.cells[metric].last;
    cells[..many].iter().map(|&cell| parts::number(&mut b.emit, &b.cells[cell]).map(|last| last.word)).collect()
}

/// Makes `words` the last keys, and gives whether they have risen from others. With `may_stay`, they need not.
pub fn advance(
    b: &mut Builder,
    metric: usize,
    words: &[Operand],
    may_stay: bool,
    complaint: impl FnOnce() -> Complaint,
) -> Lowered<Operand> {
    let (cells, last) = (b.metrics.cells[metric], last(b, metric, words.len())?);
    let seen = parts::word(&mut b.emit, &std::mem::replace(&mut b.cells[cells.seen], Value::truth(ONE)));
    let (mut rises, mut stays) = (ZERO, ONE);
    for ((&word, last), cell) in words.iter().zip(last).zip(cells.last).rev() {
        b.cells[cell] = Value::whole(word);
        let (is_higher, is_same) = (b.emit.op(Binary::Lt, last, word), b.emit.op(Binary::Eq, last, word));
        let rises_later = b.emit.op(Binary::And, is_same, rises);
        (rises, stays) = (b.emit.op(Binary::Or, is_higher, rises_later), b.emit.op(Binary::And, is_same, stays));
    }
    let is_allowed = b.emit.op(Binary::Or, rises, if may_stay { stays } else { ZERO });
    let fits = b.emit.either(seen, is_allowed, ONE);
    b.at(b.input.tree.metrics[metric].span, |b| b.emit.check_as(Blame::Misspeculation, fits, Range::TRUE, complaint))?;
    Ok(b.emit.op(Binary::And, seen, rises))
}
