//! Cutting a part out of a graph, with nothing dead in it and with chains of additions made into one sum.

use oddsmith_program::{Binary, Range};

use super::{Graph, ONE, Op, Pure, Term, Value, ZERO};

#[derive(Clone, Debug)]
pub struct Fragment {
    /// Each node comes after its arguments, and the draws are in the Program's order.
    pub graph: Graph,
    pub inputs: Vec<Value>,
    pub outputs: Vec<Value>,
    /// Checks, records and loops, which run even if no output needs them.
    pub effects: Vec<Value>,
}

impl Fragment {
    /// Puts the nodes back in order after some were replaced.
    pub fn normalized(&self) -> Fragment {
        self.graph.fragment(&self.inputs, &self.outputs, &self.effects)
    }
}

impl Graph {
    /// What `outputs` and `effects` need. An input that is not among `inputs` is taken as 0.
    pub fn fragment(&self, inputs: &[Value], outputs: &[Value], effects: &[Value]) -> Fragment {
        let mut uses = vec![0u32; self.len()];
        let order = self.in_order(outputs.iter().chain(effects), &mut uses);
        let mut cutter = Cutter { from: self, to: Graph::new(), copies: vec![ZERO; self.len()], absorbed: Vec::new() };
        cutter.absorbed = self.absorbed(&order, &uses);
        for &input in inputs {
            let copy = cutter.to.input(self[input].range);
            cutter.note(input, copy);
        }
        for value in order {
            if !cutter.absorbed[value.index()] && !matches!(self[value].op, Op::Input) {
                let copy = cutter.copy(value);
                cutter.note(value, copy);
            }
        }
        let (inputs, outputs, effects) = (cutter.all(inputs), cutter.all(outputs), cutter.all(effects));
        Fragment { graph: cutter.to, inputs, outputs, effects }
    }

    /// What `roots` need, oldest first, except that a node waits for no argument: that is moved up before it.
    fn in_order<'a>(&self, roots: impl Iterator<Item = &'a Value>, uses: &mut [u32]) -> Vec<Value> {
        let mut open: Vec<Value> = roots.copied().collect();
        let mut needed = Vec::new();
        while let Some(value) = open.pop() {
            uses[value.index()] += 1;
            if uses[value.index()] == 1 {
                needed.push(value);
                open.extend(&self[value].args);
            }
        }
        needed.sort_unstable();
        self.after_arguments(needed)
    }

    /// `wanted` and what they need, each as soon as its arguments have come.
    pub fn after_arguments(&self, wanted: Vec<Value>) -> Vec<Value> {
        let mut seen = vec![false; self.len()];
        let mut order = Vec::with_capacity(wanted.len());
        let mut open: Vec<(Value, bool)> = wanted.into_iter().rev().map(|value| (value, false)).collect();
        while let Some((value, ready)) = open.pop() {
            if ready {
                order.push(value);
            } else if !std::mem::replace(&mut seen[value.index()], true) {
                open.push((value, true));
                open.extend(self[value].args.iter().rev().filter(|arg| !seen[arg.index()]).map(|&arg| (arg, false)));
            }
        }
        order
    }

    /// The sum that `value` compares with a constant, and its place among the two.
    fn shifted(&self, value: Value) -> Option<(Value, usize)> {
        let Pure::Binary(Binary::Eq | Binary::Ne | Binary::Lt | Binary::Le) = self.pure_op(value)? else { return None };
        let args = &self[value].args;
        let is_small = |word: i64| word.unsigned_abs() < 1 << 32;
        let side = (0..2).find(|side| self.constant(args[1 - side]).is_some_and(is_small))?;
        self.terms(args[side]).map(|_| (args[side], side))
    }

    /// The sums and folds whose only use is in another of their kind, or in a comparison with a constant, and the sums
    /// of one term whose uses are all in sums.
    fn absorbed(&self, order: &[Value], uses: &[u32]) -> Vec<bool> {
        let (mut absorbed, mut in_sums) = (vec![false; self.len()], vec![0; self.len()]);
        for &value in order {
            if let Some((_, terms)) = self.terms(value) {
                for inner in terms.filter(|term| term.gate == ONE).map(|term| term.value) {
                    in_sums[inner.index()] += 1;
                    absorbed[inner.index()] = self.terms(inner).is_some()
                        && in_sums[inner.index()] == uses[inner.index()]
                        && (uses[inner.index()] == 1
                            || self[inner].args.len() == 2 && !absorbed[self[inner].args[1].index()]);
                }
            } else if let Some((sum, _)) = self.shifted(value) {
                absorbed[sum.index()] = uses[sum.index()] == 1;
            } else if let fold @ Some(Pure::Fold(_)) = self.pure_op(value) {
                for &arg in self[value].args.iter().filter(|arg| uses[arg.index()] == 1) {
                    absorbed[arg.index()] = self.pure_op(arg) == fold;
                }
            }
        }
        absorbed
    }
}

struct Cutter<'a> {
    from: &'a Graph,
    to: Graph,
    copies: Vec<Value>,
    absorbed: Vec<bool>,
}

impl Cutter<'_> {
    fn note(&mut self, value: Value, copy: Value) {
        self.copies[value.index()] = copy;
        self.to.describe(copy, self.from[value].range, self.from[value].name);
    }

    fn all(&self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|value| self.copies[value.index()]).collect()
    }

    fn copy(&mut self, value: Value) -> Value {
        let node = &self.from[value];
        match &node.op {
            Op::Pure(Pure::Sum(..)) => self.to.sum(0, self.terms(value)),
            Op::Pure(test)
                if let Some((sum, side)) = self.from.shifted(value).filter(|it| self.absorbed[it.0.index()]) =>
            {
                self.copy_comparison(test.clone(), sum, side, node.args[1 - side])
            }
            Op::Pure(Pure::Fold(op)) => self.copy_fold(*op, value),
            op => self.to.add(op.clone(), self.all(&node.args), node.range),
        }
    }

    /// Takes the sum's constant to the other side, so that `1 + x >= 5` and `x >= 4` are written alike.
    fn copy_comparison(&mut self, test: Pure, sum: Value, side: usize, bound: Value) -> Value {
        let mut terms = self.terms(sum);
        let constant =
            |term: &Term| self.to.constant(term.value).filter(|_| term.gate == ONE).map(|word| term.scaled(word).times);
        let shift = terms.iter().filter_map(constant).fold(0, i64::wrapping_add);
        let shift = if shift.unsigned_abs() < 1 << 32 { shift } else { 0 };
        terms.push(Term::of(ONE, -shift));
        let mut args = vec![self.to.sum(0, terms), self.to.offset(self.copies[bound.index()], -shift)];
        let range = Binary::Sub.range(self.from[sum].range, Range::only(shift));
        self.to.describe(args[0], range, self.from[sum].name);
        args.rotate_right(side);
        self.to.pure(test, args)
    }

    /// Those of a sum and of the sums that it absorbs.
    fn terms(&self, sum: Value) -> Vec<Term> {
        let (mut open, mut terms) = (vec![Term::of(sum, 1)], Vec::new());
        while let Some(Term { value, times, .. }) = open.pop() {
            let (constant, inner) = self.from.terms(value).expect("only a sum is absorbed by a sum");
            terms.push(Term::of(ONE, constant).scaled(times));
            for term in inner.map(|term| term.scaled(times)) {
                if self.absorbed[term.value.index()] {
                    open.push(term);
                } else {
                    let [gate, value] = [term.gate, term.value].map(|arg| self.copies[arg.index()]);
                    terms.push(Term { gate, value, ..term });
                }
            }
        }
        terms
    }

    fn copy_fold(&mut self, op: Binary, fold: Value) -> Value {
        let (mut open, mut args) = (vec![fold], Vec::new());
        while let Some(value) = open.pop() {
            for &arg in &self.from[value].args {
                if self.absorbed[arg.index()] { open.push(arg) } else { args.push(self.copies[arg.index()]) }
            }
        }
        self.to.fold(op, args)
    }
}
