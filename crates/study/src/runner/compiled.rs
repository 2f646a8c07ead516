//! A point's Program, with the metric that answers each question.

use oddsmith_check::GlobalId;
use oddsmith_check::study::{Question, Statistic, Subject};
use oddsmith_check::tree::{Expr, Node};
use oddsmith_compile::{Capacities, Options, Scalar, Setup};
use oddsmith_optimize::{Target as Suited, optimize};
use oddsmith_program::{Program, Range, Stmt, visit};
use oddsmith_syntax::{Diagnostic, Span};

use super::fingerprint::fingerprint;
use super::search::Identity;
use crate::plan::{Plan, number};
use crate::seed::Key;
use crate::{Error, Result};

pub struct Compiled {
    pub program: Program,
    pub targets: Vec<Target>,
}

/// How a scenario is compiled, for the engines that are to run it.
#[derive(Clone, Copy)]
pub enum Form {
    /// Every call is written out, as the exact and lock-step engines need.
    Inlined,
    /// The same, unless that would be huge. Then it has routines.
    Usual,
    /// As `Inlined`, for the exact engine alone: lists whose order cannot matter are kept as bags.
    Bags,
    /// As `Inlined`, for a long run in lock-step.
    LockStep,
    /// For the compiled engine, which takes rolled positions and loops in its stride. It may guess that numbers are small.
    Scalar { guesses: bool },
}

impl Form {
    pub fn scalar(self) -> Option<Scalar> {
        match self {
            Form::Inlined | Form::Bags | Form::LockStep => None,
            Form::Usual => Some(Scalar { long_past: None, ..Scalar::default() }),
            Form::Scalar { .. } => Some(Scalar::default()),
        }
    }

    pub fn optimize(self, program: Program) -> Program {
        let suited = match self {
            Form::Inlined | Form::Usual | Form::Bags => Suited::Any,
            Form::LockStep => Suited::LockStep,
            Form::Scalar { guesses } => Suited::Compiled { guesses },
        };
        optimize(program, suited)
    }
}

/// The metric that a question is about, and the share that a percentile asks for. `None` if it is not asked.
pub type Target = Option<(usize, f64)>;

/// Does `attempt` with the positions of the probes to compile.
///
/// A probe can change which dice a trial gets, so those of the studies that are left out stay in, unless they fail.
pub fn with_probes<T>(plan: &Plan, attempt: impl Fn(&[usize]) -> Result<T>) -> Result<T> {
    let all: Vec<_> = (0..plan.tree.studies.probes.len()).collect();
    attempt(&all).or_else(|error| match plan.asked_probes() {
        asked if asked == all || error == Error::Interrupted => Err(error),
        asked => attempt(&asked),
    })
}

pub fn compile(plan: &Plan, setup: &Setup, probes: &[usize], capacities: &Capacities, form: Form) -> Result<Compiled> {
    let options = Options {
        probes: &plan.probes(probes),
        capacities: capacities.clone(),
        scalar: form.scalar(),
        bags: matches!(form, Form::Bags),
        ..Options::default()
    };
    Ok(Compiled { program: form.optimize(setup.compile(&options)?), targets: targets(plan, setup, probes)? })
}

/// A Program in its usual form and first capacities, with the positions of its probes.
pub type Prepared = (Vec<usize>, Compiled);

/// The Program in its usual form, not yet optimised, and the params that a run of it rests on.
pub fn lower_noting(plan: &Plan, setup: &Setup, probes: &[usize]) -> Result<(Program, Vec<GlobalId>)> {
    let levels: Vec<_> = questions(plan).flatten().filter_map(level).collect();
    let options = Options { probes: &plan.probes(probes), scalar: Form::Usual.scalar(), ..Options::default() };
    Ok(setup.compile_noting(&options, &levels)?)
}

pub fn identify(plan: &Plan, setup: &Setup) -> Result<(Identity, Prepared)> {
    with_probes(plan, |probes| {
        let (program, read) = lower_noting(plan, setup, probes)?;
        let (program, targets) = (Form::Usual.optimize(program), targets(plan, setup, probes)?);
        let fingerprint = fingerprint(&program, targets.iter().flatten().map(|&(_, share)| share));
        let key = Key::of(plan.tree, setup, |param| read.contains(&param))?;
        Ok((Identity { key, fingerprint }, (probes.to_vec(), Compiled { program, targets })))
    })
}

/// `None` for each that is not asked.
fn questions<'p>(plan: &'p Plan) -> impl Iterator<Item = Option<&'p Question>> {
    plan.tree.studies.questions.iter().zip(&plan.asks).map(|(question, asked)| asked.then_some(question))
}

fn level(question: &Question) -> Option<&Expr> {
    if let Statistic::Percentile(level) = &question.statistic { Some(level) } else { None }
}

fn targets(plan: &Plan, setup: &Setup, probes: &[usize]) -> Result<Vec<Target>> {
    let target = |question: &Question| {
        let metric = match question.subject {
            Subject::Metric(metric) => metric,
            Subject::Probe(probe) => plan.tree.metrics.len() + probes.partition_point(|&earlier| earlier < probe),
        };
        Ok((metric, level(question).map_or(Ok(0.5), |level| share(setup, level))?))
    };
    questions(plan).map(|question| question.map(target).transpose()).collect()
}

fn share(setup: &Setup, level: &Expr) -> Result<f64> {
    let refuse = |span: Span, message: String, help| Err(Diagnostic::new(span, message).help(help).into());
    let value = setup.evaluate(level)?;
    match (number(&value), level.is_percent()) {
        (Some(share @ 0.0..=1.0), true) => Ok(share),
        (Some(1.0), false) if !matches!(level.bare().node, Node::Number { .. }) => refuse(
            level.span,
            "this could be the 1st percentile, or 100%".into(),
            "write the number itself here: 1, or 100",
        ),
        (Some(percent), false) if percent == 0.0 || (1.0..=100.0).contains(&percent) => Ok(percent / 100.0),
        (Some(0.0..1.0), false) => refuse(
            level.span,
            format!("a percentile of {value} could be out of 1 or out of 100"),
            "write 95 for the 95th percentile, or 0.5% for one below the first",
        ),
        _ => refuse(level.span, format!("there is no percentile {value}"), "give a number from 0 to 100"),
    }
}

/// What is kept of a Program, to read the distributions that it gave.
#[derive(Clone)]
pub struct Outline {
    /// It has the metrics and nothing else.
    pub program: Program,
    /// The words that trials can record for each metric.
    pub ranges: Vec<Range>,
}

impl Outline {
    pub fn of(program: &Program) -> Self {
        let mut ranges = vec![Range::EMPTY; program.metrics.len()];
        let mut note = |stmt: &Stmt| {
            if let Stmt::Record { metric, value, .. } = stmt {
                ranges[*metric] = ranges[*metric].union(program.range(*value));
            }
        };
        program.blocks().for_each(|block| visit(block, &mut note));
        Self { program: Program { metrics: program.metrics.clone(), ..Program::default() }, ranges }
    }
}
