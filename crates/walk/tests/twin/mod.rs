//! Brute force: walks a trial once for each way that its rolls can fall. The compiler's tests share it.

use std::collections::HashMap;

use oddsmith_check::tree::{Definition, Tree};
use oddsmith_check::{Constant, GlobalId};
use oddsmith_syntax::ast::{Operator, Recording};
use oddsmith_walk::arithmetic::apply;
use oddsmith_walk::{Halt, Walker, World};

/// Each metric with its keys and its value, in the order of the trial.
pub type Records = Vec<(usize, Vec<Constant>, Constant)>;

pub type Roll<'a> = &'a mut dyn FnMut(&[f64]) -> usize;

/// Walks trials with each param at its default.
pub struct Twin<'t> {
    tree: &'t Tree,
    globals: HashMap<GlobalId, Constant>,
}

impl World for Twin<'_> {
    fn global(&mut self, id: GlobalId, _: usize) -> Result<Constant, Halt> {
        if !self.globals.contains_key(&id) {
            let expr = match &self.tree.global(id).definition {
                Definition::Const(expr) => expr,
                Definition::Param(param) => &param.default,
                Definition::None => panic!("{} is no value", self.tree.global(id).name),
            };
            let value = Walker::new(self.tree, self, u64::MAX).value(expr)?;
            self.globals.insert(id, value);
        }
        Ok(self.globals[&id].clone())
    }
}

struct Trial<'a, 't> {
    twin: &'a mut Twin<'t>,
    roll: Roll<'a>,
    records: Records,
}

impl World for Trial<'_, '_> {
    fn global(&mut self, id: GlobalId, depth: usize) -> Result<Constant, Halt> {
        self.twin.global(id, depth)
    }

    fn roll(&mut self, outcomes: usize, weight: &dyn Fn(usize) -> f64) -> Option<usize> {
        Some((self.roll)(&(0..outcomes).map(weight).collect::<Vec<_>>()))
    }

    fn record(&mut self, metric: usize, keys: Vec<Constant>, value: Constant) -> Option<bool> {
        let old = self.records.iter().position(|(old, old_keys, _)| (*old, old_keys) == (metric, &keys));
        match old.filter(|_| self.twin.tree.metrics[metric].recording == Recording::Total) {
            Some(at) => {
                self.records[at].2 = apply(Operator::Add, self.records[at].2.number()?, value.number()?).ok()?.into()
            }
            None => self.records.push((metric, keys, value)),
        }
        Some(old.is_none())
    }
}

impl<'t> Twin<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        Self { tree, globals: HashMap::new() }
    }

    /// One trial, in which `roll` picks among weights. It may take so many `steps`, and uses them up.
    pub fn trial(&mut self, roll: Roll, steps: &mut u64) -> Result<Records, Halt> {
        let tree = self.tree;
        let mut trial = Trial { twin: self, roll, records: Vec::new() };
        let mut walker = Walker::new(tree, &mut trial, *steps);
        let ended = walker.run(&tree.trial);
        *steps = walker.steps;
        ended.map(|()| trial.records)
    }

    /// Every way that a trial can go, with its chance. `None` if that takes more than `steps`.
    pub fn outcomes(&mut self, mut steps: u64) -> Option<Vec<(f64, Result<Records, Halt>)>> {
        let (mut outcomes, mut pending) = (Vec::new(), vec![Vec::new()]);
        while let Some(mut path) = pending.pop() {
            let (mut chance, mut rolled) = (1.0, 0);
            let mut roll = |weights: &[f64]| {
                if rolled == path.len() {
                    let mut open = (0..weights.len()).filter(|&at| weights[at] > 0.0);
                    let first = open.next().expect("a roll has an outcome");
                    pending.extend(open.map(|at| [&path[..], &[at]].concat()));
                    path.push(first);
                }
                rolled += 1;
                chance *= weights[path[rolled - 1]] / weights.iter().sum::<f64>();
                path[rolled - 1]
            };
            match self.trial(&mut roll, &mut steps) {
                Err(Halt::OutOfFuel(_)) => return None,
                ended => outcomes.push((chance, ended)),
            }
        }
        Some(outcomes)
    }
}
