//! `conclude`: the author's words, with their figures filled in.

use oddsmith_check::study::{Form, Formula, Phrase, Step};
use oddsmith_compile::Constant;
use oddsmith_results::{Choice, Conclusion, Piece, Quote, Value};

use super::{expect, params};
use crate::Result;
use crate::figure::{Evaluator, Reader, Reading, Unit, settings_listed};
use crate::plan::{Point, in_force, shown, value_of};

/// One for each variant, or just one if they all read the same.
pub fn answer(evaluator: Evaluator, words: &Phrase, description: &str) -> Result<Vec<Conclusion>> {
    let plan = evaluator.runner.plan;
    let conclude = |point: &Point| {
        let pieces = evaluator.at(point, |reader| pieces(reader, words))?;
        Ok(Conclusion {
            description: description.into(),
            variant: plan.variant_name(point),
            pieces,
            backing: Vec::new(),
        })
    };
    let mut all = plan.base_points().iter().map(conclude).collect::<Result<Vec<_>>>()?;
    if all.iter().all(|conclusion| conclusion.pieces == all[0].pieces) {
        all.truncate(1);
        all[0].variant = None;
    }
    Ok(all)
}

fn pieces(reader: &Reader, phrase: &Phrase) -> Result<Vec<Piece>> {
    let each = |phrases: &[Phrase]| phrases.iter().map(|phrase| pieces(reader, phrase)).collect::<Result<Vec<_>>>();
    Ok(vec![match phrase {
        Phrase::Text(text) if text.is_empty() => return Ok(Vec::new()),
        Phrase::Text(text) => Piece::Text(text.clone()),
        Phrase::Words(parts) => return Ok(each(parts)?.concat()),
        Phrase::Figure(formula) => figure(reader, formula)?,
        Phrase::Value(expr) => {
            let (value, is_percent) = (reader.evaluate(expr)?, params::is_percent(reader.plan().tree, expr));
            let piece = |value| match value_of(value) {
                Value::Number(share) if is_percent => Piece::Value(Value::Percent(share)),
                value => Piece::Value(value),
            };
            match &value {
                Constant::List(list) => Piece::List(list.items.iter().map(|it| vec![piece(it)]).collect()),
                _ => piece(&value),
            }
        }
        Phrase::List(items) => Piece::List(each(items)?.into_iter().filter(|item| !item.is_empty()).collect()),
        Phrase::Each(item, steps) => Piece::List(listed(reader, item, steps)?),
        Phrase::If(arms, otherwise) => match choice(reader, arms, otherwise)? {
            Choice { taken, otherwise: None, .. } if taken.is_empty() => return Ok(Vec::new()),
            choice => Piece::Choice(choice),
        },
    }])
}

fn figure(reader: &Reader, formula: &Formula) -> Result<Piece> {
    let reading = reader.read(formula)?;
    let Some(likely) = reading.likely().filter(|_| reading.unit == Unit::Truth) else {
        return quote(reader, formula, &reading);
    };
    let word = |truth: bool| vec![Piece::Text(if truth { "yes" } else { "no" }.into())];
    let otherwise = reading.certain().is_none().then(|| word(!likely));
    Ok(Piece::Choice(Choice { taken: word(likely), otherwise, margin: expect::margin(reader, formula)? }))
}

fn quote(reader: &Reader, formula: &Formula, reading: &Reading) -> Result<Piece> {
    let (mut point, mut variant, mut inner) = (reader.point.clone(), None, formula);
    loop {
        inner = match &inner.form {
            Form::Of(inner, named) => {
                point.variant = Some(*named);
                variant = reader.plan().variant_name(&point);
                inner
            }
            Form::With(inner, settings) if reader.plan().admits(&point) => {
                point = reader.evaluator.at(&point, |reader| reader.point_with(settings))?;
                inner
            }
            _ => break,
        };
    }
    let settings = in_force(point.moved().cloned().collect()).iter().map(shown).collect();
    Ok(Piece::Figure(Quote { figure: reader.figure(formula, reading), variant, settings }))
}

fn choice(reader: &Reader, arms: &[(Formula, Phrase)], otherwise: &Phrase) -> Result<Choice> {
    let Some(((test, then), rest)) = arms.split_first() else {
        return Ok(Choice { taken: pieces(reader, otherwise)?, otherwise: None, margin: None });
    };
    let (truth, margin) = (reader.read(test)?, expect::margin(reader, test)?);
    let (taken, otherwise) = match truth.certain() {
        Some(true) => (pieces(reader, then)?, None),
        Some(false) => {
            let later = choice(reader, rest, otherwise)?;
            return Ok(if rest.is_empty() { Choice { margin, ..later } } else { later });
        }
        None => match (pieces(reader, then)?, choice(reader, rest, otherwise)?.taken, truth.likely()) {
            (taken, other, Some(true)) | (other, taken, Some(false)) => (taken, Some(other)),
            // A blank test picks no words, and shows as the blank that it is.
            (_, _, None) => (vec![quote(reader, test, &truth)?], None),
        },
    };
    Ok(Choice { taken, otherwise, margin })
}

fn listed(reader: &Reader, item: &Phrase, steps: &[Step]) -> Result<Vec<Vec<Piece>>> {
    let mut items = Vec::new();
    for candidate in settings_listed(reader.evaluator, &reader.point, steps)? {
        let words = reader.evaluator.if_allowed(&candidate.point, |reader| pieces(reader, item))?;
        items.extend(words.filter(|words| !words.is_empty()).map(|words| {
            let (taken, other) = match (candidate.sure, candidate.passes) {
                (true, _) => return words,
                (false, true) => (words, Vec::new()),
                (false, false) => (Vec::new(), words),
            };
            vec![Piece::Choice(Choice { taken, otherwise: Some(other), margin: None })]
        }));
    }
    Ok(items)
}
