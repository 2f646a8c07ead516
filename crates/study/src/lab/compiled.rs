//! A point's Program, with the metric that answers each question.

use oddsmith_compile::{Options, Room, Setup, Template, Templates};
use oddsmith_optimize::{fill_in, simplify};
use oddsmith_program::{Format, Program, Range, Stmt, visit};
use oddsmith_syntax::ast::{Expr, ExprKind};
use oddsmith_syntax::{Diagnostic, Span};

use super::Purpose;
use super::fingerprint::Behaviour;
use crate::Result;
use crate::plan::formula::{Question, Statistic, Subject};
use crate::plan::{Bound, Plan, digest};

pub struct Compiled {
    pub program: Program,
    /// For each question, the metric that it is about, and the share that a percentile asks for.
    pub targets: Vec<(usize, f64)>,
}

impl Compiled {
    pub fn fingerprint(&self) -> u128 {
        let shares: Vec<_> = self.targets.iter().map(|(_, share)| share.to_bits()).collect();
        digest(&(Behaviour(&self.program), shares))
    }
}

pub fn compile(plan: &Plan, bound: &Bound, room: &Room) -> Result<Compiled> {
    let probes: Vec<_> = plan.probes.iter().collect();
    let options = Options { probes: &probes, room: room.clone(), ..Options::default() };
    with_targets(plan, bound, simplify(bound.setup.compile(&options)?))
}

pub fn template(plan: &Plan, setup: &Setup, templates: &Templates) -> Option<Template> {
    let probes: Vec<_> = plan.probes.iter().collect();
    templates.get(setup, &Options { probes: &probes, ..Options::default() }, simplify)
}

/// As [`compile`] with the first room, from a template. `None` if there is none, or on any mistake.
pub fn from_template(plan: &Plan, bound: &Bound, templates: &Templates, purpose: Purpose) -> Option<Compiled> {
    let Template { program, inputs } = template(plan, &bound.setup, templates)?;
    let filled = fill_in(&program, &inputs);
    // Such settings share a run if their Programs are the same, so an input that has no effect must go.
    with_targets(plan, bound, if purpose == Purpose::Answers { simplify(filled) } else { filled }).ok()
}

fn with_targets(plan: &Plan, bound: &Bound, program: Program) -> Result<Compiled> {
    let target = |question: &Question| {
        let metric = match question.subject {
            Subject::Metric(metric) => metric,
            Subject::Probe(probe) => plan.scenario.metrics().len() + probe,
        };
        check_kind(plan, question, &program, metric)?;
        Ok((metric, if let Statistic::Percentile(level) = &question.statistic { share(bound, level)? } else { 0.5 }))
    };
    Ok(Compiled { targets: plan.questions.iter().map(target).collect::<Result<_>>()?, program })
}

fn check_kind(plan: &Plan, question: &Question, program: &Program, metric: usize) -> Result<()> {
    let Question { statistic, span, .. } = question;
    let refuse = |kind: &str, help: &dyn Fn(&str) -> String| {
        let text = plan.text(*span);
        let subject = text.split(" if ").next().unwrap_or_default();
        Err(Diagnostic::new(*span, format!("`{subject}` is {kind}")).help(help(subject)).into())
    };
    match (&program.metrics[metric].format, statistic) {
        (Format::Names(names), _) => refuse("a label, which has no figure of its own", &|subject| {
            format!(
                "ask for the chance of one value, as in `prob({subject} == \"{}\")`",
                names.first().map_or("", |name| name)
            )
        }),
        (Format::Exact(_) | Format::Real, Statistic::Prob) if is_recorded(program, metric) => {
            refuse("a number, and `prob` needs something true or false", &|subject| {
                format!("compare it, as in `prob({subject} >= 1)`, or ask for `mean({subject})`")
            })
        }
        _ => Ok(()),
    }
}

fn share(bound: &Bound, level: &Expr) -> Result<f64> {
    let refuse = |span: Span, message: String, help| Err(Diagnostic::new(span, message).help(help).into());
    let value = bound.setup.evaluate(level)?;
    match (value.number(), matches!(level.kind, ExprKind::Number { percent: true, .. })) {
        (Some(share @ 0.0..=1.0), true) => Ok(share),
        (Some(1.0), false) if !matches!(level.kind, ExprKind::Number { .. }) => refuse(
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

/// The words that trials can record for each metric.
pub fn recorded_ranges(program: &Program) -> Vec<Range> {
    let mut ranges = vec![Range::EMPTY; program.metrics.len()];
    visit(&program.body, &mut |stmt| {
        if let Stmt::Record { metric, value, .. } = stmt {
            ranges[*metric] = ranges[*metric].union(program.range(*value));
        }
    });
    ranges
}

fn is_recorded(program: &Program, metric: usize) -> bool {
    !recorded_ranges(program)[metric].is_empty()
}
