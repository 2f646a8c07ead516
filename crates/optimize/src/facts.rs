//! What is known at one point of a walk through a Program, from the tests and checks that led there.

use oddsmith_program::{Binary, Expr, Operand, Program, Range, Slot, Stmt, Unary, visit};

/// How many definitions a test is followed back through.
const REACH: usize = 12;

pub struct Facts {
    /// Of each slot, anywhere.
    pub ranges: Vec<Range>,
    /// How many statements give each slot a value.
    pub writes: Vec<u32>,
    /// Rises with each assignment that the walk meets.
    clock: u32,
    /// When each slot may last have changed.
    changed: Vec<u32>,
    /// Of each slot that is given a value in one place: that value, and when.
    definitions: Vec<Option<(Expr, u32)>>,
    /// Of each slot, here: a tighter range, and when it was learnt.
    learnt: Vec<(Range, u32)>,
    /// What `learnt` held before, to forget a branch's facts at its end.
    trail: Vec<(Slot, (Range, u32))>,
}

pub fn count_writes(program: &Program) -> Vec<u32> {
    let mut writes = vec![0; program.slots.len()];
    visit(&program.body, &mut |stmt| {
        if let Stmt::Let(slot, _) = stmt {
            writes[slot.index()] += 1;
        }
    });
    writes
}

impl Facts {
    pub fn new(program: &Program) -> Self {
        let count = program.slots.len();
        Self {
            ranges: program.slots.iter().map(|slot| slot.range).collect(),
            writes: count_writes(program),
            clock: 0,
            changed: vec![0; count],
            definitions: vec![None; count],
            learnt: vec![(Range::ANY, 0); count],
            trail: Vec::new(),
        }
    }

    /// Makes room for a new slot that is given a value once.
    pub fn add_slot(&mut self, range: Range) {
        self.ranges.push(range);
        self.writes.push(1);
        self.changed.push(0);
        self.definitions.push(None);
        self.learnt.push((Range::ANY, 0));
    }

    pub fn range(&self, operand: Operand) -> Range {
        match operand {
            Operand::Const(value) => Range::only(value),
            Operand::Slot(slot) => match self.learnt[slot.index()] {
                (range, when) if when >= self.changed[slot.index()] => self.ranges[slot.index()].intersect(range),
                _ => self.ranges[slot.index()],
            },
        }
    }

    pub fn assign(&mut self, slot: Slot, expr: &Expr) {
        self.clock += 1;
        self.changed[slot.index()] = self.clock;
        match &mut self.definitions[slot.index()] {
            Some((_, when)) => *when = self.clock,
            unknown if self.writes[slot.index()] == 1 && !expr.is_random() => {
                *unknown = Some((expr.clone(), self.clock))
            }
            _ => {}
        }
    }

    /// A later round may see any value that the loop's body assigns.
    pub fn enter_loop(&mut self, body: &[Stmt]) {
        self.clock += 1;
        visit(body, &mut |stmt| {
            if let Stmt::Let(slot, _) = stmt {
                self.changed[slot.index()] = self.clock;
            }
        });
    }

    /// An expression that has the value of `operand` here.
    pub fn definition(&self, operand: Operand) -> Option<&Expr> {
        let (expr, when) = self.definitions[operand.slot()?.index()].as_ref()?;
        let mut holds = true;
        expr.reads(&mut |read| holds &= read.slot().is_none_or(|read| self.changed[read.index()] < *when));
        holds.then_some(expr)
    }

    /// What `slot` was given, whether or not its operands have changed since.
    pub fn last_definition(&self, slot: Slot) -> Option<&Expr> {
        self.definitions[slot.index()].as_ref().map(|(expr, _)| expr)
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        for (slot, before) in self.trail.drain(mark..).rev() {
            self.learnt[slot.index()] = before;
        }
    }

    pub fn assume(&mut self, test: Operand, holds: bool) {
        self.learn(test, Range::only(holds.into()));
    }

    pub fn learn(&mut self, operand: Operand, range: Range) {
        self.learn_within(operand, range, REACH);
    }

    fn learn_within(&mut self, operand: Operand, range: Range, reach: usize) {
        let (Operand::Slot(slot), known) = (operand, self.range(operand)) else { return };
        let range = known.intersect(range);
        if range == known {
            return;
        }
        self.trail.push((slot, std::mem::replace(&mut self.learnt[slot.index()], (range, self.clock))));
        if reach > 0 && !range.is_empty() {
            for (cause, range) in self.causes(operand, range).into_iter().flatten() {
                self.learn_within(cause, range, reach - 1);
            }
        }
    }

    /// What it says of its operands that `result` is in `range`.
    fn causes(&self, result: Operand, range: Range) -> [Option<(Operand, Range)>; 2] {
        let at_most = |high: i64| Range::new(i64::MIN, high);
        let at_least = |low: i64| Range::new(low, i64::MAX);
        let (op, a, b) = match self.definition(result) {
            Some(&Expr::Copy(a)) => return [Some((a, range)), None],
            Some(&Expr::Unary(Unary::Not, a)) if Range::TRUTH.covers(self.range(a)) => {
                return [Some((a, Unary::Not.range(range))), None];
            }
            Some(&Expr::Unary(Unary::Abs, a)) if range.high < i64::MAX => {
                return [Some((a, Range::new(-range.high, range.high))), None];
            }
            Some(&Expr::Select(test, a, b)) => {
                let ruled_out = |arm: Operand| arm.constant().is_some_and(|value| !range.contains(value));
                return match (ruled_out(a), ruled_out(b)) {
                    (false, true) => [Some((test, Range::TRUE)), Some((a, range))],
                    (true, false) => [Some((test, Range::only(0))), Some((b, range))],
                    _ => [None, None],
                };
            }
            Some(&Expr::Binary(op, a, b)) => (op, a, b),
            _ => return [None, None],
        };
        let (x, y) = (self.range(a), self.range(b));
        let without = |range: Range, other: Range| match other.single() {
            Some(value) if value == range.low => at_least(value.saturating_add(1)),
            Some(value) if value == range.high => at_most(value.saturating_sub(1)),
            _ => Range::ANY,
        };
        // A sum that may have saturated says nothing of its parts.
        let is_true_sum = range.magnitude() < i64::MAX;
        let (x, y) = match (op, range.single()) {
            (Binary::And, Some(1)) | (Binary::Or, Some(0)) => (range, range),
            (Binary::Lt, Some(1)) | (Binary::Le, Some(0)) | (Binary::Le, Some(1)) | (Binary::Lt, Some(0)) => {
                let gap = i64::from((op == Binary::Lt) == (range.low == 1));
                match range.low == 1 {
                    true => (at_most(y.high.saturating_sub(gap)), at_least(x.low.saturating_add(gap))),
                    false => (at_least(y.low.saturating_add(gap)), at_most(x.high.saturating_sub(gap))),
                }
            }
            (Binary::Eq, Some(1)) | (Binary::Ne, Some(0)) => (y, x),
            (Binary::Eq, Some(0)) | (Binary::Ne, Some(1)) => (without(x, y), without(y, x)),
            (Binary::Add, _) if is_true_sum => (Binary::Sub.range(range, y), Binary::Sub.range(range, x)),
            (Binary::Sub, _) if is_true_sum => (Binary::Add.range(range, y), Binary::Sub.range(x, range)),
            (Binary::Min, _) => (at_least(range.low), at_least(range.low)),
            (Binary::Max, _) => (at_most(range.high), at_most(range.high)),
            _ => return [None, None],
        };
        [Some((a, x)), Some((b, y))]
    }
}
