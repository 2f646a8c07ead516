//! Loops: written out round by round where that is short, and otherwise kept as loops.

use oddsmith_program::{Binary, Block, Operand, ROUND_LIMIT, Range, Site, Stmt};
use oddsmith_syntax::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::emit::{ONE, ZERO};
use super::flow::unless_left;
use super::{Built, Compiler, Effort, Shape, Stop};
use crate::value::Value;

/// The steps that one attempt to write out a loop may take.
const ATTEMPT_STEPS: usize = 2_000_000;
/// The steps that go to a `while` on constants before it is left to the trials.
const WHILE_STEPS: usize = 100_000;

/// What earlier visits to each loop found, so that nested loops are not tried over and over.
#[derive(Default)]
pub struct Memory {
    too_long: FxHashSet<(Span, u64)>,
    /// The shapes of the cells at the loop's head.
    heads: FxHashMap<Site, Vec<Shape>>,
    /// How many loops are open that stay loops.
    depth: usize,
    pub outermost: Option<Site>,
    /// The cells that have been added to or taken from. One round is enough to tell that they may go on growing.
    pub totals: FxHashSet<usize>,
}

/// A point to go back to.
pub struct Mark {
    code: usize,
    statements: usize,
    cells: Vec<Value>,
    paths: Vec<usize>,
}

/// One round, given its number from 0.
pub type Round<'r, 'a> = &'r mut dyn FnMut(&mut Compiler<'a>, Operand) -> Built<()>;

impl<'a> Compiler<'a> {
    pub(super) fn mark(&self) -> Mark {
        let paths = self.targets.iter().map(|target| target.paths.len()).collect();
        Mark { code: self.code.len(), statements: self.effort.statements, cells: self.cells.clone(), paths }
    }

    /// Takes back all that was written since `mark`, and says whether any cell had changed.
    pub(super) fn rewind(&mut self, mark: Mark) -> bool {
        self.code.truncate(mark.code);
        self.effort.statements = mark.statements;
        self.targets.iter_mut().zip(mark.paths).for_each(|(target, paths)| target.paths.truncate(paths));
        std::mem::replace(&mut self.cells, mark.cells) != self.cells
    }

    /// Does `work` if it stays within `allowed`, and otherwise takes it back and gives false.
    fn attempt(&mut self, allowed: Effort, work: &mut dyn FnMut(&mut Self) -> Built<()>) -> Built<bool> {
        let (mark, outer) = (self.mark(), self.ceiling);
        self.ceiling = Effort {
            statements: outer.statements.min(self.effort.statements + allowed.statements),
            steps: outer.steps.min(self.effort.steps + allowed.steps),
        };
        let built = work(self).and_then(|()| self.step());
        self.ceiling = outer;
        let Err(Stop::TooLong) = built else { return built.map(|()| true) };
        self.rewind(mark);
        self.step().map(|()| false)
    }

    /// Runs `round` so many `times`. It is written out if that takes at most `statements`.
    pub(super) fn rounds(&mut self, times: Operand, statements: usize, round: Round<'_, 'a>) -> Built<()> {
        let most = self.range(times).high.max(0) as u64;
        if self.constant {
            return self.watched(&mut |compiler| compiler.write_out(times, most, usize::MAX, round));
        }
        let short =
            most <= crate::ITEM_LIMIT as u64 && (times.constant().is_some() || most <= 2 * super::list::SHORT as u64);
        if short && !self.loops.too_long.contains(&(self.span, most)) {
            let allowed = Effort { statements, steps: ATTEMPT_STEPS };
            if self.attempt(allowed, &mut |compiler| compiler.write_out(times, most, statements, round))? {
                return Ok(());
            }
            // A `while` that is tried on constants leaves no room at all, which says nothing of this loop.
            if self.ceiling.statements > self.effort.statements {
                self.loops.too_long.insert((self.span, most));
            }
        }
        self.scoped(|compiler| {
            let counter = compiler.cell(&"the count of rounds".into(), Value::whole(ZERO));
            compiler.keep_loop(Some(times), &mut |compiler| {
                let Value::Number(done) = compiler.cells[counter] else { return Ok(()) };
                let done = compiler.narrowed(done.word, Range::new(0, most as i64 - 1));
                compiler.cells[counter] = Value::whole(compiler.op(Binary::Add, done, ONE));
                round(compiler, done)
            })
        })
    }

    /// `word`, which the caller knows to be in `range`.
    pub(super) fn narrowed(&mut self, word: Operand, range: Range) -> Operand {
        let inside = self.range(word).intersect(range);
        if inside == self.range(word) || inside.is_empty() || self.input_number(word).is_some() {
            return word;
        }
        self.hold(oddsmith_program::Kind::Whole, inside, oddsmith_program::Expr::Copy(word)).into()
    }

    fn write_out(&mut self, times: Operand, most: u64, statements: usize, round: Round<'_, 'a>) -> Built<()> {
        let start = self.effort.statements;
        for done in 0..most {
            self.step()?;
            let due = self.op(Binary::Lt, Operand::Const(done as i64), times);
            self.when(due, &mut |compiler| round(compiler, Operand::Const(done as i64)))?;
            if (self.effort.statements - start) as u64 * most / (done + 1) > statements as u64 {
                return Err(Stop::TooLong);
            }
        }
        Ok(())
    }

    /// Runs `round` until it leaves.
    pub(super) fn until_left(&mut self, round: &mut dyn FnMut(&mut Self) -> Built<()>) -> Built<()> {
        if self.constant {
            self.watched(&mut |compiler| (0..ROUND_LIMIT).try_for_each(|_| round(compiler)))?;
            return self.watched(&mut |compiler| compiler.too_much_work());
        }
        // A loop that rolls nothing, such as one that works out a cost, is done here and now.
        self.attempt(Effort { statements: 0, steps: WHILE_STEPS }, &mut |compiler| loop {
            round(compiler)?;
            compiler.step()?;
        })?;
        self.keep_loop(None, round)
    }

    fn watched(&mut self, work: &mut dyn FnMut(&mut Self) -> Built<()>) -> Built<()> {
        let outer = self.loops.outermost.clone();
        self.loops.outermost = outer.clone().or(Some(self.site()));
        let built = work(self);
        self.loops.outermost = outer;
        built
    }

    /// Writes a loop. Each cell that a round changes needs slots that hold all it can become, so the
    /// round is compiled again until it leaves the cells' shapes as they were.
    fn keep_loop(&mut self, times: Option<Operand>, round: &mut dyn FnMut(&mut Self) -> Built<()>) -> Built<()> {
        self.effort.statements += 1;
        let mut shapes = self.first_shapes();
        for pass in 0.. {
            self.step()?;
            let mark = self.mark();
            let carried = self.enter(&shapes)?;
            let head = self.cells.clone();
            self.loops.depth += 1;
            let (mut body, built) = self.aside(Block::new(), &mut *round);
            self.loops.depth -= 1;
            if unless_left(built)?.is_some() {
                if self.widen_head(&mut shapes, pass, times)? {
                    self.rewind(mark);
                    continue;
                }
                let copied;
                (body, copied) = self.aside(body, |compiler| compiler.carry(&shapes, &carried));
                unless_left(copied)?;
            }
            self.cells = head;
            self.write(Stmt::Loop { times, body, site: self.site() });
            break;
        }
        if self.loops.depth > 1 {
            self.loops.heads.insert(self.site(), shapes.iter().map(Shape::outline).collect());
        }
        if times.is_some() { Ok(()) } else { Err(Stop::Left) }
    }

    fn first_shapes(&self) -> Vec<Shape> {
        let known = self.loops.heads.get(&self.site()).filter(|shapes| shapes.len() == self.cells.len());
        let shape = |(cell, value): (usize, &Value)| {
            let widened = known.and_then(|shapes| self.widen(shapes[cell].clone(), value, None).ok());
            widened.unwrap_or_else(|| Shape::Same(value.clone()))
        };
        self.cells.iter().enumerate().map(shape).collect()
    }

    /// Moves the cells that change into their slots, and gives those.
    fn enter(&mut self, shapes: &[Shape]) -> Built<Vec<(usize, Vec<oddsmith_program::Slot>)>> {
        let mut carried = Vec::new();
        for (cell, shape) in shapes.iter().enumerate().filter(|(_, shape)| !matches!(shape, Shape::Same(_))) {
            let (slots, held) = self.slots_for(shape, Some(&self.cell_names[cell].clone()));
            let value = std::mem::replace(&mut self.cells[cell], held);
            self.copy_into(&[(&value, shape, &slots)])?;
            carried.push((cell, slots));
        }
        Ok(carried)
    }

    fn carry(&mut self, shapes: &[Shape], carried: &[(usize, Vec<oddsmith_program::Slot>)]) -> Built<()> {
        let cells = self.cells.clone();
        self.copy_into(&carried.iter().map(|(cell, slots)| (&cells[*cell], &shapes[*cell], slots)).collect::<Vec<_>>())
    }

    /// Widens `shapes` to hold the cells as a round left them, and says whether any had to grow.
    fn widen_head(&mut self, shapes: &mut [Shape], pass: usize, times: Option<Operand>) -> Built<bool> {
        let growth = super::growth::Growth { pass, rounds: times.map(|times| self.range(times)), room: self.room() };
        let mut grew = false;
        for (cell, shape) in shapes.iter_mut().enumerate() {
            let mut wider = self.widen(shape.clone(), &self.cells[cell], Some(&self.cell_names[cell]))?;
            if wider != *shape {
                let is_total = pass == 0 && self.loops.totals.contains(&cell);
                wider.outrun(&if is_total { self.numbers_opened(shape.clone()) } else { shape.clone() }, &growth);
                grew |= wider != *shape;
                *shape = wider;
            }
        }
        Ok(grew)
    }
}
