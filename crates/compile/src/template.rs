//! Compiles once for many points of a study.
//!
//! A template is a Program that leaves some numbers open, as inputs. The trails that led to the templates so far
//! make a tree, and a point finds its own by answering the questions from the root on. Which template it gets
//! depends only on its params, and not on which points came before.

use std::sync::{Arc, PoisonError, RwLock};

use oddsmith_program::{Program, visit};
use rustc_hash::FxHashMap;

use crate::lower::Compiler;
use crate::trail::{Step, Trail};
use crate::value::Value;
use crate::{Options, Setup, Spans};

/// The tree starts afresh at so many steps and statements, which is some tens of megabytes.
const MOST_KEPT: usize = 200_000;

pub struct Templates {
    spans: Spans,
    tree: RwLock<Tree>,
}

/// A template, with the values of its inputs at one point.
pub struct Template {
    pub program: Arc<Program>,
    pub inputs: Vec<i64>,
}

#[derive(Default)]
struct Tree {
    /// The root is the first.
    nodes: Vec<Node>,
    size: usize,
}

enum Node {
    /// The node that follows where the step makes an input, and those that follow each answer.
    Step(Step, Option<usize>, FxHashMap<Value, usize>),
    /// `None` where no template can be made.
    End(Option<Arc<Program>>),
}

impl Templates {
    pub fn new(spans: Spans) -> Self {
        Self { spans, tree: RwLock::default() }
    }

    /// The template for `setup`. A new one goes through `finish`, which like `options` must be the same each time.
    ///
    /// `None` if there is a mistake, or something that only a plain compilation can do.
    pub fn get(&self, setup: &Setup, options: &Options, finish: impl FnOnce(Program) -> Program) -> Option<Template> {
        setup.work_out_own_declarations().ok()?;
        let found = self.tree.read().unwrap_or_else(PoisonError::into_inner).find(setup, &self.spans);
        let (program, inputs) = found.unwrap_or_else(|| {
            let mut trail = Some(Trail::new(&self.spans));
            let compiled = Compiler::program(setup, options, &mut trail, |compiler| compiler.trial());
            let (program, trail) = (compiled.ok().map(finish).map(Arc::new), trail.expect("it is handed back"));
            if !trail.is_broken {
                self.tree.write().unwrap_or_else(PoisonError::into_inner).add(trail.steps, program.clone());
            }
            (program, trail.words)
        });
        Some(Template { program: program?, inputs })
    }
}

impl Tree {
    fn find(&self, setup: &Setup, spans: &Spans) -> Option<(Option<Arc<Program>>, Vec<i64>)> {
        let (mut node, mut words) = (self.nodes.first()?, Vec::with_capacity(32));
        loop {
            let (step, onward, by_answer) = match node {
                Node::Step(step, onward, by_answer) => (step, onward, by_answer),
                Node::End(program) => return Some((program.clone(), words)),
            };
            let found = step.at(setup, spans, &words).ok()?;
            words.extend(found.as_ref().ok());
            node = &self.nodes[found.map_or_else(|answer| by_answer.get(&answer).copied(), |_| *onward)?];
        }
    }

    fn add(&mut self, steps: Vec<(Step, Option<Value>)>, program: Option<Arc<Program>>) {
        if self.size > MOST_KEPT {
            *self = Self::default();
        }
        let (mut at, before) = (0, self.nodes.len());
        for (step, answer) in steps {
            if at == self.nodes.len() {
                self.nodes.push(Node::Step(step, None, FxHashMap::default()));
            }
            let new = self.nodes.len();
            let Node::Step(_, onward, by_answer) = &mut self.nodes[at] else {
                unreachable!("the same answers lead to the same step")
            };
            at = *answer.map_or_else(|| onward.get_or_insert(new), |answer| by_answer.entry(answer).or_insert(new));
        }
        if at == self.nodes.len() {
            program.iter().for_each(|program| visit(&program.body, &mut |_| self.size += 1));
            self.nodes.push(Node::End(program));
        }
        self.size += self.nodes.len() - before;
    }
}
