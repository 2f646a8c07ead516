//! Lifting a segment of a game, which starts in the middle of the Program and ends at the next stop.

use oddsmith_dice::Meter;
use oddsmith_program::{Binary, Expr, Operand, Range, Stmt, any};

use super::{Lifter, Path, Target};
use crate::graph::{ONE, Value};
use crate::stop::Result;

impl Lifter<'_> {
    /// A path on which each slot holds an input of its own, and those inputs.
    pub fn anywhere(&mut self) -> (Path, Vec<Value>) {
        let mut path = self.start();
        let inputs: Vec<Value> = self.program.slots.iter().map(|_| self.graph.input(Range::ANY)).collect();
        inputs.iter().enumerate().for_each(|(slot, &input)| self.hold(&mut path, slot, input));
        (path, inputs)
    }

    /// Lifts what comes after the innermost of `nest`, a statement and those around it, outermost first. After the
    /// head of a loop comes its body. Gives the path to each stop that it reaches, and to `end` for the Program's.
    pub fn segment(&mut self, nest: &[&Stmt], path: Path, end: usize, meter: &mut Meter) -> Result<Vec<(usize, Path)>> {
        self.facts.clear();
        let ended = self.resume(&self.program.body, nest, path, meter)?.map(|path| (end, path));
        let stop = |(target, path)| if let Target::Stop(stop) = target { Some((stop, path)) } else { None };
        Ok(self.departures(0).into_iter().filter_map(stop).chain(ended).collect())
    }

    fn resume(&mut self, block: &[Stmt], nest: &[&Stmt], path: Path, meter: &mut Meter) -> Result<Option<Path>> {
        let Some((&stmt, inner)) = nest.split_first() else { return self.block(block, path, meter) };
        let place = block.element_offset(stmt).expect("a nest leads through its blocks");
        let leads_on = |body: &[Stmt]| inner.first().is_none_or(|inner| body.element_offset(inner).is_some());
        let waiting = self.waiting.len();
        let end = match stmt.blocks().enumerate().find(|(_, body)| leads_on(body)) {
            Some((branch, body)) => {
                self.learn(&block[..=place], branch == 0, &path);
                self.resume(body, inner, path, meter)?
            }
            None => Some(path),
        };
        let end = match stmt {
            Stmt::Scope(label, _) => self.close_scope(*label, ONE, waiting, end),
            Stmt::Loop { .. } => end.map_or(Ok(None), |end| self.stmt(stmt, end, meter))?,
            _ => end,
        };
        end.map_or(Ok(None), |end| self.block(&block[place + 1..], end, meter))
    }

    /// Notes what it means that the test of the `If` that ends `block` has `passed`. In `if margin > 0 { .. }`, a
    /// later `margin < 0` is then known to be false, and the margin need not be part of the state.
    fn learn(&mut self, block: &[Stmt], passed: bool, path: &Path) {
        let [.., Stmt::Let(result, Expr::Binary(op @ (Binary::Lt | Binary::Le), a, b)), Stmt::If { test, .. }] = block
        else {
            return;
        };
        let (low, high, gap) = if passed { (a, b, *op == Binary::Lt) } else { (b, a, *op == Binary::Le) };
        let (slot, range) = match (*low, *high) {
            (Operand::Const(low), Operand::Slot(slot)) => (slot, Range::new(low.saturating_add(gap.into()), i64::MAX)),
            (Operand::Slot(slot), Operand::Const(high)) => {
                (slot, Range::new(i64::MIN, high.saturating_sub(gap.into())))
            }
            _ => return,
        };
        let changes = any(&block[block.len() - 2..], |stmt| matches!(stmt, Stmt::Let(changed, _) if *changed == slot));
        if *test == Operand::Slot(*result) && !changes {
            self.facts.insert(path.slots[slot.index()], range);
        }
    }

    /// The result of a comparison, if the facts settle it.
    pub(super) fn foregone(&mut self, op: Binary, a: Value, b: Value) -> Option<Value> {
        let range = |value| self.graph.constant(value).map(Range::only).or(self.facts.get(&value).copied());
        let compares = matches!(op, Binary::Eq | Binary::Ne | Binary::Lt | Binary::Le);
        let truth = op.range(range(a)?, range(b)?).single().filter(|_| compares)?;
        Some(self.graph.word(truth))
    }
}
