//! Compiles once for many points of a study.
//!
//! A template is a Program that leaves some numbers open, as inputs. The trails that led to the templates so far
//! make a tree, and a point finds its own by answering the questions from the root on. Which template it gets
//! depends only on its params, and not on which points came before.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, PoisonError, RwLock};

use oddsmith_program::{Expr, Format, Program, Stmt, visit};
use rustc_hash::FxHashMap;

use crate::lower::Compiler;
use crate::trail::{Answer, Question, Trail};
use crate::{Options, Setup, Spans};

/// The tree starts afresh at about so many bytes.
const MOST_KEPT: usize = 24 << 20;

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
    size: Size,
}

enum Node {
    /// With the node that follows each answer.
    Ask(Question, FxHashMap<Answer, usize>),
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
        let (program, inputs) = found.or_else(|| self.make(setup, options, finish))?;
        Some(Template { program: program?, inputs })
    }

    fn make(&self, setup: &Setup, options: &Options, finish: impl FnOnce(Program) -> Program) -> Option<Found> {
        let mut trail = Some(Trail::new(&self.spans));
        let (compiled, left_trail) =
            setup.noting_params(|| Compiler::program(setup, options, &mut trail, |compiler| compiler.trial()));
        let trail = trail.filter(|trail| !trail.is_broken && !left_trail)?;
        let program = compiled.ok().filter(|program| !has_reals(program)).map(finish).map(Arc::new);
        self.tree.write().unwrap_or_else(PoisonError::into_inner).add(trail.steps, program.clone());
        Some((program, trail.inputs))
    }
}

impl Template {
    /// Whether it also serves points whose trials differ from this one's.
    pub fn is_open(&self) -> bool {
        self.program.body.iter().any(|stmt| matches!(stmt, Stmt::Let(_, Expr::Input(_))))
    }
}

/// With its tighter ranges, a plain compilation may find that a real is exact after all, or that no trial meets it.
fn has_reals(program: &Program) -> bool {
    program.slots.iter().any(|slot| slot.kind.is_real())
        || program.metrics.iter().any(|metric| metric.format == Format::Real)
}

type Found = (Option<Arc<Program>>, Vec<i64>);

impl Tree {
    fn find(&self, setup: &Setup, spans: &Spans) -> Option<Found> {
        let (mut node, mut inputs) = (self.nodes.first()?, Vec::with_capacity(32));
        loop {
            match node {
                Node::Ask(question, next) => {
                    node = &self.nodes[*next.get(&question.ask(setup, spans, &mut inputs)?)?]
                }
                Node::End(program) => return Some((program.clone(), inputs)),
            }
        }
    }

    fn add(&mut self, steps: Vec<(Question, Answer)>, program: Option<Arc<Program>>) {
        if self.size.0 > MOST_KEPT {
            *self = Self::default();
        }
        let mut at = 0;
        for (question, answer) in steps {
            if at == self.nodes.len() {
                self.nodes.push(Node::Ask(question, FxHashMap::default()));
            }
            let new = self.nodes.len();
            let next = match &mut self.nodes[at] {
                Node::Ask(known, next) if *known == question => next,
                _ => unreachable!("the same answers lead to the same question"),
            };
            at = *next.entry(answer).or_insert_with_key(|answer| {
                self.size.add(answer);
                new
            });
        }
        if at == self.nodes.len() {
            program.iter().for_each(|program| self.size.add_program(program));
            self.nodes.push(Node::End(program));
        }
    }
}

/// Rough bytes. A hash goes through all that a thing holds, such as the faces of a die, so that is what counts them.
#[derive(Default)]
struct Size(usize);

impl Size {
    fn add(&mut self, thing: &impl Hash) {
        self.0 += 200;
        thing.hash(self);
    }

    fn add_program(&mut self, program: &Program) {
        program.metrics.iter().for_each(|metric| self.add(&(&metric.format, &metric.keys)));
        visit(&program.body, &mut |stmt| match stmt {
            Stmt::Let(_, expr) => self.add(expr),
            Stmt::Check { fault, .. } => self.add(&fault.message),
            _ => self.add(&()),
        });
    }
}

impl Hasher for Size {
    fn write(&mut self, bytes: &[u8]) {
        self.0 += bytes.len();
    }

    fn finish(&self) -> u64 {
        self.0 as u64
    }
}
