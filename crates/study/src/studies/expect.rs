//! `expect`: whether a design goal is met.

use oddsmith_check::study::{Form, Formula, Function};
use oddsmith_results::{Expect, Figure, Verdict};
use oddsmith_syntax::ast::Operator;

use crate::Result;
use crate::figure::{Evaluator, Reader};
use crate::plan::Point;

pub fn answer(evaluator: Evaluator, point: &Point, condition: &Formula, description: &str) -> Result<Expect> {
    let plan = evaluator.runner.plan;
    evaluator.at(point, |reader| {
        let verdict = match reader.read(condition)?.certain() {
            Some(true) => Verdict::Holds,
            Some(false) => Verdict::Fails,
            None => Verdict::Undecided,
        };
        let (figures, margin) = (figures(reader, condition)?, margin(reader, condition)?);
        let (variant, condition) = (plan.variant_name(point), plan.text(condition.span));
        Ok(Expect { description: description.into(), variant, condition, verdict, figures, margin })
    })
}

/// Those that `condition` compares, each once.
pub fn figures(reader: &Reader, condition: &Formula) -> Result<Vec<Figure>> {
    let mut figures: Vec<Figure> = Vec::new();
    for formula in compared(condition) {
        // The far side of an `and` or `or` may have no meaning here.
        let figure = reader.read(formula).ok().map(|reading| reader.figure(formula, &reading));
        figures.extend(figure.filter(|figure| figures.iter().all(|listed| listed.name != figure.name)));
    }
    reader.evaluator.runner.watch.go_on()?;
    Ok(figures)
}

/// Left side minus right, if `test` is one comparison.
pub fn margin(reader: &Reader, test: &Formula) -> Result<Option<Figure>> {
    let Form::Compare(_, sides) = &test.form else { return Ok(None) };
    Ok(Some(reader.figure(test, &reader.read(&sides[0])?.minus(&reader.read(&sides[1])?))))
}

/// The figures that a condition compares.
fn compared(formula: &Formula) -> Vec<&Formula> {
    match &formula.form {
        _ if formula.is_literal() => Vec::new(),
        Form::Compare(..) | Form::Call(Function::Not | Function::Between | Function::Among, _) => {
            formula.parts().into_iter().flat_map(compared).collect()
        }
        Form::Chain(_, rest) if matches!(rest[..], [(Operator::And | Operator::Or, _), ..]) => {
            formula.parts().into_iter().flat_map(compared).collect()
        }
        _ => vec![formula],
    }
}
