//! Values where paths meet: after a branch or a scope, and at the head of a loop. Each that depends on the path gets a
//! slot that every path copies into (a phi node).

use oddsmith_program::{Block, Expr, Kind, Operand, Range, Slot, SlotInfo, Stmt};

use super::pools;
use super::value::Value;
use super::writer::{Origin, Writer};

/// One way to a place where paths meet.
pub struct Path {
    /// Of the slots that may differ there.
    pub values: Vec<Value>,
    /// What is known on this path of their words, beyond the ranges of their slots.
    narrowed: Vec<(Operand, Range)>,
    /// What runs last on it.
    pub code: Block,
}

impl Path {
    pub fn new(writer: &mut Writer, values: Vec<Value>) -> Self {
        let words = || values.iter().flat_map(Value::words);
        writer.steps += words().count() / 4;
        let known = words().map(|&word| (word, writer.range(word)));
        let narrowed = known.filter(|&(word, range)| range != writer.program.range(word)).collect();
        Self { values, narrowed, code: Block::new() }
    }

    fn range(&self, writer: &Writer, word: Operand) -> Range {
        let narrowed = self.narrowed.iter().find(|(other, _)| *other == word);
        narrowed.map_or_else(|| writer.program.range(word), |&(_, range)| range)
    }
}

/// The value number `at` of whichever path was taken, for a slot like `info`. With a `test`, there are two paths that
/// work nothing out, and the first is taken if it holds.
pub fn meet(writer: &mut Writer, info: &SlotInfo, paths: &mut [Path], at: usize, test: Option<Operand>) -> Value {
    let first = paths[0].values[at].clone();
    if paths.iter().all(|path| path.values[at] == first) {
        return first;
    }
    // Nothing reads a slot that some path has given no value.
    if paths.iter().any(|path| path.values[at] == Value::Unset) {
        return Value::Unset;
    }
    if let Value::Word(_) | Value::Items(_) = first {
        return first.with_words(|item| meet_word(writer, info, paths, |path| path.values[at].words()[item], test));
    }
    let met = match paths.iter().map(|path| &path.values[at]).find(|value| matches!(value, Value::Owned(_))) {
        Some(owned) => owned.clone(),
        None if matches!(info.kind, Kind::Pool { .. }) => {
            let pools: Vec<Slot> = paths.iter().filter_map(|path| path.values[at].operand().slot()).collect();
            let (kind, range, least) = pools::any_of(writer, &pools);
            let slot = writer.slot(SlotInfo { kind, range, name: info.name.clone() });
            writer.origins.insert(slot, Origin::Dice(least));
            Value::Pool(slot)
        }
        None => Value::Owned(writer.slot(info.clone())),
    };
    for path in paths.iter_mut().filter(|path| path.values[at] != met) {
        writer.size += 1;
        path.code.extend(met.operand().slot().map(|slot| Stmt::Let(slot, Writer::contents(&path.values[at]))));
    }
    met
}

fn meet_word(
    writer: &mut Writer,
    info: &SlotInfo,
    paths: &mut [Path],
    word: impl Fn(&Path) -> Operand,
    test: Option<Operand>,
) -> Operand {
    if paths.iter().all(|path| word(path) == word(&paths[0])) {
        return word(&paths[0]);
    }
    let reach = paths.iter().fold(Range::EMPTY, |range, path| range.union(path.range(writer, word(path))));
    let range = if info.kind.is_real() { Range::ANY } else { reach.intersect(info.range) };
    if range.count() <= 1 {
        return Operand::Const(if range.is_empty() { info.range.filler() } else { range.low });
    }
    let info = SlotInfo { range, ..item_of(info) };
    if let Some(test) = test {
        let selected = writer.select(&info, test, word(&paths[0]), word(&paths[1]));
        writer.name(selected, &info);
        return selected;
    }
    let slot = writer.slot(info);
    writer.size += paths.len();
    for path in paths {
        path.code.push(Stmt::Let(slot, Expr::Copy(word(path))));
    }
    slot.into()
}

/// What a slot for one word of `info` is like.
fn item_of(info: &SlotInfo) -> SlotInfo {
    SlotInfo { kind: if info.kind.is_real() { Kind::Real } else { Kind::Whole }, ..info.clone() }
}

/// Moves `value` to slots that can take whatever a loop gives a slot like `info`. A pool that `grows` does so in place.
pub fn enter(writer: &mut Writer, info: &SlotInfo, grows: bool, value: &Value) -> Value {
    let mut moved = |info: SlotInfo, from: Operand| {
        let slot = writer.slot(info);
        writer.push(Stmt::Let(slot, Expr::Copy(from)));
        slot
    };
    match value {
        Value::Unset => Value::Unset,
        Value::Word(_) | Value::Items(_) => value.with_words(|at| match info.range.single() {
            Some(only) => Operand::Const(only),
            None => moved(item_of(info), value.words()[at]).into(),
        }),
        Value::Pool(pool) if !grows => Value::Pool(moved(info.clone(), (*pool).into())),
        _ => Value::Owned(writer.own(info, value)),
    }
}

/// Copies what a round ends with into the slots that the next starts with, all at once.
pub fn carry(writer: &mut Writer, heads: &[Value], ends: &[Value]) {
    let mut copies: Vec<(Slot, Expr)> = Vec::new();
    for (head, end) in heads.iter().zip(ends).filter(|(head, end)| head != end && **end != Value::Unset) {
        if let Value::Pool(slot) | Value::Owned(slot) = *head {
            copies.push((slot, Writer::contents(end)));
        }
        let changed = head.words().iter().zip(end.words()).filter(|(head, end)| head != end);
        copies.extend(changed.filter_map(|(head, end)| Some((head.slot()?, Expr::Copy(*end)))));
    }
    let mut overwritten: Vec<Slot> = copies.iter().map(|&(slot, _)| slot).collect();
    overwritten.sort_unstable();
    for (_, expr) in &mut copies {
        // As in a swap, where a slot is both read and written.
        if let Expr::Copy(Operand::Slot(old)) = *expr
            && overwritten.binary_search(&old).is_ok()
        {
            let SlotInfo { kind, range, .. } = *writer.program.slot(old);
            *expr = Expr::Copy(writer.emit_let(kind, range, expr.clone()).into());
        }
    }
    copies.into_iter().for_each(|(slot, expr)| writer.push(Stmt::Let(slot, expr)));
}
